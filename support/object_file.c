#include "support/object_file.h"

#include "support/compress.h"
#include "support/cursor.h"

bool pk_is_elf(struct pk_span bytes) {
    return pk_span_starts_with(bytes, "\177ELF");
}

static bool is_thin_archive(struct pk_span bytes) {
    return pk_span_starts_with(bytes, "!<thin>\n");
}

bool pk_is_archive(struct pk_span bytes) {
    return pk_span_starts_with(bytes, "!<arch>\n") || is_thin_archive(bytes);
}

const struct pk_section *pk_object_find_section(const struct pk_object *object, const char *name,
                                                const struct pk_section *previous) {
    size_t first = previous ? (size_t)(previous - object->sections) + 1 : 1;
    for (size_t i = first; i < object->section_count; i++)
        if (strcmp(object->sections[i].name, name) == 0)
            return &object->sections[i];
    return NULL;
}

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

#include <errno.h>
#include <gelf.h>
#include <limits.h>

enum { SECTION_CREL = 0x40000014, COMPRESSED_ZSTD = 2, ARCHIVE_MAGIC_SIZE = 8 };

static pk_error *damaged(enum pk_error_code code, const char *what) {
    return pk_error_advise(pk_error_new(code, "the ELF file is damaged: %s", what),
                           "build or copy it again");
}

static pk_error *libelf_error(void) {
    return errno == ENOMEM ? pk_error_no_memory() : damaged(PK_ERROR_MALFORMED, elf_errmsg(-1));
}

static pk_error *not_elf(struct pk_span bytes) {
    const char *what = "not an ELF file";
    if (pk_is_archive(bytes))
        what = "an archive, where one ELF file is needed";
    else if (pk_span_starts_with(bytes, "BC\xc0\xde"))
        what = "LLVM bitcode, as -flto makes it, and not an ELF file";
    else if (pk_span_starts_with(bytes, "\xcf\xfa\xed\xfe"))
        what = "a Mach-O file; only ELF is read";
    else if (pk_span_starts_with(bytes, "MZ"))
        what = "a Windows program; only ELF is read";
    return pk_error_advise(pk_error_new(PK_ERROR_UNRECOGNIZED, "%s", what),
                           "name the linked ELF program or library");
}

/* libelf keeps its error codes private, so errno tells a failed allocation from damage. */
static Elf *open_memory(struct pk_span bytes) {
    errno = 0;
    elf_version(EV_CURRENT);
    return elf_memory((char *)bytes.data, bytes.size);
}

/* NULL unless the table ends with a NUL and the offset is inside it. */
static const char *string_at(const struct pk_object *object, size_t table, uint64_t offset) {
    if (offset == 0)
        return "";
    if (table >= object->section_count)
        return NULL;
    struct pk_span strings = object->sections[table].stored;
    return offset < strings.size && !strings.data[strings.size - 1] ? strings.data + offset : NULL;
}

static pk_error *load_section(struct pk_object *object, size_t index, uint64_t *total) {
    GElf_Shdr header;
    if (!gelf_getshdr(elf_getscn(object->elf, index), &header))
        return libelf_error();
    object->sections[index] = (struct pk_section){
        .type = header.sh_type,
        .link = header.sh_link,
        .info = header.sh_info,
        .address = header.sh_addr,
        .size = header.sh_size,
        .executable = header.sh_flags & SHF_EXECINSTR,
        .compressed = header.sh_flags & SHF_COMPRESSED,
        .stored = {"", 0},
    };
    if (header.sh_type == SHT_NOBITS || header.sh_type == SHT_NULL || !header.sh_size)
        return NULL;
    if (pk_saturating_add(header.sh_offset, header.sh_size) > object->bytes.size)
        return damaged(PK_ERROR_TRUNCATED, "a section lies past its end");
    *total += header.sh_size;
    if (*total > object->bytes.size)
        return damaged(PK_ERROR_MALFORMED, "sections overlap");
    object->sections[index].stored =
        (struct pk_span){object->bytes.data + header.sh_offset, (size_t)header.sh_size};
    return NULL;
}

static pk_error *load_sections(struct pk_object *object, const GElf_Ehdr *file) {
    size_t count, names = 0;
    if (elf_getshdrnum(object->elf, &count))
        return libelf_error();
    /* libelf takes a section table that does not fit for none at all. */
    if (!count && file->e_shoff)
        return damaged(PK_ERROR_TRUNCATED, "the section table lies past its end");
    if (count && elf_getshdrstrndx(object->elf, &names))
        return libelf_error();
    PK_TRY_ALLOC(object->sections =
                     pk_arena_allocate(&object->arena, count, sizeof *object->sections));
    uint64_t total = 0;
    for (size_t i = 0; i < count; i++)
        PK_TRY(load_section(object, i, &total));
    object->section_count = count;
    for (size_t i = 0; i < count; i++) {
        struct pk_section *section = &object->sections[i];
        GElf_Shdr header;
        if (!gelf_getshdr(elf_getscn(object->elf, i), &header) ||
            !(section->name = string_at(object, names, header.sh_name)))
            return damaged(PK_ERROR_MALFORMED, "a section has no name");
        bool relocates =
            section->type == SHT_REL || section->type == SHT_RELA || section->type == SECTION_CREL;
        if (relocates && object->type == PK_OBJECT_RELOCATABLE && section->info < count)
            object->sections[section->info].relocated_by = (uint32_t)i;
    }
    return NULL;
}

/* libelf does not say how long a file should be. Linkers put the section table last. */
static pk_error *check_length(struct pk_span bytes) {
    enum { CLASS = 4, DATA = 5, ENTRY_POINT = 24, FIELDS_BEFORE_TABLE_SHAPE = 10 };
    bool wide = bytes.size > CLASS && bytes.data[CLASS] == 2;
    bool big = bytes.size > DATA && bytes.data[DATA] == 2;
    struct pk_cursor in = pk_cursor_over(bytes, big ? PK_BIG_ENDIAN : PK_LITTLE_ENDIAN);
    pk_take_bytes(&in, ENTRY_POINT + (wide ? 16 : 8));
    uint64_t table = wide ? pk_take_u64(&in) : pk_take_u32(&in);
    pk_take_bytes(&in, FIELDS_BEFORE_TABLE_SHAPE);
    size_t entry_size = pk_take_u16(&in), entries = pk_take_u16(&in);
    pk_take_u16(&in);
    PK_TRY(pk_cursor_check(&in, "the ELF header"));
    pk_cursor_seek(&in, pk_saturating_add(table, entries * entry_size));
    return pk_cursor_check(&in, "the ELF file");
}

pk_error *pk_object_open(struct pk_object *object, struct pk_span bytes) {
    *object = (struct pk_object){.bytes = bytes};
    if (!pk_is_elf(bytes))
        return not_elf(bytes);
    PK_TRY(check_length(bytes));
    GElf_Ehdr file;
    if (!(object->elf = open_memory(bytes)) || !gelf_getehdr(object->elf, &file))
        return libelf_error();
    object->pointer_size = file.e_ident[EI_CLASS] == ELFCLASS64 ? 8 : 4;
    object->order = file.e_ident[EI_DATA] == ELFDATA2MSB ? PK_BIG_ENDIAN : PK_LITTLE_ENDIAN;
    object->machine = file.e_machine;
    object->type = file.e_type == ET_REL    ? PK_OBJECT_RELOCATABLE
                   : file.e_type == ET_EXEC ? PK_OBJECT_EXECUTABLE
                   : file.e_type == ET_DYN  ? PK_OBJECT_SHARED
                                            : PK_OBJECT_OTHER;
    pk_error *error = load_sections(object, &file);
    if (error)
        object->section_count = 0;
    return error;
}

void pk_object_close(struct pk_object *object) {
    elf_end(object->elf);
    elf_end(object->writable_elf);
    pk_arena_release(&object->arena);
    *object = (struct pk_object){0};
}

static Elf_Scn *handle_of(const struct pk_object *object, const struct pk_section *section) {
    return elf_getscn(object->elf, (size_t)(section - object->sections));
}

static uint64_t file_offset(const struct pk_object *object, const struct pk_section *section) {
    return (uint64_t)(section->stored.data - object->bytes.data);
}

/* Reads the header of a compressed section, and counts its plain size against the limit. */
static pk_error *admit_compressed(struct pk_object *object, const struct pk_section *section,
                                  GElf_Chdr *header) {
    if (!gelf_getchdr(handle_of(object, section), header))
        return libelf_error();
    object->inflated = pk_saturating_add(object->inflated, header->ch_size);
    return pk_check_expansion(object->bytes.size, object->inflated, file_offset(object, section));
}

/* Not elf_compress, which writes to the section table and in Debian 12 lacks zstd. */
pk_error *pk_object_section_bytes(struct pk_object *object, const struct pk_section *section,
                                  struct pk_span *bytes) {
    *bytes = section->stored;
    if (!section->compressed || !section->stored.size)
        return NULL;
    GElf_Chdr header;
    PK_TRY(admit_compressed(object, section, &header));
    struct pk_span packed =
        pk_span_from(section->stored, gelf_fsize(object->elf, ELF_T_CHDR, 1, EV_CURRENT));
    struct pk_sink plain = {0};
    pk_error *error;
    if (header.ch_type == ELFCOMPRESS_ZLIB)
        error = pk_zlib_inflate(packed, header.ch_size, file_offset(object, section), &plain);
    else if (header.ch_type == COMPRESSED_ZSTD)
        error = pk_zstd_decompress(packed, &plain);
    else
        error = damaged(PK_ERROR_MALFORMED, "a section is compressed in an unknown way");
    if (!error && plain.used != header.ch_size)
        error = damaged(PK_ERROR_MALFORMED, "a compressed section has the wrong size");
    if (!error) {
        *bytes =
            (struct pk_span){pk_arena_copy(&object->arena, plain.data, plain.used, 1), plain.used};
        error = bytes->data ? NULL : pk_error_no_memory();
    }
    pk_sink_release(&plain);
    return error;
}

static const struct pk_section *section_of_type(const struct pk_object *object, uint32_t type) {
    for (size_t i = 1; i < object->section_count; i++)
        if (object->sections[i].type == type)
            return &object->sections[i];
    return NULL;
}

/* A section that is a table of `type`, in the host's byte order. */
static pk_error *load_table(const struct pk_object *object, const struct pk_section *section,
                            Elf_Type type, Elf_Data **data, size_t *count) {
    if (!(*data = elf_getdata(handle_of(object, section), NULL)))
        return libelf_error();
    *count = (*data)->d_size / gelf_fsize(object->elf, type, 1, EV_CURRENT);
    return *count > INT_MAX ? pk_error_new(PK_ERROR_LIMIT, "an ELF table is too large") : NULL;
}

static struct pk_symbol symbol_from(const GElf_Sym *entry) {
    struct pk_symbol symbol = {.value = entry->st_value, .size = entry->st_size};
    unsigned type = GELF_ST_TYPE(entry->st_info), binding = GELF_ST_BIND(entry->st_info);
    symbol.kind = type == STT_FUNC      ? PK_SYMBOL_FUNCTION
                  : type == STT_OBJECT  ? PK_SYMBOL_DATA
                  : type == STT_SECTION ? PK_SYMBOL_SECTION
                  : type == STT_FILE    ? PK_SYMBOL_FILE
                                        : PK_SYMBOL_OTHER;
    symbol.binding = binding == STB_LOCAL  ? PK_BIND_LOCAL
                     : binding == STB_WEAK ? PK_BIND_WEAK
                                           : PK_BIND_GLOBAL;
    symbol.section = entry->st_shndx < SHN_LORESERVE ? entry->st_shndx : 0;
    return symbol;
}

pk_error *pk_object_load_symbols(struct pk_object *object) {
    if (object->symbols)
        return NULL;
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
            return libelf_error();
        symbols[i] = symbol_from(&entry);
        if (entry.st_shndx == SHN_XINDEX)
            symbols[i].section = large_index;
        symbols[i].name = string_at(object, table->link, entry.st_name);
        if (!symbols[i].name || symbols[i].section >= object->section_count)
            return damaged(PK_ERROR_MALFORMED, "a symbol has no name or no section");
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
    if (table->type == SECTION_CREL)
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
            return libelf_error();
        if (GELF_R_SYM(entry.r_info) >= object->symbol_count)
            return damaged(PK_ERROR_MALFORMED, "a relocation has no symbol");
        out->list.items[out->list.count++] = (struct pk_relocation){
            entry.r_offset, entry.r_addend, (uint32_t)GELF_R_SYM(entry.r_info),
            (uint32_t)GELF_R_TYPE(entry.r_info), has_addend};
    }
    if (count)
        qsort(out->list.items, count, sizeof *out->list.items, compare_relocations);
    return NULL;
}

struct pk_span pk_object_build_id(const struct pk_object *object) {
    for (size_t i = 1; i < object->section_count; i++) {
        Elf_Data *data = object->sections[i].type == SHT_NOTE
                             ? elf_getdata(elf_getscn(object->elf, i), NULL)
                             : NULL;
        GElf_Nhdr note;
        size_t owner, content;
        for (size_t at = 0; data && (at = gelf_getnote(data, at, &note, &owner, &content));) {
            const char *bytes = data->d_buf;
            if (note.n_type == NT_GNU_BUILD_ID && note.n_namesz == sizeof "GNU" &&
                memcmp(bytes + owner, "GNU", sizeof "GNU") == 0)
                return (struct pk_span){bytes + content, note.n_descsz};
        }
    }
    return (struct pk_span){"", 0};
}

pk_error *pk_object_for_dwarf(struct pk_object *object, struct Elf **elf) {
    bool any_compressed = false;
    for (size_t i = 1; i < object->section_count; i++) {
        const struct pk_section *section = &object->sections[i];
        GElf_Chdr header;
        if (section->compressed)
            PK_TRY(admit_compressed(object, section, &header));
        any_compressed |= section->compressed || strstr(section->name, ".zdebug");
    }
    if (any_compressed && !object->writable_elf) {
        char *copy = pk_arena_copy(&object->arena, object->bytes.data, object->bytes.size, 1);
        PK_TRY_ALLOC(copy);
        if (!(object->writable_elf = open_memory((struct pk_span){copy, object->bytes.size})))
            return libelf_error();
    }
    *elf = any_compressed ? object->writable_elf : object->elf;
    return NULL;
}

static pk_error *damaged_archive(uint64_t offset) {
    PK_TRY_ALLOC(errno != ENOMEM);
    return pk_error_advise(
        pk_error_at_offset(PK_ERROR_MALFORMED, offset, "the archive is damaged or cut short"),
        "build or copy it again");
}

/* `*end` is where the previous member ended, and then where this one does. */
static pk_error *visit_member(Elf *member, struct pk_span archive, uint64_t *end,
                              pk_member_visit *visit, void *arg) {
    const Elf_Arhdr *header = elf_getarhdr(member);
    int64_t start = elf_getbase(member);
    if (!header || header->ar_size < 0 || start <= (int64_t)*end ||
        (uint64_t)start + (uint64_t)header->ar_size > archive.size)
        return damaged_archive(*end);
    *end = (uint64_t)start + (uint64_t)header->ar_size;
    if (strcmp(header->ar_name, "/") == 0 || strcmp(header->ar_name, "//") == 0 ||
        strcmp(header->ar_name, "/SYM64/") == 0)
        return NULL;
    return visit(header->ar_name, (struct pk_span){archive.data + start, (size_t)header->ar_size},
                 arg);
}

pk_error *pk_archive_each_member(struct pk_span bytes, pk_member_visit *visit, void *arg) {
    if (is_thin_archive(bytes))
        return pk_error_advise(pk_error_new(PK_ERROR_NEEDS_INPUT,
                                            "a thin archive holds only the paths of its members"),
                               "name the object files or their directory");
    errno = 0;
    Elf *archive = pk_is_archive(bytes) ? open_memory(bytes) : NULL;
    if (!archive)
        return damaged_archive(0);
    pk_error *error = NULL;
    uint64_t end = ARCHIVE_MAGIC_SIZE;
    /* libelf ends the walk in the same way at the last member and at a damaged one. */
    for (Elf_Cmd command = ELF_C_READ_MMAP; !error && end + (end & 1) < bytes.size;) {
        Elf *member = elf_begin(-1, command, archive);
        error = member ? visit_member(member, bytes, &end, visit, arg) : damaged_archive(end);
        command = elf_next(member);
        elf_end(member);
    }
    elf_end(archive);
    return error;
}

#else

static pk_error *left_out(void) {
    return pk_error_advise(pk_error_new(PK_ERROR_IMPOSSIBLE, "this build of profkit reads no ELF"),
                           "build it with -DPROFKIT_ELF=ON, which needs libelf and libdw");
}

pk_error *pk_object_open(struct pk_object *object, struct pk_span bytes) {
    *object = (struct pk_object){.bytes = bytes};
    return left_out();
}

void pk_object_close(struct pk_object *object) {
    (void)object;
}

pk_error *pk_object_section_bytes(struct pk_object *object, const struct pk_section *section,
                                  struct pk_span *bytes) {
    (void)object, (void)section, (void)bytes;
    return left_out();
}

pk_error *pk_object_load_symbols(struct pk_object *object) {
    (void)object;
    return left_out();
}

pk_error *pk_object_relocations(struct pk_object *object, const struct pk_section *section,
                                struct pk_relocations *out) {
    (void)object, (void)section, (void)out;
    return left_out();
}

struct pk_span pk_object_build_id(const struct pk_object *object) {
    (void)object;
    return (struct pk_span){"", 0};
}

pk_error *pk_object_for_dwarf(struct pk_object *object, struct Elf **elf) {
    (void)object, (void)elf;
    return left_out();
}

pk_error *pk_archive_each_member(struct pk_span bytes, pk_member_visit *visit, void *arg) {
    (void)bytes, (void)visit, (void)arg;
    return left_out();
}

#endif
