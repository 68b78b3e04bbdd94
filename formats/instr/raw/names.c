/* Giving slots their names: from the profile's name section, or from the program behind it. */
#include "formats/debug_files.h"
#include "formats/instr/correlate.h"
#include "formats/instr/raw/raw.h"
#include "model/names/name_list.h"

#include <inttypes.h>

/* The names are usually in the order of the records, and then need no index. */
static pk_error *resolve(struct pk_raw_plan *plan, struct pk_name_list *list, unsigned threads) {
    struct pk_cursor chunks = pk_raw_section(&plan->model, plan->model.names);
    PK_TRY(pk_name_list_read(list, chunks, plan->slot_count, threads, &plan->name_text));
    PK_TRY_ALLOC(plan->slot_names = pk_allocate(plan->slot_count, sizeof *plan->slot_names));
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
        plan->slot_names[i] = list->items[name];
    }
    return NULL;
}

pk_error *pk_raw_plan_resolve_names(struct pk_raw_plan *plan, unsigned threads) {
    struct pk_name_list list = {0};
    pk_error *error = resolve(plan, &list, threads);
    pk_name_list_release(&list);
    return error;
}

static bool has_build_id(const struct pk_raw_frame *frame, struct pk_span build_id) {
    struct pk_cursor ids = pk_raw_section(frame, frame->binary_ids);
    bool same = !frame->binary_ids.size;
    while (!same && pk_cursor_left(&ids))
        same = pk_span_equal(pk_take_binary_id(&ids, true), build_id);
    return same;
}

/* On Windows the counters start at an odd address, and the runtime rounds their number up. */
static bool wrote_profile(const struct pk_correlation *program, const void *arg) {
    const struct pk_raw_frame *frame = arg;
    return has_build_id(frame, program->build_id) &&
           frame->counters.size >= program->counter_section_size &&
           frame->counters.size - program->counter_section_size < pk_raw_counter_size(frame->flags);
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
        text_size += correlation->functions.items[i].name.size;
    plan->skew = (size_t)(correlation->functions.items[0].counter_offset %
                          pk_raw_counter_size(plan->model.flags));
    plan->slots = pk_allocate(count, sizeof *plan->slots);
    plan->slot_names = pk_allocate(count, sizeof *plan->slot_names);
    char *text = pk_sink_claim(&plan->name_text, text_size);
    PK_TRY_ALLOC(plan->slots && plan->slot_names && text && !plan->name_text.error);
    for (size_t i = 0; i < count; text += plan->slot_names[i++].length) {
        const struct pk_correlated_function *function = &correlation->functions.items[i];
        plan->slot_names[i] = (struct pk_name){
            memcpy(text, function->name.data, function->name.size), function->name.size};
        plan->slots[i] =
            (struct pk_raw_slot){.hash = function->hash,
                                 .first_counter = function->counter_offset - plan->skew,
                                 .first_bitmap_byte = function->bitmap_offset,
                                 .counter_count = function->counter_count,
                                 .bitmap_size = function->bitmap_size};
    }
    pk_names_compute_guids(plan->slot_names, count, 1);
    for (size_t i = 0; i < count; i++)
        plan->slots[i].guid = plan->slot_names[i].guid;
    return NULL;
}

/* Of several programs, exactly one has to fit. */
static pk_error *choose_program(const struct pk_raw_frame *frame,
                                const struct pk_read_options *options, const char **chosen) {
    struct pk_strings more = options->more_binaries;
    *chosen = more.count ? NULL : options->binary;
    for (size_t i = 0; more.count && i <= more.count; i++) {
        const char *program = i ? more.items[i - 1] : options->binary;
        struct pk_correlation correlation = {
            .wrote_profile = wrote_profile, .arg = frame, .wants_only_identity = true};
        pk_error *misfit = pk_correlation_read(program, false, 0, &correlation);
        if (!misfit)
            misfit = check_program(frame, program, &correlation);
        pk_correlation_release(&correlation);
        if (misfit && pk_error_code_of(misfit) != PK_ERROR_INCOMPATIBLE)
            return misfit;
        if (!misfit && *chosen && !frame->binary_ids.size)
            return pk_error_advise(pk_error_new(PK_ERROR_NEEDS_INPUT,
                                                "both %s and %s could have written it", *chosen,
                                                program),
                                   "link the programs with -Wl,--build-id");
        *chosen = misfit || *chosen ? *chosen : program;
        pk_error_free(misfit);
    }
    if (*chosen)
        return NULL;
    return pk_error_with_fault(
        pk_error_new(PK_ERROR_INCOMPATIBLE, "none of the programs that were given wrote it"),
        PK_FAULT_CORRELATION_BUILD_ID);
}

pk_error *pk_raw_plan_correlate(struct pk_raw_plan *plan, const struct pk_read_options *options) {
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
    const char *program = NULL;
    if (options->binary)
        PK_TRY(choose_program(frame, options, &program));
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
