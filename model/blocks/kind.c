/* The block part's row of operations. */
#include "model/blocks/pairs.h"
#include "model/summary.h"

static pk_error *retain(pk_profile *profile, pk_name_test *test, void *arg) {
    struct pk_blocks *blocks = &profile->blocks;
    if (pk_blocks_have_slots(blocks))
        return pk_error_suggest(pk_error_new(PK_ERROR_NEEDS_INPUT,
                                             "an llvmprof.out has no function names to choose by"),
                                PK_REMEDY_GIVE_MODULE, "give the module");
    size_t kept = 0;
    for (size_t i = 0; i < blocks->records.count; i++) {
        struct pk_name name = pk_name_of(&profile->names, blocks->records.items[i].name);
        if (test(&name, arg))
            blocks->records.items[kept++] = blocks->records.items[i];
    }
    blocks->records.count = kept;
    return NULL;
}

static pk_error *scale(pk_profile *profile, size_t index, struct pk_ratio ratio) {
    pk_block_function_scale(&profile->blocks.records.items[index].data, ratio);
    return NULL;
}

static void summarize_count(struct pk_summary_builder *builder, uint64_t count, bool is_entry) {
    if (count == PK_UNKNOWN)
        return;
    pk_summary_add(builder, count);
    if (!is_entry)
        builder->summary.max_internal_count = PK_MAX(builder->summary.max_internal_count, count);
}

static pk_error *summarize(const pk_profile *profile, struct pk_summary *out) {
    const struct pk_blocks *blocks = &profile->blocks;
    struct pk_summary_builder builder = {.summary.functions = blocks->records.count};
    for (size_t i = 0; i < blocks->records.count; i++) {
        const struct pk_block_function *data = &blocks->records.items[i].data;
        if (data->entry_count != PK_UNKNOWN)
            builder.summary.max_function_count =
                PK_MAX(builder.summary.max_function_count, data->entry_count);
        for (size_t block = 0; block < data->block_count; block++)
            summarize_count(&builder, pk_block_executions(data, block), block == 0);
    }
    for (size_t kind = 0; kind < PK_SLOT_KIND_COUNT; kind++)
        for (size_t i = 0; i < blocks->slots[kind].count; i++)
            summarize_count(&builder, blocks->slots[kind].counts[i], kind == PK_FUNCTION_SLOTS);
    return pk_summary_finish(&builder, out);
}

static bool same_items(const void *a, const void *b, size_t count, size_t size) {
    return !count || (a && b ? memcmp(a, b, count * size) == 0 : a == b);
}

static bool same_text(const char *a, const char *b) {
    return a && b ? strcmp(a, b) == 0 : a == b;
}

static bool same_place(const struct pk_block_place *a, const struct pk_block_place *b) {
    return a->address == b->address && a->hash == b->hash &&
           a->post_link_count == b->post_link_count && a->size == b->size && a->flags == b->flags &&
           a->call_count == b->call_count &&
           same_items(a->calls, b->calls, a->call_count, sizeof *a->calls);
}

static bool same_function(const struct pk_block_function *a, const struct pk_block_function *b) {
    size_t blocks = a->block_count;
    if (a->id_space != b->id_space || a->scale != b->scale || blocks != b->block_count ||
        a->edge_count != b->edge_count || a->line_count != b->line_count ||
        a->first_line != b->first_line || a->entry_count != b->entry_count ||
        !same_text(a->file, b->file) || (blocks && !a->places != !b->places))
        return false;
    for (size_t i = 0; a->places && b->places && i < blocks; i++)
        if (!same_place(&a->places[i], &b->places[i]))
            return false;
    for (size_t i = 0; i < a->line_count; i++)
        if (a->lines[i].block != b->lines[i].block || a->lines[i].line != b->lines[i].line ||
            !same_text(a->lines[i].file, b->lines[i].file))
            return false;
    return same_items(a->ids, b->ids, blocks, sizeof *a->ids) &&
           same_items(a->counts, b->counts, blocks, sizeof *a->counts) &&
           same_items(a->frequencies, b->frequencies, blocks, sizeof *a->frequencies) &&
           same_items(a->edges, b->edges, a->edge_count, sizeof *a->edges);
}

static bool same_slots_and_runs(const struct pk_blocks *a, const struct pk_blocks *b) {
    for (size_t kind = 0; kind < PK_SLOT_KIND_COUNT; kind++) {
        struct pk_slots own = a->slots[kind], other = b->slots[kind];
        if (own.count != other.count ||
            !same_items(own.counts, other.counts, own.count, sizeof *own.counts))
            return false;
    }
    bool same = a->runs.count == b->runs.count;
    for (size_t i = 0; same && i < a->runs.count; i++)
        same = pk_span_equal(a->runs.items[i], b->runs.items[i]);
    return same;
}

static pk_error *equal(const pk_profile *a, const pk_profile *b, const pk_name_id *names,
                       bool *same) {
    struct pk_block_partner *partners;
    PK_TRY(pk_blocks_pair(a, b, names, &partners));
    *same = a->blocks.records.count == b->blocks.records.count &&
            same_slots_and_runs(&a->blocks, &b->blocks);
    for (size_t i = 0; *same && i < a->blocks.records.count; i++)
        *same = partners[i].same_ids &&
                same_function(&a->blocks.records.items[i].data,
                              &b->blocks.records.items[partners[i].record].data);
    free(partners);
    return NULL;
}

/* Whoever asks for a table of blocks expects no edges or addresses, so losing them is a note. */
static const struct pk_feature features[] = {
    {PK_USES_BLOCK_SLOTS, "counters that no module has explained", PK_ESSENTIAL},
    {PK_USES_BLOCK_EDGES, "edges", PK_PROVENANCE},
    {PK_USES_BLOCK_PLACES, "addresses", PK_PROVENANCE},
    {PK_USES_BLOCK_LINES, "source lines", PK_PROVENANCE},
    {PK_USES_BLOCK_ENTRY_COUNTS, "entry counts unless its scale is absolute", PK_PROVENANCE},
    {PK_USES_BLOCK_RUNS, "command lines", PK_PROVENANCE},
};

static uint64_t uses(const pk_profile *profile) {
    const struct pk_blocks *blocks = &profile->blocks;
    uint64_t bits = (blocks->runs.count ? PK_USES_BLOCK_RUNS : 0) |
                    (pk_blocks_have_slots(blocks) ? PK_USES_BLOCK_SLOTS : 0);
    for (size_t i = 0; i < blocks->records.count; i++) {
        const struct pk_block_function *data = &blocks->records.items[i].data;
        bits |= (data->edge_count ? PK_USES_BLOCK_EDGES : 0) |
                (data->places ? PK_USES_BLOCK_PLACES : 0) |
                (data->line_count ? PK_USES_BLOCK_LINES : 0) |
                (data->entry_count != PK_UNKNOWN ? PK_USES_BLOCK_ENTRY_COUNTS : 0);
    }
    return bits;
}

static pk_error *settle(pk_profile *profile, const struct pk_merge_step *step) {
    (void)step;
    pk_blocks_drop_index(&profile->blocks);
    return NULL;
}

static void release(pk_profile *profile) {
    pk_blocks_drop_index(&profile->blocks);
    PK_ARRAY_FREE(&profile->blocks.records);
    PK_ARRAY_FREE(&profile->blocks.runs);
}

const struct pk_kind pk_kind_blocks = {
    .bit = PK_BLOCKS,
    .name = "block",
    .view = &pk_view_blocks,
    .check_merge = pk_blocks_check_merge,
    .merge = pk_blocks_merge,
    .settle = settle,
    .retain = retain,
    .summarize = summarize,
    .scale = scale,
    .equal = equal,
    .features = features,
    .feature_count = PK_COUNT_OF(features),
    .uses = uses,
    .release = release,
};
