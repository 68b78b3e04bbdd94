/* Hot and cold are shares of the total, so a few outliers can push all other code below both. */
#include "model/summary.h"
#include "model/view.h"
#include "validate/checks/checks.h"

/* Below LEAST_HOT_REST the rest did no real work, and the outlier is simply the program's loop. */
enum { MOST_OUTLIERS = 4, LEAST_HOT_REST = 100, HALF = 500000 };

struct peak {
    uint64_t count;
    uint32_t record;
    pk_name_id name;
};

struct walk {
    uint32_t record;
    struct peak peaks[MOST_OUTLIERS + 1];
    uint64_t limit; /* of the counts that make up the rest */
    struct pk_summary_builder rest;
};

static void note_peak(const struct pk_item *item, void *arg) {
    struct walk *walk = arg;
    size_t place = MOST_OUTLIERS + 1;
    for (; place && walk->peaks[place - 1].count < item->count.whole; place--)
        if (place <= MOST_OUTLIERS)
            walk->peaks[place] = walk->peaks[place - 1];
    if (place <= MOST_OUTLIERS)
        walk->peaks[place] = (struct peak){item->count.whole, walk->record, item->frame};
}

static void add_to_rest(const struct pk_item *item, void *arg) {
    struct walk *walk = arg;
    if (item->count.whole <= walk->limit)
        pk_summary_add(&walk->rest, item->count.whole);
}

/* Visits the counts that the summary is made of. */
static pk_error *each_count(const pk_profile *profile,
                            void (*visit)(const struct pk_item *, void *), struct walk *walk) {
    struct pk_view view;
    PK_TRY(pk_view_open(profile, false, &view));
    for (; walk->record < view.record_count; walk->record++)
        view.kind->each_item(&view, walk->record, &(struct pk_item_walk){visit, walk, true});
    pk_view_release(&view);
    return NULL;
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
    struct walk all = {0};
    PK_TRY(each_count(subject->profile, note_peak, &all));
    const struct peak *peaks = all.peaks;
    double factor = pk_threshold(subject, PK_DOMINANT_FACTOR);
    for (size_t outliers = 1; outliers <= MOST_OUTLIERS; outliers++) {
        uint64_t next = peaks[outliers].count, least = peaks[outliers - 1].count;
        if (least == next || (double)least < factor * (double)next)
            continue;
        struct pk_summary rest;
        struct walk below = {.limit = next};
        PK_TRY(each_count(subject->profile, add_to_rest, &below));
        PK_TRY(pk_summary_finish(&below.rest, &rest));
        uint64_t hot = pk_summary_threshold(&rest, PK_HOT_CUTOFF);
        if (hot >= LEAST_HOT_REST &&
            (double)pk_summary_threshold(summary, PK_HOT_CUTOFF) >= factor * (double)hot) {
            report(subject, peaks, outliers, &rest);
            break;
        }
    }
    return NULL;
}
