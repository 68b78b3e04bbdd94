/* What no merge can leave out, as a floor for its time: floor LIST RESULT OUT
 * On every core, it reads each listed file once. Of raw files, it plans the first and those of
 * other programs. Then it replaces OUT with a copy of RESULT. It builds no profile. */
#include "convert/merge/queue.h"
#include "formats/instr/raw/raw.h"
#include "support/io/output.h"
#include "support/os/parallel.h"
#include <profkit/io.h>

#include <stdio.h>

struct job {
    struct pk_merge_queue queue;
    uint64_t first_signature;
    struct pk_raw_planning planning;
};

static pk_error *plan_if_new(struct job *job, struct pk_span bytes, bool is_first) {
    struct pk_cursor in = pk_cursor_over(bytes, PK_LITTLE_ENDIAN);
    struct pk_raw_frame frame;
    struct pk_raw_plan *plan = NULL;
    PK_TRY(pk_raw_frame_take(&in, &frame));
    if (is_first)
        job->first_signature = pk_raw_frame_signature(&frame);
    if (is_first || pk_raw_frame_signature(&frame) != job->first_signature)
        PK_TRY(pk_raw_plan_new(&frame, &(struct pk_read_options){0}, &job->planning, false, &plan));
    pk_raw_plan_free(plan);
    return NULL;
}

static pk_error *take_in(struct job *job, struct pk_span bytes, bool is_first) {
    if (pk_raw_starts_frame(bytes))
        PK_TRY(plan_if_new(job, bytes, is_first));
    volatile uint64_t digest = pk_hash_bytes(bytes);
    (void)digest;
    return NULL;
}

static pk_error *visit(struct job *job, size_t index) {
    struct pk_source source = {0};
    PK_TRY(pk_source_open(&source, job->queue.inputs.items[index].path));
    return pk_source_finish(&source, take_in(job, source.bytes, index == 0));
}

static pk_error *visit_further(void *job, size_t index) {
    return visit(job, index + 1);
}

static pk_error *copy(struct pk_sink *out, void *path) {
    struct pk_source source = {0};
    PK_TRY(pk_source_open(&source, path));
    pk_sink_expect(out, source.bytes.size);
    pk_put_span(out, source.bytes);
    return pk_source_finish(&source, NULL);
}

int main(int argc, char **argv) {
    if (argc != 4) {
        fputs("usage: floor LIST RESULT OUT\n", stderr);
        return 2;
    }
    struct job job = {.planning = PK_RAW_PLANNING_START};
    pk_map_large_inputs(true);
    pk_error *error = pk_queue_add_list(&job.queue, argv[1]);
    if (!error && job.queue.inputs.count && !(error = visit(&job, 0)))
        error = pk_parallel_tasks(0, job.queue.inputs.count - 1, visit_further, &job);
    if (!error)
        error = pk_output_write(argv[3], copy, argv[2]);
    if (error)
        fprintf(stderr, "floor: %s\n", pk_error_message(error));
    pk_error_free(error);
    pk_queue_release(&job.queue);
    pk_raw_planning_release(&job.planning);
    return error != NULL;
}
