#include "support/io/sink.h"

#include "support/os/memory.h"

/* Small enough to stay in the cache between filling and draining. */
enum { DRAIN_SIZE = 256 << 10 };

void pk_sink_fail(struct pk_sink *out, pk_error *error) {
    if (out->error)
        pk_error_free(error);
    else
        out->error = error;
}

static void drain(struct pk_sink *out, struct pk_span bytes) {
    if (!out->error && bytes.size)
        out->error = out->drain(out->drain_arg, bytes);
    out->drained += bytes.size;
}

static void drain_buffer(struct pk_sink *out) {
    if (out->drain) {
        drain(out, pk_sink_bytes(out));
        out->used = 0;
    }
}

bool pk_sink_make_room(struct pk_sink *out, size_t size) {
    drain_buffer(out);
    if (out->error)
        return false;
    if (size < out->capacity - out->used)
        return true;
    size_t usual = out->drain ? DRAIN_SIZE : PK_MAX(2 * out->capacity, 256);
    size_t capacity = pk_clamp_size(PK_MAX(usual, pk_saturating_add(out->used + 1, size)));
    char *grown = pk_reallocate(out->data, capacity, 1);
    if (!grown) {
        out->error = pk_error_no_memory();
        return false;
    }
    out->data = grown;
    out->capacity = capacity;
    return true;
}

void pk_put_large(struct pk_sink *out, const void *bytes, size_t size) {
    if (out->drain && size >= DRAIN_SIZE / 2) {
        drain_buffer(out);
        drain(out, (struct pk_span){bytes, size});
    } else if (size && pk_sink_make_room(out, size)) {
        memcpy(out->data + out->used, bytes, size);
        out->used += size;
    }
}

pk_error *pk_sink_finish(struct pk_sink *out) {
    drain_buffer(out);
    pk_error *error = out->error;
    out->error = NULL;
    return error;
}

void pk_sink_release(struct pk_sink *out) {
    pk_error_free(out->error);
    free(out->data);
    *out = (struct pk_sink){0};
}
