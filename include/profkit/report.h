/* Reports on profiles, which docs/inspecting.md describes. A function that takes `path` replaces
 * that file atomically; "-" is standard output. Its `_memory` twin gives the same bytes in `*text`,
 * with a NUL after them, and the caller releases that with free(). `*text` is NULL after a failure.
 * `size` may be NULL. */
#ifndef PROFKIT_REPORT_H
#define PROFKIT_REPORT_H

#include <profkit/validate.h>

enum pk_show_format { PK_SHOW_TEXT, PK_SHOW_JSON, PK_SHOW_CSV };

enum pk_show_by { PK_SHOW_BY_FUNCTION, PK_SHOW_BY_FILE, PK_SHOW_BY_DIRECTORY };

#define PK_ALL_ROWS UINT64_MAX

struct pk_show_options {
    size_t size;
    enum pk_show_format format;
    /* POSIX extended expressions, tried on each name as it is stored and demangled. With any, the
     * functions that match are shown in full. */
    struct pk_strings functions;
    bool blocks;    /* rank counters, lines, blocks or allocations, and not functions */
    bool heap;      /* of counters and heap data in one profile, take the heap data */
    bool mangled;   /* text has names as they are stored */
    uint64_t top;   /* rows in a ranking. 0: a screenful of text, or else PK_ALL_ROWS */
    unsigned width; /* text cuts the names in a ranking to fit this many columns. 0: never */
    struct pk_strings remedy_words; /* see enum pk_remedy */
    /* Files and lines come from the debug information or coverage mapping of the program, or from
     * the graphs of its build. A GCC profile that was read with its .gcno files needs neither. */
    const char *binary;
    struct pk_strings graphs;
    enum pk_show_by by; /* what the ranking adds up; not with `functions` or `blocks` */
};

PK_API PK_MUST_CHECK pk_error *pk_show(const pk_profile *profile, const char *path,
                                       const struct pk_show_options *options);
PK_API PK_MUST_CHECK pk_error *pk_show_memory(const pk_profile *profile,
                                              const struct pk_show_options *options, char **text,
                                              size_t *size);

/* The fields mean what they do in pk_show_options; `top` limits each kind of change. */
struct pk_diff_options {
    size_t size;
    enum pk_show_format format;
    bool heap;
    bool mangled;
    uint64_t top;
    unsigned width;
    struct pk_strings remedy_words;
};

/* Compares profiles of any two kinds. `*similarity` is 1 if their weight is spread alike, whatever
 * its sum, and 0 if they share none. `path` and `similarity` may be NULL. */
PK_API PK_MUST_CHECK pk_error *pk_diff(const pk_profile *before, const pk_profile *after,
                                       const char *path, const struct pk_diff_options *options,
                                       double *similarity);
PK_API PK_MUST_CHECK pk_error *pk_diff_memory(const pk_profile *before, const pk_profile *after,
                                              const struct pk_diff_options *options,
                                              double *similarity, char **text, size_t *size);

/* The command lines that a page offers to copy. */
enum pk_page_command {
    PK_COMMAND_VALIDATE,
    PK_COMMAND_FIX,
    PK_COMMAND_FIX_WITH_LOSS,
    PK_COMMAND_LIST_FINDINGS,
    PK_COMMAND_LIST_CHANGES,
    PK_COMMAND_LIST_RUNS,
    PK_COMMAND_LIST_FILES,
    PK_COMMAND_SHOW_FUNCTION, /* the page appends a pattern */
};

struct pk_html_options {
    size_t size;
    const char *title; /* the default is the validation's subject */
    bool heap;
    struct pk_strings commands; /* by enum pk_page_command; any may be NULL or missing */
    /* The paths that were validated. If they hold several runs, the page reads them again and says
     * what each adds. */
    struct pk_strings inputs;
};

/* One self-contained page about a validation, its profile and the changes since its baseline. */
PK_API PK_MUST_CHECK pk_error *pk_write_html(const pk_validation *validation, const char *path,
                                             const struct pk_html_options *options);
PK_API PK_MUST_CHECK pk_error *pk_write_html_memory(const pk_validation *validation,
                                                    const struct pk_html_options *options,
                                                    char **text, size_t *size);

/* For when no page could be made. If `path` holds an earlier page, whose verdict would now mislead,
 * replaces it by one that gives `reason`. Any other file is left alone. */
PK_API PK_MUST_CHECK pk_error *pk_retract_html(const char *path, const char *reason,
                                               const struct pk_html_options *options);

#endif
