#include "convert/rebase/function/precedents.h"

/* A shallow expression is common, so it is a precedent only where its places behaved alike. */
static const float widest_shallow_spread = 0.3F;

static uint64_t key_of(struct pk_expression expression, bool is_deep, uint32_t label) {
    uint32_t hash = is_deep ? expression.deep | 1 : expression.shallow & ~UINT32_C(1);
    return (uint64_t)hash << 32 | label;
}

/* Even, and far above the labels of arcs. */
static uint32_t site_label(unsigned kind) {
    return UINT32_MAX - 1 - 2 * kind;
}

static struct pk_precedent *find(const pk_precedents *precedents, uint64_t key) {
    uint32_t id = PK_MAP_FIND(precedents, key);
    return id == PK_NONE ? NULL : &precedents->items[id];
}

/* NULL without memory. */
static struct pk_precedent *intern(pk_precedents *precedents, uint64_t key) {
    uint32_t id;
    return PK_MAP_INTERN(precedents, key, &id, (struct pk_precedent){key, .least = 1})
               ? &precedents->items[id]
               : NULL;
}

/* Of a two-way choice, only the outcome PK_LABEL_HOLDS is stored. */
static pk_error *add_outcome(pk_precedents *precedents, struct pk_expression condition,
                             uint32_t label, uint64_t taken, uint64_t total) {
    taken = PK_MIN(taken, total);
    if (label == PK_LABEL_FAILS)
        taken = total - taken;
    for (int is_deep = 0; total && is_deep <= 1; is_deep++) {
        struct pk_precedent *precedent =
            intern(precedents,
                   key_of(condition, is_deep, label == PK_LABEL_FAILS ? PK_LABEL_HOLDS : label));
        PK_TRY_ALLOC(precedent);
        float share = (float)taken / (float)total;
        precedent->taken += (double)taken;
        precedent->total += (double)total;
        precedent->least = PK_MIN(precedent->least, share);
        precedent->most = PK_MAX(precedent->most, share);
    }
    return NULL;
}

static pk_error *add_value_sites(pk_precedents *precedents, const struct pk_cfg *cfg,
                                 const struct pk_record_data *record) {
    const struct pk_graph *graph = cfg->graph;
    const struct pk_graph_site *site = graph->sites + graph->select_count;
    for (unsigned kind = 0; kind < PK_VALUE_KIND_COUNT; site += graph->site_counts[kind++])
        for (size_t i = 0;
             record->site_counts[kind] == graph->site_counts[kind] && i < graph->site_counts[kind];
             i++) {
            double total = (double)pk_cfg_block_count(cfg, site[i].block);
            struct pk_precedent *precedent =
                intern(precedents, key_of(site[i].value, true, site_label(kind)));
            PK_TRY_ALLOC(precedent);
            if (total > precedent->total) {
                precedent->total = total;
                precedent->site = &record->sites[pk_sites_before(record, kind) + i];
            }
        }
    return NULL;
}

pk_error *pk_precedents_add(pk_precedents *precedents, const struct pk_cfg *cfg,
                            const struct pk_record_data *record) {
    for (size_t i = 0; i < cfg->arc_count; i++) {
        const struct pk_arc *arc = &cfg->arcs[i];
        const struct pk_node *node = &cfg->nodes[arc->from];
        if (arc->label == PK_LABEL_HOLDS || node->block->terminator == PK_ENDS_IN_SWITCH)
            PK_TRY(add_outcome(precedents, node->block->condition, arc->label, arc->count,
                               node->count));
    }
    const struct pk_graph *graph = cfg->graph;
    for (size_t i = 0; i < graph->select_count; i++) {
        const struct pk_graph_site *select = &graph->sites[i];
        PK_TRY(add_outcome(precedents, select->value, pk_select_label(select),
                           record->counts[graph->counter_count + i],
                           pk_cfg_block_count(cfg, select->block)));
    }
    return add_value_sites(precedents, cfg, record);
}

double pk_precedent_share(const pk_precedents *precedents, struct pk_expression condition,
                          uint32_t label) {
    uint32_t stored = label == PK_LABEL_FAILS ? PK_LABEL_HOLDS : label;
    const struct pk_precedent *found = find(precedents, key_of(condition, true, stored));
    if (!found) {
        found = find(precedents, key_of(condition, false, stored));
        if (!found || found->most - found->least > widest_shallow_spread)
            return -1;
    }
    double share = PK_MIN(found->taken / found->total, 1);
    return label == PK_LABEL_FAILS ? 1 - share : share;
}

double pk_precedent_runs(const pk_precedents *precedents, struct pk_expression condition) {
    const struct pk_precedent *found = find(precedents, key_of(condition, true, PK_LABEL_HOLDS));
    return found ? found->total : 0;
}

const struct pk_precedent *pk_precedent_site(const pk_precedents *precedents,
                                             struct pk_expression value, unsigned kind) {
    const struct pk_precedent *found = find(precedents, key_of(value, true, site_label(kind)));
    return found && found->site ? found : NULL;
}
