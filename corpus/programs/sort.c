/* Sorts pseudo-random items with a generic Shell sort. The tutorial makes it faster. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_ITEMS = 1000000, WORD_SIZE = 16 };

typedef int comparison(const void *, const void *);

static int by_value(const void *a, const void *b) {
    return *(const int *)a - *(const int *)b;
}

static int by_text(const void *a, const void *b) {
    return strcmp(a, b);
}

/* Only a profile can tell the compiler which comparison and which size are the usual ones. */
__attribute__((noinline)) void sort(char *items, size_t count, size_t size, comparison *compare) {
    char held[WORD_SIZE];
    for (size_t gap = count / 2; gap > 0; gap /= 2)
        for (size_t i = gap; i < count; i++) {
            size_t j = i;
            memcpy(held, items + i * size, size);
            for (; j >= gap && compare(items + (j - gap) * size, held) > 0; j -= gap)
                memcpy(items + j * size, items + (j - gap) * size, size);
            memcpy(items + j * size, held, size);
        }
}

int main(int argc, char **argv) {
    static int numbers[MOST_ITEMS];
    static char words[MOST_ITEMS][WORD_SIZE];
    size_t count = argc > 1 ? strtoul(argv[1], NULL, 10) : 0;
    if (count < 1 || count > MOST_ITEMS) {
        puts("usage: sort COUNT [as-text]");
        return 0;
    }
    unsigned seed = 1;
    for (size_t i = 0; i < count; i++) {
        seed = seed * 1664525 + 1013904223;
        numbers[i] = (int)(seed >> 12);
        if (argc > 2)
            snprintf(words[i], WORD_SIZE, "%d", numbers[i]);
    }
    if (argc > 2) {
        sort(words[0], count, WORD_SIZE, by_text);
        printf("the median is %s\n", words[count / 2]);
    } else {
        sort((char *)numbers, count, sizeof *numbers, by_value);
        printf("the median is %d\n", numbers[count / 2]);
    }
    return 0;
}
