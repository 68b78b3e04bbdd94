/* Which compilers read a file as it is. */
#include "formats/instr/releases.h"
#include "report/facts.h"

#include <stdio.h>

#define CONVERT_FIRST "no compiler as it is; "

/* A row without a version stands for the rest. */
static const struct {
    const char *format;
    unsigned version;
    const char *readers;
} fixed[] = {
    {"text", 0, CONVERT_FIRST "convert it to an indexed profile"},
    {"memprof-yaml", 0, CONVERT_FIRST "convert it to an indexed profile"},
    {"sample-text", 0, "clang -fprofile-sample-use"},
    {"sample-binary", 0, "clang -fprofile-sample-use"},
    {"sample-ext", 0, "clang -fprofile-sample-use"},
    {"sample-compact", 0, "clang -fprofile-sample-use, up to LLVM 16"},
    {"gcc-afdo", 1, "gcc -fauto-profile, up to GCC 11"},
    {"gcc-afdo", 2, "gcc -fauto-profile, GCC 12 to 15"},
    {"gcc-afdo", 3, "gcc -fauto-profile, GCC 16"},
    {"gcc-afdo", 0, "clang -fprofile-sample-use, and no GCC"},
    {"gcda", 0, "the gcov of the compiler that made it"},
    {"llvmprof", 0, "LLVM 2.x to 3.3"},
};

static void describe_raw(unsigned version, char *text, size_t size) {
    unsigned first = 0, last = 0;
    for (unsigned release = PK_OLDEST_RELEASE; release <= PK_NEWEST_RELEASE; release++)
        if (pk_release_raw_version(release) == version) {
            first = first ? first : release;
            last = release;
        }
    if (!first)
        snprintf(text, size, CONVERT_FIRST "merge it with profkit");
    else if (first == last)
        snprintf(text, size, CONVERT_FIRST "merge it with profkit, or llvm-profdata %u", first);
    else
        snprintf(text, size, CONVERT_FIRST "merge it with profkit, or llvm-profdata %u to %u",
                 first, last);
}

static void describe_indexed(const pk_profile *profile, char *text, size_t size) {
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
    bool loses_statics = release < PK_SEMICOLON_RELEASE && pk_has_semicolon_names(profile);
    snprintf(text, size, "LLVM %u and later (%s)%s", release, tools,
             loses_statics ? "; before 18, without its static functions" : "");
}

void pk_describe_readers(const pk_profile *profile, char *text, size_t size) {
    const struct pk_meta *meta = &profile->meta;
    snprintf(text, size, "%s", meta->format ? "no compiler" : "");
    if (!meta->format)
        return;
    if (strcmp(meta->format, pk_format_raw.info.name) == 0)
        describe_raw(meta->version, text, size);
    if (strcmp(meta->format, pk_format_indexed.info.name) == 0)
        describe_indexed(profile, text, size);
    for (size_t i = 0; i < PK_COUNT_OF(fixed); i++)
        if (strcmp(meta->format, fixed[i].format) == 0 &&
            (!fixed[i].version || fixed[i].version == meta->version)) {
            snprintf(text, size, "%s", fixed[i].readers);
            return;
        }
}
