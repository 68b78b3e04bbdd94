#include "formats/doc/schema.h"
#include "model/counters/edge_order.h"
#include "model/counters/hash_evidence.h"

static const char *const flag_words[] = {
    "loop-entries",        "ir", "context-sensitive", "entry-first", "", "byte-coverage",
    "function-entry-only", "",   "temporal",          NULL};

static const char *value_key(unsigned kind) {
    return pk_value_kinds[kind].target == PK_TARGET_INTEGER ? "size" : "target";
}

static void write_generation(struct pk_doc *doc, const char *key, enum pk_hash_generation given) {
    if (given)
        pk_doc_word(doc, key, pk_hash_generation_word(given));
}

static void write_producer(struct pk_doc *doc, const pk_profile *profile) {
    const struct pk_producer *producer = &profile->counters.producer;
    enum pk_edge_order order = pk_counters_edge_order(profile);
    pk_doc_map(doc, "producer", PK_DOC_INLINE);
    pk_doc_number_unless(doc, "raw-version", producer->raw_version, 0);
    pk_doc_number_unless(doc, "indexed-version", producer->indexed_version, 0);
    write_generation(doc, "oldest-hashes", producer->oldest_hashes);
    write_generation(doc, "newest-hashes", producer->newest_hashes);
    if ((profile->counters.flags & PK_IR_LEVEL) && profile->counters.records.count &&
        order != pk_edge_order_from_evidence(producer, pk_edge_order_of_names(profile)))
        pk_doc_word(doc, "edge-order", pk_edge_order_words[order]);
    pk_doc_end_map(doc);
}

static void write_site(struct pk_doc *doc, const struct pk_names *names, unsigned kind,
                       const struct pk_site *site) {
    pk_doc_list(doc, NULL, PK_DOC_LINES);
    for (const struct pk_value *value = site->values; value != site->values + site->count;
         value++) {
        pk_doc_map(doc, NULL, PK_DOC_INLINE);
        if (pk_value_kinds[kind].target == PK_TARGET_INTEGER)
            pk_doc_number(doc, value_key(kind), value->value);
        else
            pk_doc_guid(doc, value_key(kind), names, value->value);
        pk_doc_number(doc, "count", value->count);
        pk_doc_end_map(doc);
    }
    pk_doc_end_list(doc);
}

static void write_record(struct pk_doc *doc, const pk_profile *profile,
                         const struct pk_record *record) {
    const struct pk_record_data *data = &record->data;
    pk_doc_map(doc, NULL, PK_DOC_LINES);
    pk_doc_name(doc, "name", &profile->names, record->name);
    pk_doc_hex(doc, "hash", data->hash);
    PK_DOC_EACH(doc, "counts", PK_DOC_INLINE, i, data->counter_count) {
        pk_doc_number(doc, NULL, data->counts[i]);
    }
    if (data->bitmap_size)
        pk_doc_bytes(doc, "bitmap", (struct pk_span){(char *)data->bitmap, data->bitmap_size});
    if (data->uniformity_size)
        pk_doc_bytes(doc, "uniformity",
                     (struct pk_span){(char *)data->uniformity, data->uniformity_size});
    pk_doc_number_unless(doc, "raw-version", record->raw_version,
                         profile->counters.producer.raw_version);
    const struct pk_site *site = data->sites;
    for (unsigned kind = 0; kind < PK_VALUE_KIND_COUNT; kind++)
        PK_DOC_EACH(doc, pk_value_kinds[kind].name, PK_DOC_LINES, i, data->site_counts[kind]) {
            write_site(doc, &profile->names, kind, site++);
        }
    pk_doc_end_map(doc);
}

pk_error *pk_doc_write_counters(struct pk_doc *doc, const pk_profile *profile) {
    const struct pk_counters *counters = &profile->counters;
    pk_doc_flags(doc, "flags", flag_words, counters->flags);
    write_producer(doc, profile);
    PK_DOC_EACH(doc, "binary-ids", PK_DOC_LINES, i, counters->binary_ids.count) {
        pk_doc_bytes(doc, NULL, counters->binary_ids.items[i]);
    }
    PK_DOC_EACH(doc, "vtable-names", PK_DOC_LINES, i, counters->vtable_names.count) {
        pk_doc_name(doc, NULL, &profile->names, counters->vtable_names.items[i]);
    }
    pk_doc_number_unless(doc, "trace-stream-size", counters->trace_stream_size,
                         counters->traces.count);
    PK_DOC_EACH(doc, "traces", PK_DOC_LINES, i, counters->traces.count) {
        const struct pk_trace *trace = &counters->traces.items[i];
        pk_doc_map(doc, NULL, PK_DOC_LINES);
        pk_doc_number(doc, "weight", trace->weight);
        PK_DOC_EACH(doc, "functions", PK_DOC_LINES, j, trace->length) {
            pk_doc_guid(doc, NULL, &profile->names, trace->guids[j]);
        }
        pk_doc_end_map(doc);
    }
    pk_doc_list(doc, "functions", PK_DOC_LINES);
    for (size_t i = 0; i < counters->records.count; i++)
        write_record(doc, profile, &counters->records.items[i]);
    pk_doc_end_list(doc);
    return NULL;
}

/* A placeholder that a record holds until the producer, which may come later, has been read. */
enum { VERSION_OF_PRODUCER = UINT8_MAX };
enum { NAME, HASH, COUNTS, BITMAP, UNIFORMITY, RAW_VERSION, FIRST_VALUE_KIND };

struct reader {
    pk_profile *profile;
    const char *record_keys[FIRST_VALUE_KIND + PK_VALUE_KIND_COUNT + 1];
    PK_ARRAY(uint64_t) words;
    struct pk_sink bitmap, uniformity;
    PK_ARRAY(struct pk_value) values[PK_VALUE_KIND_COUNT];
    PK_ARRAY(uint32_t) site_sizes[PK_VALUE_KIND_COUNT];
    PK_ARRAY(struct pk_site) sites;
};

/* Says whether the edge order is stated. */
static bool read_producer(struct pk_yaml *in, struct pk_producer *producer) {
    enum { RAW, INDEXED, OLDEST, NEWEST, EDGE_ORDER };
    static const char *const keys[] = {"raw-version",   "indexed-version", "oldest-hashes",
                                       "newest-hashes", "edge-order",      NULL};
    struct pk_yaml_map map = pk_yaml_map(in, keys, 0);
    while (pk_yaml_key(in, &map))
        if (map.key == RAW)
            producer->raw_version = (unsigned)pk_yaml_unsigned(in, PK_RAW_NEWEST);
        else if (map.key == INDEXED)
            producer->indexed_version = (unsigned)pk_yaml_unsigned(in, PK_INDEXED_NEWEST);
        else if (map.key == EDGE_ORDER)
            producer->edge_order = (enum pk_edge_order)pk_yaml_choice(in, pk_edge_order_words);
        else
            *(map.key == OLDEST ? &producer->oldest_hashes : &producer->newest_hashes) =
                pk_hash_generations[pk_yaml_choice(in, pk_hash_generation_words)];
    if (pk_yaml_saw(&map, OLDEST) != pk_yaml_saw(&map, NEWEST) ||
        producer->oldest_hashes > producer->newest_hashes)
        pk_yaml_fail(in, map.line, "oldest-hashes and newest-hashes must both be given, in order");
    return pk_yaml_saw(&map, EDGE_ORDER);
}

static void read_site(struct pk_yaml *in, struct reader *reader, unsigned kind) {
    const char *const keys[] = {value_key(kind), "count", NULL};
    size_t before = reader->values[kind].count;
    PK_EACH_YAML_ITEM(in) {
        struct pk_value value = {0};
        for (struct pk_yaml_map map = pk_yaml_map(in, keys, 3); pk_yaml_key(in, &map);)
            if (map.key == 1)
                value.count = pk_yaml_u64(in);
            else if (pk_value_kinds[kind].target == PK_TARGET_INTEGER)
                value.value = pk_yaml_u64(in);
            else
                value.value = pk_doc_read_guid(in, &reader->profile->names);
        PK_DOC_PUSH(in, &reader->values[kind], value);
    }
    PK_DOC_PUSH(in, &reader->site_sizes[kind], (uint32_t)(reader->values[kind].count - before));
}

static pk_error *add_record(struct reader *reader, struct pk_record *record) {
    struct pk_record_data *data = &record->data;
    for (unsigned kind = 0; kind < PK_VALUE_KIND_COUNT; kind++) {
        data->site_counts[kind] = (uint32_t)reader->site_sizes[kind].count;
        for (size_t i = 0, first = 0; i < data->site_counts[kind]; i++) {
            uint32_t size = reader->site_sizes[kind].items[i];
            struct pk_site site = {size ? reader->values[kind].items + first : NULL, size};
            PK_TRY_ALLOC(PK_ARRAY_PUSH(&reader->sites, site));
            first += size;
        }
        reader->values[kind].count = reader->site_sizes[kind].count = 0;
    }
    data->sites = reader->sites.items;
    data->counts = reader->words.items;
    data->counter_count = (uint32_t)reader->words.count;
    data->bitmap = (uint8_t *)reader->bitmap.data;
    data->bitmap_size = (uint32_t)reader->bitmap.used;
    data->uniformity = (uint8_t *)reader->uniformity.data;
    data->uniformity_size = (uint32_t)reader->uniformity.used;
    record->origin = reader->profile->meta.origin;
    return pk_counters_add_record(reader->profile, record, 1);
}

static void read_record(struct pk_yaml *in, struct reader *reader) {
    struct pk_record record = {.raw_version = VERSION_OF_PRODUCER};
    reader->words.count = reader->sites.count = reader->bitmap.used = reader->uniformity.used = 0;
    struct pk_yaml_map map =
        pk_yaml_map(in, reader->record_keys, 1 << NAME | 1 << HASH | 1 << COUNTS);
    while (pk_yaml_key(in, &map))
        if (map.key == NAME) {
            record.name = pk_doc_read_name(in, &reader->profile->names);
        } else if (map.key == HASH) {
            record.data.hash = pk_yaml_u64(in);
        } else if (map.key == COUNTS) {
            PK_EACH_YAML_ITEM(in) {
                PK_DOC_PUSH(in, &reader->words, pk_yaml_u64(in));
            }
        } else if (map.key == BITMAP || map.key == UNIFORMITY) {
            pk_doc_read_bytes(in, map.key == BITMAP ? &reader->bitmap : &reader->uniformity);
        } else if (map.key == RAW_VERSION) {
            record.raw_version = (uint8_t)pk_yaml_unsigned(in, PK_RAW_NEWEST);
        } else {
            PK_EACH_YAML_ITEM(in) {
                read_site(in, reader, map.key - FIRST_VALUE_KIND);
            }
        }
    if (!reader->words.count)
        pk_yaml_fail(in, map.line, "a function needs at least one count");
    if (!pk_yaml_failed(in))
        pk_yaml_check(in, add_record(reader, &record));
}

static void read_trace(struct pk_yaml *in, struct reader *reader) {
    static const char *const keys[] = {"weight", "functions", NULL};
    struct pk_trace trace = {.weight = 1};
    reader->words.count = 0;
    for (struct pk_yaml_map map = pk_yaml_map(in, keys, 0); pk_yaml_key(in, &map);)
        if (map.key == 0)
            trace.weight = pk_yaml_u64(in);
        else
            PK_EACH_YAML_ITEM(in) {
                PK_DOC_PUSH(in, &reader->words, pk_doc_read_guid(in, &reader->profile->names));
            }
    trace.guids = reader->words.items;
    trace.length = reader->words.count;
    pk_yaml_check(in, pk_counters_offer_trace(&reader->profile->counters, &trace,
                                              &(struct pk_merge_step){.weight = 1}));
}

static void read_binary_id(struct pk_yaml *in, struct reader *reader) {
    struct pk_span id = pk_doc_read_bytes(in, &reader->bitmap);
    if (!id.size)
        pk_yaml_fail(in, pk_yaml_line(in), "a binary id is empty");
    else
        pk_yaml_check(in, pk_counters_intern_binary_id(reader->profile, id));
}

static void read_vtable_name(struct pk_yaml *in, struct reader *reader) {
    pk_name_id name = pk_doc_read_spelled_name(in, &reader->profile->names);
    if (!pk_yaml_failed(in))
        pk_yaml_check(in, pk_counters_intern_vtable_name(&reader->profile->counters, name));
}

static void read_all(struct pk_yaml *in, struct reader *reader) {
    enum { FUNCTIONS, TRACES, BINARY_IDS, VTABLE_NAMES, FLAGS, PRODUCER, STREAM_SIZE };
    static const char *const keys[] = {"functions", "traces",   "binary-ids",        "vtable-names",
                                       "flags",     "producer", "trace-stream-size", NULL};
    static void (*const read_item[])(struct pk_yaml *, struct reader *) = {
        read_record, read_trace, read_binary_id, read_vtable_name};
    struct pk_counters *counters = &reader->profile->counters;
    uint64_t stream_size = 0;
    bool states_order = false;
    struct pk_yaml_map map = pk_yaml_map(in, keys, 0);
    while (pk_yaml_key(in, &map))
        if (map.key == FLAGS)
            counters->flags = pk_yaml_flags(in, flag_words, false);
        else if (map.key == PRODUCER)
            states_order = read_producer(in, &counters->producer);
        else if (map.key == STREAM_SIZE)
            stream_size = pk_yaml_u64(in);
        else
            PK_EACH_YAML_ITEM(in) {
                read_item[map.key](in, reader);
            }
    counters->trace_stream_size =
        pk_yaml_saw(&map, STREAM_SIZE) ? stream_size : counters->traces.count;
    if (counters->traces.count && !(counters->flags & PK_TEMPORAL))
        pk_yaml_fail(in, map.line, "traces need the flag 'temporal'");
    for (size_t i = 0; i < counters->records.count; i++)
        if (counters->records.items[i].raw_version == VERSION_OF_PRODUCER)
            counters->records.items[i].raw_version = (uint8_t)counters->producer.raw_version;
    counters->producer.edge_order =
        states_order ? pk_counters_edge_order(reader->profile)
                     : pk_edge_order_from_evidence(&counters->producer,
                                                   pk_edge_order_of_names(reader->profile));
}

void pk_doc_read_counters(struct pk_yaml *in, pk_profile *profile) {
    struct reader reader = {profile,
                            {"name", "hash", "counts", "bitmap", "uniformity", "raw-version"}};
    for (unsigned kind = 0; kind < PK_VALUE_KIND_COUNT; kind++)
        reader.record_keys[FIRST_VALUE_KIND + kind] = pk_value_kinds[kind].name;
    read_all(in, &reader);
    for (unsigned kind = 0; kind < PK_VALUE_KIND_COUNT; kind++) {
        PK_ARRAY_FREE(&reader.values[kind]);
        PK_ARRAY_FREE(&reader.site_sizes[kind]);
    }
    PK_ARRAY_FREE(&reader.words);
    PK_ARRAY_FREE(&reader.sites);
    pk_sink_release(&reader.bitmap);
    pk_sink_release(&reader.uniformity);
}
