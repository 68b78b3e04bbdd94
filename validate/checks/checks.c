#include "validate/checks/checks.h"

static const struct check {
    pk_error *(*run)(const struct pk_subject *subject);
    enum pk_stage stage;
    unsigned kinds;
} checks[] = {
#define CHECK(...) {__VA_ARGS__},
#include "validate/rules/all.def"
};

static pk_error *run_stage(enum pk_stage stage, const struct pk_subject *given) {
    struct pk_arena scratch = {0};
    struct pk_subject subject = *given;
    subject.scratch = &scratch;
    pk_error *error = NULL;
    for (const struct check *check = checks; !error && check < checks + PK_COUNT_OF(checks);
         check++) {
        if (check->stage == stage &&
            (check->kinds == PK_ANY_KIND || (check->kinds & subject.profile->kinds)))
            error = check->run(&subject);
        pk_arena_release(&scratch);
    }
    return error;
}

pk_error *pk_check_file(struct pk_subject *subject) {
    if (!subject->is_sum)
        subject->purpose = pk_choose_purpose(subject->validation, pk_purposes_of(subject->profile));
    return run_stage(PK_EACH_FILE, subject);
}

pk_error *pk_check_profile(struct pk_subject *subject) {
    pk_error *error = pk_subject_weigh(subject);
    bool is_one_file = subject->file || subject->from_memory || (subject->profile->kinds & PK_GCOV);
    if (!error && is_one_file)
        error = pk_check_file(subject);
    if (!error && (is_one_file || subject->any_raw))
        error = run_stage(PK_EACH_PROFILE, subject);
    if (!error && subject->is_sum)
        error = run_stage(PK_SUM, subject);
    free(subject->weights);
    subject->weights = NULL;
    return error;
}
