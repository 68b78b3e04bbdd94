/* The names of source files, from the header of a unit's line table. */
#include "object/dwarf/values.h"

#include "support/os/file.h"

/* Before version 5 a list ends with an empty name, and counts from 1. */
static pk_error *read_old_list(struct pk_cursor *in, bool of_files, pk_dwarf_files *list) {
    struct pk_dwarf_file file = {pk_span_of("")};
    do {
        PK_TRY_ALLOC(PK_ARRAY_PUSH(list, file));
        file.name = pk_take_string(in);
        if (of_files && file.name.size) {
            file.directory = pk_take_uleb(in);
            pk_take_uleb(in); /* the time and the size */
            pk_take_uleb(in);
        }
    } while (file.name.size);
    return NULL;
}

/* From version 5 on a list starts with its columns, each a content and a form. */
static pk_error *read_list(struct pk_dwarf *dwarf, struct pk_cursor *in, pk_dwarf_files *list) {
    enum { PATH = 1, DIRECTORY = 2 };
    unsigned column_count = pk_take_u8(in);
    const struct pk_cursor first_column = *in;
    for (unsigned i = 0; i < 2 * column_count; i++)
        pk_take_uleb(in);
    for (size_t left = pk_cursor_admit(in, pk_take_uleb(in), 1); left; left--) {
        struct pk_cursor columns = first_column;
        struct pk_dwarf_file file = {pk_span_of("")};
        PK_TRY(pk_dwarf_spend(dwarf, column_count + 1));
        for (unsigned i = 0; i < column_count; i++) {
            uint64_t content = pk_take_uleb(&columns);
            struct pk_dwarf_value value = pk_dwarf_take_value(dwarf, in, pk_take_uleb(&columns));
            if (content == PATH)
                PK_TRY(pk_dwarf_string(dwarf, &value, &file.name));
            else if (content == DIRECTORY)
                file.directory = value.number;
        }
        PK_TRY_ALLOC(PK_ARRAY_PUSH(list, file));
    }
    return NULL;
}

static pk_error *read_header(struct pk_dwarf *dwarf) {
    const struct pk_section *section =
        pk_object_find_role(dwarf->object, PK_SECTION_DEBUG_LINES, NULL);
    const struct pk_dwarf_value *offset = &dwarf->top.values[PK_AT_LINE_TABLE];
    dwarf->files_of = dwarf->unit.data;
    dwarf->files.count = dwarf->directories.count = 0;
    if (!section || !offset->form)
        return NULL;
    if (!dwarf->lines.data)
        PK_TRY(pk_object_section_bytes(dwarf->object, section, &dwarf->lines));
    struct pk_cursor all = pk_cursor_over(dwarf->lines, dwarf->object->order);
    pk_cursor_seek(&all, offset->number);
    unsigned offset_size;
    struct pk_cursor in = pk_dwarf_take_unit(&all, &offset_size);
    unsigned version = pk_take_u16(&in);
    pk_take_bytes(&in, version >= 5 ? 2 : 0); /* the sizes of addresses */
    in = pk_take_section(&in, pk_take_word(&in, offset_size));
    PK_TRY(pk_dwarf_spend(dwarf, pk_cursor_left(&in)));
    pk_take_bytes(&in, version >= 4 ? 5 : 4);           /* how lines advance */
    pk_take_bytes(&in, (uint8_t)(pk_take_u8(&in) - 1)); /* the sizes of operations */
    PK_TRY(version >= 5 ? read_list(dwarf, &in, &dwarf->directories)
                        : read_old_list(&in, false, &dwarf->directories));
    PK_TRY(version >= 5 ? read_list(dwarf, &in, &dwarf->files)
                        : read_old_list(&in, true, &dwarf->files));
    return pk_cursor_failed(&in) ? pk_dwarf_malformed() : NULL;
}

pk_error *pk_dwarf_file_name(struct pk_dwarf *dwarf, uint64_t number, struct pk_arena *arena,
                             const char **path) {
    *path = NULL;
    if (dwarf->files_of != dwarf->unit.data)
        PK_TRY(read_header(dwarf));
    if (number >= dwarf->files.count)
        return NULL;
    struct pk_dwarf_file file = dwarf->files.items[number];
    struct pk_span top, directory = pk_span_of("");
    PK_TRY(pk_dwarf_string(dwarf, &dwarf->top.values[PK_AT_DIRECTORY], &top));
    /* The first directory is the unit's own. */
    if (file.directory && file.directory < dwarf->directories.count &&
        !pk_span_starts_with(file.name, "/"))
        directory = dwarf->directories.items[file.directory].name;
    PK_TRY(pk_expansion_add(dwarf->object->expansion, directory.size + file.name.size, 0));
    const char *whole = pk_arena_string(arena, file.name);
    const char *folder = pk_arena_string(arena, directory);
    PK_TRY_ALLOC(whole && folder && (!*folder || (whole = pk_path_join(arena, folder, whole))));
    bool is_below = top.size && strncmp(whole, top.data, top.size) == 0 && whole[top.size] == '/';
    *path = is_below ? whole + top.size + 1 : whole;
    return NULL;
}
