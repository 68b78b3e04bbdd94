#include "model/blocks/pairs.h"

#include "model/identity.h"

bool pk_block_finder_fill(struct pk_block_finder *finder,
                          const struct pk_block_function *function) {
    size_t count = function->block_count;
    finder->by_id.count = 0;
    /* The second half is the sort's scratch space. */
    if (!PK_ARRAY_RESERVE(&finder->by_id, 2 * count + 1))
        return false;
    for (size_t i = 0; i < count; i++)
        finder->by_id.items[i] = (struct pk_keyed){function->ids[i], i};
    pk_sort_keyed_with(finder->by_id.items, count, finder->by_id.items + count);
    finder->by_id.count = count;
    return true;
}

uint32_t pk_block_finder_find(const struct pk_block_finder *finder, uint32_t id) {
    const struct pk_keyed *items = finder->by_id.items;
    size_t low = 0, high = finder->by_id.count;
    if (id < high && items[id].key == id)
        return (uint32_t)items[id].value;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (items[middle].key == id)
            return (uint32_t)items[middle].value;
        if (items[middle].key < id)
            low = middle + 1;
        else
            high = middle;
    }
    return PK_NONE;
}

pk_error *pk_block_finder_check(const struct pk_block_finder *finder) {
    for (size_t i = 1; i < finder->by_id.count; i++)
        if (finder->by_id.items[i].key == finder->by_id.items[i - 1].key)
            return pk_error_new(PK_ERROR_MALFORMED, "two blocks have the id %u",
                                (unsigned)finder->by_id.items[i].key);
    return NULL;
}

struct pairing {
    const struct pk_blocks *a, *b;
    pk_name_id *names;    /* for each function of `a`, its name in `b` */
    bool *name_is_wanted; /* for each name of `b`; merging a small file must not sort a large sum */
    bool *taken;          /* for each function of `b` */
    struct pk_keyed *a_keys, *b_keys;
    struct pk_block_finder finder;
    struct pk_block_partner *partners;
};

enum match { SAME_IDS, SAME_HASH, SAME_SOURCE };

static uint64_t key_of(pk_name_id name, const struct pk_block_function *function,
                       enum match match) {
    uint64_t key =
        pk_mix(pk_mix(name, match == SAME_SOURCE ? function->first_line : function->hash), 0);
    for (size_t i = 0; match == SAME_IDS && i < function->block_count; i++)
        key += pk_mix(pk_mix(function->ids[i], 0), 0);
    return key;
}

static pk_error *compare_ids(struct pairing *pairing, const struct pk_block_function *a,
                             const struct pk_block_function *b, bool *same) {
    *same = a->block_count == b->block_count;
    if (!*same || !a->block_count || memcmp(a->ids, b->ids, a->block_count * sizeof *a->ids) == 0)
        return NULL;
    PK_TRY_ALLOC(pk_block_finder_fill(&pairing->finder, b));
    for (size_t i = 0; *same && i < a->block_count; i++)
        *same = pk_block_finder_find(&pairing->finder, a->ids[i]) != PK_NONE;
    return NULL;
}

static pk_error *try_pair(struct pairing *pairing, size_t in_a, size_t in_b) {
    const struct pk_block_function *a = &pairing->a->records.items[in_a].data;
    const struct pk_block_record *b = &pairing->b->records.items[in_b];
    if (pairing->names[in_a] != b->name || a->hash != b->data.hash)
        return NULL;
    pairing->taken[in_b] = true;
    pairing->partners[in_a].record = (uint32_t)in_b;
    return compare_ids(pairing, a, &b->data, &pairing->partners[in_a].same_ids);
}

static void note_rebuilt(struct pairing *pairing, size_t in_a, size_t in_b) {
    const char *a = pairing->a->records.items[in_a].data.file;
    const char *b = pairing->b->records.items[in_b].data.file;
    pairing->partners[in_a].rebuilt = a && b && strcmp(a, b) == 0;
}

static pk_error *pair_the_rest(struct pairing *pairing, enum match match) {
    struct pk_keyed *a = pairing->a_keys, *b = pairing->b_keys;
    size_t a_count = 0, b_count = 0;
    for (size_t i = 0; i < pairing->a->records.count; i++)
        if (pairing->names[i] != PK_NONE && pairing->partners[i].record == PK_NONE)
            a[a_count++] = (struct pk_keyed){
                key_of(pairing->names[i], &pairing->a->records.items[i].data, match), i};
    for (size_t i = 0; a_count && i < pairing->b->records.count; i++) {
        const struct pk_block_record *record = &pairing->b->records.items[i];
        if (pairing->name_is_wanted[record->name] && !pairing->taken[i])
            b[b_count++] = (struct pk_keyed){key_of(record->name, &record->data, match), i};
    }
    PK_TRY_ALLOC(pk_sort_keyed(a, a_count) && pk_sort_keyed(b, b_count));
    for (size_t i = 0, j = 0; i < a_count && j < b_count;) {
        int order = PK_COMPARE(a[i].key, b[j].key);
        if (order == 0 && match == SAME_SOURCE)
            note_rebuilt(pairing, a[i].value, b[j].value);
        else if (order == 0)
            PK_TRY(try_pair(pairing, a[i].value, b[j].value));
        i += order <= 0;
        j += order >= 0;
    }
    return NULL;
}

static pk_name_id find_symbol(const struct pk_names *names, struct pk_span text) {
    pk_name_id id = pk_names_find(names, text);
    return id == PK_NONE ? pk_names_find(names, pk_symbol_of(text)) : id;
}

static pk_error *pair_all(struct pairing *pairing, const pk_profile *a, const pk_profile *b,
                          const pk_name_id *names) {
    size_t a_count = a->blocks.records.count, b_count = b->blocks.records.count;
    PK_TRY_ALLOC(pairing->partners = pk_allocate(a_count, sizeof *pairing->partners));
    PK_TRY_ALLOC(pairing->names = pk_allocate(a_count, sizeof *pairing->names));
    PK_TRY_ALLOC(pairing->a_keys = pk_allocate(a_count, sizeof *pairing->a_keys));
    PK_TRY_ALLOC(pairing->b_keys = pk_allocate(b_count, sizeof *pairing->b_keys));
    PK_TRY_ALLOC(pairing->taken = pk_allocate_zeroed(b_count, sizeof(bool)));
    PK_TRY_ALLOC(pairing->name_is_wanted =
                     pk_allocate_zeroed(b->names.entries.count, sizeof(bool)));
    for (size_t i = 0; i < a_count; i++) {
        pk_name_id own = a->blocks.records.items[i].name;
        pk_name_id name = names ? names[own] : find_symbol(&b->names, pk_name_text(&a->names, own));
        pairing->names[i] = name;
        pairing->partners[i] = (struct pk_block_partner){PK_NONE};
        if (name != PK_NONE)
            pairing->name_is_wanted[name] = true;
    }
    PK_TRY(pair_the_rest(pairing, SAME_IDS));
    PK_TRY(pair_the_rest(pairing, SAME_HASH));
    return pair_the_rest(pairing, SAME_SOURCE);
}

pk_error *pk_blocks_pair(const pk_profile *a, const pk_profile *b, const pk_name_id *names,
                         struct pk_block_partner **partners) {
    struct pairing pairing = {.a = &a->blocks, .b = &b->blocks};
    pk_error *error = pair_all(&pairing, a, b, names);
    free(pairing.names);
    free(pairing.name_is_wanted);
    free(pairing.taken);
    free(pairing.a_keys);
    free(pairing.b_keys);
    pk_block_finder_release(&pairing.finder);
    if (error)
        free(pairing.partners);
    *partners = error ? NULL : pairing.partners;
    return error;
}
