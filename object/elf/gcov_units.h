/* The structures through which gcc's instrumented code tells libgcov what to write. */
#ifndef PK_OBJECT_ELF_GCOV_UNITS_H
#define PK_OBJECT_ELF_GCOV_UNITS_H

#include "model/profile.h"
#include "object/object.h"

/* Adds a unit without counts for each instrumented source file, unless `build` has its path
 * already, and counts them all in `*found`. `origin` must live as long as `build`. */
pk_error *pk_elf_add_gcov_units(struct pk_object *object, const char *origin, pk_profile *build,
                                size_t *found);

#endif
