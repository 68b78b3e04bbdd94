#include "formats/coverage/branches.h"

/* Sites form a tree. The outermost are positions in the file, and the children of a macro's use are
 * the uses of further macros inside it. */
struct pk_branch_site {
    pk_position position;
    uint32_t parent, first_child, next_sibling; /* each may be PK_NONE */
    bool has_branches;
    uint64_t counts[2];
};

/* PK_NONE when memory runs out. */
static uint32_t site_at(struct pk_branch_counter *counter, uint32_t parent, pk_position position) {
    uint64_t key = pk_mix(position, parent);
    PK_EACH_CANDIDATE (id, &counter->index, key)
        if (counter->sites.items[id].position == position &&
            counter->sites.items[id].parent == parent)
            return id;
    size_t id = counter->sites.count;
    bool added =
        PK_ARRAY_PUSH(&counter->sites, (struct pk_branch_site){position, parent, PK_NONE}) &&
        pk_index_add(&counter->index, key, id);
    return added ? (uint32_t)id : PK_NONE;
}

/* A condition of which neither outcome has a counter is a constant, and no branch. */
static bool is_branch(const struct pk_branch *branch) {
    return branch->is_possible[0] || branch->is_possible[1];
}

static bool add_branch(struct pk_branch_counter *counter, uint32_t id,
                       const struct pk_branch *branch) {
    if (id == PK_NONE)
        return false;
    struct pk_branch_site *site = &counter->sites.items[id];
    site->has_branches = true;
    for (size_t outcome = 0; outcome < 2; outcome++)
        site->counts[outcome] = pk_saturating_add(site->counts[outcome], branch->counts[outcome]);
    return true;
}

bool pk_branch_counter_add_view(struct pk_branch_counter *counter,
                                const struct pk_source_view *view) {
    for (uint32_t i = 0; i < view->branch_count; i++) {
        const struct pk_branch *branch = &view->branches[i];
        if (is_branch(branch) &&
            !add_branch(counter, site_at(counter, PK_NONE, branch->start), branch))
            return false;
    }
    return true;
}

/* The site of a view below the main one, made together with those above it. */
static uint32_t site_of_macro(struct pk_branch_counter *counter,
                              const struct pk_function_regions *function, uint32_t view) {
    uint32_t *sites = counter->site_of_view.items;
    size_t depth = 0;
    for (uint32_t at = view; at != function->main_view && sites[at] == PK_NONE;
         at = function->views[at].parent)
        counter->path.items[depth++] = at;
    while (depth--) {
        uint32_t at = counter->path.items[depth];
        sites[at] = site_at(counter, sites[function->views[at].parent], function->views[at].use);
        if (sites[at] == PK_NONE)
            return PK_NONE;
    }
    return sites[view];
}

bool pk_branch_counter_add_macros(struct pk_branch_counter *counter,
                                  const struct pk_function_regions *function) {
    if (!PK_ARRAY_RESERVE(&counter->site_of_view, function->view_count) ||
        !PK_ARRAY_RESERVE(&counter->path, function->view_count))
        return false;
    for (uint32_t id = 0; id < function->view_count; id++)
        counter->site_of_view.items[id] = PK_NONE;
    for (uint32_t id = 0; id < function->view_count; id++) {
        const struct pk_source_view *view = &function->views[id];
        if (id == function->main_view || !view->is_reached)
            continue;
        for (uint32_t i = 0; i < view->branch_count; i++)
            if (is_branch(&view->branches[i]) &&
                !add_branch(counter, site_of_macro(counter, function, id), &view->branches[i]))
                return false;
    }
    return true;
}

/* Links the children of each site in the order of the text, and gives the first outermost site. */
static uint32_t link_sites(struct pk_branch_counter *counter) {
    struct pk_branch_site *sites = counter->sites.items;
    size_t count = counter->sites.count;
    struct pk_keyed *order = counter->order.items;
    for (size_t id = 0; id < count; id++)
        order[id] = (struct pk_keyed){~sites[id].position, id};
    pk_sort_keyed_with(order, count, order + count);
    uint32_t first = PK_NONE;
    for (size_t i = 0; i < count; i++) {
        struct pk_branch_site *site = &sites[order[i].value];
        uint32_t *head = site->parent == PK_NONE ? &first : &sites[site->parent].first_child;
        site->next_sibling = *head;
        *head = (uint32_t)order[i].value;
    }
    return first;
}

static uint32_t next_in_preorder(const struct pk_branch_site *sites, uint32_t id) {
    if (sites[id].first_child != PK_NONE)
        return sites[id].first_child;
    while (sites[id].next_sibling == PK_NONE && sites[id].parent != PK_NONE)
        id = sites[id].parent;
    return sites[id].next_sibling;
}

bool pk_branch_counter_finish(struct pk_branch_counter *counter, pk_branch_visit *visit,
                              void *arg) {
    if (!counter->sites.count)
        return true;
    if (!PK_ARRAY_RESERVE(&counter->order, 2 * counter->sites.count))
        return false;
    const struct pk_branch_site *sites = counter->sites.items;
    uint32_t line = 0;
    for (uint32_t id = link_sites(counter); id != PK_NONE; id = next_in_preorder(sites, id)) {
        if (sites[id].parent == PK_NONE)
            line = pk_line_of(sites[id].position);
        if (sites[id].has_branches)
            visit(line, sites[id].counts, arg);
    }
    counter->sites.count = 0;
    pk_index_release(&counter->index);
    return true;
}

void pk_branch_counter_release(struct pk_branch_counter *counter) {
    PK_ARRAY_FREE(&counter->sites);
    pk_index_release(&counter->index);
    PK_ARRAY_FREE(&counter->site_of_view);
    PK_ARRAY_FREE(&counter->path);
    PK_ARRAY_FREE(&counter->order);
}
