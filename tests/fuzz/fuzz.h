/* Fuzz targets. A target takes any bytes, and aborts when a property does not hold. */
#ifndef TESTS_FUZZ_H
#define TESTS_FUZZ_H

#include "formats/format.h"

/* A target that takes two files gets them in one input, with this between them. */
#define FUZZ_SEPARATOR "\n--8<--\n"

struct fuzz_input {
    struct pk_span first, second; /* each in an allocation of its own size */
    const char *format;           /* of the target, if it is a row of the format table */
    size_t choice;                /* picks among options; it follows from the input */
};

struct fuzz_target {
    const char *name;
    void (*run)(const struct fuzz_input *input);
    /* Patterns below corpus/, separated by spaces; A+B pairs each match of A with B, and A+ with
     * itself. NULL for a format, whose seeds are the corpus, converted to it. */
    const char *seeds;
    bool takes_pair;
    bool expands; /* a small input can justify a large allocation */
};

void fuzz_graphs(const struct fuzz_input *input);
void fuzz_compile_commands(const struct fuzz_input *input);
void fuzz_journal(const struct fuzz_input *input);

/* The targets of objects.c. */
void fuzz_build_file(const struct fuzz_input *input);
void fuzz_symbols(const struct fuzz_input *input);

/* The targets of lists.c. */
void fuzz_input_list(const struct fuzz_input *input);
void fuzz_symbol_list(const struct fuzz_input *input);
void fuzz_response_file(const struct fuzz_input *input);

/* A path for inputs that are taken only from files. It lasts until the slot, 0 to 2, is reused. */
const char *fuzz_as_file(unsigned slot, struct pk_span bytes);

/* False past the last. */
bool fuzz_target_at(size_t index, struct fuzz_target *target);
void fuzz_run(const struct fuzz_target *target, struct pk_span bytes, size_t choice);

typedef void fuzz_seed_visit(struct pk_span bytes, const char *origin, void *arg);
/* Includes the target's files in corpus/regressions. */
void fuzz_each_seed(const struct fuzz_target *target, fuzz_seed_visit *visit, void *arg);

/* Appends a file as it is stored. A directory gives nothing. */
void fuzz_append_file(struct pk_sink *out, const char *path);
/* Makes a small change or two, chosen by random(). */
void fuzz_nudge(struct pk_sink *input);

_Noreturn PK_PRINTF(1, 2) void fuzz_fail(const char *format, ...);
/* `what` had to succeed. */
void fuzz_require(pk_error *error, const char *what);
/* Frees an error, after checking that it is one that bad input may cause. */
bool fuzz_succeeded(pk_error *error);
void fuzz_require_equal(const pk_profile *a, const pk_profile *b, const char *what);
/* The properties of every profile that has been read. Frees it. */
void fuzz_check_profile(pk_profile *profile, size_t choice);

void fuzz_run_coverage(const struct fuzz_input *input);

#endif
