/* The parts of `overlap`. */
#ifndef PK_REPORT_LLVM_OVERLAP_H
#define PK_REPORT_LLVM_OVERLAP_H

#include "report/llvm/listing.h"

enum { PK_BASE, PK_TEST, PK_SIDES };

struct pk_overlap_job {
    struct pk_llvm_overlap_options options;
    struct pk_listener listener;
    const char *paths[PK_SIDES];
    pk_profile *profiles[PK_SIDES];
};

/* Their argument is the job. */
pk_output_writer pk_list_counter_overlap, pk_list_sample_overlap;

static inline void pk_put_overlap_title(struct pk_sink *out, const struct pk_overlap_job *job) {
    pk_put_format(out,
                  "Profile overlap information for base_profile: %s and test_profile: %s\n"
                  "Program level:\n",
                  job->paths[PK_BASE], job->paths[PK_TEST]);
}

static inline void pk_put_share(struct pk_sink *out, const char *label, double share) {
    pk_put_text(out, label);
    pk_put_percentage(out, share * 100, 3);
    pk_put_char(out, '\n');
}

static inline bool pk_overlap_asks_for(const struct pk_llvm_overlap_options *options,
                                       struct pk_span name) {
    return options->function && *options->function &&
           memmem(name.data, name.size, options->function, strlen(options->function));
}

#endif
