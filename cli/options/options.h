/* An option is a row: its names in both dialects, and the field of the request that it fills. */
#ifndef CLI_OPTIONS_OPTIONS_H
#define CLI_OPTIONS_OPTIONS_H

#include "cli/cli.h"

#include <string.h>

struct option_row;

/* Stores `value`, which is NULL if none was given, in `field`. Gives 0, or the exit code after
 * printing an error. `name` is the option as it was typed. */
typedef int option_setter(struct cli *cli, const struct option_row *row, const char *name,
                          const char *value, void *field);

#define OPTION_SETTER(function)                                                                    \
    int function(struct cli *cli, const struct option_row *row, const char *name,                  \
                 const char *value, void *field)

struct option_row {
    /* Names without dashes, separated by '|'. NULL where a dialect lacks the option. */
    const char *native;
    const char *llvm;
    const char *argument; /* its name in the help; NULL for a switch, which takes =true or =false */
    const char *implied;  /* makes the argument optional; for a switch, the value that it sets */
    option_setter *set;
    size_t offset;       /* of the field, within the group's struct */
    size_t given_offset; /* likewise, of a bool that says that it was given; 0 for none */
    const char *choices; /* for set_choice: words separated by '|'; an empty one is not offered */
    const char *help;    /* NULL hides the option */
    unsigned kinds;      /* of profile that it concerns; 0: those of its group */
    const char *format;  /* the one output format that it concerns; may be NULL */
};

/* Rows that fill one struct. A request embeds such structs and says where. */
struct option_group {
    const char *title;
    const struct option_row *rows;
    size_t count;
    unsigned kinds; /* 0: any */
};

struct option_use {
    const struct option_group *group;
    size_t offset;
};

struct given_option {
    const char *name; /* as it was typed */
    unsigned kinds;
    const struct option_row *row;
    const char *value; /* may be NULL */
    struct given_option *next;
};

/* One of the words that a table separates with '|' or blanks, or one line of a text. */
struct word {
    const char *text;
    int length;
};

/* Takes the next word that is not empty from `*list`, which may be NULL. */
bool next_word(const char **list, const char *separator, struct word *word);
bool has_word(const char *list, const char *separator, struct word wanted);

static inline struct word first_name(const char *names) {
    return (struct word){names, (int)strcspn(names, "|")};
}

static inline const char *dashes_of(struct word name) {
    return name.length > 1 ? "--" : "-";
}

/* Starts zeroed. */
struct option_walk {
    size_t use, next;
    const struct option_group *group;
    const struct option_row *row;
};

/* Steps to the next option of `command`, which may be NULL. */
bool next_option(const struct command *command, struct option_walk *walk);
/* The same for the options of `cli->command` that --help lists. */
bool next_listed_option(const struct cli *cli, struct option_walk *walk);
/* The row that has this native name, or NULL. */
const struct option_row *find_option(const struct command *command, const char *name);

option_setter set_bool;     /* bool */
option_setter set_unsigned; /* unsigned */
option_setter set_u64;      /* uint64_t */
option_setter set_double;   /* double */
option_setter set_string;   /* const char * */
option_setter set_format;   /* const char *: a name from the format table */
option_setter set_choice;   /* an enum or int: the position in `choices`, from 0 */
option_setter add_string;   /* struct pk_strings */
option_setter set_input;    /* const char *: a path that no output may replace */
option_setter add_input;    /* struct pk_strings: the same */
option_setter set_nothing;  /* accepted, and needs no action */

/* These fill a pk_read_options, a pk_rename_options and a pk_coverage_options. */
extern const struct option_group debug_file_options, rename_options, coverage_options;

/* Reads the options of `cli->command` from argv[1] on. Gives 0, an exit code, or OPTIONS_DONE once
 * it has printed help or the version. */
enum { OPTIONS_DONE = -1 };
int options_parse(struct cli *cli, int argc, char **argv, void *request,
                  struct pk_strings *operands);

/* NULL if `name` is NULL or no format's. */
const struct pk_format_info *format_named(const char *name);

/* Warns of each given option that concerns neither these kinds nor this output format. */
void options_warn_of_ignored(struct cli *cli, unsigned kinds, const char *format);

/* The row's names in the current dialect, or NULL. */
static inline const char *option_names(const struct cli *cli, const struct option_row *row) {
    return cli->dialect->id == DIALECT_LLVM ? row->llvm : row->native;
}

/* Replaces each @FILE with the words in that file. Gives 0 or an exit code. */
int expand_response_files(struct cli *cli, int *argc, char ***argv);

static inline bool has_short_help(const struct cli *cli) {
    /* Scripts search llvm-profdata's help to learn whether it has an option. */
    return cli->command->common && cli->dialect->id != DIALECT_LLVM;
}

/* Without `all`, a command that names its common options shows only those. */
void print_command_help(const struct cli *cli, bool all);
void print_program_help(const struct cli *cli, FILE *stream);

#endif
