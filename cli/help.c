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

static bool is_listed(const struct cli *cli, const struct option_row *row) {
    return option_names(cli, row) && row->help;
}

/* Whether `word`, which ends at a space, is the first name of the row. */
static bool names_row(const struct cli *cli, const struct option_row *row, const char *word) {
    const char *names = option_names(cli, row);
    size_t length = strcspn(word, " ");
    return strcspn(names, "|") == length && strncmp(names, word, length) == 0;
}

static const char *after_word(const char *words) {
    words += strcspn(words, " ");
    return words + (*words == ' ');
}

static bool is_common(const struct cli *cli, const struct option_row *row) {
    for (const char *word = cli->command->common; word && *word; word = after_word(word))
        if (names_row(cli, row, word))
            return true;
    return false;
}

static void print_common_options(const struct cli *cli) {
    puts("\nCommon options:");
    for (const char *word = cli->command->common; *word; word = after_word(word))
        for (const struct option_use *use = cli->command->options; use->group; use++)
            for (const struct option_row *row = use->group->rows;
                 row < use->group->rows + use->group->count; row++)
                if (is_listed(cli, row) && names_row(cli, row, word))
                    print_row(row, option_names(cli, row));
}

static void print_other_options(const struct cli *cli, const struct option_group *group) {
    bool titled = false;
    for (size_t i = 0; i < group->count; i++) {
        const struct option_row *row = &group->rows[i];
        if (!is_listed(cli, row) || is_common(cli, row))
            continue;
        if (!titled)
            printf("\n%s:\n", group->title);
        titled = true;
        print_row(row, option_names(cli, row));
    }
}

static void print_examples(const struct cli *cli) {
    puts("\nExamples:");
    for (const char *line = cli->command->examples; *line;) {
        int length = (int)strcspn(line, "\n");
        printf("  %s %s %.*s\n", cli->program, cli->command->name, length, line);
        line += length + (line[length] == '\n');
    }
}

void print_command_help(const struct cli *cli, bool all) {
    const struct command *command = cli->command;
    bool llvm = cli->dialect->id == DIALECT_LLVM;
    if (llvm)
        printf("OVERVIEW: %s\n\nSUBCOMMAND '%s': %s.\n\nUSAGE: %s %s %s\n", cli->dialect->summary,
               command->name, command->summary, cli->program, command->name, command->operands);
    else
        printf("Usage: %s %s%s%s\n\n%s.\n", cli->program, command->name,
               *command->operands ? " " : "", command->operands, command->summary);
    if (command->details)
        printf("\n%s\n", command->details);
    if (command->examples)
        print_examples(cli);
    if (llvm)
        puts("\nOPTIONS:");
    if (command->common)
        print_common_options(cli);
    if (has_short_help(cli) && !all) {
        printf("\n'%s %s --help-all' also lists the options for\n%s.\n", cli->program,
               command->name, command->others);
        return;
    }
    for (const struct option_use *use = command->options; use && use->group; use++)
        print_other_options(cli, use->group);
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
    if (!llvm)
        fprintf(
            stream,
            "\nTo turn the runs of a training into a checked profile:\n"
            "    %s merge runs/ -o app.profdata\n    %s validate app.profdata --against build/\n",
            cli->program, cli->program);
    fprintf(stream, "\n'%s COMMAND --help' gives the examples and options of each command.\n",
            cli->program);
}
