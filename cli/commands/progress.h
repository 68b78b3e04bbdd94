/* What a long merge shows on a terminal, and the line that closes it. */
#ifndef CLI_COMMANDS_PROGRESS_H
#define CLI_COMMANDS_PROGRESS_H

#include "cli/cli.h"

void progress_show(const struct pk_merge_counts *counts, void *cli);
/* Makes way for a message. */
void progress_clear(void);
/* Prints on a terminal, and anywhere if inputs were skipped. */
void progress_conclude(const struct cli *cli, const struct pk_merge_counts *counts,
                       const pk_profile *profile, const char *output,
                       const struct pk_written *written);

#endif
