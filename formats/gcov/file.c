#include "formats/gcov/file.h"

pk_error *pk_gcov_open(struct pk_gcov_file *file, uint32_t magic) {
    struct pk_cursor *in = &file->in;
    uint64_t start = pk_cursor_offset(in);
    if (pk_take_u32(in) != magic && !pk_cursor_failed(in))
        return pk_error_at_offset(start ? PK_ERROR_MALFORMED : PK_ERROR_UNRECOGNIZED, start,
                                  "it is not a %s file",
                                  magic == PK_GCDA_MAGIC ? ".gcda" : ".gcno");
    file->version = pk_take_u32(in);
    file->release = pk_gcov_release(file->version);
    file->stamp = pk_take_u32(in);
    file->checksum = file->release >= PK_GCC(12, 0) ? pk_take_u32(in) : 0;
    PK_TRY(pk_cursor_check(in, "the header"));
    if (file->release < PK_GCOV_OLDEST)
        return pk_error_at_offset(PK_ERROR_VERSION, start + 4,
                                  "0x%08x is not the version of GCC 4.8 or later", file->version);
    return NULL;
}

pk_error *pk_gcov_next(struct pk_gcov_file *file, struct pk_gcov_entry *entry) {
    struct pk_cursor *in = &file->in;
    entry->tag = pk_take_u32(in);
    uint64_t length = entry->tag ? pk_take_u32(in) : 0;
    entry->body = pk_take_section(in, length * pk_gcov_length_unit(file->release));
    return pk_cursor_check(in, "a record");
}

struct pk_span pk_gcov_take_string(unsigned release, struct pk_cursor *in) {
    uint32_t length = pk_take_u32(in);
    struct pk_span text = pk_take_array(in, length, pk_gcov_length_unit(release));
    return (struct pk_span){text.data, strnlen(text.data, text.size)};
}

bool pk_gcda_looks_whole(const struct pk_gcov_unit *unit) {
    const struct pk_gcov_object *object = &unit->object;
    if (!object->function_count)
        return false;
    const struct pk_gcov_function *last = &unit->records[object->function_count - 1].data;
    if (!last->is_placeholder && (!last->kinds || (unit->records[0].data.kinds & ~last->kinds)))
        return false;
    return !object->checksum || object->checksum == pk_gcov_unit_checksum(unit);
}
