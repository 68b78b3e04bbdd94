/* The record of one source file. */
#include "formats/coverage/branches.h"
#include "formats/coverage/lcov.h"
#include "formats/coverage/lines.h"

struct tally {
    uint64_t found, hit;
};

enum { FUNCTIONS, BRANCHES, LINES, TALLY_COUNT };

struct writer {
    struct pk_sink *out;
    const struct pk_source_file *file;
    struct pk_line_counter lines;
    struct pk_branch_counter branches;
    PK_ARRAY(struct pk_keyed) definitions;
    uint32_t branch_line, branches_on_line;
};

static bool is_definition(const struct pk_view_in_file *entry) {
    return entry->view == entry->function->regions.main_view;
}

static const struct pk_source_view *view_of(const struct pk_view_in_file *entry) {
    return &entry->function->regions.views[entry->view];
}

static void put_field(struct pk_sink *out, const char *key, uint64_t value, char end) {
    pk_put_text(out, key);
    pk_put_decimal(out, value);
    pk_put_char(out, end);
}

/* The format has no way to quote a line break. */
static void put_name(struct pk_sink *out, struct pk_span name) {
    if (memchr(name.data, '\n', name.size))
        pk_sink_fail(out, pk_error_new(PK_ERROR_IMPOSSIBLE,
                                       "the lcov format cannot hold the line break in '%.*s'",
                                       PK_SPAN_ARGS(name)));
    pk_put_span(out, name);
    pk_put_char(out, '\n');
}

static void put_functions(const struct writer *writer, bool counts) {
    for (size_t i = 0; i < writer->file->view_count; i++) {
        const struct pk_covered_function *function = writer->file->views[i].function;
        if (writer->file->views[i].view)
            continue;
        if (counts)
            put_field(writer->out, "FNDA:", function->regions.entry->count, ',');
        else
            put_field(writer->out, "FN:", pk_line_of(function->regions.entry->start), ',');
        struct pk_span name = {function->name.text, function->name.length};
        put_name(writer->out, pk_span_from(name, function->prefix_size));
    }
}

static void tally_lines(uint32_t first, uint32_t end, uint64_t count, void *arg) {
    struct tally *tally = arg;
    tally->found += end - first;
    tally->hit += count ? end - first : 0;
}

static void tally_branches(const struct pk_source_view *view, struct tally *tally) {
    for (uint32_t i = 0; i < view->branch_count; i++)
        for (size_t outcome = 0; outcome < 2; outcome++) {
            tally->found += view->branches[i].is_possible[outcome];
            tally->hit += view->branches[i].counts[outcome] > 0;
        }
}

/* Raises `best` to the tallies of this instance. */
static pk_error *tally_instance(struct writer *writer, const struct pk_view_in_file *definition,
                                struct tally best[TALLY_COUNT]) {
    const struct pk_function_regions *regions = &definition->function->regions;
    struct tally own[TALLY_COUNT] = {[FUNCTIONS] = {1, regions->entry->count > 0}};
    PK_TRY_ALLOC(pk_line_counter_add(&writer->lines, view_of(definition)));
    PK_TRY(pk_line_counter_finish(&writer->lines, tally_lines, &own[LINES]));
    for (uint32_t id = 0; id < regions->view_count; id++)
        if (regions->views[id].is_reached)
            tally_branches(&regions->views[id], &own[BRANCHES]);
    for (size_t i = 0; i < TALLY_COUNT; i++)
        best[i] =
            (struct tally){PK_MAX(best[i].found, own[i].found), PK_MAX(best[i].hit, own[i].hit)};
    return NULL;
}

/* Functions that start at one position are instances of one definition, which counts once, as the
 * best of them. */
static pk_error *tally_file(struct writer *writer, struct tally totals[TALLY_COUNT]) {
    const struct pk_view_in_file *views = writer->file->views;
    for (size_t i = 0; i < writer->file->view_count; i++)
        PK_TRY_ALLOC(!is_definition(&views[i]) ||
                     PK_ARRAY_PUSH(&writer->definitions,
                                   (struct pk_keyed){view_of(&views[i])->regions->start, i}));
    struct pk_keyed *sorted = writer->definitions.items;
    size_t count = writer->definitions.count;
    PK_TRY_ALLOC(pk_sort_keyed(sorted, count));
    for (size_t first = 0, end = 0; first < count; first = end) {
        struct tally best[TALLY_COUNT] = {0};
        for (; end < count && sorted[end].key == sorted[first].key; end++)
            PK_TRY(tally_instance(writer, &views[sorted[end].value], best));
        for (size_t i = 0; i < TALLY_COUNT; i++)
            totals[i] =
                (struct tally){totals[i].found + best[i].found, totals[i].hit + best[i].hit};
    }
    return NULL;
}

static void put_lines(uint32_t first, uint32_t end, uint64_t count, void *arg) {
    struct pk_sink *out = arg;
    for (uint32_t line = first; line < end && !out->error; line++) {
        put_field(out, "DA:", line, ',');
        put_field(out, "", count, '\n');
    }
}

static void put_branch(uint32_t line, const uint64_t counts[2], void *arg) {
    struct writer *writer = arg;
    uint64_t number = line == writer->branch_line ? writer->branches_on_line : 0;
    for (size_t outcome = 0; outcome < 2; outcome++) {
        put_field(writer->out, "BRDA:", line, ',');
        put_field(writer->out, "", number, ',');
        put_field(writer->out, "", 2 * number + outcome, ',');
        if (counts[0] || counts[1])
            put_field(writer->out, "", counts[outcome], '\n');
        else
            pk_put_text(writer->out, "-\n");
    }
    writer->branch_line = line;
    writer->branches_on_line = (uint32_t)number + 1;
}

static pk_error *put_details(struct writer *writer, bool with_branches) {
    const struct pk_source_file *file = writer->file;
    for (size_t i = 0; i < file->view_count; i++)
        PK_TRY_ALLOC(pk_line_counter_add(&writer->lines, view_of(&file->views[i])));
    PK_TRY(pk_line_counter_finish(&writer->lines, put_lines, writer->out));
    for (size_t i = 0; with_branches && i < file->view_count; i++) {
        const struct pk_view_in_file *entry = &file->views[i];
        PK_TRY_ALLOC(pk_branch_counter_add_view(&writer->branches, view_of(entry)) &&
                     (!is_definition(entry) ||
                      pk_branch_counter_add_macros(&writer->branches, &entry->function->regions)));
    }
    PK_TRY_ALLOC(pk_branch_counter_finish(&writer->branches, put_branch, writer));
    return NULL;
}

static pk_error *put_record(struct writer *writer, const struct pk_coverage_options *options) {
    struct pk_sink *out = writer->out;
    struct tally totals[TALLY_COUNT] = {0};
    PK_TRY(tally_file(writer, totals));
    pk_put_text(out, "SF:");
    put_name(out, writer->file->path);
    if (!options->summary_only && !options->skip_functions) {
        put_functions(writer, false);
        put_functions(writer, true);
    }
    put_field(out, "FNF:", totals[FUNCTIONS].found, '\n');
    put_field(out, "FNH:", totals[FUNCTIONS].hit, '\n');
    if (!options->summary_only)
        PK_TRY(put_details(writer, !options->skip_branches));
    if (!options->skip_branches) {
        put_field(out, "BRF:", totals[BRANCHES].found, '\n');
        put_field(out, "BRH:", totals[BRANCHES].hit, '\n');
    }
    put_field(out, "LF:", totals[LINES].found, '\n');
    put_field(out, "LH:", totals[LINES].hit, '\n');
    pk_put_text(out, "end_of_record\n");
    return NULL;
}

void pk_lcov_put_file(struct pk_sink *out, const struct pk_source_file *file,
                      const struct pk_coverage_options *options) {
    struct writer writer = {out, file};
    pk_sink_fail(out, put_record(&writer, options));
    pk_line_counter_release(&writer.lines);
    pk_branch_counter_release(&writer.branches);
    PK_ARRAY_FREE(&writer.definitions);
}
