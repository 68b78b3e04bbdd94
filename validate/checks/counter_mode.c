/* Whether the counters are of a sort that the compiler uses, under the hashes that it looks up. */
#include "formats/instr/releases.h"
#include "model/counters/hash_evidence.h"
#include "validate/checks/checks.h"

/* Before clang 22, the chance that this many hashes all have their top four bits clear is one in a
 * million. */
enum { DIGESTS_TO_REPORT = 5 };

static void find_wide_hashes(const struct pk_subject *subject) {
    const struct pk_counters *counters = &subject->profile->counters;
    for (size_t id = 0; id < counters->records.count; id++) {
        const struct pk_record *record = &counters->records.items[id];
        if (record->data.hash & PK_TOP_HASH_BITS)
            pk_add_finding(
                subject,
                PK_FINDING(FRONTEND_HASH_WIDTH, .name = pk_subject_name(subject, record->name),
                           .counts = pk_record_weight(&record->data), .repair = PK_REWRITE),
                "its hash 0x%016" PRIx64 " is too wide for version %u", record->data.hash,
                subject->profile->meta.version);
    }
}

static void check_width(const struct pk_subject *subject, struct pk_hash_evidence evidence) {
    const pk_validation *validation = subject->validation;
    unsigned llvm = validation->target.llvm, version = subject->profile->meta.version;
    bool indexed = pk_format_is(subject->profile->meta.row, PK_FORMAT_INDEXED);
    bool says_masked = indexed && version >= PK_HASHES_LLVM_22;
    if (says_masked && evidence.wide && validation->options.purpose != PK_FOR_COVERAGE &&
        pk_purposes_of(subject->profile) != PK_SUITS_COVERAGE)
        find_wide_hashes(subject);
    if (evidence.wide || evidence.narrow < (says_masked ? 1 : DIGESTS_TO_REPORT))
        return;
    if (llvm && llvm < PK_MASKED_HASH_RELEASE)
        pk_add_finding(subject, PK_FINDING(FRONTEND_HASH_DOWNGRADE, .name = NULL),
                       "%zu function%s the masked hashes of clang 22, which %s does not look up",
                       evidence.narrow, evidence.narrow == 1 ? " has" : "s have",
                       validation->target.name);
    else if (indexed && !says_masked && version >= PK_HASHES_LLVM_12)
        pk_add_finding(
            subject, PK_FINDING(FRONTEND_HASH_DOWNGRADE, .repair = PK_MASK_HASHES),
            "%zu functions have the masked hashes of clang 22, but version %u tells clang "
            "to look up whole ones",
            evidence.narrow, version);
}

pk_error *pk_check_hashes(const struct pk_subject *subject) {
    /* One raw file among several says too little about its compiler. */
    if (!subject->is_sum && pk_format_is(subject->profile->meta.row, PK_FORMAT_ONE_RUN))
        return NULL;
    struct pk_hash_evidence evidence = pk_hash_evidence_of(subject->profile);
    if (!evidence.from_rust)
        check_width(subject, evidence);
    return NULL;
}

pk_error *pk_check_encoding(const struct pk_subject *subject) {
    const struct pk_validate_options *options = &subject->validation->options;
    const pk_profile *profile = subject->profile;
    bool is_text =
        pk_format_is(profile->meta.row, PK_FORMAT_FOR_TOOLS) ||
        (pk_format_is(profile->meta.row, PK_FORMAT_DOCUMENT) && !(profile->kinds & PK_BLOCKS));
    if (!subject->file || subject->from_directory || !(is_text || subject->all_raw))
        return NULL;
    bool goes_to_compiler = subject->validation->target.is_stated || options->purpose == PK_FOR_PGO;
    pk_add_finding(subject,
                   PK_FINDING(WRONG_FORMAT_FOR_USE,
                              .severity = goes_to_compiler ? PK_ERROR : PK_NOTE,
                              .repair = PK_REWRITE),
                   "compilers and llvm-cov do not read the %s format", profile->meta.format);
    return NULL;
}

static void check_cs_base(const struct pk_subject *subject) {
    const struct pk_counters *counters = &subject->profile->counters;
    for (size_t id = 0; id < counters->records.count; id++)
        if (!pk_record_is_cs(counters->flags, &counters->records.items[id].data))
            return;
    if (counters->records.count)
        pk_add_finding(
            subject,
            PK_FINDING(CS_WITHOUT_BASE, .severity = subject->all_raw ? PK_WARNING : PK_ERROR),
            "every record is context-sensitive");
}

pk_error *pk_check_counter_mode(const struct pk_subject *subject) {
    const pk_profile *profile = subject->profile;
    struct pk_hash_evidence evidence = pk_hash_evidence_of(profile);
    bool for_pgo = subject->purpose == PK_FOR_PGO;
    check_cs_base(subject);
    if (for_pgo && (profile->counters.flags & PK_FUNCTION_ENTRY_ONLY))
        pk_add_finding(subject, PK_FINDING(WRONG_FORMAT_FOR_USE, .name = NULL),
                       "it says only which functions ran, and clang does not optimise with that");
    if (for_pgo && evidence.from_rust)
        pk_add_finding(
            subject, PK_FINDING(WRONG_FORMAT_FOR_USE, .name = NULL),
            "it comes from -Cinstrument-coverage, and -Cprofile-use needs IR-level counters");
    if (evidence.twins && !evidence.from_rust)
        pk_add_finding(subject, PK_FINDING(MIXED_HASH_GENERATIONS, .name = NULL),
                       "%zu function%s a record from clang 22 and another from an older release",
                       evidence.twins, evidence.twins == 1 ? " has" : "s have");
    return NULL;
}
