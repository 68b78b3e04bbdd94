/* A sweep over the text. Each position where another region takes over is a boundary, and the
 * boundaries on a line decide its count. The corner cases come out as they do in llvm-cov. */
#include "formats/coverage/lines.h"

/* Regions that overlap without nesting are looked at again each time one of them ends. */
enum { VISITS_PER_REGION = 64, FREE_VISITS = 1 << 20 };

struct pk_open_region {
    const struct pk_region *region;
    pk_position first_end; /* of this region and those that were opened before it */
};

struct boundary {
    uint64_t count;
    bool is_code;  /* else the text after it is skipped, or outside every region */
    bool is_start; /* a region starts here, and does not merely go on */
};

struct sweep {
    struct pk_line_counter *counter;
    pk_lines_visit *visit;
    void *arg;
    uint64_t visits_left;
    bool has_begun;
    struct boundary last;
    /* The line that the last boundary is on. */
    uint32_t line;
    uint64_t count;
    bool is_code;
};

/* Visits the current line, and those before `next` that have no boundary of their own. */
static void finish_lines(const struct sweep *sweep, uint32_t next) {
    if (sweep->is_code && sweep->line)
        sweep->visit(sweep->line, sweep->line + 1, sweep->count, sweep->arg);
    if (sweep->last.is_code && sweep->line + 1 < next)
        sweep->visit(sweep->line + 1, next, sweep->last.count, sweep->arg);
}

static void cross_boundary(struct sweep *sweep, pk_position position, struct boundary boundary,
                           bool is_gap) {
    if (!sweep->has_begun || pk_line_of(position) != sweep->line) {
        finish_lines(sweep, pk_line_of(position));
        sweep->line = pk_line_of(position);
        sweep->count = sweep->last.count;
        /* A line that opens with skipped text has no code, unless some starts later on it. */
        sweep->is_code = sweep->last.is_code && (boundary.is_code || !boundary.is_start);
    }
    if (boundary.is_start && boundary.is_code) {
        sweep->is_code = true;
        sweep->count = is_gap ? sweep->count : PK_MAX(sweep->count, boundary.count);
    }
    sweep->last = boundary;
    sweep->has_begun = true;
}

/* The text from `position` on belongs to `region`. */
static void enter(struct sweep *sweep, pk_position position, const struct pk_region *region,
                  bool is_start) {
    bool is_code = region->kind != PK_REGION_SKIPPED;
    struct boundary boundary = {is_code ? region->count : 0, is_code, is_start};
    const struct boundary *last = &sweep->last;
    bool changes_nothing = sweep->has_begun && !is_start && !last->is_start &&
                           last->is_code == is_code && last->count == boundary.count;
    if (!changes_nothing)
        cross_boundary(sweep, position, boundary, region->kind == PK_REGION_GAP);
}

static void leave_code(struct sweep *sweep, pk_position position, bool is_start) {
    cross_boundary(sweep, position, (struct boundary){.is_start = is_start}, false);
}

static const struct pk_region *innermost(const struct pk_line_counter *counter) {
    return counter->open.count ? counter->open.items[counter->open.count - 1].region : NULL;
}

/* `open` has room for every region. */
static void open_region(struct pk_line_counter *counter, const struct pk_region *region) {
    struct pk_open_region *next = &counter->open.items[counter->open.count];
    *next = (struct pk_open_region){region, region->end};
    if (counter->open.count++)
        next->first_end = PK_MIN(region->end, next[-1].first_end);
}

/* Moves the regions that end by `position` from `open` to `order`, sorted by their ends. */
static pk_error *take_ended(struct sweep *sweep, pk_position position) {
    struct pk_line_counter *counter = sweep->counter;
    size_t end = counter->open.count;
    while (counter->open.count &&
           counter->open.items[counter->open.count - 1].first_end <= position)
        counter->open.count--;
    if (__builtin_sub_overflow(sweep->visits_left, end - counter->open.count, &sweep->visits_left))
        return pk_error_new(PK_ERROR_LIMIT, "too many regions overlap without nesting");
    counter->order.count = 0;
    for (size_t i = counter->open.count; i < end; i++) {
        const struct pk_region *region = counter->open.items[i].region;
        if (region->end > position)
            open_region(counter, region);
        else
            counter->order.items[counter->order.count++] =
                (struct pk_keyed){region->end, (uint64_t)(region - counter->combined.items)};
    }
    pk_sort_keyed_with(counter->order.items, counter->order.count,
                       counter->order.items + counter->order.count);
    return NULL;
}

/* Of the ended regions that share the end of the one at `index`, the one that opened last. */
static size_t last_with_same_end(const struct pk_line_counter *counter, size_t index) {
    while (index + 1 < counter->order.count &&
           counter->order.items[index + 1].key == counter->order.items[index].key)
        index++;
    return index;
}

static pk_error *close_up_to(struct sweep *sweep, pk_position position) {
    struct pk_line_counter *counter = sweep->counter;
    PK_TRY(take_ended(sweep, position));
    for (size_t i = last_with_same_end(counter, 0); i < counter->order.count;) {
        pk_position end = counter->order.items[i].key;
        i = last_with_same_end(counter, i + 1);
        const struct pk_region *around =
            i < counter->order.count ? &counter->combined.items[counter->order.items[i].value]
                                     : innermost(counter);
        if (end != position && around)
            enter(sweep, end, around, false);
        else if (end != position)
            leave_code(sweep, end, false);
    }
    return NULL;
}

/* An empty region marks a start, and leaves the count to the region around it. */
static void pass_empty(struct sweep *sweep, const struct pk_region *region, bool is_last) {
    const struct pk_region *around = innermost(sweep->counter);
    bool is_start = region->kind != PK_REGION_GAP;
    if (!is_last && region->kind != PK_REGION_SKIPPED) {
        enter(sweep, region->start, around ? around : region, is_start);
        return;
    }
    leave_code(sweep, region->start, is_start);
    if (around)
        enter(sweep, region->start, around, false);
}

/* Fills `order` by start, and among equal starts with the longest region first. */
static void sort_regions(struct pk_line_counter *counter) {
    const struct pk_region *regions = counter->regions.items;
    size_t count = counter->regions.count;
    struct pk_keyed *order = counter->order.items, *scratch = order + count;
    for (size_t i = 0; i < count; i++)
        order[i] = (struct pk_keyed){regions[i].start, i};
    pk_sort_keyed_with(order, count, scratch);
    for (size_t first = 0, end = 0; first < count; first = end) {
        for (pk_position start = order[first].key; end < count && order[end].key == start; end++)
            order[end].key = ~regions[order[end].value].end;
        if (end - first > 1)
            pk_sort_keyed_with(order + first, end - first, scratch);
    }
}

/* A macro that is nothing but another macro gives two kinds of region for the same executions, so
 * only regions of one kind are added up. */
static void combine_regions(struct pk_line_counter *counter) {
    struct pk_region *last = NULL;
    counter->combined.count = 0;
    for (size_t i = 0; i < counter->regions.count; i++) {
        const struct pk_region *region = &counter->regions.items[counter->order.items[i].value];
        if (!last || last->start != region->start || last->end != region->end)
            *(last = &counter->combined.items[counter->combined.count++]) = *region;
        else if (region->kind < last->kind)
            *last = *region;
        else if (region->kind == last->kind)
            last->count = pk_saturating_add(last->count, region->count);
    }
}

bool pk_line_counter_add(struct pk_line_counter *counter, const struct pk_source_view *view) {
    if (!PK_ARRAY_RESERVE(&counter->regions, view->region_count))
        return false;
    for (uint32_t i = 0; i < view->region_count; i++)
        counter->regions.items[counter->regions.count++] = view->regions[i];
    return true;
}

pk_error *pk_line_counter_finish(struct pk_line_counter *counter, pk_lines_visit *visit,
                                 void *arg) {
    size_t count = counter->regions.count;
    counter->order.count = counter->combined.count = counter->open.count = 0;
    if (!count)
        return NULL;
    PK_TRY_ALLOC(PK_ARRAY_RESERVE(&counter->order, 2 * count) &&
                 PK_ARRAY_RESERVE(&counter->combined, count) &&
                 PK_ARRAY_RESERVE(&counter->open, count));
    sort_regions(counter);
    combine_regions(counter);
    counter->regions.count = 0;
    struct sweep sweep = {counter, visit, arg, FREE_VISITS + (uint64_t)count * VISITS_PER_REGION};
    const struct pk_region *end = counter->combined.items + counter->combined.count;
    for (const struct pk_region *region = counter->combined.items; region < end; region++) {
        bool is_last = region + 1 == end;
        PK_TRY(close_up_to(&sweep, region->start));
        if (region->start == region->end) {
            pass_empty(&sweep, region, is_last);
            continue;
        }
        /* Of regions that start together, the shortest has the text. */
        if (is_last || region[1].start != region->start)
            enter(&sweep, region->start, region, region->kind != PK_REGION_GAP);
        open_region(counter, region);
    }
    PK_TRY(close_up_to(&sweep, UINT64_MAX));
    finish_lines(&sweep, 0);
    return NULL;
}

void pk_line_counter_release(struct pk_line_counter *counter) {
    PK_ARRAY_FREE(&counter->regions);
    PK_ARRAY_FREE(&counter->combined);
    PK_ARRAY_FREE(&counter->order);
    PK_ARRAY_FREE(&counter->open);
}
