/* What clang prints under -fprofile-use -mllvm -pgo-view-raw-counts=text: the graph of each
 * function, and which edges have the counters. The printed counts are not read, so one dump serves
 * every profile of a build. A block's number is its Index minus one. */
#ifndef PK_FORMATS_GRAPH_GRAPH_DUMP_H
#define PK_FORMATS_GRAPH_GRAPH_DUMP_H

#include "model/graph/graphs.h"

/* Adds to `graphs`. */
pk_error *pk_graph_dump_parse(struct pk_graphs *graphs, struct pk_span text);

#endif
