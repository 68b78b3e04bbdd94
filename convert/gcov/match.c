/* Finding, for each object of a build, its file in the tree. */
#include "convert/gcov/match.h"

#include "model/gcov/keys.h"
#include "support/os/tree.h"

/* So many namesakes or owners of one ident are compared with an object. */
enum { MOST_CANDIDATES = 64, MOST_NAMES = 32 };

static bool has_sibling(struct pk_arena *arena, const char *path, const char *extension) {
    const char *sibling = pk_gcov_sibling_path(arena, path, extension);
    return sibling && pk_path_status(sibling).type;
}

/* The path that a program writes does not say whether its object was named by a relative path,
 * which gcc mangles below DIR, or by an absolute one, which it does not. GCC 8 mangles nothing, and
 * its path does not say where the working directory ends. Gives the number of names. */
static size_t list_names(struct pk_arena *arena, const struct pk_gcov_unit *built,
                         const char **names) {
    const char *path = built->object.path, *absolute = strstr(path, "//");
    size_t count = 0;
    if (built->source == PK_GCOV_FROM_DATA) {
        names[count++] = path;
    } else if (built->release < PK_GCC(9, 0)) {
        names[count++] = path = pk_gcov_plain_path(arena, path);
        while (path && count < MOST_NAMES && (path = strchr(path, '/')))
            names[count++] = ++path;
    } else if (pk_gcov_is_mangled(path) || (path[0] != '/' && !absolute)) {
        names[count++] = pk_base_name(path);
    } else if (absolute && (path[0] != '/' || has_sibling(arena, absolute, ".o"))) {
        names[count++] = pk_gcov_plain_path(arena, absolute);
    } else {
        names[count++] = pk_gcov_mangle(arena, path);
        names[count++] = pk_gcov_plain_path(arena, path);
        if (absolute)
            names[count++] = pk_gcov_plain_path(arena, absolute);
    }
    return count;
}

static const struct pk_gcov_unit *original_of(const struct pk_gcov *tree,
                                              const struct pk_gcov_unit *unit) {
    return unit->is_copy ? &tree->units.items[unit->twin] : unit;
}

static void take(struct pk_gcov_match *match, struct pk_gcov_unit_match *unit,
                 const struct pk_gcov_unit *trained, enum pk_gcov_location location) {
    const struct pk_gcov *tree = &match->tree->gcov;
    unit->trained = original_of(tree, trained);
    unit->location = location;
    match->is_taken[unit->trained - tree->units.items] = true;
}

/* The best of several candidates. `unit` is PK_NONE if two are equally good. */
struct choice {
    uint64_t score;
    uint32_t unit;
};

struct search {
    struct pk_gcov_match *match;
    const char **paths;                            /* plain ones, by unit of the tree */
    struct pk_file_status *files;                  /* likewise */
    struct pk_id_index by_file, by_name, by_ident; /* they give units */
    /* By unit of the tree: */
    struct choice *choices;     /* among the objects whose best match it is */
    uint32_t *shared;           /* 1 plus the idents that it shares with the current object, or 0 */
    PK_ARRAY(uint32_t) touched; /* the units where that is not 0 */
};

static const struct pk_gcov_unit *find_in_place(const struct search *search, const char *path) {
    struct pk_file_status file = pk_path_status(path);
    PK_EACH_CANDIDATE (id, &search->by_file, file.inode)
        if (pk_same_file(search->files[id], file))
            return &search->match->tree->gcov.units.items[id];
    return NULL;
}

/* A .gcda beside its object or .gcno lies where the program wrote it. */
static size_t list_names_by_place(struct pk_arena *arena, const struct pk_gcov_unit *built,
                                  const char **names) {
    struct pk_gcov_unit placed = {.release = built->release, .source = PK_GCOV_FROM_NOTES};
    if (!built->origin ||
        !(has_sibling(arena, built->origin, ".o") || has_sibling(arena, built->origin, ".gcno")))
        return 0;
    pk_error_free(pk_real_path(arena, built->origin, &placed.object.path));
    return placed.object.path ? list_names(arena, &placed, names) : 0;
}

/* Under -fprofile-prefix-path, an object at the top of the build has a bare name below DIR. That is
 * not the case if the program writes beside its objects, or beside itself. */
static bool may_have_bare_name(struct pk_arena *arena, const struct pk_gcov_unit *built) {
    const char *path = built->object.path;
    return built->release >= PK_GCC(10, 0) && built->source == PK_GCOV_FROM_OBJECT &&
           !has_sibling(arena, path, ".o") && !has_sibling(arena, path, ".gcno") &&
           !pk_same_file(pk_path_status(pk_parent_directory(arena, path)),
                         pk_path_status(pk_parent_directory(arena, built->origin)));
}

/* gcc finds a file where the program wrote it, or under one of its names below DIR. */
static pk_error *look_as_gcc_does(struct search *search, struct pk_gcov_unit_match *unit) {
    struct pk_gcov_match *match = search->match;
    const struct pk_gcov_unit *built = unit->built, *first = NULL;
    const char *names[MOST_NAMES + 1];
    size_t count = list_names(&match->arena, built, names), present = 0;
    bool has_likeliest = false, is_data = built->source == PK_GCOV_FROM_DATA;
    for (size_t i = 0; i < count; i++) {
        PK_TRY_ALLOC(names[i]);
        const struct pk_gcov_unit *found = pk_gcov_find(&match->tree->gcov, names[i]);
        /* A tail of GCC 8's path may be the whole name of another object. */
        if (!found || (first && original_of(&match->tree->gcov, found) != first))
            continue;
        first = original_of(&match->tree->gcov, found);
        has_likeliest |= !i && (is_data || built->release >= PK_GCC(9, 0));
        present++;
    }
    const struct pk_gcov_unit *in_place =
        is_data ? NULL : find_in_place(search, built->object.path);
    if (in_place || first)
        take(match, unit, in_place ? in_place : first,
             in_place || has_likeliest || present > 1 ? PK_GCOV_FOUND : PK_GCOV_PERHAPS_FOUND);
    if (count == 2 && may_have_bare_name(&match->arena, built)) {
        const struct pk_gcov_unit *bare =
            pk_gcov_find(&match->tree->gcov, names[count++] = pk_base_name(built->object.path));
        if (bare && !unit->trained && bare->object.stamp == built->object.stamp)
            take(match, unit, bare, PK_GCOV_PERHAPS_FOUND);
    }
    if (is_data)
        count += list_names_by_place(&match->arena, built, names + count);
    for (size_t i = 0; i < count; i++)
        PK_TRY_ALLOC(names[i]);
    unit->names =
        (struct pk_strings){pk_arena_copy(&match->arena, names, count, sizeof *names), count};
    PK_TRY_ALLOC(unit->names.items);
    return NULL;
}

static size_t holders(const struct pk_id_index *index, uint64_t key, uint32_t *ids) {
    size_t count = 0;
    PK_EACH_CANDIDATE (id, index, key) {
        if (count == MOST_CANDIDATES)
            break;
        ids[count++] = id;
    }
    return count;
}

/* Inline functions give one ident to thousands of units, which would clog the index. */
static bool add_unless_common(struct pk_id_index *index, uint64_t key, size_t id) {
    uint32_t ids[MOST_CANDIDATES];
    return holders(index, key, ids) == MOST_CANDIDATES || pk_index_add(index, key, id);
}

static uint64_t key_of_tail(const char *plain_path) {
    const char *tail = pk_base_name(plain_path);
    for (tail -= tail > plain_path; tail > plain_path && tail[-1] != '/';)
        tail--;
    return pk_hash_bytes(pk_span_of(tail)) + 1;
}

static pk_error *index_free_units(struct search *search) {
    const struct pk_gcov *tree = &search->match->tree->gcov;
    for (size_t i = 0; i < tree->units.count; i++) {
        const struct pk_gcov_unit *unit = &tree->units.items[i];
        if (unit->is_copy || search->match->is_taken[i])
            continue;
        PK_TRY_ALLOC(search->paths[i] =
                         pk_gcov_plain_path(&search->match->arena, unit->object.path));
        PK_TRY_ALLOC(
            add_unless_common(&search->by_name, pk_gcov_file_name_key(search->paths[i]), i) &&
            add_unless_common(&search->by_name, key_of_tail(search->paths[i]), i));
        PK_EACH_GCOV_RECORD (record, unit)
            PK_TRY_ALLOC(add_unless_common(&search->by_ident, record->data.ident, i));
    }
    return NULL;
}

static void consider(struct choice *best, uint64_t score, uint32_t unit) {
    if (score >= best->score)
        *best = (struct choice){score, score > best->score ? unit : PK_NONE};
}

static pk_error *count_holders(struct search *search, const struct pk_id_index *index, uint64_t key,
                               uint32_t worth) {
    uint32_t ids[MOST_CANDIDATES];
    for (size_t i = holders(index, key, ids); i-- > 0;) {
        PK_TRY_ALLOC(search->shared[ids[i]] || PK_ARRAY_PUSH(&search->touched, ids[i]));
        search->shared[ids[i]] = PK_MAX(search->shared[ids[i]], 1) + worth;
    }
    return NULL;
}

static size_t public_functions(const pk_profile *build, const struct pk_gcov_unit *unit) {
    size_t count = 0;
    PK_EACH_GCOV_RECORD (record, unit)
        count +=
            record->is_named &&
            record->data.ident == pk_gcov_public_ident(pk_name_text(&build->names, record->name));
    return count;
}

static bool has_main(const struct pk_gcov_unit *unit) {
    uint32_t ident = pk_gcov_public_ident(pk_span_of("main"));
    PK_EACH_GCOV_RECORD (record, unit)
        if (record->data.ident == ident)
            return true;
    return false;
}

static bool has_same_functions(const struct pk_gcov_unit *a, const struct pk_gcov_unit *b) {
    bool same = a->object.function_count == b->object.function_count;
    for (size_t i = 0; same && i < a->object.function_count; i++)
        same = a->records[i].data.cfg_checksum == b->records[i].data.cfg_checksum &&
               (a->object.function_count > 1 ||
                a->records[i].data.lineno_checksum == b->records[i].data.lineno_checksum);
    return same;
}

/* The same file name makes a candidate, unless it has none of the object's public functions. Under
 * another name, most functions must be the same, and `main` alone is not enough. The same name
 * counts most, then the share of the same functions, then the directories. */
static uint64_t score_of(const struct pk_gcov_unit *built, size_t publics, const char *built_path,
                         const struct pk_gcov_unit *trained, const char *trained_path,
                         uint64_t shared) {
    size_t components = pk_gcov_shared_components(built_path, trained_path);
    size_t most = PK_MAX(built->object.function_count, trained->object.function_count);
    bool only_main = shared == 1 && has_main(built);
    bool has_most = 2 * shared > (publics ? publics : built->object.function_count);
    bool are_alone = built->stands_alone && trained->stands_alone;
    bool is_alike = are_alone ? shared > 0 : has_most && !only_main;
    if (components ? publics && !shared
                   : !is_alike && !(only_main && has_same_functions(built, trained)))
        return 0;
    return (uint64_t)(components > 0) << 40 | (1000 * shared / PK_MAX(most, 1)) << 16 |
           PK_MIN(components, 1000) << 1 | 1;
}

static pk_error *choose_for_object(struct search *search, uint32_t index) {
    struct pk_gcov_match *match = search->match;
    const struct pk_gcov_unit *built = match->units[index].built;
    const char *path = pk_gcov_plain_path(&match->arena, built->object.path);
    PK_TRY_ALLOC(path);
    PK_TRY(count_holders(search, &search->by_name, pk_gcov_file_name_key(path), 0));
    PK_TRY(count_holders(search, &search->by_name, key_of_tail(path), 0));
    PK_EACH_GCOV_RECORD (record, built)
        PK_TRY(count_holders(search, &search->by_ident, record->data.ident, 1));
    size_t publics = public_functions(match->build, built);
    struct choice best = {0, PK_NONE};
    while (search->touched.count) {
        uint32_t id = search->touched.items[--search->touched.count];
        uint64_t score = score_of(built, publics, path, &match->tree->gcov.units.items[id],
                                  search->paths[id], search->shared[id] - 1);
        search->shared[id] = 0;
        consider(&best, score, id);
    }
    if (best.unit != PK_NONE)
        consider(&search->choices[best.unit], best.score, index);
    return NULL;
}

/* A pair is made only where each is the other's one best match. */
static pk_error *pair_moved_units(struct search *search) {
    struct pk_gcov_match *match = search->match;
    const struct pk_gcov *tree = &match->tree->gcov;
    PK_TRY(index_free_units(search));
    search->shared = pk_arena_zeroed(&match->arena, tree->units.count, sizeof *search->shared);
    search->choices = pk_arena_zeroed(&match->arena, tree->units.count, sizeof *search->choices);
    PK_TRY_ALLOC(search->shared && search->choices);
    for (uint32_t i = 0; i < match->count; i++)
        if (!match->units[i].trained)
            PK_TRY(choose_for_object(search, i));
    PK_EACH_GCOV_UNIT (trained, tree) {
        struct choice best = search->choices[trained - tree->units.items];
        if (!best.score || best.unit == PK_NONE)
            continue;
        struct pk_gcov_unit_match *unit = &match->units[best.unit];
        /* A .gcda that was named alone says nothing of where gcc will look. */
        bool has_no_place = unit->built->source == PK_GCOV_FROM_DATA &&
                            (unit->built->stands_alone || trained->stands_alone);
        take(match, unit, trained, has_no_place ? PK_GCOV_FOUND : PK_GCOV_MISPLACED);
    }
    return NULL;
}

static pk_error *match_units(struct search *search) {
    struct pk_gcov_match *match = search->match;
    const struct pk_gcov *tree = &match->tree->gcov, *build = &match->build->gcov;
    struct pk_arena *arena = &match->arena;
    match->units = pk_arena_zeroed(arena, build->units.count, sizeof *match->units);
    match->is_taken = pk_arena_zeroed(arena, tree->units.count, sizeof *match->is_taken);
    search->paths = pk_arena_zeroed(arena, tree->units.count, sizeof *search->paths);
    search->files = pk_arena_allocate(arena, tree->units.count, sizeof *search->files);
    PK_TRY_ALLOC(match->units && match->is_taken && search->paths && search->files);
    for (size_t i = 0; i < tree->units.count; i++) {
        search->files[i] = pk_path_status(tree->units.items[i].origin);
        PK_TRY_ALLOC(!search->files[i].type ||
                     add_unless_common(&search->by_file, search->files[i].inode, i));
    }
    bool all_found = true;
    PK_EACH_GCOV_UNIT (built, build) {
        if (built->is_copy && built->source == PK_GCOV_FROM_DATA)
            continue;
        struct pk_gcov_unit_match *unit = &match->units[match->count++];
        unit->built = built;
        PK_TRY(look_as_gcc_does(search, unit));
        all_found &= unit->trained != NULL;
    }
    if (!all_found)
        PK_TRY(pair_moved_units(search));
    for (size_t i = 0; i < match->count; i++)
        if (match->units[i].trained)
            PK_TRY(pk_gcov_pair_functions(match, &match->units[i]));
    return pk_gcov_test_guesses(match);
}

pk_error *pk_gcov_match(const pk_profile *tree, const pk_profile *build,
                        struct pk_gcov_match *match) {
    *match = (struct pk_gcov_match){tree, build};
    struct search search = {match};
    pk_error *error = match_units(&search);
    pk_index_release(&search.by_file);
    pk_index_release(&search.by_name);
    pk_index_release(&search.by_ident);
    PK_ARRAY_FREE(&search.touched);
    return error;
}

void pk_gcov_match_release(struct pk_gcov_match *match) {
    pk_arena_release(&match->arena);
}
