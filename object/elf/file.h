/* ELF files and ar archives, read from memory that is never written. Opening checks the section
 * table, so that every section lies inside the file and all of them together are no larger than it.
 * What is returned is borrowed from the object and its bytes. Callers name the file in errors. */
#ifndef PK_OBJECT_ELF_FILE_H
#define PK_OBJECT_ELF_FILE_H

#include "support/arena.h"
#include "support/array.h"
#include "support/error.h"
#include "support/io/compress.h"
#include "support/io/endian.h"

struct pk_section {
    const char *name;
    uint32_t type;         /* SHT_* */
    uint32_t link;         /* as stored: check it before using it as an index */
    uint32_t relocated_by; /* the section of its relocations, or 0 */
    uint64_t address;
    uint64_t size; /* in the file, or in memory if the file holds no bytes for it */
    bool compressed;
    struct pk_span stored; /* see pk_object_section_bytes */
};

struct pk_symbol {
    const char *name;
    uint64_t value;   /* an address; in a relocatable file, an offset into `section` */
    uint32_t section; /* a valid index; 0 if the symbol is undefined, absolute or common */
    enum { PK_SYMBOL_OTHER, PK_SYMBOL_FUNCTION } kind;
    bool is_local;
};

struct pk_relocation {
    uint64_t offset; /* in a relocatable file, into the section; not checked against its size */
    int64_t addend;
    uint32_t symbol; /* a valid index into `symbols` */
    bool has_addend; /* else the addend is in the field itself */
};

struct pk_relocations {
    PK_ARRAY(struct pk_relocation) list;
};

struct pk_object {
    struct pk_span bytes;
    unsigned pointer_size; /* 4 or 8 */
    enum pk_byte_order order;
    enum { PK_OBJECT_LINKED, PK_OBJECT_RELOCATABLE } type;
    bool has_thumb_bit;          /* in the values of function symbols, as on 32-bit Arm */
    struct pk_section *sections; /* by ELF index, so the first is empty */
    size_t section_count;
    struct pk_symbol *symbols; /* likewise; NULL until pk_object_load_symbols */
    size_t symbol_count;

    struct Elf *elf, *writable_elf;
    struct pk_arena arena;
    PK_ARRAY(struct pk_sink) inflated;
    struct pk_expansion *expansion;
    uint64_t name_bytes;
};

bool pk_is_elf(struct pk_span bytes);
bool pk_is_archive(struct pk_span bytes);

/* All that is decompressed is added to `expansion`, which the members of an archive share. Close
 * the object even after a failure. A zeroed one may be closed too. */
pk_error *pk_object_open_within(struct pk_object *object, struct pk_span bytes,
                                struct pk_expansion *expansion);
void pk_object_close(struct pk_object *object);

/* The next section of this name after `previous`, which is NULL for the first; NULL at the end. */
const struct pk_section *pk_object_find_section(const struct pk_object *object, const char *name,
                                                const struct pk_section *previous);
/* Decompresses the section if need be, each time. Empty if the file holds no bytes for it. */
pk_error *pk_object_section_bytes(struct pk_object *object, const struct pk_section *section,
                                  struct pk_span *bytes);

/* Fills `symbols` from the symbol table, or in a stripped file from the dynamic one. */
pk_error *pk_object_load_symbols(struct pk_object *object);

/* Symbols can share the tail of one string, and records one symbol, so names could dwarf the file.
 * This refuses them once they do. */
pk_error *pk_object_admit_name(struct pk_object *object, size_t size);

/* Replaces `out` with the REL or RELA relocations that apply to `section`, sorted by offset, and
 * loads the symbols. Linked files have none. `out` starts zeroed; the caller frees `out->list`. */
pk_error *pk_object_relocations(struct pk_object *object, const struct pk_section *section,
                                struct pk_relocations *out);
/* NULL if there is none at this offset. */
const struct pk_relocation *pk_relocation_at(const struct pk_relocations *relocations,
                                             uint64_t offset);

/* Empty if the file has none. */
struct pk_span pk_object_build_id(const struct pk_object *object);

/* A handle for libdw, which decompresses sections in place and so may need a copy of the file. It
 * lives until the object is closed. */
pk_error *pk_object_for_dwarf(struct pk_object *object, struct Elf **elf);

/* Visits every member but the archive's own tables; members need not be ELF. */
typedef pk_error *pk_member_visit(const char *name, struct pk_span bytes, void *arg);
pk_error *pk_archive_each_member(struct pk_span bytes, pk_member_visit *visit, void *arg);

#endif
