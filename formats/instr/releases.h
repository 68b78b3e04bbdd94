/* What each LLVM release reads, and the choice of an output version that follows from it. */
#ifndef PK_FORMATS_INSTR_RELEASES_H
#define PK_FORMATS_INSTR_RELEASES_H

#include "formats/instr/instr.h"

enum {
    PK_OLDEST_RELEASE = 4,
    PK_NEWEST_RELEASE = 23,
    PK_SEMICOLON_RELEASE = 18,   /* IR names of static functions become `file;name` */
    PK_MASKED_HASH_RELEASE = 22, /* see model/counters/hash_evidence.h */
};

/* The one raw version that a release reads, and the newest indexed one. */
unsigned pk_release_raw_version(unsigned release);
unsigned pk_release_indexed_version(unsigned release);
/* A raw version spans releases, and so perhaps several generations of front-end hashes. */
struct pk_producer pk_producer_of_raw(unsigned version);
/* The counter features that it understands. */
uint64_t pk_release_features(unsigned release);

/* The newest release that the options allow to read this format; 0 if they name none. */
unsigned pk_target_release(const struct pk_format *format, const struct pk_write_options *options);
/* Whether any record has a name that only PK_SEMICOLON_RELEASE and later look up. */
bool pk_has_semicolon_names(const pk_profile *profile);

static inline struct pk_counter_write_options
pk_counter_options_of(const struct pk_write_options *options) {
    struct pk_counter_write_options loaded;
    pk_options_load(&loaded, sizeof loaded, options->counters);
    return loaded;
}

/* The generation of front-end hashes, if it is known and the hashes alone would suggest another. */
enum pk_hash_generation pk_hashes_to_state(const pk_profile *profile);

pk_error *pk_raw_negotiate(const pk_profile *profile, struct pk_writing *writing);
pk_error *pk_indexed_negotiate(const pk_profile *profile, struct pk_writing *writing);
pk_error *pk_text_negotiate(const pk_profile *profile, struct pk_writing *writing);

#endif
