#include "formats/instr/value_data.h"

#include <inttypes.h>

enum { BLOCK_HEADER = 8, KIND_HEADER = 8, PAIR_SIZE = 16 };

struct pk_site *pk_value_buffer_sites(struct pk_value_buffer *buffer) {
    if (!PK_ARRAY_RESERVE(&buffer->sites, buffer->lengths.count + 1))
        return NULL;
    for (size_t i = 0, first = 0; i < buffer->lengths.count; first += buffer->lengths.items[i++])
        buffer->sites.items[i] =
            (struct pk_site){buffer->lengths.items[i] ? &buffer->values.items[first] : NULL,
                             buffer->lengths.items[i]};
    return buffer->sites.items;
}

bool pk_value_buffer_append(struct pk_value_buffer *buffer, const struct pk_value_buffer *from) {
    return PK_ARRAY_APPEND(&buffer->lengths, from->lengths.items, from->lengths.count) &&
           PK_ARRAY_APPEND(&buffer->values, from->values.items, from->values.count);
}

void pk_value_buffer_release(struct pk_value_buffer *buffer) {
    PK_ARRAY_FREE(&buffer->lengths);
    PK_ARRAY_FREE(&buffer->values);
    PK_ARRAY_FREE(&buffer->sites);
}

/* It takes a copy, so that the caller's cursor can stay in registers. */
static pk_error *cut_short(struct pk_cursor in) {
    return pk_error_with_fault(pk_cursor_error(&in, "value data"), PK_FAULT_VALUE_DATA_CUT);
}

/* `lengths` is padded to 8 bytes. Taking eight at a time saves a branch that cannot be predicted.
 */
static inline uint64_t add_lengths(uint32_t *restrict to, const uint8_t *restrict lengths,
                                   size_t count) {
    uint64_t total = 0;
    for (size_t start = 0; start < count; start += 8) {
        uint64_t word = pk_load_u64(lengths + start, PK_LITTLE_ENDIAN) &
                        UINT64_MAX >> 8 * (8 - PK_MIN(count - start, 8));
        for (size_t i = 0; i < 8; i++)
            total += to[start + i] = (uint8_t)(word >> 8 * i);
    }
    return total;
}

static inline pk_error *read_sites(struct pk_cursor *block, struct pk_value_buffer *buffer,
                                   uint32_t site_count) {
    struct pk_span lengths = pk_take_bytes(block, site_count);
    pk_take_bytes(block, pk_padding_to_8(site_count));
    if (pk_cursor_failed(block))
        return cut_short(*block);
    PK_TRY_ALLOC(PK_ARRAY_RESERVE(&buffer->lengths, lengths.size + 8));
    uint64_t total = add_lengths(buffer->lengths.items + buffer->lengths.count,
                                 (const uint8_t *)lengths.data, lengths.size);
    buffer->lengths.count += lengths.size;
    struct pk_span pairs = pk_take_array(block, total, PAIR_SIZE);
    if (pk_cursor_failed(block))
        return cut_short(*block);
    if (!total)
        return NULL;
    PK_TRY_ALLOC(PK_ARRAY_RESERVE(&buffer->values, (size_t)total));
    struct pk_value *values = buffer->values.items + buffer->values.count;
    buffer->values.count += (size_t)total;
    memcpy(values, pairs.data, pairs.size);
    for (size_t i = 0; block->order != PK_HOST_ORDER && i < total; i++)
        values[i] = (struct pk_value){pk_load_u64(&values[i].value, block->order),
                                      pk_load_u64(&values[i].count, block->order)};
    return NULL;
}

pk_error *pk_value_data_read(struct pk_cursor *in,
                             struct pk_value_buffer *const buffers[PK_VALUE_KIND_COUNT],
                             uint32_t site_counts[PK_VALUE_KIND_COUNT]) {
    memset(site_counts, 0, PK_VALUE_KIND_COUNT * sizeof *site_counts);
    uint64_t offset = pk_cursor_offset(in);
    uint32_t size = pk_take_u32(in), kinds = pk_take_u32(in);
    if (pk_cursor_failed(in))
        return cut_short(*in);
    if (size < BLOCK_HEADER || size % 8 || kinds > PK_VALUE_KIND_COUNT)
        return pk_error_at_offset(PK_ERROR_MALFORMED, offset,
                                  "value data cannot have %" PRIu32 " bytes and %" PRIu32 " kinds",
                                  size, kinds);
    struct pk_span bytes = pk_take_bytes(in, size - BLOCK_HEADER);
    if (pk_cursor_failed(in))
        return cut_short(*in);
    struct pk_cursor block = {bytes.data, bytes.data + bytes.size, in->origin, in->order, true};
    for (uint32_t least = 0; kinds; kinds--) {
        offset = pk_cursor_offset(&block);
        uint32_t kind = pk_take_u32(&block), site_count = pk_take_u32(&block);
        if (pk_cursor_failed(&block))
            return cut_short(block);
        if (kind < least || kind >= PK_VALUE_KIND_COUNT)
            return pk_error_at_offset(PK_ERROR_MALFORMED, offset,
                                      "value kind %" PRIu32 " is unknown or out of order", kind);
        PK_TRY(read_sites(&block, buffers[kind], site_count));
        site_counts[kind] = site_count;
        least = kind + 1;
    }
    return NULL;
}

uint64_t pk_value_data_size(const struct pk_record_data *data, uint64_t keeps) {
    uint64_t size = BLOCK_HEADER;
    for (unsigned kind = 0; data->sites && kind < PK_VALUE_KIND_COUNT; kind++) {
        uint32_t site_count = pk_sites_to_write(data, kind, keeps);
        const struct pk_site *sites = data->sites + pk_sites_before(data, kind);
        size += site_count ? KIND_HEADER + (uint64_t)site_count + pk_padding_to_8(site_count) : 0;
        for (size_t i = 0; i < site_count; i++)
            size += (uint64_t)PK_MIN(sites[i].count, PK_MAX_SITE_VALUES) * PAIR_SIZE;
    }
    return size;
}

void pk_value_data_write(const struct pk_record_data *data, uint64_t keeps,
                         pk_value_encoder *encode, void *arg, struct pk_sink *out) {
    uint32_t kinds = 0;
    for (unsigned kind = 0; data->sites && kind < PK_VALUE_KIND_COUNT; kind++)
        kinds += pk_sites_to_write(data, kind, keeps) > 0;
    pk_put_u32(out, (uint32_t)pk_value_data_size(data, keeps));
    pk_put_u32(out, kinds);
    for (unsigned kind = 0; kinds && kind < PK_VALUE_KIND_COUNT; kind++) {
        uint32_t site_count = pk_sites_to_write(data, kind, keeps);
        if (!site_count)
            continue;
        const struct pk_site *sites = data->sites + pk_sites_before(data, kind);
        pk_put_u32(out, kind);
        pk_put_u32(out, site_count);
        for (size_t i = 0; i < site_count; i++)
            pk_put_u8(out, (uint8_t)PK_MIN(sites[i].count, PK_MAX_SITE_VALUES));
        pk_put_repeated(out, 0, pk_padding_to_8(site_count));
        for (size_t i = 0; i < site_count; i++) {
            struct pk_value ranked[PK_MAX_SITE_VALUES];
            for (size_t j = 0, count = pk_site_ranked(&sites[i], ranked); j < count; j++) {
                pk_put_u64(out, encode ? encode(kind, ranked[j].value, arg) : ranked[j].value);
                pk_put_u64(out, ranked[j].count);
            }
        }
    }
}

pk_error *pk_value_data_check(const pk_profile *profile, const struct pk_writing *writing) {
    for (size_t id = 0; id < profile->counters.records.count; id++) {
        const struct pk_record *record = &profile->counters.records.items[id];
        for (size_t i = 0, sites = pk_site_total(&record->data); i < sites; i++) {
            if (record->data.sites[i].count <= PK_MAX_SITE_VALUES)
                continue;
            pk_error *loss = pk_error_new(
                PK_ERROR_LOSSY, "a site has %" PRIu32 " values, and a file holds the %d hottest",
                record->data.sites[i].count, PK_MAX_SITE_VALUES);
            pk_error_in_function(loss, pk_name_text(&profile->names, record->name));
            return pk_accept_loss(loss, writing->options->lossy, &writing->options->listener);
        }
    }
    return NULL;
}
