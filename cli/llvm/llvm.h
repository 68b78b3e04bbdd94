/* What the parts of llvm-profdata's command line share. */
#ifndef CLI_LLVM_LLVM_H
#define CLI_LLVM_LLVM_H

#include "cli/options/options.h"

void llvm_print_error(const struct cli *cli, pk_error *error);
/* Opens with `step` in place of the file. */
void llvm_print_error_of_step(const struct cli *cli, const char *step, pk_error *error);
void llvm_print_diagnostic(const struct cli *cli, const struct pk_diagnostic *diagnostic);

/* For --instr, --sample and --memory, which imply their own names. The field is `unsigned kinds`.
 */
option_setter set_kind;
#define KIND_OPTION(name) .implied = (name), .set = set_kind

/* Options that every command of llvm-profdata has. They fill nothing. */
extern const struct option_group llvm_common_options;

extern const struct command llvm_merge_command, llvm_show_command;
/* For the native command line; `overlap` and `order` serve both. */
extern const struct command list_command, overlap_command, order_command;

#endif
