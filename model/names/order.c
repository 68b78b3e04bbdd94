/* Sorts names eight bytes at a time. Mangled names share long prefixes, which a comparison sort
 * would read again and again. */
#include "model/names/names.h"

#include "support/io/endian.h"
#include "support/os/parallel.h"
#include "support/sort.h"

enum { SPLIT_FROM = 8192, PREFETCH_AHEAD = 16, COMPARE_UP_TO = 8 };

/* Items whose names agree in their first `depth` bytes. */
struct run {
    size_t start;
    size_t count;
    size_t depth;
};

typedef PK_ARRAY(struct run) run_list;

struct sorter {
    const struct pk_name *names;
    struct pk_keyed *items; /* the value is the name's id */
    struct pk_keyed *scratch;
    run_list shares;
    const size_t *cuts; /* NULL to sort all */
    size_t cut_count;
};

static bool needs_sorting(const struct sorter *sorter, size_t start, size_t end) {
    for (size_t i = 0; i < sorter->cut_count; i++)
        if (start < sorter->cuts[i] && sorter->cuts[i] < end)
            return true;
    return !sorter->cuts;
}

/* Seven bytes and how many of them exist, so that a prefix sorts before a name with NULs. */
static uint64_t key_at(const struct pk_name *name, size_t depth) {
    size_t left = name->length - depth;
    if (left >= 8)
        return pk_load_u64(name->text + depth, PK_BIG_ENDIAN) | 0xff;
    char bytes[8] = {[7] = (char)left};
    memcpy(bytes, name->text + depth, left);
    return pk_load_u64(bytes, PK_BIG_ENDIAN);
}

static struct pk_span rest_of(const struct sorter *sorter, struct pk_keyed item, size_t depth) {
    const struct pk_name *name = &sorter->names[item.value];
    return (struct pk_span){name->text + depth, name->length - depth};
}

/* A few names often share a hundred bytes, which one comparison passes at once. */
static void sort_by_comparing(const struct sorter *sorter, struct run run) {
    struct pk_keyed *items = sorter->items + run.start;
    for (size_t i = 1; i < run.count; i++) {
        struct pk_keyed item = items[i];
        struct pk_span rest = rest_of(sorter, item, run.depth);
        size_t place = i;
        for (; place > 0 && pk_span_compare(rest, rest_of(sorter, items[place - 1], run.depth)) < 0;
             place--)
            items[place] = items[place - 1];
        items[place] = item;
    }
}

/* Orders a run by its next key, and lists the parts that are still tied. */
static bool refine(const struct sorter *sorter, struct run run, run_list *tied) {
    if (run.count <= COMPARE_UP_TO) {
        sort_by_comparing(sorter, run);
        return true;
    }
    struct pk_keyed *items = sorter->items + run.start;
    for (size_t i = 0; i < run.count; i++) {
        if (i + (size_t)2 * PREFETCH_AHEAD < run.count)
            pk_prefetch(&sorter->names[items[i + (size_t)2 * PREFETCH_AHEAD].value]);
        if (i + PREFETCH_AHEAD < run.count)
            pk_prefetch(sorter->names[items[i + PREFETCH_AHEAD].value].text + run.depth);
        items[i].key = key_at(&sorter->names[items[i].value], run.depth);
    }
    pk_sort_keyed_with(items, run.count, sorter->scratch + run.start);
    for (size_t start = 0, end = 1; start < run.count; start = end++) {
        while (end < run.count && items[end].key == items[start].key)
            end++;
        if (end - start > 1 && (uint8_t)items[start].key == 0xff &&
            needs_sorting(sorter, run.start + start, run.start + end) &&
            !PK_ARRAY_PUSH(tied, (struct run){run.start + start, end - start, run.depth + 7}))
            return false;
    }
    return true;
}

static pk_error *finish_share(void *arg, size_t index) {
    const struct sorter *sorter = arg;
    run_list pending = {0};
    bool sound = refine(sorter, sorter->shares.items[index], &pending);
    while (sound && pending.count)
        sound = refine(sorter, pending.items[--pending.count], &pending);
    PK_ARRAY_FREE(&pending);
    return sound ? NULL : pk_error_no_memory();
}

static int by_falling_count(const void *a, const void *b) {
    return PK_COMPARE(((const struct run *)b)->count, ((const struct run *)a)->count);
}

/* A run that is too large for one thread's part is split here. The rest go largest first. */
static bool sort_texts(struct sorter *sorter, struct run all, unsigned threads) {
    if (all.count <= COMPARE_UP_TO) {
        sort_by_comparing(sorter, all);
        return true;
    }
    if (all.count < SPLIT_FROM)
        threads = 1;
    size_t part = all.count / pk_thread_count(threads);
    run_list pending = {0};
    bool sound = PK_ARRAY_PUSH(&pending, all);
    while (sound && pending.count) {
        struct run run = pending.items[--pending.count];
        sound =
            run.count > part ? refine(sorter, run, &pending) : PK_ARRAY_PUSH(&sorter->shares, run);
    }
    PK_ARRAY_FREE(&pending);
    if (sorter->shares.count)
        qsort(sorter->shares.items, sorter->shares.count, sizeof all, by_falling_count);
    return sound && !pk_parallel_tasks(threads, sorter->shares.count, finish_share, sorter);
}

static bool sort(struct sorter sorter, pk_name_id *ids, size_t count, unsigned threads) {
    struct pk_keyed few[2 * COMPARE_UP_TO];
    sorter.items = count <= COMPARE_UP_TO ? few : pk_allocate(count, 2 * sizeof *sorter.items);
    if (!sorter.items)
        return false;
    sorter.scratch = sorter.items + count;
    size_t textless = 0, texts_start = count;
    for (size_t i = 0; i < count; i++) {
        const struct pk_name *name = &sorter.names[ids[i]];
        sorter.items[name->text ? --texts_start : textless++] =
            (struct pk_keyed){name->guid, ids[i]};
    }
    pk_sort_keyed_with(sorter.items, textless, sorter.scratch);
    bool sound = sort_texts(&sorter, (struct run){textless, count - textless, 0}, threads);
    for (size_t i = 0; sound && i < count; i++)
        ids[i] = (pk_name_id)sorter.items[i].value;
    PK_ARRAY_FREE(&sorter.shares);
    if (sorter.items != few)
        free(sorter.items);
    return sound;
}

bool pk_names_sort(const struct pk_names *names, pk_name_id *ids, size_t count, unsigned threads) {
    return sort((struct sorter){names->entries.items}, ids, count, threads);
}

bool pk_names_partition(const struct pk_names *names, pk_name_id *ids, size_t count,
                        const size_t *cuts, size_t cut_count) {
    return sort((struct sorter){names->entries.items, .cuts = cuts, .cut_count = cut_count}, ids,
                count, 1);
}
