/* Minimum-cost flow by successive shortest paths. Imbalances come from edits and lie close
 * together, so each search stops at the nearest vertices that lack flow. */
#include "convert/rebase/function/circulation.h"

#include "support/array.h"

/* Arcs looked at, for one function. */
enum { WORK_LIMIT = 8000000 };
enum { MANY_STEPS = 256 };

struct vertex {
    int64_t excess, potential, distance;
    uint32_t first_step;          /* they end where those of the next vertex start */
    uint32_t reached_by;          /* a step */
    uint32_t seen_in, settled_in; /* the number of a search */
};

struct queued {
    int64_t distance;
    uint32_t vertex;
};

/* Step 2i raises the flow of arc i, and step 2i+1 goes against the arc and lowers it. */
struct network {
    struct pk_flow_arc *arcs;
    struct vertex *vertices;
    size_t vertex_count;
    uint32_t *steps; /* by the vertex that they leave */
    uint32_t *settled;
    size_t settled_count, work;
    uint32_t search;
    struct queued *heap; /* has room for every step */
    size_t heap_size;
};

static uint32_t end_of(const struct network *network, uint32_t step) {
    return step & 1 ? network->arcs[step / 2].from : network->arcs[step / 2].to;
}

/* How much can take the step at its present cost. A step towards the guess has a negative cost. */
static int64_t residual_capacity(const struct network *network, uint32_t step, int64_t *cost) {
    const struct pk_flow_arc *arc = &network->arcs[step / 2];
    int64_t refundable = step & 1 ? arc->flow - arc->guess : arc->guess - arc->flow;
    if (refundable > 0) {
        *cost = -(int64_t)(step & 1 ? arc->raise_cost : arc->lower_cost);
        return refundable;
    }
    *cost = step & 1 ? arc->lower_cost : arc->raise_cost;
    return step & 1 ? arc->flow : INT64_MAX;
}

static void enqueue(struct network *network, struct queued added) {
    size_t at = network->heap_size++;
    for (; at && added.distance < network->heap[(at - 1) / 2].distance; at = (at - 1) / 2)
        network->heap[at] = network->heap[(at - 1) / 2];
    network->heap[at] = added;
}

static uint32_t dequeue(struct network *network) {
    struct queued *heap = network->heap;
    uint32_t first = heap[0].vertex;
    size_t size = --network->heap_size, at = 0;
    for (size_t child; (child = 2 * at + 1) < size; at = child) {
        child += child + 1 < size && heap[child + 1].distance < heap[child].distance;
        if (heap[child].distance >= heap[size].distance)
            break;
        heap[at] = heap[child];
    }
    heap[at] = heap[size];
    return first;
}

static void relax_steps(struct network *network, const struct vertex *from) {
    network->work += from[1].first_step - from->first_step;
    for (size_t i = from->first_step; i < from[1].first_step; i++) {
        uint32_t step = network->steps[i], end = end_of(network, step);
        struct vertex *to = &network->vertices[end];
        int64_t cost;
        if (to->settled_in == network->search || !residual_capacity(network, step, &cost))
            continue;
        int64_t distance = from->distance + cost + from->potential - to->potential;
        if (to->seen_in == network->search && to->distance <= distance)
            continue;
        to->seen_in = network->search;
        to->distance = distance;
        to->reached_by = step;
        enqueue(network, (struct queued){distance, end});
    }
}

/* Going on from a large switch is costly, so excess is left there and later spread all at once. */
static bool is_junction(const struct network *network, uint32_t vertex) {
    return network->vertices[vertex + 1].first_step - network->vertices[vertex].first_step >
           MANY_STEPS;
}

/* How much a vertex takes from this source. */
static int64_t demand_of(const struct network *network, uint32_t source, uint32_t vertex) {
    if (is_junction(network, vertex) && !is_junction(network, source))
        return network->vertices[source].excess;
    return PK_MAX(-network->vertices[vertex].excess, 0);
}

/* Dijkstra's search, until the settled vertices can take the source's excess. The potentials keep
 * its costs from being negative, and afterwards make those on its paths zero. */
static bool search_from(struct network *network, uint32_t source) {
    struct vertex *vertices = network->vertices;
    network->search++;
    network->heap_size = network->settled_count = 0;
    vertices[source].distance = 0;
    enqueue(network, (struct queued){0, source});
    for (int64_t left = vertices[source].excess; network->heap_size;) {
        uint32_t next = dequeue(network);
        if (vertices[next].settled_in == network->search)
            continue;
        vertices[next].settled_in = network->search;
        network->settled[network->settled_count++] = next;
        left -= demand_of(network, source, next);
        if (left > 0) {
            relax_steps(network, &vertices[next]);
            continue;
        }
        for (size_t i = 0; i < network->settled_count; i++) {
            struct vertex *settled = &vertices[network->settled[i]];
            settled->potential += settled->distance - vertices[next].distance;
        }
        return true;
    }
    return false;
}

/* Sends nothing if what was sent since the search has raised the cost of the path. */
static void augment(struct network *network, uint32_t source, uint32_t sink) {
    struct vertex *vertices = network->vertices;
    int64_t amount = PK_MIN(vertices[source].excess, demand_of(network, source, sink)), cost;
    for (uint32_t at = sink, from; amount && at != source; at = from, network->work++) {
        int64_t room = residual_capacity(network, vertices[at].reached_by, &cost);
        from = end_of(network, vertices[at].reached_by ^ 1);
        amount =
            cost + vertices[from].potential == vertices[at].potential ? PK_MIN(amount, room) : 0;
    }
    for (uint32_t at = sink; amount && at != source;
         at = end_of(network, vertices[at].reached_by ^ 1)) {
        uint32_t step = vertices[at].reached_by;
        network->arcs[step / 2].flow += step & 1 ? -amount : amount;
    }
    vertices[source].excess -= amount;
    vertices[sink].excess += amount;
}

/* False if it runs out of work. */
static bool spread_excess(struct network *network, bool of_junctions) {
    for (uint32_t source = 0; source < network->vertex_count; source++)
        while (network->vertices[source].excess > 0 &&
               is_junction(network, source) == of_junctions) {
            if (network->work >= WORK_LIMIT || !search_from(network, source))
                return false;
            for (size_t i = 1; i < network->settled_count && network->work < WORK_LIMIT; i++)
                augment(network, source, network->settled[i]);
        }
    return true;
}

/* Raises arcs so that the hub supplies every deficit, or with `drains` takes every excess. */
static void balance_along_tree(struct network *network, uint32_t hub, bool drains) {
    struct vertex *vertices = network->vertices;
    uint32_t *order = network->settled;
    size_t count = 0;
    vertices[order[count++] = hub].seen_in = ++network->search;
    for (size_t next = 0; next < count; next++) {
        struct vertex *from = &vertices[order[next]];
        from->distance = 0;
        for (size_t i = from->first_step; i < from[1].first_step; i++) {
            uint32_t step = network->steps[i], end = end_of(network, step);
            if ((step & 1) == drains && vertices[end].seen_in != network->search) {
                vertices[order[count++] = end].seen_in = network->search;
                vertices[end].reached_by = step;
            }
        }
    }
    /* `distance` collects what has to pass through a vertex. */
    while (--count) {
        struct vertex *vertex = &vertices[order[count]];
        vertex->distance += PK_MAX(drains ? vertex->excess : -vertex->excess, 0);
        network->arcs[vertex->reached_by / 2].flow += vertex->distance;
        vertices[end_of(network, vertex->reached_by ^ 1)].distance += vertex->distance;
    }
}

static void list_steps(struct network *network, size_t arc_count) {
    struct vertex *vertices = network->vertices;
    for (size_t i = 0; i < arc_count; i++) {
        struct pk_flow_arc *arc = &network->arcs[i];
        arc->flow = arc->guess;
        vertices[arc->from].excess -= arc->guess;
        vertices[arc->to].excess += arc->guess;
        vertices[arc->from].first_step++;
        vertices[arc->to].first_step++;
    }
    for (size_t i = 1; i <= network->vertex_count; i++)
        vertices[i].first_step += vertices[i - 1].first_step;
    for (uint32_t step = (uint32_t)(2 * arc_count); step-- > 0;)
        network->steps[--vertices[end_of(network, step ^ 1)].first_step] = step;
}

pk_error *pk_circulate(struct pk_flow_arc *arcs, size_t arc_count, size_t vertex_count,
                       uint32_t hub, struct pk_arena *arena) {
    struct network network = {
        .arcs = arcs,
        .vertices = pk_arena_zeroed(arena, vertex_count + 1, sizeof *network.vertices),
        .vertex_count = vertex_count,
        .steps = pk_arena_allocate(arena, 2 * arc_count, sizeof *network.steps),
        .settled = pk_arena_allocate(arena, vertex_count, sizeof *network.settled),
        .heap = pk_arena_allocate(arena, 2 * arc_count + 1, sizeof *network.heap)};
    PK_TRY_ALLOC(network.vertices && network.steps && network.settled && network.heap);
    list_steps(&network, arc_count);
    if (!spread_excess(&network, false) || !spread_excess(&network, true)) {
        balance_along_tree(&network, hub, true);
        balance_along_tree(&network, hub, false);
    }
    return NULL;
}
