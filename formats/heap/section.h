/* The memprof section of an indexed profile: the one place where two families meet. */
#ifndef PK_FORMATS_HEAP_SECTION_H
#define PK_FORMATS_HEAP_SECTION_H

#include "formats/format.h"
#include "support/io/cursor.h"

/* `in` spans the whole file and stands at the section. Adds PK_HEAP to the profile's kinds. */
pk_error *pk_heap_section_read(struct pk_cursor *in, pk_profile *profile);

/* Gives the oldest indexed version that holds the heap data as the options ask. */
unsigned pk_heap_section_oldest_version(const pk_profile *profile,
                                        const struct pk_write_options *options);
/* Whether an LLVM release reads this version of the section. */
bool pk_release_reads_heap(unsigned release, unsigned version);
/* Adds to `keeps` the heap features of the indexed version in `writing`, or refuses the target. */
pk_error *pk_heap_section_negotiate(const pk_profile *profile, struct pk_writing *writing);
/* `out` is a memory sink whose pk_sink_offset is the position in the file. Writes nothing if
 * `keeps` has no heap data. */
pk_error *pk_heap_section_write(const pk_profile *profile, const struct pk_writing *writing,
                                struct pk_sink *out);

#endif
