#include "cli/describe/describe.h"

#include <string.h>

/* Inside single quotes, with a backslash before what is `special` to the completion system. */
static void put_quoted(const char *text, const char *special) {
    for (; *text; text++) {
        if (strchr(special, *text))
            putchar('\\');
        if (*text == '\'')
            fputs("'\\'", stdout);
        putchar(*text);
    }
}

static void print_option(const struct option_row *row, struct word name) {
    const char *joint = !row->argument ? "" : row->implied ? "=-" : name.length > 1 ? "=" : "+";
    printf("            '*%s%.*s%s[", dashes_of(name), name.length, name.text, joint);
    put_quoted(row->help, "[]\\");
    putchar(']');
    if (row->argument) {
        fputs(row->implied ? "::" : ":", stdout);
        put_quoted(row->argument, ":\\");
        fputs(has_choices(row) ? ":(" : ":_files", stdout);
    }
    if (has_choices(row)) {
        print_choices(row);
        putchar(')');
    }
    fputs("' \\\n", stdout);
}

static void print_command(const struct cli *cli) {
    printf("    %s)\n        _arguments -S '--help[show the options and examples]' \\\n",
           cli->command->name);
    if (has_short_help(cli))
        puts("            '--help-all[show every option]' \\");
    for (struct option_walk walk = {0}; next_listed_option(cli, &walk);) {
        const char *names = option_names(cli, walk.row);
        for (struct word name; next_word(&names, "|", &name);)
            print_option(walk.row, name);
    }
    if (has_operand_choices(cli)) {
        fputs("            '*:rule:(", stdout);
        print_operand_choices();
        fputs(")'\n        ;;\n", stdout);
    } else {
        fputs("            '*:file:_files'\n        ;;\n", stdout);
    }
}

void print_zsh_completion(struct cli *cli) {
    printf("#compdef %s\n\nlocal -a subcommands=(\n", cli->program);
    for (const struct command *const *command = cli->dialect->commands; *command; command++) {
        printf("    '%s:", (*command)->name);
        put_quoted((*command)->summary, "\\");
        fputs("'\n", stdout);
    }
    fputs(")\nif ((CURRENT == 2)); then\n    _describe command subcommands\n    return\nfi\n"
          "shift words\n((CURRENT--))\ncase $words[1] in\n",
          stdout);
    for (const struct command *const *command = cli->dialect->commands; *command; command++) {
        cli->command = *command;
        print_command(cli);
    }
    fputs("esac\n", stdout);
}
