/* The counters and bitmaps of runs, as flat arrays. The loops are plain so that they vectorise. */
#include "formats/instr/raw/raw.h"
#include "support/os/parallel.h"

#include <inttypes.h>

enum { WORD = sizeof(uint64_t), BATCH = 128, STREAMS = 4, SLOTS_PER_TASK = 16384 };

static pk_error *find_implausible(const struct pk_raw_run *run) {
    const struct pk_raw_frame *frame = &run->frame;
    for (size_t i = 0; i < run->plan->slot_count; i++) {
        const struct pk_raw_slot *slot = &run->plan->slots[i];
        const char *at = frame->counters.data + slot->first_counter * WORD;
        for (size_t left = slot->counter_count; left; left--, at += WORD) {
            uint64_t count = pk_load_u64(at, frame->layout.order);
            if (count <= PK_PLAUSIBLE_COUNT)
                continue;
            pk_error *error =
                pk_error_at_offset(PK_ERROR_MALFORMED, (uint64_t)(at - frame->origin),
                                   "the count %" PRIu64 " is more than any run can reach", count);
            pk_error_suggest(error, PK_REMEDY_SKIP_BAD_INPUTS,
                             "the program overwrote its counters, so leave those functions out");
            pk_error_set_fault(error, PK_FAULT_COUNTER_IMPLAUSIBLE, count);
            return error;
        }
    }
    return NULL;
}

pk_error *pk_raw_run_bound(const struct pk_raw_run *run, uint64_t *bound) {
    struct pk_span counters = run->frame.counters;
    *bound = 1;
    if (run->frame.flags & PK_BYTE_COVERAGE)
        return NULL;
    uint64_t bits = 0;
    /* The processor's own prefetching stops at each page, so it is given several at once. */
    size_t part = counters.size / WORD / STREAMS * WORD;
    for (size_t i = 0; i < part; i += WORD)
        for (size_t stream = 0; stream < STREAMS; stream++)
            bits |= pk_load_u64(counters.data + stream * part + i, PK_HOST_ORDER);
    for (size_t i = STREAMS * part; i < counters.size; i += WORD)
        bits |= pk_load_u64(counters.data + i, PK_HOST_ORDER);
    *bound = pk_load_u64(&bits, run->frame.layout.order);
    return *bound > PK_PLAUSIBLE_COUNT ? find_implausible(run) : NULL;
}

struct pk_raw_sums *pk_raw_sums_new(const struct pk_raw_plan *plan) {
    size_t counters = (size_t)plan->model.header[PK_RAW_COUNTER_TOTAL];
    struct pk_raw_sums *sums =
        pk_allocate_zeroed(1, sizeof *sums + counters * WORD + plan->model.bitmaps.size);
    if (sums)
        sums->bitmaps = (uint8_t *)(sums->counters + counters);
    return sums;
}

void pk_raw_sums_add(struct pk_raw_sums *sums, const struct pk_raw_frame *frame, uint64_t weight) {
    uint64_t *restrict to = sums->counters;
    const char *restrict from = frame->counters.data;
    size_t count = (size_t)frame->header[PK_RAW_COUNTER_TOTAL];
    enum pk_byte_order order = frame->layout.order;
    if (frame->flags & PK_BYTE_COVERAGE) {
        /* A block that ran clears its byte. */
        for (size_t i = 0; i < count; i++)
            to[i] += -(uint64_t)(from[i] == 0) & weight;
    } else if (weight == 1 && order == PK_HOST_ORDER) {
        for (size_t i = 0; i < count; i++)
            to[i] += pk_load_u64(from + i * WORD, PK_HOST_ORDER);
    } else {
        for (size_t i = 0; i < count; i++)
            to[i] += pk_load_u64(from + i * WORD, order) * weight;
    }
    uint8_t *restrict bitmaps = sums->bitmaps;
    const char *restrict bits = frame->bitmaps.data;
    for (size_t i = 0, size = frame->bitmaps.size; i < size; i++)
        bitmaps[i] |= (uint8_t)bits[i];
}

void pk_raw_sums_join(struct pk_raw_sums *sums, const struct pk_raw_sums *other,
                      const struct pk_raw_plan *plan) {
    struct pk_raw_frame frame = plan->model;
    frame.flags = 0;
    frame.layout.order = PK_HOST_ORDER;
    frame.counters.data = (const char *)other->counters;
    frame.bitmaps.data = (const char *)other->bitmaps;
    pk_raw_sums_add(sums, &frame, 1);
}

/* Most functions never ran, and their records need not be touched. For the others, each pass starts
 * to fetch what the next one needs. */
static void scatter_batch(const struct pk_raw_counts *counts, const struct pk_raw_slot *slots,
                          size_t count, struct pk_record *records) {
    const struct pk_raw_slot *ran[BATCH];
    size_t ran_count = 0;
    for (const struct pk_raw_slot *slot = slots; slot < slots + count; slot++) {
        ran[ran_count] = slot;
        ran_count +=
            !slot->is_alias &&
            !pk_counts_are_zero(counts->counters + slot->first_counter * WORD, slot->counter_count);
        if (slot->bitmap_size)
            pk_record_add_bitmap(&records[slot->record], counts->bitmaps + slot->first_bitmap_byte);
    }
    for (size_t i = 0; i < ran_count; i++)
        pk_record_prefetch(&records[ran[i]->record]);
    for (size_t i = 0; i < ran_count; i++)
        pk_record_prefetch_counts(&records[ran[i]->record]);
    for (size_t i = 0; i < ran_count; i++)
        pk_record_add_counts(&records[ran[i]->record],
                             counts->counters + ran[i]->first_counter * WORD, counts->weight);
}

void pk_raw_counts_scatter(const struct pk_raw_counts *counts, const struct pk_raw_plan *plan,
                           size_t begin, size_t end, pk_profile *profile) {
    for (; begin < end; begin += BATCH)
        scatter_batch(counts, plan->slots + begin, PK_MIN(end - begin, BATCH),
                      profile->counters.records.items);
}

struct scattering {
    const struct pk_raw_counts *counts;
    const struct pk_raw_plan *plan;
    pk_profile *profile;
};

static void scatter_range(void *arg, size_t begin, size_t end) {
    const struct scattering *scattering = arg;
    pk_raw_counts_scatter(scattering->counts, scattering->plan, begin, end, scattering->profile);
}

void pk_raw_counts_scatter_all(const struct pk_raw_counts *counts, const struct pk_raw_plan *plan,
                               pk_profile *profile) {
    pk_parallel_ranges(plan->has_distinct_records ? plan->threads : 1, plan->slot_count,
                       SLOTS_PER_TASK, scatter_range, &(struct scattering){counts, plan, profile});
}
