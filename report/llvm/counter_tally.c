#include "report/llvm/counter_tally.h"

#include "support/os/parallel.h"

enum { LEAST_RECORDS_OF_CHUNK = 4096, CHUNKS_OF_THREAD = 8 };

/* What one task gathers, from consecutive places. */
struct chunk {
    const struct pk_counter_listing *listing;
    size_t begin, end;
    uint64_t entries;
    struct pk_counter_tally tally;
    struct pk_summary_builder builder;
};

struct pk_counter_listing pk_counter_listing_of(const pk_profile *profile,
                                                const struct pk_indexed_pass *file,
                                                const struct pk_llvm_show_options *options) {
    size_t records = file ? (size_t)file->table.item_count : profile->counters.records.count;
    unsigned flags = profile->counters.flags;
    /* The hash alone says whether an IR record is context-sensitive, whatever the header says. */
    if (flags & PK_IR_LEVEL)
        flags |= PK_CONTEXT_SENSITIVE;
    return (struct pk_counter_listing){.profile = profile,
                                       .file = file,
                                       .options = options,
                                       .record_count = records,
                                       .place_count = file ? file->table.bucket_count : records,
                                       .flags = flags,
                                       .shows_kind = {[PK_INDIRECT_CALL] = options->call_targets,
                                                      [PK_MEMOP_SIZE] = options->memop_sizes,
                                                      [PK_VTABLE] = options->vtables}};
}

pk_error *pk_listing_visit(const struct pk_counter_listing *listing, size_t begin, size_t end,
                           pk_record_visitor *visit, void *arg, uint64_t *seen) {
    if (listing->file)
        return pk_indexed_visit(listing->file, begin, end, visit, arg, seen);
    for (size_t id = begin; id < end; id++) {
        const struct pk_record *record = &listing->profile->counters.records.items[id];
        PK_TRY(visit(arg, pk_name_text(&listing->profile->names, record->name), &record->data));
    }
    return NULL;
}

static bool add_hot(struct pk_counter_tally *tally, uint64_t key, struct pk_span name) {
    return PK_ARRAY_PUSH(&tally->hottest, (struct pk_keyed){key, tally->names.count}) &&
           PK_ARRAY_PUSH(&tally->names, name);
}

static pk_error *add_record(void *arg, struct pk_span name, const struct pk_record_data *data) {
    struct chunk *chunk = arg;
    const struct pk_counter_listing *listing = chunk->listing;
    const struct pk_llvm_show_options *options = listing->options;
    struct pk_counter_tally *tally = &chunk->tally;
    if (data->counter_count && !pk_record_is_pseudo(data) &&
        pk_record_is_cs(listing->flags, data) ==
            ((listing->flags & PK_IR_LEVEL) && options->context_sensitive))
        pk_summary_add_function(&chunk->builder, data->counts, data->counter_count);
    enum pk_treatment treatment = pk_treatment_of(listing, name, data);
    tally->below_cutoff += treatment == PK_LIST_BELOW_CUTOFF;
    tally->shown += treatment == PK_LIST_PSEUDO || treatment == PK_LIST_IN_FULL;
    if (treatment >= PK_LIST_IF_HOT && (options->top || options->hot_functions))
        PK_TRY_ALLOC(add_hot(tally, ~pk_largest_count(data), name));
    for (unsigned kind = 0; treatment == PK_LIST_IN_FULL && kind < PK_VALUE_KIND_COUNT; kind++)
        if (listing->shows_kind[kind])
            PK_TRY_ALLOC(pk_count_sites(data, kind, &tally->statistics[kind]));
    return NULL;
}

static pk_error *tally_chunk(void *chunks, size_t index) {
    struct chunk *chunk = (struct chunk *)chunks + index;
    return pk_listing_visit(chunk->listing, chunk->begin, chunk->end, add_record, chunk,
                            &chunk->entries);
}

/* Releases `later`, even when memory runs out. */
static bool absorb(struct chunk *first, struct chunk *later) {
    struct pk_counter_tally *sum = &first->tally, *part = &later->tally;
    first->entries += later->entries;
    pk_summary_absorb(&first->builder, &later->builder);
    sum->shown += part->shown;
    sum->below_cutoff += part->below_cutoff;
    bool sound = true;
    for (size_t i = 0; sound && i < part->names.count; i++)
        sound = add_hot(sum, part->hottest.items[i].key, part->names.items[i]);
    for (unsigned kind = 0; sound && kind < PK_VALUE_KIND_COUNT; kind++)
        sound = pk_add_site_statistics(&sum->statistics[kind], &part->statistics[kind]);
    pk_counter_tally_release(part);
    return sound;
}

pk_error *pk_tally_counters(const struct pk_counter_listing *listing,
                            struct pk_counter_tally *tally) {
    const struct pk_llvm_show_options *options = listing->options;
    size_t most = (size_t)CHUNKS_OF_THREAD * pk_thread_count(options->read->threads);
    size_t wanted = PK_MIN(listing->record_count / LEAST_RECORDS_OF_CHUNK, listing->place_count);
    size_t count = PK_MIN(wanted, most);
    if (!count)
        count = 1;
    size_t places = listing->place_count / count;
    *tally = (struct pk_counter_tally){0};
    struct chunk *chunks = pk_allocate_zeroed(count, sizeof *chunks);
    PK_TRY_ALLOC(chunks);
    for (size_t i = 0; i < count; i++) {
        chunks[i].listing = listing;
        chunks[i].begin = i * places;
        chunks[i].end = i + 1 < count ? (i + 1) * places : listing->place_count;
        chunks[i].builder.without_cutoffs = !options->detailed_summary && !options->hot_functions;
    }
    pk_error *error = pk_parallel_tasks(options->read->threads, count, tally_chunk, chunks);
    for (size_t i = 1; i < count; i++)
        chunks->builder.out_of_memory |= !absorb(chunks, &chunks[i]);
    if (!error && listing->file)
        error = pk_disk_table_check_count(&listing->file->table, chunks->entries);
    *tally = chunks->tally;
    if (!error)
        error =
            pk_summary_finish_at(&chunks->builder, options->cutoff_count ? options->cutoffs : NULL,
                                 options->cutoff_count, &tally->summary);
    PK_ARRAY_FREE(&chunks->builder.large);
    free(chunks);
    return error;
}

void pk_counter_tally_release(struct pk_counter_tally *tally) {
    PK_ARRAY_FREE(&tally->hottest);
    PK_ARRAY_FREE(&tally->names);
    for (unsigned kind = 0; kind < PK_VALUE_KIND_COUNT; kind++)
        PK_ARRAY_FREE(&tally->statistics[kind].by_size);
}
