#include "formats/sample/afdo.h"

#include "formats/sample/binary.h"

static unsigned wanted_version(const pk_profile *profile, const struct pk_writing *writing) {
    unsigned gcc = pk_sample_write_options(writing).gcc;
    if (writing->options->version)
        return writing->options->version;
    if (gcc)
        return pk_afdo_version_of_gcc(gcc);
    if (writing->options->llvm)
        return PK_AFDO_FOR_LLVM;
    if (profile->samples.afdo_version)
        return profile->samples.afdo_version;
    return PK_AFDO_FOR_GCC_12;
}

pk_error *pk_afdo_negotiate(const pk_profile *profile, struct pk_writing *writing) {
    writing->version = wanted_version(profile, writing);
    if (writing->version > PK_AFDO_FOR_GCC_16 && writing->version != PK_AFDO_FOR_LLVM)
        return pk_error_new(PK_ERROR_USAGE, "gcc-afdo has the versions 1, 2, 3 and 704, not %u",
                            writing->version);
    return pk_sample_need_spelled_names(writing, "gcc-afdo");
}

struct pk_name_parts pk_afdo_split_name(const pk_profile *profile, struct pk_span name) {
    struct pk_name_parts parts = pk_name_split(name);
    bool has_file = (profile->samples.flags & PK_SAMPLE_SOURCE_FILES) && parts.separator == ';' &&
                    parts.file.size && parts.function.size;
    return has_file ? parts : (struct pk_name_parts){.function = name};
}

pk_error *pk_afdo_shared_stems(const pk_profile *profile, unsigned version,
                               struct pk_names *shared) {
    if (version > PK_AFDO_FOR_GCC_12)
        return NULL;
    uint8_t *uses;
    PK_TRY(pk_samples_name_uses(profile, &uses));
    struct pk_names stems = {0};
    bool sound = true;
    for (pk_name_id id = 0; sound && id < profile->names.entries.count; id++) {
        struct pk_span name = pk_name_text(&profile->names, id);
        if (!(uses[id] & ~PK_NAMES_VTABLE) || !name.data)
            continue;
        size_t known = stems.entries.count;
        sound =
            pk_names_add(&stems, pk_name_stem(name)) != PK_NONE &&
            (stems.entries.count > known || pk_names_add(shared, pk_name_stem(name)) != PK_NONE);
    }
    pk_names_release(&stems);
    free(uses);
    return sound ? NULL : pk_error_no_memory();
}

static pk_error *refuse_shared_stems(const pk_profile *profile, unsigned version) {
    struct pk_names shared = {0};
    pk_error *error = pk_afdo_shared_stems(profile, version, &shared);
    if (!error && shared.entries.count)
        error = pk_error_advise(pk_error_new(PK_ERROR_IMPOSSIBLE,
                                             "GCC before 16 would keep only one of the functions "
                                             "whose names start with '%.*s'",
                                             PK_SPAN_ARGS(pk_name_text(&shared, 0))),
                                "pk_convert merges them for this target");
    pk_names_release(&shared);
    return error;
}

static pk_error *put_summary(const pk_profile *profile, struct pk_sink *out) {
    struct pk_summary summary;
    PK_TRY(pk_samples_summarize_at(profile, NULL, 0, &summary));
    uint64_t fields[] = {summary.total,  summary.max_count, summary.max_function_count,
                         summary.counts, summary.functions, summary.cutoff_count};
    pk_put_u32(out, PK_AFDO_SUMMARY);
    pk_put_u64s(out, fields, PK_COUNT_OF(fields));
    for (size_t i = 0; i < summary.cutoff_count; i++) {
        pk_put_u32(out, (uint32_t)summary.cutoffs[i].per_million);
        pk_put_u64(out, summary.cutoffs[i].min_count);
        pk_put_u64(out, summary.cutoffs[i].count);
    }
    return NULL;
}

static void put_string(struct pk_sink *out, struct pk_span name, unsigned version) {
    size_t unit = version == PK_AFDO_FOR_GCC_11 || version == PK_AFDO_FOR_LLVM ? 4 : 1;
    size_t units = name.size / unit + 1;
    pk_put_u32(out, (uint32_t)units);
    pk_put_span(out, name);
    pk_put_repeated(out, '\0', units * unit - name.size);
}

/* No reader uses the length. */
static void start_section(struct pk_sink *out, uint32_t tag) {
    pk_put_u32(out, tag);
    pk_put_u32(out, 0);
}

static struct pk_name_parts parts_of(const struct pk_sample_encoder *encoder, size_t index,
                                     unsigned version) {
    struct pk_span name = pk_name_text(&encoder->profile->names, encoder->order.names[index]);
    return version == PK_AFDO_FOR_GCC_16 ? pk_afdo_split_name(encoder->profile, name)
                                         : (struct pk_name_parts){.function = name};
}

static pk_error *put_source_files(const struct pk_sample_encoder *encoder, struct pk_names *files,
                                  struct pk_sink *out) {
    for (size_t i = 0; i < encoder->name_count; i++) {
        struct pk_span file = parts_of(encoder, i, PK_AFDO_FOR_GCC_16).file;
        PK_TRY_ALLOC(!file.size || pk_names_add(files, file) != PK_NONE);
    }
    pk_put_u32(out, (uint32_t)files->entries.count);
    for (pk_name_id id = 0; id < files->entries.count; id++)
        put_string(out, pk_name_text(files, id), PK_AFDO_FOR_GCC_16);
    return NULL;
}

/* Most names get no source file: GCC ignores a function that names the wrong one. */
static void put_name(struct pk_sink *out, struct pk_name_parts name, const struct pk_names *files,
                     unsigned version) {
    put_string(out, name.function, version);
    if (version == PK_AFDO_FOR_GCC_16)
        pk_put_u32(out, name.file.size ? pk_names_find(files, name.file) : PK_AFDO_NO_FILE);
}

/* Name 0 is the empty one: GCC crashes on a call target with that index. */
static pk_error *put_names(const struct pk_sample_encoder *encoder, unsigned version,
                           struct pk_names *files, struct pk_sink *out) {
    start_section(out, PK_AFDO_NAMES);
    if (version == PK_AFDO_FOR_GCC_16)
        PK_TRY(put_source_files(encoder, files, out));
    pk_put_u32(out, (uint32_t)encoder->name_count + 1);
    put_name(out, (struct pk_name_parts){.function = pk_span_of("")}, files, version);
    for (size_t i = 0; i < encoder->name_count; i++) {
        struct pk_span name = pk_name_text(&encoder->profile->names, encoder->order.names[i]);
        if (!name.size || strlen(name.data) != name.size)
            return pk_sample_refuse_name(name, "gcc-afdo", "it is empty or holds a NUL");
        put_name(out, parts_of(encoder, i, version), files, version);
    }
    return NULL;
}

static void put_place(struct pk_sink *out, uint64_t place) {
    pk_put_u32(out, PK_SAMPLE_OFFSET(place) << 16 | (PK_SAMPLE_DISCRIMINATOR(place) & UINT16_MAX));
}

static void put_node(const struct pk_sample_encoder *encoder, const struct pk_sample_node *node,
                     struct pk_sink *out) {
    if (node->depth)
        put_place(out, node->place);
    pk_put_u32(out, encoder->name_index[node->name] + 1);
    pk_put_u32(out, pk_sample_line_count(node));
    pk_put_u32(out, node->inlinee_count);
    PK_EACH_SAMPLE_CELL (cell, node) {
        if (cell->kind == PK_CELL_BODY) {
            put_place(out, cell->place);
            pk_put_u32(out, (uint32_t)pk_sample_target_count(node, cell));
            pk_put_u64(out, cell->count);
        } else if (cell->kind == PK_CELL_TARGET) {
            pk_put_u32(out, PK_AFDO_CALL_TARGET);
            pk_put_u64(out, encoder->name_index[cell->name] + UINT64_C(1));
            pk_put_u64(out, cell->count);
        }
    }
}

static pk_error *put_file(const struct pk_sample_encoder *encoder, unsigned version,
                          struct pk_sink *out) {
    const struct pk_samples *samples = &encoder->profile->samples;
    pk_put_u32(out, PK_AFDO_MAGIC);
    pk_put_u32(out, version == PK_AFDO_FOR_LLVM ? PK_AFDO_WORD_704 : version);
    pk_put_u32(out, 0);
    if (version == PK_AFDO_FOR_GCC_16)
        PK_TRY(put_summary(encoder->profile, out));
    struct pk_names files = {0};
    pk_error *error = put_names(encoder, version, &files, out);
    pk_names_release(&files);
    PK_TRY(error);
    start_section(out, PK_AFDO_FUNCTIONS);
    pk_put_u32(out, (uint32_t)samples->records.count);
    for (size_t i = 0; i < samples->records.count; i++) {
        const struct pk_sample_record *record =
            pk_sample_record_in(samples, encoder->order.standard, i);
        pk_put_u64(out, record->head);
        if (version == PK_AFDO_FOR_GCC_16)
            pk_put_u64(out, 0); /* the timestamp */
        PK_EACH_SAMPLE_NODE (node, record->nodes)
            put_node(encoder, node, out);
    }
    start_section(out, PK_AFDO_MODULES);
    pk_put_u32(out, 0);
    pk_put_u32(out, PK_AFDO_WORKING_SET);
    pk_put_u32(out, PK_AFDO_WORKING_SET_BYTES / 4);
    pk_put_repeated(out, '\0', PK_AFDO_WORKING_SET_BYTES);
    return NULL;
}

pk_error *pk_afdo_write(const pk_profile *profile, const struct pk_writing *writing,
                        struct pk_sink *out) {
    PK_TRY(refuse_shared_stems(profile, writing->version));
    struct pk_sample_encoder encoder;
    pk_error *error =
        pk_encoder_start(&encoder, profile, writing->options->threads, PK_NAMES_VTABLE);
    if (!error)
        error = put_file(&encoder, writing->version, out);
    pk_encoder_release(&encoder);
    return error;
}
