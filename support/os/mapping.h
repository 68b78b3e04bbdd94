/* A mapped file that cannot raise SIGBUS. The first mapping installs a handler that replaces pages
 * lost to truncation with zeros, and passes every other fault on to the previous handler. */
#ifndef PK_SUPPORT_OS_MAPPING_H
#define PK_SUPPORT_OS_MAPPING_H

#include "support/base.h"

struct pk_mapping;

/* NULL if the file cannot be mapped just now. The caller may close `fd`. */
struct pk_mapping *pk_mapping_open(int fd, size_t size, struct pk_span *bytes);
bool pk_mapping_shrank(const struct pk_mapping *mapping);
/* A hint that the bytes between these offsets have been read, and can leave memory. */
void pk_mapping_evict(const struct pk_mapping *mapping, size_t begin, size_t end);
void pk_mapping_close(struct pk_mapping *mapping);

#endif
