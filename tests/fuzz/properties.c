/* What must hold for every profile that a reader accepts. */
#include "tests/fuzz/fuzz.h"

#include <profkit/profkit.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

void fuzz_fail(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fputs("property violated: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    abort();
}

void fuzz_require(pk_error *error, const char *what) {
    if (error)
        fuzz_fail("%s failed: %s", what, pk_error_message(error));
}

bool fuzz_succeeded(pk_error *error) {
    if (!error)
        return true;
    if (pk_error_code_of(error) == PK_ERROR_NO_MEMORY || !*pk_error_details(error)->cause)
        fuzz_fail("a small input gave the error '%s'", pk_error_message(error));
    pk_error_message(error);
    pk_error_free(error);
    return false;
}

void fuzz_require_equal(const pk_profile *a, const pk_profile *b, const char *what) {
    bool equal;
    fuzz_require(pk_profile_equal(a, b, &equal), "comparing");
    if (equal)
        return;
    const struct pk_write_options yaml = {sizeof yaml, .format = "yaml"};
    pk_error_free(pk_write_file(a, "-", &yaml, NULL));
    pk_error_free(pk_write_file(b, "-", &yaml, NULL));
    fuzz_fail("%s gives another profile", what);
}

/* Takes the next digit of `choice`. */
static unsigned pick(size_t *choice, size_t count) {
    size_t digit = *choice % count;
    *choice /= count;
    return (unsigned)digit;
}

static void note_change(const struct pk_diagnostic *diagnostic, void *changed) {
    (void)diagnostic;
    *(bool *)changed = true;
}

/* These have one field where the model has several, or round its numbers. */
static bool is_approximate(const char *format) {
    return strcmp(format, "csv") == 0;
}

/* What is written can be read, and is equal unless the writer reported a loss. */
static void check_round_trip(const pk_profile *profile, struct pk_write_options options) {
    bool changed = false, is_yaml = strcmp(options.format, "yaml") == 0;
    options.listener = (struct pk_listener){note_change, &changed};
    void *bytes = NULL;
    size_t size = 0;
    pk_error *error = pk_write_memory(profile, &options, &bytes, &size);
    if (is_yaml)
        fuzz_require(error, "writing yaml");
    const struct pk_format *format;
    fuzz_require(pk_format_named(options.format, &format), "finding a format");
    if (fuzz_succeeded(error) && size && format->read) {
        const struct pk_read_options read = {sizeof read, .format = options.format, .threads = 1};
        pk_profile *again;
        fuzz_require(pk_read_memory(bytes, size, &read, &again), options.format);
        const char *own = pk_profile_format(profile);
        bool is_foreign = !is_yaml && !(own && strcmp(own, options.format) == 0 && !options.llvm);
        /* Another format says less about the producer, and derives some heap fields. */
        if (is_foreign)
            again->counters.producer = profile->counters.producer;
        if (!changed && !is_approximate(options.format) &&
            !(is_foreign && (profile->kinds & PK_HEAP)))
            fuzz_require_equal(profile, again, options.format);
        pk_profile_free(again);
    }
    free(bytes);
}

static const char *pick_writer(size_t *choice) {
    size_t count = 1;
    while (pk_format_row(count))
        count++;
    for (size_t i = pick(choice, count);; i = (i + 1) % count)
        if (pk_format_row(i)->write)
            return pk_format_row(i)->info.name;
}

static void check_conversion(pk_profile *profile, size_t choice) {
    static const unsigned releases[] = {0, 22, 19, 16, 13};
    struct pk_write_options target = {sizeof target, .format = pick_writer(&choice), .threads = 1};
    target.lossy = pick(&choice, 2);
    target.llvm = releases[pick(&choice, PK_COUNT_OF(releases))];
    struct pk_sample_write_options packing = {sizeof packing};
    if (strcmp(target.format, "sample-ext") == 0) {
        packing.md5 = pick(&choice, 2);
        packing.compress = pick(&choice, 2);
        packing.split = pick(&choice, 2);
        target.samples = &packing;
    }
    struct pk_sample_convert_options samples = {sizeof samples};
    samples.layout = (enum pk_sample_layout)pick(&choice, 3);
    samples.merge_cold = pick(&choice, 2);
    struct pk_rename_options rename = {sizeof rename};
    rename.suffixes = pick(&choice, 2) ? PK_CUT_ALL : PK_CUT_NONE;
    const struct pk_convert_options options = {
        sizeof options, .rename = &rename, .target = &target,
        .samples = pk_profile_kinds(profile) == PK_SAMPLES ? &samples : NULL};
    if (fuzz_succeeded(pk_convert(profile, &options)))
        check_round_trip(profile, target);
}

static void check_show(const pk_profile *profile, size_t choice) {
    struct pk_show_options options = {sizeof options, .mangled = true, .width = 80};
    options.format = (enum pk_show_format)pick(&choice, 3);
    options.blocks = pick(&choice, 2);
    fuzz_succeeded(pk_show(profile, "/dev/null", &options));
}

static void check_validation(const pk_profile *profile) {
    pk_validation *validation;
    fuzz_require(pk_validate(profile, NULL, &validation), "validating");
    pk_validation_free(validation);
}

void fuzz_check_profile(pk_profile *profile, size_t choice) {
    struct pk_write_options same = {sizeof same, .format = "yaml", .threads = 1};
    /* Spreads neighbouring choices over all the options. */
    choice = (size_t)((uint64_t)choice * 0x9e3779b97f4a7c15 >> 32);
    check_validation(profile);
    /* One of the slow checks for each input keeps the readers' share of the time high. */
    switch (pick(&choice, 4)) {
    case 0:
        check_round_trip(profile, same);
        break;
    case 1:
        check_show(profile, choice);
        break;
    default:
        break;
    }
    same.format = pk_profile_format(profile);
    if (same.format)
        check_round_trip(profile, same);
    check_conversion(profile, choice);
    pk_profile_free(profile);
}
