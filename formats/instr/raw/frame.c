#include "formats/instr/raw/raw.h"

#include <inttypes.h>

/* Gives the pointer size, or 0 if this is no magic number in that order. */
static unsigned pointer_size_of(const char *magic, enum pk_byte_order order) {
    uint64_t word = pk_load_u64(magic, order);
    return word == PK_RAW_MAGIC_64 ? 8 : word == PK_RAW_MAGIC_32 ? 4 : 0;
}

bool pk_raw_starts_frame(struct pk_span bytes) {
    return bytes.size >= sizeof(uint64_t) && (pointer_size_of(bytes.data, PK_LITTLE_ENDIAN) ||
                                              pointer_size_of(bytes.data, PK_BIG_ENDIAN));
}

static pk_error *check_header(const struct pk_raw_frame *frame, unsigned version) {
    uint64_t last_kind = frame->header[PK_RAW_LAST_VALUE_KIND];
    uint64_t ids_size = frame->header[PK_RAW_BINARY_IDS_SIZE];
    if (last_kind >= PK_VALUE_KIND_COUNT)
        return pk_error_at_offset(PK_ERROR_MALFORMED, frame->offset,
                                  "the header states the unknown value kind %" PRIu64, last_kind);
    if (version >= PK_RAW_RELATIVE_SINCE && pk_padding_to_8(ids_size))
        return pk_error_at_offset(
            PK_ERROR_MALFORMED, frame->offset,
            "the binary ids take %" PRIu64 " bytes, which is not a multiple of 8", ids_size);
    return NULL;
}

static pk_error *take_header(struct pk_cursor *in, struct pk_raw_frame *frame) {
    struct pk_span magic = pk_take_bytes(in, sizeof(uint64_t));
    PK_TRY(pk_cursor_check_header(in));
    if (!pk_raw_starts_frame(magic))
        return pk_error_with_fault(
            pk_error_at_offset(PK_ERROR_MALFORMED, frame->offset,
                               "expected the magic number of a raw profile%s",
                               frame->offset ? ", or the end of the file" : ""),
            PK_FAULT_BAD_MAGIC);
    in->order = pointer_size_of(magic.data, PK_LITTLE_ENDIAN) ? PK_LITTLE_ENDIAN : PK_BIG_ENDIAN;
    unsigned version;
    pk_error *error =
        pk_take_version_word(in, "raw", PK_RAW_OLDEST, PK_RAW_NEWEST, &version, &frame->flags);
    if (error && pk_error_code_of(error) == PK_ERROR_VERSION)
        pk_error_set_fault(error, PK_FAULT_RAW_VERSION_UNKNOWN, version);
    PK_TRY(error);
    enum pk_raw_header_field fields[PK_RAW_HEADER_FIELDS];
    for (size_t i = 0, count = pk_raw_header_fields(version, fields); i < count; i++)
        frame->header[fields[i]] = pk_take_u64(in);
    PK_TRY(pk_cursor_check_header(in));
    PK_TRY(pk_error_with_fault(check_header(frame, version), PK_FAULT_BAD_HEADER));
    /* The version fixes the layout: some writers leave this field too low. */
    frame->layout = pk_raw_layout_of(version, pointer_size_of(magic.data, in->order), in->order);
    return NULL;
}

/* On Windows the section starts one byte after a marker, so its counters lie at odd offsets. */
static void skip_to_aligned_counters(struct pk_raw_frame *frame) {
    if (!frame->records.size || !frame->counters.size || (frame->flags & PK_BYTE_COVERAGE))
        return;
    size_t skew =
        pk_raw_section_offset(frame, true, 0, PK_RAW_COUNTER_POINTER, PK_RAW_COUNTERS_DELTA) % 8;
    pk_raw_frame_align(frame, skew);
}

pk_error *pk_raw_frame_take(struct pk_cursor *in, struct pk_raw_frame *frame) {
    *frame = (struct pk_raw_frame){.offset = pk_cursor_offset(in), .origin = in->origin};
    pk_error *error = take_header(in, frame);
    if (error)
        return frame->offset && pk_error_code_of(error) == PK_ERROR_TRUNCATED
                   ? pk_error_with_fault(error, PK_FAULT_LATER_HEADER_CUT)
                   : error;
    const uint64_t *header = frame->header;
    const struct {
        struct pk_span *section;
        uint64_t count, size, padding;
    } parts[] = {
        {&frame->binary_ids, header[PK_RAW_BINARY_IDS_SIZE], 1},
        {&frame->records, header[PK_RAW_RECORD_COUNT], frame->layout.record_size,
         header[PK_RAW_PAD_BEFORE_COUNTERS]},
        {&frame->counters, header[PK_RAW_COUNTER_TOTAL], pk_raw_counter_size(frame->flags),
         header[PK_RAW_PAD_AFTER_COUNTERS]},
        {&frame->bitmaps, header[PK_RAW_BITMAP_TOTAL], 1, header[PK_RAW_PAD_AFTER_BITMAP]},
        {&frame->uniform, header[PK_RAW_UNIFORM_TOTAL], sizeof(uint64_t),
         header[PK_RAW_PAD_AFTER_UNIFORM]},
        {&frame->names, header[PK_RAW_NAMES_SIZE], 1, pk_padding_to_8(header[PK_RAW_NAMES_SIZE])},
        {&frame->vtables, header[PK_RAW_VTABLE_COUNT], frame->layout.vtable_record_size},
        {&frame->vtable_names, header[PK_RAW_VTABLE_NAMES_SIZE], 1,
         pk_padding_to_8(header[PK_RAW_VTABLE_NAMES_SIZE])},
    };
    uint64_t total = 0;
    for (size_t i = 0; i < PK_COUNT_OF(parts); i++)
        total = pk_saturating_add(pk_saturating_add(total, parts[i].padding),
                                  pk_saturating_multiply(parts[i].count, parts[i].size));
    struct pk_cursor body = pk_take_section(in, total);
    PK_TRY(pk_error_with_fault(pk_cursor_check(in, "the sections that the header announces"),
                               PK_FAULT_HEADER_CUT));
    for (size_t i = 0; i < PK_COUNT_OF(parts); i++) {
        *parts[i].section = pk_take_array(&body, parts[i].count, (size_t)parts[i].size);
        pk_take_bytes(&body, parts[i].padding);
    }
    skip_to_aligned_counters(frame);
    return pk_binary_ids_read(pk_raw_section(frame, frame->binary_ids),
                              frame->layout.version >= PK_RAW_RELATIVE_SINCE, NULL);
}
