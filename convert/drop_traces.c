#include "convert/steps.h"

pk_error *pk_step_drop_traces(pk_profile *profile, const struct pk_conversion *conversion) {
    struct pk_counters *counters = &profile->counters;
    if (!conversion->options->drop_traces)
        return NULL;
    for (size_t i = 0; i < counters->traces.count; i++)
        free(counters->traces.items[i].guids);
    PK_ARRAY_FREE(&counters->traces);
    counters->trace_stream_size = 0;
    return NULL;
}
