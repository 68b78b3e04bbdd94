/* The framing that a .gcno and a .gcda share, and the graphs of a .gcno. */
#ifndef PK_FORMATS_BLOCK_GCOV_FILE_H
#define PK_FORMATS_BLOCK_GCOV_FILE_H

#include "model/profile.h"
#include "support/io/cursor.h"

enum { PK_GCDA_MAGIC = 0x67636461, PK_GCNO_MAGIC = 0x67636e6f, PK_GCOV_FUNCTION = 0x01000000 };

/* The GCC release whose layout a file has; clang writes 4.8 or 11.1. */
#define PK_GCC(major, minor) ((major)*100U + (minor))

struct pk_gcov_file {
    struct pk_cursor in;
    unsigned release; /* as PK_GCC gives it */
    uint32_t stamp;
};

struct pk_gcov_record {
    uint32_t tag; /* 0 at the end mark */
    struct pk_cursor body;
    uint64_t zeros; /* bytes of counters that are all zero and not stored */
};

/* 0 if the four characters are no version. */
unsigned pk_gcov_release(uint32_t version);
pk_error *pk_gcov_open(struct pk_gcov_file *file, struct pk_span bytes, uint32_t magic);
pk_error *pk_gcov_next(struct pk_gcov_file *file, struct pk_gcov_record *record);
/* The checksums that follow a function's ident, as one hash. */
uint64_t pk_gcov_take_checksums(const struct pk_gcov_file *file, struct pk_cursor *body);

struct pk_gcno_function {
    /* Arcs on the tree, and the entry and exit edges, are unknown. The others have the count 0. */
    struct pk_block_function data;
    struct pk_span name;
    uint32_t ident;
    bool counted; /* the .gcda has had a record for it */
};

/* Starts zeroed. */
struct pk_gcno {
    struct pk_gcov_file file;
    PK_ARRAY(struct pk_gcno_function) functions;
    struct pk_id_index by_ident;
};

/* The functions' arrays go to `arena`, and their names point into `bytes`. */
pk_error *pk_gcno_parse(struct pk_gcno *gcno, struct pk_span bytes, struct pk_arena *arena);
/* NULL if there is none. */
struct pk_gcno_function *pk_gcno_find(const struct pk_gcno *gcno, uint32_t ident);
void pk_gcno_release(struct pk_gcno *gcno);

#endif
