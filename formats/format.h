/* A format is a row, defined beside its code and listed once in its family's `formats.c`. */
#ifndef PK_FORMATS_FORMAT_H
#define PK_FORMATS_FORMAT_H

#include "model/profile.h"
#include "support/io/sink.h"
#include "support/io/source.h"
#include <profkit/convert.h>

/* How sure a probe is. The best answer wins; a tie at PK_MATCH_PLAUSIBLE is an error. */
enum pk_match {
    PK_MATCH_NO,
    PK_MATCH_LAST_RESORT, /* worth a try; if reading fails, the file was not a profile */
    PK_MATCH_DAMAGED,     /* a cut or slightly wrong magic number */
    PK_MATCH_PLAUSIBLE,   /* text or words of the right shape */
    PK_MATCH_CERTAIN,     /* a magic number */
};

struct pk_reading {
    struct pk_span bytes; /* never empty */
    const char *path;     /* NULL when reading from memory */
    const struct pk_read_options *options;
    size_t stored_size;               /* with its zstd wrapper; 0: that of `bytes` */
    const struct pk_mapping *mapping; /* of `bytes`, or NULL */
    size_t root_length; /* of the part of `path` that names a scanned directory; else 0 */
};

static inline struct pk_reading pk_reading_of(const struct pk_source *source,
                                              const struct pk_read_options *options) {
    return (struct pk_reading){source->bytes, source->path, options, source->stored_size,
                               source->mapping};
}

/* What limits zlib streams inside the file, so that two layers cannot multiply their ratios. */
static inline size_t pk_stored_size(const struct pk_reading *reading) {
    return reading->stored_size ? reading->stored_size : reading->bytes.size;
}

struct pk_writing {
    const struct pk_write_options *options;
    uint64_t uses;    /* the profile's feature bits */
    uint64_t keeps;   /* those that the output can hold; the writer leaves out the rest */
    unsigned version; /* 0 if the format has none */
    const struct pk_format *format;
};

/* What the code outside a format may ask about it. Nothing there compares its name. */
enum pk_format_trait {
    PK_FORMAT_ONE_RUN = 1 << 0,    /* a program writes it, and it is merged before any use */
    PK_FORMAT_INDEXED = 1 << 1,    /* its version says which LLVM releases and hashes it is for */
    PK_FORMAT_FOR_TOOLS = 1 << 2,  /* a text form of a profile that compilers read in binary only */
    PK_FORMAT_DOCUMENT = 1 << 3,   /* it holds any profile whole, and no compiler reads it */
    PK_FORMAT_FOR_GCC = 1 << 4,    /* GCC's rules for names and summaries apply, not LLVM's */
    PK_FORMAT_MARKS_UNIQ = 1 << 5, /* a flag tells clang whether to keep `.__uniq.N` in names */
    PK_FORMAT_ONE_SCALE = 1 << 6,  /* all block values are on one scale, which it does not state */
    PK_FORMAT_SLOTS = 1 << 7,      /* it lists counts in a module's order, without names */
    PK_FORMAT_PLANNED = 1 << 8,    /* a merge adds its counters by a plan (convert/merge/raw.h) */
};

/* A conversion, as the format of its target sees it. */
struct pk_conversion {
    const struct pk_convert_options *options;
    const struct pk_write_options *target; /* never NULL */
    const struct pk_format *format;        /* NULL if no target was given */
};

static inline struct pk_merge_step
pk_conversion_merge_step(const struct pk_conversion *conversion) {
    return (struct pk_merge_step){.weight = 1,
                                  .lossy = conversion->target->lossy,
                                  .listener = &conversion->options->listener};
}

#define PK_NO_COMPILER_READS "no compiler as it is; "
typedef void pk_readers_describer(const pk_profile *profile, char *text, size_t size);

struct pk_format {
    struct pk_format_info info;
    unsigned default_for; /* the kinds for which this is the form that compilers read */
    uint64_t keeps;       /* feature bits, unless `negotiate` changes them */
    unsigned traits;
    /* The tools that read such a file, in fixed words or from a function. Without either, none. */
    const char *readers;
    pk_readers_describer *describe_readers;
    enum pk_fault refusal; /* for a profile that it cannot hold, if programs have to tell that */

    /* NULL, like `read`, for a format that is only written. */
    enum pk_match (*probe)(struct pk_span bytes);
    /* Fills an empty profile, with its `kinds` and `meta.version`. The caller names the file in
     * errors, computes the GUIDs and frees the profile on failure. */
    pk_error *(*read)(const struct pk_reading *reading, pk_profile *profile);

    /* Optional. Whether the compiler that `profile` was made for needs this format. That settles a
     * shared extension, and outranks `default_for`. */
    bool (*is_needed)(const pk_profile *profile, const struct pk_write_options *options);
    /* Optional. The changes that pk_convert makes so that the target's reader finds every name. */
    pk_error *(*adapt)(pk_profile *profile, const struct pk_conversion *conversion);
    /* Optional. Chooses `version` and `keeps`, or refuses the target. */
    pk_error *(*negotiate)(const pk_profile *profile, struct pk_writing *writing);
    /* NULL for a format that is only read. The caller has reported the losses and checks `out`. */
    pk_error *(*write)(const pk_profile *profile, const struct pk_writing *writing,
                       struct pk_sink *out);

    /* These two are for a format whose profile is a directory of files. `write_tree` serves a path
     * that is a directory, or lacks the format's extension. */
    pk_error *(*write_tree)(const pk_profile *profile, const struct pk_writing *writing,
                            const char *root, uint64_t *bytes);
    /* Adds what other files know, once all inputs are in a profile of its kind. */
    pk_error *(*finish)(pk_profile *profile, const struct pk_read_options *options);
};

/* Whether it has any of these traits. `format` may be NULL, as for a profile that was built. */
static inline bool pk_format_is(const struct pk_format *format, unsigned traits) {
    return format && (format->traits & traits);
}

/* The families; each list ends with NULL. */
extern const struct pk_format *const pk_instr_formats[];
extern const struct pk_format *const pk_sample_formats[];
extern const struct pk_format *const pk_gcov_formats[];
extern const struct pk_format *const pk_block_formats[];
extern const struct pk_format *const pk_heap_formats[];
extern const struct pk_format *const pk_doc_formats[];
extern const struct pk_format *const pk_coverage_formats[];

/* NULL past the last. */
const struct pk_format *pk_format_row(size_t index);
pk_error *pk_format_named(const char *name, const struct pk_format **out);
/* `path` may be NULL. */
bool pk_has_extension(const struct pk_format *format, const char *path);
/* By `options->format`, else by the extension of `path` (which may be NULL), else by kind. */
pk_error *pk_format_for_output(const pk_profile *profile, const char *path,
                               const struct pk_write_options *options,
                               const struct pk_format **out);

/* For probes: certain, damaged or no. */
enum pk_match pk_match_magic(struct pk_span bytes, struct pk_span magic);

/* The steps of pk_read_file, for callers that hold the bytes. `*match` may be NULL. They compute no
 * GUIDs, since a profile that is only merged into another never needs them. */
pk_error *pk_format_detect(const struct pk_reading *reading, const struct pk_format **format,
                           enum pk_match *match);
pk_error *pk_read_detected(const struct pk_reading *reading, const struct pk_format *format,
                           enum pk_match match, pk_profile **out);
/* Both of those. */
pk_error *pk_read_without_guids(const struct pk_reading *reading, pk_profile **out);
/* The same for a file that is not open yet. The caller frees `*out` even after a failure. */
typedef pk_error *pk_file_reader(const char *path, size_t root_length,
                                 const struct pk_read_options *options, pk_profile **out);
pk_file_reader pk_read_one_file;
/* Ends the reading of a profile, or of the sum of several, before it gets its GUIDs. */
pk_error *pk_read_finish(pk_profile *profile, const struct pk_read_options *options);
/* Refuses `kinds` if the read options ask for others. */
pk_error *pk_check_wanted_kinds(const struct pk_reading *reading, unsigned kinds);

/* Negotiates, reports losses and writes. `written` may be NULL. */
pk_error *pk_write_to_sink(const pk_profile *profile, const struct pk_format *format,
                           const struct pk_write_options *options, struct pk_sink *out,
                           struct pk_written *written);

#endif
