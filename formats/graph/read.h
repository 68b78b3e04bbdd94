/* Reading graphs from wherever they are: graph files, IR dumps and dumps of raw counts. */
#ifndef PK_FORMATS_GRAPH_READ_H
#define PK_FORMATS_GRAPH_READ_H

#include "model/graph/graphs.h"

/* Adds to `graphs`, and refuses files that hold no graph between them or cannot be those of the
 * profile's build. Graphs from a dump of raw counts have edges only. */
pk_error *pk_graphs_read_for(struct pk_graphs *graphs, struct pk_strings paths,
                             const pk_profile *profile);

/* Hands `graphs` to the caller of a public function; or frees it, if there is an error or it is
 * empty. `source` names it in messages, and may be NULL. */
pk_error *pk_graphs_hand_over(pk_graphs *graphs, const char *source, pk_error *error,
                              pk_graphs **out);

#endif
