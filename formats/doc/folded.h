/* Folded stacks, which flame graph tools read: a line for each call path, as "main;f;g 120". */
#ifndef PK_FORMATS_DOC_FOLDED_H
#define PK_FORMATS_DOC_FOLDED_H

#include "formats/format.h"

extern const struct pk_format pk_format_folded;

#endif
