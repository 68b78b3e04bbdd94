/* An object file, program or library in any format, seen as sections and symbols. It is read from
 * memory that is never written. Opening checks that all sections together are no larger than the
 * file. What is returned is borrowed from the object and its bytes. */
#ifndef PK_OBJECT_OBJECT_H
#define PK_OBJECT_OBJECT_H

#include "model/names/names.h"
#include "support/io/compress.h"
#include "support/io/cursor.h"
#include "support/io/source.h"

/* What a section holds. Each format has its own names for these; readers.c lists them. */
enum pk_section_role {
    PK_SECTION_OTHER,
    PK_SECTION_RECORDS,
    PK_SECTION_NAMES,
    PK_SECTION_COUNTERS,
    PK_SECTION_BITMAPS,
    PK_SECTION_CORRELATED_RECORDS,
    PK_SECTION_CORRELATED_NAMES,
    PK_SECTION_COVERAGE_MAP,
    PK_SECTION_COVERAGE_FUNCTIONS,
    PK_SECTION_PROBES,
    PK_SECTION_ADDRESS_MAP,
    PK_SECTION_DEBUG_INFO,
    PK_SECTION_DEBUG_ABBREVIATIONS,
    PK_SECTION_DEBUG_STRINGS,
    PK_SECTION_DEBUG_STRING_OFFSETS,
    PK_SECTION_DEBUG_LINE_STRINGS,
    PK_SECTION_DEBUG_ADDRESSES,
    PK_SECTION_DEBUG_LINES,
    PK_SECTION_PRODUCER,
    PK_SECTION_BITCODE,
};

struct pk_section {
    const char *name;
    enum pk_section_role role;
    uint64_t address;
    uint64_t size;         /* in the file, or in memory if the file holds no bytes for it */
    struct pk_span stored; /* see pk_object_section_bytes */
    bool compressed;
    bool holds_code;       /* Mach-O only */
    uint32_t type;         /* ELF only: SHT_* */
    uint32_t link;         /* ELF only, as stored: check it before using it as an index */
    uint32_t relocated_by; /* ELF only: the section of its relocations, or 0 */
};

struct pk_symbol {
    const char *name; /* without the underscore that some targets put in front */
    uint64_t value;   /* the address of its section, plus its offset there */
    uint64_t size;    /* ELF only */
    uint32_t section; /* a valid index; 0 if the symbol is undefined, absolute or common */
    enum { PK_SYMBOL_OTHER, PK_SYMBOL_FUNCTION } kind;
    bool is_local;
};

struct pk_object {
    const struct pk_object_format *format;
    struct pk_span bytes;
    unsigned pointer_size; /* 4 or 8 */
    enum pk_byte_order order;
    enum { PK_OBJECT_LINKED, PK_OBJECT_RELOCATABLE } type;
    struct pk_span build_id;     /* empty if the file has none */
    unsigned llvm_release;       /* that wrote it, where the format says so; else 0 */
    struct pk_section *sections; /* the first is empty, so that 0 is no section */
    size_t section_count;
    struct pk_symbol *symbols; /* NULL until pk_object_load_symbols */
    size_t symbol_count;
    bool is_stripped; /* some functions have lost their symbols; set with `symbols` */

    struct Elf *elf;
    bool has_thumb_bit; /* in the values of function symbols, as on 32-bit Arm */
    struct pk_arena arena;
    PK_ARRAY(struct pk_sink) buffers; /* of sections that the file does not hold as such */
    struct pk_expansion *expansion;
    uint64_t name_bytes, section_bytes;
};

/* A row of the table in formats.c. */
struct pk_object_format {
    const char *name;
    bool (*recognises)(struct pk_span bytes);
    /* Fills in all that precedes `symbols`. */
    pk_error *(*open)(struct pk_object *object);
    /* The rest may be NULL. */
    pk_error *(*load_symbols)(struct pk_object *object);
    pk_error *(*inflate)(struct pk_object *object, const struct pk_section *section,
                         struct pk_span *bytes);
    void (*close)(struct pk_object *object);
    /* For debug information that is not DWARF: adds its strings as a section; lists its functions.
     */
    pk_error *(*load_debug_strings)(struct pk_object *object);
    pk_error *(*list_described)(struct pk_object *object, struct pk_names *names);
};

/* NULL if the bytes are no object. */
const struct pk_object_format *pk_object_format_of(struct pk_span bytes);

PK_MAKES_ERROR pk_error *pk_not_an_object(void);

/* All that is decompressed is added to `expansion`, which the members of an archive share. Close
 * the object even after a failure. A zeroed one may be closed too. */
pk_error *pk_object_open(struct pk_object *object, struct pk_span bytes,
                         struct pk_expansion *expansion);
void pk_object_close(struct pk_object *object);

/* The next section of this role after `previous`, which is NULL for the first; NULL at the end. */
const struct pk_section *pk_object_find_role(const struct pk_object *object,
                                             enum pk_section_role role,
                                             const struct pk_section *previous);
/* NOLINTBEGIN(bugprone-macro-parentheses): `section` is the name that is declared. */
#define PK_EACH_SECTION(section, object, role)                                                     \
    for (const struct pk_section *section = NULL;                                                  \
         ((section) = pk_object_find_role(object, role, section));)
/* NOLINTEND(bugprone-macro-parentheses) */

/* Decompresses the section if need be, each time. Empty if the file holds no bytes for it. */
pk_error *pk_object_section_bytes(struct pk_object *object, const struct pk_section *section,
                                  struct pk_span *bytes);
/* A cursor over such bytes. */
struct pk_cursor pk_section_cursor(const struct pk_object *object, struct pk_span bytes);
/* Counts what a section of names will inflate to, and refuses it if that is too much. */
pk_error *pk_object_admit_name_chunks(struct pk_object *object, struct pk_cursor chunks);

pk_error *pk_object_load_symbols(struct pk_object *object);
/* What the file holds from the symbol to the end of its section. */
struct pk_span pk_symbol_bytes(const struct pk_object *object, const struct pk_symbol *symbol);

/* Symbols can share the tail of one string, and records one symbol, so names could dwarf the file.
 * This refuses them once they do. */
pk_error *pk_object_admit_name(struct pk_object *object, size_t size);

/* Whether the bytes are an object, or an archive or universal file. */
bool pk_holds_objects(struct pk_span bytes);
/* Opens the file's one object, or each of its members that is an object, for the length of a
 * visit. An error names the member. */
typedef pk_error *pk_object_visit(struct pk_object *object, void *arg);
pk_error *pk_each_object(const struct pk_source *source, pk_object_visit *visit, void *arg);
/* The same, for a file that is not open yet. An error names it. */
pk_error *pk_each_object_at(const char *path, pk_object_visit *visit, void *arg);

#endif
