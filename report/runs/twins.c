/* The nearest twin of each run. Where there are too many pairs to compare, the runs are halved
 * again and again by their sketches, and only the closest within each small set are compared. */
#include "report/runs/runs.h"
#include "support/os/parallel.h"

#include <math.h>

enum { ALWAYS_EXACT_RUNS = 64, EXACT_CHUNKS = 20000000, TREES = 6, LEAF_RUNS = 48, TASK_RUNS = 64 };

/* Unlike pk_scramble it has no seed, so that the same runs always give the same twins. */
static uint32_t shuffled(uint64_t number) {
    number = (number + 1) * 0x9e3779b97f4a7c15;
    return (uint32_t)((number ^ number >> 31) * 0xd6e8feb86659fd93 >> 32);
}

static float inverse_sum(const struct pk_run_counts *run) {
    return run->sum > 0 ? (float)(1 / run->sum) : 0;
}

struct sketching {
    struct pk_runs *runs;
    float *factors; /* by block */
};

static void sketch_some(void *arg, size_t begin, size_t end) {
    const struct sketching *at = arg;
    for (size_t i = begin; i < end; i++) {
        const struct pk_run_counts *run = &at->runs->training.runs[i];
        struct pk_sketch sketch = {{0}};
        PK_EACH_CHUNK (chunk, run) {
            float *lanes = sketch.at + (size_t)(chunk->id % PK_SKETCH_CHUNKS) * PK_LANES;
            const float *factors = at->factors + (size_t)chunk->id * PK_LANES;
            PK_EACH_LANE (lane)
                lanes[lane] += chunk->counts[lane] * factors[lane];
        }
        for (unsigned j = 0; j < PK_SKETCH_SIZE; j++)
            at->runs->sketches[i].at[j] = sketch.at[j] * inverse_sum(run);
    }
}

/* Dividing by the root of a block's usual share keeps the hottest from drowning out the rest. */
pk_error *pk_sketch_runs(struct pk_runs *runs, unsigned threads) {
    const struct pk_training *training = &runs->training;
    size_t blocks = training->chunk_count * PK_LANES;
    PK_TRY_ALLOC(runs->sketches = pk_allocate(training->run_count, sizeof *runs->sketches));
    float *factors = pk_allocate_zeroed(blocks, sizeof *factors);
    PK_TRY_ALLOC(factors);
    for (size_t i = 0; i < training->run_count; i++) {
        float scale = inverse_sum(&training->runs[i]);
        PK_EACH_CHUNK (chunk, &training->runs[i]) {
            struct pk_chunk copy = *chunk;
            PK_EACH_LANE (lane)
                factors[(size_t)copy.id * PK_LANES + lane] += copy.counts[lane] * scale;
        }
    }
    for (size_t block = 0; block < blocks; block++)
        if (factors[block] > 0)
            factors[block] = (shuffled(block) & 1 ? 1.0F : -1.0F) / sqrtf(factors[block]);
    pk_parallel_ranges(threads, training->run_count, TASK_RUNS, sketch_some,
                       &(struct sketching){runs, factors});
    free(factors);
    return NULL;
}

struct search {
    struct pk_runs *runs;
    struct pk_shortlist *likely; /* by run; NULL if every pair is compared */
    size_t tasks;
};

static float distance(const struct pk_sketch *a, const struct pk_sketch *b) {
    struct pk_sketch gap;
    for (unsigned i = 0; i < PK_SKETCH_SIZE; i++)
        gap.at[i] = a->at[i] - b->at[i];
    return pk_sketch_product(&gap, &gap);
}

static void compare_leaf(const struct search *search, const struct pk_keyed *set, size_t count) {
    const struct pk_sketch *sketches = search->runs->sketches;
    for (size_t i = 0; i < count; i++)
        for (size_t j = 0; j < i; j++) {
            uint32_t a = (uint32_t)set[i].value, b = (uint32_t)set[j].value;
            float cost = distance(&sketches[a], &sketches[b]);
            pk_shortlist_offer(&search->likely[a], b, cost);
            pk_shortlist_offer(&search->likely[b], a, cost);
        }
}

/* Sorts the set along the line through two of its members. */
static void sort_along_line(const struct pk_sketch *sketches, struct pk_keyed *set, size_t count,
                            struct pk_keyed *scratch, uint64_t seed) {
    struct pk_sketch line = sketches[set[shuffled(2 * seed) % count].value];
    const struct pk_sketch *other = &sketches[set[shuffled(2 * seed + 1) % count].value];
    for (unsigned i = 0; i < PK_SKETCH_SIZE; i++)
        line.at[i] -= other->at[i];
    for (size_t i = 0; i < count; i++) {
        float place = pk_sketch_product(&line, &sketches[set[i].value]);
        uint32_t bits;
        memcpy(&bits, &place, sizeof bits);
        set[i].key = bits >> 31 ? ~bits : bits | UINT32_C(1) << 31;
    }
    pk_sort_keyed_with(set, count, scratch);
}

static pk_error *find_likely(const struct search *search) {
    const struct pk_training *training = &search->runs->training;
    struct pk_keyed *set = pk_allocate(training->run_count, 2 * sizeof *set);
    PK_TRY_ALLOC(set);
    uint64_t count = 0, seed = 0;
    for (size_t i = 0; i < training->run_count; i++)
        if (training->runs[i].sum > 0)
            set[count++].value = i;
    for (unsigned tree = 0; count && tree < TREES; tree++) {
        bool is_leaf = false;
        for (uint64_t parts = 1; !is_leaf; parts *= 2) {
            is_leaf = count / parts <= LEAF_RUNS;
            for (uint64_t part = 0; part < parts; part++) {
                size_t first = (size_t)(count * part / parts);
                size_t size = (size_t)(count * (part + 1) / parts) - first;
                if (is_leaf)
                    compare_leaf(search, set + first, size);
                else
                    sort_along_line(search->runs->sketches, set + first, size, set + count, seed++);
            }
        }
    }
    free(set);
    return NULL;
}

/* `shares` are those of one run, by block. */
static double similarity_to(const float *shares, const struct pk_run_counts *other) {
    enum { STRETCH = 64 }; /* after so many chunks the sum moves to a double */
    float scale = inverse_sum(other);
    double similarity = 0;
    for (size_t first = 0; first < other->chunk_count; first += STRETCH) {
        float lanes[PK_LANES] = {0};
        for (size_t i = first; i < PK_MIN(first + STRETCH, other->chunk_count); i++) {
            const struct pk_chunk *chunk = &other->chunks[i];
            const float *own = shares + (size_t)chunk->id * PK_LANES;
/* Once it is unrolled, GCC no longer vectorises the minimum. */
#pragma GCC unroll 2
            PK_EACH_LANE (lane) {
                float share = chunk->counts[lane] * scale;
                lanes[lane] += PK_MIN(share, own[lane]);
            }
        }
        similarity += pk_sum_lanes(lanes);
    }
    return similarity;
}

static void spread(float *shares, const struct pk_run_counts *run, float scale) {
    PK_EACH_CHUNK (chunk, run) {
        struct pk_chunk copy = *chunk;
        PK_EACH_LANE (lane)
            shares[(size_t)copy.id * PK_LANES + lane] = copy.counts[lane] * scale;
    }
}

static pk_error *compare_some(void *arg, size_t task) {
    const struct search *search = arg;
    const struct pk_training *training = &search->runs->training;
    float *shares = pk_allocate_zeroed(training->chunk_count, PK_LANES * sizeof *shares);
    PK_TRY_ALLOC(shares);
    size_t each = (training->run_count + search->tasks - 1) / search->tasks;
    for (size_t i = task * each; i < PK_MIN((task + 1) * each, training->run_count); i++) {
        const struct pk_run_counts *run = &training->runs[i];
        struct pk_run *row = &search->runs->rows[i];
        row->twin = PK_NONE;
        spread(shares, run, inverse_sum(run));
        size_t count = search->likely ? search->likely[i].count : training->run_count;
        for (uint32_t j = 0; j < count; j++) {
            uint32_t other = search->likely ? search->likely[i].runs[j] : j;
            double similarity = other == i ? 0 : similarity_to(shares, &training->runs[other]);
            if (similarity > row->twin_similarity) {
                row->twin = other;
                row->twin_similarity = similarity;
            }
        }
        spread(shares, run, 0);
    }
    free(shares);
    return NULL;
}

pk_error *pk_find_twins(struct pk_runs *runs, unsigned threads) {
    size_t count = runs->training.run_count;
    double chunks = 0;
    for (size_t i = 0; i < count; i++)
        chunks += (double)runs->training.runs[i].chunk_count + 1;
    runs->twins_are_exact =
        count <= ALWAYS_EXACT_RUNS || chunks * (double)count <= (double)EXACT_CHUNKS;
    struct search search = {runs, .tasks = PK_MIN(pk_thread_count(threads), count / 4 + 1)};
    pk_error *error = NULL;
    if (!runs->twins_are_exact) {
        PK_TRY_ALLOC(search.likely = pk_allocate_zeroed(count, sizeof *search.likely));
        error = find_likely(&search);
    }
    if (!error)
        error = pk_parallel_tasks(threads, search.tasks, compare_some, &search);
    free(search.likely);
    /* A run may have been found by a closer one than any that it found itself. */
    for (uint32_t i = 0; !error && !runs->twins_are_exact && i < count; i++) {
        const struct pk_run *row = &runs->rows[i];
        if (row->twin != PK_NONE && runs->rows[row->twin].twin_similarity < row->twin_similarity) {
            runs->rows[row->twin].twin_similarity = row->twin_similarity;
            runs->rows[row->twin].twin = i;
        }
    }
    return error;
}
