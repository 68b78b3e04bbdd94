/* Which names of a profile the user's expressions match, as stored or demangled. */
#ifndef PK_REPORT_SHOW_SELECTION_H
#define PK_REPORT_SHOW_SELECTION_H

#include "model/view.h"

/* `*selected` has an item for each name id, and is NULL without patterns. The caller frees it,
 * even after a failure. Fails if no name matches. */
pk_error *pk_select_names(const struct pk_view *view, struct pk_strings patterns, bool **selected);
pk_error *pk_nothing_selected(const struct pk_view *view);

#endif
