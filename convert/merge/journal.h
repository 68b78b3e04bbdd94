/* What lets a merge that consumes its inputs be killed at any point. Beside the output NAME lies a
 * directory .profkit-consume-NAME with the journal and the staged output. The steps, each on disk
 * before the next:
 *
 *     1. The journal lists a hidden name for every input.
 *     2. Each input is read, and renamed to its hidden name, where no new run can find it.
 *     3. The sum is written to the staged output.
 *     4. The journal marks the inputs that are in the sum.
 *     5. The staged output replaces the output.
 *     6. Marked inputs are removed, the others get their names back, and the journal goes.
 *
 * Recovery is step 6, and a merge that ends normally runs the same code. The marks count only once
 * the staged file is gone. A staged directory cannot move in one step, so for it they count at
 * once, and recovery completes step 5. */
#ifndef PK_CONVERT_MERGE_JOURNAL_H
#define PK_CONVERT_MERGE_JOURNAL_H

#include "support/os/output/file.h"

#define PK_TAKEN_PREFIX PK_OWN_FILE_PREFIX "taken-"

struct pk_journal_entry {
    const char *path, *hidden_path; /* absolute */
    uint64_t weight;
    size_t name_length; /* of the part of `path` below the directory that was scanned; else 0 */
    bool added;
    struct pk_file_status as_read; /* not stored */
};

struct pk_journal {
    const char *output, *home; /* real paths: the output, and the directory that holds it */
    const char *lock_file, *directory, *file, *staging, *staged;
    /* After recovery, the inputs that are still hidden because a new run has their name. */
    PK_ARRAY(struct pk_journal_entry) entries;
    struct pk_arena paths;
};

/* Touches no file. The rest needs the output's lock. */
pk_error *pk_journal_new(const char *output, struct pk_journal **out);
/* Steps 1 and 4. */
pk_error *pk_journal_save(struct pk_journal *journal);
/* Appends the entries of a stored journal, and touches no file. */
pk_error *pk_journal_parse(struct pk_journal *journal, struct pk_span rest);
/* Syncs the directories of the inputs. */
pk_error *pk_journal_sync_inputs(struct pk_journal *journal);
/* Step 6, from what is on disk. */
pk_error *pk_journal_recover(struct pk_journal *journal);
void pk_journal_free(struct pk_journal *journal);

#endif
