/* The data access profile that ends a memprof section of version 4. */
#ifndef PK_FORMATS_HEAP_DATA_ACCESS_H
#define PK_FORMATS_HEAP_DATA_ACCESS_H

#include "model/heap/heap.h"
#include "support/io/cursor.h"
#include "support/io/sink.h"

pk_error *pk_data_access_read(struct pk_cursor *in, struct pk_heap *heap);
pk_error *pk_data_access_write(const struct pk_heap *heap, struct pk_sink *out);

#endif
