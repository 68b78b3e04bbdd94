#include "convert/merge/queue.h"

#include "convert/merge/gcc_runs.h"
#include "convert/merge/journal.h"
#include "formats/gcov/gcov.h"
#include "support/io/source.h"
#include "support/os/output/pending.h"
#include "support/os/parallel.h"
#include "support/os/walk.h"
#include "support/text/lines.h"

enum { PATHS_PER_TASK = 128, LINES_AT_ONCE = 2048 };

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
    scan->found.list_errno = (int16_t)entry->list_errno;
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
    struct scan scan = {
        queue, {NULL, weight, true, .root_length = root_length}, pk_path_status(queue->output)};
    size_t first = queue->inputs.count;
    PK_TRY(pk_walk_whole_trees(path, queue->keep_unlisted, pk_is_gcda_path, &queue->paths,
                               add_found, &scan));
    return keep_gcc_tree(queue, first);
}

/* No shell expands a tilde in a list, or after the comma of a weight. */
static const char *with_home(struct pk_arena *arena, const char *path) {
    const char *home =
        strncmp(path, "~/", 2) == 0 && !pk_path_status(path).type ? getenv("HOME") : NULL;
    return home ? pk_path_join(arena, home, path + 2) : path;
}

/* A file or a directory that was named. */
struct named {
    const char *path; /* in the queue's arena */
    uint64_t weight;  /* 0 for a line that cannot be understood */
    bool is_directory;
    struct pk_span line; /* of a list, in the arena */
    uint64_t line_number;
};

static bool is_directory(const char *path) {
    return strcmp(path, "-") != 0 && pk_path_status(path).type == PK_DIRECTORY;
}

static pk_error *add_named(struct pk_merge_queue *queue, const struct named *named) {
    const char *path = with_home(&queue->paths, named->path);
    PK_TRY_ALLOC(path);
    if (path == named->path ? named->is_directory : is_directory(path))
        return add_directory(queue, path, named->weight);
    PK_TRY_ALLOC(PK_ARRAY_PUSH(&queue->inputs, (struct pk_queued_input){path, named->weight}));
    return NULL;
}

pk_error *pk_queue_add_path(struct pk_merge_queue *queue, const char *path, uint64_t weight) {
    if (!weight)
        return pk_error_new(PK_ERROR_USAGE, "input weight must be a positive integer");
    PK_TRY_ALLOC(path = pk_arena_string(&queue->paths, pk_span_of(path)));
    return add_named(queue, &(struct named){path, weight, is_directory(path)});
}

/* The line "2,/a/b" can name a file only if there is a directory "2,". Most lists repeat a weight,
 * so `*missing` remembers the last such directory that was not there. */
static bool is_a_name(struct pk_span line, struct pk_span *missing) {
    char directory[32];
    struct pk_span rest = line, first = pk_split(&rest, '/');
    if (rest.size && first.size && first.size < sizeof directory) {
        if (pk_span_equal(first, *missing))
            return false;
        memcpy(directory, first.data, first.size);
        directory[first.size] = '\0';
        if (!pk_path_status(directory).type) {
            *missing = first;
            return false;
        }
    }
    return pk_path_status(line.data).type;
}

/* A comma separates a weight, unless the whole line is the name of a file. */
static void examine_lines(void *lines, size_t begin, size_t end) {
    struct pk_span missing = pk_span_of("");
    for (size_t i = begin; i < end; i++) {
        struct named *named = (struct named *)lines + i;
        struct pk_span rest = named->line;
        if (strchr(named->path, ',') && !is_a_name(named->line, &missing)) {
            if (!pk_parse_decimal(pk_trim(pk_split(&rest, ',')), &named->weight) || !rest.size)
                named->weight = 0;
            named->path = pk_trim(rest).data;
        }
        named->is_directory = named->weight && is_directory(named->path);
    }
}

/* Asking about a small file is a third of the work of merging it, so all threads share that. */
static pk_error *add_lines(struct pk_merge_queue *queue, struct named *lines, size_t count) {
    pk_parallel_ranges(queue->threads, count, PATHS_PER_TASK, examine_lines, lines);
    for (size_t i = 0; i < count; i++) {
        if (!lines[i].weight)
            return pk_error_at_line(PK_ERROR_MALFORMED, lines[i].line_number,
                                    "input weight must be a positive integer: '%.*s' is neither a "
                                    "file nor WEIGHT,PATH",
                                    PK_SPAN_ARGS(lines[i].line));
        PK_TRY(add_named(queue, &lines[i]));
    }
    return NULL;
}

/* `room` holds LINES_AT_ONCE. */
static pk_error *add_list(struct pk_merge_queue *queue, struct pk_span text, struct named *room) {
    struct pk_lines lines = pk_lines_over(text);
    size_t count = 0;
    for (struct pk_span line; pk_lines_next(&lines, &line);) {
        line = pk_trim(line);
        if (!line.size || line.data[0] == '#')
            continue;
        if (memchr(line.data, '\0', line.size)) {
            PK_TRY(add_lines(queue, room, count));
            return pk_error_at_line(PK_ERROR_MALFORMED, lines.number,
                                    "this is not a list of files");
        }
        PK_TRY_ALLOC(line.data = pk_arena_string(&queue->paths, line));
        room[count++] = (struct named){line.data, 1, false, line, lines.number};
        if (count == LINES_AT_ONCE) {
            PK_TRY(add_lines(queue, room, count));
            count = 0;
        }
    }
    return add_lines(queue, room, count);
}

pk_error *pk_queue_add_list(struct pk_merge_queue *queue, const char *list) {
    struct pk_source source = {0};
    PK_TRY(pk_source_open_text(&source, list));
    struct named *room = pk_allocate(LINES_AT_ONCE, sizeof *room);
    pk_error *error = room ? add_list(queue, source.bytes, room) : pk_error_no_memory();
    free(room);
    return pk_source_finish(&source, error);
}

void pk_queue_release(struct pk_merge_queue *queue) {
    PK_ARRAY_FREE(&queue->inputs);
    PK_ARRAY_FREE(&queue->shares);
    pk_arena_release(&queue->paths);
}
