/* Choosing the version and the fields of a memprof section. */
#include "formats/heap/section_layout.h"

enum {
    INDEXED_OF_LLVM_15 = 8,  /* the first with this section */
    INDEXED_OF_LLVM_19 = 12, /* readers before it know only version 0 */
    USUAL_VERSION = 3,
};

#define VERSION_4_FEATURES (PK_USES_HEAP_CALLEES | PK_USES_DATA_ACCESSES)

const enum pk_heap_part *pk_heap_header_parts(unsigned version) {
    static const enum pk_heap_part parts[][PK_HEAP_PARTS] = {
        {PK_HEAP_RECORD_TABLE, PK_HEAP_FRAME_CHAINS, PK_HEAP_FRAME_TABLE},
        {PK_HEAP_RECORD_TABLE, PK_HEAP_FRAME_CHAINS, PK_HEAP_FRAME_TABLE},
        {PK_HEAP_RECORD_TABLE, PK_HEAP_FRAME_CHAINS, PK_HEAP_FRAME_TABLE, PK_HEAP_STACKS,
         PK_HEAP_STACK_TABLE},
        {PK_HEAP_STACKS, PK_HEAP_RECORD_CHAINS, PK_HEAP_RECORD_TABLE},
        {PK_HEAP_STACKS, PK_HEAP_RECORD_CHAINS, PK_HEAP_RECORD_TABLE, PK_HEAP_DATA_ACCESSES},
    };
    return parts[version];
}

static struct pk_heap_write_options heap_options(const struct pk_write_options *options) {
    struct pk_heap_write_options loaded;
    pk_options_load(&loaded, sizeof loaded, options->heap);
    return loaded;
}

uint32_t pk_heap_chosen_fields(const pk_profile *profile, const struct pk_write_options *options) {
    enum pk_heap_schema schema = heap_options(options).schema;
    if (schema == PK_HEAP_SCHEMA_FULL)
        return PK_HEAP_ALL_FIELDS;
    return PK_HEAP_HOT_COLD_FIELDS | (schema == PK_HEAP_SCHEMA_HOT_COLD ? 0 : profile->heap.fields);
}

uint64_t pk_heap_field_features(const struct pk_write_options *options) {
    return PK_USES_HEAP_DENSITY | PK_USES_HEAP_HISTOGRAM |
           (heap_options(options).schema == PK_HEAP_SCHEMA_HOT_COLD ? 0 : PK_USES_HEAP_DETAIL);
}

bool pk_release_reads_heap(unsigned release, unsigned version) {
    static const struct {
        unsigned first, last;
    } readers[PK_HEAP_NEWEST_VERSION + 1] = {
        {15, 19}, {19, 19}, {19, UINT32_MAX}, {19, UINT32_MAX}, {21, UINT32_MAX}};
    return version <= PK_HEAP_NEWEST_VERSION && release >= readers[version].first &&
           release <= readers[version].last;
}

static unsigned choose_version(const struct pk_heap *heap, const struct pk_writing *writing) {
    unsigned asked = heap_options(writing->options).version, llvm = writing->options->llvm;
    if (asked)
        return asked;
    if (writing->version < INDEXED_OF_LLVM_19)
        return 0;
    unsigned version = heap->version >= 2 ? heap->version : USUAL_VERSION;
    if (writing->uses & VERSION_4_FEATURES)
        version = 4;
    return llvm && !pk_release_reads_heap(llvm, 4) ? PK_MIN(version, 3) : version;
}

struct pk_heap_plan pk_heap_plan_section(const pk_profile *profile,
                                         const struct pk_writing *writing) {
    struct pk_heap_plan plan = {choose_version(&profile->heap, writing),
                                pk_heap_chosen_fields(profile, writing->options),
                                PK_USES_HEAP | pk_heap_field_features(writing->options)};
    if (plan.version == 4)
        plan.keeps |= VERSION_4_FEATURES;
    if (plan.version == 0) {
        bool for_15 = writing->version == INDEXED_OF_LLVM_15;
        /* Those releases step over all the fields that they know, whatever the schema says. */
        plan.fields = for_15 ? PK_HEAP_LLVM_15_FIELDS : PK_HEAP_LLVM_16_FIELDS;
        plan.keeps |= PK_USES_HEAP_DETAIL;
        plan.keeps &= ~(PK_USES_HEAP_HISTOGRAM | (for_15 ? PK_USES_HEAP_DENSITY : 0));
    }
    return plan;
}

unsigned pk_heap_section_oldest_version(const pk_profile *profile,
                                        const struct pk_write_options *options) {
    if (!(profile->kinds & PK_HEAP))
        return 0;
    uint64_t uses = pk_kind_heap.uses(profile);
    bool stays_version_0 = profile->heap.has_version && profile->heap.version == 0 &&
                           !heap_options(options).version &&
                           !(uses & (VERSION_4_FEATURES | PK_USES_HEAP_HISTOGRAM));
    if (!stays_version_0)
        return INDEXED_OF_LLVM_19;
    return INDEXED_OF_LLVM_15 + (uses & PK_USES_HEAP_DENSITY ? 1 : 0);
}

pk_error *pk_heap_section_negotiate(const pk_profile *profile, struct pk_writing *writing) {
    if (!(profile->kinds & PK_HEAP) || writing->version < INDEXED_OF_LLVM_15)
        return NULL;
    unsigned asked = heap_options(writing->options).version, llvm = writing->options->llvm;
    if (asked == 1 || asked > PK_HEAP_NEWEST_VERSION)
        return pk_error_new(PK_ERROR_USAGE, "the memprof version must be 2, 3 or 4, not %u", asked);
    if (asked && llvm && !pk_release_reads_heap(llvm, asked))
        return pk_error_suggest(
            pk_error_new(PK_ERROR_USAGE, "LLVM %u does not read memprof version %u", llvm, asked),
            PK_REMEDY_CHOOSE_HEAP_VERSION, "leave out the memprof version");
    writing->keeps |= pk_heap_plan_section(profile, writing).keeps;
    return NULL;
}
