#include "formats/format.h"

const struct pk_format *const pk_block_formats[] = {NULL};
