/* A pass over the hash table of an indexed profile, whose entries each hold a name and its records.
 * It can read both into an empty profile, or hand them on. */
#ifndef PK_FORMATS_INSTR_INDEXED_TABLE_H
#define PK_FORMATS_INSTR_INDEXED_TABLE_H

#include "formats/disk_table.h"
#include "formats/instr/indexed_record.h"

/* What `data` points to lasts only for the call, and `name` as long as the bytes of the file. */
typedef pk_error *pk_record_visitor(void *arg, struct pk_span name,
                                    const struct pk_record_data *data);

enum { PK_INDEXED_BATCH = 128 };

/* Entries are handled many at a time, so that the cache misses of their look-ups overlap. */
struct pk_indexed_batch {
    size_t count;
    struct pk_name keys[PK_INDEXED_BATCH];
    struct pk_span bodies[PK_INDEXED_BATCH];
    const char *origin; /* the start of the file */
};

/* Has to take every record of every body through the decoder. */
typedef pk_error *pk_batch_reader(void *arg, struct pk_indexed_batch *batch,
                                  struct pk_record_decoder *decoder);

/* Takes the next record of an entry. An error names the function. */
static inline pk_error *pk_indexed_batch_take(struct pk_indexed_batch *batch, size_t entry,
                                              struct pk_record_decoder *decoder) {
    const struct pk_name *key = &batch->keys[entry];
    pk_error *error = pk_record_decoder_take(decoder, &batch->bodies[entry], batch->origin);
    return error ? pk_error_in_function(error, (struct pk_span){key->text, key->length}) : NULL;
}

struct pk_indexed_pass {
    struct pk_cursor in;              /* stands after the table */
    const struct pk_mapping *mapping; /* may be NULL */
    struct pk_stored_table table;
    unsigned version;
    pk_profile *profile;   /* to read into */
    pk_batch_reader *read; /* in place of that */
    void *arg;
    bool audit;
    bool only_opens;   /* the entries are left to pk_indexed_visit */
    bool judges_names; /* `edge_order` is wanted */

    size_t record_count;
    enum pk_edge_order edge_order;    /* as the names of static functions show it */
    struct pk_hash_evidence evidence; /* up to the first wide hash, and one narrow one */
    PK_ARRAY(uint64_t) stored_guids;  /* under `audit`, one for each name; the caller frees them */
};

pk_error *pk_indexed_pass_run(struct pk_indexed_pass *pass, unsigned threads);
/* A batch reader calls this to fill in `edge_order`. `ids` are those of the entries in `names`, or
 * NULL if they were not looked up. */
void pk_indexed_judge_names(struct pk_indexed_pass *pass, const struct pk_indexed_batch *batch,
                            const struct pk_names *names, const pk_name_id *ids);

/* For a caller that needs no model of the records. The first function reads all but those, so the
 * outline does not tell the producer, and keeps repeated ids. The second checks and visits the
 * records in the buckets [begin, end), as pk_disk_table_read_buckets does. */
pk_error *pk_indexed_open(const struct pk_reading *reading, pk_profile *outline,
                          struct pk_indexed_pass *opened);
pk_error *pk_indexed_visit(const struct pk_indexed_pass *opened, size_t begin, size_t end,
                           pk_record_visitor *visit, void *arg, uint64_t *seen);

/* Runs `pass`, and reads all that is not in the table into `profile`. */
pk_error *pk_indexed_read_with(const struct pk_reading *reading, struct pk_indexed_pass *pass,
                               pk_profile *profile);

#endif
