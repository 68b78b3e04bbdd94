#include "model/names/names.h"

#include "support/os/parallel.h"

enum { NAMES_PER_TASK = 1024, BATCH = 128 };

uint64_t pk_guid(const char *name, size_t length) {
    return pk_md5_low((struct pk_span){name, length});
}

static pk_name_id find_text(const struct pk_names *names, struct pk_span text, uint64_t key) {
    PK_EACH_CANDIDATE (id, &names->by_text, key)
        if (pk_span_equal(pk_name_text(names, id), text))
            return id;
    return PK_NONE;
}

pk_name_id pk_names_find(const struct pk_names *names, struct pk_span text) {
    return find_text(names, text, pk_hash_bytes(text));
}

pk_name_id pk_names_find_guid(const struct pk_names *names, uint64_t guid) {
    PK_EACH_CANDIDATE (id, &names->by_guid, guid)
        if (names->entries.items[id].guid == guid)
            return id;
    for (size_t id = names->with_guids; id < names->entries.count; id++)
        if (pk_name_guid(names, (pk_name_id)id) == guid)
            return (pk_name_id)id;
    return PK_NONE;
}

static pk_name_id append(struct pk_names *names) {
    if (names->entries.count >= PK_NONE || !PK_ARRAY_PUSH(&names->entries, (struct pk_name){0}))
        return PK_NONE;
    return (pk_name_id)names->entries.count - 1;
}

/* All earlier entries must have their GUID. */
static pk_name_id append_with_guid(struct pk_names *names, uint64_t guid) {
    pk_name_id id = append(names);
    if (id == PK_NONE || !pk_index_add(&names->by_guid, guid, id))
        return PK_NONE;
    names->entries.items[id].guid = guid;
    names->with_guids++;
    return id;
}

static pk_name_id entry_for_new_text(struct pk_names *names, struct pk_span text,
                                     const uint64_t *guid) {
    if (!names->textless)
        return guid && names->with_guids == names->entries.count ? append_with_guid(names, *guid)
                                                                 : append(names);
    uint64_t hash = guid ? *guid : pk_md5_low(text);
    pk_name_id id = pk_names_find_guid(names, hash);
    if (id == PK_NONE || names->entries.items[id].text)
        return append_with_guid(names, hash);
    names->textless--;
    return id;
}

static pk_name_id add_keyed(struct pk_names *names, struct pk_span text, uint64_t key,
                            const uint64_t *guid) {
    pk_name_id id = find_text(names, text, key);
    if (id != PK_NONE)
        return id;
    const char *copy = pk_arena_string(&names->arena, text);
    id = copy ? entry_for_new_text(names, text, guid) : PK_NONE;
    if (id == PK_NONE)
        return PK_NONE;
    names->entries.items[id].text = copy;
    names->entries.items[id].length = text.size;
    return pk_index_add(&names->by_text, key, id) ? id : PK_NONE;
}

static pk_name_id add_text(struct pk_names *names, struct pk_span text, const uint64_t *guid) {
    return add_keyed(names, text, pk_hash_bytes(text), guid);
}

pk_name_id pk_names_add(struct pk_names *names, struct pk_span text) {
    return add_text(names, text, NULL);
}

pk_name_id pk_names_add_hashed(struct pk_names *names, struct pk_span text, uint64_t guid) {
    return add_text(names, text, &guid);
}

pk_name_id pk_names_add_guid(struct pk_names *names, uint64_t guid) {
    if (!pk_names_index_guids(names, 1))
        return PK_NONE;
    pk_name_id id = pk_names_find_guid(names, guid);
    if (id != PK_NONE)
        return id;
    names->textless++;
    return append_with_guid(names, guid);
}

pk_name_id pk_names_add_from(struct pk_names *names, const struct pk_names *from, pk_name_id id) {
    const struct pk_name *name = &from->entries.items[id];
    if (!name->text)
        return pk_names_add_guid(names, name->guid);
    return add_text(names, pk_name_text(from, id), id < from->with_guids ? &name->guid : NULL);
}

static struct pk_span text_of(const struct pk_name *name) {
    return (struct pk_span){name->text, name->length};
}

/* Fetches all that looking up these keys will touch. */
static void prefetch_batch(const struct pk_names *names, const struct pk_id_index *index,
                           const uint64_t *keys, size_t count) {
    pk_name_id ids[BATCH];
    for (size_t i = 0; i < count; i++)
        pk_index_prefetch(index, keys[i]);
    for (size_t i = 0; i < count; i++) {
        ids[i] = pk_index_first(index, keys[i]);
        if (ids[i] != PK_NONE)
            pk_prefetch(&names->entries.items[ids[i]]);
    }
    for (size_t i = 0; i < count; i++)
        if (ids[i] != PK_NONE)
            pk_prefetch_span(pk_name_text(names, ids[i]));
}

static bool add_batch_by_text(struct pk_names *names, const struct pk_name *added, size_t count,
                              size_t hashed, pk_name_id *ids) {
    uint64_t keys[BATCH];
    for (size_t i = 0; i < count; i++) {
        keys[i] = pk_hash_bytes(text_of(&added[i]));
        pk_index_prefetch(&names->by_text, keys[i]);
        if (i < hashed)
            pk_index_prefetch(&names->by_guid, added[i].guid);
    }
    prefetch_batch(names, &names->by_text, keys, count);
    for (size_t i = 0; i < count; i++) {
        ids[i] = added[i].text ? add_keyed(names, text_of(&added[i]), keys[i],
                                           i < hashed ? &added[i].guid : NULL)
                               : pk_names_add_guid(names, added[i].guid);
        if (ids[i] == PK_NONE)
            return false;
    }
    return true;
}

/* Every entry must have its text and its GUID. */
static pk_name_id add_by_guid(struct pk_names *names, const struct pk_name *name, bool is_adopted) {
    PK_EACH_CANDIDATE (id, &names->by_guid, name->guid)
        if (pk_span_equal(pk_name_text(names, id), text_of(name)))
            return id;
    const char *text = is_adopted ? name->text : pk_arena_string(&names->arena, text_of(name));
    pk_name_id id = text ? append_with_guid(names, name->guid) : PK_NONE;
    if (id == PK_NONE)
        return PK_NONE;
    names->entries.items[id].text = text;
    names->entries.items[id].length = name->length;
    names->unindexed++;
    return id;
}

/* Where all GUIDs are known, they find a name without a hash of its text. */
static bool add_batch(struct pk_names *names, const struct pk_name *added, size_t count,
                      size_t hashed, bool are_adopted, pk_name_id *ids) {
    bool by_guid = hashed >= count && !names->textless && names->with_guids == names->entries.count;
    uint64_t guids[BATCH] = {0};
    for (size_t i = 0; by_guid && i < count; i++) {
        guids[i] = added[i].guid;
        by_guid = added[i].text;
    }
    if (!by_guid)
        return pk_names_index_texts(names) && add_batch_by_text(names, added, count, hashed, ids);
    prefetch_batch(names, &names->by_guid, guids, count);
    for (size_t i = 0; i < count; i++)
        if ((ids[i] = add_by_guid(names, &added[i], are_adopted)) == PK_NONE)
            return false;
    return true;
}

/* Inputs from one program list their names in one order, which needs no look-up. */
static bool is_guessed(const struct pk_names *names, pk_name_id guess, const struct pk_name *name) {
    return guess < names->entries.count && name->length &&
           pk_span_equal(pk_name_text(names, guess), text_of(name));
}

void pk_names_find_all(const struct pk_names *names, const struct pk_name *wanted, size_t count,
                       pk_name_id *guess, pk_name_id *ids) {
    for (size_t done = 0; done < count; *guess = ids[done - 1] + 1) {
        if (is_guessed(names, *guess, &wanted[done])) {
            ids[done++] = *guess;
            continue;
        }
        uint64_t keys[BATCH];
        size_t size = PK_MIN(count - done, BATCH);
        for (size_t i = 0; i < size; i++)
            keys[i] = pk_hash_bytes(text_of(&wanted[done + i]));
        prefetch_batch(names, &names->by_text, keys, size);
        for (size_t i = 0; i < size; i++, done++)
            ids[done] = find_text(names, text_of(&wanted[done]), keys[i]);
    }
}

static bool add_many(struct pk_names *names, const struct pk_name *added, size_t count,
                     size_t hashed, bool are_adopted, pk_name_id *ids) {
    for (size_t done = 0; done < count; names->next_guess = ids[done - 1] + 1) {
        if (is_guessed(names, names->next_guess, &added[done])) {
            ids[done++] = names->next_guess;
            continue;
        }
        size_t size = PK_MIN(count - done, BATCH);
        if (!add_batch(names, added + done, size, hashed > done ? hashed - done : 0, are_adopted,
                       ids + done))
            return false;
        done += size;
    }
    return true;
}

bool pk_names_add_unindexed(struct pk_names *names, const struct pk_name *added, size_t count,
                            bool are_adopted, pk_name_id *ids) {
    return add_many(names, added, count, count, are_adopted, ids);
}

/* It works on copies, since another thread may be writing beside the table. */
bool pk_names_index_texts(struct pk_names *names) {
    const struct pk_name *entries = names->entries.items;
    size_t end = names->entries.count, first = end - names->unindexed;
    if (first == end)
        return true;
    struct pk_id_index index = names->by_text;
    if (!pk_index_reserve(&index, index.count + names->unindexed))
        return false;
    for (; first < end; first += BATCH) {
        size_t count = PK_MIN(end - first, BATCH);
        uint64_t keys[BATCH];
        for (size_t i = 0; i < count; i++) {
            keys[i] = pk_hash_bytes(text_of(&entries[first + i]));
            pk_index_prefetch(&index, keys[i]);
        }
        for (size_t i = 0; i < count; i++)
            pk_index_add(&index, keys[i], first + i);
    }
    names->by_text = index;
    names->unindexed = 0;
    return true;
}

bool pk_names_add_all(struct pk_names *names, const struct pk_name *added, size_t count,
                      size_t hashed, pk_name_id *ids) {
    return pk_names_reserve(names, count) &&
           (!hashed || pk_index_reserve(&names->by_guid, hashed)) &&
           add_many(names, added, count, hashed, false, ids) && pk_names_index_texts(names);
}

bool pk_names_reserve(struct pk_names *names, size_t total) {
    return total <= names->entries.count ||
           (PK_ARRAY_RESERVE(&names->entries, total - names->entries.count) &&
            pk_index_reserve(&names->by_text, total));
}

static void hash_range(void *entries, size_t begin, size_t end) {
    struct pk_name *names = entries;
    struct pk_span texts[NAMES_PER_TASK];
    uint64_t guids[NAMES_PER_TASK];
    size_t count = 0;
    for (size_t i = begin; i < end; i++)
        if (!names[i].guid)
            texts[count++] = text_of(&names[i]);
    if (count)
        pk_md5_low_of_each(texts, count, guids);
    for (size_t i = begin, next = 0; next < count; i++)
        if (!names[i].guid)
            names[i].guid = guids[next++];
}

void pk_names_compute_guids(struct pk_name *names, size_t count, unsigned threads) {
    pk_parallel_ranges(threads, count, NAMES_PER_TASK, hash_range, names);
}

bool pk_names_index_guids(struct pk_names *names, unsigned threads) {
    size_t count = names->entries.count;
    if (names->with_guids == count)
        return true;
    if (!pk_index_reserve(&names->by_guid, count))
        return false;
    pk_names_compute_guids(names->entries.items + names->with_guids, count - names->with_guids,
                           threads);
    for (const struct pk_name *entries = names->entries.items; names->with_guids < count;
         names->with_guids++) {
        pk_index_prefetch(&names->by_guid,
                          entries[PK_MIN(names->with_guids + BATCH / 2, count - 1)].guid);
        pk_index_add(&names->by_guid, entries[names->with_guids].guid, names->with_guids);
    }
    return true;
}

void pk_names_release(struct pk_names *names) {
    PK_ARRAY_FREE(&names->entries);
    pk_index_release(&names->by_text);
    pk_index_release(&names->by_guid);
    pk_arena_release(&names->arena);
    free(names->adopted);
    *names = (struct pk_names){0};
}
