/* The profile against the coverage mappings of the build. */
#include "formats/coverage/problems.h"
#include "validate/build/build.h"
#include "validate/checks/checks.h"

static void add_problem(const struct pk_coverage_problem *problem, void *arg) {
    struct pk_subject about = pk_about_file(arg, problem->file);
    pk_add_finding(
        &about,
        (struct pk_finding_details){pk_rule_of_fault(problem->fault, PK_RULE_COVERAGE_LOST),
                                    problem->name, problem->counts},
        "%s", problem->message);
}

pk_error *pk_check_coverage(const struct pk_subject *subject) {
    const struct pk_build *build = subject->validation->build;
    if (subject->purpose != PK_FOR_COVERAGE || !build || !build->code.has_coverage_map ||
        (subject->profile->counters.flags & PK_IR_LEVEL))
        return NULL;
    struct pk_coverage coverage = {subject->profile, .threads = subject->validation->read.threads};
    struct pk_listed_file *files = pk_scratch(subject, build->inventory.files.count, sizeof *files);
    PK_TRY_ALLOC(files);
    size_t count = 0;
    for (size_t i = 0; i < build->inventory.files.count; i++) {
        const struct pk_inventory_file *file = &build->inventory.files.items[i];
        /* llvm-cov reads whatever it is given, even a program that a newer one replaces. */
        if (file->state == PK_CODE_READ ||
            (file->state == PK_CODE_PASSED_OVER && file->listed->is_named))
            files[count++] = pk_listed_again(file);
    }
    struct pk_subject sum = *subject;
    pk_error *error = pk_coverage_read(&coverage, files, count);
    if (!error)
        error = pk_coverage_each_problem(&coverage, add_problem, &sum);
    pk_coverage_release(&coverage);
    return error;
}
