#include "formats/instr/indexed_table.h"

#include "model/counters/edge_order.h"
#include "support/os/mapping.h"
#include "support/os/parallel.h"

enum { THREADS_FROM = 1 << 20, EVICT_EVERY = 4 << 20 };

struct walker {
    pk_batch_reader *read;
    void *arg;
    size_t fetched; /* the offset up to which the file is on its way to the cache */
    struct pk_record_decoder decoder;
    struct pk_indexed_batch batch;
};

static pk_error *read_batch(struct walker *walker) {
    struct pk_indexed_batch *batch = &walker->batch;
    pk_error *error = batch->count ? walker->read(walker->arg, batch, &walker->decoder) : NULL;
    batch->count = 0;
    return error;
}

/* The processor's own prefetching stops at each page. Steps of one size need no branch, and catch
 * up after a long entry. */
static void read_ahead(struct walker *walker, const struct pk_cursor *in) {
    enum { DISTANCE = 4096, STEP = 512 };
    if (pk_cursor_left(in) < DISTANCE + STEP)
        return;
    size_t at = (size_t)pk_cursor_offset(in);
    size_t from = PK_MAX(walker->fetched, at);
    from = PK_MIN(from, at + DISTANCE);
    pk_prefetch_span((struct pk_span){in->origin + from, STEP});
    walker->fetched = from + STEP;
}

static pk_error *read_entry(struct pk_cursor *in, uint64_t guid, void *arg) {
    struct walker *walker = arg;
    struct pk_indexed_batch *batch = &walker->batch;
    uint64_t name_size = pk_take_u64(in), body_size = pk_take_u64(in);
    struct pk_span text = pk_take_bytes(in, name_size);
    batch->bodies[batch->count] = pk_take_bytes(in, body_size);
    PK_TRY(pk_cursor_check(in, "a function entry"));
    read_ahead(walker, in);
    batch->keys[batch->count++] = (struct pk_name){text.data, text.size, guid};
    return batch->count < PK_INDEXED_BATCH ? NULL : read_batch(walker);
}

/* Leaves its findings in `pass`. */
static pk_error *walk_buckets(struct pk_indexed_pass *pass, size_t begin, size_t end,
                              uint64_t *seen) {
    struct walker walker = {pass->read, pass->arg, .decoder.version = pass->version,
                            .batch.origin = pass->in.origin};
    pk_error *error =
        pk_disk_table_read_buckets(&pass->table, begin, end, read_entry, &walker, seen);
    if (!error)
        error = read_batch(&walker);
    pass->evidence = walker.decoder.evidence;
    pass->record_count = walker.decoder.count;
    pk_record_decoder_release(&walker.decoder);
    return error;
}

static pk_error *walk(struct pk_indexed_pass *pass) {
    uint64_t seen = 0;
    PK_TRY(walk_buckets(pass, 0, pass->table.bucket_count, &seen));
    return pk_disk_table_check_count(&pass->table, seen);
}

void pk_indexed_judge_names(struct pk_indexed_pass *pass, const struct pk_indexed_batch *batch,
                            const struct pk_names *names, const pk_name_id *ids) {
    for (size_t i = 0; pass->judges_names && i < batch->count; i++)
        if (!ids || pk_edge_order_needs_name(pass->edge_order, names, ids[i]))
            pass->edge_order |=
                pk_edge_order_of_name((struct pk_span){batch->keys[i].text, batch->keys[i].length});
}

struct visit {
    pk_record_visitor *visit;
    void *arg;
};

static pk_error *visit_batch(void *arg, struct pk_indexed_batch *batch,
                             struct pk_record_decoder *decoder) {
    const struct visit *visit = arg;
    for (size_t i = 0; i < batch->count; i++)
        do {
            struct pk_span name = {batch->keys[i].text, batch->keys[i].length};
            PK_TRY(pk_indexed_batch_take(batch, i, decoder));
            PK_TRY_ALLOC(pk_record_decoder_fill(decoder));
            pk_error *error = visit->visit(visit->arg, name, &decoder->data);
            if (error)
                return pk_error_in_function(error, name);
        } while (batch->bodies[i].size);
    return NULL;
}

pk_error *pk_indexed_visit(const struct pk_indexed_pass *opened, size_t begin, size_t end,
                           pk_record_visitor *visit, void *arg, uint64_t *seen) {
    struct pk_indexed_pass pass = *opened;
    pass.read = visit_batch;
    pass.arg = &(struct visit){visit, arg};
    return walk_buckets(&pass, begin, end, seen);
}

/* Reads the names, the records, or both. */
struct filler {
    struct pk_indexed_pass pass; /* without a profile, it skips the records */
    struct pk_names *names;      /* NULL: each entry is taken to have the next new name */
    size_t entry_count;
    size_t evicted;
};

static pk_error *add_names(struct filler *filler, const struct pk_indexed_batch *batch,
                           pk_name_id *ids) {
    struct pk_indexed_pass *pass = &filler->pass;
    struct pk_names *names = filler->names;
    bool all_judged = pass->judges_names && names->judged == names->entries.count;
    PK_TRY_ALLOC(pk_names_add_all(names, batch->keys, batch->count, 0, ids));
    pk_indexed_judge_names(pass, batch, NULL, NULL);
    if (all_judged) {
        names->judged = names->entries.count;
        names->judged_orders |= pass->edge_order;
    }
    for (size_t i = 0; pass->audit && i < batch->count; i++)
        if (ids[i] == pass->stored_guids.count)
            PK_TRY_ALLOC(PK_ARRAY_PUSH(&pass->stored_guids, batch->keys[i].guid));
    return NULL;
}

static pk_error *fill_batch(void *arg, struct pk_indexed_batch *batch,
                            struct pk_record_decoder *decoder) {
    struct filler *filler = arg;
    pk_profile *profile = filler->pass.profile;
    pk_name_id ids[PK_INDEXED_BATCH];
    for (size_t i = 0; i < batch->count; i++)
        ids[i] = (pk_name_id)filler->entry_count++;
    if (filler->names)
        PK_TRY(add_names(filler, batch, ids));
    for (size_t i = 0; profile && i < batch->count; i++)
        do {
            PK_TRY(pk_indexed_batch_take(batch, i, decoder));
            PK_TRY_ALLOC(pk_record_decoder_fill(decoder));
            struct pk_record record = {decoder->data, ids[i], .origin = profile->meta.origin};
            PK_TRY(pk_counters_add_record(profile, &record, 1));
        } while (batch->bodies[i].size);
    /* A pass that takes both names and records is the last to need the bytes. */
    size_t offset = (size_t)(batch->keys[0].text - batch->origin);
    if (filler->pass.mapping && profile && filler->names &&
        offset - filler->evicted >= EVICT_EVERY) {
        pk_mapping_evict(filler->pass.mapping, filler->evicted, offset);
        filler->evicted = offset;
    }
    return NULL;
}

static pk_error *fill(void *fillers, size_t index) {
    struct filler *filler = (struct filler *)fillers + index;
    struct pk_indexed_pass *pass = &filler->pass;
    size_t entries = (size_t)pass->table.item_count;
    PK_TRY_ALLOC((!filler->names || pk_names_reserve(filler->names, entries)) &&
                 (!pass->profile || pk_counters_reserve(&pass->profile->counters, entries)));
    pass->read = fill_batch;
    pass->arg = filler;
    return walk(pass);
}

/* In an empty profile each entry gets the next name, so one thread can add the records while
 * another adds the names. If a name turns out to repeat, the records are read again. */
static pk_error *fill_in_halves(struct pk_indexed_pass *pass, unsigned threads, bool *done) {
    pk_profile *profile = pass->profile;
    struct pk_names names = {0};
    struct filler halves[] = {{*pass}, {*pass, &names}};
    struct filler *records = &halves[0], *keys = &halves[1];
    keys->pass.profile = NULL;
    pk_error *error = pk_parallel_tasks(threads, 2, fill, halves);
    pk_names_release(&profile->names);
    profile->names = names;
    *done = error || names.entries.count == records->entry_count;
    if (*done) {
        *pass = records->pass;
        pass->edge_order = keys->pass.edge_order;
    } else {
        pk_counters_forget_records(&profile->counters);
    }
    pass->stored_guids = keys->pass.stored_guids;
    return error;
}

pk_error *pk_indexed_pass_run(struct pk_indexed_pass *pass, unsigned threads) {
    pk_profile *profile = pass->profile;
    if (!profile)
        return walk(pass);
    bool done = false;
    if (!profile->names.entries.count && pk_cursor_left(&pass->table.chains) >= THREADS_FROM &&
        pk_thread_count(threads) > 1)
        PK_TRY(fill_in_halves(pass, threads, &done));
    if (done)
        return NULL;
    struct filler whole = {*pass, &profile->names};
    pk_error *error = fill(&whole, 0);
    *pass = whole.pass;
    return error;
}
