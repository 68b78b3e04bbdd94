#include "formats/heap/section.h"

pk_error *pk_heap_section_read(struct pk_cursor *in, pk_profile *profile) {
    (void)profile;
    return pk_error_at_offset(PK_ERROR_VERSION, pk_cursor_offset(in), "heap data is not read");
}

unsigned pk_heap_section_oldest_version(const pk_profile *profile,
                                        const struct pk_write_options *options) {
    (void)profile, (void)options;
    return 0;
}

pk_error *pk_heap_section_negotiate(const pk_profile *profile, struct pk_writing *writing) {
    (void)profile, (void)writing;
    return NULL;
}

pk_error *pk_heap_section_write(const pk_profile *profile, const struct pk_writing *writing,
                                struct pk_sink *out) {
    (void)profile, (void)writing, (void)out;
    return NULL;
}
