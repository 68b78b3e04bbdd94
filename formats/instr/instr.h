/* The three encodings of instrumentation profiles, and what they share. */
#ifndef PK_FORMATS_INSTR_INSTR_H
#define PK_FORMATS_INSTR_INSTR_H

#include "formats/format.h"
#include "model/counters/raw_layout.h"
#include "support/io/cursor.h"

pk_readers_describer pk_raw_describe_readers, pk_indexed_describe_readers;

pk_error *pk_instr_adapt(pk_profile *profile, const struct pk_conversion *conversion);

pk_error *pk_raw_read(const struct pk_reading *reading, pk_profile *profile);
pk_error *pk_raw_write(const pk_profile *profile, const struct pk_writing *writing,
                       struct pk_sink *out);
pk_error *pk_indexed_read(const struct pk_reading *reading, pk_profile *profile);
pk_error *pk_indexed_write(const pk_profile *profile, const struct pk_writing *writing,
                           struct pk_sink *out);
enum pk_match pk_text_probe(struct pk_span bytes);
pk_error *pk_text_read(const struct pk_reading *reading, pk_profile *profile);
pk_error *pk_text_write(const pk_profile *profile, const struct pk_writing *writing,
                        struct pk_sink *out);
/* One record as `llvm-profdata show --text` prints it. */
void pk_text_show_record(const pk_profile *profile, struct pk_span name,
                         const struct pk_record_data *data, struct pk_sink *out);

#define PK_INDEXED_MAGIC UINT64_C(0x8169666f72706cff)

/* The first indexed version that has each part. */
enum {
    PK_INDEXED_COUNTER_COUNT = 2,
    PK_INDEXED_VALUES = 3,
    PK_INDEXED_SUMMARY = 4,
    PK_INDEXED_HEAP = 8,
    PK_INDEXED_BINARY_IDS = 9,
    PK_INDEXED_TRACES = 10,
    PK_INDEXED_BITMAPS = 11,
    PK_INDEXED_VTABLES = 12,
    PK_INDEXED_PACKED_BITMAPS = 14,
};

/* From version 4 on, LLVM writes 0 in the header's third word and never reads it. Where the names
 * and the version would suggest the wrong edge order, that word is "profkit" and then the order. */
#define PK_INDEXED_ORDER_MARK UINT64_C(0x74696b666f7270)
enum { PK_INDEXED_ORDER_SHIFT = 56 };

/* Refuses versions outside the range, and unknown flags. */
pk_error *pk_take_version_word(struct pk_cursor *in, const char *format, unsigned oldest,
                               unsigned newest, unsigned *version, unsigned *flags);
/* Those of the profile's flags that `writing` keeps. */
unsigned pk_flags_to_write(const pk_profile *profile, const struct pk_writing *writing);

/* Consumes a section of binary ids. With a NULL profile it only checks. LLVM 13 does not pad. */
pk_error *pk_binary_ids_read(struct pk_cursor section, bool padded, pk_profile *profile);
/* The next id of such a section. */
struct pk_span pk_take_binary_id(struct pk_cursor *section, bool padded);
pk_error *pk_binary_ids_write(const pk_profile *profile, bool padded, struct pk_sink *out);

/* `names` is as pk_name_chunks_read leaves it. */
pk_error *pk_vtable_names_add(pk_profile *profile, struct pk_span names);
pk_error *pk_vtable_names_write(const pk_profile *profile, struct pk_sink *out);

#endif
