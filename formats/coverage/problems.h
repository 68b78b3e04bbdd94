/* What keeps a coverage report from being whole and true. */
#ifndef PK_FORMATS_COVERAGE_PROBLEMS_H
#define PK_FORMATS_COVERAGE_PROBLEMS_H

#include "formats/coverage/coverage.h"

/* Valid only during the visit. */
struct pk_coverage_problem {
    enum pk_fault fault;        /* the validator has a rule with the same id */
    const char *file;           /* a binary, or the profile of a run; may be NULL */
    const struct pk_name *name; /* may be NULL */
    uint64_t counts;            /* that are at stake */
    const char *message;
};

typedef void pk_coverage_problem_visit(const struct pk_coverage_problem *problem, void *arg);
pk_error *pk_coverage_each_problem(const struct pk_coverage *coverage,
                                   pk_coverage_problem_visit *visit, void *arg);

#endif
