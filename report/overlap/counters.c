/* The overlap of two instrumentation profiles. */
#include "model/profile.h"
#include "report/overlap/value_order.h"
#include "support/options.h"
#include <profkit/overlap.h>

struct comparison {
    const pk_profile *base, *test;
    struct pk_overlap_options options;
    struct pk_counter_overlap *result;
    bool *in_base; /* for each name of the base: it has a record */
    uint32_t guess;
};

struct sums {
    double edges;
    double values[PK_VALUE_KIND_COUNT];
    uint64_t max;
};

static bool takes_part(const struct comparison *comparison, const pk_profile *profile,
                       const struct pk_record_data *data) {
    return !(profile->counters.flags & PK_IR_LEVEL) ||
           !!(data->hash & PK_CS_HASH_BIT) == comparison->options.context_sensitive;
}

/* A pseudo count marks a function and counts nothing. */
static struct sums sums_of(const struct pk_record_data *data) {
    struct sums sums = {0};
    if (pk_record_is_pseudo(data))
        return sums;
    struct pk_wide total = {0};
    for (size_t i = 0; i < data->counter_count; i++) {
        total = pk_wide_add(total, (struct pk_wide){data->counts[i]});
        sums.max = PK_MAX(sums.max, data->counts[i]);
    }
    sums.edges = (double)total.high * 0x1p64 + (double)total.low;
    const struct pk_site *site = data->sites;
    for (unsigned kind = 0; site && kind < PK_VALUE_KIND_COUNT; kind++)
        for (size_t left = data->site_counts[kind]; left; left--, site++)
            for (size_t i = 0; i < site->count; i++)
                sums.values[kind] += (double)site->values[i].count;
    return sums;
}

static bool counts_nothing(const struct pk_record_data *data) {
    size_t zeros = 0;
    while (zeros < data->counter_count && !data->counts[zeros])
        zeros++;
    return zeros == data->counter_count || pk_record_is_pseudo(data);
}

static struct sums sums_of_profile(const struct comparison *comparison, const pk_profile *profile) {
    struct sums total = {0};
    for (size_t id = 0; id < profile->counters.records.count; id++) {
        const struct pk_record_data *data = &profile->counters.records.items[id].data;
        if (!takes_part(comparison, profile, data))
            continue;
        struct sums sums = sums_of(data);
        total.edges += sums.edges;
        for (unsigned kind = 0; kind < PK_VALUE_KIND_COUNT; kind++)
            total.values[kind] += sums.values[kind];
    }
    return total;
}

static struct pk_counter_shares shares_of(struct sums base, struct sums test) {
    struct pk_counter_shares shares = {.edges = {base.edges, test.edges}};
    for (unsigned kind = 0; kind < PK_VALUE_KIND_COUNT; kind++)
        shares.values[kind] = (struct pk_count_shares){base.values[kind], test.values[kind]};
    return shares;
}

static double common_share(const struct pk_count_shares *shares, uint64_t base, uint64_t test) {
    if (!base || !test)
        return 0;
    double of_base = (double)base / shares->base_sum, of_test = (double)test / shares->test_sum;
    return PK_MIN(of_base, of_test);
}

static void compare_sites(const struct pk_site *base_site, const struct pk_site *test_site,
                          struct pk_count_shares *shares) {
    struct pk_value base[PK_MAX_SITE_VALUES], test[PK_MAX_SITE_VALUES];
    size_t base_count = pk_site_by_value(base_site, base);
    size_t test_count = pk_site_by_value(test_site, test);
    double common = 0;
    for (size_t b = 0, t = 0; b < base_count && t < test_count;) {
        int order = PK_COMPARE(base[b].value, test[t].value);
        if (!order)
            common += common_share(shares, base[b].count, test[t].count);
        b += order <= 0;
        t += order >= 0;
    }
    shares->common += common;
}

static void compare_records(const struct pk_record_data *base, const struct pk_record_data *test,
                            struct pk_counter_shares *shares) {
    if (pk_record_is_pseudo(base))
        return;
    double common = 0;
    for (size_t i = 0; i < test->counter_count; i++)
        common += common_share(&shares->edges, base->counts[i], test->counts[i]);
    shares->edges.common += common;
    for (size_t kind = 0, site = 0; test->sites && kind < PK_VALUE_KIND_COUNT; kind++)
        for (size_t left = test->site_counts[kind]; left; left--, site++)
            compare_sites(&base->sites[site], &test->sites[site], &shares->values[kind]);
}

static void add_unmatched_share(struct pk_count_shares *shares, double sum, bool known_name) {
    if (sum > 0)
        *(known_name ? &shares->mismatched : &shares->test_only) += sum / shares->test_sum;
}

static void add_unmatched(struct pk_counter_overlap *result, struct sums sums, bool known_name) {
    ++*(known_name ? &result->mismatched : &result->test_only);
    add_unmatched_share(&result->shares.edges, sums.edges, known_name);
    for (unsigned kind = 0; kind < PK_VALUE_KIND_COUNT; kind++)
        add_unmatched_share(&result->shares.values[kind], sums.values[kind], known_name);
}

/* The first record of the base with the name and hash of `record`, or PK_NONE. Profiles of one
 * program list their records alike, so the one after the last match is tried before any look-up. */
static uint32_t find_match(struct comparison *comparison, const struct pk_record *record,
                           bool *known_name) {
    const pk_profile *base = comparison->base;
    struct pk_span text = pk_name_text(&comparison->test->names, record->name);
    uint32_t match = comparison->guess;
    *known_name = true;
    if (match >= base->counters.records.count ||
        base->counters.records.items[match].data.hash != record->data.hash ||
        !pk_span_equal(pk_name_text(&base->names, base->counters.records.items[match].name),
                       text)) {
        pk_name_id name = pk_names_find(&base->names, text);
        *known_name = name != PK_NONE && comparison->in_base[name];
        match = *known_name ? pk_counters_find(&base->counters, name, record->data.hash) : PK_NONE;
    }
    if (match == PK_NONE)
        return PK_NONE;
    comparison->guess = match + 1;
    return pk_counters_first_with_key(&base->counters, match);
}

static void add_record(struct comparison *comparison, size_t id) {
    const struct pk_record *record = &comparison->test->counters.records.items[id];
    const struct pk_record_data *test = &record->data;
    bool known_name;
    uint32_t match = find_match(comparison, record, &known_name);
    if (known_name && counts_nothing(test)) {
        comparison->result->matched++;
        return;
    }
    const struct pk_counters *counters = &comparison->base->counters;
    const struct pk_record_data *base =
        match == PK_NONE ? NULL : &counters->records.items[match].data;
    if (!base || base->counter_count != test->counter_count ||
        memcmp(base->site_counts, test->site_counts, PK_VALUE_KIND_COUNT * sizeof(uint32_t)) != 0) {
        add_unmatched(comparison->result, sums_of(test), known_name);
        return;
    }
    comparison->result->matched++;
    compare_records(base, test, &comparison->result->shares);
    if (comparison->options.visit_counters) {
        struct sums sums = sums_of(test);
        struct pk_counter_pair pair = {match, id, sums.max, shares_of(sums_of(base), sums)};
        compare_records(base, test, &pair.shares);
        comparison->options.visit_counters(&pair, comparison->options.arg);
    }
}

pk_error *pk_overlap_counters(const pk_profile *base, const pk_profile *test,
                              const struct pk_overlap_options *options,
                              struct pk_counter_overlap *out) {
    struct comparison comparison = {base, test, .result = out};
    PK_TRY(PK_TAKE_OPTIONS(&comparison.options, options));
    *out = (struct pk_counter_overlap){.shares = shares_of(sums_of_profile(&comparison, base),
                                                           sums_of_profile(&comparison, test))};
    PK_TRY_ALLOC(comparison.in_base = pk_allocate_zeroed(base->names.entries.count, sizeof(bool)));
    for (size_t id = 0; id < base->counters.records.count; id++)
        comparison.in_base[base->counters.records.items[id].name] = true;
    for (size_t id = 0; id < test->counters.records.count; id++)
        if (takes_part(&comparison, test, &test->counters.records.items[id].data))
            add_record(&comparison, id);
    free(comparison.in_base);
    return NULL;
}
