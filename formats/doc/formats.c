/* The outermost map of the schema, and the two formats that have it. */
#include "formats/doc/folded.h"
#include "formats/doc/schema.h"
#include "formats/format.h"
#include "support/text/lines.h"

enum { SCHEMA_VERSION = 1 };

/* The parts come first, in the order of their kind bits. */
#define KEY(name) #name,
#define WRITER(name) pk_doc_write_##name,
#define READER(name) pk_doc_read_##name,
static const char *const keys[] = {PK_KINDS(KEY) "profkit", NULL};
static pk_doc_writer *const writers[] = {PK_KINDS(WRITER)};
static pk_doc_reader *const readers[] = {PK_KINDS(READER)};
enum { PART_COUNT = PK_COUNT_OF(writers), VERSION = PART_COUNT };

static const struct pk_format json;

static pk_error *write_document(const pk_profile *profile, const struct pk_writing *writing,
                                struct pk_sink *out) {
    struct pk_doc doc = pk_doc_start(out, writing->format == &json);
    pk_doc_number(&doc, keys[VERSION], SCHEMA_VERSION);
    for (unsigned part = 0; part < PART_COUNT; part++) {
        if (!(profile->kinds >> part & 1))
            continue;
        pk_doc_map(&doc, keys[part], PK_DOC_LINES);
        PK_TRY(writers[part](&doc, profile));
        pk_doc_end_map(&doc);
    }
    pk_doc_finish(&doc);
    return NULL;
}

static pk_error *negotiate(const pk_profile *profile, struct pk_writing *writing) {
    (void)profile;
    if (writing->options->version > SCHEMA_VERSION)
        return pk_error_new(PK_ERROR_USAGE, "the newest version of the schema is %d",
                            SCHEMA_VERSION);
    writing->version = SCHEMA_VERSION;
    return NULL;
}

static void read_version(struct pk_yaml *in) {
    unsigned version = pk_yaml_u32(in);
    if (version != SCHEMA_VERSION)
        pk_yaml_check(in,
                      pk_error_at_line(PK_ERROR_VERSION, pk_yaml_line(in),
                                       "version %u of the schema is not known; the newest is %d",
                                       version, SCHEMA_VERSION));
}

static void read_document(struct pk_yaml *in, void *arg) {
    pk_profile *profile = arg;
    profile->meta.version = SCHEMA_VERSION;
    struct pk_yaml_map map = pk_yaml_map(in, keys, 1 << VERSION);
    while (pk_yaml_key(in, &map)) {
        if (map.key == VERSION) {
            read_version(in);
            continue;
        }
        unsigned kinds = profile->kinds | 1U << map.key;
        if (!pk_kinds_can_share(kinds))
            pk_yaml_fail(in, pk_yaml_line(in), "'%s' and '%s' cannot share a profile",
                         pk_kind_id(profile->kinds), keys[map.key]);
        profile->kinds = kinds;
        if (!pk_yaml_failed(in))
            readers[map.key](in, profile);
    }
#define LISTED(name) ", " #name
    if (!profile->kinds)
        pk_yaml_fail(in, map.line, "expected one of the keys%s", &PK_KINDS(LISTED)[1]);
}

/* A tool may have put the keys in another order. */
static bool is_json(struct pk_span bytes) {
    struct pk_span rest = pk_lines_over((struct pk_span){bytes.data, PK_MIN(bytes.size, 64)}).rest;
    if (!pk_span_starts_with(rest, "{"))
        return false;
    struct pk_span before = pk_split(&rest, '"'), key = pk_split(&rest, '"');
    for (size_t i = 0; keys[i]; i++)
        if (pk_span_is(key, keys[i]))
            return !memchr(before.data, ':', before.size);
    return false;
}

static pk_error *read_yaml(const struct pk_reading *reading, pk_profile *profile) {
    if (is_json(reading->bytes))
        return pk_error_advise(
            pk_error_new(
                PK_ERROR_UNRECOGNIZED,
                "the json format is written, not read, since JSON tools round large counts"),
            "use the yaml format for a profile that has to be read back");
    return pk_yaml_read_long(reading->bytes, 2, reading->options->threads, read_document, profile);
}

static enum pk_match probe_yaml(struct pk_span bytes) {
    if (pk_yaml_starts_with_key(bytes, keys) || is_json(bytes))
        return PK_MATCH_CERTAIN;
    /* With a title above it, the YAML parser gives the best message. */
    return memmem(bytes.data, PK_MIN(bytes.size, 512), "\nprofkit: ", strlen("\nprofkit: "))
               ? PK_MATCH_PLAUSIBLE
               : PK_MATCH_NO;
}

static const struct pk_format yaml = {
    .info = {.name = "yaml",
             .summary = "any profile, whole, for reviewing and editing",
             .extensions = ".yaml .yml",
             .reads = "1",
             .writes = "1",
             .kinds = PK_ALL_KINDS},
    .keeps = UINT64_MAX,
    .traits = PK_FORMAT_DOCUMENT,
    .probe = probe_yaml,
    .read = read_yaml,
    .negotiate = negotiate,
    .write = write_document,
};

static const struct pk_format json = {
    .info = {.name = "json",
             .summary = "the same as yaml, for jq and notebooks",
             .extensions = ".json",
             .writes = "1",
             .kinds = PK_ALL_KINDS},
    .keeps = UINT64_MAX,
    .traits = PK_FORMAT_DOCUMENT,
    .negotiate = negotiate,
    .write = write_document,
};

const struct pk_format *const pk_doc_formats[] = {&yaml, &json, &pk_format_folded, NULL};
