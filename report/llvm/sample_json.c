/* Sample records in the JSON of `show --sample --json`. Layout and escapes are LLVM's, byte for
 * byte, and not those of our JSON writer. Levels count the brackets that are open. */
#include "report/llvm/show.h"
#include "support/text/yaml_text.h"

static inline void put_line(struct pk_sink *out, size_t level, const char *text) {
    pk_put_char(out, '\n');
    pk_put_repeated(out, ' ', 2 * level);
    pk_put_text(out, text);
}

static inline void put_member(struct pk_sink *out, size_t level, const char *key) {
    pk_put_char(out, ',');
    put_line(out, level, key);
}

static inline void put_number(struct pk_sink *out, size_t level, const char *key, uint64_t number) {
    put_member(out, level, key);
    pk_put_decimal(out, number);
}

/* Opens an item of a list, with its first key. */
static inline void open_object(struct pk_sink *out, size_t level, bool first, const char *key) {
    if (!first)
        pk_put_char(out, ',');
    put_line(out, level, "{");
    put_line(out, level + 1, key);
}

static void open_place(struct pk_sink *out, size_t level, bool first, uint64_t place) {
    open_object(out, level, first, "\"line\": ");
    pk_put_decimal(out, PK_SAMPLE_OFFSET(place));
    if (PK_SAMPLE_DISCRIMINATOR(place))
        put_number(out, level + 1, "\"discriminator\": ", PK_SAMPLE_DISCRIMINATOR(place));
}

static void put_name(struct pk_sample_printer *printer, pk_name_id name) {
    struct pk_span text = pk_name_text(&printer->profile->names, name);
    if (text.data)
        pk_yaml_put_quoted(printer->out, text);
    else
        pk_put_figure(printer->out, "\"", pk_name_guid(&printer->profile->names, name), "\"");
}

static void put_calls(struct pk_sample_printer *printer, size_t level,
                      const struct pk_sample_cell *targets) {
    struct pk_sink *out = printer->out;
    put_member(out, level, "\"calls\": [");
    for (size_t i = 0; i < printer->targets.count; i++) {
        const struct pk_sample_cell *target = &targets[printer->targets.items[i].value];
        open_object(out, level + 1, !i, "\"function\": ");
        put_name(printer, target->name);
        put_number(out, level + 2, "\"samples\": ", target->count);
        put_line(out, level + 1, "}");
    }
    put_line(out, level, "]");
}

static void put_body(struct pk_sample_printer *printer, size_t level,
                     const struct pk_sample_node *node) {
    struct pk_sink *out = printer->out;
    bool first = true;
    PK_EACH_SAMPLE_CELL (cell, node) {
        if (cell->kind != PK_CELL_BODY)
            continue;
        if (first)
            put_member(out, level, "\"body\": [");
        open_place(out, level + 1, first, cell->place);
        put_number(out, level + 2, "\"samples\": ", cell->count);
        pk_rank_targets(printer, node, cell);
        if (printer->targets.count)
            put_calls(printer, level + 2, cell + 1);
        put_line(out, level + 1, "}");
        first = false;
    }
    if (!first)
        put_line(out, level, "]");
}

/* An inlinee lies in a list, an object and a list within its caller's object. */
static size_t level_of(const struct pk_sample_node *node) {
    return 1 + (size_t)4 * node->depth;
}

static void open_node(void *arg, const struct pk_sample_node *node,
                      const struct pk_sample_node *parent) {
    struct pk_sample_printer *printer = arg;
    struct pk_sink *out = printer->out;
    size_t level = level_of(node);
    if (parent) {
        open_place(out, level - 2, node == parent + 1, node->place);
        put_member(out, level - 1, "\"samples\": [");
    }
    open_object(out, level, true, "\"name\": ");
    put_name(printer, node->name);
    put_number(out, level + 1, "\"total\": ", node->total);
    if (!parent)
        put_number(out, level + 1, "\"head\": ", printer->record->head);
    put_body(printer, level + 1, node);
    if (node->inlinee_count)
        put_member(out, level + 1, "\"callsites\": [");
}

static void close_node(void *arg, const struct pk_sample_node *node,
                       const struct pk_sample_node *parent) {
    struct pk_sample_printer *printer = arg;
    size_t level = level_of(node);
    if (node->inlinee_count)
        put_line(printer->out, level + 1, "]");
    put_line(printer->out, level, "}");
    if (parent) {
        put_line(printer->out, level - 1, "]");
        put_line(printer->out, level - 2, "}");
    }
}

const struct pk_sample_syntax pk_sample_json = {open_node, close_node};
