/* The context-sensitive records that a build with LTO will not find; see promotion.h. */
#include "model/names/canonical.h"
#include "validate/build/promotion.h"
#include "validate/checks/checks.h"

static void check_record(const struct pk_subject *subject, const struct pk_record *record,
                         struct pk_span final, uint64_t stage_total) {
    const struct pk_build *build = subject->validation->build;
    struct pk_span name = pk_name_text(&subject->profile->names, record->name);
    struct pk_span suffix = pk_link_time_suffix(name);
    if (!suffix.size || pk_span_equal(suffix, final))
        return;
    uint64_t weight = pk_record_weight(&record->data);
    struct pk_finding_details details = {PK_RULE_CS_PROMOTED_STATIC,
                                         pk_subject_name(subject, record->name), weight,
                                         pk_percent(weight, stage_total), .is_hidden = !weight};
    if (final.size) {
        details.repair = PK_RENAME;
        details.new_name = pk_span_of(pk_validation_text(subject->validation, "%.*s%.*s",
                                                         (int)(name.size - suffix.size), name.data,
                                                         (int) final.size, final.data));
        pk_add_finding(subject, details, "the final program gives it the suffix '%.*s'",
                       PK_SPAN_ARGS(final));
    } else if (build && build->code.promoted.entries.count) {
        pk_add_finding(subject, details,
                       "the symbols of the final program do not show its new suffix");
    } else {
        pk_add_finding(subject, details,
                       "it is lost, unless it has been renamed for the final program");
    }
}

pk_error *pk_check_promoted_statics(const struct pk_subject *subject) {
    const struct pk_counters *counters = &subject->profile->counters;
    if (!(counters->flags & PK_CONTEXT_SENSITIVE))
        return NULL;
    uint64_t total = 0;
    for (size_t id = 0; id < counters->records.count; id++)
        if (pk_record_is_cs(counters->flags, &counters->records.items[id].data))
            total = pk_saturating_add(total, pk_record_weight(&counters->records.items[id].data));
    struct pk_span *finals = NULL;
    PK_TRY(pk_find_final_suffixes(subject, &finals));
    for (size_t id = 0; id < counters->records.count; id++) {
        const struct pk_record *record = &counters->records.items[id];
        if (pk_record_is_cs(counters->flags, &record->data))
            check_record(subject, record, finals[record->name], total);
    }
    return NULL;
}
