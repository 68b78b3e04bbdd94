#include "convert/merge/queue.h"

#include "convert/merge/gcc_runs.h"
#include "convert/merge/journal.h"
#include "formats/gcov/gcov.h"
#include "support/io/source.h"
#include "support/os/output/pending.h"
#include "support/os/walk.h"
#include "support/text/lines.h"

struct scan {
    struct pk_merge_queue *queue;
    struct pk_queued_input found; /* all but the path */
    struct pk_file_status output;
};

static bool is_output(const struct scan *scan, const struct pk_walk_entry *entry) {
    return scan->output.type && entry->type == scan->output.type &&
           entry->type != PK_SPECIAL_FILE &&
           (entry->is_link || entry->type == PK_DIRECTORY || entry->inode == scan->output.inode ||
            strcmp(pk_base_name(entry->path), pk_base_name(scan->queue->output)) == 0) &&
           pk_same_file(pk_path_status(entry->path), scan->output);
}

/* A dangling link is queued, so that opening it reports the fault. */
static pk_error *add_found(struct pk_walk_entry *entry, void *arg) {
    struct scan *scan = arg;
    if (entry->list_errno && !scan->queue->keep_unlisted)
        return pk_error_system(entry->list_errno, "list", entry->path);
    struct pk_span name = pk_span_of(pk_base_name(entry->path));
    if (pk_span_starts_with(name, PK_TAKEN_PREFIX))
        pk_diagnose(scan->queue->listener, PK_WARN(PK_FAULT_INPUT_HIDDEN, .file = entry->path),
                    "skipped, since a merge that has not finished is consuming it; if that merge "
                    "was killed, run it again");
    bool left_out = !entry->list_errno && is_output(scan, entry);
    scan->queue->left_out_output |= left_out;
    entry->skip = left_out || pk_span_starts_with(name, PK_OWN_FILE_PREFIX);
    if (!entry->list_errno &&
        (entry->skip || entry->type == PK_DIRECTORY || entry->type == PK_SPECIAL_FILE))
        return NULL;
    scan->found.path = entry->path;
    scan->found.list_errno = entry->list_errno;
    PK_TRY_ALLOC(PK_ARRAY_PUSH(&scan->queue->inputs, scan->found));
    return NULL;
}

bool pk_has_profile_name(const char *name) {
    static const char *const marks[] = {".gcda", ".prof", ".afdo", ".gcfn", ".memprof"};
    for (size_t i = 0; i < PK_COUNT_OF(marks); i++)
        if (strstr(name, marks[i]))
            return true;
    return false;
}

/* gcc writes its profile among the sources, objects and .gcno files of a build. */
static pk_error *keep_gcc_tree(struct pk_merge_queue *queue, size_t first) {
    struct pk_queued_input *inputs = queue->inputs.items;
    size_t kept = first, at = first;
    while (at < queue->inputs.count && !pk_is_gcda_path(inputs[at].path))
        at++;
    if (at == queue->inputs.count)
        return NULL;
    for (at = first; at < queue->inputs.count; at++)
        if (inputs[at].list_errno || pk_has_profile_name(pk_base_name(inputs[at].path)))
            inputs[kept++] = inputs[at];
    queue->inputs.count = kept;
    return pk_find_gcc_runs(inputs + first, kept - first);
}

static pk_error *add_directory(struct pk_merge_queue *queue, const char *path, uint64_t weight) {
    uint32_t root_length = (uint32_t)pk_root_length(path);
    struct scan scan = {queue, {NULL, weight, true, root_length}, pk_path_status(queue->output)};
    size_t first = queue->inputs.count;
    PK_TRY(pk_walk_whole_trees(path, pk_is_gcda_path, &queue->paths, add_found, &scan));
    return keep_gcc_tree(queue, first);
}

/* No shell expands a tilde in a list, or after the comma of a weight. */
static const char *with_home(struct pk_arena *arena, const char *path) {
    const char *home =
        strncmp(path, "~/", 2) == 0 && !pk_path_status(path).type ? getenv("HOME") : NULL;
    return home ? pk_path_join(arena, home, path + 2) : path;
}

/* `path` is in the queue's arena. */
static pk_error *add_kept_path(struct pk_merge_queue *queue, const char *path, uint64_t weight) {
    PK_TRY_ALLOC(path && (path = with_home(&queue->paths, path)));
    if (strcmp(path, "-") != 0 && pk_path_status(path).type == PK_DIRECTORY)
        return add_directory(queue, path, weight);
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
    if (!strchr(whole, ',') || pk_path_status(whole).type)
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
    PK_ARRAY_FREE(&queue->shares);
    pk_arena_release(&queue->paths);
}
