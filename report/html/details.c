/* What `show` says about single functions, for as many as fit a budget: first the heaviest few,
 * then those that findings and changes name, and then the rest by weight. */
#include "report/html/page.h"
#include "report/show/show.h"

enum {
    MOST_BYTES = 4 << 20,  /* of JSON; twice that for frames, if the names leave room */
    MOST_WALKED = 4 << 20, /* items; a large record is walked for each function that it holds */
    FIRST_FUNCTIONS = 100, /* these precede the named ones */
    RECORDS_OF_EACH = 8,   /* and as many callers */
};

/* The profile, or the baseline for what the profile lacks. */
struct source {
    struct pk_showing showing;
    bool *printed;   /* by name id */
    uint32_t *items; /* by record; 0 until they are counted */
};

struct budget {
    struct pk_page *page;
    struct pk_printer *printer;
    struct source sources[PK_SIDES];
    struct pk_facts baseline_facts;
    struct pk_callers baseline_callers;
    uint64_t bytes;
    uint64_t spent, walked; /* `spent` includes what was too large to keep */
};

static pk_error *open_source(struct budget *budget, enum pk_side side) {
    struct pk_page *page = budget->page;
    struct source *source = &budget->sources[side];
    if (source->printed)
        return NULL;
    source->showing = (struct pk_showing){budget->printer,           &page->ranking,
                                          RECORDS_OF_EACH,           .facts = &page->facts,
                                          .callers = &page->callers, .places = &page->places};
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
                 (source->printed = pk_allocate_zeroed(view->profile->names.entries.count, 1)));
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

/* Whether less than this many hundredths of the budget are used. */
static bool is_below(const struct budget *budget, uint64_t percent) {
    return budget->spent * 100 < budget->bytes * percent &&
           budget->walked * 100 < MOST_WALKED * percent;
}

static pk_error *print_function(struct budget *budget, enum pk_side side, pk_name_id name) {
    PK_TRY(open_source(budget, side));
    struct source *source = &budget->sources[side];
    struct pk_printer *printer = budget->printer;
    if (source->printed[name])
        return NULL;
    source->printed[name] = true;
    const struct pk_doc before = printer->doc;
    const size_t start = printer->out->used;
    pk_doc_map(&printer->doc, NULL, PK_DOC_INLINE);
    pk_doc_hex(&printer->doc, "guid", pk_view_name(source->showing.ranking->view, name).guid);
    if (side == PK_BEFORE)
        pk_doc_bool(&printer->doc, "baseline", true);
    PK_TRY(pk_show_one_function(&source->showing, name));
    pk_doc_end_map(&printer->doc);
    PK_TRY(pk_sink_finish(printer->out));
    size_t size = printer->out->used - start;
    /* One huge function must not crowd out all the others. */
    if (size > MOST_BYTES / 2) {
        printer->out->used = start;
        printer->doc = before;
    }
    budget->spent += size > MOST_BYTES / 2 ? MOST_BYTES / 16 : size;
    budget->walked += cost_of_holders(source, name);
    return NULL;
}

/* It is taken from the profile if that has a record or an inlined copy of it. */
static pk_error *print_named(struct budget *budget, uint64_t guid) {
    const struct pk_page *page = budget->page;
    pk_name_id name = pk_names_find_guid(&page->profile->names, guid);
    if (name != PK_NONE && page->ranking.function_of_name[name] != PK_NONE)
        return print_function(budget, PK_AFTER, name);
    const struct pk_ranking *before = &page->comparison.rankings[PK_BEFORE];
    pk_name_id old =
        page->baseline ? pk_names_find_guid(&before->view->profile->names, guid) : PK_NONE;
    if (old != PK_NONE && before->function_of_name[old] != PK_NONE)
        return print_function(budget, PK_BEFORE, old);
    return name == PK_NONE ? NULL : print_function(budget, PK_AFTER, name);
}

static pk_error *print_findings_at(struct budget *budget, size_t position) {
    const struct pk_validation_result *result = budget->page->result;
    for (size_t i = 0; i < result->group_count; i++) {
        const struct pk_finding_group *group = &result->groups[i];
        if (position < group->count && group->findings[position].function)
            PK_TRY(print_named(budget, pk_md5_low(pk_span_of(group->findings[position].function))));
    }
    return NULL;
}

static pk_error *print_changes_at(struct budget *budget, size_t position) {
    const struct pk_comparison *comparison = &budget->page->comparison;
    for (unsigned kind = 0; kind < PK_CHANGE_KINDS; kind++) {
        const struct pk_change_group *group = &comparison->groups[kind];
        if (position >= group->count)
            continue;
        const struct pk_change *change =
            &comparison->changes.items[comparison->order[group->start + position].value];
        enum pk_side side = change->functions[PK_AFTER] == PK_NONE ? PK_BEFORE : PK_AFTER;
        pk_name_id name = comparison->rankings[side].functions.items[change->functions[side]].name;
        PK_TRY(print_named(budget, pk_view_name(&comparison->views[side], name).guid));
    }
    return NULL;
}

static pk_error *print_heaviest(struct budget *budget, size_t count, unsigned percent) {
    const struct pk_ranking *ranking = &budget->page->ranking;
    count = PK_MIN(count, ranking->functions.count);
    for (size_t rank = 0; rank < count && is_below(budget, percent); rank++)
        PK_TRY(print_function(budget, PK_AFTER, pk_ranking_at(ranking, rank)->name));
    return NULL;
}

/* Call targets and frames that have no counts of their own. */
static pk_error *print_only_called(struct budget *budget) {
    const struct pk_page *page = budget->page;
    for (pk_name_id name = 0; name < page->profile->names.entries.count && is_below(budget, 100);
         name++)
        if (pk_callers_of(&page->callers, name).count || pk_holders_of(&page->callers, name).count)
            PK_TRY(print_function(budget, PK_AFTER, name));
    return NULL;
}

static pk_error *print_all(struct budget *budget) {
    PK_TRY(print_heaviest(budget, FIRST_FUNCTIONS, 50));
    for (size_t position = 0; position < PK_ROWS_OF_EACH && is_below(budget, 75); position++) {
        PK_TRY(print_findings_at(budget, position));
        PK_TRY(print_changes_at(budget, position));
    }
    PK_TRY(print_heaviest(budget, SIZE_MAX, 100));
    return print_only_called(budget);
}

pk_error *pk_page_print_details(struct pk_page *page, struct pk_printer *printer) {
    bool is_doubled =
        page->view.kind->build_call_tree && page->whole_names == page->ranking.functions.count;
    struct budget budget = {page, printer, .bytes = (uint64_t)MOST_BYTES << is_doubled};
    pk_doc_list(&printer->doc, "details", PK_DOC_LINES);
    pk_error *error = print_all(&budget);
    pk_doc_end_list(&printer->doc);
    for (unsigned side = 0; side < PK_SIDES; side++) {
        free(budget.sources[side].printed);
        free(budget.sources[side].items);
    }
    pk_callers_release(&budget.baseline_callers);
    return error;
}
