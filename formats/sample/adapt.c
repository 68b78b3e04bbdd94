/* Adapts samples to their target, and above all to what GCC can tell apart. */
#include "formats/sample/afdo.h"
#include "model/names/canonical.h"
#include "model/samples/reshape/reshape.h"

static struct pk_span cut_to_shared_stem(const struct pk_name *name, void *shared) {
    struct pk_span stem = pk_name_stem((struct pk_span){name->text, name->length});
    return name->text && pk_names_find(shared, stem) != PK_NONE ? stem : (struct pk_span){0};
}

static pk_error *merge_clones(pk_profile *profile, unsigned version,
                              const struct pk_merge_step *step) {
    struct pk_names shared = {0};
    size_t changed = 0;
    pk_error *error = pk_afdo_shared_stems(profile, version, &shared);
    if (!error && shared.entries.count)
        error = pk_profile_rename(profile, cut_to_shared_stem, &shared, step, &changed);
    if (!error && changed)
        pk_diagnose(
            step->listener, PK_INFORM(PK_FAULT_CLONES_MERGED, .file = NULL),
            "merged %zu name(s) with others that GCC before 16 cannot tell them from, since "
            "it stops reading at the first dot",
            changed);
    pk_names_release(&shared);
    return error;
}

static struct pk_span without_file(const struct pk_name *name, void *profile) {
    return name->text
               ? pk_afdo_split_name(profile, (struct pk_span){name->text, name->length}).function
               : (struct pk_span){0};
}

/* No compiler but GCC 16 looks samples up by file. */
pk_error *pk_sample_adapt(pk_profile *profile, const struct pk_conversion *conversion) {
    if (!(profile->samples.flags & PK_SAMPLE_SOURCE_FILES))
        return NULL;
    struct pk_merge_step step = pk_conversion_merge_step(conversion);
    pk_error *loss = pk_error_new(PK_ERROR_LOSSY, "only gcc-afdo version 3 tells apart static "
                                                  "functions that share a name");
    pk_error_suggest(loss, PK_REMEDY_CHOOSE_GCC,
                     "write it for a newer GCC, or add their samples up");
    PK_TRY(pk_accept_loss(pk_error_in_file(loss, profile->meta.origin), step.lossy, step.listener));
    PK_TRY(pk_profile_rename(profile, without_file, profile, &step, NULL));
    return pk_samples_set_flags(profile,
                                profile->samples.flags & ~(unsigned)PK_SAMPLE_SOURCE_FILES);
}

/* Newer releases read discriminators, but number them otherwise than clang does. */
static pk_error *drop_what_gcc_misreads(pk_profile *profile, unsigned gcc,
                                        const struct pk_merge_step *step) {
    struct pk_line_details drop = {.discriminators = gcc < PK_GCC_READS_DISCRIMINATORS ||
                                                     !pk_samples_are_for_gcc(&profile->samples),
                                   .targets = gcc == PK_GCC_CRASHES_ON_TARGETS};
    PK_TRY(pk_samples_simplify_lines(profile, &drop, step));
    if (drop.targets)
        pk_diagnose(step->listener, PK_WARN(PK_FAULT_CALL_TARGETS_DROPPED, .file = NULL),
                    "left out the call targets, on which GCC %u crashes", gcc);
    if (drop.discriminators)
        pk_diagnose(
            step->listener, PK_INFORM(PK_FAULT_DISCRIMINATORS_CUT, .file = NULL),
            "GCC %u would misread these discriminators, so each line keeps its largest count", gcc);
    return NULL;
}

pk_error *pk_afdo_adapt(pk_profile *profile, const struct pk_conversion *conversion) {
    if (!(profile->kinds & PK_SAMPLES))
        return NULL;
    struct pk_merge_step step = pk_conversion_merge_step(conversion);
    struct pk_writing writing = {.options = conversion->target,
                                 .uses = pk_profile_uses(profile, PK_SAMPLES)};
    PK_TRY(pk_afdo_negotiate(profile, &writing));
    /* The writer refuses these, and says why. */
    if (writing.uses & (PK_USES_CONTEXTS | PK_USES_PROBES))
        return NULL;
    unsigned gcc = pk_sample_write_options(&writing).gcc;
    if (gcc)
        PK_TRY(drop_what_gcc_misreads(profile, gcc, &step));
    if (step.lossy && (pk_profile_uses(profile, PK_SAMPLES) & PK_USES_WIDE_DISCRIMINATORS)) {
        pk_diagnose(step.listener, PK_WARN(PK_FAULT_DISCRIMINATORS_CUT, .file = NULL),
                    "gcc-afdo cannot hold discriminators above 65535; their high bits are dropped");
        PK_TRY(pk_samples_mask_discriminators(profile, UINT16_MAX, &step));
    }
    if (writing.version != PK_AFDO_FOR_GCC_16)
        PK_TRY(pk_sample_adapt(profile, conversion));
    return merge_clones(profile, writing.version, &step);
}
