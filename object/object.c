/* What is the same for all object formats. */
#include "object/object.h"
#include "support/io/name_chunks.h"

void pk_object_close(struct pk_object *object) {
    if (object->format && object->format->close)
        object->format->close(object);
    for (size_t i = 0; i < object->buffers.count; i++)
        pk_sink_release(&object->buffers.items[i]);
    PK_ARRAY_FREE(&object->buffers);
    pk_arena_release(&object->arena);
    *object = (struct pk_object){0};
}

const struct pk_section *pk_object_find_role(const struct pk_object *object,
                                             enum pk_section_role role,
                                             const struct pk_section *previous) {
    size_t first = previous ? (size_t)(previous - object->sections) + 1 : 1;
    for (size_t i = first; i < object->section_count; i++)
        if (object->sections[i].role == role)
            return &object->sections[i];
    return NULL;
}

pk_error *pk_object_section_bytes(struct pk_object *object, const struct pk_section *section,
                                  struct pk_span *bytes) {
    *bytes = section->stored;
    return section->compressed && bytes->size ? object->format->inflate(object, section, bytes)
                                              : NULL;
}

struct pk_cursor pk_section_cursor(const struct pk_object *object, struct pk_span bytes) {
    struct pk_cursor in = pk_cursor_over(bytes, object->order);
    in.nested = true;
    in.stored_size = object->expansion->stored_size;
    return in;
}

pk_error *pk_object_admit_name_chunks(struct pk_object *object, struct pk_cursor chunks) {
    uint64_t size = 0;
    PK_TRY(pk_name_chunks_measure(chunks, &size));
    return pk_expansion_add(object->expansion, size, 0);
}

pk_error *pk_object_load_symbols(struct pk_object *object) {
    return object->symbols || !object->format->load_symbols ? NULL
                                                            : object->format->load_symbols(object);
}

struct pk_span pk_symbol_bytes(const struct pk_object *object, const struct pk_symbol *symbol) {
    const struct pk_section *section = &object->sections[symbol->section];
    uint64_t offset = symbol->value - section->address;
    return offset < section->stored.size ? pk_span_from(section->stored, (size_t)offset)
                                         : pk_span_of("");
}

pk_error *pk_object_admit_name(struct pk_object *object, size_t size) {
    enum { NAME_BYTES_PER_FILE_BYTE = 16 };
    object->name_bytes += size;
    if (object->name_bytes / NAME_BYTES_PER_FILE_BYTE > object->bytes.size)
        return pk_error_new(PK_ERROR_LIMIT, "its function names add up to over %d times its size",
                            NAME_BYTES_PER_FILE_BYTE);
    return pk_expansion_add(object->expansion, size, 0);
}
