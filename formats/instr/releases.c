#include "formats/instr/releases.h"

#include "model/counters/edge_order.h"
#include "model/counters/hash_evidence.h"
#include "model/counters/raw_layout.h"

/* A row also applies to the later releases, up to the next row. */
static const struct release {
    unsigned first;
    unsigned raw, indexed;
    uint64_t new_features;
} releases[] = {
    {4, 4, 4, PK_USES_COUNTERS},
    {6, 4, 5},
    {9, 4, 5, PK_USES_CS},
    {10, 5, 5},
    {11, 5, 6},
    {12, 5, 7, PK_USES_ENTRY_FIRST},
    {13, 7, 7},
    {14, 8, 7, PK_USES_BYTE_COVERAGE | PK_USES_ENTRY_ONLY},
    {15, 8, 8},
    {16, 8, 9, PK_USES_BINARY_IDS},
    {17, 8, 10, PK_USES_TRACES},
    {18, 9, 11, PK_USES_BITMAPS},
    {19, 10, 12, PK_USES_VTABLE_SITES | PK_USES_VTABLE_NAMES},
    {20, 10, 12, PK_USES_LOOP_ENTRIES},
    {22, 10, 13},
    {23, 11, 14, PK_USES_UNIFORMITY},
};

static const struct release *row_of(unsigned release) {
    size_t row = PK_COUNT_OF(releases) - 1;
    while (row && releases[row].first > release)
        row--;
    return &releases[row];
}

unsigned pk_release_raw_version(unsigned release) {
    return row_of(release)->raw;
}

unsigned pk_release_indexed_version(unsigned release) {
    return row_of(release)->indexed;
}

struct pk_producer pk_producer_of_raw(unsigned version) {
    struct pk_producer producer = {.raw_version = version,
                                   .edge_order = pk_edge_order_of_raw(version)};
    /* No release wrote version 6; it came shortly before 7. */
    version += version == PK_RAW_BINARY_IDS_SINCE;
    for (const struct release *row = releases; row < releases + PK_COUNT_OF(releases); row++)
        if (row->raw == version) {
            producer.newest_hashes = pk_hash_generation_of(row->indexed);
            if (!producer.oldest_hashes)
                producer.oldest_hashes = producer.newest_hashes;
        }
    return producer;
}

uint64_t pk_release_features(unsigned release) {
    uint64_t features = 0;
    for (const struct release *row = releases; row <= row_of(release); row++)
        features |= row->new_features;
    return features;
}

unsigned pk_target_release(const struct pk_format *format, const struct pk_write_options *options) {
    if (!options->version || pk_format_is(format, PK_FORMAT_FOR_TOOLS))
        return options->llvm;
    unsigned release = PK_NEWEST_RELEASE;
    while (release > PK_OLDEST_RELEASE &&
           (pk_format_is(format, PK_FORMAT_ONE_RUN) ? row_of(release)->raw
                                                    : row_of(release)->indexed) > options->version)
        release--;
    return release;
}

bool pk_has_semicolon_names(const pk_profile *profile) {
    const struct pk_counters *counters = &profile->counters;
    for (size_t id = 0; (counters->flags & PK_IR_LEVEL) && id < counters->records.count; id++) {
        struct pk_span name = pk_name_text(&profile->names, counters->records.items[id].name);
        if (name.size && memchr(name.data, ';', name.size))
            return true;
    }
    return false;
}
