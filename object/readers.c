/* What the readers of all object formats call to fill an object. */
#include "object/readers.h"

enum { SPELLINGS = 3, NAME_ROOM = 24 };

/* COFF has short names of its own, and Mach-O spells a leading dot as two underscores. In ELF, a z
 * marks GNU's older compression. */
static const struct {
    enum pk_section_role role;
    char names[SPELLINGS][NAME_ROOM];
} roles[] = {
    {PK_SECTION_RECORDS, {"__llvm_prf_data", ".lprfd"}},
    {PK_SECTION_NAMES, {"__llvm_prf_names", ".lprfn"}},
    {PK_SECTION_COUNTERS, {"__llvm_prf_cnts", ".lprfc"}},
    {PK_SECTION_BITMAPS, {"__llvm_prf_bits", ".lprfb"}},
    {PK_SECTION_CORRELATED_RECORDS, {"__llvm_covdata", ".lcovd"}},
    {PK_SECTION_CORRELATED_NAMES, {"__llvm_covnames", ".lcovn"}},
    {PK_SECTION_COVERAGE_MAP, {"__llvm_covmap", ".lcovmap"}},
    {PK_SECTION_COVERAGE_FUNCTIONS, {"__llvm_covfun", ".lcovfun"}},
    {PK_SECTION_PROBES, {".pseudo_probe_desc", "__probe_descs"}},
    {PK_SECTION_ADDRESS_MAP, {".llvm_bb_addr_map"}},
    {PK_SECTION_DEBUG_INFO, {".debug_info", ".zdebug_info", "__debug_info"}},
    {PK_SECTION_DEBUG_ABBREVIATIONS, {".debug_abbrev", ".zdebug_abbrev", "__debug_abbrev"}},
    {PK_SECTION_DEBUG_STRINGS, {".debug_str", ".zdebug_str", "__debug_str"}},
    {PK_SECTION_DEBUG_STRING_OFFSETS,
     {".debug_str_offsets", ".zdebug_str_offsets", "__debug_str_offs"}},
    {PK_SECTION_DEBUG_LINE_STRINGS, {".debug_line_str", ".zdebug_line_str", "__debug_line_str"}},
    {PK_SECTION_DEBUG_ADDRESSES, {".debug_addr", ".zdebug_addr", "__debug_addr"}},
    {PK_SECTION_DEBUG_LINES, {".debug_line", ".zdebug_line", "__debug_line"}},
    {PK_SECTION_PRODUCER, {".comment"}},
    {PK_SECTION_BITCODE, {".llvmbc", ".llvm.lto", "__bitcode"}},
};

/* A linker for Windows drops the `$` and what follows, which only sets the order. */
enum pk_section_role pk_section_role_of(const char *name) {
    /* A large object has thousands of sections of code, relocations and groups. */
    if (!*name || (name[0] == '.' && (name[1] == 't' || name[1] == 'r' || name[1] == 'g')))
        return PK_SECTION_OTHER;
    size_t size = 0;
    while (size < NAME_ROOM - 1 && name[size] && name[size] != '$')
        size++;
    for (size_t i = 0; i < PK_COUNT_OF(roles); i++)
        for (const char(*own)[NAME_ROOM] = roles[i].names; own < roles[i].names + SPELLINGS; own++)
            if (size && (*own)[size - 1] == name[size - 1] && !(*own)[size] &&
                memcmp(*own, name, size) == 0)
                return roles[i].role;
    return PK_SECTION_OTHER;
}

pk_error *pk_object_damaged(const struct pk_object *object, const char *what) {
    return pk_error_advise(
        pk_error_new(PK_ERROR_MALFORMED, "the %s file is damaged: %s", object->format->name, what),
        "build or copy it again");
}

/* A table's capacity is the next power of two, so it is full when its count is one. */
static void *with_room(struct pk_arena *arena, void *items, size_t count, size_t size) {
    if (count & (count - 1))
        return items;
    void *grown = pk_arena_allocate(arena, PK_MAX(2 * count, 1), size);
    return grown && count ? memcpy(grown, items, count * size) : grown;
}

pk_error *pk_object_add_section(struct pk_object *object, struct pk_span name,
                                struct pk_section section) {
    if (!section.stored.data)
        section.stored = pk_span_of("");
    if ((uintptr_t)section.stored.data - (uintptr_t)object->bytes.data < object->bytes.size)
        object->section_bytes += section.stored.size;
    if (object->section_bytes > object->bytes.size)
        return pk_object_damaged(object, "sections overlap");
    struct pk_section *sections =
        with_room(&object->arena, object->sections, object->section_count, sizeof section);
    PK_TRY_ALLOC(sections && (section.name = pk_arena_string(&object->arena, name)));
    section.role = section.role ? section.role : pk_section_role_of(section.name);
    object->sections = sections;
    sections[object->section_count++] = section;
    return NULL;
}

pk_error *pk_object_add_symbol(struct pk_object *object, struct pk_span name,
                               struct pk_symbol symbol) {
    PK_TRY(pk_object_admit_name(object, name.size));
    struct pk_symbol *symbols =
        with_room(&object->arena, object->symbols, object->symbol_count, sizeof symbol);
    PK_TRY_ALLOC(symbols && (symbol.name = pk_arena_string(&object->arena, name)));
    object->symbols = symbols;
    symbols[object->symbol_count++] = symbol;
    return NULL;
}
