/* The values that were recorded at indirect calls and memory operations. */
#include "validate/checks/checks.h"

/* Unknown call targets all have the value 0, and stay apart on purpose. */
static bool repeats_a_value(const struct pk_site *site, bool holds_names, uint64_t *value) {
    struct pk_value sorted[PK_MAX_SITE_VALUES];
    size_t count = PK_MIN(site->count, PK_MAX_SITE_VALUES);
    if (count < 2)
        return false;
    memcpy(sorted, site->values, count * sizeof *sorted);
    pk_values_sort(sorted, count);
    for (size_t i = 1; i < count; i++) {
        *value = sorted[i].value;
        if (*value == sorted[i - 1].value && (*value || !holds_names))
            return true;
    }
    return false;
}

static void check_sites(const struct pk_subject *subject, const struct pk_record *record) {
    const struct pk_site *site = record->data.sites;
    for (unsigned kind = 0; kind < PK_VALUE_KIND_COUNT; kind++)
        for (uint32_t i = 0; i < record->data.site_counts[kind]; i++) {
            uint64_t value;
            if (!repeats_a_value(site++, pk_value_kinds[kind].target != PK_TARGET_INTEGER, &value))
                continue;
            pk_add_finding(subject,
                           PK_FINDING(FLOW_SITE_REPEATS_VALUE,
                                      .name = pk_subject_name(subject, record->name),
                                      .counts = pk_record_weight(&record->data)),
                           "%s site %" PRIu32 " lists the value %" PRIu64 " twice",
                           pk_value_kinds[kind].name, i, value);
            return;
        }
}

pk_error *pk_check_value_sites(const struct pk_subject *subject) {
    for (size_t id = 0; id < subject->profile->counters.records.count; id++)
        check_sites(subject, &subject->profile->counters.records.items[id]);
    return NULL;
}
