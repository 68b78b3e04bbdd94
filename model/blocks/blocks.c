/* The values of blocks, and adding functions and slots. */
#include "model/names/canonical.h"
#include "model/profile.h"

const char *pk_block_ids_name(enum pk_block_ids ids) {
    static const char *const names[] = {"machine", "ir", "gcov", "module", "function"};
    return (size_t)ids < PK_COUNT_OF(names) ? names[ids] : NULL;
}

const char *pk_block_scale_name(enum pk_block_scale scale) {
    static const char *const names[] = {"none", "relative", "absolute", "unscaled"};
    return (size_t)scale < PK_COUNT_OF(names) ? names[scale] : NULL;
}

static bool own_value(const struct pk_block_function *function, size_t position, double *value) {
    if (position >= function->block_count || function->scale == PK_SCALE_NONE)
        return false;
    *value = pk_block_own_value(function, position);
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

static void scale_count(uint64_t *count, struct pk_ratio ratio) {
    if (*count != PK_UNKNOWN)
        *count = pk_scaled(*count, ratio, PK_BLOCK_COUNT_CAP);
}

void pk_block_function_scale(struct pk_block_function *function, struct pk_ratio ratio) {
    double factor = (double)ratio.numerator / (double)ratio.denominator;
    scale_count(&function->entry_count, ratio);
    for (size_t i = 0; i < function->block_count; i++) {
        if (function->places)
            scale_count(&function->places[i].post_link_count, ratio);
        if (function->scale == PK_SCALE_ABSOLUTE && function->counts)
            scale_count(&function->counts[i], ratio);
        else if (function->scale == PK_SCALE_ABSOLUTE)
            function->frequencies[i] = PK_MIN(function->frequencies[i] * factor, PK_FREQUENCY_CAP);
    }
    for (size_t i = 0; i < function->edge_count; i++) {
        scale_count(&function->edges[i].count, ratio);
        scale_count(&function->edges[i].deficit, ratio);
    }
}

pk_error *pk_blocks_adopt(pk_profile *profile, pk_name_id name,
                          const struct pk_block_function *function) {
    PK_TRY_ALLOC(name != PK_NONE && profile->blocks.records.count < PK_NONE);
    PK_TRY_ALLOC(
        PK_ARRAY_PUSH(&profile->blocks.records, (struct pk_block_record){*function, name, 1}));
    return NULL;
}

pk_error *pk_blocks_add_entry_count(pk_profile *profile, pk_name_id name, uint64_t hash,
                                    uint64_t count) {
    struct pk_block_function function = pk_block_function_in(PK_IDS_FUNCTION);
    function.scale = PK_SCALE_ABSOLUTE;
    function.hash = hash;
    function.entry_count = pk_known_count(count);
    function.counts = pk_arena_copy(&profile->arena, &function.entry_count, 1, sizeof count);
    PK_TRY_ALLOC(function.counts && pk_block_function_number(&profile->arena, &function, 1));
    return pk_blocks_adopt(profile, name, &function);
}

bool pk_blocks_may_be_counts(const struct pk_blocks *blocks) {
    if (!blocks->scale_guessed || !blocks->records.count)
        return false;
    /* A CSV has one scale. Whoever gave it entry counts or addresses took it for a dump. */
    for (size_t i = 0; i < blocks->records.count; i++) {
        const struct pk_block_function *function = &blocks->records.items[i].data;
        if ((function->scale != PK_SCALE_UNSCALED && !blocks->bare_integers) || function->places ||
            function->entry_count != PK_UNKNOWN)
            return false;
    }
    return true;
}

pk_error *pk_blocks_require_scale(const pk_profile *profile) {
    /* Where every entry block has 1, counts rank as relative frequencies do. */
    if (!pk_blocks_may_be_counts(&profile->blocks) ||
        profile->blocks.records.items->data.scale == PK_SCALE_RELATIVE)
        return NULL;
    return pk_blocks_ask_for_scale(profile);
}

pk_error *pk_blocks_ask_for_scale(const pk_profile *profile) {
    pk_error *error = pk_error_new(PK_ERROR_NEEDS_INPUT,
                                   "its bare integers could be counts or a compiler's frequencies, "
                                   "which add up and rank differently");
    pk_error_suggest(error, PK_REMEDY_CHOOSE_INPUT_SCALE,
                     "say whether they are absolute, relative or unscaled");
    return pk_error_in_file(pk_error_with_fault(error, PK_FAULT_SCALE_GUESSED),
                            profile->meta.origin);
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

pk_error *pk_blocks_drop_file_prefixes(pk_profile *profile) {
    struct pk_blocks *blocks = &profile->blocks;
    struct pk_names *names = &profile->names;
    size_t count = names->entries.count;
    pk_name_id *symbols = pk_allocate(count, sizeof *symbols);
    uint32_t *owners = pk_allocate_zeroed(2 * count, sizeof *owners);
    bool sound = symbols && owners;
    for (pk_name_id id = 0; sound && id < count; id++) {
        struct pk_name_parts parts = pk_name_split(pk_name_text(names, id));
        symbols[id] = parts.separator ? pk_names_add(names, parts.function) : id;
        sound = symbols[id] != PK_NONE;
        if (sound)
            owners[symbols[id]]++;
    }
    for (size_t i = 0; sound && i < blocks->records.count; i++) {
        struct pk_block_record *record = &blocks->records.items[i];
        if (owners[symbols[record->name]] == 1)
            record->name = symbols[record->name];
    }
    free(symbols);
    free(owners);
    PK_TRY_ALLOC(sound);
    return NULL;
}

pk_error *pk_blocks_append_run(pk_profile *profile, struct pk_span command) {
    command.data = pk_arena_string(&profile->arena, command);
    PK_TRY_ALLOC(command.data && PK_ARRAY_PUSH(&profile->blocks.runs, command));
    return NULL;
}

uint64_t pk_block_function_weight(const struct pk_block_function *function) {
    uint64_t total = 0;
    for (size_t i = 0; i < function->block_count; i++) {
        uint64_t count = pk_block_executions(function, i);
        total = pk_saturating_add(total, count == PK_UNKNOWN ? 0 : count);
    }
    return total;
}
