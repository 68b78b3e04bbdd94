#include "formats/graph/graph_dump.h"

#include "formats/graph/ir_instruction.h"
#include "support/text/lines.h"

/* As in "Edge 1: 1-->4-*c  W=7205759402115072000". Node 0 is the outside. */
struct printed_edge {
    uint64_t from, to;
    bool removed, off_tree, critical, weightless;
};

struct parser {
    struct pk_graphs *graphs;
    struct pk_lines lines;
    struct pk_graph graph;
    enum { BETWEEN_GRAPHS, BEFORE_EDGES, IN_EDGES } state;
    uint64_t stated_edges;
    PK_ARRAY(struct printed_edge) edges;
};

static bool take_text(struct pk_span *line, const char *text) {
    bool found = pk_span_starts_with(*line, text);
    if (found)
        *line = pk_span_from(*line, strlen(text));
    return found;
}

static pk_error *damaged(const struct parser *parser, enum pk_error_code code, const char *cause) {
    pk_error *error = pk_error_at_line(code, parser->lines.number, "%s", cause);
    if (parser->state != BETWEEN_GRAPHS)
        pk_error_in_function(error, pk_name_text(&parser->graphs->names, parser->graph.name));
    return pk_error_advise(error, "compilers that run at once mix their output, so give each its "
                                  "own file for standard error");
}

/* A counted critical edge is printed as removed, and again at the end as its two halves. */
static size_t first_half(const struct parser *parser) {
    const struct printed_edge *edges = parser->edges.items;
    size_t first = 0;
    while (first < parser->edges.count &&
           !(edges[first].weightless && edges[first].from && edges[first].to))
        first++;
    return first;
}

static pk_error *finish_graph(struct parser *parser) {
    struct pk_graphs *graphs = parser->graphs;
    struct pk_graph *graph = &parser->graph;
    const struct printed_edge *edges = parser->edges.items;
    size_t half = first_half(parser), total = parser->edges.count;
    graph->edge_count = (uint32_t)half;
    PK_TRY_ALLOC(graph->edges = pk_arena_allocate(&graphs->arena, half, sizeof *graph->edges));
    size_t entries = 0;
    for (size_t i = 0; i < graph->edge_count; i++) {
        const struct printed_edge *edge = &edges[i];
        if (PK_MAX(edge->from, edge->to) > total || (!edge->from && edge->to != 1))
            return damaged(parser, PK_ERROR_MALFORMED, "an edge leads to a block that cannot be");
        bool split = edge->removed && edge->off_tree && edge->critical && half + 1 < total &&
                     edges[half].from == edge->from && edges[half + 1].to == edge->to;
        bool counted = split || (edge->off_tree && !edge->removed && !edge->critical);
        graph->edges[i] =
            (struct pk_graph_edge){(uint32_t)(edge->from - 1), (uint32_t)(edge->to - 1),
                                   counted                           ? graph->counter_count
                                   : edge->off_tree || edge->removed ? PK_GRAPH_NEVER
                                                                     : PK_GRAPH_ON_TREE};
        half += split ? 2 : 0;
        entries += !edge->from;
        graph->counter_count += counted;
        graph->block_count = (uint32_t)PK_MAX(graph->block_count, PK_MAX(edge->from, edge->to));
    }
    if (half != total || entries != 1)
        return damaged(parser, PK_ERROR_MALFORMED, "the edges do not make a function's graph");
    parser->state = BETWEEN_GRAPHS;
    return pk_graphs_adopt(graphs, graph);
}

static pk_error *parse_edge(struct parser *parser, struct pk_span line) {
    struct printed_edge edge = {0};
    uint64_t number = 0, weight = 0;
    bool sound = pk_ir_take_number(&line, &number) && take_text(&line, ": ") &&
                 pk_ir_take_number(&line, &edge.from) && take_text(&line, "-->") &&
                 pk_ir_take_number(&line, &edge.to);
    edge.removed = take_text(&line, "-");
    line = pk_trim(line);
    edge.off_tree = take_text(&line, "*");
    line = pk_trim(line);
    edge.critical = take_text(&line, "c");
    line = pk_trim(line);
    if (!sound || !take_text(&line, "W=") || !pk_ir_take_number(&line, &weight))
        return damaged(parser, PK_ERROR_MALFORMED, "the edge cannot be read");
    if (parser->state != IN_EDGES || number != parser->edges.count)
        return damaged(parser, PK_ERROR_MALFORMED, "the edge is out of sequence");
    edge.weightless = weight == 0;
    PK_TRY_ALLOC(PK_ARRAY_PUSH(&parser->edges, edge));
    return parser->edges.count == parser->stated_edges ? finish_graph(parser) : NULL;
}

static pk_error *start_graph(struct parser *parser, struct pk_span line) {
    static const char before_hash[] = " Hash: ";
    if (parser->state != BETWEEN_GRAPHS)
        return damaged(parser, PK_ERROR_MALFORMED,
                       "another graph starts before this one has ended");
    struct pk_span hash = pk_ir_after(line, before_hash);
    parser->graph = (struct pk_graph){.file = PK_NONE};
    if (!hash.data ||
        !pk_ir_take_number(&(struct pk_span){hash.data, hash.size}, &parser->graph.hash))
        return damaged(parser, PK_ERROR_MALFORMED, "the function has no hash");
    struct pk_span name = {line.data, line.size - hash.size - strlen(before_hash)};
    PK_TRY_ALLOC((parser->graph.name = pk_names_add(&parser->graphs->names, name)) != PK_NONE);
    parser->edges.count = 0;
    parser->state = BEFORE_EDGES;
    return NULL;
}

/* Warnings share the stream, so other lines are passed over. */
static pk_error *parse_line(struct parser *parser, struct pk_span line) {
    if (take_text(&line, "Edge ") && line.size && pk_is_digit(line.data[0]))
        return parse_edge(parser, line);
    if (take_text(&line, "Dump Function "))
        return start_graph(parser, line);
    if (take_text(&line, "Number of Edges: ")) {
        if (parser->state != BEFORE_EDGES || !pk_ir_take_number(&line, &parser->stated_edges) ||
            parser->stated_edges >= PK_NONE)
            return damaged(parser, PK_ERROR_MALFORMED, "the list of edges is out of place");
        parser->state = IN_EDGES;
    }
    return NULL;
}

pk_error *pk_graph_dump_parse(struct pk_graphs *graphs, struct pk_span text) {
    struct parser parser = {graphs, pk_lines_over(text)};
    pk_error *error = NULL;
    for (struct pk_span line; !error && pk_lines_next(&parser.lines, &line);)
        error = parse_line(&parser, pk_trim(line));
    if (!error && parser.state != BETWEEN_GRAPHS)
        error = damaged(&parser, PK_ERROR_TRUNCATED, "truncated in the graph");
    PK_ARRAY_FREE(&parser.edges);
    return error;
}
