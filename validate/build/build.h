/* What the files of `against` say about the build that a profile is meant for. */
#ifndef PK_VALIDATE_BUILD_BUILD_H
#define PK_VALIDATE_BUILD_BUILD_H

#include "formats/instr/program_records.h"
#include "validate/validation.h"

/* The lists may repeat a function. Names are sealed; those of symbols only without hashes. */
struct pk_build {
    struct pk_program_records instrumented;
    struct pk_program_records probed;  /* the hash is the checksum of the probes */
    struct pk_program_records defined; /* as the compiler looks them up; no hashes */
    struct pk_names mentioned;         /* by debug information, which knows inlined functions too */
    PK_ARRAY(pk_profile *) maps;       /* block profiles */
    bool is_ir, is_front_end;          /* some part is known to be */
    bool has_code, is_linked;          /* it has an ELF file; one that is linked */
    bool has_coverage_map;
    /* It may place counters in another way than the profile's build did. The compiler follows the
     * profile in that, so the numbers of counters are not compared. */
    bool has_other_layout;
};

/* Reads what a profile of the validation's kind is compared with. */
pk_error *pk_build_read(pk_validation *validation);
void pk_build_free(struct pk_build *build);

static inline bool pk_build_lists_functions(const struct pk_build *build) {
    return build->instrumented.list.count || build->probed.list.count || build->defined.list.count;
}

#endif
