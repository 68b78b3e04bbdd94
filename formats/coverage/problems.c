#include "formats/coverage/problems.h"

#include "model/names/canonical.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

/* What the profile has under one name. */
struct name_status {
    uint64_t unplaced; /* the counts of records that no binary maps */
    uint32_t owner;    /* a binary that maps one of its records, or PK_NONE */
    bool is_stale;     /* some binary has compiled it with a hash that the profile lacks */
    bool collides;     /* a program has two static functions of this name */
};

struct audit {
    const struct pk_coverage *coverage;
    const struct pk_counters *counters;
    struct name_status *names;
    pk_coverage_problem_visit *visit;
    void *arg;
};

PK_PRINTF(3, 4)
static void report(const struct audit *audit, struct pk_coverage_problem problem,
                   const char *format, ...) {
    char message[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    problem.message = message;
    audit->visit(&problem, audit->arg);
}

static const char *binary_path(const struct audit *audit, uint32_t binary) {
    return audit->coverage->binaries.items[binary].path;
}

static uint64_t weight_of(const struct audit *audit, uint32_t record) {
    return record == PK_NONE
               ? 0
               : pk_counter_weight(&audit->counters->records.items[record].data).total;
}

static void gather_statuses(const struct audit *audit) {
    const struct pk_coverage *coverage = audit->coverage;
    for (size_t id = 0; id < coverage->profile->names.entries.count; id++)
        audit->names[id] = (struct name_status){.owner = PK_NONE};
    for (uint32_t id = 0; id < audit->counters->records.count; id++) {
        struct name_status *status = &audit->names[audit->counters->records.items[id].name];
        status->owner = PK_MIN(status->owner, coverage->record_uses[id].binary);
        if (coverage->record_uses[id].binary == PK_NONE)
            status->unplaced = pk_saturating_add(status->unplaced, weight_of(audit, id));
    }
    for (size_t i = 0; i < coverage->mismatches.count; i++)
        audit->names[coverage->mismatches.items[i].name].is_stale |=
            !coverage->mismatches.items[i].is_unused_copy;
}

static void report_harmless(const struct audit *audit, const struct pk_mismatch *mismatch,
                            struct pk_coverage_problem problem) {
    uint32_t owner = audit->names[mismatch->name].owner;
    if (mismatch->is_unused_copy && owner != PK_NONE)
        report(audit, problem, "this binary does not use it; %s does, and has its counts",
               binary_path(audit, owner));
    else if (mismatch->is_unused_copy)
        report(audit, problem, "this binary does not use it; a binary that was not given does");
    else if (owner != PK_NONE)
        report(audit, problem, "it never ran in this binary; the function of that name in %s did",
               binary_path(audit, owner));
    else
        report(audit, problem, "it has changed since the runs, in which it was never called");
}

static void audit_mismatch(const struct audit *audit, const struct pk_mismatch *mismatch) {
    const struct name_status *status = &audit->names[mismatch->name];
    struct pk_name name = pk_name_of(&audit->coverage->profile->names, mismatch->name);
    struct pk_coverage_problem problem = {PK_FAULT_COVERAGE_HARMLESS_MISMATCH,
                                          binary_path(audit, mismatch->binary), &name};
    if (!mismatch->is_unused_copy && status->unplaced) {
        problem.fault =
            mismatch->is_unnoticed ? PK_FAULT_COVERAGE_LOST : PK_FAULT_COVERAGE_MISMATCH;
        problem.counts = status->unplaced;
        report(audit, problem, "the runs have another version of it, whose counts fit no binary%s",
               mismatch->is_unnoticed ? "; llvm-cov shows it as never run" : "");
    } else if (!mismatch->is_unnoticed) {
        report_harmless(audit, mismatch, problem);
    } else if (mismatch->is_unused_copy && status->owner != PK_NONE &&
               status->owner > mismatch->binary) {
        problem.fault = PK_FAULT_COVERAGE_HIDDEN_BY_LLVM_COV;
        report(audit, problem, "this binary does not use it, and may hide its counts in %s",
               binary_path(audit, status->owner));
    }
}

static struct pk_span file_of(const struct audit *audit, const struct pk_covered_function *function,
                              uint32_t view) {
    return pk_name_text(&audit->coverage->files, function->regions.views[view].file);
}

/* Another source file with the same base name, or NULL data. */
static struct pk_span namesake_of(const struct audit *audit, struct pk_span file) {
    const struct pk_names *files = &audit->coverage->files;
    for (pk_name_id id = 0; id < files->entries.count; id++) {
        struct pk_span other = pk_name_text(files, id);
        if (pk_span_equal(pk_source_base_name(other), pk_source_base_name(file)) &&
            !pk_span_equal(other, file))
            return other;
    }
    return (struct pk_span){0};
}

/* Copies from one header, or from one file that was compiled twice, rightly add up. */
static void audit_collision(const struct audit *audit, const struct pk_covered_function *function) {
    struct pk_span file = file_of(audit, function, 0), other = {0};
    struct pk_span unit =
        pk_name_split((struct pk_span){function->name.text, function->name.length}).file;
    struct name_status *status =
        &audit->names[audit->counters->records.items[function->record].name];
    uint64_t counts = pk_saturating_add(weight_of(audit, function->record), status->unplaced);
    if (counts && pk_span_equal(pk_source_base_name(file), pk_source_base_name(unit)))
        other = namesake_of(audit, file);
    if (!other.data)
        return;
    status->collides = true;
    report(audit,
           (struct pk_coverage_problem){PK_FAULT_COVERAGE_NAME_COLLISION,
                                        binary_path(audit, function->binary), &function->name,
                                        counts},
           "the linker kept its mapping in %.*s, and dropped that of a static function of the same "
           "name in a file such as %.*s; build with -funique-internal-linkage-names",
           PK_SPAN_ARGS(file), PK_SPAN_ARGS(other));
}

static void audit_function(const struct audit *audit, const struct pk_covered_function *function) {
    const struct pk_function_regions *regions = &function->regions;
    struct pk_coverage_problem problem = {PK_FAULT_COVERAGE_LOST,
                                          binary_path(audit, function->binary), &function->name};
    if (function->record == PK_NONE || !regions->entry)
        return;
    if (function->is_compiled_again)
        audit_collision(audit, function);
    if (regions->lacks_counters) {
        problem.counts = weight_of(audit, function->record);
        report(audit, problem, "its record has the same hash, and too few counters");
        return;
    }
    if (regions->negative_count) {
        problem.fault = PK_FAULT_COVERAGE_NEGATIVE_COUNT;
        report(audit, problem,
               "%" PRIu32 " of its counts %s negative, first -%" PRIu64 " at %.*s:%" PRIu32
               ":%" PRIu32,
               regions->negative_count, regions->negative_count == 1 ? "is" : "are",
               regions->deficit, PK_SPAN_ARGS(file_of(audit, function, regions->negative_view)),
               pk_line_of(regions->negative_start), (uint32_t)regions->negative_start);
    }
    const struct pk_coverage *coverage = audit->coverage;
    const struct pk_covered_function *first =
        &coverage->functions.items[coverage->record_uses[function->record].function];
    if (function->is_variant) {
        problem.fault = PK_FAULT_COVERAGE_HIDDEN_BY_LLVM_COV;
        problem.counts = weight_of(audit, function->record);
        report(audit, problem,
               "an earlier binary has another version of it, and only that is shown");
    } else if (first->regions.entry && first->regions.views->file != regions->views->file &&
               regions->entry->count) {
        problem.fault = PK_FAULT_COVERAGE_SHARED_RECORD;
        report(audit, problem, "the functions in %.*s and %.*s have one name and hash",
               PK_SPAN_ARGS(file_of(audit, first, 0)), PK_SPAN_ARGS(file_of(audit, function, 0)));
    }
}

static void audit_binaries(const struct audit *audit) {
    const struct pk_coverage *coverage = audit->coverage;
    for (size_t id = 0; id < coverage->binaries.count; id++) {
        const struct pk_covered_binary *binary = &coverage->binaries.items[id];
        if (binary->is_linked && !binary->has_run)
            report(audit, (struct pk_coverage_problem){PK_FAULT_BINARY_WITHOUT_RUN, binary->path},
                   "no run in the profile was made by this build of it");
    }
}

/* Functions in system headers have counters and no mapping. Those of a stale or colliding function
 * have been reported with it. */
static bool is_from_other_binary(const struct audit *audit, uint32_t record) {
    pk_name_id name = audit->counters->records.items[record].name;
    unsigned use = audit->coverage->name_uses[name];
    return audit->coverage->record_uses[record].binary == PK_NONE && !audit->names[name].is_stale &&
           !audit->names[name].collides &&
           (!(use & PK_NAME_IS_IN_BINARY) || (use & PK_NAME_IS_MAPPED));
}

/* Records keep the order in which they were first seen, so those of one input are adjacent. */
static void audit_runs(const struct audit *audit) {
    const struct pk_record *records = audit->counters->records.items;
    const pk_profile *profile = audit->coverage->profile;
    for (uint32_t id = 0; id < audit->counters->records.count;) {
        const char *origin = records[id].origin;
        uint64_t total = 0, most = 0;
        size_t count = 0, with_mapped_name = 0;
        struct pk_name busiest = {0};
        for (; id < audit->counters->records.count && records[id].origin == origin; id++) {
            uint64_t weight = is_from_other_binary(audit, id) ? weight_of(audit, id) : 0;
            total = pk_saturating_add(total, weight);
            count += weight > 0;
            with_mapped_name +=
                weight && (audit->coverage->name_uses[records[id].name] & PK_NAME_IS_MAPPED);
            if (weight > most)
                busiest = pk_name_of(&profile->names, records[id].name);
            most = PK_MAX(most, weight);
        }
        struct pk_coverage_problem problem = {
            PK_FAULT_RUN_WITHOUT_BINARY, origin ? origin : profile->meta.origin, &busiest, total};
        /* Such a function may be in a binary that was given, without its mapping. */
        if (count && with_mapped_name == count)
            report(audit, problem,
                   "%s, and the binaries map only another function of the same name; either a "
                   "program was not given, or its linker kept one mapping for two functions",
                   count == 1 ? "it ran" : "it is the busiest of several that ran");
        else if (count == 1)
            report(audit, problem, "it ran, and is in none of the binaries");
        else if (count)
            report(audit, problem,
                   "it is the busiest of %zu functions that ran and are in none of the binaries",
                   count);
    }
}

pk_error *pk_coverage_each_problem(const struct pk_coverage *coverage,
                                   pk_coverage_problem_visit *visit, void *arg) {
    const pk_profile *profile = coverage->profile;
    struct audit audit = {coverage, &profile->counters,
                          pk_allocate(profile->names.entries.count, sizeof *audit.names), visit,
                          arg};
    PK_TRY_ALLOC(audit.names);
    gather_statuses(&audit);
    for (size_t i = 0; i < coverage->mismatches.count; i++)
        audit_mismatch(&audit, &coverage->mismatches.items[i]);
    for (size_t i = 0; i < coverage->functions.count; i++)
        audit_function(&audit, &coverage->functions.items[i]);
    audit_runs(&audit);
    audit_binaries(&audit);
    free(audit.names);
    return NULL;
}
