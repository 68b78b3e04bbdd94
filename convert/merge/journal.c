#include "convert/merge/journal.h"

#include "support/io/output.h"
#include "support/io/source.h"
#include "support/os/guard.h"
#include "support/os/tree.h"
#include "support/text/lines.h"

#include <errno.h>
#include <inttypes.h>

/* After this, five fields for each input. A NUL ends every field, since no path holds one. */
static const char header[] = "profkit consume journal 1";

static const char *beside_output(struct pk_journal *journal, const char *prefix) {
    const char *name = pk_base_name(journal->output);
    char *path =
        pk_arena_allocate(&journal->paths, strlen(journal->output) + strlen(prefix) + 1, 1);
    if (path)
        stpcpy(stpcpy(stpcpy(path, journal->home), prefix), name);
    return path;
}

pk_error *pk_journal_new(const char *output, struct pk_journal **out) {
    struct pk_journal *journal = *out = calloc(1, sizeof *journal);
    PK_TRY_ALLOC(journal);
    struct pk_arena *paths = &journal->paths;
    PK_TRY(pk_real_path(paths, output, &journal->output));
    PK_TRY_ALLOC((journal->home = pk_parent_directory(paths, journal->output)) &&
                 (journal->lock_file = beside_output(journal, PK_OWN_FILE_PREFIX "lock-")) &&
                 (journal->directory = beside_output(journal, PK_OWN_FILE_PREFIX "consume-")) &&
                 (journal->file = pk_path_join(paths, journal->directory, "journal")) &&
                 (journal->staging = pk_path_join(paths, journal->directory, "staged")) &&
                 (journal->staged = pk_path_join(
                      paths, journal->staging,
                      pk_span_ends_with(pk_span_of(output), ".zst") ? "output.zst" : "output")));
    return NULL;
}

/* A path below the output's directory is relative, so that a workspace can be moved as a whole. */
static void put_path(struct pk_sink *out, const struct pk_journal *journal, const char *path) {
    bool is_below = pk_span_starts_with(pk_span_of(path), journal->home);
    pk_put_text(out, path + (is_below ? strlen(journal->home) : 0));
    pk_put_char(out, 0);
}

static pk_error *put_entries(struct pk_sink *out, void *arg) {
    const struct pk_journal *journal = arg;
    pk_put_span(out, (struct pk_span){header, sizeof header});
    for (size_t i = 0; i < journal->entries.count; i++) {
        const struct pk_journal_entry *entry = &journal->entries.items[i];
        pk_put_format(out, "%d%c%" PRIu64 "%c%zu%c", entry->added, 0, entry->weight, 0,
                      entry->name_length, 0);
        put_path(out, journal, entry->path);
        put_path(out, journal, entry->hidden_path);
    }
    return NULL;
}

pk_error *pk_journal_save(struct pk_journal *journal) {
    PK_TRY(pk_make_directory(journal->directory));
    pk_input_guard syncing = {PTHREAD_MUTEX_INITIALIZER, .sync_outputs = true},
                   *outer = pk_current_guard;
    pk_current_guard = &syncing;
    pk_error *error = pk_output_write(journal->file, put_entries, journal);
    pk_guard_leave(outer);
    return error ? error : pk_sync_directory(journal->home);
}

static const char *take_path(struct pk_journal *journal, struct pk_span *rest) {
    struct pk_span field = pk_split(rest, '\0');
    const char *path = pk_arena_string(&journal->paths, field);
    return !path || path[0] == '/' ? path : pk_path_join(&journal->paths, journal->home, path);
}

pk_error *pk_journal_parse(struct pk_journal *journal, struct pk_span rest) {
    bool sound =
        rest.size && !rest.data[rest.size - 1] && pk_span_is(pk_split(&rest, '\0'), header);
    while (sound && rest.size) {
        uint64_t numbers[3] = {0};
        for (size_t i = 0; i < PK_COUNT_OF(numbers); i++)
            sound = sound && pk_parse_decimal(pk_split(&rest, '\0'), &numbers[i]);
        struct pk_journal_entry entry = {
            .weight = numbers[1], .name_length = (size_t)numbers[2], .added = numbers[0]};
        PK_TRY_ALLOC((entry.path = take_path(journal, &rest)) &&
                     (entry.hidden_path = take_path(journal, &rest)) &&
                     PK_ARRAY_PUSH(&journal->entries, entry));
        /* Whatever the journal says, only a file that a merge has hidden is moved or removed. */
        sound = sound && numbers[0] <= 1 && entry.weight &&
                entry.name_length <= strlen(entry.path) &&
                pk_span_starts_with(pk_span_of(pk_base_name(entry.hidden_path)), PK_TAKEN_PREFIX);
    }
    return sound ? NULL
                 : pk_error_advise(pk_error_new(PK_ERROR_MALFORMED,
                                                "this journal of an interrupted merge is damaged"),
                                   "see whether the output holds the inputs named " PK_TAKEN_PREFIX
                                   "*, remove or rename those, and remove the journal");
}

pk_error *pk_journal_sync_inputs(struct pk_journal *journal) {
    struct pk_span last = pk_span_of("");
    for (size_t i = 0; i < journal->entries.count; i++) {
        const char *path = journal->entries.items[i].hidden_path;
        struct pk_span directory = {path, (size_t)(pk_base_name(path) - path)};
        if (pk_span_equal(directory, last))
            continue;
        last = directory;
        PK_TRY_ALLOC(path = pk_parent_directory(&journal->paths, path));
        PK_TRY(pk_sync_directory(path));
    }
    return NULL;
}

/* False if the input stays hidden. */
static bool give_name_back(const struct pk_journal_entry *entry) {
    pk_error *error = pk_rename_to_free_name(entry->hidden_path, entry->path);
    int fault = error ? pk_error_details(error)->system_errno : ENOENT;
    pk_error_free(error);
    return fault == ENOENT || fault == ENOTDIR;
}

static pk_error *settle_inputs(struct pk_journal *journal) {
    bool marked = false;
    for (size_t i = 0; i < journal->entries.count; i++)
        marked |= journal->entries.items[i].added;
    enum pk_file_type staged = pk_path_status(journal->staged).type;
    if (!staged && errno != ENOENT)
        return pk_error_system(errno, "find", journal->staged);
    if (marked && staged == PK_DIRECTORY)
        PK_TRY(pk_move_over(journal->staged, journal->output));
    PK_TRY(pk_sync_directory(journal->home));
    for (size_t i = 0; i < journal->entries.count; i++) {
        struct pk_journal_entry *entry = &journal->entries.items[i];
        bool is_in_output = entry->added && staged != PK_REGULAR_FILE;
        if (is_in_output)
            PK_TRY(pk_remove_file(entry->hidden_path));
        if (is_in_output || give_name_back(entry))
            entry->path = NULL;
        entry->added = false;
    }
    PK_TRY(pk_journal_sync_inputs(journal));
    size_t kept = 0;
    for (size_t i = 0; i < journal->entries.count; i++)
        if (journal->entries.items[i].path)
            journal->entries.items[kept++] = journal->entries.items[i];
    journal->entries.count = kept;
    return NULL;
}

pk_error *pk_journal_recover(struct pk_journal *journal) {
    journal->entries.count = 0;
    struct pk_source source = {.may_be_replaced = true};
    pk_error *error = pk_source_open(&source, journal->file);
    if (error && pk_error_details(error)->system_errno == ENOENT) {
        pk_error_free(error);
        return pk_remove_tree(journal->directory);
    }
    PK_TRY(error);
    PK_TRY(pk_source_finish(&source, pk_journal_parse(journal, source.bytes)));
    PK_TRY(settle_inputs(journal));
    /* The marks have to go before the staged file does, or they would count. */
    if (journal->entries.count) {
        PK_TRY(pk_journal_save(journal));
        return pk_remove_tree(journal->staging);
    }
    PK_TRY(pk_remove_file(journal->file));
    PK_TRY(pk_sync_directory(journal->directory));
    return pk_remove_tree(journal->directory);
}

void pk_journal_free(struct pk_journal *journal) {
    if (!journal)
        return;
    PK_ARRAY_FREE(&journal->entries);
    pk_arena_release(&journal->paths);
    free(journal);
}
