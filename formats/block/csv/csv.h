/* LLVM's -mbb-profile-dump: rows of function, block id and frequency. */
#ifndef PK_FORMATS_BLOCK_CSV_CSV_H
#define PK_FORMATS_BLOCK_CSV_CSV_H

#include "formats/format.h"
#include "support/text/lines.h"

/* The lines of a table, without the "sep=;" by which some programs tell Excel the separator. */
struct pk_lines pk_csv_lines(struct pk_span bytes);
enum pk_match pk_csv_probe(struct pk_span bytes);
/* Finds the separator, the header row, which is empty if there is none, and the scale that its last
 * column names, if any. Refuses a title. */
pk_error *pk_csv_find_table(struct pk_span bytes, char *separator, struct pk_span *header,
                            enum pk_block_scale *scale);
/* Whether a spreadsheet or its user could have given this name to a row of sums. */
bool pk_csv_labels_total(struct pk_span name);

pk_error *pk_csv_read(const struct pk_reading *reading, pk_profile *profile);

/* How the values of a whole table are written. */
enum pk_csv_values {
    PK_CSV_BARE_INTEGERS,
    PK_CSV_MARKED_ABSOLUTE, /* the writer signs counts that would look relative */
    PK_CSV_WHOLE_NUMBERS,
    PK_CSV_FREQUENCIES, /* some have a fraction, or all are in LLVM's notation */
};

/* Gives rows that were just read the scale of the options, of the header, or a guess. */
pk_error *pk_csv_settle_scale(pk_profile *profile, enum pk_csv_values values,
                              enum pk_block_scale of_header, const struct pk_reading *reading);
/* Says what the values of a CSV mean, without changing them. */
pk_error *pk_csv_set_scale(pk_profile *profile, enum pk_block_scale scale);

pk_error *pk_csv_negotiate(const pk_profile *profile, struct pk_writing *writing);
pk_error *pk_csv_write(const pk_profile *profile, const struct pk_writing *writing,
                       struct pk_sink *out);

#endif
