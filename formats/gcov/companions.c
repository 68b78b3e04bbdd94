/* Finding the .gcno files of a tree. */
#include "formats/gcov/gcov.h"
#include "formats/gcov/notes.h"
#include "model/gcov/keys.h"
#include "support/os/walk.h"

#include <errno.h>

/* macOS keeps a file's attributes in "._NAME" beside it. */
bool pk_is_gcda_path(const char *path) {
    struct pk_span name = pk_span_of(pk_base_name(path));
    return (pk_span_ends_with(name, ".gcda") || pk_span_ends_with(name, ".gcda.zst")) &&
           !pk_span_starts_with(name, "._");
}

struct search {
    pk_profile *profile;
    const char *given; /* a .gcno or a directory of them; may be NULL */
    bool is_directory, is_listed;
    struct pk_arena arena;
    PK_ARRAY(const char *) listed; /* the .gcno files below that directory */
    struct pk_id_index by_name;
    PK_ARRAY(const char *) candidates; /* for one unit, the likeliest first */
};

static char *notes_path(struct pk_arena *arena, const char *path) {
    return pk_gcov_sibling_path(arena, path, ".gcno");
}

static pk_error *consider(struct search *search, const char *path) {
    PK_TRY_ALLOC(path);
    PK_TRY_ALLOC(pk_path_status(path).type != PK_REGULAR_FILE ||
                 PK_ARRAY_PUSH(&search->candidates, path));
    return NULL;
}

static pk_error *list_notes(struct pk_walk_entry *entry, void *arg) {
    struct search *search = arg;
    if (entry->type != PK_REGULAR_FILE || !pk_span_ends_with(pk_span_of(entry->path), ".gcno"))
        return NULL;
    const char *plain = pk_gcov_plain_path(&search->arena, entry->path);
    PK_TRY_ALLOC(
        plain &&
        pk_index_add(&search->by_name, pk_gcov_file_name_key(plain), search->listed.count) &&
        PK_ARRAY_PUSH(&search->listed, entry->path));
    return NULL;
}

static pk_error *consider_namesakes(struct search *search, const char *plain) {
    if (!search->is_listed)
        PK_TRY(pk_walk_directory(search->given, true, &search->arena, list_notes, search));
    search->is_listed = true;
    PK_EACH_CANDIDATE (id, &search->by_name, pk_gcov_file_name_key(plain))
        PK_TRY(consider(search, search->listed.items[id]));
    return NULL;
}

/* A mangled name, like a path in a stream, says where the build put its objects. */
static pk_error *list_candidates(struct search *search, const struct pk_gcov_unit *unit) {
    struct pk_arena *arena = &search->arena;
    search->candidates.count = 0;
    if (search->given && !search->is_directory) {
        PK_TRY_ALLOC(PK_ARRAY_PUSH(&search->candidates, search->given));
        return NULL;
    }
    const char *path = unit->object.path, *plain = pk_gcov_plain_path(arena, path);
    PK_TRY_ALLOC(plain && (plain = notes_path(arena, plain)));
    for (const char *tail = plain; search->given && tail; tail = strchr(tail, '/'))
        PK_TRY(consider(search, pk_path_join(arena, search->given, tail += *tail == '/')));
    if (search->given && !search->candidates.count)
        PK_TRY(consider_namesakes(search, plain));
    if (unit->last_origin)
        PK_TRY(consider(search, notes_path(arena, unit->last_origin)));
    if (unit->origin)
        PK_TRY(consider(search, notes_path(arena, unit->origin)));
    if (pk_gcov_is_mangled(path) ? pk_base_name(path)[0] == '#' : path[0] == '/')
        PK_TRY(consider(search, pk_path_join(arena, "/", plain)));
    return NULL;
}

/* Gives the fault of the first candidate, unless another fits. */
static pk_error *apply_candidates(struct search *search, struct pk_gcov_unit *unit) {
    pk_error *first = NULL;
    for (size_t i = 0; i < search->candidates.count; i++) {
        struct pk_source source = {0};
        pk_error *error = pk_source_open(&source, search->candidates.items[i]);
        if (!error)
            error = pk_source_finish(
                &source, pk_gcno_apply_bytes(source.bytes, source.path, search->profile, unit));
        if (!error || pk_error_code_of(error) == PK_ERROR_NO_MEMORY) {
            pk_error_free(first);
            return error;
        }
        if (first)
            pk_error_free(error);
        else
            first = error;
    }
    return first;
}

static pk_error *missing_notes(struct search *search, const struct pk_gcov_unit *unit) {
    const char *name =
        unit->origin && pk_is_gcda_path(unit->origin) ? unit->origin : unit->object.path;
    const char *wanted = notes_path(&search->arena, name);
    PK_TRY_ALLOC(wanted);
    return pk_error_suggest(
        pk_error_new(PK_ERROR_NEEDS_INPUT, "its counters give no blocks without %s", wanted),
        PK_REMEDY_GIVE_GCNO,
        "gcc writes that under --coverage or -ftest-coverage; keep it beside the counters, or name "
        "it or its directory");
}

/* Unless the graphs are `needed` or were asked for by name, a tree does without them. */
static pk_error *apply_notes(struct search *search, bool needed,
                             const struct pk_listener *listener) {
    struct pk_gcov *gcov = &search->profile->gcov;
    bool is_strict = needed || (search->given && !search->is_directory && gcov->units.count == 1);
    size_t fitting = 0, unfit = 0;
    pk_error *first = NULL;
    PK_EACH_GCOV_UNIT (unit, gcov) {
        pk_error *error = pk_gcov_has_graphs(unit) ? NULL : list_candidates(search, unit);
        bool is_fatal = is_strict || error;
        if (!error && !pk_gcov_has_graphs(unit))
            error = search->candidates.count ? apply_candidates(search, unit)
                    : needed                 ? missing_notes(search, unit)
                                             : NULL;
        /* A damaged .gcno has an offset, and only costs the graphs. */
        is_fatal |= error && pk_error_code_of(error) == PK_ERROR_TRUNCATED &&
                    pk_error_details(error)->offset == PK_NO_OFFSET;
        if (error && (is_fatal || pk_error_code_of(error) == PK_ERROR_NO_MEMORY)) {
            pk_error_free(first);
            bool is_misfit = pk_error_code_of(error) == PK_ERROR_INCOMPATIBLE ||
                             pk_error_code_of(error) == PK_ERROR_NEEDS_INPUT;
            return is_misfit ? pk_error_with_fault(error, PK_FAULT_GCNO_UNUSED) : error;
        }
        fitting += pk_gcov_has_graphs(unit);
        if (error && !unfit++)
            first = error;
        else
            pk_error_free(error);
    }
    if (search->given && !first && !fitting && gcov->units.count)
        return missing_notes(search, gcov->units.items);
    if (first)
        pk_diagnose(listener,
                    PK_INFORM(PK_FAULT_GCNO_UNUSED, .file = pk_error_details(first)->file),
                    "%s; %zu of %zu objects have no graphs for such a reason",
                    pk_error_details(first)->cause, unfit, gcov->units.count);
    else if (search->given && fitting < gcov->units.count)
        pk_diagnose(listener, PK_WARN(PK_FAULT_GCNO_UNUSED, .file = search->given),
                    "it has no .gcno for %zu of the %zu objects", gcov->units.count - fitting,
                    gcov->units.count);
    pk_error_free(first);
    return NULL;
}

pk_error *pk_gcov_find_notes(pk_profile *profile, const struct pk_read_options *options,
                             bool needed) {
    struct pk_block_read_options blocks;
    pk_options_load(&blocks, sizeof blocks, options->blocks);
    struct search search = {profile, blocks.gcno, pk_path_status(blocks.gcno).type == PK_DIRECTORY};
    if (blocks.gcno && !pk_path_status(blocks.gcno).type)
        return pk_error_system(ENOENT, "open", blocks.gcno);
    pk_error *error = apply_notes(&search, needed, &options->listener);
    PK_ARRAY_FREE(&search.listed);
    PK_ARRAY_FREE(&search.candidates);
    pk_index_release(&search.by_name);
    pk_arena_release(&search.arena);
    return error;
}

pk_error *pk_gcov_become_blocks(pk_profile *profile, const struct pk_read_options *options) {
    bool has_values = false;
    PK_TRY(pk_gcov_find_notes(profile, options, true));
    PK_TRY(pk_gcov_settle(profile));
    PK_EACH_GCOV_UNIT (unit, &profile->gcov)
        PK_EACH_GCOV_RECORD (record, unit)
            has_values |= record->data.kinds >> PK_GCOV_INTERVAL != 0;
    if (has_values)
        pk_diagnose(&options->listener,
                    PK_INFORM(PK_FAULT_GCOV_VALUES_SKIPPED, .file = profile->meta.origin),
                    "blocks hold only its arc counters, not its value profiles");
    pk_kind_gcov.release(profile);
    profile->gcov = (struct pk_gcov){0};
    profile->kinds = PK_BLOCKS;
    return NULL;
}
