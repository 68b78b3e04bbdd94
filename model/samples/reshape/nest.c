/* Turns contexts into inlinees: a record whose caller has a record moves into that one. */
#include "model/samples/reshape/reshape.h"

/* For each context. */
struct link {
    struct pk_sample_record *record;
    uint32_t first_callee, next_callee; /* those with records, plus 1 */
};

struct nester {
    struct pk_reshaping reshaping;
    struct pk_samples *samples;
    struct link *links;
    bool merged_bases;
    PK_ARRAY(uint32_t) waiting;
};

static struct pk_sample_record *callers_record(const struct nester *nester, uint32_t id) {
    uint32_t caller = nester->samples->contexts.items[id].caller;
    return caller == PK_NONE ? NULL : nester->links[caller].record;
}

static bool has_callee(const struct nester *nester, uint32_t id,
                       const struct pk_sample_cell *call) {
    uint32_t callee = pk_sample_context_find(nester->samples, id, call->place, call->name);
    return callee != PK_NONE && nester->links[callee].record;
}

/* Calls that become inlinees leave their line, and a line with no count left goes. The cells are
 * changed in place, since the record is about to be freed. */
static void remove_calls(const struct nester *nester, uint32_t id) {
    enum { INLINED = 1 };
    struct pk_sample_node *top = nester->links[id].record->nodes;
    struct pk_sample_cell *cells = (struct pk_sample_cell *)top->cells, *kept = cells;
    /* A body cell has no use for its name, which here marks the lines that have callees. */
    for (uint32_t next = nester->links[id].first_callee; next;
         next = nester->links[next - 1].next_callee) {
        const struct pk_sample_cell *line =
            pk_sample_cells_at(top, nester->samples->contexts.items[next - 1].place);
        if (line && line->kind == PK_CELL_BODY)
            cells[line - cells].name = INLINED;
    }
    for (size_t i = 0; i < top->cell_count; i++) {
        struct pk_sample_cell *line = kept++;
        *line = cells[i];
        if (line->kind != PK_CELL_BODY || line->name != INLINED)
            continue;
        line->name = 0;
        for (size_t left = pk_sample_target_count(top, &cells[i]); left; left--) {
            if (!has_callee(nester, id, &cells[++i])) {
                *kept++ = cells[i];
                continue;
            }
            uint64_t calls = PK_MIN(cells[i].count, line->count);
            line->count -= calls;
            top->total = pk_floored_subtract(top->total, calls);
        }
        if (!line->count)
            kept = line;
    }
    top->cell_count = (uint32_t)(kept - cells);
}

/* Callees have higher ids than their callers, so this goes bottom up. */
static void link_callees(struct nester *nester) {
    for (uint32_t id = (uint32_t)nester->samples->contexts.count; id-- > 0;) {
        struct link *link = &nester->links[id];
        if (link->record && link->first_callee)
            remove_calls(nester, id);
        struct pk_sample_record *caller = link->record ? callers_record(nester, id) : NULL;
        if (!caller)
            continue;
        caller->nodes->total = pk_saturating_add(caller->nodes->total, link->record->nodes->total);
        link->next_callee = nester->links[caller->context].first_callee;
        nester->links[caller->context].first_callee = id + 1;
    }
}

static pk_error *draft_context(struct nester *nester, uint32_t id, uint32_t depth) {
    const struct pk_sample_node *top = nester->links[id].record->nodes;
    PK_EACH_SAMPLE_NODE (node, top) {
        if (depth + node->depth > PK_SAMPLE_MAX_DEPTH)
            return pk_sample_too_deep();
        struct pk_sample_node *copy =
            pk_draft_copy(&nester->reshaping.builder.draft, depth + node->depth, node);
        if (node == top && depth) {
            copy->place = nester->samples->contexts.items[id].place;
            copy->attributes |= nester->merged_bases ? PK_ALSO_IN_BASE : 0;
        }
    }
    for (uint32_t next = nester->links[id].first_callee; next;
         next = nester->links[next - 1].next_callee)
        PK_TRY_ALLOC(PK_ARRAY_PUSH(&nester->waiting, next - 1));
    return NULL;
}

static pk_error *add_to_base(struct nester *nester, const struct pk_sample_record *record) {
    uint32_t base, start = nester->samples->contexts.items[record->context].depth;
    PK_TRY(draft_context(nester, record->context, 0));
    while (nester->waiting.count) {
        uint32_t id = nester->waiting.items[--nester->waiting.count];
        PK_TRY(draft_context(nester, id, nester->samples->contexts.items[id].depth - start));
    }
    PK_TRY(pk_sample_context_add(nester->samples, PK_NONE, 0, record->nodes->name, &base));
    return pk_sample_commit(&nester->reshaping.builder, base, record->head);
}

static pk_error *nest(struct nester *nester) {
    struct pk_reshaping *reshaping = &nester->reshaping;
    PK_TRY_ALLOC(nester->links =
                     pk_allocate_zeroed(nester->samples->contexts.count, sizeof *nester->links));
    for (size_t i = 0; i < reshaping->count; i++)
        nester->links[reshaping->records[i].context].record = &reshaping->records[i];
    link_callees(nester);
    for (size_t i = 0; i < reshaping->count; i++)
        if (nester->merged_bases || !callers_record(nester, reshaping->records[i].context))
            PK_TRY(add_to_base(nester, &reshaping->records[i]));
    return NULL;
}

pk_error *pk_samples_nest(pk_profile *profile, bool merged_bases,
                          const struct pk_merge_step *step) {
    if (!(profile->samples.flags & PK_SAMPLE_CONTEXTS))
        return NULL;
    struct nester nester = {.samples = &profile->samples, .merged_bases = merged_bases};
    pk_error *error = pk_reshaping_start(&nester.reshaping, profile, step);
    if (!error)
        error = nest(&nester);
    free(nester.links);
    PK_ARRAY_FREE(&nester.waiting);
    profile->samples.flags &= ~(unsigned)PK_SAMPLE_CONTEXTS;
    return pk_reshaping_finish(&nester.reshaping, error);
}
