#include "object/build_files.h"

#include "support/os/walk.h"
#include "support/text/lines.h"

struct lister {
    struct pk_build_files *files;
    size_t root_size;
    struct pk_file_set seen;
    PK_ARRAY(size_t) listed_as; /* for each file of `seen` */
};

/* Build systems leave code behind that no product contains. CMake keeps the objects of a target in
 * CMakeFiles/TARGET.dir, and all else in CMakeFiles is its own. */
static const char *why_not_the_build(struct pk_span path) {
    for (struct pk_span parent = {0}; path.size;) {
        struct pk_span name = pk_split(&path, '/');
        if (pk_span_is(parent, "CMakeFiles") && !pk_span_ends_with(name, ".dir"))
            return "CMake made it to probe the compiler";
        if (pk_span_is(parent, "meson-private"))
            return "Meson made it to probe the compiler";
        if (pk_span_starts_with(name, "llvmcache-"))
            return "it is in ThinLTO's cache, which keeps the code of earlier builds";
        if (pk_span_is(name, "incremental") && path.size) {
            struct pk_span below = path;
            pk_split(&below, '/');
            if (pk_span_starts_with(below, "s-"))
                return "it is in rustc's cache, which keeps the code of earlier builds";
        }
        parent = name;
    }
    return NULL;
}

/* Of a file's names the shortest is kept, which is the one that Cargo gives the current program. */
static pk_error *add_file(struct lister *lister, struct pk_listed_file file) {
    struct pk_file_status status =
        strcmp(file.path, "-") == 0 ? (struct pk_file_status){0} : pk_path_status(file.path);
    uint32_t known = pk_file_set_find(&lister->seen, status);
    if (known < lister->listed_as.count) {
        struct pk_listed_file *first = &lister->files->list.items[lister->listed_as.items[known]];
        file.modified = first->modified;
        bool is_shorter = strlen(pk_base_name(file.path)) < strlen(pk_base_name(first->path));
        if (!first->is_named && !file.passed_over &&
            (file.is_named || first->passed_over || is_shorter))
            *first = file;
        return NULL;
    }
    file.modified = status.modified_ns;
    PK_TRY(pk_file_set_add(&lister->seen, status));
    PK_TRY_ALLOC((!status.type || PK_ARRAY_PUSH(&lister->listed_as, lister->files->list.count)) &&
                 PK_ARRAY_PUSH(&lister->files->list, file));
    return NULL;
}

static pk_error *visit_entry(struct pk_walk_entry *entry, void *arg) {
    struct lister *lister = arg;
    /* A directory that cannot be listed cannot be opened either, and is reported as unread. */
    if (entry->type != PK_REGULAR_FILE && !entry->list_errno)
        return NULL;
    const char *why = why_not_the_build(pk_span_of(entry->path + lister->root_size));
    return add_file(lister, (struct pk_listed_file){entry->path, .passed_over = why});
}

static pk_error *add_path(struct lister *lister, const char *given) {
    const char *path = pk_arena_string(&lister->files->arena, pk_span_of(given));
    PK_TRY_ALLOC(path);
    if (strcmp(path, "-") == 0 || pk_path_status(path).type != PK_DIRECTORY)
        return add_file(lister, (struct pk_listed_file){path, .is_named = true});
    /* The directory's own name counts, since it may be CMakeFiles. */
    struct pk_span root = pk_span_of(path);
    while (pk_span_ends_with(root, "/"))
        root.size--;
    while (root.size && !pk_span_ends_with(root, "/"))
        root.size--;
    lister->root_size = root.size;
    return pk_walk_directory(path, true, &lister->files->arena, visit_entry, lister);
}

pk_error *pk_build_files_list(struct pk_build_files *files, struct pk_strings paths) {
    struct lister lister = {files};
    pk_error *error = NULL;
    for (size_t i = 0; !error && i < paths.count; i++)
        error = add_path(&lister, paths.items[i]);
    pk_file_set_release(&lister.seen);
    PK_ARRAY_FREE(&lister.listed_as);
    return error;
}

pk_error *pk_each_listed_object(const struct pk_listed_file *file, pk_object_visit *visit,
                                void *arg) {
    return file->source ? pk_source_verdict(file->source, pk_each_object(file->source, visit, arg))
                        : pk_each_object_at(file->path, visit, arg);
}

void pk_build_files_release(struct pk_build_files *files) {
    PK_ARRAY_FREE(&files->list);
    pk_arena_release(&files->arena);
}
