/* LLVM's YAML form of a heap profile. */
#ifndef PK_FORMATS_HEAP_YAML_H
#define PK_FORMATS_HEAP_YAML_H

#include "formats/format.h"

enum pk_match pk_heap_yaml_probe(struct pk_span bytes);
pk_error *pk_heap_yaml_read(const struct pk_reading *reading, pk_profile *profile);
pk_error *pk_heap_yaml_write(const pk_profile *profile, const struct pk_writing *writing,
                             struct pk_sink *out);

/* What `llvm-profdata show --memory` prints. The caller checks `out`. */
pk_error *pk_heap_yaml_print(const pk_profile *profile, struct pk_sink *out);
/* The comment that opens that. */
pk_error *pk_heap_yaml_print_summary(const pk_profile *profile, struct pk_sink *out);

#endif
