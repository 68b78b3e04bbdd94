/* A profile as a directory of .gcda files. */
#include "formats/gcov/gcov.h"
#include "model/gcov/keys.h"
#include "support/os/output_file.h"
#include "support/os/output_tree.h"
#include "support/os/parallel.h"
#include "support/os/walk.h"

enum { FILES_AT_ONCE = 256 };

/* macOS keeps a file's attributes in "._NAME" beside it. */
struct tree_reader {
    struct pk_read_options options;
    size_t root_length;
    PK_ARRAY(const char *) paths;
    size_t first; /* of the files that are being read */
    pk_profile *files[FILES_AT_ONCE];
};

static pk_error *list_file(struct pk_walk_entry *entry, void *arg) {
    struct tree_reader *reader = arg;
    if (entry->list_errno)
        return pk_error_system(entry->list_errno, "list", entry->path);
    entry->skip = pk_span_starts_with(pk_span_of(pk_base_name(entry->path)), PK_OWN_FILE_PREFIX);
    if (entry->type != PK_DIRECTORY && entry->type != PK_SPECIAL_FILE && !entry->skip &&
        pk_is_gcda_path(entry->path))
        PK_TRY_ALLOC(PK_ARRAY_PUSH(&reader->paths, entry->path));
    return NULL;
}

static pk_error *read_file(void *arg, size_t index) {
    struct tree_reader *reader = arg;
    struct pk_source source = {0};
    PK_TRY(pk_source_open(&source, reader->paths.items[reader->first + index]));
    struct pk_reading reading = pk_reading_of(&source, &reader->options);
    reading.root_length = reader->root_length;
    return pk_source_finish(&source, pk_read_without_guids(&reading, &reader->files[index]));
}

static pk_error *read_files(struct tree_reader *reader, const char *root, pk_profile *tree) {
    struct pk_merge_step step = {.weight = 1};
    pk_error *error = NULL;
    for (; !error && reader->first < reader->paths.count; reader->first += FILES_AT_ONCE) {
        size_t count = PK_MIN(reader->paths.count - reader->first, FILES_AT_ONCE);
        error = pk_parallel_tasks(reader->options.threads, count, read_file, reader);
        for (size_t i = 0; i < count; i++) {
            pk_profile *file = reader->files[i];
            if (!error)
                error = pk_profile_note_origin(
                    tree,
                    &(struct pk_meta){root, file->meta.format, file->meta.version, file->meta.row});
            if (!error)
                error = pk_profile_check_merge(tree, file, &step);
            if (!error)
                error = pk_profile_merge(tree, file, &step);
            pk_profile_free(file);
            reader->files[i] = NULL;
        }
    }
    return error;
}

pk_error *pk_gcov_read_tree(const char *root, const struct pk_read_options *options,
                            pk_profile **out) {
    struct tree_reader reader = {*options,
                                 strlen(root) + !pk_span_ends_with(pk_span_of(root), "/")};
    struct pk_arena paths = {0};
    /* A listener is called from one thread at a time, and the reader of a .gcda has nothing to say.
     */
    reader.options.listener = (struct pk_listener){0};
    pk_error *error = pk_walk_directory(root, &paths, list_file, &reader);
    if (!error && !reader.paths.count)
        error = pk_error_suggest(
            pk_error_in_file(
                pk_error_new(PK_ERROR_UNRECOGNIZED, "it is a directory, and holds no .gcda files"),
                root),
            PK_REMEDY_MERGE, "name one file, or first add up the profiles in it");
    if (!error)
        error = pk_profile_new(0, out);
    if (!error)
        error = read_files(&reader, root, *out);
    PK_ARRAY_FREE(&reader.paths);
    pk_arena_release(&paths);
    return error;
}

/* A path in a stream or in YAML is anybody's word, so it must not lead out of the tree. */
static pk_error *place_in_tree(struct pk_arena *arena, const char *path, const char **placed) {
    bool escapes = false;
    PK_TRY_ALLOC(*placed = pk_gcov_resolve_path(arena, path, &escapes));
    if (escapes || !**placed)
        return pk_error_new(PK_ERROR_MALFORMED, "the path '%.200s' leads out of the tree", path);
    if (!pk_span_ends_with(pk_span_of(*placed), ".gcda"))
        PK_TRY_ALLOC(*placed = pk_gcov_sibling_path(arena, *placed, ".gcda"));
    return NULL;
}

struct tree_writer {
    const struct pk_gcov *gcov;
    struct pk_arena arena;
    uint64_t *sizes;
};

static pk_error *put_file(struct pk_sink *out, size_t index, void *arg) {
    struct tree_writer *writer = arg;
    pk_gcda_put(out, &writer->gcov->units.items[index], false);
    writer->sizes[index] = pk_sink_offset(out);
    return NULL;
}

/* A file that lies beside its object is a training run, and not left over from an earlier result.
 */
static bool may_remove(const char *path, void *arg) {
    struct tree_writer *writer = arg;
    const char *object = pk_gcov_sibling_path(&writer->arena, path, ".o");
    return object && !pk_path_status(object).type;
}

static pk_error *write_units(struct tree_writer *writer, const struct pk_writing *writing,
                             const char *root) {
    size_t count = writer->gcov->units.count;
    const char **paths = pk_arena_allocate(&writer->arena, count, 3 * sizeof *paths);
    writer->sizes = pk_arena_zeroed(&writer->arena, count, sizeof *writer->sizes);
    PK_TRY_ALLOC(paths && writer->sizes);
    for (size_t i = 0; i < count; i++) {
        const struct pk_gcov_unit *unit = &writer->gcov->units.items[i];
        PK_TRY(place_in_tree(&writer->arena, unit->object.path, &paths[i]));
        paths[count + 2 * i] = unit->origin;
        paths[count + 2 * i + 1] = unit->last_origin;
    }
    return pk_output_tree_write(root,
                                &(struct pk_output_tree){.paths = {paths, count},
                                                         .inputs = {paths + count, 2 * count},
                                                         .produce = put_file,
                                                         .belongs = pk_is_gcda_path,
                                                         .may_remove = may_remove,
                                                         .arg = writer,
                                                         .threads = writing->options->threads});
}

static void warn_of_repeats(const struct pk_gcov *gcov, const struct pk_listener *listener) {
    PK_EACH_GCOV_UNIT (unit, gcov)
        if (gcov->is_settled && unit->twin != PK_NONE && !unit->is_copy) {
            pk_diagnose(listener, PK_WARN(PK_FAULT_GCDA_OBJECT_REPEATED, .file = unit->origin),
                        "it is not added to %s, which is from the same compilation; to add runs, "
                        "name the directory of each",
                        gcov->units.items[unit->twin].object.path);
            return;
        }
}

pk_error *pk_gcov_write_tree(const pk_profile *profile, const struct pk_writing *writing,
                             const char *root, uint64_t *bytes) {
    struct tree_writer writer = {&profile->gcov};
    warn_of_repeats(&profile->gcov, &writing->options->listener);
    pk_error *error = write_units(&writer, writing, root);
    for (size_t i = 0; !error && i < profile->gcov.units.count; i++)
        *bytes += writer.sizes[i];
    pk_arena_release(&writer.arena);
    return error;
}
