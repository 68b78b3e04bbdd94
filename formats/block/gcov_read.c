/* Putting the counters of a .gcda on the graphs of its .gcno. */
#include "formats/block/gcov.h"

#include "formats/block/gcov_file.h"
#include "model/blocks/flow.h"
#include "support/io/source.h"

#include <errno.h>
#include <stdio.h>

enum { ARC_COUNTERS = 0x01a10000, COUNTER_KIND_STEP = 1 << 17, COUNTER_KINDS = 16 };

/* GCC's AutoFDO files start with the same magic number. */
#define AUTOFDO_NAMES_TAG 0xaa000000

struct reader {
    pk_profile *profile;
    struct pk_gcov_file gcda;
    struct pk_gcno gcno;
    const char *gcno_name;
    struct pk_gcno_function *function; /* the one that is waiting for its arc counters */
    bool has_values;
};

static bool is_gcno(struct pk_span bytes) {
    return pk_span_starts_with(bytes, "oncg") || pk_span_starts_with(bytes, "gcno");
}

enum pk_match pk_gcda_probe(struct pk_span bytes) {
    if (is_gcno(bytes))
        return PK_MATCH_LAST_RESORT;
    bool big = bytes.data[0] == 'g';
    enum pk_match match = pk_match_magic(bytes, pk_span_of(big ? "gcda" : "adcg"));
    if (match != PK_MATCH_CERTAIN)
        return match;
    struct pk_cursor in =
        pk_cursor_over(pk_span_from(bytes, 4), big ? PK_BIG_ENDIAN : PK_LITTLE_ENDIAN);
    unsigned release = pk_gcov_release(pk_take_u32(&in));
    pk_take_u32(&in);
    bool is_autofdo = release < PK_GCC(12, 0) && pk_take_u32(&in) == AUTOFDO_NAMES_TAG;
    return is_autofdo ? PK_MATCH_NO : release ? PK_MATCH_CERTAIN : PK_MATCH_DAMAGED;
}

static pk_error *mismatch(const struct reader *reader, const char *what) {
    pk_error *error = pk_error_new(PK_ERROR_INCOMPATIBLE, "it does not belong to %s: %s",
                                   reader->gcno_name, what);
    if (reader->function)
        pk_error_in_function(error, reader->function->name);
    return pk_error_advise(error, "both must come from one compilation; after rebuilding, delete "
                                  "the .gcda files and run the program again");
}

static pk_error *read_arcs(struct reader *reader, struct pk_gcov_record *record) {
    struct pk_block_function *function = &reader->function->data;
    uint64_t stored = record->zeros + pk_cursor_left(&record->body), wanted = 0;
    for (size_t i = 0; i < function->edge_count; i++)
        wanted += function->edges[i].count == PK_UNKNOWN ? 0 : sizeof(uint64_t);
    if (stored != wanted)
        return mismatch(reader, "the numbers of arcs differ");
    for (size_t i = 0; !record->zeros && i < function->edge_count; i++)
        if (function->edges[i].count != PK_UNKNOWN) {
            uint64_t low = pk_take_u32(&record->body), high = pk_take_u32(&record->body);
            function->edges[i].count = pk_known_count(high << 32 | low);
        }
    size_t unsolved;
    pk_name_id name = pk_names_add(&reader->profile->names, reader->function->name);
    reader->function = NULL;
    PK_TRY(pk_flow_solve(&reader->profile->arena, function, &unsolved));
    return pk_blocks_adopt(reader->profile, name, function);
}

static pk_error *finish_function(struct reader *reader) {
    return reader->function ? read_arcs(reader, &(struct pk_gcov_record){0}) : NULL;
}

static pk_error *start_function(struct reader *reader, struct pk_cursor *in) {
    PK_TRY(finish_function(reader));
    /* An empty record stands for a function of which the linker kept another object's copy. */
    if (!pk_cursor_left(in))
        return NULL;
    uint32_t ident = pk_take_u32(in);
    uint64_t hash = pk_gcov_take_checksums(&reader->gcda, in);
    PK_TRY(pk_cursor_check(in, "a function's record"));
    reader->function = pk_gcno_find(&reader->gcno, ident);
    if (!reader->function)
        return mismatch(reader, "a function is missing there");
    if (reader->function->data.hash != hash)
        return mismatch(reader, "the checksums differ");
    if (reader->function->counted)
        return pk_error_at_offset(PK_ERROR_MALFORMED, pk_cursor_offset(in),
                                  "two functions have one ident");
    reader->function->counted = true;
    return NULL;
}

static pk_error *read_records(struct reader *reader) {
    if (reader->gcda.release != reader->gcno.file.release ||
        reader->gcda.stamp != reader->gcno.file.stamp)
        return mismatch(reader, "their versions or stamps differ");
    for (struct pk_gcov_record record = {1}; record.tag;) {
        PK_TRY(pk_gcov_next(&reader->gcda, &record));
        uint32_t beyond_arcs = record.tag - ARC_COUNTERS;
        if (record.tag == PK_GCOV_FUNCTION)
            PK_TRY(start_function(reader, &record.body));
        else if (record.tag == ARC_COUNTERS && !reader->function)
            return pk_error_at_offset(PK_ERROR_MALFORMED, pk_cursor_offset(&record.body),
                                      "arc counters belong to no function");
        else if (record.tag == ARC_COUNTERS)
            PK_TRY(read_arcs(reader, &record));
        else if (beyond_arcs < COUNTER_KINDS * COUNTER_KIND_STEP)
            reader->has_values = true;
    }
    return finish_function(reader);
}

pk_error *pk_gcov_read_pair(struct pk_span gcda, struct pk_span gcno, const char *gcno_path,
                            const struct pk_listener *listener, pk_profile *profile) {
    struct reader reader = {profile, .gcno_name = gcno_path ? gcno_path : "the .gcno"};
    profile->kinds = PK_BLOCKS;
    PK_TRY(pk_gcov_open(&reader.gcda, gcda, PK_GCDA_MAGIC));
    profile->meta.version = reader.gcda.release / PK_GCC(1, 0);
    pk_error *error =
        pk_error_in_file(pk_gcno_parse(&reader.gcno, gcno, &profile->arena), gcno_path);
    if (!error)
        error = read_records(&reader);
    pk_gcno_release(&reader.gcno);
    if (!error && reader.has_values)
        pk_diagnose(listener, PK_INFORM(PK_FAULT_GCOV_VALUES_SKIPPED, .file = profile->meta.origin),
                    "only its arc counters are read, not its value profiles");
    return error;
}

/* So that a cut file is called that, even when its .gcno is not at hand. */
static pk_error *check_framing(struct pk_span bytes) {
    if (is_gcno(bytes))
        return pk_error_new(PK_ERROR_UNRECOGNIZED,
                            "a .gcno has graphs but no counts, which are in its .gcda");
    struct pk_gcov_file file;
    PK_TRY(pk_gcov_open(&file, bytes, PK_GCDA_MAGIC));
    for (struct pk_gcov_record record = {1}; record.tag;)
        PK_TRY(pk_gcov_next(&file, &record));
    return NULL;
}

static pk_error *read_with(const struct pk_reading *reading, const char *gcno_path, bool given,
                           pk_profile *profile) {
    struct pk_source gcno = {0};
    pk_error *error = gcno_path ? pk_source_open(&gcno, gcno_path) : NULL;
    if (!gcno_path || (error && !given && pk_error_details(error)->system_errno == ENOENT)) {
        pk_error_free(error);
        return pk_error_suggest(pk_error_new(PK_ERROR_NEEDS_INPUT,
                                             "its counters mean nothing without %s",
                                             gcno_path ? gcno_path : "its .gcno"),
                                PK_REMEDY_GIVE_GCNO,
                                "gcc writes that under --coverage or -ftest-coverage; keep it "
                                "beside the counters, or name it");
    }
    PK_TRY(error);
    error = pk_gcov_read_pair(reading->bytes, gcno.bytes, gcno_path, &reading->options->listener,
                              profile);
    return pk_source_finish(&gcno, pk_error_in_file(error, reading->path));
}

pk_error *pk_gcda_read(const struct pk_reading *reading, pk_profile *profile) {
    PK_TRY(check_framing(reading->bytes));
    struct pk_block_read_options options;
    pk_options_load(&options, sizeof options, reading->options->blocks);
    struct pk_span path = pk_span_of(reading->path ? reading->path : "");
    if (pk_span_ends_with(path, ".zst"))
        path.size -= strlen(".zst");
    if (options.gcno || !pk_span_ends_with(path, ".gcda"))
        return read_with(reading, options.gcno, true, profile);
    char *beside;
    PK_TRY_ALLOC(asprintf(&beside, "%.*sno", (int)(path.size - strlen("da")), path.data) >= 0);
    pk_error *error = read_with(reading, beside, false, profile);
    free(beside);
    return error;
}
