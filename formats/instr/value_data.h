/* The block that holds a record's value sites, in raw and indexed files:
 *
 *     u32 size, u32 kinds; for each kind with sites, ascending:
 *         u32 kind, u32 sites, u8 values[sites], padding to 8, then {u64 value, u64 count} pairs */
#ifndef PK_FORMATS_INSTR_VALUE_DATA_H
#define PK_FORMATS_INSTR_VALUE_DATA_H

#include "formats/instr/instr.h"

/* Sites as they were read, one after another. Starts zeroed. */
struct pk_value_buffer {
    PK_ARRAY(uint32_t) lengths;
    PK_ARRAY(struct pk_value) values;
    PK_ARRAY(struct pk_site) sites;
};

static inline void pk_value_buffer_clear(struct pk_value_buffer *buffer) {
    buffer->lengths.count = buffer->values.count = 0;
}

/* The buffer's sites in the model's form, valid until it changes. NULL without memory. */
struct pk_site *pk_value_buffer_sites(struct pk_value_buffer *buffer);
/* False without memory. */
bool pk_value_buffer_append(struct pk_value_buffer *buffer, const struct pk_value_buffer *from);
void pk_value_buffer_release(struct pk_value_buffer *buffer);

/* Appends one block's sites to the buffer of their kind, and says how many there are of each. The
 * kinds may share a buffer. */
pk_error *pk_value_data_read(struct pk_cursor *in,
                             struct pk_value_buffer *const buffers[PK_VALUE_KIND_COUNT],
                             uint32_t site_counts[PK_VALUE_KIND_COUNT]);

/* Passes over a block that has no sites, as most have. False if something else comes next. */
static inline bool pk_value_data_skip_empty(struct pk_cursor *in) {
    enum { SIZE = 8 };
    bool is_empty = pk_cursor_left(in) >= SIZE && pk_load_u32(in->at, in->order) == SIZE &&
                    !pk_load_u32(in->at + sizeof(uint32_t), in->order);
    in->at += is_empty ? SIZE : 0;
    return is_empty;
}

/* How many sites of a kind are written under these `keeps`. */
static inline uint32_t pk_sites_to_write(const struct pk_record_data *data, unsigned kind,
                                         uint64_t keeps) {
    return (pk_value_kinds[kind].feature & ~keeps) ? 0 : data->site_counts[kind];
}

/* Gives the number that the file stores for a value. */
typedef uint64_t pk_value_encoder(unsigned kind, uint64_t value, void *arg);

uint64_t pk_value_data_size(const struct pk_record_data *data, uint64_t keeps);
/* `encode` may be NULL. */
void pk_value_data_write(const struct pk_record_data *data, uint64_t keeps,
                         pk_value_encoder *encode, void *arg, struct pk_sink *out);
/* Refuses, unless lossy, a profile with a site that is too full for these formats. */
pk_error *pk_value_data_check(const pk_profile *profile, const struct pk_writing *writing);

#endif
