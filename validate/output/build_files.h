#ifndef PK_VALIDATE_OUTPUT_BUILD_FILES_H
#define PK_VALIDATE_OUTPUT_BUILD_FILES_H

#include "formats/doc/emitter.h"
#include "validate/validation.h"

/* The verdict's lines on what the build cannot tell, and on what it is made of. */
void pk_put_build_summary(struct pk_sink *out, const struct pk_validation_result *result);
/* The key "files". */
void pk_doc_build_files(struct pk_doc *doc, const struct pk_validation_result *result);

#endif
