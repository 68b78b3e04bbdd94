/* A small set of runs whose plain merge reaches every block and is nearly the whole. The best one
 * is a set cover, so this is greedy: it covers the blocks, adds the runs that bring the similarity
 * up most, and then drops those that are no longer needed. Sketches only propose runs; coverage
 * and similarity are always computed from the counts. */
#include "report/runs/runs.h"

#include <math.h>

/* While trying every run costs no more than this many blocks in all, sketches are not used. */
#define EXACT_BLOCKS 4e7
/* Counts are floats, so the set has to pass the mark by more than their error. */
#define WANTED (PK_KEPT_SIMILARITY + 1e-6)

struct choice {
    struct pk_runs *runs;
    const struct pk_run_counts *counts;
    size_t run_count, block_count;
    double *wanted;     /* by block: its share of the whole */
    double *chosen;     /* by block: its count in the set */
    uint32_t *reachers; /* by block: how many runs of the set reach it */
    uint8_t *covered;   /* by chunk */
    double sum;
    uint32_t *members; /* in the order in which they were added */
    size_t member_count;
    uint32_t *gains; /* by run: no fewer than the blocks that it would newly reach */
    double work_left;
};

static void add_counts(double *to, const struct pk_run_counts *run, double factor) {
    PK_EACH_CHUNK (chunk, run) {
        double *lanes = to + (size_t)chunk->id * PK_LANES;
        PK_EACH_LANE (lane)
            lanes[lane] += chunk->counts[lane] * factor;
    }
}

static void set_kept(struct choice *choice, uint32_t run, bool kept) {
    const struct pk_run_counts *counts = &choice->counts[run];
    add_counts(choice->chosen, counts, kept ? 1 : -1);
    choice->sum += kept ? counts->sum : -counts->sum;
    choice->runs->rows[run].is_kept = kept;
    PK_EACH_CHUNK (chunk, counts) {
        choice->covered[chunk->id] |= (uint8_t)chunk->reached;
        PK_EACH_LANE (lane)
            choice->reachers[(size_t)chunk->id * PK_LANES + lane] +=
                (chunk->reached >> lane & 1) * (kept ? 1 : UINT32_MAX);
    }
    if (kept)
        choice->members[choice->member_count++] = run;
}

static double similarity_at(struct choice *choice, double sum) {
    double lanes[PK_LANES] = {0}, scale = sum > 0 ? 1 / sum : 0, similarity = 0;
    for (size_t block = 0; block < choice->block_count; block += PK_LANES)
        PK_EACH_LANE (lane) {
            double share = choice->chosen[block + lane] * scale;
            lanes[lane] += PK_MIN(share, choice->wanted[block + lane]);
        }
    PK_EACH_LANE (lane)
        similarity += lanes[lane];
    choice->work_left -= (double)choice->block_count;
    return similarity;
}

/* With the run added, or with a `factor` of -1 taken out. */
static double similarity_if(struct choice *choice, uint32_t run, double factor) {
    add_counts(choice->chosen, &choice->counts[run], factor);
    double similarity = similarity_at(choice, choice->sum + factor * choice->counts[run].sum);
    add_counts(choice->chosen, &choice->counts[run], -factor);
    return similarity;
}

static uint32_t gain_of(const struct choice *choice, uint32_t run) {
    uint32_t gain = 0;
    PK_EACH_CHUNK (chunk, &choice->counts[run]) {
        unsigned fresh = chunk->reached & ~(unsigned)choice->covered[chunk->id];
        gain += fresh ? (uint32_t)__builtin_popcount(fresh) : 0;
    }
    return gain;
}

/* Gains only fall, so each round looks again only at the runs that might still be among the best.
 */
static void cover(struct choice *choice) {
    const struct pk_runs *runs = choice->runs;
    for (uint32_t run = 0; run < choice->run_count; run++) {
        choice->gains[run] = runs->rows[run].only_blocks ? 0 : UINT32_MAX;
        if (runs->rows[run].only_blocks)
            set_kept(choice, run, true);
    }
    size_t left = runs->reached_blocks;
    for (size_t chunk = 0; chunk < runs->training.chunk_count; chunk++)
        left -= (size_t)__builtin_popcount(choice->covered[chunk]);
    for (uint32_t enough = (uint32_t)left; left;) {
        uint32_t most = 1;
        for (size_t rank = 0; left && rank < choice->run_count; rank++) {
            uint32_t run = (uint32_t)runs->order[rank].value, *gain = &choice->gains[run];
            if (*gain >= enough && (*gain = gain_of(choice, run)) >= enough) {
                set_kept(choice, run, true);
                left -= *gain;
                *gain = 0;
            }
            most = PK_MAX(most, *gain);
        }
        enough = (uint32_t)PK_MIN(most - most / 4, left);
    }
}

/* The runs that would bring the sketch of the set closest to that of the whole. */
static struct pk_shortlist propose(const struct choice *choice, const struct pk_sketch *whole,
                                   const struct pk_sketch *set, double set_sum) {
    struct pk_shortlist list = {.count = 0};
    for (uint32_t run = 0; run < choice->run_count; run++) {
        if (choice->runs->rows[run].is_kept || choice->counts[run].sum <= 0)
            continue;
        float part = (float)(choice->counts[run].sum / (set_sum + choice->counts[run].sum));
        struct pk_sketch gap;
        for (unsigned i = 0; i < PK_SKETCH_SIZE; i++)
            gap.at[i] =
                (1 - part) * set->at[i] + part * choice->runs->sketches[run].at[i] - whole->at[i];
        pk_shortlist_offer(&list, run, pk_sketch_product(&gap, &gap));
    }
    return list;
}

static struct pk_sketch sketch_of(const struct choice *choice, bool only_members) {
    struct pk_sketch sketch = {{0}};
    double sum = 0;
    for (size_t i = 0; i < (only_members ? choice->member_count : choice->run_count); i++) {
        size_t run = only_members ? choice->members[i] : i;
        sum += choice->counts[run].sum;
        float part = (float)pk_share(choice->counts[run].sum, sum);
        for (unsigned j = 0; j < PK_SKETCH_SIZE; j++)
            sketch.at[j] += part * (choice->runs->sketches[run].at[j] - sketch.at[j]);
    }
    return sketch;
}

static void try_adding(struct choice *choice, uint32_t run, struct pk_shortlist *best) {
    if (!choice->runs->rows[run].is_kept && choice->counts[run].sum > 0)
        pk_shortlist_offer(best, run, (float)(1 - similarity_if(choice, run, 1)));
}

/* Each step tries the runs that the sketches propose and the heaviest that are left, or all. A
 * large set grows by several runs at a step, so that the steps stay few. */
static void approach(struct choice *choice) {
    struct pk_sketch whole = sketch_of(choice, false);
    size_t heaviest = 0;
    while (similarity_at(choice, choice->sum) < WANTED) {
        struct pk_shortlist best = {.count = 0};
        bool tries_all =
            choice->work_left > (double)choice->run_count * (double)choice->block_count;
        struct pk_sketch set = sketch_of(choice, true);
        struct pk_shortlist proposed = propose(choice, &whole, &set, choice->sum);
        for (unsigned i = 0; i < proposed.count; i++)
            try_adding(choice, proposed.runs[i], &best);
        for (size_t rank = heaviest, tried = 0;
             rank < choice->run_count && (tries_all || tried < PK_MAX_SHORTLIST); rank++) {
            uint32_t run = (uint32_t)choice->runs->order[rank].value;
            tried += !choice->runs->rows[run].is_kept;
            heaviest += !tried;
            try_adding(choice, run, &best);
        }
        if (!best.count)
            return;
        size_t wanted = tries_all ? 1 : 1 + choice->member_count / 32, added = 0;
        for (; added < PK_MIN(wanted, best.count); added++)
            set_kept(choice, best.runs[added], true);
        for (size_t rank = heaviest; added < wanted && rank < choice->run_count; rank++) {
            uint32_t run = (uint32_t)choice->runs->order[rank].value;
            if (!choice->runs->rows[run].is_kept && ++added)
                set_kept(choice, run, true);
        }
    }
}

static bool reaches_alone(const struct choice *choice, uint32_t run) {
    PK_EACH_CHUNK (chunk, &choice->counts[run])
        PK_EACH_LANE (lane)
            if (chunk->reached >> lane & 1 &&
                choice->reachers[(size_t)chunk->id * PK_LANES + lane] == 1)
                return true;
    return false;
}

/* Tries the lightest first. Gives the size of the set. */
static size_t prune(struct choice *choice) {
    size_t kept = 0;
    for (size_t rank = choice->run_count; rank-- > 0;) {
        uint32_t run = (uint32_t)choice->runs->order[rank].value;
        if (choice->runs->rows[run].is_kept && !reaches_alone(choice, run) &&
            similarity_if(choice, run, -1) >= WANTED)
            set_kept(choice, run, false);
        kept += choice->runs->rows[run].is_kept;
    }
    return kept;
}

/* Starts afresh from the runs that are marked. That also clears the error of many subtractions. */
static void restart(struct choice *choice) {
    memset(choice->chosen, 0, choice->block_count * sizeof *choice->chosen);
    memset(choice->reachers, 0, choice->block_count * sizeof *choice->reachers);
    choice->sum = 0;
    choice->member_count = 0;
    for (uint32_t run = 0; run < choice->run_count; run++)
        if (choice->runs->rows[run].is_kept)
            set_kept(choice, run, true);
}

/* Where a few runs outweigh the rest, dropping runs from the whole can end in a smaller set. */
static void try_pruning_the_whole(struct choice *choice) {
    struct pk_runs *runs = choice->runs;
    uint32_t *was_kept = choice->gains;
    for (size_t run = 0; run < choice->run_count; run++) {
        was_kept[run] = runs->rows[run].is_kept;
        runs->rows[run].is_kept = choice->counts[run].sum > 0;
    }
    restart(choice);
    size_t kept = prune(choice);
    for (size_t run = 0; kept >= runs->kept && run < choice->run_count; run++)
        runs->rows[run].is_kept = was_kept[run];
    runs->kept = PK_MIN(runs->kept, kept);
}

static void choose(struct choice *choice) {
    double sum = 0;
    for (size_t run = 0; run < choice->run_count; run++)
        sum += choice->counts[run].sum;
    if (sum <= 0)
        return;
    for (size_t run = 0; run < choice->run_count; run++)
        add_counts(choice->wanted, &choice->counts[run], 1 / sum);
    double pass = (double)choice->run_count * (double)choice->block_count;
    /* A few passes would be spent long before the set is complete. */
    choice->work_left =
        16 * pass <= EXACT_BLOCKS || choice->run_count <= 16 ? fmax(EXACT_BLOCKS, 16 * pass) : 0;
    bool is_small = choice->work_left > 0 || choice->run_count <= 64;
    cover(choice);
    approach(choice);
    choice->runs->kept = prune(choice);
    if (is_small)
        try_pruning_the_whole(choice);
    restart(choice);
    choice->runs->kept_similarity = similarity_at(choice, choice->sum);
}

pk_error *pk_find_smallest_set(struct pk_runs *runs) {
    size_t count = runs->training.run_count, blocks = runs->training.chunk_count * PK_LANES;
    struct pk_arena arena = {0};
    struct choice choice = {runs, runs->training.runs, count, blocks};
    choice.wanted = pk_arena_zeroed(&arena, blocks, sizeof *choice.wanted);
    choice.chosen = pk_arena_zeroed(&arena, blocks, sizeof *choice.chosen);
    choice.reachers = pk_arena_zeroed(&arena, blocks, sizeof *choice.reachers);
    choice.covered = pk_arena_zeroed(&arena, runs->training.chunk_count, 1);
    choice.members = pk_arena_allocate(&arena, count, sizeof *choice.members);
    choice.gains = pk_arena_allocate(&arena, count, sizeof *choice.gains);
    bool allocated = choice.wanted && choice.chosen && choice.reachers && choice.covered &&
                     choice.members && choice.gains;
    if (allocated)
        choose(&choice);
    pk_arena_release(&arena);
    return allocated ? NULL : pk_error_no_memory();
}
