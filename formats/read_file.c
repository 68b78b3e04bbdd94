/* The public calls that read one profile: from memory, a file, or a tree of files. */
#include "formats/format.h"
#include "support/options.h"
#include "support/os/output/pending.h"
#include "support/os/parallel.h"

enum { FILES_AT_ONCE = 256 };

struct tree_reader {
    const struct pk_format *format;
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
    entry->skip = pk_is_own_file(entry->path);
    if (entry->type != PK_DIRECTORY && entry->type != PK_SPECIAL_FILE && !entry->skip &&
        reader->format->is_in_tree(entry->path))
        PK_TRY_ALLOC(PK_ARRAY_PUSH(&reader->paths, entry->path));
    return NULL;
}

static pk_error *read_tree_file(void *arg, size_t index) {
    struct tree_reader *reader = arg;
    return pk_read_one_file(reader->paths.items[reader->first + index], reader->root_length,
                            &reader->options, &reader->files[index]);
}

static pk_error *add_file(pk_profile *tree, const char *root, const pk_profile *file) {
    struct pk_merge_step step = {.weight = 1};
    struct pk_meta meta = file->meta;
    meta.origin = root;
    PK_TRY(pk_profile_note_origin(tree, &meta));
    PK_TRY(pk_profile_check_merge(tree, file, &step));
    return pk_profile_merge(tree, file, &step);
}

static pk_error *read_tree_files(struct tree_reader *reader, const char *root, pk_profile **out) {
    if (!reader->paths.count)
        return pk_error_suggest(
            pk_error_in_file(pk_error_new(PK_ERROR_UNRECOGNIZED,
                                          "it is a directory, and holds no %s files",
                                          reader->format->info.extensions),
                             root),
            PK_REMEDY_MERGE, "name one file, or first add up the profiles in it");
    pk_error *error = pk_profile_new(0, out);
    for (; !error && reader->first < reader->paths.count; reader->first += FILES_AT_ONCE) {
        size_t count = PK_MIN(reader->paths.count - reader->first, FILES_AT_ONCE);
        error = pk_parallel_tasks(reader->options.threads, count, read_tree_file, reader);
        for (size_t i = 0; i < count; i++) {
            if (!error)
                error = add_file(*out, root, reader->files[i]);
            pk_profile_free(reader->files[i]);
            reader->files[i] = NULL;
        }
    }
    return error;
}

static pk_error *read_tree(const struct pk_format *format, const char *root,
                           const struct pk_read_options *options, pk_profile **out) {
    struct tree_reader reader = {format, *options, pk_root_length(root)};
    struct pk_arena paths = {0};
    /* A listener is called from one thread at a time, and the files of a tree give no warnings. */
    reader.options.listener = (struct pk_listener){0};
    pk_error *error = pk_walk_whole_trees(root, format->is_in_tree, &paths, list_file, &reader);
    if (!error)
        error = read_tree_files(&reader, root, out);
    PK_ARRAY_FREE(&reader.paths);
    pk_arena_release(&paths);
    return error;
}

static pk_error *read_path(const char *path, const struct pk_read_options *options,
                           pk_profile **out) {
    const struct pk_format *format;
    bool is_directory = strcmp(path, "-") != 0 && pk_path_status(path).type == PK_DIRECTORY;
    for (size_t i = 0; is_directory && (format = pk_format_row(i)); i++)
        if (format->is_in_tree)
            return read_tree(format, path, options, out);
    return pk_read_one_file(path, 0, options, out);
}

static pk_error *finish(pk_profile *profile, const struct pk_read_options *options) {
    PK_TRY(pk_read_finish(profile, options));
    return pk_profile_index_guids(profile, options->threads);
}

pk_error *pk_read_file(const char *path, const struct pk_read_options *given, pk_profile **out) {
    struct pk_read_options options;
    *out = NULL;
    PK_TRY(pk_take_read_options(&options, given));
    pk_error *error = read_path(path, &options, out);
    return pk_profile_drop_on_error(error ? error : finish(*out, &options), out);
}

pk_error *pk_read_memory(const void *data, size_t size, const struct pk_read_options *given,
                         pk_profile **out) {
    struct pk_read_options options;
    struct pk_source source = {0};
    *out = NULL;
    PK_TRY(pk_take_read_options(&options, given));
    PK_TRY(pk_source_open_memory(&source, (struct pk_span){data, size}, NULL));
    struct pk_reading reading = pk_reading_of(&source, &options);
    pk_error *error = pk_source_finish(&source, pk_read_without_guids(&reading, out));
    return pk_profile_drop_on_error(error ? error : finish(*out, &options), out);
}
