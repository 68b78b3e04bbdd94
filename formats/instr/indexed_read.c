#include "formats/disk_table.h"
#include "formats/heap/section.h"
#include "formats/instr/value_data.h"
#include "formats/name_chunks.h"
#include "model/hash_evidence.h"

#include <inttypes.h>

enum { SUMMARY_FIELDS = 6, WORD = sizeof(uint64_t), BATCH = 64 };

struct header {
    unsigned flags;
    uint64_t table, heap, binary_ids, traces, vtable_names;
    size_t summary_count;
    struct pk_summary summaries[2]; /* the second is of the context-sensitive records */
};

struct reader {
    const struct pk_reading *reading;
    pk_profile *profile;
    bool checks_only; /* the records go nowhere */
    uint64_t weight;
    const char *origin;
    unsigned version;
    size_t record_count;
    struct pk_hash_evidence evidence;
    /* Entries wait here, so that their names can be added together. */
    size_t waiting;
    struct pk_name names[BATCH];
    struct pk_cursor records[BATCH];
    PK_ARRAY(uint64_t) words;
    PK_ARRAY(uint8_t) bitmap;
    struct pk_value_buffer values;
    PK_ARRAY(uint64_t) stored_guids; /* for each name, under `audit` */
};

static pk_error *read_header(struct pk_cursor *in, unsigned *version, struct header *header) {
    if (pk_take_u64(in) != PK_INDEXED_MAGIC && !pk_cursor_failed(in))
        return pk_error_at_offset(PK_ERROR_UNRECOGNIZED, 0, "not an indexed profile");
    PK_TRY(pk_take_version_word(in, "indexed", 1, PK_INDEXED_NEWEST, version, &header->flags));
    pk_take_u64(in);
    uint64_t hash_type = pk_take_u64(in);
    header->table = pk_take_u64(in);
    header->heap = *version >= PK_INDEXED_HEAP ? pk_take_u64(in) : 0;
    header->binary_ids = *version >= PK_INDEXED_BINARY_IDS ? pk_take_u64(in) : 0;
    header->traces = *version >= PK_INDEXED_TRACES ? pk_take_u64(in) : 0;
    header->vtable_names = *version >= PK_INDEXED_VTABLES ? pk_take_u64(in) : 0;
    PK_TRY(pk_cursor_check(in, "the header"));
    if (hash_type)
        return pk_error_at_offset(PK_ERROR_VERSION, 24, "hash type %" PRIu64 " is not MD5",
                                  hash_type);
    return NULL;
}

static pk_error *read_summary(struct pk_cursor *in, struct pk_summary *summary) {
    uint64_t field_count = pk_take_u64(in), cutoff_count = pk_take_u64(in);
    struct pk_cursor fields = pk_take_section(in, pk_saturating_multiply(field_count, WORD));
    struct pk_cursor cutoffs =
        pk_take_section(in, pk_saturating_multiply(cutoff_count, sizeof(struct pk_cutoff)));
    uint64_t *const order[SUMMARY_FIELDS] = {&summary->functions,          &summary->counts,
                                             &summary->max_function_count, &summary->max_count,
                                             &summary->max_internal_count, &summary->total};
    for (size_t i = 0; i < SUMMARY_FIELDS; i++)
        *order[i] = pk_take_u64(&fields);
    summary->cutoff_count = (size_t)PK_MIN(cutoff_count, PK_MAX_CUTOFFS);
    for (size_t i = 0; i < summary->cutoff_count; i++) {
        summary->cutoffs[i].per_million = pk_take_u64(&cutoffs);
        summary->cutoffs[i].min_count = pk_take_u64(&cutoffs);
        summary->cutoffs[i].count = pk_take_u64(&cutoffs);
    }
    return pk_cursor_check(in, "the summary");
}

/* Into `reader->words`. */
static pk_error *take_words(struct reader *reader, struct pk_cursor *in, uint64_t stated,
                            bool wanted) {
    size_t count = pk_cursor_admit(in, stated, WORD);
    const char *bytes = pk_take_array(in, count, WORD).data;
    reader->words.count = 0;
    PK_TRY_ALLOC(count <= UINT32_MAX && PK_ARRAY_RESERVE(&reader->words, count));
    uint64_t *words = reader->words.items;
    for (size_t i = 0; wanted && i < count; i++)
        words[i] = pk_load_u64(bytes + i * WORD, PK_LITTLE_ENDIAN);
    reader->words.count = count;
    return NULL;
}

static uint8_t *take_packed(struct pk_cursor *in, uint32_t *size) {
    struct pk_span bytes = pk_take_bytes(in, pk_take_u64(in));
    pk_take_bytes(in, pk_padding_to_8(bytes.size));
    *size = (uint32_t)bytes.size;
    return (uint8_t *)bytes.data;
}

static pk_error *take_bitmaps(struct reader *reader, struct pk_cursor *in,
                              struct pk_record_data *data) {
    if (reader->version >= PK_INDEXED_PACKED_BITMAPS) {
        data->bitmap = take_packed(in, &data->bitmap_size);
        data->uniformity = take_packed(in, &data->uniformity_size);
    } else if (reader->version >= PK_INDEXED_BITMAPS) {
        size_t size = pk_cursor_admit(in, pk_take_u64(in), WORD);
        PK_TRY_ALLOC(PK_ARRAY_RESERVE(&reader->bitmap, size));
        for (size_t i = 0; i < size; i++)
            reader->bitmap.items[i] = (uint8_t)pk_take_u64(in);
        data->bitmap = reader->bitmap.items;
        data->bitmap_size = (uint32_t)size;
    }
    return NULL;
}

static pk_error *read_record(struct reader *reader, struct pk_cursor *in, pk_name_id name) {
    uint64_t offset = pk_cursor_offset(in);
    struct pk_record record = {.name = name, .origin = reader->origin};
    struct pk_record_data *data = &record.data;
    data->hash = pk_take_u64(in);
    PK_TRY(take_words(reader, in,
                      reader->version >= PK_INDEXED_COUNTER_COUNT ? pk_take_u64(in)
                                                                  : pk_cursor_left(in) / WORD,
                      !reader->checks_only));
    data->counts = reader->words.items;
    data->counter_count = (uint32_t)reader->words.count;
    PK_TRY(take_bitmaps(reader, in, data));
    PK_TRY(pk_cursor_check(in, "a function record"));
    if (!data->counter_count)
        return pk_error_at_offset(PK_ERROR_MALFORMED, offset, "number of counters is zero");
    pk_value_buffer_clear(&reader->values);
    if (reader->version >= PK_INDEXED_VALUES)
        PK_TRY(pk_value_data_read(in, &reader->values, data->site_counts));
    reader->record_count++;
    pk_hash_evidence_note(&reader->evidence, data->hash, false);
    if (reader->checks_only)
        return NULL;
    if (reader->values.lengths.count)
        PK_TRY_ALLOC(data->sites = pk_value_buffer_sites(&reader->values));
    return pk_counters_add_record(reader->profile, &record, reader->weight);
}

static pk_error *read_waiting(struct reader *reader) {
    pk_name_id ids[BATCH] = {0};
    size_t count = reader->waiting;
    reader->waiting = 0;
    PK_TRY_ALLOC(reader->checks_only ||
                 pk_names_add_all(&reader->profile->names, reader->names, count, 0, ids));
    for (size_t i = 0; i < count; i++) {
        pk_counters_prefetch(&reader->profile->counters, ids[PK_MIN(i + BATCH / 8, count - 1)]);
        const struct pk_name *name = &reader->names[i];
        if (reader->reading->options->audit && ids[i] == reader->stored_guids.count)
            PK_TRY_ALLOC(PK_ARRAY_PUSH(&reader->stored_guids, name->guid));
        do
            PK_TRY(pk_error_in_function(read_record(reader, &reader->records[i], ids[i]),
                                        (struct pk_span){name->text, name->length}));
        while (pk_cursor_left(&reader->records[i]));
    }
    return NULL;
}

static pk_error *read_entry(struct pk_cursor *in, uint64_t guid, void *arg) {
    enum { READ_AHEAD = 2048 };
    struct reader *reader = arg;
    uint64_t name_size = pk_take_u64(in), data_size = pk_take_u64(in);
    struct pk_span text = pk_take_bytes(in, name_size);
    reader->records[reader->waiting] = pk_take_section(in, data_size);
    PK_TRY(pk_cursor_check(in, "a function entry"));
    if (pk_cursor_left(in) > (size_t)2 * READ_AHEAD)
        pk_prefetch_span((struct pk_span){in->at + READ_AHEAD, READ_AHEAD / 8});
    reader->names[reader->waiting++] = (struct pk_name){text.data, text.size, guid};
    return reader->waiting == BATCH ? read_waiting(reader) : NULL;
}

static bool reserve(size_t entries, void *arg) {
    const struct reader *reader = arg;
    return reader->checks_only || (pk_names_reserve(&reader->profile->names, entries) &&
                                   pk_counters_reserve(&reader->profile->counters, entries));
}

static pk_error *audit_guids(const struct reader *reader) {
    const struct pk_read_options *options = reader->reading->options;
    struct pk_names *names = &reader->profile->names;
    PK_TRY_ALLOC(pk_names_seal(names, options->threads));
    for (pk_name_id id = 0; id < reader->stored_guids.count; id++)
        if (reader->stored_guids.items[id] != pk_name_guid(names, id))
            pk_report(&options->listener,
                      PK_WARN("name-hash-mismatch", .file = reader->reading->path,
                              .function = pk_name_text(names, id).data),
                      "it is stored under the hash 0x%016" PRIx64 ", which is not its name's",
                      reader->stored_guids.items[id]);
    return NULL;
}

static pk_error *read_vtable_names(struct pk_cursor *in, pk_profile *profile) {
    uint64_t size = pk_take_u64(in);
    struct pk_cursor chunks = pk_take_section(in, size);
    pk_take_bytes(in, pk_padding_to_8(size));
    PK_TRY(pk_cursor_check(in, "the vtable names"));
    struct pk_sink names = {0};
    pk_error *error = pk_name_chunks_read(&chunks, &names);
    if (!error)
        error = pk_vtable_names_add(profile, pk_sink_bytes(&names));
    pk_sink_release(&names);
    return error;
}

static pk_error *read_traces(struct reader *reader, struct pk_cursor *in) {
    struct pk_counters *counters = &reader->profile->counters;
    uint64_t count = pk_take_u64(in), stream_size = pk_take_u64(in);
    for (; count && !pk_cursor_failed(in); count--) {
        uint64_t weight = pk_take_u64(in);
        PK_TRY(take_words(reader, in, pk_take_u64(in), true));
        struct pk_trace trace = {weight, reader->words.items, reader->words.count};
        PK_TRY(pk_counters_add_trace(counters, &trace, &(struct pk_merge_step){0}));
    }
    if (counters->traces.count)
        counters->trace_stream_size = PK_MAX(counters->trace_stream_size, stream_size);
    return pk_cursor_check(in, "the temporal traces");
}

/* `in` stands after the hash table, which every section follows. */
static pk_error *find_section(const struct pk_cursor *in, uint64_t offset, const char *what,
                              struct pk_cursor *section) {
    *section = *in;
    if (offset < pk_cursor_offset(in))
        return pk_error_at_offset(PK_ERROR_MALFORMED, offset,
                                  "the header puts %s here, before the end of the hash table",
                                  what);
    pk_cursor_seek(section, offset);
    return pk_cursor_check(section, what);
}

static pk_error *read_sections(struct reader *reader, const struct pk_cursor *in,
                               const struct header *header) {
    struct pk_cursor section;
    if (reader->version >= PK_INDEXED_HEAP && (header->flags & PK_FLAG_HEAP)) {
        PK_TRY(find_section(in, header->heap, "the heap profile", &section));
        PK_TRY(pk_heap_section_read(&section, reader->profile));
    }
    if (reader->version >= PK_INDEXED_BINARY_IDS) {
        PK_TRY(find_section(in, header->binary_ids, "the binary ids", &section));
        struct pk_cursor ids = pk_take_section(&section, pk_take_u64(&section));
        PK_TRY(pk_cursor_check(&section, "the binary ids"));
        PK_TRY(pk_binary_ids_read(ids, true, reader->profile));
    }
    if (reader->version >= PK_INDEXED_VTABLES) {
        PK_TRY(find_section(in, header->vtable_names, "the vtable names", &section));
        PK_TRY(read_vtable_names(&section, reader->profile));
    }
    if (reader->version >= PK_INDEXED_TRACES && (header->flags & PK_TEMPORAL)) {
        PK_TRY(find_section(in, header->traces, "the temporal traces", &section));
        PK_TRY(read_traces(reader, &section));
    }
    return NULL;
}

/* From version 7 on, the hashes outweigh the label: llvm-profdata 22 labels everything 13, and
 * hashes that are all short suit every release. */
static void note_producer(pk_profile *profile, unsigned version, struct pk_hash_evidence evidence) {
    struct pk_producer *producer = &profile->counters.producer;
    producer->indexed_version = version;
    producer->oldest_hashes = producer->newest_hashes = pk_hash_generation_of(version);
    if (version < PK_HASHES_LLVM_12)
        return;

    if (evidence.wide || !evidence.narrow) {
        producer->oldest_hashes = PK_HASHES_LLVM_12;
        producer->newest_hashes = evidence.wide ? PK_HASHES_LLVM_12 : PK_HASHES_LLVM_22;
    }
}

static pk_error *read_records(struct reader *reader, struct pk_cursor *in, struct header *header) {
    *in = pk_cursor_over(reader->reading->bytes, PK_LITTLE_ENDIAN);
    in->stored_size = pk_stored_size(reader->reading);
    PK_TRY(read_header(in, &reader->version, header));
    if (reader->version >= PK_INDEXED_SUMMARY)
        header->summary_count = (header->flags & PK_CONTEXT_SENSITIVE) ? 2 : 1;
    for (size_t i = 0; i < header->summary_count; i++)
        PK_TRY(read_summary(in, &header->summaries[i]));
    PK_TRY(pk_disk_table_read(in, header->table, reserve, read_entry, reader));
    return read_waiting(reader);
}

static pk_error *read_file(struct reader *reader) {
    pk_profile *profile = reader->profile;
    struct pk_cursor in;
    struct header header = {0};
    PK_TRY(read_records(reader, &in, &header));
    profile->kinds = PK_COUNTERS;
    profile->meta.version = reader->version;
    profile->counters.flags = header.flags & PK_KNOWN_COUNTER_FLAGS;
    const struct pk_summary *stored =
        pk_arena_copy(&profile->arena, header.summaries, header.summary_count, sizeof *stored);
    PK_TRY_ALLOC(stored);
    profile->meta.stored_summary = header.summary_count > 0 ? &stored[0] : NULL;
    profile->meta.stored_cs_summary = header.summary_count > 1 ? &stored[1] : NULL;
    if (reader->reading->options->audit)
        PK_TRY(audit_guids(reader));
    PK_TRY(read_sections(reader, &in, &header));
    note_producer(profile, reader->version, reader->evidence);
    return NULL;
}

static pk_error *finish(struct reader *reader, pk_error *outcome) {
    PK_ARRAY_FREE(&reader->words);
    PK_ARRAY_FREE(&reader->bitmap);
    PK_ARRAY_FREE(&reader->stored_guids);
    pk_value_buffer_release(&reader->values);
    return outcome;
}

pk_error *pk_indexed_read(const struct pk_reading *reading, pk_profile *profile) {
    struct reader reader = {reading, profile, .weight = 1, .origin = profile->meta.origin};
    return finish(&reader, read_file(&reader));
}

pk_error *pk_indexed_read_outline(const struct pk_reading *reading, pk_profile *outline,
                                  size_t *records) {
    struct reader reader = {reading, outline, .checks_only = true};
    pk_error *error = read_file(&reader);
    *records = reader.record_count;
    return finish(&reader, error);
}

pk_error *pk_indexed_add_records(const struct pk_reading *reading, pk_profile *profile,
                                 uint64_t weight) {
    struct reader reader = {reading, profile, .weight = weight};
    if (reading->path)
        PK_TRY_ALLOC(reader.origin = pk_arena_string(&profile->arena, pk_span_of(reading->path)));
    struct pk_cursor in;
    return finish(&reader, read_records(&reader, &in, &(struct header){0}));
}
