/* The files that may make up a build: those that were named, and those below named directories. */
#ifndef PK_OBJECT_BUILD_FILES_H
#define PK_OBJECT_BUILD_FILES_H

#include "object/object.h"
#include "support/os/file.h"

struct pk_listed_file {
    const char *path;
    bool is_named;           /* else it was found in a directory, and need not be code */
    const char *passed_over; /* why it is no part of the build, even if it is code; or NULL */
    uint64_t modified;       /* in nanoseconds */
    const struct pk_source *source; /* if it is open already; else NULL */
};

/* Starts zeroed. */
struct pk_build_files {
    PK_ARRAY(struct pk_listed_file) list; /* a file with several names is listed once */
    struct pk_arena arena;
};

/* Release the list even after a failure. */
pk_error *pk_build_files_list(struct pk_build_files *files, struct pk_strings paths);
void pk_build_files_release(struct pk_build_files *files);

/* pk_each_object on its source, which is opened only if need be. An error names the file. */
pk_error *pk_each_listed_object(const struct pk_listed_file *file, pk_object_visit *visit,
                                void *arg);

#endif
