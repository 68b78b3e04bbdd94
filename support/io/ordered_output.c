#include "support/io/ordered_output.h"

#include "support/os/parallel.h"
#include "support/pipeline.h"

struct ranges {
    struct pk_sink *out;
    size_t count, grain;
    pk_range_renderer *render;
    void *arg;
    struct pk_sink buffers[PK_PIPELINE_SLOTS];
};

/* It works on a copy of the sink, since neighbours in the array share cache lines. */
static void render_range(void *arg, size_t range, size_t slot) {
    struct ranges *ranges = arg;
    struct pk_sink buffer = ranges->buffers[slot];
    size_t begin = range * ranges->grain;
    buffer.used = 0;
    ranges->render(&buffer, begin, PK_MIN(begin + ranges->grain, ranges->count), ranges->arg);
    ranges->buffers[slot] = buffer;
}

static pk_error *write_ranges(void *arg, struct pk_pipeline *pipeline) {
    struct ranges *ranges = arg;
    for (size_t begin = 0; begin < ranges->count && !ranges->out->error; begin += ranges->grain) {
        struct pk_sink *buffer = &ranges->buffers[pk_pipeline_take(pipeline)];
        pk_sink_fail(ranges->out, pk_sink_finish(buffer));
        pk_put_span(ranges->out, pk_sink_bytes(buffer));
    }
    return NULL;
}

void pk_put_in_parallel(struct pk_sink *out, unsigned threads, size_t count, size_t grain,
                        pk_range_renderer *render, void *arg) {
    if (count < 4 * grain || pk_thread_count(threads) == 1) {
        render(out, 0, count, arg);
        return;
    }
    struct ranges ranges = {out, count, grain, render, arg};
    for (size_t i = 0; i < PK_PIPELINE_SLOTS; i++)
        ranges.buffers[i].order = out->order;
    pk_sink_fail(out, pk_pipeline_run(threads, (count + grain - 1) / grain, render_range,
                                      write_ranges, &ranges));
    for (size_t i = 0; i < PK_PIPELINE_SLOTS; i++)
        pk_sink_release(&ranges.buffers[i]);
}
