#include "formats/format.h"

const struct pk_format *const pk_sample_formats[] = {NULL};
