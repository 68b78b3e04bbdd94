/* The files that may make up a build: those that were named, and those below named directories. */
#ifndef PK_OBJECT_BUILD_FILES_H
#define PK_OBJECT_BUILD_FILES_H

#include "support/os/file.h"

struct pk_listed_file {
    const char *path;
    bool is_named;           /* else it was found in a directory, and need not be code */
    const char *passed_over; /* why it is no part of the build, even if it is code; or NULL */
    uint64_t modified;       /* in nanoseconds */
};

/* Starts zeroed. */
struct pk_build_files {
    PK_ARRAY(struct pk_listed_file) list; /* a file with several names is listed once */
    struct pk_arena arena;
};

/* Release the list even after a failure. */
pk_error *pk_build_files_list(struct pk_build_files *files, struct pk_strings paths);
void pk_build_files_release(struct pk_build_files *files);

#endif
