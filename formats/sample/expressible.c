/* Names that a format cannot express. */
#include "formats/sample/sample_formats.h"

pk_error *pk_sample_refuse_name(struct pk_span name, const char *format, const char *reason) {
    return pk_error_suggest(pk_error_new(PK_ERROR_IMPOSSIBLE,
                                         "%s cannot express the name '%.*s': %s", format,
                                         PK_SPAN_ARGS(name), reason),
                            PK_REMEDY_RENAME, "choose another format, or rename it");
}

bool pk_sample_frame_can_be_spelled(struct pk_span name) {
    return name.size && !memchr(name.data, ':', name.size) &&
           !memmem(name.data, name.size, " @ ", 3);
}

pk_error *pk_sample_need_spelled_names(const struct pk_writing *writing, const char *format) {
    if (!(writing->uses & PK_USES_SAMPLE_GUIDS))
        return NULL;
    return pk_error_advise(pk_error_new(PK_ERROR_IMPOSSIBLE,
                                        "%s cannot hold names that are known only by their MD5",
                                        format),
                           "a compiler would match none of them, so write sample-ext");
}
