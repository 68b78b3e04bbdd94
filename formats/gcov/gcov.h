/* The files of GCC's profiles, which clang --coverage writes too. A .gcda has the counters of one
 * object. Its .gcno, if the build kept one, has each function's name, graph and lines. */
#ifndef PK_FORMATS_GCOV_GCOV_H
#define PK_FORMATS_GCOV_GCOV_H

#include "formats/format.h"

enum pk_match pk_gcda_probe(struct pk_span bytes);
pk_error *pk_gcda_read(const struct pk_reading *reading, pk_profile *profile);
pk_error *pk_gcda_write(const pk_profile *profile, const struct pk_writing *writing,
                        struct pk_sink *out);
void pk_gcda_put(struct pk_sink *out, const struct pk_gcov_unit *unit);

/* A stream is what __gcov_info_to_gcda gives on a system without files: paths and .gcda files. */
enum pk_match pk_gcfn_probe(struct pk_span bytes);
pk_error *pk_gcfn_read(const struct pk_reading *reading, pk_profile *profile);
pk_error *pk_gcfn_write(const pk_profile *profile, const struct pk_writing *writing,
                        struct pk_sink *out);

bool pk_is_gcda_path(const char *path);
pk_error *pk_gcov_write_tree(const pk_profile *profile, const struct pk_writing *writing,
                             const char *root, uint64_t *bytes);

/* Gives the units the names and graphs of their .gcno files, which are optional unless `needed`. */
pk_error *pk_gcov_find_notes(pk_profile *profile, const struct pk_read_options *options,
                             bool needed);
/* Gives a whole tree the names and graphs that its .gcno files and `binary` have, and settles it.
 */
pk_error *pk_gcov_finish(pk_profile *profile, const struct pk_read_options *options);
/* Turns the tree into a block profile. Every unit needs its graphs, or its own .gcno. */
pk_error *pk_gcov_become_blocks(pk_profile *profile, const struct pk_read_options *options);

#endif
