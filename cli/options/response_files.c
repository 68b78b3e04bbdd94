/* @FILE, with the quoting of GNU tools: blanks separate words, quotes and backslashes protect. */
#include "cli/options/options.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_RESPONSE_FILES = 1000, MAX_NESTING = 16 };

struct expansion {
    struct cli *cli;
    struct pk_strings words;
    int files;
};

/* Unquotes the next word in place. NULL at the end. */
static char *take_word(char **text) {
    char *from = *text;
    while (isspace((unsigned char)*from))
        from++;
    if (!*from)
        return NULL;
    char *word = from, *to = from;
    for (char quote = 0; *from && (quote || !isspace((unsigned char)*from)); from++) {
        if (*from == '\\' && from[1])
            *to++ = *++from;
        else if (*from == quote)
            quote = 0;
        else if (!quote && (*from == '"' || *from == '\''))
            quote = *from;
        else
            *to++ = *from;
    }
    *text = from + (*from != '\0');
    *to = '\0';
    return word;
}

/* NULL if the file is unreadable or holds NUL bytes, as UTF-16 does. */
static char *read_text(struct cli *cli, FILE *file) {
    char *bytes = NULL, *text = NULL;
    size_t capacity = 0;
    ssize_t size = getdelim(&bytes, &capacity, '\0', file);
    if (size < 0 && feof(file))
        text = cli_allocate(cli, 1);
    else if (size > 0 && bytes[size - 1] != '\0')
        text = memcpy(cli_allocate(cli, (size_t)size + 1), bytes, (size_t)size);
    free(bytes);
    return text && strncmp(text, "\xef\xbb\xbf", 3) == 0 ? text + 3 : text;
}

// NOLINTNEXTLINE(misc-no-recursion): at most MAX_NESTING deep
static int expand(struct expansion *expansion, const char *word, int depth) {
    /* A word that names no file stays as it is: a profile may be called @x. */
    FILE *file = word[0] == '@' ? fopen(word + 1, "rb") : NULL;
    if (!file) {
        cli_append(expansion->cli, &expansion->words, word);
        return 0;
    }
    pk_error_free(pk_input_guard_add(word + 1));
    char *text = read_text(expansion->cli, file);
    fclose(file);
    if (!text)
        return cli_input_error(expansion->cli,
                               "%s: not a text file; if it is UTF-16, save it as UTF-8", word + 1);
    if (depth == MAX_NESTING || ++expansion->files > MAX_RESPONSE_FILES)
        return cli_input_error(expansion->cli, "%s: response files include each other", word + 1);
    int status = 0;
    for (const char *inner; !status && (inner = take_word(&text));)
        status = expand(expansion, inner, depth + 1);
    return status;
}

int expand_response_files(struct cli *cli, int *argc, char ***argv) {
    struct expansion expansion = {.cli = cli};
    int status = 0;
    cli_append(cli, &expansion.words, (*argv)[0]);
    for (int i = 1; !status && i < *argc; i++)
        status = expand(&expansion, (*argv)[i], 0);
    *argc = (int)expansion.words.count;
    *argv = cli_allocate(cli, (expansion.words.count + 1) * sizeof **argv);
    memcpy(*argv, expansion.words.items, expansion.words.count * sizeof **argv);
    return status;
}
