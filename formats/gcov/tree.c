/* Writing a profile as a directory of .gcda files. */
#include "support/os/output/tree.h"
#include "formats/gcov/gcov.h"
#include "model/gcov/keys.h"

/* A path in a stream or in YAML is untrusted input, so it must not lead out of the tree. */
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
    pk_gcda_put(out, &writer->gcov->units.items[index]);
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
