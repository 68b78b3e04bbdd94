/* Repairing a tree. */
#include "convert/gcov/rekey.h"
#include "model/gcov/summaries.h"
#include "support/os/tree.h"
#include "validate/gcov/checks.h"

static pk_error *repair_files(const pk_validation *validation, pk_profile *profile) {
    struct pk_gcov *gcov = &profile->gcov;
    bool adds_summaries = pk_has_finding(validation, PK_RULE_GCDA_NO_SUMMARY);
    bool zeroes_ranks = pk_has_finding(validation, PK_RULE_GCDA_NEGATIVE_TIME);
    PK_EACH_GCOV_UNIT (unit, gcov) {
        if (adds_summaries && !pk_gcov_runs(&unit->object))
            unit->object.summary_count = 0;
        PK_EACH_GCOV_RECORD (record, unit) {
            struct pk_gcov_counters *time = &record->data.counters[PK_GCOV_TIME];
            if (zeroes_ranks && unit->release >= PK_GCC(8, 0) && time->count &&
                pk_gcov_value(time, 0) < 0)
                time->values[0] = 0;
        }
    }
    if (adds_summaries)
        PK_TRY(pk_gcov_estimate_summaries(&profile->arena, gcov->units.items, gcov->units.count));
    if (pk_has_finding(validation, PK_RULE_GCDA_SUM_MAX_LOW))
        pk_gcov_raise_sum_max(gcov);
    return NULL;
}

static void log_rekeying(const struct pk_gcov_match *match, const struct pk_gcov_rekeying *done,
                         struct pk_sink *log) {
    const struct pk_gcov *tree = &match->tree->gcov;
    uint64_t total = 0, lost = 0;
    size_t dropped = 0;
    for (size_t i = 0; i < tree->functions.count; i++) {
        uint64_t weight =
            pk_gcov_weight(match->tree, pk_gcov_record_at(tree, tree->functions.items[i]));
        bool is_dropped = !done->is_carried[i] && match->is_taken[tree->functions.items[i].unit];
        total = pk_saturating_add(total, weight);
        lost = pk_saturating_add(lost, is_dropped ? weight : 0);
        dropped += is_dropped;
    }
    PK_LOG(log, "carried %zu function%s; %zu of them and %zu call target%s got new keys",
           done->carried, pk_plural(done->carried), done->rekeyed, done->targets,
           pk_plural(done->targets));
    if (done->guessed)
        PK_LOG(log,
               "paired %zu static function%s by control flow and place alone; with the old .gcno "
               "files or program, names decide",
               done->guessed, pk_plural(done->guessed));
    if (dropped)
        PK_LOG(log,
               "left out %zu function%s that the build has changed or lacks, with %.2f%% of the "
               "counts",
               dropped, pk_plural(dropped), pk_percent(lost, total));
}

pk_error *pk_repair_gcda(const pk_validation *validation, pk_profile **profile,
                         struct pk_sink *log) {
    PK_TRY(repair_files(validation, *profile));
    if (!validation->gcda_build)
        return NULL;
    struct pk_gcov_match match;
    struct pk_gcov_rekeying done = {0};
    pk_profile *rekeyed = NULL;
    pk_error *error = pk_gcov_match(*profile, validation->gcda_build, &match);
    if (!error)
        error = pk_gcov_rekey(&match, &done, &rekeyed);
    if (!error && !done.carried)
        error = pk_error_advise(
            pk_error_new(PK_ERROR_IMPOSSIBLE,
                         "nothing was repaired, since no function can be carried to the build"),
            pk_has_finding(validation, PK_RULE_GCDA_VERSION)
                ? "between releases of gcc that takes the .gcno files of both builds"
                : "train again");
    if (!error)
        log_rekeying(&match, &done, log);
    free(done.is_carried);
    pk_gcov_match_release(&match);
    pk_profile_free(error ? rekeyed : *profile);
    *profile = error ? *profile : rekeyed;
    return error;
}

static bool lies_in(struct pk_arena *arena, const char *path, const char *directory) {
    const char *real = NULL;
    pk_error_free(pk_real_path(arena, path, &real));
    return real && strncmp(real, directory, strlen(directory)) == 0;
}

pk_error *pk_check_gcda_output(const pk_validation *validation, const char *path) {
    struct pk_arena arena = {0};
    const char *directory = NULL;
    bool has_input = false;
    pk_error *error = pk_real_path(&arena, path, &directory);
    if (!error && !(directory = pk_path_join(&arena, directory, "")))
        error = pk_error_no_memory();
    for (size_t i = 0; directory && !has_input && i < validation->paths.count; i++)
        has_input = lies_in(&arena, validation->paths.items[i], directory);
    pk_arena_release(&arena);
    return has_input ? pk_error_new(PK_ERROR_USAGE,
                                    "'%s' holds an input, and a repair never replaces one", path)
                     : error;
}
