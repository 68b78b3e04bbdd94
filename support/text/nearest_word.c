#include "support/base.h"
#include <profkit/text.h>

enum { LONGEST_WORD = 63 };

/* Edits that turn one word into the other; swapping neighbours is one edit. */
static size_t distance(const char *a, size_t a_size, const char *b, size_t b_size) {
    uint8_t cost[LONGEST_WORD + 1][LONGEST_WORD + 1];
    for (size_t i = 0; i <= a_size; i++)
        for (size_t j = 0; j <= b_size; j++) {
            int best = (int)(i + j);
            if (i && j) {
                best = cost[i - 1][j - 1] + (a[i - 1] != b[j - 1]);
                best = PK_MIN(best, 1 + PK_MIN(cost[i - 1][j], cost[i][j - 1]));
            }
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                best = PK_MIN(best, cost[i - 2][j - 2] + 1);
            cost[i][j] = (uint8_t)best;
        }
    return cost[a_size][b_size];
}

const char *pk_nearest_word(const char *given,
                            const char *(*word_at)(const void *arg, size_t index),
                            const void *arg) {
    size_t size = strnlen(given, LONGEST_WORD);
    size_t best = size / 3 + 2;
    const char *nearest = NULL, *word;
    for (size_t i = 0; (word = word_at(arg, i)); i++) {
        size_t edits = distance(given, size, word, strnlen(word, LONGEST_WORD));
        if (size >= 3 && strstr(word, given))
            edits = PK_MIN(edits, 2);
        if (edits < best && edits < size) {
            best = edits;
            nearest = word;
        }
    }
    return nearest;
}
