/* Writing a comparison. */
#include "report/comparison.h"
#include "report/facts.h"
#include "support/io/destination.h"
#include "support/options.h"

enum { ROWS_OF_EACH = 5 };

static const struct {
    const char *id;
    const char *heading;
} kinds[PK_CHANGE_KINDS] = {
    [PK_HOTTER] = {"hotter", "Hotter"},
    [PK_COLDER] = {"colder", "Colder"},
    [PK_APPEARED] = {"appeared", "Appeared"},
    [PK_VANISHED] = {"vanished", "Vanished"},
    [PK_RESHAPED] = {"reshaped", "Changed shape"},
    [PK_SHIFTED] = {"shifted", "Took other paths"},
};

struct listing {
    struct pk_printer *printer;
    const struct pk_comparison *comparison;
    size_t rows[PK_CHANGE_KINDS]; /* listed of each kind */
};

static const struct pk_column columns[] = {
    {"change"},
    {"name"},
    {"demangled"},
    {"weight"},
    {"difference", "change"},
    {"old_share", "old"},
    {"new_share", "new"},
    {"old_total"},
    {"new_total"},
    {"similarity", "alike"},
    {NULL, "function"},
};

static const struct pk_change *change_at(const struct listing *listing, size_t row) {
    const struct pk_comparison *comparison = listing->comparison;
    unsigned kind = 0;
    while (kind + 1 < PK_CHANGE_KINDS && row >= listing->rows[kind])
        row -= listing->rows[kind++];
    return &comparison->changes
                .items[comparison->order[comparison->groups[kind].start + row].value];
}

static void fill_change(void *arg, size_t row, struct pk_cell *cells) {
    enum {
        FIRST_SHARE = 5,
        FIRST_TOTAL = FIRST_SHARE + PK_SIDES,
        SIMILARITY = FIRST_TOTAL + PK_SIDES
    };
    const struct listing *listing = arg;
    const struct pk_change *change = change_at(listing, row);
    struct pk_name name = {0};
    for (unsigned side = 0; side < PK_SIDES; side++) {
        const struct pk_ranking *ranking = &listing->comparison->rankings[side];
        if (change->functions[side] == PK_NONE)
            continue;
        const struct pk_ranked *function = &ranking->functions.items[change->functions[side]];
        struct pk_name own = pk_view_name(ranking->view, function->name);
        name = own.text || !name.text ? own : name;
        cells[FIRST_SHARE + side] = pk_cell_share(change->shares[side], 1);
        cells[FIRST_TOTAL + side] = pk_cell_amount(function->own);
    }
    cells[0] = pk_cell_text(kinds[change->kind].id);
    cells[1] = pk_cell_name(name);
    cells[2] = pk_cell_readable(name);
    cells[3] = pk_cell_share(change->weight, 1);
    cells[4] = (struct pk_cell){PK_AS_CHANGE,
                                .value = change->shares[PK_AFTER] - change->shares[PK_BEFORE]};
    cells[SIMILARITY] = pk_cell_share(change->similarity, change->similarity < 0 ? 0 : 1);
    cells[SIMILARITY + 1] = pk_printer_name(listing->printer, name);
}

static void print_changes(struct listing *listing) {
    size_t rows = 0;
    for (unsigned kind = 0; kind < PK_CHANGE_KINDS; kind++)
        rows += listing->rows[kind];
    pk_print_table(
        listing->printer, "changes",
        &(struct pk_table){columns, PK_COUNT_OF(columns), rows, fill_change, listing, true});
}

static const char *compared(const struct pk_comparison *comparison) {
    return comparison->by_items ? comparison->views[PK_AFTER].kind->items : "functions";
}

static void put_side(struct pk_sink *out, const char *label, const struct pk_ranking *ranking) {
    pk_put_text(out, label);
    pk_put_title(out, ranking->view);
    pk_put_text(out, "     ");
    pk_put_cell(out, ranking->ran ? pk_cell_amount(ranking->total) : pk_cell_text("no"),
                PK_STYLE_TEXT);
    pk_put_format(out, " %s in ", ranking->view->unit);
    pk_put_cell(out, pk_cell_whole(ranking->recorded), PK_STYLE_TEXT);
    pk_put_text(out, ranking->recorded == 1 ? " function\n" : " functions\n");
}

static void put_stages(struct pk_sink *out, const struct pk_comparison *comparison) {
    if (comparison->stages == PK_SECOND_STAGE_LEFT_OUT)
        pk_put_text(out, "Context-sensitive records are left out, since the other profile has "
                         "nothing to compare them with.\n");
    if (comparison->stages != PK_TWO_STAGES)
        return;
    pk_put_text(out, "That is the lower of ");
    pk_put_cell(out, pk_cell_share(comparison->stage_similarities[1], 1), PK_STYLE_TEXT);
    pk_put_text(out, " for the context-sensitive records and ");
    pk_put_cell(out, pk_cell_share(comparison->stage_similarities[0], 1), PK_STYLE_TEXT);
    pk_put_text(out, " for the others.\nOnly changes in the others are listed.\n");
}

static void print_text(const struct listing *listing) {
    const struct pk_comparison *comparison = listing->comparison;
    struct pk_sink *out = listing->printer->out;
    put_side(out, "old  ", &comparison->rankings[PK_BEFORE]);
    put_side(out, "new  ", &comparison->rankings[PK_AFTER]);
    pk_put_text(out, "\nSimilarity: ");
    pk_put_cell(out, pk_cell_share(comparison->similarity, 1), PK_STYLE_TEXT);
    pk_put_format(out, ", comparing %s\n", compared(comparison));
    put_stages(out, comparison);
    for (unsigned kind = 0; kind < PK_CHANGE_KINDS; kind++) {
        const struct pk_change_group *group = &comparison->groups[kind];
        if (!group->count)
            continue;
        pk_put_format(out, "\n%s: ", kinds[kind].heading);
        pk_put_cell(out, pk_cell_whole(group->count), PK_STYLE_TEXT);
        pk_put_text(out, group->count == 1 ? " function, " : " functions, ");
        pk_put_cell(out, pk_cell_share(group->weight, 1), PK_STYLE_TEXT);
        pk_put_text(out, " of the weight\n");
        struct listing one = {listing->printer, comparison};
        one.rows[kind] = listing->rows[kind];
        print_changes(&one);
    }
}

static void fill_group(void *arg, size_t kind, struct pk_cell *cells) {
    const struct listing *listing = arg;
    cells[0] = pk_cell_text(kinds[kind].id);
    cells[1] = pk_cell_text(kinds[kind].heading);
    cells[2] = pk_cell_whole(listing->comparison->groups[kind].count);
    cells[3] = pk_cell_share(listing->comparison->groups[kind].weight, 1);
}

static pk_error *print_object(struct listing *listing) {
    static const struct pk_column group_columns[] = {
        {"change"}, {"title"}, {"functions"}, {"weight"}};
    const struct pk_comparison *comparison = listing->comparison;
    struct pk_printer *printer = listing->printer;
    pk_print_member(printer, "similarity", pk_cell_share(comparison->similarity, 1));
    if (comparison->stages) {
        double compared_too = comparison->stages == PK_TWO_STAGES;
        pk_print_member(printer, "context_sensitive_similarity",
                        pk_cell_share(comparison->stage_similarities[1], compared_too));
    }
    pk_doc_word(&printer->doc, "compared", compared(comparison));
    for (unsigned side = 0; side < PK_SIDES; side++) {
        struct pk_facts facts;
        PK_TRY(pk_facts_gather(&comparison->rankings[side], &facts));
        pk_print_facts(printer, side == PK_BEFORE ? "old" : "new", &facts);
    }
    pk_print_table(printer, "groups",
                   &(struct pk_table){group_columns, PK_COUNT_OF(group_columns), PK_CHANGE_KINDS,
                                      fill_group, listing});
    print_changes(listing);
    return NULL;
}

pk_error *pk_print_comparison(struct pk_printer *printer, const struct pk_comparison *comparison,
                              uint64_t top) {
    struct listing listing = {printer, comparison};
    for (unsigned kind = 0; kind < PK_CHANGE_KINDS; kind++)
        listing.rows[kind] =
            pk_rows_shown(printer, top, ROWS_OF_EACH, comparison->groups[kind].count);
    if (printer->style == PK_STYLE_TEXT)
        print_text(&listing);
    else if (printer->style == PK_STYLE_CSV)
        print_changes(&listing);
    else
        return print_object(&listing);
    return NULL;
}

struct request {
    struct pk_diff_options options;
    struct pk_comparison comparison;
};

static pk_error *produce(struct pk_sink *out, void *arg) {
    const struct request *request = arg;
    const struct pk_diff_options *options = &request->options;
    struct pk_printer printer = {out, (enum pk_style)options->format, options->width,
                                 options->mangled, options->remedy_words};
    pk_printer_start(&printer);
    pk_error *error = pk_print_comparison(&printer, &request->comparison, options->top);
    pk_printer_finish(&printer);
    return error;
}

static pk_error *diff(const pk_profile *before, const pk_profile *after, struct pk_destination to,
                      const struct pk_diff_options *options, double *similarity) {
    struct request request;
    PK_TRY(PK_TAKE_OPTIONS(&request.options, options));
    PK_TRY(pk_check_format(request.options.format));
    pk_error *error = pk_compare(before, after, request.options.heap, &request.comparison);
    if (!error)
        error = pk_write_to(to, produce, &request);
    if (similarity)
        *similarity = request.comparison.similarity;
    pk_comparison_release(&request.comparison);
    return error;
}

pk_error *pk_diff(const pk_profile *before, const pk_profile *after, const char *path,
                  const struct pk_diff_options *options, double *similarity) {
    return diff(before, after, pk_to_file(path), options, similarity);
}

pk_error *pk_diff_memory(const pk_profile *before, const pk_profile *after,
                         const struct pk_diff_options *options, double *similarity, char **text,
                         size_t *size) {
    return diff(before, after, pk_to_memory(text, size), options, similarity);
}
