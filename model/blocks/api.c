/* The accessors and builders of <profkit/blocks.h>. */
#include "model/blocks/pairs.h"

const struct pk_block_function *pk_blocks_function(const pk_profile *profile, size_t index,
                                                   struct pk_name *name) {
    if (index >= profile->blocks.records.count)
        return NULL;
    const struct pk_block_record *record = &profile->blocks.records.items[index];
    if (name)
        *name = pk_name_of(&profile->names, record->name);
    return &record->data;
}

const uint64_t *pk_blocks_slots(const pk_profile *profile, enum pk_slot_kind kind, size_t *count) {
    struct pk_slots slots =
        kind < PK_SLOT_KIND_COUNT ? profile->blocks.slots[kind] : (struct pk_slots){0};
    *count = slots.count;
    return slots.counts;
}

const char *pk_blocks_run(const pk_profile *profile, size_t index, size_t *length) {
    if (index >= profile->blocks.runs.count)
        return NULL;
    if (length)
        *length = profile->blocks.runs.items[index].size;
    return profile->blocks.runs.items[index].data;
}

static const char *fault_in_values(const struct pk_block_function *function) {
    bool whole = function->block_count && function->counts;
    bool fractions = function->block_count && function->frequencies;
    if (!pk_block_ids_name(function->id_space) || !pk_block_scale_name(function->scale))
        return "the id space or the scale is not known";
    if (whole && fractions)
        return "it has both counts and frequencies";
    if ((whole || fractions) != (function->scale != PK_SCALE_NONE))
        return "a scale needs values, and values need a scale";
    if (function->scale == (whole ? PK_SCALE_RELATIVE : PK_SCALE_UNSCALED))
        return "relative values must be frequencies, and unscaled ones counts";
    for (size_t i = 0; fractions && i < function->block_count; i++)
        if (!(function->frequencies[i] >= 0 && function->frequencies[i] <= PK_FREQUENCY_CAP))
            return "a frequency is negative, too large or not a number";
    return NULL;
}

static const char *fault_in_graph(const struct pk_block_function *function) {
    uint32_t blocks = function->block_count;
    if ((blocks && !function->ids) || (function->edge_count && !function->edges) ||
        (function->line_count && !function->lines))
        return "an array is missing";
    for (size_t i = 0; function->places && i < blocks; i++)
        if (function->places[i].call_count && !function->places[i].calls)
            return "an array is missing";
    for (size_t i = 0; i < function->edge_count; i++) {
        const struct pk_edge *edge = &function->edges[i];
        if ((edge->from >= blocks && edge->from != PK_OUTSIDE) ||
            (edge->to >= blocks && edge->to != PK_OUTSIDE))
            return "an edge leads to a block that does not exist";
        if (edge->deficit && edge->count)
            return "an edge has both a count and a deficit";
    }
    for (size_t i = 0; i < function->line_count; i++)
        if (function->lines[i].block >= blocks)
            return "a line belongs to a block that does not exist";
    return NULL;
}

static pk_error *check_function(const struct pk_block_function *function) {
    const char *fault = fault_in_values(function);
    if (fault || (fault = fault_in_graph(function)))
        return pk_error_new(PK_ERROR_MALFORMED, "%s", fault);
    struct pk_block_finder finder = {0};
    pk_error *error = pk_block_finder_fill(&finder, function) ? pk_block_finder_check(&finder)
                                                              : pk_error_no_memory();
    pk_block_finder_release(&finder);
    return error;
}

pk_error *pk_blocks_add(pk_profile *profile, const char *name, size_t length,
                        const struct pk_block_function *function) {
    struct pk_span text = {name, length};
    PK_TRY(pk_error_in_function(check_function(function), text));
    PK_TRY(pk_profile_start_change(profile, PK_BLOCKS));
    struct pk_block_function copy = *function;
    PK_TRY_ALLOC(pk_block_function_copy(&profile->arena, &copy));
    return pk_blocks_adopt(profile, pk_names_add_hashed(&profile->names, text, pk_md5_low(text)),
                           &copy);
}

pk_error *pk_blocks_replace(pk_profile *profile, size_t index,
                            const struct pk_block_function *function) {
    PK_TRY(pk_check_record_index(index, profile->blocks.records.count));
    struct pk_block_record *record = &profile->blocks.records.items[index];
    PK_TRY(pk_error_in_function(check_function(function),
                                pk_name_text(&profile->names, record->name)));
    struct pk_block_function copy = *function;
    PK_TRY_ALLOC(pk_block_function_copy(&profile->arena, &copy));
    record->data = copy;
    return NULL;
}

uint64_t pk_blocks_weight(const pk_profile *profile, size_t index) {
    return index < profile->blocks.records.count ? profile->blocks.records.items[index].weight : 0;
}

pk_error *pk_blocks_set_weight(pk_profile *profile, size_t index, uint64_t weight) {
    PK_TRY(pk_check_record_index(index, profile->blocks.records.count));
    if (!weight)
        return pk_error_new(PK_ERROR_USAGE, "a weight cannot be 0");
    profile->blocks.records.items[index].weight = weight;
    return NULL;
}

pk_error *pk_blocks_add_slots(pk_profile *profile, enum pk_slot_kind kind, const uint64_t *counts,
                              size_t count) {
    if (kind >= PK_SLOT_KIND_COUNT)
        return pk_error_new(PK_ERROR_USAGE, "%u is not a kind of slot", (unsigned)kind);
    PK_TRY(pk_profile_start_change(profile, PK_BLOCKS));
    return pk_blocks_add_weighted_slots(profile, kind, (struct pk_slots){(uint64_t *)counts, count},
                                        1);
}

pk_error *pk_blocks_add_run(pk_profile *profile, const char *command, size_t length) {
    PK_TRY(pk_profile_start_change(profile, PK_BLOCKS));
    return pk_blocks_append_run(profile, (struct pk_span){command, length});
}
