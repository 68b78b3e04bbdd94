/* The header and the sections of an indexed profile. */
#include "formats/heap/section.h"
#include "formats/instr/indexed_table.h"
#include "formats/zero_tail.h"
#include "model/counters/edge_order.h"
#include "support/io/name_chunks.h"

#include <inttypes.h>

enum { SUMMARY_FIELDS = 6, WORD = sizeof(uint64_t) };

struct header {
    unsigned version, flags;
    uint64_t order_mark, table, heap, binary_ids, traces, vtable_names;
    size_t summary_count;
    struct pk_summary summaries[2]; /* the second is of the context-sensitive records */
};

static pk_error *read_header(struct pk_cursor *in, struct header *header) {
    if (pk_take_u64(in) != PK_INDEXED_MAGIC && !pk_cursor_failed(in))
        return pk_error_at_offset(PK_ERROR_UNRECOGNIZED, 0, "not an indexed profile");
    PK_TRY(pk_take_version_word(in, "indexed", 1, PK_INDEXED_NEWEST, &header->version,
                                &header->flags));
    header->order_mark = pk_take_u64(in);
    uint64_t hash_type = pk_take_u64(in);
    header->table = pk_take_u64(in);
    header->heap = header->version >= PK_INDEXED_HEAP ? pk_take_u64(in) : 0;
    header->binary_ids = header->version >= PK_INDEXED_BINARY_IDS ? pk_take_u64(in) : 0;
    header->traces = header->version >= PK_INDEXED_TRACES ? pk_take_u64(in) : 0;
    header->vtable_names = header->version >= PK_INDEXED_VTABLES ? pk_take_u64(in) : 0;
    PK_TRY(pk_cursor_check_header(in));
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

static pk_error *audit_guids(const struct pk_reading *reading, const struct pk_indexed_pass *pass) {
    const struct pk_read_options *options = reading->options;
    struct pk_names *names = &pass->profile->names;
    PK_TRY_ALLOC(pk_names_index_guids(names, options->threads));
    for (pk_name_id id = 0; id < pass->stored_guids.count; id++)
        if (pass->stored_guids.items[id] != pk_name_guid(names, id))
            pk_diagnose(&options->listener,
                        PK_WARN(PK_FAULT_NAME_HASH_MISMATCH, .file = reading->path,
                                .function = pk_name_text(names, id).data),
                        "it is stored under the hash 0x%016" PRIx64 ", which is not its name's",
                        pass->stored_guids.items[id]);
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

static pk_error *read_traces(struct pk_cursor *in, struct pk_counters *counters) {
    uint64_t count = pk_take_u64(in), stream_size = pk_take_u64(in);
    pk_word_list guids = {0};
    pk_error *error = NULL;
    for (; !error && count && !pk_cursor_failed(in); count--) {
        uint64_t weight = pk_take_u64(in);
        error = pk_words_from_file(&guids, pk_take_array(in, pk_take_u64(in), WORD))
                    ? pk_counters_offer_trace(counters,
                                              &(struct pk_trace){weight, guids.items, guids.count},
                                              &(struct pk_merge_step){0})
                    : pk_error_no_memory();
    }
    PK_ARRAY_FREE(&guids);
    if (counters->traces.count)
        counters->trace_stream_size = PK_MAX(counters->trace_stream_size, stream_size);
    return error ? error : pk_cursor_check(in, "the temporal traces");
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

static pk_error *read_sections(const struct pk_cursor *in, const struct header *header,
                               struct pk_span file, pk_profile *profile) {
    struct pk_cursor section = *in;
    if (header->version >= PK_INDEXED_HEAP && (header->flags & PK_FLAG_HEAP)) {
        PK_TRY(find_section(in, header->heap, "the heap profile", &section));
        PK_TRY(pk_heap_section_read(&section, profile));
    }
    if (header->version >= PK_INDEXED_BINARY_IDS) {
        PK_TRY(find_section(in, header->binary_ids, "the binary ids", &section));
        struct pk_cursor ids = pk_take_section(&section, pk_take_u64(&section));
        PK_TRY(pk_cursor_check(&section, "the binary ids"));
        PK_TRY(pk_binary_ids_read(ids, true, profile));
    }
    if (header->version >= PK_INDEXED_VTABLES) {
        PK_TRY(find_section(in, header->vtable_names, "the vtable names", &section));
        PK_TRY(read_vtable_names(&section, profile));
    }
    if (header->version >= PK_INDEXED_TRACES && (header->flags & PK_TEMPORAL)) {
        PK_TRY(find_section(in, header->traces, "the temporal traces", &section));
        PK_TRY(read_traces(&section, &profile->counters));
        /* A trace ends in the GUID of a function. */
        if (profile->counters.traces.count)
            PK_TRY(pk_check_zero_pages(file, pk_cursor_offset(&section) - WORD));
    }
    /* A section whose size was zeroed reads as empty, and leaves bytes over. */
    bool ends_with_heap = header->version == PK_INDEXED_HEAP && (header->flags & PK_FLAG_HEAP);
    return ends_with_heap ? NULL : pk_check_zero_tail(file, pk_cursor_offset(&section));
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

static enum pk_edge_order edge_order_of(const struct header *header,
                                        const struct pk_producer *producer,
                                        enum pk_edge_order of_names) {
    uint64_t stated = header->order_mark >> PK_INDEXED_ORDER_SHIFT;
    if (stated <= PK_EDGES_MIXED &&
        header->order_mark == (PK_INDEXED_ORDER_MARK | stated << PK_INDEXED_ORDER_SHIFT))
        return stated ? (enum pk_edge_order)stated : of_names;
    return pk_edge_order_from_evidence(producer, of_names);
}

static pk_error *read_table(const struct pk_reading *reading, struct header *header,
                            struct pk_indexed_pass *pass) {
    pass->in = pk_cursor_over(reading->bytes, PK_LITTLE_ENDIAN);
    pass->in.stored_size = pk_stored_size(reading);
    PK_TRY(read_header(&pass->in, header));
    if (header->version >= PK_INDEXED_SUMMARY)
        header->summary_count = (header->flags & PK_CONTEXT_SENSITIVE) ? 2 : 1;
    for (size_t i = 0; i < header->summary_count; i++)
        PK_TRY(read_summary(&pass->in, &header->summaries[i]));
    pass->mapping = reading->mapping;
    pass->version = header->version;
    pass->judges_names = pass->judges_names && (header->flags & PK_IR_LEVEL);
    PK_TRY(pk_disk_table_open(&pass->in, header->table, &pass->table));
    if (pass->only_opens)
        return NULL;
    pk_error *error = pk_indexed_pass_run(pass, reading->options->threads);
    if (!error && pass->audit)
        error = audit_guids(reading, pass);
    PK_ARRAY_FREE(&pass->stored_guids);
    return error;
}

pk_error *pk_indexed_read_with(const struct pk_reading *reading, struct pk_indexed_pass *pass,
                               pk_profile *profile) {
    struct header header = {0};
    pass->judges_names = true;
    PK_TRY(read_table(reading, &header, pass));
    profile->kinds = PK_COUNTERS;
    profile->meta.version = header.version;
    profile->counters.flags = header.flags & PK_KNOWN_COUNTER_FLAGS;
    const struct pk_summary *stored =
        pk_arena_copy(&profile->arena, header.summaries, header.summary_count, sizeof *stored);
    PK_TRY_ALLOC(stored);
    profile->meta.stored_summary = header.summary_count > 0 ? &stored[0] : NULL;
    profile->meta.stored_cs_summary = header.summary_count > 1 ? &stored[1] : NULL;
    PK_TRY(read_sections(&pass->in, &header, reading->bytes, profile));
    note_producer(profile, header.version, pass->evidence);
    struct pk_producer *producer = &profile->counters.producer;
    producer->edge_order = edge_order_of(&header, producer, pass->edge_order);
    return NULL;
}

pk_error *pk_indexed_read(const struct pk_reading *reading, pk_profile *profile) {
    struct pk_indexed_pass pass = {.profile = profile, .audit = reading->options->audit};
    return pk_indexed_read_with(reading, &pass, profile);
}

pk_error *pk_indexed_open(const struct pk_reading *reading, pk_profile *outline,
                          struct pk_indexed_pass *opened) {
    *opened = (struct pk_indexed_pass){.only_opens = true};
    outline->counters.keep_repeats = true;
    return pk_indexed_read_with(reading, opened, outline);
}
