/* Drops the coldest sample records until the output fits. */
#include "convert/steps.h"
#include <inttypes.h>

static pk_error *discard(void *arg, struct pk_span bytes) {
    (void)arg, (void)bytes;
    return NULL;
}

static pk_error *measure(const pk_profile *profile, const struct pk_conversion *conversion,
                         uint64_t *size) {
    struct pk_write_options quiet = *conversion->target;
    quiet.listener = (struct pk_listener){0};
    struct pk_sink out = {.drain = discard};
    pk_error *error = pk_write_to_sink(profile, conversion->format, &quiet, &out, NULL);
    *size = pk_sink_offset(&out);
    pk_sink_release(&out);
    return error;
}

/* Cold records are small, so the share of records dropped has to exceed the share of bytes. The
 * rule is llvm-profdata's, which makes the outputs the same. */
static pk_error *meet_size_limit(pk_profile *profile, const struct pk_conversion *conversion,
                                 uint64_t limit) {
    size_t before = profile->samples.records.count, count = before;
    for (;;) {
        uint64_t size;
        PK_TRY(measure(profile, conversion, &size));
        if (size <= limit)
            break;
        double ratio = (double)limit / (double)size;
        size_t wanted = (size_t)(2 * (double)count * ratio * ratio + 1) / 2;
        if (count <= 1)
            return pk_error_advise(
                pk_error_with_fault(
                    pk_error_new(PK_ERROR_IMPOSSIBLE, "no record fits in %" PRIu64 " bytes", limit),
                    PK_FAULT_SIZE_LIMIT_TOO_LOW),
                "raise the size limit");
        count = PK_MIN(PK_MAX(wanted, 1), count - 1);
        PK_TRY(pk_samples_keep_hottest(profile, count));
    }
    if (count < before)
        pk_diagnose(&conversion->options->listener, PK_INFORM(PK_FAULT_SIZE_LIMIT, .file = NULL),
                    "kept the hottest %zu of %zu records to fit in %" PRIu64 " bytes", count,
                    before, limit);
    return NULL;
}

pk_error *pk_step_size_limit(pk_profile *profile, const struct pk_conversion *conversion) {
    struct pk_sample_convert_options options;
    pk_options_load(&options, sizeof options, conversion->options->samples);
    if (!options.size_limit)
        return NULL;
    if (!(profile->kinds & PK_SAMPLES)) {
        pk_diagnose(&conversion->options->listener, PK_WARN(PK_FAULT_SIZE_LIMIT, .file = NULL),
                    "the size limit is ignored, since only sample profiles can be cut to fit");
        return NULL;
    }
    return conversion->format
               ? meet_size_limit(profile, conversion, options.size_limit)
               : pk_error_new(PK_ERROR_USAGE, "a size limit needs a target to measure");
}
