/* Adds up trees of samples, top down. The nodes still to visit wait on a stack in the form of
 * cells, so that one sort serves both: `kind` is the depth, and `count` says which node of which
 * part. */
#include "model/samples/draft.h"

#include <inttypes.h>

typedef struct pk_sample_cell cell;

static int compare_names(const pk_profile *profile, pk_name_id a, pk_name_id b) {
    const struct pk_names *names = &profile->names;
    if (profile->samples.flags & PK_SAMPLE_MD5) {
        uint64_t first = pk_name_guid(names, a), second = pk_name_guid(names, b);
        if (first != second)
            return PK_COMPARE(first, second);
    }
    return pk_span_compare(pk_name_text(names, a), pk_name_text(names, b));
}

void pk_samples_note_name_order(pk_profile *profile) {
    size_t *count = &profile->samples.names_in_order;
    while (*count < profile->names.entries.count &&
           (!*count || compare_names(profile, (pk_name_id)*count - 1, (pk_name_id)*count) < 0))
        ++*count;
}

static inline bool precedes(const pk_profile *profile, const cell *a, const cell *b) {
    if (a->place != b->place)
        return a->place < b->place;
    if (a->kind != b->kind)
        return a->kind < b->kind;
    if (PK_MAX(a->name, b->name) < profile->samples.names_in_order)
        return a->name < b->name;
    return a->name != b->name && compare_names(profile, a->name, b->name) < 0;
}

static inline bool same_key(const cell *a, const cell *b) {
    return a->place == b->place && a->kind == b->kind && a->name == b->name;
}

/* Lengthens the sorted run at `start` while cells are at most a few steps out of place, as call
 * targets are when a file lists them by count. Gives its end. */
static size_t take_run(const pk_profile *profile, cell *cells, size_t start, size_t count) {
    enum { NEARBY = 6 };
    size_t end = start + 1;
    for (; end < count; end++) {
        if (!precedes(profile, &cells[end], &cells[end - 1]))
            continue;
        if (end - start > NEARBY && precedes(profile, &cells[end], &cells[end - 1 - NEARBY]))
            break;
        cell moved = cells[end];
        size_t to = end;
        do
            cells[to] = cells[to - 1];
        while (--to > start && precedes(profile, &moved, &cells[to - 1]));
        cells[to] = moved;
    }
    return end;
}

/* `spare` holds the left run meanwhile. */
static void merge_runs(const pk_profile *profile, cell *cells, size_t middle, size_t count,
                       cell *spare) {
    const cell *left = memcpy(spare, cells, middle * sizeof *cells), *left_end = left + middle;
    const cell *right = cells + middle, *right_end = cells + count;
    while (left < left_end)
        *cells++ = right < right_end && precedes(profile, right, left) ? *right++ : *left++;
}

/* A stable merge sort of the runs that are there, which are usually one or two. */
static bool sort_cells(struct pk_sample_combiner *combiner, cell *cells, size_t count) {
    for (size_t runs = count; runs > 1;) {
        runs = 0;
        for (size_t start = 0, end; start < count; start = end, runs++) {
            size_t middle = end = take_run(combiner->profile, cells, start, count);
            if (middle == count)
                continue;
            if (!PK_ARRAY_RESERVE(&combiner->spare, middle - start))
                return false;
            end = take_run(combiner->profile, cells, middle, count);
            merge_runs(combiner->profile, cells + start, middle - start, end - start,
                       combiner->spare.items);
        }
    }
    return true;
}

/* Moves a cell back among those of its node, which begin at `first`. False if it repeats, is far
 * from its place, or belongs before the first, which gave the estimate. */
static bool insert_cell(const pk_profile *profile, const cell *first, cell *at) {
    enum { MOST_STEPS = 16 };
    const cell moved = *at;
    for (int steps = 0; steps < MOST_STEPS && at > first + 1 && precedes(profile, &moved, at - 1);
         steps++, at--)
        *at = at[-1];
    *at = moved;
    return precedes(profile, at - 1, at);
}

/* Nodes are short, and their ends cannot be predicted. So one loop over all cells, without
 * branches, first lists those that do not plainly follow the cell before. */
static bool sort_nearly_sorted_cells(const pk_profile *profile, struct pk_sample_draft *draft) {
    enum { BATCH = 256 };
    cell *cells = draft->cells.items;
    const struct pk_sample_node *node = draft->nodes.items;
    for (size_t next = 1, total = draft->cells.count; next < total;) {
        size_t doubtful[BATCH], count = 0;
        for (size_t end = PK_MIN(next + BATCH, total); next < end; next++) {
            doubtful[count] = next;
            count += (cells[next].place < cells[next - 1].place) |
                     ((cells[next].place == cells[next - 1].place) &
                      (cells[next].kind <= cells[next - 1].kind));
        }
        for (size_t i = 0; i < count; i++) {
            cell *at = cells + doubtful[i];
            while (at >= node->cells + node->cell_count)
                node++;
            if (at > node->cells && (at->place != at[-1].place || at->kind != at[-1].kind ||
                                     !insert_cell(profile, node->cells, at)))
                return false;
        }
    }
    return true;
}

bool pk_sample_sort_in_place(const pk_profile *profile, struct pk_sample_draft *draft) {
    const struct pk_sample_node *top = draft->nodes.items;
    if (top->size != draft->nodes.count)
        return false;
    PK_EACH_SAMPLE_NODE (node, top) {
        const struct pk_sample_node *next = node + node->size;
        if ((node->cell_count && node->cells->kind != PK_CELL_BODY) ||
            (next < top + top->size && next->depth == node->depth &&
             !precedes(profile, &(cell){node->place, 0, node->name},
                       &(cell){next->place, 0, next->name})))
            return false;
    }
    return sort_nearly_sorted_cells(profile, draft);
}

static inline uint64_t add(struct pk_sample_combiner *combiner, uint64_t sum, uint64_t count,
                           uint64_t weight) {
    if (PK_UNLIKELY(__builtin_mul_overflow(count, weight, &count) ||
                    __builtin_add_overflow(sum, count, &sum))) {
        combiner->saturated = true;
        return UINT64_MAX;
    }
    return sum;
}

static uint32_t add_up_repeats(struct pk_sample_combiner *combiner, cell *cells, size_t count) {
    size_t last = 0;
    for (size_t i = 1; i < count; i++) {
        if (same_key(&cells[last], &cells[i]))
            cells[last].count = add(combiner, cells[last].count, cells[i].count, 1);
        else
            cells[++last] = cells[i];
    }
    return count ? (uint32_t)last + 1 : 0;
}

static pk_error *drop_for_checksum(const struct pk_sample_combiner *combiner,
                                   const struct pk_sample_node *kept, uint64_t checksum,
                                   const char *origin) {
    pk_error *loss = pk_error_new(PK_ERROR_LOSSY,
                                  "function hash mismatch: samples with checksum %" PRIu64
                                  " cannot be added to those with checksum %" PRIu64,
                                  checksum, kept->checksum);
    struct pk_span name = pk_name_text(&combiner->profile->names, kept->name);
    if (name.data)
        pk_error_set_function(loss, name);
    pk_error_in_file(loss, origin ? origin : combiner->origin);
    pk_error_set_fault(loss, PK_FAULT_CHECKSUM_MISMATCH, 0);
    pk_error_advise(loss, "they come from different code; accept the loss to keep the first");
    return pk_accept_loss(loss, combiner->step.lossy, combiner->step.listener);
}

/* Appends the cells of `node`. Two runs of one program have mostly the same lines, so a cell that
 * is next among the last `known` ones is added there, which spares sorting it in. */
static pk_error *add_cells(struct pk_sample_combiner *combiner, const struct pk_sample_node *node,
                           const pk_name_id *names, uint64_t weight, size_t known) {
    pk_sample_cells *cells = &combiner->result.cells;
    PK_TRY_ALLOC(PK_ARRAY_RESERVE(cells, (size_t)node->cell_count + 1));
    uint64_t mask = ~(uint64_t)combiner->dropped_bits;
    cell *known_end = cells->items + cells->count, *next = known_end - known, *to = known_end;
    for (const cell *from = node->cells, *end = from + node->cell_count; from < end; from++) {
        if (combiner->lines_only && from->kind != PK_CELL_BODY)
            continue;
        cell added = {from->place & mask, add(combiner, 0, from->count, weight),
                      names && from->kind != PK_CELL_BODY ? names[from->name] : from->name,
                      from->kind};
        while (next < known_end && next->place < added.place)
            next++;
        if (next < known_end && same_key(next, &added)) {
            next->count = add(combiner, next->count, added.count, 1);
            next++;
        } else {
            *to++ = added;
        }
    }
    cells->count = (size_t)(to - cells->items);
    return NULL;
}

/* Adds a node of part `index` to `sum`, and pushes its inlinees on the stack. */
static pk_error *add_node(struct pk_sample_combiner *combiner, struct pk_sample_node *sum,
                          const struct pk_sample_part *part, uint64_t index,
                          const struct pk_sample_node *node, size_t known_cells) {
    if (sum->checksum && node->checksum && sum->checksum != node->checksum)
        return drop_for_checksum(combiner, sum, node->checksum, part->origin);
    const pk_name_id *names = part->foreign ? combiner->step.names : NULL;
    uint64_t weight = part->foreign ? combiner->step.weight : 1;
    sum->checksum |= node->checksum;
    sum->attributes |= combiner->join_attributes ? node->attributes : 0;
    sum->total = add(combiner, sum->total, node->total, weight);
    if (node == part->top)
        combiner->head = add(combiner, combiner->head, part->head, weight);
    pk_sample_cells *waiting = &combiner->waiting;
    PK_TRY_ALLOC(PK_ARRAY_RESERVE(waiting, node->inlinee_count));
    PK_EACH_INLINEE (inlinee, node)
        waiting->items[waiting->count++] =
            (cell){inlinee->place & ~(uint64_t)combiner->dropped_bits,
                   index << 32 | (uint64_t)(inlinee - part->top),
                   names ? names[inlinee->name] : inlinee->name, sum->depth + 1};
    return add_cells(combiner, node, names, weight, known_cells);
}

/* Makes one node of the equal entries on top of the stack, and puts its inlinees in their place. */
static pk_error *combine_next(struct pk_sample_combiner *combiner,
                              const struct pk_sample_part *parts) {
    pk_sample_cells *waiting = &combiner->waiting, *cells = &combiner->result.cells;
    size_t end = waiting->count, start = end, first_cell = cells->count;
    cell key = waiting->items[end - 1];
    struct pk_sample_node *sum = pk_draft_open(&combiner->result, key.kind, key.place, key.name);
    const struct pk_sample_node *first = parts[key.count >> 32].top + (uint32_t)key.count;
    sum->attributes = first->attributes;
    while (start && same_key(&waiting->items[start - 1], &key)) {
        uint64_t source = waiting->items[--start].count;
        const struct pk_sample_part *part = &parts[source >> 32];
        /* Matching every node against the sum's cells would be quadratic, so only the second is. */
        size_t known = end - start == 2 ? cells->count - first_cell : 0;
        PK_TRY(add_node(combiner, sum, part, source >> 32, part->top + (uint32_t)source, known));
    }
    cell *added = cells->items + first_cell;
    sum->cell_count = first->cell_count;
    if (!parts[key.count >> 32].sorted || cells->count - first_cell != first->cell_count) {
        PK_TRY_ALLOC(sort_cells(combiner, added, cells->count - first_cell));
        sum->cell_count = add_up_repeats(combiner, added, cells->count - first_cell);
        cells->count = first_cell + sum->cell_count;
    }

    size_t count = waiting->count - end;
    cell *inlinees = memmove(waiting->items + start, waiting->items + end, count * sizeof(cell));
    waiting->count = start + count;
    PK_TRY_ALLOC(sort_cells(combiner, inlinees, count));
    for (size_t i = 0; i < count / 2; i++) {
        cell swapped = inlinees[i];
        inlinees[i] = inlinees[count - 1 - i];
        inlinees[count - 1 - i] = swapped;
    }
    return NULL;
}

pk_error *pk_sample_combine(struct pk_sample_combiner *combiner, pk_name_id name,
                            const struct pk_sample_part *parts, size_t count) {
    pk_draft_clear(&combiner->result);
    combiner->head = 0;
    combiner->saturated = false;
    combiner->waiting.count = 0;
    PK_TRY_ALLOC(count <= UINT32_MAX && PK_ARRAY_RESERVE(&combiner->waiting, count));
    for (uint64_t i = count; i-- > 0;)
        combiner->waiting.items[combiner->waiting.count++] = (cell){.count = i << 32, .name = name};
    while (combiner->waiting.count)
        PK_TRY(combine_next(combiner, parts));
    if (combiner->saturated)
        pk_diagnose(combiner->step.listener,
                    PK_WARN(PK_FAULT_COUNTER_SATURATED, .file = combiner->origin,
                            .function = pk_name_text(&combiner->profile->names, name).data),
                    "a counter overflow leaves a count at the largest value");
    return pk_draft_link(&combiner->result);
}

void pk_sample_combiner_release(struct pk_sample_combiner *combiner) {
    pk_draft_release(&combiner->result);
    PK_ARRAY_FREE(&combiner->waiting);
    PK_ARRAY_FREE(&combiner->spare);
}
