/* The rows of the table of object formats, and what their readers share. */
#ifndef PK_OBJECT_READERS_H
#define PK_OBJECT_READERS_H

#include "object/object.h"

extern const struct pk_object_format pk_object_bitcode, pk_object_macho, pk_object_coff,
    pk_object_pe, pk_object_wasm;

/* Takes the name in any format's spelling. */
enum pk_section_role pk_section_role_of(const char *name);

PK_MAKES_ERROR pk_error *pk_object_damaged(const struct pk_object *object, const char *what);

/* Appends a section, whose bytes lie in the file or in the object's arena. Pointers to earlier
 * sections become invalid. */
pk_error *pk_object_add_section(struct pk_object *object, struct pk_span name,
                                struct pk_section section);
/* Appends a symbol, under a copy of `name`. */
pk_error *pk_object_add_symbol(struct pk_object *object, struct pk_span name,
                               struct pk_symbol symbol);

/* A cursor over `size` bytes at `offset` in the file. It has failed if they are missing. */
static inline struct pk_cursor pk_object_range(const struct pk_object *object, uint64_t offset,
                                               uint64_t size) {
    struct pk_cursor in = pk_cursor_over(object->bytes, object->order);
    pk_cursor_seek(&in, offset);
    return pk_take_section(&in, size);
}

/* The text in a field that is padded with NULs, or at an offset in a table of strings. */
static inline struct pk_span pk_string_at(struct pk_span table, uint64_t offset) {
    if (offset >= table.size)
        return pk_span_of("");
    return (struct pk_span){table.data + offset,
                            strnlen(table.data + offset, table.size - (size_t)offset)};
}

static inline uint64_t pk_take_word(struct pk_cursor *in, unsigned size) {
    return size == 8 ? pk_take_u64(in) : pk_take_u32(in);
}

#endif
