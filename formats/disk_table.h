/* LLVM's on-disk chained hash table, which holds the records of an indexed profile and the tables
 * of its memprof section.
 *
 *     chains:  for each bucket in use, u16 item count, then the items
 *     table:   aligned to 8; u64 bucket count, u64 item count, u64 chain offset for each bucket
 *
 * What an item looks like is the caller's business. */
#ifndef PK_FORMATS_DISK_TABLE_H
#define PK_FORMATS_DISK_TABLE_H

#include "support/io/cursor.h"
#include "support/io/sink.h"

struct pk_disk_item {
    uint64_t hash;
    uint64_t size; /* of all that the callback writes for it */
};

/* Items are chained as LLVM chains them when they are inserted in the given order. */
struct pk_disk_table {
    const struct pk_disk_item *items;
    size_t item_count;
    size_t bucket_count;
    uint32_t *order;         /* item numbers in file order */
    uint32_t *bucket_starts; /* positions in `order`; one more than there are buckets */
    uint64_t *sizes_before;  /* for each position, the size of the items before it */
    uint64_t chains_offset;
    uint64_t table_offset; /* what a header points to */
    uint64_t end_offset;
    unsigned threads; /* 1 after planning; more if items can be written side by side */
};

/* Lays the table out for chains that start at `offset`. Release it even after a failure. */
pk_error *pk_disk_table_plan(struct pk_disk_table *table, const struct pk_disk_item *items,
                             size_t count, uint64_t offset);

/* The table doubles as items go in. For each doubling, this lists the first item that it does not
 * move, and gives their number. If there are any, the order of the items between two of these shows
 * only within a chain. There an item lies behind all earlier ones if an odd number of doublings
 * move it, and otherwise before them. */
enum { PK_MOST_DOUBLINGS = 32 };
size_t pk_disk_table_doublings(size_t count, size_t first_after[PK_MOST_DOUBLINGS]);

/* Writes item number `table->order[position]`. */
typedef void pk_disk_item_writer(struct pk_sink *out, const struct pk_disk_table *table,
                                 size_t position, void *arg);
void pk_disk_table_write(const struct pk_disk_table *table, pk_disk_item_writer *write, void *arg,
                         struct pk_sink *out);
void pk_disk_table_release(struct pk_disk_table *table);

/* A table in a file. */
struct pk_stored_table {
    struct pk_cursor chains;
    const char *offsets;
    size_t bucket_count;
    uint64_t item_count; /* as it is stated */
    uint64_t table_offset;
};

/* `in` spans the whole file and stands at the chains; it ends up after the table. */
pk_error *pk_disk_table_open(struct pk_cursor *in, uint64_t table_offset,
                             struct pk_stored_table *table);
/* Takes one item, after its u64 hash, from `in`. */
typedef pk_error *pk_disk_item_reader(struct pk_cursor *in, uint64_t hash, void *arg);
/* Reads the items of the buckets [begin, end) in file order, checks the buckets against them, and
 * adds their number to `*seen`. Threads may read different ranges of one table. */
pk_error *pk_disk_table_read_buckets(const struct pk_stored_table *table, size_t begin, size_t end,
                                     pk_disk_item_reader *read, void *arg, uint64_t *seen);
/* The check that remains when every bucket has been read. */
pk_error *pk_disk_table_check_count(const struct pk_stored_table *table, uint64_t seen);
/* Reads every bucket, with all the checks. */
pk_error *pk_disk_table_read(const struct pk_stored_table *table, pk_disk_item_reader *read,
                             void *arg);

#endif
