#include "formats/sample/afdo.h"
#include "formats/sample/binary.h"

#include <stdio.h>

#define SAMPLE_USE "clang -fprofile-sample-use"
#define PLAIN_FEATURES (PK_USES_WIDE_DISCRIMINATORS | PK_USES_STATED_TOTALS)

static enum pk_match probe_ext(struct pk_span bytes) {
    return pk_match_magic(bytes, pk_span_of(PK_SAMPLE_EXT_MAGIC));
}

static enum pk_match probe_binary(struct pk_span bytes) {
    return pk_match_magic(bytes, pk_span_of(PK_SAMPLE_BINARY_MAGIC));
}

static enum pk_match probe_compact(struct pk_span bytes) {
    return pk_match_magic(bytes, pk_span_of(PK_SAMPLE_COMPACT_MAGIC));
}

static const struct pk_format ext = {
    .info = {"sample-ext", "LLVM sample profile with sections (extbinary)", ".profdata .afdo .prof",
             "103-105", "103", PK_SAMPLES, .binary = true},
    .default_for = PK_SAMPLES,
    .keeps = ~PK_USES_MIXED_SYMBOLS,
    .traits = PK_FORMAT_MARKS_UNIQ,
    .readers = SAMPLE_USE,
    .probe = probe_ext,
    .read = pk_sample_ext_read,
    .adapt = pk_sample_adapt,
    .negotiate = pk_sample_ext_negotiate,
    .write = pk_sample_ext_write,
};

static const struct pk_format binary = {
    .info = {"sample-binary", "LLVM sample profile, plain binary", NULL, "103", "103", PK_SAMPLES,
             .binary = true},
    .keeps = PLAIN_FEATURES,
    .refusal = PK_FAULT_NOT_EXPRESSIBLE_IN_BINARY,
    .readers = SAMPLE_USE,
    .probe = probe_binary,
    .read = pk_sample_binary_read,
    .adapt = pk_sample_adapt,
    .negotiate = pk_sample_binary_negotiate,
    .write = pk_sample_binary_write,
};

static const struct pk_format compact = {
    .info = {"sample-compact", "LLVM sample profile, compact binary (up to LLVM 16)", NULL, "103",
             NULL, PK_SAMPLES, .binary = true},
    .readers = SAMPLE_USE ", up to LLVM 16",
    .probe = probe_compact,
    .read = pk_sample_compact_read,
};

static const struct pk_format text = {
    .info = {"sample-text", "LLVM sample profile as text", ".proftext .txt", "all", "all",
             PK_SAMPLES},
    .keeps = PLAIN_FEATURES | PK_USES_CONTEXTS | PK_USES_PROBES | PK_USES_ATTRIBUTES |
             PK_USES_INLINEE_METADATA | PK_USES_SAMPLE_VTABLES,
    .readers = SAMPLE_USE,
    .probe = pk_sample_text_probe,
    .read = pk_sample_text_read,
    .adapt = pk_sample_adapt,
    .negotiate = pk_sample_text_negotiate,
    .write = pk_sample_text_write,
};

/* GCC reads nothing else, so its profiles stay as they are unless an option speaks of LLVM. */
static bool afdo_is_needed(const pk_profile *profile, const struct pk_write_options *options) {
    struct pk_sample_write_options asked;
    pk_options_load(&asked, sizeof asked, options->samples);
    return pk_samples_are_for_gcc(&profile->samples) && !options->llvm && !asked.md5 &&
           !asked.compress && !asked.split;
}

static void describe_afdo_readers(const pk_profile *profile, char *words, size_t size) {
    static const char *const releases[] = {NULL, "up to GCC 11", "GCC 12 to 15", "GCC 16"};
    unsigned version = profile->meta.version;
    if (version && version < PK_COUNT_OF(releases))
        snprintf(words, size, "gcc -fauto-profile, %s", releases[version]);
    else
        snprintf(words, size, SAMPLE_USE ", and no GCC");
}

static const struct pk_format gcc_afdo = {
    .info = {"gcc-afdo", "GCC AutoFDO profile", ".gcov .afdo", "1-3, *704", "1-3, *704", PK_SAMPLES,
             .binary = true},
    .traits = PK_FORMAT_FOR_GCC,
    .describe_readers = describe_afdo_readers,
    .probe = pk_afdo_probe,
    .read = pk_afdo_read,
    .is_needed = afdo_is_needed,
    .adapt = pk_afdo_adapt,
    .negotiate = pk_afdo_negotiate,
    .write = pk_afdo_write,
};

const struct pk_format *const pk_sample_formats[] = {&ext,  &binary,   &compact,
                                                     &text, &gcc_afdo, NULL};
