#include "formats/instr/indexed_record.h"

enum { WORD = sizeof(uint64_t) };

bool pk_words_from_file(pk_word_list *words, struct pk_span bytes) {
    size_t count = bytes.size / WORD;
    words->count = 0;
    if (!PK_ARRAY_RESERVE(words, count))
        return false;
    if (count)
        memcpy(words->items, bytes.data, bytes.size);
    for (size_t i = 0; PK_HOST_ORDER != PK_LITTLE_ENDIAN && i < count; i++)
        words->items[i] = pk_load_u64(&words->items[i], PK_LITTLE_ENDIAN);
    words->count = count;
    return true;
}

static inline uint8_t *take_packed(struct pk_cursor *in, uint32_t *size) {
    struct pk_span bytes = pk_take_bytes(in, pk_take_u64(in));
    pk_take_bytes(in, pk_padding_to_8(bytes.size));
    *size = (uint32_t)bytes.size;
    return (uint8_t *)bytes.data;
}

static inline bool take_bitmaps(struct pk_record_decoder *decoder, struct pk_cursor *in) {
    struct pk_record_data *data = &decoder->data;
    if (decoder->version >= PK_INDEXED_PACKED_BITMAPS) {
        data->bitmap = take_packed(in, &data->bitmap_size);
        data->uniformity = take_packed(in, &data->uniformity_size);
    } else if (decoder->version >= PK_INDEXED_BITMAPS) {
        size_t size = pk_cursor_admit(in, pk_take_u64(in), WORD);
        if (!PK_ARRAY_RESERVE(&decoder->bitmap, size))
            return false;
        for (size_t i = 0; i < size; i++)
            decoder->bitmap.items[i] = (uint8_t)pk_take_u64(in);
        data->bitmap = decoder->bitmap.items;
        data->bitmap_size = (uint32_t)size;
    }
    return true;
}

/* Other functions get cursors of their own, so that this one can stay in registers. */
pk_error *pk_record_decoder_take(struct pk_record_decoder *decoder, struct pk_span *body,
                                 const char *origin) {
    struct pk_cursor in = {body->data, body->data + body->size, origin, PK_LITTLE_ENDIAN, true};
    struct pk_record_data *data = &decoder->data;
    data->hash = pk_take_u64(&in);
    uint64_t count = decoder->version >= PK_INDEXED_COUNTER_COUNT ? pk_take_u64(&in)
                                                                  : pk_cursor_left(&in) / WORD;
    decoder->stored_counts = pk_take_array(&in, count, WORD).data;
    PK_TRY_ALLOC(take_bitmaps(decoder, &in));
    if (pk_cursor_failed(&in)) {
        struct pk_cursor failed = in;
        return pk_cursor_error(&failed, "a function record");
    }
    if (!count || count > UINT32_MAX)
        return pk_error_at_offset(PK_ERROR_MALFORMED, (uint64_t)(body->data - origin),
                                  "number of counters is %s", count ? "too large" : "zero");
    data->counter_count = (uint32_t)count;
    pk_value_buffer_clear(&decoder->values);
    if (decoder->version < PK_INDEXED_VALUES || pk_value_data_skip_empty(&in)) {
        memset(data->site_counts, 0, PK_VALUE_KIND_COUNT * sizeof *data->site_counts);
    } else {
        struct pk_cursor values = {in.at, in.end, origin, PK_LITTLE_ENDIAN, true};
        struct pk_value_buffer *buffers[PK_VALUE_KIND_COUNT];
        for (unsigned kind = 0; kind < PK_VALUE_KIND_COUNT; kind++)
            buffers[kind] = &decoder->values;
        PK_TRY(pk_value_data_read(&values, buffers, data->site_counts));
        in.at = values.at;
    }
    *body = (struct pk_span){in.at, pk_cursor_left(&in)};
    decoder->count++;
    struct pk_hash_evidence *evidence = &decoder->evidence;
    if (!evidence->wide && (!evidence->narrow || (data->hash & PK_TOP_HASH_BITS)))
        pk_hash_evidence_note(evidence, data->hash, false);
    return NULL;
}

bool pk_record_decoder_fill(struct pk_record_decoder *decoder) {
    struct pk_record_data *data = &decoder->data;
    struct pk_span counts = {decoder->stored_counts, (size_t)data->counter_count * WORD};
    if (!pk_words_from_file(&decoder->words, counts))
        return false;
    data->counts = decoder->words.items;
    data->sites = decoder->values.lengths.count ? pk_value_buffer_sites(&decoder->values) : NULL;
    return data->sites || !decoder->values.lengths.count;
}

void pk_record_decoder_release(struct pk_record_decoder *decoder) {
    PK_ARRAY_FREE(&decoder->words);
    PK_ARRAY_FREE(&decoder->bitmap);
    pk_value_buffer_release(&decoder->values);
}
