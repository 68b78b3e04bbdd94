#include "formats/format.h"

const struct pk_format *const pk_instr_formats[] = {NULL};
