#include "cli/describe/describe.h"

#include <string.h>

static void put_roff(struct word text) {
    for (int i = 0; i < text.length; i++) {
        char byte = text.text[i];
        if (byte == '.' && (i == 0 || text.text[i - 1] == '\n'))
            fputs("\\&", stdout);
        if (byte == '-' || byte == '\\' || byte == '\'')
            fputs(byte == '-' ? "\\-" : byte == '\\' ? "\\e" : "\\(aq", stdout);
        else
            putchar(byte);
    }
}

static void put_between(const char *before, const char *text, const char *after) {
    fputs(before, stdout);
    put_roff((struct word){text, (int)strlen(text)});
    fputs(after, stdout);
}

static void print_option(const struct cli *cli, const struct option_row *row) {
    const char *names = option_names(cli, row), *separator = ".TP\n\\fB";
    for (struct word name; next_word(&names, "|", &name); separator = "\\fR, \\fB") {
        put_between(separator, dashes_of(name), "");
        put_roff(name);
    }
    fputs("\\fR", stdout);
    if (row->argument)
        put_between(row->implied ? "[=\\fI" : " \\fI", row->argument,
                    row->implied ? "\\fR]" : "\\fR");
    put_between("\n", row->help, "\n");
}

static void print_command(const struct cli *cli) {
    const struct command *command = cli->command;
    put_between(".SS \"", cli->program, " ");
    put_between(command->name, *command->operands ? " " : "", "");
    put_between("", command->operands, "\"\n");
    put_between("", command->summary, ".\n");
    if (command->details)
        put_between(".PP\n", command->details, "\n");
    const struct option_group *titled = NULL;
    for (struct option_walk walk = {0}; next_listed_option(cli, &walk); titled = walk.group) {
        if (walk.group != titled)
            put_between(".PP\n", walk.group->title, ":\n");
        print_option(cli, walk.row);
    }
    if (!command->examples)
        return;
    puts(".PP\nExamples:\n.RS\n.nf");
    const char *examples = command->examples;
    for (struct word example; next_word(&examples, "\n", &example); putchar('\n')) {
        put_between("", cli->program, " ");
        put_between("", command->name, " ");
        put_roff(example);
    }
    puts(".fi\n.RE");
}

void print_man_page(struct cli *cli) {
    put_between(".TH ", cli->program, " 1 \"\" \"profkit ");
    put_between(pk_version(), "", "\" \"User Commands\"\n.nh\n.ad l\n");
    put_between(".SH NAME\n", cli->program, " \\- ");
    put_between("", cli->dialect->summary, "\n");
    put_between(".SH SYNOPSIS\n.B ", cli->program,
                "\n\\fICOMMAND\\fR [\\fIOPTION\\fR]... [\\fIFILE\\fR]...\n.SH COMMANDS\n");
    for (const struct command *const *command = cli->dialect->commands; *command; command++) {
        cli->command = *command;
        print_command(cli);
    }
    puts(".SH ENVIRONMENT\n.TP\n.B PROFKIT_LLVM\n"
         "The LLVM release that has to read the output, as \\fB\\-\\-llvm\\fR gives it.");
    printf(".SH \"EXIT STATUS\"\n0 on success, %d for bad input or findings, %d for wrong usage.\n",
           EXIT_BAD_INPUT, cli->dialect->usage_exit_code);
    printf(".SH \"SEE ALSO\"\n.BR %s (1),\n.BR llvm\\-profdata (1),\n"
           "and the manual in \\fIshare/doc/profkit\\fR.\n",
           cli->dialect == &native_dialect ? "profkit\\-profdata" : "profkit");
}
