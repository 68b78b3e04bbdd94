#include "formats/name_chunks.h"

#include "support/compress.h"

pk_error *pk_name_chunks_read(struct pk_cursor *in, struct pk_sink *names) {
    size_t stored_size = pk_cursor_left(in);
    while (pk_cursor_left(in)) {
        if (*in->at == 0) {
            in->at++;
            continue;
        }
        uint64_t offset = pk_cursor_offset(in);
        uint64_t plain_size = pk_take_uleb(in), packed_size = pk_take_uleb(in);
        struct pk_span payload = pk_take_bytes(in, packed_size ? packed_size : plain_size);
        PK_TRY(pk_cursor_check(in, "a chunk of names"));
        PK_TRY(pk_check_expansion(stored_size, pk_saturating_add(names->used, plain_size), offset));
        if (packed_size)
            PK_TRY(pk_zlib_inflate(payload, plain_size, offset, names));
        else
            pk_put_span(names, payload);
        pk_put_char(names, PK_NAME_SEPARATOR);
    }
    return pk_sink_finish(names);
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
