/* Run by the build: writes a dialect's man page and completions from its tables. */
#ifndef CLI_DESCRIBE_DESCRIBE_H
#define CLI_DESCRIBE_DESCRIBE_H

#include "cli/options/options.h"

/* One of the words that a table separates with '|', or of the lines of a text. */
struct word {
    const char *text;
    int length;
};

/* Takes the next word that is not empty from `*list`, which may be NULL. */
bool next_word(const char **list, const char *separator, struct word *word);

static inline const char *dashes_of(struct word name) {
    return name.length > 1 ? "--" : "-";
}

/* Starts zeroed. */
struct option_walk {
    size_t use, next;
    const struct option_group *group;
    const struct option_row *row;
};

/* Steps to the next option of `cli->command` that --help lists. */
bool next_option(const struct cli *cli, struct option_walk *walk);

/* Whether its value is one of a few words, and those words, with a space before each. */
bool has_choices(const struct option_row *row);
void print_choices(const struct option_row *row);
/* The same for the operands of `cli->command`. Operands without such words are files. */
bool has_operand_choices(const struct cli *cli);
void print_operand_choices(void);

void print_man_page(struct cli *cli);
void print_bash_completion(struct cli *cli);
void print_zsh_completion(struct cli *cli);

#endif
