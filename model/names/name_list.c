#include "model/names/name_list.h"

#include "support/os/parallel.h"

/* However well they compress, real names take more than a byte each. */
enum { FREE_NAMES = 1 << 16, THREADS_FROM = 256 << 10 };

/* What became of a chunk. */
struct part {
    struct pk_chunk_content cached;
    uint32_t ticket;
    size_t first, count; /* its names in the list */
};

struct reader {
    struct pk_name_list *list;
    struct pk_name_chunks chunks;
    struct part *parts;
    char *text;
};

/* Empty names do not count. The inner loop has a narrow sum, so that it vectorises. */
static size_t count_names(const char *text, size_t size) {
    enum { BLOCK = 240 };
    size_t count = 0;
    for (size_t start = 0; start < size; start += BLOCK) {
        uint8_t ends = 0;
        for (size_t i = start, end = PK_MIN(start + BLOCK, size); i < end; i++)
            ends += (text[i] != PK_NAME_SEPARATOR) & (text[i + 1] == PK_NAME_SEPARATOR);
        count += ends;
    }
    return count;
}

static pk_error *inflate_chunk(void *arg, size_t index) {
    const struct reader *reader = arg;
    const struct pk_name_chunk *chunk = &reader->chunks.list.items[index];
    struct part *part = &reader->parts[index];
    part->cached = pk_chunk_cache_meet(reader->list->cache, chunk, &part->ticket);
    part->count = part->cached.count;
    if (part->cached.text)
        return NULL;
    PK_TRY(pk_name_chunk_unpack(chunk, reader->text));
    part->count = count_names(reader->text + chunk->start, chunk->size);
    return NULL;
}

static pk_error *split_chunk(void *arg, size_t index) {
    const struct reader *reader = arg;
    const struct pk_name_chunk *chunk = &reader->chunks.list.items[index];
    const struct part *part = &reader->parts[index];
    struct pk_name *name = reader->list->items + part->first;
    char *text = reader->text + chunk->start, *end = text + chunk->size + 1;
    if (part->cached.text) {
        memcpy(name, part->cached.names, part->count * sizeof *name);
        return NULL;
    }
    for (char *separator; text < end; text = separator + 1) {
        separator = memchr(text, PK_NAME_SEPARATOR, (size_t)(end - text));
        *separator = '\0';
        if (separator > text)
            *name++ = (struct pk_name){text, (size_t)(separator - text)};
    }
    return NULL;
}

static pk_error *read_chunks(struct reader *reader, struct pk_cursor section, size_t records,
                             unsigned threads, struct pk_sink *text) {
    struct pk_name_list *list = reader->list;
    size_t total = 0, most = pk_cursor_left(&section) + records + FREE_NAMES;
    uint64_t offset = pk_cursor_offset(&section);
    PK_TRY(pk_name_chunks_list(&section, &reader->chunks));
    size_t chunk_count = reader->chunks.list.count;
    if (!chunk_count)
        return NULL;
    reader->text = pk_sink_claim(text, reader->chunks.text_size);
    PK_TRY(pk_sink_finish(text));
    PK_TRY_ALLOC(reader->parts = pk_allocate(chunk_count, sizeof *reader->parts));
    threads = reader->chunks.text_size < THREADS_FROM ? 1 : threads;
    PK_TRY(pk_parallel_tasks(threads, chunk_count, inflate_chunk, reader));
    for (size_t i = 0; i < chunk_count; total += reader->parts[i++].count)
        reader->parts[i].first = list->count + total;
    if (total > most)
        return pk_error_at_offset(PK_ERROR_LIMIT, offset,
                                  "the name section holds more names than bytes");
    PK_TRY_ALLOC(PK_ARRAY_RESERVE(list, total + 1));
    PK_TRY(pk_parallel_tasks(threads, chunk_count, split_chunk, reader));
    pk_names_compute_guids(list->items + list->count, total, threads);
    list->count += total;
    for (size_t i = 0; i < chunk_count; i++) {
        const struct pk_name_chunk *chunk = &reader->chunks.list.items[i];
        const struct part *part = &reader->parts[i];
        list->borrows_texts |= part->cached.text != NULL;
        if (part->ticket != PK_NONE)
            pk_chunk_cache_keep(list->cache, part->ticket, chunk,
                                (struct pk_chunk_content){reader->text + chunk->start,
                                                          list->items + part->first, part->count});
    }
    return NULL;
}

pk_error *pk_name_list_read(struct pk_name_list *list, struct pk_cursor section, size_t records,
                            unsigned threads, struct pk_sink *text) {
    struct reader reader = {list};
    pk_error *error = read_chunks(&reader, section, records, threads, text);
    PK_ARRAY_FREE(&reader.chunks.list);
    free(reader.parts);
    return error;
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
