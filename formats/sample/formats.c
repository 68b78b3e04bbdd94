#include "formats/sample/sample_formats.h"

#define PLAIN_FEATURES (PK_USES_WIDE_DISCRIMINATORS | PK_USES_STATED_TOTALS)

static const struct pk_format text = {
    .info = {"sample-text", "LLVM sample profile as text", ".proftext .txt", "all", "all",
             PK_SAMPLES},
    .keeps = PLAIN_FEATURES | PK_USES_CONTEXTS | PK_USES_PROBES | PK_USES_ATTRIBUTES |
             PK_USES_INLINEE_METADATA | PK_USES_SAMPLE_VTABLES,
    .probe = pk_sample_text_probe,
    .read = pk_sample_text_read,
    .negotiate = pk_sample_text_negotiate,
    .write = pk_sample_text_write,
};

const struct pk_format *const pk_sample_formats[] = {&text, NULL};
