/* What a verdict does not cover, because the validation was not told enough. */
#include "validate/checks/checks.h"

pk_error *pk_check_what_is_missing(const struct pk_subject *subject) {
    const pk_validation *validation = subject->validation;
    const pk_profile *profile = subject->profile;
    bool needs_build =
        !validation->build && (profile->counters.records.count || profile->samples.records.count);
    bool needs_compiler = !validation->result.compiler && subject->purpose == PK_FOR_PGO;
    if (needs_build)
        pk_note_unchecked(
            subject, needs_compiler
                         ? "whether it fits the code and the compiler, since no build was given"
                         : "whether it fits the code, since no build was given");
    else if (needs_compiler)
        pk_note_unchecked(subject, "whether the compiler reads it, since its release is not known");
    return NULL;
}
