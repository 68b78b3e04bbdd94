/* Writes extbinary. The table comes first and holds every size, so sections are made in memory. */
#include "formats/sample/binary.h"

#include "model/names/canonical.h"
#include "support/io/compress.h"
#include "support/os/parallel.h"

/* In file order. */
enum slot {
    SUMMARY,
    NAMES,
    CONTEXTS,
    FUNCTIONS,
    SPLIT_OFFSETS,
    FLAT_FUNCTIONS,
    FLAT_OFFSETS,
    SYMBOLS,
    OFFSETS,
    METADATA,
    SLOTS,
};

/* Readers follow the table, and need each offset table before its functions. */
static const enum slot table_order[SLOTS] = {
    SUMMARY,   NAMES,        CONTEXTS,       OFFSETS, SPLIT_OFFSETS,
    FUNCTIONS, FLAT_OFFSETS, FLAT_FUNCTIONS, SYMBOLS, METADATA,
};

/* Below this, starting a thread costs more than it saves. */
enum { RECORDS_FOR_THREADS = 256 };

struct section {
    uint64_t type; /* 0 if it is left out */
    uint64_t flags;
    struct pk_sink bytes;
};

struct ext_writer {
    struct pk_sample_encoder encoder;
    const pk_profile *profile;
    const struct pk_writing *writing;
    struct pk_sample_write_options options;
    bool contexts, before_llvm_14;
    struct section sections[SLOTS];
};

static struct pk_sink *open_section(struct ext_writer *ext, enum slot slot,
                                    enum pk_section_type type, uint64_t flags) {
    ext->sections[slot].type = type;
    ext->sections[slot].flags = flags;
    return &ext->sections[slot].bytes;
}

static bool writes_md5(const pk_profile *profile, const struct pk_writing *writing) {
    return pk_sample_write_options(writing).md5 || (profile->samples.flags & PK_SAMPLE_MD5);
}

pk_error *pk_sample_ext_negotiate(const pk_profile *profile, struct pk_writing *writing) {
    bool split = pk_sample_write_options(writing).split, old = pk_writing_before(writing, 14);
    if (pk_writing_before(writing, 10))
        return pk_error_suggest(
            pk_error_new(PK_ERROR_IMPOSSIBLE, "LLVM before 10 reads no sample-ext"),
            PK_REMEDY_CHOOSE_OUTPUT_FORMAT, "write sample-text");
    if (pk_writing_before(writing, 22))
        writing->keeps &= ~PK_USES_SAMPLE_VTABLES;
    if (pk_writing_before(writing, PK_FIRST_WITH_MD5_TREES))
        writing->keeps &= ~PK_USES_SYMBOL_GUIDS;
    if (old || (writing->uses & PK_USES_CONTEXTS))
        writing->keeps &= ~PK_USES_INLINEE_METADATA;
    if (split && (writing->uses & PK_USES_CONTEXTS))
        return pk_error_suggest(
            pk_error_new(PK_ERROR_IMPOSSIBLE, "the split layout cannot hold calling contexts"),
            PK_REMEDY_NEST, "write the default layout, or remove the contexts");
    if (old && split && (writing->uses & (PK_USES_PROBES | PK_USES_ATTRIBUTES)))
        return pk_error_advise(pk_error_new(PK_ERROR_IMPOSSIBLE,
                                            "a split layout with LLVM 13's function metadata could "
                                            "not be told from that of later releases"),
                               "write the default layout");
    if (old && (writing->uses & PK_USES_CONTEXTS) && writes_md5(profile, writing))
        return pk_error_suggest(
            pk_error_new(PK_ERROR_IMPOSSIBLE, "LLVM 13 cannot read contexts with MD5 names"),
            PK_REMEDY_NEST, "write for a newer release, or remove the contexts");
    return pk_sample_choose_version(writing);
}

static pk_error *make_summary(struct ext_writer *ext) {
    uint64_t flags = ext->encoder.vtables ? PK_SUMMARY_VTABLES : 0;
    for (size_t i = 0; i < PK_COUNT_OF(pk_summary_flags); i++)
        if (ext->profile->samples.flags & pk_summary_flags[i].in_model)
            flags |= pk_summary_flags[i].in_file;
    return pk_encode_summary(ext->profile, open_section(ext, SUMMARY, PK_SECTION_SUMMARY, flags));
}

/* Without this flag clang cuts `.__uniq.` from its own names, and finds none of those functions. */
static bool has_uniq_names(const struct ext_writer *ext) {
    for (size_t i = 0; i < ext->encoder.name_count; i++) {
        struct pk_span name = pk_name_text(&ext->profile->names, ext->encoder.order.names[i]);
        if (name.data ? pk_uniq_suffix(name).size : ext->profile->samples.flags & PK_SAMPLE_UNIQ)
            return true;
    }
    return false;
}

static pk_error *spell_contexts(const struct ext_writer *ext, struct pk_sink *out) {
    const struct pk_samples *samples = &ext->profile->samples;
    for (size_t i = 0; i < samples->records.count; i++) {
        uint32_t context = samples->records.items[ext->encoder.order.by_key[i]].context;
        for (uint32_t id = context; id != PK_NONE; id = samples->contexts.items[id].caller) {
            struct pk_span name =
                pk_name_text(&ext->profile->names, samples->contexts.items[id].name);
            if (!pk_sample_frame_can_be_spelled(name))
                return pk_sample_refuse_name(name, "LLVM 13's extbinary", PK_SAMPLE_FRAME_RULE);
        }
        pk_put_char(out, '[');
        pk_put_sample_context(out, ext->profile, context);
        pk_put_bytes(out, "]", 2);
    }
    return NULL;
}

static pk_error *make_names(struct ext_writer *ext) {
    const struct pk_sample_encoder *encoder = &ext->encoder;
    bool md5 = writes_md5(ext->profile, ext->writing);
    struct pk_sink *out = open_section(ext, NAMES, PK_SECTION_NAMES,
                                       (md5 ? PK_NAME_TABLE_MD5 | PK_NAME_TABLE_FIXED : 0) |
                                           (has_uniq_names(ext) ? PK_NAME_TABLE_UNIQ : 0));
    bool spelled = ext->contexts && ext->before_llvm_14;
    pk_put_uleb(out, encoder->name_count + (spelled ? ext->profile->samples.records.count : 0));
    if (!md5)
        PK_TRY(pk_encode_names(encoder, out));
    for (size_t i = 0; md5 && i < encoder->name_count; i++)
        pk_put_u64(out, pk_name_guid(&ext->profile->names, encoder->order.names[i]));
    return spelled ? spell_contexts(ext, out) : NULL;
}

static pk_error *make_contexts(struct ext_writer *ext) {
    if (ext->options.split || ext->before_llvm_14)
        return NULL;
    const struct pk_samples *samples = &ext->profile->samples;
    const struct pk_sample_context *contexts = samples->contexts.items;
    struct pk_sink *out = open_section(ext, CONTEXTS, PK_SECTION_CONTEXTS, 0);
    pk_put_uleb(out, ext->contexts ? samples->records.count : 0);
    for (size_t i = 0; ext->contexts && i < samples->records.count; i++) {
        uint32_t id = samples->records.items[ext->encoder.order.by_key[i]].context;
        uint32_t chain[PK_SAMPLE_MAX_DEPTH + 1], depth = contexts[id].depth;
        pk_sample_context_chain(samples, id, chain, (size_t)depth + 1);
        pk_put_uleb(out, (size_t)depth + 1);
        for (uint32_t frame = 0; frame <= depth; frame++) {
            pk_put_uleb(out, ext->encoder.name_index[contexts[chain[frame]].name]);
            pk_encode_place(out, frame < depth ? contexts[chain[frame + 1]].place : 0);
        }
    }
    return NULL;
}

static pk_error *make_function_section(struct ext_writer *ext, enum slot functions, enum slot table,
                                       uint64_t flags) {
    const struct pk_samples *samples = &ext->profile->samples;
    struct pk_sample_encoder *encoder = &ext->encoder;
    struct pk_sink *out = open_section(ext, functions, PK_SECTION_FUNCTIONS, flags);
    uint64_t *offsets = pk_allocate(samples->records.count, sizeof *offsets), count = 0;
    PK_TRY_ALLOC(offsets);
    for (size_t i = 0; i < samples->records.count; i++) {
        uint32_t record = encoder->order.standard[i];
        bool flat = pk_sample_record_in(samples, encoder->order.standard, i)->nodes->size == 1;
        bool belongs = !ext->options.split || flat == !!flags;
        offsets[record] = belongs ? pk_sink_offset(out) : UINT64_MAX;
        count += belongs;
        if (belongs)
            pk_encode_function(encoder, record, out);
    }
    bool ordered = ext->contexts && !ext->before_llvm_14;
    out = open_section(ext, table, PK_SECTION_OFFSETS, flags | (ordered ? PK_OFFSETS_ORDERED : 0));
    pk_put_uleb(out, count);
    for (size_t i = 0; i < samples->records.count; i++) {
        uint32_t record = (ordered ? encoder->order.by_key : encoder->order.standard)[i];
        if (offsets[record] != UINT64_MAX) {
            pk_put_uleb(out, encoder->key_index[record]);
            pk_put_uleb(out, offsets[record]);
        }
    }
    free(offsets);
    return NULL;
}

static pk_error *make_functions(struct ext_writer *ext) {
    if (!ext->options.split)
        return make_function_section(ext, FUNCTIONS, OFFSETS, 0);
    PK_TRY(make_function_section(ext, FUNCTIONS, SPLIT_OFFSETS, 0));
    return make_function_section(ext, FLAT_FUNCTIONS, FLAT_OFFSETS, PK_SECTION_FLAT);
}

static pk_error *make_symbols(struct ext_writer *ext) {
    const struct pk_names *symbols = &ext->profile->samples.symbols;
    bool kept = !symbols->textless || (ext->writing->keeps & PK_USES_SYMBOL_GUIDS);
    struct pk_sink *out = open_section(ext, SYMBOLS, PK_SECTION_SYMBOLS,
                                       kept && symbols->textless ? PK_SYMBOLS_MD5 : 0);
    return kept ? pk_encode_symbols(symbols, out) : NULL;
}

static pk_error *make_metadata(struct ext_writer *ext) {
    const struct pk_samples *samples = &ext->profile->samples;
    bool checksums = samples->flags & PK_SAMPLE_PROBES;
    /* A reader takes a split file for one of LLVM 14 or later, whose entries are longer. */
    bool stays_empty = ext->before_llvm_14 && ext->options.split;
    bool attributes =
        !stays_empty && ((samples->flags & (PK_SAMPLE_CONTEXTS | PK_SAMPLE_PREINLINED)) ||
                         (ext->writing->uses & PK_USES_ATTRIBUTES));
    bool nested = !ext->contexts && !ext->before_llvm_14;
    struct pk_sink *out = open_section(ext, METADATA, PK_SECTION_METADATA,
                                       (checksums ? PK_METADATA_CHECKSUMS : 0) |
                                           (attributes ? PK_METADATA_ATTRIBUTES : 0));
    for (size_t i = 0; (checksums || attributes) && i < samples->records.count; i++) {
        const struct pk_sample_node *top =
            pk_sample_record_in(samples, ext->encoder.order.standard, i)->nodes;
        pk_put_uleb(out, ext->encoder.key_index[ext->encoder.order.standard[i]]);
        for (const struct pk_sample_node *node = top; node < top + (nested ? top->size : 1);
             node++) {
            if (node != top) {
                pk_encode_place(out, node->place);
                pk_put_uleb(out, ext->encoder.name_index[node->name]);
            }
            if (checksums)
                pk_put_uleb(out, node->checksum);
            if (attributes)
                pk_put_uleb(out, node->attributes);
            if (nested)
                pk_put_uleb(out, node->inlinee_count);
        }
    }
    return NULL;
}

/* The sections that take longest are started first. */
static pk_error *(*const makers[])(struct ext_writer *) = {
    make_functions, make_summary, make_contexts, make_names, make_metadata, make_symbols};

static pk_error *make_section(void *ext, size_t index) {
    return makers[index](ext);
}

static pk_error *finish_section(void *arg, size_t slot) {
    struct ext_writer *ext = arg;
    struct section *section = &ext->sections[slot];
    PK_TRY(pk_sink_finish(&section->bytes));
    section->flags |= ext->options.compress ? PK_SECTION_COMPRESSED : 0;
    if (!ext->options.compress || !section->bytes.used)
        return NULL;
    struct pk_sink packed = {0};
    size_t size = section->bytes.used;
    pk_error *error = pk_zlib_deflate(pk_sink_bytes(&section->bytes), &packed);
    /* Readers limit how far a file's sections expand together, so each keeps within its share. */
    if (!error && size > PK_FREE_EXPANSION / SLOTS && size / (PK_MAX_EXPANSION / 2) > packed.used) {
        section->flags &= ~(uint64_t)PK_SECTION_COMPRESSED;
        pk_sink_release(&packed);
        return NULL;
    }
    section->bytes.used = 0;
    pk_put_uleb(&section->bytes, size);
    pk_put_uleb(&section->bytes, packed.used);
    pk_put_span(&section->bytes, pk_sink_bytes(&packed));
    pk_sink_release(&packed);
    return error ? error : pk_sink_finish(&section->bytes);
}

static void put_file(const struct ext_writer *ext, struct pk_sink *out) {
    uint64_t offsets[SLOTS], count = 0, start = pk_sink_offset(out), end = 0;
    for (size_t slot = 0; slot < SLOTS; end += ext->sections[slot++].bytes.used) {
        offsets[slot] = end;
        count += ext->sections[slot].type != 0;
    }
    pk_put_text(out, PK_SAMPLE_EXT_MAGIC);
    pk_put_uleb(out, PK_SAMPLE_VERSION);
    pk_put_u64(out, count);
    uint64_t header_size = pk_sink_offset(out) - start + 32 * count;
    for (size_t i = 0; i < SLOTS; i++) {
        const struct section *section = &ext->sections[table_order[i]];
        uint64_t row[] = {section->type, section->flags, header_size + offsets[table_order[i]],
                          section->bytes.used};
        if (section->type)
            pk_put_u64s(out, row, PK_COUNT_OF(row));
    }
    for (size_t slot = 0; slot < SLOTS; slot++)
        pk_put_span(out, pk_sink_bytes(&ext->sections[slot].bytes));
}

static pk_error *make_sections(struct ext_writer *ext) {
    const struct pk_writing *writing = ext->writing;
    size_t records = ext->profile->samples.records.count;
    unsigned threads = records < RECORDS_FOR_THREADS ? 1 : writing->options->threads;
    bool vtables = (writing->keeps & PK_USES_SAMPLE_VTABLES) &&
                   (ext->options.vtable_flag || (writing->uses & PK_USES_SAMPLE_VTABLES));
    PK_TRY(pk_encoder_start(&ext->encoder, ext->profile, threads, vtables ? 0 : PK_NAMES_VTABLE));
    ext->encoder.vtables = vtables;
    /* Spelled contexts follow the names in their table. */
    for (size_t i = 0; ext->contexts && ext->before_llvm_14 && i < records; i++)
        ext->encoder.key_index[i] += (uint32_t)ext->encoder.name_count;
    PK_TRY(pk_parallel_tasks(threads, PK_COUNT_OF(makers), make_section, ext));
    return pk_parallel_tasks(ext->options.compress ? threads : 1, SLOTS, finish_section, ext);
}

pk_error *pk_sample_ext_write(const pk_profile *profile, const struct pk_writing *writing,
                              struct pk_sink *out) {
    struct ext_writer ext = {.profile = profile,
                             .writing = writing,
                             .options = pk_sample_write_options(writing),
                             .contexts = profile->samples.flags & PK_SAMPLE_CONTEXTS,
                             .before_llvm_14 = pk_writing_before(writing, 14)};
    pk_error *error = make_sections(&ext);
    if (!error)
        put_file(&ext, out);
    for (size_t slot = 0; slot < SLOTS; slot++)
        pk_sink_release(&ext.sections[slot].bytes);
    pk_encoder_release(&ext.encoder);
    return error;
}
