/* The third column of a block dump. strtod and printf follow the locale and would take most of the
 * time, so they handle only extreme exponents. Fractions keep 15 significant digits, which is what
 * survives the trip from text to a double and back. */
#ifndef PK_FORMATS_BLOCK_CSV_NUMBER_H
#define PK_FORMATS_BLOCK_CSV_NUMBER_H

#include "support/io/sink.h"

enum { PK_CSV_USUAL_DIGITS = 7, PK_CSV_ALL_DIGITS = 15 };
enum { PK_CSV_PRINTED_SIZE = sizeof "1.000000e+00" - 1 };

/* Its value is digits x 10^exponent. */
struct pk_csv_number {
    uint64_t digits;
    int exponent;
    char mark;            /* the decimal point or comma, or 0 */
    bool bare;            /* nothing but digits */
    bool maybe_thousands; /* like 1,234, where the mark could be grouping digits */
};

/* True if all of `text` is one number without a minus sign. */
bool pk_csv_parse_number(struct pk_span text, struct pk_csv_number *number);
/* True if it is a whole number that can be a count. */
bool pk_csv_number_is_whole(const struct pk_csv_number *number, uint64_t *whole);
double pk_csv_number_value(const struct pk_csv_number *number);

static inline double pk_csv_frequency_of(uint64_t count) {
    return pk_csv_number_value(&(struct pk_csv_number){.digits = count});
}

/* As C's %e, with up to `count` significant digits where the usual seven are not enough. */
void pk_csv_put_frequency(struct pk_sink *out, double value, int count);

#endif
