#include "convert/merge/groups.h"

#include "model/view.h"

#include <math.h>
#include <stdio.h>

static struct pk_span as_given(const struct pk_queued_input *input) {
    return input->found ? (struct pk_span){input->path,
                                           PK_MAX(input->root_length - input->run_length - 1, 1)}
                        : pk_span_of(input->path);
}

static struct pk_span group_name(const struct pk_queued_input *input, enum pk_run_grouping by) {
    if (by == PK_BY_INPUT)
        return as_given(input);
    struct pk_span path = pk_span_of(input->path);
    if (by == PK_BY_RUN)
        return input->run_length ? (struct pk_span){input->path, input->root_length - 1} : path;
    const char *slash = pk_span_last(path, '/');
    return slash ? (struct pk_span){path.data, PK_MAX((size_t)(slash - path.data), 1)}
                 : pk_span_of(".");
}

/* Several inputs are compared with each other, and a lone directory is looked into. The files of a
 * GCC tree are the parts of one run. */
static enum pk_run_grouping usual_grouping(const pk_merger *merger, const bool *left_out) {
    const struct pk_queued_input *inputs = merger->queue.inputs.items, *first = NULL;
    for (size_t i = 0; i < merger->queue.inputs.count; i++) {
        if (left_out && left_out[i])
            continue;
        first = first ? first : &inputs[i];
        if (!pk_span_equal(as_given(first), as_given(&inputs[i])))
            return PK_BY_INPUT;
    }
    bool is_one_tree = (merger->result->kinds & PK_GCOV) && !(first && first->run_length);
    return is_one_tree ? PK_BY_INPUT : PK_BY_RUN;
}

pk_error *pk_group_inputs(const pk_merger *merger, enum pk_run_grouping by, const bool *left_out,
                          struct pk_input_groups *groups) {
    size_t count = merger->queue.inputs.count;
    PK_TRY_ALLOC(groups->of_input = pk_allocate(count, sizeof *groups->of_input));
    by = by ? by : usual_grouping(merger, left_out);
    for (size_t i = 0; i < count; i++) {
        const struct pk_queued_input *input = &merger->queue.inputs.items[i];
        groups->of_input[i] = PK_NONE;
        if (left_out && left_out[i])
            continue;
        /* Profiles in memory have no path to tell them apart. */
        char number[32];
        struct pk_span name = group_name(input, by);
        if (input->profile &&
            (!input->profile->meta.origin || pk_names_find(&groups->names, name) != PK_NONE))
            name = (struct pk_span){number,
                                    (size_t)snprintf(number, sizeof number, "input %zu", i + 1)};
        PK_TRY_ALLOC((groups->of_input[i] = pk_names_add(&groups->names, name)) != PK_NONE);
    }
    return NULL;
}

void pk_input_groups_release(struct pk_input_groups *groups) {
    free(groups->of_input);
    pk_names_release(&groups->names);
    *groups = (struct pk_input_groups){0};
}

void pk_open_for_counts(struct pk_load *load, pk_merger *merger, bool as_profile) {
    load->wants_whole_indexed = true;
    pk_merge_open(load, merger);
    if (!load->fault && as_profile && load->form == PK_LOAD_RAW)
        pk_load_parse(load, merger, true);
}

/* No count of a raw file is large enough for a sum of 128 to wrap. */
static uint64_t sum_counters(const struct pk_raw_frame *frame, size_t first, size_t end) {
    uint64_t total = 0;
    for (size_t stop; first < end; first = stop) {
        uint64_t part = 0;
        stop = PK_MIN(first + 128, end);
        for (size_t i = first; i < stop; i++)
            part += pk_raw_count(frame, i);
        total = pk_saturating_add(total, part);
    }
    return total;
}

/* Slots that follow each other are summed in one loop. */
static uint64_t raw_total(const struct pk_raw_run *run) {
    uint64_t total = 0;
    size_t first = 0, end = 0;
    for (size_t i = 0; i < run->plan->slot_count; i++) {
        const struct pk_raw_slot *slot = &run->plan->slots[i];
        if (slot->is_alias)
            continue;
        if (slot->first_counter != end) {
            total = pk_saturating_add(total, sum_counters(&run->frame, first, end));
            first = end = (size_t)slot->first_counter;
        }
        end += slot->counter_count;
    }
    return pk_saturating_add(total, sum_counters(&run->frame, first, end));
}

static pk_error *view_total(const struct pk_view *view, uint64_t *total) {
    if (view->relative || (view->part == PK_BLOCKS && pk_blocks_have_slots(&view->profile->blocks)))
        return pk_error_new(PK_ERROR_INCOMPATIBLE,
                            "it has no counts of functions, so it does not say how long it ran");
    for (size_t i = 0; i < view->record_count; i++) {
        struct pk_view_record record = view->kind->record(view, i);
        *total = pk_saturating_add(*total, record.repeats ? 0 : record.total.whole);
    }
    return NULL;
}

pk_error *pk_load_total(const struct pk_load *load, uint64_t *total) {
    *total = 0;
    if (load->form == PK_LOAD_RAW) {
        for (size_t i = 0; i < load->raw.file.runs.count; i++)
            *total = pk_saturating_add(*total, raw_total(&load->raw.file.runs.items[i]));
        return NULL;
    }
    const pk_profile *profile = pk_load_profile(load);
    /* The files of a tree have no view until they are put together. */
    PK_EACH_GCOV_UNIT (unit, &profile->gcov)
        PK_EACH_GCOV_RECORD (record, unit)
            *total = pk_saturating_add(
                *total, pk_gcov_weigh_arcs(&record->data.counters[PK_GCOV_ARCS]).total);
    if (profile->kinds & PK_GCOV)
        return NULL;
    struct pk_view view;
    PK_TRY(pk_blocks_require_scale(profile));
    PK_TRY(pk_view_open(profile, false, &view));
    pk_error *error = view_total(&view, total);
    pk_view_release(&view);
    return error;
}

void pk_round_factors(double *factors, size_t count) {
    /* Rounding changes a factor by at most a half, so the search ends by 0.5 / TOLERANCE. */
    const double TOLERANCE = 5e-4;
    double least = INFINITY;
    for (size_t i = 0; i < count; i++)
        least = factors[i] > 0 ? fmin(least, factors[i]) : least;
    unsigned multiple = 1;
    for (size_t i = 0; i < count;) {
        double exact = factors[i] / least * multiple;
        bool is_near = fabs(round(exact) - exact) <= TOLERANCE * exact;
        multiple += !is_near;
        i = is_near ? i + 1 : 0;
    }
    for (size_t i = 0; i < count; i++)
        factors[i] = fmax(round(factors[i] / least * multiple), 1);
}
