/* Reading and writing. Input formats are detected from content; the path "-" is standard input or
 * output. Input may be zstd-compressed, and an output named *.zst is. */
#ifndef PROFKIT_IO_H
#define PROFKIT_IO_H

#include <profkit/profile.h>

struct pk_format_info {
    const char *name;
    const char *summary;
    const char *extensions; /* that select it for output, separated by spaces; may be NULL */
    const char *reads;      /* the versions read, in words; NULL if it is not read */
    const char *writes;     /* likewise */
    unsigned kinds;
    bool binary; /* not text */
};

/* NULL past the last format. The rows, and format names wherever they are given, are static. */
PK_API const struct pk_format_info *pk_format_at(size_t index);

struct pk_read_options {
    size_t size;
    const char *format; /* skips detection */
    const char *binary; /* the program behind a correlated raw profile or a block dump */
    unsigned threads;   /* 0: every core */
    bool audit;         /* also report oddities that cost time to find and stop no reader */
    bool keep_repeats;  /* keep a repeated instrumentation record apart, as the file has it */
    unsigned kinds;     /* refuse a profile that has none of these; 0: any */
    const struct pk_sample_read_options *samples;
    const struct pk_block_read_options *blocks;
    struct pk_listener listener;
    /* Further programs. A correlated raw profile is read with the one that wrote it. */
    struct pk_strings more_binaries;
    const char *profiled_binary; /* the program behind a raw heap profile; NULL: `binary` */
    /* The program behind a raw profile that is not named is looked for by its build id: in these,
     * as .build-id/XX/REST.debug, and then, if allowed, on the servers in DEBUGINFOD_URLS. */
    struct pk_strings debug_directories;
    bool debuginfod;
};

/* No later call in the process uses more threads than this, the caller's included, whatever its
 * options say. With 1 the library starts no thread; 0 lifts the limit. */
PK_API void pk_limit_threads(unsigned threads);

/* Lets the whole process map large inputs instead of copying them, which is faster. A mapped file
 * that shrinks raises SIGBUS, so this installs the library's only signal handler, which passes
 * other faults on. `false` restores the previous handler; do that before unloading the library,
 * while no file is being read. */
PK_API void pk_map_large_inputs(bool enable);

/* While a guard lives, the library remembers every file that it reads for the calling thread, also
 * those that it finds by itself, and refuses to write over one. Only the inputs of a merge that
 * names its output are exempt. A thread has one guard at most, and frees it itself. */
typedef struct pk_input_guard pk_input_guard;
PK_API PK_MUST_CHECK pk_error *pk_input_guard_new(pk_input_guard **out);
/* For the thread's guard: protects a file that the caller reads, and refuses an output early. */
PK_API PK_MUST_CHECK pk_error *pk_input_guard_add(const char *path);
PK_API PK_MUST_CHECK pk_error *pk_input_guard_check(const char *output);
PK_API void pk_input_guard_free(pk_input_guard *guard);

/* The caller frees `*out` with pk_profile_free. It never points into the input or the options, and
 * is NULL after a failure. */
PK_API PK_MUST_CHECK pk_error *pk_read_file(const char *path, const struct pk_read_options *options,
                                            pk_profile **out);
PK_API PK_MUST_CHECK pk_error *pk_read_memory(const void *data, size_t size,
                                              const struct pk_read_options *options,
                                              pk_profile **out);

struct pk_write_options {
    size_t size;
    /* NULL: the output's extension decides, else the form that compilers read. */
    const char *format;
    /* The LLVM release that has to read the output. 0: the one that made the input. */
    unsigned llvm;
    unsigned version; /* a format version, in place of `llvm` */
    unsigned threads;
    bool lossy; /* drop, with a warning, what the format cannot hold */
    const struct pk_counter_write_options *counters;
    const struct pk_sample_write_options *samples;
    const struct pk_block_write_options *blocks;
    const struct pk_heap_write_options *heap;
    struct pk_listener listener;
    const struct pk_coverage_options *coverage;
};

struct pk_written {
    const char *format;
    unsigned version; /* 0 if the format has none */
    uint64_t bytes;   /* before zstd */
};

/* Replaces `path` atomically. A profile that first has to change to suit the target (another kind,
 * other spellings or hashes) is refused: pk_convert makes those changes. `written` may be NULL. */
PK_API PK_MUST_CHECK pk_error *pk_write_file(const pk_profile *profile, const char *path,
                                             const struct pk_write_options *options,
                                             struct pk_written *written);
/* The caller releases `*data` with free(). */
PK_API PK_MUST_CHECK pk_error *pk_write_memory(const pk_profile *profile,
                                               const struct pk_write_options *options, void **data,
                                               size_t *size);

/* The name of the format that pk_write_file would use for `path`, which may be NULL. */
PK_API PK_MUST_CHECK pk_error *pk_output_format(const pk_profile *profile, const char *path,
                                                const struct pk_write_options *options,
                                                const char **name);

#endif
