/* The one list of the kinds of profile, in the order of their bits in `enum pk_kind_bit`. A row
 * NAME gives the profile a part `struct pk_NAME NAME`, and is the kind's key in YAML and JSON. The
 * program then does not link without pk_kind_NAME (model/kind.h), pk_view_NAME (model/view.h), and
 * pk_doc_write_NAME and pk_doc_read_NAME (formats/doc/schema.h). */
#ifndef PK_MODEL_KINDS_H
#define PK_MODEL_KINDS_H

#include "model/blocks/blocks.h"
#include "model/counters/counters.h"
#include "model/gcov/gcov.h"
#include "model/heap/heap.h"
#include "model/kind.h"
#include "model/samples/samples.h"

#define PK_KINDS(ROW) ROW(counters) ROW(samples) ROW(blocks) ROW(heap) ROW(gcov)

#define PK_DECLARE_KIND(name)                                                                      \
    extern const struct pk_kind pk_kind_##name;                                                    \
    extern const struct pk_view_kind pk_view_##name;
PK_KINDS(PK_DECLARE_KIND)

#endif
