/* The graph file, which docs/formats/graph.md specifies. These deal with its plain bytes, which
 * on disk are inside a zstd frame. */
#ifndef PK_FORMATS_GRAPH_FILE_H
#define PK_FORMATS_GRAPH_FILE_H

#include "model/graph/graphs.h"

#define PK_GRAPH_FILE_MAGIC "\x89PKGRAPH"

enum { PK_GRAPH_FILE_VERSION = 1, PK_GRAPH_FILE_MAGIC_SIZE = 8, PK_GRAPH_FILE_CHECKSUM_SIZE = 4 };
enum { PK_STORED_VALUE_KINDS = 3 };
_Static_assert((int)PK_STORED_VALUE_KINDS == PK_VALUE_KIND_COUNT, "a new kind needs a new version");
/* In an edge's counter field, the counters follow these. */
enum { PK_STORED_ON_TREE, PK_STORED_NEVER, PK_STORED_FIRST_COUNTER };
/* A block's first byte holds its terminator, and above that the expected edge. */
enum { PK_STORED_EXPECTED_SHIFT = 4 };

static inline bool pk_is_graph_file(struct pk_span bytes) {
    return pk_span_starts_with(bytes, PK_GRAPH_FILE_MAGIC);
}

static inline bool pk_terminator_has_condition(unsigned terminator) {
    return terminator == PK_ENDS_IN_BRANCH || terminator == PK_ENDS_IN_SWITCH;
}

/* Adds to `graphs`. */
pk_error *pk_graph_file_parse(struct pk_graphs *graphs, struct pk_span bytes);

#endif
