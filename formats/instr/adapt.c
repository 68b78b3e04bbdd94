/* Spelling names and hashes as the target release does. */
#include "formats/instr/releases.h"
#include "model/counters/hash_evidence.h"

static struct pk_span with_colon(const struct pk_name *name, void *arg) {
    struct pk_sink *spelling = arg;
    const char *semicolon =
        name->text ? pk_span_last((struct pk_span){name->text, name->length}, ';') : NULL;
    if (!semicolon)
        return (struct pk_span){0};
    spelling->used = 0;
    pk_put_bytes(spelling, name->text, name->length);
    if (spelling->error)
        return (struct pk_span){0};
    for (size_t i = 0; i < spelling->used; i++)
        if (spelling->data[i] == ';')
            spelling->data[i] = ':';
    return pk_sink_bytes(spelling);
}

static pk_error *respell_statics(pk_profile *profile, const struct pk_merge_step *step) {
    struct pk_sink spelling = {0};
    pk_sink_fail(&spelling, pk_profile_rename(profile, with_colon, &spelling, step, NULL));
    pk_error *error = pk_sink_finish(&spelling);
    pk_sink_release(&spelling);
    return error;
}

/* llvm-cov compares hashes with those in the program, so a coverage profile keeps them, and gets a
 * version under which clang expects them unmasked. */
static bool should_mask(const pk_profile *profile, const struct pk_conversion *conversion) {
    const struct pk_producer *producer = &profile->counters.producer;
    if (conversion->options->sparse || pk_counter_options_of(conversion->target).keep_hashes ||
        (pk_profile_uses(profile, PK_COUNTERS) & (PK_USES_BITMAPS | PK_USES_BYTE_COVERAGE)) ||
        (producer->newest_hashes && producer->newest_hashes < PK_HASHES_LLVM_12))
        return false;
    struct pk_hash_evidence evidence = pk_hash_evidence_of(profile);
    if (evidence.wide && !evidence.from_rust)
        pk_diagnose(&conversion->options->listener,
                    PK_INFORM(PK_FAULT_HASHES_MASKED, .remedy = PK_REMEDY_KEEP_HASHES),
                    "masked %zu function hashes as clang 22 does; for llvm-cov and a program that "
                    "an older clang built, keep them",
                    evidence.wide);
    return !evidence.from_rust && (evidence.wide || evidence.narrow);
}

pk_error *pk_instr_adapt(pk_profile *profile, const struct pk_conversion *conversion) {
    const struct pk_format *format = conversion->format;
    if (!(profile->kinds & PK_COUNTERS))
        return NULL;
    struct pk_merge_step step = {.lossy = conversion->target->lossy,
                                 .listener = &conversion->options->listener};
    if (profile->counters.has_conflicts || profile->counters.has_overfull)
        PK_TRY(pk_counters_settle(profile, &step));
    unsigned release = pk_target_release(format, conversion->target);
    if (conversion->target->llvm && release < PK_SEMICOLON_RELEASE &&
        pk_has_semicolon_names(profile))
        PK_TRY(respell_statics(profile, &step));
    if (pk_format_is(format, PK_FORMAT_INDEXED) && release >= PK_MASKED_HASH_RELEASE &&
        should_mask(profile, conversion))
        PK_TRY(pk_counters_mask_hashes(profile, &step));
    return NULL;
}
