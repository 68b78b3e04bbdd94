/* Reading raw profiles, in three steps so that a merge can remember the costly one:
 *
 *     frame  bytes        -> the checked sections of one profile; a file may hold several
 *     plan   frame        -> names resolved, and a slot for each record          once per binary
 *     run    plan + frame -> value sites, trace and counters, ready to be added
 *
 * Parsing touches no profile, so it runs on any thread, and a damaged file adds nothing. Counters
 * go through `sums`, a flat array that takes any number of runs and is scattered once. */
#ifndef PK_FORMATS_INSTR_RAW_RAW_H
#define PK_FORMATS_INSTR_RAW_RAW_H

#include "formats/instr/value_data.h"
#include "model/counters/raw_layout.h"
#include "model/names/name_list.h"
#include "support/sort.h"

struct pk_raw_frame {
    struct pk_raw_layout layout;
    unsigned flags;
    uint64_t header[PK_RAW_HEADER_FIELDS];
    uint64_t offset;
    const char *origin; /* the start of the file */
    struct pk_span binary_ids, records, counters, bitmaps, uniform, names, vtables, vtable_names;
};

/* Takes a header and its sections, up to the value data. */
pk_error *pk_raw_frame_take(struct pk_cursor *in, struct pk_raw_frame *frame);
/* Whether a header starts here. */
bool pk_raw_starts_frame(struct pk_span bytes);

static inline struct pk_cursor pk_raw_section(const struct pk_raw_frame *frame,
                                              struct pk_span section) {
    return (struct pk_cursor){section.data, section.data + section.size, frame->origin,
                              frame->layout.order, true};
}

/* Leaves out the first `skew` bytes of the counters, and with them the last counter. */
static inline void pk_raw_frame_align(struct pk_raw_frame *frame, size_t skew) {
    if (!skew)
        return;
    frame->counters = (struct pk_span){frame->counters.data + skew, frame->counters.size - 8};
    frame->header[PK_RAW_COUNTERS_DELTA] += skew;
    frame->header[PK_RAW_COUNTER_TOTAL]--;
}

struct pk_raw_slot {
    uint64_t guid;
    uint64_t hash;
    uint64_t first_counter; /* after any timestamp */
    uint64_t first_bitmap_byte;
    uint32_t counter_count;
    uint32_t bitmap_size;
    uint32_t name;   /* in the plan's list, and in the profile once the plan is bound */
    uint32_t record; /* in the profile, from then on */
    uint16_t site_counts[PK_VALUE_KIND_COUNT];
    bool is_alias; /* a weak duplicate, whose counters are those of an earlier slot */
};

/* These two hold all that a run needs for its values, so that it reads neither slot nor record. */
struct pk_raw_site_group {
    uint32_t slot;
    uint16_t site_counts[PK_VALUE_KIND_COUNT];
};

struct pk_raw_site {
    struct pk_site *site; /* in the profile; NULL for an alias */
    uint32_t record;
};

struct pk_address_index {
    struct pk_keyed *functions; /* address and GUID, for each record */
    struct pk_id_index index;
};

struct pk_raw_plan {
    struct pk_raw_frame model; /* its names are copies, if the plan is for reuse */
    char *copies;
    bool relative; /* pointers count from their own record */
    bool correlated;
    unsigned threads; /* for making and binding it */
    size_t skew;      /* of correlated counters from Windows, which lie at odd offsets */
    size_t slot_count;
    struct pk_raw_slot *slots;
    PK_ARRAY(struct pk_raw_site_group) site_groups;
    PK_ARRAY(uint32_t) slots_with_bitmaps;
    uint64_t site_total;
    struct pk_address_index functions; /* of the model's records, if any site holds call targets */

    bool bound;
    bool has_distinct_records; /* it is known that no two slots have the same record */
    PK_ARRAY(struct pk_raw_site) sites[PK_VALUE_KIND_COUNT]; /* in file order, once it is bound */
    size_t runs_with_values;                                 /* that have been added */
    /* These fields are used until the plan is bound to a profile. */
    struct pk_name_list names;
    struct pk_sink name_text, vtable_name_text;

    void *owner; /* for whoever keeps the plan */
};

/* What the plans of one merge have in common. Starts zeroed, but for the locks. It has to last
 * until they are bound, since their names may point into it. */
struct pk_raw_planning {
    struct pk_chunk_cache chunks;
    pthread_mutex_t lock;                     /* for the rest */
    PK_ARRAY(struct pk_raw_program) programs; /* each slice of the programs that were looked at */
    size_t programs_seen;
    struct pk_arena arena;
};

#define PK_RAW_PLANNING_START                                                                      \
    { {PTHREAD_MUTEX_INITIALIZER}, PTHREAD_MUTEX_INITIALIZER }
void pk_raw_planning_release(struct pk_raw_planning *planning);

/* A plan that is not `reusable` points into the frame. */
pk_error *pk_raw_plan_new(const struct pk_raw_frame *frame, const struct pk_read_options *options,
                          struct pk_raw_planning *planning, bool reusable,
                          struct pk_raw_plan **out);
void pk_raw_plan_free(struct pk_raw_plan *plan);
size_t pk_raw_plan_footprint(const struct pk_raw_plan *plan);

/* The two sources of names, for pk_raw_plan_new. The first is the plan's own list. */
pk_error *pk_raw_plan_resolve_names(struct pk_raw_plan *plan);
pk_error *pk_raw_plan_correlate(struct pk_raw_plan *plan, const struct pk_read_options *options,
                                struct pk_raw_planning *planning);
/* False without memory. Release the map in either case. */
bool pk_address_index_build(struct pk_address_index *map, const struct pk_raw_frame *frame);
void pk_address_index_release(struct pk_address_index *map);

/* Where a record's pointer field points, in bytes from the start of its section. */
static inline uint64_t pk_raw_section_offset(const struct pk_raw_frame *frame, bool relative,
                                             size_t record, enum pk_raw_field field,
                                             enum pk_raw_header_field delta) {
    size_t position = record * frame->layout.record_size;
    uint64_t offset = pk_raw_get(&frame->layout, frame->records.data + position, field) -
                      frame->header[delta] + (relative ? position : 0);
    return frame->layout.pointer_size == 4 ? (uint32_t)offset : offset;
}

static inline uint64_t pk_raw_address_of(const struct pk_raw_frame *frame, size_t record) {
    return pk_raw_get(&frame->layout, frame->records.data + record * frame->layout.record_size,
                      PK_RAW_FUNCTION_ADDRESS);
}

/* A cheap fingerprint. Frames that can share a plan have the same one, but so may others. */
uint64_t pk_raw_frame_signature(const struct pk_raw_frame *frame);

/* Where the functions of a run lie, against those of its plan. Zeroed, it says "in the same place".
 */
struct pk_raw_shift {
    uint64_t slide;
    bool uneven; /* they did not all move by `slide` */
};

/* A comparison of the layout, the names and every record field that is the same in each run. It
 * sets `*shift` only for a match. */
bool pk_raw_plan_matches(const struct pk_raw_plan *plan, const struct pk_raw_frame *frame,
                         struct pk_raw_shift *shift);

struct pk_raw_run {
    struct pk_raw_frame frame;
    struct pk_raw_plan *plan;
    struct pk_raw_shift shift;
    bool has_values;
    size_t first_site[PK_VALUE_KIND_COUNT],
        first_value[PK_VALUE_KIND_COUNT]; /* in the file's buffers */
    size_t first_traced, traced;
};

/* Starts zeroed, and can be used for one file after another. */
struct pk_raw_file {
    PK_ARRAY(struct pk_raw_run) runs;
    struct pk_value_buffer values[PK_VALUE_KIND_COUNT];
    PK_ARRAY(uint64_t) traced;
};

/* Gives a run that has its frame a plan, and the shift against that plan. */
typedef pk_error *pk_raw_planner(struct pk_raw_run *run, const struct pk_read_options *options,
                                 void *arg);

/* Even after a failure, the plans of `file->runs` are the caller's to give back. */
pk_error *pk_raw_file_parse(struct pk_raw_file *file, const struct pk_reading *reading,
                            pk_raw_planner *planner, void *arg);
void pk_raw_file_release(struct pk_raw_file *file);
/* The parts of pk_raw_file_parse. */
pk_error *pk_raw_take_values(struct pk_raw_file *file, struct pk_raw_run *run, struct pk_cursor *in,
                             const struct pk_reading *reading);
/* The parts of pk_raw_run_apply. The first belongs to binding, and gives false without memory. */
bool pk_raw_plan_bind_sites(struct pk_raw_plan *plan, const pk_profile *profile);
pk_error *pk_raw_add_values(struct pk_raw_file *file, const struct pk_raw_run *run,
                            pk_profile *profile, uint64_t weight);

/* Refuses a file that does not fit the profile, before anything has changed. */
pk_error *pk_raw_file_check(const struct pk_raw_file *file, const pk_profile *profile,
                            const struct pk_merge_step *step);
/* Binds the run's plan to the profile if it is new, and adds the run. With `sums_later`, which
 * needs a plan that is already bound, it leaves the counters and bitmaps to the caller. */
pk_error *pk_raw_run_apply(struct pk_raw_file *file, const struct pk_raw_run *run,
                           pk_profile *profile, const char *origin,
                           const struct pk_merge_step *step, bool sums_later);

/* No counter of the run is above `*bound`. A count that no program can reach is an error. */
pk_error *pk_raw_run_bound(const struct pk_raw_run *run, uint64_t *bound);

struct pk_raw_sums {
    struct pk_raw_sums *next; /* for the caller */
    uint8_t *bitmaps;
    uint64_t counters[];
};

/* NULL without memory. Release it with free(). */
struct pk_raw_sums *pk_raw_sums_new(const struct pk_raw_plan *plan);
/* The caller must make sure that no sum overflows. */
void pk_raw_sums_add(struct pk_raw_sums *sums, const struct pk_raw_frame *frame, uint64_t weight);
/* Adds other sums of the same plan. */
void pk_raw_sums_join(struct pk_raw_sums *sums, const struct pk_raw_sums *other,
                      const struct pk_raw_plan *plan);

/* Counters as 64-bit words in the host's order, and bitmaps: those of a run, or sums. */
struct pk_raw_counts {
    const char *counters;
    const uint8_t *bitmaps;
    uint64_t weight;
};

static inline struct pk_raw_counts pk_raw_counts_of(const struct pk_raw_sums *sums,
                                                    uint64_t weight) {
    return (struct pk_raw_counts){(const char *)sums->counters, sums->bitmaps, weight};
}

/* Adds to the records of the slots [begin, end), which have been bound. It saturates. */
void pk_raw_counts_scatter(const struct pk_raw_counts *counts, const struct pk_raw_plan *plan,
                           size_t begin, size_t end, pk_profile *profile);
/* The same for all slots, on the plan's threads where that is safe. */
void pk_raw_counts_scatter_all(const struct pk_raw_counts *counts, const struct pk_raw_plan *plan,
                               pk_profile *profile);

#endif
