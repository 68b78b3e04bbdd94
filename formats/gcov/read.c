/* Reading a .gcda, or a stream of them. */
#include "formats/gcov/file.h"
#include "formats/gcov/gcov.h"
#include "model/gcov/sites.h"
#include "model/gcov/summaries.h"
#include "support/os/file.h"

/* GCC's AutoFDO files start with the same magic number. */
#define AUTOFDO_NAMES_TAG 0xaa000000

enum { LONGEST_END_MARK = 8 }; /* clang's */

struct reader {
    struct pk_arena *arena;
    struct pk_gcov_file file;
    uint64_t zeros_left;
    PK_ARRAY(struct pk_gcov_summary) summaries;
    /* Of the file that is being read: */
    struct pk_gcov_unit unit;
    struct pk_gcov_function *function;
    int64_t *values; /* room for all that it stores */
};

enum pk_match pk_gcda_probe(struct pk_span bytes) {
    if (pk_is_gcno(bytes))
        return PK_MATCH_LAST_RESORT;
    enum pk_match match = pk_match_magic(bytes, pk_span_of(bytes.data[0] == 'g' ? "gcda" : "adcg"));
    if (match != PK_MATCH_CERTAIN)
        return match;
    struct pk_cursor in = pk_gcov_cursor(bytes);
    pk_take_u32(&in);
    unsigned release = pk_gcov_release(pk_take_u32(&in));
    pk_take_u32(&in);
    bool is_autofdo = release < PK_GCC(12, 0) && pk_take_u32(&in) == AUTOFDO_NAMES_TAG;
    return is_autofdo ? PK_MATCH_NO : release ? PK_MATCH_CERTAIN : PK_MATCH_DAMAGED;
}

/* Text can start with the same four letters, but not go on with a version. */
enum pk_match pk_gcfn_probe(struct pk_span bytes) {
    struct pk_cursor in = pk_gcov_cursor(bytes);
    if (bytes.size < 2 * sizeof(uint32_t) && bytes.data[0] == 'n')
        return pk_match_magic(bytes, pk_span_of("nfcg")) ? PK_MATCH_DAMAGED : PK_MATCH_NO;
    bool is_stream = pk_take_u32(&in) == PK_GCFN_MAGIC && pk_gcov_release(pk_take_u32(&in));
    return is_stream ? PK_MATCH_CERTAIN : PK_MATCH_NO;
}

static pk_error *malformed(const struct pk_cursor *in, const char *cause) {
    return pk_error_at_offset(PK_ERROR_MALFORMED, pk_cursor_offset(in), "%s", cause);
}

/* The low word comes first in either byte order. */
static uint64_t take_counter(struct pk_cursor *in) {
    uint64_t low = pk_take_u32(in);
    return (uint64_t)pk_take_u32(in) << 32 | low;
}

/* From GCC 11 on, a negative length stands for that many zeros, which are not stored. */
static uint64_t stored_size(const struct pk_gcov_file *file, uint32_t length) {
    bool is_zeros = length > INT32_MAX && file->release >= PK_GCC(11, 0);
    return is_zeros ? 0 : (uint64_t)length * pk_gcov_length_unit(file->release);
}

/* Finds the end of the records, and makes room for them. The kernel's files have no end mark. */
static pk_error *measure(struct reader *reader, struct pk_cursor *records) {
    struct pk_cursor in = reader->file.in;
    size_t functions = 0;
    for (uint32_t tag; pk_cursor_left(&in) && (tag = pk_take_u32(&in));) {
        pk_take_bytes(&in, stored_size(&reader->file, pk_take_u32(&in)));
        functions += tag == PK_GCOV_FUNCTION_TAG;
        records->end = in.at;
    }
    PK_TRY(pk_cursor_check(&in, "a record"));
    reader->unit.records = pk_arena_zeroed(reader->arena, functions, sizeof *reader->unit.records);
    reader->values = pk_arena_allocate(reader->arena, pk_cursor_left(records) / sizeof(int64_t),
                                       sizeof(int64_t));
    PK_TRY_ALLOC(reader->unit.records && reader->values);
    return NULL;
}

static pk_error *read_function(struct reader *reader, struct pk_cursor *in, uint64_t size) {
    struct pk_gcov_record *record = &reader->unit.records[reader->unit.object.function_count++];
    record->name = PK_NONE;
    record->data.is_placeholder = !size;
    reader->function = size ? &record->data : NULL;
    if (size && size != 3 * sizeof(uint32_t))
        return malformed(in, "a function's record does not hold three keys");
    if (size) {
        record->data.ident = pk_take_u32(in);
        record->data.lineno_checksum = pk_take_u32(in);
        record->data.cfg_checksum = pk_take_u32(in);
    }
    return NULL;
}

static pk_error *read_counters(struct reader *reader, struct pk_cursor *in, unsigned kind,
                               uint32_t length) {
    unsigned release = reader->file.release;
    struct pk_gcov_function *function = reader->function;
    if (!function || function->kinds >> kind)
        return malformed(in, function ? "a function's counters are repeated or out of order"
                                      : "counters belong to no function");
    uint64_t stored = stored_size(&reader->file, length);
    uint64_t size = stored ? stored : (uint64_t)(0 - length) * pk_gcov_length_unit(release);
    uint64_t count = size / sizeof(int64_t);
    if (size % sizeof(int64_t) || count > PK_GCOV_MAX_COUNTERS)
        return malformed(in, "a record's length is not that of its counters");
    if (!stored && count > reader->zeros_left)
        return pk_error_at_offset(PK_ERROR_LIMIT, pk_cursor_offset(in),
                                  "it states far more counters than a file of its size can have");
    struct pk_gcov_counters *counters = &function->counters[kind];
    function->kinds |= (uint16_t)(1U << kind);
    counters->count = (uint32_t)count;
    reader->zeros_left -= stored ? 0 : count;
    if (stored) {
        counters->values = reader->values;
        reader->values += count;
    }
    if (stored && in->order == PK_LITTLE_ENDIAN && PK_HOST_ORDER == PK_LITTLE_ENDIAN)
        memcpy(counters->values, pk_take_bytes(in, stored).data, (size_t)stored);
    else
        for (size_t i = 0; stored && i < count; i++)
            counters->values[i] = (int64_t)take_counter(in);
    if (kind < PK_GCOV_CONDITIONS && !(count && pk_gcov_lists_values(kind)))
        return NULL;
    pk_error *error = pk_gcov_check_counters(release, kind, counters);
    if (!error)
        return NULL;
    pk_error *placed = pk_error_at_offset(pk_error_code_of(error), pk_cursor_offset(in) - stored,
                                          "%s", pk_error_details(error)->cause);
    pk_error_free(error);
    return placed;
}

static pk_error *read_histogram(struct pk_arena *arena, struct pk_cursor *in,
                                struct pk_gcov_summary *summary) {
    struct pk_gcov_bucket buckets[PK_GCOV_BUCKETS];
    size_t count = 0;
    for (uint32_t word = 0, index = 0; index < 256; index++) {
        word = index % 32 ? word >> 1 : pk_take_u32(in);
        if ((word & 1) && index >= PK_GCOV_BUCKETS)
            return malformed(in, "a histogram has a bucket that does not exist");
        if (word & 1)
            buckets[count++].index = index;
    }
    for (size_t i = 0; i < count; i++) {
        buckets[i].counters = pk_take_u32(in);
        buckets[i].min = take_counter(in);
        buckets[i].sum = take_counter(in);
    }
    summary->bucket_count = count;
    PK_TRY_ALLOC(summary->buckets = pk_arena_copy(arena, buckets, count, sizeof *buckets));
    return NULL;
}

static pk_error *read_summary(struct reader *reader, struct pk_cursor body) {
    struct pk_gcov_object *object = &reader->unit.object;
    struct pk_gcov_summary summary = {0};
    bool is_object = reader->file.release >= PK_GCC(9, 0);
    if (reader->summaries.count >= (is_object ? 1 : PK_GCOV_MAX_SUMMARIES))
        return malformed(&body, "it has too many summaries");
    if (!is_object) {
        summary.checksum = pk_take_u32(&body);
        summary.counters = pk_take_u32(&body);
    }
    summary.runs = pk_take_u32(&body);
    if (is_object) {
        summary.sum_max = pk_take_u32(&body);
    } else if (!pk_cursor_left(&body)) {
        summary.form = PK_GCOV_SHORT_SUMMARY;
    } else {
        summary.form = PK_GCOV_PROGRAM_SUMMARY;
        summary.sum_all = take_counter(&body);
        summary.run_max = take_counter(&body);
        summary.sum_max = take_counter(&body);
        PK_TRY(read_histogram(reader->arena, &body, &summary));
    }
    PK_TRY(pk_cursor_check(&body, "a summary"));
    if (pk_cursor_left(&body))
        return malformed(&body, "a summary is longer than its numbers");
    object->summary_last = object->function_count > 0;
    PK_TRY_ALLOC(PK_ARRAY_PUSH(&reader->summaries, summary));
    return NULL;
}

/* gcc passes over a record that it does not know, but has never written one. Such a tag is damage,
 * and passing over it would lose counts without a word. */
static pk_error *read_records(struct reader *reader, struct pk_cursor *in) {
    uint32_t summary_tag = reader->file.release >= PK_GCC(9, 0) ? PK_GCOV_OBJECT_SUMMARY_TAG
                                                                : PK_GCOV_PROGRAM_SUMMARY_TAG;
    while (pk_cursor_left(in)) {
        uint32_t tag = pk_take_u32(in), length = pk_take_u32(in),
                 past_arcs = tag - PK_GCOV_COUNTERS_TAG;
        uint64_t size = stored_size(&reader->file, length);
        if (size > pk_cursor_left(in))
            return malformed(in, "the file changed while it was being read");
        if (past_arcs % PK_GCOV_KIND_STEP == 0 &&
            past_arcs / PK_GCOV_KIND_STEP < PK_GCOV_KIND_COUNT)
            PK_TRY(read_counters(reader, in, past_arcs / PK_GCOV_KIND_STEP, length));
        else if (tag == PK_GCOV_FUNCTION_TAG && length <= INT32_MAX)
            PK_TRY(read_function(reader, in, size));
        else if (tag == summary_tag)
            PK_TRY(read_summary(reader, pk_take_section(in, size)));
        else
            return pk_error_at_offset(PK_ERROR_MALFORMED, pk_cursor_offset(in) - 8,
                                      "a record with the tag 0x%08x is not one that gcc writes",
                                      tag);
    }
    return pk_cursor_check(in, "a record");
}

/* Leaves `reader->file.in` at the end mark. */
static pk_error *read_unit(struct reader *reader, struct pk_span path, const char *origin) {
    struct pk_gcov_file *file = &reader->file;
    PK_TRY(pk_gcov_open(file, PK_GCDA_MAGIC));
    reader->unit =
        (struct pk_gcov_unit){{pk_arena_string(reader->arena, path), file->version, file->stamp,
                               file->checksum, file->in.order == PK_BIG_ENDIAN},
                              file->release,
                              .origin = origin};
    reader->function = NULL;
    reader->summaries.count = 0;
    struct pk_cursor records = file->in;
    records.end = records.at;
    PK_TRY(measure(reader, &records));
    PK_TRY(read_records(reader, &records));
    file->in.at = records.end;
    struct pk_gcov_object *object = &reader->unit.object;
    object->summary_count = reader->summaries.count;
    object->summaries = pk_arena_copy(reader->arena, reader->summaries.items, object->summary_count,
                                      sizeof *object->summaries);
    PK_TRY_ALLOC(object->path && object->summaries);
    return NULL;
}

/* libgcov does not shorten a file that it overwrites, so old bytes may follow the end mark. Zeros
 * there are blocks that never reached the disk, unless the checksum shows that nothing is missing.
 */
static pk_error *read_trailer(struct reader *reader) {
    struct pk_cursor *in = &reader->file.in;
    struct pk_gcov_object *object = &reader->unit.object;
    uint64_t offset = pk_cursor_offset(in);
    struct pk_span trailer = pk_take_bytes(in, pk_cursor_left(in));
    if (!trailer.size && pk_gcda_needs_end_mark(&reader->unit))
        pk_take_u32(in);
    PK_TRY(pk_cursor_check(in, "a record"));
    size_t zeros = 0;
    while (zeros < trailer.size && !trailer.data[zeros])
        zeros++;
    if (zeros > LONGEST_END_MARK && zeros == trailer.size &&
        !(object->checksum && pk_gcda_looks_whole(&reader->unit)))
        return pk_error_with_fault(
            pk_error_at_offset(PK_ERROR_TRUNCATED, offset,
                               "the last %zu bytes are zeros, where records should be", zeros),
            PK_FAULT_ZERO_FILLED);
    object->trailer_size = trailer.size;
    PK_TRY_ALLOC(object->trailer = pk_arena_copy(reader->arena, trailer.data, trailer.size, 1));
    return NULL;
}

static struct reader start_reader(const struct pk_reading *reading, pk_profile *profile) {
    profile->kinds = PK_GCOV;
    return (struct reader){&profile->arena,
                           {pk_gcov_cursor(reading->bytes)},
                           pk_gcov_zeros_allowed(pk_stored_size(reading))};
}

static struct pk_span path_in_tree(const struct pk_reading *reading) {
    if (!reading->path || strcmp(reading->path, "<stdin>") == 0)
        return pk_span_of("default.gcda");
    struct pk_span path = pk_span_of(reading->root_length ? reading->path + reading->root_length
                                                          : pk_base_name(reading->path));
    path.size -= pk_span_ends_with(path, ".gcda.zst") ? strlen(".zst") : 0;
    return path;
}

static pk_error *finish_reading(const struct pk_reading *reading, pk_profile *profile) {
    struct pk_block_read_options options;
    pk_options_load(&options, sizeof options, reading->options->blocks);
    profile->meta.version = profile->gcov.units.items[0].release / PK_GCC(1, 0);
    return options.solve_gcda || reading->options->kinds == PK_BLOCKS
               ? pk_gcov_become_blocks(profile, reading->options)
               : NULL;
}

pk_error *pk_gcda_read(const struct pk_reading *reading, pk_profile *profile) {
    if (pk_is_gcno(reading->bytes))
        return pk_error_new(PK_ERROR_UNRECOGNIZED,
                            "a .gcno has graphs but no counts, which are in its .gcda");
    struct reader reader = start_reader(reading, profile);
    pk_error *error = read_unit(&reader, path_in_tree(reading), profile->meta.origin);
    PK_ARRAY_FREE(&reader.summaries);
    PK_TRY(error);
    PK_TRY(read_trailer(&reader));
    reader.unit.stands_alone = !reading->root_length;
    PK_TRY(pk_gcov_adopt(profile, &reader.unit));
    return finish_reading(reading, profile);
}

static pk_error *read_streamed_unit(struct reader *reader, const char *origin) {
    struct pk_cursor *in = &reader->file.in;
    uint32_t magic = pk_take_u32(in), version = pk_take_u32(in);
    if (magic != PK_GCFN_MAGIC && !pk_cursor_failed(in))
        return malformed(in, "a file in the stream does not start with its path");
    struct pk_span path = pk_gcov_take_string(pk_gcov_release(version), in);
    PK_TRY(pk_cursor_check(in, "a path"));
    if (!path.size)
        return malformed(in, "a file in the stream has an empty path");
    PK_TRY(read_unit(reader, path, origin));
    pk_take_u32(in);
    pk_gcov_give_end_mark(&reader->unit.object);
    return pk_cursor_check(in, "the end mark");
}

/* gcc ignores counts that have no summary, so each run gets the one that libgcov would have given.
 */
static pk_error *add_run(pk_profile *profile, pk_profile *run, const struct pk_listener *listener) {
    struct pk_merge_step step = {.weight = 1, .listener = listener};
    PK_TRY(pk_gcov_estimate_summaries(&run->arena, run->gcov.units.items, run->gcov.units.count));
    PK_TRY(pk_gcov_check_merge(profile, run, &step));
    PK_TRY(pk_gcov_merge(profile, run, &step));
    run->gcov.units.count = 0;
    pk_index_release(&run->gcov.by_path);
    return NULL;
}

/* A path that comes again starts the next run. */
static pk_error *read_stream(struct reader *reader, pk_profile *profile, pk_profile *run,
                             const struct pk_listener *listener) {
    reader->arena = &run->arena;
    while (pk_cursor_left(&reader->file.in)) {
        PK_TRY(read_streamed_unit(reader, profile->meta.origin));
        if (pk_gcov_find(&run->gcov, reader->unit.object.path))
            PK_TRY(add_run(profile, run, listener));
        PK_TRY(pk_gcov_adopt(run, &reader->unit));
    }
    return add_run(profile, run, listener);
}

pk_error *pk_gcfn_read(const struct pk_reading *reading, pk_profile *profile) {
    struct reader reader = start_reader(reading, profile);
    pk_profile *run;
    PK_TRY(pk_profile_new(PK_GCOV, &run));
    pk_error *error = read_stream(&reader, profile, run, &reading->options->listener);
    PK_ARRAY_FREE(&reader.summaries);
    pk_profile_free(run);
    return error ? error : finish_reading(reading, profile);
}
