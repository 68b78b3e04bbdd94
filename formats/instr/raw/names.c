/* Giving slots their names: from the profile's name section, or from the program behind it. */
#include "formats/debug_files.h"
#include "formats/instr/correlate.h"
#include "formats/instr/raw/raw.h"

#include <inttypes.h>

/* The names are usually in the order of the records, and then need no index. */
pk_error *pk_raw_plan_resolve_names(struct pk_raw_plan *plan) {
    struct pk_name_list *list = &plan->names;
    struct pk_cursor chunks = pk_raw_section(&plan->model, plan->model.names);
    for (size_t i = 0, name = 0; i < plan->slot_count; i++, name++) {
        uint64_t guid = plan->slots[i].guid;
        if (name >= list->count || list->items[name].guid != guid) {
            PK_TRY_ALLOC(pk_name_list_index(list));
            name = pk_name_list_find(list, guid);
        }
        if (name == PK_NONE)
            return pk_error_at_offset(PK_ERROR_MALFORMED, pk_cursor_offset(&chunks),
                                      "the name of record %zu, with the hash 0x%016" PRIx64
                                      ", is not among the names",
                                      i, guid);
        plan->slots[i].name = (uint32_t)name;
    }
    return NULL;
}

static bool has_build_id(const struct pk_raw_frame *frame, struct pk_span build_id) {
    struct pk_cursor ids = pk_raw_section(frame, frame->binary_ids);
    bool same = !frame->binary_ids.size;
    while (!same && pk_cursor_left(&ids))
        same = pk_span_equal(pk_take_binary_id(&ids, true), build_id);
    return same;
}

/* On Windows the counters start at an odd address, and the runtime rounds their number up. */
static bool fits(const struct pk_raw_frame *frame, struct pk_span build_id, uint64_t counter_size) {
    return frame->counters.size >= counter_size &&
           frame->counters.size - counter_size < pk_raw_counter_size(frame->flags) &&
           has_build_id(frame, build_id);
}

static bool wrote_profile(const struct pk_correlation *program, const void *frame) {
    return fits(frame, program->build_id, program->counter_section_size);
}

static pk_error *check_program(const struct pk_raw_frame *frame, const char *program,
                               const struct pk_correlation *correlation) {
    if (wrote_profile(correlation, frame))
        return NULL;
    bool same = has_build_id(frame, correlation->build_id);
    pk_error *error =
        pk_error_new(PK_ERROR_INCOMPATIBLE, "%s did not write this profile: %s", program,
                     same ? "it has another number of counters" : "the build id differs");
    pk_error_advise(error, "name the very program that was run");
    return pk_error_with_fault(error, PK_FAULT_CORRELATION_BUILD_ID);
}

static pk_error *take_functions(struct pk_raw_plan *plan,
                                const struct pk_correlation *correlation) {
    size_t count = plan->slot_count = correlation->functions.count, text_size = 0;
    for (size_t i = 0; i < count; i++)
        text_size += correlation->functions.items[i].name.size + 1;
    plan->skew = (size_t)(correlation->functions.items[0].counter_offset %
                          pk_raw_counter_size(plan->model.flags));
    plan->slots = pk_allocate(count, sizeof *plan->slots);
    char *text = pk_sink_claim(&plan->name_text, text_size);
    PK_TRY_ALLOC(plan->slots && PK_ARRAY_RESERVE(&plan->names, count) && text &&
                 !plan->name_text.error);
    struct pk_name *names = plan->names.items;
    plan->names.count = count;
    for (size_t i = 0; i < count; text += names[i++].length + 1) {
        const struct pk_correlated_function *function = &correlation->functions.items[i];
        names[i] = (struct pk_name){memcpy(text, function->name.data, function->name.size),
                                    function->name.size};
        text[function->name.size] = '\0';
        plan->slots[i] =
            (struct pk_raw_slot){.hash = function->hash,
                                 .first_counter = function->counter_offset - plan->skew,
                                 .first_bitmap_byte = function->bitmap_offset,
                                 .counter_count = function->counter_count,
                                 .bitmap_size = function->bitmap_size,
                                 .name = (uint32_t)i};
    }
    pk_names_compute_guids(names, count, 1);
    for (size_t i = 0; i < count; i++)
        plan->slots[i].guid = names[i].guid;
    return NULL;
}

/* What tells whether a program, or one slice of it, wrote a profile. */
struct pk_raw_program {
    const char *path;
    struct pk_span build_id;
    uint64_t counter_section_size;
};

struct survey {
    struct pk_raw_planning *planning;
    const char *path;
    bool *out_of_memory;
};

static bool note_slice(const struct pk_correlation *slice, const void *arg) {
    const struct survey *survey = arg;
    struct pk_span id = {pk_arena_string(&survey->planning->arena, slice->build_id),
                         slice->build_id.size};
    struct pk_raw_program program = {survey->path, id, slice->counter_section_size};
    *survey->out_of_memory |= !id.data || !PK_ARRAY_PUSH(&survey->planning->programs, program);
    return false;
}

/* Each program is opened once, however many profiles ask. One that is not instrumented is left out.
 */
static pk_error *survey_programs(struct pk_raw_planning *planning,
                                 const struct pk_read_options *options) {
    for (; planning->programs_seen <= options->more_binaries.count; planning->programs_seen++) {
        size_t seen = planning->programs_seen, slices = planning->programs.count;
        bool out_of_memory = false;
        struct survey survey = {planning,
                                seen ? options->more_binaries.items[seen - 1] : options->binary,
                                &out_of_memory};
        struct pk_correlation correlation = {
            .wrote_profile = note_slice, .arg = &survey, .wants_only_identity = true};
        pk_error *error = pk_correlation_read(survey.path, false, 0, &correlation);
        pk_correlation_release(&correlation);
        if (!error && out_of_memory)
            error = pk_error_no_memory();
        if (error)
            planning->programs.count = slices;
        if (error && pk_error_code_of(error) != PK_ERROR_INCOMPATIBLE)
            return error;
        pk_error_free(error);
    }
    return NULL;
}

/* Of several programs, exactly one has to fit. */
static pk_error *choose_program(const struct pk_raw_frame *frame,
                                const struct pk_read_options *options,
                                struct pk_raw_planning *planning, const char **chosen) {
    pthread_mutex_lock(&planning->lock);
    pk_error *error = survey_programs(planning, options);
    pthread_mutex_unlock(&planning->lock);
    PK_TRY(error);
    *chosen = NULL;
    for (size_t i = 0; i < planning->programs.count; i++) {
        const struct pk_raw_program *program = &planning->programs.items[i];
        if (program->path == *chosen ||
            !fits(frame, program->build_id, program->counter_section_size))
            continue;
        if (*chosen)
            return pk_error_advise(pk_error_new(PK_ERROR_NEEDS_INPUT,
                                                "both %s and %s could have written it", *chosen,
                                                program->path),
                                   "link the programs with -Wl,--build-id");
        *chosen = program->path;
        if (frame->binary_ids.size)
            break;
    }
    if (*chosen)
        return NULL;
    return pk_error_with_fault(
        pk_error_new(PK_ERROR_INCOMPATIBLE, "none of the programs that were given wrote it"),
        PK_FAULT_CORRELATION_BUILD_ID);
}

pk_error *pk_raw_plan_correlate(struct pk_raw_plan *plan, const struct pk_read_options *options,
                                struct pk_raw_planning *planning) {
    const struct pk_raw_frame *frame = &plan->model;
    bool from_debug_info = frame->flags & PK_FLAG_DEBUG_INFO;
    if (!options->binary && !pk_looks_for_debug_files(options)) {
        pk_error *error = pk_error_at_offset(
            PK_ERROR_NEEDS_INPUT, frame->offset,
            "it holds only counters, and their functions are in the program's %s",
            from_debug_info ? "debug info" : "own sections");
        pk_error_suggest(error, PK_REMEDY_GIVE_BINARY, "name the program");
        return pk_error_with_fault(error, PK_FAULT_CORRELATION_MISSING);
    }
    const char *program = options->binary;
    if (program && options->more_binaries.count)
        PK_TRY(choose_program(frame, options, planning, &program));
    struct pk_correlation correlation = {.wrote_profile = wrote_profile, .arg = frame};
    struct pk_cursor ids = pk_raw_section(frame, frame->binary_ids);
    struct pk_span id = pk_cursor_left(&ids) ? pk_take_binary_id(&ids, true) : pk_span_of("");
    struct pk_arena arena = {0};
    pk_error *error = program ? NULL : pk_find_debug_file(options, id, &arena, &program);
    if (!error)
        error = pk_correlation_read(program, from_debug_info, frame->layout.version, &correlation);
    if (!error)
        error = check_program(frame, program, &correlation);
    if (!error)
        error = take_functions(plan, &correlation);
    pk_correlation_release(&correlation);
    pk_arena_release(&arena);
    return error;
}
