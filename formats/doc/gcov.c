#include "formats/doc/schema.h"
#include "model/gcov/sites.h"
#include "support/text/lines.h"

static const char end_mark[4];

static void write_signed(struct pk_doc *doc, int64_t value) {
    pk_doc_value(doc, NULL);
    pk_put_bytes(doc->out, "-", value < 0);
    pk_put_decimal(doc->out, pk_gcov_magnitude(value));
}

static void write_counters(struct pk_doc *doc, const char *key,
                           const struct pk_gcov_counters *counters) {
    if (!counters->values && counters->count) {
        pk_doc_map(doc, key, PK_DOC_INLINE);
        pk_doc_number(doc, "zeros", counters->count);
        pk_doc_end_map(doc);
        return;
    }
    pk_doc_list(doc, key, PK_DOC_INLINE);
    for (size_t i = 0; i < counters->count; i++)
        write_signed(doc, pk_gcov_value(counters, i));
    pk_doc_end_list(doc);
}

static void write_function(struct pk_doc *doc, const pk_profile *profile,
                           const struct pk_gcov_record *record) {
    const struct pk_gcov_function *function = &record->data;
    if (function->is_placeholder) {
        pk_doc_literal(doc, NULL, "null");
        return;
    }
    pk_doc_map(doc, NULL, PK_DOC_LINES);
    if (record->is_named)
        pk_doc_name(doc, "name", &profile->names, record->name);
    pk_doc_number(doc, "ident", function->ident);
    pk_doc_number(doc, "lineno-checksum", function->lineno_checksum);
    pk_doc_number(doc, "cfg-checksum", function->cfg_checksum);
    for (unsigned kind = 0; function->kinds >> kind; kind++)
        if (pk_gcov_has_kind(function, kind))
            write_counters(doc, pk_gcov_kind_name(kind), &function->counters[kind]);
    pk_doc_end_map(doc);
}

static const char *const forms[] = {"object", "program", "short", NULL};

static void write_summary(struct pk_doc *doc, const struct pk_gcov_summary *summary) {
    pk_doc_map(doc, NULL, summary->bucket_count ? PK_DOC_LINES : PK_DOC_INLINE);
    if (summary->form)
        pk_doc_word(doc, "form", forms[summary->form]);
    pk_doc_number_unless(doc, "checksum", summary->checksum, 0);
    pk_doc_number_unless(doc, "counters", summary->counters, 0);
    pk_doc_number(doc, "runs", summary->runs);
    pk_doc_number_unless(doc, "sum-all", summary->sum_all, 0);
    pk_doc_number_unless(doc, "run-max", summary->run_max, 0);
    pk_doc_number(doc, "sum-max", summary->sum_max);
    PK_DOC_EACH(doc, "histogram", PK_DOC_LINES, i, summary->bucket_count) {
        pk_doc_map(doc, NULL, PK_DOC_INLINE);
        pk_doc_number(doc, "bucket", summary->buckets[i].index);
        pk_doc_number(doc, "counters", summary->buckets[i].counters);
        pk_doc_number(doc, "min", summary->buckets[i].min);
        pk_doc_number(doc, "sum", summary->buckets[i].sum);
        pk_doc_end_map(doc);
    }
    pk_doc_end_map(doc);
}

static const char *const flag_words[] = {"big-endian", "summary-last", "summary-estimated", NULL};

static void write_unit(struct pk_doc *doc, const pk_profile *profile,
                       const struct pk_gcov_unit *unit) {
    const struct pk_gcov_object *object = &unit->object;
    struct pk_span trailer = {object->trailer, object->trailer_size};
    char version[4];
    pk_store_u32(version, object->version, PK_BIG_ENDIAN);
    pk_doc_map(doc, NULL, PK_DOC_LINES);
    pk_doc_word(doc, "path", object->path);
    pk_doc_text(doc, "version", (struct pk_span){version, sizeof version});
    pk_doc_number(doc, "stamp", object->stamp);
    pk_doc_number_unless(doc, "checksum", object->checksum, 0);
    pk_doc_flags(doc, "flags", flag_words,
                 (object->big_endian ? 1U : 0) | (object->summary_last ? 2U : 0) |
                     (object->summary_estimated ? 4U : 0));
    if (!pk_span_equal(trailer, (struct pk_span){end_mark, sizeof end_mark}))
        pk_doc_bytes(doc, "trailer", trailer);
    PK_DOC_EACH(doc, "summaries", PK_DOC_LINES, i, object->summary_count) {
        write_summary(doc, &object->summaries[i]);
    }
    pk_doc_list(doc, "functions", PK_DOC_LINES);
    for (size_t i = 0; i < object->function_count; i++)
        write_function(doc, profile, &unit->records[i]);
    pk_doc_end_list(doc);
    pk_doc_end_map(doc);
}

/* JSON is not read back, so it has the graphs where it has those of any other profile. */
pk_error *pk_doc_write_gcov(struct pk_doc *doc, const pk_profile *profile) {
    pk_doc_list(doc, "objects", PK_DOC_LINES);
    PK_EACH_GCOV_UNIT (unit, &profile->gcov)
        write_unit(doc, profile, unit);
    pk_doc_end_list(doc);
    if (!profile->gcov.is_solved)
        return NULL;
    if (doc->json)
        pk_doc_end_map(doc);
    pk_doc_map(doc, "blocks", PK_DOC_LINES);
    PK_TRY(pk_doc_write_blocks(doc, profile));
    if (!doc->json)
        pk_doc_end_map(doc);
    return NULL;
}

struct reader {
    struct pk_yaml *in;
    pk_profile *profile;
    struct pk_sink scratch;
    uint64_t zeros;
    /* Of the object that is being read: */
    struct pk_arena arena;
    PK_ARRAY(int64_t) values;
    PK_ARRAY(struct pk_gcov_bucket) buckets;
    PK_ARRAY(struct pk_gcov_summary) summaries;
    PK_ARRAY(struct pk_gcov_record) records;
};

static void *keep(struct reader *reader, const void *items, size_t count, size_t size) {
    void *copy = pk_arena_copy(&reader->arena, items, count, size);
    pk_yaml_allocated(reader->in, copy != NULL);
    return copy;
}

static int64_t read_signed(struct pk_yaml *in) {
    struct pk_span text = pk_yaml_text(in);
    bool negative = pk_span_starts_with(text, "-");
    uint64_t size = 0;
    if (!pk_yaml_failed(in) && (!pk_parse_decimal(pk_span_from(text, negative), &size) ||
                                size > (uint64_t)INT64_MAX + negative))
        pk_yaml_fail(in, pk_yaml_line(in),
                     "expected a counter of 64 bits with its sign, not '%.*s'", PK_SPAN_ARGS(text));
    return (int64_t)(negative ? 0 - size : size);
}

static struct pk_gcov_counters read_counters(struct reader *reader) {
    static const char *const keys[] = {"zeros", NULL};
    struct pk_yaml *in = reader->in;
    if (pk_yaml_peek(in) == PK_YAML_MAP) {
        uint32_t count = 0;
        for (struct pk_yaml_map map = pk_yaml_map(in, keys, 1); pk_yaml_key(in, &map);)
            count = pk_yaml_u32(in);
        reader->zeros += count;
        /* A small counter takes three bytes here and eight in a .gcda, whose YAML has to read. */
        if (reader->zeros > pk_gcov_zeros_allowed((uint64_t)pk_yaml_size(in) * 3))
            pk_yaml_fail(in, pk_yaml_line(in), "it states far more zeros than its size allows");
        return (struct pk_gcov_counters){NULL, count};
    }
    reader->values.count = 0;
    PK_EACH_YAML_ITEM(in) {
        PK_DOC_PUSH(in, &reader->values, read_signed(in));
    }
    return (struct pk_gcov_counters){
        keep(reader, reader->values.items, reader->values.count, sizeof(int64_t)),
        (uint32_t)reader->values.count};
}

static struct pk_gcov_record read_function(struct reader *reader) {
    enum { NAME = PK_GCOV_KIND_COUNT, IDENT, LINENO, CFG, KEY_COUNT };
    const char *keys[KEY_COUNT + 1] = {[NAME] = "name", "ident", "lineno-checksum", "cfg-checksum"};
    for (unsigned kind = 0; kind < PK_GCOV_KIND_COUNT; kind++)
        keys[kind] = pk_gcov_kind_name(kind);
    struct pk_yaml *in = reader->in;
    struct pk_gcov_record record = {.name = PK_NONE};
    if ((record.data.is_placeholder = pk_yaml_skip_nothing(in)))
        return record;
    struct pk_yaml_map map = pk_yaml_map(in, keys, 1 << IDENT | 1 << LINENO | 1 << CFG);
    while (pk_yaml_key(in, &map)) {
        if (map.key < NAME)
            record.data.counters[map.key] = read_counters(reader);
        else if (map.key == NAME)
            record.name = pk_doc_read_spelled_name(in, &reader->profile->names);
        else
            *(map.key == IDENT    ? &record.data.ident
              : map.key == LINENO ? &record.data.lineno_checksum
                                  : &record.data.cfg_checksum) = pk_yaml_u32(in);
    }
    record.is_named = pk_yaml_saw(&map, NAME);
    record.data.kinds = (uint16_t)(map.seen & ((1U << NAME) - 1));
    return record;
}

static struct pk_gcov_bucket read_bucket(struct pk_yaml *in) {
    enum { INDEX, COUNTERS, MIN, SUM };
    static const char *const keys[] = {"bucket", "counters", "min", "sum", NULL};
    struct pk_gcov_bucket bucket = {0};
    for (struct pk_yaml_map map = pk_yaml_map(in, keys, 15); pk_yaml_key(in, &map);)
        if (map.key <= COUNTERS)
            *(map.key == INDEX ? &bucket.index : &bucket.counters) = pk_yaml_u32(in);
        else
            *(map.key == MIN ? &bucket.min : &bucket.sum) = pk_yaml_u64(in);
    return bucket;
}

static struct pk_gcov_summary read_summary(struct reader *reader) {
    enum { CHECKSUM, COUNTERS, RUNS, SUM_ALL, RUN_MAX, SUM_MAX, FORM, HISTOGRAM };
    static const char *const keys[] = {"checksum", "counters", "runs",      "sum-all", "run-max",
                                       "sum-max",  "form",     "histogram", NULL};
    struct pk_yaml *in = reader->in;
    struct pk_gcov_summary summary = {0};
    uint32_t *const words[] = {&summary.checksum, &summary.counters, &summary.runs};
    uint64_t *const sums[] = {&summary.sum_all, &summary.run_max, &summary.sum_max};
    reader->buckets.count = 0;
    for (struct pk_yaml_map map = pk_yaml_map(in, keys, 1 << RUNS); pk_yaml_key(in, &map);) {
        if (map.key <= RUNS)
            *words[map.key] = pk_yaml_u32(in);
        else if (map.key <= SUM_MAX)
            *sums[map.key - SUM_ALL] = pk_yaml_u64(in);
        else if (map.key == FORM)
            summary.form = pk_yaml_choice(in, forms);
        else
            PK_EACH_YAML_ITEM(in) {
                PK_DOC_PUSH(in, &reader->buckets, read_bucket(in));
            }
    }
    summary.bucket_count = reader->buckets.count;
    summary.buckets =
        keep(reader, reader->buckets.items, summary.bucket_count, sizeof *summary.buckets);
    return summary;
}

enum { PATH, VERSION, STAMP, CHECKSUM, FLAGS, TRAILER, SUMMARIES, FUNCTIONS };

static void read_object_key(struct reader *reader, unsigned key, struct pk_gcov_object *object) {
    struct pk_yaml *in = reader->in;
    if (key == PATH) {
        struct pk_span path = pk_doc_read_text(in, &reader->scratch);
        pk_yaml_allocated(in, (object->path = pk_arena_string(&reader->arena, path)) != NULL);
        if (object->path && strlen(object->path) != path.size)
            pk_yaml_fail(in, pk_yaml_line(in), "a path cannot hold a NUL");
    } else if (key == VERSION) {
        struct pk_span text = pk_doc_read_text(in, &reader->scratch);
        object->version = text.size == 4 ? pk_load_u32(text.data, PK_BIG_ENDIAN) : 0;
    } else if (key == FLAGS) {
        uint32_t flags = pk_yaml_flags(in, flag_words, false);
        object->big_endian = flags & 1;
        object->summary_last = flags & 2;
        object->summary_estimated = flags & 4;
    } else if (key == TRAILER) {
        struct pk_span bytes = pk_doc_read_bytes(in, &reader->scratch);
        object->trailer = keep(reader, bytes.data, object->trailer_size = bytes.size, 1);
    } else if (key == SUMMARIES) {
        PK_EACH_YAML_ITEM(in) {
            PK_DOC_PUSH(in, &reader->summaries, read_summary(reader));
        }
    } else if (key == FUNCTIONS) {
        PK_EACH_YAML_ITEM(in) {
            PK_DOC_PUSH(in, &reader->records, read_function(reader));
        }
    } else {
        *(key == STAMP ? &object->stamp : &object->checksum) = pk_yaml_u32(in);
    }
}

static void read_object(struct reader *reader) {
    static const char *const keys[] = {"path",    "version",   "stamp",     "checksum", "flags",
                                       "trailer", "summaries", "functions", NULL};
    struct pk_yaml *in = reader->in;
    struct pk_gcov_unit unit = {{.trailer = end_mark, .trailer_size = sizeof end_mark}};
    reader->summaries.count = reader->records.count = 0;
    struct pk_yaml_map map = pk_yaml_map(in, keys, 1 << PATH | 1 << VERSION);
    while (pk_yaml_key(in, &map))
        read_object_key(reader, map.key, &unit.object);
    unit.object.summaries = reader->summaries.items;
    unit.object.summary_count = reader->summaries.count;
    unit.records = reader->records.items;
    unit.object.function_count = reader->records.count;
    if (!pk_yaml_failed(in))
        pk_yaml_check(in, pk_gcov_add_checked(reader->profile, &unit));
    pk_arena_release(&reader->arena);
}

static bool is_graph_of(const struct pk_block_record *graph, const struct pk_gcov_record *record) {
    const struct pk_gcov_function *function = &record->data;
    return graph->name == record->name && graph->data.id_space == PK_IDS_GCOV &&
           graph->data.hash == pk_gcov_hash(function->lineno_checksum, function->cfg_checksum) &&
           pk_gcov_counted_arcs(&graph->data) == function->counters[PK_GCOV_ARCS].count;
}

/* The graphs come in the order of the functions. The counters decide their counts, so that an edit
 * needs to be made only there. */
static pk_error *link_graphs(pk_profile *profile) {
    struct pk_blocks graphs = profile->blocks;
    profile->blocks = (struct pk_blocks){0};
    pk_error *error = pk_gcov_settle(profile);
    const struct pk_gcov *gcov = &profile->gcov;
    for (size_t i = 0, next = 0; !error && i < gcov->functions.count; i++, next++) {
        struct pk_gcov_record *record = pk_gcov_record_at(gcov, gcov->functions.items[i]);
        while (next < graphs.records.count && !is_graph_of(&graphs.records.items[next], record))
            next++;
        if (next < graphs.records.count &&
            !(record->graph = pk_arena_copy(&profile->arena, &graphs.records.items[next].data, 1,
                                            sizeof *record->graph)))
            error = pk_error_no_memory();
    }
    pk_gcov_unsettle(profile);
    PK_ARRAY_FREE(&graphs.records);
    PK_ARRAY_FREE(&graphs.runs);
    return error;
}

void pk_doc_read_gcov(struct pk_yaml *in, pk_profile *profile) {
    enum { OBJECTS, BLOCKS };
    static const char *const keys[] = {"objects", "blocks", NULL};
    struct reader reader = {in, profile};
    struct pk_yaml_map map = pk_yaml_map(in, keys, 0);
    while (pk_yaml_key(in, &map)) {
        /* The builder of blocks takes only a block profile. */
        profile->kinds = map.key == BLOCKS ? PK_BLOCKS : PK_GCOV;
        if (map.key == BLOCKS)
            pk_doc_read_blocks(in, profile);
        else
            PK_EACH_YAML_ITEM(in) {
                read_object(&reader);
            }
        profile->kinds = PK_GCOV;
    }
    if (!pk_yaml_failed(in) && pk_yaml_saw(&map, BLOCKS))
        pk_yaml_check(in, link_graphs(profile));
    pk_sink_release(&reader.scratch);
    PK_ARRAY_FREE(&reader.values);
    PK_ARRAY_FREE(&reader.buckets);
    PK_ARRAY_FREE(&reader.summaries);
    PK_ARRAY_FREE(&reader.records);
}
