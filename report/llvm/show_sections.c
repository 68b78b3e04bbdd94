/* The section table of an extbinary file. */
#include "report/llvm/show.h"

enum { ANY_TYPE = 0, SUMMARY = 1, NAMES = 2, SYMBOLS = 3, OFFSETS = 4, METADATA = 5 };

static const char *const type_names[] = {
    "InvalidSection",           "ProfileSummarySection",    "NameTableSection",
    "ProfileSymbolListSection", "FuncOffsetTableSection",   "FunctionMetadata",
    "CSNameTableSection",       [32] = "LBRProfileSection", "CompositeProfileSection"};

/* In the order of the listing. */
static const struct {
    uint64_t type;
    unsigned bit;
    const char *name;
    unsigned unless_bit;
} flag_names[] = {
    {ANY_TYPE, 0, "compressed"}, {ANY_TYPE, 1, "flat"},
    {NAMES, 35, "eytzinger"},    {NAMES, 33, "fixlenmd5"},
    {NAMES, 32, "md5", 33},      {NAMES, 34, "uniq"},
    {SUMMARY, 32, "partial"},    {SUMMARY, 33, "context"},
    {SUMMARY, 36, "preInlined"}, {SUMMARY, 34, "fs-discriminator"},
    {OFFSETS, 32, "ordered"},    {METADATA, 32, "probe"},
    {METADATA, 33, "attr"},      {SYMBOLS, 32, "md5"},
};

static void put_flags(const struct pk_sample_section *section, struct pk_sink *out) {
    const char *separator = "";
    for (size_t i = 0; i < PK_COUNT_OF(flag_names); i++) {
        if ((flag_names[i].type != ANY_TYPE && flag_names[i].type != section->type) ||
            !(section->flags >> flag_names[i].bit & 1) ||
            (flag_names[i].unless_bit && (section->flags >> flag_names[i].unless_bit & 1)))
            continue;
        pk_put_text(out, separator);
        pk_put_text(out, flag_names[i].name);
        separator = ",";
    }
}

void pk_show_sections(const struct pk_sample_file *file, struct pk_sink *out) {
    uint64_t total = 0, end = 0;
    for (size_t i = 0; i < file->section_count; i++) {
        const struct pk_sample_section *section = &file->sections[i];
        const char *name =
            section->type < PK_COUNT_OF(type_names) ? type_names[section->type] : NULL;
        pk_put_text(out, name ? name : "UnknownSection");
        pk_put_figure(out, " - Offset: ", section->offset, "");
        pk_put_figure(out, ", Size: ", section->size, ", Flags: {");
        put_flags(section, out);
        pk_put_text(out, "}\n");
        total += section->size;
        end = PK_MAX(end, section->offset + section->size);
    }
    pk_put_figure(out, "Header Size: ", file->section_count ? file->sections->offset : 0, "\n");
    pk_put_figure(out, "Total Sections Size: ", total, "\n");
    pk_put_figure(out, "File Size: ", end, "\n");
}
