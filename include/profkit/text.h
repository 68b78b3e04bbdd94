/* Showing names and words to people. */
#ifndef PROFKIT_TEXT_H
#define PROFKIT_TEXT_H

#include <profkit/base.h>

#define PK_ESCAPED_SIZE(length) (4 * (length) + 1)

/* Copies `text`, writing control characters and bytes that are not UTF-8 as \xNN, so that a
 * terminal obeys none of it. `out` holds PK_ESCAPED_SIZE(length) bytes. Gives the new length. */
PK_API size_t pk_escape(const char *text, size_t length, char *out);

/* The word that `given` is probably a misspelling of, as `word_at` gave it, or NULL. `word_at`
 * gives NULL past its last word. */
PK_API const char *pk_nearest_word(const char *given,
                                   const char *(*word_at)(const void *arg, size_t index),
                                   const void *arg);

#endif
