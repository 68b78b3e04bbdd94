#include "support/io/ordered_output.h"

#include "support/os/parallel.h"

#include <pthread.h>

/* A worker whose range is early parks it and goes on; whoever has the next range writes all that
 * are ready. So nobody waits unless every buffer is full. */
enum { BUFFERS = 16 };

struct relay {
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

static void write_ready(struct relay *relay) {
    relay->writing = true;
    while (relay->ready[relay->written % BUFFERS]) {
        struct pk_sink *buffer = &relay->buffers[relay->written % BUFFERS];
        pthread_mutex_unlock(&relay->lock);
        pk_sink_fail(relay->out, pk_sink_finish(buffer));
        pk_put_span(relay->out, pk_sink_bytes(buffer));
        pthread_mutex_lock(&relay->lock);
        relay->failed = relay->out->error != NULL;
        relay->ready[relay->written++ % BUFFERS] = false;
        pthread_cond_broadcast(&relay->freed);
    }
    relay->writing = false;
}

static pk_error *render_range(void *arg, size_t range) {
    struct relay *relay = arg;
    pthread_mutex_lock(&relay->lock);
    while (range >= relay->written + BUFFERS)
        pthread_cond_wait(&relay->freed, &relay->lock);
    bool failed = relay->failed;
    struct pk_sink buffer = relay->buffers[range % BUFFERS];
    pthread_mutex_unlock(&relay->lock);
    size_t begin = range * relay->grain;
    buffer.used = 0;
    if (!failed)
        relay->render(&buffer, begin, PK_MIN(begin + relay->grain, relay->count), relay->arg);
    pthread_mutex_lock(&relay->lock);
    relay->buffers[range % BUFFERS] = buffer;
    relay->ready[range % BUFFERS] = true;
    if (!relay->writing)
        write_ready(relay);
    pthread_mutex_unlock(&relay->lock);
    return NULL;
}

void pk_put_in_parallel(struct pk_sink *out, unsigned threads, size_t count, size_t grain,
                        pk_range_renderer *render, void *arg) {
    if (count < 4 * grain || pk_thread_count(threads) == 1) {
        render(out, 0, count, arg);
        return;
    }
    struct relay relay = {
        out, count, grain, render, arg, PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER};
    for (size_t i = 0; i < BUFFERS; i++)
        relay.buffers[i].order = out->order;
    pk_parallel_tasks(threads, (count + grain - 1) / grain, render_range, &relay);
    for (size_t i = 0; i < BUFFERS; i++)
        pk_sink_release(&relay.buffers[i]);
    pthread_cond_destroy(&relay.freed);
    pthread_mutex_destroy(&relay.lock);
}
