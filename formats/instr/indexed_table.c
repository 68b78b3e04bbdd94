#include "formats/instr/indexed_table.h"

#include "formats/instr/value_data.h"
#include "model/counters/edge_order.h"
#include "support/os/mapping.h"
#include "support/os/parallel.h"

enum { WORD = sizeof(uint64_t), BATCH = 64, THREADS_FROM = 1 << 20, EVICT_EVERY = 4 << 20 };

struct reader {
    struct pk_indexed_pass pass;
    struct pk_names *names; /* NULL: each entry is taken to have the next new name */
    bool skips_records;
    pk_record_visitor *visit; /* may be NULL */
    void *visit_arg;
    size_t entry_count;
    size_t evicted;
    /* Entries wait here, so that their names can be added together. */
    size_t waiting;
    struct pk_name keys[BATCH];
    struct pk_span bodies[BATCH];
    pk_word_list words;
    PK_ARRAY(uint8_t) bitmap;
    struct pk_value_buffer values;
};

bool pk_indexed_take_words(struct pk_cursor *in, uint64_t stated, pk_word_list *words) {
    struct pk_span bytes = pk_take_array(in, stated, WORD);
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

static uint8_t *take_packed(struct pk_cursor *in, uint32_t *size) {
    struct pk_span bytes = pk_take_bytes(in, pk_take_u64(in));
    pk_take_bytes(in, pk_padding_to_8(bytes.size));
    *size = (uint32_t)bytes.size;
    return (uint8_t *)bytes.data;
}

static pk_error *take_bitmaps(struct reader *reader, struct pk_cursor *in,
                              struct pk_record_data *data) {
    if (reader->pass.version >= PK_INDEXED_PACKED_BITMAPS) {
        data->bitmap = take_packed(in, &data->bitmap_size);
        data->uniformity = take_packed(in, &data->uniformity_size);
    } else if (reader->pass.version >= PK_INDEXED_BITMAPS) {
        size_t size = pk_cursor_admit(in, pk_take_u64(in), WORD);
        PK_TRY_ALLOC(PK_ARRAY_RESERVE(&reader->bitmap, size));
        for (size_t i = 0; i < size; i++)
            reader->bitmap.items[i] = (uint8_t)pk_take_u64(in);
        data->bitmap = reader->bitmap.items;
        data->bitmap_size = (uint32_t)size;
    }
    return NULL;
}

static pk_error *read_record(struct reader *reader, struct pk_cursor *in, pk_name_id name,
                             struct pk_span text) {
    struct pk_indexed_pass *pass = &reader->pass;
    uint64_t offset = pk_cursor_offset(in);
    struct pk_record record = {.name = name, .origin = pass->origin};
    struct pk_record_data *data = &record.data;
    data->hash = pk_take_u64(in);
    uint64_t count =
        pass->version >= PK_INDEXED_COUNTER_COUNT ? pk_take_u64(in) : pk_cursor_left(in) / WORD;
    if (pass->profile || reader->visit)
        PK_TRY_ALLOC(pk_indexed_take_words(in, count, &reader->words));
    else
        pk_take_array(in, count, WORD);
    PK_TRY(take_bitmaps(reader, in, data));
    PK_TRY(pk_cursor_check(in, "a function record"));
    if (!count || count > UINT32_MAX)
        return pk_error_at_offset(PK_ERROR_MALFORMED, offset, "number of counters is %s",
                                  count ? "too large" : "zero");
    data->counts = reader->words.items;
    data->counter_count = (uint32_t)count;
    pk_value_buffer_clear(&reader->values);
    if (pass->version >= PK_INDEXED_VALUES)
        PK_TRY(pk_value_data_read(in, &reader->values, data->site_counts));
    pass->record_count++;
    if (!pass->evidence.wide && (!pass->evidence.narrow || (data->hash & PK_TOP_HASH_BITS)))
        pk_hash_evidence_note(&pass->evidence, data->hash, false);
    if (!pass->profile && !reader->visit)
        return NULL;
    if (reader->values.lengths.count)
        PK_TRY_ALLOC(data->sites = pk_value_buffer_sites(&reader->values));
    return reader->visit ? reader->visit(reader->visit_arg, text, data)
                         : pk_counters_add_record(pass->profile, &record, pass->weight);
}

static pk_error *read_bodies(struct reader *reader, size_t count, const pk_name_id *ids) {
    struct pk_cursor body = {
        .origin = reader->pass.in.origin, .order = PK_LITTLE_ENDIAN, .nested = true};
    for (size_t i = 0; i < count; i++) {
        if (reader->pass.profile)
            pk_counters_prefetch(&reader->pass.profile->counters,
                                 ids[PK_MIN(i + BATCH / 8, count - 1)]);
        struct pk_span name = {reader->keys[i].text, reader->keys[i].length};
        if (reader->pass.judges_names)
            reader->pass.edge_order |= pk_edge_order_of_name(name);
        body.at = reader->bodies[i].data;
        body.end = body.at + reader->bodies[i].size;
        do {
            pk_error *error = read_record(reader, &body, ids[i], name);
            if (error)
                return pk_error_in_function(error, name);
        } while (pk_cursor_left(&body));
    }
    return NULL;
}

static pk_error *read_waiting(struct reader *reader) {
    struct pk_indexed_pass *pass = &reader->pass;
    pk_name_id ids[BATCH];
    size_t count = reader->waiting;
    reader->waiting = 0;
    for (size_t i = 0; i < count; i++)
        ids[i] = (pk_name_id)reader->entry_count++;
    PK_TRY_ALLOC(!reader->names || pk_names_add_all(reader->names, reader->keys, count, 0, ids));
    for (size_t i = 0; reader->names && pass->audit && i < count; i++)
        if (ids[i] == pass->stored_guids.count)
            PK_TRY_ALLOC(PK_ARRAY_PUSH(&pass->stored_guids, reader->keys[i].guid));
    return reader->skips_records ? NULL : read_bodies(reader, count, ids);
}

/* A pass that takes both names and records is the last to need the bytes. */
static void evict_before(struct reader *reader, size_t offset) {
    if (reader->pass.mapping && reader->pass.profile && reader->names &&
        offset - reader->evicted >= EVICT_EVERY) {
        pk_mapping_evict(reader->pass.mapping, reader->evicted, offset);
        reader->evicted = offset;
    }
}

static pk_error *read_entry(struct pk_cursor *in, uint64_t guid, void *arg) {
    enum { READ_AHEAD = 4096, CACHE_LINE = 64, LINES = 6 };
    struct reader *reader = arg;
    uint64_t name_size = pk_take_u64(in), body_size = pk_take_u64(in);
    struct pk_span text = pk_take_bytes(in, name_size);
    reader->bodies[reader->waiting] = pk_take_bytes(in, body_size);
    PK_TRY(pk_cursor_check(in, "a function entry"));
    /* The processor's own prefetching stops at each page. */
    if (pk_cursor_left(in) > (size_t)2 * READ_AHEAD)
        for (size_t line = 0; line < LINES; line++)
            pk_prefetch(in->at + READ_AHEAD + line * CACHE_LINE);
    reader->keys[reader->waiting++] = (struct pk_name){text.data, text.size, guid};
    if (reader->waiting < BATCH)
        return NULL;
    PK_TRY(read_waiting(reader));
    evict_before(reader, (size_t)pk_cursor_offset(in));
    return NULL;
}

static bool reserve(const struct reader *reader) {
    pk_profile *profile = reader->pass.profile;
    size_t entries = (size_t)reader->pass.table.item_count;
    return (!reader->names || pk_names_reserve(reader->names, entries)) &&
           (!profile || pk_counters_reserve(&profile->counters, entries));
}

static pk_error *finish(struct reader *reader, pk_error *error) {
    if (!error)
        error = read_waiting(reader);
    PK_ARRAY_FREE(&reader->words);
    PK_ARRAY_FREE(&reader->bitmap);
    pk_value_buffer_release(&reader->values);
    return error;
}

static pk_error *walk(struct pk_indexed_pass *pass, struct pk_names *names, bool skips_records,
                      size_t *entry_count) {
    struct reader reader = {*pass, names, skips_records};
    PK_TRY_ALLOC(reserve(&reader));
    pk_error *error = finish(&reader, pk_disk_table_read(&pass->table, read_entry, &reader));
    *pass = reader.pass;
    *entry_count = reader.entry_count;
    return error;
}

pk_error *pk_indexed_visit(const struct pk_indexed_pass *opened, size_t begin, size_t end,
                           pk_record_visitor *visit, void *arg, uint64_t *seen) {
    struct reader reader = {*opened, .visit = visit, .visit_arg = arg};
    reader.pass.judges_names = false;
    return finish(
        &reader, pk_disk_table_read_buckets(&opened->table, begin, end, read_entry, &reader, seen));
}

/* In an empty profile each entry gets the next name, so one thread can add the records while
 * another adds the names. If a name turns out to repeat, the records are read again. */
struct halves {
    struct pk_indexed_pass records, keys;
    struct pk_names names;
    size_t entry_count; /* of the pass over the records */
};

static pk_error *walk_half(void *arg, size_t half) {
    struct halves *halves = arg;
    return half == 0 ? walk(&halves->records, NULL, false, &halves->entry_count)
                     : walk(&halves->keys, &halves->names, true, &(size_t){0});
}

static pk_error *walk_halves(struct pk_indexed_pass *pass, unsigned threads, bool *done) {
    pk_profile *profile = pass->profile;
    struct halves halves = {*pass, *pass};
    halves.keys.profile = NULL;
    pk_error *error = pk_parallel_tasks(threads, 2, walk_half, &halves);
    pk_names_release(&profile->names);
    profile->names = halves.names;
    *done = error || halves.names.entries.count == halves.entry_count;
    if (*done)
        *pass = halves.records;
    else
        profile->counters.records.count = 0;
    pass->stored_guids = halves.keys.stored_guids;
    return *done ? error : pk_counters_reindex(&profile->counters);
}

pk_error *pk_indexed_pass_run(struct pk_indexed_pass *pass, unsigned threads) {
    pk_profile *profile = pass->profile;
    bool done = false;
    if (profile && !profile->names.entries.count &&
        pk_cursor_left(&pass->table.chains) >= THREADS_FROM && pk_thread_count(threads) > 1)
        PK_TRY(walk_halves(pass, threads, &done));
    return done ? NULL : walk(pass, profile ? &profile->names : NULL, false, &(size_t){0});
}
