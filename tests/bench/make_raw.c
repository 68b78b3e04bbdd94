/* Writes the raw profiles of several runs of one imaginary position-independent program.
 *
 *     make_raw NAMES PREFIX RUNS SEED coverage|ir|bytes|mcdc|temporal
 *
 * A function's shape follows from its name, so programs that share names can be merged. */
#include "formats/instr/raw/raw.h"
#include "support/io/name_chunks.h"
#include "support/io/output.h"
#include "support/io/source.h"
#include "support/text/lines.h"

#include <stdio.h>

enum { NAMES_PER_OBJECT = 300, FUNCTION_SIZE = 208, SECTION_GAP = 1 << 26 };

struct function {
    uint64_t guid;
    uint32_t counters, bitmap_size, sites[PK_VALUE_KIND_COUNT];
    unsigned heat; /* the bits in a typical count; 0 if it never runs */
};

struct program {
    PK_ARRAY(struct function) functions;
    struct pk_sink names;
    struct pk_raw_layout layout;
    unsigned flags;
    bool with_bitmaps;
    uint64_t counter_total, bitmap_total, id, random, base;
};

static uint64_t draw(uint64_t *state, uint64_t bound) {
    *state = *state * 6364136223846793005 + 1442695040888963407;
    return pk_wide_product(*state ^ *state >> 29, bound).high;
}

static pk_error *add_function(struct program *program, struct pk_span name) {
    struct function function = {pk_md5_low(name)};
    uint64_t shape = function.guid;
    function.counters = 1 + (uint32_t)draw(&shape, UINT64_C(1) << draw(&shape, 7));
    function.heat = draw(&shape, 100) < 45 ? 1 + (unsigned)draw(&shape, 1 + draw(&shape, 30)) : 0;
    if (program->flags == PK_IR_LEVEL && draw(&shape, 100) < 15) {
        function.sites[PK_INDIRECT_CALL] = 1 + (uint32_t)draw(&shape, 3);
        function.sites[PK_MEMOP_SIZE] = (uint32_t)draw(&shape, 2);
    }
    if (program->with_bitmaps && draw(&shape, 100) < 30)
        function.bitmap_size = 1 + (uint32_t)draw(&shape, 4);
    program->counter_total += pk_raw_timestamp_counters(program->flags) + function.counters;
    program->bitmap_total += function.bitmap_size;
    PK_TRY_ALLOC(PK_ARRAY_PUSH(&program->functions, function));
    return NULL;
}

static pk_error *read_names(struct program *program, struct pk_span text) {
    struct pk_sink chunk = {0};
    pk_error *error = NULL;
    while (!error && text.size) {
        struct pk_span name = pk_split(&text, '\n');
        pk_put_span(&chunk, name);
        pk_put_char(&chunk, PK_NAME_SEPARATOR);
        error = add_function(program, name);
        if (!error && (!text.size || program->functions.count % NAMES_PER_OBJECT == 0)) {
            error = pk_name_chunk_write(pk_sink_bytes(&chunk), true, &program->names);
            chunk.used = 0;
        }
    }
    pk_sink_release(&chunk);
    return error;
}

static void put_header(const struct program *program, struct pk_sink *out) {
    uint64_t counter_bytes = program->counter_total * pk_raw_counter_size(program->flags);
    const uint64_t header[PK_RAW_HEADER_FIELDS] = {
        [PK_RAW_BINARY_IDS_SIZE] = 16,
        [PK_RAW_RECORD_COUNT] = program->functions.count,
        [PK_RAW_COUNTER_TOTAL] = program->counter_total,
        [PK_RAW_PAD_AFTER_COUNTERS] = pk_padding_to_8(counter_bytes),
        [PK_RAW_BITMAP_TOTAL] = program->bitmap_total,
        [PK_RAW_PAD_AFTER_BITMAP] = pk_padding_to_8(program->bitmap_total),
        [PK_RAW_NAMES_SIZE] = program->names.used,
        [PK_RAW_COUNTERS_DELTA] = -(uint64_t)SECTION_GAP,
        [PK_RAW_BITMAP_DELTA] = program->with_bitmaps ? SECTION_GAP : -program->base,
        [PK_RAW_NAMES_DELTA] = program->base,
        [PK_RAW_LAST_VALUE_KIND] = PK_VTABLE};
    pk_put_u64(out, PK_RAW_MAGIC_64);
    pk_put_u64(out, program->layout.version | (uint64_t)program->flags << PK_FLAGS_SHIFT);
    enum pk_raw_header_field fields[PK_RAW_HEADER_FIELDS];
    for (size_t i = 0, count = pk_raw_header_fields(program->layout.version, fields); i < count;
         i++)
        pk_put_u64(out, header[fields[i]]);
    pk_put_u64(out, sizeof program->id);
    pk_put_u64(out, program->id);
}

static void put_records(struct program *program, struct pk_sink *out) {
    const struct pk_raw_layout *layout = &program->layout;
    uint64_t counters = -(uint64_t)SECTION_GAP, bitmaps = SECTION_GAP;
    for (size_t i = 0; i < program->functions.count; i++) {
        const struct function *function = &program->functions.items[i];
        uint64_t count = pk_raw_timestamp_counters(program->flags) + function->counters;
        char record[PK_RAW_MAX_RECORD_SIZE] = {0};
        pk_raw_set(layout, record, PK_RAW_NAME_GUID, function->guid);
        pk_raw_set(layout, record, PK_RAW_HASH, function->guid * 31 >> 4);
        pk_raw_set(layout, record, PK_RAW_COUNTER_POINTER, counters - i * layout->record_size);
        pk_raw_set(layout, record, PK_RAW_COUNTER_COUNT, count);
        if (function->bitmap_size)
            pk_raw_set(layout, record, PK_RAW_BITMAP_POINTER, bitmaps - i * layout->record_size);
        pk_raw_set(layout, record, PK_RAW_BITMAP_SIZE, function->bitmap_size);
        if (program->flags & PK_IR_LEVEL)
            pk_raw_set(layout, record, PK_RAW_FUNCTION_ADDRESS, program->base + i * FUNCTION_SIZE);
        if (function->sites[PK_INDIRECT_CALL])
            pk_raw_set(layout, record, PK_RAW_VALUES_POINTER, program->base - i * 8);
        for (unsigned kind = 0; kind < PK_VALUE_KIND_COUNT; kind++)
            pk_raw_set(layout, record, PK_RAW_SITE_COUNTS + kind, function->sites[kind]);
        pk_put_bytes(out, record, layout->record_size);
        counters += count * pk_raw_counter_size(program->flags);
        bitmaps += function->bitmap_size;
    }
}

static void put_counters(struct program *program, struct pk_sink *out) {
    for (size_t i = 0; i < program->functions.count; i++) {
        const struct function *function = &program->functions.items[i];
        if (program->flags & PK_TEMPORAL)
            pk_put_u64(out, function->heat ? 1 + draw(&program->random, UINT32_MAX) : 0);
        for (size_t j = 0; j < function->counters; j++) {
            uint64_t count = draw(&program->random, UINT64_C(1) << function->heat);
            if (program->flags & PK_BYTE_COVERAGE)
                pk_put_u8(out, count ? 0 : 0xff);
            else
                pk_put_u64(out, j % 4 == 3 ? 0 : count);
        }
    }
    pk_put_repeated(out, 0, pk_padding_to_8(pk_sink_offset(out)));
    for (size_t i = 0; i < program->bitmap_total; i++)
        pk_put_u8(out, (uint8_t)(draw(&program->random, 400) ? 0 : 1U << i % 8));
    pk_put_repeated(out, 0, pk_padding_to_8(pk_sink_offset(out)));
}

/* A site has a few usual values, and a run sees most of them. */
static void put_values(struct program *program, const struct function *function,
                       struct pk_sink *out) {
    enum { MOST_SITES = 4, MOST_VALUES = 6 };
    struct pk_value values[MOST_SITES][MOST_VALUES];
    struct pk_site sites[MOST_SITES] = {0};
    struct pk_record_data data = {.sites = sites};
    memcpy(data.site_counts, function->sites, sizeof function->sites);
    uint64_t shape = ~function->guid;
    for (size_t i = 0; i < pk_site_total(&data); i++) {
        sites[i].values = values[i];
        uint64_t first = draw(&shape, program->functions.count);
        for (size_t j = function->heat ? 1 + draw(&shape, MOST_VALUES) : 0; j; j--) {
            uint64_t callee =
                program->base + (first + j) % program->functions.count * FUNCTION_SIZE;
            if (draw(&program->random, 5))
                values[i][sites[i].count++] =
                    (struct pk_value){i < function->sites[PK_INDIRECT_CALL] ? callee : j,
                                      1 + draw(&program->random, UINT64_C(1) << function->heat)};
        }
    }
    pk_value_data_write(&data, UINT64_MAX, NULL, NULL, out);
}

static pk_error *put_run(struct pk_sink *out, void *arg) {
    struct program *program = arg;
    program->base = 0x550000000000 + (draw(&program->random, 1 << 28) << 12);
    put_header(program, out);
    put_records(program, out);
    put_counters(program, out);
    pk_put_span(out, pk_sink_bytes(&program->names));
    pk_put_repeated(out, 0, pk_padding_to_8(program->names.used));
    for (size_t i = 0; i < program->functions.count; i++)
        if (program->functions.items[i].sites[PK_INDIRECT_CALL])
            put_values(program, &program->functions.items[i], out);
    return NULL;
}

static pk_error *write_runs(struct program *program, char **argv) {
    struct pk_source names = {0};
    PK_TRY(pk_source_open(&names, argv[1]));
    program->id = pk_md5_low(names.bytes);
    PK_TRY(pk_source_finish(&names, read_names(program, names.bytes)));
    for (long run = 0, runs = strtol(argv[3], NULL, 10); run < runs; run++) {
        char path[4096];
        snprintf(path, sizeof path, "%s%06ld.profraw", argv[2], run);
        PK_TRY(pk_output_write(path, put_run, program));
    }
    return NULL;
}

int main(int argc, char **argv) {
    if (argc != 6) {
        fputs("usage: make_raw NAMES PREFIX RUNS SEED coverage|ir|bytes|mcdc|temporal\n", stderr);
        return 2;
    }
    const char *mode = argv[5];
    struct program program = {.layout = pk_raw_layout_of(10, 8, PK_LITTLE_ENDIAN),
                              .with_bitmaps = strcmp(mode, "mcdc") == 0,
                              .random = strtoull(argv[4], NULL, 10)};
    program.flags = strcmp(mode, "ir") == 0         ? PK_IR_LEVEL
                    : strcmp(mode, "bytes") == 0    ? PK_BYTE_COVERAGE
                    : strcmp(mode, "temporal") == 0 ? PK_IR_LEVEL | PK_TEMPORAL
                                                    : 0;
    pk_error *error = write_runs(&program, argv);
    if (error)
        fprintf(stderr, "make_raw: %s\n", pk_error_message(error));
    pk_error_free(error);
    PK_ARRAY_FREE(&program.functions);
    pk_sink_release(&program.names);
    return error != NULL;
}
