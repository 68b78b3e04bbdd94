/* LLVM 18 changed which edges of a function get counters, and in which order, but not the hash. So
 * IR counters from one side of that change are misread on the other, and no compiler notices. */
#ifndef PK_MODEL_COUNTERS_EDGE_ORDER_H
#define PK_MODEL_COUNTERS_EDGE_ORDER_H

#include "model/profile.h"

enum { PK_NEW_EDGES_RELEASE = 18, PK_NEW_EDGES_RAW = 9, PK_NEW_EDGES_INDEXED = 11 };

/* Each gives PK_EDGES_UNKNOWN for 0. */
enum pk_edge_order pk_edge_order_of_release(unsigned release);
enum pk_edge_order pk_edge_order_of_raw(unsigned version);
/* Only a static function's name tells: `file:f` or `file;f`. */
enum pk_edge_order pk_edge_order_of_name(struct pk_span name);
enum pk_edge_order pk_edge_order_of_names(const pk_profile *profile);

/* False if the name is known to show no order beyond `found`. `id` may be PK_NONE. */
static inline bool pk_edge_order_needs_name(enum pk_edge_order found, const struct pk_names *names,
                                            pk_name_id id) {
    return id >= names->judged || (names->judged_orders & ~found);
}

/* For a file that does not state its order. The raw version is the best evidence, and the indexed
 * version the weakest, since a newer llvm-profdata relabels old profiles. */
enum pk_edge_order pk_edge_order_from_evidence(const struct pk_producer *producer,
                                               enum pk_edge_order of_names);

/* A function with one counter has no edges to confuse. */
bool pk_counters_have_edges(const pk_profile *profile);
/* Whether a compiler with the order `target` would put counts on the wrong edges. False if either
 * order is unknown, or if no function has more than one counter. */
bool pk_counters_misread_by(const pk_profile *profile, enum pk_edge_order target);

/* Such as "LLVM 17 or older". */
const char *pk_edge_order_releases(enum pk_edge_order order);

/* The words for it in text and YAML, by enum pk_edge_order. The list ends with NULL. */
extern const char *const pk_edge_order_words[];

#endif
