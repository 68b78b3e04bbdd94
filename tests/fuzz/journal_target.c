/* The journal of an interrupted `merge --consume`. It is only parsed, so no file is touched. */
#include "tests/fuzz/fuzz.h"

#include "convert/merge/journal.h"
#include "support/os/file.h"

void fuzz_journal(const struct fuzz_input *input) {
    struct pk_journal *journal;
    fuzz_require(pk_journal_new("all.profdata", &journal), "naming a journal");
    bool accepted = fuzz_succeeded(pk_journal_parse(journal, input->first));
    for (size_t i = 0; accepted && i < journal->entries.count; i++) {
        const struct pk_journal_entry *entry = &journal->entries.items[i];
        if (!pk_span_starts_with(pk_span_of(pk_base_name(entry->hidden_path)), PK_TAKEN_PREFIX))
            fuzz_fail("recovery would remove %s, which no merge has hidden", entry->hidden_path);
        if (entry->path[0] != '/' || !entry->weight || entry->name_length > strlen(entry->path))
            fuzz_fail("the entry of %s cannot be queued", entry->path);
    }
    pk_journal_free(journal);
}
