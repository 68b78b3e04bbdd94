#include "model/names/pairing.h"

#include "support/sort.h"

/* Each member of a group is compared with each of the other side, so larger groups are split by
 * their directories, from the last one back. */
enum { LARGEST_GROUP = 256, MOST_SPLITS = 32 };

/* How many directories, from the last one back, two paths share. */
static size_t shared_directories(struct pk_span a, struct pk_span b) {
    size_t shared = 0;
    for (; a.size && b.size && a.data[a.size - 1] == b.data[b.size - 1]; a.size--, b.size--)
        shared += pk_is_slash(a.data[a.size - 1]);
    bool both_at_a_start = (!a.size || pk_is_slash(a.data[a.size - 1])) &&
                           (!b.size || pk_is_slash(b.data[b.size - 1]));
    return shared + both_at_a_start;
}

/* The same symbol counts most, then the same symbol but for a suffix, then the path. */
static uint64_t resemblance(struct pk_span a, struct pk_span b) {
    struct pk_name_parts first = pk_name_split(a), second = pk_name_split(b);
    return (uint64_t)pk_span_equal(first.function, second.function) << 62 |
           (uint64_t)pk_span_equal(pk_plain_symbol_of(a), pk_plain_symbol_of(b)) << 61 |
           (pk_is_rust_name(a) ? 0 : shared_directories(first.file, second.file));
}

struct group {
    const struct pk_unmatched *functions;
    const struct pk_keyed *members;
    size_t count;
};

static const struct pk_unmatched *best_in(struct group group, struct pk_span name,
                                          bool *is_unique) {
    const struct pk_unmatched *best = &group.functions[group.members[0].value];
    *is_unique = group.count <= LARGEST_GROUP;
    if (group.count == 1 || group.count > LARGEST_GROUP)
        return best;
    uint64_t best_score = resemblance(name, best->name);
    for (size_t i = 1; i < group.count; i++) {
        const struct pk_unmatched *function = &group.functions[group.members[i].value];
        uint64_t score = resemblance(name, function->name);
        *is_unique = score > best_score || (*is_unique && score < best_score);
        if (score > best_score) {
            best = function;
            best_score = score;
        }
    }
    return best;
}

static void pair_group(struct pk_unmatched *functions, struct group ours, struct group theirs) {
    for (size_t i = 0; theirs.count && i < ours.count; i++) {
        struct pk_unmatched *function = &functions[ours.members[i].value];
        bool forth, back = false;
        const struct pk_unmatched *partner = best_in(theirs, function->name, &forth);
        function->partner = partner->id;
        function->is_certain = forth && best_in(ours, partner->name, &back) == function && back;
    }
}

static struct pk_keyed *by_key(const pk_unmatched_list *functions) {
    struct pk_keyed *items = pk_allocate(functions->count, 2 * sizeof *items);
    for (size_t i = 0; items && i < functions->count; i++)
        items[i] = (struct pk_keyed){functions->items[i].key, i};
    if (items)
        pk_sort_keyed_with(items, functions->count, items + functions->count);
    return items;
}

static struct group group_at(const pk_unmatched_list *functions, const struct pk_keyed *sorted,
                             size_t *at, uint64_t key) {
    while (*at < functions->count && sorted[*at].key < key)
        ++*at;
    struct group group = {functions->items, sorted + *at};
    for (; *at < functions->count && sorted[*at].key == key; ++*at)
        group.count++;
    return group;
}

/* The directory that lies `depth` steps above the file; NULL data if the path is shorter. */
static struct pk_span directory_at(struct pk_span name, unsigned depth) {
    struct pk_span path = pk_name_split(name).file;
    for (size_t end = path.size, start = end;; end = --start) {
        while (start && !pk_is_slash(path.data[start - 1]))
            start--;
        if (!depth--)
            return (struct pk_span){path.data + start, end - start};
        if (!start)
            return (struct pk_span){0};
    }
}

/* Moves the members that have such a directory to `into`, which is at or before them. */
static size_t split_group(struct group group, unsigned depth, struct pk_keyed *into) {
    size_t kept = 0;
    for (size_t i = 0; i < group.count; i++) {
        struct pk_keyed member = group.members[i];
        struct pk_span directory = directory_at(group.functions[member.value].name, depth);
        if (directory.data)
            into[kept++] =
                (struct pk_keyed){pk_mix(member.key, pk_hash_bytes(directory)), member.value};
    }
    return kept;
}

pk_error *pk_pair_unmatched(pk_unmatched_list *ours, const pk_unmatched_list *theirs) {
    struct pk_keyed *left = by_key(ours), *right = by_key(theirs);
    bool sound = left && right;
    /* These copies count only the functions that are still to be paired. */
    pk_unmatched_list first = *ours, second = *theirs;
    for (unsigned depth = 1; sound && first.count && depth <= MOST_SPLITS; depth++) {
        size_t left_kept = 0, right_kept = 0;
        for (size_t at = 0, other = 0; at < first.count;) {
            uint64_t key = left[at].key;
            struct group a = group_at(&first, left, &at, key),
                         b = group_at(&second, right, &other, key);
            pair_group(ours->items, a, b);
            if (b.count && PK_MAX(a.count, b.count) > LARGEST_GROUP) {
                left_kept += split_group(a, depth, left + left_kept);
                right_kept += split_group(b, depth, right + right_kept);
            }
        }
        pk_sort_keyed_with(left, first.count = left_kept, left + left_kept);
        pk_sort_keyed_with(right, second.count = right_kept, right + right_kept);
    }
    free(left);
    free(right);
    PK_TRY_ALLOC(sound);
    return NULL;
}

uint64_t *pk_function_keys(const struct pk_names *names, enum pk_identity level) {
    uint64_t *keys = pk_allocate(names->entries.count, sizeof *keys);
    for (pk_name_id id = 0; keys && id < names->entries.count; id++)
        keys[id] = pk_function_key(pk_name_of(names, id), level);
    return keys;
}

struct side {
    const struct pk_names *names;
    uint64_t *keys;
    struct pk_names missing;     /* the keys, as GUIDs, of the names that the other side lacks */
    pk_unmatched_list functions; /* one for each of those keys, with its id there */
};

static pk_error *list_missing(struct side *own, const struct side *other) {
    for (pk_name_id id = 0; id < own->names->entries.count; id++) {
        const struct pk_name *name = &own->names->entries.items[id];
        /* Profiles of one build mostly list their names in one order. */
        bool in_place =
            id < other->names->entries.count && other->names->entries.items[id].guid == name->guid;
        pk_name_id twin = in_place ? id : pk_names_find_guid(other->names, name->guid);
        if (twin != PK_NONE && !name->text)
            own->keys[id] = other->keys[twin];
        if (twin != PK_NONE || !name->text)
            continue;
        struct pk_unmatched function = {pk_name_text(own->names, id), .partner = PK_NONE,
                                        .id = pk_names_add_guid(&own->missing, own->keys[id])};
        PK_TRY_ALLOC(function.id < own->functions.count ||
                     (function.id != PK_NONE && PK_ARRAY_PUSH(&own->functions, function)));
    }
    return NULL;
}

/* Drops the functions whose key the other side has under another name. */
static void keep_unmatched(struct side *own, const struct side *other) {
    for (pk_name_id id = 0; id < other->names->entries.count; id++) {
        pk_name_id met = pk_names_find_guid(&own->missing, other->keys[id]);
        if (met != PK_NONE)
            own->functions.items[met].id = PK_NONE;
    }
    size_t kept = 0;
    for (size_t i = 0; i < own->functions.count; i++) {
        struct pk_unmatched function = own->functions.items[i];
        function.key = pk_function_key((struct pk_name){function.name.data, function.name.size},
                                       PK_SAME_ACROSS_BUILDS);
        if (function.id != PK_NONE)
            own->functions.items[kept++] = function;
    }
    own->functions.count = kept;
}

/* A sure pair takes the key of its second function. */
static pk_error *change_keys(struct side *own, const struct side *other, bool is_first) {
    PK_TRY(pk_pair_unmatched(&own->functions, &other->functions));
    uint64_t *changed = pk_allocate_zeroed(own->missing.entries.count, sizeof *changed);
    PK_TRY_ALLOC(changed);
    for (size_t i = 0; i < own->functions.count; i++) {
        const struct pk_unmatched *function = &own->functions.items[i];
        if (function->partner != PK_NONE && !function->is_certain)
            changed[function->id] = function->key;
        else if (function->partner != PK_NONE && is_first)
            changed[function->id] = pk_name_guid(&other->missing, function->partner);
    }
    for (pk_name_id id = 0; own->functions.count && id < own->names->entries.count; id++) {
        pk_name_id missing = pk_names_find_guid(&own->missing, own->keys[id]);
        if (missing != PK_NONE && changed[missing])
            own->keys[id] = changed[missing];
    }
    free(changed);
    return NULL;
}

static pk_error *pair_sides(struct side *first, struct side *second) {
    PK_TRY(list_missing(first, second));
    PK_TRY(list_missing(second, first));
    if (!first->functions.count || !second->functions.count)
        return NULL;
    keep_unmatched(first, second);
    keep_unmatched(second, first);
    PK_TRY(change_keys(first, second, true));
    return change_keys(second, first, false);
}

pk_error *pk_pair_keys(const struct pk_names *const names[2], uint64_t *const keys[2]) {
    struct side sides[] = {{names[0], keys[0]}, {names[1], keys[1]}};
    pk_error *error = pair_sides(&sides[0], &sides[1]);
    for (size_t i = 0; i < PK_COUNT_OF(sides); i++) {
        pk_names_release(&sides[i].missing);
        PK_ARRAY_FREE(&sides[i].functions);
    }
    return error;
}
