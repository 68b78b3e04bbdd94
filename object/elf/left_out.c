/* What a build without libelf answers. */
#include "object/elf/elf.h"
#include "object/elf/frames.h"

#if !PK_HAVE_ELF

static pk_error *left_out(struct pk_object *object) {
    (void)object;
    return pk_error_advise(pk_error_new(PK_ERROR_IMPOSSIBLE, "this build of profkit reads no ELF"),
                           "build it with -DPROFKIT_ELF=ON, which needs libelf");
}

const struct pk_object_format pk_object_elf = {"ELF", pk_is_elf, left_out};

pk_error *pk_object_relocations(struct pk_object *object, const struct pk_section *section,
                                struct pk_relocations *out) {
    (void)section, (void)out;
    return left_out(object);
}

pk_error *pk_follow_pointer(struct pk_pointers *pointers, struct pk_place from,
                            struct pk_place *to) {
    (void)from, (void)to;
    return left_out(pointers->object);
}

void pk_pointers_release(struct pk_pointers *pointers) {
    (void)pointers;
}

pk_error *pk_symbolize(struct pk_object *object, const uint64_t *addresses, size_t count,
                       pk_frame_visit *visit, void *arg) {
    (void)addresses, (void)count, (void)visit, (void)arg;
    return left_out(object);
}

struct pk_code_segment pk_object_code_segment(const struct pk_object *object) {
    (void)object;
    return (struct pk_code_segment){0};
}

#endif
