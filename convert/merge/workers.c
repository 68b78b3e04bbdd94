/* Sharing the inputs of a merge among threads. Small files go in batches, since waking a thread
 * for its turn costs more than merging one. */
#include "convert/merge/merger.h"
#include "support/os/parallel.h"

enum { BATCH_INPUTS = 48, BATCH_BYTES = 768 << 10, THREADS_FROM_BYTES = 1 << 20 };

struct crew {
    pk_merger *merger;
    pthread_mutex_t lock;
    pthread_cond_t turn_passed;
    size_t unclaimed;  /* the first input that no worker has */
    size_t end;        /* workers stop before this input */
    size_t turn;       /* the next input to be committed */
    size_t usual_size; /* of a recent input */
    pk_error *error;
};

static bool claim(struct crew *crew, size_t *first, size_t *end) {
    pthread_mutex_lock(&crew->lock);
    size_t wanted = PK_MIN(BATCH_BYTES / (crew->usual_size + 1) + 1, BATCH_INPUTS);
    *first = crew->unclaimed;
    *end = crew->unclaimed = crew->error ? *first : PK_MIN(*first + wanted, crew->end);
    pthread_mutex_unlock(&crew->lock);
    return *first < *end;
}

/* False if the merge has failed meanwhile. */
static bool await_turn(struct crew *crew, size_t input) {
    pthread_mutex_lock(&crew->lock);
    while (crew->turn != input && !crew->error)
        pthread_cond_wait(&crew->turn_passed, &crew->lock);
    bool going = !crew->error;
    pthread_mutex_unlock(&crew->lock);
    return going;
}

static void announce(struct crew *crew, size_t committed, size_t size, pk_error *error) {
    pthread_mutex_lock(&crew->lock);
    crew->turn += committed;
    crew->usual_size = committed ? size / committed : crew->usual_size;
    if (crew->error)
        pk_error_free(error);
    else
        crew->error = error;
    pthread_cond_broadcast(&crew->turn_passed);
    pthread_mutex_unlock(&crew->lock);
}

/* Merges some inputs from `first` on, and gives the first that it left. */
static size_t merge_batch(struct crew *crew, struct pk_load *loads, size_t first, size_t end) {
    pk_merger *merger = crew->merger;
    size_t count = 0, size = 0;
    for (; first + count < end && size < BATCH_BYTES; size += loads[count++].size)
        pk_load_open(&loads[count], merger, &merger->queue.inputs.items[first + count]);
    bool going = await_turn(crew, first);
    pk_error *error = NULL;
    for (size_t i = 0; going && !error && i < count; i++)
        error = pk_load_commit(&loads[i], merger);
    going = going && !error;
    announce(crew, going ? count : 0, size, error);
    for (size_t i = 0; i < count; i++) {
        if ((error = pk_load_close(&loads[i], merger)))
            announce(crew, 0, 0, error);
        /* Only the first of a batch keeps large buffers, so that they cannot pile up. */
        if (i && loads[i].size > BATCH_BYTES / 4)
            pk_load_release(&loads[i]);
    }
    return going ? first + count : end;
}

static pk_error *work(void *arg, size_t worker) {
    (void)worker;
    struct crew *crew = arg;
    struct pk_load *loads = calloc(BATCH_INPUTS, sizeof *loads);
    PK_TRY_ALLOC(loads);
    for (size_t first, end; claim(crew, &first, &end);)
        while (first < end)
            first = merge_batch(crew, loads, first, end);
    for (size_t i = 0; i < BATCH_INPUTS; i++)
        pk_load_release(&loads[i]);
    free(loads);
    return NULL;
}

pk_error *pk_merger_run(pk_merger *merger) {
    size_t count = merger->queue.inputs.count;
    struct crew crew = {merger, PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, .end = 1};
    /* The first input goes alone: its reader may use every thread, and the rest find its plan. */
    pk_error *error = work(&crew, 0);
    crew.end = count;
    size_t workers = PK_MIN(pk_thread_count(merger->options.threads), count - 1);
    if (count < BATCH_INPUTS && crew.usual_size * count < THREADS_FROM_BYTES)
        workers = PK_MIN(workers, 2);
    if (!error)
        error = pk_parallel_tasks(merger->options.threads, workers, work, &crew);
    announce(&crew, 0, 0, error);
    pthread_cond_destroy(&crew.turn_passed);
    pthread_mutex_destroy(&crew.lock);
    return crew.error;
}
