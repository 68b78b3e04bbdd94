#include "convert/merge/gcc_runs.h"

#include "formats/gcov/gcov.h"
#include "model/gcov/compilation.h"
#include "model/gcov/keys.h"
#include "support/sort.h"

struct files {
    struct pk_queued_input *inputs;
    struct pk_keyed *keyed; /* the .gcda files; a value is an index into `inputs` */
    size_t count;
};

static const char *path_in_tree(const struct files *files, size_t at) {
    const struct pk_queued_input *input = &files->inputs[files->keyed[at].value];
    return input->path + input->root_length;
}

static size_t folder_count(const char *path) {
    size_t count = 0;
    for (; *path; path++)
        count += *path == '/';
    return count;
}

static size_t group_end(const struct files *files, size_t begin, size_t limit) {
    size_t end = begin;
    while (end < limit && files->keyed[end].key == files->keyed[begin].key)
        end++;
    return end;
}

/* The key is 0 if the file does not show its compilation. The merge itself reports any damage. */
static pk_error *read_compilation(const char *path, uint64_t *key) {
    pk_profile *profile = NULL;
    struct pk_source source = {0};
    struct pk_read_options options = {.size = sizeof options, .threads = 1};
    pk_error *error = pk_source_open(&source, path);
    if (!error) {
        struct pk_reading reading = pk_reading_of(&source, &options);
        error = pk_source_finish(&source, pk_read_without_guids(&reading, &profile));
    }
    *key = 0;
    if (!error && profile->gcov.units.count && pk_gcov_has_stamp(profile->gcov.units.items))
        *key = pk_gcov_compilation_key(profile->gcov.units.items, path);
    pk_profile_free(profile);
    if (error && pk_error_is_shortage(error))
        return error;
    pk_error_free(error);
    return NULL;
}

/* The files of one compilation have one path below the folder of each run. Gives how deep those
 * folders are, or 0 if the paths differ in length, as those of the copies in a repaired tree do. */
static size_t depth_of_runs(const struct files *files, size_t begin, size_t end) {
    const char *first = path_in_tree(files, begin);
    size_t folders = folder_count(first), shared = folders + 1;
    for (size_t at = begin + 1; at < end; at++) {
        if (folder_count(path_in_tree(files, at)) != folders)
            return 0;
        shared = PK_MIN(shared, pk_gcov_shared_components(first, path_in_tree(files, at)));
    }
    return folders + 1 - shared;
}

/* Only files that share their name are read, and only until two share their compilation too. */
static pk_error *find_depth(struct files *files, size_t *depth) {
    PK_TRY_ALLOC(pk_sort_keyed(files->keyed, files->count));
    for (size_t begin = 0, end; begin < files->count; begin = end) {
        end = group_end(files, begin, files->count);
        if (end - begin == 1)
            continue;
        for (struct pk_keyed *file = files->keyed + begin; file < files->keyed + end; file++)
            PK_TRY(read_compilation(files->inputs[file->value].path, &file->key));
        PK_TRY_ALLOC(pk_sort_keyed(files->keyed + begin, end - begin));
        for (size_t first = begin, last; first < end; first = last) {
            last = group_end(files, first, end);
            if (files->keyed[first].key && last - first > 1) {
                *depth = depth_of_runs(files, first, last);
                return NULL;
            }
        }
    }
    return NULL;
}

static void move_root(const struct files *files, size_t at, size_t depth) {
    struct pk_queued_input *input = &files->inputs[files->keyed[at].value];
    const char *start = path_in_tree(files, at), *rest = start;
    while (depth--)
        rest = strchr(rest, '/') + 1;
    input->run_length = (uint32_t)(rest - start);
    input->root_length += input->run_length;
}

static pk_error *find_runs(struct files *files) {
    size_t shallowest = SIZE_MAX, depth = 0;
    /* gcc looks for a mangled name only at the top of a tree. */
    bool are_all_mangled = true;
    for (size_t at = 0; at < files->count; at++) {
        shallowest = PK_MIN(shallowest, folder_count(path_in_tree(files, at)));
        are_all_mangled = are_all_mangled && pk_gcov_is_mangled(path_in_tree(files, at));
    }
    if (!shallowest)
        return NULL;
    if (!are_all_mangled)
        PK_TRY(find_depth(files, &depth));
    for (size_t at = 0; depth <= shallowest && at < files->count; at++)
        move_root(files, at, are_all_mangled ? folder_count(path_in_tree(files, at)) : depth);
    return NULL;
}

pk_error *pk_find_gcc_runs(struct pk_queued_input *inputs, size_t count) {
    struct files files = {inputs, pk_allocate(count, sizeof *files.keyed)};
    PK_TRY_ALLOC(files.keyed);
    for (size_t i = 0; i < count; i++)
        if (!inputs[i].list_errno && pk_is_gcda_path(inputs[i].path))
            files.keyed[files.count++] =
                (struct pk_keyed){pk_hash_bytes(pk_span_of(pk_base_name(inputs[i].path))), i};
    pk_error *error = find_runs(&files);
    free(files.keyed);
    return error;
}
