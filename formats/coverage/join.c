/* Finding the record of each function that a binary maps. */
#include "formats/coverage/coverage.h"
#include "formats/coverage/paths.h"

/* Each look-up misses the cache, so they are started this many functions ahead. */
enum { LOOKAHEAD = 8 };

struct joining {
    struct pk_coverage *coverage;
    const struct pk_covmap *covmap;
    uint32_t binary;
    const pk_name_id **unit_files; /* by unit; NULL until a function needs it */
    pk_name_id *names;             /* for each name of the covmap, that of the profile or PK_NONE */
};

static enum pk_name_use hash_class(uint64_t hash) {
    return hash & PK_CS_HASH_BIT ? PK_NAME_HAS_HIGH_HASH : PK_NAME_HAS_LOW_HASH;
}

pk_error *pk_coverage_start(struct pk_coverage *coverage) {
    const pk_profile *profile = coverage->profile;
    const struct pk_counters *counters = &profile->counters;
    coverage->name_uses = pk_arena_zeroed(&coverage->arena, profile->names.entries.count, 1);
    coverage->record_uses =
        pk_arena_allocate(&coverage->arena, counters->records.count, sizeof *coverage->record_uses);
    PK_TRY_ALLOC(coverage->name_uses && coverage->record_uses);
    for (size_t id = 0; id < counters->records.count; id++) {
        const struct pk_record *record = &counters->records.items[id];
        coverage->name_uses[record->name] |= (uint8_t)hash_class(record->data.hash);
        coverage->record_uses[id] = (struct pk_record_use){PK_NONE, PK_NONE};
    }
    return NULL;
}

static pk_error *name_files(struct joining *joining, uint32_t id) {
    struct pk_coverage *coverage = joining->coverage;
    const struct pk_translation_unit *unit = &joining->covmap->units.items[id];
    pk_name_id *files = pk_arena_allocate(&coverage->arena, unit->file_count, sizeof *files);
    PK_TRY_ALLOC(joining->unit_files[id] = files);
    for (uint32_t i = 0; i < unit->file_count; i++) {
        struct pk_span path =
            pk_remap_source_path(&coverage->arena, coverage->options.remappings, unit->files[i]);
        PK_TRY_ALLOC(path.data && (files[i] = pk_names_add(&coverage->files, path)) != PK_NONE);
    }
    return NULL;
}

static size_t prefix_size(const struct pk_name *name, struct pk_span file) {
    bool has_prefix = name->length > file.size + 1 &&
                      memcmp(name->text, file.data, file.size) == 0 &&
                      (name->text[file.size] == ':' || name->text[file.size] == ';');
    return has_prefix ? file.size + 1 : 0;
}

/* Reads the list of files that opens a mapping. Faults in it are left to the decoder. */
static void identify(const struct pk_translation_unit *unit, struct pk_covered_function *function) {
    struct pk_cursor in = pk_cursor_over(function->encoded, PK_LITTLE_ENDIAN);
    size_t count = pk_cursor_admit(&in, pk_take_uleb(&in), 1);
    for (size_t i = 0; i < count; i++) {
        uint64_t file = pk_take_uleb(&in);
        if (file >= unit->file_count)
            return;
        function->files_key = pk_mix(function->files_key, function->unit_files[file]);
        if (!i)
            function->prefix_size = prefix_size(&function->name, unit->files[file]);
    }
}

/* Each binary repeats the code that they share, and its record already holds the runs of all. A
 * copy with a record of its own that ran is another version, whose counts must not be lost. */
static bool is_repeat(struct pk_coverage *coverage, struct pk_covered_function *function) {
    PK_EACH_CANDIDATE (id, &coverage->function_index, function->name.guid) {
        struct pk_covered_function *earlier = &coverage->functions.items[id];
        if (earlier->name.guid != function->name.guid || earlier->files_key != function->files_key)
            continue;
        if (earlier->record == function->record ||
            pk_record_never_ran(
                &coverage->profile->counters.records.items[function->record].data)) {
            earlier->is_repeated = true;
            return true;
        }
        function->is_variant = true;
    }
    return false;
}

static pk_error *add_function(struct joining *joining, const struct pk_function_mapping *mapping,
                              pk_name_id name, uint32_t record) {
    struct pk_coverage *coverage = joining->coverage;
    const struct pk_translation_unit *unit = &joining->covmap->units.items[mapping->unit];
    if (!joining->unit_files[mapping->unit])
        PK_TRY(name_files(joining, mapping->unit));
    struct pk_covered_function function = {.name = joining->covmap->names.items[mapping->name],
                                           .binary = joining->binary,
                                           .record = record,
                                           .is_compiled_again = mapping->is_compiled_again,
                                           .encoded = mapping->encoded,
                                           .unit_files = joining->unit_files[mapping->unit],
                                           .unit_file_count = unit->file_count};
    identify(unit, &function);
    if (is_repeat(coverage, &function))
        return NULL;
    if (name != PK_NONE && pk_name_text(&coverage->profile->names, name).data)
        function.name = pk_name_of(&coverage->profile->names, name);
    else
        function.name.text = pk_arena_string(
            &coverage->arena, (struct pk_span){function.name.text, function.name.length});
    function.encoded.data = pk_arena_string(&coverage->arena, mapping->encoded);
    size_t id = coverage->functions.count;
    PK_TRY_ALLOC(function.name.text && function.encoded.data &&
                 PK_ARRAY_PUSH(&coverage->functions, function) &&
                 pk_index_add(&coverage->function_index, function.name.guid, id));
    if (record != PK_NONE && coverage->record_uses[record].function == PK_NONE)
        coverage->record_uses[record].function = (uint32_t)id;
    return NULL;
}

static void note_use(struct pk_record_use *use, uint32_t binary) {
    use->is_shared |= use->binary != PK_NONE && use->binary != binary;
    use->binary = PK_MIN(use->binary, binary);
}

static pk_error *join_function(struct joining *joining, const struct pk_function_mapping *mapping) {
    struct pk_coverage *coverage = joining->coverage;
    struct pk_covered_binary *binary = &coverage->binaries.items[joining->binary];
    const pk_profile *profile = coverage->profile;
    bool is_stub = pk_regions_are_stub(mapping->encoded);
    pk_name_id name = joining->names[mapping->name];
    if (name == PK_NONE || pk_counters_first_of_name(&profile->counters, name) == PK_NONE) {
        binary->absent += !is_stub;
        return add_function(joining, mapping, name, PK_NONE);
    }
    coverage->name_uses[name] |= is_stub ? 0 : PK_NAME_IS_MAPPED;
    uint32_t record = pk_counters_find(&profile->counters, name, mapping->hash);
    if (record == PK_NONE) {
        struct pk_mismatch mismatch = {name, joining->binary, mapping->hash, is_stub,
                                       !(coverage->name_uses[name] & hash_class(mapping->hash))};
        binary->mismatched += !is_stub;
        PK_TRY_ALLOC(PK_ARRAY_PUSH(&coverage->mismatches, mismatch));
        return NULL;
    }
    const struct pk_record_data *data = &profile->counters.records.items[record].data;
    /* It ran in a binary that has compiled it, so this copy would wrongly show it as never run. */
    if (is_stub && data->counter_count && data->counts[0])
        return NULL;
    if (!is_stub) {
        binary->matched++;
        note_use(&coverage->record_uses[record], joining->binary);
    }
    return add_function(joining, mapping, name, record);
}

static struct pk_covered_binary describe_binary(const struct pk_counters *counters,
                                                const struct pk_covmap *covmap, const char *path) {
    struct pk_covered_binary binary = {path, covmap->is_linked};
    for (size_t i = 0; covmap->build_id.size && i < counters->binary_ids.count &&
                       binary.build_id != PK_BUILD_ID_IN_PROFILE;
         i++)
        binary.build_id = pk_span_equal(counters->binary_ids.items[i], covmap->build_id)
                              ? PK_BUILD_ID_IN_PROFILE
                              : PK_BUILD_ID_NOT_IN_PROFILE;
    return binary;
}

static void find_names(const struct joining *joining) {
    const struct pk_names *known = &joining->coverage->profile->names;
    const struct pk_name *names = joining->covmap->names.items;
    size_t count = joining->covmap->names.count;
    for (size_t i = 0; i < count; i++) {
        pk_index_prefetch(&known->by_guid, names[PK_MIN(i + LOOKAHEAD, count - 1)].guid);
        joining->names[i] = pk_names_find_guid(known, names[i].guid);
        if (joining->names[i] != PK_NONE)
            joining->coverage->name_uses[joining->names[i]] |= PK_NAME_IS_IN_BINARY;
    }
}

static void prefetch_function(const struct joining *joining, size_t index) {
    if (index >= joining->covmap->functions.count)
        return;
    uint32_t name = joining->covmap->functions.items[index].name;
    pk_counters_prefetch(&joining->coverage->profile->counters, joining->names[name]);
    pk_index_prefetch(&joining->coverage->function_index, joining->covmap->names.items[name].guid);
}

pk_error *pk_coverage_add(struct pk_coverage *coverage, const struct pk_covmap *covmap,
                          const char *path) {
    if (!covmap->units.count)
        return NULL;
    const pk_profile *profile = coverage->profile;
    struct joining joining = {
        coverage, covmap, (uint32_t)coverage->binaries.count,
        pk_arena_zeroed(&coverage->arena, covmap->units.count, sizeof *joining.unit_files)};
    PK_TRY_ALLOC(
        joining.unit_files &&
        PK_ARRAY_PUSH(&coverage->binaries, describe_binary(&profile->counters, covmap, path)));
    PK_TRY_ALLOC(joining.names = pk_allocate(covmap->names.count, sizeof *joining.names));
    find_names(&joining);
    pk_error *error = NULL;
    for (size_t i = 0; !error && i < covmap->functions.count; i++) {
        prefetch_function(&joining, i + LOOKAHEAD);
        error = join_function(&joining, &covmap->functions.items[i]);
    }
    free(joining.names);
    return error;
}
