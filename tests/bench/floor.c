/* What no merge of raw files can leave out, as a floor for its time: floor LIST RESULT OUT
 * On every core, it checks the listed files, inflates and hashes their names and reads their
 * counters. Then it replaces OUT with a copy of RESULT. It builds no profile. */
#include "convert/merge_queue.h"
#include "formats/instr/raw.h"
#include "support/output.h"
#include "support/parallel.h"

#include <stdio.h>

static pk_error *plan_frame(struct pk_span bytes) {
    struct pk_cursor in = pk_cursor_over(bytes, PK_LITTLE_ENDIAN);
    struct pk_raw_run run = {0};
    PK_TRY(pk_raw_frame_take(&in, &run.frame));
    PK_TRY(pk_raw_plan_new(&run.frame, &(struct pk_read_options){0}, false, &run.plan));
    pk_error *error = pk_raw_run_bound(&run, &(uint64_t){0});
    pk_raw_plan_free(run.plan);
    return error;
}

static pk_error *visit(void *arg, size_t index) {
    const struct pk_merge_queue *queue = arg;
    struct pk_source source = {0};
    PK_TRY(pk_source_open(&source, queue->inputs.items[index].path));
    return pk_source_finish(&source, plan_frame(source.bytes));
}

static pk_error *copy(struct pk_sink *out, void *path) {
    struct pk_source source = {0};
    PK_TRY(pk_source_open(&source, path));
    pk_put_span(out, source.bytes);
    return pk_source_finish(&source, NULL);
}

int main(int argc, char **argv) {
    if (argc != 4) {
        fputs("usage: floor LIST RESULT OUT\n", stderr);
        return 2;
    }
    struct pk_merge_queue queue = {0};
    pk_error *error = pk_queue_add_list(&queue, argv[1]);
    if (!error)
        error = pk_parallel_tasks(0, queue.inputs.count, visit, &queue);
    if (!error)
        error = pk_output_write(argv[3], copy, argv[2]);
    if (error)
        fprintf(stderr, "floor: %s\n", pk_error_message(error));
    pk_error_free(error);
    pk_queue_release(&queue);
    return error != NULL;
}
