/* Writing the listing of runs. */
#include "report/runs/runs.h"

#include <math.h>

enum { SCREENFUL = 20 };

struct listing {
    struct pk_printer *printer;
    const struct pk_runs *runs;
};

static struct pk_cell name_of(const struct pk_runs *runs, size_t run) {
    return pk_cell_span(pk_name_text(&runs->training.groups.names, (pk_name_id)run));
}

/* Counts are kept as floats, so further digits would be noise. */
static struct pk_cell similarity_cell(double similarity) {
    return pk_cell_share(fmin(round(similarity * 1e5) / 1e5, 1), 1);
}

/* A GCC tree is judged by its arcs even where its sum is shown by blocks. */
static const char *block_word(const struct pk_runs *runs) {
    return runs->training.reached       ? runs->training.reached
           : runs->view.part == PK_GCOV ? "arcs"
                                        : runs->view.kind->items;
}

static const char *unit_of(const struct pk_runs *runs) {
    return runs->view.part == PK_GCOV ? "counts" : runs->view.unit;
}

static void fill_run(void *arg, size_t rank, struct pk_cell *cells) {
    const struct pk_runs *runs = ((const struct listing *)arg)->runs;
    size_t id = (size_t)runs->order[rank].value;
    const struct pk_run_counts *counts = &runs->training.runs[id];
    const struct pk_run *run = &runs->rows[id];
    bool has_twin = run->twin != PK_NONE;
    const struct pk_cell made[] = {
        name_of(runs, id),
        pk_cell_whole(counts->files),
        pk_cell_share((double)counts->total, (double)runs->total),
        pk_cell_whole(counts->total),
        counts->files > 1 ? pk_cell_whole(counts->files) : pk_cell_none(),
        pk_cell_whole(run->only_functions),
        pk_cell_whole(run->only_blocks),
        pk_cell_truth(run->is_kept),
        counts->total ? pk_cell_whole(pk_count_of(run->equal_weight)) : pk_cell_none(),
        name_of(runs, id),
        has_twin ? similarity_cell(run->twin_similarity) : pk_cell_none(),
        has_twin ? name_of(runs, run->twin) : pk_cell_none(),
    };
    memcpy(cells, made, sizeof made);
}

static void print_rows(struct listing *listing, uint64_t top) {
    static const struct pk_column columns[] = {
        {"run"},
        {"files"},
        {"share", "share"},
        {"total", "total"},
        {NULL, "files"},
        {"only_functions", "own functions"},
        {"only_blocks", "own blocks"},
        {"kept", "kept"},
        {"equal_weight"},
        {NULL, "run", true},
        {"twin_similarity", "alike"},
        {"twin", "nearest twin"},
    };
    size_t count = listing->runs->training.run_count;
    struct pk_table table = {columns, PK_COUNT_OF(columns), count, fill_run, listing, true};
    pk_print_top_rows(listing->printer, "runs", table, top, SCREENFUL);
}

static void fill_sole(void *arg, size_t row, struct pk_cell *cells) {
    const struct listing *listing = arg;
    const struct pk_sole_reach *sole = &listing->runs->sole.items[row];
    cells[0] = name_of(listing->runs, sole->run);
    cells[1] = pk_cell_name(sole->name);
    cells[2] = pk_cell_readable(sole->name);
    cells[3] = pk_cell_whole(sole->blocks);
    cells[4] = pk_cell_truth(sole->is_whole);
    cells[5] = pk_printer_name(listing->printer, sole->name);
}

static void print_sole(struct listing *listing, uint64_t top) {
    static const struct pk_column columns[] = {{"run", "run", true}, {"name"},
                                               {"demangled"},        {"blocks", "blocks"},
                                               {"whole", "whole"},   {NULL, "function"}};
    size_t count = listing->runs->sole.count;
    struct pk_table table = {columns, PK_COUNT_OF(columns), count, fill_sole, listing, true};
    pk_print_top_rows(listing->printer, "only", table, top, SCREENFUL / 2);
}

static void print_kept(const struct listing *listing, size_t rows) {
    const struct pk_runs *runs = listing->runs;
    struct pk_printer *printer = listing->printer;
    for (size_t rank = 0, printed = 0; printed < rows; rank++) {
        size_t id = (size_t)runs->order[rank].value;
        if (!runs->rows[id].is_kept)
            continue;
        printed++;
        if (printer->style != PK_STYLE_TEXT) {
            pk_print_member(printer, NULL, name_of(runs, id));
            continue;
        }
        pk_put_text(printer->out, "  ");
        pk_put_cell(printer->out, name_of(runs, id), PK_STYLE_TEXT);
        pk_put_char(printer->out, '\n');
    }
    pk_print_rest(printer, runs->kept - rows);
}

static void put_number(struct pk_sink *out, uint64_t number, const char *noun, const char *rest) {
    pk_put_cell(out, pk_cell_whole(number), PK_STYLE_TEXT);
    size_t length = strlen(noun);
    pk_put_format(out, " %.*s%s", (int)(length - (number == 1 && noun[length - 1] == 's')), noun,
                  rest);
}

static void print_text(struct listing *listing, uint64_t top) {
    const struct pk_runs *runs = listing->runs;
    struct pk_sink *out = listing->printer->out;
    bool grouped = false;
    for (size_t i = 0; i < runs->training.run_count; i++)
        grouped |= runs->training.runs[i].files > 1;
    const char *noun = grouped ? "groups" : "runs";
    put_number(out, runs->training.run_count, noun, " with ");
    put_number(out, runs->total, unit_of(runs), " in ");
    put_number(out, runs->reached_blocks, block_word(runs), " of ");
    put_number(out, runs->reached_functions, "functions", "\n\n");
    print_rows(listing, top);
    if (!runs->twins_are_exact)
        pk_put_text(out, "  With so many runs, a twin is the nearest of the likely ones.\n");
    if (runs->sole.count && runs->training.run_count > 1) {
        pk_put_text(out, "\nWhat only one of them reaches:\n");
        print_sole(listing, top);
    }
    if (!runs->kept)
        return;
    pk_put_text(out, "\nThe smallest set found has ");
    put_number(out, runs->kept, noun, ". It is ");
    pk_put_cell(out, similarity_cell(runs->kept_similarity), PK_STYLE_TEXT);
    pk_put_format(out, " like the whole, and reaches the same %s:\n", block_word(runs));
    print_kept(listing, pk_rows_shown(listing->printer, top, SCREENFUL, runs->kept));
}

static void print_members(struct listing *listing, uint64_t top) {
    const struct pk_runs *runs = listing->runs;
    struct pk_printer *printer = listing->printer;
    pk_print_member(printer, "count", pk_cell_whole(runs->training.run_count));
    pk_print_member(printer, "total", pk_cell_whole(runs->total));
    pk_doc_word(&printer->doc, "unit", unit_of(runs));
    pk_doc_word(&printer->doc, "compared", block_word(runs));
    pk_print_member(printer, "functions", pk_cell_whole(runs->reached_functions));
    pk_print_member(printer, "blocks", pk_cell_whole(runs->reached_blocks));
    pk_print_member(printer, "exact_twins", pk_cell_truth(runs->twins_are_exact));
    print_rows(listing, top);
    print_sole(listing, top);
    pk_doc_map(&printer->doc, "smallest_set", PK_DOC_LINES);
    pk_print_member(printer, "count", pk_cell_whole(runs->kept));
    pk_print_member(printer, "similarity",
                    runs->kept ? similarity_cell(runs->kept_similarity) : pk_cell_none());
    pk_doc_list(&printer->doc, "runs", PK_DOC_LINES);
    print_kept(listing, runs->kept);
    pk_doc_end_list(&printer->doc);
    pk_doc_end_map(&printer->doc);
}

void pk_print_runs(struct pk_printer *printer, const struct pk_runs *runs, uint64_t top) {
    struct listing listing = {printer, runs};
    if (printer->style == PK_STYLE_TEXT)
        print_text(&listing, top);
    else if (printer->style == PK_STYLE_CSV)
        print_rows(&listing, top);
    else
        print_members(&listing, top);
}
