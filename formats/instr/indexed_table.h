/* A pass over the hash table of an indexed profile, whose entries each hold a name and its records.
 * It can add both to a profile, hand them to a visitor, or only check them. */
#ifndef PK_FORMATS_INSTR_INDEXED_TABLE_H
#define PK_FORMATS_INSTR_INDEXED_TABLE_H

#include "formats/disk_table.h"
#include "formats/instr/instr.h"
#include "model/counters/hash_evidence.h"

/* What `data` points to lasts only for the call, and `name` as long as the bytes of the file. */
typedef pk_error *pk_record_visitor(void *arg, struct pk_span name,
                                    const struct pk_record_data *data);

struct pk_indexed_pass {
    struct pk_cursor in;              /* stands after the table */
    const struct pk_mapping *mapping; /* may be NULL */
    struct pk_stored_table table;
    unsigned version;
    pk_profile *profile; /* NULL to only check */
    uint64_t weight;
    const char *origin;
    bool audit;
    bool only_opens;   /* the entries are left to pk_indexed_visit */
    bool judges_names; /* fills in `edge_order` */

    size_t record_count;
    enum pk_edge_order edge_order;    /* as the names of static functions show it */
    struct pk_hash_evidence evidence; /* up to the first wide hash, and one narrow one */
    PK_ARRAY(uint64_t) stored_guids;  /* under `audit`, one for each name; the caller frees them */
};

pk_error *pk_indexed_pass_run(struct pk_indexed_pass *pass, unsigned threads);

/* For a caller that needs no model of the records. The first function reads all but those, so the
 * outline does not tell the producer. The second checks and visits the records in the buckets
 * [begin, end), as pk_disk_table_read_buckets does. */
pk_error *pk_indexed_open(const struct pk_reading *reading, pk_profile *outline,
                          struct pk_indexed_pass *opened);
pk_error *pk_indexed_visit(const struct pk_indexed_pass *opened, size_t begin, size_t end,
                           pk_record_visitor *visit, void *arg, uint64_t *seen);

typedef PK_ARRAY(uint64_t) pk_word_list;
/* Replaces the list with `stated` words of the file. False without memory. */
bool pk_indexed_take_words(struct pk_cursor *in, uint64_t stated, pk_word_list *words);

#endif
