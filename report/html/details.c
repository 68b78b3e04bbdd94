/* What `show` says about single functions, for as many as fit a budget: first the heaviest few,
 * then those that findings and changes name, and then the rest by weight. In each of these rounds,
 * threads print the candidates ahead, and one thread takes them until the budget is used. */
#include "report/html/page.h"
#include "report/show/show.h"
#include "support/pipeline.h"

enum {
    MOST_BYTES = 4 << 20,  /* of JSON; twice that for frames, if the names leave room */
    MOST_WALKED = 4 << 20, /* items; a large record is walked for each function that it holds */
    FIRST_FUNCTIONS = 100, /* these precede the named ones */
    RECORDS_OF_EACH = 8,   /* and as many callers */
    LEAST_BYTES_OF_FUNCTION = 128,
    CANDIDATES_OF_PIECE = 32,
    BLOCK_SIZE = 256 << 10,
};

/* The profile, or the baseline for what the profile lacks. */
struct source {
    struct pk_showing showing;
    bool *is_listed; /* by name id: it is printed, or a candidate */
    uint32_t *items; /* by record; 0 until they are counted */
};

struct candidate {
    enum pk_side side;
    pk_name_id name;
};

struct piece {
    struct pk_sink json;
    size_t count, ends[CANDIDATES_OF_PIECE]; /* a huge function ends where it starts */
};

struct budget {
    struct pk_page *page;
    struct source sources[PK_SIDES];
    struct pk_facts baseline_facts;
    struct pk_callers baseline_callers;
    uint64_t bytes;
    uint64_t spent, walked; /* `spent` includes what was too large to keep */
    /* Of one round: */
    unsigned percent; /* of the budget, at which it ends */
    PK_ARRAY(struct candidate) candidates;
    size_t taken;
    struct piece pieces[PK_PIPELINE_SLOTS];
};

static pk_error *open_source(struct budget *budget, enum pk_side side) {
    struct pk_page *page = budget->page;
    struct source *source = &budget->sources[side];
    if (source->is_listed)
        return NULL;
    source->showing = (struct pk_showing){NULL,
                                          &page->ranking,
                                          RECORDS_OF_EACH,
                                          .facts = &page->facts,
                                          .callers = &page->callers,
                                          .places = &page->places};
    if (side == PK_BEFORE) {
        source->showing.ranking = &page->comparison.rankings[side];
        source->showing.places = NULL;
        source->showing.facts = &budget->baseline_facts;
        source->showing.callers = &budget->baseline_callers;
        PK_TRY(pk_facts_gather(source->showing.ranking, &budget->baseline_facts));
        PK_TRY(pk_callers_gather(source->showing.ranking->view, NULL, &budget->baseline_callers));
    }
    const struct pk_view *view = source->showing.ranking->view;
    PK_TRY_ALLOC((source->items = pk_allocate_zeroed(view->record_count, sizeof(uint32_t))) &&
                 (source->is_listed = pk_allocate_zeroed(view->profile->names.entries.count, 1)));
    return NULL;
}

static void count_item(const struct pk_item *item, void *count) {
    (void)item;
    ++*(uint32_t *)count;
}

/* An upper bound of the items in the records that are printed for being its holders. */
static uint64_t cost_of_holders(struct source *source, pk_name_id name) {
    const struct pk_view *view = source->showing.ranking->view;
    struct pk_keyed_range holders = pk_holders_of(source->showing.callers, name);
    uint64_t sum = 0, most = 0;
    for (size_t i = 0; i < holders.count; i++) {
        uint32_t *items = &source->items[holders.items[i].value];
        if (!*items)
            view->kind->each_item(view, (size_t)holders.items[i].value,
                                  &(struct pk_item_walk){count_item, items});
        sum += *items;
        most = PK_MAX(most, *items);
    }
    return PK_MIN(sum, most * RECORDS_OF_EACH);
}

static bool has_room(const struct budget *budget) {
    return budget->spent * 100 < budget->bytes * budget->percent &&
           budget->walked * 100 < (uint64_t)MOST_WALKED * budget->percent;
}

/* One huge function must not crowd out all the others, so it is left out. */
static bool is_huge(size_t size) {
    return size > MOST_BYTES / 2;
}

static uint64_t cost_of(size_t size) {
    return is_huge(size) ? MOST_BYTES / 16 : size;
}

static void print_function(const struct budget *budget, struct candidate candidate,
                           struct pk_printer *printer) {
    struct pk_showing showing = budget->sources[candidate.side].showing;
    showing.printer = printer;
    printer->doc.empty = true;
    pk_doc_map(&printer->doc, NULL, PK_DOC_INLINE);
    pk_doc_hex(&printer->doc, "guid", pk_view_name(showing.ranking->view, candidate.name).guid);
    if (candidate.side == PK_BEFORE)
        pk_doc_bool(&printer->doc, "baseline", true);
    pk_sink_fail(printer->out, pk_show_one_function(&showing, candidate.name));
    pk_doc_end_map(&printer->doc);
}

/* It stops where the piece alone would use up the budget. */
static void print_piece(void *arg, size_t number, size_t slot) {
    struct budget *budget = arg;
    struct piece piece = {budget->pieces[slot].json};
    piece.json.used = 0;
    struct pk_printer printer = {&piece.json, PK_STYLE_JSON, .sparse = true,
                                 .doc = {&piece.json, .json = true, .compact = true, .depth = 2}};
    size_t first = number * CANDIDATES_OF_PIECE;
    size_t count = PK_MIN(budget->candidates.count - first, CANDIDATES_OF_PIECE);
    for (uint64_t spent = 0; piece.count < count && spent < budget->bytes; piece.count++) {
        size_t start = piece.json.used;
        print_function(budget, budget->candidates.items[first + piece.count], &printer);
        spent += cost_of(piece.json.used - start);
        if (is_huge(piece.json.used - start))
            piece.json.used = start;
        piece.ends[piece.count] = piece.json.used;
    }
    pk_sink_release(&printer.scratch);
    budget->pieces[slot] = piece;
}

static pk_error *keep(struct pk_page *page, struct pk_span json) {
    if (!page->details.count || page->details.items[page->details.count - 1].used >= BLOCK_SIZE)
        PK_TRY_ALLOC(PK_ARRAY_PUSH(&page->details, (struct pk_sink){0}));
    struct pk_sink *block = &page->details.items[page->details.count - 1];
    if (block->used)
        pk_put_char(block, ',');
    else
        pk_sink_make_room(block, BLOCK_SIZE + BLOCK_SIZE / 4);
    pk_put_span(block, json);
    return pk_sink_finish(block);
}

static pk_error *take_pieces(void *arg, struct pk_pipeline *pipeline) {
    struct budget *budget = arg;
    while (budget->taken < budget->candidates.count && has_room(budget)) {
        struct piece *piece = &budget->pieces[pk_pipeline_take(pipeline)];
        PK_TRY(pk_sink_finish(&piece->json));
        for (size_t i = 0, start = 0; i < piece->count && has_room(budget);
             start = piece->ends[i++]) {
            struct candidate candidate = budget->candidates.items[budget->taken++];
            size_t size = piece->ends[i] - start;
            if (size)
                PK_TRY(keep(budget->page, (struct pk_span){piece->json.data + start, size}));
            budget->spent += cost_of(size ? size : SIZE_MAX);
            budget->walked += cost_of_holders(&budget->sources[candidate.side], candidate.name);
        }
    }
    return NULL;
}

/* The candidates that find no room may come up again in a later round. */
static pk_error *print_round(struct budget *budget, unsigned percent) {
    budget->percent = percent;
    budget->taken = 0;
    size_t count = (budget->candidates.count + CANDIDATES_OF_PIECE - 1) / CANDIDATES_OF_PIECE;
    PK_TRY(pk_pipeline_run(0, has_room(budget) ? count : 0, print_piece, take_pieces, budget));
    for (size_t i = budget->taken; i < budget->candidates.count; i++) {
        struct candidate candidate = budget->candidates.items[i];
        budget->sources[candidate.side].is_listed[candidate.name] = false;
    }
    budget->candidates.count = 0;
    return NULL;
}

static pk_error *list_function(struct budget *budget, enum pk_side side, pk_name_id name) {
    PK_TRY(open_source(budget, side));
    bool *is_listed = &budget->sources[side].is_listed[name];
    PK_TRY_ALLOC(*is_listed || PK_ARRAY_PUSH(&budget->candidates, (struct candidate){side, name}));
    *is_listed = true;
    return NULL;
}

/* It is taken from the profile if that has a record or an inlined copy of it. */
static pk_error *list_named(struct budget *budget, uint64_t guid) {
    const struct pk_page *page = budget->page;
    pk_name_id name = pk_names_find_guid(&page->profile->names, guid);
    if (name != PK_NONE && page->ranking.function_of_name[name] != PK_NONE)
        return list_function(budget, PK_AFTER, name);
    const struct pk_ranking *before = &page->comparison.rankings[PK_BEFORE];
    pk_name_id old =
        page->baseline ? pk_names_find_guid(&before->view->profile->names, guid) : PK_NONE;
    if (old != PK_NONE && before->function_of_name[old] != PK_NONE)
        return list_function(budget, PK_BEFORE, old);
    return name == PK_NONE ? NULL : list_function(budget, PK_AFTER, name);
}

static pk_error *list_findings_at(struct budget *budget, size_t position) {
    const struct pk_validation_result *result = budget->page->result;
    for (size_t i = 0; i < result->group_count; i++) {
        const struct pk_finding_group *group = &result->groups[i];
        if (position < group->count && group->findings[position].function)
            PK_TRY(list_named(budget, pk_md5_low(pk_span_of(group->findings[position].function))));
    }
    return NULL;
}

static pk_error *list_changes_at(struct budget *budget, size_t position) {
    const struct pk_comparison *comparison = &budget->page->comparison;
    for (unsigned kind = 0; kind < PK_CHANGE_KINDS; kind++) {
        const struct pk_change_group *group = &comparison->groups[kind];
        if (position >= group->count)
            continue;
        const struct pk_change *change =
            &comparison->changes.items[comparison->order[group->start + position].value];
        enum pk_side side = change->functions[PK_AFTER] == PK_NONE ? PK_BEFORE : PK_AFTER;
        pk_name_id name = comparison->rankings[side].functions.items[change->functions[side]].name;
        PK_TRY(list_named(budget, pk_view_name(&comparison->views[side], name).guid));
    }
    return NULL;
}

static pk_error *list_heaviest(struct budget *budget, size_t count) {
    const struct pk_ranking *ranking = &budget->page->ranking;
    for (size_t rank = 0; rank < PK_MIN(count, ranking->functions.count); rank++)
        PK_TRY(list_function(budget, PK_AFTER, pk_ranking_at(ranking, rank)->name));
    return NULL;
}

/* Call targets and frames that have no counts of their own. */
static pk_error *list_only_called(struct budget *budget) {
    const struct pk_page *page = budget->page;
    for (pk_name_id name = 0; name < page->profile->names.entries.count; name++)
        if (page->ranking.function_of_name[name] == PK_NONE &&
            (pk_callers_of(&page->callers, name).count ||
             pk_holders_of(&page->callers, name).count))
            PK_TRY(list_function(budget, PK_AFTER, name));
    return NULL;
}

static pk_error *print_all(struct budget *budget) {
    PK_TRY(list_heaviest(budget, FIRST_FUNCTIONS));
    PK_TRY(print_round(budget, 50));
    for (size_t position = 0; position < PK_ROWS_OF_EACH; position++) {
        PK_TRY(list_findings_at(budget, position));
        PK_TRY(list_changes_at(budget, position));
    }
    PK_TRY(print_round(budget, 75));
    PK_TRY(list_heaviest(budget, (size_t)budget->bytes / LEAST_BYTES_OF_FUNCTION));
    PK_TRY(list_only_called(budget));
    return print_round(budget, 100);
}

pk_error *pk_page_gather_details(struct pk_page *page) {
    bool is_doubled =
        page->view.kind->build_call_tree && page->whole_names == page->ranking.functions.count;
    struct budget budget = {page, .bytes = (uint64_t)MOST_BYTES << is_doubled};
    pk_error *error = print_all(&budget);
    for (unsigned side = 0; side < PK_SIDES; side++) {
        free(budget.sources[side].is_listed);
        free(budget.sources[side].items);
    }
    for (size_t slot = 0; slot < PK_PIPELINE_SLOTS; slot++)
        pk_sink_release(&budget.pieces[slot].json);
    PK_ARRAY_FREE(&budget.candidates);
    pk_callers_release(&budget.baseline_callers);
    return error;
}

void pk_page_print_details(const struct pk_page *page, size_t part, struct pk_printer *printer) {
    pk_doc_list(&printer->doc, "details", PK_DOC_LINES);
    pk_put_span(printer->out, pk_sink_bytes(&page->details.items[part]));
    pk_doc_end_list(&printer->doc);
}
