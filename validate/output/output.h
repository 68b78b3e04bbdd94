/* The three forms in which findings are written. */
#ifndef PK_VALIDATE_OUTPUT_OUTPUT_H
#define PK_VALIDATE_OUTPUT_OUTPUT_H

#include "formats/doc/emitter.h"
#include "model/names/demangle.h"
#include "validate/validation.h"

typedef pk_error *pk_findings_writer(struct pk_sink *out, const pk_validation *validation,
                                     const struct pk_findings_options *options);

pk_findings_writer pk_findings_put_text, pk_findings_put_json, pk_findings_put_sarif;

void pk_doc_percent(struct pk_doc *doc, const char *key, double percent);
/* Rounding never makes it 0% or 100%. */
void pk_put_percent(struct pk_sink *out, double percent);

#endif
