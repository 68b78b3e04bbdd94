/* Through libdw, which is loaded only when a profile holds addresses. */
#include "object/elf/frames.h"

#if PK_HAVE_ELF

#include "object/elf/libelf.h"
#include "support/os/library.h"
#include "support/sort.h"

#include <dwarf.h>
#include <elfutils/libdw.h>

// clang-format off
#define LIBDW_FUNCTIONS(X)                                                                         \
    X(elf_version) X(elf_memory) X(elf_end) X(dwarf_begin_elf) X(dwarf_end) X(dwarf_errmsg)        \
    X(dwarf_get_units) X(dwarf_ranges) X(dwarf_child) X(dwarf_siblingof) X(dwarf_tag)              \
    X(dwarf_attr_integrate) X(dwarf_formstring) X(dwarf_formudata) X(dwarf_getsrc_die)             \
    X(dwarf_lineno) X(dwarf_linecol) X(dwarf_linesrc)
// clang-format on

enum { MAX_NESTING = 4096 };

/* A function, or an inlined copy of one, that holds a wanted address. */
struct scope {
    Dwarf_Die entry;
    uint32_t caller; /* the scope that it is inlined into, or PK_NONE */
};

struct symbolizer {
    /* NOLINTNEXTLINE(bugprone-macro-parentheses): `name` is declared. */
#define DECLARE(name) __typeof__(name) *name;
    LIBDW_FUNCTIONS(DECLARE)
    const uint64_t *addresses;
    size_t count;
    pk_frame_visit *visit;
    void *arg;
    uint32_t *innermost;      /* the scope of each address */
    PK_ARRAY(uint32_t) found; /* the addresses of the current unit */
    PK_ARRAY(struct scope) scopes;
    PK_ARRAY(struct scope) path; /* from the unit to the current entry */
    size_t first_scope;          /* of the current unit */
};

static pk_error *unreadable(const struct symbolizer *dw) {
    return pk_error_advise(
        pk_error_new(PK_ERROR_MALFORMED, "its debug information cannot be read: %s",
                     dw->dwarf_errmsg(-1)),
        "build it with -gmlt -fdebug-info-for-profiling, and leave it unstripped");
}

/* Gives the wanted addresses in the entry's code to `scope`, unless that is PK_NONE. A linker
 * leaves what it discards at address 0. */
static pk_error *claim(struct symbolizer *dw, Dwarf_Die *entry, uint32_t scope, bool *holds_any) {
    Dwarf_Addr base, start, end;
    *holds_any = false;
    for (ptrdiff_t at = 0; (at = dw->dwarf_ranges(entry, at, &base, &start, &end)) > 0;) {
        for (size_t i = PK_COUNT_BELOW(dw->addresses, dw->count, start);
             start && i < dw->count && dw->addresses[i] < end; i++) {
            *holds_any = true;
            if (scope == PK_NONE)
                return NULL;
            if (dw->innermost[i] == PK_NONE)
                PK_TRY_ALLOC(PK_ARRAY_PUSH(&dw->found, (uint32_t)i));
            /* Of functions that the linker folded into one, the first unit's stands. */
            if (dw->innermost[i] >= dw->first_scope)
                dw->innermost[i] = scope;
        }
    }
    return NULL;
}

static pk_error *find_scopes(struct symbolizer *dw, Dwarf_Die *unit) {
    struct scope at = {.caller = PK_NONE};
    dw->path.count = 0;
    for (int status = dw->dwarf_child(unit, &at.entry); status == 0 || dw->path.count;) {
        if (status < 0 || dw->path.count > MAX_NESTING)
            return unreadable(dw);
        if (status > 0) {
            at = dw->path.items[--dw->path.count];
            status = dw->dwarf_siblingof(&at.entry, &at.entry);
            continue;
        }
        int tag = dw->dwarf_tag(&at.entry);
        struct scope child = {.caller = at.caller};
        bool holds_any = true;
        if (tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine) {
            child.caller = (uint32_t)dw->scopes.count;
            PK_TRY(claim(dw, &at.entry, child.caller, &holds_any));
            struct scope scope = {at.entry, tag == DW_TAG_subprogram ? PK_NONE : at.caller};
            PK_TRY_ALLOC(!holds_any || PK_ARRAY_PUSH(&dw->scopes, scope));
            child.caller = holds_any ? child.caller : PK_NONE;
        }
        /* A function without a wanted address can still enclose another, such as a lambda. */
        if ((holds_any || tag == DW_TAG_subprogram) &&
            dw->dwarf_child(&at.entry, &child.entry) == 0) {
            PK_TRY_ALLOC(PK_ARRAY_PUSH(&dw->path, at));
            at = child;
        } else {
            status = dw->dwarf_siblingof(&at.entry, &at.entry);
        }
    }
    return NULL;
}

static uint32_t number_of(const struct symbolizer *dw, Dwarf_Die *entry, unsigned name) {
    Dwarf_Attribute attribute;
    Dwarf_Word number = 0;
    dw->dwarf_formudata(dw->dwarf_attr_integrate(entry, name, &attribute), &number);
    return (uint32_t)number;
}

static const char *symbol_of(const struct symbolizer *dw, Dwarf_Die *entry) {
    static const unsigned names[] = {DW_AT_linkage_name, DW_AT_MIPS_linkage_name, DW_AT_name};
    Dwarf_Attribute attribute;
    const char *symbol = NULL;
    for (size_t i = 0; !symbol && i < PK_COUNT_OF(names); i++)
        symbol = dw->dwarf_formstring(dw->dwarf_attr_integrate(entry, names[i], &attribute));
    return symbol ? symbol : "";
}

static pk_error *visit_frames(struct symbolizer *dw, Dwarf_Die *unit, size_t index) {
    Dwarf_Line *row = dw->dwarf_getsrc_die(unit, dw->addresses[index]);
    const char *file = dw->dwarf_linesrc(row, NULL, NULL);
    int line = 0, column = 0;
    dw->dwarf_lineno(row, &line);
    dw->dwarf_linecol(row, &column);
    struct pk_source_frame frame = {
        .file = file ? file : "", .line = (uint32_t)line, .column = (uint32_t)column};
    for (uint32_t at = dw->innermost[index]; at != PK_NONE; at = dw->scopes.items[at].caller) {
        struct scope *scope = &dw->scopes.items[at];
        frame.symbol = symbol_of(dw, &scope->entry);
        frame.function_line = number_of(dw, &scope->entry, DW_AT_decl_line);
        frame.inlined = scope->caller != PK_NONE;
        PK_TRY(dw->visit(index, &frame, dw->arg));
        frame = (struct pk_source_frame){.file = "",
                                         .line = number_of(dw, &scope->entry, DW_AT_call_line),
                                         .column = number_of(dw, &scope->entry, DW_AT_call_column)};
    }
    return NULL;
}

/* Clang writes no table from addresses to units, so each unit is asked for its ranges. */
static pk_error *search_units(struct symbolizer *dw, Dwarf *dwarf) {
    Dwarf_CU *unit = NULL;
    Dwarf_Die top, split;
    uint8_t type;
    int status;
    while ((status = dw->dwarf_get_units(dwarf, unit, &unit, NULL, &type, &top, &split)) == 0) {
        bool holds_any;
        PK_TRY(claim(dw, &top, PK_NONE, &holds_any));
        if (!holds_any)
            continue;
        if (type == DW_UT_skeleton && !split.addr)
            return pk_error_advise(
                pk_error_new(PK_ERROR_NEEDS_INPUT,
                             "a .dwo file with its debug information is missing"),
                "keep those where the compiler wrote them, or build without -gsplit-dwarf");
        dw->found.count = 0;
        dw->first_scope = dw->scopes.count;
        PK_TRY(find_scopes(dw, type == DW_UT_skeleton ? &split : &top));
        for (size_t i = 0; i < dw->found.count; i++)
            PK_TRY(visit_frames(dw, &top, dw->found.items[i]));
    }
    return status < 0 ? unreadable(dw) : NULL;
}

/* libdw would write to the file to decompress a section, and in Debian 12 lacks zstd. So it gets a
 * copy of the file whose section table leads to the plain bytes. `image` stays empty if no section
 * is compressed. */
static pk_error *decompress(struct pk_object *object, struct pk_sink *image) {
    GElf_Ehdr file;
    if (!gelf_getehdr(object->elf, &file))
        return pk_elf_last_error();
    for (size_t i = 0; i < object->section_count; i++) {
        struct pk_span plain;
        if (!object->sections[i].compressed)
            continue;
        PK_TRY(pk_object_section_bytes(object, &object->sections[i], &plain));
        if (!image->used)
            pk_put_span(image, object->bytes);
        size_t offset = image->used;
        pk_put_span(image, plain);
        PK_TRY_ALLOC(!image->error);
        char *header = image->data + file.e_shoff + i * sizeof(Elf64_Shdr);
        pk_store_u64(header + offsetof(Elf64_Shdr, sh_flags), 0, object->order);
        pk_store_u64(header + offsetof(Elf64_Shdr, sh_offset), offset, object->order);
        pk_store_u64(header + offsetof(Elf64_Shdr, sh_size), plain.size, object->order);
    }
    return NULL;
}

static pk_error *search_file(struct symbolizer *dw, struct pk_span bytes) {
    dw->elf_version(EV_CURRENT);
    Elf *elf = dw->elf_memory((char *)bytes.data, bytes.size);
    Dwarf *dwarf = elf ? dw->dwarf_begin_elf(elf, DWARF_C_READ, NULL) : NULL;
    pk_error *error = dwarf ? search_units(dw, dwarf) : unreadable(dw);
    dw->dwarf_end(dwarf);
    dw->elf_end(elf);
    return error;
}

pk_error *pk_symbolize(struct pk_object *object, const uint64_t *addresses, size_t count,
                       pk_frame_visit *visit, void *arg) {
    if (!object->elf || object->pointer_size != 8 || object->order != PK_LITTLE_ENDIAN)
        return pk_error_new(PK_ERROR_INCOMPATIBLE, "it is not a 64-bit little-endian ELF file");
    struct symbolizer dw = {.addresses = addresses, .count = count, .visit = visit, .arg = arg};
#define IMPORT(name) {#name, (void *)&dw.name},
    const struct pk_import imports[] = {LIBDW_FUNCTIONS(IMPORT)};
    PK_TRY(pk_library_load("libdw.so.1", imports, PK_COUNT_OF(imports)));
    PK_TRY_ALLOC(dw.innermost = pk_allocate(count, sizeof *dw.innermost));
    memset(dw.innermost, 0xff, count * sizeof *dw.innermost);
    struct pk_sink image = {0};
    pk_error *error = decompress(object, &image);
    if (!error)
        error = search_file(&dw, image.used ? pk_sink_bytes(&image) : object->bytes);
    pk_sink_release(&image);
    free(dw.innermost);
    PK_ARRAY_FREE(&dw.found);
    PK_ARRAY_FREE(&dw.scopes);
    PK_ARRAY_FREE(&dw.path);
    return error;
}

struct pk_code_segment pk_object_code_segment(const struct pk_object *object) {
    GElf_Ehdr file;
    GElf_Phdr segment;
    for (int i = 0; gelf_getehdr(object->elf, &file) && gelf_getphdr(object->elf, i, &segment); i++)
        if (segment.p_type == PT_LOAD && (segment.p_flags & PF_X))
            return (struct pk_code_segment){segment.p_vaddr, segment.p_offset, segment.p_memsz,
                                            file.e_type == ET_DYN};
    return (struct pk_code_segment){0};
}

#endif
