/* It needs nothing of the bash-completion package. Where it offers no word, bash offers files. */
#include "cli/describe/describe.h"

static void print_names(const struct cli *cli, const struct option_row *row, const char *between) {
    const char *names = option_names(cli, row), *separator = "";
    for (struct word name; next_word(&names, "|", &name); separator = between)
        printf("%s%s%.*s", separator, dashes_of(name), name.length, name.text);
}

static void print_command(const struct cli *cli) {
    printf("    %s)\n        options='--help%s", cli->command->name,
           has_short_help(cli) ? " --help-all" : "");
    for (struct option_walk walk = {0}; next_listed_option(cli, &walk);) {
        putchar(' ');
        print_names(cli, walk.row, " ");
    }
    fputs("'\n        case $previous in\n", stdout);
    for (struct option_walk walk = {0}; next_listed_option(cli, &walk);) {
        if (!has_choices(walk.row))
            continue;
        fputs("        ", stdout);
        print_names(cli, walk.row, " | ");
        fputs(") words='", stdout);
        print_choices(walk.row);
        fputs("' ;;\n", stdout);
    }
    fputs("        *) words='", stdout);
    if (has_operand_choices(cli))
        print_operand_choices();
    fputs("' ;;\n        esac\n        ;;\n", stdout);
}

void print_bash_completion(struct cli *cli) {
    printf("# shellcheck shell=bash\n"
           "_%s() {\n"
           "    local current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]}\n"
           "    local options='--help --version' words='' word\n"
           "    # Bash makes three words of --option=value.\n"
           "    [[ $previous == = ]] && previous=${COMP_WORDS[COMP_CWORD - 2]}\n"
           "    [[ $current == = ]] && current=\n"
           "    word=${COMP_WORDS[1]}\n"
           "    ((COMP_CWORD > 1)) || word=help\n"
           "    case $word in\n"
           "    help)\n"
           "        words='",
           cli->program);
    for (const struct command *const *command = cli->dialect->commands; *command; command++)
        printf(" %s", (*command)->name);
    fputs("'\n        ;;\n", stdout);
    for (const struct command *const *command = cli->dialect->commands; *command; command++) {
        cli->command = *command;
        print_command(cli);
    }
    printf("    esac\n"
           "    [[ $current == -* ]] && words=$options\n"
           "    COMPREPLY=()\n"
           "    for word in $words; do\n"
           "        [[ $word == \"$current\"* ]] && COMPREPLY+=(\"$word\")\n"
           "    done\n"
           "    return 0\n"
           "}\n"
           "complete -o default -F _%s %s\n",
           cli->program, cli->program);
}
