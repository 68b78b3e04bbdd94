/* What the files of a build hold, whatever their formats. The inventory states facts about the
 * build alone; comparing it with a profile is the validator's work. */
#ifndef PK_OBJECT_INVENTORY_H
#define PK_OBJECT_INVENTORY_H

#include "object/records.h"
#include "object/toolchain.h"

/* The lists may repeat a function. */
struct pk_code {
    struct pk_program_records instrumented;
    struct pk_program_records probed;  /* the hash is the checksum of the probes */
    struct pk_program_records defined; /* as the compiler looks them up; no hashes */
    struct pk_names promoted;          /* whole symbols that have ThinLTO's ".llvm.N"; no GUIDs */
    struct pk_names mentioned;         /* by debug information, inlined functions too */
    PK_ARRAY(struct pk_toolchain) toolchains; /* each once; empty only if there is no object */
    bool is_linked;                           /* these three hold for some object */
    bool has_coverage_map;
    bool has_address_map;
};

/* `kinds` are those of the profile, and say which lists are wanted. */
pk_error *pk_code_add_object(struct pk_code *code, struct pk_object *object, unsigned kinds);
/* Computes GUIDs; those of symbols only if there are no hashes. False without memory. */
bool pk_code_index_guids(struct pk_code *code, unsigned threads);
void pk_code_release(struct pk_code *code);

static inline bool pk_code_has_hashes(const struct pk_code *code) {
    return code->instrumented.list.count || code->probed.list.count;
}

#endif
