/* Which tools read a raw or an indexed file as it is. */
#include "formats/instr/releases.h"
#include "model/counters/edge_order.h"

#include <stdio.h>

void pk_raw_describe_readers(const pk_profile *profile, char *text, size_t size) {
    unsigned first = 0, last = 0;
    for (unsigned release = PK_OLDEST_RELEASE; release <= PK_NEWEST_RELEASE; release++)
        if (pk_release_raw_version(release) == profile->meta.version) {
            first = first ? first : release;
            last = release;
        }
    if (!first)
        snprintf(text, size, PK_NO_COMPILER_READS "merge it with profkit");
    else if (first == last)
        snprintf(text, size, PK_NO_COMPILER_READS "merge it with profkit, or llvm-profdata %u",
                 first);
    else
        snprintf(text, size,
                 PK_NO_COMPILER_READS "merge it with profkit, or llvm-profdata %u to %u", first,
                 last);
}

void pk_indexed_describe_readers(const pk_profile *profile, char *text, size_t size) {
    unsigned flags = profile->counters.flags, release = PK_OLDEST_RELEASE;
    uint64_t needed =
        pk_profile_uses(profile, PK_COUNTERS) & pk_release_features(PK_NEWEST_RELEASE);
    while (release < PK_NEWEST_RELEASE &&
           (pk_release_indexed_version(release) < profile->meta.version ||
            (needed & ~pk_release_features(release))))
        release++;
    const char *tools = (flags & PK_IR_LEVEL) ? "clang -fprofile-use, rustc -Cprofile-use"
                                              : "clang -fprofile-instr-use, llvm-cov";
    if ((profile->kinds & PK_HEAP) && !profile->counters.records.count) {
        snprintf(text, size, "clang -fmemory-profile-use, with heap section version %u",
                 profile->heap.version);
        return;
    }
    /* Other releases open the file too, but would put its counts on the wrong edges. */
    bool suits_old = !pk_counters_misread_by(profile, PK_EDGES_UNTIL_17);
    bool suits_new = !pk_counters_misread_by(profile, PK_EDGES_SINCE_18);
    if (!suits_old)
        release = PK_MAX(release, PK_NEW_EDGES_RELEASE);
    if (!suits_new) {
        if (release < PK_NEW_EDGES_RELEASE)
            snprintf(text, size, "LLVM %u to %d (%s)", release, PK_NEW_EDGES_RELEASE - 1, tools);
        else
            snprintf(text, size, "no compiler correctly, since its counters come from %s",
                     pk_edge_order_releases(pk_counters_edge_order(profile)));
        return;
    }
    bool loses_statics = release < PK_SEMICOLON_RELEASE && pk_has_semicolon_names(profile);
    snprintf(text, size, "LLVM %u and later (%s)%s", release, tools,
             loses_statics ? "; before 18, without its static functions" : "");
}
