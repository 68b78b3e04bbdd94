/* The table of object formats. */
#include "object/elf/elf.h"
#include "object/readers.h"

static pk_error *refuse(struct pk_object *object) {
    return pk_error_advise(pk_error_new(PK_ERROR_VERSION, "%s is not read", object->format->name),
                           "give a build for another target, or one that clang made");
}

static bool is_xcoff(struct pk_span bytes) {
    return pk_span_starts_with(bytes, "\x01\xdf") || pk_span_starts_with(bytes, "\x01\xf7");
}

/* With version 0, this header belongs to an entry of an import library, which holds no code. */
static bool is_msvc_intermediate(struct pk_span bytes) {
    return bytes.size > 4 && memcmp(bytes.data, "\0\0\xff\xff", 4) == 0 && bytes.data[4];
}

static const struct pk_object_format *const formats[] = {
    &pk_object_elf,
    &pk_object_bitcode,
    &pk_object_macho,
    &pk_object_coff,
    &pk_object_pe,
    &pk_object_wasm,
    /* These are known only so that the verdict can say what it has not seen. */
    &(const struct pk_object_format){"XCOFF", is_xcoff, refuse},
    &(const struct pk_object_format){"the intermediate code of MSVC (/GL)", is_msvc_intermediate,
                                     refuse},
};

const struct pk_object_format *pk_object_format_of(struct pk_span bytes) {
    for (size_t i = 0; i < PK_COUNT_OF(formats); i++)
        if (formats[i]->recognises(bytes))
            return formats[i];
    return NULL;
}

pk_error *pk_not_an_object(void) {
    return pk_error_advise(pk_error_new(PK_ERROR_UNRECOGNIZED, "not an object file or a program"),
                           "name the linked program or library");
}

pk_error *pk_object_open(struct pk_object *object, struct pk_span bytes,
                         struct pk_expansion *expansion) {
    *object = (struct pk_object){pk_object_format_of(bytes), bytes, .build_id = {"", 0},
                                 .expansion = expansion};
    if (!object->format)
        return pk_not_an_object();
    PK_TRY(pk_object_add_section(object, pk_span_of(""), (struct pk_section){0}));
    pk_error *error = object->format->open(object);
    if (error)
        object->section_count = 0;
    return error;
}
