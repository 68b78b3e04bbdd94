#include "object/inventory.h"

#include "support/os/parallel.h"
#include <stdatomic.h>

/* Files repeat each other's names. Merging them in batches keeps few copies in memory. */
enum { BATCH = 64, OPEN_PROGRAMS = 32 };

struct batch {
    struct pk_inventory_file *files;
    unsigned kinds;
    const struct pk_wanted *wanted; /* NULL in the first reading */
    struct pk_code codes[BATCH];
    atomic_size_t covered_programs;
};

struct file_reader {
    struct pk_inventory_file *file;
    struct pk_code *code;
    const struct batch *batch;
};

static pk_error *read_object(struct pk_object *object, void *arg) {
    const struct file_reader *reader = arg;
    struct pk_inventory_file *file = reader->file;
    if (!file->format)
        file->format = object->format->name;
    file->is_archive |=
        object->bytes.data != file->source.bytes.data && object->type == PK_OBJECT_RELOCATABLE;
    return pk_code_add_object(reader->code, object, reader->batch->kinds);
}

static pk_error *read_file(void *arg, size_t index) {
    struct batch *batch = arg;
    struct pk_inventory_file *file = &batch->files[index];
    struct pk_code *code = &batch->codes[index];
    pk_error *error = pk_source_open(&file->source, file->listed->path);
    if (!error && pk_holds_objects(file->source.bytes)) {
        file->state = file->listed->passed_over ? PK_CODE_PASSED_OVER : PK_CODE_READ;
        if (file->state == PK_CODE_READ)
            error = pk_each_object(&file->source, read_object,
                                   &(struct file_reader){file, code, batch});
        error = pk_source_verdict(&file->source, error);
    }
    if (error && pk_error_details(error)->fault != PK_FAULT_MIXED_RAW_LAYOUT) {
        if (file->listed->is_named || pk_error_code_of(error) == PK_ERROR_NO_MEMORY)
            return error;
        /* A broken zstd file is hardly code, but a file that cannot be opened may be. */
        if (!file->listed->passed_over && (file->state || pk_error_details(error)->system_errno))
            file->state = PK_CODE_UNREAD;
        pk_code_release(code);
    }
    file->fault = error;
    file->is_linked = code->is_linked;
    file->is_stripped = code->is_stripped;
    bool is_read_again = code->has_address_map || (code->has_coverage_map && code->is_linked &&
                                                   batch->covered_programs++ < OPEN_PROGRAMS);
    if (!is_read_again && !file->listed->is_named)
        pk_source_release(&file->source);
    return NULL;
}

static pk_error *search_object(struct pk_object *object, void *arg) {
    const struct file_reader *reader = arg;
    return pk_code_add_described(reader->code, object, reader->batch->wanted);
}

static pk_error *search_file(void *arg, size_t index) {
    struct batch *batch = arg;
    struct pk_inventory_file *file = &batch->files[index];
    struct pk_listed_file listed = pk_listed_again(file);
    if (file->state != PK_CODE_READ)
        return NULL;
    return pk_each_listed_object(&listed, search_object,
                                 &(struct file_reader){file, &batch->codes[index], batch});
}

static struct pk_range next_range(const struct pk_program_records *sum,
                                  const struct pk_program_records *more) {
    return (struct pk_range){sum->list.count, sum->list.count + more->list.count};
}

static pk_error *read_batch(struct batch *batch, size_t count, unsigned threads,
                            struct pk_code *sum) {
    pk_error *error =
        pk_parallel_tasks(threads, count, batch->wanted ? search_file : read_file, batch);
    for (size_t i = 0; i < count; i++) {
        struct pk_code *code = &batch->codes[i];
        if (!batch->wanted) {
            batch->files[i].instrumented = next_range(&sum->instrumented, &code->instrumented);
            batch->files[i].probed = next_range(&sum->probed, &code->probed);
            batch->files[i].defined = next_range(&sum->defined, &code->defined);
        }
        if (!error)
            error = pk_code_take(sum, code);
        pk_code_release(code);
    }
    return error;
}

static pk_error *read_all(struct pk_inventory *inventory, unsigned kinds,
                          const struct pk_wanted *wanted, unsigned threads, struct pk_code *code) {
    struct batch *batch = pk_allocate_zeroed(1, sizeof *batch);
    PK_TRY_ALLOC(batch);
    batch->kinds = kinds;
    batch->wanted = wanted;
    pk_error *error = NULL;
    for (size_t first = 0; !error && first < inventory->files.count; first += BATCH) {
        batch->files = inventory->files.items + first;
        error = read_batch(batch, PK_MIN(inventory->files.count - first, BATCH), threads, code);
    }
    free(batch);
    return error;
}

pk_error *pk_inventory_read(struct pk_inventory *inventory, const struct pk_build_files *files,
                            unsigned kinds, unsigned threads, struct pk_code *code) {
    for (size_t i = 0; i < files->list.count; i++)
        PK_TRY_ALLOC(
            PK_ARRAY_PUSH(&inventory->files, (struct pk_inventory_file){&files->list.items[i]}));
    return read_all(inventory, kinds, NULL, threads, code);
}

pk_error *pk_inventory_find_described(struct pk_inventory *inventory,
                                      const struct pk_wanted *wanted, unsigned threads,
                                      struct pk_code *code) {
    return read_all(inventory, 0, wanted, threads, code);
}

void pk_inventory_release(struct pk_inventory *inventory) {
    for (size_t i = 0; i < inventory->files.count; i++) {
        pk_error_free(inventory->files.items[i].fault);
        pk_source_release(&inventory->files.items[i].source);
    }
    PK_ARRAY_FREE(&inventory->files);
}
