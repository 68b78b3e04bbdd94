/* An ELF file and its sections. */
#include "object/elf/elf.h"

#include "object/readers.h"

bool pk_is_elf(struct pk_span bytes) {
    return pk_span_starts_with(bytes, "\177ELF");
}

#if PK_HAVE_ELF

#include "object/elf/libelf.h"

enum { COMPRESSED_ZSTD = 2 };

static pk_error *load_section(struct pk_object *object, size_t index, uint64_t *total) {
    GElf_Shdr header;
    if (!gelf_getshdr(elf_getscn(object->elf, index), &header))
        return pk_elf_last_error();
    object->sections[index] = (struct pk_section){
        .type = header.sh_type,
        .link = header.sh_link,
        .address = header.sh_addr,
        .size = header.sh_size,
        .compressed = header.sh_flags & SHF_COMPRESSED,
        .stored = {"", 0},
    };
    if (header.sh_type == SHT_NOBITS || header.sh_type == SHT_NULL || !header.sh_size)
        return NULL;
    if (pk_saturating_add(header.sh_offset, header.sh_size) > object->bytes.size)
        return pk_elf_damaged(PK_ERROR_TRUNCATED, "a section lies past its end");
    *total += header.sh_size;
    if (*total > object->bytes.size)
        return pk_elf_damaged(PK_ERROR_MALFORMED, "sections overlap");
    object->sections[index].stored =
        (struct pk_span){object->bytes.data + header.sh_offset, (size_t)header.sh_size};
    return NULL;
}

static pk_error *load_sections(struct pk_object *object, const GElf_Ehdr *file) {
    size_t count, names = 0;
    if (elf_getshdrnum(object->elf, &count))
        return pk_elf_last_error();
    /* libelf takes a section table that does not fit for none at all. */
    if (!count && file->e_shoff)
        return pk_elf_damaged(PK_ERROR_TRUNCATED, "the section table lies past its end");
    if (count && elf_getshdrstrndx(object->elf, &names))
        return pk_elf_last_error();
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
            !(section->name = pk_elf_string(object, names, header.sh_name)))
            return pk_elf_damaged(PK_ERROR_MALFORMED, "a section has no name");
        section->role = pk_section_role_of(section->name);
        section->compressed |= strncmp(section->name, ".zdebug", 7) == 0 &&
                               pk_span_starts_with(section->stored, "ZLIB");
        bool relocates = section->type == SHT_REL || section->type == SHT_RELA ||
                         section->type == PK_ELF_SECTION_CREL;
        if (relocates && object->type == PK_OBJECT_RELOCATABLE && header.sh_info < count)
            object->sections[header.sh_info].relocated_by = (uint32_t)i;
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
    uint64_t table = pk_take_word(&in, wide ? 8 : 4);
    pk_take_bytes(&in, FIELDS_BEFORE_TABLE_SHAPE);
    size_t entry_size = pk_take_u16(&in), entries = pk_take_u16(&in);
    pk_take_u16(&in);
    PK_TRY(pk_cursor_check(&in, "the ELF header"));
    pk_cursor_seek(&in, pk_saturating_add(table, entries * entry_size));
    return pk_cursor_check(&in, "the ELF file");
}

static struct pk_span find_build_id(const struct pk_object *object) {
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

static pk_error *open_elf(struct pk_object *object) {
    PK_TRY(check_length(object->bytes));
    GElf_Ehdr file;
    errno = 0; /* for pk_elf_last_error */
    elf_version(EV_CURRENT);
    object->elf = elf_memory((char *)object->bytes.data, object->bytes.size);
    if (!object->elf || !gelf_getehdr(object->elf, &file))
        return pk_elf_last_error();
    object->pointer_size = file.e_ident[EI_CLASS] == ELFCLASS64 ? 8 : 4;
    object->order = file.e_ident[EI_DATA] == ELFDATA2MSB ? PK_BIG_ENDIAN : PK_LITTLE_ENDIAN;
    object->has_thumb_bit = file.e_machine == EM_ARM;
    object->type = file.e_type == ET_REL ? PK_OBJECT_RELOCATABLE : PK_OBJECT_LINKED;
    PK_TRY(load_sections(object, &file));
    object->build_id = find_build_id(object);
    return NULL;
}

static void close_elf(struct pk_object *object) {
    elf_end(object->elf);
}

static uint64_t file_offset(const struct pk_object *object, const struct pk_section *section) {
    return section->stored.size ? (uint64_t)(section->stored.data - object->bytes.data) : 0;
}

/* GNU's older form starts with "ZLIB" and the size. */
static pk_error *read_compression_header(const struct pk_object *object,
                                         const struct pk_section *section, GElf_Chdr *header,
                                         struct pk_span *packed) {
    struct pk_cursor in = pk_cursor_over(section->stored, PK_BIG_ENDIAN);
    if (pk_span_is(pk_take_bytes(&in, 4), "ZLIB")) {
        *header = (GElf_Chdr){.ch_type = ELFCOMPRESS_ZLIB, .ch_size = pk_take_u64(&in)};
    } else {
        if (!gelf_getchdr(pk_elf_section(object, section), header))
            return pk_elf_last_error();
        pk_cursor_seek(&in, gelf_fsize(object->elf, ELF_T_CHDR, 1, EV_CURRENT));
    }
    *packed = pk_cursor_rest(&in);
    return pk_cursor_check(&in, "a compressed section");
}

/* Not elf_compress, which writes to the section table and in Debian 12 lacks zstd. */
static pk_error *inflate_section(struct pk_object *object, const struct pk_section *section,
                                 struct pk_span *bytes) {
    GElf_Chdr header = {0};
    struct pk_span packed = {0};
    PK_TRY(read_compression_header(object, section, &header, &packed));
    PK_TRY(pk_expansion_add(object->expansion, header.ch_size, file_offset(object, section)));
    if (header.ch_type != ELFCOMPRESS_ZLIB && header.ch_type != COMPRESSED_ZSTD)
        return pk_elf_damaged(PK_ERROR_MALFORMED, "a section is compressed in an unknown way");
    PK_TRY_ALLOC(PK_ARRAY_PUSH(&object->buffers, (struct pk_sink){0}));
    struct pk_sink *plain = &object->buffers.items[object->buffers.count - 1];
    PK_TRY((header.ch_type == ELFCOMPRESS_ZLIB ? pk_zlib_inflate : pk_zstd_inflate)(
        packed, header.ch_size, file_offset(object, section), plain));
    *bytes = pk_sink_bytes(plain);
    return NULL;
}

const struct pk_object_format pk_object_elf = {
    "ELF", pk_is_elf, open_elf, pk_elf_load_symbols, inflate_section, close_elf};

#endif
