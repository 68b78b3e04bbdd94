/* Every offset is computed before the first byte is written, so the output can be a pipe. */
#include "formats/disk_table.h"
#include "formats/heap/section.h"
#include "formats/instr/hash_order.h"
#include "formats/instr/value_data.h"
#include "model/counters/edge_order.h"
#include "support/os/parallel.h"

enum { WORD = sizeof(uint64_t), USUAL_SUMMARY_SIZE = 448, THREADS_FROM = 4096, AHEAD = 6 };
enum { BUCKETS_PER_TASK = 16384 };

/* The records of one name. */
struct body {
    uint64_t size; /* 0 if there are none */
    uint32_t first_record;
    bool has_more;
};

struct writer {
    const pk_profile *profile;
    const struct pk_writing *writing;
    unsigned flags;
    struct body *bodies;   /* for each name */
    uint32_t *next_record; /* for each record, the next of its name, or PK_NONE */
    size_t entry_count;
    bool *goes_behind; /* for each name, its end of its chain; NULL if `inserted` is sorted */
    /* For each entry: */
    pk_name_id *inserted; /* as they go into the table */
    struct pk_disk_item *items;
    pk_name_id *written; /* in file order */
    struct pk_disk_table table;
    struct pk_summary summaries[2];
    struct pk_sink tail; /* all that follows the table */
    uint64_t order_mark, heap, binary_ids, vtable_names, traces;
};

static uint64_t padded(uint64_t size) {
    return size + pk_padding_to_8(size);
}

static uint64_t record_size(const struct pk_writing *writing, const struct pk_record_data *data) {
    uint64_t words = 2 + (uint64_t)data->counter_count, bytes = 0;
    if (writing->version >= PK_INDEXED_PACKED_BITMAPS) {
        words += 2;
        bytes = padded(data->bitmap_size) + padded(data->uniformity_size);
    } else if (writing->version >= PK_INDEXED_BITMAPS) {
        words += 1 + (uint64_t)data->bitmap_size;
    }
    return words * WORD + bytes + pk_value_data_size(data, writing->keeps);
}

static void put_packed(struct pk_sink *out, const uint8_t *bytes, size_t size) {
    pk_put_u64(out, size);
    pk_put_bytes(out, bytes, size);
    pk_put_repeated(out, 0, pk_padding_to_8(size));
}

static void put_record(struct pk_sink *out, const struct pk_writing *writing,
                       const struct pk_record_data *data) {
    pk_put_u64(out, data->hash);
    pk_put_u64(out, data->counter_count);
    pk_put_u64s(out, data->counts, data->counter_count);
    if (writing->version >= PK_INDEXED_PACKED_BITMAPS) {
        put_packed(out, data->bitmap, data->bitmap_size);
        put_packed(out, data->uniformity, data->uniformity_size);
    } else if (writing->version >= PK_INDEXED_BITMAPS) {
        pk_put_u64(out, data->bitmap_size);
        for (size_t i = 0; i < data->bitmap_size; i++)
            pk_put_u64(out, data->bitmap[i]);
    }
    pk_value_data_write(data, writing->keeps, NULL, NULL, out);
}

/* Hash order is random order in memory, so each link of the chain is fetched a step ahead. */
static void prefetch_entries(const struct writer *writer, size_t position) {
    if (position + (size_t)4 * AHEAD >= writer->entry_count)
        return;
    const pk_name_id *names = writer->written + position;
    const pk_profile *profile = writer->profile;
    const struct pk_record *records = profile->counters.records.items;
    pk_prefetch(&writer->bodies[names[(size_t)4 * AHEAD]]);
    pk_prefetch(&profile->names.entries.items[names[(size_t)4 * AHEAD]]);
    pk_record_prefetch(&records[writer->bodies[names[(size_t)3 * AHEAD]].first_record]);
    pk_prefetch_span(pk_name_text(&profile->names, names[(size_t)3 * AHEAD]));
    const struct pk_record *later = &records[writer->bodies[names[(size_t)2 * AHEAD]].first_record];
    pk_record_prefetch_counts(later);
    pk_prefetch(later->data.sites ? (const void *)later->data.sites : later);
    pk_record_prefetch_values(&records[writer->bodies[names[AHEAD]].first_record]);
}

static void put_entry(struct pk_sink *out, const struct pk_disk_table *table, size_t position,
                      void *arg) {
    (void)table;
    const struct writer *writer = arg;
    prefetch_entries(writer, position);
    struct pk_name name = pk_name_of(&writer->profile->names, writer->written[position]);
    const struct body *body = &writer->bodies[writer->written[position]];
    pk_put_u64(out, name.guid);
    pk_put_u64(out, name.length);
    pk_put_u64(out, body->size);
    pk_put_bytes(out, name.text, name.length);
    for (uint32_t id = body->first_record; id != PK_NONE;
         id = body->has_more ? writer->next_record[id] : PK_NONE)
        put_record(out, writer->writing, &writer->profile->counters.records.items[id].data);
}

static size_t header_size(unsigned version) {
    size_t words = 5;
    words += version >= PK_INDEXED_HEAP;
    words += version >= PK_INDEXED_BINARY_IDS;
    words += version >= PK_INDEXED_TRACES;
    words += version >= PK_INDEXED_VTABLES;
    return words * WORD;
}

static size_t summary_count(const struct writer *writer) {
    return (writer->flags & PK_CONTEXT_SENSITIVE) ? 2 : 1;
}

/* Lists and measures the records of each name. */
static void gather_bodies(struct writer *writer) {
    const struct pk_record *records = writer->profile->counters.records.items;
    for (uint32_t id = (uint32_t)writer->profile->counters.records.count; id-- > 0;) {
        struct body *body = &writer->bodies[records[id].name];
        body->has_more = body->size > 0;
        writer->next_record[id] = body->has_more ? body->first_record : PK_NONE;
        body->first_record = id;
        body->size += record_size(writer->writing, &records[id].data);
    }
    for (size_t name = 0; name < writer->profile->names.entries.count; name++)
        if (writer->bodies[name].has_more)
            pk_order_like_llvm(records, &writer->bodies[name].first_record, writer->next_record,
                               writer->writing->version);
}

/* LLVM inserts the names in sorted order. Once a table has doubled, little of that order shows. It
 * is then planned in any order, and each chain is put right afterwards. */
static pk_error *list_names(struct writer *writer) {
    const pk_profile *profile = writer->profile;
    size_t doublings[PK_MOST_DOUBLINGS];
    for (pk_name_id name = 0; name < profile->names.entries.count; name++)
        if (pk_counters_first_of_name(&profile->counters, name) != PK_NONE)
            writer->inserted[writer->entry_count++] = name;
    if (pk_disk_table_doublings(writer->entry_count, doublings))
        PK_TRY_ALLOC(writer->goes_behind = pk_allocate(profile->names.entries.count, sizeof(bool)));
    else
        PK_TRY_ALLOC(pk_names_sort(&profile->names, writer->inserted, writer->entry_count, 1));
    return NULL;
}

/* For that it is enough to know between which doublings each name would be inserted. */
static pk_error *find_chain_ends(struct writer *writer) {
    size_t count = writer->entry_count, cuts[PK_MOST_DOUBLINGS];
    size_t doublings = pk_disk_table_doublings(count, cuts);
    pk_name_id *names = pk_allocate(count, sizeof *names);
    bool sound = names && pk_names_partition(&writer->profile->names,
                                             memcpy(names, writer->inserted, count * sizeof *names),
                                             count, cuts, doublings);
    for (size_t i = 0, past = 0; sound && i < count; i++) {
        past += past < doublings && i == cuts[past];
        writer->goes_behind[names[i]] = (doublings - past) % 2;
    }
    free(names);
    return sound ? NULL : pk_error_no_memory();
}

/* `inserted` is free by now, and serves as room for sorting. */
static bool sort_chain(struct writer *writer, size_t start, size_t end) {
    pk_name_id *names = writer->inserted + start;
    size_t count = end - start;
    memcpy(names, writer->written + start, count * sizeof *names);
    if (!pk_names_sort(&writer->profile->names, names, count, 1))
        return false;
    while (count--)
        writer->written[writer->goes_behind[names[count]] ? --end : start++] = names[count];
    return true;
}

static pk_error *sort_chains(void *arg, size_t task) {
    struct writer *writer = arg;
    const uint32_t *starts = writer->table.bucket_starts;
    const struct pk_name *names = writer->profile->names.entries.items;
    size_t bucket = task * BUCKETS_PER_TASK;
    size_t end = PK_MIN(bucket + BUCKETS_PER_TASK, writer->table.bucket_count);
    for (size_t fetched = starts[bucket], last = (size_t)starts[end] - 1; bucket < end; bucket++) {
        if (starts[bucket + 1] - starts[bucket] < 2)
            continue;
        for (; fetched < starts[bucket] + (size_t)8 * AHEAD; fetched++) {
            pk_prefetch(&names[writer->written[PK_MIN(fetched + (size_t)8 * AHEAD, last)]]);
            pk_prefetch(names[writer->written[PK_MIN(fetched, last)]].text);
        }
        PK_TRY_ALLOC(sort_chain(writer, starts[bucket], starts[bucket + 1]));
    }
    return NULL;
}

static pk_error *plan_table(struct writer *writer) {
    gather_bodies(writer);
    for (size_t i = 0; i < writer->entry_count; i++) {
        struct pk_name name = pk_name_of(&writer->profile->names, writer->inserted[i]);
        writer->items[i] = (struct pk_disk_item){
            name.guid, (uint64_t)3 * WORD + name.length + writer->bodies[writer->inserted[i]].size};
    }
    PK_TRY(pk_disk_table_plan(&writer->table, writer->items, writer->entry_count,
                              header_size(writer->writing->version) +
                                  summary_count(writer) * USUAL_SUMMARY_SIZE));
    for (size_t i = 0; i < writer->entry_count; i++)
        writer->written[i] = writer->inserted[writer->table.order[i]];
    return NULL;
}

/* 0 if a reader will find the right edge order without it. */
static uint64_t order_mark(const pk_profile *profile, const struct pk_writing *writing) {
    if (!(profile->counters.flags & PK_IR_LEVEL) || !profile->counters.records.count)
        return 0;
    enum pk_edge_order order = pk_counters_edge_order(profile);
    /* A stated target stands, unless the counts are known to belong to another. */
    if ((writing->options->llvm || writing->options->version) &&
        (!order || !pk_counters_have_edges(profile)))
        return 0;
    struct pk_producer label = {.indexed_version = writing->version};
    if (order == pk_edge_order_from_evidence(&label, pk_edge_order_of_names(profile)))
        return 0;
    return PK_INDEXED_ORDER_MARK | (uint64_t)order << PK_INDEXED_ORDER_SHIFT;
}

/* These do not depend on each other. The longest come first. */
enum { PLAN_TABLE, FIND_CHAIN_ENDS, SUMMARIZE, SUMMARIZE_CS, MARK_ORDER, PREPARATIONS };

static pk_error *prepare(void *arg, size_t task) {
    struct writer *writer = arg;
    switch (task) {
    case PLAN_TABLE:
        return plan_table(writer);
    case FIND_CHAIN_ENDS:
        return writer->goes_behind ? find_chain_ends(writer) : NULL;
    case MARK_ORDER:
        writer->order_mark = order_mark(writer->profile, writer->writing);
        return NULL;
    default:
        if (task - SUMMARIZE >= summary_count(writer))
            return NULL;
        return pk_counters_summarize(writer->profile,
                                     task == SUMMARIZE ? PK_SUMMARY_MAIN : PK_SUMMARY_CS, NULL, 0,
                                     &writer->summaries[task - SUMMARIZE]);
    }
}

/* Fills in the size that a section starts with. */
static void end_sized_section(struct pk_sink *tail, uint64_t start) {
    uint64_t size = pk_sink_offset(tail) - start - WORD;
    if (!tail->error)
        pk_store_u64(tail->data + (start - tail->drained), size, PK_LITTLE_ENDIAN);
    pk_put_repeated(tail, 0, pk_padding_to_8(size));
}

static void put_traces(struct pk_sink *out, const struct pk_counters *counters) {
    pk_put_u64(out, counters->traces.count);
    pk_put_u64(out, counters->trace_stream_size);
    for (size_t i = 0; i < counters->traces.count; i++) {
        const struct pk_trace *trace = &counters->traces.items[i];
        pk_put_u64(out, trace->weight);
        pk_put_u64(out, trace->length);
        pk_put_u64s(out, trace->guids, trace->length);
    }
}

static pk_error *build_tail(struct writer *writer) {
    const pk_profile *profile = writer->profile;
    const struct pk_writing *writing = writer->writing;
    struct pk_sink *tail = &writer->tail;
    tail->drained = writer->table.end_offset;
    if ((profile->kinds & PK_HEAP) && writing->version >= PK_INDEXED_HEAP)
        PK_TRY(pk_heap_section_write(profile, writing, tail));
    writer->heap = tail->used ? writer->table.end_offset : 0;
    writer->flags |= tail->used ? PK_FLAG_HEAP : 0;
    if (writing->version >= PK_INDEXED_BINARY_IDS) {
        writer->binary_ids = pk_sink_offset(tail);
        pk_put_u64(tail, 0);
        PK_TRY(pk_binary_ids_write(profile, true, tail));
        end_sized_section(tail, writer->binary_ids);
    }
    if (writing->version >= PK_INDEXED_VTABLES) {
        writer->vtable_names = pk_sink_offset(tail);
        pk_put_u64(tail, 0);
        if (writing->keeps & PK_USES_VTABLE_NAMES)
            PK_TRY(pk_vtable_names_write(profile, tail));
        end_sized_section(tail, writer->vtable_names);
    }
    if (writer->flags & PK_TEMPORAL) {
        writer->traces = pk_sink_offset(tail);
        put_traces(tail, &profile->counters);
    }
    return pk_sink_finish(tail);
}

static void put_summary(struct pk_sink *out, const struct pk_summary *summary) {
    const uint64_t fields[] = {summary->functions,          summary->counts,
                               summary->max_function_count, summary->max_count,
                               summary->max_internal_count, summary->total};
    pk_put_u64(out, PK_COUNT_OF(fields));
    pk_put_u64(out, summary->cutoff_count);
    pk_put_u64s(out, fields, PK_COUNT_OF(fields));
    for (size_t i = 0; i < summary->cutoff_count; i++) {
        pk_put_u64(out, summary->cutoffs[i].per_million);
        pk_put_u64(out, summary->cutoffs[i].min_count);
        pk_put_u64(out, summary->cutoffs[i].count);
    }
}

static pk_error *write_file(struct writer *writer, struct pk_sink *out) {
    const struct pk_writing *writing = writer->writing;
    size_t count = writer->profile->counters.records.count;
    unsigned threads = count >= THREADS_FROM ? writing->options->threads : 1;
    writer->bodies =
        pk_allocate_zeroed(writer->profile->names.entries.count, sizeof *writer->bodies);
    writer->next_record = pk_allocate(count, sizeof *writer->next_record);
    writer->inserted = pk_allocate(count, sizeof *writer->inserted);
    writer->items = pk_allocate(count, sizeof *writer->items);
    writer->written = pk_allocate(count, sizeof *writer->written);
    PK_TRY_ALLOC(writer->bodies && writer->next_record && writer->inserted && writer->items &&
                 writer->written);
    PK_TRY(list_names(writer));
    PK_TRY(pk_parallel_tasks(threads, PREPARATIONS, prepare, writer));
    if (writer->goes_behind)
        PK_TRY(pk_parallel_tasks(threads, (writer->table.bucket_count - 1) / BUCKETS_PER_TASK + 1,
                                 sort_chains, writer));
    PK_TRY(build_tail(writer));
    pk_sink_expect(out, pk_sink_offset(&writer->tail));
    const uint64_t header[] = {
        PK_INDEXED_MAGIC,           writing->version | (uint64_t)writer->flags << PK_FLAGS_SHIFT,
        writer->order_mark,         0,
        writer->table.table_offset, writer->heap,
        writer->binary_ids,         writer->traces,
        writer->vtable_names};
    pk_put_u64s(out, header, header_size(writing->version) / WORD);
    for (size_t i = 0; i < summary_count(writer); i++)
        put_summary(out, &writer->summaries[i]);
    writer->table.threads = writing->options->threads;
    pk_disk_table_write(&writer->table, put_entry, writer, out);
    pk_put_span(out, pk_sink_bytes(&writer->tail));
    return NULL;
}

pk_error *pk_indexed_write(const pk_profile *profile, const struct pk_writing *writing,
                           struct pk_sink *out) {
    struct writer writer = {profile, writing, pk_flags_to_write(profile, writing)};
    pk_error *error = write_file(&writer, out);
    free(writer.bodies);
    free(writer.goes_behind);
    free(writer.next_record);
    free(writer.inserted);
    free(writer.items);
    free(writer.written);
    pk_disk_table_release(&writer.table);
    pk_sink_release(&writer.tail);
    return error;
}
