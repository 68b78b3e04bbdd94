#include "formats/block/csv/csv.h"

#include "formats/block/csv/fields.h"
#include "support/io/ordered_output.h"
#include "support/os/memory.h"

#include <math.h>

enum { RANGE_BYTES = 256 << 10, HUGE_FUNCTION_BYTES = 4 << 20 };

static enum pk_block_scale natural_scale(const struct pk_block_function *function) {
    /* An address map's raw frequencies mean nothing to people, and LLVM's own dump is relative. */
    return function->scale == PK_SCALE_UNSCALED && function->places ? PK_SCALE_RELATIVE
                                                                    : function->scale;
}

static enum pk_block_scale choose_scale(const struct pk_blocks *blocks,
                                        const struct pk_write_options *given) {
    struct pk_block_write_options options;
    pk_options_load(&options, sizeof options, given->blocks);
    if (options.scale)
        return options.scale;
    enum pk_block_scale scale = PK_SCALE_NONE;
    for (size_t i = 0; i < blocks->records.count; i++) {
        enum pk_block_scale own = natural_scale(&blocks->records.items[i].data);
        if (own && own != scale)
            scale = scale ? PK_SCALE_RELATIVE : own;
    }
    return scale ? scale : PK_SCALE_ABSOLUTE;
}

/* A function of which only the entry count is known still makes one row. */
static bool is_entry_only(const struct pk_block_function *function, enum pk_block_scale scale) {
    return function->scale == PK_SCALE_NONE && scale == PK_SCALE_ABSOLUTE &&
           function->entry_count != PK_UNKNOWN;
}

static bool has_rows(const struct pk_block_function *function, enum pk_block_scale scale) {
    double value;
    return is_entry_only(function, scale) || pk_block_value(function, 0, scale, &value);
}

struct tally {
    size_t written;
    size_t valueless;      /* functions with nothing to write on any scale */
    size_t unscalable;     /* those whose values cannot be put on this one */
    size_t unknown_blocks; /* of written functions */
    bool any_entered;
    bool of_address_map;
    bool needs_entry_counts;
    struct pk_span first_unscalable;
};

static pk_error *tally_functions(const pk_profile *profile, enum pk_block_scale scale,
                                 struct tally *tally) {
    for (size_t i = 0; i < profile->blocks.records.count; i++) {
        const struct pk_block_function *function = &profile->blocks.records.items[i].data;
        struct pk_span name = pk_name_text(&profile->names, profile->blocks.records.items[i].name);
        if (memchr(name.data, '\n', name.size) || memchr(name.data, '\0', name.size))
            return pk_error_in_function(
                pk_error_suggest(
                    pk_error_new(PK_ERROR_IMPOSSIBLE,
                                 "a row cannot hold a line break or zero byte in a name"),
                    PK_REMEDY_EXCLUDE_FUNCTION, "write YAML, or leave the function out"),
                name);
        if (has_rows(function, scale)) {
            tally->written++;
            tally->any_entered |= function->entry_count != 0;
            tally->needs_entry_counts |= function->scale != scale;
            for (size_t block = 0; function->counts && block < function->block_count; block++)
                tally->unknown_blocks += function->counts[block] == PK_UNKNOWN;
        } else if (!has_rows(function, function->scale)) {
            tally->valueless++;
        } else if (!tally->unscalable++) {
            tally->first_unscalable = name;
        }
    }
    return NULL;
}

static bool lacks_row_0(const struct pk_block_function *function, enum pk_block_scale scale) {
    if (is_entry_only(function, scale))
        return function->block_count && function->ids[0] != 0;
    for (size_t i = 0; i < function->block_count; i++)
        if (function->ids[i] == 0)
            return function->counts && function->counts[i] == PK_UNKNOWN;
    return true;
}

/* Only the row of block 0 tells a second function of one name from more rows of the first. */
static pk_error *check_namesakes(const pk_profile *profile, enum pk_block_scale scale) {
    enum { SEEN = 1, WITHOUT_ENTRY = 2 };
    uint8_t *marks = pk_allocate_zeroed(profile->names.entries.count, sizeof *marks);
    PK_TRY_ALLOC(marks);
    pk_name_id clash = PK_NONE;
    for (size_t i = 0; clash == PK_NONE && i < profile->blocks.records.count; i++) {
        const struct pk_block_record *record = &profile->blocks.records.items[i];
        if (!has_rows(&record->data, scale))
            continue;
        uint8_t earlier = marks[record->name];
        marks[record->name] |= lacks_row_0(&record->data, scale) ? WITHOUT_ENTRY : SEEN;
        if (earlier && (marks[record->name] & WITHOUT_ENTRY))
            clash = record->name;
    }
    free(marks);
    if (clash == PK_NONE)
        return NULL;
    pk_error *error =
        pk_error_new(PK_ERROR_IMPOSSIBLE,
                     "rows cannot keep apart two functions of one name if one lacks block 0");
    return pk_error_in_function(pk_error_suggest(error, PK_REMEDY_EXCLUDE_FUNCTION,
                                                 "write YAML, or leave the function out"),
                                pk_name_text(&profile->names, clash));
}

static pk_error *refuse_scale(const struct tally *tally, enum pk_block_scale scale) {
    static const char *const causes[][2] = {
        [PK_SCALE_RELATIVE] = {"a function that never ran has no relative frequencies",
                               "write absolute counts, or drop it"},
        [PK_SCALE_ABSOLUTE] =
            {"absolute counts need an entry count, which the input lacks",
             "if the input is absolute already, state that as its scale; if not, give the IR that "
             "llc compiled, with its profile"},
        [PK_SCALE_UNSCALED] = {"only the compiler knows unscaled frequencies",
                               "choose the relative or the absolute scale"}};
    enum pk_error_code code = tally->written               ? PK_ERROR_LOSSY
                              : scale == PK_SCALE_ABSOLUTE ? PK_ERROR_NEEDS_INPUT
                                                           : PK_ERROR_IMPOSSIBLE;
    pk_error *error = pk_error_new(code, "%s (%zu of %zu functions)", causes[scale][0],
                                   tally->unscalable, tally->unscalable + tally->written);
    enum pk_remedy remedy =
        scale == PK_SCALE_ABSOLUTE ? PK_REMEDY_GIVE_MODULE : PK_REMEDY_CHOOSE_SCALE;
    if (scale == PK_SCALE_ABSOLUTE && tally->of_address_map)
        pk_error_advise(error, "build with -mllvm -pgo-analysis-map=func-entry-count,bb-freq");
    return pk_error_in_function(pk_error_suggest(error, remedy, causes[scale][1]),
                                tally->first_unscalable);
}

pk_error *pk_csv_negotiate(const pk_profile *profile, struct pk_writing *writing) {
    const struct pk_write_options *options = writing->options;
    enum pk_block_scale scale = choose_scale(&profile->blocks, options);
    if (!pk_block_scale_name(scale))
        return pk_error_new(PK_ERROR_USAGE, "%u is not a scale", (unsigned)scale);
    if (writing->uses & PK_USES_BLOCK_SLOTS)
        return pk_error_suggest(
            pk_error_new(PK_ERROR_NEEDS_INPUT, "an llvmprof.out has no function names or blocks"),
            PK_REMEDY_GIVE_MODULE,
            "write llvmprof to keep the counters as they are, or give the whole program as it was "
            "before instrumentation");
    const char *source = profile->meta.format;
    struct tally tally = {.of_address_map = source && strcmp(source, "bb-addr-map") == 0};
    PK_TRY(tally_functions(profile, scale, &tally));
    PK_TRY(check_namesakes(profile, scale));
    if (tally.unscalable && !tally.written)
        return refuse_scale(&tally, scale);
    if (tally.unscalable)
        PK_TRY(pk_accept_loss(refuse_scale(&tally, scale), options->lossy, &options->listener));
    if (tally.valueless && !tally.written)
        return pk_error_advise(
            pk_error_new(PK_ERROR_IMPOSSIBLE, "%s has blocks but no frequencies",
                         pk_profile_origin(profile)),
            "build with clang 18 or later and -mllvm -pgo-analysis-map=func-entry-count,bb-freq");
    if (!tally.written)
        return pk_error_advise(
            pk_error_new(PK_ERROR_IMPOSSIBLE, "no function is left, and a table needs a row"),
            "YAML holds an empty profile");
    if (scale == PK_SCALE_ABSOLUTE && tally.needs_entry_counts && !tally.any_entered)
        return pk_error_suggest(
            pk_error_new(PK_ERROR_IMPOSSIBLE,
                         "every entry count is 0, as in a build without a profile"),
            PK_REMEDY_CHOOSE_SCALE, "build with -fprofile-use, or choose the relative scale");
    if (tally.valueless || tally.unknown_blocks)
        pk_diagnose(
            &options->listener, PK_WARN(PK_FAULT_COUNT_UNKNOWN, .file = profile->meta.origin),
            "%zu functions and %zu further blocks have no known count, so they have no rows",
            tally.valueless, tally.unknown_blocks);
    writing->keeps = scale == PK_SCALE_ABSOLUTE ? PK_USES_BLOCK_ENTRY_COUNTS : 0;
    return NULL;
}

struct job {
    const pk_profile *profile;
    enum pk_block_scale scale;
    bool signs_values;
};

/* Counts of functions that all ran once would be read back as relative, and then averaged. */
static bool would_look_relative(const struct pk_blocks *blocks) {
    for (size_t i = 0; i < blocks->records.count; i++) {
        const struct pk_block_function *function = &blocks->records.items[i].data;
        double entry = (double)function->entry_count;
        if ((is_entry_only(function, PK_SCALE_ABSOLUTE) ||
             pk_block_value(function, 0, PK_SCALE_ABSOLUTE, &entry)) &&
            fabs(entry - 1) > PK_FREQUENCY_TOLERANCE)
            return false;
    }
    return true;
}

/* Bare integers would be read back as unscaled. */
static void put_count(struct pk_sink *out, uint64_t count, enum pk_block_scale scale) {
    pk_put_decimal(out, count);
    if (scale == PK_SCALE_ABSOLUTE)
        pk_put_bytes(out, ".0", 2);
}

/* Past LLVM's seven digits, a value that was rescaled would only show rounding errors. */
static int digits_for_rescaled(double value) {
    return value < 1e7 ? PK_CSV_USUAL_DIGITS : value < 1e12 ? 12 : PK_CSV_ALL_DIGITS;
}

static void put_rows(const struct job *job, struct pk_sink *out, struct pk_span prefix,
                     const struct pk_block_function *function) {
    enum pk_block_scale scale = job->scale;
    double factor;
    pk_block_factor(function, scale, &factor);
    for (size_t i = 0; i < function->block_count; i++) {
        if (function->counts && function->counts[i] == PK_UNKNOWN)
            continue;
        pk_put_span(out, prefix);
        pk_put_decimal(out, function->ids[i]);
        pk_put_char(out, ',');
        if (job->signs_values)
            pk_put_char(out, '+');
        if (function->scale != scale) {
            double value = PK_MIN(pk_block_own_value(function, i) * factor, PK_FREQUENCY_CAP);
            pk_csv_put_frequency(out, value, digits_for_rescaled(value));
        } else if (function->counts) {
            put_count(out, function->counts[i], scale);
        } else {
            pk_csv_put_frequency(out, function->frequencies[i], PK_CSV_ALL_DIGITS);
        }
        pk_put_char(out, '\n');
    }
}

static void put_function(const struct job *job, const struct pk_block_record *record,
                         struct pk_sink *out, struct pk_sink *prefix) {
    struct pk_block_function function = record->data;
    if (!has_rows(&function, job->scale))
        return;
    uint32_t entry_id = function.block_count ? function.ids[0] : 0;
    uint64_t entry_count = function.entry_count;
    if (is_entry_only(&function, job->scale))
        function = (struct pk_block_function){
            .scale = job->scale, .block_count = 1, .ids = &entry_id, .counts = &entry_count};
    prefix->used = 0;
    pk_csv_put_name(prefix, pk_name_text(&job->profile->names, record->name));
    pk_put_char(prefix, ',');
    put_rows(job, out, pk_sink_bytes(prefix), &function);
}

static void put_functions(struct pk_sink *out, size_t begin, size_t end, void *arg) {
    const struct job *job = arg;
    struct pk_sink prefix = {0};
    for (size_t i = begin; i < end; i++)
        put_function(job, &job->profile->blocks.records.items[i], out, &prefix);
    pk_sink_fail(out, pk_sink_finish(&prefix));
    pk_sink_release(&prefix);
}

pk_error *pk_csv_write(const pk_profile *profile, const struct pk_writing *writing,
                       struct pk_sink *out) {
    struct job job = {profile, choose_scale(&profile->blocks, writing->options)};
    job.signs_values = job.scale == PK_SCALE_ABSOLUTE && would_look_relative(&profile->blocks);
    struct pk_block_write_options options;
    pk_options_load(&options, sizeof options, writing->options->blocks);
    if (options.header)
        pk_put_format(out, "function,block,%s %s\n", pk_block_scale_name(job.scale),
                      job.scale == PK_SCALE_ABSOLUTE ? "count" : "frequency");
    size_t count = profile->blocks.records.count;
    uint64_t total = 1, largest = 0;
    for (size_t i = 0; i < count; i++) {
        const struct pk_block_record *record = &profile->blocks.records.items[i];
        uint64_t bytes = (pk_name_text(&profile->names, record->name).size + PK_CSV_PRINTED_SIZE) *
                         (record->data.block_count + UINT64_C(1));
        total += bytes;
        largest = PK_MAX(largest, bytes);
    }
    /* Each thread buffers its output, so a huge function is written by one thread. */
    unsigned threads = largest > HUGE_FUNCTION_BYTES ? 1 : writing->options->threads;
    pk_put_in_parallel(out, threads, count, (size_t)(count * (uint64_t)RANGE_BYTES / total + 1),
                       put_functions, &job);
    return NULL;
}
