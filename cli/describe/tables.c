#include "cli/commands/commands.h"
#include "cli/describe/describe.h"

#include <string.h>

bool has_choices(const struct option_row *row) {
    return row->argument && (row->choices || row->set == set_format);
}

void print_choices(const struct option_row *row) {
    const char *choices = row->choices;
    for (struct word choice; next_word(&choices, "|", &choice);)
        printf(" %.*s", choice.length, choice.text);
    const struct pk_format_info *format;
    for (size_t i = 0; row->set == set_format && (format = pk_format_at(i)); i++)
        if (strcmp(row->native, "to") == 0 ? format->writes : format->reads)
            printf(" %s", format->name);
}

bool has_operand_choices(const struct cli *cli) {
    return cli->command == &explain_command;
}

void print_operand_choices(void) {
    for (size_t i = 0; pk_rule_at(i); i++)
        printf(" %s", pk_rule_at(i)->id);
}
