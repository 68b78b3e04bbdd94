/* What the files of this folder share in calling libelf. */
#ifndef PK_OBJECT_ELF_LIBELF_H
#define PK_OBJECT_ELF_LIBELF_H

#include "object/elf/elf.h"
#include "object/readers.h"

#include <errno.h>
#include <gelf.h>

enum { PK_ELF_SECTION_CREL = 0x40000014 };

/* From the symbol table, or in a stripped file from the dynamic one. */
pk_error *pk_elf_load_symbols(struct pk_object *object);

static inline pk_error *pk_elf_damaged(enum pk_error_code code, const char *what) {
    return pk_error_advise(pk_error_new(code, "the ELF file is damaged: %s", what),
                           "build or copy it again");
}

/* libelf keeps its error codes private, so errno tells a failed allocation from damage. */
static inline pk_error *pk_elf_last_error(void) {
    return errno == ENOMEM ? pk_error_no_memory()
                           : pk_elf_damaged(PK_ERROR_MALFORMED, elf_errmsg(-1));
}

static inline Elf_Scn *pk_elf_section(const struct pk_object *object,
                                      const struct pk_section *section) {
    return elf_getscn(object->elf, (size_t)(section - object->sections));
}

/* NULL unless the table ends with a NUL and the offset is inside it. */
static inline const char *pk_elf_string(const struct pk_object *object, size_t table,
                                        uint64_t offset) {
    if (offset == 0)
        return "";
    if (table >= object->section_count)
        return NULL;
    struct pk_span strings = object->sections[table].stored;
    return offset < strings.size && !strings.data[strings.size - 1] ? strings.data + offset : NULL;
}

#endif
