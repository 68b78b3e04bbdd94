/* Which LLVM releases read a stored sample profile. Most layouts have the same version number. */
#include "formats/sample/afdo.h"
#include "formats/sample/binary.h"

enum { FIRST_WITH_EXT = 10, FIRST_WITH_CONTEXT_TABLE = 14, LAST_WITH_COMPACT = 16 };
enum { LAST_TO_JOIN_NAME_TABLES = 16, FIRST_WITH_104 = 23 };

static const char *section_obstacle(const struct pk_sample_file *file,
                                    const struct pk_sample_section *section, unsigned release) {
    bool is_names = section->type == PK_SECTION_NAMES, is_old = release < PK_FIRST_WITH_MD5_TREES;
    if (is_old && is_names && (section->flags & PK_NAME_TABLE_SORTED))
        return "sorted MD5 tables";
    if (is_old && section->type == PK_SECTION_SYMBOLS && section->size &&
        (section->flags & PK_SYMBOLS_MD5))
        return "symbol lists of MD5s";
    /* The releases that join tables look up every fixed-length MD5 in the last one. */
    if (is_names && file->joined_name_tables &&
        (release > LAST_TO_JOIN_NAME_TABLES || (section->flags & PK_NAME_TABLE_FIXED)))
        return "names that are spread over several name tables";
    return NULL;
}

static const char *ext_obstacle(const struct pk_samples *samples, unsigned release) {
    const struct pk_sample_file *file = &samples->file;
    for (size_t i = 0; i < file->section_count; i++) {
        const char *obstacle = section_obstacle(file, &file->sections[i], release);
        if (obstacle)
            return obstacle;
    }
    if (release < FIRST_WITH_EXT)
        return "the sample-ext format";
    if (release < FIRST_WITH_CONTEXT_TABLE)
        return file->has_context_table ? "the sample-ext layout of LLVM 14 and later" : NULL;
    return file->before_llvm_14 && (samples->flags & (PK_SAMPLE_CONTEXTS | PK_SAMPLE_PROBES))
               ? "the contexts and probes of LLVM 13's sample-ext layout"
               : NULL;
}

const char *pk_sample_file_obstacle(const pk_profile *profile, unsigned release) {
    if (profile->meta.version == PK_SAMPLE_COMPOSITE_VERSION && release < PK_FIRST_WITH_MD5_TREES)
        return "sample profiles of version 105";
    if (profile->meta.version == PK_SAMPLE_VERSION + 1 && release < FIRST_WITH_104)
        return "sample profiles of version 104";
    if (profile->samples.file.sections)
        return ext_obstacle(&profile->samples, release);
    if (pk_format_is(profile->meta.row, PK_FORMAT_FOR_GCC) &&
        profile->meta.version != PK_AFDO_FOR_LLVM)
        return "GCC's own versions of gcc-afdo";
    if (strcmp(profile->meta.format, "sample-compact") == 0 && release > LAST_WITH_COMPACT)
        return "the sample-compact format";
    return NULL;
}
