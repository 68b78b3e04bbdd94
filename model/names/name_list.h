/* The names of a name section, in a raw profile or in a binary. Records refer to them by GUID. They
 * are not interned, and point into the text that the section was inflated to, or into the cache. */
#ifndef PK_MODEL_NAMES_NAME_LIST_H
#define PK_MODEL_NAMES_NAME_LIST_H

#include "model/names/chunk_cache.h"
#include "support/io/cursor.h"
#include "support/io/sink.h"

/* Starts zeroed, but for `cache`. */
struct pk_name_list {
    struct pk_name *items;
    size_t count, capacity;
    size_t indexed; /* the names before this one are in `by_guid`, or have been forgotten */
    struct pk_id_index by_guid;
    struct pk_chunk_cache *cache; /* may be NULL */
    bool borrows_texts;           /* some names point into the cache */
};

/* Inflates `section` into `text`, an empty memory sink, and adds its names with their GUIDs. A NUL
 * follows each. `records` is how many records the file is known to have, each of which may have a
 * name. */
pk_error *pk_name_list_read(struct pk_name_list *list, struct pk_cursor section, size_t records,
                            unsigned threads, struct pk_sink *text);
/* Lets pk_name_list_find see the names that were read since the last call. False without memory. */
bool pk_name_list_index(struct pk_name_list *list);
/* The place of the first name with this GUID, or PK_NONE. */
uint32_t pk_name_list_find(const struct pk_name_list *list, uint64_t guid);
/* Hides the names that it has from pk_name_list_find. They stay in `items`. */
void pk_name_list_forget(struct pk_name_list *list);
void pk_name_list_release(struct pk_name_list *list);

#endif
