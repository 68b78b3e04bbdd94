#include "convert/merge/shares.h"

#include "convert/merge/groups.h"

#include <math.h>

/* Shares are typed as rounded percentages, such as three of 33.33%. */
#define SHARE_PRECISION 1e-3

pk_error *pk_merger_add_share(pk_merger *merger, const char *path, double share) {
    if (!(share > 0 && share <= 1))
        return pk_error_in_file(
            pk_error_new(PK_ERROR_USAGE, "a share must be above 0%% and at most 100%%"), path);
    struct pk_merge_queue *queue = &merger->queue;
    struct pk_input_share added = {pk_arena_string(&queue->paths, pk_span_of(path)), share};
    size_t first = queue->inputs.count;
    PK_TRY(pk_queue_add_path(queue, path, 1));
    PK_TRY_ALLOC(added.path && PK_ARRAY_PUSH(&queue->shares, added));
    for (size_t i = first; i < queue->inputs.count; i++)
        queue->inputs.items[i].share = (uint32_t)queue->shares.count;
    return NULL;
}

static pk_error *refuse(const char *path, const char *cause) {
    return pk_error_in_file(pk_error_new(PK_ERROR_USAGE, "%s", cause), path);
}

static pk_error *drop_repeats(struct pk_merge_queue *queue, struct pk_file_set *with_share) {
    struct pk_queued_input *inputs = queue->inputs.items;
    for (size_t i = 0; i < queue->inputs.count; i++) {
        if (!inputs[i].share)
            continue;
        struct pk_file_status status = pk_path_status(inputs[i].path);
        if (pk_file_set_has(with_share, status))
            return refuse(inputs[i].path, "it is part of two shares");
        PK_TRY(pk_file_set_add(with_share, status));
    }
    size_t kept = 0;
    for (size_t i = 0; i < queue->inputs.count; i++) {
        struct pk_file_status status =
            inputs[i].profile ? (struct pk_file_status){0} : pk_path_status(inputs[i].path);
        if (status.type == PK_SPECIAL_FILE || strcmp(inputs[i].path, "-") == 0)
            return refuse(inputs[i].path, "a merge with shares reads its inputs twice, so it "
                                          "cannot take a pipe");
        if (inputs[i].share || !pk_file_set_has(with_share, status))
            inputs[kept++] = inputs[i];
    }
    queue->inputs.count = kept;
    return NULL;
}

struct sharing {
    uint64_t *totals; /* by input; 0 for those that the merge leaves out */
    bool *left_out;   /* of the groups: those, and the inputs that have a share */
    struct pk_input_groups groups;
    /* By part: each share, then each group. */
    struct part {
        double total; /* with the weights that were given */
        double share;
    } * parts;
    double *factors;
};

static void open_input(struct pk_load *load, pk_merger *merger) {
    struct sharing *sharing = merger->callbacks.arg;
    pk_open_for_counts(load, merger, false);
    if (!load->fault && !load->is_not_a_profile)
        load->fault =
            pk_load_total(load, &sharing->totals[load->input - merger->queue.inputs.items]);
}

static pk_error *commit_input(struct pk_load *load, pk_merger *merger) {
    struct sharing *sharing = merger->callbacks.arg;
    size_t index = (size_t)(load->input - merger->queue.inputs.items);
    PK_TRY(pk_merge_commit(load, merger));
    sharing->left_out[index] = !load->added || load->input->share;
    if (!load->added)
        sharing->totals[index] = 0;
    return NULL;
}

/* A whole merge, so that it skips what the real one will. That one gives the warnings. */
static pk_error *measure(pk_merger *merger, struct sharing *sharing) {
    struct pk_merge_options options = merger->options;
    struct pk_input_callbacks callbacks = merger->callbacks;
    merger->options.listener = (struct pk_listener){0};
    merger->options.progress = NULL;
    merger->callbacks = (struct pk_input_callbacks){open_input, commit_input, sharing};
    merger->counts = (struct pk_merge_counts){.queued = merger->queue.inputs.count};
    pk_error *error = pk_merger_run(merger);
    merger->options = options;
    merger->callbacks = callbacks;
    PK_TRY(error);
    if (merger->result->kinds & PK_HEAP)
        return pk_error_new(PK_ERROR_INCOMPATIBLE, "heap data cannot be scaled to a share");
    return pk_group_inputs(merger, PK_BY_DEFAULT, sharing->left_out, &sharing->groups);
}

static size_t part_of(const struct pk_merge_queue *queue, const struct sharing *sharing,
                      size_t input) {
    uint32_t share = queue->inputs.items[input].share;
    return share ? share - 1 : queue->shares.count + sharing->groups.of_input[input];
}

/* Gives the groups what the shares leave: in proportion to their counts, or to their weights. */
static pk_error *divide(const pk_merger *merger, struct sharing *sharing, size_t part_count) {
    const struct pk_merge_queue *queue = &merger->queue;
    struct part *parts = sharing->parts;
    for (size_t i = 0; i < queue->inputs.count; i++) {
        if (!sharing->totals[i])
            continue;
        struct part *part = &parts[part_of(queue, sharing, i)];
        double weight = (double)queue->inputs.items[i].weight;
        part->total += (double)sharing->totals[i] * weight;
        part->share = merger->options.normalize ? fmax(part->share, weight) : part->total;
    }
    double given = 0, claimed = 0;
    for (size_t id = 0; id < queue->shares.count; id++) {
        if (parts[id].total <= 0)
            return pk_error_in_file(
                pk_error_new(PK_ERROR_EMPTY, "it has no counts, so it cannot have a share"),
                queue->shares.items[id].path);
        given += parts[id].share = queue->shares.items[id].share;
    }
    for (size_t id = queue->shares.count; id < part_count; id++)
        claimed += parts[id].share;
    if (claimed > 0 ? given > 1 - 1e-9 : given > 0 && fabs(given - 1) > SHARE_PRECISION)
        return pk_error_new(PK_ERROR_USAGE, "the shares add up to %g%%, %s", given * 100,
                            given > 1 + 1e-9 ? "which is more than the whole"
                            : claimed > 0    ? "which leaves nothing for the other inputs"
                                             : "and no other input has counts to make up the rest");
    for (size_t id = queue->shares.count; claimed > 0 && id < part_count; id++)
        parts[id].share *= (1 - given) / claimed;
    return NULL;
}

static pk_error *set_weights(pk_merger *merger, struct sharing *sharing) {
    struct pk_merge_queue *queue = &merger->queue;
    size_t part_count = queue->shares.count + sharing->groups.names.entries.count;
    PK_TRY_ALLOC((sharing->parts = pk_allocate_zeroed(part_count, sizeof *sharing->parts)) &&
                 (sharing->factors = pk_allocate(part_count, sizeof *sharing->factors)));
    PK_TRY(divide(merger, sharing, part_count));
    for (size_t id = 0; id < part_count; id++)
        sharing->factors[id] =
            sharing->parts[id].total > 0 ? sharing->parts[id].share / sharing->parts[id].total : 0;
    pk_round_factors(sharing->factors, part_count);
    double total = 0;
    for (size_t id = 0; id < part_count; id++)
        total += sharing->factors[id] * sharing->parts[id].total;
    if (total >= 0x1p63)
        return pk_error_advise(
            pk_error_new(PK_ERROR_INCOMPATIBLE, "these shares need counts of more than 63 bits"),
            "give the longest runs larger shares");
    for (size_t i = 0; i < queue->inputs.count; i++)
        if (sharing->totals[i] || !sharing->left_out[i] || queue->inputs.items[i].share)
            queue->inputs.items[i].weight *= (uint64_t)sharing->factors[part_of(queue, sharing, i)];
    return NULL;
}

pk_error *pk_apply_shares(pk_merger *merger) {
    if (!merger->queue.shares.count && !merger->options.normalize)
        return NULL;
    if (merger->options.consume)
        return refuse(NULL, "a merge that consumes its inputs cannot give them shares");
    struct pk_file_set with_share = {0};
    pk_error *error = drop_repeats(&merger->queue, &with_share);
    pk_file_set_release(&with_share);
    PK_TRY(error);
    size_t count = merger->queue.inputs.count;
    struct sharing sharing = {pk_allocate_zeroed(count, sizeof *sharing.totals),
                              pk_allocate_zeroed(count, sizeof *sharing.left_out)};
    error = sharing.totals && sharing.left_out ? measure(merger, &sharing) : pk_error_no_memory();
    if (!error)
        error = set_weights(merger, &sharing);
    pk_profile_free(merger->result);
    merger->result = NULL;
    pk_input_groups_release(&sharing.groups);
    free(sharing.totals);
    free(sharing.left_out);
    free(sharing.parts);
    free(sharing.factors);
    return error;
}
