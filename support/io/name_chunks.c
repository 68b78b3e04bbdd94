#include "support/io/name_chunks.h"

#include "support/array.h"
#include "support/io/compress.h"
#include "support/os/parallel.h"

enum { THREADS_FROM = 256 << 10 };

struct chunk {
    struct pk_span payload;
    bool packed;
    uint64_t offset;
    size_t start, size; /* in the text */
};

struct unpacking {
    PK_ARRAY(struct chunk) chunks;
    size_t text_size;
    char *text;
};

static pk_error *list_chunks(struct pk_cursor *in, struct unpacking *unpacking) {
    size_t stored_size = in->stored_size ? in->stored_size : pk_cursor_left(in);
    while (pk_cursor_left(in)) {
        if (*in->at == 0) {
            in->at++;
            continue;
        }
        uint64_t offset = pk_cursor_offset(in);
        uint64_t plain_size = pk_take_uleb(in), packed_size = pk_take_uleb(in);
        struct pk_span payload = pk_take_bytes(in, packed_size ? packed_size : plain_size);
        PK_TRY(pk_cursor_check(in, "a chunk of names"));
        PK_TRY(pk_zlib_check_size(payload, plain_size, offset));
        struct chunk chunk = {payload, packed_size > 0, offset, unpacking->text_size,
                              (size_t)plain_size};
        unpacking->text_size += chunk.size + 1;
        PK_TRY(pk_check_expansion(stored_size, unpacking->text_size, offset));
        PK_TRY_ALLOC(PK_ARRAY_PUSH(&unpacking->chunks, chunk));
    }
    return NULL;
}

static pk_error *unpack(void *arg, size_t index) {
    const struct unpacking *unpacking = arg;
    const struct chunk *chunk = &unpacking->chunks.items[index];
    char *text = unpacking->text + chunk->start;
    text[chunk->size] = PK_NAME_SEPARATOR;
    if (chunk->packed)
        return pk_zlib_inflate_to(chunk->payload, chunk->size, chunk->offset, text);
    memcpy(text, chunk->payload.data, chunk->size);
    return NULL;
}

pk_error *pk_name_chunks_read_with(unsigned threads, struct pk_cursor *in, struct pk_sink *names) {
    struct unpacking unpacking = {0};
    pk_error *error = list_chunks(in, &unpacking);
    if (!error && unpacking.text_size) {
        unpacking.text = pk_sink_claim(names, unpacking.text_size);
        error = pk_sink_finish(names);
    }
    if (!error)
        error = pk_parallel_tasks(unpacking.text_size < THREADS_FROM ? 1 : threads,
                                  unpacking.chunks.count, unpack, &unpacking);
    PK_ARRAY_FREE(&unpacking.chunks);
    return error;
}

pk_error *pk_name_chunks_measure(struct pk_cursor chunks, uint64_t *total) {
    struct unpacking unpacking = {0};
    pk_error *error = list_chunks(&chunks, &unpacking);
    PK_ARRAY_FREE(&unpacking.chunks);
    *total += unpacking.text_size;
    return error;
}

pk_error *pk_name_chunk_write(struct pk_span names, bool compress, struct pk_sink *out) {
    if (names.size <= 1)
        return NULL;
    names.size--;
    struct pk_sink packed = {0};
    pk_error *error = compress ? pk_zlib_deflate(names, &packed) : NULL;
    pk_put_uleb(out, names.size);
    pk_put_uleb(out, packed.used);
    pk_put_span(out, compress ? pk_sink_bytes(&packed) : names);
    pk_sink_release(&packed);
    return error;
}
