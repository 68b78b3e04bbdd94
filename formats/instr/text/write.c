#include "formats/instr/releases.h"
#include "formats/instr/text/syntax.h"
#include "model/counters/edge_order.h"
#include "model/counters/hash_evidence.h"
#include "support/io/foreign.h"
#include "support/io/ordered_output.h"
#include "support/os/parallel.h"
#include "support/sort.h"

#include <inttypes.h>
#include <stdatomic.h>

enum {
    FETCHED_TOGETHER = 64,
    FETCHED_TARGETS = 128,
    RECORDS_PER_TASK = 1024,
    NAMES_PER_TASK = 8192,
    LEAST_RECORD_SIZE = 53 /* without its name and its counts */
};

struct writer {
    const pk_profile *profile;
    const struct pk_writing *writing;
    struct pk_sink *out;
    bool *nameable; /* for each name; NULL if every known name is written */
    uint32_t *order;
    enum pk_edge_order order_of_names;
    atomic_size_t *targets_lost;
    bool as_shown; /* values stay in their order, and no comment carries a GUID */
};

static void put_line(struct pk_sink *out, uint64_t number) {
    pk_put_decimal(out, number);
    pk_put_char(out, '\n');
}

static bool fits_on_a_line(struct pk_span name) {
    return name.size && name.data[0] != '#' && !pk_is_blank(name.data[0]) &&
           !pk_is_blank(name.data[name.size - 1]) && !pk_has_bom(name) &&
           !pk_starts_like_foreign_file(name) && !memchr(name.data, '\n', name.size) &&
           !memchr(name.data, '\0', name.size);
}

/* Empty if the target is to be written without a name. */
static struct pk_span target_name(const struct writer *writer, uint64_t guid, bool in_trace) {
    pk_name_id id = pk_names_find_guid(&writer->profile->names, guid);
    if (id == PK_NONE || (writer->nameable && !writer->nameable[id]))
        return (struct pk_span){0};
    struct pk_span name = pk_name_text(&writer->profile->names, id);
    if (!fits_on_a_line(name) || pk_span_is(name, PK_TEXT_UNKNOWN_TARGET) ||
        (in_trace && memchr(name.data, ',', name.size)))
        return (struct pk_span){0};
    return name;
}

static void put_nameless_guids(struct writer *writer, const uint64_t *guids, size_t count,
                               bool in_trace) {
    size_t nameless = 0;
    for (size_t i = 0; i < count; i++) {
        /* A nameless call target is read as 0 anyway, but a trace would lose its place. */
        if ((!guids[i] && !in_trace) || target_name(writer, guids[i], in_trace).size)
            continue;
        if (writer->nameable)
            ++*writer->targets_lost;
        else
            pk_put_format(writer->out, "%s 0x%" PRIx64, nameless++ ? "" : PK_TEXT_GUIDS, guids[i]);
    }
    if (nameless)
        pk_put_char(writer->out, '\n');
}

static void put_traces(struct writer *writer) {
    const struct pk_counters *counters = &writer->profile->counters;
    struct pk_sink *out = writer->out;
    pk_put_text(out, PK_TEXT_TRACES "\n# Num Temporal Profile Traces:\n");
    put_line(out, counters->traces.count);
    pk_put_text(out, "# Temporal Profile Trace Stream Size:\n");
    put_line(out, counters->trace_stream_size);
    for (size_t i = 0; i < counters->traces.count; i++) {
        const struct pk_trace *trace = &counters->traces.items[i];
        pk_put_text(out, "# Weight:\n");
        put_line(out, trace->weight);
        put_nameless_guids(writer, trace->guids, trace->length, true);
        for (size_t j = 0; j < trace->length; j++) {
            pk_put_span(out, target_name(writer, trace->guids[j], true));
            pk_put_char(out, ',');
        }
        pk_put_char(out, '\n');
    }
    pk_put_char(out, '\n');
}

/* Text that has to equal llvm-profdata's, byte for byte, gets a warning in place of the comment. */
static void put_producer_comment(struct writer *writer, const char *label, const char *word,
                                 bool is_exact) {
    if (!is_exact)
        pk_put_format(writer->out, "%s %s\n", label, word);
    else
        pk_diagnose(&writer->writing->options->listener,
                    PK_WARN(PK_FAULT_DATA_DROPPED, .remedy = PK_REMEDY_CONVERT),
                    "this text does not tell which compilers can use it; to keep that, start it "
                    "with the line '%s %s', or write it with a conversion",
                    label, word);
}

static void put_producer(struct writer *writer) {
    const pk_profile *profile = writer->profile;
    enum pk_edge_order order = pk_counters_edge_order(profile);
    bool is_drop_in = writer->nameable;
    /* Unless a release is stated, the drop-in stands for one that cannot use the older order. */
    if (order && order != writer->order_of_names && pk_counters_have_edges(profile))
        put_producer_comment(writer, PK_TEXT_EDGE_ORDER, pk_edge_order_words[order],
                             is_drop_in &&
                                 (writer->writing->options->llvm || order == PK_EDGES_SINCE_18));
    enum pk_hash_generation hashes = pk_hashes_to_state(profile);
    if (hashes)
        put_producer_comment(writer, PK_TEXT_HASHES, pk_hash_generation_word(hashes), is_drop_in);
}

static void put_headers(struct writer *writer) {
    unsigned flags = pk_flags_to_write(writer->profile, writer->writing);
    for (size_t i = 0; i < PK_COUNT_OF(pk_text_headers); i++) {
        const struct pk_text_header *header = &pk_text_headers[i];
        if (header->comment && (flags & header->sets) == header->sets) {
            pk_put_format(writer->out, "%s\n%s\n", header->comment, header->word);
            flags &= ~header->sets;
        }
    }
    /* A file of no bytes would be taken for one that a killed process left. */
    if (!writer->profile->counters.records.count && !pk_sink_offset(writer->out) &&
        !writer->nameable)
        pk_put_text(writer->out, ":fe\n");
    put_producer(writer);
    if (flags & PK_TEMPORAL)
        put_traces(writer);
}

static void put_site(struct writer *writer, unsigned kind, const struct pk_site *site) {
    struct pk_sink *out = writer->out;
    struct pk_value room[PK_MAX_SITE_VALUES];
    size_t count = writer->as_shown ? site->count : pk_site_ranked(site, room);
    const struct pk_value *ranked = writer->as_shown ? site->values : room;
    put_line(out, count);
    for (size_t i = 0; i < count; i++) {
        if (pk_value_kinds[kind].target == PK_TARGET_INTEGER) {
            pk_put_decimal(out, ranked[i].value);
        } else {
            struct pk_span name = target_name(writer, ranked[i].value, false);
            if (!name.size && !writer->as_shown)
                put_nameless_guids(writer, &ranked[i].value, 1, false);
            pk_put_span(out, name.size ? name : pk_span_of(PK_TEXT_UNKNOWN_TARGET));
        }
        pk_put_char(out, ':');
        put_line(out, ranked[i].count);
    }
}

static void put_values(struct writer *writer, const struct pk_record_data *data) {
    struct pk_sink *out = writer->out;
    uint64_t keeps = writer->writing->keeps, kinds = 0;
    for (unsigned kind = 0; kind < PK_VALUE_KIND_COUNT; kind++)
        kinds += pk_sites_to_write(data, kind, keeps) > 0;
    if (!kinds)
        return;
    pk_put_text(out, "# Num Value Kinds:\n");
    put_line(out, kinds);
    for (unsigned kind = 0; kind < PK_VALUE_KIND_COUNT; kind++) {
        if (!pk_sites_to_write(data, kind, keeps))
            continue;
        pk_put_text(out, "# ValueKind = ");
        pk_put_text(out, pk_value_kinds[kind].llvm_name);
        pk_put_text(out, ":\n");
        put_line(out, kind);
        pk_put_text(out, "# NumValueSites:\n");
        put_line(out, data->site_counts[kind]);
        for (size_t i = 0; i < data->site_counts[kind]; i++)
            put_site(writer, kind, &data->sites[pk_sites_before(data, kind) + i]);
    }
}

static void put_bitmap(struct pk_sink *out, const struct pk_record_data *data) {
    pk_put_text(out, "# Num Bitmap Bytes:\n$");
    put_line(out, data->bitmap_size);
    pk_put_text(out, "# Bitmap Byte Values:\n");
    for (size_t i = 0; i < data->bitmap_size; i++) {
        pk_put_hex(out, data->bitmap[i]);
        pk_put_char(out, '\n');
    }
    pk_put_char(out, '\n');
}

static void put_record(struct writer *writer, struct pk_span name,
                       const struct pk_record_data *data) {
    struct pk_sink *out = writer->out;
    pk_put_span(out, name);
    pk_put_text(out, "\n# Func Hash:\n");
    put_line(out, data->hash);
    pk_put_text(out, "# Num Counters:\n");
    put_line(out, data->counter_count);
    pk_put_text(out, "# Counter Values:\n");
    pk_put_decimals(out, data->counts, data->counter_count, "\n");
    pk_put_bytes(out, "\n", data->counter_count > 0);
    if (data->bitmap_size && (writer->writing->keeps & PK_USES_BITMAPS))
        put_bitmap(out, data);
    if (data->sites)
        put_values(writer, data);
    pk_put_char(out, '\n');
}

void pk_text_show_record(const pk_profile *profile, struct pk_span name,
                         const struct pk_record_data *data, struct pk_sink *out) {
    struct pk_writing everything = {.keeps = UINT64_MAX};
    put_record(&(struct writer){profile, &everything, out, .as_shown = true}, name, data);
}

struct survey {
    const pk_profile *profile;
    atomic_uint edge_order;
    atomic_size_t least_size; /* of the text */
};

static pk_error *survey_some_names(void *arg, size_t task) {
    struct survey *survey = arg;
    const struct pk_counters *counters = &survey->profile->counters;
    size_t end = PK_MIN((task + 1) * NAMES_PER_TASK, counters->records.count);
    enum pk_edge_order order = PK_EDGES_UNKNOWN;
    size_t least_size = 0;
    for (size_t id = task * NAMES_PER_TASK; id < end; id++) {
        struct pk_span name =
            pk_name_text(&survey->profile->names, counters->records.items[id].name);
        uint64_t number;
        if (!fits_on_a_line(name) || name.data[0] == ':' || pk_parse_decimal(name, &number) ||
            pk_text_is_bitmap_size(name, &number))
            return pk_error_advise(pk_error_new(PK_ERROR_IMPOSSIBLE,
                                                "text cannot express the function name '%.*s'",
                                                PK_SPAN_ARGS(name)),
                                   "write yaml, which holds any name");
        order |= pk_edge_order_of_name(name);
        least_size += name.size + LEAST_RECORD_SIZE +
                      (size_t)2 * counters->records.items[id].data.counter_count;
    }
    survey->least_size += least_size;
    survey->edge_order |= order;
    return NULL;
}

/* Checks that each record's name can be written, and notes what the names say of the edge order. */
static pk_error *survey_names(struct writer *writer) {
    struct survey survey = {writer->profile};
    size_t tasks = writer->profile->counters.records.count / NAMES_PER_TASK + 1;
    PK_TRY(pk_parallel_tasks(writer->writing->options->threads, tasks, survey_some_names, &survey));
    writer->order_of_names = (enum pk_edge_order)survey.edge_order;
    pk_sink_expect(writer->out, survey.least_size);
    return NULL;
}

static pk_error *limit_to_recorded_names(struct writer *writer, bool with_vtables) {
    const struct pk_counters *counters = &writer->profile->counters;
    PK_TRY_ALLOC(writer->nameable =
                     pk_allocate_zeroed(writer->profile->names.entries.count, sizeof(bool)));
    for (size_t id = 0; id < counters->records.count; id++)
        writer->nameable[counters->records.items[id].name] = true;
    for (size_t i = 0; with_vtables && i < counters->vtable_names.count; i++)
        writer->nameable[counters->vtable_names.items[i]] = true;
    return NULL;
}

/* Records of one name are ordered by hash. */
static pk_error *order_records(const pk_profile *profile, unsigned threads, uint32_t **out) {
    PK_TRY(pk_counters_by_name(profile, threads, out));
    const struct pk_record *records = profile->counters.records.items;
    size_t count = profile->counters.index.count ? profile->counters.records.count : 0;
    uint32_t *order = *out;
    PK_ARRAY(struct pk_keyed) same_name = {0};
    bool sound = true;
    for (size_t start = 0, end = 0; sound && start < count; start = end) {
        same_name.count = 0;
        for (; sound && end < count && records[order[end]].name == records[order[start]].name;
             end++)
            sound = PK_ARRAY_PUSH(&same_name,
                                  (struct pk_keyed){records[order[end]].data.hash, order[end]});
        sound = sound && pk_sort_keyed(same_name.items, same_name.count);
        for (size_t i = 0; sound && i < same_name.count; i++)
            order[start + i] = (uint32_t)same_name.items[i].value;
    }
    PK_ARRAY_FREE(&same_name);
    return sound ? NULL : pk_error_no_memory();
}

static void fetch_targets(const struct pk_names *names, const uint64_t *guids, size_t count) {
    pk_name_id ids[FETCHED_TARGETS];
    for (size_t i = 0; i < count; i++)
        if ((ids[i] = pk_index_first(&names->by_guid, guids[i])) != PK_NONE)
            pk_prefetch(&names->entries.items[ids[i]]);
    for (size_t i = 0; i < count; i++)
        if (ids[i] != PK_NONE)
            pk_prefetch_span(pk_name_text(names, ids[i]));
}

/* In the order of their names, records lie scattered in memory, and the name of a call target is
 * six dependent loads away. Each loop here takes one such step for several records at once. */
static void fetch_records(const pk_profile *profile, const uint32_t *ids, size_t count) {
    const struct pk_record *records = profile->counters.records.items;
    const struct pk_names *names = &profile->names;
    for (size_t i = 0; i < count; i++)
        pk_record_prefetch(&records[ids[i]]);
    for (size_t i = 0; i < count; i++) {
        pk_prefetch(&names->entries.items[records[ids[i]].name]);
        pk_record_prefetch_counts(&records[ids[i]]);
    }
    uint64_t guids[FETCHED_TARGETS];
    size_t targets = 0;
    for (size_t i = 0; i < count; i++)
        pk_prefetch_span(pk_name_text(names, records[ids[i]].name));
    for (size_t i = 0; i < count; i++) {
        const struct pk_record_data *data = &records[ids[i]].data;
        for (size_t site = 0; site < data->site_counts[PK_INDIRECT_CALL]; site++)
            for (size_t j = 0; j < data->sites[site].count && targets < FETCHED_TARGETS; j++) {
                guids[targets] = data->sites[site].values[j].value;
                pk_index_prefetch(&names->by_guid, guids[targets++]);
            }
    }
    fetch_targets(names, guids, targets);
}

static void put_records(struct pk_sink *out, size_t begin, size_t end, void *arg) {
    struct writer writer = *(const struct writer *)arg;
    writer.out = out;
    for (size_t at = begin; at < end; at++) {
        if ((at - begin) % FETCHED_TOGETHER == 0)
            fetch_records(writer.profile, writer.order + at, PK_MIN(end - at, FETCHED_TOGETHER));
        const struct pk_record *record = &writer.profile->counters.records.items[writer.order[at]];
        put_record(&writer, pk_name_text(&writer.profile->names, record->name), &record->data);
    }
}

pk_error *pk_text_write(const pk_profile *profile, const struct pk_writing *writing,
                        struct pk_sink *out) {
    struct pk_counter_write_options options = pk_counter_options_of(writing->options);
    atomic_size_t targets_lost = 0;
    struct writer writer = {profile, writing, out, .targets_lost = &targets_lost};
    PK_TRY(survey_names(&writer));
    pk_error *error = order_records(profile, writing->options->threads, &writer.order);
    if (!error && options.drop_unrecorded_names)
        error = limit_to_recorded_names(&writer, options.keep_vtable_names);
    if (!error) {
        put_headers(&writer);
        pk_put_in_parallel(out, writing->options->threads, profile->counters.records.count,
                           RECORDS_PER_TASK, put_records, &writer);
    }
    if (targets_lost)
        pk_diagnose(&writing->options->listener, PK_WARN(PK_FAULT_DATA_DROPPED, .file = NULL),
                    "%zu targets without a record of their own are written as unknown",
                    (size_t)targets_lost);
    free(writer.nameable);
    free(writer.order);
    return error;
}
