/* Moving counts between the slots of an llvmprof.out and the functions of its module. */
#include "formats/block/module.h"

#include "model/blocks/flow.h"

/* Which edges have a slot. The edge pass of LLVM 2.5 gives the entry none. */
struct layout {
    bool entries, exits;
};

static const char *const slot_names[] = {"functions", "blocks", "edges", "edges and exits"};

static bool has_slot(const struct pk_edge *edge, struct layout layout) {
    return edge->from == PK_OUTSIDE ? layout.entries : edge->to != PK_OUTSIDE || layout.exits;
}

static void count_slots(const struct pk_blocks *module, size_t totals[PK_SLOT_KIND_COUNT]) {
    memset(totals, 0, PK_SLOT_KIND_COUNT * sizeof *totals);
    totals[PK_FUNCTION_SLOTS] = module->records.count;
    for (size_t i = 0; i < module->records.count; i++) {
        const struct pk_block_function *function = &module->records.items[i].data;
        totals[PK_BLOCK_SLOTS] += function->block_count;
        totals[PK_OPTIMAL_EDGE_SLOTS] += function->edge_count;
        for (size_t edge = 0; edge < function->edge_count; edge++)
            totals[PK_EDGE_SLOTS] += function->edges[edge].to != PK_OUTSIDE;
    }
}

static pk_error *check_totals(const struct pk_blocks *blocks, struct layout *layout) {
    size_t totals[PK_SLOT_KIND_COUNT];
    count_slots(blocks, totals);
    struct pk_slots edges = blocks->slots[PK_EDGE_SLOTS];
    *layout = (struct layout){.entries = true, .exits = !edges.counts};
    if (edges.counts && edges.count == totals[PK_EDGE_SLOTS] - blocks->records.count) {
        layout->entries = false;
        totals[PK_EDGE_SLOTS] = edges.count;
    }
    for (size_t kind = 0; kind < PK_SLOT_KIND_COUNT; kind++)
        if (blocks->slots[kind].counts && blocks->slots[kind].count != totals[kind])
            return pk_error_advise(
                pk_error_new(PK_ERROR_INCOMPATIBLE, "the module has %zu %s, and the profile %zu",
                             totals[kind], slot_names[kind], blocks->slots[kind].count),
                "give the whole program as it was just before instrumentation");
    return NULL;
}

/* `next` has, for each kind that is present, its first slot not yet used. */
static pk_error *explain_function(struct pk_arena *arena, struct pk_block_function *function,
                                  struct layout layout, const uint64_t *next[PK_SLOT_KIND_COUNT]) {
    const uint64_t **edges = &next[layout.exits ? PK_OPTIMAL_EDGE_SLOTS : PK_EDGE_SLOTS];
    for (size_t i = 0; *edges && i < function->edge_count; i++)
        if (has_slot(&function->edges[i], layout))
            function->edges[i].count = *(*edges)++;
    /* Nothing branches to an entry block, so it ran as often as the function. */
    uint64_t *entry = &function->edges[0].count;
    if (next[PK_BLOCK_SLOTS] && *entry == PK_UNKNOWN)
        *entry = *next[PK_BLOCK_SLOTS];
    if (next[PK_FUNCTION_SLOTS]) {
        uint64_t count = *next[PK_FUNCTION_SLOTS]++;
        *entry = *entry == PK_UNKNOWN ? count : *entry;
    }
    size_t unsolved;
    PK_TRY(pk_flow_solve(arena, function, &unsolved));
    for (size_t i = 0; next[PK_BLOCK_SLOTS] && i < function->block_count; i++) {
        uint64_t count = *next[PK_BLOCK_SLOTS]++;
        if (count != PK_UNKNOWN)
            function->counts[i] = count;
    }
    return NULL;
}

pk_error *pk_module_explain_slots(pk_profile *profile, struct pk_span text) {
    struct pk_blocks *blocks = &profile->blocks;
    struct layout layout;
    PK_TRY(pk_module_parse(text, profile));
    PK_TRY(check_totals(blocks, &layout));
    const uint64_t *next[PK_SLOT_KIND_COUNT];
    for (size_t kind = 0; kind < PK_SLOT_KIND_COUNT; kind++)
        next[kind] = blocks->slots[kind].counts;
    for (size_t i = 0; i < blocks->records.count; i++)
        PK_TRY(explain_function(&profile->arena, &blocks->records.items[i].data, layout, next));
    memset(blocks->slots, 0, sizeof blocks->slots);
    return NULL;
}

struct filling {
    uint64_t *next[PK_SLOT_KIND_COUNT];
    bool any_known[PK_SLOT_KIND_COUNT];
    size_t placed, cut_down;
};

static void fill(struct filling *filling, enum pk_slot_kind kind, uint64_t count) {
    *filling->next[kind]++ = count;
    filling->any_known[kind] |= count != PK_UNKNOWN;
}

static bool has_shape_of(const struct pk_block_function *own,
                         const struct pk_block_function *shape) {
    bool same = own->id_space == PK_IDS_MODULE && own->scale == PK_SCALE_ABSOLUTE &&
                own->block_count == shape->block_count && own->edge_count == shape->edge_count;
    for (size_t i = 0; same && i < own->edge_count; i++)
        same = own->edges[i].from == shape->edges[i].from && own->edges[i].to == shape->edges[i].to;
    return same;
}

/* `own` is NULL if the profile lacks the function. */
static void fill_function(struct filling *filling, const struct pk_block_function *shape,
                          const struct pk_block_function *own) {
    bool whole = own && has_shape_of(own, shape);
    filling->placed += own != NULL;
    filling->cut_down += own && !whole && (own->block_count > 1 || own->entry_count == PK_UNKNOWN);
    fill(filling, PK_FUNCTION_SLOTS, own ? own->entry_count : PK_UNKNOWN);
    for (size_t i = 0; i < shape->block_count; i++)
        fill(filling, PK_BLOCK_SLOTS, whole ? pk_block_executions(own, i) : PK_UNKNOWN);
    for (size_t i = 0; i < shape->edge_count; i++)
        if (shape->edges[i].to != PK_OUTSIDE)
            fill(filling, PK_EDGE_SLOTS, whole ? own->edges[i].count : PK_UNKNOWN);
}

static pk_error *fill_slots(pk_profile *profile, const pk_profile *module, uint32_t *by_name,
                            struct filling *filling) {
    struct pk_blocks *blocks = &profile->blocks;
    size_t totals[PK_SLOT_KIND_COUNT];
    count_slots(&module->blocks, totals);
    for (size_t kind = 0; kind <= PK_EDGE_SLOTS; kind++)
        PK_TRY_ALLOC(filling->next[kind] =
                         pk_arena_allocate(&profile->arena, totals[kind], sizeof(uint64_t)));
    memset(by_name, 0xff, profile->names.entries.count * sizeof *by_name);
    for (size_t i = blocks->records.count; i-- > 0;)
        by_name[blocks->records.items[i].name] = (uint32_t)i;
    for (size_t i = 0; i < module->blocks.records.count; i++) {
        const struct pk_block_record *shape = &module->blocks.records.items[i];
        pk_name_id name = pk_names_find(&profile->names, pk_name_text(&module->names, shape->name));
        uint32_t own = name == PK_NONE ? PK_NONE : by_name[name];
        fill_function(filling, &shape->data,
                      own == PK_NONE ? NULL : &blocks->records.items[own].data);
        if (own != PK_NONE)
            by_name[name] = PK_NONE;
    }
    for (size_t kind = 0; kind <= PK_EDGE_SLOTS; kind++)
        if (filling->any_known[kind])
            blocks->slots[kind] =
                (struct pk_slots){filling->next[kind] - totals[kind], totals[kind]};
    return NULL;
}

static pk_error *report_losses(const struct filling *filling, size_t functions,
                               const struct pk_write_options *target) {
    if (!filling->any_known[PK_FUNCTION_SLOTS] && !filling->any_known[PK_BLOCK_SLOTS])
        return pk_error_advise(
            pk_error_new(PK_ERROR_INCOMPATIBLE,
                         "the profile has an entry count for none of its functions"),
            "give the module of the same program, and absolute counts");
    if (filling->placed == functions && !filling->cut_down)
        return NULL;
    pk_error *loss = pk_error_new(PK_ERROR_LOSSY,
                                  "of the profile's %zu functions the module lacks %zu, and has "
                                  "other blocks for %zu",
                                  functions, functions - filling->placed, filling->cut_down);
    pk_error_advise(loss, "write only the entry counts that it has a place for");
    return pk_accept_loss(loss, target->lossy, &target->listener);
}

pk_error *pk_module_make_slots(pk_profile *profile, struct pk_span text,
                               const struct pk_write_options *target) {
    pk_profile *module;
    PK_TRY(pk_profile_new(PK_BLOCKS, &module));
    struct filling filling = {0};
    uint32_t *by_name = pk_allocate(profile->names.entries.count, sizeof *by_name);
    pk_error *error = pk_module_parse(text, module);
    if (!error)
        error = by_name ? fill_slots(profile, module, by_name, &filling) : pk_error_no_memory();
    free(by_name);
    pk_profile_free(module);
    PK_TRY(error);
    PK_TRY(report_losses(&filling, profile->blocks.records.count, target));
    profile->blocks.records.count = 0;
    return NULL;
}
