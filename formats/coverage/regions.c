/* A mapping is a list of files, a table of expressions, and then the regions of each view. */
#include "formats/coverage/regions.h"

/* A region that has no counter of its own says what it is in the bits above a zero operand. */
enum { EXPANSION_BIT = 4, DETAIL_SHIFT = 3 };
enum { STORED_CODE, STORED_SKIPPED = 2, STORED_BRANCH = 4, STORED_DECISION, STORED_CONDITION };
enum { SMALLEST_REGION = 5, CONDITION_IDS = 3, DECISION_FIELDS = 2 };
#define GAP_BIT (UINT64_C(1) << 31)

/* What is known of a view while its function is being decoded. */
struct pk_view_state {
    size_t first_region, first_branch;
    size_t expansion;    /* the region that expands the view, if it has a parent */
    uint64_t count;      /* of whatever comes first in it, which is the count of that region too */
    uint32_t first_view; /* the view that it opens with, or PK_NONE */
    bool is_placed;      /* `is_reached` has been worked out */
};

struct decoding {
    struct pk_region_decoder *decoder;
    struct pk_cursor in;
    struct pk_function_regions *out;
    uint32_t view;
    uint64_t line; /* where the previous region of the view starts */
};

struct stored_region {
    enum { IS_REGION, IS_BRANCH, IS_DECISION } form;
    enum pk_region_kind kind;
    uint64_t operands[2];
    uint64_t expanded_view;
    pk_position start, end;
};

static void skip_numbers(struct pk_cursor *in, unsigned count) {
    while (count--)
        pk_take_uleb(in);
}

static pk_error *take_kind(struct pk_cursor *in, struct stored_region *region) {
    uint64_t word = pk_take_uleb(in), detail = word >> DETAIL_SHIFT;
    if (pk_operand_tag(word) != PK_OPERAND_ZERO) {
        region->operands[0] = word;
    } else if (word & EXPANSION_BIT) {
        region->kind = PK_REGION_EXPANSION;
        region->expanded_view = detail;
    } else if (detail == STORED_SKIPPED) {
        region->kind = PK_REGION_SKIPPED;
    } else if (detail == STORED_BRANCH || detail == STORED_CONDITION) {
        region->form = IS_BRANCH;
        region->operands[0] = pk_take_uleb(in);
        region->operands[1] = pk_take_uleb(in);
        skip_numbers(in, detail == STORED_CONDITION ? CONDITION_IDS : 0);
    } else if (detail == STORED_DECISION) {
        region->form = IS_DECISION;
        skip_numbers(in, DECISION_FIELDS);
    } else if (detail != STORED_CODE) {
        return pk_error_new(PK_ERROR_MALFORMED, "a region is of no known kind");
    }
    return NULL;
}

static pk_error *take_range(struct decoding *decoding, struct stored_region *region) {
    struct pk_cursor *in = &decoding->in;
    decoding->line = pk_saturating_add(decoding->line, pk_take_uleb(in));
    uint64_t first_column = pk_take_uleb(in);
    uint64_t last_line = pk_saturating_add(decoding->line, pk_take_uleb(in));
    uint64_t end_column = pk_take_uleb(in);
    PK_TRY(pk_cursor_check(in, "a region"));
    if (last_line > PK_MAX_SOURCE_LINE || (first_column | end_column) > UINT32_MAX)
        return pk_error_new(PK_ERROR_LIMIT, "a region lies past line %d or past the last column",
                            PK_MAX_SOURCE_LINE);
    if (end_column & GAP_BIT && region->form == IS_REGION)
        region->kind = PK_REGION_GAP;
    end_column &= ~GAP_BIT;
    /* Two zeros stand for whole lines. */
    bool is_whole = !first_column && !end_column;
    region->start = decoding->line << 32 | (is_whole ? 1 : first_column);
    region->end = last_line << 32 | (is_whole ? UINT32_MAX : end_column);
    if (region->start > region->end)
        return pk_error_new(PK_ERROR_MALFORMED, "a region ends before it starts");
    return NULL;
}

static pk_error *count_of(struct decoding *decoding, const struct stored_region *region,
                          size_t outcome, uint64_t *count) {
    int64_t value;
    PK_TRY(pk_operand_value(&decoding->decoder->expressions, region->operands[outcome], &value));
    struct pk_function_regions *out = decoding->out;
    if (value < 0 && !out->negative_count++) {
        out->negative_view = decoding->view;
        out->negative_start = region->start;
        out->deficit = -(uint64_t)value;
    }
    *count = value < 0 ? 0 : (uint64_t)value;
    return NULL;
}

static pk_error *note_expansion(struct decoding *decoding, const struct stored_region *region) {
    struct pk_function_regions *out = decoding->out;
    if (region->expanded_view >= out->view_count ||
        out->views[region->expanded_view].parent != PK_NONE)
        return pk_error_new(PK_ERROR_MALFORMED,
                            "a region expands a file that is missing, or is expanded already");
    out->views[region->expanded_view].parent = decoding->view;
    out->views[region->expanded_view].use = region->start;
    decoding->decoder->views.items[region->expanded_view].expansion =
        decoding->decoder->regions.count;
    return NULL;
}

/* The arrays of the decoder have room for it. */
static pk_error *take_region(struct decoding *decoding, bool is_first) {
    struct pk_region_decoder *decoder = decoding->decoder;
    struct stored_region region = {0};
    uint64_t count;
    PK_TRY(take_kind(&decoding->in, &region));
    PK_TRY(take_range(decoding, &region));
    PK_TRY(count_of(decoding, &region, 0, &count));
    if (region.kind == PK_REGION_EXPANSION)
        PK_TRY(note_expansion(decoding, &region));
    if (is_first) {
        struct pk_view_state *state = &decoder->views.items[decoding->view];
        state->count = count;
        if (region.kind == PK_REGION_EXPANSION)
            state->first_view = (uint32_t)region.expanded_view;
    }
    if (region.form == IS_REGION)
        decoder->regions.items[decoder->regions.count++] =
            (struct pk_region){region.start, region.end, count, region.kind};
    if (region.form != IS_BRANCH)
        return NULL;
    struct pk_branch *branch = &decoder->branches.items[decoder->branches.count++];
    *branch = (struct pk_branch){region.start, {count}};
    for (size_t outcome = 0; outcome < 2; outcome++)
        branch->is_possible[outcome] = pk_operand_tag(region.operands[outcome]) != PK_OPERAND_ZERO;
    return count_of(decoding, &region, 1, &branch->counts[1]);
}

static pk_error *take_view(struct decoding *decoding) {
    struct pk_region_decoder *decoder = decoding->decoder;
    struct pk_view_state *state = &decoder->views.items[decoding->view];
    size_t count = pk_cursor_admit(&decoding->in, pk_take_uleb(&decoding->in), SMALLEST_REGION);
    PK_TRY(pk_cursor_check(&decoding->in, "the regions"));
    PK_TRY_ALLOC(PK_ARRAY_RESERVE(&decoder->regions, count) &&
                 PK_ARRAY_RESERVE(&decoder->branches, count));
    state->first_region = decoder->regions.count;
    state->first_branch = decoder->branches.count;
    decoding->line = 0;
    for (size_t i = 0; i < count; i++)
        PK_TRY(take_region(decoding, i == 0));
    struct pk_source_view *view = &decoding->out->views[decoding->view];
    view->region_count = (uint32_t)(decoder->regions.count - state->first_region);
    view->branch_count = (uint32_t)(decoder->branches.count - state->first_branch);
    return NULL;
}

static pk_error *take_files(struct decoding *decoding, size_t file_count, struct pk_arena *arena) {
    struct pk_region_decoder *decoder = decoding->decoder;
    struct pk_function_regions *out = decoding->out;
    size_t count = pk_cursor_admit(&decoding->in, pk_take_uleb(&decoding->in), 2);
    out->view_count = (uint32_t)count;
    PK_TRY_ALLOC((out->views = pk_arena_allocate(arena, count, sizeof *out->views)) &&
                 PK_ARRAY_RESERVE(&decoder->views, count));
    for (size_t i = 0; i < count; i++) {
        uint64_t file = pk_take_uleb(&decoding->in);
        if (file >= file_count)
            return pk_error_new(PK_ERROR_MALFORMED, "it names a source file past the last");
        out->views[i] = (struct pk_source_view){(uint32_t)file, PK_NONE};
        decoder->views.items[i] = (struct pk_view_state){.first_view = PK_NONE};
    }
    return pk_cursor_check(&decoding->in, "the files of a function");
}

/* Finds the main view and those below it. Each view is climbed through at most twice. */
static pk_error *place_views(struct pk_function_regions *out, struct pk_view_state *states) {
    struct pk_source_view *views = out->views;
    while (out->main_view < out->view_count && views[out->main_view].parent != PK_NONE)
        out->main_view++;
    for (uint32_t id = 0; id < out->view_count; id++) {
        uint32_t top = id;
        for (uint32_t steps = 0; !states[top].is_placed && views[top].parent != PK_NONE; steps++) {
            if (steps == out->view_count)
                return pk_error_new(PK_ERROR_MALFORMED, "a macro is expanded inside itself");
            top = views[top].parent;
        }
        bool is_reached = top == out->main_view || views[top].is_reached;
        for (uint32_t at = id; at != PK_NONE && !states[at].is_placed; at = views[at].parent) {
            states[at].is_placed = true;
            views[at].is_reached = is_reached;
        }
    }
    return NULL;
}

/* The use of a macro runs as often as the start of its text, which may be a macro again. */
static void count_expansions(struct pk_region_decoder *decoder,
                             const struct pk_function_regions *out) {
    struct pk_view_state *states = decoder->views.items;
    for (uint32_t id = 0; id < out->view_count; id++) {
        if (states[id].first_view != PK_NONE)
            continue;
        for (uint32_t at = id, parent; (parent = out->views[at].parent) != PK_NONE; at = parent) {
            decoder->regions.items[states[at].expansion].count = states[id].count;
            if (states[parent].first_view != at)
                break;
        }
    }
}

static pk_error *keep_arrays(const struct pk_region_decoder *decoder, struct pk_arena *arena,
                             struct pk_function_regions *out) {
    const struct pk_region *regions =
        pk_arena_copy(arena, decoder->regions.items, decoder->regions.count, sizeof *regions);
    const struct pk_branch *branches =
        pk_arena_copy(arena, decoder->branches.items, decoder->branches.count, sizeof *branches);
    PK_TRY_ALLOC(regions && branches);
    for (uint32_t id = 0; id < out->view_count; id++) {
        out->views[id].regions = regions + decoder->views.items[id].first_region;
        out->views[id].branches = branches + decoder->views.items[id].first_branch;
    }
    if (out->view_count && out->views[out->main_view].region_count)
        out->entry = regions;
    return NULL;
}

pk_error *pk_regions_decode(struct pk_region_decoder *decoder, struct pk_span encoded,
                            size_t file_count, struct pk_counter_values counters,
                            struct pk_arena *arena, struct pk_function_regions *out) {
    struct decoding decoding = {decoder, pk_cursor_over(encoded, PK_LITTLE_ENDIAN), out};
    decoding.in.nested = true;
    *out = (struct pk_function_regions){0};
    decoder->regions.count = decoder->branches.count = 0;
    PK_TRY(take_files(&decoding, file_count, arena));
    PK_TRY(pk_expressions_take(&decoder->expressions, &decoding.in, counters));
    for (; decoding.view < out->view_count; decoding.view++)
        PK_TRY(take_view(&decoding));
    PK_TRY(place_views(out, decoder->views.items));
    count_expansions(decoder, out);
    out->lacks_counters = decoder->expressions.lacks_counters;
    return keep_arrays(decoder, arena, out);
}

void pk_region_decoder_release(struct pk_region_decoder *decoder) {
    pk_expressions_release(&decoder->expressions);
    PK_ARRAY_FREE(&decoder->regions);
    PK_ARRAY_FREE(&decoder->branches);
    PK_ARRAY_FREE(&decoder->views);
}

bool pk_regions_are_stub(struct pk_span encoded) {
    struct pk_cursor in = pk_cursor_over(encoded, PK_LITTLE_ENDIAN);
    if (pk_take_uleb(&in) != 1)
        return false;
    pk_take_uleb(&in);
    uint64_t expressions = pk_take_uleb(&in), regions = pk_take_uleb(&in);
    return !expressions && regions == 1 && pk_operand_tag(pk_take_uleb(&in)) == PK_OPERAND_ZERO;
}
