#include "formats/heap/yaml.h"

#include "formats/heap_tree.h"
#include "model/names/canonical.h"
#include "support/text/lines.h"

/* Names are hashed, so they first lose the suffixes that compilers look them up without. */
static pk_name_id read_function_name(struct pk_yaml *in, struct pk_names *names) {
    struct pk_span text = pk_yaml_text(in);
    uint64_t guid = 0;
    bool is_guid = strncasecmp(text.data, "0x", 2) == 0;
    if (is_guid ? !pk_parse_prefixed(text, &guid) : strspn(text.data, "0123456789") == text.size)
        pk_yaml_fail(in, pk_yaml_line(in),
                     "expected a function's name or a hexadecimal GUID such as 0x1f, found '%.*s'",
                     PK_SPAN_ARGS(text));
    return pk_yaml_name_added(
        in, is_guid ? pk_names_add_guid(names, guid)
                    : pk_names_add(names, pk_canonical_name(text, PK_CUT_SELECTED)));
}

static pk_name_id read_symbol(struct pk_yaml *in, struct pk_names *names) {
    return pk_yaml_name_added(in,
                              pk_names_add(names, pk_canonical_name(pk_yaml_text(in), PK_CUT_ALL)));
}

static pk_name_id read_file(struct pk_yaml *in, struct pk_names *names) {
    return pk_yaml_name_added(in, pk_names_add(names, pk_yaml_text(in)));
}

static const struct pk_heap_words words = {
    .top = {"HeapProfileRecords", "DataAccessProfiles"},
    .function = {"GUID", "AllocSites", "CallSites"},
    .allocation = {"Callstack", "MemInfoBlock"},
    .call = {"Frames", "CalleeGuids"},
    .frame = {"Function", "LineOffset", "Column", "IsInlineFrame"},
    .data = {"SampledRecords", "KnownColdSymbols", "KnownColdStrHashes"},
    .access = {"Symbol", "Hash", "AccessCount", "Locations"},
    .location = {"FileName", "Line"},
    .llvm_fields = true,
    .read_function = read_function_name,
    .read_symbol = read_symbol,
    .read_file = read_file,
};

enum pk_match pk_heap_yaml_probe(struct pk_span bytes) {
    struct pk_span line = pk_yaml_first_line(bytes);
    bool is_empty_profile = pk_span_is(line, "{}") &&
                            memmem(bytes.data, (size_t)(line.data - bytes.data), "# MemProf", 9);
    if (is_empty_profile || pk_yaml_starts_with_key(bytes, words.top))
        return PK_MATCH_CERTAIN;
    /* With a title above it, the YAML parser gives the best message. */
    static const char key[] = "\nHeapProfileRecords:\n";
    return memmem(bytes.data, PK_MIN(bytes.size, 512), key, strlen(key)) ? PK_MATCH_PLAUSIBLE
                                                                         : PK_MATCH_NO;
}

static void read_document(struct pk_yaml *in, void *profile) {
    pk_heap_tree_read(in, &words, profile);
}

pk_error *pk_heap_yaml_read(const struct pk_reading *reading, pk_profile *profile) {
    return pk_yaml_read_long(reading->bytes, 1, reading->options->threads, read_document, profile);
}
