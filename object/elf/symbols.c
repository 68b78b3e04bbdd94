/* The symbols and relocations of an ELF file. */
#include "object/elf/elf.h"

#include "support/sort.h"

const struct pk_relocation *pk_relocation_at(const struct pk_relocations *relocations,
                                             uint64_t offset) {
    const struct pk_relocation *items = relocations->list.items;
    size_t at = PK_COUNT_BELOW(items, relocations->list.count, offset);
    return at < relocations->list.count && items[at].offset == offset ? &items[at] : NULL;
}

#if PK_HAVE_ELF

#include "object/elf/libelf.h"

#include <limits.h>

static const struct pk_section *section_of_type(const struct pk_object *object, uint32_t type) {
    for (size_t i = 1; i < object->section_count; i++)
        if (object->sections[i].type == type)
            return &object->sections[i];
    return NULL;
}

/* A section that is a table of `type`, in the host's byte order. */
static pk_error *load_table(const struct pk_object *object, const struct pk_section *section,
                            Elf_Type type, Elf_Data **data, size_t *count) {
    if (!(*data = elf_getdata(pk_elf_section(object, section), NULL)))
        return pk_elf_last_error();
    *count = (*data)->d_size / gelf_fsize(object->elf, type, 1, EV_CURRENT);
    return *count > INT_MAX ? pk_error_new(PK_ERROR_LIMIT, "an ELF table is too large") : NULL;
}

static struct pk_symbol symbol_from(const struct pk_object *object, const GElf_Sym *entry) {
    bool is_function = GELF_ST_TYPE(entry->st_info) == STT_FUNC;
    return (struct pk_symbol){
        .value = entry->st_value & ~(uint64_t)(is_function && object->has_thumb_bit),
        .size = entry->st_size,
        .section = entry->st_shndx < SHN_LORESERVE ? entry->st_shndx : 0,
        .kind = is_function ? PK_SYMBOL_FUNCTION : PK_SYMBOL_OTHER,
        .is_local = GELF_ST_BIND(entry->st_info) == STB_LOCAL,
    };
}

pk_error *pk_elf_load_symbols(struct pk_object *object) {
    const struct pk_section *table = section_of_type(object, SHT_SYMTAB);
    const struct pk_section *extension = table ? section_of_type(object, SHT_SYMTAB_SHNDX) : NULL;
    table = table ? table : section_of_type(object, SHT_DYNSYM);
    Elf_Data *data = NULL, *large_indexes = NULL;
    size_t count = 0, large_count;
    if (table)
        PK_TRY(load_table(object, table, ELF_T_SYM, &data, &count));
    if (extension)
        PK_TRY(load_table(object, extension, ELF_T_WORD, &large_indexes, &large_count));
    struct pk_symbol *symbols = pk_arena_allocate(&object->arena, count, sizeof *symbols);
    PK_TRY_ALLOC(symbols);
    bool has_locals = false;
    for (size_t i = 0; i < count; i++) {
        GElf_Sym entry;
        Elf32_Word large_index = 0;
        if (!gelf_getsymshndx(data, large_indexes, (int)i, &entry, &large_index))
            return pk_elf_last_error();
        symbols[i] = symbol_from(object, &entry);
        has_locals |= symbols[i].is_local && symbols[i].kind == PK_SYMBOL_FUNCTION;
        if (entry.st_shndx == SHN_XINDEX)
            symbols[i].section = large_index;
        symbols[i].name = pk_elf_string(object, table->link, entry.st_name);
        if (!symbols[i].name || symbols[i].section >= object->section_count)
            return pk_elf_damaged(PK_ERROR_MALFORMED, "a symbol has no name or no section");
        if (symbols[i].kind == PK_SYMBOL_FUNCTION)
            PK_TRY(pk_object_admit_name(object, strlen(symbols[i].name)));
    }
    /* `strip -x` leaves a table, but not the local functions that all start-up code has. */
    object->is_stripped = !has_locals && object->type == PK_OBJECT_LINKED &&
                          !pk_object_find_role(object, PK_SECTION_DEBUG_INFO, NULL);
    object->symbols = symbols;
    object->symbol_count = count;
    return NULL;
}

static int compare_relocations(const void *a, const void *b) {
    const struct pk_relocation *left = a, *right = b;
    return PK_COMPARE(left->offset, right->offset);
}

static void sort_relocations(struct pk_relocations *relocations) {
    struct pk_relocation *items = relocations->list.items;
    for (size_t i = 1; i < relocations->list.count; i++)
        if (items[i - 1].offset > items[i].offset) {
            qsort(items, relocations->list.count, sizeof *items, compare_relocations);
            return;
        }
}

/* In a linked file only the relative ones matter: they name no symbol, and the addend is the
 * address. */
static pk_error *add_relocations(const struct pk_object *object, const struct pk_section *table,
                                 struct pk_relocations *out) {
    bool has_addend = table->type == SHT_RELA, is_linked = object->type == PK_OBJECT_LINKED;
    Elf_Data *data;
    size_t count = 0;
    PK_TRY(load_table(object, table, has_addend ? ELF_T_RELA : ELF_T_REL, &data, &count));
    PK_TRY_ALLOC(PK_ARRAY_RESERVE(&out->list, count));
    for (int i = 0; i < (int)count; i++) {
        GElf_Rela entry = {0};
        GElf_Rel plain;
        if (has_addend ? !gelf_getrela(data, i, &entry) : !gelf_getrel(data, i, &plain))
            return pk_elf_last_error();
        entry = has_addend ? entry : (GElf_Rela){plain.r_offset, plain.r_info};
        uint32_t symbol = (uint32_t)GELF_R_SYM(entry.r_info);
        if (!is_linked && symbol >= object->symbol_count)
            return pk_elf_damaged(PK_ERROR_MALFORMED, "a relocation has no symbol");
        if (!is_linked || !symbol)
            out->list.items[out->list.count++] =
                (struct pk_relocation){entry.r_offset, entry.r_addend, symbol, has_addend};
    }
    return NULL;
}

pk_error *pk_object_relocations(struct pk_object *object, const struct pk_section *section,
                                struct pk_relocations *out) {
    out->list.count = 0;
    if (!section->relocated_by)
        return NULL;
    const struct pk_section *table = &object->sections[section->relocated_by];
    if (table->type == PK_ELF_SECTION_CREL)
        return pk_error_advise(
            pk_error_new(PK_ERROR_VERSION, "compact relocations (CREL) are not read"),
            "use the linked program, or build without -Wa,--crel");
    PK_TRY(pk_object_load_symbols(object));
    PK_TRY(add_relocations(object, table, out));
    sort_relocations(out);
    return NULL;
}

static pk_error *load_dynamic_relocations(struct pk_object *object, struct pk_relocations *out) {
    for (size_t id = 1; id < object->section_count; id++)
        if (object->sections[id].type == SHT_RELA)
            PK_TRY(add_relocations(object, &object->sections[id], out));
    sort_relocations(out);
    return NULL;
}

static struct pk_place place_of_address(const struct pk_object *object, uint64_t address) {
    for (size_t id = 1; address && id < object->section_count; id++) {
        const struct pk_section *section = &object->sections[id];
        /* Thread-local zeros take no room, so they overlap the sections that follow. */
        if (section->address && address - section->address < section->size &&
            strcmp(section->name, ".tbss") != 0)
            return (struct pk_place){section, address - section->address};
    }
    return (struct pk_place){0};
}

pk_error *pk_follow_pointer(struct pk_pointers *pointers, struct pk_place from,
                            struct pk_place *to) {
    struct pk_object *object = pointers->object;
    bool is_linked = object->type == PK_OBJECT_LINKED;
    *to = (struct pk_place){0};
    if (!pointers->by_section) {
        PK_TRY_ALLOC(pointers->by_section =
                         pk_allocate_zeroed(object->section_count, sizeof *pointers->by_section));
        if (is_linked)
            PK_TRY(load_dynamic_relocations(object, pointers->by_section));
    }
    struct pk_relocations *relocations =
        &pointers->by_section[is_linked ? 0 : from.section - object->sections];
    if (!is_linked && !relocations->list.count)
        PK_TRY(pk_object_relocations(object, from.section, relocations));
    struct pk_cursor in = pk_section_cursor(object, from.section->stored);
    pk_cursor_seek(&in, from.offset);
    uint64_t value = pk_take_word(&in, object->pointer_size);
    PK_TRY(pk_cursor_check(&in, "a pointer"));
    const struct pk_relocation *relocation =
        pk_relocation_at(relocations, (is_linked ? from.section->address : 0) + from.offset);
    if (relocation && relocation->has_addend)
        value = (uint64_t)relocation->addend;
    const struct pk_symbol *base =
        relocation && !is_linked ? &object->symbols[relocation->symbol] : NULL;
    if (is_linked)
        *to = place_of_address(object, value);
    else if (base && base->section)
        *to = (struct pk_place){&object->sections[base->section], base->value + value};
    return NULL;
}

void pk_pointers_release(struct pk_pointers *pointers) {
    for (size_t i = 0; pointers->by_section && i < pointers->object->section_count; i++)
        PK_ARRAY_FREE(&pointers->by_section[i].list);
    free(pointers->by_section);
}

#endif
