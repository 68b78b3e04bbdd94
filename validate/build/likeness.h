/* Recognising a function whose name has changed with the build, though its source has not. */
#ifndef PK_VALIDATE_BUILD_LIKENESS_H
#define PK_VALIDATE_BUILD_LIKENESS_H

#include "support/array.h"
#include "support/io/sink.h"

bool pk_is_rust_name(struct pk_span name);

/* `file;name` for `file:name` and the reverse, in `room`; NULL data if the name has no file. */
struct pk_span pk_other_delimiter(struct pk_span name, struct pk_sink *room);

/* Equal for names that differ only in directories, a suffix, or Rust's hashes and codegen unit. */
uint64_t pk_likeness_key(struct pk_span name);

struct pk_unmatched {
    struct pk_span name;
    uint64_t key;
    uint32_t id;      /* the caller's */
    uint32_t partner; /* the id of the likeliest function on the other side, or PK_NONE */
    bool is_certain;  /* each is the other's one best match */
};

typedef PK_ARRAY(struct pk_unmatched) pk_unmatched_list;

/* Finds partners for `ours` among those of `theirs` that have the same key. */
pk_error *pk_pair_unmatched(pk_unmatched_list *ours, const pk_unmatched_list *theirs);

#endif
