/* Choosing the version to write. With no stated target it is the oldest that holds the data, is
 * read by the compiler that made the input, and keeps the generation of front-end hashes. */
#include "formats/heap/section.h"
#include "formats/instr/releases.h"
#include "formats/instr/value_data.h"
#include "model/counters/edge_order.h"
#include "model/counters/hash_evidence.h"
#include "model/counters/raw_layout.h"

/* With this many digests and no top bit, the odds of a compiler before 22 are 1 in 4,096. */
enum { DIGESTS_TO_CHOOSE_VERSION = 3 };
/* Every llvm-cov since 19 reads version 12, so coverage stays there up to odds of 1 in 2^32. */
enum { DIGESTS_TO_BE_SURE = 8 };
enum { LAST_UNMASKED_VERSION = 12, USUAL_RAW_VERSION = 10 };

/* An indexed version alone is no sign of an old reader, since newer ones take it too. */
static enum pk_edge_order target_edge_order(const struct pk_format *format,
                                            const struct pk_write_options *options) {
    return pk_format_is(format, PK_FORMAT_ONE_RUN) && options->version
               ? pk_edge_order_of_raw(options->version)
               : pk_edge_order_of_release(options->llvm);
}

/* Whether llvm-profdata of this release would have read the inputs. */
static bool release_reads(unsigned release, const struct pk_producer *producer) {
    return !producer->raw_version &&
           producer->indexed_version <= pk_release_indexed_version(release);
}

static pk_error *check_edge_order(const pk_profile *profile, const struct pk_format *format,
                                  const struct pk_write_options *options) {
    enum pk_edge_order target = target_edge_order(format, options);
    if (!pk_counters_misread_by(profile, target))
        return NULL;
    bool strict = pk_counter_options_of(options).keep_edge_order &&
                  !release_reads(options->llvm, &profile->counters.producer);
    pk_error *error = pk_error_new(strict ? PK_ERROR_IMPOSSIBLE : PK_ERROR_LOSSY,
                                   "the IR counters come from %s, and %s would put many of them on "
                                   "other edges under the same hashes",
                                   pk_edge_order_releases(pk_counters_edge_order(profile)),
                                   pk_edge_order_releases(target));
    pk_error_set_fault(error, PK_FAULT_MIXED_COUNTER_LAYOUT, 0);
    if (strict)
        return pk_error_suggest(error, PK_REMEDY_REBASE,
                                "train with the target compiler, or carry the counts to its build");
    pk_error_advise(error, "train with the target compiler, rebase the profile on its build, or "
                           "write the counts as they are");
    return pk_accept_loss(error, options->lossy, &options->listener);
}

static pk_error *check_target(const pk_profile *profile, const struct pk_writing *writing,
                              unsigned oldest, unsigned newest) {
    const struct pk_format *format = writing->format;
    const struct pk_write_options *options = writing->options;
    if (options->llvm && options->llvm < PK_OLDEST_RELEASE)
        return pk_error_new(PK_ERROR_USAGE, "output is written for LLVM %d and later, not %u",
                            PK_OLDEST_RELEASE, options->llvm);
    if (options->version && (options->version < oldest || options->version > newest))
        return pk_error_new(PK_ERROR_USAGE, "%s version %u is not written", format->info.name,
                            options->version);
    PK_TRY(check_edge_order(profile, format, options));
    if (options->llvm && pk_target_release(format, options) < PK_SEMICOLON_RELEASE &&
        pk_has_semicolon_names(profile))
        return pk_error_advise(pk_error_new(PK_ERROR_IMPOSSIBLE,
                                            "LLVM %u would ignore functions named 'file;name'",
                                            options->llvm),
                               "pk_convert respells them");
    if (profile->counters.has_conflicts)
        return pk_error_advise(pk_error_new(PK_ERROR_IMPOSSIBLE,
                                            "some records share a name and a hash but not a shape"),
                               "pk_convert settles them");
    return pk_value_data_check(profile, writing);
}

/* The release whose features an output of this version has. */
static unsigned release_of(const struct pk_writing *writing) {
    unsigned release =
        pk_target_release(writing->format, &(struct pk_write_options){.version = writing->version});
    return writing->options->llvm ? PK_MIN(release, writing->options->llvm) : release;
}

pk_error *pk_text_negotiate(const pk_profile *profile, struct pk_writing *writing) {
    PK_TRY(check_target(profile, writing, 1, UINT32_MAX));
    if ((profile->counters.flags & (PK_CONTEXT_SENSITIVE | PK_IR_LEVEL)) == PK_CONTEXT_SENSITIVE)
        return pk_error_advise(
            pk_error_new(PK_ERROR_IMPOSSIBLE,
                         "text cannot express a context-sensitive front-end profile"),
            "no compiler makes one, so the flags of the input are probably damaged");
    unsigned release = writing->options->llvm ? writing->options->llvm : PK_NEWEST_RELEASE;
    writing->keeps = pk_release_features(release) &
                     ~(uint64_t)(PK_USES_BINARY_IDS | PK_USES_ENTRY_ONLY | PK_USES_UNIFORMITY);
    return NULL;
}

static unsigned oldest_version_with(uint64_t features) {
    unsigned release = PK_OLDEST_RELEASE;
    while (features & pk_release_features(PK_NEWEST_RELEASE) & ~pk_release_features(release))
        release++;
    return pk_release_indexed_version(release);
}

/* The newest version that the producer is sure to read; 0 if it is not known. */
static unsigned version_of_producer(const struct pk_producer *producer) {
    unsigned release = PK_OLDEST_RELEASE;
    while (pk_release_raw_version(release) < producer->raw_version)
        release++;
    unsigned from_raw = PK_MAX(pk_release_indexed_version(release), PK_HASHES_LLVM_6);
    return PK_MAX(producer->raw_version ? from_raw : 0, producer->indexed_version);
}

static unsigned oldest_sufficient_version(const pk_profile *profile,
                                          const struct pk_writing *writing) {
    unsigned producer = version_of_producer(&profile->counters.producer);
    unsigned version = producer ? PK_MIN(producer, PK_HASHES_LLVM_12) : PK_HASHES_LLVM_12;
    version = PK_MAX(version, PK_INDEXED_SUMMARY);
    if (pk_counters_edge_order(profile) == PK_EDGES_SINCE_18)
        version = PK_MAX(version, PK_NEW_EDGES_INDEXED);
    uint64_t wanted = writing->uses;
    if (producer < PK_INDEXED_BINARY_IDS)
        wanted &= ~(uint64_t)PK_USES_BINARY_IDS;
    if (profile->counters.flags & PK_TEMPORAL)
        wanted |= PK_USES_TRACES;
    version = PK_MAX(version, oldest_version_with(wanted));
    if (profile->kinds & PK_HEAP)
        version = PK_MAX(version, pk_heap_section_oldest_version(profile, writing->options));
    return version;
}

static bool is_ambiguous(const struct pk_producer *producer) {
    return !producer->newest_hashes || producer->oldest_hashes < producer->newest_hashes;
}

/* Gives the likeliest hash generation of the inputs that is not newer than `limit`. */
static enum pk_hash_generation judge_generation(const struct pk_producer *producer,
                                                struct pk_hash_evidence evidence, unsigned limit) {
    enum pk_hash_generation newest =
        producer->newest_hashes ? producer->newest_hashes : PK_HASHES_LLVM_22;
    enum pk_hash_generation allowed = pk_hash_generation_of(limit);
    if (producer->oldest_hashes == PK_HASHES_LLVM_22 && newest >= PK_HASHES_LLVM_12)
        newest = PK_HASHES_LLVM_22;
    if (newest < PK_HASHES_LLVM_22)
        return PK_MIN(newest, PK_MAX(allowed, producer->oldest_hashes));
    bool masked = !evidence.wide && !evidence.from_rust && evidence.narrow &&
                  (allowed == PK_HASHES_LLVM_22 || !is_ambiguous(producer) ||
                   evidence.narrow >= DIGESTS_TO_CHOOSE_VERSION);
    if (masked)
        return PK_HASHES_LLVM_22;
    return producer->oldest_hashes ? PK_HASHES_LLVM_12 : PK_MIN(allowed, PK_HASHES_LLVM_12);
}

enum pk_hash_generation pk_hashes_to_state(const pk_profile *profile) {
    const struct pk_producer *producer = &profile->counters.producer;
    if ((profile->counters.flags & PK_IR_LEVEL) || !profile->counters.records.count ||
        !producer->newest_hashes)
        return PK_HASHES_UNKNOWN;
    struct pk_hash_evidence evidence = pk_hash_evidence_of(profile);
    enum pk_hash_generation known = judge_generation(producer, evidence, PK_INDEXED_NEWEST);
    if (known >= PK_HASHES_LLVM_12 && is_ambiguous(producer))
        return PK_HASHES_UNKNOWN;
    enum pk_hash_generation guessed =
        judge_generation(&(struct pk_producer){0}, evidence, PK_INDEXED_NEWEST);
    return known == guessed ? PK_HASHES_UNKNOWN : known;
}

static void explain_guess(const struct pk_producer *producer, struct pk_hash_evidence evidence,
                          const struct pk_writing *writing) {
    const struct pk_listener *listener = &writing->options->listener;
    if (!is_ambiguous(producer) || evidence.from_rust)
        return;
    if (writing->version >= PK_HASHES_LLVM_22 && evidence.narrow &&
        evidence.narrow < DIGESTS_TO_CHOOSE_VERSION &&
        producer->indexed_version < PK_HASHES_LLVM_22)
        pk_diagnose(listener, PK_WARN(PK_FAULT_PRODUCER_GUESSED, .remedy = PK_REMEDY_CHOOSE_LLVM),
                    "writing indexed version 13, since %zu function hash%s like clang 22's; if an "
                    "older clang made the input, say which",
                    evidence.narrow, evidence.narrow == 1 ? " looks" : "es look");
    if (producer->newest_hashes && producer->oldest_hashes < PK_HASHES_LLVM_12)
        pk_diagnose(listener, PK_INFORM(PK_FAULT_PRODUCER_GUESSED, .remedy = PK_REMEDY_CHOOSE_LLVM),
                    "raw version %u does not say which clang made it, so this is written for the "
                    "newest that could have, unless you choose another",
                    producer->raw_version);
}

static pk_error *refuse_hashes(const struct pk_writing *writing, enum pk_fault fault,
                               const char *cause, const char *advice) {
    enum pk_remedy remedy =
        fault == PK_FAULT_MIXED_HASH_GENERATIONS ? PK_REMEDY_CHOOSE_LLVM_22 : PK_REMEDY_NONE;
    pk_error *loss = pk_error_suggest(pk_error_new(PK_ERROR_LOSSY, "%s", cause), remedy, advice);
    return pk_accept_loss(pk_error_with_fault(loss, fault), writing->options->lossy,
                          &writing->options->listener);
}

/* Whether hashes that look like clang 22's should still get the version that LLVM 19 reads. */
static bool doubts_clang_22(const pk_profile *profile, const struct pk_writing *writing,
                            struct pk_hash_evidence evidence) {
    const struct pk_counters *counters = &profile->counters;
    bool for_coverage =
        counters->for_coverage || (writing->uses & (PK_USES_BITMAPS | PK_USES_BYTE_COVERAGE));
    return is_ambiguous(&counters->producer) &&
           (counters->saw_wide_hash || (for_coverage && evidence.narrow < DIGESTS_TO_BE_SURE));
}

/* Clang picks its front-end hash by the version, so the version has to follow the hashes. */
static pk_error *follow_hashes(const pk_profile *profile, struct pk_writing *writing) {
    const struct pk_write_options *options = writing->options;
    const struct pk_producer *producer = &profile->counters.producer;
    struct pk_hash_evidence evidence = pk_hash_evidence_of(profile);
    bool stated = options->version || options->llvm;
    unsigned generation =
        judge_generation(producer, evidence, stated ? writing->version : PK_INDEXED_NEWEST);
    if (!stated && generation == PK_HASHES_LLVM_22 && doubts_clang_22(profile, writing, evidence))
        generation = PK_HASHES_LLVM_12;
    bool suits_22 = generation >= PK_HASHES_LLVM_12 && !evidence.wide &&
                    (generation == PK_HASHES_LLVM_22 || !evidence.narrow || evidence.from_rust ||
                     is_ambiguous(producer));
    unsigned newest = suits_22                          ? PK_INDEXED_NEWEST
                      : generation >= PK_HASHES_LLVM_12 ? LAST_UNMASKED_VERSION
                                                        : generation;
    if (!stated) {
        unsigned usual = producer->raw_version >= USUAL_RAW_VERSION ? LAST_UNMASKED_VERSION : 0;
        usual = PK_MAX(usual, producer->indexed_version);
        writing->version = PK_MAX(writing->version, PK_MAX(generation, usual));
    }
    if (!options->version && !(writing->uses & PK_USES_UNIFORMITY))
        writing->version = PK_MIN(writing->version, newest);
    if (!stated)
        explain_guess(producer, evidence, writing);
    if (evidence.from_rust)
        return NULL;
    if (evidence.twins || (evidence.wide && producer->oldest_hashes == PK_HASHES_LLVM_22))
        return refuse_hashes(writing, PK_FAULT_MIXED_HASH_GENERATIONS,
                             "the inputs come from clang 22 and from an older clang, whose hashes "
                             "differ, so a compiler would use only a part",
                             "write for LLVM 22 to unite them, or for llvm-cov keep both");
    if (writing->version < generation || writing->version > newest)
        return refuse_hashes(
            writing, PK_FAULT_FRONTEND_HASH_DOWNGRADE,
            "the target computes front-end hashes in another way than the compiler "
            "that made the profile, and they cannot be converted",
            "train with the target compiler; for llvm-cov the loss does not matter");
    return NULL;
}

static bool raw_can_have(unsigned version, enum pk_hash_generation hashes) {
    struct pk_producer producer = pk_producer_of_raw(version);
    return producer.oldest_hashes <= hashes && hashes <= producer.newest_hashes;
}

/* A raw version implies its generations of front-end hashes, and has no way to state another. */
static pk_error *check_raw_hashes(const pk_profile *profile, const struct pk_writing *writing) {
    const struct pk_producer *known = &profile->counters.producer;
    struct pk_producer implied = pk_producer_of_raw(writing->version);
    if ((profile->counters.flags & PK_IR_LEVEL) || !known->newest_hashes ||
        (known->oldest_hashes <= implied.newest_hashes &&
         implied.oldest_hashes <= known->newest_hashes))
        return NULL;
    struct pk_hash_evidence evidence = pk_hash_evidence_of(profile);
    /* Short hashes are the same from LLVM 12 on. */
    if (evidence.from_rust ||
        (!evidence.wide && !evidence.narrow &&
         PK_MIN(known->newest_hashes, implied.newest_hashes) >= PK_HASHES_LLVM_12))
        return NULL;
    return refuse_hashes(
        writing, PK_FAULT_FRONTEND_HASH_DOWNGRADE,
        "this raw version stands for another generation of front-end hashes",
        "choose the version of the compiler that made the profile; for llvm-cov, accept the loss");
}

static unsigned raw_version_of_producer(const pk_profile *profile) {
    unsigned source = profile->counters.producer.raw_version;
    enum pk_edge_order order = pk_counters_edge_order(profile);
    /* A document or a caller can state a version that is older than any known layout. */
    if (source && (!order || order == pk_edge_order_of_raw(source)))
        return PK_MAX(source, (unsigned)PK_RAW_OLDEST);
    enum pk_hash_generation hashes = pk_hashes_to_state(profile);
    for (unsigned version = PK_NEW_EDGES_RAW; hashes && version >= PK_RAW_OLDEST; version--)
        if (raw_can_have(version, hashes))
            return version;
    return order == PK_EDGES_UNTIL_17 ? PK_NEW_EDGES_RAW - 1 : USUAL_RAW_VERSION;
}

pk_error *pk_raw_negotiate(const pk_profile *profile, struct pk_writing *writing) {
    const struct pk_write_options *options = writing->options;
    PK_TRY(check_target(profile, writing, PK_RAW_OLDEST, PK_RAW_NEWEST));
    if (!options->version && options->llvm > PK_NEWEST_RELEASE)
        return pk_error_new(PK_ERROR_IMPOSSIBLE, "the raw version of LLVM %u is not known",
                            options->llvm);
    writing->version = options->version ? options->version
                       : options->llvm  ? pk_release_raw_version(options->llvm)
                                        : raw_version_of_producer(profile);
    if (!options->version && !options->llvm)
        PK_TRY(check_edge_order(profile, writing->format,
                                &(struct pk_write_options){.version = writing->version,
                                                           .lossy = options->lossy,
                                                           .listener = options->listener}));
    PK_TRY(check_raw_hashes(profile, writing));
    writing->keeps = pk_release_features(release_of(writing)) &
                     ~(uint64_t)(PK_USES_UNIFORMITY | PK_USES_BINARY_IDS);
    if (writing->version >= PK_RAW_BINARY_IDS_SINCE)
        writing->keeps |= PK_USES_BINARY_IDS;
    return NULL;
}

pk_error *pk_indexed_negotiate(const pk_profile *profile, struct pk_writing *writing) {
    const struct pk_write_options *options = writing->options;
    struct pk_counter_write_options own = pk_counter_options_of(options);
    PK_TRY(check_target(profile, writing, PK_INDEXED_SUMMARY, PK_INDEXED_NEWEST));
    bool drop_vtable_names = !own.keep_vtable_names && (own.drop_unrecorded_names || options->llvm);
    writing->version = options->version ? options->version
                       : options->llvm  ? pk_release_indexed_version(options->llvm)
                                        : oldest_sufficient_version(profile, writing);
    if (!(profile->counters.flags & PK_IR_LEVEL) && profile->counters.records.count)
        PK_TRY(follow_hashes(profile, writing));
    writing->keeps = pk_release_features(release_of(writing));
    if (drop_vtable_names)
        writing->keeps &= ~(uint64_t)PK_USES_VTABLE_NAMES;
    return (profile->kinds & PK_HEAP) ? pk_heap_section_negotiate(profile, writing) : NULL;
}
