#include "model/counters/raw_layout.h"

static const unsigned header_field_since[PK_RAW_HEADER_FIELDS] = {
    [PK_RAW_BINARY_IDS_SIZE] = 7,    [PK_RAW_PAD_BEFORE_COUNTERS] = 5,
    [PK_RAW_PAD_AFTER_COUNTERS] = 5, [PK_RAW_BITMAP_TOTAL] = 9,
    [PK_RAW_PAD_AFTER_BITMAP] = 9,   [PK_RAW_BITMAP_DELTA] = 9,
    [PK_RAW_VTABLE_COUNT] = 10,      [PK_RAW_VTABLE_NAMES_SIZE] = 10,
    [PK_RAW_UNIFORM_TOTAL] = 11,     [PK_RAW_PAD_AFTER_UNIFORM] = 11,
    [PK_RAW_UNIFORM_DELTA] = 11,
};

size_t pk_raw_header_fields(unsigned version, enum pk_raw_header_field out[PK_RAW_HEADER_FIELDS]) {
    size_t count = 0;
    for (enum pk_raw_header_field field = 0; field < PK_RAW_HEADER_FIELDS; field++)
        if (version >= header_field_since[field])
            out[count++] = field;
    /* Version 6 put this field last; 7 moved it to the front. */
    if (version == 6)
        out[count++] = PK_RAW_BINARY_IDS_SIZE;
    return count;
}

enum { POINTER = 1, SITE_COUNT = 0 };

/* Sizes in bytes, apart from the two above. */
static const struct {
    uint8_t size;
    uint8_t since;
} record_fields[PK_RAW_FIELDS] = {
    [PK_RAW_NAME_GUID] = {8},
    [PK_RAW_HASH] = {8},
    [PK_RAW_COUNTER_POINTER] = {POINTER},
    [PK_RAW_UNIFORM_POINTER] = {POINTER, 11},
    [PK_RAW_BITMAP_POINTER] = {POINTER, 9},
    [PK_RAW_FUNCTION_ADDRESS] = {POINTER},
    [PK_RAW_VALUES_POINTER] = {POINTER},
    [PK_RAW_COUNTER_COUNT] = {4},
    [PK_RAW_WAVE_SIZE] = {2, 11},
    [PK_RAW_BITMAP_SIZE] = {4, 9},
    [PK_RAW_VTABLE_GUID] = {8},
    [PK_RAW_VTABLE_ADDRESS] = {POINTER},
    [PK_RAW_VTABLE_SIZE] = {4},
};

/* Lays fields out as a C compiler does, and gives the size of the struct. */
static size_t place(struct pk_raw_layout *layout, unsigned first, unsigned end) {
    size_t offset = 0;
    for (unsigned field = first; field < end; field++) {
        size_t size = record_fields[field].size;
        if (size == SITE_COUNT)
            size = field - PK_RAW_SITE_COUNTS < layout->value_kinds ? 2 : 0;
        if (size == POINTER)
            size = layout->pointer_size;
        if (!size || layout->version < record_fields[field].since)
            continue;
        offset += -offset & (size - 1);
        layout->fields[field].offset = (uint8_t)offset;
        layout->fields[field].size = (uint8_t)size;
        offset += size;
    }
    return offset + pk_padding_to_8(offset);
}

struct pk_raw_layout pk_raw_layout_of(unsigned version, unsigned pointer_size,
                                      enum pk_byte_order order) {
    struct pk_raw_layout layout = {version, pointer_size, .order = order};
    for (unsigned kind = 0; kind < PK_VALUE_KIND_COUNT; kind++)
        layout.value_kinds += version >= pk_value_kinds[kind].raw_since;
    layout.record_size = place(&layout, 0, PK_RAW_VTABLE_GUID);
    layout.vtable_record_size = place(&layout, PK_RAW_VTABLE_GUID, PK_RAW_FIELDS);
    return layout;
}

void pk_raw_set(const struct pk_raw_layout *layout, char *record, unsigned field, uint64_t value) {
    char *at = record + layout->fields[field].offset;
    if (layout->fields[field].size == 8)
        pk_store_u64(at, value, layout->order);
    else if (layout->fields[field].size == 4)
        pk_store_u32(at, (uint32_t)value, layout->order);
    else if (layout->fields[field].size == 2)
        pk_store_u16(at, (uint16_t)value, layout->order);
}
