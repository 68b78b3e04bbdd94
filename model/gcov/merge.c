/* Adding one tree to another, object by object. */
#include "model/gcov/sites.h"
#include "model/gcov/summaries.h"
#include "model/profile.h"

#include <inttypes.h>

static const char *difference(unsigned release, const struct pk_gcov_function *a,
                              const struct pk_gcov_function *b) {
    if (a->ident != b->ident)
        return "it has other functions";
    if (a->cfg_checksum != b->cfg_checksum)
        return "a function has another control flow";
    if (a->lineno_checksum != b->lineno_checksum)
        return "a function has moved in the source";
    if (a->kinds != b->kinds)
        return "it has other kinds of counter";
    for (unsigned kind = 0; a->kinds >> kind; kind++)
        if (pk_gcov_lists_values(kind) && (a->counters[kind].count | b->counters[kind].count)
                ? !pk_gcov_same_sites(kind, release, a, release, b)
                : a->counters[kind].count != b->counters[kind].count)
            return "a function has another number of counters";
    return NULL;
}

static pk_error *incomparable(const struct pk_gcov_unit *older, const char *cause) {
    pk_error *error = pk_error_new(PK_ERROR_INCOMPATIBLE, "it is from another build than %s: %s",
                                   older->origin ? older->origin : older->object.path, cause);
    return pk_error_with_fault(
        pk_error_advise(
            error,
            "merge the runs of one build, or first repair the older tree for the newer build"),
        PK_FAULT_GCDA_BUILDS_DIFFER);
}

/* The kinds of value counter were numbered otherwise before GCC 8. */
static pk_error *check_known_rules(const struct pk_gcov_unit *unit) {
    if (unit->release >= PK_GCC(8, 0))
        return NULL;
    PK_EACH_GCOV_RECORD (record, unit)
        if (record->data.kinds >> PK_GCOV_INTERVAL)
            return pk_error_new(PK_ERROR_VERSION,
                                "value counters from before GCC 8 are not merged");
    return NULL;
}

pk_error *pk_gcov_check_units(const pk_profile *profile, const struct pk_gcov_unit *older,
                              const struct pk_gcov_unit *newer) {
    if (older->object.version != newer->object.version)
        return incomparable(older, "another release of gcc made it");
    if (older->object.function_count != newer->object.function_count)
        return incomparable(older, "it has another number of functions");
    for (size_t i = 0; i < older->object.function_count; i++) {
        const struct pk_gcov_record *a = &older->records[i], *b = &newer->records[i];
        const char *cause = a->data.is_placeholder || b->data.is_placeholder
                                ? NULL
                                : difference(older->release, &a->data, &b->data);
        if (cause && a->is_named)
            return pk_error_in_function(incomparable(older, cause),
                                        pk_name_text(&profile->names, a->name));
        if (cause)
            return incomparable(older, cause);
    }
    return check_known_rules(newer);
}

pk_error *pk_gcov_check_merge(const pk_profile *into, const pk_profile *from,
                              const struct pk_merge_step *step) {
    (void)step;
    PK_EACH_GCOV_UNIT (newer, &from->gcov) {
        const struct pk_gcov_unit *older = pk_gcov_find(&into->gcov, newer->object.path);
        if (older)
            PK_TRY(pk_gcov_check_units(into, older, newer));
    }
    return NULL;
}

static pk_error *add_record(struct pk_gcov_sum *sum, struct pk_gcov_record *into,
                            const struct pk_gcov_record *from, const pk_name_id *names) {
    if (from->data.is_placeholder)
        return NULL;
    bool is_new = into->data.is_placeholder;
    if (is_new) {
        *into = (struct pk_gcov_record){from->data, PK_NONE, .graph = from->graph};
        PK_TRY_ALLOC(pk_gcov_record_copy(sum->arena, into));
    }
    if (from->is_named && !into->is_named) {
        into->name = names ? names[from->name] : from->name;
        into->is_named = true;
    }
    for (unsigned kind = 0; from->data.kinds >> kind; kind++) {
        struct pk_gcov_counters *counters = &into->data.counters[kind];
        if (is_new)
            pk_gcov_scale_counters(sum, kind, counters);
        else if (from->data.counters[kind].values)
            PK_TRY_ALLOC(pk_gcov_add_counters(sum, kind, counters, &from->data.counters[kind]));
    }
    return NULL;
}

/* The old text is overwritten where it can be, so that memory does not grow with the inputs. */
static pk_error *note_last_origin(struct pk_arena *arena, struct pk_gcov_unit *unit,
                                  const char *origin) {
    size_t size = origin ? strlen(origin) + 1 : 0;
    if (size > unit->last_origin_room) {
        unit->last_origin_room = size + size / 2;
        PK_TRY_ALLOC(unit->last_origin = pk_arena_allocate(arena, unit->last_origin_room, 1));
    }
    if (origin)
        memmove(unit->last_origin, origin, size);
    return NULL;
}

/* A unit like `unit`, with a placeholder for each function. */
static pk_error *start_unit(pk_profile *profile, const char *path, const struct pk_gcov_unit *unit,
                            uint64_t weight) {
    struct pk_arena *arena = &profile->arena;
    struct pk_gcov_unit copy = *unit;
    copy.object.path = path;
    copy.twin = PK_NONE;
    copy.object.summary_count = weight == 1 ? copy.object.summary_count : 0;
    PK_TRY_ALLOC(pk_gcov_object_copy(arena, &copy.object));
    if (weight != 1)
        PK_TRY(pk_gcov_add_summaries(arena, &copy.object, &unit->object, weight));
    if (unit->origin)
        PK_TRY_ALLOC(copy.origin = pk_arena_string(arena, pk_span_of(unit->origin)));
    copy.last_origin_room = 0;
    PK_TRY(note_last_origin(arena, &copy, unit->last_origin));
    size_t count = copy.object.function_count;
    PK_TRY_ALLOC(copy.records = pk_arena_allocate(arena, count, sizeof *copy.records));
    for (size_t i = 0; i < count; i++)
        copy.records[i] = (struct pk_gcov_record){.data.is_placeholder = true, .name = PK_NONE};
    return pk_gcov_adopt(profile, &copy);
}

/* If only one has a summary, the other's counts must show in it too. */
static pk_error *add_header(struct pk_arena *arena, struct pk_gcov_unit *older,
                            const struct pk_gcov_unit *newer, uint64_t weight) {
    struct pk_gcov_unit summarized = *newer;
    if (!older->object.summary_count != !newer->object.summary_count)
        PK_TRY(pk_gcov_estimate_summaries(arena, older->object.summary_count ? &summarized : older,
                                          1));
    older->object.summary_estimated &= summarized.object.summary_estimated;
    older->stands_alone &= newer->stands_alone;
    /* libgcov leaves the stamp of the later build, whose .gcno is then the one that fits. */
    older->object.stamp = newer->object.stamp;
    PK_TRY(note_last_origin(arena, older, newer->last_origin ? newer->last_origin : newer->origin));
    return pk_gcov_add_summaries(arena, &older->object, &summarized.object, weight);
}

pk_error *pk_gcov_add_unit(pk_profile *profile, const char *path, const struct pk_gcov_unit *unit,
                           const struct pk_merge_step *step) {
    struct pk_gcov *gcov = &profile->gcov;
    struct pk_gcov_unit *into = pk_gcov_find(gcov, path);
    if (step->weight != 1)
        PK_TRY(check_known_rules(unit));
    PK_TRY(into ? add_header(&profile->arena, into, unit, step->weight)
                : start_unit(profile, path, unit, step->weight));
    into = into ? into : &gcov->units.items[gcov->units.count - 1];
    struct pk_gcov_sum sum = {&profile->arena, unit->release,
                              (int64_t)PK_MIN(step->weight, INT64_MAX)};
    pk_error *error = NULL;
    for (size_t i = 0; !error && i < unit->object.function_count; i++)
        error = add_record(&sum, &into->records[i], &unit->records[i], step->names);
    PK_ARRAY_FREE(&sum.scratch);
    if (sum.saturated)
        pk_diagnose(step->listener, PK_WARN(PK_FAULT_COUNTER_SATURATED, .file = unit->origin),
                    "counters of %s stop at %" PRId64 ", so gcc will find them inconsistent", path,
                    INT64_MAX);
    return error;
}

pk_error *pk_gcov_merge(pk_profile *into, const pk_profile *from,
                        const struct pk_merge_step *step) {
    bool is_copy = !into->gcov.units.count && from->gcov.functions.count;
    pk_gcov_unsettle(into);
    PK_EACH_GCOV_UNIT (unit, &from->gcov)
        PK_TRY(pk_gcov_add_unit(into, unit->object.path, unit, step));
    /* No step follows the making of a copy. */
    return is_copy ? pk_gcov_settle(into) : NULL;
}
