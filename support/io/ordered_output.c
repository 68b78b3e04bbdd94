#include "support/io/ordered_output.h"

#include "support/os/parallel.h"

#include <pthread.h>

/* A worker whose range is early parks it and goes on; whoever has the next range writes all that
 * are ready. So nobody waits unless every buffer is full. */
enum { BUFFERS = 16 };

struct ring {
    struct pk_sink *out;
    size_t count, grain;
    pk_range_renderer *render;
    void *arg;
    pthread_mutex_t lock;
    pthread_cond_t freed;
    size_t written; /* ranges */
    bool writing, failed;
    bool ready[BUFFERS];
    struct pk_sink buffers[BUFFERS];
};

static void write_ready(struct ring *ring) {
    ring->writing = true;
    while (ring->ready[ring->written % BUFFERS]) {
        struct pk_sink *buffer = &ring->buffers[ring->written % BUFFERS];
        pthread_mutex_unlock(&ring->lock);
        pk_sink_fail(ring->out, pk_sink_finish(buffer));
        pk_put_span(ring->out, pk_sink_bytes(buffer));
        pthread_mutex_lock(&ring->lock);
        ring->failed = ring->out->error != NULL;
        ring->ready[ring->written++ % BUFFERS] = false;
        pthread_cond_broadcast(&ring->freed);
    }
    ring->writing = false;
}

static pk_error *render_range(void *arg, size_t range) {
    struct ring *ring = arg;
    pthread_mutex_lock(&ring->lock);
    while (range >= ring->written + BUFFERS)
        pthread_cond_wait(&ring->freed, &ring->lock);
    bool failed = ring->failed;
    struct pk_sink buffer = ring->buffers[range % BUFFERS];
    pthread_mutex_unlock(&ring->lock);
    size_t begin = range * ring->grain;
    buffer.used = 0;
    if (!failed)
        ring->render(&buffer, begin, PK_MIN(begin + ring->grain, ring->count), ring->arg);
    pthread_mutex_lock(&ring->lock);
    ring->buffers[range % BUFFERS] = buffer;
    ring->ready[range % BUFFERS] = true;
    if (!ring->writing)
        write_ready(ring);
    pthread_mutex_unlock(&ring->lock);
    return NULL;
}

void pk_put_in_parallel(struct pk_sink *out, unsigned threads, size_t count, size_t grain,
                        pk_range_renderer *render, void *arg) {
    if (count < 4 * grain || pk_thread_count(threads) == 1) {
        render(out, 0, count, arg);
        return;
    }
    struct ring ring = {
        out, count, grain, render, arg, PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER};
    for (size_t i = 0; i < BUFFERS; i++)
        ring.buffers[i].order = out->order;
    pk_parallel_tasks(threads, (count + grain - 1) / grain, render_range, &ring);
    for (size_t i = 0; i < BUFFERS; i++)
        pk_sink_release(&ring.buffers[i]);
    pthread_cond_destroy(&ring.freed);
    pthread_mutex_destroy(&ring.lock);
}
