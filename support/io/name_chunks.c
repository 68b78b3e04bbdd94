#include "support/io/name_chunks.h"

#include "support/io/compress.h"

pk_error *pk_name_chunks_list(struct pk_cursor *in, struct pk_name_chunks *chunks) {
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
        struct pk_name_chunk chunk = {payload, packed_size > 0, offset, chunks->text_size,
                                      (size_t)plain_size};
        chunks->text_size += chunk.size + 1;
        PK_TRY(pk_check_expansion(stored_size, chunks->text_size, offset));
        PK_TRY_ALLOC(PK_ARRAY_PUSH(&chunks->list, chunk));
    }
    return NULL;
}

pk_error *pk_name_chunk_unpack(const struct pk_name_chunk *chunk, char *text) {
    text += chunk->start;
    text[chunk->size] = PK_NAME_SEPARATOR;
    if (chunk->packed)
        return pk_zlib_inflate_to(chunk->payload, chunk->size, chunk->offset, text);
    memcpy(text, chunk->payload.data, chunk->size);
    return NULL;
}

pk_error *pk_name_chunks_read(struct pk_cursor *in, struct pk_sink *names) {
    struct pk_name_chunks chunks = {0};
    char *text = NULL;
    pk_error *error = pk_name_chunks_list(in, &chunks);
    if (!error && chunks.text_size) {
        text = pk_sink_claim(names, chunks.text_size);
        error = pk_sink_finish(names);
    }
    for (size_t i = 0; text && !error && i < chunks.list.count; i++)
        error = pk_name_chunk_unpack(&chunks.list.items[i], text);
    PK_ARRAY_FREE(&chunks.list);
    return error;
}

pk_error *pk_name_chunks_measure(struct pk_cursor in, uint64_t *total) {
    struct pk_name_chunks chunks = {0};
    pk_error *error = pk_name_chunks_list(&in, &chunks);
    PK_ARRAY_FREE(&chunks.list);
    *total += chunks.text_size;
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
