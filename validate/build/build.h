/* What the files of `against` say about the build that a profile is meant for. */
#ifndef PK_VALIDATE_BUILD_BUILD_H
#define PK_VALIDATE_BUILD_BUILD_H

#include "object/old_copies.h"
#include "validate/validation.h"
#include <profkit/rebase.h>

struct pk_build {
    struct pk_build_files files;
    struct pk_inventory inventory;
    PK_ARRAY(struct pk_build_file) listing; /* the files that hold code or a profile */
    struct pk_old_copies old_copies;
    const char *unread, *stripped; /* a clause about the first such file, or NULL */

    struct pk_code code;           /* with GUIDs */
    PK_ARRAY(pk_profile *) maps;   /* block profiles */
    pk_graphs *graphs;             /* NULL unless a graph file was given */
    bool is_ir, is_front_end;      /* some part is known to be */
    enum pk_edge_order edge_order; /* of the profiles that stand for a build */
    /* It may place counters in another way than the profile's build did. The compiler follows the
     * profile in that, so the numbers of counters are not compared. */
    bool has_other_layout;
};

/* Reads what a profile of the validation's kind is compared with. */
pk_error *pk_build_read(pk_validation *validation);
/* For when no profile could be read: reports each file of the build whose records have several
 * layouts, since that is why its raw profiles are unreadable. */
pk_error *pk_build_explain_unreadable(const pk_validation *validation);

void pk_build_free(struct pk_build *build);

static inline bool pk_build_lists_functions(const struct pk_build *build) {
    return pk_code_hash_count(&build->code) || build->code.defined.list.count;
}

#endif
