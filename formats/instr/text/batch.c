#include "formats/instr/text/batch.h"

#include "model/counters/edge_order.h"

#include <ctype.h>

/* Takes up to `most` lines of nothing but a few digits, which are most of a file, without first
 * searching for their ends. Gives how many it took. */
static size_t take_plain_counts(struct pk_lines *lines, size_t most, uint64_t *counts) {
    enum { SAFE_DIGITS = 19 };
    const char *line = lines->rest.data, *end = line + lines->rest.size;
    size_t taken = 0;
    while (taken < most && end - line > SAFE_DIGITS) {
        uint64_t value = 0;
        size_t digits = 0;
        for (; digits < SAFE_DIGITS && pk_is_digit(line[digits]); digits++)
            value = value * 10 + (uint64_t)(line[digits] - '0');
        if (!digits || line[digits] != '\n')
            break;
        counts[taken++] = value;
        line += digits + 1;
    }
    lines->rest = (struct pk_span){line, (size_t)(end - line)};
    lines->number += taken;
    return taken;
}

static pk_error *read_counters(struct pk_text_batch *batch, struct pk_text_record *record) {
    struct pk_text_items *in = &batch->in;
    enum { AT_ONCE = 1024 };
    uint64_t count = 0;
    if (pk_parse_decimal(in->line, &count) && (!count || count > UINT32_MAX))
        return pk_text_bad_item(in, "number of counters", count ? "is too large" : "is zero");
    PK_TRY(pk_text_take_decimal(in, "number of counters", &count));
    for (record->counter_count = (uint32_t)count; count; pk_text_advance(in)) {
        size_t most = (size_t)PK_MIN(count, AT_ONCE);
        PK_TRY_ALLOC(PK_ARRAY_RESERVE(&batch->counts, most));
        uint64_t *counts = batch->counts.items + batch->counts.count;
        if (!pk_parse_decimal(in->line, counts))
            return pk_text_bad_item(in, "count", "is not a valid integer");
        size_t taken = 1 + take_plain_counts(&in->lines, most - 1, counts + 1);
        batch->counts.count += taken;
        count -= taken;
    }
    return NULL;
}

static pk_error *read_bitmap(struct pk_text_batch *batch, struct pk_text_record *record) {
    struct pk_text_items *in = &batch->in;
    uint64_t size, byte;
    if (!pk_text_is_bitmap_size(in->line, &size))
        return NULL;
    for (pk_text_advance(in); size; size--, pk_text_advance(in)) {
        if (!pk_parse_prefixed(in->line, &byte) || byte > UINT8_MAX)
            return pk_text_bad_item(in, "bitmap byte", "is not a valid integer");
        PK_TRY_ALLOC(PK_ARRAY_PUSH(&batch->bitmaps, (uint8_t)byte));
        record->bitmap_size++;
    }
    return NULL;
}

static bool list_name(struct pk_text_batch *batch, struct pk_span name) {
    return PK_ARRAY_PUSH(&batch->names, (struct pk_name){name.data, name.size});
}

/* A named target gets its GUID later, when all the names are hashed together. */
static pk_error *read_value(struct pk_text_batch *batch, unsigned kind, struct pk_value *value) {
    struct pk_text_items *in = &batch->in;
    struct pk_span line = in->line;
    const char *colon = pk_span_last(line, ':');
    struct pk_span target = {line.data, colon ? (size_t)(colon - line.data) : 0};
    if (!colon || !pk_parse_decimal(pk_trim(pk_span_from(line, target.size + 1)), &value->count))
        return pk_text_bad_item(in, "value", "is not TARGET:COUNT");
    if (!target.size)
        return pk_text_bad_item(in, "symbol name", "is empty");
    if (pk_value_kinds[kind].target == PK_TARGET_INTEGER) {
        if (!pk_parse_decimal(target, &value->value))
            return pk_text_bad_item(in, "value", "is not a valid integer");
    } else if (pk_text_is_unnamed(target)) {
        PK_TRY(pk_text_take_guid(in, &value->value));
    } else {
        struct pk_named_value named = {kind, batch->values[kind].values.count, batch->names.count};
        PK_TRY_ALLOC(PK_ARRAY_PUSH(&batch->targets, named) && list_name(batch, target));
    }
    pk_text_advance(in);
    return NULL;
}

/* Looks no further back than the length of the longest site that a file can store. */
static bool site_has(const struct pk_value_buffer *buffer, uint64_t earlier, uint64_t value) {
    for (size_t back = (size_t)PK_MIN(earlier, UINT8_MAX); back; back--)
        if (buffer->values.items[buffer->values.count - back].value == value)
            return true;
    return false;
}

static pk_error *read_kind(struct pk_text_batch *batch, struct pk_text_record *record) {
    struct pk_text_items *in = &batch->in;
    uint64_t kind, sites = 0, length = 0;
    if (!pk_parse_decimal(in->line, &kind) || kind >= PK_VALUE_KIND_COUNT ||
        record->site_counts[kind])
        return pk_text_bad_item(in, "value kind", "is invalid");
    pk_text_advance(in);
    struct pk_value_buffer *buffer = &batch->values[kind];
    PK_TRY(pk_text_take_decimal(in, "number of value sites", &sites));
    for (record->site_counts[kind] = (uint32_t)sites; sites; sites--) {
        PK_TRY(pk_text_take_decimal(in, "number of values", &length));
        PK_TRY_ALLOC(PK_ARRAY_PUSH(&buffer->lengths, (uint32_t)length));
        for (uint64_t i = 0; i < length; i++) {
            struct pk_value value = {0};
            uint64_t line = in->lines.number;
            PK_TRY(read_value(batch, (unsigned)kind, &value));
            if (pk_value_kinds[kind].target == PK_TARGET_INTEGER && !batch->repeat_line &&
                site_has(buffer, i, value.value))
                batch->repeat_line = line;
            PK_TRY_ALLOC(PK_ARRAY_PUSH(&buffer->values, value));
        }
    }
    return NULL;
}

/* Kinds may come in any order, so each is collected on its own. */
static pk_error *read_values(struct pk_text_batch *batch, struct pk_text_record *record) {
    struct pk_text_items *in = &batch->in;
    uint64_t kinds;
    if (!pk_parse_decimal(in->line, &kinds))
        return NULL;
    if (!kinds || kinds > PK_VALUE_KIND_COUNT)
        return pk_text_bad_item(in, "number of value kinds", "is invalid");
    for (pk_text_advance(in); kinds; kinds--)
        PK_TRY(read_kind(batch, record));
    return NULL;
}

static pk_error *read_record(struct pk_text_batch *batch) {
    struct pk_text_items *in = &batch->in;
    if (in->indented)
        return pk_error_advise(pk_text_bad_item(in, "function name", "is indented"),
                               "remove the tabs or spaces before it");
    struct pk_text_record record = {0};
    struct pk_span name = in->line;
    pk_text_advance(in);
    enum pk_fault fault = in->line.data ? PK_FAULT_NONE : PK_FAULT_TEXT_WITHOUT_HASH;
    PK_TRY(pk_error_with_fault(pk_text_take_prefixed(in, "function hash", &record.hash), fault));
    PK_TRY(read_counters(batch, &record));
    PK_TRY(read_bitmap(batch, &record));
    PK_TRY(read_values(batch, &record));
    batch->edge_order |= pk_edge_order_of_name(name);
    record.name = (uint32_t)batch->names.count;
    PK_TRY_ALLOC(list_name(batch, name) && PK_ARRAY_PUSH(&batch->records, record));
    return NULL;
}

/* A name may start with '$', so a bad bitmap size shows only when its "record" cannot be read. */
static pk_error *read_record_or_blame_bitmap(struct pk_text_batch *batch) {
    struct pk_span name = batch->in.line;
    uint64_t line = batch->in.lines.number, size;
    pk_error *error = read_record(batch);
    if (!error || pk_error_code_of(error) == PK_ERROR_NO_MEMORY || name.size < 2 ||
        name.data[0] != '$' || isalpha((unsigned char)name.data[1]) ||
        pk_text_is_bitmap_size(name, &size))
        return pk_error_in_function(error, name);
    pk_error_free(error);
    return pk_error_at_line(PK_ERROR_MALFORMED, line,
                            "number of bitmap bytes is not a valid integer: '%.*s'",
                            PK_SPAN_ARGS(name));
}

pk_error *pk_text_batch_parse(struct pk_text_batch *batch, const char *end) {
    batch->repeat_line = 0;
    batch->edge_order = PK_EDGES_UNKNOWN;
    batch->records.count = batch->names.count = batch->targets.count = 0;
    batch->counts.count = batch->bitmaps.count = 0;
    for (unsigned kind = 0; kind < PK_VALUE_KIND_COUNT; kind++)
        pk_value_buffer_clear(&batch->values[kind]);
    while (batch->in.line.data && batch->in.line.data < end)
        PK_TRY(read_record_or_blame_bitmap(batch));
    pk_names_compute_guids(batch->names.items, batch->names.count, 1);
    for (size_t i = 0; i < batch->targets.count; i++) {
        struct pk_named_value target = batch->targets.items[i];
        batch->values[target.kind].values.items[target.value].value =
            batch->names.items[target.name].guid;
    }
    return NULL;
}

static pk_error *add_names(struct pk_text_batch *batch, pk_profile *profile) {
    size_t count = batch->names.count;
    PK_TRY_ALLOC(
        PK_ARRAY_RESERVE(&batch->ids, count) &&
        pk_names_add_all(&profile->names, batch->names.items, count, count, batch->ids.items));
    for (size_t i = 0; i < batch->targets.count; i++) {
        struct pk_named_value target = batch->targets.items[i];
        if (pk_value_kinds[target.kind].target == PK_TARGET_VTABLE)
            PK_TRY(
                pk_counters_intern_vtable_name(&profile->counters, batch->ids.items[target.name]));
    }
    return NULL;
}

/* Joins a record's sites of all kinds, and moves `next` past them. */
static pk_error *gather_sites(struct pk_text_batch *batch, struct pk_record_data *data,
                              const struct pk_site *next[PK_VALUE_KIND_COUNT]) {
    batch->sites.count = 0;
    for (unsigned kind = 0; kind < PK_VALUE_KIND_COUNT; kind++)
        for (size_t left = data->site_counts[kind]; left; left--)
            PK_TRY_ALLOC(PK_ARRAY_PUSH(&batch->sites, *next[kind]++));
    data->sites = batch->sites.items;
    return NULL;
}

pk_error *pk_text_batch_add(struct pk_text_batch *batch, pk_profile *profile) {
    PK_TRY(add_names(batch, profile));
    const struct pk_site *next_sites[PK_VALUE_KIND_COUNT];
    for (unsigned kind = 0; kind < PK_VALUE_KIND_COUNT; kind++)
        PK_TRY_ALLOC(next_sites[kind] = pk_value_buffer_sites(&batch->values[kind]));
    for (size_t i = 0, counts = 0, bitmaps = 0; i < batch->records.count; i++) {
        const struct pk_text_record *parsed = &batch->records.items[i];
        struct pk_record record = {
            .name = batch->ids.items[parsed->name],
            .origin = profile->meta.origin,
            .data = {.hash = parsed->hash,
                     .counts = batch->counts.items + counts,
                     .counter_count = parsed->counter_count,
                     .bitmap = parsed->bitmap_size ? batch->bitmaps.items + bitmaps : NULL,
                     .bitmap_size = parsed->bitmap_size}};
        memcpy(record.data.site_counts, parsed->site_counts, sizeof parsed->site_counts);
        counts += parsed->counter_count;
        bitmaps += parsed->bitmap_size;
        PK_TRY(gather_sites(batch, &record.data, next_sites));
        PK_TRY(pk_counters_add_record(profile, &record, 1));
    }
    return NULL;
}

void pk_text_batch_release(struct pk_text_batch *batch) {
    PK_ARRAY_FREE(&batch->records);
    PK_ARRAY_FREE(&batch->names);
    PK_ARRAY_FREE(&batch->counts);
    PK_ARRAY_FREE(&batch->bitmaps);
    PK_ARRAY_FREE(&batch->targets);
    PK_ARRAY_FREE(&batch->ids);
    PK_ARRAY_FREE(&batch->sites);
    for (unsigned kind = 0; kind < PK_VALUE_KIND_COUNT; kind++)
        pk_value_buffer_release(&batch->values[kind]);
}
