/* The function records that an instrumented object or program carries, without running it. */
#ifndef PK_OBJECT_RECORDS_H
#define PK_OBJECT_RECORDS_H

#include "model/counters/raw_layout.h"
#include "model/names/names.h"
#include "object/object.h"

/* What debug information says of a function; NULL and 0 where it says nothing. */
struct pk_declaration {
    const char *symbol;
    const char *file; /* relative to the compiler's directory, if it lies there */
    int line;
};

struct pk_program_record {
    pk_name_id name; /* has only its GUID if the program lacks the text */
    uint64_t hash;
    uint32_t counter_count;
    uint32_t bitmap_size;
    uint16_t site_counts[PK_VALUE_KIND_COUNT];
    bool correlated; /* it stays in the program, and is not copied to the profile */
    /* As stored. They are addresses only in a correlated record of a linked program. */
    uint64_t counter_pointer;
    uint64_t bitmap_pointer;
    struct pk_declaration declaration; /* its strings are in the arena of the names */
};

/* Starts zeroed, and can collect the records of many objects. */
struct pk_program_records {
    bool wants_declarations;
    PK_ARRAY(struct pk_program_record) list;
    struct pk_names names; /* with GUIDs */
};

/* `name` is PK_NONE if adding it ran out of memory. */
static inline pk_error *pk_program_records_push(struct pk_program_records *records, pk_name_id name,
                                                uint64_t hash, uint32_t counter_count) {
    PK_TRY_ALLOC(name != PK_NONE && PK_ARRAY_PUSH(&records->list, (struct pk_program_record){
                                                                      name, hash, counter_count}));
    return NULL;
}

/* The version word of the raw profiles that it would write, flags included; 0 if it does not say,
 * as in an object with front-end instrumentation or a stripped program. */
pk_error *pk_program_raw_version(struct pk_object *object, uint64_t *word);

/* Adds the ordinary and the correlated records, with the names that go with them.
 * `raw_version`, without flags, fixes their layout; given 0, the layout that fits is found. A file
 * that is not instrumented adds nothing. */
pk_error *pk_program_records_add(struct pk_program_records *records, struct pk_object *object,
                                 unsigned raw_version);
/* Adds the records of -profile-correlate=debug-info. */
pk_error *pk_program_records_add_dwarf(struct pk_program_records *records,
                                       struct pk_object *object);
void pk_program_records_release(struct pk_program_records *records);

#endif
