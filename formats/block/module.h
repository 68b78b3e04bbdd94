/* The textual IR that says what the slots of an llvmprof.out count, or holds the entry counts of a
 * dump. Any release's syntax will do, since little more than definitions, labels and terminators is
 * read. */
#ifndef PK_FORMATS_BLOCK_MODULE_H
#define PK_FORMATS_BLOCK_MODULE_H

#include "formats/format.h"

/* Appends each definition, with unknown counts. Its edges are in the order of an optimal-edge
 * packet: the entry, then for each block its successors, or an exit if it has none. */
pk_error *pk_module_parse(struct pk_span text, pk_profile *profile);

/* Gives the functions of a block dump that lack an entry count the one that the module at `path`
 * states. LLVM 17, which writes the dump, has no address map that would. */
pk_error *pk_module_add_entry_counts(pk_profile *profile, const char *path);

/* Replaces the slots of a profile that has no functions with the module's functions. */
pk_error *pk_module_explain_slots(pk_profile *profile, struct pk_span text);
/* Replaces the functions with slots. A function whose blocks differ from the module's gives only
 * its entry count. */
pk_error *pk_module_make_slots(pk_profile *profile, struct pk_span text,
                               const struct pk_write_options *target);

#endif
