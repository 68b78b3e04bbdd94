#include "formats/graph/file.h"

#include "support/io/cursor.h"

#include <inttypes.h>
#include <libdeflate.h>

/* The fewest bytes that each can take. */
enum { FUNCTION_SIZE = 24, BLOCK_SIZE = 5, EDGE_SIZE = 1, SITE_SIZE = 9, CALL_SIZE = 2 };
enum { MAX_RAW_VERSION = 255 };

/* The first failure sticks, and everything reads as 0 after it. */
struct reader {
    struct pk_graphs *graphs;
    struct pk_cursor in;
    PK_ARRAY(pk_name_id) names;
    pk_error *error;
};

static bool has_failed(const struct reader *reader) {
    return reader->error || pk_cursor_failed(&reader->in);
}

static bool require(struct reader *reader, bool holds, const char *cause) {
    if (!holds && !has_failed(reader)) {
        reader->error =
            pk_error_at_offset(PK_ERROR_MALFORMED, pk_cursor_offset(&reader->in), "%s", cause);
        reader->in.at = reader->in.end;
    }
    return !has_failed(reader);
}

static bool allocated(struct reader *reader, bool succeeded) {
    if (!succeeded && !has_failed(reader))
        reader->error = pk_error_no_memory();
    return succeeded && !has_failed(reader);
}

static uint32_t take_below(struct reader *reader, uint64_t limit, const char *cause) {
    uint64_t value = pk_take_uleb(&reader->in);
    return require(reader, value < limit, cause) ? (uint32_t)value : 0;
}

static uint32_t take_count(struct reader *reader, size_t item_size) {
    return (uint32_t)pk_cursor_admit(
        &reader->in, take_below(reader, UINT32_C(1) << 30, "a count is too large"), item_size);
}

static uint32_t take_block_number(struct reader *reader, const struct pk_graph *graph) {
    return take_below(reader, graph->block_count, "a block number is past the last block");
}

static uint32_t take_line(struct reader *reader) {
    return take_below(reader, UINT64_C(1) << 32, "a line number is too large");
}

static struct pk_span take_string(struct reader *reader) {
    return pk_take_bytes(&reader->in, pk_take_uleb(&reader->in));
}

static pk_name_id take_name(struct reader *reader) {
    uint32_t number = take_below(reader, reader->names.count + 1, "a name is used before its text");
    if (number)
        return reader->names.items[number - 1];
    pk_name_id name = pk_names_add(&reader->graphs->names, take_string(reader));
    allocated(reader, name != PK_NONE && PK_ARRAY_PUSH(&reader->names, name));
    return name;
}

static struct pk_expression take_expression(struct reader *reader) {
    uint32_t deep = pk_take_u32(&reader->in);
    return (struct pk_expression){deep, pk_take_u32(&reader->in)};
}

static uint32_t take_counter(struct reader *reader) {
    uint32_t stored = take_below(reader, PK_GRAPH_NEVER, "a counter number is too large");
    return stored == PK_STORED_ON_TREE ? PK_GRAPH_ON_TREE
           : stored == PK_STORED_NEVER ? PK_GRAPH_NEVER
                                       : stored - PK_STORED_FIRST_COUNTER;
}

static void take_edges(struct reader *reader, struct pk_graph *graph, uint32_t number) {
    struct pk_graph_block *block = &graph->blocks[number];
    uint32_t count = take_below(reader, graph->edge_count - block->first_edge + 1,
                                "the blocks have more edges than the function");
    bool leaves = pk_terminator_allows(block->terminator, 0);
    require(reader, leaves ? count == 1 : pk_terminator_allows(block->terminator, count),
            "a block has the wrong number of edges");
    block[1].first_edge = block->first_edge + count;
    for (size_t i = block->first_edge; i < block[1].first_edge; i++) {
        uint32_t to = take_block_number(reader, graph);
        require(reader, leaves == (to == 0), "an edge does not suit the end of its block");
        graph->edges[i] =
            (struct pk_graph_edge){number, to ? to : PK_OUTSIDE, take_counter(reader)};
        if (block->terminator == PK_ENDS_IN_SWITCH)
            graph->edges[i].label = pk_take_u32(&reader->in);
    }
}

static void take_block(struct reader *reader, struct pk_graph *graph, uint32_t number,
                       uint32_t token_total) {
    struct pk_graph_block *block = &graph->blocks[number];
    uint8_t ending = pk_take_u8(&reader->in);
    block->terminator = ending & ((1 << PK_STORED_EXPECTED_SHIFT) - 1);
    block->expected = ending >> PK_STORED_EXPECTED_SHIFT;
    require(reader, block->expected <= 2, "a block expects an edge that it cannot have");
    uint32_t count =
        take_below(reader, PK_MIN(token_total - block->first_token, PK_MAX_BLOCK_TOKENS) + 1,
                   "a fingerprint is too long");
    block[1].first_token = block->first_token + count;
    uint16_t *tokens = graph->tokens + block->first_token;
    bool is_sorted = true;
    for (size_t i = 0; i < count; i++) {
        tokens[i] = pk_take_u16(&reader->in);
        is_sorted &= !i || tokens[i - 1] <= tokens[i];
    }
    require(reader, is_sorted, "a fingerprint is not sorted");
    if (pk_terminator_has_condition(block->terminator))
        block->condition = take_expression(reader);
    if (graph->file != PK_NONE)
        block->line = take_line(reader);
    take_edges(reader, graph, number);
}

static void take_blocks(struct reader *reader, struct pk_graph *graph) {
    struct pk_arena *arena = &reader->graphs->arena;
    graph->block_count = take_count(reader, BLOCK_SIZE);
    graph->edge_count = take_count(reader, EDGE_SIZE);
    uint32_t token_total = take_count(reader, sizeof *graph->tokens);
    if (!require(reader, graph->block_count && graph->edge_count, "a function has no entry"))
        return;
    graph->blocks = pk_arena_zeroed(arena, graph->block_count + 1, sizeof *graph->blocks);
    graph->edges = pk_arena_allocate(arena, graph->edge_count, sizeof *graph->edges);
    graph->tokens = pk_arena_allocate(arena, token_total, sizeof *graph->tokens);
    if (!allocated(reader, graph->blocks && graph->edges && graph->tokens))
        return;
    graph->edges[0] = (struct pk_graph_edge){PK_OUTSIDE, 0, take_counter(reader)};
    graph->blocks[0].first_edge = 1;
    for (uint32_t i = 0; i < graph->block_count && !has_failed(reader); i++)
        take_block(reader, graph, i, token_total);
    require(reader,
            graph->blocks[graph->block_count].first_edge == graph->edge_count &&
                pk_graph_token_count(graph) == token_total,
            "the blocks do not add up to the function's totals");
}

static void take_sites_and_calls(struct reader *reader, struct pk_graph *graph) {
    struct pk_arena *arena = &reader->graphs->arena;
    graph->select_count = take_count(reader, SITE_SIZE);
    for (unsigned kind = 0; kind < PK_STORED_VALUE_KINDS; kind++)
        graph->site_counts[kind] = take_count(reader, SITE_SIZE);
    size_t sites = pk_graph_site_count(graph);
    graph->sites = pk_arena_allocate(arena, sites, sizeof *graph->sites);
    if (!allocated(reader, graph->sites))
        return;
    for (size_t i = 0; i < sites && !has_failed(reader); i++) {
        graph->sites[i].block = take_block_number(reader, graph);
        graph->sites[i].value = take_expression(reader);
    }
    graph->call_count = take_count(reader, CALL_SIZE);
    graph->calls = pk_arena_allocate(arena, graph->call_count, sizeof *graph->calls);
    for (size_t i = 0; allocated(reader, graph->calls) && i < graph->call_count; i++) {
        graph->calls[i].block = take_block_number(reader, graph);
        graph->calls[i].callee = take_name(reader);
    }
}

static void take_function(struct reader *reader) {
    struct pk_graph graph = {take_name(reader), .file = PK_NONE};
    graph.hash = pk_take_u64(&reader->in);
    if (take_below(reader, 2, "a function's flags are not known")) {
        graph.file = take_name(reader);
        graph.line = take_line(reader);
    }
    take_blocks(reader, &graph);
    take_sites_and_calls(reader, &graph);
    bool is_sound = false;
    if (!has_failed(reader))
        reader->error = pk_graph_count_counters(&graph, &is_sound);
    if (require(reader, is_sound && graph.counter_count, "a counter is missing or repeated"))
        reader->error = pk_graphs_adopt(reader->graphs, &graph);
}

static void take_content(struct reader *reader) {
    struct pk_span compiler = take_string(reader);
    unsigned raw_version = take_below(reader, MAX_RAW_VERSION + 1, "the raw version is not known");
    unsigned flags = take_below(reader, UINT32_MAX, "the flags are not known");
    if (require(reader,
                raw_version && (flags & PK_IR_LEVEL) && !(flags & ~(unsigned)PK_GRAPH_FLAGS),
                "the kind of instrumentation is not known"))
        reader->error = pk_graphs_note_compiler(reader->graphs, compiler, raw_version, flags);
    for (uint32_t left = take_count(reader, FUNCTION_SIZE); left && !has_failed(reader); left--)
        take_function(reader);
    require(reader, !pk_cursor_left(&reader->in), "bytes follow the last function");
}

pk_error *pk_graph_file_parse(struct pk_graphs *graphs, struct pk_span bytes) {
    struct reader reader = {graphs, pk_cursor_over(bytes, PK_LITTLE_ENDIAN)};
    pk_take_bytes(&reader.in, PK_GRAPH_FILE_MAGIC_SIZE);
    uint32_t version = pk_take_u32(&reader.in);
    pk_cursor_admit(&reader.in, 1, PK_GRAPH_FILE_CHECKSUM_SIZE);
    PK_TRY(pk_cursor_check_header(&reader.in));
    if (version != PK_GRAPH_FILE_VERSION)
        return pk_error_advise(pk_error_at_offset(PK_ERROR_VERSION, PK_GRAPH_FILE_MAGIC_SIZE,
                                                  "graph file version %" PRIu32 " is not known",
                                                  version),
                               "use a newer profkit");
    size_t size = bytes.size - PK_GRAPH_FILE_CHECKSUM_SIZE;
    if (libdeflate_crc32(0, bytes.data, size) != pk_load_u32(bytes.data + size, PK_LITTLE_ENDIAN))
        return pk_error_advise(
            pk_error_at_offset(PK_ERROR_MALFORMED, size, "the checksum is wrong"),
            "the file is damaged or cut short, so copy or make it again");
    reader.in.end = bytes.data + size;
    reader.in.nested = true;
    take_content(&reader);
    PK_ARRAY_FREE(&reader.names);
    return reader.error ? reader.error : pk_cursor_check(&reader.in, "the graphs");
}
