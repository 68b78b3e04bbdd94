/* Building block profiles, and reading them through the public API. */
#include "model/blocks/pairs.h"

const char *pk_block_ids_name(enum pk_block_ids ids) {
    static const char *const names[] = {"machine", "ir", "gcov", "module", "function"};
    return (size_t)ids < PK_COUNT_OF(names) ? names[ids] : NULL;
}

const char *pk_block_scale_name(enum pk_block_scale scale) {
    static const char *const names[] = {"none", "relative", "absolute", "unscaled"};
    return (size_t)scale < PK_COUNT_OF(names) ? names[scale] : NULL;
}

size_t pk_blocks_function_count(const pk_profile *profile) {
    return profile->blocks.records.count;
}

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

static bool own_value(const struct pk_block_function *function, size_t position, double *value) {
    if (position >= function->block_count || function->scale == PK_SCALE_NONE)
        return false;
    *value =
        function->counts ? (double)function->counts[position] : function->frequencies[position];
    return !function->counts || function->counts[position] != PK_UNKNOWN;
}

bool pk_block_factor(const struct pk_block_function *function, enum pk_block_scale scale,
                     double *factor) {
    *factor = 1;
    if (scale == function->scale || function->scale == PK_SCALE_NONE)
        return function->scale != PK_SCALE_NONE;
    double entry = 1;
    if (function->scale != PK_SCALE_RELATIVE && (!own_value(function, 0, &entry) || entry < 1e-100))
        return false;
    if (scale == PK_SCALE_ABSOLUTE && function->entry_count != PK_UNKNOWN) {
        *factor = (double)function->entry_count / entry;
        return true;
    }
    *factor = 1 / entry;
    return scale == PK_SCALE_RELATIVE;
}

bool pk_block_value(const struct pk_block_function *function, size_t position,
                    enum pk_block_scale scale, double *value) {
    double factor;
    if (!own_value(function, position, value) || !pk_block_factor(function, scale, &factor))
        return false;
    *value = PK_MIN(*value * factor, PK_FREQUENCY_CAP);
    return true;
}

uint64_t pk_block_executions(const struct pk_block_function *function, size_t position) {
    if (function->scale == PK_SCALE_ABSOLUTE && function->counts)
        return function->counts[position];
    double value;
    return pk_block_value(function, position, PK_SCALE_ABSOLUTE, &value) ? pk_nearest_count(value)
                                                                         : PK_UNKNOWN;
}

/* An absent or empty array becomes NULL. */
static void *copy_array(struct pk_arena *arena, const void *items, size_t count, size_t size,
                        bool *sound) {
    void *copy = items && count ? pk_arena_copy(arena, items, count, size) : NULL;
    *sound &= copy || !items || !count;
    return copy;
}

static const char *copy_string(struct pk_arena *arena, const char *text, bool *sound) {
    return text ? copy_array(arena, text, strlen(text) + 1, 1, sound) : NULL;
}

bool pk_block_function_copy(struct pk_arena *arena, struct pk_block_function *function) {
    bool sound = true;
#define COPY(array, count) ((array) = copy_array(arena, array, count, sizeof *(array), &sound))
    COPY(function->ids, function->block_count);
    COPY(function->counts, function->block_count);
    COPY(function->frequencies, function->block_count);
    COPY(function->places, function->block_count);
    COPY(function->edges, function->edge_count);
    COPY(function->lines, function->line_count);
    for (size_t i = 0; function->places && i < function->block_count; i++)
        COPY(function->places[i].calls, function->places[i].call_count);
#undef COPY
    function->file = copy_string(arena, function->file, &sound);
    const char *original = NULL, *copy = NULL;
    for (size_t i = 0; function->lines && i < function->line_count; i++) {
        if (function->lines[i].file != original)
            copy = copy_string(arena, original = function->lines[i].file, &sound);
        function->lines[i].file = copy;
    }
    return sound;
}

bool pk_block_function_number(struct pk_arena *arena, struct pk_block_function *function,
                              uint32_t block_count) {
    function->block_count = block_count;
    function->ids = pk_arena_allocate(arena, block_count, sizeof *function->ids);
    for (uint32_t i = 0; function->ids && i < block_count; i++)
        function->ids[i] = i;
    return function->ids != NULL;
}

bool pk_block_function_to_fractions(struct pk_arena *arena, struct pk_block_function *function) {
    if (!function->counts)
        return true;
    function->frequencies = pk_arena_allocate(arena, function->block_count, sizeof(double));
    if (!function->frequencies)
        return false;
    for (size_t i = 0; i < function->block_count; i++)
        function->frequencies[i] = (double)function->counts[i];
    function->counts = NULL;
    return true;
}

pk_error *pk_blocks_adopt(pk_profile *profile, pk_name_id name,
                          const struct pk_block_function *function) {
    PK_TRY_ALLOC(name != PK_NONE && profile->blocks.records.count < PK_NONE);
    PK_TRY_ALLOC(
        PK_ARRAY_PUSH(&profile->blocks.records, (struct pk_block_record){*function, name, 1}));
    return NULL;
}

pk_error *pk_blocks_add_entry_count(pk_profile *profile, pk_name_id name, uint64_t count) {
    struct pk_block_function function = pk_block_function_in(PK_IDS_FUNCTION);
    function.scale = PK_SCALE_ABSOLUTE;
    function.entry_count = pk_known_count(count);
    function.counts = pk_arena_copy(&profile->arena, &function.entry_count, 1, sizeof count);
    PK_TRY_ALLOC(function.counts && pk_block_function_number(&profile->arena, &function, 1));
    return pk_blocks_adopt(profile, name, &function);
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
    struct pk_block_function copy = *function;
    PK_TRY_ALLOC(pk_block_function_copy(&profile->arena, &copy));
    profile->kinds |= PK_BLOCKS;
    return pk_blocks_adopt(profile, pk_names_add_hashed(&profile->names, text, pk_md5_low(text)),
                           &copy);
}

pk_error *pk_blocks_check_slot_kinds(unsigned earlier, unsigned added) {
    if (!earlier || !added || earlier == added)
        return NULL;
    return pk_error_suggest(
        pk_error_new(PK_ERROR_INCOMPATIBLE,
                     "a run has other kinds of counters than the runs before it"),
        PK_REMEDY_GIVE_MODULE,
        "keep each kind of instrumentation in a file of its own, and merge those with the module");
}

pk_error *pk_blocks_check_slots(const struct pk_blocks *blocks, enum pk_slot_kind kind,
                                size_t count) {
    static const char *const names[] = {"function", "block", "edge", "optimal-edge"};
    if (!blocks->slots[kind].counts || blocks->slots[kind].count == count)
        return NULL;
    return pk_error_advise(pk_error_new(PK_ERROR_INCOMPATIBLE,
                                        "%zu %s counters cannot be added to the %zu before them",
                                        count, names[kind], blocks->slots[kind].count),
                           "they come from different programs, so keep them apart");
}

pk_error *pk_blocks_add_weighted_slots(pk_profile *profile, enum pk_slot_kind kind,
                                       struct pk_slots from, uint64_t weight) {
    PK_TRY(pk_blocks_check_slots(&profile->blocks, kind, from.count));
    struct pk_slots *into = &profile->blocks.slots[kind];
    if (!into->counts) {
        PK_TRY_ALLOC(into->counts =
                         pk_arena_allocate(&profile->arena, from.count, sizeof(uint64_t)));
        into->count = from.count;
        memset(into->counts, 0xff, from.count * sizeof(uint64_t));
    }
    /* As in LLVM's loader, an uncounted slot yields to a counted one. */
    for (size_t i = 0; i < from.count; i++)
        if (from.counts[i] != PK_UNKNOWN)
            into->counts[i] = pk_known_count(
                pk_saturating_add(into->counts[i] == PK_UNKNOWN ? 0 : into->counts[i],
                                  pk_saturating_multiply(from.counts[i], weight)));
    return NULL;
}

pk_error *pk_blocks_add_slots(pk_profile *profile, enum pk_slot_kind kind, const uint64_t *counts,
                              size_t count) {
    if (kind >= PK_SLOT_KIND_COUNT)
        return pk_error_new(PK_ERROR_USAGE, "%u is not a kind of slot", (unsigned)kind);
    profile->kinds |= PK_BLOCKS;
    return pk_blocks_add_weighted_slots(profile, kind, (struct pk_slots){(uint64_t *)counts, count},
                                        1);
}

pk_error *pk_blocks_add_run(pk_profile *profile, const char *command, size_t length) {
    const char *copy = pk_arena_string(&profile->arena, (struct pk_span){command, length});
    PK_TRY_ALLOC(copy && PK_ARRAY_PUSH(&profile->blocks.runs, (struct pk_span){copy, length}));
    profile->kinds |= PK_BLOCKS;
    return NULL;
}
