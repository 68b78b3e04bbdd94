/* Changing a profile of any kind. counters.h, samples.h, blocks.h and heap.h add and replace
 * records.
 *
 * A record is selected by its kind and its index, as in the accessors of that kind. Each call ends
 * what was borrowed from the profile, and keeps no pointer to what it is given. A call that is
 * refused changes nothing. If memory runs out, the profile is only fit to be freed. */
#ifndef PROFKIT_EDIT_H
#define PROFKIT_EDIT_H

#include <profkit/profile.h>

/* How many records the profile has of one kind. A record of heap data is a function. */
PK_API size_t pk_record_count(const pk_profile *profile, enum pk_kind_bit kind);

#define PK_EVERY_RECORD SIZE_MAX

/* Multiplies the counts of one record, or of PK_EVERY_RECORD, by a fraction. Results are rounded
 * down, and stop at the largest count. What is no count stays: marks of coverage, pseudo counts and
 * frequencies per call. An allocation context keeps its averages, and at least one allocation.
 * Slots and data accesses belong to no record, and stay. */
PK_API PK_MUST_CHECK pk_error *pk_scale_record(pk_profile *profile, enum pk_kind_bit kind,
                                               size_t index, uint64_t numerator,
                                               uint64_t denominator);

/* The other records keep their order, and move up. One call takes time in proportion to the
 * profile, so remove many at once. `indexes` may come in any order, and repeat. */
PK_API PK_MUST_CHECK pk_error *pk_remove_records(pk_profile *profile, enum pk_kind_bit kind,
                                                 const size_t *indexes, size_t count);

struct pk_renaming {
    struct pk_name from; /* by its text, or without one by its GUID */
    struct pk_name to;   /* needs a text */
};

/* Renames functions wherever they are named: in records, call targets, inlinees, contexts, traces
 * and stacks. All renamings happen at once, so two names can be swapped. Records that then meet are
 * added up, which may change indexes. It refuses a name that the profile lacks, and records that
 * cannot be added. To move just one of a name's records, add it under the new name and remove it.
 */
PK_API PK_MUST_CHECK pk_error *
pk_rename_functions(pk_profile *profile, const struct pk_renaming *renamings, size_t count);

#endif
