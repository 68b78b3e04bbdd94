/* Temporal traces are a uniform sample of all the runs that were merged. */
#include "model/counters/counters.h"

/* SplitMix64, seeded by the stream sizes: repeatable on every platform. */
static uint64_t draw_below(uint64_t *state, uint64_t bound) {
    uint64_t mixed = *state += 0x9e3779b97f4a7c15;
    mixed = (mixed ^ mixed >> 30) * 0xbf58476d1ce4e5b9;
    mixed = (mixed ^ mixed >> 27) * 0x94d049bb133111eb;
    return pk_wide_product(mixed ^ mixed >> 31, bound).high;
}

/* How many of `room` places go to the new traces, drawn from both streams without replacement. */
static size_t places_for_new_traces(uint64_t *state, uint64_t old_stream, uint64_t new_stream,
                                    size_t room) {
    size_t won = 0;
    for (size_t place = 0; place < room; place++) {
        bool is_new = draw_below(state, pk_saturating_add(old_stream, new_stream)) < new_stream;
        won += is_new;
        new_stream -= is_new;
        old_stream -= !is_new;
    }
    return won;
}

static pk_error *append(struct pk_counters *counters, struct pk_trace trace, uint64_t max_length) {
    trace.length = max_length ? (size_t)PK_MIN(trace.length, max_length) : trace.length;
    uint64_t *guids = pk_allocate(trace.length, sizeof *guids);
    if (!guids || !PK_ARRAY_RESERVE(&counters->traces, 1)) {
        free(guids);
        return pk_error_no_memory();
    }
    trace.guids = memcpy(guids, trace.guids, trace.length * sizeof *guids);
    counters->traces.items[counters->traces.count++] = trace;
    return NULL;
}

pk_error *pk_counters_add_traces(struct pk_counters *counters, const struct pk_trace *traces,
                                 size_t count, uint64_t stream_size,
                                 const struct pk_merge_step *step) {
    size_t offered = 0, held = counters->traces.count;
    for (size_t i = 0; i < count; i++)
        offered += traces[i].length > 0;
    if (!offered)
        return NULL;
    uint64_t old_stream = PK_MAX(counters->trace_stream_size, held);
    uint64_t new_stream = PK_MAX(stream_size, offered), state = old_stream * 31 + new_stream;
    size_t wanted = offered;
    if (step->max_traces && held + offered > step->max_traces) {
        size_t room = (size_t)step->max_traces;
        wanted = places_for_new_traces(&state, old_stream, new_stream, room);
        wanted = PK_MIN(PK_MAX(wanted, room - PK_MIN(held, room)), offered);
        while (counters->traces.count + wanted > room) {
            size_t evicted = (size_t)draw_below(&state, counters->traces.count);
            free(counters->traces.items[evicted].guids);
            counters->traces.items[evicted] = counters->traces.items[--counters->traces.count];
        }
    }
    counters->trace_stream_size = pk_saturating_add(old_stream, new_stream);
    for (size_t i = 0; i < count && wanted; i++)
        if (traces[i].length && draw_below(&state, offered--) < wanted) {
            PK_TRY(append(counters, traces[i], step->trace_length));
            wanted--;
        }
    return NULL;
}

pk_error *pk_counters_offer_trace(struct pk_counters *counters, const struct pk_trace *trace,
                                  const struct pk_merge_step *step) {
    return pk_counters_add_traces(counters, trace, 1, 1, step);
}

void pk_counters_drop_traces(struct pk_counters *counters) {
    for (size_t i = 0; i < counters->traces.count; i++)
        free(counters->traces.items[i].guids);
    PK_ARRAY_FREE(&counters->traces);
    counters->trace_stream_size = 0;
}
