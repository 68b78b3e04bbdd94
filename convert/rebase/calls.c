/* Passing the change in calls from callers to callees. Only the calls of changed functions are
 * counted, as their difference from the old ones, so calls through pointers and from other programs
 * stay as they were. */
#include "convert/rebase/stages.h"

#include <math.h>

/* The calls are estimates too, so a small change is ignored, and code that ran is not made cold. */
static const double least_change = 0.1, least_factor = 1.0 / 16;

/* Adds `factor` times the calls that a function makes, with the callees inlined in it. */
static void count_calls(struct pk_program *program, uint32_t function, double factor) {
    const struct pk_progress *own = &program->functions[function];
    for (const struct pk_body *body = own->own; body && !own->is_duplicate; body = body->inlined)
        for (size_t i = 0; i < body->graph->call_count; i++) {
            const struct pk_graph_call *call = &body->graph->calls[i];
            if (body->is_counted[i] && call->callee != own->own->graph->name) {
                program->callees[call->callee].gained_calls +=
                    factor * (double)body->runs[call->block];
                program->callees[call->callee].is_called = true;
            }
        }
}

static pk_error *withdraw_old_calls(struct pk_program *program, uint32_t old,
                                    struct pk_arena *scratch) {
    const struct pk_graph *graph = &program->builds->from->list.items[old];
    struct pk_block_function solved;
    PK_TRY(graph->call_count
               ? pk_graph_solve(graph, program->builds->records[old], scratch, &solved)
               : NULL);
    for (size_t i = 0; i < graph->call_count; i++) {
        pk_name_id name = program->builds->new_names[graph->calls[i].callee];
        if (name != PK_NONE && graph->calls[i].callee != graph->name &&
            program->builds->has_run[name])
            program->callees[name].gained_calls -= (double)solved.counts[graph->calls[i].block];
    }
    return NULL;
}

/* The calls of a rewritten function are unknown, so they are taken to be as before. */
pk_error *pk_replace_calls(struct pk_program *program, uint32_t function,
                           struct pk_arena *scratch) {
    const struct pk_linked_builds *builds = program->builds;
    struct pk_progress *own = &program->functions[function];
    if (!own->own || own->is_rewritten || own->is_duplicate)
        return NULL;
    count_calls(program, function, 1);
    for (size_t i = 0; i < own->kept_count; i++) {
        uint32_t old = own->kept[i].old_function;
        bool is_gone = builds->new_names[builds->from->list.items[old].name] == PK_NONE;
        if (!i || (is_gone && !program->is_withdrawn[old]))
            PK_TRY(withdraw_old_calls(program, old, scratch));
        program->is_withdrawn[old] = true;
    }
    return NULL;
}

/* A function with the same graph keeps its counts. So does one that nothing is seen to call any
 * more, which may now be called in some other way. */
pk_error *pk_follow_calls(struct pk_program *program, uint32_t function, struct pk_arena *scratch) {
    struct pk_progress *own = &program->functions[function];
    pk_name_id name = program->builds->onto->list.items[function].name;
    const struct pk_callee *callee = &program->callees[name];
    if (pk_lacks_counts(program->builds, name) && callee->gained_calls >= 1) {
        PK_TRY(pk_guess_body(program, function, pk_scaled_count(1, callee->gained_calls), scratch));
        count_calls(program, function, 1);
        return NULL;
    }
    if (!own->own || own->is_exact || own->is_rewritten || !(callee->is_called || own->copies))
        return NULL;
    double entries = pk_body_outside_entries(own->own), inlined = 0;
    if (entries < 1 || fabs(callee->gained_calls) < least_change * entries ||
        (!own->copies && pk_body_is_mostly_loop(own->own)))
        return NULL;
    for (const struct pk_body *body = own->copies; body; body = body->next)
        inlined += body->factor * (double)body->edges[0];
    double factor = PK_MAX(1 + callee->gained_calls / entries, least_factor - inlined / entries);
    factor = PK_MAX(factor, 0);
    count_calls(program, function, factor - 1);
    for (struct pk_body *body = own->own; body; body = body->inlined)
        body->factor = factor;
    own->is_balanced = false;
    return NULL;
}
