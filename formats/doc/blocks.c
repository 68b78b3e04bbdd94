#include "formats/doc/schema.h"
#include "model/blocks/pairs.h"

static const char *const block_flag_words[] = {
    "returns", "tail-calls", "eh-pad", "falls-through", "indirect-branch", "starts-part", NULL};
static const char *const edge_flag_words[] = {"solved", "fake", "falls-through", NULL};
static const char *const slot_words[PK_SLOT_KIND_COUNT + 1] = {"functions", "blocks", "edges",
                                                               "optimal-edges"};

static void write_count(struct pk_doc *doc, const char *key, uint64_t count) {
    if (count == PK_UNKNOWN)
        pk_doc_literal(doc, key, "null");
    else
        pk_doc_number(doc, key, count);
}

static void write_place(struct pk_doc *doc, const struct pk_block_place *place) {
    pk_doc_hex(doc, "address", place->address);
    pk_doc_number(doc, "size", place->size);
    pk_doc_flags(doc, "flags", block_flag_words, place->flags);
    if (place->hash != PK_UNKNOWN)
        pk_doc_hex(doc, "hash", place->hash);
    pk_doc_number_unless(doc, "post-link-count", place->post_link_count, PK_UNKNOWN);
    PK_DOC_EACH(doc, "calls", PK_DOC_INLINE, i, place->call_count) {
        pk_doc_number(doc, NULL, place->calls[i]);
    }
}

static void write_edge(struct pk_doc *doc, const uint32_t *ids, const struct pk_edge *edge) {
    pk_doc_map(doc, NULL, PK_DOC_INLINE);
    write_count(doc, "from", edge->from == PK_OUTSIDE ? PK_UNKNOWN : ids[edge->from]);
    write_count(doc, "to", edge->to == PK_OUTSIDE ? PK_UNKNOWN : ids[edge->to]);
    pk_doc_number_unless(doc, "count", edge->count, PK_UNKNOWN);
    pk_doc_number_unless(doc, "deficit", edge->deficit, 0);
    pk_doc_number_unless(doc, "probability", edge->probability, PK_UNKNOWN_PROBABILITY);
    pk_doc_flags(doc, "flags", edge_flag_words, edge->flags);
    pk_doc_end_map(doc);
}

static void write_function(struct pk_doc *doc, const pk_profile *profile,
                           const struct pk_block_record *record) {
    const struct pk_block_function *function = &record->data;
    pk_doc_map(doc, NULL, PK_DOC_LINES);
    pk_doc_name(doc, "name", &profile->names, record->name);
    pk_doc_word(doc, "ids", pk_block_ids_name(function->id_space));
    pk_doc_word(doc, "scale", pk_block_scale_name(function->scale));
    if (function->file)
        pk_doc_word(doc, "file", function->file);
    pk_doc_number_unless(doc, "line", function->first_line, 0);
    if (function->hash != PK_UNKNOWN)
        pk_doc_hex(doc, "hash", function->hash);
    pk_doc_number_unless(doc, "entry-count", function->entry_count, PK_UNKNOWN);
    pk_doc_number_unless(doc, "weight", record->weight, 1);
    PK_DOC_EACH(doc, "blocks", PK_DOC_LINES, i, function->block_count) {
        pk_doc_map(doc, NULL, PK_DOC_INLINE);
        pk_doc_number(doc, "id", function->ids[i]);
        if (function->counts)
            write_count(doc, "count", function->counts[i]);
        if (function->frequencies)
            pk_doc_fraction(doc, "frequency", function->frequencies[i]);
        if (function->places)
            write_place(doc, &function->places[i]);
        pk_doc_end_map(doc);
    }
    PK_DOC_EACH(doc, "edges", PK_DOC_LINES, i, function->edge_count) {
        write_edge(doc, function->ids, &function->edges[i]);
    }
    PK_DOC_EACH(doc, "lines", PK_DOC_LINES, i, function->line_count) {
        pk_doc_map(doc, NULL, PK_DOC_INLINE);
        pk_doc_number(doc, "block", function->ids[function->lines[i].block]);
        pk_doc_number(doc, "line", function->lines[i].line);
        if (function->lines[i].file)
            pk_doc_word(doc, "file", function->lines[i].file);
        pk_doc_end_map(doc);
    }
    pk_doc_end_map(doc);
}

pk_error *pk_doc_write_blocks(struct pk_doc *doc, const pk_profile *profile) {
    const struct pk_blocks *blocks = &profile->blocks;
    if (blocks->scale_guessed)
        pk_doc_literal(doc, "scale-guessed", "true");
    PK_DOC_EACH(doc, "runs", PK_DOC_LINES, i, blocks->runs.count) {
        pk_doc_text(doc, NULL, blocks->runs.items[i]);
    }
    if (pk_blocks_have_slots(blocks))
        pk_doc_map(doc, "slots", PK_DOC_LINES);
    for (unsigned kind = 0; kind < PK_SLOT_KIND_COUNT; kind++) {
        if (!blocks->slots[kind].counts)
            continue;
        pk_doc_list(doc, slot_words[kind], PK_DOC_INLINE);
        for (size_t i = 0; i < blocks->slots[kind].count; i++)
            write_count(doc, NULL, blocks->slots[kind].counts[i]);
        pk_doc_end_list(doc);
    }
    if (pk_blocks_have_slots(blocks))
        pk_doc_end_map(doc);
    pk_doc_list(doc, "functions", PK_DOC_LINES);
    for (size_t i = 0; i < blocks->records.count; i++)
        write_function(doc, profile, &blocks->records.items[i]);
    pk_doc_end_list(doc);
    return NULL;
}

/* A block's id where a position belongs, until all blocks are known. */
struct reference {
    uint64_t id; /* PK_UNKNOWN for the caller */
    uint64_t line;
};

struct reader {
    struct pk_sink scratch;
    struct pk_arena arena; /* for one function, like the arrays */
    PK_ARRAY(uint32_t) ids, calls;
    PK_ARRAY(uint64_t) counts;
    PK_ARRAY(double) frequencies;
    PK_ARRAY(struct pk_block_place) places;
    PK_ARRAY(struct pk_edge) edges;
    PK_ARRAY(struct pk_block_line) lines;
    PK_ARRAY(struct reference) edge_ends, line_blocks;
    struct pk_block_finder finder;
};

static uint64_t read_or_unknown(struct pk_yaml *in, uint64_t max) {
    return pk_yaml_skip_nothing(in) ? PK_UNKNOWN : pk_yaml_unsigned(in, max);
}

static uint64_t read_count(struct pk_yaml *in) {
    return read_or_unknown(in, PK_BLOCK_COUNT_CAP);
}

static const char *read_path(struct pk_yaml *in, struct reader *reader) {
    struct pk_span text = pk_doc_read_text(in, &reader->scratch);
    const char *path = pk_arena_string(&reader->arena, text);
    if (pk_yaml_allocated(in, path) && memchr(text.data, 0, text.size))
        pk_yaml_fail(in, pk_yaml_line(in), "a path contains a NUL");
    return path;
}

static void read_calls(struct pk_yaml *in, struct reader *reader, struct pk_block_place *place) {
    reader->calls.count = 0;
    PK_EACH_YAML_ITEM(in) {
        PK_DOC_PUSH(in, &reader->calls, pk_yaml_u32(in));
    }
    place->call_count = (uint32_t)reader->calls.count;
    place->calls =
        pk_arena_copy(&reader->arena, reader->calls.items, place->call_count, sizeof *place->calls);
    pk_yaml_allocated(in, place->calls);
}

static void read_block(struct pk_yaml *in, struct reader *reader) {
    enum { ID, COUNT, FREQUENCY, ADDRESS, SIZE, FLAGS, HASH, POST_LINK_COUNT, CALLS };
    static const char *const keys[] = {"id",    "count", "frequency",       "address", "size",
                                       "flags", "hash",  "post-link-count", "calls",   NULL};
    struct pk_block_place place = {.hash = PK_UNKNOWN, .post_link_count = PK_UNKNOWN};
    struct pk_yaml_map map = pk_yaml_map(in, keys, 1 << ID);
    while (pk_yaml_key(in, &map))
        if (map.key == ID)
            PK_DOC_PUSH(in, &reader->ids, pk_yaml_u32(in));
        else if (map.key == COUNT)
            PK_DOC_PUSH(in, &reader->counts, read_count(in));
        else if (map.key == FREQUENCY)
            PK_DOC_PUSH(in, &reader->frequencies, pk_yaml_double(in));
        else if (map.key == ADDRESS)
            place.address = pk_yaml_u64(in);
        else if (map.key == SIZE)
            place.size = pk_yaml_u32(in);
        else if (map.key == FLAGS)
            place.flags = pk_yaml_flags(in, block_flag_words, true);
        else if (map.key == CALLS)
            read_calls(in, reader, &place);
        else
            *(map.key == HASH ? &place.hash : &place.post_link_count) = read_count(in);
    if (pk_yaml_saw(&map, ADDRESS))
        PK_DOC_PUSH(in, &reader->places, place);
    else if (map.seen >> ADDRESS)
        pk_yaml_fail(in, map.line, "the key 'address' is missing");
    size_t sizes[] = {reader->counts.count, reader->frequencies.count, reader->places.count};
    for (unsigned i = 0; i < PK_COUNT_OF(sizes); i++)
        if (sizes[i] && sizes[i] != reader->ids.count)
            pk_yaml_fail(in, map.line, "only some blocks of this function have the key '%s'",
                         keys[COUNT + i]);
}

static void read_edge(struct pk_yaml *in, struct reader *reader) {
    enum { FROM, TO, COUNT, DEFICIT, PROBABILITY, FLAGS };
    static const char *const keys[] = {"from",        "to",    "count", "deficit",
                                       "probability", "flags", NULL};
    struct pk_edge edge = pk_edge_between(PK_OUTSIDE, PK_OUTSIDE);
    uint64_t ends[2] = {0};
    struct pk_yaml_map map = pk_yaml_map(in, keys, 1 << FROM | 1 << TO);
    while (pk_yaml_key(in, &map))
        if (map.key <= TO)
            ends[map.key] = read_or_unknown(in, UINT32_MAX);
        else if (map.key == COUNT)
            edge.count = read_count(in);
        else if (map.key == DEFICIT)
            edge.deficit = pk_yaml_u64(in);
        else if (map.key == PROBABILITY)
            edge.probability = pk_yaml_u32(in);
        else
            edge.flags = pk_yaml_flags(in, edge_flag_words, true);
    PK_DOC_PUSH(in, &reader->edges, edge);
    for (size_t i = 0; i < PK_COUNT_OF(ends); i++)
        PK_DOC_PUSH(in, &reader->edge_ends, (struct reference){ends[i], map.line});
}

static void read_line(struct pk_yaml *in, struct reader *reader) {
    enum { BLOCK, LINE, FILE_NAME };
    static const char *const keys[] = {"block", "line", "file", NULL};
    struct pk_block_line line = {0};
    struct pk_yaml_map map = pk_yaml_map(in, keys, 1 << BLOCK | 1 << LINE);
    while (pk_yaml_key(in, &map))
        if (map.key == BLOCK)
            PK_DOC_PUSH(in, &reader->line_blocks, (struct reference){pk_yaml_u32(in), map.line});
        else if (map.key == LINE)
            line.line = pk_yaml_u32(in);
        else
            line.file = read_path(in, reader);
    PK_DOC_PUSH(in, &reader->lines, line);
}

static uint32_t resolve(struct pk_yaml *in, const struct reader *reader, struct reference block) {
    uint32_t position = block.id == PK_UNKNOWN
                            ? PK_OUTSIDE
                            : pk_block_finder_find(&reader->finder, (uint32_t)block.id);
    if (position == PK_NONE && block.id != PK_UNKNOWN)
        pk_yaml_fail(in, block.line, "the function has no block %u", (unsigned)block.id);
    return position;
}

static void link_function(struct pk_yaml *in, struct reader *reader,
                          struct pk_block_function *function) {
    function->block_count = (uint32_t)reader->ids.count;
    function->edge_count = (uint32_t)reader->edges.count;
    function->line_count = (uint32_t)reader->lines.count;
    function->ids = reader->ids.items;
    function->counts = reader->counts.items;
    function->frequencies = reader->frequencies.items;
    function->places = reader->places.items;
    function->edges = reader->edges.items;
    function->lines = reader->lines.items;
    if (reader->edges.count || reader->lines.count)
        pk_yaml_allocated(in, pk_block_finder_fill(&reader->finder, function));
    for (size_t i = 0; i < reader->edges.count; i++) {
        reader->edges.items[i].from = resolve(in, reader, reader->edge_ends.items[2 * i]);
        reader->edges.items[i].to = resolve(in, reader, reader->edge_ends.items[2 * i + 1]);
    }
    for (size_t i = 0; i < reader->lines.count; i++)
        reader->lines.items[i].block = resolve(in, reader, reader->line_blocks.items[i]);
}

static void release_function(struct reader *reader) {
    pk_arena_release(&reader->arena);
    pk_sink_release(&reader->scratch);
    pk_block_finder_release(&reader->finder);
    void *arrays[] = {
        reader->ids.items,         reader->calls.items,     reader->counts.items,
        reader->frequencies.items, reader->places.items,    reader->edges.items,
        reader->lines.items,       reader->edge_ends.items, reader->line_blocks.items};
    for (size_t i = 0; i < PK_COUNT_OF(arrays); i++)
        free(arrays[i]);
}

static void add_function(struct pk_yaml *in, pk_profile *profile, struct pk_block_record *record,
                         uint64_t line) {
    struct pk_span name = pk_name_text(&profile->names, record->name);
    pk_error *error = pk_blocks_add(profile, name.data, name.size, &record->data);
    if (!error) {
        profile->blocks.records.items[profile->blocks.records.count - 1].weight = record->weight;
    } else if (pk_error_code_of(error) == PK_ERROR_NO_MEMORY) {
        pk_yaml_check(in, error);
    } else {
        pk_yaml_fail(in, line, "%s", pk_error_details(error)->cause);
        pk_error_free(error);
    }
}

static void read_function(struct pk_yaml *in, pk_profile *profile) {
    enum { BLOCKS, EDGES, LINES, NAME, IDS, SCALE, FILE_NAME, LINE, HASH, ENTRY_COUNT, WEIGHT };
    static const char *const keys[] = {"blocks", "edges", "lines", "name",        "ids",    "scale",
                                       "file",   "line",  "hash",  "entry-count", "weight", NULL};
    static void (*const read_item[])(struct pk_yaml *, struct reader *) = {read_block, read_edge,
                                                                           read_line};
    const char *id_words[8] = {0}, *scale_words[8] = {0};
    for (unsigned i = 0; i + 1 < PK_COUNT_OF(id_words); i++) {
        id_words[i] = pk_block_ids_name(i);
        scale_words[i] = pk_block_scale_name(i);
    }
    struct reader reader = {0};
    struct pk_block_record record = {pk_block_function_in(PK_IDS_MACHINE), .weight = 1};
    struct pk_block_function *function = &record.data;
    struct pk_yaml_map map = pk_yaml_map(in, keys, 1 << NAME | 1 << IDS | 1 << SCALE);
    while (pk_yaml_key(in, &map))
        if (map.key == NAME)
            record.name = pk_doc_read_spelled_name(in, &profile->names);
        else if (map.key == IDS)
            function->id_space = pk_yaml_choice(in, id_words);
        else if (map.key == SCALE)
            function->scale = pk_yaml_choice(in, scale_words);
        else if (map.key == FILE_NAME)
            function->file = read_path(in, &reader);
        else if (map.key == LINE)
            function->first_line = pk_yaml_u32(in);
        else if (map.key == HASH || map.key == ENTRY_COUNT)
            *(map.key == HASH ? &function->hash : &function->entry_count) = read_count(in);
        else if (map.key == WEIGHT)
            record.weight = pk_yaml_unsigned(in, PK_BLOCK_COUNT_CAP);
        else
            PK_EACH_YAML_ITEM(in) {
                read_item[map.key](in, &reader);
            }
    if (!record.weight)
        pk_yaml_fail(in, map.line, "a weight is at least 1");
    if (!pk_yaml_failed(in))
        link_function(in, &reader, function);
    if (!pk_yaml_failed(in))
        add_function(in, profile, &record, map.line);
    release_function(&reader);
}

static void read_slots(struct pk_yaml *in, pk_profile *profile) {
    PK_ARRAY(uint64_t) counts = {0};
    for (struct pk_yaml_map map = pk_yaml_map(in, slot_words, 0); pk_yaml_key(in, &map);) {
        counts.count = 0;
        PK_EACH_YAML_ITEM(in) {
            PK_DOC_PUSH(in, &counts, read_count(in));
        }
        pk_yaml_check(in, pk_blocks_add_slots(profile, map.key, counts.items, counts.count));
    }
    PK_ARRAY_FREE(&counts);
}

static void read_run(struct pk_yaml *in, pk_profile *profile) {
    struct pk_sink scratch = {0};
    struct pk_span command = pk_doc_read_text(in, &scratch);
    pk_yaml_check(in, pk_blocks_add_run(profile, command.data, command.size));
    pk_sink_release(&scratch);
}

void pk_doc_read_blocks(struct pk_yaml *in, pk_profile *profile) {
    enum { SCALE_GUESSED, SLOTS, RUNS, FUNCTIONS };
    static const char *const keys[] = {"scale-guessed", "slots", "runs", "functions", NULL};
    for (struct pk_yaml_map map = pk_yaml_map(in, keys, 0); pk_yaml_key(in, &map);)
        if (map.key == SCALE_GUESSED)
            profile->blocks.scale_guessed = pk_yaml_bool(in);
        else if (map.key == SLOTS)
            read_slots(in, profile);
        else
            PK_EACH_YAML_ITEM(in) {
                (map.key == RUNS ? read_run : read_function)(in, profile);
            }
}
