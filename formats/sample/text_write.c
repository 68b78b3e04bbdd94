/* Writes sample text, in the order and spelling of llvm-profdata. */
#include "formats/sample/sample_formats.h"

#include "support/io/foreign.h"
#include "support/io/ordered_output.h"

enum { RECORDS_PER_RANGE = 128 };

struct printer {
    const pk_profile *profile;
    struct pk_sink *out;
    const uint32_t *order;
    uint64_t keeps;
    bool mark_flat;
    pk_sample_target_order targets;
};

pk_error *pk_sample_text_negotiate(const pk_profile *profile, struct pk_writing *writing) {
    (void)profile;
    if (pk_writing_before(writing, 22))
        writing->keeps &= ~PK_USES_SAMPLE_VTABLES;
    if (pk_writing_before(writing, 14))
        writing->keeps &= ~PK_USES_INLINEE_METADATA;
    return NULL;
}

static bool has_early_count(struct pk_span name) {
    for (pk_split(&name, ':'); name.size; pk_split(&name, ':')) {
        size_t digits = 0;
        while (digits < name.size && pk_is_digit(name.data[digits]))
            digits++;
        if (digits && digits < name.size && pk_is_blank(name.data[digits]))
            return true;
    }
    return false;
}

/* Why a reader would take the name for something else; NULL if it would not. */
static const char *misreading(struct pk_span name, unsigned uses, bool contexts, bool lossy) {
    uint64_t guid;
    if (!name.size || memchr(name.data, '\n', name.size) || memchr(name.data, '\0', name.size))
        return "it is empty, or holds a line break or a NUL";
    if (contexts && (uses & (PK_NAMES_KEY | PK_NAMES_FRAME))) {
        if (!pk_sample_frame_can_be_spelled(name))
            return PK_SAMPLE_FRAME_RULE;
        uses &= ~(unsigned)(PK_NAMES_KEY | PK_NAMES_FRAME);
    }
    if (uses && pk_is_blank(name.data[0]))
        return "it starts with a blank";
    if ((uses & PK_NAMES_KEY) && (strchr("#[", name.data[0]) || pk_has_bom(name)))
        return "a function cannot start with '#', '[' or a byte order mark";
    if ((uses & PK_NAMES_KEY) && pk_starts_like_foreign_file(name))
        return "a function cannot start with the signature of another kind of file";
    if ((uses & PK_NAMES_INLINEE) &&
        (pk_span_starts_with(name, "vtables ") ||
         (pk_is_digit(name.data[0]) && !(lossy && pk_parse_decimal(name, &guid)))))
        return "an inlinee cannot start with a digit or 'vtables '";
    if ((uses & (PK_NAMES_TARGET | PK_NAMES_VTABLE)) && has_early_count(name))
        return "a target cannot hold a colon, digits and a space in a row";
    return NULL;
}

static pk_error *check_names(const pk_profile *profile, const struct pk_writing *writing) {
    uint8_t *uses;
    PK_TRY(pk_samples_name_uses(profile, &uses));
    pk_error *error = NULL;
    for (pk_name_id id = 0; !error && id < profile->names.entries.count; id++) {
        struct pk_span name = pk_name_text(&profile->names, id);
        const char *reason = uses[id] && name.data
                                 ? misreading(name, uses[id], writing->uses & PK_USES_CONTEXTS,
                                              writing->options->lossy)
                                 : NULL;
        if (reason)
            error = pk_sample_refuse_name(name, "sample-text", reason);
    }
    free(uses);
    return error;
}

static void start_line(struct pk_sink *out, uint32_t indent, uint64_t place) {
    pk_put_repeated(out, ' ', indent);
    pk_put_sample_place(out, place);
    pk_put_text(out, ": ");
}

static void put_named_count(struct printer *printer, pk_name_id name, uint64_t count) {
    pk_put_name_or_guid(printer->out, &printer->profile->names, name);
    pk_put_char(printer->out, ':');
    pk_put_decimal(printer->out, count);
}

static void put_vtables(struct printer *printer, const struct pk_sample_node *node,
                        const struct pk_sample_cell *first) {
    if (!(printer->keeps & PK_USES_SAMPLE_VTABLES))
        return;
    start_line(printer->out, node->depth + 1, first->place);
    pk_put_text(printer->out, "vtables ");
    for (size_t i = 0, count = pk_sample_run(node, first); i < count; i++) {
        put_named_count(printer, first[i].name, first[i].count);
        pk_put_char(printer->out, ' ');
    }
    pk_put_char(printer->out, '\n');
}

static void put_body_line(struct printer *printer, const struct pk_sample_node *node,
                          const struct pk_sample_cell *body) {
    start_line(printer->out, node->depth + 1, body->place);
    pk_put_decimal(printer->out, body->count);
    size_t count = pk_sample_target_count(node, body);
    if (count && !pk_sample_targets_by_count(body + 1, count, &printer->targets))
        pk_sink_fail(printer->out, pk_error_no_memory());
    for (size_t i = 0; count && i < printer->targets.count; i++) {
        const struct pk_sample_cell *target = body + 1 + printer->targets.items[i].value;
        pk_put_char(printer->out, ' ');
        put_named_count(printer, target->name, target->count);
    }
    pk_put_char(printer->out, '\n');
}

/* Vtables follow the body line of their place or, if it has only inlinees, the last of those. */
static void put_lines(struct printer *printer, const struct pk_sample_node *node) {
    const struct pk_sample_node *inlinee = node + 1, *end = node + node->size;
    PK_EACH_SAMPLE_CELL (cell, node) {
        if (cell->kind == PK_CELL_BODY)
            put_body_line(printer, node, cell);
        if (cell->kind != PK_CELL_VTABLE)
            continue;
        while (inlinee < end && inlinee->place < cell->place)
            inlinee += inlinee->size;
        if (inlinee == end || inlinee->place != cell->place ||
            (cell > node->cells && cell[-1].place == cell->place))
            put_vtables(printer, node, cell);
        cell += pk_sample_run(node, cell) - 1;
    }
}

static void put_metadata(struct pk_sink *out, uint32_t indent, const char *label, uint64_t value) {
    pk_put_repeated(out, ' ', indent);
    pk_put_text(out, label);
    pk_put_decimal(out, value);
    pk_put_char(out, '\n');
}

static void open_function(void *arg, const struct pk_sample_node *node,
                          const struct pk_sample_node *parent) {
    struct printer *printer = arg;
    if (parent) {
        start_line(printer->out, node->depth, node->place);
        put_named_count(printer, node->name, node->total);
        pk_put_char(printer->out, '\n');
    }
    put_lines(printer, node);
}

static void close_function(void *arg, const struct pk_sample_node *node,
                           const struct pk_sample_node *parent) {
    struct printer *printer = arg;
    if (!parent || (printer->keeps & PK_USES_INLINEE_METADATA)) {
        if (printer->profile->samples.flags & PK_SAMPLE_PROBES)
            put_metadata(printer->out, node->depth + 1, "!CFGChecksum: ", node->checksum);
        if (node->attributes)
            put_metadata(printer->out, node->depth + 1, "!Attributes: ", node->attributes);
    }
    const struct pk_sample_node *next = node + node->size;
    if (!parent || !(printer->keeps & PK_USES_SAMPLE_VTABLES) ||
        (next < parent + parent->size && next->place == node->place))
        return;
    const struct pk_sample_cell *first = pk_sample_cells_at(parent, node->place);
    if (first && first->kind == PK_CELL_VTABLE)
        put_vtables(printer, parent, first);
}

static void put_record(struct printer *printer, const struct pk_sample_record *record) {
    struct pk_sink *out = printer->out;
    const struct pk_sample_node *top = record->nodes;
    bool contexts = printer->profile->samples.flags & PK_SAMPLE_CONTEXTS;
    pk_put_text(out, contexts ? "[" : "");
    pk_put_sample_context(out, printer->profile, record->context);
    pk_put_text(out, contexts ? "]:" : ":");
    pk_put_decimal(out, top->total);
    pk_put_char(out, ':');
    pk_put_decimal(out, record->head);
    pk_put_char(out, '\n');
    pk_sample_walk(top, open_function, close_function, printer);
    if (printer->mark_flat && top->size == 1)
        pk_put_text(out, " !Flat\n");
}

static void put_records(struct pk_sink *out, size_t begin, size_t end, void *settings) {
    struct printer printer = *(const struct printer *)settings;
    printer.out = out;
    for (size_t i = begin; i < end; i++)
        put_record(&printer, pk_sample_record_in(&printer.profile->samples, printer.order, i));
    PK_ARRAY_FREE(&printer.targets);
}

pk_error *pk_sample_text_write(const pk_profile *profile, const struct pk_writing *writing,
                               struct pk_sink *out) {
    PK_TRY(check_names(profile, writing));
    struct pk_sample_order order;
    PK_TRY(pk_sample_order_make(profile, writing->options->threads, &order));
    struct printer printer = {.profile = profile,
                              .order = order.standard,
                              .keeps = writing->keeps & (writing->uses | PK_USES_INLINEE_METADATA),
                              .mark_flat = pk_sample_write_options(writing).split &&
                                           !pk_writing_before(writing, 20)};
    pk_put_in_parallel(out, writing->options->threads, profile->samples.records.count,
                       RECORDS_PER_RANGE, put_records, &printer);
    if (!profile->samples.records.count)
        pk_put_text(out, PK_SAMPLE_TEXT_EMPTY "\n");
    pk_sample_order_release(&order);
    return NULL;
}
