#include "model/gcov/summaries.h"

uint64_t pk_gcov_largest_arc(const struct pk_gcov_unit *unit) {
    struct pk_weight weight = {0};
    PK_EACH_GCOV_RECORD (record, unit)
        pk_weight_add(&weight, pk_gcov_weigh_arcs(&record->data.counters[PK_GCOV_ARCS]));
    return weight.max;
}

uint64_t pk_gcov_runs(const struct pk_gcov_object *object) {
    uint64_t runs = 0;
    for (size_t i = 0; i < object->summary_count; i++)
        runs += object->summaries[i].runs;
    return runs;
}

uint64_t pk_gcov_sum_max(const struct pk_gcov_object *object) {
    uint64_t sum = 0;
    for (size_t i = 0; i < object->summary_count; i++)
        sum = pk_saturating_add(sum, object->summaries[i].sum_max);
    return sum;
}

uint64_t pk_gcov_sum_max_limit(const struct pk_gcov_summary *summary) {
    return summary->form == PK_GCOV_OBJECT_SUMMARY ? UINT32_MAX : INT64_MAX;
}

static uint64_t add_up_to(uint64_t limit, uint64_t older, uint64_t newer, uint64_t weight) {
    uint64_t sum = pk_saturating_add(older, pk_saturating_multiply(newer, weight));
    return PK_MIN(sum, limit);
}

/* A histogram has four buckets for each power of two. `histogram` has all of them. */
static void add_to_histogram(struct pk_gcov_bucket *histogram, struct pk_gcov_bucket added) {
    unsigned log = 63U - (unsigned)__builtin_clzll(added.min | 1);
    uint32_t index =
        (uint32_t)(log < 2 ? added.min : (log - 1) * 4ULL + (added.min >> (log - 2) & 3));
    struct pk_gcov_bucket *bucket = &histogram[index];
    bucket->index = index;
    bucket->min = bucket->counters ? PK_MIN(bucket->min, added.min) : added.min;
    bucket->counters = (uint32_t)add_up_to(UINT32_MAX, bucket->counters, added.counters, 1);
    bucket->sum = add_up_to(INT64_MAX, bucket->sum, added.sum, 1);
}

static pk_error *store_histogram(struct pk_arena *arena, struct pk_gcov_summary *summary,
                                 struct pk_gcov_bucket *histogram) {
    size_t count = 0;
    for (size_t i = 0; i < PK_GCOV_BUCKETS; i++)
        if (histogram[i].counters)
            histogram[count++] = histogram[i];
    if (count > PK_MAX(summary->bucket_count, summary->bucket_capacity)) {
        summary->bucket_capacity = count + count / 2;
        PK_TRY_ALLOC(summary->buckets =
                         pk_arena_allocate(arena, summary->bucket_capacity, sizeof *histogram));
    }
    if (count)
        memcpy(summary->buckets, histogram, count * sizeof *histogram);
    summary->bucket_count = count;
    return NULL;
}

/* Hands out the counters of a histogram, the largest first. */
struct ranking {
    const struct pk_gcov_summary *summary;
    size_t buckets_left;
    struct pk_gcov_bucket rest;
};

static uint32_t next_rank(struct ranking *ranking) {
    while (!ranking->rest.counters && ranking->buckets_left)
        ranking->rest = ranking->summary->buckets[--ranking->buckets_left];
    return ranking->rest.counters;
}

static struct pk_gcov_bucket take_rank(struct ranking *ranking, uint32_t counters) {
    struct pk_gcov_bucket *rest = &ranking->rest;
    if (!rest->counters)
        return (struct pk_gcov_bucket){0};
    uint64_t share = rest->sum / rest->counters * counters +
                     rest->sum % rest->counters * counters / rest->counters;
    rest->sum -= share;
    rest->counters -= counters;
    return (struct pk_gcov_bucket){.min = rest->min, .sum = share};
}

/* A histogram does not say which counter is which, so counters of equal rank are added. */
static pk_error *add_histogram(struct pk_arena *arena, struct pk_gcov_summary *older,
                               const struct pk_gcov_summary *newer, uint64_t weight) {
    struct pk_gcov_bucket histogram[PK_GCOV_BUCKETS] = {0};
    struct ranking a = {older, older->bucket_count}, b = {newer, newer->bucket_count};
    for (;;) {
        uint32_t in_a = next_rank(&a), in_b = next_rank(&b);
        uint32_t counters = in_a && in_b ? PK_MIN(in_a, in_b) : in_a | in_b;
        if (!counters)
            return store_histogram(arena, older, histogram);
        struct pk_gcov_bucket x = take_rank(&a, counters), y = take_rank(&b, counters);
        add_to_histogram(histogram, (struct pk_gcov_bucket){
                                        0, counters, add_up_to(INT64_MAX, x.min, y.min, weight),
                                        add_up_to(INT64_MAX, x.sum, y.sum, weight)});
    }
}

/* An empty summary for the program of `like`, if the object has none yet; NULL without memory. */
static struct pk_gcov_summary *summary_for(struct pk_arena *arena, struct pk_gcov_object *object,
                                           const struct pk_gcov_summary *like) {
    size_t count = object->summary_count;
    for (size_t i = 0; i < count; i++)
        if (object->summaries[i].form == like->form &&
            object->summaries[i].checksum == like->checksum)
            return &object->summaries[i];
    struct pk_gcov_summary *summaries = pk_arena_allocate(arena, count + 1, sizeof *summaries);
    if (!summaries)
        return NULL;
    if (count)
        memcpy(summaries, object->summaries, count * sizeof *summaries);
    summaries[count] = (struct pk_gcov_summary){like->form, like->checksum, like->counters};
    object->summaries = summaries;
    return &summaries[object->summary_count++];
}

pk_error *pk_gcov_add_summaries(struct pk_arena *arena, struct pk_gcov_object *older,
                                const struct pk_gcov_object *newer, uint64_t weight) {
    for (size_t i = 0; i < newer->summary_count; i++) {
        const struct pk_gcov_summary *from = &newer->summaries[i];
        struct pk_gcov_summary *into = summary_for(arena, older, from);
        PK_TRY_ALLOC(into);
        into->runs = (uint32_t)add_up_to(UINT32_MAX, into->runs, from->runs, weight);
        into->sum_max =
            add_up_to(pk_gcov_sum_max_limit(into), into->sum_max, from->sum_max, weight);
        into->sum_all = add_up_to(INT64_MAX, into->sum_all, from->sum_all, weight);
        into->run_max = PK_MAX(into->run_max, from->run_max);
        if (from->bucket_count)
            PK_TRY(add_histogram(arena, into, from, weight));
    }
    return NULL;
}

static void count_arcs(const struct pk_gcov_unit *unit, struct pk_gcov_summary *program,
                       struct pk_gcov_bucket *histogram) {
    PK_EACH_GCOV_RECORD (record, unit) {
        const struct pk_gcov_counters *arcs = &record->data.counters[PK_GCOV_ARCS];
        for (size_t i = 0; i < arcs->count; i++) {
            uint64_t value = pk_gcov_arc_weight(arcs, i);
            program->counters++;
            program->sum_all = add_up_to(INT64_MAX, program->sum_all, value, 1);
            add_to_histogram(histogram, (struct pk_gcov_bucket){0, 1, value, value});
        }
    }
}

pk_error *pk_gcov_estimate_summaries(struct pk_arena *arena, struct pk_gcov_unit *units,
                                     size_t count) {
    struct pk_gcov_bucket histogram[PK_GCOV_BUCKETS] = {0};
    struct pk_gcov_summary program = {PK_GCOV_PROGRAM_SUMMARY, .runs = 1};
    for (size_t i = 0; i < count; i++) {
        uint64_t largest = pk_gcov_largest_arc(&units[i]);
        program.run_max = program.sum_max = PK_MAX(program.sum_max, largest);
        if (units[i].release < PK_GCC(9, 0))
            count_arcs(&units[i], &program, histogram);
    }
    PK_TRY(store_histogram(arena, &program, histogram));
    struct pk_gcov_summary object = {.runs = 1, .sum_max = PK_MIN(program.sum_max, UINT32_MAX)};
    for (size_t i = 0; i < count; i++) {
        if (units[i].object.summary_count)
            continue;
        struct pk_gcov_object run = {
            .summaries = units[i].release < PK_GCC(9, 0) ? &program : &object, .summary_count = 1};
        PK_TRY(pk_gcov_add_summaries(arena, &units[i].object, &run, 1));
        units[i].object.summary_estimated = true;
    }
    return NULL;
}

/* sum_max is that of the whole program, so the files of cold objects have wrapped too. Those of one
 * program have the same summary. */
void pk_gcov_raise_sum_max(struct pk_gcov *gcov) {
    enum { MOST_PROGRAMS = 256 };
    for (int program = 0; program < MOST_PROGRAMS; program++) {
        struct pk_gcov_summary low = {0};
        uint64_t largest = 0;
        PK_EACH_GCOV_UNIT (unit, gcov) {
            if (!unit->object.summary_count)
                continue;
            uint64_t own = pk_gcov_largest_arc(unit);
            own = PK_MIN(own, pk_gcov_sum_max_limit(unit->object.summaries));
            if (own > largest && own > pk_gcov_sum_max(&unit->object)) {
                largest = own;
                low = unit->object.summaries[0];
            }
        }
        if (!largest)
            return;
        PK_EACH_GCOV_UNIT (unit, gcov) {
            struct pk_gcov_summary *summary = unit->object.summaries;
            if (unit->object.summary_count && summary->form == low.form &&
                summary->runs == low.runs && summary->sum_max == low.sum_max)
                summary->sum_max = largest;
        }
    }
}
