/* The data of the page's flame graph. */
#ifndef PK_REPORT_FLAME_H
#define PK_REPORT_FLAME_H

#include "model/view.h"

/* Writes the heaviest frames as JSON, each after its parent, or null if there are no call paths. */
pk_error *pk_put_flame(struct pk_sink *out, const struct pk_view *view);

#endif
