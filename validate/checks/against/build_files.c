/* Which files of a build were not used, and what that leaves in doubt. */
#include "validate/build/build.h"
#include "validate/checks/checks.h"

static void report_outdated(const struct pk_subject *subject) {
    const struct pk_build *build = subject->validation->build;
    const struct pk_record *records = subject->profile->counters.records.items;
    uint64_t total = 0;
    for (size_t i = 0; i < build->old_copies.outdated.count; i++)
        total = pk_saturating_add(
            total, pk_record_weight(&records[build->old_copies.outdated.items[i].record].data));
    bool is_minor =
        pk_percent(total, subject->total) < pk_threshold(subject, PK_STALE_WARNING_PERCENT);
    for (size_t i = 0; i < build->old_copies.outdated.count; i++) {
        const struct pk_outdated *outdated = &build->old_copies.outdated.items[i];
        struct pk_finding_details details =
            pk_record_finding(subject, PK_RULE_BUILD_HAS_TWO_VERSIONS, &records[outdated->record]);
        details.severity = is_minor ? PK_NOTE : 0;
        if (details.counts)
            pk_add_finding(subject, details, "its counts fit %s, but not the newer %s",
                           outdated->older, outdated->newer);
    }
}

pk_error *pk_check_build_files(const struct pk_subject *subject) {
    const struct pk_build *build = subject->validation->build;
    if (!build)
        return NULL;
    for (size_t i = 0; i < build->listing.count; i++) {
        const struct pk_build_file *file = &build->listing.items[i];
        struct pk_subject about = *subject;
        about.file = file->path;
        if (file->use == PK_BUILD_FILE_UNREAD)
            pk_add_finding(&about, PK_FINDING(BUILD_FILE_UNREAD, .name = NULL), "%s", file->reason);
        else if (file->use == PK_BUILD_FILE_PASSED_OVER)
            pk_add_finding(&about, PK_FINDING(BUILD_FILE_PASSED_OVER, .name = NULL), "%s",
                           file->reason);
    }
    report_outdated(subject);
    return NULL;
}
