/* Who calls a function, as far as a profile says, and which records hold it as a frame. */
#ifndef PK_REPORT_CALLERS_H
#define PK_REPORT_CALLERS_H

#include "model/view.h"

enum pk_call_evidence {
    PK_CALL_COUNTED, /* the count is one of calls */
    PK_CALL_INLINED, /* the count is the weight of the inlined copies */
    PK_CALL_ON_PATH, /* the count is the weight of the contexts or stacks that have the call */
};

struct pk_caller {
    pk_name_id callee, caller;
    enum pk_call_evidence evidence;
    struct pk_amount count;
};

/* Starts zeroed. */
struct pk_callers {
    PK_ARRAY(struct pk_caller) calls;
    struct pk_id_index index;
    struct pk_keyed *order; /* `key` is a callee and `value` a call; by callee, heaviest first */
    PK_ARRAY(struct pk_keyed) holders; /* `key` is a name and `value` a record; by name */
};

/* Adds a call that the profile itself does not show. It has to precede pk_callers_gather. */
pk_error *pk_callers_add(struct pk_callers *callers, struct pk_caller call);
/* For the names that are `selected`, or with NULL for all. Release it even after a failure. */
pk_error *pk_callers_gather(const struct pk_view *view, const bool *selected,
                            struct pk_callers *callers);
void pk_callers_release(struct pk_callers *callers);

struct pk_keyed_range {
    const struct pk_keyed *items;
    size_t count;
};

/* The entries of `order` and of `holders` for one name. */
struct pk_keyed_range pk_callers_of(const struct pk_callers *callers, pk_name_id name);
struct pk_keyed_range pk_holders_of(const struct pk_callers *callers, pk_name_id name);

#endif
