#include "formats/graph/file.h"

#include "support/io/compress.h"
#include "support/io/output.h"

#include <libdeflate.h>

/* Names are numbered by first use, so that equal graphs give equal bytes. */
struct writer {
    const struct pk_graphs *graphs;
    struct pk_sink *out;
    uint32_t *numbers; /* by name; 0 until it is used */
    uint32_t name_count;
};

static void put_string(struct pk_sink *out, struct pk_span text) {
    pk_put_uleb(out, text.size);
    pk_put_span(out, text);
}

static void put_name(struct writer *writer, pk_name_id name) {
    pk_put_uleb(writer->out, writer->numbers[name]);
    if (!writer->numbers[name]) {
        writer->numbers[name] = ++writer->name_count;
        put_string(writer->out, pk_name_text(&writer->graphs->names, name));
    }
}

static void put_expression(struct pk_sink *out, struct pk_expression expression) {
    pk_put_u32(out, expression.deep);
    pk_put_u32(out, expression.shallow);
}

static void put_counter(struct pk_sink *out, uint32_t counter) {
    pk_put_uleb(out, counter == PK_GRAPH_ON_TREE ? PK_STORED_ON_TREE
                     : counter == PK_GRAPH_NEVER ? PK_STORED_NEVER
                                                 : PK_STORED_FIRST_COUNTER + (uint64_t)counter);
}

static void put_block(struct pk_sink *out, const struct pk_graph *graph,
                      const struct pk_graph_block *block) {
    pk_put_u8(out, (uint8_t)(block->terminator | block->expected << PK_STORED_EXPECTED_SHIFT));
    pk_put_uleb(out, block[1].first_token - block->first_token);
    for (size_t i = block->first_token; i < block[1].first_token; i++)
        pk_put_u16(out, graph->tokens[i]);
    if (pk_terminator_has_condition(block->terminator))
        put_expression(out, block->condition);
    if (graph->file != PK_NONE)
        pk_put_uleb(out, block->line);
    pk_put_uleb(out, block[1].first_edge - block->first_edge);
    for (size_t i = block->first_edge; i < block[1].first_edge; i++) {
        pk_put_uleb(out, graph->edges[i].to == PK_OUTSIDE ? 0 : graph->edges[i].to);
        put_counter(out, graph->edges[i].counter);
        if (block->terminator == PK_ENDS_IN_SWITCH)
            pk_put_u32(out, graph->edges[i].label);
    }
}

static void put_function(struct writer *writer, const struct pk_graph *graph) {
    struct pk_sink *out = writer->out;
    put_name(writer, graph->name);
    pk_put_u64(out, graph->hash);
    pk_put_u8(out, graph->file != PK_NONE);
    if (graph->file != PK_NONE) {
        put_name(writer, graph->file);
        pk_put_uleb(out, graph->line);
    }
    pk_put_uleb(out, graph->block_count);
    pk_put_uleb(out, graph->edge_count);
    pk_put_uleb(out, pk_graph_token_count(graph));
    put_counter(out, graph->edges[0].counter);
    for (size_t i = 0; i < graph->block_count; i++)
        put_block(out, graph, &graph->blocks[i]);
    pk_put_uleb(out, graph->select_count);
    for (unsigned kind = 0; kind < PK_STORED_VALUE_KINDS; kind++)
        pk_put_uleb(out, graph->site_counts[kind]);
    for (size_t i = 0; i < pk_graph_site_count(graph); i++) {
        pk_put_uleb(out, graph->sites[i].block);
        put_expression(out, graph->sites[i].value);
    }
    pk_put_uleb(out, graph->call_count);
    for (size_t i = 0; i < graph->call_count; i++) {
        pk_put_uleb(out, graph->calls[i].block);
        put_name(writer, graph->calls[i].callee);
    }
}

static pk_error *encode(const struct pk_graphs *graphs, struct pk_sink *out) {
    struct writer writer = {graphs, out,
                            pk_allocate_zeroed(graphs->names.entries.count, sizeof(uint32_t))};
    PK_TRY_ALLOC(writer.numbers);
    pk_put_text(out, PK_GRAPH_FILE_MAGIC);
    pk_put_u32(out, PK_GRAPH_FILE_VERSION);
    put_string(out, pk_span_of(graphs->compiler ? graphs->compiler : ""));
    pk_put_uleb(out, graphs->raw_version);
    pk_put_uleb(out, graphs->flags);
    pk_put_uleb(out, graphs->list.count);
    for (size_t i = 0; i < graphs->list.count; i++)
        put_function(&writer, &graphs->list.items[i]);
    free(writer.numbers);
    pk_put_u32(out, libdeflate_crc32(0, out->data, out->used));
    return pk_sink_finish(out);
}

static pk_error *put_plain(struct pk_sink *out, void *graphs) {
    struct pk_sink plain = {0};
    pk_error *error = encode(graphs, &plain);
    pk_put_span(out, pk_sink_bytes(&plain));
    pk_sink_release(&plain);
    return error;
}

static pk_error *put_packed(struct pk_sink *out, void *graphs) {
    struct pk_sink plain = {0};
    struct pk_zstd_stream *stream = NULL;
    pk_error *error = encode(graphs, &plain);
    if (!error)
        error = pk_zstd_compress(&stream, pk_sink_bytes(&plain), true, out);
    pk_zstd_stream_free(stream);
    pk_sink_release(&plain);
    return error;
}

pk_error *pk_graphs_write_file(const pk_graphs *graphs, const char *path) {
    bool output_compresses = pk_span_ends_with(pk_span_of(path), ".zst");
    return pk_output_write(path, output_compresses ? put_plain : put_packed, (void *)graphs);
}

pk_error *pk_graphs_write_memory(const pk_graphs *graphs, void **data, size_t *size) {
    struct pk_sink out = {0};
    pk_error *error = put_packed(&out, (void *)graphs);
    if (error)
        pk_sink_release(&out);
    *data = error ? NULL : out.data;
    *size = error ? 0 : out.used;
    return error;
}
