/* The parts of `show`. */
#ifndef PK_REPORT_LLVM_SHOW_H
#define PK_REPORT_LLVM_SHOW_H

#include "report/llvm/listing.h"

pk_error *pk_show_samples(pk_profile *profile, const struct pk_llvm_show_options *options,
                          struct pk_sink *out);
pk_error *pk_show_hot_samples(const pk_profile *profile, const struct pk_llvm_show_options *options,
                              struct pk_sink *out);
void pk_show_sections(const struct pk_sample_file *file, struct pk_sink *out);
pk_error *pk_show_raw_heap(struct pk_span bytes, struct pk_destination to,
                           const struct pk_llvm_show_options *options);
/* Sorted, one a line. */
pk_error *pk_show_names(const struct pk_names *names, unsigned threads, struct pk_sink *out);

/* Statistics of the listed sites of one kind. Starts zeroed. */
struct pk_site_statistics {
    uint64_t sites;
    PK_ARRAY(uint64_t) by_size; /* how many sites have one value, two values, and so on */
};

void pk_show_sites(const pk_profile *profile, const struct pk_record_data *data, unsigned kind,
                   struct pk_sink *out);
/* These two give false without memory. */
bool pk_count_sites(const struct pk_record_data *data, unsigned kind,
                    struct pk_site_statistics *statistics);
bool pk_add_site_statistics(struct pk_site_statistics *sum, const struct pk_site_statistics *part);
void pk_show_site_statistics(const struct pk_site_statistics *statistics, struct pk_sink *out);

/* Puts nothing for a GUID without a name. */
static inline void pk_put_name_of_guid(struct pk_sink *out, const pk_profile *profile,
                                       uint64_t guid) {
    pk_name_id name = pk_names_find_guid(&profile->names, guid);
    if (name != PK_NONE)
        pk_put_span(out, pk_name_text(&profile->names, name));
}

/* Prints sample records in one syntax. */
struct pk_sample_printer {
    const pk_profile *profile;
    struct pk_sink *out;
    const struct pk_sample_record *record;
    pk_sample_target_order targets;
};

struct pk_sample_syntax {
    pk_sample_node_visit *open, *close; /* their argument is the printer */
};
extern const struct pk_sample_syntax pk_sample_prose, pk_sample_json;

/* Leaves the call targets of `body` in `printer->targets`, hottest first. */
static inline void pk_rank_targets(struct pk_sample_printer *printer,
                                   const struct pk_sample_node *node,
                                   const struct pk_sample_cell *body) {
    size_t count = pk_sample_target_count(node, body);
    printer->targets.count = 0;
    if (count && !pk_sample_targets_by_count(body + 1, count, &printer->targets))
        pk_sink_fail(printer->out, pk_error_no_memory());
}

#endif
