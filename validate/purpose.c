/* Whether a profile is meant for PGO or for coverage. */
#include "model/counters/hash_evidence.h"
#include "validate/build/build.h"

/* gcc -fprofile-generate times every function, and --coverage none. */
static bool has_value_counters(const pk_profile *profile) {
    PK_EACH_GCOV_UNIT (unit, &profile->gcov)
        PK_EACH_GCOV_RECORD (record, unit)
            if (pk_gcov_has_kind(&record->data, PK_GCOV_TIME))
                return true;
    return false;
}

unsigned pk_purposes_of(const pk_profile *profile) {
    if (profile->kinds & PK_GCOV)
        return has_value_counters(profile) ? PK_SUITS_PGO : PK_SUITS_BOTH;
    unsigned flags = profile->counters.flags;
    if (flags & (PK_BYTE_COVERAGE | PK_FUNCTION_ENTRY_ONLY))
        return PK_SUITS_COVERAGE;
    if (profile->kinds != PK_COUNTERS || (flags & PK_IR_LEVEL))
        return PK_SUITS_PGO;
    return pk_hash_evidence_of(profile).from_rust ||
                   (pk_profile_uses(profile, PK_COUNTERS) & PK_USES_BITMAPS)
               ? PK_SUITS_COVERAGE
               : PK_SUITS_BOTH;
}

/* Front-end counters are far more often meant for coverage, unless the build says otherwise. */
enum pk_purpose pk_choose_purpose(const pk_validation *validation, unsigned purposes) {
    if (validation->options.purpose)
        return validation->options.purpose;
    const struct pk_build *build = validation->build;
    bool built_for_pgo = build && build->code.toolchains.count &&
                         build->code.instrumented.list.count && !build->code.has_coverage_map;
    built_for_pgo |= validation->gcda_build && has_value_counters(validation->gcda_build);
    return !purposes || (purposes & PK_SUITS_PGO) || (built_for_pgo && purposes == PK_SUITS_BOTH)
               ? PK_FOR_PGO
               : PK_FOR_COVERAGE;
}
