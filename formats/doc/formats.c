#include "formats/format.h"

const struct pk_format *const pk_doc_formats[] = {NULL};
