/* A directory of files that is written as one output. Any failure leaves the old files as they
 * were, and nothing temporary.
 *
 * A directory that holds nothing but files of the output's kind is an earlier output: the new tree
 * is built beside it and takes its place. In any other, the files are built in a temporary folder
 * and then moved in, and all other files stay. If the process is killed among those moves, whoever
 * next reads or writes the directory makes the rest of them, as pending.h explains. */
#ifndef PK_SUPPORT_OS_OUTPUT_TREE_H
#define PK_SUPPORT_OS_OUTPUT_TREE_H

#include "support/io/sink.h"

struct pk_output_tree {
    struct pk_strings paths;  /* below the root, without "." and ".." */
    struct pk_strings inputs; /* which may be replaced but not removed; items may be NULL */
    /* Called for each of `paths`, from any thread. */
    pk_error *(*produce)(struct pk_sink *out, size_t index, void *arg);
    /* Whether a file is of the output's kind, by its name. */
    bool (*belongs)(const char *path);
    /* Asked of such a file that the new tree lacks. A refusal fails the whole write. */
    bool (*may_remove)(const char *path, void *arg);
    void *arg;
    unsigned threads;
};

pk_error *pk_output_tree_write(const char *root, const struct pk_output_tree *tree);

#endif
