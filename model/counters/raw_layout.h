/* Where the fields of a raw profile are. Version, pointer width and byte order
 * resolve to offsets once; the reader and the writer share the result. The records are also
 * those in the __llvm_prf_data and __llvm_covdata sections of an instrumented program. */
#ifndef PK_MODEL_COUNTERS_RAW_LAYOUT_H
#define PK_MODEL_COUNTERS_RAW_LAYOUT_H

#include "model/counters/counters.h"
#include "support/io/endian.h"

#define PK_RAW_MAGIC_64 UINT64_C(0xff6c70726f667281)
#define PK_RAW_MAGIC_32 UINT64_C(0xff6c70726f665281)

enum {
    PK_RAW_OLDEST = 4,
    PK_RAW_BINARY_IDS_SINCE = 6,
    PK_RAW_RELATIVE_SINCE = 8, /* pointers count from their record, and binary ids are padded */
    PK_RAW_MAX_RECORD_SIZE = 128,
};

/* The version word: the version in the low half, and from this bit on the counter flags, with two
 * more that describe the file and not the counters. */
enum { PK_FLAGS_SHIFT = 55, PK_FLAG_DEBUG_INFO = 1 << 4, PK_FLAG_HEAP = 1 << 7 };

static inline size_t pk_raw_counter_size(unsigned flags) {
    return (flags & PK_BYTE_COVERAGE) ? 1 : sizeof(uint64_t);
}

/* How many counters a function's timestamp takes up, before its real ones. */
static inline size_t pk_raw_timestamp_counters(unsigned flags) {
    return (flags & PK_TEMPORAL) ? sizeof(uint64_t) / pk_raw_counter_size(flags) : 0;
}

/* After the magic number and the version, in the order of the newest version. */
enum pk_raw_header_field {
    PK_RAW_BINARY_IDS_SIZE,
    PK_RAW_RECORD_COUNT,
    PK_RAW_PAD_BEFORE_COUNTERS,
    PK_RAW_COUNTER_TOTAL,
    PK_RAW_PAD_AFTER_COUNTERS,
    PK_RAW_BITMAP_TOTAL,
    PK_RAW_PAD_AFTER_BITMAP,
    PK_RAW_UNIFORM_TOTAL,
    PK_RAW_PAD_AFTER_UNIFORM,
    PK_RAW_UNIFORM_DELTA,
    PK_RAW_NAMES_SIZE,
    PK_RAW_COUNTERS_DELTA,
    PK_RAW_BITMAP_DELTA,
    PK_RAW_NAMES_DELTA,
    PK_RAW_VTABLE_COUNT,
    PK_RAW_VTABLE_NAMES_SIZE,
    PK_RAW_LAST_VALUE_KIND,
    PK_RAW_HEADER_FIELDS
};

/* Lists the header fields of a version in file order, and gives their number. */
size_t pk_raw_header_fields(unsigned version, enum pk_raw_header_field out[PK_RAW_HEADER_FIELDS]);

enum pk_raw_field {
    PK_RAW_NAME_GUID,
    PK_RAW_HASH,
    PK_RAW_COUNTER_POINTER,
    PK_RAW_UNIFORM_POINTER,
    PK_RAW_BITMAP_POINTER,
    PK_RAW_FUNCTION_ADDRESS,
    PK_RAW_VALUES_POINTER,
    PK_RAW_COUNTER_COUNT,
    PK_RAW_SITE_COUNTS, /* one field for each value kind */
    PK_RAW_WAVE_SIZE = PK_RAW_SITE_COUNTS + PK_VALUE_KIND_COUNT,
    PK_RAW_BITMAP_SIZE,
    PK_RAW_VTABLE_GUID, /* from here on, the fields of a vtable record */
    PK_RAW_VTABLE_ADDRESS,
    PK_RAW_VTABLE_SIZE,
    PK_RAW_FIELDS
};

struct pk_raw_layout {
    unsigned version;
    unsigned pointer_size;
    unsigned value_kinds;
    enum pk_byte_order order;
    size_t record_size;
    size_t vtable_record_size;
    struct {
        uint8_t offset;
        uint8_t size; /* 0 if the version lacks the field */
    } fields[PK_RAW_FIELDS];
};

struct pk_raw_layout pk_raw_layout_of(unsigned version, unsigned pointer_size,
                                      enum pk_byte_order order);

/* A field that the version lacks reads as 0, and is not stored. */
static inline uint64_t pk_raw_get(const struct pk_raw_layout *layout, const char *record,
                                  unsigned field) {
    const char *at = record + layout->fields[field].offset;
    switch (layout->fields[field].size) {
    case 8:
        return pk_load_u64(at, layout->order);
    case 4:
        return pk_load_u32(at, layout->order);
    case 2:
        return pk_load_u16(at, layout->order);
    default:
        return 0;
    }
}

void pk_raw_set(const struct pk_raw_layout *layout, char *record, unsigned field, uint64_t value);

#endif
