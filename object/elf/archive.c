/* The members of an ar archive. */
#include "object/elf/file.h"

static bool is_thin_archive(struct pk_span bytes) {
    return pk_span_starts_with(bytes, "!<thin>\n");
}

bool pk_is_archive(struct pk_span bytes) {
    return pk_span_starts_with(bytes, "!<arch>\n") || is_thin_archive(bytes);
}

#if PK_HAVE_ELF

#include "object/elf/libelf.h"

enum { ARCHIVE_MAGIC_SIZE = 8 };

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
    Elf *archive = pk_is_archive(bytes) ? pk_elf_open_memory(bytes) : NULL;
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

#endif
