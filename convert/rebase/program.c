/* Runs the stages, and then makes each function's record from its bodies. */
#include "convert/rebase/program.h"

#include "convert/rebase/stages.h"

enum { INLINING_BUDGET = 200000, INLINING_BUDGET_PER_FUNCTION = 10 };

static bool is_identical(const struct pk_linked_builds *builds, uint32_t function) {
    return pk_graphs_are_identical(pk_old_graph(builds, function),
                                   &builds->onto->list.items[function]);
}

/* For a function that is identical, never ran, or is only marked as hot or warm. */
static pk_error *keep_record(struct pk_program *program, uint32_t function,
                             struct pk_record_data *record) {
    const struct pk_record_data *old = pk_old_record(program->builds, function);
    const struct pk_graph *new = &program->builds->onto->list.items[function];
    if (!old)
        return NULL;
    if (is_identical(program->builds, function)) {
        *record = *old;
        record->hash = new->hash;
        return NULL;
    }
    PK_TRY(pk_empty_record(new, program->arena, record));
    record->counts[0] = old->counts[0];
    return NULL;
}

/* The compiler takes a function without a record as unknown, and one with zero counts as cold. */
static pk_error *conclude(struct pk_program *program, uint32_t function, struct pk_arena *scratch) {
    const struct pk_linked_builds *builds = program->builds;
    struct pk_progress *own = &program->functions[function];
    struct pk_new_record *result = &program->carried->records[function];
    double *kept_shares = program->carried->kept_shares, weight = 0, kept = 0, entries = 0;
    if (own->is_rewritten)
        return NULL;
    if (own->own)
        own->own->next = own->copies;
    const struct pk_body *first = own->own ? own->own : own->copies;
    for (const struct pk_body *body = first; body; body = body->next) {
        entries += body->factor * (double)body->edges[0];
        weight += body->factor * body->weight.all;
        kept += PK_MIN(body->factor, 1) * body->weight.kept;
    }
    for (size_t i = 0; own->own && !own->is_duplicate && i < own->kept_count; i++)
        kept_shares[own->kept[i].old_function] += PK_MIN(own->own->factor, 1) * own->kept[i].share;
    if (own->is_exact)
        kept_shares[builds->old_function[function]] = 1;
    bool has_old_counts = pk_record_has_counts(pk_old_record(builds, function));
    result->outcome = own->is_exact && !builds->is_uncertain[function] ? PK_CARRIED_EXACTLY
                      : has_old_counts || kept > weight / 2            ? PK_CARRIED_MATCHED
                                                                       : PK_CARRIED_GUESSED;
    if (!first || (!has_old_counts && entries < 1) ||
        (own->is_exact && is_identical(builds, function)))
        return keep_record(program, function, &result->data);
    result->guessed_share = weight > 0 && !own->is_exact ? 1 - kept / weight : 0;
    return pk_sum_bodies(first, own->is_balanced && !first->next, scratch, program->arena,
                         &result->data);
}

/* In reverse postorder, so that callers come before their callees except in a cycle. */
static pk_error *order_by_calls(const struct pk_linked_builds *builds, struct pk_arena *arena,
                                uint32_t **order) {
    size_t count = builds->onto->list.count, depth = 0, first = count;
    uint32_t *calls_followed = pk_arena_nones(arena, count);
    uint32_t *stack = *order = pk_arena_nones(arena, count);
    PK_TRY_ALLOC(stack && calls_followed);
    for (uint32_t root = 0; root < count; root++) {
        if (calls_followed[root] == PK_NONE)
            calls_followed[stack[depth++] = root] = 0;
        while (depth) {
            uint32_t caller = stack[depth - 1];
            const struct pk_graph *graph = &builds->onto->list.items[caller];
            if (calls_followed[caller] == graph->call_count) {
                (*order)[--first] = stack[--depth];
                continue;
            }
            uint32_t next = builds->first_new[graph->calls[calls_followed[caller]++].callee];
            if (next != PK_NONE && calls_followed[next] == PK_NONE)
                calls_followed[stack[depth++] = next] = 0;
        }
    }
    return NULL;
}

static pk_error *find_duplicates(struct pk_program *program) {
    const struct pk_linked_builds *builds = program->builds;
    bool *is_taken = pk_arena_zeroed(program->arena, builds->from->list.count, sizeof(bool));
    PK_TRY_ALLOC(is_taken);
    for (size_t i = 0; i < builds->onto->list.count; i++) {
        pk_name_id name = builds->onto->list.items[i].name;
        uint32_t old = builds->old_function[i];
        program->callees[name].has_variants |= builds->first_new[name] != i;
        if (!builds->has_run[name]) {
            program->functions[i].is_duplicate = builds->first_new[name] != i;
        } else if (old != PK_NONE) {
            program->functions[i].is_duplicate = is_taken[old];
            is_taken[old] = true;
        }
    }
    return NULL;
}

static pk_error *run(struct pk_program *program) {
    static pk_stage *const stages[] = {pk_match_alone, pk_match_with_callees, pk_replace_calls,
                                       pk_follow_calls, conclude};
    const struct pk_graphs *onto = program->builds->onto;
    uint32_t *order;
    PK_TRY(find_duplicates(program));
    PK_TRY(order_by_calls(program->builds, program->arena, &order));
    for (size_t stage = 0; stage < PK_COUNT_OF(stages); stage++)
        for (size_t i = 0; i < onto->list.count; i++) {
            struct pk_arena scratch = {0};
            program->visit++;
            pk_error *error = stages[stage](program, order[i], &scratch);
            pk_arena_release(&scratch);
            PK_TRY(pk_error_in_function(
                error, pk_name_text(&onto->names, onto->list.items[order[i]].name)));
        }
    return NULL;
}

pk_error *pk_carry_program(const struct pk_linked_builds *builds, struct pk_arena *arena,
                           struct pk_carried_program *carried) {
    size_t olds = builds->from->list.count, news = builds->onto->list.count;
    *carried = (struct pk_carried_program){pk_arena_zeroed(arena, news, sizeof *carried->records),
                                           pk_arena_zeroed(arena, olds, sizeof(double))};
    struct pk_program program = {
        builds,
        arena,
        carried,
        pk_arena_zeroed(arena, news, sizeof *program.functions),
        pk_arena_zeroed(arena, builds->onto->names.entries.count, sizeof *program.callees),
        pk_arena_zeroed(arena, olds, sizeof(bool)),
        .budget = INLINING_BUDGET + INLINING_BUDGET_PER_FUNCTION * news};
    PK_TRY_ALLOC(carried->records && carried->kept_shares && program.functions && program.callees &&
                 program.is_withdrawn);
    pk_error *error = run(&program);
    PK_MAP_FREE(&program.precedents);
    return error;
}
