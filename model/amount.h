/* A quantity in a report. Counts stay exact, estimated block frequencies are fractions, and
 * unknown, which a zeroed amount is, is not zero. */
#ifndef PK_MODEL_AMOUNT_H
#define PK_MODEL_AMOUNT_H

#include "support/base.h"

struct pk_amount {
    enum { PK_AMOUNT_UNKNOWN, PK_AMOUNT_WHOLE, PK_AMOUNT_FRACTION } form;
    uint64_t whole; /* saturates */
    double value;   /* of either form; never negative */
};

static inline struct pk_amount pk_whole(uint64_t count) {
    return (struct pk_amount){PK_AMOUNT_WHOLE, count, (double)count};
}

static inline struct pk_amount pk_fraction(double value) {
    return (struct pk_amount){PK_AMOUNT_FRACTION, 0, value};
}

static inline void pk_amount_add(struct pk_amount *sum, struct pk_amount more) {
    sum->form = PK_MAX(sum->form, more.form);
    sum->whole = pk_saturating_add(sum->whole, more.whole);
    sum->value += more.value;
}

static inline void pk_amount_raise(struct pk_amount *most, struct pk_amount other) {
    if (!most->form || other.value > most->value || other.whole > most->whole)
        *most = other;
}

/* The count for a sum that was kept as a double, which may have outgrown it. */
static inline uint64_t pk_count_of(double value) {
    return value < 0x1p64 ? (uint64_t)value : UINT64_MAX;
}

static inline double pk_share(double part, double total) {
    return total > 0 ? part / total : 0;
}

static inline double pk_count_share(uint64_t part, uint64_t total) {
    return pk_share((double)part, (double)total);
}

/* The sort key that puts larger values first. Doubles that are not negative order as their bits. */
static inline uint64_t pk_descending(double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return ~bits;
}

#endif
