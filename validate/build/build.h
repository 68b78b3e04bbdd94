/* What the files of `against` say about the build that a profile is meant for. */
#ifndef PK_VALIDATE_BUILD_BUILD_H
#define PK_VALIDATE_BUILD_BUILD_H

#include "object/inventory.h"
#include "validate/validation.h"

struct pk_build {
    struct pk_code code;           /* with GUIDs */
    PK_ARRAY(pk_profile *) maps;   /* block profiles */
    bool is_ir, is_front_end;      /* some part is known to be */
    enum pk_edge_order edge_order; /* of the profiles that stand for a build */
    /* It may place counters in another way than the profile's build did. The compiler follows the
     * profile in that, so the numbers of counters are not compared. */
    bool has_other_layout;
};

/* Reads what a profile of the validation's kind is compared with. */
pk_error *pk_build_read(pk_validation *validation);
void pk_build_free(struct pk_build *build);

static inline bool pk_build_lists_functions(const struct pk_build *build) {
    return pk_code_has_hashes(&build->code) || build->code.defined.list.count;
}

#endif
