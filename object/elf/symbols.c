/* The symbols and relocations of an ELF file. */
#include "object/elf/elf.h"

static int compare_relocations(const void *a, const void *b) {
    const struct pk_relocation *left = a, *right = b;
    return PK_COMPARE(left->offset, right->offset);
}

const struct pk_relocation *pk_relocation_at(const struct pk_relocations *relocations,
                                             uint64_t offset) {
    if (!relocations->list.count)
        return NULL;
    return bsearch(&(struct pk_relocation){.offset = offset}, relocations->list.items,
                   relocations->list.count, sizeof(struct pk_relocation), compare_relocations);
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
    for (size_t i = 0; i < count; i++) {
        GElf_Sym entry;
        Elf32_Word large_index = 0;
        if (!gelf_getsymshndx(data, large_indexes, (int)i, &entry, &large_index))
            return pk_elf_last_error();
        symbols[i] = symbol_from(object, &entry);
        if (entry.st_shndx == SHN_XINDEX)
            symbols[i].section = large_index;
        symbols[i].name = pk_elf_string(object, table->link, entry.st_name);
        if (!symbols[i].name || symbols[i].section >= object->section_count)
            return pk_elf_damaged(PK_ERROR_MALFORMED, "a symbol has no name or no section");
        if (symbols[i].kind == PK_SYMBOL_FUNCTION)
            PK_TRY(pk_object_admit_name(object, strlen(symbols[i].name)));
    }
    object->symbols = symbols;
    object->symbol_count = count;
    return NULL;
}

static bool get_relocation(Elf_Data *data, size_t index, bool has_addend, GElf_Rela *entry) {
    if (has_addend)
        return gelf_getrela(data, (int)index, entry);
    GElf_Rel plain;
    if (!gelf_getrel(data, (int)index, &plain))
        return false;
    *entry = (GElf_Rela){.r_offset = plain.r_offset, .r_info = plain.r_info};
    return true;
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
    bool has_addend = table->type == SHT_RELA;
    Elf_Data *data;
    size_t count = 0;
    PK_TRY(pk_object_load_symbols(object));
    PK_TRY(load_table(object, table, has_addend ? ELF_T_RELA : ELF_T_REL, &data, &count));
    PK_TRY_ALLOC(PK_ARRAY_RESERVE(&out->list, count));
    for (size_t i = 0; i < count; i++) {
        GElf_Rela entry;
        if (!get_relocation(data, i, has_addend, &entry))
            return pk_elf_last_error();
        if (GELF_R_SYM(entry.r_info) >= object->symbol_count)
            return pk_elf_damaged(PK_ERROR_MALFORMED, "a relocation has no symbol");
        out->list.items[out->list.count++] = (struct pk_relocation){
            entry.r_offset, entry.r_addend, (uint32_t)GELF_R_SYM(entry.r_info), has_addend};
    }
    if (count)
        qsort(out->list.items, count, sizeof *out->list.items, compare_relocations);
    return NULL;
}

#endif
