#include "convert/merge/queue.h"

#include "support/id_index.h"
#include "support/io/output.h"
#include "support/io/source.h"
#include "support/text/lines.h"

#include <dirent.h>
#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

struct entry {
    const char *path;
    bool is_directory;
};

struct file_id {
    dev_t device;
    ino_t inode;
};

struct scan {
    struct pk_merge_queue *queue;
    struct stat output;
    const char *output_name;        /* NULL if there is no such file yet */
    PK_ARRAY(struct entry) pending; /* a stack: the last is next */
    PK_ARRAY(struct file_id) directories;
    struct pk_id_index directory_index;
};

static const char *base_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

static bool same_file(const struct stat *a, const struct stat *b) {
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

static const char *join(struct pk_arena *arena, const char *directory, const char *name) {
    size_t length = strlen(directory), name_size = strlen(name) + 1;
    length -= length && directory[length - 1] == '/';
    char *path = pk_arena_allocate(arena, length + 1 + name_size, 1);
    if (path) {
        memcpy(mempcpy(path, directory, length), "/", 2);
        memcpy(path + length + 1, name, name_size);
    }
    return path;
}

/* Links can form a loop, or lead to one directory twice. */
static pk_error *note_directory(struct scan *scan, const struct stat *status, bool *is_new) {
    uint64_t key = pk_mix(status->st_dev, status->st_ino);
    struct pk_probe probe = pk_index_probe(&scan->directory_index, key);
    *is_new = false;
    for (uint32_t id;
         (id = pk_index_next(&scan->directory_index, &probe)) < scan->directories.count;)
        if (scan->directories.items[id].device == status->st_dev &&
            scan->directories.items[id].inode == status->st_ino)
            return NULL;
    *is_new = true;
    PK_TRY_ALLOC(
        PK_ARRAY_PUSH(&scan->directories, (struct file_id){status->st_dev, status->st_ino}) &&
        pk_index_add(&scan->directory_index, key, scan->directories.count - 1));
    return NULL;
}

static pk_error *consider(struct scan *scan, const char *directory, const struct dirent *found) {
    const char *name = found->d_name;
    if (strcmp(name, ".") == 0 || strcmp(name, "..") == 0 ||
        pk_span_starts_with(pk_span_of(name), PK_TEMPORARY_PREFIX))
        return NULL;
    struct entry entry = {join(&scan->queue->paths, directory, name)};
    PK_TRY_ALLOC(entry.path);
    bool could_be_output = scan->output_name && (found->d_ino == scan->output.st_ino ||
                                                 strcmp(name, scan->output_name) == 0);
    struct stat status;
    bool wanted = true;
    /* A dangling link stays in, so that opening it reports the fault. */
    if ((found->d_type != DT_REG || could_be_output) && stat(entry.path, &status) == 0) {
        entry.is_directory = S_ISDIR(status.st_mode);
        wanted = S_ISREG(status.st_mode);
        if (entry.is_directory)
            PK_TRY(note_directory(scan, &status, &wanted));
        if (scan->output_name && same_file(&status, &scan->output)) {
            pk_diagnose(scan->queue->listener, PK_INFORM("duplicate-input", .file = entry.path),
                        "skipped, since it is the output; name it as an input to add to it");
            wanted = false;
        }
    }
    PK_TRY_ALLOC(!wanted || PK_ARRAY_PUSH(&scan->pending, entry));
    return NULL;
}

static int last_first(const void *a, const void *b) {
    return strcmp(((const struct entry *)b)->path, ((const struct entry *)a)->path);
}

static pk_error *list_directory(struct scan *scan, const char *path) {
    DIR *directory = opendir(path);
    if (!directory)
        return pk_error_system(errno, "list", path);
    size_t first = scan->pending.count;
    pk_error *error = NULL;
    for (struct dirent *found; !error && (errno = 0, found = readdir(directory));)
        error = consider(scan, path, found);
    if (!error && errno)
        error = pk_error_system(errno, "list", path);
    closedir(directory);
    if (scan->pending.count > first)
        qsort(scan->pending.items + first, scan->pending.count - first, sizeof(struct entry),
              last_first);
    return error;
}

static pk_error *add_directory(struct pk_merge_queue *queue, const char *path,
                               const struct stat *status, uint64_t weight) {
    struct scan scan = {queue};
    if (queue->output && stat(queue->output, &scan.output) == 0)
        scan.output_name = base_name(queue->output);
    pk_error *error = note_directory(&scan, status, &(bool){false});
    if (!error)
        error = list_directory(&scan, path);
    while (!error && scan.pending.count) {
        struct entry entry = scan.pending.items[--scan.pending.count];
        if (entry.is_directory)
            error = list_directory(&scan, entry.path);
        else if (!PK_ARRAY_PUSH(&queue->inputs, (struct pk_queued_input){entry.path, weight, true}))
            error = pk_error_no_memory();
    }
    PK_ARRAY_FREE(&scan.pending);
    PK_ARRAY_FREE(&scan.directories);
    pk_index_release(&scan.directory_index);
    return error;
}

/* No shell expands a tilde in a list, or after the comma of a weight. */
static const char *with_home(struct pk_arena *arena, const char *path) {
    const char *home =
        strncmp(path, "~/", 2) == 0 && access(path, F_OK) != 0 ? getenv("HOME") : NULL;
    return home ? join(arena, home, path + 2) : path;
}

/* `path` is in the queue's arena. */
static pk_error *add_kept_path(struct pk_merge_queue *queue, const char *path, uint64_t weight) {
    PK_TRY_ALLOC(path && (path = with_home(&queue->paths, path)));
    struct stat status;
    if (strcmp(path, "-") != 0 && stat(path, &status) == 0 && S_ISDIR(status.st_mode))
        return add_directory(queue, path, &status, weight);
    PK_TRY_ALLOC(PK_ARRAY_PUSH(&queue->inputs, (struct pk_queued_input){path, weight}));
    return NULL;
}

pk_error *pk_queue_add_path(struct pk_merge_queue *queue, const char *path, uint64_t weight) {
    if (!weight)
        return pk_error_new(PK_ERROR_USAGE, "input weight must be a positive integer");
    return add_kept_path(queue, pk_arena_string(&queue->paths, pk_span_of(path)), weight);
}

/* A comma separates a weight, unless the whole line is the name of a file. */
static pk_error *add_line(struct pk_merge_queue *queue, struct pk_span line, uint64_t number) {
    if (memchr(line.data, '\0', line.size))
        return pk_error_at_line(PK_ERROR_MALFORMED, number, "this is not a list of files");
    const char *whole = pk_arena_string(&queue->paths, line);
    PK_TRY_ALLOC(whole);
    if (!strchr(whole, ',') || access(whole, F_OK) == 0)
        return add_kept_path(queue, whole, 1);
    struct pk_span path = {whole, line.size};
    uint64_t weight;
    if (!pk_parse_decimal(pk_trim(pk_split(&path, ',')), &weight) || !weight || !path.size)
        return pk_error_at_line(PK_ERROR_MALFORMED, number,
                                "input weight must be a positive integer: '%.*s' is neither a file "
                                "nor WEIGHT,PATH",
                                PK_SPAN_ARGS(line));
    return add_kept_path(queue, pk_trim(path).data, weight);
}

pk_error *pk_queue_add_list(struct pk_merge_queue *queue, const char *list) {
    struct pk_source source = {0};
    PK_TRY(pk_source_open_text(&source, list));
    struct pk_lines lines = pk_lines_over(source.bytes);
    pk_error *error = NULL;
    for (struct pk_span line; !error && pk_lines_next(&lines, &line);) {
        line = pk_trim(line);
        if (line.size && line.data[0] != '#')
            error = add_line(queue, line, lines.number);
    }
    return pk_source_finish(&source, error);
}

void pk_queue_release(struct pk_merge_queue *queue) {
    PK_ARRAY_FREE(&queue->inputs);
    pk_arena_release(&queue->paths);
}

static bool was_meant_as_profile(const char *path, struct pk_span bytes) {
    static const char *const marks[] = {".prof", ".afdo", ".gcda", ".memprof"};
    const char *name = base_name(path);
    /* macOS keeps a file's attributes in "._NAME" beside it. */
    if (strncmp(name, "._", 2) == 0 && bytes.size >= 4 && memcmp(bytes.data, "\0\5\26\7", 4) == 0)
        return false;
    for (size_t i = 0; i < PK_COUNT_OF(marks); i++)
        if (strstr(name, marks[i]))
            return true;
    static const char lost_header[16];
    return pk_span_starts_with(bytes, "version https://git-lfs") ||
           (bytes.size >= sizeof lost_header &&
            memcmp(bytes.data, lost_header, sizeof lost_header) == 0);
}

bool pk_is_not_a_profile(const char *path, struct pk_span bytes, const pk_error *outcome,
                         bool is_blank) {
    /* Programs lie beside their profiles, and one with an address map would pass for a profile. */
    if (pk_span_starts_with(bytes, "\177ELF"))
        return true;
    bool unknown =
        outcome ? pk_error_code_of(outcome) == PK_ERROR_UNRECOGNIZED || !bytes.size : is_blank;
    return unknown && !was_meant_as_profile(path, bytes);
}
