#include "report/order/bisection.h"

#include "report/order/twister.h"
#include "support/arena.h"
#include "support/os/memory.h"
#include "support/os/parallel.h"
#include "support/sort.h"

#include <math.h>

enum { LEVELS = 18, ROUNDS = 40, LEFT = 0, RIGHT = 1, LANES = 8, PARALLEL_FROM = 512 };

/* A run of items that is still to be ordered. */
struct part {
    struct pk_order_item *items;
    uint32_t count;
    uint32_t feature_count;
    uint32_t number; /* as in a binary heap; it seeds the draws */
};

struct level {
    const struct part *parts;
    struct part *halves;  /* two for each part */
    const float *savings; /* of having so many items with one feature on one side */
};

struct split {
    struct part part;
    const float *savings;
    uint8_t *sides;
    uint32_t *totals, *on_right; /* for each feature, how many items have it */
    float *feature_gains[2];     /* from moving one of those away from a side */
    float *gains;                /* from moving an item */
    /* The features of LANES items at a time, interleaved, and padded with one that gains nothing.
     * A sum of floats must keep its order, so the only way to hurry is to add several at once. */
    uint32_t *lanes;
    struct pk_keyed *by_length, *ranking, *scratch;
    struct pk_twister twister;
    struct pk_arena arena;
};

#define NEW(split, field, count)                                                                   \
    ((split)->field = pk_arena_allocate(&(split)->arena, count, sizeof *(split)->field))

/* A feature that one item has, or all, says nothing about where to cut. */
static pk_error *keep_telling_features(struct split *split) {
    struct part *part = &split->part;
    uint32_t *numbers = pk_arena_zeroed(&split->arena, part->feature_count + 1, sizeof *numbers);
    PK_TRY_ALLOC(numbers && NEW(split, totals, part->feature_count + 1));
    for (const struct pk_order_item *item = part->items; item < part->items + part->count; item++)
        for (uint32_t i = 0, count = item->feature_count; i < count; i++)
            numbers[item->features[i]]++;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < part->feature_count; i++) {
        bool tells = numbers[i] > 1 && numbers[i] < part->count;
        split->totals[kept] = numbers[i];
        numbers[i] = tells ? kept : PK_NONE;
        kept += tells;
    }
    part->feature_count = kept;
    for (struct pk_order_item *item = part->items; item < part->items + part->count; item++) {
        uint32_t *end = item->features;
        for (uint32_t i = 0, count = item->feature_count; i < count; i++) {
            *end = numbers[item->features[i]];
            end += *end != PK_NONE;
        }
        item->feature_count = (uint32_t)(end - item->features);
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
        for (uint32_t rows = part->items[group->value].feature_count; rows; rows--, row += LANES)
#pragma GCC unroll 8
            for (uint32_t lane = 0; lane < LANES; lane++)
                sums[lane] += gains[lane][row[lane]];
        for (uint32_t lane = 0; lane < used; lane++)
            split->gains[group[lane].value] = sums[lane];
    }
}

static struct pk_keyed ranked(const struct split *split, uint32_t item) {
    uint32_t bits;
    memcpy(&bits, &split->gains[item], sizeof bits);
    return (struct pk_keyed){bits >> 31 ? bits : ~bits & INT32_MAX, item};
}

/* Lists the left side and then the right, each by falling gain, and gives the size of the left.
 * Equal gains stay as they lie once misplaced items have been exchanged from both ends. */
static uint32_t rank(struct split *split) {
    uint32_t count = split->part.count, left = 0;
    for (uint32_t i = 0; i < count; i++) {
        split->ranking[i] = ranked(split, i);
        left += split->sides[i] == LEFT;
    }
    for (uint32_t i = 0, partner = count; i < left; i++) {
        if (split->sides[i] == LEFT)
            continue;
        while (split->sides[--partner] == RIGHT) {
        }
        split->ranking[i] = ranked(split, partner);
        split->ranking[partner] = ranked(split, i);
    }
    pk_sort_keyed_with(split->ranking, left, split->scratch);
    pk_sort_keyed_with(split->ranking + left, count - left, split->scratch);
    return left;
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
    uint32_t left = rank(split), pairs = PK_MIN(left, split->part.count - left);
    bool moved = false;
    for (uint32_t i = 0; i < pairs; i++) {
        const uint64_t pair[] = {split->ranking[i].value, split->ranking[left + i].value};
        if (split->gains[pair[LEFT]] + split->gains[pair[RIGHT]] <= 0)
            break;
        for (int side = LEFT; side <= RIGHT; side++) {
            float draw = (float)pk_twister_draw(&split->twister);
            if (draw > 0x1.99999ap28F) {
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
                 NEW(split, feature_gains[LEFT], part.feature_count + 1) &&
                 NEW(split, feature_gains[RIGHT], part.feature_count + 1) &&
                 NEW(split, by_length, part.count) && NEW(split, ranking, part.count) &&
                 NEW(split, scratch, part.count));
    split->feature_gains[LEFT][part.feature_count] = 0;
    split->feature_gains[RIGHT][part.feature_count] = 0;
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
        halves[side] = (struct part){part.items, 0, part.feature_count, 2 * part.number + side};
        for (uint32_t i = 0; i < part.count; i++)
            if (split->sides[i] == side)
                halves[side].items[halves[side].count++] = copy[i];
        part.items += halves[side].count;
    }
    return NULL;
}

static pk_error *bisect_part(void *arg, size_t index) {
    const struct level *level = arg;
    struct split split = {level->parts[index], level->savings};
    struct part *halves = level->halves + 2 * index;
    halves[LEFT].count = halves[RIGHT].count = 0;
    pk_error *error = bisect(&split, halves);
    pk_arena_release(&split.arena);
    return error;
}

pk_error *pk_order_by_bisection(struct pk_order_item *items, size_t count, size_t feature_count,
                                unsigned threads) {
    /* With a spare entry at each end, for the moves that no item can make. */
    float *savings = pk_allocate(count + 3, sizeof *savings);
    struct part *parts = pk_allocate(2 * (count + 1), sizeof *parts);
    pk_error *error = NULL;
    if (savings && parts) {
        struct level level = {parts, parts + count + 1, savings + 1};
        savings[0] = 0;
        for (size_t i = 0; i <= count + 1; i++)
            savings[i + 1] = (float)i * (float)log2((double)i + 1);
        parts[0] = (struct part){items, (uint32_t)count, (uint32_t)feature_count, 1};
        for (size_t depth = 0, open = 1; !error && open && depth < LEVELS; depth++) {
            error =
                pk_parallel_tasks(count < PARALLEL_FROM ? 1 : threads, open, bisect_part, &level);
            size_t halves = error ? 0 : 2 * open;
            open = 0;
            for (size_t i = 0; i < halves; i++)
                if (level.halves[i].count > 2)
                    parts[open++] = level.halves[i];
        }
    } else {
        error = pk_error_no_memory();
    }
    free(savings);
    free(parts);
    return error;
}
