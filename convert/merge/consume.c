#include "convert/merge/consume.h"

#include "support/options.h"
#include "support/os/tree.h"

#include <errno.h>
#include <stdio.h>

/* The journal has an entry for each input after those of the output, in the same order. */
static struct pk_journal_entry *entry_of(const pk_merger *merger, const struct pk_load *load) {
    size_t index = (size_t)(load->input - merger->queue.inputs.items);
    return index < merger->stored_inputs
               ? NULL
               : &merger->stored.journal->entries.items[index - merger->stored_inputs];
}

static bool is_still(struct pk_file_status as_read, struct pk_file_status now) {
    return pk_same_file(as_read, now) && !pk_file_changed(as_read, now);
}

/* The second look for writers finds one that opened the file just before it lost its name. */
static pk_error *read_and_hide(struct pk_load *load, pk_merger *merger, const char *path, int fd) {
    struct pk_journal_entry *entry = entry_of(merger, load);
    enum pk_writers writers = pk_find_writers(fd);
    entry->as_read = pk_file_status(fd);
    load->is_in_use = writers == PK_HAS_WRITER;
    if (load->is_in_use)
        return NULL;
    pk_merge_open(load, merger);
    if (load->is_not_a_profile || load->is_output)
        return NULL;
    load->is_in_use = !entry->as_read.size || pk_find_writers(fd) == PK_HAS_WRITER ||
                      !is_still(entry->as_read, pk_path_status(path));
    if (load->is_in_use || load->fault)
        return NULL;
    if (!load->input->hidden_path)
        PK_TRY(pk_rename(path, entry->hidden_path));
    load->is_in_use = pk_find_writers(fd) == PK_HAS_WRITER ||
                      !is_still(entry->as_read, pk_path_status(entry->hidden_path));
    if (writers == PK_NO_LOCKING_WRITER)
        merger->writers_unknown = true;
    return NULL;
}

static void open_input(struct pk_load *load, pk_merger *merger) {
    const struct pk_queued_input *input = load->input;
    if (!entry_of(merger, load) || input->list_errno) {
        pk_merge_open(load, merger);
        return;
    }
    const char *path = input->hidden_path ? input->hidden_path : input->path;
    int fd;
    pk_error *error = NULL;
    if (pk_is_link(path)) {
        pk_merge_open(load, merger);
        if (!load->is_not_a_profile && !load->fault)
            error = pk_error_advise(
                pk_error_new(PK_ERROR_IMPOSSIBLE,
                             "it is a symbolic link, and removing it would not remove the run"),
                "name the file itself");
    } else if (!(error = pk_file_open(path, &fd))) {
        error = read_and_hide(load, merger, path, fd);
        pk_file_close(fd);
    }
    if (error)
        load->fault = pk_error_in_file(error, input->path);
}

static pk_error *commit(struct pk_load *load, pk_merger *merger) {
    struct pk_journal_entry *entry = entry_of(merger, load);
    /* The output is queued already, and may be empty. A file that is gone was named twice, or
     * another merge has it. */
    const struct pk_error_details *fault = load->fault ? pk_error_details(load->fault) : NULL;
    bool is_gone = fault && fault->system_errno == ENOENT && fault->file &&
                   strcmp(fault->file, load->input->path) == 0 && entry &&
                   (load->input->found || entry->as_read.type);
    if (entry ? load->is_output || is_gone : fault && fault->code == PK_ERROR_EMPTY) {
        merger->counts.ignored++;
        return NULL;
    }
    if (load->is_in_use) {
        pk_diagnose(&merger->options.listener,
                    PK_INFORM(PK_FAULT_INPUT_IN_USE, .file = load->input->path),
                    "left for a later merge, since %s",
                    entry && entry->as_read.size ? "it is still being written" : "it is empty");
        merger->counts.in_use++;
        return NULL;
    }
    PK_TRY(pk_merge_commit(load, merger));
    if (entry && load->added) {
        entry->added = true;
        merger->counts.consumed++;
    }
    return NULL;
}

static pk_error *plan_entry(struct pk_journal *journal, const struct pk_queued_input *input,
                            const char *directory, const char *word) {
    if (input->profile || strcmp(input->path, "-") == 0 ||
        (!input->found && pk_path_status(input->path).type == PK_SPECIAL_FILE))
        return pk_error_in_file(pk_error_new(PK_ERROR_USAGE, "only a regular file can be consumed"),
                                input->path);
    char name[128];
    snprintf(name, sizeof name, PK_TAKEN_PREFIX "%s-%zu", word, journal->entries.count);
    struct pk_arena *paths = &journal->paths;
    struct pk_journal_entry entry = {
        input->path[0] == '/' ? input->path : pk_path_join(paths, directory, input->path),
        .weight = input->weight,
        .name_length = input->found ? strlen(input->path + input->root_length) : 0};
    const char *parent = entry.path ? pk_parent_directory(paths, entry.path) : NULL;
    PK_TRY_ALLOC(parent &&
                 (entry.hidden_path = input->hidden_path ? input->hidden_path
                                                         : pk_path_join(paths, parent, name)) &&
                 PK_ARRAY_PUSH(&journal->entries, entry));
    return NULL;
}

static pk_error *queue_hidden_inputs(pk_merger *merger) {
    struct pk_journal *journal = merger->stored.journal;
    for (size_t i = 0; i < journal->entries.count; i++) {
        const struct pk_journal_entry *entry = &journal->entries.items[i];
        struct pk_queued_input input = {
            entry->path, entry->weight, entry->name_length > 0,
            .root_length =
                entry->name_length ? (uint32_t)(strlen(entry->path) - entry->name_length) : 0,
            .hidden_path = entry->hidden_path};
        PK_TRY_ALLOC(PK_ARRAY_PUSH(&merger->queue.inputs, input));
    }
    journal->entries.count = 0;
    return NULL;
}

pk_error *pk_consume_begin(pk_merger *merger) {
    struct pk_journal *journal = merger->stored.journal;
    struct pk_file_status output = pk_path_status(journal->output);
    if (output.type == PK_DIRECTORY && output.device != pk_path_status(journal->home).device)
        return pk_error_advise(
            pk_error_in_file(
                pk_error_new(PK_ERROR_USAGE, "inputs cannot be consumed into a mount point"),
                merger->options.output),
            "name a directory below it");
    const char *directory, *word = pk_unique_word(&journal->paths);
    PK_TRY_ALLOC(word);
    PK_TRY(pk_real_path(&journal->paths, ".", &directory));
    PK_TRY(queue_hidden_inputs(merger));
    for (size_t i = merger->stored_inputs; i < merger->queue.inputs.count; i++)
        PK_TRY(plan_entry(journal, &merger->queue.inputs.items[i], directory, word));
    merger->callbacks = (struct pk_input_callbacks){open_input, commit};
    return journal->entries.count ? pk_journal_save(journal) : NULL;
}

static pk_error *check_untouched(const struct pk_journal_entry *entry) {
    int fd;
    PK_TRY(pk_error_in_file(pk_file_open(entry->hidden_path, &fd), entry->path));
    bool untouched =
        pk_find_writers(fd) != PK_HAS_WRITER && is_still(entry->as_read, pk_file_status(fd));
    pk_file_close(fd);
    if (untouched)
        return NULL;
    pk_error *error = pk_error_new(PK_ERROR_TRUNCATED, "the file changed after it was read");
    pk_error_in_file(pk_error_with_fault(error, PK_FAULT_INPUT_IN_USE), entry->path);
    return pk_error_advise(error, "nothing was consumed, so repeat the merge");
}

pk_error *pk_consume_write(pk_merger *merger, const pk_profile *sum,
                           const struct pk_write_options *options, struct pk_written *written) {
    struct pk_journal *journal = merger->stored.journal;
    if (written)
        *written = (struct pk_written){0};
    if (!merger->counts.consumed || !merger->has_journal)
        return NULL;
    const char *output = merger->options.output;
    struct pk_write_options write;
    PK_TRY(pk_take_write_options(&write, options));
    write.size = sizeof write;
    PK_TRY(pk_input_guard_check(output));
    const struct pk_format *format;
    PK_TRY(pk_format_for_output(sum, output, &write, &format));
    if (!format->info.reads)
        return pk_error_new(PK_ERROR_USAGE,
                            "inputs cannot be consumed into the %s format, which no later merge "
                            "could read and add to",
                            format->info.name);
    write.format = format->info.name;
    PK_TRY(pk_make_directory(journal->staging));
    PK_TRY(pk_error_rename_file(pk_write_file(sum, journal->staged, &write, written),
                                journal->staged, output));
    enum pk_file_type old = pk_path_status(output).type;
    if (old && old != pk_path_status(journal->staged).type)
        return pk_error_system(old == PK_DIRECTORY ? EISDIR : ENOTDIR, "write", output);
    PK_TRY(pk_sync_tree(journal->directory));
    PK_TRY(pk_journal_sync_inputs(journal));
    if (merger->writers_unknown)
        pk_wait_for_late_writers();
    for (size_t i = 0; i < journal->entries.count; i++)
        if (journal->entries.items[i].added)
            PK_TRY(check_untouched(&journal->entries.items[i]));
    if (merger->writers_unknown)
        pk_diagnose(&merger->options.listener, PK_WARN(PK_FAULT_WRITERS_UNKNOWN, .file = NULL),
                    "the system does not say whether the inputs are open elsewhere, so a program "
                    "in continuous mode would go unnoticed");
    PK_TRY(pk_journal_save(journal));
    if (pk_path_status(journal->staged).type == PK_REGULAR_FILE)
        PK_TRY(pk_move_over(journal->staged, journal->output));
    merger->has_journal = false;
    return pk_journal_recover(journal);
}
