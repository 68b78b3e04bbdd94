/* What only ELF files offer. Without libelf no such file can be opened, and these calls fail. */
#ifndef PK_OBJECT_ELF_ELF_H
#define PK_OBJECT_ELF_ELF_H

#include "object/object.h"

extern const struct pk_object_format pk_object_elf;

struct pk_relocation {
    uint64_t offset; /* in a relocatable file, into the section; not checked against its size */
    int64_t addend;
    uint32_t symbol; /* a valid index into `symbols` */
    bool has_addend; /* else the addend is in the field itself */
};

struct pk_relocations {
    PK_ARRAY(struct pk_relocation) list;
};

bool pk_is_elf(struct pk_span bytes);

/* Replaces `out` with the REL or RELA relocations that apply to `section`, sorted by offset, and
 * loads the symbols. Linked files have none. `out` starts zeroed; the caller frees `out->list`. */
pk_error *pk_object_relocations(struct pk_object *object, const struct pk_section *section,
                                struct pk_relocations *out);
/* NULL if there is none at this offset. */
const struct pk_relocation *pk_relocation_at(const struct pk_relocations *relocations,
                                             uint64_t offset);

/* A byte of a section. `section` is NULL for a null pointer, and for one that leaves the file. */
struct pk_place {
    const struct pk_section *section;
    uint64_t offset;
};

/* Follows the pointers in the data of an object or a linked file, position-independent or not.
 * It starts zeroed but for `object`, and remembers the relocations that it has read. */
struct pk_pointers {
    struct pk_object *object;
    struct pk_relocations *by_section; /* in a linked file, the first holds the dynamic ones */
};

/* Gives where the pointer that is stored at `from` leads. */
pk_error *pk_follow_pointer(struct pk_pointers *pointers, struct pk_place from,
                            struct pk_place *to);
void pk_pointers_release(struct pk_pointers *pointers);

#endif
