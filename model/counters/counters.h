/* The instrumentation part of a profile.
 *
 * A record is found by name, hash and shape: its numbers of counters, bitmap bytes and sites, and
 * whether it is a pseudo count. Records that agree in name and hash but not in shape cannot be
 * added, so they stay apart, with nothing lost, until pk_profile_settle refuses them or picks one.
 * Records keep the order in which they were first seen. */
#ifndef PK_MODEL_COUNTERS_COUNTERS_H
#define PK_MODEL_COUNTERS_COUNTERS_H

#include "model/weight.h"
#include "support/io/endian.h"
#include <profkit/counters.h>

/* As a first counter, the two largest values say "hot" and "warm"; real counts stop below them. */
#define PK_PSEUDO_HOT UINT64_MAX
#define PK_PSEUDO_WARM (UINT64_MAX - 1)
#define PK_COUNTER_CAP (UINT64_MAX - 2)
/* No real run counts further; a larger raw counter is corrupt. */
#define PK_PLAUSIBLE_COUNT (UINT64_C(1) << 56)
/* In an IR hash, marks a context-sensitive record. */
#define PK_CS_HASH_BIT (UINT64_C(1) << 60)
/* From LLVM 22 on, clang clears these bits of a front-end hash. */
#define PK_TOP_HASH_BITS (UINT64_C(0xf) << 60)

enum {
    PK_MAX_SITE_VALUES = 255,
    /* During a merge, a site that grows to twice this many values keeps this many of the hottest.
     */
    PK_WORKING_SITE_VALUES = 32768,
    PK_KNOWN_COUNTER_FLAGS = PK_LOOP_ENTRIES | PK_IR_LEVEL | PK_CONTEXT_SENSITIVE | PK_ENTRY_FIRST |
                             PK_BYTE_COVERAGE | PK_FUNCTION_ENTRY_ONLY | PK_TEMPORAL,
};

enum { PK_RAW_NEWEST = 11, PK_INDEXED_NEWEST = 14 };

struct pk_record {
    struct pk_record_data data;
    pk_name_id name;
    uint8_t raw_version; /* of the raw file that it came from, or 0 */
    bool saturated;
    bool overfull; /* a merge left more than PK_MAX_SITE_VALUES in a site, for pk_profile_settle */
    bool seen;     /* its sites hold values, so further ones are merged, not copied */
    const char *origin; /* the first file that held it; may be NULL */
};

struct pk_counters {
    unsigned flags; /* of enum pk_counter_flag */
    struct pk_producer producer;
    /* What pk_convert has seen, for the choice of a front-end profile's version: */
    bool saw_wide_hash; /* one that clang 22 cannot make, in a record that may be gone by now */
    bool for_coverage;  /* it was made sparse, as profiles for llvm-cov are */
    PK_ARRAY(struct pk_record) records;
    PK_ARRAY(uint32_t) first_of_name;  /* most names have one record; PK_NONE if none */
    struct pk_id_index index;          /* by name and hash: the first record of each further hash */
    struct pk_id_index conflict_index; /* by name, hash and shape: the later ones */
    bool keep_repeats;                 /* pk_counters_intern always makes a new record */
    bool has_conflicts;                /* some records share name and hash */
    bool has_pseudo;                   /* some record has a pseudo count, or has had */
    bool has_overfull;                 /* some record is */
    uint64_t values_dropped_early;     /* past PK_WORKING_SITE_VALUES */

    PK_ARRAY(struct pk_trace) traces; /* each owns its `guids` */
    uint64_t trace_stream_size;       /* how many traces these were sampled from */

    PK_ARRAY(struct pk_span) binary_ids; /* without repeats */
    struct pk_id_index binary_id_index;
    PK_ARRAY(pk_name_id) vtable_names; /* likewise */
    struct pk_id_index vtable_name_index;
};

enum pk_counter_feature {
    PK_USES_COUNTERS = 1 << 0,
    PK_USES_BITMAPS = 1 << 1,
    PK_USES_UNIFORMITY = 1 << 2,
    PK_USES_VTABLE_SITES = 1 << 3,
    PK_USES_VTABLE_NAMES = 1 << 4,
    PK_USES_TRACES = 1 << 5,
    PK_USES_BINARY_IDS = 1 << 6,
    PK_USES_ENTRY_ONLY = 1 << 7,
    PK_USES_BYTE_COVERAGE = 1 << 8,
    PK_USES_LOOP_ENTRIES = 1 << 9,
    PK_USES_ENTRY_FIRST = 1 << 10,
    PK_USES_CS = 1 << 11,
};

enum pk_value_target { PK_TARGET_INTEGER, PK_TARGET_FUNCTION, PK_TARGET_VTABLE };

/* The index of a row is the kind's number on disk. */
struct pk_value_kind {
    const char *name;
    const char *llvm_name;
    enum pk_value_target target;
    uint64_t feature;   /* for a kind that older formats lack */
    unsigned raw_since; /* the first raw version whose records have it */
};
extern const struct pk_value_kind pk_value_kinds[PK_VALUE_KIND_COUNT];

static inline bool pk_record_is_pseudo(const struct pk_record_data *data) {
    return data->counts && data->counter_count && data->counts[0] >= PK_PSEUDO_WARM;
}

static inline struct pk_weight pk_counter_weight(const struct pk_record_data *data) {
    struct pk_weight weight = {0};
    for (size_t i = 0, count = pk_record_is_pseudo(data) ? 0 : data->counter_count; i < count; i++)
        pk_weight_add(&weight, (struct pk_weight){data->counts[i], data->counts[i]});
    return weight;
}

/* An impossible count is damage, and would make every other share look like nothing. */
static inline uint64_t pk_plausible_total(struct pk_weight weight) {
    return weight.max > PK_PLAUSIBLE_COUNT ? 0 : weight.total;
}

static inline uint64_t pk_record_weight(const struct pk_record_data *data) {
    return pk_plausible_total(pk_counter_weight(data));
}

/* How many sites come before those of `kind`; with PK_VALUE_KIND_COUNT, how many there are. */
static inline size_t pk_sites_before(const struct pk_record_data *data, unsigned kind) {
    size_t count = 0;
    for (unsigned earlier = 0; earlier < kind; earlier++)
        count += data->site_counts[earlier];
    return count;
}

static inline size_t pk_site_total(const struct pk_record_data *data) {
    return pk_sites_before(data, PK_VALUE_KIND_COUNT);
}

/* The shape, but for whether it is a pseudo count. */
static inline bool pk_same_sizes(const struct pk_record_data *a, const struct pk_record_data *b) {
    return a->counter_count == b->counter_count && a->bitmap_size == b->bitmap_size &&
           a->uniformity_size == b->uniformity_size &&
           memcmp(a->site_counts, b->site_counts, PK_VALUE_KIND_COUNT * sizeof(uint32_t)) == 0;
}

static inline bool pk_record_is_cs(unsigned flags, const struct pk_record_data *data) {
    return (flags & PK_CONTEXT_SENSITIVE) && (data->hash & PK_CS_HASH_BIT);
}

static inline bool pk_first_counter_is_entry(unsigned flags) {
    return !(flags & PK_IR_LEVEL) || (flags & (PK_ENTRY_FIRST | PK_FUNCTION_ENTRY_ONLY));
}

/* `counts` are 64-bit words that need not be aligned. A loop that stopped at the last count would
 * mispredict its end for most functions, so this takes whole steps and repeats that count. */
static inline bool pk_counts_are_zero(const void *counts, size_t count) {
    enum { STEP = 8 };
    uint64_t bits = 0;
    for (size_t start = 0; start < count && !bits; start += STEP)
        for (size_t i = 0; i < STEP; i++)
            bits |= pk_load_u64((const char *)counts + PK_MIN(start + i, count - 1) * sizeof bits,
                                PK_HOST_ORDER);
    return !bits;
}

/* Adds such counts, times `weight`, and says whether a sum has saturated. The first loop finds a
 * carry without a comparison, so that compilers can vectorize it. */
static inline bool pk_counts_add(uint64_t *sums, const void *counts, size_t count,
                                 uint64_t weight) {
    uint64_t bits = 0;
    for (size_t i = 0; i < count; i++) {
        uint64_t added = pk_load_u64((const char *)counts + i * sizeof *sums, PK_HOST_ORDER);
        if (weight != 1)
            added = pk_saturating_multiply(added, weight);
        uint64_t sum = sums[i] + added;
        uint64_t carry = ((sums[i] & added) | ((sums[i] | added) & ~sum)) >> 63;
        bits |= sums[i] = sum | -carry;
    }
    bool saturated = false;
    for (size_t i = 0; PK_UNLIKELY(bits > PK_COUNTER_CAP) && i < count; i++) {
        saturated |= sums[i] > PK_COUNTER_CAP;
        sums[i] = PK_MIN(sums[i], PK_COUNTER_CAP);
    }
    return saturated;
}

/* Every counter and bitmap byte is zero. */
bool pk_record_never_ran(const struct pk_record_data *data);

/* The first record with this name, or PK_NONE. */
static inline uint32_t pk_counters_first_of_name(const struct pk_counters *counters,
                                                 pk_name_id name) {
    return name < counters->first_of_name.count ? counters->first_of_name.items[name] : PK_NONE;
}

static inline void pk_record_prefetch(const struct pk_record *record) {
    /* A record can touch three cache lines. */
    pk_prefetch(record);
    pk_prefetch((const char *)record + sizeof *record / 2);
    pk_prefetch((const char *)(record + 1) - 1);
}

/* A look-up of a name is a chain of two cache misses. This starts the first. */
static inline void pk_counters_prefetch_name(const struct pk_counters *counters, pk_name_id name) {
    if (name < counters->first_of_name.count)
        pk_prefetch(&counters->first_of_name.items[name]);
}

/* Starts fetching the record that a look-up of this name will find. */
static inline void pk_counters_prefetch(const struct pk_counters *counters, pk_name_id name) {
    uint32_t id = pk_counters_first_of_name(counters, name);
    if (id != PK_NONE)
        pk_record_prefetch(&counters->records.items[id]);
}

static inline void pk_record_prefetch_counts(const struct pk_record *record) {
    pk_prefetch_span((struct pk_span){(const char *)record->data.counts,
                                      record->data.counter_count * sizeof(uint64_t)});
}

/* A step after its sites. */
static inline void pk_record_prefetch_values(const struct pk_record *record) {
    enum { MOST_SITES = 8 };
    const struct pk_record_data *data = &record->data;
    for (size_t site = 0; data->sites && site < PK_MIN(pk_site_total(data), MOST_SITES); site++)
        pk_prefetch(data->sites[site].values);
}

/* The first record with this name and hash, or PK_NONE. */
uint32_t pk_counters_find(const struct pk_counters *counters, pk_name_id name, uint64_t hash);
/* The record with the name, hash and shape of `like`, or PK_NONE. */
uint32_t pk_counters_find_like(const struct pk_counters *counters, const struct pk_record *like);
/* The record with the name, hash and shape of `like`, made with zero counts if it is new. Of the
 * arrays of `like` only the first counter is read, if there is one. PK_NONE without memory. */
uint32_t pk_counters_intern(pk_profile *profile, const struct pk_record *like);
/* The first record with the name and hash of this one, perhaps itself. */
static inline uint32_t pk_counters_first_with_key(const struct pk_counters *counters, uint32_t id) {
    const struct pk_record *record = &counters->records.items[id];
    return counters->has_conflicts ? pk_counters_find(counters, record->name, record->data.hash)
                                   : id;
}
/* Interns `from` and adds it, times `weight`. */
pk_error *pk_counters_add_record(pk_profile *profile, const struct pk_record *from,
                                 uint64_t weight);
/* `counts` are 64-bit words that need not be aligned. */
void pk_record_add_counts(struct pk_record *record, const void *counts, uint64_t weight);
void pk_record_add_bitmap(struct pk_record *record, const uint8_t *bitmap);
void pk_record_add_uniformity(struct pk_record *record, const uint8_t *uniformity);
/* Adds the sites of one kind, whose number must agree. False without memory. */
bool pk_record_add_sites(pk_profile *profile, struct pk_record *record,
                         const struct pk_record_data *from, unsigned kind, uint64_t weight);
/* Adds all but the counts of `from`, which has the same sizes. False without memory. */
bool pk_record_add_rest(pk_profile *profile, struct pk_record *record,
                        const struct pk_record_data *from, uint64_t weight);
bool pk_counters_reserve(struct pk_counters *counters, size_t total);
/* Sets counter i of each record to 1000 + i. clang dumps no graph of a function that never ran. */
void pk_counters_number(pk_profile *profile);
/* Replaces the counts by the mark that tells the compiler "hot" or "warm". */
void pk_counters_mark(pk_profile *profile, size_t index, bool hot);
/* Of records that cannot be added, settling keeps the first. This makes that the heaviest. */
void pk_counters_put_heaviest_first(pk_profile *profile);
/* For a reader that starts again. The memory of their counts stays with the profile. */
void pk_counters_forget_records(struct pk_counters *counters);
/* Call after removing records or changing their names or hashes. */
pk_error *pk_counters_reindex(struct pk_counters *counters);

/* Adds `values`, which it may overwrite, to a site of a record. False without memory. */
bool pk_site_add(pk_profile *profile, struct pk_record *record, struct pk_site *site,
                 struct pk_value *values, size_t count, uint64_t weight);
/* The same for a record that has been `seen`. It does not read the record. */
bool pk_site_merge(pk_profile *profile, struct pk_record *record, struct pk_site *site,
                   struct pk_value *values, size_t count, uint64_t weight);
/* Keeps the `limit` hottest values, and gives the number of those left out. */
size_t pk_site_cut(struct pk_site *site, size_t limit);
/* Makes one of equal values. Unknown targets are many functions, and join only if told to. */
void pk_site_fold(struct pk_site *site, bool unknown_too);
/* Orders by value, and equal values by falling count. */
void pk_values_sort(struct pk_value *values, size_t count);
/* Copies out the values that a file holds: the hottest first, at most PK_MAX_SITE_VALUES. */
size_t pk_site_ranked(const struct pk_site *site, struct pk_value ranked[PK_MAX_SITE_VALUES]);

/* Adds copies of `count` traces that were sampled from `stream_size`. Past the step's `max_traces`,
 * a seeded draw decides which stay. */
pk_error *pk_counters_add_traces(struct pk_counters *counters, const struct pk_trace *traces,
                                 size_t count, uint64_t stream_size,
                                 const struct pk_merge_step *step);
/* Copies `guids`, and counts the trace in the stream. */
pk_error *pk_counters_offer_trace(struct pk_counters *counters, const struct pk_trace *trace,
                                  const struct pk_merge_step *step);
void pk_counters_drop_traces(struct pk_counters *counters);
pk_error *pk_counters_intern_binary_id(pk_profile *profile, struct pk_span id);
pk_error *pk_counters_intern_vtable_name(struct pk_counters *counters, pk_name_id name);

/* Refuses `flags` if its counters mean something else than those of `other`, from `other_origin`.
 */
pk_error *pk_counters_check_flags(unsigned flags, unsigned other, const char *other_origin);
/* Refuses an input with records that do not fit those already in `into`. */
pk_error *pk_counters_check_input(const pk_profile *into, unsigned flags,
                                  const struct pk_producer *producer,
                                  const struct pk_merge_step *step);
/* Takes in the flags and the producer of an input that passed the check, before its records. */
void pk_counters_note_input(struct pk_counters *counters, unsigned flags,
                            const struct pk_producer *producer, bool has_records);

enum pk_summary_scope {
    PK_SUMMARY_MAIN,
    PK_SUMMARY_CS,
    /* llvm-profdata's main summary leaves out every hash with bit 60, front-end ones too. */
    PK_SUMMARY_MAIN_OF_LLVM,
};

/* `per_million` may be NULL, for the usual cutoffs. */
pk_error *pk_counters_summarize(const pk_profile *profile, enum pk_summary_scope scope,
                                const uint64_t *per_million, size_t cutoff_count,
                                struct pk_summary *out);

/* The operations of pk_kind_counters that have files of their own. */
pk_error *pk_counters_check_merge(const pk_profile *into, const pk_profile *from,
                                  const struct pk_merge_step *step);
pk_error *pk_counters_merge(pk_profile *into, const pk_profile *from,
                            const struct pk_merge_step *step);
pk_error *pk_counters_settle(pk_profile *profile, const struct pk_merge_step *step);
pk_error *pk_counters_scale(pk_profile *profile, size_t index, struct pk_ratio ratio);
pk_error *pk_counters_equal(const pk_profile *a, const pk_profile *b, const pk_name_id *names,
                            bool *equal);

/* Record numbers sorted by name; those of one name keep their order. The caller frees it. */
pk_error *pk_counters_by_name(const pk_profile *profile, unsigned threads, uint32_t **order);

typedef bool pk_record_test(const struct pk_record *record, void *arg);
pk_error *pk_counters_retain(pk_profile *profile, pk_record_test *test, void *arg);

#endif
