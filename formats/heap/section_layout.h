/* What the reader and the writer of the memprof section share.
 *
 *     0, 1  schema; records, which list frame ids; frames by id
 *     2     schema; records, which hold stack ids; frames by id; stacks by id
 *     3     schema; frame array; stack array; records, which hold positions in the stack array
 *     4     summary; the same as 3, with callees; data access profile
 *
 * In the stack array a stack is its length and then its frames, the innermost first. A negative
 * element -d says that the rest is shared with another stack, d elements further on. */
#ifndef PK_FORMATS_HEAP_SECTION_LAYOUT_H
#define PK_FORMATS_HEAP_SECTION_LAYOUT_H

#include "formats/heap/section.h"

enum { PK_HEAP_FRAME_SIZE = 17 };

/* The file offsets that a header can hold. */
enum pk_heap_part {
    PK_HEAP_NO_PART,
    PK_HEAP_RECORD_CHAINS,
    PK_HEAP_RECORD_TABLE,
    PK_HEAP_FRAME_CHAINS,
    PK_HEAP_FRAME_TABLE,
    PK_HEAP_STACKS,
    PK_HEAP_STACK_TABLE,
    PK_HEAP_DATA_ACCESSES,
    PK_HEAP_PARTS
};

/* The offsets that follow the version, which version 0 leaves out. Ends with PK_HEAP_NO_PART. */
const enum pk_heap_part *pk_heap_header_parts(unsigned version);

struct pk_heap_plan {
    unsigned version;
    uint32_t fields;
    uint64_t keeps;
};

/* The section that suits the indexed version in `writing`. */
struct pk_heap_plan pk_heap_plan_section(const pk_profile *profile,
                                         const struct pk_writing *writing);
/* The fields that the options ask for. */
uint32_t pk_heap_chosen_fields(const pk_profile *profile, const struct pk_write_options *options);
uint64_t pk_heap_field_features(const struct pk_write_options *options);

#endif
