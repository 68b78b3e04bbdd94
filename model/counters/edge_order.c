#include "model/counters/edge_order.h"

#include "model/names/canonical.h"

const char *const pk_edge_order_words[] = {"unknown", "llvm-17", "llvm-18", "mixed", NULL};

const char *pk_edge_order_releases(enum pk_edge_order order) {
    static const char *const releases[] = {"an unknown release", "LLVM 17 or older",
                                           "LLVM 18 or newer",
                                           "releases both before and since LLVM 18"};
    return releases[order];
}

static enum pk_edge_order by_threshold(unsigned number, unsigned first_new) {
    if (!number)
        return PK_EDGES_UNKNOWN;
    return number < first_new ? PK_EDGES_UNTIL_17 : PK_EDGES_SINCE_18;
}

enum pk_edge_order pk_edge_order_of_release(unsigned release) {
    return by_threshold(release, PK_NEW_EDGES_RELEASE);
}

enum pk_edge_order pk_edge_order_of_raw(unsigned version) {
    return by_threshold(version, PK_NEW_EDGES_RAW);
}

static enum pk_edge_order order_of_indexed(unsigned version) {
    return by_threshold(version, PK_NEW_EDGES_INDEXED);
}

enum pk_edge_order pk_edge_order_of_name(struct pk_span name) {
    /* Long mangled names are most of a profile's text, and have no file before them. */
    if (pk_span_starts_with(name, "_ZN") || pk_span_starts_with(name, "_RN"))
        return PK_EDGES_UNKNOWN;
    if (name.size && memchr(name.data, ';', name.size))
        return PK_EDGES_SINCE_18;
    return pk_name_split(name).separator ? PK_EDGES_UNTIL_17 : PK_EDGES_UNKNOWN;
}

enum pk_edge_order pk_edge_order_of_names(const pk_profile *profile) {
    const struct pk_counters *counters = &profile->counters;
    enum pk_edge_order order = PK_EDGES_UNKNOWN;
    for (size_t id = 0; (counters->flags & PK_IR_LEVEL) && id < counters->records.count; id++) {
        pk_name_id name = counters->records.items[id].name;
        if (pk_edge_order_needs_name(order, &profile->names, name))
            order |= pk_edge_order_of_name(pk_name_text(&profile->names, name));
    }
    return order;
}

enum pk_edge_order pk_edge_order_from_evidence(const struct pk_producer *producer,
                                               enum pk_edge_order of_names) {
    if (producer->raw_version)
        return pk_edge_order_of_raw(producer->raw_version);
    return of_names ? of_names : order_of_indexed(producer->indexed_version);
}

enum pk_edge_order pk_counters_edge_order(const pk_profile *profile) {
    const struct pk_counters *counters = &profile->counters;
    if (!(counters->flags & PK_IR_LEVEL) || !counters->records.count)
        return PK_EDGES_UNKNOWN;
    /* No reader has looked at the names of a profile that was built through the library. */
    return counters->producer.edge_order ? counters->producer.edge_order
                                         : pk_edge_order_of_names(profile);
}

void pk_counters_set_edge_order(pk_profile *profile, enum pk_edge_order order) {
    profile->counters.producer.edge_order = order & PK_EDGES_MIXED;
}

bool pk_counters_have_edges(const pk_profile *profile) {
    for (size_t id = 0; id < profile->counters.records.count; id++)
        if (profile->counters.records.items[id].data.counter_count > 1)
            return true;
    return false;
}

bool pk_counters_misread_by(const pk_profile *profile, enum pk_edge_order target) {
    enum pk_edge_order order = target ? pk_counters_edge_order(profile) : PK_EDGES_UNKNOWN;
    return order && order != target && pk_counters_have_edges(profile);
}
