/* Every name of a profile, interned once as bytes. Records, frames and targets hold ids.
 *
 * An entry has a text, or only a GUID until its text turns up. Two texts with one GUID stay two
 * entries. MD5 is slow, so pk_names_index_guids computes GUIDs late and in bulk. The functions here
 * give the same answers before that, only slowly. A profile that a public function hands out, or
 * that a step of a conversion or a check gets, has the `guid` of every entry. */
#ifndef PK_MODEL_NAMES_NAMES_H
#define PK_MODEL_NAMES_NAMES_H

#include "support/arena.h"
#include "support/array.h"
#include "support/id_index.h"
#include "support/md5.h"
#include <profkit/counters.h>

typedef uint32_t pk_name_id;

struct pk_names {
    PK_ARRAY(struct pk_name) entries;
    size_t with_guids;     /* the entries before this one have their GUID and are in `by_guid` */
    pk_name_id next_guess; /* follows the name that pk_names_add_all met last */
    size_t textless;       /* how many entries have no text */
    size_t unindexed;      /* how many of the last entries are not yet in `by_text` */
    struct pk_id_index by_text;
    struct pk_id_index by_guid;
    struct pk_arena arena;
    char *adopted; /* may be NULL: a block of further texts, which is freed with the table */
    /* A reader may note all the edge orders that its names show, so that nobody looks again. */
    size_t judged; /* how many of the first entries that covers */
    enum pk_edge_order judged_orders;
};

/* These give PK_NONE when memory runs out. */
pk_name_id pk_names_add(struct pk_names *names, struct pk_span text);
pk_name_id pk_names_add_guid(struct pk_names *names, uint64_t guid);
/* For a caller that has just computed the GUID of `text`. */
pk_name_id pk_names_add_hashed(struct pk_names *names, struct pk_span text, uint64_t guid);
pk_name_id pk_names_add_from(struct pk_names *names, const struct pk_names *from, pk_name_id id);

/* Adds many names, which is several times faster than adding each: a look-up is a chain of cache
 * misses, and here they overlap. The first `hashed` have their GUID. False without memory. */
bool pk_names_add_all(struct pk_names *names, const struct pk_name *added, size_t count,
                      size_t hashed, pk_name_id *ids);
/* The same in two steps, for names that all have their GUID. The second can run beside other work;
 * until then only further first steps may use the table. With `are_adopted` the texts lie in the
 * table's `adopted` block, each followed by a NUL, and need no copy. */
bool pk_names_add_unindexed(struct pk_names *names, const struct pk_name *added, size_t count,
                            bool are_adopted, pk_name_id *ids);
bool pk_names_index_texts(struct pk_names *names);

/* These give false when memory runs out. */
bool pk_names_reserve(struct pk_names *names, size_t total);
bool pk_names_index_guids(struct pk_names *names, unsigned threads);

/* These give PK_NONE for an unknown name. */
pk_name_id pk_names_find(const struct pk_names *names, struct pk_span text);
pk_name_id pk_names_find_guid(const struct pk_names *names, uint64_t guid);
/* Finds many names that have a text, as quickly as pk_names_add_all. `*guess` starts as 0, and goes
 * from call to call. */
void pk_names_find_all(const struct pk_names *names, const struct pk_name *wanted, size_t count,
                       pk_name_id *guess, pk_name_id *ids);

/* Names without a text come first, by GUID; then the rest, bytewise. False without memory. */
bool pk_names_sort(const struct pk_names *names, pk_name_id *ids, size_t count, unsigned threads);
/* Sorts only so far that the names before each position in `cuts` are those of a full sort. */
bool pk_names_partition(const struct pk_names *names, pk_name_id *ids, size_t count,
                        const size_t *cuts, size_t cut_count);

/* For names that are in no table: computes the GUIDs that are still 0. */
void pk_names_compute_guids(struct pk_name *names, size_t count, unsigned threads);

void pk_names_release(struct pk_names *names);

/* `data` is NULL for a name without a text. */
static inline struct pk_span pk_name_text(const struct pk_names *names, pk_name_id id) {
    return (struct pk_span){names->entries.items[id].text, names->entries.items[id].length};
}

static inline uint64_t pk_name_guid(const struct pk_names *names, pk_name_id id) {
    return id < names->with_guids ? names->entries.items[id].guid
                                  : pk_md5_low(pk_name_text(names, id));
}

static inline struct pk_name pk_name_of(const struct pk_names *names, pk_name_id id) {
    struct pk_name name = names->entries.items[id];
    name.guid = pk_name_guid(names, id);
    return name;
}

#endif
