/* A mapped file that cannot raise SIGBUS. The handler of pk_map_large_inputs replaces pages lost to
 * truncation with zeros, and passes every other fault on. Without that handler nothing is mapped.
 */
#ifndef PK_SUPPORT_OS_MAPPING_H
#define PK_SUPPORT_OS_MAPPING_H

#include "support/os/file.h"

struct pk_mapping;

/* Takes over `fd`, unless it gives NULL because the file cannot be mapped just now. */
struct pk_mapping *pk_mapping_open(int fd, size_t size, struct pk_span *bytes);
/* The file as it is now; with a size of 0 if pages were lost. */
struct pk_file_status pk_mapping_status(const struct pk_mapping *mapping);
/* A hint that the bytes between these offsets have been read, and can leave memory. */
void pk_mapping_evict(const struct pk_mapping *mapping, size_t begin, size_t end);
/* Maps all pages at once. That saves a fault for every few, and lets prefetching cross them. */
void pk_mapping_populate(const struct pk_mapping *mapping);
void pk_mapping_close(struct pk_mapping *mapping);

#endif
