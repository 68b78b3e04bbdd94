/* Every offset is computed before the first byte is written, so the output can be a pipe. */
#include "formats/disk_table.h"
#include "formats/heap/section.h"
#include "formats/instr/hash_order.h"
#include "formats/instr/value_data.h"
#include "model/counters/edge_order.h"
#include "support/os/parallel.h"
#include "support/sort.h"

enum { WORD = sizeof(uint64_t), USUAL_SUMMARY_SIZE = 448, THREADS_FROM = 4096, AHEAD = 4 };

struct entry {
    pk_name_id name;
    uint32_t first_record;
    uint32_t start, end; /* in `order` */
};

struct writer {
    const pk_profile *profile;
    const struct pk_writing *writing;
    unsigned flags;
    uint32_t *order;            /* record numbers, by name */
    struct pk_keyed *sizes;     /* for each record, its name and its size */
    struct entry *entries;      /* for each name */
    struct pk_disk_item *items; /* for each name */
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
    if (position + (size_t)3 * AHEAD >= writer->table.item_count)
        return;
    const uint32_t *items = writer->table.order + position;
    const pk_profile *profile = writer->profile;
    const struct entry *later = &writer->entries[items[(size_t)2 * AHEAD]],
                       *soon = &writer->entries[items[AHEAD]];
    const struct pk_record *records = profile->counters.records.items;
    pk_prefetch(&writer->entries[items[(size_t)3 * AHEAD]]);
    pk_prefetch(&writer->items[items[(size_t)3 * AHEAD]]);
    pk_prefetch(&profile->names.entries.items[later->name]);
    pk_record_prefetch(&records[later->first_record]);
    pk_prefetch_span(pk_name_text(&profile->names, soon->name));
    pk_record_prefetch_counts(&records[soon->first_record]);
}

static void put_entry(struct pk_sink *out, const struct pk_disk_table *table, size_t position,
                      void *arg) {
    const struct writer *writer = arg;
    prefetch_entries(writer, position);
    const struct pk_disk_item *item = &table->items[table->order[position]];
    const struct entry *entry = &writer->entries[table->order[position]];
    struct pk_span name = pk_name_text(&writer->profile->names, entry->name);
    pk_put_u64(out, item->hash);
    pk_put_u64(out, name.size);
    pk_put_u64(out, item->size - (uint64_t)3 * WORD - name.size);
    pk_put_span(out, name);
    const struct pk_record *records = writer->profile->counters.records.items;
    put_record(out, writer->writing, &records[entry->first_record].data);
    for (size_t i = entry->start + 1; i < entry->end; i++)
        put_record(out, writer->writing, &records[writer->order[i]].data);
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

static void measure_records(void *arg, size_t begin, size_t end) {
    struct writer *writer = arg;
    for (size_t id = begin; id < end; id++) {
        const struct pk_record *record = &writer->profile->counters.records.items[id];
        writer->sizes[id] =
            (struct pk_keyed){record->name, record_size(writer->writing, &record->data)};
    }
}

static pk_error *plan_table(struct writer *writer) {
    const struct pk_names *names = &writer->profile->names;
    size_t count = writer->profile->counters.records.count, items = 0;
    uint32_t *order = writer->order;
    const struct pk_keyed *sizes = writer->sizes;
    for (uint32_t start = 0, end = 0; start < count; start = end, items++) {
        pk_prefetch(&sizes[order[PK_MIN(start + (size_t)4 * AHEAD, count - 1)]]);
        pk_prefetch(
            &names->entries.items[sizes[order[PK_MIN(start + (size_t)2 * AHEAD, count - 1)]].key]);
        pk_name_id name = (pk_name_id)sizes[order[start]].key;
        uint64_t size = (uint64_t)3 * WORD + pk_name_text(names, name).size;
        for (; end < count && sizes[order[end]].key == name; end++)
            size += sizes[order[end]].value;
        pk_order_like_llvm(writer->profile->counters.records.items, order + start, end - start,
                           writer->writing->version);
        writer->entries[items] = (struct entry){name, order[start], start, end};
        writer->items[items] = (struct pk_disk_item){pk_name_guid(names, name), size};
    }
    return pk_disk_table_plan(&writer->table, writer->items, items,
                              header_size(writer->writing->version) +
                                  summary_count(writer) * USUAL_SUMMARY_SIZE);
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

static pk_error *prepare(void *arg, size_t task) {
    struct writer *writer = arg;
    if (task == 0)
        return plan_table(writer);
    if (task == 1)
        writer->order_mark = order_mark(writer->profile, writer->writing);
    return pk_counters_summarize(writer->profile, task == 1 ? PK_SUMMARY_MAIN : PK_SUMMARY_CS, NULL,
                                 0, &writer->summaries[task - 1]);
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
    bool large = count >= THREADS_FROM;
    PK_TRY(pk_counters_by_name(writer->profile, large ? writing->options->threads : 1,
                               &writer->order));
    writer->sizes = pk_allocate(count, sizeof *writer->sizes);
    writer->entries = pk_allocate(count, sizeof *writer->entries);
    writer->items = pk_allocate(count, sizeof *writer->items);
    PK_TRY_ALLOC(writer->sizes && writer->entries && writer->items);
    pk_parallel_ranges(writing->options->threads, count, THREADS_FROM, measure_records, writer);
    PK_TRY(pk_parallel_tasks(large ? writing->options->threads : 1, 1 + summary_count(writer),
                             prepare, writer));
    PK_TRY(build_tail(writer));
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
    free(writer.order);
    free(writer.sizes);
    free(writer.entries);
    free(writer.items);
    pk_disk_table_release(&writer.table);
    pk_sink_release(&writer.tail);
    return error;
}
