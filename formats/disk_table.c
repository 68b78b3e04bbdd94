#include "formats/disk_table.h"

#include "support/memory.h"
#include "support/ordered_output.h"

#include <inttypes.h>

enum { FIRST_BUCKETS = 64, LEAST_ITEM_SIZE = 8, BUCKETS_PER_TASK = 2048 };

/* The order within a chain depends on every rehash on the way, so they are all replayed. */
struct chains {
    const struct pk_disk_item *items;
    uint32_t *next;
    uint32_t *heads;
    size_t bucket_count;
};

static void push(struct chains *chains, uint32_t item) {
    uint32_t *head = &chains->heads[chains->items[item].hash & (chains->bucket_count - 1)];
    chains->next[item] = *head;
    *head = item;
}

static bool rehash(struct chains *chains, size_t bucket_count) {
    struct chains old = *chains;
    uint32_t *heads = pk_allocate(bucket_count, sizeof *heads);
    if (!heads)
        return false;
    chains->heads = memset(heads, 0xff, bucket_count * sizeof *heads);
    chains->bucket_count = bucket_count;
    for (size_t bucket = 0; bucket < old.bucket_count; bucket++)
        for (uint32_t item = old.heads[bucket], next; item != PK_NONE; item = next) {
            next = chains->next[item];
            push(chains, item);
        }
    free(old.heads);
    return true;
}

static bool link_chains(struct chains *chains, size_t count) {
    if (!rehash(chains, FIRST_BUCKETS))
        return false;
    for (size_t item = 0; item < count; item++) {
        if (4 * (item + 1) >= 3 * chains->bucket_count && !rehash(chains, 2 * chains->bucket_count))
            return false;
        push(chains, (uint32_t)item);
    }
    size_t final_count = 1;
    while (count > 2 && final_count <= count * 4 / 3)
        final_count *= 2;
    return final_count == chains->bucket_count || rehash(chains, final_count);
}

static pk_error *lay_out(struct pk_disk_table *table, const struct chains *chains) {
    table->bucket_count = chains->bucket_count;
    table->order = pk_allocate(table->item_count, sizeof *table->order);
    table->bucket_starts = pk_allocate(table->bucket_count + 1, sizeof *table->bucket_starts);
    PK_TRY_ALLOC(table->order && table->bucket_starts);
    uint64_t offset = table->chains_offset;
    uint32_t position = 0;
    for (size_t bucket = 0; bucket < table->bucket_count; bucket++) {
        table->bucket_starts[bucket] = position;
        offset += chains->heads[bucket] == PK_NONE ? 0 : sizeof(uint16_t);
        for (uint32_t item = chains->heads[bucket]; item != PK_NONE; item = chains->next[item]) {
            table->order[position++] = item;
            offset += table->items[item].size;
        }
        if (position - table->bucket_starts[bucket] > UINT16_MAX)
            return pk_error_new(PK_ERROR_LIMIT, "more than %d keys fall into one hash bucket",
                                UINT16_MAX);
    }
    table->bucket_starts[table->bucket_count] = position;
    table->table_offset = offset + pk_padding_to_8(offset);
    table->end_offset = table->table_offset + (2 + table->bucket_count) * sizeof(uint64_t);
    return NULL;
}

pk_error *pk_disk_table_plan(struct pk_disk_table *table, const struct pk_disk_item *items,
                             size_t count, uint64_t offset) {
    *table = (struct pk_disk_table){
        .items = items, .item_count = count, .chains_offset = offset, .threads = 1};
    struct chains chains = {.items = items, .next = pk_allocate(count, sizeof *chains.next)};
    pk_error *error =
        chains.next && link_chains(&chains, count) ? lay_out(table, &chains) : pk_error_no_memory();
    free(chains.next);
    free(chains.heads);
    return error;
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
        bool used = starts[bucket] < starts[bucket + 1];
        pk_put_u64(out, used ? offset : 0);
        offset += used ? sizeof(uint16_t) : 0;
        for (size_t position = starts[bucket]; position < starts[bucket + 1]; position++)
            offset += table->items[table->order[position]].size;
    }
}

void pk_disk_table_release(struct pk_disk_table *table) {
    free(table->order);
    free(table->bucket_starts);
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

pk_error *pk_disk_table_read(struct pk_cursor *in, uint64_t table_offset,
                             bool (*reserve)(size_t items, void *arg), pk_disk_item_reader *read,
                             void *arg) {
    if (table_offset < pk_cursor_offset(in))
        return pk_error_at_offset(PK_ERROR_MALFORMED, pk_cursor_offset(in),
                                  "the hash table at %" PRIu64 " lies before its entries",
                                  table_offset);
    struct pk_cursor chains = pk_take_section(in, table_offset - pk_cursor_offset(in));
    uint64_t stated_buckets = pk_take_u64(in), item_count = pk_take_u64(in), seen = 0;
    size_t bucket_count = pk_cursor_admit(in, stated_buckets, sizeof(uint64_t));
    PK_TRY(pk_cursor_check(in, "the hash table"));
    if (!bucket_count || (bucket_count & (bucket_count - 1)) ||
        item_count > pk_cursor_left(&chains) / LEAST_ITEM_SIZE)
        return pk_error_at_offset(PK_ERROR_MALFORMED, table_offset,
                                  "a hash table cannot have %zu buckets and %" PRIu64 " entries",
                                  bucket_count, item_count);
    PK_TRY_ALLOC(!reserve || reserve((size_t)item_count, arg));
    for (size_t bucket = 0; bucket < bucket_count; bucket++) {
        uint64_t offset = pk_take_u64(in);
        if (!offset)
            continue;
        if (offset != pk_cursor_offset(&chains))
            return pk_error_at_offset(PK_ERROR_MALFORMED, pk_cursor_offset(in) - sizeof offset,
                                      "hash bucket %zu points to %" PRIu64 ", not to its chain",
                                      bucket, offset);
        PK_TRY(read_chain(&chains, bucket, bucket_count, read, arg, &seen));
    }
    if (seen != item_count)
        return pk_error_at_offset(PK_ERROR_MALFORMED, table_offset,
                                  "the hash table states %" PRIu64 " entries and holds %" PRIu64,
                                  item_count, seen);
    return NULL;
}
