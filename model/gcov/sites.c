#include "model/gcov/sites.h"

/* The counters of one site of a kind that lists no values. */
static unsigned site_size(unsigned kind) {
    static const unsigned sizes[PK_GCOV_KIND_COUNT] = {[PK_GCOV_INTERVAL] = 4,
                                                       [PK_GCOV_POW2] = 2,
                                                       [PK_GCOV_AVERAGE] = 2,
                                                       [PK_GCOV_CONDITIONS] = 2};
    return sizes[kind] ? sizes[kind] : 1;
}

static bool has_whole_lists(unsigned release, const struct pk_gcov_counters *counters) {
    if (counters->count && !counters->values)
        return false;
    if (release < PK_GCC(11, 0))
        return counters->count % (release < PK_GCC(10, 0) ? 3 : 9) == 0;
    size_t at = 0;
    while (at + 2 <= counters->count && (uint64_t)counters->values[at + 1] <= PK_GCOV_MAX_PAIRS)
        at += 2 + 2 * (size_t)counters->values[at + 1];
    return at == counters->count;
}

pk_error *pk_gcov_check_counters(unsigned release, unsigned kind,
                                 const struct pk_gcov_counters *counters) {
    if (kind >= pk_gcov_kind_count(release))
        return pk_error_new(PK_ERROR_VERSION, "counters of kind %u are not known for GCC %u", kind,
                            release / 100);
    if (release < PK_GCC(8, 0) || !pk_gcov_lists_values(kind) || has_whole_lists(release, counters))
        return NULL;
    return pk_error_new(PK_ERROR_MALFORMED, "the values of its %s counters overrun their record",
                        pk_gcov_kind_name(kind));
}

size_t pk_gcov_site_count(unsigned release, unsigned kind,
                          const struct pk_gcov_counters *counters) {
    if (release < PK_GCC(8, 0))
        return counters->count;
    if (!pk_gcov_lists_values(kind))
        return counters->count / site_size(kind);
    size_t count = 0, at = 0;
    for (struct pk_gcov_site site; pk_gcov_next_site(release, counters, &at, &site);)
        count++;
    return count;
}

bool pk_gcov_same_sites(unsigned kind, unsigned release_a, const struct pk_gcov_function *a,
                        unsigned release_b, const struct pk_gcov_function *b) {
    if (!pk_gcov_lists_values(kind))
        return a->counters[kind].count == b->counters[kind].count;
    return pk_gcov_site_count(release_a, kind, &a->counters[kind]) ==
           pk_gcov_site_count(release_b, kind, &b->counters[kind]);
}

static int64_t saturate(struct pk_gcov_sum *sum, bool negative) {
    sum->saturated = true;
    return negative ? -INT64_MAX : INT64_MAX;
}

static int64_t add(struct pk_gcov_sum *sum, int64_t a, int64_t b) {
    int64_t result;
    return __builtin_add_overflow(a, b, &result) ? saturate(sum, a < 0) : result;
}

static int64_t subtract(struct pk_gcov_sum *sum, int64_t a, int64_t b) {
    int64_t result;
    return __builtin_sub_overflow(a, b, &result) ? saturate(sum, a < 0) : result;
}

static int64_t weigh(struct pk_gcov_sum *sum, int64_t value) {
    int64_t result;
    return __builtin_mul_overflow(value, sum->weight, &result) ? saturate(sum, value < 0) : result;
}

static bool is_added(unsigned kind) {
    return kind <= PK_GCOV_POW2 || kind == PK_GCOV_AVERAGE;
}

static void scale_site(struct pk_gcov_sum *sum, struct pk_gcov_site site) {
    *site.total = weigh(sum, *site.total);
    for (size_t i = 0; i < site.pair_count; i++)
        site.pairs[2 * i + 1] = weigh(sum, site.pairs[2 * i + 1]);
}

void pk_gcov_scale_counters(struct pk_gcov_sum *sum, unsigned kind,
                            struct pk_gcov_counters *counters) {
    if (!counters->values || sum->weight == 1)
        return;
    for (size_t i = 0; is_added(kind) && i < counters->count; i++)
        counters->values[i] = weigh(sum, counters->values[i]);
    struct pk_gcov_site site;
    for (size_t at = 0;
         pk_gcov_lists_values(kind) && pk_gcov_next_site(sum->release, counters, &at, &site);)
        scale_site(sum, site);
}

/* The pair that has `value`, or NULL. `*smallest` receives the first pair with the least count. */
static int64_t *find_pair(struct pk_gcov_site site, int64_t value, int64_t **smallest) {
    *smallest = site.pairs;
    for (int64_t *pair = site.pairs; pair < site.pairs + 2 * site.pair_count; pair += 2) {
        if (pair[0] == value)
            return pair;
        if (pair[1] < (*smallest)[1])
            *smallest = pair;
    }
    return NULL;
}

/* Folds one older pair into the newer site. Gives whether it found the list full. */
static bool fold_pair(struct pk_gcov_sum *sum, struct pk_gcov_site *site, const int64_t *older) {
    int64_t *smallest, *same = find_pair(*site, older[0], &smallest), count = older[1];
    if (same) {
        same[1] = add(sum, same[1], count);
        return false;
    }
    bool grows = sum->release >= PK_GCC(11, 0), is_single = sum->release < PK_GCC(10, 0);
    if (grows && site->pair_count < PK_GCOV_MAX_PAIRS) {
        memcpy(site->pairs + 2 * site->pair_count++, older, 2 * sizeof *older);
        return false;
    }
    bool was_full = grows || (!is_single && smallest[1] > 0);
    if (grows)
        smallest[1] = subtract(sum, smallest[1], 1);
    if (smallest[1] < count) {
        smallest[0] = older[0];
        smallest[1] = is_single ? subtract(sum, count, smallest[1]) : count;
    } else if (!grows) {
        smallest[1] = subtract(sum, smallest[1], count);
    }
    return was_full;
}

static int64_t size_of_total(struct pk_gcov_sum *sum, int64_t total) {
    return total < 0 ? subtract(sum, 0, total) : total;
}

static void fold_site(struct pk_gcov_sum *sum, struct pk_gcov_site *site,
                      struct pk_gcov_site older) {
    bool has_mark = sum->release >= PK_GCC(10, 0), full = *site->total < 0 || *older.total < 0;
    bool skips_zeros = has_mark && sum->release < PK_GCC(11, 0);
    for (size_t i = 0; i < older.pair_count; i++)
        if (!skips_zeros || older.pairs[2 * i + 1])
            full |= fold_pair(sum, site, older.pairs + 2 * i);
    if (!has_mark) {
        *site->total = add(sum, *site->total, *older.total);
        return;
    }
    int64_t total = add(sum, size_of_total(sum, *site->total), size_of_total(sum, *older.total));
    *site->total = full ? -total : total;
}

/* Lists grow, so the sum is built in the scratch array. The record gets room to spare when it has
 * to move, which keeps memory in proportion to the result. */
static bool add_lists(struct pk_gcov_sum *sum, struct pk_gcov_counters *older,
                      const struct pk_gcov_counters *newer) {
    sum->scratch.count = 0;
    struct pk_gcov_site old_site, site;
    for (size_t old_at = 0, new_at = 0, start = 0;
         pk_gcov_next_site(sum->release, older, &old_at, &old_site) &&
         pk_gcov_next_site(sum->release, newer, &new_at, &site);
         start = new_at) {
        if (!PK_ARRAY_RESERVE(&sum->scratch, PK_GCOV_MAX_SITE))
            return false;
        struct pk_gcov_counters copy = {sum->scratch.items + sum->scratch.count,
                                        (uint32_t)(new_at - start)};
        memcpy(copy.values, newer->values + start, copy.count * sizeof *copy.values);
        pk_gcov_next_site(sum->release, &copy, &(size_t){0}, &site);
        size_t listed = site.pair_count;
        if (sum->weight != 1)
            scale_site(sum, site);
        fold_site(sum, &site, old_site);
        if (site.pair_count != listed)
            copy.values[1] = (int64_t)site.pair_count;
        sum->scratch.count += copy.count + 2 * (site.pair_count - listed);
    }
    size_t count = sum->scratch.count;
    if (count > PK_MAX(older->count, older->capacity)) {
        if (count > UINT32_MAX / 16)
            return false;
        older->capacity = (uint32_t)(count + count / 2);
        older->values = pk_arena_allocate(sum->arena, older->capacity, sizeof *older->values);
    }
    older->count = older->values ? (uint32_t)count : 0;
    return older->values && memcpy(older->values, sum->scratch.items, count * sizeof(int64_t));
}

bool pk_gcov_add_counters(struct pk_gcov_sum *sum, unsigned kind, struct pk_gcov_counters *older,
                          const struct pk_gcov_counters *newer) {
    if (!newer->values || !newer->count)
        return true;
    if (pk_gcov_lists_values(kind))
        return add_lists(sum, older, newer);
    if (!older->values &&
        !(older->values = pk_arena_zeroed(sum->arena, older->count, sizeof *older->values)))
        return false;
    int64_t *into = older->values;
    const int64_t *from = newer->values;
    if (is_added(kind)) {
        for (size_t i = 0; i < older->count; i++)
            into[i] = add(sum, into[i], weigh(sum, from[i]));
    } else if (kind == PK_GCOV_TIME) {
        for (size_t i = 0; i < older->count; i++)
            into[i] = from[i] && (!into[i] || from[i] < into[i]) ? from[i] : into[i];
    } else {
        for (size_t i = 0; i < older->count; i++)
            into[i] |= from[i];
    }
    return true;
}
