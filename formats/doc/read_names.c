/* The three spellings of a name: a string, {bytes: HEX} and {guid: NUMBER}. */
#include "formats/doc/schema.h"

struct pk_span pk_doc_read_bytes(struct pk_yaml *in, struct pk_sink *scratch) {
    struct pk_span digits = pk_yaml_text(in);
    scratch->used = 0;
    if (digits.size % 2 || strspn(digits.data, "0123456789abcdefABCDEF") != digits.size)
        pk_yaml_fail(in, pk_yaml_line(in), "expected two hexadecimal digits a byte, found '%.*s'",
                     PK_SPAN_ARGS(digits));
    for (size_t i = 0; i + 1 < digits.size; i += 2)
        pk_put_u8(scratch,
                  (uint8_t)strtoul((char[]){digits.data[i], digits.data[i + 1], 0}, NULL, 16));
    pk_yaml_allocated(in, !scratch->error);
    return pk_sink_bytes(scratch);
}

/* If `guid` is not NULL, a bare GUID is accepted too, and the span then has no data. */
static struct pk_span read_spelling(struct pk_yaml *in, struct pk_sink *scratch, uint64_t *guid) {
    static const char *const with_guid[] = {"bytes", "guid", NULL};
    static const char *const without[] = {"bytes", NULL};
    if (pk_yaml_peek(in) != PK_YAML_MAP)
        return pk_yaml_text(in);
    struct pk_span text = {"", 0};
    struct pk_yaml_map map = pk_yaml_map(in, guid ? with_guid : without, 0);
    while (pk_yaml_key(in, &map))
        if (guid && map.key == 1) {
            *guid = pk_yaml_u64(in);
            text.data = NULL;
        } else {
            text = pk_doc_read_bytes(in, scratch);
        }
    if (__builtin_popcountll(map.seen) != 1)
        pk_yaml_fail(in, map.line, "a name is a string, {bytes: HEX} or {guid: NUMBER}");
    return text;
}

struct pk_span pk_doc_read_text(struct pk_yaml *in, struct pk_sink *scratch) {
    return read_spelling(in, scratch, NULL);
}

/* PK_NONE for a bare GUID. */
static pk_name_id add_spelling(struct pk_yaml *in, struct pk_names *names, uint64_t *guid) {
    struct pk_sink scratch = {0};
    struct pk_span text = read_spelling(in, &scratch, guid);
    pk_name_id id = text.data ? pk_yaml_name_added(in, pk_names_add(names, text)) : PK_NONE;
    pk_sink_release(&scratch);
    return id;
}

pk_name_id pk_doc_read_spelled_name(struct pk_yaml *in, struct pk_names *names) {
    return add_spelling(in, names, NULL);
}

pk_name_id pk_doc_read_name(struct pk_yaml *in, struct pk_names *names) {
    uint64_t guid = 0;
    pk_name_id id = add_spelling(in, names, &guid);
    return id != PK_NONE ? id : pk_yaml_name_added(in, pk_names_add_guid(names, guid));
}

uint64_t pk_doc_read_guid(struct pk_yaml *in, struct pk_names *names) {
    uint64_t guid = 0;
    pk_name_id id = add_spelling(in, names, &guid);
    return id != PK_NONE ? pk_name_guid(names, id) : guid;
}
