/* Adding a unit that no reader of ours has checked. */
#include "model/gcov/sites.h"
#include "model/gcov/summaries.h"
#include "model/profile.h"

static const char *fault_in_summary(unsigned release, const struct pk_gcov_summary *summary) {
    bool is_object = summary->form == PK_GCOV_OBJECT_SUMMARY;
    bool is_whole = summary->form == PK_GCOV_PROGRAM_SUMMARY;
    if ((unsigned)summary->form > PK_GCOV_SHORT_SUMMARY || is_object != (release >= PK_GCC(9, 0)))
        return "a summary has a form that its release does not write";
    if (!is_whole && (summary->sum_all || summary->run_max || summary->bucket_count ||
                      (is_object ? summary->checksum || summary->counters : summary->sum_max)))
        return "a summary has numbers that its form cannot hold";
    if (is_object && summary->sum_max > pk_gcov_sum_max_limit(summary))
        return "sum_max has only 32 bits";
    for (size_t i = 0; i < summary->bucket_count; i++)
        if (summary->buckets[i].index >= PK_GCOV_BUCKETS ||
            (i && summary->buckets[i].index <= summary->buckets[i - 1].index))
            return "the buckets of a histogram must ascend, and stay below 252";
    return NULL;
}

static const char *fault_in_object(unsigned release, const struct pk_gcov_object *object) {
    if (!object->path || !object->path[0])
        return "it has no path";
    if (release < PK_GCOV_OLDEST)
        return "its version is not that of GCC 4.8 or later";
    if (release < PK_GCC(12, 0) && object->checksum)
        return "files have no checksum before GCC 12";
    if (object->trailer_size &&
        (object->trailer_size < 4 || memcmp(object->trailer, "\0\0\0\0", 4) != 0))
        return "its trailer does not start with a zero word";
    if (object->summary_count > (release >= PK_GCC(9, 0) ? 1 : PK_GCOV_MAX_SUMMARIES))
        return "it has too many summaries";
    const char *fault = NULL;
    for (size_t i = 0; !fault && i < object->summary_count; i++)
        fault = fault_in_summary(release, &object->summaries[i]);
    return fault;
}

static pk_error *check_function(unsigned release, const struct pk_gcov_function *function) {
    bool sound =
        function->kinds >> PK_GCOV_KIND_COUNT == 0 &&
        !(function->is_placeholder && (function->kinds || function->ident ||
                                       function->lineno_checksum || function->cfg_checksum));
    for (unsigned kind = 0; sound && kind < PK_GCOV_KIND_COUNT; kind++) {
        const struct pk_gcov_counters *counters = &function->counters[kind];
        sound = counters->count <= (pk_gcov_has_kind(function, kind) ? PK_GCOV_MAX_COUNTERS : 0) &&
                (counters->values || !counters->count || release >= PK_GCC(11, 0));
        if (sound && pk_gcov_has_kind(function, kind))
            PK_TRY(pk_gcov_check_counters(release, kind, counters));
    }
    return sound ? NULL
                 : pk_error_new(
                       PK_ERROR_MALFORMED,
                       "the function with the ident %u has counters that its file cannot hold",
                       function->ident);
}

pk_error *pk_gcov_add_checked(pk_profile *profile, struct pk_gcov_unit *unit) {
    unit->release = pk_gcov_release(unit->object.version);
    const char *fault = fault_in_object(unit->release, &unit->object);
    if (fault)
        return pk_error_new(PK_ERROR_MALFORMED, "the object '%.200s' is refused: %s",
                            unit->object.path ? unit->object.path : "", fault);
    for (size_t i = 0; i < unit->object.function_count; i++)
        PK_TRY(check_function(unit->release, &unit->records[i].data));
    const struct pk_gcov_unit *older = pk_gcov_find(&profile->gcov, unit->object.path);
    if (older)
        PK_TRY(pk_gcov_check_units(profile, older, unit));
    return pk_gcov_add_unit(profile, unit->object.path, unit, &(struct pk_merge_step){.weight = 1});
}

pk_error *pk_gcov_add(pk_profile *profile, const struct pk_gcov_object *object,
                      const struct pk_gcov_function *functions, const char *const *names) {
    PK_TRY(pk_profile_start_change(profile, PK_GCOV));
    struct pk_gcov_unit unit = {*object};
    size_t known = profile->gcov.units.count;
    PK_TRY_ALLOC(unit.records = pk_allocate(object->function_count, sizeof *unit.records));
    pk_error *error = NULL;
    for (size_t i = 0; !error && i < object->function_count; i++) {
        unit.records[i] = (struct pk_gcov_record){functions[i], PK_NONE};
        if (names && names[i])
            error = pk_gcov_set_name(profile, &unit.records[i], pk_span_of(names[i]));
    }
    if (!error)
        error = pk_gcov_add_checked(profile, &unit);
    free(unit.records);
    if (!error)
        error = profile->gcov.units.count > known && !profile->gcov.is_solved
                    ? pk_gcov_list_functions(profile, known)
                    : pk_gcov_settle(profile);
    if (!pk_names_index_guids(&profile->names, 1) && !error)
        return pk_error_no_memory();
    return error;
}
