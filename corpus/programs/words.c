/* A small C program with static functions, long control flow, indirect calls and memcpy. */
#include <stdlib.h>
#include <string.h>

#define KEEP __attribute__((noinline))

KEEP static int add(int a, int b) {
    return a + b;
}

KEEP static int mix(int a, int b) {
    return (a ^ b) & 1023;
}

KEEP int never(int a) {
    return a > 3 ? a * 2 : a - 1;
}

int (*volatile steps[])(int, int) = {add, add, add, mix};

KEEP static int classify(int c) {
    if (c >= 'a' && c <= 'z')
        return c == 'a' || c == 'e' || c == 'o' ? 1 : 2;
    if (c >= '0' && c <= '9')
        return 3;
    switch (c) {
    case ' ':
        return 0;
    case ',':
    case '.':
        return 4;
    default:
        return 5;
    }
}

KEEP int longest(const char *text) {
    int best = 0, length = 0;
    for (; *text; text++) {
        int kind = classify(*text);
        if (kind == 1 || kind == 2)
            length++;
        else if (kind == 3 && length > 0)
            length += 2;
        else
            length = 0;
        if (length > best)
            best = length;
    }
    return best;
}

KEEP int collatz(int n) {
    int count = 0;
    while (n > 1 && count < 500) {
        if (n % 2 == 0)
            n /= 2;
        else if (n < 100000)
            n = 3 * n + 1;
        else
            break;
        count++;
    }
    return count > 100 ? 100 : count;
}

int main(int argc, char **argv) {
    static const char text[] = "profiles guide 22 compilers, mostly well. v8 too!";
    int rounds = argc > 1 ? (int)strtol(argv[1], NULL, 10) : 100, total = 0;
    for (int i = 0; i < rounds; i++) {
        char piece[sizeof text] = {0};
        memcpy(piece, text, i % 3 ? 8 : (size_t)i % sizeof text);
        total = steps[i % 4](total, longest(piece) + collatz(i));
    }
    return total < 0 ? never(total) : 0;
}
