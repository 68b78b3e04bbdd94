/* Sharing the inputs of a merge among threads. Small files go in batches, since waking a thread
 * for its turn costs more than merging one. */
#include "convert/merge/merger.h"
#include "support/os/parallel.h"

enum { BATCH_INPUTS = 48, BATCH_BYTES = 768 << 10, THREADS_FROM_BYTES = 1 << 20 };

struct worker_pool {
    pk_merger *merger;
    pthread_mutex_t lock;
    pthread_cond_t turn_passed;
    size_t unclaimed;  /* the first input that no worker has */
    size_t end;        /* workers stop before this input */
    size_t turn;       /* the next input to be committed */
    size_t usual_size; /* of a recent input */
    bool hashing;      /* the first input's names; no commit may change them meanwhile */
    pk_error *error;
};

static bool claim(struct worker_pool *pool, size_t *first, size_t *end) {
    pthread_mutex_lock(&pool->lock);
    size_t wanted = PK_MIN(BATCH_BYTES / (pool->usual_size + 1) + 1, BATCH_INPUTS);
    *first = pool->unclaimed;
    *end = pool->unclaimed = pool->error ? *first : PK_MIN(*first + wanted, pool->end);
    pthread_mutex_unlock(&pool->lock);
    return *first < *end;
}

/* False if the merge has failed meanwhile. */
static bool await_turn(struct worker_pool *pool, size_t input) {
    pthread_mutex_lock(&pool->lock);
    while ((pool->turn != input || pool->hashing) && !pool->error)
        pthread_cond_wait(&pool->turn_passed, &pool->lock);
    bool going = !pool->error;
    pthread_mutex_unlock(&pool->lock);
    return going;
}

static void announce(struct worker_pool *pool, size_t committed, size_t size, pk_error *error) {
    pthread_mutex_lock(&pool->lock);
    pool->turn += committed;
    pool->usual_size = committed ? size / committed : pool->usual_size;
    if (pool->error)
        pk_error_free(error);
    else
        pool->error = error;
    pthread_cond_broadcast(&pool->turn_passed);
    pthread_mutex_unlock(&pool->lock);
}

static pk_error *commit(struct pk_load *load, pk_merger *merger) {
    PK_TRY(merger->callbacks.commit(load, merger));
    if (merger->options.progress)
        merger->options.progress(&merger->counts, merger->options.listener.arg);
    return NULL;
}

/* Merges some inputs from `first` on, and gives the first that it left. */
static size_t merge_batch(struct worker_pool *pool, struct pk_load *loads, size_t first,
                          size_t end) {
    pk_merger *merger = pool->merger;
    size_t count = 0, size = 0;
    for (; first + count < end && size < BATCH_BYTES; size += loads[count++].size) {
        loads[count].input = &merger->queue.inputs.items[first + count];
        merger->callbacks.open(&loads[count], merger);
    }
    bool going = await_turn(pool, first);
    pk_error *error = NULL;
    for (size_t i = 0; going && !error && i < count; i++)
        error = commit(&loads[i], merger);
    going = going && !error;
    announce(pool, going ? count : 0, size, error);
    for (size_t i = 0; i < count; i++) {
        if ((error = pk_load_close(&loads[i], merger)))
            announce(pool, 0, 0, error);
        /* Only the first of a batch keeps large buffers, so that they cannot pile up. */
        if (i && loads[i].size > BATCH_BYTES / 4)
            pk_load_release(&loads[i]);
    }
    return going ? first + count : end;
}

/* Workers that all began with an input would finish it together, and then wait for their turns. So
 * the first does work that would otherwise be left for the end. Loading looks at no GUID. */
static void hash_names(struct worker_pool *pool) {
    bool sound = pk_names_index_guids(&pool->merger->result->names, 1);
    pthread_mutex_lock(&pool->lock);
    pool->hashing = false;
    pthread_mutex_unlock(&pool->lock);
    announce(pool, 0, 0, sound ? NULL : pk_error_no_memory());
}

static pk_error *work(void *arg, size_t worker) {
    struct worker_pool *pool = arg;
    if (worker == 0 && pool->hashing)
        hash_names(pool);
    struct pk_load *loads = calloc(BATCH_INPUTS, sizeof *loads);
    PK_TRY_ALLOC(loads);
    for (size_t first, end; claim(pool, &first, &end);)
        while (first < end)
            first = merge_batch(pool, loads, first, end);
    for (size_t i = 0; i < BATCH_INPUTS; i++)
        pk_load_release(&loads[i]);
    free(loads);
    return NULL;
}

pk_error *pk_merger_run(pk_merger *merger) {
    size_t count = merger->queue.inputs.count;
    PK_TRY(pk_profile_new(0, &merger->result));
    pk_plan_cache_init(&merger->cache, !merger->options.no_plan_cache && count > 1);
    struct worker_pool pool = {merger, PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER,
                               .end = PK_MIN(count, 1)};
    pthread_rwlock_t result_lock = PTHREAD_RWLOCK_INITIALIZER;
    merger->result_lock = &result_lock;
    /* The first input goes alone: its reader may use every thread, and the rest find its plan. */
    pk_error *error = work(&pool, 0);
    pool.end = count;
    size_t workers = PK_MIN(pk_thread_count(merger->options.threads), count - (count > 0));
    if (count < BATCH_INPUTS && pool.usual_size * count < THREADS_FROM_BYTES)
        workers = PK_MIN(workers, 2);
    pool.hashing = workers > 1;
    if (!error)
        error = pk_parallel_tasks(merger->options.threads, workers, work, &pool);
    announce(&pool, 0, 0, error);
    pk_plan_cache_drain(&merger->cache, pool.error ? NULL : merger->result);
    merger->result_lock = NULL;
    pthread_rwlock_destroy(&result_lock);
    pthread_cond_destroy(&pool.turn_passed);
    pthread_mutex_destroy(&pool.lock);
    return pool.error;
}
