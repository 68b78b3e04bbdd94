/* Reads a command line against option rows, through getopt_long_only. */
#include "cli/options/options.h"

#include <getopt.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_NAMES = 256, FIRST_LONG = 1000, OPERAND = 1 };

struct parser {
    struct cli *cli;
    struct option longs[MAX_NAMES + 1];
    const struct option_row *rows[MAX_NAMES];
    void *fields[MAX_NAMES];
    unsigned kinds[MAX_NAMES];
    char letters[2 * MAX_NAMES + 3];
    int count;
    struct given_option **next_given;
};

static OPTION_SETTER(show_help) {
    (void)row, (void)value, (void)field;
    if (strcmp(name, "version") == 0)
        cli->dialect->print_version(cli);
    else
        print_command_help(cli, strcmp(name, "help-all") == 0);
    return OPTIONS_DONE;
}

static const struct option_row help_row = {
    "help|h|help-all", "help|h|help-hidden|help-list|help-list-hidden|version", .set = show_help};

static void add_row(struct parser *parser, const struct option_row *row, unsigned group_kinds,
                    void *field) {
    const char *names = option_names(parser->cli, row);
    bool required = row->argument && !row->implied;
    for (struct word word; parser->count < MAX_NAMES && next_word(&names, "|", &word);) {
        size_t length = (size_t)word.length;
        char *name = memcpy(cli_allocate(parser->cli, length + 1), word.text, length);
        parser->rows[parser->count] = row;
        parser->fields[parser->count] = field;
        parser->kinds[parser->count] = row->kinds ? row->kinds : group_kinds;
        parser->longs[parser->count] =
            (struct option){name, required ? required_argument : optional_argument, NULL,
                            FIRST_LONG + parser->count};
        parser->count++;
        if (length == 1) {
            char *end = parser->letters + strlen(parser->letters);
            end[0] = name[0];
            end[1] = required ? ':' : '\0';
        }
    }
}

static const char *name_at(const void *arg, size_t index) {
    const struct parser *parser = arg;
    return parser->longs[index].name;
}

static int unknown_option(const struct parser *parser, const char *word) {
    const char *name = word + strspn(word, "-");
    char *bare = cli_allocate(parser->cli, strlen(name) + 1);
    memcpy(bare, name, strcspn(name, "="));
    return cli_unknown(parser->cli, "option", bare, name_at, parser);
}

/* getopt takes abbreviations, which a later option could make ambiguous. So they are refused, as
 * is a misspelt "-output" that would pass for "-o utput". */
static int find_entry(const struct parser *parser, int code, const char *word) {
    const char *typed = word + strspn(word, "-");
    size_t length = strcspn(typed, "=");
    if (code >= FIRST_LONG)
        return strlen(parser->longs[code - FIRST_LONG].name) == length ? code - FIRST_LONG : -1;
    if (typed[1] && !strchr("0123456789./-", typed[1]) && !strchr(typed, '.'))
        return -1;
    for (int i = 0; i < parser->count; i++)
        if (parser->longs[i].name[0] == code && !parser->longs[i].name[1])
            return i;
    return -1;
}

static int apply(struct parser *parser, int entry, const char *value) {
    const struct option_row *row = parser->rows[entry];
    const char *name = parser->longs[entry].name;
    if (!row->argument && row->implied) {
        bool on;
        int status = set_bool(parser->cli, row, name, value, &on);
        if (status || !on)
            return status;
        value = NULL;
    }
    struct given_option *given = *parser->next_given = cli_allocate(parser->cli, sizeof *given);
    *given = (struct given_option){name, parser->kinds[entry], row, value};
    parser->next_given = &given->next;
    if (row->given_offset)
        *(bool *)((char *)parser->fields[entry] - row->offset + row->given_offset) = true;
    return row->set(parser->cli, row, name, value ? value : row->implied, parser->fields[entry]);
}

int options_parse(struct cli *cli, int argc, char **argv, void *request,
                  struct pk_strings *operands) {
    struct parser *parser = cli_allocate(cli, sizeof *parser);
    parser->cli = cli;
    parser->next_given = &cli->given;
    /* '-' keeps operands in place whatever POSIXLY_CORRECT says; ':' silences getopt. */
    memcpy(parser->letters, "-:", 2);
    add_row(parser, &help_row, 0, NULL);
    for (struct option_walk walk = {0}; next_option(cli->command, &walk);)
        add_row(parser, walk.row, walk.group->kinds,
                (char *)request + cli->command->options[walk.use].offset + walk.row->offset);
    for (;;) {
        const char *word = optind < argc ? argv[optind] : "";
        int code = getopt_long_only(argc, argv, parser->letters, parser->longs, NULL);
        if (code == -1)
            break;
        if (code == OPERAND) {
            cli_append(cli, operands, optarg);
            continue;
        }
        if (code == ':')
            return cli_value_error(cli, word + strspn(word, "-"), NULL, NULL);
        int entry = code == '?' ? -1 : find_entry(parser, code, word);
        int status = entry < 0 ? unknown_option(parser, word) : apply(parser, entry, optarg);
        if (status)
            return status;
    }
    while (optind < argc)
        cli_append(cli, operands, argv[optind++]);
    return 0;
}

void options_warn_of_ignored(struct cli *cli, unsigned kinds, const char *format) {
    for (const struct given_option *option = cli->given; option; option = option->next) {
        char text[160];
        if (option->row->format && strcmp(option->row->format, format) != 0)
            snprintf(text, sizeof text, "--%s has no effect: it is for %s, and the output is %s",
                     option->name, option->row->format, format);
        else if (option->kinds && !(option->kinds & kinds))
            snprintf(text, sizeof text, "--%s has no effect on this kind of profile", option->name);
        else
            continue;
        cli->dialect->print_diagnostic(
            cli, &(struct pk_diagnostic){
                     .fault = PK_FAULT_OPTION_IGNORED, .severity = PK_WARNING, .message = text});
    }
}
