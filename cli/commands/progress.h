/* What long work shows on a terminal, and the line that closes a merge. */
#ifndef CLI_COMMANDS_PROGRESS_H
#define CLI_COMMANDS_PROGRESS_H

#include "cli/cli.h"

void progress_show(const struct pk_merge_counts *counts, void *cli);
/* Such as "compiling: 3 of 8 files (37%)". */
void progress_show_count(const char *activity, size_t done, size_t total, const char *things);
/* Erases the progress line, so that a message can be printed. */
void progress_clear(void);
/* Prints on a terminal, and anywhere if inputs were skipped. */
void progress_conclude(const struct cli *cli, const struct pk_merge_counts *counts,
                       const pk_profile *profile, const char *output,
                       const struct pk_written *written);

#endif
