/* The data of the page's flame graph. */
#ifndef PK_REPORT_FLAME_H
#define PK_REPORT_FLAME_H

#include "model/view.h"
#include "report/table.h"

/* Writes the heaviest frames as JSON, each after its parent, or null if there are no call paths. */
pk_error *pk_print_flame(struct pk_printer *printer, const struct pk_view *view);

#endif
