#include "model/counters/hash_evidence.h"

#include "model/names/canonical.h"
#include "model/names/identity.h"

/* Up to ten control constructs are packed into the hash, six bits each; more go through MD5. */
enum { CODE_BITS = 6, LAST_CODE = 32 };

/* Hand-written hashes are short, and a digest almost never is. */
#define LEAST_DIGEST (UINT64_C(1) << 40)

/* Taking 1 from each code at once leaves its top bit clear only if it is from 1 to LAST_CODE. */
static bool is_packing(uint64_t hash) {
    uint64_t ones = ~PK_TOP_HASH_BITS / ((1U << CODE_BITS) - 1);
    ones &= hash ? UINT64_MAX >> __builtin_clzll(hash) : 0;
    return !((hash - ones) & ones * LAST_CODE);
}

/* rustc puts no file before a name and no suffix after it, so its ends rule most names out. */
static bool is_from_rustc(struct pk_span name) {
    bool ends_in_hash =
        name.size > PK_RUST_HASH_SIZE &&
        pk_span_starts_with(pk_span_from(name, name.size - PK_RUST_HASH_SIZE), "17h");
    return (ends_in_hash || pk_span_starts_with(name, "_R")) && pk_is_rust_name(name);
}

bool pk_hash_evidence_note(struct pk_hash_evidence *evidence, uint64_t hash, bool from_raw) {
    bool wide = hash & PK_TOP_HASH_BITS;
    bool narrow = !wide && (from_raw || hash >= LEAST_DIGEST) && !is_packing(hash);
    evidence->wide += wide;
    evidence->narrow += narrow;
    return wide || narrow;
}

struct pk_hash_evidence pk_hash_evidence_of(const pk_profile *profile) {
    const struct pk_counters *counters = &profile->counters;
    struct pk_hash_evidence evidence = {0};
    for (size_t id = 0; !(counters->flags & PK_IR_LEVEL) && id < counters->records.count; id++) {
        const struct pk_record *record = &counters->records.items[id];
        uint64_t hash = record->data.hash, masked = hash & ~PK_TOP_HASH_BITS;
        if (!pk_hash_evidence_note(&evidence, hash, counters->producer.raw_version))
            continue;
        evidence.twins += hash != masked && masked >= LEAST_DIGEST &&
                          pk_counters_find(counters, record->name, masked) != PK_NONE;
        evidence.from_rust =
            evidence.from_rust || is_from_rustc(pk_name_text(&profile->names, record->name));
    }
    return evidence;
}

enum pk_hash_generation pk_hash_generation_of(unsigned indexed_version) {
    if (indexed_version >= PK_HASHES_LLVM_22)
        return PK_HASHES_LLVM_22;
    unsigned generation = PK_MIN(indexed_version, PK_HASHES_LLVM_12);
    return PK_MAX(generation, PK_HASHES_LLVM_3);
}

const enum pk_hash_generation pk_hash_generations[] = {
    PK_HASHES_LLVM_3, PK_HASHES_LLVM_6, PK_HASHES_LLVM_11, PK_HASHES_LLVM_12, PK_HASHES_LLVM_22};
const char *const pk_hash_generation_words[] = {"llvm-3",  "llvm-6",  "llvm-11",
                                                "llvm-12", "llvm-22", NULL};

const char *pk_hash_generation_word(enum pk_hash_generation generation) {
    size_t i = 0;
    while (pk_hash_generation_words[i] && pk_hash_generations[i] != generation)
        i++;
    return pk_hash_generation_words[i];
}

pk_error *pk_counters_mask_hashes(pk_profile *profile, const struct pk_merge_step *step) {
    struct pk_counters *counters = &profile->counters;
    uint64_t cleared = 0;
    for (size_t id = 0; id < counters->records.count; id++) {
        cleared |= counters->records.items[id].data.hash & PK_TOP_HASH_BITS;
        counters->records.items[id].data.hash &= ~PK_TOP_HASH_BITS;
    }
    counters->saw_wide_hash = false;
    counters->producer.oldest_hashes = counters->producer.newest_hashes = PK_HASHES_LLVM_22;
    pk_profile_forget_summaries(profile);
    if (cleared)
        PK_TRY(pk_counters_reindex(counters));
    return pk_counters_settle(profile, step);
}
