/* A changed function is first matched with its partner alone. Where callees have come, gone or
 * changed much, it is matched again with those inlined, so that moved code is found. */
#include "convert/rebase/stages.h"

enum { FEWEST_NODES_TO_REWRITE = 32 };

/* If a callee fits its partner less than this, code may have moved to or from its callers. */
static const double good_fit = 0.8;
/* Inlining brings in code that cannot match, so it may lower the fit a little and still be right.
 */
static const double least_share_of_fit = 0.9;

static pk_error *study_old_function(struct pk_program *program, size_t old, uint64_t *entry_count) {
    const struct pk_record_data *record = program->builds->records[old];
    *entry_count = record && !pk_record_is_pseudo(record) ? 0 : PK_UNKNOWN;
    if (!pk_record_has_counts(record))
        return NULL;
    struct pk_arena arena = {0};
    struct pk_cfg cfg;
    pk_error *error =
        pk_cfg_make_counted(&program->builds->from->list.items[old], record, &arena, &cfg);
    if (!error) {
        *entry_count = cfg.entry_count;
        error = pk_precedents_add(&program->precedents, &cfg, record);
    }
    pk_arena_release(&arena);
    return error;
}

static pk_error *gather_evidence(struct pk_program *program) {
    if (program->tokens)
        return NULL;
    const struct pk_linked_builds *builds = program->builds;
    const struct pk_graphs *from = builds->from, *onto = builds->onto;
    uint64_t *by_old_name = pk_arena_zeroed(program->arena, from->names.entries.count, 8);
    uint64_t *entry_counts = pk_arena_allocate(program->arena, onto->names.entries.count, 8);
    program->tokens = pk_arena_zeroed(program->arena, 1, sizeof *program->tokens);
    PK_TRY_ALLOC(by_old_name && entry_counts && program->tokens);
    for (size_t i = 0; i < from->list.count; i++) {
        uint64_t count, *sum = &by_old_name[from->list.items[i].name];
        PK_TRY(pk_error_in_function(study_old_function(program, i, &count),
                                    pk_name_text(&from->names, from->list.items[i].name)));
        *sum = pk_saturating_add(*sum, count);
    }
    for (size_t i = 0; i < onto->names.entries.count; i++)
        entry_counts[i] =
            builds->old_names[i] == PK_NONE ? PK_UNKNOWN : by_old_name[builds->old_names[i]];
    program->evidence = (struct pk_evidence){NULL, &program->precedents, entry_counts,
                                             builds->new_names, &onto->names};
    return NULL;
}

static void note_old_calls(struct pk_program *program, const struct pk_graph *old) {
    for (size_t i = 0; i < old->call_count; i++) {
        pk_name_id name = program->builds->new_names[old->calls[i].callee];
        if (name != PK_NONE)
            program->callees[name].old_caller = program->visit;
    }
}

/* A function that never ran stays cold for a caller that could call it before. */
static bool stays_cold(const struct pk_program *program, pk_name_id callee) {
    return pk_lacks_counts(program->builds, callee) &&
           program->callees[callee].old_caller == program->visit;
}

/* What is to be inlined in one function. */
struct choice {
    const struct pk_program *program;
    bool has_more_indirect_calls;
};

static uint32_t choose_new_callee(const void *arg, pk_name_id callee) {
    const struct pk_program *program = ((const struct choice *)arg)->program;
    uint32_t function = program->builds->first_new[callee];
    if (function == PK_NONE || program->callees[callee].has_variants)
        return PK_NONE;
    bool is_new = program->builds->old_names[callee] == PK_NONE;
    return is_new || program->functions[function].may_have_moved_code ? function : PK_NONE;
}

/* A callee that is still there may have become the target of a new indirect call. */
static uint32_t choose_old_callee(const void *arg, pk_name_id callee) {
    const struct choice *choice = arg;
    const struct pk_program *program = choice->program;
    pk_name_id name = program->builds->new_names[callee];
    bool is_still_called = name != PK_NONE && (choice->has_more_indirect_calls ||
                                               program->callees[name].new_caller == program->visit);
    return is_still_called ? PK_NONE : program->builds->old_with_counts[callee];
}

/* A function of both builds, perhaps with callees inlined, and its new counts. */
struct attempt {
    struct pk_inlined old, new;
    double *shares; /* by old part */
    struct pk_carried_function carried;
};

static pk_error *match(struct pk_program *program, struct attempt *attempt,
                       struct pk_arena *scratch) {
    struct pk_record_data record;
    PK_TRY_ALLOC(attempt->shares =
                     pk_arena_allocate(scratch, attempt->old.part_count, sizeof(double)));
    PK_TRY(pk_inlined_record(&attempt->old, program->builds->records, scratch, &record,
                             attempt->shares));
    PK_TRY(gather_evidence(program));
    struct pk_function_job job = {&attempt->old.graph, &attempt->new.graph, &record,
                                  .evidence = program->evidence, program->tokens};
    return pk_carry_function(&job, scratch, &attempt->carried);
}

static double kept_share(const struct attempt *attempt, size_t part) {
    const struct pk_carried_function *carried = &attempt->carried;
    struct pk_part_weight weight =
        pk_weigh_part(&attempt->old.parts[part], &carried->old, &carried->cfg, carried->new_node);
    return attempt->shares[part] * (weight.all > 0 ? weight.kept / weight.all : 1);
}

/* Of a function that was carried exactly, only the callees are taken from a second attempt. */
static pk_error *adopt(struct pk_program *program, const struct attempt *attempt) {
    struct pk_progress *own = &program->functions[attempt->new.parts->function];
    struct pk_body *last = own->own;
    note_old_calls(program, &attempt->old.graph);
    for (uint32_t i = 0; i < attempt->new.part_count; i++) {
        const struct pk_inlined_part *part = &attempt->new.parts[i];
        struct pk_body *body = own->own;
        if (i || !own->is_exact)
            PK_TRY(pk_body_of_part(&attempt->new, i, &attempt->carried, program->arena, &body));
        for (size_t k = 0; k < part->graph->call_count; k++)
            body->is_counted[k] =
                part->callees[k] == PK_NONE && !stays_cold(program, part->graph->calls[k].callee);
        if (i) {
            body->next = program->functions[part->function].copies;
            program->functions[part->function].copies = last->inlined = body;
        } else {
            own->own = body;
        }
        last = body;
    }
    own->kept_count = attempt->old.part_count;
    PK_TRY_ALLOC(own->kept = pk_arena_allocate(program->arena, own->kept_count, sizeof *own->kept));
    for (size_t i = 0; i < own->kept_count; i++)
        own->kept[i] = (struct pk_kept_code){attempt->old.parts[i].function,
                                             !i && own->is_exact ? 1 : kept_share(attempt, i)};
    own->is_balanced = own->is_exact || attempt->new.part_count == 1;
    return NULL;
}

static double fit_of(const struct pk_carried_function *carried) {
    return PK_MIN(carried->kept_share, 1 - carried->guessed_share);
}

/* With so little to go on, hot new paths come out cold, and the compiler's own guesses are better.
 * A function that only lost its hottest blocks, as when a loop is unrolled, has no such paths. */
static bool is_rewritten(const struct pk_carried_function *carried) {
    size_t nodes = carried->cfg.node_count, unmatched = 0;
    for (size_t i = 0; i < nodes; i++)
        unmatched += carried->old_node[i] == PK_NONE;
    return carried->kept_share < 1.0 / 3 && nodes >= FEWEST_NODES_TO_REWRITE &&
           10 * unmatched > nodes;
}

static bool has_same_callees(const struct pk_linked_builds *builds, const struct pk_graph *old,
                             const struct pk_graph *new) {
    bool same = old->call_count == new->call_count;
    for (size_t i = 0; same && i < new->call_count; i++)
        same = builds->first_new[new->calls[i].callee] == PK_NONE ||
               builds->old_names[new->calls[i].callee] == old->calls[i].callee;
    return same;
}

pk_error *pk_match_alone(struct pk_program *program, uint32_t function, struct pk_arena *scratch) {
    const struct pk_linked_builds *builds = program->builds;
    const struct pk_graph *old = pk_old_graph(builds, function),
                          *new = &builds->onto->list.items[function];
    struct pk_progress *own = &program->functions[function];
    bool is_identical =
        builds->old_function[function] != PK_NONE && pk_graphs_are_identical(old, new);
    program->carried->has_changes |= !is_identical;
    if (!pk_record_has_counts(pk_old_record(builds, function)))
        return NULL;
    own->is_exact = is_identical && has_same_callees(builds, old, new);
    if (own->is_exact)
        return NULL;
    struct attempt attempt;
    PK_TRY(pk_inline_calls(builds->from, builds->old_function[function], NULL, NULL, scratch,
                           &attempt.old));
    PK_TRY(pk_inline_calls(builds->onto, function, NULL, NULL, scratch, &attempt.new));
    PK_TRY(match(program, &attempt, scratch));
    PK_TRY(adopt(program, &attempt));
    own->is_exact = attempt.carried.is_exact || is_identical;
    own->fit = fit_of(&attempt.carried);
    own->is_rewritten = is_rewritten(&attempt.carried);
    own->may_have_moved_code = !own->is_exact && !own->is_rewritten && own->fit < good_fit &&
                               !pk_body_is_mostly_loop(own->own);
    return NULL;
}

pk_error *pk_match_with_callees(struct pk_program *program, uint32_t function,
                                struct pk_arena *scratch) {
    const struct pk_linked_builds *builds = program->builds;
    struct pk_progress *own = &program->functions[function];
    if (!own->own || own->is_duplicate || !program->budget)
        return NULL;
    const struct pk_graph *old = pk_old_graph(builds, function), *new = own->own->graph;
    struct attempt attempt;
    struct choice choice = {program, new->site_counts[PK_INDIRECT_CALL] >
                                         old->site_counts[PK_INDIRECT_CALL]};
    PK_TRY(
        pk_inline_calls(builds->onto, function, choose_new_callee, &choice, scratch, &attempt.new));
    for (size_t i = 0; i < attempt.new.graph.call_count; i++)
        program->callees[attempt.new.graph.calls[i].callee].new_caller = program->visit;
    PK_TRY(pk_inline_calls(builds->from, builds->old_function[function], choose_old_callee, &choice,
                           scratch, &attempt.old));
    if (attempt.new.part_count == 1 && attempt.old.part_count == 1)
        return NULL;
    size_t work = attempt.old.graph.block_count + attempt.new.graph.block_count;
    program->budget -= PK_MIN(program->budget, work);
    if (attempt.new.part_count == 1 && own->is_exact)
        return NULL;
    PK_TRY(match(program, &attempt, scratch));
    if (is_rewritten(&attempt.carried) || fit_of(&attempt.carried) < least_share_of_fit * own->fit)
        return NULL;
    own->is_rewritten = false;
    return adopt(program, &attempt);
}

pk_error *pk_guess_body(struct pk_program *program, uint32_t function, uint64_t calls,
                        struct pk_arena *scratch) {
    struct pk_progress *own = &program->functions[function];
    struct pk_inlined new;
    struct pk_carried_function carried;
    PK_TRY(gather_evidence(program));
    PK_TRY(pk_inline_calls(program->builds->onto, function, NULL, NULL, scratch, &new));
    struct pk_function_job job = {
        .new = &new.graph, .entry_count = calls, program->evidence, program->tokens};
    PK_TRY(pk_carry_function(&job, scratch, &carried));
    PK_TRY(pk_body_of_part(&new, 0, &carried, program->arena, &own->own));
    own->is_balanced = true;
    return NULL;
}
