/* What the two halves of the reader of sample text share. */
#ifndef PK_FORMATS_SAMPLE_TEXT_H
#define PK_FORMATS_SAMPLE_TEXT_H

#include "formats/sample/sample_formats.h"
#include "support/text/lines.h"

/* Reads whole records to the end of `lines`. With `until_repeat`, it stops once a key repeats. */
pk_error *pk_sample_text_parse(struct pk_sample_reader *reader, struct pk_lines *lines,
                               bool until_repeat);

#endif
