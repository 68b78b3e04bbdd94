/* Files that turn up where a profile, a list or a policy was expected. */
#ifndef PK_SUPPORT_IO_FOREIGN_H
#define PK_SUPPORT_IO_FOREIGN_H

#include "support/error.h"

/* A PK_ERROR_UNRECOGNIZED error that names what the bytes are (UTF-16, a Git LFS pointer, an HTML
 * page, gzip, xz, zeros...), or NULL if they are none of those. */
pk_error *pk_refuse_foreign(struct pk_span bytes);
/* True if text that began with this name would be taken for one of those, or for zstd. */
bool pk_starts_like_foreign_file(struct pk_span name);

#endif
