/* LLVM's memprof YAML and our own schema give a heap profile the same shape, in other words. */
#ifndef PK_FORMATS_HEAP_TREE_H
#define PK_FORMATS_HEAP_TREE_H

#include "model/profile.h"
#include "support/text/yaml_reader.h"

typedef pk_name_id pk_yaml_name_reader(struct pk_yaml *in, struct pk_names *names);

static inline pk_name_id pk_yaml_name_added(struct pk_yaml *in, pk_name_id id) {
    pk_yaml_allocated(in, id != PK_NONE);
    return id;
}

/* The keys of each map, with room for a closing NULL. */
struct pk_heap_words {
    const char *top[4];        /* functions, data; optionally the section's version */
    const char *function[4];   /* name, allocations, calls */
    const char *allocation[3]; /* stack, fields */
    const char *call[3];       /* stack, callees */
    const char *frame[5];      /* function, line offset, column, inlined */
    const char *data[4];       /* accesses, cold symbols, cold hashes */
    const char *access[5];     /* symbol, hash, count, locations */
    const char *location[3];   /* file, line */
    bool llvm_fields;
    pk_yaml_name_reader *read_function, *read_symbol, *read_file;
};

void pk_heap_tree_read(struct pk_yaml *in, const struct pk_heap_words *words, pk_profile *profile);

#endif
