/* The fields of a block dump's row. LLVM quotes nothing and a name can hold commas, so a row is
 * split at its last two separators; quotes that a spreadsheet added are then taken off. */
#ifndef PK_FORMATS_BLOCK_CSV_FIELDS_H
#define PK_FORMATS_BLOCK_CSV_FIELDS_H

#include "formats/block/csv/number.h"

struct pk_csv_row {
    struct pk_span name; /* as it is spelled; see pk_csv_decode_name */
    struct pk_span id;
    struct pk_span value;
};

/* Without trailing blanks, separators and empty quoted fields; an empty row becomes empty. */
struct pk_span pk_csv_trim_row(struct pk_span line, char separator);
/* False if the trimmed line has fewer than three fields. */
bool pk_csv_split(struct pk_span line, char separator, struct pk_csv_row *row);

/* True if the name ends in a separator and a number, so that the row really has more fields. */
bool pk_csv_name_hides_field(struct pk_span spelled, char separator);
/* The name may be in `scratch`, a memory sink that the caller checks. */
struct pk_span pk_csv_decode_name(struct pk_span spelled, struct pk_sink *scratch);
/* Writes it bare, as LLVM does, unless the reader or a spreadsheet would take it for another. */
void pk_csv_put_name(struct pk_sink *out, struct pk_span name);

#endif
