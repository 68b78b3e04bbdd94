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

static void print_row(const struct cli *cli, const struct option_row *row) {
    int column = printf(" ");
    const char *names = option_names(cli, row), *separator = "";
    for (struct word name; next_word(&names, "|", &name); separator = ",")
        column += printf("%s %s%.*s", separator, dashes_of(name), name.length, name.text);
    if (row->argument)
        column += printf(row->implied ? "[=%s]" : " %s", row->argument);
    if (column >= HELP_COLUMN) {
        putchar('\n');
        column = 0;
    }
    printf("%*s", HELP_COLUMN + 1 - column, "");
    cli_print_wrapped(row->help, HELP_COLUMN + 1, HELP_COLUMN + 1);
}

static void print_common_options(const struct cli *cli) {
    puts("\nCommon options:");
    const char *common = cli->command->common;
    for (struct word name; next_word(&common, " ", &name);)
        for (struct option_walk walk = {0}; next_listed_option(cli, &walk);)
            if (has_word(option_names(cli, walk.row), "|", name))
                print_row(cli, walk.row);
}

static void print_other_options(const struct cli *cli) {
    const struct option_group *titled = NULL;
    for (struct option_walk walk = {0}; next_listed_option(cli, &walk);) {
        if (has_word(cli->command->common, " ", first_name(option_names(cli, walk.row))))
            continue;
        if (walk.group != titled)
            printf("\n%s:\n", walk.group->title);
        titled = walk.group;
        print_row(cli, walk.row);
    }
}

static void print_examples(const struct cli *cli) {
    puts("\nExamples:");
    const char *examples = cli->command->examples;
    for (struct word line; next_word(&examples, "\n", &line);)
        printf("  %s %s %.*s\n", cli->program, cli->command->name, line.length, line.text);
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
    if (has_short_help(cli) && !all)
        printf("\n'%s %s --help-all' also lists the options for\n%s.\n", cli->program,
               command->name, command->others);
    else
        print_other_options(cli);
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
