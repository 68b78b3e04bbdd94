#include "support/io/source.h"

#include "support/io/compress.h"
#include "support/io/foreign.h"
#include "support/os/guard.h"
#include "support/os/lock.h"
#include "support/os/mapping.h"

/* Below these sizes, copying costs less than mapping: into fresh memory, and into the buffer of a
 * source that goes from file to file. */
enum { MAP_FROM = 512 << 10, MAP_FURTHER_FROM = 8 << 20, PIPE_STEP = 64 << 10 };

/* A sanitizer sees a read past the input only if the buffer ends there too. */
static void expose(struct pk_source *source) {
#ifdef PK_SANITIZED
    struct pk_sink *buffer = &source->buffer;
    char *exact = buffer->used ? pk_reallocate(buffer->data, buffer->used, 1) : NULL;
    if (exact) {
        buffer->data = exact;
        buffer->capacity = buffer->used;
    }
#endif
    source->bytes = pk_sink_bytes(&source->buffer);
}

/* `size` is that of a regular file, else 0. Knowing it saves the read that finds the end. */
static pk_error *read_all(struct pk_source *source, int fd, size_t size) {
    struct pk_sink *buffer = &source->buffer;
    buffer->used = 0;
    do {
        if (!pk_sink_make_room(buffer, size ? size - buffer->used : PIPE_STEP))
            return pk_sink_finish(buffer);
        size_t got = 0;
        PK_TRY(
            pk_file_read(fd, buffer->data + buffer->used, buffer->capacity - buffer->used, &got));
        if (!got)
            break;
        buffer->used += got;
    } while (!size || buffer->used < size);
    expose(source);
    return NULL;
}

static pk_error *check_unchanged(const struct pk_source *source, struct pk_file_status now) {
    if (!pk_file_changed(source->status, now))
        return NULL;
    return pk_error_advise(pk_error_new(PK_ERROR_TRUNCATED, "the file %s while it was being read",
                                        now.size < source->status.size ? "shrank" : "changed"),
                           "wait until its writer has finished");
}

static pk_error *unwrap(struct pk_source *source) {
    source->stored_size = source->bytes.size;
    if (!pk_is_zstd(source->bytes))
        return NULL;
    struct pk_sink plain = {0};
    pk_error *error = pk_source_verdict(source, pk_zstd_decompress(source->bytes, &plain));
    pk_source_release(source);
    if (error)
        pk_sink_release(&plain);
    source->buffer = plain;
    expose(source);
    return error;
}

/* `is_read` says that the buffer already holds the whole file. */
static pk_error *load(struct pk_source *source, int fd, bool is_read, size_t map_from) {
    size_t size = (size_t)source->status.size;
    if (!source->may_be_replaced)
        PK_TRY(pk_guard_note_read(source->status));
    if (is_read) {
        source->buffer.used = size;
        expose(source);
        return NULL;
    }
    if (size >= map_from && (source->mapping = pk_mapping_open(fd, size, &source->bytes)))
        return NULL;
    PK_TRY(read_all(source, fd, size));
    return check_unchanged(source, pk_file_status(fd));
}

pk_error *pk_source_open(struct pk_source *source, const char *path) {
    bool standard = strcmp(path, "-") == 0;
    struct pk_file_status status = source->status;
    bool is_reused = status.type;
    source->path = standard ? "<stdin>" : path;
    source->status = (struct pk_file_status){0};
    int fd;
    PK_TRY(pk_error_in_file(pk_file_open(path, &fd), source->path));
    bool is_read =
        !standard && pk_read_if_at_rest(fd, source->buffer.data, source->buffer.capacity, &status);
    if (!standard && !is_read)
        pk_wait_for_writer(fd, path);
    source->status = is_read ? status : pk_file_status(fd);
    pk_error *error = load(source, fd, is_read,
                           standard    ? SIZE_MAX
                           : is_reused ? MAP_FURTHER_FROM
                                       : MAP_FROM);
    if (!source->mapping)
        pk_file_close(fd);
    return error ? pk_source_finish(source, error) : unwrap(source);
}

pk_error *pk_source_open_memory(struct pk_source *source, struct pk_span bytes, const char *path) {
    source->path = path;
    source->bytes = bytes.size ? bytes : pk_span_of("");
    return unwrap(source);
}

pk_error *pk_source_open_text(struct pk_source *source, const char *path) {
    PK_TRY(pk_source_open(source, path));
    pk_error *error = pk_refuse_foreign(source->bytes);
    return error ? pk_source_finish(source, error) : NULL;
}

pk_error *pk_source_verdict(const struct pk_source *source, pk_error *outcome) {
    pk_error *change =
        source->mapping ? check_unchanged(source, pk_mapping_status(source->mapping)) : NULL;
    if (change) {
        pk_error_free(outcome);
        outcome = change;
    }
    return pk_error_in_file(outcome, source->path);
}

void pk_source_close(struct pk_source *source) {
    if (source->mapping)
        pk_mapping_close(source->mapping);
    source->mapping = NULL;
    source->bytes = (struct pk_span){0};
}

void pk_source_release(struct pk_source *source) {
    pk_source_close(source);
    pk_sink_release(&source->buffer);
}
