#include <cstring>

static inline __attribute__((always_inline)) char *allocate(int size) { return new char[size]; }

__attribute__((noinline)) char *make(int size) { return allocate(size); }

int main() {
    for (int i = 0; i < 3; i++) {
        char *scratch = make(10 + i);
        memset(scratch, i, 10);
        delete[] scratch;
    }
    char *table = make(100);
    table[0] = 1;
    delete[] table;
}
