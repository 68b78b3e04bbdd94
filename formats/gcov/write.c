/* Writing a .gcda, or a stream of them. */
#include "formats/gcov/file.h"
#include "formats/gcov/gcov.h"
#include "model/gcov/summaries.h"

static void put_counter(struct pk_sink *out, uint64_t value) {
    pk_put_u32(out, (uint32_t)value);
    pk_put_u32(out, (uint32_t)(value >> 32));
}

static uint32_t length_of(const struct pk_gcov_unit *unit, size_t words) {
    return (uint32_t)(words * sizeof(uint32_t) / pk_gcov_length_unit(unit->release));
}

static void put_histogram(struct pk_sink *out, const struct pk_gcov_summary *summary) {
    uint32_t present[8] = {0};
    for (size_t i = 0; i < summary->bucket_count; i++)
        present[summary->buckets[i].index / 32] |= UINT32_C(1) << summary->buckets[i].index % 32;
    for (size_t i = 0; i < PK_COUNT_OF(present); i++)
        pk_put_u32(out, present[i]);
    for (size_t i = 0; i < summary->bucket_count; i++) {
        pk_put_u32(out, summary->buckets[i].counters);
        put_counter(out, summary->buckets[i].min);
        put_counter(out, summary->buckets[i].sum);
    }
}

static void put_summary(struct pk_sink *out, const struct pk_gcov_unit *unit,
                        const struct pk_gcov_summary *summary) {
    if (summary->form == PK_GCOV_OBJECT_SUMMARY) {
        pk_put_u32(out, PK_GCOV_OBJECT_SUMMARY_TAG);
        pk_put_u32(out, length_of(unit, 2));
        pk_put_u32(out, summary->runs);
        pk_put_u32(out, (uint32_t)summary->sum_max);
        return;
    }
    bool is_short = summary->form == PK_GCOV_SHORT_SUMMARY;
    pk_put_u32(out, PK_GCOV_PROGRAM_SUMMARY_TAG);
    pk_put_u32(out, length_of(unit, is_short ? 3 : 17 + 5 * summary->bucket_count));
    pk_put_u32(out, summary->checksum);
    pk_put_u32(out, summary->counters);
    pk_put_u32(out, summary->runs);
    if (is_short)
        return;
    put_counter(out, summary->sum_all);
    put_counter(out, summary->run_max);
    put_counter(out, summary->sum_max);
    put_histogram(out, summary);
}

/* This and the functions that call it return the number of zeros that are stated and not stored. */
static uint64_t put_counters(struct pk_sink *out, const struct pk_gcov_unit *unit, unsigned kind,
                             const struct pk_gcov_counters *counters) {
    uint32_t length = length_of(unit, 2 * (size_t)counters->count);
    bool left_out = !counters->values && unit->release >= PK_GCC(11, 0);
    pk_put_u32(out, PK_GCOV_COUNTERS_TAG + kind * PK_GCOV_KIND_STEP);
    pk_put_u32(out, left_out ? 0 - length : length);
    if (counters->values && out->order == PK_LITTLE_ENDIAN)
        pk_put_u64s(out, (const uint64_t *)counters->values, counters->count);
    else
        for (size_t i = 0; !left_out && i < counters->count; i++)
            put_counter(out, (uint64_t)pk_gcov_value(counters, i));
    return left_out ? counters->count : 0;
}

static uint64_t put_function(struct pk_sink *out, const struct pk_gcov_unit *unit,
                             const struct pk_gcov_function *function) {
    pk_put_u32(out, PK_GCOV_FUNCTION_TAG);
    pk_put_u32(out, length_of(unit, function->is_placeholder ? 0 : 3));
    if (function->is_placeholder)
        return 0;
    pk_put_u32(out, function->ident);
    pk_put_u32(out, function->lineno_checksum);
    pk_put_u32(out, function->cfg_checksum);
    uint64_t zeros = 0;
    for (unsigned kind = 0; function->kinds >> kind; kind++)
        if (pk_gcov_has_kind(function, kind))
            zeros += put_counters(out, unit, kind, &function->counters[kind]);
    return zeros;
}

static enum pk_byte_order order_of(const struct pk_gcov_unit *unit) {
    return unit->object.big_endian ? PK_BIG_ENDIAN : PK_LITTLE_ENDIAN;
}

static uint64_t put_unit(struct pk_sink *out, const struct pk_gcov_unit *unit, bool in_stream) {
    const struct pk_gcov_object *object = &unit->object;
    bool is_implied = object->summary_estimated && pk_gcov_runs(object) == 1;
    size_t summaries = in_stream && is_implied ? 0 : object->summary_count;
    out->order = in_stream ? out->order : order_of(unit);
    pk_put_u32(out, PK_GCDA_MAGIC);
    pk_put_u32(out, object->version);
    pk_put_u32(out, object->stamp);
    if (unit->release >= PK_GCC(12, 0))
        pk_put_u32(out, object->checksum);
    for (size_t i = 0; !object->summary_last && i < summaries; i++)
        put_summary(out, unit, &object->summaries[i]);
    uint64_t zeros = 0;
    for (size_t i = 0; i < object->function_count; i++)
        zeros += put_function(out, unit, &unit->records[i].data);
    for (size_t i = 0; object->summary_last && i < summaries; i++)
        put_summary(out, unit, &object->summaries[i]);
    if (object->trailer_size && !in_stream)
        pk_put_bytes(out, object->trailer, object->trailer_size);
    else if (in_stream || pk_gcda_needs_end_mark(unit))
        pk_put_u32(out, 0);
    return zeros;
}

/* An output can be smaller than its input, and so pass the limit that the reader has. */
static void check_zeros(struct pk_sink *out, uint64_t zeros) {
    if (zeros > pk_gcov_zeros_allowed(pk_sink_offset(out)))
        pk_sink_fail(out, pk_error_new(PK_ERROR_LIMIT, "it would state far more counters than a "
                                                       "file of its size can have"));
}

void pk_gcda_put(struct pk_sink *out, const struct pk_gcov_unit *unit) {
    check_zeros(out, put_unit(out, unit, false));
}

/* Files that were named one by one may be runs of one object under different names. */
static pk_error *add_up_units(const pk_profile *profile, const struct pk_writing *writing,
                              pk_profile *sum) {
    const struct pk_gcov_unit *first = profile->gcov.units.items;
    PK_EACH_GCOV_UNIT (unit, &profile->gcov) {
        pk_error *error = pk_gcov_check_units(profile, first, unit);
        bool fits = !error && unit->stands_alone;
        pk_error_free(error);
        if (!fits)
            break;
        PK_TRY(pk_gcov_add_unit(
            sum, first->object.path, unit,
            &(struct pk_merge_step){.weight = 1, .listener = &writing->options->listener}));
        if (unit == first + profile->gcov.units.count - 1)
            return NULL;
    }
    return pk_error_suggest(pk_error_new(PK_ERROR_IMPOSSIBLE,
                                         "a .gcda holds one object, and the profile has %zu",
                                         profile->gcov.units.count),
                            PK_REMEDY_CHOOSE_OUTPUT_FORMAT,
                            "name a directory as the output, or choose gcfn, yaml or csv");
}

pk_error *pk_gcda_write(const pk_profile *profile, const struct pk_writing *writing,
                        struct pk_sink *out) {
    size_t originals = 0;
    PK_EACH_GCOV_UNIT (unit, &profile->gcov)
        originals += !unit->is_copy;
    if (originals == 1) {
        if (profile->gcov.units.count > 1)
            pk_diagnose(&writing->options->listener,
                        PK_INFORM(PK_FAULT_PROVENANCE_DROPPED, .file = NULL),
                        "one file cannot have the object's several names; left out");
        pk_gcda_put(out, profile->gcov.units.items);
        return NULL;
    }
    pk_profile *sum;
    PK_TRY(pk_profile_new(PK_GCOV, &sum));
    pk_error *error = add_up_units(profile, writing, sum);
    if (!error) {
        pk_diagnose(&writing->options->listener,
                    PK_INFORM(PK_FAULT_PROVENANCE_DROPPED, .file = NULL),
                    "the %zu files have different names, and are added up as runs of one object",
                    originals);
        pk_gcda_put(out, sum->gcov.units.items);
    }
    pk_profile_free(sum);
    return error;
}

pk_error *pk_gcfn_write(const pk_profile *profile, const struct pk_writing *writing,
                        struct pk_sink *out) {
    (void)writing;
    if (!profile->gcov.units.count)
        return pk_error_new(PK_ERROR_IMPOSSIBLE, "a stream cannot be empty");
    out->order = order_of(profile->gcov.units.items);
    uint64_t zeros = 0;
    PK_EACH_GCOV_UNIT (unit, &profile->gcov) {
        size_t size = strlen(unit->object.path), step = pk_gcov_length_unit(unit->release);
        pk_put_u32(out, PK_GCFN_MAGIC);
        pk_put_u32(out, unit->object.version);
        pk_put_u32(out, (uint32_t)(size / step + 1));
        pk_put_text(out, unit->object.path);
        pk_put_repeated(out, 0, step - size % step);
        zeros += put_unit(out, unit, true);
    }
    check_zeros(out, zeros);
    return NULL;
}
