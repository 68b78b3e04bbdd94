#include "support/pipeline.h"

#include "support/os/parallel.h"

#include <pthread.h>

struct pk_pipeline {
    pk_piece_maker *make;
    pk_piece_user *use;
    void *arg;
    pthread_mutex_t lock;
    pthread_cond_t made, freed;
    size_t end; /* lowered when the user returns */
    size_t started, taken;
    uint32_t free_slots, ready_slots;  /* a bit for each */
    size_t slot_of[PK_PIPELINE_SLOTS]; /* by piece, modulo the number of slots */
};

/* The lock is held. It takes the lowest free slot, so that few slots need memory. */
static bool make_next(struct pk_pipeline *pipeline) {
    if (pipeline->started >= pipeline->end || !pipeline->free_slots)
        return false;
    size_t piece = pipeline->started++, slot = (size_t)__builtin_ctz(pipeline->free_slots);
    pipeline->free_slots &= ~(UINT32_C(1) << slot);
    pipeline->slot_of[piece % PK_PIPELINE_SLOTS] = slot;
    pthread_mutex_unlock(&pipeline->lock);
    pipeline->make(pipeline->arg, piece, slot);
    pthread_mutex_lock(&pipeline->lock);
    pipeline->ready_slots |= UINT32_C(1) << slot;
    pthread_cond_signal(&pipeline->made);
    return true;
}

static uint32_t slot_bit(const struct pk_pipeline *pipeline, size_t piece) {
    return UINT32_C(1) << pipeline->slot_of[piece % PK_PIPELINE_SLOTS];
}

size_t pk_pipeline_take(struct pk_pipeline *pipeline) {
    pthread_mutex_lock(&pipeline->lock);
    size_t piece = pipeline->taken++;
    if (piece) {
        pipeline->ready_slots &= ~slot_bit(pipeline, piece - 1);
        pipeline->free_slots |= slot_bit(pipeline, piece - 1);
        pthread_cond_signal(&pipeline->freed);
    }
    while (piece >= pipeline->started || !(pipeline->ready_slots & slot_bit(pipeline, piece)))
        if (!make_next(pipeline))
            pthread_cond_wait(&pipeline->made, &pipeline->lock);
    size_t slot = pipeline->slot_of[piece % PK_PIPELINE_SLOTS];
    pthread_mutex_unlock(&pipeline->lock);
    return slot;
}

/* Task 0 starts first, so a maker never waits for a user that has no thread. */
static pk_error *run_member(void *arg, size_t task) {
    struct pk_pipeline *pipeline = arg;
    pk_error *error = task ? NULL : pipeline->use(pipeline->arg, pipeline);
    pthread_mutex_lock(&pipeline->lock);
    if (!task)
        pipeline->end = 0;
    while (pipeline->started < pipeline->end)
        if (!make_next(pipeline))
            pthread_cond_wait(&pipeline->freed, &pipeline->lock);
    pthread_cond_broadcast(&pipeline->freed);
    pthread_mutex_unlock(&pipeline->lock);
    return error;
}

pk_error *pk_pipeline_run(unsigned threads, size_t count, pk_piece_maker *make, pk_piece_user *use,
                          void *arg) {
    struct pk_pipeline pipeline = {.make = make,
                                   .use = use,
                                   .arg = arg,
                                   .lock = PTHREAD_MUTEX_INITIALIZER,
                                   .made = PTHREAD_COND_INITIALIZER,
                                   .freed = PTHREAD_COND_INITIALIZER,
                                   .end = count,
                                   .free_slots = (UINT32_C(1) << PK_PIPELINE_SLOTS) - 1};
    size_t members = count < 2 ? 1 : PK_MIN(pk_thread_count(threads), PK_PIPELINE_SLOTS);
    pk_error *error = pk_parallel_tasks(threads, members, run_member, &pipeline);
    pthread_cond_destroy(&pipeline.made);
    pthread_cond_destroy(&pipeline.freed);
    pthread_mutex_destroy(&pipeline.lock);
    return error;
}
