/* What the stages of pk_carry_program share. Each stage visits every function of the new build,
 * callers before their callees. */
#ifndef PK_CONVERT_REBASE_STAGES_H
#define PK_CONVERT_REBASE_STAGES_H

#include "convert/rebase/bodies.h"
#include "convert/rebase/program.h"

struct pk_kept_code {
    uint32_t old_function;
    double share;
};

/* What is known of a function of the new build. */
struct pk_progress {
    struct pk_body *own;       /* for the calls that were not inlined; NULL while it has none */
    struct pk_body *copies;    /* the bodies that it has in its callers */
    struct pk_kept_code *kept; /* the old code that is in its own body and in those inlined there */
    uint32_t kept_count;
    double fit; /* the share of counts that it and its partner have in common */
    bool is_exact, is_rewritten;
    bool may_have_moved_code; /* to or from its callers */
    bool is_balanced;         /* its own body conserves flow as it is */
    bool is_duplicate;        /* another copy of an inline function stands for it in the calls */
};

/* What is known of a name of the new build. */
struct pk_callee {
    double gained_calls;             /* from other functions; negative if it has lost some */
    bool is_called;                  /* directly, by code that was estimated */
    bool has_variants;               /* it is an inline function with several graphs */
    uint32_t old_caller, new_caller; /* the last visit to a function that calls it in that build */
};

struct pk_program {
    const struct pk_linked_builds *builds;
    struct pk_arena *arena;
    struct pk_carried_program *carried;
    struct pk_progress *functions;
    struct pk_callee *callees;
    bool *is_withdrawn; /* by old function: its calls no longer count */
    uint32_t visit;     /* a new number for each function in each stage */
    size_t budget;      /* of blocks that are still to be matched with callees inlined */
    struct pk_evidence evidence;
    pk_precedents precedents;
    struct pk_token_table *tokens; /* NULL until the evidence is gathered */
};

/* `scratch` lasts for this visit. */
typedef pk_error *pk_stage(struct pk_program *program, uint32_t function, struct pk_arena *scratch);

/* These give a changed function its own body, and its callees their copies. */
pk_stage pk_match_alone, pk_match_with_callees;
/* These count the calls that have come and gone, and scale the bodies of the callees by them. */
pk_stage pk_replace_calls, pk_follow_calls;

/* Gives a function without old counts its own body. */
pk_error *pk_guess_body(struct pk_program *program, uint32_t function, uint64_t calls,
                        struct pk_arena *scratch);

#endif
