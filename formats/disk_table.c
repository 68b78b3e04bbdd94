#include "formats/disk_table.h"

#include "support/io/ordered_output.h"
#include "support/os/memory.h"

#include <inttypes.h>

enum { FIRST_BUCKETS = 64, LEAST_ITEM_SIZE = 8, BUCKETS_PER_TASK = 2048, BUCKETS_PER_WORD = 64 };

/* The positions in `order` that a chain has not filled yet. */
struct chain {
    uint32_t front, back;
};

static struct chain *chain_of(const struct pk_disk_table *table, struct chain *chains,
                              uint32_t item) {
    return &chains[table->items[item].hash & (table->bucket_count - 1)];
}

size_t pk_disk_table_doublings(size_t count, size_t first_after[PK_MOST_DOUBLINGS]) {
    size_t doublings = 0;
    for (uint64_t full = FIRST_BUCKETS * 3 / 4; full <= count; full *= 2)
        first_after[doublings++] = (size_t)full - 1;
    return doublings;
}

/* LLVM puts each item at the head of its chain, and each doubling of the table reverses the chains.
 * So an item ends up before all earlier ones or behind them, by how many doublings follow it.
 * `inserted` gives the order of insertion; NULL means that of the items. */
static void arrange(struct pk_disk_table *table, struct chain *chains, const uint32_t *inserted) {
    memset(chains, 0, table->bucket_count * sizeof *chains);
    for (uint32_t item = 0; item < table->item_count; item++)
        chain_of(table, chains, item)->back++;
    table->bucket_starts[0] = 0;
    for (size_t bucket = 0; bucket < table->bucket_count; bucket++) {
        chains[bucket].front = table->bucket_starts[bucket];
        table->bucket_starts[bucket + 1] = chains[bucket].back += chains[bucket].front;
    }
    size_t first_after[PK_MOST_DOUBLINGS];
    size_t doublings = pk_disk_table_doublings(table->item_count, first_after);
    bool reversed = false;
    for (size_t held = table->item_count; held; held--) {
        if (doublings && held == first_after[doublings - 1]) {
            doublings--;
            reversed = !reversed;
        }
        uint32_t item = inserted ? inserted[held - 1] : (uint32_t)held - 1;
        struct chain *chain = chain_of(table, chains, item);
        table->order[reversed ? --chain->back : chain->front++] = item;
    }
}

static pk_error *measure(struct pk_disk_table *table) {
    table->sizes_before[0] = 0;
    for (size_t position = 0; position < table->item_count; position++)
        table->sizes_before[position + 1] =
            table->sizes_before[position] + table->items[table->order[position]].size;
    uint64_t end = table->chains_offset + table->sizes_before[table->item_count];
    for (size_t bucket = 0; bucket < table->bucket_count; bucket++) {
        uint32_t length = table->bucket_starts[bucket + 1] - table->bucket_starts[bucket];
        if (length > UINT16_MAX)
            return pk_error_new(PK_ERROR_LIMIT, "more than %d keys fall into one hash bucket",
                                UINT16_MAX);
        end += (length > 0) * sizeof(uint16_t);
    }
    table->table_offset = end + pk_padding_to_8(end);
    table->end_offset = table->table_offset + (2 + table->bucket_count) * sizeof(uint64_t);
    return NULL;
}

pk_error *pk_disk_table_plan(struct pk_disk_table *table, const struct pk_disk_item *items,
                             size_t count, uint64_t offset) {
    size_t final_count = 1;
    while (count > 2 && final_count <= count * 4 / 3)
        final_count *= 2;
    size_t grown_count = PK_MAX(final_count, FIRST_BUCKETS);
    *table = (struct pk_disk_table){
        .items = items,
        .item_count = count,
        .bucket_count = grown_count,
        .order = pk_allocate(count, sizeof *table->order),
        .bucket_starts = pk_allocate(grown_count + 1, sizeof *table->bucket_starts),
        .sizes_before = pk_allocate(count + 1, sizeof *table->sizes_before),
        .chains_offset = offset,
        .threads = 1};
    PK_TRY_ALLOC(table->order && table->bucket_starts && table->sizes_before);
    struct chain *chains = pk_allocate(grown_count, sizeof *chains);
    PK_TRY_ALLOC(chains);
    arrange(table, chains, NULL);
    /* A table with few items shrinks at the end, by inserting them again. */
    if (final_count < grown_count) {
        uint32_t inserted[FIRST_BUCKETS];
        table->bucket_count = final_count;
        arrange(table, chains, memcpy(inserted, table->order, count * sizeof *inserted));
    }
    free(chains);
    return measure(table);
}

struct chain_writer {
    const struct pk_disk_table *table;
    pk_disk_item_writer *write;
    void *arg;
};

static void put_chains(struct pk_sink *out, size_t begin, size_t end, void *arg) {
    const struct chain_writer *writer = arg;
    const uint32_t *starts = writer->table->bucket_starts;
    for (size_t bucket = begin; bucket < end; bucket++) {
        if (starts[bucket] < starts[bucket + 1])
            pk_put_u16(out, (uint16_t)(starts[bucket + 1] - starts[bucket]));
        for (size_t position = starts[bucket]; position < starts[bucket + 1]; position++)
            writer->write(out, writer->table, position, writer->arg);
    }
}

void pk_disk_table_write(const struct pk_disk_table *table, pk_disk_item_writer *write, void *arg,
                         struct pk_sink *out) {
    const uint32_t *starts = table->bucket_starts;
    pk_put_in_parallel(out, table->threads, table->bucket_count, BUCKETS_PER_TASK, put_chains,
                       &(struct chain_writer){table, write, arg});
    pk_put_repeated(out, 0, pk_padding_to_8(pk_sink_offset(out)));
    pk_put_u64(out, table->bucket_count);
    pk_put_u64(out, table->item_count);
    uint64_t offset = table->chains_offset;
    for (size_t bucket = 0; bucket < table->bucket_count; bucket++) {
        uint64_t used = starts[bucket] < starts[bucket + 1];
        pk_put_u64(out, used * (offset + table->sizes_before[starts[bucket]]));
        offset += used * sizeof(uint16_t);
    }
}

void pk_disk_table_release(struct pk_disk_table *table) {
    free(table->order);
    free(table->bucket_starts);
    free(table->sizes_before);
}

static pk_error *read_chain(struct pk_cursor *chains, size_t bucket, size_t bucket_count,
                            pk_disk_item_reader *read, void *arg, uint64_t *seen) {
    for (size_t left = pk_take_u16(chains); left; left--, ++*seen) {
        uint64_t offset = pk_cursor_offset(chains);
        uint64_t hash = pk_take_u64(chains);
        PK_TRY(pk_cursor_check(chains, "a hash chain"));
        if ((hash & (bucket_count - 1)) != bucket)
            return pk_error_at_offset(PK_ERROR_MALFORMED, offset,
                                      "an entry is in the wrong hash bucket, where no compiler "
                                      "would find it");
        PK_TRY(read(chains, hash, arg));
    }
    return pk_cursor_check(chains, "a hash chain");
}

/* A bit for each bucket from `first` on. Most are empty, at random, which no branch can predict. */
static uint64_t used_buckets(const char *offsets, size_t first, size_t bucket_count) {
    enum { AHEAD = 2 * BUCKETS_PER_WORD };
    if (bucket_count - first >= AHEAD + BUCKETS_PER_WORD)
        pk_prefetch_span((struct pk_span){offsets + (first + AHEAD) * sizeof(uint64_t),
                                          BUCKETS_PER_WORD * sizeof(uint64_t)});
    uint64_t used = 0;
    for (size_t i = 0, count = PK_MIN(bucket_count - first, BUCKETS_PER_WORD); i < count; i++)
        used |=
            (uint64_t)(pk_load_u64(offsets + (first + i) * sizeof(uint64_t), PK_HOST_ORDER) != 0)
            << i;
    return used;
}

pk_error *pk_disk_table_open(struct pk_cursor *in, uint64_t table_offset,
                             struct pk_stored_table *table) {
    if (table_offset < pk_cursor_offset(in))
        return pk_error_at_offset(PK_ERROR_MALFORMED, pk_cursor_offset(in),
                                  "the hash table at %" PRIu64 " lies before its entries",
                                  table_offset);
    struct pk_cursor chains = pk_take_section(in, table_offset - pk_cursor_offset(in));
    uint64_t stated_buckets = pk_take_u64(in), item_count = pk_take_u64(in);
    size_t bucket_count = pk_cursor_admit(in, stated_buckets, sizeof(uint64_t));
    PK_TRY(pk_cursor_check(in, "the hash table"));
    if (!bucket_count || (bucket_count & (bucket_count - 1)) ||
        item_count > pk_cursor_left(&chains) / LEAST_ITEM_SIZE)
        return pk_error_at_offset(PK_ERROR_MALFORMED, table_offset,
                                  "a hash table cannot have %zu buckets and %" PRIu64 " entries",
                                  bucket_count, item_count);
    const char *offsets = pk_take_array(in, bucket_count, sizeof(uint64_t)).data;
    *table = (struct pk_stored_table){chains, offsets, bucket_count, item_count, table_offset};
    return NULL;
}

/* A later range starts where its first bucket points. The range before it checks that offset, by
 * looking at the first bucket in use past its own end. */
pk_error *pk_disk_table_read_buckets(const struct pk_stored_table *table, size_t begin, size_t end,
                                     pk_disk_item_reader *read, void *arg, uint64_t *seen) {
    struct pk_cursor chains = table->chains;
    bool started = begin == 0;
    for (size_t first = begin; first < (started ? table->bucket_count : end);
         first += BUCKETS_PER_WORD)
        for (uint64_t used = used_buckets(table->offsets, first, table->bucket_count); used;
             used &= used - 1) {
            size_t bucket = first + (size_t)__builtin_ctzll(used);
            const char *field = table->offsets + bucket * sizeof(uint64_t);
            uint64_t offset = pk_load_u64(field, chains.order);
            if (!started)
                pk_cursor_seek(&chains, offset);
            started = true;
            if (offset != pk_cursor_offset(&chains))
                return pk_error_at_offset(PK_ERROR_MALFORMED, (uint64_t)(field - chains.origin),
                                          "hash bucket %zu points to %" PRIu64 ", not to its chain",
                                          bucket, offset);
            if (bucket >= end)
                return NULL;
            PK_TRY(read_chain(&chains, bucket, table->bucket_count, read, arg, seen));
        }
    return NULL;
}

pk_error *pk_disk_table_check_count(const struct pk_stored_table *table, uint64_t seen) {
    if (seen != table->item_count)
        return pk_error_at_offset(PK_ERROR_MALFORMED, table->table_offset,
                                  "the hash table states %" PRIu64 " entries and holds %" PRIu64,
                                  table->item_count, seen);
    return NULL;
}

pk_error *pk_disk_table_read(const struct pk_stored_table *table, pk_disk_item_reader *read,
                             void *arg) {
    uint64_t seen = 0;
    PK_TRY(pk_disk_table_read_buckets(table, 0, table->bucket_count, read, arg, &seen));
    return pk_disk_table_check_count(table, seen);
}
