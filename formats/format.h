/* A format is a row, defined beside its code and listed once in its family's `formats.c`. */
#ifndef PK_FORMATS_FORMAT_H
#define PK_FORMATS_FORMAT_H

#include "model/profile.h"
#include "support/io/sink.h"
#include "support/io/source.h"
#include <profkit/io.h>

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
};

struct pk_format {
    struct pk_format_info info;
    unsigned default_for;  /* the kinds for which this is the form that compilers read */
    uint64_t keeps;        /* feature bits, unless `negotiate` changes them */
    enum pk_fault refusal; /* for a profile that it cannot hold, if programs have to tell that */

    /* NULL, like `read`, for a format that is only written. */
    enum pk_match (*probe)(struct pk_span bytes);
    /* Fills an empty profile, with its `kinds` and `meta.version`. The caller names the file in
     * errors, computes the GUIDs and frees the profile on failure. */
    pk_error *(*read)(const struct pk_reading *reading, pk_profile *profile);

    /* Optional. Whether the compiler that `profile` was made for needs this format. That settles a
     * shared extension, and outranks `default_for`. */
    bool (*is_needed)(const pk_profile *profile, const struct pk_write_options *options);
    /* Optional. Chooses `version` and `keeps`, or refuses the target. */
    pk_error *(*negotiate)(const pk_profile *profile, struct pk_writing *writing);
    /* NULL for a format that is only read. The caller has reported the losses and checks `out`. */
    pk_error *(*write)(const pk_profile *profile, const struct pk_writing *writing,
                       struct pk_sink *out);
};

/* The families; each list ends with NULL. */
extern const struct pk_format *const pk_instr_formats[],
    *const pk_sample_formats[], *const pk_block_formats[], *const pk_heap_formats[],
                                                               *const pk_doc_formats[];

/* NULL past the last. */
const struct pk_format *pk_format_row(size_t index);
pk_error *pk_format_named(const char *name, const struct pk_format **out);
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
/* Refuses `kinds` if the read options ask for others. */
pk_error *pk_check_wanted_kinds(const struct pk_reading *reading, unsigned kinds);

/* Negotiates, reports losses and writes. `written` may be NULL. */
pk_error *pk_write_to_sink(const pk_profile *profile, const struct pk_format *format,
                           const struct pk_write_options *options, struct pk_sink *out,
                           struct pk_written *written);

#endif
