#include "support/io/output.h"

#include "support/io/compress.h"

struct output {
    bool compress;
    pk_output_writer *produce;
    void *arg;
    struct pk_zstd_stream *zstd;
    struct pk_sink file;
};

static pk_error *drain_to_zstd(void *arg, struct pk_span bytes) {
    struct output *output = arg;
    return pk_zstd_compress(&output->zstd, bytes, false, &output->file);
}

static pk_error *fill(struct pk_output_file *file, void *arg) {
    struct output *output = arg;
    output->file = (struct pk_sink){
        .drain = pk_output_file_write, .expect = pk_output_file_expect, .drain_arg = file};
    struct pk_sink plain = {.drain = drain_to_zstd, .drain_arg = output};
    pk_error *error = output->produce(output->compress ? &plain : &output->file, output->arg);
    if (!error && output->compress)
        error = pk_sink_finish(&plain);
    if (!error && output->compress)
        error = pk_zstd_compress(&output->zstd, pk_span_of(""), true, &output->file);
    if (!error && output->compress)
        pk_zstd_pad(pk_sink_offset(&plain), &output->file);
    if (!error)
        error = pk_sink_finish(&output->file);
    pk_zstd_stream_free(output->zstd);
    pk_sink_release(&plain);
    pk_sink_release(&output->file);
    return error;
}

pk_error *pk_output_write(const char *path, pk_output_writer *produce, void *arg) {
    struct output output = {pk_span_ends_with(pk_span_of(path), ".zst"), produce, arg};
    return pk_output_file_make(path, fill, &output);
}
