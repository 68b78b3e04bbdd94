#include "formats/heap/raw.h"
#include "formats/heap/section_layout.h"
#include "formats/heap/yaml.h"

static pk_error *negotiate_yaml(const pk_profile *profile, struct pk_writing *writing) {
    (void)profile;
    writing->keeps |= pk_heap_field_features(writing->options);
    return NULL;
}

static const struct pk_format yaml = {
    .info = {.name = "memprof-yaml",
             .summary = "LLVM's YAML form of a heap profile",
             .extensions = ".memprofyaml",
             .reads = "LLVM 20-22",
             .writes = "LLVM 22",
             .kinds = PK_HEAP},
    .keeps = PK_USES_HEAP | PK_USES_HEAP_CALLEES | PK_USES_DATA_ACCESSES,
    .traits = PK_FORMAT_FOR_TOOLS,
    .readers = PK_NO_COMPILER_READS "convert it to an indexed profile",
    .probe = pk_heap_yaml_probe,
    .read = pk_heap_yaml_read,
    .negotiate = negotiate_yaml,
    .write = pk_heap_yaml_write,
};

static enum pk_match probe_raw(struct pk_span bytes) {
    return pk_span_starts_with(bytes, PK_RAW_HEAP_MAGIC) ? PK_MATCH_CERTAIN : PK_MATCH_NO;
}

static pk_error *read_raw(const struct pk_reading *reading, pk_profile *profile) {
    struct pk_raw_heap heap = {0};
    pk_error *error = pk_raw_heap_parse(&heap, reading->bytes);
    if (!error)
        error = pk_raw_heap_symbolize(&heap, reading->options, profile);
    pk_raw_heap_release(&heap);
    return error;
}

static const struct pk_format raw = {
    .info = {.name = "memprof-raw",
             .summary = "what -fmemory-profile writes; it is read with its program",
             .reads = "1-5",
             .kinds = PK_HEAP,
             .binary = true},
    .traits = PK_FORMAT_ONE_RUN,
    .readers = PK_NO_COMPILER_READS "convert it to an indexed profile",
    .probe = probe_raw,
    .read = read_raw,
};

const struct pk_format *const pk_heap_formats[] = {&yaml, &raw, NULL};
