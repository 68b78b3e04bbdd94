/* The overlap of two sample profiles. Only body counts take part. */
#include "model/amount.h"
#include "report/overlap/hotness.h"
#include "support/options.h"

#include <math.h>

/* Sums of shares drift; this is below the last digit that anyone prints. */
#define DRIFT 0.000005

enum presence { IN_BASE = 1, IN_TEST = 2, IN_BOTH = IN_BASE | IN_TEST };

struct side {
    const pk_profile *profile;
    uint64_t hot;                   /* the least hot count */
    struct pk_block_totals *totals; /* for each record */
    uint64_t sum;
};

struct comparison {
    struct side base, test;
    struct pk_overlap_options options;
    struct pk_sample_overlap *result;
    uint32_t *names;    /* for each name of the test profile, its id in the base, or PK_NONE */
    uint32_t *contexts; /* likewise */
    bool *matched;      /* for each record of the base */
    /* Of the two records being compared: */
    uint64_t base_sum, test_sum;
    struct pk_tally samples;
    double distance;
};

static void count(struct pk_tally *tally, enum presence presence, uint64_t base, uint64_t test) {
    tally->base = pk_saturating_add(tally->base, base);
    tally->test = pk_saturating_add(tally->test, test);
    tally->both = pk_saturating_add(tally->both, PK_MIN(base, test));
    tally->either = pk_saturating_add(tally->either, PK_MAX(base, test));
    if (presence == IN_BASE)
        tally->base_only = pk_saturating_add(tally->base_only, base);
    if (presence == IN_TEST)
        tally->test_only = pk_saturating_add(tally->test_only, test);
}

static void count_where(struct pk_tally *tally, bool in_base, bool in_test, uint64_t amount) {
    if (in_base || in_test)
        count(tally, (in_base ? IN_BASE : 0) | (in_test ? IN_TEST : 0), in_base ? amount : 0,
              in_test ? amount : 0);
}

/* `blocks` is how many hot blocks the amounts stand for, if they are hot. */
static void add_amounts(struct comparison *comparison, enum presence presence, uint64_t base,
                        uint64_t test, uint64_t blocks) {
    count(&comparison->samples, presence, base, test);
    count(&comparison->result->samples, presence, base, test);
    count_where(&comparison->result->hot_blocks, base >= comparison->base.hot,
                test >= comparison->test.hot, blocks);
    comparison->distance += fabs(pk_count_share(base, comparison->base_sum) -
                                 pk_count_share(test, comparison->test_sum));
}

static void add_lone_tree(struct comparison *comparison, enum presence presence,
                          struct pk_block_totals totals) {
    add_amounts(comparison, presence, presence == IN_BASE ? totals.sum : 0,
                presence == IN_TEST ? totals.sum : 0, totals.hot);
}

/* The first body cell from `*at` on, or NULL. */
static const struct pk_sample_cell *next_body(const struct pk_sample_node *node, size_t *at) {
    while (*at < node->cell_count && node->cells[*at].kind != PK_CELL_BODY)
        ++*at;
    return *at < node->cell_count ? &node->cells[*at] : NULL;
}

static void compare_bodies(struct comparison *comparison, const struct pk_sample_node *base_node,
                           const struct pk_sample_node *test_node) {
    for (size_t b = 0, t = 0;;) {
        const struct pk_sample_cell *base = next_body(base_node, &b);
        const struct pk_sample_cell *test = next_body(test_node, &t);
        if (!base && !test)
            return;
        bool in_base = base && (!test || base->place <= test->place);
        bool in_test = test && (!base || test->place <= base->place);
        add_amounts(comparison, (in_base ? IN_BASE : 0) | (in_test ? IN_TEST : 0),
                    in_base ? base->count : 0, in_test ? test->count : 0, 1);
        b += in_base;
        t += in_test;
    }
}

/* Which comes first in a preorder walk of both trees, given that their parents are matched. */
static int compare_nodes(const struct comparison *comparison, const struct pk_sample_node *base,
                         const struct pk_sample_node *test) {
    if (base->depth != test->depth)
        return PK_COMPARE(test->depth, base->depth);
    if (base->place != test->place)
        return PK_COMPARE(base->place, test->place);
    if (base->name == comparison->names[test->name])
        return 0;
    const struct pk_names *ours = &comparison->base.profile->names;
    const struct pk_names *theirs = &comparison->test.profile->names;
    if (comparison->base.profile->samples.flags & PK_SAMPLE_MD5)
        return PK_COMPARE(pk_name_guid(ours, base->name), pk_name_guid(theirs, test->name));
    return pk_span_compare(pk_name_text(ours, base->name), pk_name_text(theirs, test->name));
}

static void compare_trees(struct comparison *comparison, const struct pk_sample_node *base,
                          const struct pk_sample_node *test) {
    const struct pk_sample_node *base_end = base + base->size, *test_end = test + test->size;
    while (base < base_end || test < test_end) {
        int order = base == base_end   ? 1
                    : test == test_end ? -1
                                       : compare_nodes(comparison, base, test);
        if (order < 0) {
            add_lone_tree(comparison, IN_BASE, pk_block_totals_of(base, comparison->base.hot));
            base += base->size;
        } else if (order > 0) {
            add_lone_tree(comparison, IN_TEST, pk_block_totals_of(test, comparison->test.hot));
            test += test->size;
        } else {
            compare_bodies(comparison, base++, test++);
        }
    }
}

static bool is_hot(const struct side *side, uint32_t record) {
    return record != PK_NONE && side->totals[record].max >= side->hot;
}

/* One of the two may be PK_NONE. Gives their similarity. */
static double compare_records(struct comparison *comparison, uint32_t base, uint32_t test) {
    struct pk_sample_overlap *result = comparison->result;
    count_where(&result->functions, base != PK_NONE, test != PK_NONE, 1);
    count_where(&result->hot_functions, is_hot(&comparison->base, base),
                is_hot(&comparison->test, test), 1);
    comparison->samples = (struct pk_tally){0};
    if (base == PK_NONE || test == PK_NONE) {
        add_lone_tree(comparison, base == PK_NONE ? IN_TEST : IN_BASE,
                      base == PK_NONE ? comparison->test.totals[test]
                                      : comparison->base.totals[base]);
        return 0;
    }
    comparison->matched[base] = true;
    comparison->base_sum = comparison->base.totals[base].sum;
    comparison->test_sum = comparison->test.totals[test].sum;
    comparison->distance = 0;
    compare_trees(comparison, comparison->base.profile->samples.records.items[base].nodes,
                  comparison->test.profile->samples.records.items[test].nodes);
    double inner = 1 - comparison->distance / 2;
    double base_weight = pk_count_share(comparison->base_sum, comparison->base.sum);
    double test_weight = pk_count_share(comparison->test_sum, comparison->test.sum);
    double similarity = inner < DRIFT ? 0 : inner * (1 - fabs(base_weight - test_weight));
    result->similarity += similarity * (base_weight + test_weight) / 2;
    return similarity;
}

static void match_keys(struct comparison *comparison) {
    const pk_profile *base = comparison->base.profile, *test = comparison->test.profile;
    for (pk_name_id id = 0; id < test->names.entries.count; id++)
        comparison->names[id] =
            (base->samples.flags & PK_SAMPLE_MD5)
                ? pk_names_find_guid(&base->names, pk_name_guid(&test->names, id))
                : pk_names_find(&base->names, pk_name_text(&test->names, id));
    pk_sample_contexts_find_all(&base->samples, &test->samples, comparison->names,
                                comparison->contexts);
}

static void compare_profiles(struct comparison *comparison) {
    const struct pk_samples *base = &comparison->base.profile->samples;
    const struct pk_samples *test = &comparison->test.profile->samples;
    match_keys(comparison);
    for (uint32_t id = 0; id < test->records.count; id++) {
        uint32_t context = comparison->contexts[test->records.items[id].context];
        uint32_t match = context == PK_NONE ? PK_NONE : base->contexts.items[context].record;
        double similarity = compare_records(comparison, match, id);
        struct pk_sample_pair pair = {id, match != PK_NONE, comparison->test.totals[id].max,
                                      similarity, comparison->samples};
        if (comparison->options.visit_samples)
            comparison->options.visit_samples(&pair, comparison->options.arg);
    }
    for (uint32_t id = 0; id < base->records.count; id++)
        if (!comparison->matched[id])
            compare_records(comparison, id, PK_NONE);
    if (fabs(comparison->result->similarity - 1) < DRIFT)
        comparison->result->similarity = 1;
}

static pk_error *measure(struct side *side, struct pk_hot_choice hot, struct pk_arena *arena) {
    const struct pk_samples *samples = &side->profile->samples;
    struct pk_summary summary;
    PK_TRY(pk_summary_as_read(side->profile, &summary));
    side->hot = pk_hot_threshold(&summary, hot);
    side->totals = pk_arena_allocate(arena, samples->records.count, sizeof *side->totals);
    PK_TRY_ALLOC(side->totals);
    for (size_t id = 0; id < samples->records.count; id++) {
        side->totals[id] = pk_block_totals_of(samples->records.items[id].nodes, side->hot);
        side->sum = pk_saturating_add(side->sum, side->totals[id].sum);
    }
    return NULL;
}

/* Inlinees are walked side by side, so both profiles must order them alike. */
static pk_error *order_alike(struct comparison *comparison, pk_profile **copy) {
    bool base_is_md5 = comparison->base.profile->samples.flags & PK_SAMPLE_MD5;
    if (base_is_md5 == !!(comparison->test.profile->samples.flags & PK_SAMPLE_MD5))
        return NULL;
    struct side *spelled = base_is_md5 ? &comparison->test : &comparison->base;
    PK_TRY(pk_profile_copy(spelled->profile, copy));
    spelled->profile = *copy;
    return pk_samples_use_md5(*copy);
}

static pk_error *run(struct comparison *comparison, struct pk_arena *arena, pk_profile **copy) {
    PK_TRY(order_alike(comparison, copy));
    PK_TRY(measure(&comparison->base, comparison->options.hot, arena));
    PK_TRY(measure(&comparison->test, comparison->options.hot, arena));
    const pk_profile *base = comparison->base.profile, *test = comparison->test.profile;
    comparison->names = pk_arena_allocate(arena, test->names.entries.count, sizeof(uint32_t));
    comparison->contexts = pk_arena_allocate(arena, test->samples.contexts.count, sizeof(uint32_t));
    comparison->matched = pk_arena_zeroed(arena, base->samples.records.count, sizeof(bool));
    PK_TRY_ALLOC(comparison->names && comparison->contexts && comparison->matched);
    compare_profiles(comparison);
    return NULL;
}

pk_error *pk_overlap_samples(const pk_profile *base, const pk_profile *test,
                             const struct pk_overlap_options *options,
                             struct pk_sample_overlap *out) {
    *out = (struct pk_sample_overlap){0};
    unsigned differing = base->samples.flags ^ test->samples.flags;
    if (differing & (PK_SAMPLE_PROBES | PK_SAMPLE_CONTEXTS)) {
        const char *kind = (differing & PK_SAMPLE_PROBES) ? "probe-based" : "CS";
        return pk_error_advise(pk_error_new(PK_ERROR_INCOMPATIBLE,
                                            "cannot compare %s profile with non-%s profile", kind,
                                            kind),
                               (differing & PK_SAMPLE_PROBES)
                                   ? "probes and lines number a function's blocks differently"
                                   : "first nest or flatten the one that has contexts");
    }
    struct comparison comparison = {{base}, {test}, .result = out};
    PK_TRY(PK_TAKE_OPTIONS(&comparison.options, options));
    struct pk_arena arena = {0};
    pk_profile *copy = NULL;
    pk_error *error = run(&comparison, &arena, &copy);
    pk_profile_free(copy);
    pk_arena_release(&arena);
    return error;
}
