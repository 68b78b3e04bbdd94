#include "report/order/bisection.h"

#include "report/order/twister.h"
#include "support/arena.h"
#include "support/os/memory.h"
#include "support/os/parallel.h"
#include "support/sort.h"

#include <math.h>

enum {
    LEVELS = 18,
    ROUNDS = 40,
    LEFT = 0,
    RIGHT = 1,
    LANES = 8,
    SHARED_LEVELS = 6,
    PARALLEL_FROM = 256
};

/* A run of items that is still to be ordered. */
struct part {
    struct pk_order_item *items;
    uint32_t count;
    uint32_t feature_count;
    uint32_t *totals; /* for each feature, how many items have it; from malloc */
    uint32_t number;  /* as in a binary heap; it seeds the draws */
};

struct split {
    struct part part;
    const float *savings; /* of having so many items with one feature on one side */
    uint8_t *sides;
    uint32_t *totals, *on_right; /* how many items have each feature that is kept */
    float *feature_gains[2];     /* from moving one of those away from a side */
    float *gains;                /* from moving an item */
    /* The features of LANES items at a time, interleaved, and padded with one that gains nothing.
     * A sum of floats must keep its order, so the only way to hurry is to add several at once. */
    uint32_t *lanes;
    struct pk_keyed *by_length, *ranking[2], *scratch;
    uint32_t *members[2]; /* of each side, in their first order */
    struct pk_twister twister;
    struct pk_arena arena;
};

#define NEW(split, field, count)                                                                   \
    ((split)->field = pk_arena_allocate(&(split)->arena, count, sizeof *(split)->field))

static void renumber(struct pk_order_item *item, const uint32_t *numbers) {
    uint32_t *features = item->features, kept = 0;
    for (uint32_t i = 0, count = item->feature_count; i < count; i++) {
        uint32_t number = features[kept] = numbers[features[i]];
        kept += number != PK_NONE;
    }
    item->feature_count = kept;
}

/* A feature that one item has, or all, says nothing about where to cut. */
static pk_error *keep_telling_features(struct split *split) {
    struct part *part = &split->part;
    uint32_t *numbers = part->totals;
    PK_TRY_ALLOC(NEW(split, totals, part->feature_count + 1));
    uint32_t kept = 0;
    for (uint32_t i = 0; i < part->feature_count; i++) {
        bool tells = numbers[i] > 1 && numbers[i] < part->count;
        split->totals[kept] = numbers[i];
        numbers[i] = tells ? kept : PK_NONE;
        kept += tells;
    }
    part->feature_count = kept;
    for (uint32_t i = 0; i < part->count; i++) {
        struct pk_order_item later = part->items[PK_MIN(i + 4, part->count - 1)];
        for (uint32_t at = 0; at < later.feature_count; at += 16)
            pk_prefetch(later.features + at);
        renumber(&part->items[i], numbers);
    }
    return NULL;
}

/* Longest first, so that the items of a group need little padding. */
static pk_error *lay_out_lanes(struct split *split) {
    const struct part *part = &split->part;
    for (uint32_t i = 0; i < part->count; i++)
        split->by_length[i] = (struct pk_keyed){~part->items[i].feature_count, i};
    pk_sort_keyed_with(split->by_length, part->count, split->scratch);
    size_t size = 0;
    for (uint32_t i = 0; i < part->count; i += LANES)
        size += (size_t)LANES * part->items[split->by_length[i].value].feature_count;
    PK_TRY_ALLOC(NEW(split, lanes, size + 1));
    uint32_t *row = split->lanes;
    for (uint32_t first = 0; first < part->count; first += LANES) {
        size_t rows = part->items[split->by_length[first].value].feature_count;
        for (size_t i = 0; i < rows * LANES; i++)
            row[i] = part->feature_count;
        for (uint32_t lane = 0; lane < LANES && first + lane < part->count; lane++) {
            struct pk_order_item item = part->items[split->by_length[first + lane].value];
            for (size_t i = 0; i < item.feature_count; i++)
                row[i * LANES + lane] = item.features[i];
        }
        row += rows * LANES;
    }
    return NULL;
}

static void weigh_features(struct split *split) {
    const float *savings = split->savings;
    for (uint32_t i = 0; i < split->part.feature_count; i++) {
        const float *left = savings + (split->totals[i] - split->on_right[i]);
        const float *right = savings + split->on_right[i];
        float now = left[0] + right[0], to_right = left[-1] + right[1],
              to_left = left[1] + right[-1];
        split->feature_gains[LEFT][i] = to_right - now;
        split->feature_gains[RIGHT][i] = to_left - now;
    }
}

static void weigh_items(struct split *split) {
    const struct part *part = &split->part;
    const uint32_t *row = split->lanes;
    for (uint32_t first = 0; first < part->count; first += LANES) {
        const struct pk_keyed *group = split->by_length + first;
        uint32_t used = PK_MIN(LANES, part->count - first);
        const float *gains[LANES];
        float sums[LANES] = {0};
        for (uint32_t lane = 0; lane < LANES; lane++)
            gains[lane] = split->feature_gains[lane < used ? split->sides[group[lane].value] : 0];
        for (uint32_t rows = ~(uint32_t)group->key; rows; rows--, row += LANES)
#pragma GCC unroll 8
            for (uint32_t lane = 0; lane < LANES; lane++)
                sums[lane] += gains[lane][row[lane]];
        for (uint32_t lane = 0; lane < used; lane++)
            split->gains[group[lane].value] = sums[lane];
    }
}

/* Writes the item at `end`, and keeps it only if the best of the other side could make up for it.
 */
static struct pk_keyed *nominate(struct pk_keyed *end, const float *gains, uint32_t item,
                                 float best) {
    uint32_t bits;
    memcpy(&bits, &gains[item], sizeof bits);
    *end = (struct pk_keyed){bits ^ ((bits >> 31) - 1) >> 1, item};
    return end + (gains[item] + best > 0);
}

/* Lists the candidates of each side by falling gain, and gives how many pairs they make. Equal
 * gains stay as they lie once misplaced items have been exchanged from both ends. */
static size_t rank(struct split *split) {
    uint32_t count = split->part.count,
             *members[] = {split->members[LEFT], split->members[RIGHT] + 1};
    uint32_t sizes[2] = {0}, misplaced = 0;
    float best[] = {-INFINITY, -INFINITY};
    for (uint32_t i = 0; i < count; i++) {
        members[LEFT][sizes[LEFT]] = members[RIGHT][sizes[RIGHT]] = i;
        sizes[LEFT] += split->sides[i] == LEFT;
        sizes[RIGHT] += split->sides[i] == RIGHT;
    }
    for (int side = LEFT; side <= RIGHT; side++)
        for (uint32_t i = 0; i < sizes[side]; i++)
            best[side] = PK_MAX(best[side], split->gains[members[side][i]]);
    struct pk_keyed *ends[] = {split->ranking[LEFT], split->ranking[RIGHT]};
    /* A partner is read at every step, so that no branch depends on a side. */
    members[RIGHT][-1] = 0;
    for (uint32_t i = 0; i < sizes[LEFT]; i++) {
        uint32_t is_misplaced = split->sides[i] == RIGHT;
        const uint32_t choice[] = {i, members[LEFT][sizes[LEFT] - 1 - misplaced]};
        ends[LEFT] = nominate(ends[LEFT], split->gains, choice[is_misplaced], best[RIGHT]);
        misplaced += is_misplaced;
    }
    for (uint32_t i = sizes[LEFT]; i < count; i++) {
        uint32_t is_misplaced = split->sides[i] == LEFT;
        const uint32_t choice[] = {i, (members[RIGHT] - 1)[misplaced]};
        ends[RIGHT] = nominate(ends[RIGHT], split->gains, choice[is_misplaced], best[LEFT]);
        misplaced -= is_misplaced;
    }
    for (int side = LEFT; side <= RIGHT; side++) {
        sizes[side] = (uint32_t)(ends[side] - split->ranking[side]);
        pk_sort_keyed_with(split->ranking[side], sizes[side], split->scratch);
    }
    return PK_MIN(sizes[LEFT], sizes[RIGHT]);
}

static void change_side(struct split *split, uint64_t index) {
    struct pk_order_item item = split->part.items[index];
    uint32_t step = (split->sides[index] ^= 1) == RIGHT ? 1 : UINT32_MAX, *counts = split->on_right;
#pragma GCC unroll 4
    for (uint32_t i = 0; i < item.feature_count; i++)
        counts[item.features[i]] += step;
}

/* One move in ten is left out, which lets the search leave a cycle. */
static bool exchange(struct split *split) {
    bool moved = false;
    for (size_t i = 0, pairs = rank(split); i < pairs; i++) {
        const uint64_t pair[] = {split->ranking[LEFT][i].value, split->ranking[RIGHT][i].value};
        if (split->gains[pair[LEFT]] + split->gains[pair[RIGHT]] <= 0)
            break;
        for (int side = LEFT; side <= RIGHT; side++) {
            float draw = (float)pk_twister_draw(&split->twister) * 0x1p-32F;
            if (draw > (float)0.1) {
                change_side(split, pair[side]);
                moved = true;
            }
        }
    }
    return moved;
}

static pk_error *bisect(struct split *split, struct part *halves) {
    PK_TRY(keep_telling_features(split));
    struct part part = split->part;
    if (!part.feature_count)
        return NULL;
    struct pk_order_item *copy = pk_arena_copy(&split->arena, part.items, part.count, sizeof *copy);
    split->sides = pk_arena_zeroed(&split->arena, part.count, 1);
    split->on_right = pk_arena_zeroed(&split->arena, part.feature_count, sizeof(uint32_t));
    PK_TRY_ALLOC(copy && split->sides && split->on_right && NEW(split, gains, part.count) &&
                 NEW(split, by_length, part.count) && NEW(split, scratch, part.count));
    for (int side = LEFT; side <= RIGHT; side++) {
        PK_TRY_ALLOC(NEW(split, feature_gains[side], part.feature_count + 1) &&
                     NEW(split, ranking[side], part.count) &&
                     NEW(split, members[side], part.count + 1));
        split->feature_gains[side][part.feature_count] = 0;
    }
    PK_TRY(lay_out_lanes(split));
    for (uint32_t i = (part.count + 1) / 2; i < part.count; i++)
        change_side(split, i);
    pk_twister_start(&split->twister, part.number);
    for (int round = 0; round < ROUNDS; round++) {
        weigh_features(split);
        weigh_items(split);
        if (!exchange(split))
            break;
    }
    for (uint32_t side = LEFT; side <= RIGHT; side++) {
        uint32_t *totals = pk_allocate(part.feature_count, sizeof *totals);
        PK_TRY_ALLOC(totals);
        for (uint32_t i = 0; i < part.feature_count; i++)
            totals[i] = side == RIGHT ? split->on_right[i] : split->totals[i] - split->on_right[i];
        halves[side] =
            (struct part){part.items, 0, part.feature_count, totals, 2 * part.number + side};
        for (uint32_t i = 0; i < part.count; i++)
            if (split->sides[i] == side)
                halves[side].items[halves[side].count++] = copy[i];
        part.items += halves[side].count;
    }
    return NULL;
}

/* Ends the part's life. Two items are in order as they are. */
static pk_error *divide(struct part part, const float *savings, struct part *halves) {
    struct split split = {part, savings};
    halves[LEFT] = halves[RIGHT] = (struct part){0};
    pk_error *error = part.count > 2 && !(part.number >> LEVELS) ? bisect(&split, halves) : NULL;
    pk_arena_release(&split.arena);
    free(part.totals);
    return error;
}

/* Depth first, so that the features of a small part stay in the cache. */
static pk_error *finish(struct part whole, const float *savings) {
    struct part waiting[LEVELS + 3] = {whole};
    pk_error *error = NULL;
    for (size_t count = 1; count--;) {
        if (error || !waiting[count].totals) {
            free(waiting[count].totals);
        } else {
            error = divide(waiting[count], savings, waiting + count);
            count += 2;
        }
    }
    return error;
}

/* The top of the tree, as a binary heap. The parts of one level are tasks for threads. */
struct tree {
    struct part parts[2 << SHARED_LEVELS];
    size_t first; /* of the current level */
    const float *savings;
};

static pk_error *work_on(void *arg, size_t index) {
    struct tree *tree = arg;
    size_t at = tree->first + index;
    struct part part = tree->parts[at];
    tree->parts[at].totals = NULL;
    return at >> SHARED_LEVELS ? finish(part, tree->savings)
                               : divide(part, tree->savings, tree->parts + 2 * at);
}

pk_error *pk_order_by_bisection(struct pk_order_item *items, size_t count, const uint32_t *totals,
                                size_t feature_count, unsigned threads) {
    /* With a spare entry at each end, for the moves that no item can make. */
    float *savings = pk_allocate(count + 3, sizeof *savings);
    uint32_t *own = savings ? pk_allocate(feature_count, sizeof *own) : NULL;
    if (!own) {
        free(savings);
        return pk_error_no_memory();
    }
    savings[0] = 0;
    for (size_t i = 0; i <= count + 1; i++)
        savings[i + 1] = (float)i * (float)log2((double)i + 1);
    memcpy(own, totals, feature_count * sizeof *own);
    struct tree tree = {.parts[1] = {items, (uint32_t)count, (uint32_t)feature_count, own, 1},
                        .savings = savings + 1};
    pk_error *error = NULL;
    for (tree.first = 1; !error && tree.first < PK_COUNT_OF(tree.parts); tree.first *= 2)
        error = pk_parallel_tasks(count < PARALLEL_FROM ? 1 : threads, tree.first, work_on, &tree);
    for (size_t i = 0; i < PK_COUNT_OF(tree.parts); i++)
        free(tree.parts[i].totals);
    free(savings);
    return error;
}
