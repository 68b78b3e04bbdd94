/* LLVM's three binary encodings share their start, their summary and the encoding of a function. */
#ifndef PK_FORMATS_SAMPLE_BINARY_H
#define PK_FORMATS_SAMPLE_BINARY_H

#include "formats/sample/sample_formats.h"
#include "support/io/cursor.h"

/* Later versions are only read. 104 has the same layout, and 105 adds composite sections. */
enum {
    PK_SAMPLE_VERSION = 103,
    PK_SAMPLE_COMPOSITE_VERSION = 105,
    PK_SAMPLE_NEWEST_VERSION = 105,
};

/* The first LLVM release that reads sorted MD5 tables, MD5 symbol lists and version 105. */
enum { PK_FIRST_WITH_MD5_TREES = 24 };

#define PK_SAMPLE_BINARY_MAGIC "\xff\xe5\xd0\xb1\xf4\xc9\x94\xa8\x53"
#define PK_SAMPLE_COMPACT_MAGIC "\x82\xe4\xd0\xb1\xf4\xc9\x94\xa8\x53"
#define PK_SAMPLE_EXT_MAGIC "\x84\xe4\xd0\xb1\xf4\xc9\x94\xa8\x53"

enum pk_section_type {
    PK_SECTION_SUMMARY = 1,
    PK_SECTION_NAMES,
    PK_SECTION_SYMBOLS,
    PK_SECTION_OFFSETS,
    PK_SECTION_METADATA,
    PK_SECTION_CONTEXTS,
    PK_SECTION_FUNCTIONS = 32,
    PK_SECTION_COMPOSITE, /* functions whose samples come in typed blocks */
};

#define PK_SECTION_COMPRESSED (UINT64_C(1) << 0)
#define PK_SECTION_FLAT (UINT64_C(1) << 1)
#define PK_SUMMARY_PARTIAL (UINT64_C(1) << 32)
#define PK_SUMMARY_CONTEXTS (UINT64_C(1) << 33)
#define PK_SUMMARY_FLOW_SENSITIVE (UINT64_C(1) << 34)
#define PK_SUMMARY_PREINLINED (UINT64_C(1) << 36)
#define PK_SUMMARY_VTABLES (UINT64_C(1) << 37)
#define PK_NAME_TABLE_MD5 (UINT64_C(1) << 32)
#define PK_NAME_TABLE_FIXED (UINT64_C(1) << 33)
#define PK_NAME_TABLE_UNIQ (UINT64_C(1) << 34)
#define PK_NAME_TABLE_SORTED (UINT64_C(1) << 35)
#define PK_SYMBOLS_MD5 (UINT64_C(1) << 32)
#define PK_OFFSETS_ORDERED (UINT64_C(1) << 32)
#define PK_OFFSETS_BY_NAME (UINT64_C(1) << 33)
#define PK_METADATA_CHECKSUMS (UINT64_C(1) << 32)
#define PK_METADATA_ATTRIBUTES (UINT64_C(1) << 33)

/* The model's flags that the summary section carries. */
static const struct {
    uint64_t in_file;
    unsigned in_model;
} pk_summary_flags[] = {
    {PK_SUMMARY_PARTIAL, PK_SAMPLE_PARTIAL},
    {PK_SUMMARY_CONTEXTS, PK_SAMPLE_CONTEXTS},
    {PK_SUMMARY_FLOW_SENSITIVE, PK_SAMPLE_FLOW_SENSITIVE},
    {PK_SUMMARY_PREINLINED, PK_SAMPLE_PREINLINED},
};

/* A sorted table is three search trees in a row, whose sizes all come first. */
enum pk_name_encoding { PK_NAMES_AS_TEXT, PK_NAMES_AS_ULEB, PK_NAMES_AS_U64, PK_NAMES_SORTED };

struct pk_sample_decoder {
    struct pk_sample_reader reader;
    PK_ARRAY(pk_name_id) names;
    PK_ARRAY(uint32_t) contexts; /* the context table */
    enum { PK_KEYS_ARE_NAMES, PK_KEYS_ARE_CONTEXTS, PK_KEYS_ARE_SPELLED_CONTEXTS } keys;
    bool vtables;
    bool composite;
    uint64_t head;         /* of the current function */
    size_t unknown_blocks; /* that were skipped in composite functions */
    struct pk_open_function {
        uint32_t node;
        uint32_t inlinees_left;
    } open[PK_SAMPLE_MAX_DEPTH + 1];
};

/* If the cursor has failed, that is the error. */
PK_MAKES_ERROR pk_error *pk_bad_name_index(const struct pk_cursor *in, uint64_t index, size_t end);
pk_error *pk_decode_start(struct pk_sample_decoder *decoder, struct pk_cursor *in,
                          const char *magic);
pk_error *pk_decode_summary(struct pk_sample_decoder *decoder, struct pk_cursor *in);
/* Adds to the name table. */
pk_error *pk_decode_names(struct pk_sample_decoder *decoder, struct pk_cursor *in,
                          enum pk_name_encoding encoding);
pk_error *pk_decode_contexts(struct pk_sample_decoder *decoder, struct pk_cursor *in);
/* `*key` receives the index under which the file has it. */
pk_error *pk_decode_function(struct pk_sample_decoder *decoder, struct pk_cursor *in,
                             uint64_t *key);
/* One record's entry. `flags` are the section's; `*known` is false if there is no such record. */
pk_error *pk_decode_metadata(struct pk_sample_decoder *decoder, struct pk_cursor *in,
                             uint64_t flags, bool nested, bool *known);
pk_error *pk_decode_symbols(const struct pk_reading *reading, struct pk_cursor *in, bool md5,
                            struct pk_names *symbols);
pk_error *pk_decode_finish(struct pk_sample_decoder *decoder, pk_error *outcome);

struct pk_sample_encoder {
    const pk_profile *profile;
    struct pk_sample_order order;
    size_t name_count;    /* the names in use, moved to the front of `order.names` */
    uint32_t *name_index; /* by name id */
    uint32_t *key_index;  /* by record */
    bool vtables;
    pk_sample_target_order targets;
};

/* `unlisted` are the uses that put no name into the table. Release it after a failure too. */
pk_error *pk_encoder_start(struct pk_sample_encoder *encoder, const pk_profile *profile,
                           unsigned threads, unsigned unlisted);
void pk_encoder_release(struct pk_sample_encoder *encoder);
pk_error *pk_encode_summary(const pk_profile *profile, struct pk_sink *out);
pk_error *pk_encode_name(struct pk_span name, struct pk_sink *out);
/* The names as NUL-terminated text, without their number. */
pk_error *pk_encode_names(const struct pk_sample_encoder *encoder, struct pk_sink *out);
/* As MD5s, if any symbol is known only by its MD5. */
pk_error *pk_encode_symbols(const struct pk_names *symbols, struct pk_sink *out);
void pk_encode_function(struct pk_sample_encoder *encoder, uint32_t record, struct pk_sink *out);

static inline void pk_encode_place(struct pk_sink *out, uint64_t place) {
    pk_put_uleb(out, PK_SAMPLE_OFFSET(place));
    pk_put_uleb(out, PK_SAMPLE_DISCRIMINATOR(place));
}

pk_error *pk_sample_binary_read(const struct pk_reading *reading, pk_profile *profile);
pk_error *pk_sample_compact_read(const struct pk_reading *reading, pk_profile *profile);
pk_error *pk_sample_ext_read(const struct pk_reading *reading, pk_profile *profile);

pk_error *pk_sample_choose_version(struct pk_writing *writing);
pk_error *pk_sample_binary_negotiate(const pk_profile *profile, struct pk_writing *writing);
pk_error *pk_sample_binary_write(const pk_profile *profile, const struct pk_writing *writing,
                                 struct pk_sink *out);
pk_error *pk_sample_ext_negotiate(const pk_profile *profile, struct pk_writing *writing);
pk_error *pk_sample_ext_write(const pk_profile *profile, const struct pk_writing *writing,
                              struct pk_sink *out);

#endif
