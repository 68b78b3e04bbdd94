#include "model/summary.h"

static const uint64_t usual_cutoffs[] = {10000,  100000, 200000, 300000, 400000, 500000,
                                         600000, 700000, 800000, 900000, 950000, 990000,
                                         999000, 999900, 999990, 999999};

/* Only the counts near a cutoff need to be in order. So the large ones are grouped by their leading
 * bits, and a group is sorted only if a cutoff falls inside it. */
enum { MANTISSA_BITS = 5, GROUPS = 64 << MANTISSA_BITS };

struct group {
    size_t start;
    size_t count;
    uint64_t sum; /* saturates */
};

/* Takes counts from the largest down and notes each cutoff as it is reached. */
struct walk {
    struct pk_summary *summary;
    size_t next;
    uint64_t sum, seen, last;
};

static size_t group_of(uint64_t count) {
    int top = 63 - __builtin_clzll(count);
    return (size_t)top << MANTISSA_BITS |
           (count >> (top - MANTISSA_BITS) & ((1U << MANTISSA_BITS) - 1));
}

static uint64_t next_target(const struct walk *walk) {
    const struct pk_summary *summary = walk->summary;
    uint64_t share = summary->cutoffs[walk->next].per_million;
    return summary->total / 1000000 * share + summary->total % 1000000 * share / 1000000;
}

static bool finished(const struct walk *walk) {
    return walk->next == walk->summary->cutoff_count;
}

static void note_cutoff(struct walk *walk) {
    walk->summary->cutoffs[walk->next].min_count = walk->last;
    walk->summary->cutoffs[walk->next++].count = walk->seen;
}

static void take(struct walk *walk, uint64_t count, uint64_t frequency) {
    walk->last = count;
    walk->sum += count * frequency;
    walk->seen += frequency;
    while (!finished(walk) && walk->sum >= next_target(walk))
        note_cutoff(walk);
}

static bool take_sorted(struct walk *walk, const uint64_t *counts, size_t size) {
    struct pk_keyed *items = pk_allocate(size, sizeof *items);
    for (size_t i = 0; items && i < size; i++)
        items[i] = (struct pk_keyed){.key = ~counts[i]};
    bool sound = items && pk_sort_keyed(items, size);
    for (size_t start = 0, end = 1; sound && start < size; start = end++) {
        while (end < size && items[end].key == items[start].key)
            end++;
        take(walk, ~items[start].key, end - start);
    }
    free(items);
    return sound;
}

static bool take_large(struct walk *walk, const uint64_t *counts, size_t size) {
    struct group *groups = pk_allocate_zeroed(GROUPS, sizeof *groups);
    uint64_t *grouped = pk_allocate(size, sizeof *grouped);
    bool sound = groups && grouped;
    for (size_t i = 0; sound && i < size; i++) {
        struct group *group = &groups[group_of(counts[i])];
        group->count++;
        group->sum = pk_saturating_add(group->sum, counts[i]);
    }
    for (size_t i = 0, end = 0; sound && i < GROUPS; i++)
        groups[i].start = end += groups[i].count;
    for (size_t i = 0; sound && i < size; i++)
        grouped[--groups[group_of(counts[i])].start] = counts[i];
    for (size_t i = GROUPS, left = size; sound && left && !finished(walk);
         left -= groups[i].count) {
        const struct group *group = &groups[--i];
        if (left > group->count && pk_saturating_add(walk->sum, group->sum) < next_target(walk)) {
            walk->sum += group->sum;
            walk->seen += group->count;
        } else {
            sound = take_sorted(walk, grouped + group->start, group->count);
        }
    }
    free(groups);
    free(grouped);
    return sound;
}

static void add_totals(const struct pk_summary_builder *builder, struct pk_summary *summary) {
    summary->counts += builder->large.count;
    for (uint64_t count = 0; count < PK_SMALL_COUNTS; count++) {
        summary->counts += builder->small[count];
        summary->total += count * builder->small[count];
        if (builder->small[count])
            summary->max_count = count;
    }
    for (size_t i = 0; i < builder->large.count; i++) {
        summary->total += builder->large.items[i];
        summary->max_count = PK_MAX(summary->max_count, builder->large.items[i]);
    }
}

void pk_summary_absorb(struct pk_summary_builder *builder, struct pk_summary_builder *other) {
    struct pk_summary *sum = &builder->summary;
    const struct pk_summary *part = &other->summary;
    sum->functions += part->functions;
    sum->counts += part->counts;
    sum->total += part->total;
    sum->max_count = PK_MAX(sum->max_count, part->max_count);
    sum->max_function_count = PK_MAX(sum->max_function_count, part->max_function_count);
    sum->max_internal_count = PK_MAX(sum->max_internal_count, part->max_internal_count);
    for (size_t count = 0; count < PK_SMALL_COUNTS; count++)
        builder->small[count] += other->small[count];
    builder->out_of_memory |=
        other->out_of_memory || !PK_ARRAY_RESERVE(&builder->large, other->large.count);
    for (size_t i = 0; !builder->out_of_memory && i < other->large.count; i++)
        builder->large.items[builder->large.count++] = other->large.items[i];
    PK_ARRAY_FREE(&other->large);
}

pk_error *pk_summary_finish_at(struct pk_summary_builder *builder, const uint64_t *per_million,
                               size_t cutoff_count, struct pk_summary *out) {
    *out = builder->summary;
    add_totals(builder, out);
    out->cutoff_count = builder->without_cutoffs ? 0
                        : per_million            ? PK_MIN(cutoff_count, PK_MAX_CUTOFFS)
                                                 : PK_COUNT_OF(usual_cutoffs);
    for (size_t i = 0; i < out->cutoff_count; i++)
        out->cutoffs[i].per_million = per_million ? per_million[i] : usual_cutoffs[i];
    struct walk walk = {.summary = out};
    take(&walk, 0, 0);
    bool sound =
        !builder->out_of_memory &&
        (!builder->large.count || take_large(&walk, builder->large.items, builder->large.count));
    for (uint64_t count = PK_SMALL_COUNTS; count-- > 0;)
        if (builder->small[count])
            take(&walk, count, builder->small[count]);
    while (!finished(&walk))
        note_cutoff(&walk);
    PK_ARRAY_FREE(&builder->large);
    return sound ? NULL : pk_error_no_memory();
}

uint64_t pk_summary_threshold(const struct pk_summary *summary, uint64_t per_million) {
    for (size_t i = 0; i < summary->cutoff_count; i++)
        if (summary->cutoffs[i].per_million >= per_million)
            return summary->cutoffs[i].min_count;
    return 0;
}
