#include "formats/instr/indexed_additions.h"

#include "formats/instr/indexed_table.h"

enum { WORD = sizeof(uint64_t), AHEAD = 12, FAIR_SAMPLE = 1024 };

/* Counts can be added in any order, and without a look at the record of the result. Its counts
 * never move. */
struct pk_count_addition {
    const char *counts;
    uint64_t *sums;
    uint32_t count, record;
};

struct pk_addition {
    struct pk_span bytes; /* of the record; none if it adds the next of `sites` */
    uint32_t record;      /* in the result; PK_NONE if it was not found */
};

struct finder {
    struct pk_indexed_additions *additions;
    struct pk_shared_sum sum;
    struct pk_indexed_pass pass;
    pk_name_id guess;
    bool is_in_step; /* the batch has the names that follow those of the one before */
};

/* Pseudo counts are a shape of their own, which only a count tells. So they are left for later. */
static uint32_t find_record(const struct pk_counters *counters, pk_name_id name,
                            const struct pk_record_decoder *decoder) {
    uint32_t id = pk_counters_find(counters, name, decoder->data.hash);
    bool fits = id != PK_NONE && pk_same_sizes(&counters->records.items[id].data, &decoder->data) &&
                pk_load_u64(decoder->stored_counts, PK_LITTLE_ENDIAN) < PK_PSEUDO_WARM;
    return fits ? id : PK_NONE;
}

static bool has_only_counts_and_sites(const struct pk_record_decoder *decoder) {
    return PK_HOST_ORDER == PK_LITTLE_ENDIAN && !decoder->data.bitmap_size &&
           !decoder->data.uniformity_size;
}

static bool list_counts_and_sites(struct pk_indexed_additions *additions,
                                  const struct pk_counters *counters, uint32_t record,
                                  const struct pk_record_decoder *decoder) {
    uint32_t count = decoder->data.counter_count;
    if (!PK_ARRAY_RESERVE(&additions->counts, 1))
        return false;
    additions->counts.items[additions->counts.count] = (struct pk_count_addition){
        decoder->stored_counts, counters->records.items[record].data.counts, count, record};
    additions->counts.count += !pk_counts_are_zero(decoder->stored_counts, count);
    return !decoder->values.lengths.count ||
           (pk_value_buffer_append(&additions->sites, &decoder->values) &&
            PK_ARRAY_PUSH(&additions->list, (struct pk_addition){.record = record}));
}

/* Files of one program list their functions in one order. So what the next batch will look at can
 * arrive while this one is decoded. */
static void prefetch_next_batch(const pk_profile *profile, pk_name_id name) {
    size_t next = (size_t)name + PK_INDEXED_BATCH;
    if (next + AHEAD >= profile->names.entries.count)
        return;
    pk_prefetch(&profile->names.entries.items[next + AHEAD]);
    pk_prefetch_span(pk_name_text(&profile->names, (pk_name_id)next));
    pk_counters_prefetch(&profile->counters, (pk_name_id)next);
}

/* `names` is NULL if the entries were not looked up. */
static pk_error *list_batch(struct finder *finder, struct pk_indexed_batch *batch,
                            const pk_name_id *names, struct pk_record_decoder *decoder) {
    struct pk_indexed_additions *additions = finder->additions;
    const struct pk_counters *counters = &finder->sum.profile->counters;
    pk_indexed_judge_names(&finder->pass, batch, &finder->sum.profile->names, names);
    for (size_t i = 0; names && !finder->is_in_step && i < batch->count; i++)
        pk_counters_prefetch(counters, names[i]);
    for (size_t i = 0; i < batch->count; i++) {
        if (names && finder->is_in_step)
            prefetch_next_batch(finder->sum.profile, names[i]);
        do {
            struct pk_span bytes = batch->bodies[i];
            PK_TRY(pk_indexed_batch_take(batch, i, decoder));
            bytes.size -= batch->bodies[i].size;
            uint32_t record = names ? find_record(counters, names[i], decoder) : PK_NONE;
            PK_TRY_ALLOC(
                record != PK_NONE && has_only_counts_and_sites(decoder)
                    ? list_counts_and_sites(additions, counters, record, decoder)
                    : PK_ARRAY_PUSH(&additions->list, (struct pk_addition){bytes, record}));
            PK_TRY_ALLOC(record != PK_NONE || PK_ARRAY_PUSH(&additions->new_names, batch->keys[i]));
        } while (batch->bodies[i].size);
    }
    return NULL;
}

static pk_error *find_batch(void *arg, struct pk_indexed_batch *batch,
                            struct pk_record_decoder *decoder) {
    struct finder *finder = arg;
    /* For a file of another program, the look-ups would be wasted, and would wait for the lock. */
    if (decoder->count > FAIR_SAMPLE && finder->additions->new_names.count > decoder->count / 4)
        return list_batch(finder, batch, NULL, decoder);
    if (!decoder->count)
        PK_TRY_ALLOC(PK_ARRAY_RESERVE(&finder->additions->counts, finder->pass.table.item_count));
    pk_name_id names[PK_INDEXED_BATCH];
    pthread_rwlock_rdlock(finder->sum.lock);
    const pk_profile *profile = finder->sum.profile;
    size_t expected_end = finder->guess + batch->count;
    pk_names_find_all(&profile->names, batch->keys, batch->count, &finder->guess, names);
    finder->is_in_step = finder->guess == expected_end;
    pk_error *error =
        list_batch(finder, batch, profile->counters.has_pseudo ? NULL : names, decoder);
    pthread_rwlock_unlock(finder->sum.lock);
    return error;
}

pk_error *pk_indexed_additions_find(struct pk_indexed_additions *additions,
                                    const struct pk_reading *reading, struct pk_shared_sum sum,
                                    pk_profile *outline) {
    struct finder finder = {additions, sum, {.read = find_batch, .arg = &finder}};
    additions->counts.count = additions->list.count = additions->new_names.count = 0;
    pk_value_buffer_clear(&additions->sites);
    pk_error *error = pk_indexed_read_with(reading, &finder.pass, outline);
    additions->record_count = finder.pass.record_count;
    additions->version = finder.pass.version;
    additions->origin = reading->bytes.data;
    return error;
}

struct adder {
    const struct pk_indexed_additions *additions;
    pk_profile *profile;
    const char *path;
    uint64_t weight;
    struct pk_record_decoder decoder;
    size_t next_site, next_value;       /* in `sites` */
    size_t next_new;                    /* in `new_names` */
    pk_name_id names[PK_INDEXED_BATCH]; /* of the batch that it falls in */
};

static pk_error *add_new(struct adder *adder) {
    const struct pk_indexed_additions *additions = adder->additions;
    size_t place = adder->next_new % PK_INDEXED_BATCH;
    if (place == 0) {
        size_t count = PK_MIN(additions->new_names.count - adder->next_new, PK_INDEXED_BATCH);
        PK_TRY_ALLOC(pk_names_add_all(&adder->profile->names,
                                      additions->new_names.items + adder->next_new, count, 0,
                                      adder->names));
        for (size_t i = 0; i < count; i++)
            pk_counters_prefetch(&adder->profile->counters, adder->names[i]);
    }
    adder->next_new++;
    struct pk_record record = {adder->decoder.data, adder->names[place], .origin = adder->path};
    return pk_counters_add_record(adder->profile, &record, adder->weight);
}

static pk_error *add_decoded(struct adder *adder, const struct pk_addition *addition) {
    struct pk_span bytes = addition->bytes;
    PK_TRY(pk_record_decoder_take(&adder->decoder, &bytes, adder->additions->origin));
    PK_TRY_ALLOC(pk_record_decoder_fill(&adder->decoder));
    if (addition->record == PK_NONE)
        return add_new(adder);
    struct pk_record *record = &adder->profile->counters.records.items[addition->record];
    if (!pk_same_sizes(&record->data, &adder->decoder.data))
        return pk_error_new(PK_ERROR_TRUNCATED, "the file changed while it was being read");
    pk_record_add_counts(record, adder->decoder.data.counts, adder->weight);
    PK_TRY_ALLOC(pk_record_add_rest(adder->profile, record, &adder->decoder.data, adder->weight));
    return NULL;
}

/* As in llvm-profdata, adding no values still changes the order of those with equal counts. */
static bool add_sites(struct adder *adder, struct pk_record *record) {
    const struct pk_value_buffer *buffer = &adder->additions->sites;
    struct pk_site *site = record->data.sites;
    for (size_t left = pk_site_total(&record->data); left; left--, site++) {
        size_t count = buffer->lengths.items[adder->next_site++];
        struct pk_value *values = count ? &buffer->values.items[adder->next_value] : NULL;
        adder->next_value += count;
        if ((count || site->count) &&
            !pk_site_add(adder->profile, record, site, values, count, adder->weight))
            return false;
    }
    record->seen = true;
    return true;
}

static void add_counts(const struct pk_indexed_additions *additions, struct pk_record *records,
                       uint64_t weight) {
    const struct pk_count_addition *list = additions->counts.items;
    for (size_t i = 0, count = additions->counts.count; i < count; i++) {
        const struct pk_count_addition *later = &list[PK_MIN(i + AHEAD, count - 1)];
        pk_prefetch_span((struct pk_span){later->counts, (size_t)later->count * WORD});
        pk_prefetch_span((struct pk_span){(const char *)later->sums, (size_t)later->count * WORD});
        if (pk_counts_add(list[i].sums, list[i].counts, list[i].count, weight))
            records[list[i].record].saturated = true;
    }
}

/* Record, sites and values each point to the next, so each is fetched a step earlier. */
static void prefetch_additions(const struct pk_addition *next, const struct pk_record *records) {
    const struct pk_addition *last = &next[(size_t)3 * AHEAD], *later = &next[(size_t)2 * AHEAD];
    if (later->bytes.size)
        pk_prefetch_span(later->bytes);
    if (last->record != PK_NONE)
        pk_record_prefetch(&records[last->record]);
    if (later->record != PK_NONE) {
        if (later->bytes.size)
            pk_record_prefetch_counts(&records[later->record]);
        pk_prefetch(records[later->record].data.sites);
    }
    if (next[AHEAD].record != PK_NONE)
        pk_record_prefetch_values(&records[next[AHEAD].record]);
}

static pk_error *add_all(struct adder *adder) {
    struct pk_counters *counters = &adder->profile->counters;
    add_counts(adder->additions, counters->records.items, adder->weight);
    const struct pk_addition *list = adder->additions->list.items;
    for (size_t i = 0, count = adder->additions->list.count; i < count; i++) {
        if (i + (size_t)3 * AHEAD < count)
            prefetch_additions(&list[i], counters->records.items);
        if (list[i].bytes.size)
            PK_TRY(add_decoded(adder, &list[i]));
        else
            PK_TRY_ALLOC(add_sites(adder, &counters->records.items[list[i].record]));
    }
    return NULL;
}

pk_error *pk_indexed_additions_apply(const struct pk_indexed_additions *additions,
                                     struct pk_shared_sum sum, const char *path, uint64_t weight) {
    struct adder adder = {additions, sum.profile, .weight = weight,
                          .decoder.version = additions->version};
    bool grows = additions->new_names.count;
    if (grows && path)
        PK_TRY_ALLOC(adder.path = pk_arena_string(&sum.profile->arena, pk_span_of(path)));
    if (grows)
        pthread_rwlock_wrlock(sum.lock);
    pk_error *error = add_all(&adder);
    if (grows)
        pthread_rwlock_unlock(sum.lock);
    pk_record_decoder_release(&adder.decoder);
    return error;
}

void pk_indexed_additions_release(struct pk_indexed_additions *additions) {
    PK_ARRAY_FREE(&additions->counts);
    pk_value_buffer_release(&additions->sites);
    PK_ARRAY_FREE(&additions->list);
    PK_ARRAY_FREE(&additions->new_names);
}
