/* The framing that a .gcno and a .gcda share. */
#ifndef PK_FORMATS_GCOV_FILE_H
#define PK_FORMATS_GCOV_FILE_H

#include "model/profile.h"
#include "support/io/cursor.h"

enum {
    PK_GCDA_MAGIC = 0x67636461,
    PK_GCNO_MAGIC = 0x67636e6f,
    PK_GCFN_MAGIC = 0x6763666e,
    PK_GCOV_FUNCTION_TAG = 0x01000000,
    PK_GCOV_COUNTERS_TAG = 0x01a10000, /* of the arcs; each further kind adds a step */
    PK_GCOV_KIND_STEP = 1 << 17,
};

#define PK_GCOV_OBJECT_SUMMARY_TAG UINT32_C(0xa1000000)
#define PK_GCOV_PROGRAM_SUMMARY_TAG UINT32_C(0xa3000000)

struct pk_gcov_file {
    struct pk_cursor in;
    unsigned release; /* as PK_GCC gives it */
    uint32_t version, stamp, checksum;
};

struct pk_gcov_entry {
    uint32_t tag; /* 0 at the end mark */
    struct pk_cursor body;
};

/* What record and string lengths count: words, and from GCC 12 on bytes. */
static inline unsigned pk_gcov_length_unit(unsigned release) {
    return release >= PK_GCC(12, 0) ? 1 : 4;
}

/* Every magic number starts with a 'g' in big-endian files. */
static inline struct pk_cursor pk_gcov_cursor(struct pk_span bytes) {
    return pk_cursor_over(bytes,
                          pk_span_starts_with(bytes, "g") ? PK_BIG_ENDIAN : PK_LITTLE_ENDIAN);
}

static inline bool pk_is_gcno(struct pk_span bytes) {
    return pk_span_starts_with(bytes, "oncg") || pk_span_starts_with(bytes, "gcno");
}

/* Takes the header from `file->in`. */
pk_error *pk_gcov_open(struct pk_gcov_file *file, uint32_t magic);
pk_error *pk_gcov_next(struct pk_gcov_file *file, struct pk_gcov_entry *entry);
struct pk_span pk_gcov_take_string(unsigned release, struct pk_cursor *in);

/* Whether the last function has all its records, and any checksum is that of the functions. */
bool pk_gcda_looks_whole(const struct pk_gcov_unit *unit);

/* The kernel's files have neither a summary nor an end mark. Any other file without the mark was
 * cut between two records. */
static inline bool pk_gcda_needs_end_mark(const struct pk_gcov_unit *unit) {
    return unit->object.summary_count || !pk_gcda_looks_whole(unit);
}

#endif
