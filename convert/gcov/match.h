/* A tree beside a build: what gcc will find, and which functions are the same though their keys or
 * files have changed. Both profiles are settled, and outlive the match. */
#ifndef PK_CONVERT_GCOV_MATCH_H
#define PK_CONVERT_GCOV_MATCH_H

#include "model/profile.h"

enum pk_gcov_location {
    PK_GCOV_ABSENT,
    PK_GCOV_MISPLACED,
    PK_GCOV_PERHAPS_FOUND, /* that depends on how the build spells the object's path */
    PK_GCOV_FOUND,
};

/* For one function of the build: positions in the tree's unit, or PK_NONE. */
struct pk_gcov_partner {
    uint32_t by_ident; /* the record that gcc takes */
    uint32_t record;   /* the record of the same function */
    bool is_guessed;   /* only its control flow and its place in the file say so */
};

struct pk_gcov_unit_match {
    const struct pk_gcov_unit *built;
    const struct pk_gcov_unit *trained; /* NULL if it is absent */
    enum pk_gcov_location location;
    /* Under -fprofile-use=DIR, gcc looks for one of these below DIR; the likeliest is first. */
    struct pk_strings names;
    struct pk_gcov_partner *partners;
};

/* Starts zeroed. */
struct pk_gcov_match {
    const pk_profile *tree, *build;
    struct pk_gcov_unit_match *units; /* one for each unit of the build that is no copy */
    size_t count;
    bool *is_taken; /* by unit of the tree */
    struct pk_arena arena;
};

/* Release the match even after a failure. */
pk_error *pk_gcov_match(const pk_profile *tree, const pk_profile *build,
                        struct pk_gcov_match *match);
void pk_gcov_match_release(struct pk_gcov_match *match);
/* Fills in `partners`. */
pk_error *pk_gcov_pair_functions(struct pk_gcov_match *match, struct pk_gcov_unit_match *unit);
/* Withdraws the guessed partners that the other pairs contradict. */
pk_error *pk_gcov_test_guesses(struct pk_gcov_match *match);

/* What keeps the counts of a function from serving the build, its ident and lines aside. */
enum pk_gcov_change {
    PK_GCOV_UNCHANGED,
    PK_GCOV_OTHER_ARCS_COUNTED, /* the graphs show it, and can mend it */
    PK_GCOV_OTHER_FLOW,
    PK_GCOV_OTHER_SITES,
    PK_GCOV_KIND_MISSING,
    PK_GCOV_NEEDS_GRAPHS, /* another release may count other arcs */
};

enum pk_gcov_change pk_gcov_change_of(const struct pk_gcov_unit_match *unit,
                                      const struct pk_gcov_record *trained,
                                      const struct pk_gcov_record *built);

static inline bool pk_gcov_can_carry(enum pk_gcov_change change) {
    return change <= PK_GCOV_OTHER_ARCS_COUNTED;
}

/* A build that was made for coverage, or that is known by its .gcno, has only arcs. */
static inline bool pk_gcov_knows_sites(const struct pk_gcov_record *built) {
    return (built->data.kinds & ((1U << PK_GCOV_CONDITIONS) - 1)) > 1;
}

/* The edge of `graph` that joins the same blocks as edge `index` of `other`, or NULL. */
const struct pk_edge *pk_gcov_same_edge(const struct pk_block_function *graph,
                                        const struct pk_block_function *other, size_t index);

#endif
