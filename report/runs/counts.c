#include "report/runs/counts.h"

bool pk_vector_sum_reserve(struct pk_vector_sum *sum, size_t count) {
    size_t chunks = count / PK_LANES + 1, old = sum->reached.count;
    if (chunks <= old)
        return true;
    if (!PK_ARRAY_RESERVE(&sum->counts, (chunks - old) * PK_LANES) ||
        !PK_ARRAY_RESERVE(&sum->reached, chunks - old) || !PK_ARRAY_RESERVE(&sum->used, chunks))
        return false;
    memset(sum->counts.items + old * PK_LANES, 0, (chunks - old) * PK_LANES * sizeof(double));
    memset(sum->reached.items + old, 0, chunks - old);
    sum->counts.count = chunks * PK_LANES;
    sum->reached.count = chunks;
    return true;
}

pk_error *pk_vector_sum_take(struct pk_vector_sum *sum, struct pk_run_counts *run) {
    free(run->chunks);
    run->sum = 0;
    run->chunk_count = 0;
    PK_TRY_ALLOC(run->chunks = pk_allocate(sum->used.count, sizeof *run->chunks));
    for (; run->chunk_count < sum->used.count; run->chunk_count++) {
        struct pk_chunk *chunk = &run->chunks[run->chunk_count];
        chunk->id = sum->used.items[run->chunk_count];
        chunk->reached = sum->reached.items[chunk->id];
        sum->reached.items[chunk->id] = 0;
        double *counts = sum->counts.items + (size_t)chunk->id * PK_LANES;
        PK_EACH_LANE (lane) {
            run->sum += chunk->counts[lane] = (float)counts[lane];
            counts[lane] = 0;
        }
    }
    sum->used.count = 0;
    return NULL;
}

void pk_vector_sum_release(struct pk_vector_sum *sum) {
    PK_ARRAY_FREE(&sum->counts);
    PK_ARRAY_FREE(&sum->reached);
    PK_ARRAY_FREE(&sum->used);
}

void pk_training_release(struct pk_training *training) {
    for (size_t i = 0; i < training->run_count; i++)
        free(training->runs[i].chunks);
    free(training->runs);
    pk_input_groups_release(&training->groups);
    PK_ARRAY_FREE(&training->functions);
    *training = (struct pk_training){0};
}
