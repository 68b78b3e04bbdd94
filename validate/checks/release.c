/* Whether the target compiler reads this file, and reads it correctly. The limits of each release
 * come from the tables that the writers use. */
#include "formats/heap/section.h"
#include "formats/instr/releases.h"
#include "formats/sample/afdo.h"
#include "model/counters/edge_order.h"
#include "validate/build/build.h"
#include "validate/checks/checks.h"

static const struct pk_finding_details unreadable = {PK_RULE_COMPILER_CANNOT_READ,
                                                     .repair = PK_REWRITE};

static void check_features(const struct pk_subject *subject, unsigned kinds, uint64_t known) {
    PK_EACH_KIND (kind, subject->profile->kinds & kinds) {
        uint64_t unknown = kind->uses(subject->profile) & ~known;
        for (size_t i = 0; i < kind->feature_count; i++)
            if ((kind->features[i].bit & unknown) && kind->features[i].worth != PK_PROVENANCE)
                pk_add_finding(subject, PK_FINDING(COMPILER_LACKS_FEATURE, .name = NULL),
                               "it has %s, which %s does not know", kind->features[i].what,
                               subject->validation->target.name);
    }
}

static void check_indexed(const struct pk_subject *subject, const struct pk_target *target) {
    const pk_profile *profile = subject->profile;
    unsigned newest = pk_release_indexed_version(target->llvm);
    if (profile->meta.version > newest && target->llvm <= PK_NEWEST_RELEASE)
        pk_add_finding(subject, PK_FINDING(VERSION_TOO_NEW, .repair = PK_REWRITE),
                       "it has indexed version %u, and %s reads up to %u", profile->meta.version,
                       target->name, newest);
    else if (profile->heap.has_version && target->is_exact &&
             !pk_release_reads_heap(target->llvm, profile->heap.version))
        pk_add_finding(subject, unreadable, "its heap data has version %u, which %s does not read",
                       profile->heap.version, target->name);
}

static void check_llvm_samples(const struct pk_subject *subject, const struct pk_target *target) {
    const pk_profile *profile = subject->profile;
    const char *obstacle = pk_sample_file_obstacle(profile, target->llvm);
    if (obstacle)
        pk_add_finding(subject, unreadable, "%s does not read %s", target->name, obstacle);
    struct pk_write_options options = {sizeof options, .llvm = target->llvm};
    struct pk_writing writing = {&options, pk_profile_uses(profile, PK_SAMPLES), UINT64_MAX};
    /* A refusal is for the layout, which the obstacle has covered. */
    if (profile->meta.row->negotiate)
        pk_error_free(profile->meta.row->negotiate(profile, &writing));
    check_features(
        subject, PK_SAMPLES,
        writing.keeps |
            (profile->samples.flags & PK_SAMPLE_CONTEXTS ? PK_USES_INLINEE_METADATA : 0));
}

static void check_gcc_function(const struct pk_subject *subject, const struct pk_sample_node *top) {
    const struct pk_target *target = &subject->validation->target;
    bool has_targets = false, has_discriminators = false;
    PK_EACH_SAMPLE_NODE (node, top) {
        has_discriminators |= PK_SAMPLE_DISCRIMINATOR(node->place) != 0;
        PK_EACH_SAMPLE_CELL (cell, node) {
            has_targets |= cell->kind == PK_CELL_TARGET;
            has_discriminators |= PK_SAMPLE_DISCRIMINATOR(cell->place) != 0;
        }
    }
    struct pk_finding_details details = {PK_RULE_GCC_MISREADS, pk_subject_name(subject, top->name),
                                         subject->weights[top->name].total, .repair = PK_REWRITE};
    if (has_targets && target->gcc == PK_GCC_CRASHES_ON_TARGETS) {
        details.severity = PK_ERROR;
        pk_add_finding(subject, details, "it has call targets, on which %s crashes", target->name);
    } else if (has_discriminators && target->gcc < PK_GCC_READS_DISCRIMINATORS) {
        pk_add_finding(subject, details,
                       "it has discriminators, and %s keeps only the last count of a line",
                       target->name);
    }
}

static void check_for_gcc(const struct pk_subject *subject, const struct pk_target *target) {
    const pk_profile *profile = subject->profile;
    unsigned version = pk_afdo_version_of_gcc(target->gcc);
    if (!(profile->kinds & PK_SAMPLES)) {
        if (profile->kinds & (PK_COUNTERS | PK_HEAP))
            pk_add_finding(subject, PK_FINDING(COMPILER_CANNOT_READ, .name = NULL),
                           "GCC does not read LLVM's %s profiles", pk_kinds_name(profile->kinds));
        return;
    }
    if (!pk_format_is(profile->meta.row, PK_FORMAT_FOR_GCC))
        pk_add_finding(subject, unreadable, "%s reads only the gcc-afdo format", target->name);
    else if (profile->meta.version != version)
        pk_add_finding(subject, unreadable,
                       "it has gcc-afdo version %u, and %s reads only version %u",
                       profile->meta.version, target->name, version);
    /* Writing the right format and version removes what GCC would misread. */
    else
        for (size_t id = 0; id < profile->samples.records.count; id++)
            check_gcc_function(subject, profile->samples.records.items[id].nodes);
}

pk_error *pk_check_release(const struct pk_subject *subject) {
    const struct pk_target *target = &subject->validation->target;
    const pk_profile *profile = subject->profile;
    /* Samples may not be in a file yet, or may be in YAML, which another rule reports. */
    bool is_stored = profile->meta.row && !pk_format_is(profile->meta.row, PK_FORMAT_DOCUMENT);
    if (target->gcc && is_stored)
        check_for_gcc(subject, target);
    if (target->llvm && pk_format_is(profile->meta.row, PK_FORMAT_INDEXED))
        check_indexed(subject, target);
    if (target->llvm && is_stored && (profile->kinds & PK_SAMPLES))
        check_llvm_samples(subject, target);
    return NULL;
}

const struct pk_target *pk_misreading_compiler(const struct pk_subject *subject) {
    const pk_validation *validation = subject->validation;
    const struct pk_target *compilers[] = {&validation->target, &validation->build_compiler};
    for (size_t i = 0; i < PK_COUNT_OF(compilers); i++)
        if (pk_counters_misread_by(subject->profile, compilers[i]->edge_order))
            return compilers[i];
    return NULL;
}

pk_error *pk_check_counter_release(const struct pk_subject *subject) {
    const struct pk_target *target = &subject->validation->target;
    if (target->llvm)
        check_features(subject, PK_COUNTERS, pk_release_features(target->llvm));
    const struct pk_target *reader = pk_misreading_compiler(subject);
    if (reader)
        pk_add_finding(subject, PK_FINDING(EDGE_ORDER_MISMATCH, .name = NULL),
                       "the compiler has changed: the counters come from %s, and go to %s",
                       pk_edge_order_releases(pk_counters_edge_order(subject->profile)),
                       reader->name);
    return NULL;
}

pk_error *pk_check_build_compiler(const struct pk_subject *subject) {
    const struct pk_target *target = &subject->validation->target,
                           *build = &subject->validation->build_compiler;
    bool compares_hashes = subject->profile->kinds & PK_COUNTERS && subject->validation->build &&
                           subject->validation->build->code.instrumented.list.count;
    if (compares_hashes && subject->purpose == PK_FOR_PGO && target->llvm && build->llvm &&
        target->llvm <= PK_NEWEST_RELEASE &&
        (build->is_exact ? target->llvm != build->llvm : target->raw_version != build->raw_version))
        pk_add_finding(subject, PK_FINDING(BUILD_OF_OTHER_COMPILER, .name = NULL),
                       "the hashes are those of %s, and %s will read the profile", build->name,
                       target->name);
    return NULL;
}
