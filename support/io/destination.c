#include "support/io/destination.h"

struct pk_destination pk_to_memory(char **text, size_t *size) {
    *text = NULL;
    if (size)
        *size = 0;
    return (struct pk_destination){NULL, text, size};
}

pk_error *pk_write_to(struct pk_destination to, pk_output_writer *produce, void *arg) {
    if (!to.text)
        return to.path ? pk_output_write(to.path, produce, arg) : NULL;
    struct pk_sink out = {0};
    pk_sink_fail(&out, produce(&out, arg));
    pk_put_char(&out, '\0');
    pk_error *error = pk_sink_finish(&out);
    if (error) {
        pk_sink_release(&out);
        return error;
    }
    *to.text = out.data;
    if (to.size)
        *to.size = out.used - 1;
    return NULL;
}
