/* What a build without libelf answers. */
#include "object/elf/file.h"

#if !PK_HAVE_ELF

static pk_error *left_out(void) {
    return pk_error_advise(pk_error_new(PK_ERROR_IMPOSSIBLE, "this build of profkit reads no ELF"),
                           "build it with -DPROFKIT_ELF=ON, which needs libelf and libdw");
}

pk_error *pk_object_open_within(struct pk_object *object, struct pk_span bytes,
                                struct pk_expansion *expansion) {
    *object = (struct pk_object){.bytes = bytes, .expansion = expansion};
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
