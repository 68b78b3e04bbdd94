#include "formats/doc/schema.h"

#include "model/samples/builder.h"

static const char *const flag_words[] = {"contexts",       "probes",       "preinlined",
                                         "flow-sensitive", "partial",      "md5",
                                         "uniq",           "source-files", NULL};
static const char *const attribute_words[] = {"was-inlined", "should-be-inlined", "also-in-base",
                                              NULL};

/* Written back to gcc-afdo, a profile keeps the version that it was read with. */
static const char *const afdo_words[] = {"1", "2", "3", "704", NULL};

static void write_place(struct pk_doc *doc, uint64_t place) {
    pk_doc_number(doc, "offset", PK_SAMPLE_OFFSET(place));
    pk_doc_number_unless(doc, "discriminator", PK_SAMPLE_DISCRIMINATOR(place), 0);
}

static void write_lines(struct pk_doc *doc, const pk_profile *profile,
                        const struct pk_sample_node *node) {
    pk_doc_list(doc, "lines", PK_DOC_LINES);
    for (const struct pk_sample_cell *cell = node->cells, *end = cell + node->cell_count;
         cell < end;) {
        uint64_t place = cell->place;
        pk_doc_map(doc, NULL, PK_DOC_INLINE);
        write_place(doc, place);
        if (cell->kind == PK_CELL_BODY)
            pk_doc_number(doc, "count", cell++->count);
        while (cell < end && cell->place == place) {
            size_t run = pk_sample_run(node, cell);
            const char *key = cell->kind == PK_CELL_TARGET ? "calls" : "vtables";
            PK_DOC_EACH(doc, key, PK_DOC_INLINE, i, run) {
                pk_doc_map(doc, NULL, PK_DOC_INLINE);
                pk_doc_name(doc, "name", &profile->names, cell[i].name);
                pk_doc_number(doc, "count", cell[i].count);
                pk_doc_end_map(doc);
            }
            cell += run;
        }
        pk_doc_end_map(doc);
    }
    pk_doc_end_list(doc);
}

static void write_callers(struct pk_doc *doc, const pk_profile *profile, uint32_t context,
                          uint32_t *chain) {
    const struct pk_sample_context *contexts = profile->samples.contexts.items;
    pk_sample_context_chain(&profile->samples, context, chain, contexts[context].depth + 1);
    PK_DOC_EACH(doc, "callers", PK_DOC_LINES, i, contexts[context].depth) {
        pk_doc_map(doc, NULL, PK_DOC_INLINE);
        pk_doc_name(doc, "name", &profile->names, contexts[chain[i]].name);
        write_place(doc, contexts[chain[i + 1]].place);
        pk_doc_end_map(doc);
    }
}

static void write_record(struct pk_doc *doc, const pk_profile *profile,
                         const struct pk_sample_record *record, uint32_t *chain) {
    const struct pk_sample_node *end = record->nodes + record->nodes->size;
    for (const struct pk_sample_node *node = record->nodes; node < end; node++) {
        pk_doc_map(doc, NULL, PK_DOC_LINES);
        pk_doc_name(doc, "name", &profile->names, node->name);
        if (node->depth) {
            write_place(doc, node->place);
        } else {
            write_callers(doc, profile, record->context, chain);
            pk_doc_number(doc, "head", record->head);
        }
        pk_doc_number(doc, "total", node->total);
        if (node->checksum)
            pk_doc_hex(doc, "checksum", node->checksum);
        pk_doc_flags(doc, "attributes", attribute_words, node->attributes);
        if (node->cell_count)
            write_lines(doc, profile, node);
        if (node->size > 1) {
            pk_doc_list(doc, "inlinees", PK_DOC_LINES);
            continue;
        }
        pk_doc_end_map(doc);
        for (uint32_t depth = node->depth; depth > (node + 1 < end ? node[1].depth : 0); depth--) {
            pk_doc_end_list(doc);
            pk_doc_end_map(doc);
        }
    }
}

pk_error *pk_doc_write_samples(struct pk_doc *doc, const pk_profile *profile) {
    const struct pk_samples *samples = &profile->samples;
    struct pk_sample_order order;
    PK_TRY(pk_sample_order_make(profile, 1, &order));
    uint32_t chain[PK_SAMPLE_MAX_DEPTH + 1];
    pk_doc_flags(doc, "flags", flag_words, samples->flags);
    pk_doc_number_unless(doc, "gcc-afdo-version", samples->afdo_version, 0);
    pk_doc_list(doc, "functions", PK_DOC_LINES);
    for (size_t i = 0; i < samples->records.count; i++)
        write_record(doc, profile, &samples->records.items[order.by_key[i]], chain);
    pk_doc_end_list(doc);
    PK_DOC_EACH(doc, "symbols", PK_DOC_LINES, i, samples->symbols.entries.count) {
        pk_doc_name(doc, NULL, &samples->symbols, (pk_name_id)i);
    }
    pk_sample_order_release(&order);
    return NULL;
}

/* A function and an inlinee share their first keys. */
enum { NAME, TOTAL, CHECKSUM, ATTRIBUTES, LINES, INLINEES, HEAD, CALLERS };
enum { OFFSET = HEAD, DISCRIMINATOR };
#define NODE_KEYS "name", "total", "checksum", "attributes", "lines", "inlinees"

struct open_node {
    struct pk_yaml_map map;
    size_t node;
    bool inlinees; /* their list is open */
};

struct reader {
    pk_profile *profile;
    PK_ARRAY(struct open_node) open;
    PK_ARRAY(struct pk_sample_node) nodes;
    struct pk_arena node_cells;
    pk_sample_cells cells; /* of the node whose lines are being read */
    uint64_t head;
    uint32_t caller;
    uint64_t call_place;
};

static void read_place_part(struct pk_yaml *in, bool is_offset, uint64_t *place) {
    *place |= is_offset ? PK_SAMPLE_PLACE(pk_yaml_unsigned(in, PK_SAMPLE_MAX_OFFSET), 0)
                        : pk_yaml_u32(in);
}

static void read_named_cell(struct pk_yaml *in, struct reader *reader, uint32_t kind) {
    static const char *const keys[] = {"name", "count", NULL};
    struct pk_sample_cell cell = {.kind = kind};
    for (struct pk_yaml_map map = pk_yaml_map(in, keys, 3); pk_yaml_key(in, &map);)
        if (map.key == 0)
            cell.name = pk_doc_read_name(in, &reader->profile->names);
        else
            cell.count = pk_yaml_u64(in);
    PK_DOC_PUSH(in, &reader->cells, cell);
}

static void read_line(struct pk_yaml *in, struct reader *reader) {
    enum { LINE_OFFSET, LINE_DISCRIMINATOR, COUNT, CALLS, VTABLES };
    static const char *const keys[] = {"offset", "discriminator", "count",
                                       "calls",  "vtables",       NULL};
    size_t first = reader->cells.count;
    uint64_t place = 0;
    struct pk_yaml_map map = pk_yaml_map(in, keys, 1 << LINE_OFFSET);
    while (pk_yaml_key(in, &map))
        if (map.key == COUNT)
            PK_DOC_PUSH(in, &reader->cells, (struct pk_sample_cell){.count = pk_yaml_u64(in)});
        else if (map.key < COUNT)
            read_place_part(in, map.key == LINE_OFFSET, &place);
        else
            PK_EACH_YAML_ITEM(in) {
                read_named_cell(in, reader, map.key == CALLS ? PK_CELL_TARGET : PK_CELL_VTABLE);
            }
    if (!pk_yaml_saw(&map, COUNT) && (pk_yaml_saw(&map, CALLS) || !pk_yaml_saw(&map, VTABLES)))
        pk_yaml_fail(in, map.line, "the key 'count' is missing");
    for (size_t i = first; i < reader->cells.count; i++)
        reader->cells.items[i].place = place;
}

static void read_lines(struct pk_yaml *in, struct reader *reader, struct pk_sample_node *node) {
    reader->cells.count = 0;
    PK_EACH_YAML_ITEM(in) {
        read_line(in, reader);
    }
    node->cell_count = (uint32_t)reader->cells.count;
    node->cells = pk_arena_copy(&reader->node_cells, reader->cells.items, node->cell_count,
                                sizeof *node->cells);
    pk_yaml_allocated(in, node->cells);
}

/* Each caller's place belongs to the context that follows it. */
static void enter_context(struct pk_yaml *in, struct reader *reader, pk_name_id name) {
    if (!pk_yaml_failed(in))
        pk_yaml_check(in, pk_sample_context_add(&reader->profile->samples, reader->caller,
                                                reader->call_place, name, &reader->caller));
}

static void read_caller(struct pk_yaml *in, struct reader *reader) {
    static const char *const keys[] = {"name", "offset", "discriminator", NULL};
    pk_name_id name = PK_NONE;
    uint64_t place = 0;
    for (struct pk_yaml_map map = pk_yaml_map(in, keys, 3); pk_yaml_key(in, &map);)
        if (map.key == 0)
            name = pk_doc_read_name(in, &reader->profile->names);
        else
            read_place_part(in, map.key == 1, &place);
    enter_context(in, reader, name);
    reader->call_place = place;
    reader->profile->samples.flags |= PK_SAMPLE_CONTEXTS;
}

static void read_node_value(struct pk_yaml *in, struct reader *reader, struct open_node *open) {
    struct pk_sample_node *node = &reader->nodes.items[open->node];
    unsigned key = open->map.key;
    if (key == NAME)
        node->name = pk_doc_read_name(in, &reader->profile->names);
    else if (key == TOTAL || key == CHECKSUM)
        *(key == TOTAL ? &node->total : &node->checksum) = pk_yaml_u64(in);
    else if (key == ATTRIBUTES)
        node->attributes = pk_yaml_flags(in, attribute_words, true);
    else if (key == LINES)
        read_lines(in, reader, node);
    else if (key == INLINEES)
        open->inlinees = pk_yaml_list(in);
    else if (node->depth)
        read_place_part(in, key == OFFSET, &node->place);
    else if (key == HEAD)
        reader->head = pk_yaml_u64(in);
    else
        PK_EACH_YAML_ITEM(in) {
            read_caller(in, reader);
        }
}

static void open_node(struct pk_yaml *in, struct reader *reader) {
    static const char *const function_keys[] = {NODE_KEYS, "head", "callers", NULL};
    static const char *const inlinee_keys[] = {NODE_KEYS, "offset", "discriminator", NULL};
    uint32_t depth = (uint32_t)reader->open.count;
    if (depth > PK_SAMPLE_MAX_DEPTH)
        pk_yaml_check(in, pk_sample_too_deep());
    struct pk_yaml_map map = pk_yaml_map(in, depth ? inlinee_keys : function_keys,
                                         1 << NAME | 1 << TOTAL | (depth ? 1 << OFFSET : 0));
    PK_DOC_PUSH(in, &reader->open, (struct open_node){map, reader->nodes.count});
    PK_DOC_PUSH(in, &reader->nodes, (struct pk_sample_node){.depth = depth});
}

static void add_record(struct pk_yaml *in, struct reader *reader, uint64_t line) {
    pk_profile *profile = reader->profile;
    enter_context(in, reader, reader->nodes.items[0].name);
    if (pk_yaml_failed(in))
        return;
    if (profile->samples.contexts.items[reader->caller].record != PK_NONE)
        pk_yaml_fail(in, line, "this function is already listed");
    else if (!profile->names.textless || pk_yaml_check(in, pk_samples_use_md5(profile)))
        pk_yaml_check(in, pk_samples_add(profile, reader->caller, reader->head, reader->nodes.items,
                                         reader->nodes.count));
}

static void read_record(struct pk_yaml *in, struct reader *reader) {
    reader->nodes.count = 0;
    reader->head = reader->call_place = 0;
    reader->caller = PK_NONE;
    open_node(in, reader);
    while (reader->open.count && !pk_yaml_failed(in)) {
        struct open_node *open = &reader->open.items[reader->open.count - 1];
        if ((open->inlinees = pk_yaml_item(in, open->inlinees)))
            open_node(in, reader);
        else if (pk_yaml_key(in, &open->map))
            read_node_value(in, reader, open);
        else if (--reader->open.count == 0)
            add_record(in, reader, open->map.line);
    }
    pk_arena_release(&reader->node_cells);
}

static unsigned read_afdo_version(struct pk_yaml *in) {
    return (unsigned)strtoul(afdo_words[pk_yaml_choice(in, afdo_words)], NULL, 10);
}

void pk_doc_read_samples(struct pk_yaml *in, pk_profile *profile) {
    enum { FLAGS, FUNCTIONS, SYMBOLS, AFDO_VERSION };
    static const char *const keys[] = {"flags", "functions", "symbols", "gcc-afdo-version", NULL};
    struct reader reader = {.profile = profile};
    unsigned flags = 0;
    for (struct pk_yaml_map map = pk_yaml_map(in, keys, 0); pk_yaml_key(in, &map);)
        if (map.key == FLAGS)
            flags = pk_yaml_flags(in, flag_words, false);
        else if (map.key == AFDO_VERSION)
            profile->samples.afdo_version = read_afdo_version(in);
        else
            PK_EACH_YAML_ITEM(in) {
                if (map.key == FUNCTIONS)
                    read_record(in, &reader);
                else
                    pk_doc_read_name(in, &profile->samples.symbols);
            }
    /* Attributes do not imply their flag here: a binary file can have them without it. */
    flags |= profile->samples.flags & ~(unsigned)PK_SAMPLE_PREINLINED;
    if (!pk_yaml_failed(in))
        pk_yaml_check(in, pk_samples_set_flags(profile, flags));
    PK_ARRAY_FREE(&reader.open);
    PK_ARRAY_FREE(&reader.nodes);
    PK_ARRAY_FREE(&reader.cells);
}
