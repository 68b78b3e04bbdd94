volatile int sink;
char to[8], from[8];

__attribute__((noinline)) void note(int k) { sink = k; }
static int common(int x) { return x > 40 ? x : sink; }
static int rare(int x) { return x - 1; }
int (*hooks[])(int) = {common, rare};

__attribute__((noinline)) static void classify(int x) {
    switch (x % 5) {
    case 0: note(10); if (__builtin_expect(sink < 0, 0)) __builtin_abort(); break;
    case 1:
    case 3: sink = hooks[x % 10 == 1](x); break;
    default: __builtin_memcpy(to, from, x % 4 + 1);
    }
}

__attribute__((noinline)) void added(void) { sink *= 3; }

int main(void) {
    for (int i = 0; i < 100; i++)
        classify(i), added();
    return 0;
}
