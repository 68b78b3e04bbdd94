/* --help, from the command and option tables. */
#include "cli/options/options.h"

#include <string.h>

enum { HELP_COLUMN = 32, LINE_WIDTH = 100 };

void cli_print_wrapped(const char *text, int column, int indent) {
    for (bool first = true; *text; first = false) {
        int size = (int)strcspn(text, " ");
        if (!first && column + 1 + size > LINE_WIDTH)
            column = printf("\n%*s", indent, "") - 1;
        else if (!first)
            column += printf(" ");
        column += printf("%.*s", size, text);
        text += size + (text[size] == ' ');
    }
    putchar('\n');
}

static void print_row(const struct option_row *row, const char *names) {
    int column = printf(" ");
    for (const char *separator = ""; *names; separator = ",") {
        int length = (int)strcspn(names, "|");
        column += printf("%s %s%.*s", separator, length > 1 ? "--" : "-", length, names);
        names += length + (names[length] == '|');
    }
    if (row->argument)
        column += printf(row->implied ? "[=%s]" : " %s", row->argument);
    if (column >= HELP_COLUMN) {
        putchar('\n');
        column = 0;
    }
    printf("%*s", HELP_COLUMN + 1 - column, "");
    cli_print_wrapped(row->help, HELP_COLUMN + 1, HELP_COLUMN + 1);
}

static void print_group(const struct cli *cli, const struct option_group *group) {
    bool titled = false;
    for (size_t i = 0; i < group->count; i++) {
        const struct option_row *row = &group->rows[i];
        if (!option_names(cli, row) || !row->help)
            continue;
        if (!titled)
            printf("\n%s:\n", group->title);
        titled = true;
        print_row(row, option_names(cli, row));
    }
}

void print_command_help(const struct cli *cli) {
    const struct command *command = cli->command;
    if (cli->dialect->id == DIALECT_LLVM)
        printf("OVERVIEW: %s\n\nSUBCOMMAND '%s': %s.\n\nUSAGE: %s %s %s\n\nOPTIONS:\n",
               cli->dialect->summary, command->name, command->summary, cli->program, command->name,
               command->operands);
    else
        printf("Usage: %s %s %s\n\n%s.\n", cli->program, command->name, command->operands,
               command->summary);
    if (command->details)
        printf("\n%s\n", command->details);
    for (const struct option_use *use = command->options; use && use->group; use++)
        print_group(cli, use->group);
    if (command->examples)
        printf("\nExamples:\n");
    for (const char *line = command->examples; line && *line;) {
        int length = (int)strcspn(line, "\n");
        printf("  %s %s %.*s\n", cli->program, command->name, length, line);
        line += length + (line[length] == '\n');
    }
}

void print_program_help(const struct cli *cli, FILE *stream) {
    bool llvm = cli->dialect->id == DIALECT_LLVM;
    if (llvm)
        fprintf(stream, "OVERVIEW: %s\n\nUSAGE: %s [subcommand] [options]\n\nSUBCOMMANDS:\n",
                cli->dialect->summary, cli->program);
    else
        fprintf(stream, "Usage: %s COMMAND [OPTION]... [FILE]...\n\n%s\n\nCommands:\n",
                cli->program, cli->dialect->summary);
    for (const struct command *const *command = cli->dialect->commands; *command; command++)
        fprintf(stream, llvm ? "  %-7s - %s\n" : "  %-10s %s\n", (*command)->name,
                (*command)->summary);
    fprintf(stream, "\n'%s COMMAND --help' gives the options and examples of each.\n",
            cli->program);
}
