/* Run by the build: writes a dialect's man page and completions from its tables. */
#ifndef CLI_DESCRIBE_DESCRIBE_H
#define CLI_DESCRIBE_DESCRIBE_H

#include "cli/options/options.h"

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
