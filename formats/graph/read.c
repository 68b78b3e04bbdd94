#include "formats/graph/read.h"

#include "formats/graph/file.h"
#include "formats/graph/graph_dump.h"
#include "formats/graph/ir_dump.h"
#include "support/io/foreign.h"
#include "support/io/source.h"
#include "support/os/walk.h"

static pk_error *holds_no_graph(const char *path) {
    pk_error *error = pk_error_new(PK_ERROR_UNRECOGNIZED, "it holds no graph");
    pk_error_advise(error, "give a graph file, or what clang prints with the flags of the "
                           "instrumented build and -mllvm " PK_IR_DUMP_OPTION);
    return pk_error_in_file(error, path);
}

/* A compiler that had nothing to say leaves an empty dump, so a file without graphs is no error. */
static pk_error *parse(struct pk_graphs *graphs, struct pk_span bytes, bool edges_suffice) {
    if (pk_is_graph_file(bytes))
        return pk_graph_file_parse(graphs, bytes);
    PK_TRY(pk_refuse_foreign(bytes));
    if (pk_is_ir_dump(bytes))
        return pk_ir_dump_parse(graphs, bytes);
    if (edges_suffice)
        return pk_graph_dump_parse(graphs, bytes);
    /* Passing over a profile or an object in a list of dumps would hide a mistake. */
    return bytes.size && memchr(bytes.data, 0, bytes.size) ? holds_no_graph(NULL) : NULL;
}

struct reading {
    struct pk_graphs *graphs;
    bool edges_suffice;
};

static pk_error *read_file(const struct reading *reading, const char *path) {
    struct pk_source source = {0};
    PK_TRY(pk_source_open(&source, path));
    return pk_source_finish(&source, parse(reading->graphs, source.bytes, reading->edges_suffice));
}

static pk_error *read_entry(struct pk_walk_entry *entry, void *reading) {
    return entry->type == PK_REGULAR_FILE ? read_file(reading, entry->path) : NULL;
}

static pk_error *read_files(struct pk_graphs *graphs, struct pk_strings paths, bool edges_suffice) {
    struct reading reading = {graphs, edges_suffice};
    struct pk_arena found = {0};
    pk_error *error = NULL;
    for (size_t i = 0; !error && i < paths.count; i++)
        error = pk_path_status(paths.items[i]).type == PK_DIRECTORY
                    ? pk_walk_directory(paths.items[i], false, &found, read_entry, &reading)
                    : read_file(&reading, paths.items[i]);
    pk_arena_release(&found);
    return error;
}

pk_error *pk_graphs_read_for(struct pk_graphs *graphs, struct pk_strings paths,
                             const pk_profile *profile) {
    PK_TRY(read_files(graphs, paths, true));
    graphs->origin = paths.count ? paths.items[0] : NULL;
    return graphs->list.count ? pk_graphs_check_compiler(graphs, profile)
                              : holds_no_graph(graphs->origin);
}

pk_error *pk_graphs_hand_over(pk_graphs *graphs, const char *source, pk_error *error,
                              pk_graphs **out) {
    if (!error && !graphs->list.count)
        error = holds_no_graph(source);
    if (!error && source && !(graphs->origin = pk_arena_string(&graphs->arena, pk_span_of(source))))
        error = pk_error_no_memory();
    if (error)
        pk_graphs_free(graphs);
    *out = error ? NULL : graphs;
    return error;
}

pk_error *pk_graphs_read_files(struct pk_strings paths, pk_graphs **out) {
    pk_graphs *graphs = *out = pk_allocate_zeroed(1, sizeof *graphs);
    PK_TRY_ALLOC(graphs);
    return pk_graphs_hand_over(graphs, paths.count ? paths.items[0] : NULL,
                               read_files(graphs, paths, false), out);
}

pk_error *pk_graphs_read_memory(const void *data, size_t size, pk_graphs **out) {
    pk_graphs *graphs = *out = pk_allocate_zeroed(1, sizeof *graphs);
    PK_TRY_ALLOC(graphs);
    struct pk_source source = {0};
    pk_error *error = pk_source_open_memory(&source, (struct pk_span){data, size}, NULL);
    if (!error)
        error = pk_source_finish(&source, parse(graphs, source.bytes, false));
    return pk_graphs_hand_over(graphs, NULL, error, out);
}
