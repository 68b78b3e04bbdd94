#include "formats/format.h"

const struct pk_format *const pk_heap_formats[] = {NULL};
