/* Which binaries made the runs in a profile, and what follows for those that made none. */
#include "formats/coverage/coverage.h"
#include "object/old_copies.h"

/* A run has a record for every function of its binary, unless the profile was made sparse. */
static bool has_run(const struct pk_covered_binary *binary, bool has_own_record, bool is_sparse) {
    bool lacks_records = binary->mismatched || (binary->absent && !is_sparse);
    if (binary->build_id == PK_BUILD_ID_IN_PROFILE)
        return true;
    /* A rebuild has another id, and can still use every record. */
    if (binary->build_id == PK_BUILD_ID_NOT_IN_PROFILE)
        return has_own_record && !lacks_records;
    return has_own_record || (binary->matched && !lacks_records);
}

static pk_error *mark_binaries(struct pk_coverage *coverage) {
    const struct pk_counters *counters = &coverage->profile->counters;
    bool *has_own_record = pk_allocate_zeroed(coverage->binaries.count, sizeof *has_own_record);
    PK_TRY_ALLOC(has_own_record);
    bool is_sparse = true;
    for (size_t id = 0; id < counters->records.count; id++) {
        const struct pk_record_use *use = &coverage->record_uses[id];
        is_sparse = is_sparse && !pk_record_never_ran(&counters->records.items[id].data);
        if (use->binary != PK_NONE && !use->is_shared)
            has_own_record[use->binary] = true;
    }
    for (size_t id = 0; id < coverage->binaries.count; id++) {
        struct pk_covered_binary *binary = &coverage->binaries.items[id];
        binary->has_run = has_run(binary, has_own_record[id], is_sparse);
    }
    free(has_own_record);
    return NULL;
}

static bool is_idle(const struct pk_coverage *coverage, uint32_t binary) {
    return coverage->binaries.items[binary].is_linked && !coverage->binaries.items[binary].has_run;
}

/* The `main` functions of two programs often have one hash, and so one record. If only one of the
 * programs ran, the counts are all its own. */
static pk_error *disown_shared_records(struct pk_coverage *coverage) {
    struct pk_covered_function *functions = coverage->functions.items;
    uint32_t *owners = pk_allocate(coverage->profile->counters.records.count, sizeof *owners);
    PK_TRY_ALLOC(owners);
    for (size_t id = 0; id < coverage->profile->counters.records.count; id++)
        owners[id] = PK_NONE;
    for (uint32_t id = 0; id < coverage->functions.count; id++)
        if (functions[id].record != PK_NONE && !is_idle(coverage, functions[id].binary))
            owners[functions[id].record] = PK_MIN(owners[functions[id].record], id);
    for (uint32_t id = 0; id < coverage->functions.count; id++) {
        uint32_t record = functions[id].record;
        if (record == PK_NONE || owners[record] == PK_NONE || functions[id].is_repeated ||
            !is_idle(coverage, functions[id].binary))
            continue;
        functions[id].record = PK_NONE;
        if (coverage->record_uses[record].function == id)
            coverage->record_uses[record].function = owners[record];
    }
    free(owners);
    return NULL;
}

static bool has_idle_binary(const struct pk_coverage *coverage) {
    for (uint32_t id = 0; id < coverage->binaries.count; id++)
        if (is_idle(coverage, id))
            return coverage->binaries.count > 1;
    return false;
}

pk_error *pk_coverage_attribute_runs(struct pk_coverage *coverage) {
    PK_TRY(mark_binaries(coverage));
    return has_idle_binary(coverage) ? disown_shared_records(coverage) : NULL;
}

/* Lists the files that the binaries were read from. Both come in the same order. */
static pk_error *list_binaries(const struct pk_coverage *coverage,
                               const struct pk_build_files *files, struct pk_build_files *listed) {
    for (size_t i = 0; i < files->list.count && listed->list.count < coverage->binaries.count; i++)
        if (files->list.items[i].path == coverage->binaries.items[listed->list.count].path)
            PK_TRY_ALLOC(PK_ARRAY_PUSH(&listed->list, files->list.items[i]));
    return NULL;
}

static pk_error *mark_old_copies(const struct pk_coverage *coverage, struct pk_build_files *files) {
    struct pk_inventory inventory = {0};
    struct pk_code code = {0};
    struct pk_old_copies copies = {0};
    pk_error *error = pk_inventory_read(&inventory, files, PK_COUNTERS, coverage->threads, &code);
    if (!error && !pk_names_index_guids(&code.instrumented.names, coverage->threads))
        error = pk_error_no_memory();
    if (!error)
        error = pk_find_old_copies(files, &inventory, &code, NULL, &copies);
    PK_ARRAY_FREE(&copies.outdated);
    pk_code_release(&code);
    pk_inventory_release(&inventory);
    return error;
}

/* A tracefile must not lose a source file that still exists. Cargo gives a program and the tests of
 * its library the same name, so a program that never ran can look like their older build. */
static pk_error *keep_needed(const struct pk_coverage *coverage, struct pk_listed_file *binaries) {
    const struct pk_covered_function *functions = coverage->functions.items;
    bool *is_settled = pk_allocate_zeroed(coverage->files.entries.count, sizeof *is_settled);
    PK_TRY_ALLOC(is_settled);
    /* An older build that ran stays too, or its counts would be lost. */
    for (uint32_t id = 0; id < coverage->binaries.count; id++)
        if (!is_idle(coverage, id))
            binaries[id].passed_over = NULL;
    for (size_t id = 0; id < coverage->functions.count; id++)
        if (functions[id].regions.view_count &&
            (functions[id].is_repeated || !binaries[functions[id].binary].passed_over))
            is_settled[functions[id].regions.views->file] = true;
    for (size_t id = 0; id < coverage->functions.count; id++) {
        if (!functions[id].regions.view_count || is_settled[functions[id].regions.views->file])
            continue;
        pk_name_id file = functions[id].regions.views->file;
        is_settled[file] = true;
        if (pk_path_status(pk_name_of(&coverage->files, file).text).type)
            binaries[functions[id].binary].passed_over = NULL;
    }
    free(is_settled);
    return NULL;
}

pk_error *pk_coverage_pass_over_old_builds(const struct pk_coverage *coverage,
                                           struct pk_build_files *files,
                                           const struct pk_listener *listener, bool *found) {
    bool has_scanned = false;
    for (size_t i = 0; i < files->list.count; i++)
        has_scanned |= !files->list.items[i].is_named;
    *found = false;
    if (!has_scanned || !has_idle_binary(coverage))
        return NULL;
    struct pk_build_files binaries = {0};
    pk_error *error = list_binaries(coverage, files, &binaries);
    if (!error)
        error = mark_old_copies(coverage, &binaries);
    if (!error)
        error = keep_needed(coverage, binaries.list.items);
    struct pk_listed_file *file = files->list.items;
    for (uint32_t id = 0; !error && id < binaries.list.count; id++) {
        const struct pk_listed_file *binary = &binaries.list.items[id];
        if (!binary->passed_over)
            continue;
        while (file->path != binary->path)
            file++;
        file->passed_over = binary->passed_over;
        *found = true;
        pk_diagnose(listener, PK_INFORM(PK_FAULT_BINARY_WITHOUT_RUN, .file = file->path),
                    "passed over, since %s and made none of the runs", file->passed_over);
    }
    pk_arena_adopt(&files->arena, &binaries.arena);
    pk_build_files_release(&binaries);
    return error;
}
