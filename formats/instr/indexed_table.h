/* A pass over the hash table of an indexed profile, whose entries each hold a name and its records.
 * It can add both to a profile, or only check them. */
#ifndef PK_FORMATS_INSTR_INDEXED_TABLE_H
#define PK_FORMATS_INSTR_INDEXED_TABLE_H

#include "formats/instr/instr.h"
#include "model/counters/hash_evidence.h"

struct pk_indexed_pass {
    struct pk_cursor in;              /* stands at the entries, and ends up after the table */
    const struct pk_mapping *mapping; /* may be NULL */
    uint64_t table_offset;
    unsigned version;
    pk_profile *profile; /* NULL to only check */
    uint64_t weight;
    const char *origin;
    bool audit;
    bool judges_names; /* fills in `edge_order` */

    size_t record_count;
    enum pk_edge_order edge_order;    /* as the names of static functions show it */
    struct pk_hash_evidence evidence; /* up to the first wide hash, and one narrow one */
    PK_ARRAY(uint64_t) stored_guids;  /* under `audit`, one for each name; the caller frees them */
};

pk_error *pk_indexed_pass_run(struct pk_indexed_pass *pass, unsigned threads);

typedef PK_ARRAY(uint64_t) pk_word_list;
/* Replaces the list with `stated` words of the file. False without memory. */
bool pk_indexed_take_words(struct pk_cursor *in, uint64_t stated, pk_word_list *words);

#endif
