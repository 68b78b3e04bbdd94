/* Two command lines, one implementation. A dialect is a list of commands, a way to word messages
 * and an exit code for wrong usage. Options fill a request, and what runs the request never asks
 * which dialect called. The command line sees only the library's public headers. */
#ifndef CLI_CLI_H
#define CLI_CLI_H

#include <profkit/profkit.h>
#include <stdio.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
/* Sets the `size` of one of the library's options structs, and gives the pointer back. */
#define SIZED(options) ((options)->size = sizeof *(options), (options))

enum { EXIT_FINDINGS = 1, EXIT_BAD_INPUT = 1, EXIT_USAGE = 2 };

struct cli;
struct option_use;

struct command {
    const char *name;
    const char *operands; /* for the usage line */
    const char *summary;
    const char *details;              /* for --help; may be NULL */
    const char *examples;             /* one a line; may be NULL */
    const struct option_use *options; /* ends with a zeroed entry; may be NULL */
    /* Optional. The first names of the options that --help shows, separated by spaces, and a phrase
     * that says what the others are for. */
    const char *common, *others;
    size_t request_size;
    /* Optional. Sets defaults in the zeroed request, before options are read. */
    void (*prepare)(const struct cli *cli, void *request);
    /* Gives the exit code. */
    int (*run)(struct cli *cli, void *request, struct pk_strings operands);
};

enum dialect_id { DIALECT_NATIVE, DIALECT_LLVM };

struct dialect {
    enum dialect_id id; /* selects the names of options */
    const char *summary;
    const struct command *const *commands; /* ends with NULL */
    int usage_exit_code;
    /* By enum pk_remedy, the words that the option tables do not give; may be NULL. */
    const char *const *remedy_words;
    void (*print_version)(const struct cli *cli);
    void (*print_error)(const struct cli *cli, pk_error *error);
    void (*print_diagnostic)(const struct cli *cli, const struct pk_diagnostic *diagnostic);
};

struct cli {
    const char *program;
    const struct dialect *dialect;
    const struct command *command; /* NULL until one is chosen */
    unsigned llvm;      /* the release in the program's name, else in PROFKIT_LLVM, else 0 */
    bool reads_samples; /* llvm-profdata has other messages under --sample */
    struct given_option *given; /* a list, in the order in which they were typed */
    struct arena_block *arena;
};

extern const struct dialect native_dialect, llvm_dialect;

/* These print to standard error and give the exit code. cli_fail frees the error. */
int cli_fail(const struct cli *cli, pk_error *error);
__attribute__((format(printf, 2, 3))) int cli_usage_error(const struct cli *cli,
                                                          const char *message, ...);
__attribute__((format(printf, 2, 3))) int cli_input_error(const struct cli *cli,
                                                          const char *message, ...);

/* A usage error that LLVM's option parser reports too. Each dialect puts its opening first. */
struct openings {
    const char *native, *llvm;
};
__attribute__((format(printf, 3, 4))) int
cli_syntax_error(const struct cli *cli, struct openings openings, const char *message, ...);
/* Refuses the value of an option, or with NULL the lack of one. */
int cli_value_error(const struct cli *cli, const char *option, const char *wanted,
                    const char *value);

enum { REMEDY_WORDS_SIZE = 64 };
/* What the user types to follow a remedy, such as "--lossy". NULL for PK_REMEDY_NONE. */
const char *cli_remedy_words(const struct cli *cli, enum pk_remedy id,
                             char words[REMEDY_WORDS_SIZE]);
/* Writes those words to standard error, in brackets. `code` is 0 for a diagnostic. */
void cli_put_remedy(const struct cli *cli, enum pk_remedy remedy, enum pk_error_code code);
/* For the `remedy_words` of the library's reports. */
struct pk_strings cli_all_remedy_words(struct cli *cli);

/* Prints diagnostics in the dialect's words. Its `arg` is the cli. */
struct pk_listener cli_listener(struct cli *cli);
/* The listener prints only the first few diagnostics of a fault. This says how many it left out. */
void cli_count_repeats(const struct cli *cli);

/* Writes bytes from an input so that a terminal shows them and does not obey them. */
void cli_put_escaped(FILE *stream, const char *text);

/* Writes `text` and a colon to standard error, unless it is NULL or empty. */
void cli_put_part(const char *text);
/* Prints words from `column` on, with further lines indented, and ends the line. */
void cli_print_wrapped(const char *text, int column, int indent);

/* Whether the output is one of `inputs`, or a file that an option names as an input.
 * cli_protect_inputs prints an error if so, and gives 0 or an exit code. */
bool cli_would_replace(const char *output, struct pk_strings inputs);
int cli_protect_inputs(const struct cli *cli, const char *output, struct pk_strings inputs);

/* Zeroed memory that lasts until the program ends. It exits when there is none. */
void *cli_allocate(struct cli *cli, size_t size);
void cli_append(struct cli *cli, struct pk_strings *list, const char *item);
void cli_release(struct cli *cli);

/* Refuses `given`, a mistyped `what`, and suggests the nearest of the names that `name_at` gives
 * until it gives NULL. Gives the exit code. */
int cli_unknown(const struct cli *cli, const char *what, const char *given,
                const char *(*name_at)(const void *arg, size_t index), const void *arg);

#endif
