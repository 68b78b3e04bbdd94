/* The inventory of a build: its files, what became of each, and the code in those that were read.
 * It states facts about the build alone; comparing it with a profile is the validator's work. */
#ifndef PK_OBJECT_INVENTORY_H
#define PK_OBJECT_INVENTORY_H

#include "object/build_files.h"
#include "object/code.h"

struct pk_range {
    size_t begin, end;
};

struct pk_inventory_file {
    const struct pk_listed_file *listed;
    enum { PK_NOT_CODE, PK_CODE_READ, PK_CODE_PASSED_OVER, PK_CODE_UNREAD } state;
    pk_error *fault;    /* why it is unread; or, if it was read, why its records could not be */
    const char *format; /* of its first object; NULL if it has none */
    bool is_linked, is_archive, is_stripped;
    struct pk_range instrumented, probed, defined; /* its part of the build's lists */
    /* Stays open if it is named, since it may be a pipe, or if it has an address map. A directory
     * can hold more programs with coverage mappings than fit in memory, so only a few stay. */
    struct pk_source source;
};

/* Starts zeroed. */
struct pk_inventory {
    PK_ARRAY(struct pk_inventory_file) files; /* in the order of the list */
};

/* Reads the files side by side, and adds their code to `code`. A fault in a file that was named is
 * an error; in one that was found, it only makes the file unread. `files` must outlive the
 * inventory, which is to be released even after a failure. */
pk_error *pk_inventory_read(struct pk_inventory *inventory, const struct pk_build_files *files,
                            unsigned kinds, unsigned threads, struct pk_code *code);
/* Reads the files again, for the debug information on the wanted functions. */
pk_error *pk_inventory_find_described(struct pk_inventory *inventory,
                                      const struct pk_wanted *wanted, unsigned threads,
                                      struct pk_code *code);
void pk_inventory_release(struct pk_inventory *inventory);

/* The file, with its source if that is still open. */
static inline struct pk_listed_file pk_listed_again(const struct pk_inventory_file *file) {
    return (struct pk_listed_file){file->listed->path, file->listed->is_named,
                                   .source = file->source.bytes.size ? &file->source : NULL};
}

#endif
