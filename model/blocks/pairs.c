#include "model/blocks/pairs.h"

#include "model/names/identity.h"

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
    size_t count = finder->by_id.count;
    const struct pk_keyed *found =
        id < count && items[id].key == id ? &items[id] : pk_find_keyed(items, count, id);
    return found ? (uint32_t)found->value : PK_NONE;
}

pk_error *pk_block_finder_check(const struct pk_block_finder *finder) {
    for (size_t i = 1; i < finder->by_id.count; i++)
        if (finder->by_id.items[i].key == finder->by_id.items[i - 1].key)
            return pk_error_new(PK_ERROR_MALFORMED, "two blocks have the id %u",
                                (unsigned)finder->by_id.items[i].key);
    return NULL;
}

static uint64_t hash_key(pk_name_id name, const struct pk_block_function *function) {
    return pk_mix(pk_mix(name, function->hash), 0);
}

static uint64_t source_key(pk_name_id name, const struct pk_block_function *function) {
    return pk_mix(pk_mix(name, function->first_line), pk_hash_bytes(pk_span_of(function->file)));
}

static bool link_next_function(struct pk_block_chains *chains, uint64_t key) {
    uint32_t id;
    if (!PK_MAP_INTERN(&chains->heads, key, &id, (struct pk_keyed){key, PK_NONE}))
        return false;
    uint32_t earlier = (uint32_t)chains->heads.items[id].value;
    chains->heads.items[id].value = chains->links.count;
    return PK_ARRAY_PUSH(&chains->links, earlier);
}

pk_error *pk_blocks_extend_index(struct pk_blocks *blocks) {
    for (size_t i = blocks->by_hash.links.count; i < blocks->records.count; i++) {
        const struct pk_block_record *record = &blocks->records.items[i];
        PK_TRY_ALLOC(record->data.file ? link_next_function(&blocks->by_source,
                                                            source_key(record->name, &record->data))
                                       : PK_ARRAY_PUSH(&blocks->by_source.links, PK_NONE));
        PK_TRY_ALLOC(link_next_function(&blocks->by_hash, hash_key(record->name, &record->data)));
    }
    return NULL;
}

static void release_chains(struct pk_block_chains *chains) {
    PK_MAP_FREE(&chains->heads);
    PK_ARRAY_FREE(&chains->links);
    *chains = (struct pk_block_chains){0};
}

void pk_blocks_drop_index(struct pk_blocks *blocks) {
    release_chains(&blocks->by_hash);
    release_chains(&blocks->by_source);
}

struct pairing {
    const struct pk_blocks *a, *b;
    pk_name_id *names; /* for each function of `a`, its name in `b` */
    /* The functions of `b` that may be partners, in order. A value is 1 once it is taken. */
    PK_ARRAY(struct pk_keyed) candidates;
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

static pk_error *try_pair(struct pairing *pairing, size_t in_a, size_t candidate) {
    size_t in_b = (size_t)pairing->candidates.items[candidate].key;
    const struct pk_block_function *a = &pairing->a->records.items[in_a].data;
    const struct pk_block_record *b = &pairing->b->records.items[in_b];
    if (pairing->names[in_a] != b->name || a->hash != b->data.hash)
        return NULL;
    pairing->candidates.items[candidate].value = 1;
    pairing->partners[in_a].record = (uint32_t)in_b;
    return compare_ids(pairing, a, &b->data, &pairing->partners[in_a].same_ids);
}

static void note_rebuilt(struct pairing *pairing, size_t in_a, size_t candidate) {
    size_t in_b = (size_t)pairing->candidates.items[candidate].key;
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
    for (size_t i = 0; a_count && i < pairing->candidates.count; i++) {
        struct pk_keyed candidate = pairing->candidates.items[i];
        const struct pk_block_record *record = &pairing->b->records.items[candidate.key];
        if (!candidate.value)
            b[b_count++] = (struct pk_keyed){key_of(record->name, &record->data, match), i};
    }
    PK_TRY_ALLOC(pk_sort_keyed(a, a_count) && pk_sort_keyed(b, b_count));
    for (size_t i = 0, j = 0; i < a_count && j < b_count;) {
        int order = PK_COMPARE(a[i].key, b[j].key);
        if (order == 0 && match == SAME_SOURCE)
            note_rebuilt(pairing, (size_t)a[i].value, (size_t)b[j].value);
        else if (order == 0)
            PK_TRY(try_pair(pairing, (size_t)a[i].value, (size_t)b[j].value));
        i += order <= 0;
        j += order >= 0;
    }
    return NULL;
}

static pk_name_id find_symbol(const struct pk_names *names, struct pk_span text) {
    pk_name_id id = pk_names_find(names, text);
    return id == PK_NONE ? pk_names_find(names, pk_symbol_of(text)) : id;
}

/* Every function of a hash chain can be a partner. Of a source chain, a warning needs only as many
 * as could be taken, and one more. `wanted` is scratch space for the functions of `a`. */
static pk_error *follow_chains(struct pairing *pairing, bool by_source, struct pk_keyed *wanted) {
    const struct pk_block_chains *chains =
        by_source ? &pairing->b->by_source : &pairing->b->by_hash;
    size_t count = 0;
    for (size_t i = 0; i < pairing->a->records.count; i++) {
        const struct pk_block_function *function = &pairing->a->records.items[i].data;
        pk_name_id name = pairing->names[i];
        if (name == PK_NONE || (by_source && !function->file))
            continue;
        uint32_t id = PK_MAP_FIND(&chains->heads, by_source ? source_key(name, function)
                                                            : hash_key(name, function));
        if (id != PK_NONE)
            wanted[count++] = (struct pk_keyed){chains->heads.items[id].value};
    }
    PK_TRY_ALLOC(pk_sort_keyed(wanted, count));
    for (size_t start = 0, end = 0; start < count; start = end) {
        while (end < count && wanted[end].key == wanted[start].key)
            end++;
        size_t left = by_source ? end - start + 1 : SIZE_MAX;
        for (uint32_t id = (uint32_t)wanted[start].key; id != PK_NONE && left;
             id = chains->links.items[id], left--)
            PK_TRY_ALLOC(PK_ARRAY_PUSH(&pairing->candidates, (struct pk_keyed){id}));
    }
    return NULL;
}

static pk_error *find_candidates(struct pairing *pairing) {
    size_t indexed = pairing->b->by_hash.links.count, kept = 0;
    if (indexed) {
        PK_TRY(follow_chains(pairing, false, pairing->a_keys));
        PK_TRY(follow_chains(pairing, true, pairing->a_keys));
        PK_TRY_ALLOC(pk_sort_keyed(pairing->candidates.items, pairing->candidates.count));
    }
    struct pk_keyed *found = pairing->candidates.items;
    for (size_t i = 0; i < pairing->candidates.count; i++)
        if (!kept || found[kept - 1].key != found[i].key)
            found[kept++] = found[i];
    pairing->candidates.count = kept;
    for (size_t i = indexed; i < pairing->b->records.count; i++)
        PK_TRY_ALLOC(PK_ARRAY_PUSH(&pairing->candidates, (struct pk_keyed){i}));
    return NULL;
}

static pk_error *pair_all(struct pairing *pairing, const pk_profile *a, const pk_profile *b,
                          const pk_name_id *names) {
    size_t a_count = a->blocks.records.count;
    PK_TRY_ALLOC(pairing->partners = pk_allocate(a_count, sizeof *pairing->partners));
    PK_TRY_ALLOC(pairing->names = pk_allocate(a_count, sizeof *pairing->names));
    PK_TRY_ALLOC(pairing->a_keys = pk_allocate(a_count, sizeof *pairing->a_keys));
    for (size_t i = 0; i < a_count; i++) {
        pk_name_id own = a->blocks.records.items[i].name;
        pairing->names[i] =
            names ? names[own] : find_symbol(&b->names, pk_name_text(&a->names, own));
        pairing->partners[i] = (struct pk_block_partner){PK_NONE};
    }
    PK_TRY(find_candidates(pairing));
    PK_TRY_ALLOC(pairing->b_keys = pk_allocate(pairing->candidates.count, sizeof *pairing->b_keys));
    PK_TRY(pair_the_rest(pairing, SAME_IDS));
    PK_TRY(pair_the_rest(pairing, SAME_HASH));
    return pair_the_rest(pairing, SAME_SOURCE);
}

pk_error *pk_blocks_pair(const pk_profile *a, const pk_profile *b, const pk_name_id *names,
                         struct pk_block_partner **partners) {
    struct pairing pairing = {.a = &a->blocks, .b = &b->blocks};
    pk_error *error = pair_all(&pairing, a, b, names);
    free(pairing.names);
    PK_ARRAY_FREE(&pairing.candidates);
    free(pairing.a_keys);
    free(pairing.b_keys);
    pk_block_finder_release(&pairing.finder);
    if (error)
        free(pairing.partners);
    *partners = error ? NULL : pairing.partners;
    return error;
}
