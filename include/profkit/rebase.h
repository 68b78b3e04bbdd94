/* Carrying a profile to changed code or to another compiler. docs/rebase.md has the workflow. */
#ifndef PROFKIT_REBASE_H
#define PROFKIT_REBASE_H

#include <profkit/profile.h>

/* The control-flow graphs of one build's functions. They borrow nothing from their source. */
typedef struct pk_graphs pk_graphs;

struct pk_graphs_options {
    size_t size;
    unsigned threads; /* compilers at once; 0: one for each core */
    /* Called from one thread at a time, with the listener's arg. */
    void (*progress)(size_t done, size_t total, void *arg);
    struct pk_listener listener; /* receives the output of a failed command, a line at a time */
};

/* Runs the commands of a compile_commands.json, or of the one in a directory, changed so that they
 * print their IR and write no file. It can run any program, so the file must be trusted. */
PK_API PK_MUST_CHECK pk_error *pk_graphs_from_build(const char *compile_commands,
                                                    const struct pk_graphs_options *options,
                                                    pk_graphs **out);
/* These take graph files, dumps of instrumented IR and directories of those, and join them. */
PK_API PK_MUST_CHECK pk_error *pk_graphs_read_files(struct pk_strings paths, pk_graphs **out);
PK_API PK_MUST_CHECK pk_error *pk_graphs_read_memory(const void *data, size_t size,
                                                     pk_graphs **out);
/* Replaces `path` atomically. */
PK_API PK_MUST_CHECK pk_error *pk_graphs_write_file(const pk_graphs *graphs, const char *path);
/* The caller releases `*data` with free(). */
PK_API PK_MUST_CHECK pk_error *pk_graphs_write_memory(const pk_graphs *graphs, void **data,
                                                      size_t *size);
PK_API size_t pk_graphs_function_count(const pk_graphs *graphs);
/* As the compiler names itself; NULL if it does not. */
PK_API const char *pk_graphs_compiler(const pk_graphs *graphs);
PK_API void pk_graphs_free(pk_graphs *graphs);

/* A carried profile, and an account of how it was carried. It borrows nothing. */
typedef struct pk_rebased pk_rebased;

struct pk_rebase_options {
    size_t size;
    /* The build that the profile came from, and the one that it is for: graph files, or for a GCC
     * tree directories with .gcno files. */
    const char *from, *onto;
    const pk_graphs *from_graphs, *onto_graphs; /* in place of either path */
    bool lossy; /* drop the records that contradict `from`, and do not refuse the profile */
    struct pk_listener listener;
};

enum pk_carried {
    PK_CARRIED_EXACTLY,   /* the graph is the same */
    PK_CARRIED_MATCHED,   /* blocks that were recognized in a changed function */
    PK_CARRIED_GUESSED,   /* new blocks and functions */
    PK_CARRIED_DROPPED,   /* old blocks and functions that were not found again */
    PK_CARRIED_AS_IT_WAS, /* functions that neither build describes */
    PK_CARRIED_COUNT
};

struct pk_rebase_totals {
    uint64_t weights[PK_CARRIED_COUNT];
    size_t functions[PK_CARRIED_COUNT]; /* of those that ran */
    double matched_share; /* of the weight, from 0 to 1, that was carried exactly or matched */
    size_t context_sensitive_dropped; /* records; their weight is in no total */
};

struct pk_rebased_function {
    const char *name;     /* in the new build; in the old one if the function was dropped */
    const char *old_name; /* NULL unless it has changed */
    const char *file;     /* NULL without debug information */
    uint32_t line;
    enum pk_carried outcome;
    uint64_t weights[PK_CARRIED_COUNT];
};

PK_API PK_MUST_CHECK pk_error *pk_rebase(const pk_profile *profile,
                                         const struct pk_rebase_options *options, pk_rebased **out);
/* What these give lasts until pk_rebased_free. The caller may change the profile. */
PK_API pk_profile *pk_rebased_profile(pk_rebased *rebased);
PK_API const struct pk_rebase_totals *pk_rebased_totals(const pk_rebased *rebased);
/* The functions worth retraining, by falling guessed and dropped weight. NULL past the last. */
PK_API const struct pk_rebased_function *pk_rebased_function(const pk_rebased *rebased,
                                                             size_t index);
PK_API void pk_rebased_free(pk_rebased *rebased);

struct pk_rebase_report_options {
    size_t size;
    bool json;
    bool mangled;                   /* text has names as they are stored */
    uint64_t top;                   /* functions listed. 0: ten in text, and all in JSON */
    unsigned width;                 /* text cuts names to fit this many columns. 0: never */
    struct pk_strings remedy_words; /* see enum pk_remedy */
};

/* Replaces `path` atomically; "-" is standard output. */
PK_API PK_MUST_CHECK pk_error *
pk_rebased_write_report(const pk_rebased *rebased, const char *path,
                        const struct pk_rebase_report_options *options);
/* The caller releases `*text`, which ends in a NUL, with free(). `size` may be NULL. */
PK_API PK_MUST_CHECK pk_error *
pk_rebased_write_report_memory(const pk_rebased *rebased,
                               const struct pk_rebase_report_options *options, char **text,
                               size_t *size);

#endif
