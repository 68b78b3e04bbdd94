/* The weight of a profile by source file or directory. A function's own code counts for the file
 * that defines it, wherever it was inlined. */
#ifndef PK_REPORT_SOURCE_ROLLUP_H
#define PK_REPORT_SOURCE_ROLLUP_H

#include "report/ranking.h"
#include "report/source/places.h"
#include "report/table.h"

struct pk_rollup_row {
    struct pk_amount total;
    size_t functions, never_ran;
    double cumulative;
};

struct pk_placed_function {
    struct pk_name name;
    struct pk_place place;
    pk_name_id row;
    bool ran;
};

/* Starts zeroed. It borrows from the ranking and the places. */
struct pk_rollup {
    const struct pk_ranking *ranking;
    bool by_directory;
    struct pk_names paths; /* a row's id is that of its path; "" has the functions without one */
    PK_ARRAY(struct pk_rollup_row) rows;
    struct pk_keyed *order; /* each `value` is a row; the heaviest first, then by path */
    size_t rows_that_ran;
    PK_ARRAY(struct pk_placed_function) functions;
    struct pk_id_index index;            /* of `functions`, by name and file */
    PK_ARRAY(struct pk_keyed) never_ran; /* each `value` is a function; by row, then by line */
    size_t placed;                       /* how many of the profile's functions have a file */
};

/* Release it even after a failure. With `placed` 0 there is nothing worth printing. */
pk_error *pk_rollup_make(const struct pk_ranking *ranking, const struct pk_places *places,
                         bool by_directory, struct pk_rollup *rollup);
void pk_rollup_release(struct pk_rollup *rollup);
/* Text, CSV, or two members of the open JSON object: `files` or `directories`, and `never_ran`. */
void pk_print_rollup(struct pk_printer *printer, const struct pk_rollup *rollup, uint64_t top);

#endif
