/* Finds the code that earlier builds left in a directory. A function counts as there if any file
 * has it, so such code would make a stale profile look current. The files are compared from the
 * newest to the oldest, each with all that are newer. */
#include "object/old_copies.h"

#include "model/names/identity.h"
#include "support/map.h"
#include "support/text/lines.h"

struct dated_file {
    const struct pk_inventory_file *file;
    struct pk_span stem;
    bool is_marked_old; /* by its name */
    const struct pk_program_records *records;
    struct pk_range range;
};

struct holder {
    uint64_t key;
    const struct dated_file *file; /* the first that was given for the key */
};
typedef PK_MAP(struct holder) key_map;

struct comparison {
    const struct pk_inventory *inventory;
    const struct pk_code *code;
    const pk_profile *profile;
    struct pk_old_copies *copies;
    PK_ARRAY(struct dated_file) files;
    key_map stems;
    key_map versions;  /* a name, with a hash or with only its stage */
    key_map functions; /* whatever their hash, suffix and directory */
    key_map trained;   /* likewise, if the profile has some newer version */
};

static const struct dated_file *map_find(const key_map *map, uint64_t key) {
    uint32_t id = PK_MAP_FIND(map, key);
    return id == PK_NONE ? NULL : map->items[id].file;
}

static pk_error *map_add(key_map *map, uint64_t key, const struct dated_file *file) {
    PK_TRY_ALLOC(map_find(map, key) || PK_MAP_ADD(map, (struct holder){key, file}));
    return NULL;
}

/* "app" for app.exe, app.so.2, app~, app.old, app-old and Cargo's app-0123456789abcdef. Cargo links
 * the current program under the plain name, and when it goes back to an earlier one, that stays
 * old. */
static void read_name(struct dated_file *dated) {
    enum { CARGO_HASH_SIZE = 16 };
    struct pk_span stem = pk_span_of(pk_base_name(dated->file->listed->path));
    dated->is_marked_old = stem.size > 1 && pk_span_ends_with(stem, "~");
    stem.size -= dated->is_marked_old;
    for (;;) {
        size_t start = stem.size;
        while (start && !strchr(".-_", stem.data[start - 1]))
            start--;
        if (start < 2)
            break;
        struct pk_span word = pk_span_from(stem, start);
        bool is_mark = pk_is_among(word, "old bak backup orig prev") ||
                       (word.size == CARGO_HASH_SIZE &&
                        strspn(word.data, "0123456789abcdef") == CARGO_HASH_SIZE);
        bool is_ending =
            stem.data[start - 1] == '.' && (pk_is_among(word, "exe dll so dylib a lib rlib wasm") ||
                                            pk_parse_decimal(word, &(uint64_t){0}));
        if (!is_mark && !is_ending)
            break;
        dated->is_marked_old |= is_mark;
        stem.size = start - 1;
    }
    dated->stem = stem;
}

/* Cargo turns dashes into underscores. Only files of one sort can replace each other. */
static uint64_t stem_key(const struct dated_file *dated) {
    uint64_t key = pk_mix(dated->file->is_linked, (uintptr_t)dated->file->format);
    for (size_t i = 0; i < dated->stem.size; i++)
        key = pk_mix(key, dated->stem.data[i] == '-' ? '_' : (uint8_t)dated->stem.data[i]);
    return key;
}

static int newest_first(const void *a, const void *b) {
    const struct dated_file *left = a, *right = b;
    const struct pk_listed_file *first = left->file->listed, *second = right->file->listed;
    if (left->is_marked_old != right->is_marked_old)
        return left->is_marked_old ? 1 : -1;
    return first->modified != second->modified ? PK_COMPARE(second->modified, first->modified)
                                               : PK_COMPARE(first, second);
}

/* It lacks the kind of function that is compared, as an optimised build beside an instrumented one
 * does. */
static bool is_empty(const struct dated_file *dated) {
    return dated->range.begin == dated->range.end;
}

static pk_error *list_files(struct comparison *comparison) {
    const struct pk_code *code = comparison->code;
    for (size_t i = 0; i < comparison->inventory->files.count; i++) {
        const struct pk_inventory_file *file = &comparison->inventory->files.items[i];
        struct dated_file dated = {file, .records = &code->defined, .range = file->defined};
        if (code->instrumented.list.count)
            dated = (struct dated_file){file, .records = &code->instrumented, file->instrumented};
        else if (code->probed.list.count)
            dated = (struct dated_file){file, .records = &code->probed, file->probed};
        bool is_product = file->is_linked || file->is_archive;
        if (file->listed->is_named || file->state != PK_CODE_READ ||
            (!is_product && is_empty(&dated)))
            continue;
        if (is_product)
            read_name(&dated);
        PK_TRY_ALLOC(PK_ARRAY_PUSH(&comparison->files, dated));
    }
    if (comparison->files.count)
        qsort(comparison->files.items, comparison->files.count, sizeof(struct dated_file),
              newest_first);
    return NULL;
}

struct function {
    uint64_t key, version;
    bool is_main;
    uint32_t record; /* of the profile's counters, or PK_NONE */
};

/* The two stages of context-sensitive PGO each have a record of a function, and neither replaces
 * the other. */
static uint64_t stage_of(const struct comparison *comparison, const struct pk_program_record *own) {
    const pk_profile *profile = comparison->profile;
    return profile && (profile->counters.flags & PK_IR_LEVEL) ? own->hash & PK_CS_HASH_BIT : 0;
}

static struct function function_at(const struct comparison *comparison,
                                   const struct dated_file *dated, size_t id) {
    const struct pk_program_record *own = &dated->records->list.items[id];
    struct pk_name name = dated->records->names.entries.items[own->name];
    const pk_profile *profile = comparison->profile;
    pk_name_id in_profile = profile && dated->records == &comparison->code->instrumented
                                ? pk_names_find_guid(&profile->names, name.guid)
                                : PK_NONE;
    return (struct function){
        pk_mix(name.text ? pk_function_key(name, PK_SAME_ACROSS_BUILDS) : name.guid,
               stage_of(comparison, own)),
        pk_mix(own->name, own->hash),
        name.text && pk_span_is((struct pk_span){name.text, name.length}, "main"),
        in_profile == PK_NONE ? PK_NONE
                              : pk_counters_find(&profile->counters, in_profile, own->hash)};
}

struct tally {
    size_t same, changed, own;
    bool has_main, is_main_changed;
    const struct dated_file *changed_in;
};

/* Two programs each have a `main`, and a version that was trained too is no replacement. */
static struct tally compare(const struct comparison *comparison, const struct dated_file *dated) {
    struct tally tally = {0};
    for (size_t id = dated->range.begin; id < dated->range.end; id++) {
        struct function function = function_at(comparison, dated, id);
        const struct dated_file *newer = map_find(&comparison->functions, function.key);
        tally.has_main |= function.is_main;
        if (map_find(&comparison->versions, function.version)) {
            tally.same++;
        } else if (newer && function.is_main) {
            tally.is_main_changed = true;
        } else if (newer && !map_find(&comparison->trained, function.key)) {
            tally.changed++;
            tally.changed_in = newer;
        } else {
            tally.own++;
        }
    }
    return tally;
}

static bool has_main(const struct dated_file *dated) {
    pk_name_id main = pk_names_find(&dated->records->names, pk_span_of("main"));
    for (size_t id = dated->range.begin; id < dated->range.end; id++)
        if (dated->records->list.items[id].name == main)
            return true;
    return false;
}

/* A newer file of the same name replaces this one, unless the functions that only this one has
 * outnumber those that have changed. If its name says that it is old, it is enough that they share
 * half. Under another name, both have to be programs, and some function besides `main` has to have
 * changed. */
static const struct dated_file *replacement_of(const struct comparison *comparison,
                                               const struct dated_file *dated) {
    if (!dated->file->is_linked && !dated->file->is_archive)
        return NULL;
    struct tally tally = compare(comparison, dated);
    const struct dated_file *namesake = map_find(&comparison->stems, stem_key(dated));
    if (namesake && is_empty(namesake) && dated->is_marked_old && !is_empty(dated))
        return namesake;
    bool differs = tally.changed || tally.own || tally.is_main_changed;
    size_t allowed =
        tally.changed + tally.is_main_changed + (dated->is_marked_old ? tally.same : 0);
    if (namesake && differs && tally.own <= allowed)
        return namesake;
    if (comparison->profile && tally.changed && tally.own <= tally.changed && tally.has_main &&
        dated->file->is_linked && tally.changed_in->file->is_linked && has_main(tally.changed_in))
        return tally.changed_in;
    return NULL;
}

/* An older version of a function may be a leftover or a second variant, so it is only reported. */
static pk_error *note_outdated(struct comparison *comparison, const struct dated_file *dated) {
    for (size_t id = dated->range.begin; id < dated->range.end; id++) {
        const struct pk_program_record *own = &dated->records->list.items[id];
        if (map_find(&comparison->versions, pk_mix(own->name, own->hash)))
            continue;
        const struct dated_file *newer =
            map_find(&comparison->versions, pk_mix(own->name, stage_of(comparison, own)));
        struct function function =
            newer ? function_at(comparison, dated, id) : (struct function){.record = PK_NONE};
        if (function.record == PK_NONE || map_find(&comparison->trained, function.key) ||
            (function.is_main && strcmp(pk_base_name(newer->file->listed->path),
                                        pk_base_name(dated->file->listed->path)) != 0))
            continue;
        PK_TRY_ALLOC(PK_ARRAY_PUSH(&comparison->copies->outdated,
                                   (struct pk_outdated){function.record, dated->file->listed->path,
                                                        newer->file->listed->path}));
    }
    return NULL;
}

static pk_error *remember(struct comparison *comparison, const struct dated_file *dated) {
    if (dated->stem.size)
        PK_TRY(map_add(&comparison->stems, stem_key(dated), dated));
    for (size_t id = dated->range.begin; id < dated->range.end; id++) {
        const struct pk_program_record *own = &dated->records->list.items[id];
        if (map_find(&comparison->versions, pk_mix(own->name, own->hash)))
            continue;
        struct function function = function_at(comparison, dated, id);
        PK_TRY(map_add(&comparison->versions, function.version, dated));
        PK_TRY(map_add(&comparison->versions, pk_mix(own->name, stage_of(comparison, own)), dated));
        PK_TRY(map_add(&comparison->functions, function.key, dated));
        if (function.record != PK_NONE)
            PK_TRY(map_add(&comparison->trained, function.key, dated));
    }
    return NULL;
}

static pk_error *pass_over(struct pk_build_files *files, const struct dated_file *old,
                           const struct dated_file *replacement) {
    const char *kept = pk_arena_format(&files->arena, "it is an older build of %s",
                                       replacement->file->listed->path);
    PK_TRY_ALLOC(kept);
    files->list.items[old->file->listed - files->list.items].passed_over = kept;
    return NULL;
}

/* Most builds hold one version of each function, and at most one program or archive of a name. */
static bool may_differ(const struct comparison *comparison) {
    size_t products = 0;
    for (size_t i = 0; i < comparison->files.count; i++)
        products += comparison->files.items[i].stem.size > 0;
    if (products > 1 || comparison->files.count < 2)
        return products > 1;
    const struct pk_program_records *records = comparison->files.items[0].records;
    uint64_t *hashes = pk_allocate_zeroed(records->names.entries.count, sizeof *hashes);
    bool differs = !hashes;
    for (size_t id = 0; !differs && id < records->list.count; id++) {
        const struct pk_program_record *own = &records->list.items[id];
        differs = hashes[own->name] && hashes[own->name] != own->hash;
        hashes[own->name] = own->hash;
    }
    free(hashes);
    return differs;
}

pk_error *pk_find_old_copies(struct pk_build_files *files, const struct pk_inventory *inventory,
                             const struct pk_code *code, const pk_profile *profile,
                             struct pk_old_copies *copies) {
    struct comparison comparison = {inventory, code, profile, copies};
    pk_error *error = list_files(&comparison);
    size_t count = !error && may_differ(&comparison) ? comparison.files.count : 0;
    for (size_t i = 0; !error && i < count; i++) {
        const struct dated_file *dated = &comparison.files.items[i];
        const struct dated_file *replacement = replacement_of(&comparison, dated);
        copies->found |= replacement != NULL;
        error =
            replacement ? pass_over(files, dated, replacement) : note_outdated(&comparison, dated);
        if (!error && !replacement)
            error = remember(&comparison, dated);
    }
    PK_ARRAY_FREE(&comparison.files);
    PK_MAP_FREE(&comparison.stems);
    PK_MAP_FREE(&comparison.versions);
    PK_MAP_FREE(&comparison.functions);
    PK_MAP_FREE(&comparison.trained);
    return error;
}
