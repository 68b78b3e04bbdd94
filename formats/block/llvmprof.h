/* The llvmprof.out of LLVM 2.x to 3.3: packets of 32-bit counters, with no magic and no names. */
#ifndef PK_FORMATS_BLOCK_LLVMPROF_H
#define PK_FORMATS_BLOCK_LLVMPROF_H

#include "formats/format.h"

enum pk_match pk_llvmprof_probe(struct pk_span bytes);
pk_error *pk_llvmprof_read(const struct pk_reading *reading, pk_profile *profile);
pk_error *pk_llvmprof_negotiate(const pk_profile *profile, struct pk_writing *writing);
pk_error *pk_llvmprof_write(const pk_profile *profile, const struct pk_writing *writing,
                            struct pk_sink *out);

#endif
