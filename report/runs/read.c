/* Merges the inputs, and keeps the counts of each. Blocks are numbered as the commits meet them.
 * The first raw file gives them the numbers of its counters, so further runs of that program need
 * no renumbering, and all their work is done on the workers. */
#include "convert/merge/shares.h"
#include "report/runs/counts.h"
#include "report/runs/listed_counts.h"

struct numbered_plan {
    const struct pk_raw_plan *plan;
    uint32_t *blocks; /* by counter; PK_NONE if no record has it */
    bool is_identity;
};

struct reading {
    struct pk_training *training;
    struct pk_code_layout layout;
    /* By input: */
    struct pk_run_counts *runs;
    pk_count_list *lists; /* between its open and its commit */
    bool *left_out;
    /* In commits: */
    PK_ARRAY(uint64_t) keys; /* by block */
    struct pk_id_index index;
    PK_ARRAY(struct numbered_plan) plans;
    struct pk_vector_sum sum;
};

static size_t counter_total(const struct pk_raw_frame *frame) {
    return (size_t)frame->header[PK_RAW_COUNTER_TOTAL];
}

static pk_error *copy_counters(const struct pk_raw_frame *frame, struct pk_run_counts *run) {
    size_t count = counter_total(frame);
    struct pk_chunk *next = run->chunks = pk_allocate(count / PK_LANES + 1, sizeof *next);
    PK_TRY_ALLOC(next);
    bool is_plain = !(frame->flags & PK_BYTE_COVERAGE) && frame->layout.order == PK_HOST_ORDER;
    for (size_t first = 0; first < count; first += PK_LANES) {
        int64_t counts[PK_LANES] = {0}, any = 0;
        if (is_plain && first + PK_LANES <= count)
            memcpy(counts, frame->counters.data + first * sizeof *counts, sizeof counts);
        else
            for (size_t i = first; i < PK_MIN(first + PK_LANES, count); i++)
                counts[i - first] = (int64_t)pk_raw_count(frame, i);
        PK_EACH_LANE (lane)
            any |= counts[lane];
        if (!any)
            continue;
        uint32_t reached = 0;
        PK_EACH_LANE (lane) {
            next->counts[lane] = (float)counts[lane];
            reached |= (uint32_t)(counts[lane] != 0) << lane;
        }
        next->id = (uint32_t)(first / PK_LANES);
        next++->reached = reached;
    }
    run->chunk_count = (size_t)(next - run->chunks);
    struct pk_chunk *shrunk = realloc(run->chunks, (run->chunk_count + 1) * sizeof *shrunk);
    run->chunks = shrunk ? shrunk : run->chunks;
    run->sum = (double)run->total;
    return NULL;
}

static pk_error *take_counts(struct reading *reading, struct pk_load *load, size_t index) {
    struct pk_run_counts *run = &reading->runs[index];
    PK_TRY(pk_load_total(load, &run->total));
    if (load->form == PK_LOAD_RAW)
        return load->raw.file.runs.count == 1
                   ? copy_counters(&load->raw.file.runs.items->frame, run)
                   : NULL;
    PK_TRY_ALLOC(!load->profile || pk_names_index_guids(&load->profile->names, 1));
    return pk_list_counts(pk_load_profile(load), &reading->layout, &reading->lists[index]);
}

static void open_input(struct pk_load *load, pk_merger *merger) {
    struct reading *reading = merger->callbacks.arg;
    pk_open_for_counts(load, merger, pk_code_layout_is_known(&reading->layout));
    if (!load->fault && !load->is_not_a_profile)
        load->fault =
            take_counts(reading, load, (size_t)(load->input - merger->queue.inputs.items));
}

/* Makes the numbering hold at least `count` blocks. */
static pk_error *extend(struct reading *reading, size_t count) {
    if (count >= PK_NONE)
        return pk_error_new(PK_ERROR_LIMIT, "the runs have more than 2^32 different blocks");
    while (reading->keys.count < count)
        PK_TRY_ALLOC(PK_ARRAY_PUSH(&reading->keys, 0) &&
                     PK_ARRAY_PUSH(&reading->training->functions, 0));
    PK_TRY_ALLOC(pk_vector_sum_reserve(&reading->sum, count));
    return NULL;
}

/* Finds the block, or else gives it the number that `*block` has. */
static pk_error *number(struct reading *reading, uint64_t key, uint64_t function, uint32_t *block) {
    PK_EACH_CANDIDATE (id, &reading->index, key)
        if (reading->keys.items[id] == key) {
            *block = id;
            return NULL;
        }
    PK_TRY(extend(reading, (size_t)*block + 1));
    reading->keys.items[*block] = key;
    reading->training->functions.items[*block] = function;
    PK_TRY_ALLOC(pk_index_add(&reading->index, key, *block));
    return NULL;
}

static pk_error *number_plan(struct reading *reading, const struct pk_raw_run *run,
                             struct numbered_plan *numbered) {
    size_t count = counter_total(&run->frame);
    bool is_first = !reading->keys.count;
    PK_TRY_ALLOC((numbered->blocks = pk_allocate(count, sizeof *numbered->blocks)) &&
                 pk_index_reserve(&reading->index, count));
    memset(numbered->blocks, 0xff, count * sizeof *numbered->blocks);
    PK_TRY(extend(reading, is_first ? count : 0));
    for (size_t i = 0; i < run->plan->slot_count; i++) {
        const struct pk_raw_slot *slot = &run->plan->slots[i];
        uint64_t key = pk_first_counter_key(slot->guid, slot->hash);
        for (size_t j = 0; !slot->is_alias && j < slot->counter_count; j++) {
            uint32_t *block = &numbered->blocks[slot->first_counter + j];
            *block = (uint32_t)(is_first ? slot->first_counter + j : reading->keys.count);
            PK_TRY(number(reading, key + j, slot->guid, block));
        }
    }
    numbered->is_identity = true;
    for (size_t i = 0; i < count; i++)
        numbered->is_identity &= numbered->blocks[i] == i;
    return NULL;
}

/* A plan that is not bound is new, though it may have the address of one that has been freed. */
static pk_error *find_plan(struct reading *reading, const struct pk_raw_run *run,
                           struct numbered_plan *found) {
    size_t at = 0;
    while (at < reading->plans.count && reading->plans.items[at].plan != run->plan)
        at++;
    if (at == reading->plans.count)
        PK_TRY_ALLOC(PK_ARRAY_PUSH(&reading->plans, (struct numbered_plan){run->plan}));
    struct numbered_plan *kept = &reading->plans.items[at];
    if (!kept->blocks || !run->plan->bound) {
        free(kept->blocks);
        PK_TRY(number_plan(reading, run, kept));
    }
    *found = *kept;
    return NULL;
}

static pk_error *number_raw(struct reading *reading, const struct pk_raw_file *file,
                            struct pk_run_counts *counts) {
    for (size_t i = 0; i < file->runs.count; i++) {
        const struct pk_raw_run *run = &file->runs.items[i];
        struct numbered_plan numbered = {0};
        PK_TRY(find_plan(reading, run, &numbered));
        if (file->runs.count == 1 && numbered.is_identity)
            return NULL;
        for (size_t j = 0; numbered.blocks && j < counter_total(&run->frame); j++) {
            uint64_t count = pk_raw_count(&run->frame, j);
            if (count && numbered.blocks[j] != PK_NONE)
                pk_vector_sum_add(&reading->sum, numbered.blocks[j], (double)count);
        }
    }
    return pk_vector_sum_take(&reading->sum, counts);
}

static pk_error *number_list(struct reading *reading, pk_count_list *list,
                             struct pk_run_counts *counts) {
    for (size_t i = 0; i < list->count; i++) {
        uint32_t block = (uint32_t)reading->keys.count;
        PK_TRY(number(reading, list->items[i].key, list->items[i].function, &block));
        pk_vector_sum_add(&reading->sum, block, list->items[i].count);
    }
    PK_ARRAY_FREE(list);
    return pk_vector_sum_take(&reading->sum, counts);
}

static pk_error *commit_input(struct pk_load *load, pk_merger *merger) {
    struct reading *reading = merger->callbacks.arg;
    size_t index = (size_t)(load->input - merger->queue.inputs.items);
    struct pk_run_counts *run = &reading->runs[index];
    if (!load->fault && !load->is_not_a_profile)
        PK_TRY(load->form == PK_LOAD_RAW ? number_raw(reading, &load->raw.file, run)
                                         : number_list(reading, &reading->lists[index], run));
    PK_TRY(pk_merge_commit(load, merger));
    reading->left_out[index] = !load->added;
    return NULL;
}

static void apply_weight(struct pk_run_counts *run, uint64_t weight) {
    run->files = 1;
    run->sum *= (double)weight;
    run->total = pk_saturating_multiply(run->total, weight);
    for (size_t i = 0; weight > 1 && i < run->chunk_count; i++)
        PK_EACH_LANE (lane)
            run->chunks[i].counts[lane] *= (float)weight;
}

/* `members` are the inputs of one group. */
static pk_error *add_up(struct reading *reading, const struct pk_keyed *members, size_t count,
                        struct pk_run_counts *group) {
    if (count == 1) {
        *group = reading->runs[members->value];
        reading->runs[members->value].chunks = NULL;
        return NULL;
    }
    for (size_t i = 0; i < count; i++) {
        const struct pk_run_counts *run = &reading->runs[members[i].value];
        PK_EACH_CHUNK (chunk, run)
            PK_EACH_LANE (lane)
                if (chunk->reached >> lane & 1)
                    pk_vector_sum_add(&reading->sum, chunk->id * PK_LANES + lane,
                                      chunk->counts[lane]);
        group->total = pk_saturating_add(group->total, run->total);
        group->files++;
    }
    return pk_vector_sum_take(&reading->sum, group);
}

static pk_error *form_groups(struct reading *reading, const struct pk_merge_queue *queue) {
    struct pk_training *training = reading->training;
    size_t count = queue->inputs.count, group_count = training->groups.names.entries.count;
    PK_TRY_ALLOC(training->runs = pk_allocate_zeroed(group_count, sizeof *training->runs));
    training->run_count = group_count;
    training->chunk_count = reading->keys.count / PK_LANES + 1;
    struct pk_keyed *members = pk_allocate(count, 2 * sizeof *members);
    PK_TRY_ALLOC(members);
    for (size_t i = 0; i < count; i++) {
        members[i] = (struct pk_keyed){training->groups.of_input[i], i};
        apply_weight(&reading->runs[i], queue->inputs.items[i].weight);
    }
    pk_sort_keyed_with(members, count, members + count);
    pk_error *error = NULL;
    for (size_t group = 0, first = 0, end = 0; !error && group < group_count;
         group++, first = end) {
        while (end < count && members[end].key == group)
            end++;
        error = add_up(reading, members + first, end - first, &training->runs[group]);
    }
    free(members);
    return error;
}

/* Where blocks or regions say what was reached, counters give only the weights. False if the layout
 * described no record. */
static bool unmark_counters(struct pk_training *training) {
    bool any = false;
    for (size_t run = 0; run < training->run_count; run++)
        for (size_t i = 0; i < training->runs[run].chunk_count; i++) {
            struct pk_chunk *chunk = &training->runs[run].chunks[i];
            PK_EACH_LANE (lane)
                if (chunk->reached >> lane & 1 &&
                    !training->functions.items[chunk->id * PK_LANES + lane]) {
                    chunk->reached &= ~(1U << lane);
                    any = true;
                }
        }
    return any;
}

static pk_error *read_all(struct reading *reading, pk_merger *merger,
                          const struct pk_runs_options *options) {
    size_t count = merger->queue.inputs.count;
    PK_TRY_ALLOC((reading->runs = pk_allocate_zeroed(count, sizeof *reading->runs)) &&
                 (reading->lists = pk_allocate_zeroed(count, sizeof *reading->lists)) &&
                 (reading->left_out = pk_allocate(count, sizeof *reading->left_out)));
    PK_TRY(pk_code_layout_read(&reading->layout, options->graphs, merger->read.binary));
    struct pk_input_callbacks usual = merger->callbacks;
    merger->callbacks = (struct pk_input_callbacks){open_input, commit_input, reading};
    pk_error *error = pk_merger_sum(merger);
    merger->callbacks = usual;
    PK_TRY(error);
    PK_TRY(pk_group_inputs(merger, options->by, reading->left_out, &reading->training->groups));
    PK_TRY(form_groups(reading, &merger->queue));
    if (pk_code_layout_is_known(&reading->layout) && unmark_counters(reading->training))
        reading->training->reached = reading->layout.graphs ? "blocks" : "regions";
    return NULL;
}

pk_error *pk_training_read(pk_merger *merger, const struct pk_runs_options *options,
                           struct pk_training *training) {
    PK_TRY(pk_apply_shares(merger));
    struct reading reading = {training};
    pk_error *error = read_all(&reading, merger, options);
    for (size_t i = 0; reading.lists && i < merger->queue.inputs.count; i++) {
        free(reading.runs[i].chunks);
        PK_ARRAY_FREE(&reading.lists[i]);
    }
    for (size_t i = 0; i < reading.plans.count; i++)
        free(reading.plans.items[i].blocks);
    free(reading.runs);
    free(reading.lists);
    free(reading.left_out);
    pk_code_layout_release(&reading.layout);
    PK_ARRAY_FREE(&reading.keys);
    PK_ARRAY_FREE(&reading.plans);
    pk_index_release(&reading.index);
    pk_vector_sum_release(&reading.sum);
    return error;
}
