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

void pk_value_buffer_release(struct pk_value_buffer *buffer) {
    PK_ARRAY_FREE(&buffer->lengths);
    PK_ARRAY_FREE(&buffer->values);
    PK_ARRAY_FREE(&buffer->sites);
}

static pk_error *check(const struct pk_cursor *in) {
    return pk_error_with_fault(pk_cursor_check(in, "value data"), PK_FAULT_VALUE_DATA_CUT);
}

static pk_error *read_sites(struct pk_cursor *block, struct pk_value_buffer *buffer,
                            uint32_t site_count) {
    struct pk_span lengths = pk_take_bytes(block, site_count);
    pk_take_bytes(block, pk_padding_to_8(site_count));
    PK_TRY_ALLOC(PK_ARRAY_RESERVE(&buffer->lengths, lengths.size));
    size_t total = 0;
    for (size_t i = 0; i < lengths.size; i++)
        total += buffer->lengths.items[buffer->lengths.count++] = (uint8_t)lengths.data[i];
    const char *pair = pk_take_array(block, total, PAIR_SIZE).data;
    PK_TRY(check(block));
    PK_TRY_ALLOC(PK_ARRAY_RESERVE(&buffer->values, total));
    for (; total; total--, pair += PAIR_SIZE)
        buffer->values.items[buffer->values.count++] =
            (struct pk_value){pk_load_u64(pair, block->order), pk_load_u64(pair + 8, block->order)};
    return NULL;
}

pk_error *pk_value_data_read(struct pk_cursor *in, struct pk_value_buffer *buffer,
                             uint32_t site_counts[PK_VALUE_KIND_COUNT]) {
    memset(site_counts, 0, PK_VALUE_KIND_COUNT * sizeof *site_counts);
    uint64_t offset = pk_cursor_offset(in);
    uint32_t size = pk_take_u32(in), kinds = pk_take_u32(in);
    PK_TRY(check(in));
    if (size < BLOCK_HEADER || size % 8 || kinds > PK_VALUE_KIND_COUNT)
        return pk_error_at_offset(PK_ERROR_MALFORMED, offset,
                                  "value data cannot have %" PRIu32 " bytes and %" PRIu32 " kinds",
                                  size, kinds);
    struct pk_cursor block = pk_take_section(in, size - BLOCK_HEADER);
    for (uint32_t least = 0; kinds; kinds--) {
        offset = pk_cursor_offset(&block);
        uint32_t kind = pk_take_u32(&block), site_count = pk_take_u32(&block);
        PK_TRY(check(&block));
        if (kind < least || kind >= PK_VALUE_KIND_COUNT)
            return pk_error_at_offset(PK_ERROR_MALFORMED, offset,
                                      "value kind %" PRIu32 " is unknown or out of order", kind);
        PK_TRY(read_sites(&block, buffer, site_count));
        site_counts[kind] = site_count;
        least = kind + 1;
    }
    return check(&block);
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
