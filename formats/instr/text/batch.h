/* Records that have been parsed, and wait to be added to a profile. Parsing needs no profile, so
 * threads can parse different parts of a file. */
#ifndef PK_FORMATS_INSTR_TEXT_BATCH_H
#define PK_FORMATS_INSTR_TEXT_BATCH_H

#include "formats/instr/text/items.h"

/* A value that is the GUID of one of the batch's names. */
struct pk_named_value {
    unsigned kind;
    size_t value, name;
};

/* Its counts, bitmap and sites follow those of the record before it. */
struct pk_text_record {
    uint64_t hash;
    uint32_t name; /* an index of the batch's names */
    uint32_t counter_count, bitmap_size, site_counts[PK_VALUE_KIND_COUNT];
};

/* Starts zeroed, and can be used again. It points into the text. */
struct pk_text_batch {
    struct pk_text_items in;
    uint64_t repeat_line;          /* the first that repeats a size of its site; 0 if none */
    enum pk_edge_order edge_order; /* as the names show it */
    PK_ARRAY(struct pk_text_record) records;
    PK_ARRAY(struct pk_name) names;
    PK_ARRAY(uint64_t) counts;
    PK_ARRAY(uint8_t) bitmaps;
    struct pk_value_buffer values[PK_VALUE_KIND_COUNT];
    PK_ARRAY(struct pk_named_value) targets;
    /* Used while adding. */
    PK_ARRAY(pk_name_id) ids;
    PK_ARRAY(struct pk_site) sites;
};

/* `batch->in` stands at a record. This takes the records that start before `end`. */
pk_error *pk_text_batch_parse(struct pk_text_batch *batch, const char *end);
pk_error *pk_text_batch_add(struct pk_text_batch *batch, pk_profile *profile);
void pk_text_batch_release(struct pk_text_batch *batch);

#endif
