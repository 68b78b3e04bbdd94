/* Hot and cold are shares of the total, so a few outliers can push all other code below both. */
#include "model/summary.h"
#include "validate/checks/checks.h"

/* Below LEAST_HOT_REST the rest did no real work, and the outlier is simply the program's loop. */
enum { MOST_OUTLIERS = 4, LEAST_HOT_REST = 100, HALF = 500000 };

struct peak {
    uint64_t count;
    uint32_t record;
    pk_name_id name;
};

static void note_peak(uint32_t record, pk_name_id name, uint64_t count, void *arg) {
    struct peak *peaks = arg;
    size_t place = MOST_OUTLIERS + 1;
    for (; place && peaks[place - 1].count < count; place--)
        if (place <= MOST_OUTLIERS)
            peaks[place] = peaks[place - 1];
    if (place <= MOST_OUTLIERS)
        peaks[place] = (struct peak){count, record, name};
}

struct rest {
    struct pk_summary_builder builder;
    uint64_t limit;
};

static void add_to_rest(uint32_t record, pk_name_id name, uint64_t count, void *arg) {
    (void)record, (void)name;
    struct rest *rest = arg;
    if (count <= rest->limit)
        pk_summary_add(&rest->builder, count);
}

static pk_error *summarize_up_to(const pk_profile *profile, uint64_t limit,
                                 struct pk_summary *out) {
    struct rest rest = {.limit = limit};
    PK_TRY(pk_each_count(profile, add_to_rest, &rest));
    return pk_summary_finish(&rest.builder, out);
}

static void report(const struct pk_subject *subject, const struct peak *peaks, size_t outliers,
                   const struct pk_summary *rest) {
    uint64_t cold = pk_summary_threshold(&subject->summary, PK_COLD_CUTOFF);
    uint64_t cold_in_rest = pk_summary_threshold(rest, PK_COLD_CUTOFF);
    size_t warm = 0, turned = 0;
    for (size_t id = 0; id < subject->profile->names.entries.count; id++) {
        uint64_t max = subject->weights[id].max;
        warm += max > cold_in_rest;
        turned += max > cold_in_rest && max <= cold && max <= rest->max_count;
    }
    bool is_error = 2 * turned > warm;
    bool can_drop = is_error && subject->is_sum && (subject->profile->kinds & PK_COUNTERS);
    for (const struct peak *peak = peaks; peak < peaks + outliers; peak++) {
        pk_add_finding(
            subject,
            PK_FINDING(DOMINANT_COUNTER, .name = pk_subject_name(subject, peak->name),
                       .counts = peak->count, .severity = is_error ? PK_ERROR : PK_WARNING,
                       .repair = can_drop ? PK_DROP_RECORD : PK_NO_REPAIR, .record = peak->record),
            "a count of %" PRIu64 " raises the hot threshold from %" PRIu64 " to %" PRIu64
            ", and %zu of %zu functions turn cold",
            peak->count, pk_summary_threshold(rest, PK_HOT_CUTOFF),
            pk_summary_threshold(&subject->summary, PK_HOT_CUTOFF), turned, warm);
    }
}

static bool few_hold_half(const struct pk_summary *summary) {
    for (size_t i = 0; i < summary->cutoff_count; i++)
        if (summary->cutoffs[i].per_million == HALF)
            return summary->cutoffs[i].count <= MOST_OUTLIERS;
    return false;
}

pk_error *pk_check_dominance(const struct pk_subject *subject) {
    const struct pk_summary *summary = &subject->summary;
    if (summary->max_count > PK_PLAUSIBLE_COUNT || !few_hold_half(summary))
        return NULL;
    struct peak peaks[MOST_OUTLIERS + 1] = {0};
    PK_TRY(pk_each_count(subject->profile, note_peak, peaks));
    double factor = pk_threshold(subject, PK_DOMINANT_FACTOR);
    for (size_t outliers = 1; outliers <= MOST_OUTLIERS; outliers++) {
        uint64_t next = peaks[outliers].count, least = peaks[outliers - 1].count;
        if (least == next || (double)least < factor * (double)next)
            continue;
        struct pk_summary rest;
        PK_TRY(summarize_up_to(subject->profile, next, &rest));
        uint64_t hot = pk_summary_threshold(&rest, PK_HOT_CUTOFF);
        if (hot >= LEAST_HOT_REST &&
            (double)pk_summary_threshold(summary, PK_HOT_CUTOFF) >= factor * (double)hot) {
            report(subject, peaks, outliers, &rest);
            break;
        }
    }
    return NULL;
}
