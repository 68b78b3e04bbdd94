#include "report/source/rollup.h"

enum { SCREENFUL = 10 };

static struct pk_span path_of_row(const struct pk_rollup *rollup, const char *file) {
    struct pk_span path = pk_span_of(file ? file : "");
    const char *slash = pk_span_last(path, '/');
    if (!file || !rollup->by_directory)
        return path;
    return slash ? (struct pk_span){file, PK_MAX((size_t)(slash - file), 1)} : pk_span_of(".");
}

static struct pk_span text_of(struct pk_name name) {
    return (struct pk_span){name.text, name.length};
}

static bool is_same_name(struct pk_name a, struct pk_name b) {
    return a.text && b.text ? pk_span_equal(text_of(a), text_of(b)) : a.guid == b.guid;
}

/* The copies that several objects have of one function count as one. */
static pk_error *add(struct pk_rollup *rollup, struct pk_name name, struct pk_place place, bool ran,
                     struct pk_amount weight) {
    pk_name_id row = pk_names_add(&rollup->paths, path_of_row(rollup, place.file));
    PK_TRY_ALLOC(row != PK_NONE &&
                 (row < rollup->rows.count ||
                  PK_ARRAY_PUSH(&rollup->rows, (struct pk_rollup_row){pk_whole(0)})));
    pk_amount_add(&rollup->rows.items[row].total, weight);
    struct pk_span file = pk_span_of(place.file ? place.file : "");
    uint64_t key =
        pk_mix(name.text ? pk_hash_bytes(text_of(name)) : name.guid, pk_hash_bytes(file));
    PK_EACH_CANDIDATE (id, &rollup->index, key) {
        struct pk_placed_function *known = &rollup->functions.items[id];
        if (is_same_name(known->name, name) &&
            pk_span_is(file, known->place.file ? known->place.file : "")) {
            known->ran |= ran;
            return NULL;
        }
    }
    PK_TRY_ALLOC(
        pk_index_add(&rollup->index, key, rollup->functions.count) &&
        PK_ARRAY_PUSH(&rollup->functions, (struct pk_placed_function){name, place, row, ran}));
    return NULL;
}

/* Without a count nothing says that a function did not run, and it need not allocate. */
static bool may_have_run(const struct pk_view *view, struct pk_amount total) {
    return !total.form || total.value > 0 || view->part == PK_HEAP;
}

static pk_error *add_functions(struct pk_rollup *rollup, const struct pk_places *places) {
    const struct pk_ranking *ranking = rollup->ranking;
    const struct pk_view *view = ranking->view;
    for (size_t id = 0; view->kind->each_copy && id < ranking->functions.count; id++) {
        const struct pk_ranked *function = &ranking->functions.items[id];
        bool ran = function->own.value + function->total.value + function->entry.value +
                       function->max.value >
                   0;
        PK_TRY(add(rollup, pk_view_name(view, function->name),
                   pk_place_of_name(places, function->name), ran, function->own));
    }
    for (size_t i = 0; !view->kind->each_copy && i < view->record_count; i++) {
        struct pk_view_record record = view->kind->record(view, i);
        PK_TRY(add(rollup, pk_view_name(view, record.name), pk_place_of_record(places, i),
                   may_have_run(view, record.total),
                   record.repeats ? (struct pk_amount){0} : record.total));
    }
    for (size_t id = 0; id < rollup->functions.count; id++)
        rollup->placed += rollup->functions.items[id].place.file != NULL;
    for (size_t i = 0; i < places->absent.count; i++)
        PK_TRY(add(rollup, places->absent.items[i].name, places->absent.items[i].place, false,
                   pk_whole(0)));
    return NULL;
}

static pk_error *sort_rows(struct pk_rollup *rollup, pk_name_id *ids) {
    size_t count = rollup->rows.count;
    PK_TRY_ALLOC(rollup->order = pk_allocate(count, 2 * sizeof *rollup->order));
    for (size_t id = 0; id < count; id++)
        ids[id] = (pk_name_id)id;
    PK_TRY_ALLOC(pk_names_sort(&rollup->paths, ids, count, 1));
    for (size_t i = 0; i < count; i++) {
        const struct pk_rollup_row *row = &rollup->rows.items[ids[i]];
        bool ran = row->never_ran < row->functions;
        rollup->order[i] = (struct pk_keyed){pk_descending(row->total.value) - ran, ids[i]};
        rollup->rows_that_ran += ran;
    }
    pk_sort_keyed_with(rollup->order, count, rollup->order + count);
    double sum = 0;
    for (size_t rank = 0; rank < count; rank++) {
        struct pk_rollup_row *row = &rollup->rows.items[rollup->order[rank].value];
        row->cumulative = sum += row->total.value;
        ids[rollup->order[rank].value] = (pk_name_id)rank;
    }
    return NULL;
}

/* `ranks` has room for a number for each row. */
static pk_error *sort_all(struct pk_rollup *rollup, pk_name_id *ranks) {
    const struct pk_placed_function *functions = rollup->functions.items;
    for (size_t id = 0; id < rollup->functions.count; id++) {
        rollup->rows.items[functions[id].row].functions++;
        rollup->rows.items[functions[id].row].never_ran += !functions[id].ran;
    }
    PK_TRY(sort_rows(rollup, ranks));
    for (size_t id = 0; id < rollup->functions.count; id++) {
        uint64_t key = (uint64_t)ranks[functions[id].row] << 32 | functions[id].place.line;
        PK_TRY_ALLOC(functions[id].ran ||
                     PK_ARRAY_PUSH(&rollup->never_ran, (struct pk_keyed){key, id}));
    }
    PK_TRY_ALLOC(pk_sort_keyed(rollup->never_ran.items, rollup->never_ran.count));
    return NULL;
}

pk_error *pk_rollup_make(const struct pk_ranking *ranking, const struct pk_places *places,
                         bool by_directory, struct pk_rollup *rollup) {
    *rollup = (struct pk_rollup){ranking, by_directory};
    PK_TRY(add_functions(rollup, places));
    pk_name_id *ranks = pk_allocate(rollup->rows.count, sizeof *ranks);
    pk_error *error = ranks ? sort_all(rollup, ranks) : pk_error_no_memory();
    free(ranks);
    return error;
}

void pk_rollup_release(struct pk_rollup *rollup) {
    pk_names_release(&rollup->paths);
    PK_ARRAY_FREE(&rollup->rows);
    PK_ARRAY_FREE(&rollup->functions);
    PK_ARRAY_FREE(&rollup->never_ran);
    pk_index_release(&rollup->index);
    free(rollup->order);
    *rollup = (struct pk_rollup){0};
}

struct listing {
    struct pk_printer *printer;
    const struct pk_rollup *rollup;
    size_t first; /* the rank of its first row */
};

static void fill_row(void *arg, size_t rank, struct pk_cell *cells) {
    const struct listing *listing = arg;
    const struct pk_rollup *rollup = listing->rollup;
    pk_name_id id = (pk_name_id)rollup->order[listing->first + rank].value;
    const struct pk_rollup_row *row = &rollup->rows.items[id];
    cells[0] = pk_cell_span(pk_name_text(&rollup->paths, id));
    if (!listing->first) {
        cells[1] = pk_cell_share(row->total.value, rollup->ranking->own.value);
        cells[2] = pk_cell_share(row->cumulative, rollup->ranking->own.value);
        cells[3] = pk_cell_amount(row->total);
        cells[5] = pk_cell_whole(row->never_ran);
    }
    cells[4] = pk_cell_whole(row->functions);
    cells[6] = cells[0].type ? cells[0] : pk_cell_text("(not known)");
}

static void print_rows(struct listing listing, size_t count, uint64_t top) {
    const char *word = listing.rollup->by_directory ? "directory" : "file";
    const struct pk_column columns[] = {{word},
                                        {"share", "share"},
                                        {"cumulative", "cumulative"},
                                        {"total", "total"},
                                        {"functions", "functions"},
                                        {"never_ran", "never ran"},
                                        {NULL, word}};
    const char *key = listing.rollup->by_directory ? "directories" : "files";
    struct pk_table table = {columns, PK_COUNT_OF(columns), count, fill_row, &listing};
    pk_print_top_rows(listing.printer, key, table, top, SCREENFUL);
}

static void fill_function(void *arg, size_t row, struct pk_cell *cells) {
    const struct listing *listing = arg;
    const struct pk_rollup *rollup = listing->rollup;
    const struct pk_placed_function *function =
        &rollup->functions.items[rollup->never_ran.items[row].value];
    cells[0] = pk_cell_name(function->name);
    cells[1] = pk_cell_readable(function->name);
    cells[2] = pk_cell_text(function->place.file);
    cells[3] = pk_cell_line(function->place.line);
    cells[4] = pk_printer_name(listing->printer, function->name);
}

static void print_functions(struct listing listing, uint64_t top) {
    static const struct pk_column columns[] = {
        {"name"}, {"demangled"}, {"file", "file", true}, {"line", "line"}, {NULL, "function"}};
    size_t count = listing.rollup->never_ran.count;
    struct pk_table table = {columns, PK_COUNT_OF(columns), count, fill_function, &listing, true};
    pk_print_top_rows(listing.printer, "never_ran", table, top, SCREENFUL);
}

void pk_print_rollup(struct pk_printer *printer, const struct pk_rollup *rollup, uint64_t top) {
    struct listing listing = {printer, rollup};
    if (printer->style != PK_STYLE_TEXT) {
        print_rows(listing, rollup->rows.count, top);
        if (printer->style != PK_STYLE_CSV)
            print_functions(listing, top);
        return;
    }
    const char *idle = rollup->ranking->view->part == PK_SAMPLES ? "have no samples" : "never ran";
    print_rows(listing, rollup->rows_that_ran, top);
    if (rollup->rows_that_ran < rollup->rows.count) {
        pk_put_format(printer->out, "\n%s that %s:\n",
                      rollup->by_directory ? "Directories" : "Files", idle);
        print_rows((struct listing){printer, rollup, rollup->rows_that_ran},
                   rollup->rows.count - rollup->rows_that_ran, top);
    }
    if (rollup->never_ran.count) {
        pk_put_format(printer->out, "\nFunctions that %s:\n", idle);
        print_functions(listing, top);
    }
}
