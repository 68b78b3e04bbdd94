/* What some objects hold, whatever their formats: one file's worth, or a whole build's. */
#ifndef PK_OBJECT_CODE_H
#define PK_OBJECT_CODE_H

#include "object/records.h"
#include "object/toolchain.h"

/* Starts zeroed. The lists may repeat a function. */
struct pk_code {
    struct pk_program_records instrumented;
    struct pk_program_records probed;  /* the hash is the checksum of the probes */
    struct pk_program_records defined; /* as the compiler looks them up; no hashes */
    /* The whole symbols with a link-time suffix, of objects that are not instrumented. */
    struct pk_names promoted;
    struct pk_names mentioned; /* the wanted functions that debug information describes */
    PK_ARRAY(struct pk_toolchain) toolchains; /* empty only if there is no object */

    /* Each of these holds for at least one object. */
    bool is_linked;
    bool has_coverage_map;
    bool has_address_map;
    bool is_stripped; /* it has no hashes, and has lost symbols */
    /* These two are set only by pk_code_add_described. */
    bool lacks_debug_info;         /* it has functions, and describes few of them */
    bool has_mangled_descriptions; /* which -gline-tables-only leaves out */
};

/* Functions to look for in debug information. It starts zeroed; index its GUIDs before use. */
struct pk_wanted {
    struct pk_names names;
    bool has_short_name;
};

pk_error *pk_wanted_add(struct pk_wanted *wanted, const struct pk_names *names, pk_name_id id);
pk_error *pk_code_add_described(struct pk_code *code, struct pk_object *object,
                                const struct pk_wanted *wanted);

/* `kinds` are those of the profile, and say which lists are wanted. */
pk_error *pk_code_add_object(struct pk_code *code, struct pk_object *object, unsigned kinds);
/* Moves all of `more` into `code`, after what is there. `more` must still be released. */
pk_error *pk_code_take(struct pk_code *code, struct pk_code *more);
/* Gives the names their GUIDs; symbols only if there are no hashes. False without memory. */
bool pk_code_index_guids(struct pk_code *code, unsigned threads);
void pk_code_release(struct pk_code *code);

static inline size_t pk_code_hash_count(const struct pk_code *code) {
    return code->instrumented.list.count + code->probed.list.count;
}

#endif
