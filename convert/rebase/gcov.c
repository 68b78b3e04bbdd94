/* Carrying a GCC tree. The old build's graphs are solved, and a function whose graph is the same
 * gets the counts of whichever arcs the new build counts. Nothing is estimated. */
#include "convert/gcov/rekey.h"
#include "convert/rebase/rebased.h"
#include "formats/gcov/build.h"

struct job {
    const struct pk_rebase_options *options;
    pk_profile *tree, *from, *onto;
    struct pk_gcov_match match;
    struct pk_gcov_rekeying done;
};

static pk_error *read_build(const char *path, pk_profile **build) {
    if (!path)
        return pk_error_new(PK_ERROR_USAGE,
                            "a GCC profile is carried between builds with .gcno files");
    PK_TRY(pk_gcov_read_build((struct pk_strings){&path, 1}, pk_read_one_file, build));
    PK_EACH_GCOV_UNIT (unit, &(*build)->gcov)
        PK_EACH_GCOV_RECORD (record, unit)
            if (record->graph)
                return NULL;
    return pk_error_advise(
        pk_error_in_file(pk_error_new(PK_ERROR_NEEDS_INPUT, "it has no .gcno files"), path),
        "build with -fprofile-generate -ftest-coverage, and name the directory of the objects");
}

/* The stamps need not agree, so that the old source can be built again for its .gcno files. */
static pk_error *take_graphs(pk_profile *tree, const pk_profile *build,
                             const struct pk_gcov_unit_match *unit, bool *fits) {
    struct pk_gcov_unit *trained = &tree->gcov.units.items[unit->trained - tree->gcov.units.items];
    size_t described = 0, functions = 0;
    PK_EACH_GCOV_RECORD (built, unit->built) {
        uint32_t partner = unit->partners[built - unit->built->records].record;
        struct pk_gcov_record *record = partner == PK_NONE ? NULL : &trained->records[partner];
        if (!record || trained->object.version != unit->built->object.version ||
            !pk_gcov_can_carry(pk_gcov_change_of(unit, record, built)))
            continue;
        described++;
        if (built->is_named)
            PK_TRY(pk_gcov_set_name(tree, record, pk_name_text(&build->names, built->name)));
        if (!record->graph && built->graph)
            PK_TRY_ALLOC(pk_gcov_set_graph(&tree->arena, record, built->graph));
    }
    PK_EACH_GCOV_RECORD (record, trained)
        functions++;
    *fits = described == functions;
    return NULL;
}

static pk_error *explain_by_old_build(struct job *job) {
    size_t known = 0;
    PK_TRY(pk_gcov_match(job->tree, job->from, &job->match));
    for (const struct pk_gcov_unit_match *unit = job->match.units;
         unit < job->match.units + job->match.count; unit++) {
        bool fits = true;
        if (unit->trained)
            PK_TRY(take_graphs(job->tree, job->from, unit, &fits));
        known += unit->trained != NULL;
        if (fits)
            continue;
        pk_error *error =
            pk_error_new(PK_ERROR_LOSSY, "it does not belong to %s, where its functions differ",
                         job->options->from);
        pk_error_advise(
            pk_error_in_file(error, unit->trained->origin),
            "name the build that was trained, or go on without the graphs of those functions");
        PK_TRY(pk_accept_loss(error, job->options->lossy, &job->options->listener));
    }
    pk_gcov_match_release(&job->match);
    if (!known)
        return pk_error_in_file(
            pk_error_new(PK_ERROR_INCOMPATIBLE,
                         "it does not belong to %s, which has none of its objects",
                         job->options->from),
            job->tree->meta.origin);
    PK_TRY(pk_gcov_settle(job->tree));
    return pk_profile_index_guids(job->tree, 1);
}

static pk_error *account(const struct job *job, pk_rebased *rebased) {
    const struct pk_gcov *tree = &job->tree->gcov;
    for (size_t i = 0; i < tree->functions.count; i++) {
        const struct pk_gcov_record *record = pk_gcov_record_at(tree, tree->functions.items[i]);
        struct pk_rebased_function function = {
            pk_name_text(&job->tree->names, record->name).data,
            .file = record->graph ? record->graph->file : NULL,
            .line = record->graph ? record->graph->first_line : 0,
            .outcome = job->done.is_carried[i] ? PK_CARRIED_EXACTLY
                       : record->graph || job->match.is_taken[tree->functions.items[i].unit]
                           ? PK_CARRIED_DROPPED
                           : PK_CARRIED_AS_IT_WAS};
        function.weights[function.outcome] = pk_gcov_weight(job->tree, record);
        PK_TRY(pk_rebased_add(rebased, function));
    }
    return NULL;
}

static pk_error *carry(struct job *job, const pk_profile *profile, pk_rebased *rebased) {
    PK_TRY(read_build(job->options->from, &job->from));
    PK_TRY(read_build(job->options->onto, &job->onto));
    PK_TRY(pk_profile_copy(profile, &job->tree));
    PK_TRY(explain_by_old_build(job));
    PK_TRY(pk_gcov_match(job->tree, job->onto, &job->match));
    PK_TRY(pk_gcov_rekey(&job->match, &job->done, &rebased->profile));
    return account(job, rebased);
}

pk_error *pk_rebase_gcov(const pk_profile *profile, const struct pk_rebase_options *options,
                         pk_rebased *rebased) {
    struct job job = {options};
    pk_error *error = carry(&job, profile, rebased);
    free(job.done.is_carried);
    pk_gcov_match_release(&job.match);
    pk_profile_free(job.tree);
    pk_profile_free(job.from);
    pk_profile_free(job.onto);
    return error;
}
