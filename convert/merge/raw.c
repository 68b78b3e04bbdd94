#include "convert/merge/raw.h"

/* The cache may hold this much, and so much more for each record of the result. */
enum { BASE_BUDGET = 16 << 20, BUDGET_PER_RECORD = 400, MOST_PLANS = 1024, MOST_CANDIDATES = 8 };
/* Programs that ran only once would fill that with plans that are never used again. So plans of
 * programs that have come only once are also limited to this many, or else to this size. */
enum { MOST_NEWCOMERS = 8, NEWCOMER_BUDGET = 8 << 20 };

struct pk_cached_plan {
    struct pk_raw_plan *plan;
    uint64_t signature;
    /* Under the cache's lock: */
    size_t users;
    size_t footprint;
    uint64_t last_used;
    bool came_again;
    struct pk_raw_sums *idle_sums; /* a list; each is in the hands of one thread at a time */
    /* In commits: */
    uint64_t ceiling; /* no counter's sums add up to more */
};

struct pk_raw_share {
    uint64_t bound;
    bool pending; /* its counters have yet to go into the sums */
};

void pk_plan_cache_init(struct pk_plan_cache *cache, bool reuse) {
    *cache = (struct pk_plan_cache){PTHREAD_MUTEX_INITIALIZER, .reuse = reuse,
                                    .planning = PK_RAW_PLANNING_START};
}

static void retire(struct pk_cached_plan *entry, pk_profile *profile) {
    struct pk_raw_sums *total = entry->idle_sums;
    while (total && total->next) {
        struct pk_raw_sums *sums = total->next;
        total->next = sums->next;
        pk_raw_sums_join(total, sums, entry->plan);
        free(sums);
    }
    if (total && profile) {
        struct pk_raw_counts counts = pk_raw_counts_of(total, 1);
        pk_raw_counts_scatter_all(&counts, entry->plan, profile);
    }
    free(total);
    pk_raw_plan_free(entry->plan);
    free(entry);
}

void pk_plan_cache_drain(struct pk_plan_cache *cache, pk_profile *profile) {
    for (size_t i = 0; i < cache->entries.count; i++)
        retire(cache->entries.items[i], profile);
    PK_ARRAY_FREE(&cache->entries);
    pk_index_release(&cache->signatures);
    pk_raw_planning_release(&cache->planning);
    pthread_mutex_destroy(&cache->lock);
}

/* Comparing takes long, so it is done outside the lock, on candidates that are held meanwhile. */
static struct pk_cached_plan *find(struct pk_plan_cache *cache, struct pk_raw_run *run,
                                   uint64_t signature) {
    struct pk_cached_plan *candidates[MOST_CANDIDATES], *match = NULL;
    size_t count = 0;
    pthread_mutex_lock(&cache->lock);
    for (size_t i = cache->entries.count; i-- > 0 && count < MOST_CANDIDATES;)
        if (cache->entries.items[i]->signature == signature) {
            candidates[count] = cache->entries.items[i];
            candidates[count]->came_again = cache->has_repeats = true;
            candidates[count++]->users++;
        }
    pthread_mutex_unlock(&cache->lock);
    for (size_t i = 0; !match && i < count; i++)
        if (pk_raw_plan_matches(candidates[i]->plan, &run->frame, &run->shift))
            match = candidates[i];
    if (count == (match != NULL))
        return match;
    pthread_mutex_lock(&cache->lock);
    for (size_t i = 0; i < count; i++)
        candidates[i]->users -= candidates[i] != match;
    pthread_mutex_unlock(&cache->lock);
    return match;
}

static pk_error *plan_through_cache(struct pk_raw_run *run, const struct pk_read_options *options,
                                    void *arg) {
    struct pk_raw_plan **plan = &run->plan;
    struct pk_plan_cache *cache = arg;
    uint64_t signature = pk_raw_frame_signature(&run->frame);
    struct pk_cached_plan *entry = cache->reuse ? find(cache, run, signature) : NULL;
    if (entry) {
        *plan = entry->plan;
        return NULL;
    }
    PK_TRY(pk_raw_plan_new(&run->frame, options, &cache->planning, cache->reuse, plan));
    entry = malloc(sizeof *entry);
    pthread_mutex_lock(&cache->lock);
    bool kept = entry && PK_ARRAY_PUSH(&cache->entries, entry);
    if (kept) {
        *entry = (struct pk_cached_plan){*plan, signature, 1, pk_raw_plan_footprint(*plan),
                                         cache->clock};
        (*plan)->owner = entry;
        cache->footprint += entry->footprint;
        entry->came_again = pk_index_first(&cache->signatures, signature) != PK_NONE;
        cache->has_repeats |= entry->came_again;
        if (!entry->came_again)
            pk_index_add(&cache->signatures, signature, 0);
    }
    pthread_mutex_unlock(&cache->lock);
    if (kept)
        return NULL;
    free(entry);
    pk_raw_plan_free(*plan);
    return pk_error_no_memory();
}

pk_error *pk_raw_input_parse(struct pk_raw_input *input, struct pk_plan_cache *cache,
                             const struct pk_reading *reading) {
    input->shares.count = 0;
    PK_TRY(pk_raw_file_parse(&input->file, reading, plan_through_cache, cache));
    for (size_t i = 0; i < input->file.runs.count; i++) {
        struct pk_raw_share share = {0};
        PK_TRY(pk_raw_run_bound(&input->file.runs.items[i], &share.bound));
        PK_TRY_ALLOC(PK_ARRAY_PUSH(&input->shares, share));
    }
    return NULL;
}

/* Takes the plan that has been idle for longest out of a cache that is over its budget. */
static struct pk_cached_plan *take_surplus(struct pk_plan_cache *cache, size_t budget) {
    struct pk_cached_plan **entries = cache->entries.items, *oldest = NULL;
    size_t count = cache->entries.count, place = 0, newcomers = 0, their_footprint = 0;
    for (size_t i = 0; i < count; i++) {
        newcomers += !entries[i]->came_again;
        their_footprint += entries[i]->came_again ? 0 : entries[i]->footprint;
    }
    bool is_full = cache->footprint > budget || count > MOST_PLANS;
    bool is_crowded = newcomers > MOST_NEWCOMERS && their_footprint > NEWCOMER_BUDGET;
    /* Where each test is a program of its own, none ever comes again, and a plan that leaves at
     * once gives the next one memory that is still in the processor's cache. */
    cache->was_crowded |= is_crowded;
    is_crowded |= cache->was_crowded && !cache->has_repeats;
    for (size_t i = 0; (is_full || is_crowded) && i < count; i++)
        if (!entries[i]->users && (is_full || !entries[i]->came_again) &&
            (!oldest || entries[i]->last_used < oldest->last_used))
            oldest = entries[place = i];
    if (oldest) {
        memmove(entries + place, entries + place + 1, (count - place - 1) * sizeof *entries);
        cache->entries.count--;
        cache->footprint -= oldest->footprint;
    }
    return oldest;
}

static void trim(struct pk_plan_cache *cache, pk_profile *profile) {
    size_t budget = BASE_BUDGET + profile->counters.records.count * BUDGET_PER_RECORD;
    for (;;) {
        pthread_mutex_lock(&cache->lock);
        struct pk_cached_plan *surplus = take_surplus(cache, cache->reuse ? budget : 0);
        pthread_mutex_unlock(&cache->lock);
        if (!surplus)
            return;
        retire(surplus, profile);
    }
}

pk_error *pk_raw_input_commit(struct pk_raw_input *input, struct pk_plan_cache *cache,
                              pk_profile *profile, const char *origin,
                              const struct pk_merge_step *step) {
    bool grew = false;
    for (size_t i = 0; i < input->file.runs.count; i++) {
        const struct pk_raw_run *run = &input->file.runs.items[i];
        struct pk_cached_plan *entry = run->plan->owner;
        struct pk_raw_share *share = &input->shares.items[i];
        uint64_t ceiling =
            pk_saturating_add(entry->ceiling, pk_saturating_multiply(share->bound, step->weight));
        /* A first run may be the only one, and sums that could wrap need the saturating code. */
        share->pending = run->plan->bound && ceiling < UINT64_MAX;
        grew |= !run->plan->bound;
        PK_TRY(pk_raw_run_apply(&input->file, run, profile, origin, step, share->pending));
        if (share->pending)
            entry->ceiling = ceiling;
    }
    if (grew)
        trim(cache, profile);
    return NULL;
}

pk_error *pk_raw_input_sum(struct pk_raw_input *input, struct pk_plan_cache *cache,
                           uint64_t weight) {
    for (size_t i = 0; i < input->shares.count; i++) {
        const struct pk_raw_run *run = &input->file.runs.items[i];
        struct pk_cached_plan *entry = run->plan->owner;
        if (!input->shares.items[i].pending)
            continue;
        pthread_mutex_lock(&cache->lock);
        struct pk_raw_sums *sums = entry->idle_sums;
        size_t growth =
            sums ? 0 : (size_t)run->frame.header[PK_RAW_COUNTER_TOTAL] * sizeof(uint64_t);
        entry->idle_sums = sums ? sums->next : NULL;
        entry->footprint += growth;
        cache->footprint += growth;
        pthread_mutex_unlock(&cache->lock);
        PK_TRY_ALLOC(sums || (sums = pk_raw_sums_new(run->plan)));
        pk_raw_sums_add(sums, &run->frame, weight);
        pthread_mutex_lock(&cache->lock);
        sums->next = entry->idle_sums;
        entry->idle_sums = sums;
        pthread_mutex_unlock(&cache->lock);
    }
    return NULL;
}

void pk_raw_input_close(struct pk_raw_input *input, struct pk_plan_cache *cache) {
    pthread_mutex_lock(&cache->lock);
    for (size_t i = 0; i < input->file.runs.count; i++) {
        struct pk_cached_plan *entry = input->file.runs.items[i].plan->owner;
        entry->users--;
        entry->last_used = ++cache->clock;
    }
    pthread_mutex_unlock(&cache->lock);
    input->file.runs.count = input->shares.count = 0;
}

void pk_raw_input_release(struct pk_raw_input *input) {
    pk_raw_file_release(&input->file);
    PK_ARRAY_FREE(&input->shares);
}
