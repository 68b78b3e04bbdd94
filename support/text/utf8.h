#ifndef PK_SUPPORT_TEXT_UTF8_H
#define PK_SUPPORT_TEXT_UTF8_H

#include "support/base.h"

/* The size of the printable UTF-8 character that starts `text`; 0 for a control character (those
 * that reorder text included) or a byte that is not UTF-8. */
size_t pk_printable_size(struct pk_span text);

#endif
