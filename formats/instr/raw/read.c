/* Walking the profiles of a raw file. */
#include "formats/instr/raw/raw.h"

#include "model/counters/edge_order.h"
#include "support/io/compress.h"
#include "support/io/name_chunks.h"

/* Sorting by first call, and by GUID among equals, gives the run's trace. */
static pk_error *take_trace(struct pk_raw_file *file, struct pk_raw_run *run) {
    const struct pk_raw_plan *plan = run->plan;
    const struct pk_raw_frame *frame = &run->frame;
    struct pk_keyed *calls = pk_allocate(plan->slot_count, sizeof *calls);
    PK_TRY_ALLOC(calls);
    size_t count = 0, width = pk_raw_counter_size(frame->flags);
    for (size_t i = 0; i < plan->slot_count; i++) {
        const char *counters = frame->counters.data + plan->slots[i].first_counter * width;
        uint64_t time = pk_load_u64(counters - sizeof time, frame->layout.order);
        if (time && time != UINT64_MAX && !plan->slots[i].is_alias)
            calls[count++] = (struct pk_keyed){time, plan->slots[i].guid};
    }
    bool sound = pk_sort_keyed(calls, count) && PK_ARRAY_RESERVE(&file->traced, count);
    run->first_traced = file->traced.count;
    for (size_t start = 0, end = 0; sound && start < count; start = end) {
        for (uint64_t time = calls[start].key; end < count && calls[end].key == time; end++)
            calls[end].key = calls[end].value;
        sound = pk_sort_keyed(calls + start, end - start);
    }
    for (; sound && run->traced < count; run->traced++)
        file->traced.items[file->traced.count++] = calls[run->traced].value;
    free(calls);
    return sound ? NULL : pk_error_no_memory();
}

static pk_error *check_uniform_counters(const struct pk_raw_run *run) {
    const struct pk_raw_frame *frame = &run->frame;
    for (size_t i = 0; i < run->plan->slot_count; i++) {
        uint64_t offset = run->plan->correlated
                              ? UINT64_MAX
                              : pk_raw_section_offset(frame, true, i, PK_RAW_UNIFORM_POINTER,
                                                      PK_RAW_UNIFORM_DELTA);
        uint64_t size = run->plan->slots[i].counter_count * sizeof(uint64_t);
        if (pk_saturating_add(offset, size) > frame->uniform.size ||
            (frame->flags & (PK_BYTE_COVERAGE | PK_TEMPORAL)))
            return pk_error_at_offset(PK_ERROR_MALFORMED, frame->offset,
                                      "record %zu has no uniform counters to match its counters",
                                      i);
    }
    return NULL;
}

/* A program and its shared libraries append to one file, and need not be built alike. */
static pk_error *check_against_earlier(const struct pk_raw_run *run,
                                       const struct pk_raw_frame *first) {
    pk_error *error =
        pk_counters_check_flags(run->frame.flags, first->flags, "an earlier profile in the file");
    enum pk_edge_order order = pk_edge_order_of_raw(run->frame.layout.version);
    if (!error && (first->flags & PK_IR_LEVEL) && !(first->flags & PK_FUNCTION_ENTRY_ONLY) &&
        order != pk_edge_order_of_raw(first->layout.version))
        error = pk_error_with_fault(
            pk_error_at_offset(PK_ERROR_INCOMPATIBLE, run->frame.offset,
                               "these IR counters come from %s, which counts other edges than the "
                               "release that wrote an earlier profile in the file",
                               pk_edge_order_releases(order)),
            PK_FAULT_MIXED_COUNTER_LAYOUT);
    return pk_error_advise(error,
                           "give each module a file of its own, with %m in LLVM_PROFILE_FILE");
}

/* The limit on inflated names is one for the file, however many profiles it holds. */
static pk_error *check_names_size(const struct pk_raw_frame *frame,
                                  const struct pk_reading *reading, uint64_t *total) {
    if (reading->bytes.size < PK_NEVER_EXPANDS_TOO_FAR)
        return NULL;
    PK_TRY(pk_name_chunks_measure(pk_raw_section(frame, frame->names), total));
    PK_TRY(pk_name_chunks_measure(pk_raw_section(frame, frame->vtable_names), total));
    return pk_check_expansion(pk_stored_size(reading), *total, frame->offset);
}

pk_error *pk_raw_file_parse(struct pk_raw_file *file, const struct pk_reading *reading,
                            pk_raw_planner *planner, void *arg) {
    file->runs.count = file->traced.count = 0;
    for (unsigned kind = 0; kind < PK_VALUE_KIND_COUNT; kind++)
        pk_value_buffer_clear(&file->values[kind]);
    struct pk_cursor in = pk_cursor_over(reading->bytes, PK_LITTLE_ENDIAN);
    size_t first_with_records = SIZE_MAX;
    uint64_t names_size = 0;
    do {
        PK_TRY_ALLOC(PK_ARRAY_RESERVE(&file->runs, 1));
        struct pk_raw_run *run = &file->runs.items[file->runs.count];
        *run = (struct pk_raw_run){0};
        PK_TRY(pk_raw_frame_take(&in, &run->frame));
        PK_TRY(check_names_size(&run->frame, reading, &names_size));
        PK_TRY(planner(run, reading->options, arg));
        pk_raw_frame_align(&run->frame, run->plan->skew);
        file->runs.count++;
        if (run->plan->slot_count) {
            first_with_records = PK_MIN(first_with_records, file->runs.count - 1);
            PK_TRY(check_against_earlier(run, &file->runs.items[first_with_records].frame));
        }
        PK_TRY(pk_raw_take_values(file, run, &in, reading));
        if (run->frame.flags & PK_TEMPORAL)
            PK_TRY(take_trace(file, run));
        if (run->frame.uniform.size)
            PK_TRY(check_uniform_counters(run));
        while (pk_cursor_left(&in) && *in.at == 0)
            in.at++;
    } while (pk_cursor_left(&in));
    return NULL;
}

void pk_raw_file_release(struct pk_raw_file *file) {
    PK_ARRAY_FREE(&file->runs);
    PK_ARRAY_FREE(&file->traced);
    for (unsigned kind = 0; kind < PK_VALUE_KIND_COUNT; kind++)
        pk_value_buffer_release(&file->values[kind]);
}

static pk_error *plan_afresh(struct pk_raw_run *run, const struct pk_read_options *options,
                             void *planning) {
    return pk_raw_plan_new(&run->frame, options, planning, false, &run->plan);
}

pk_error *pk_raw_read(const struct pk_reading *reading, pk_profile *profile) {
    struct pk_raw_file file = {0};
    struct pk_merge_step step = {.weight = 1};
    struct pk_raw_planning planning = PK_RAW_PLANNING_START;
    pk_error *error = pk_raw_file_parse(&file, reading, plan_afresh, &planning);
    if (!error)
        profile->meta.version = file.runs.items[0].frame.layout.version;
    for (size_t i = 0; i < file.runs.count; i++) {
        if (!error)
            error =
                pk_raw_run_apply(&file, &file.runs.items[i], profile, reading->path, &step, false);
        pk_raw_plan_free(file.runs.items[i].plan);
    }
    pk_raw_planning_release(&planning);
    pk_raw_file_release(&file);
    return error;
}
