#include "model/names/name_list.h"

#include "support/io/name_chunks.h"
#include "support/text/lines.h"

/* However well they compress, real names take more than a byte each. */
enum { FREE_NAMES = 1 << 16 };

pk_error *pk_name_list_read(struct pk_name_list *list, struct pk_cursor section, size_t records,
                            unsigned threads, struct pk_sink *text) {
    size_t first = list->count, most = pk_cursor_left(&section) + records + FREE_NAMES;
    uint64_t offset = pk_cursor_offset(&section);
    PK_TRY(pk_name_chunks_read_with(threads, &section, text));
    PK_TRY_ALLOC(PK_ARRAY_RESERVE(list, records));
    for (struct pk_span rest = pk_sink_bytes(text); rest.size;) {
        struct pk_span name = pk_split(&rest, PK_NAME_SEPARATOR);
        if (list->count - first > most)
            return pk_error_at_offset(PK_ERROR_LIMIT, offset,
                                      "the name section holds more names than bytes");
        PK_TRY_ALLOC(!name.size || PK_ARRAY_PUSH(list, (struct pk_name){name.data, name.size}));
    }
    pk_names_compute_guids(list->items + first, list->count - first, threads);
    return NULL;
}

uint32_t pk_name_list_find(const struct pk_name_list *list, uint64_t guid) {
    PK_EACH_CANDIDATE (id, &list->by_guid, guid)
        if (list->items[id].guid == guid)
            return id;
    return PK_NONE;
}

bool pk_name_list_index(struct pk_name_list *list) {
    struct pk_id_index *index = &list->by_guid;
    bool sound = pk_index_reserve(index, index->count + list->count - list->indexed);
    for (; sound && list->indexed < list->count; list->indexed++) {
        uint64_t guid = list->items[list->indexed].guid;
        sound =
            pk_name_list_find(list, guid) != PK_NONE || pk_index_add(index, guid, list->indexed);
    }
    return sound;
}

void pk_name_list_forget(struct pk_name_list *list) {
    pk_index_release(&list->by_guid);
    list->indexed = list->count;
}

void pk_name_list_release(struct pk_name_list *list) {
    PK_ARRAY_FREE(list);
    pk_name_list_forget(list);
}
