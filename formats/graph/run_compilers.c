/* Graphs from a build's own compilers. They run side by side, and their results are added in the
 * order of the commands, so the number of threads never shows. */
#include "formats/graph/compile_commands.h"
#include "formats/graph/ir_dump.h"
#include "formats/graph/ir_instruction.h"
#include "formats/graph/read.h"
#include "support/diag.h"
#include "support/io/source.h"
#include "support/options.h"
#include "support/os/parallel.h"
#include "support/os/process.h"
#include "support/os/tree.h"
#include "support/text/lines.h"

#include <pthread.h>

enum { MAX_SHOWN_LINES = 40 };

struct unit {
    struct pk_graphs graphs;
    struct pk_diag_log output; /* of a compiler that failed */
    bool is_ready;             /* to be added */
};

struct run {
    struct pk_graphs_options options;
    struct pk_compile_commands commands;
    struct unit *units;
    pthread_mutex_t lock; /* guards the rest */
    struct pk_graphs *graphs;
    size_t done, added;
};

/* `*searched` is how much of the text is known to lack the heading of the second dump. */
static bool has_whole_dump(struct pk_span said, void *arg) {
    static const char heading[] = PK_IR_DUMP_HEADING "Before InstrProfiling";
    size_t *searched = arg;
    for (struct pk_span rest = pk_span_from(said, *searched);
         (rest = pk_ir_after(rest, heading)).data;) {
        size_t start = (size_t)(rest.data - said.data) - strlen(heading);
        struct pk_span before = {said.data, start};
        if (pk_span_ends_with(before, "\n") || pk_span_ends_with(before, "\n; ")) {
            *searched = start;
            return true;
        }
    }
    *searched = said.size - PK_MIN(said.size, strlen(heading));
    return false;
}

static pk_error *explain_failure(const pk_word_list *words, struct pk_span said,
                                 struct pk_process_end end, struct unit *unit) {
    struct pk_listener log = pk_diag_log_listener(&unit->output);
    struct pk_lines lines = {said};
    for (struct pk_span line; lines.number < MAX_SHOWN_LINES && pk_lines_next(&lines, &line) &&
                              !pk_ir_after(line, PK_IR_DUMP_HEADING).data;)
        pk_diagnose(&log, PK_INFORM(PK_FAULT_COMPILER_OUTPUT, .file = NULL), "%.*s",
                    (int)PK_MIN(line.size, 1000), line.data);
    struct pk_sink command = {0};
    for (size_t i = 0; words->items[i]; i++)
        pk_put_format(&command, "%s%s", i ? " " : "", words->items[i]);
    pk_put_char(&command, '\0');
    pk_error *error = pk_sink_finish(&command);
    if (!error)
        error = end.signal ? pk_error_new(PK_ERROR_NEEDS_INPUT, "signal %d ended the command '%s'",
                                          end.signal, command.data)
                : end.exit_code
                    ? pk_error_new(PK_ERROR_NEEDS_INPUT, "the command '%s' failed with status %d",
                                   command.data, end.exit_code)
                    : pk_error_new(PK_ERROR_NEEDS_INPUT, "the command '%s' printed no IR",
                                   command.data);
    pk_sink_release(&command);
    return pk_error_advise(error, "the compiler must be clang 13 or later, and generated sources "
                                  "and headers must have been built");
}

static pk_error *compile(const struct pk_compile_command *command, struct unit *unit) {
    struct pk_arena arena = {0};
    pk_word_list words = {0};
    struct pk_sink said = {0};
    struct pk_process_end end = {0};
    size_t dump_size = 0;
    pk_error *error = pk_dump_command_of(command, &arena, &words);
    if (!error && words.count)
        error = pk_process_run(
            &(struct pk_process){command->directory, words.items, has_whole_dump, &dump_size},
            &said, &end);
    if (!error && words.count)
        error = end.was_ended
                    ? pk_ir_dump_parse(&unit->graphs, (struct pk_span){said.data, dump_size})
                    : explain_failure(&words, pk_sink_bytes(&said), end, unit);
    pk_sink_release(&said);
    PK_ARRAY_FREE(&words);
    pk_arena_release(&arena);
    return error;
}

static pk_error *add_ready_units(struct run *run) {
    for (; run->added < run->commands.list.count && run->units[run->added].is_ready; run->added++) {
        struct unit *unit = &run->units[run->added];
        unit->is_ready = false;
        PK_TRY(pk_error_in_file(pk_graphs_merge(run->graphs, &unit->graphs),
                                run->commands.list.items[run->added].file));
        pk_graphs_release(&unit->graphs);
    }
    return NULL;
}

static pk_error *run_unit(void *arg, size_t index) {
    struct run *run = arg;
    const struct pk_compile_command *command = &run->commands.list.items[index];
    PK_TRY(pk_error_in_file(compile(command, &run->units[index]), command->file));
    pthread_mutex_lock(&run->lock);
    run->units[index].is_ready = true;
    pk_error *error = add_ready_units(run);
    if (run->options.progress && !error)
        run->options.progress(++run->done, run->commands.list.count, run->options.listener.arg);
    pthread_mutex_unlock(&run->lock);
    return error;
}

/* Adding stops at the first unit that failed, so only its output is shown. */
static pk_error *run_all(struct run *run) {
    size_t count = run->commands.list.count;
    PK_TRY_ALLOC(run->units = pk_allocate_zeroed(count, sizeof *run->units));
    pk_error *error = pk_parallel_tasks(run->options.threads, count, run_unit, run);
    for (size_t i = 0; i < count; i++) {
        pk_diag_log_flush(&run->units[i].output, i == run->added ? &run->options.listener : NULL);
        pk_graphs_release(&run->units[i].graphs);
    }
    free(run->units);
    return error;
}

/* `*path` may name the directory, and then becomes the file. */
static pk_error *read_commands(struct pk_compile_commands *commands, const char **path) {
    if (pk_path_status(*path).type == PK_DIRECTORY)
        PK_TRY_ALLOC(*path = pk_path_from(*path, "compile_commands.json", &commands->arena));
    const char *folder = pk_parent_directory(&commands->arena, *path);
    PK_TRY_ALLOC(folder);
    struct pk_source source = {0};
    PK_TRY(pk_source_open_text(&source, *path));
    return pk_source_finish(&source, pk_compile_commands_parse(commands, source.bytes, folder));
}

pk_error *pk_graphs_from_build(const char *compile_commands,
                               const struct pk_graphs_options *options, pk_graphs **out) {
    struct run run = {.lock = PTHREAD_MUTEX_INITIALIZER};
    *out = NULL;
    PK_TRY(PK_TAKE_OPTIONS(&run.options, options));
    PK_TRY_ALLOC(run.graphs = pk_allocate_zeroed(1, sizeof *run.graphs));
    pk_error *error = read_commands(&run.commands, &compile_commands);
    if (!error)
        error = run_all(&run);
    if (!error && !run.graphs->list.count)
        error = pk_error_in_file(pk_error_new(PK_ERROR_EMPTY, "its commands compile no function"),
                                 compile_commands);
    error = pk_graphs_hand_over(run.graphs, compile_commands, error, out);
    pk_compile_commands_release(&run.commands);
    return error;
}
