/* Reads extbinary: a table of sections, which are read in the table's order. */
#include "formats/sample/binary.h"

#include "support/io/compress.h"

#include <inttypes.h>

typedef PK_ARRAY(struct pk_keyed) offset_list; /* offset -> key index */

struct ext_reader {
    struct pk_sample_decoder decoder;
    const struct pk_reading *reading;
    struct pk_samples *samples;
    bool has_functions;
    uint64_t inflated;
    struct pk_sink plain;
    offset_list listed, found; /* only in an audit */
    bool has_offsets;          /* for the next section of functions */
    bool offsets_lack_keys;    /* they are in the order of a sorted name table */
    bool bad_offsets;
    bool joins_name_tables; /* otherwise each replaces the one before */
    size_t orphaned_metadata, name_tables;
};

typedef pk_error *section_reader(struct ext_reader *ext, struct pk_cursor *in, uint64_t flags);

static pk_error *read_summary(struct ext_reader *ext, struct pk_cursor *in, uint64_t flags) {
    for (size_t i = 0; i < PK_COUNT_OF(pk_summary_flags); i++)
        if (flags & pk_summary_flags[i].in_file)
            ext->samples->flags |= pk_summary_flags[i].in_model;
    ext->decoder.vtables = flags & PK_SUMMARY_VTABLES;
    if (flags & PK_SUMMARY_CONTEXTS)
        ext->decoder.keys =
            ext->samples->file.before_llvm_14 ? PK_KEYS_ARE_SPELLED_CONTEXTS : PK_KEYS_ARE_CONTEXTS;
    return pk_decode_summary(&ext->decoder, in);
}

static pk_error *read_names(struct ext_reader *ext, struct pk_cursor *in, uint64_t flags) {
    if (flags & PK_NAME_TABLE_UNIQ) {
        ext->samples->flags |= PK_SAMPLE_UNIQ;
        ext->samples->file.uniq_flag = true;
    }
    if (!ext->joins_name_tables)
        ext->decoder.names.count = 0;
    if (ext->decoder.keys == PK_KEYS_ARE_SPELLED_CONTEXTS)
        ext->decoder.contexts.count = 0;
    return pk_decode_names(&ext->decoder, in,
                           flags & PK_NAME_TABLE_SORTED  ? PK_NAMES_SORTED
                           : flags & PK_NAME_TABLE_FIXED ? PK_NAMES_AS_U64
                           : flags & PK_NAME_TABLE_MD5   ? PK_NAMES_AS_ULEB
                                                         : PK_NAMES_AS_TEXT);
}

static pk_error *read_contexts(struct ext_reader *ext, struct pk_cursor *in, uint64_t flags) {
    (void)flags;
    return pk_decode_contexts(&ext->decoder, in);
}

static pk_error *read_symbols(struct ext_reader *ext, struct pk_cursor *in, uint64_t flags) {
    return pk_decode_symbols(ext->reading, in, flags & PK_SYMBOLS_MD5, &ext->samples->symbols);
}

static pk_error *read_offsets(struct ext_reader *ext, struct pk_cursor *in, uint64_t flags) {
    ext->has_offsets = true;
    ext->offsets_lack_keys = flags & PK_OFFSETS_BY_NAME;
    ext->listed.count = 0;
    if (ext->offsets_lack_keys) {
        while (pk_cursor_left(in))
            PK_TRY_ALLOC(PK_ARRAY_PUSH(&ext->listed, (struct pk_keyed){pk_take_u32(in)}));
        return NULL;
    }
    for (size_t left = pk_cursor_admit(in, pk_take_uleb(in), 2); left; left--) {
        struct pk_keyed entry = {.value = pk_take_uleb(in)};
        entry.key = pk_take_uleb(in);
        if (ext->reading->options->audit)
            PK_TRY_ALLOC(PK_ARRAY_PUSH(&ext->listed, entry));
    }
    return NULL;
}

static pk_error *read_functions(struct ext_reader *ext, struct pk_cursor *in, uint64_t flags) {
    (void)flags;
    const char *start = in->at;
    ext->found.count = 0;
    while (pk_cursor_left(in)) {
        struct pk_keyed entry = {.key = (uint64_t)(in->at - start)};
        PK_TRY(pk_decode_function(&ext->decoder, in, &entry.value));
        entry.value = ext->offsets_lack_keys ? 0 : entry.value;
        if (ext->reading->options->audit)
            PK_TRY_ALLOC(PK_ARRAY_PUSH(&ext->found, entry));
    }
    PK_TRY_ALLOC(pk_sort_keyed(ext->listed.items, ext->listed.count));
    ext->bad_offsets |=
        !ext->has_offsets || ext->listed.count != ext->found.count ||
        (ext->found.count && memcmp(ext->listed.items, ext->found.items,
                                    ext->found.count * sizeof(struct pk_keyed)) != 0);
    ext->has_offsets = false;
    ext->listed.count = 0;
    return NULL;
}

static pk_error *read_metadata(struct ext_reader *ext, struct pk_cursor *in, uint64_t flags) {
    bool nested = ext->decoder.keys == PK_KEYS_ARE_NAMES && !ext->samples->file.before_llvm_14;
    if (flags & PK_METADATA_CHECKSUMS)
        ext->samples->flags |= PK_SAMPLE_PROBES;
    for (bool known; pk_cursor_left(in); ext->orphaned_metadata += !known)
        PK_TRY(pk_decode_metadata(&ext->decoder, in, flags, nested, &known));
    return NULL;
}

static const struct section_kind {
    uint64_t type;
    const char *name;
    uint64_t flags;
    section_reader *read;
} kinds[] = {
    {PK_SECTION_SUMMARY, "the summary",
     PK_SUMMARY_PARTIAL | PK_SUMMARY_CONTEXTS | PK_SUMMARY_FLOW_SENSITIVE | PK_SUMMARY_PREINLINED |
         PK_SUMMARY_VTABLES,
     read_summary},
    {PK_SECTION_NAMES, "the name table",
     PK_NAME_TABLE_MD5 | PK_NAME_TABLE_FIXED | PK_NAME_TABLE_UNIQ | PK_NAME_TABLE_SORTED,
     read_names},
    {PK_SECTION_SYMBOLS, "the symbol list", PK_SYMBOLS_MD5, read_symbols},
    {PK_SECTION_OFFSETS, "the offset table", PK_OFFSETS_ORDERED | PK_OFFSETS_BY_NAME, read_offsets},
    {PK_SECTION_METADATA, "the function metadata", PK_METADATA_CHECKSUMS | PK_METADATA_ATTRIBUTES,
     read_metadata},
    {PK_SECTION_CONTEXTS, "the context table", 0, read_contexts},
    {PK_SECTION_FUNCTIONS, "the function section", 0, read_functions},
    {PK_SECTION_COMPOSITE, "the composite function section", 0, read_functions},
};

static pk_error *inflate_section(struct ext_reader *ext, struct pk_cursor *in, const char *name) {
    uint64_t offset = pk_cursor_offset(in), size = pk_take_uleb(in);
    struct pk_span packed = pk_take_bytes(in, pk_take_uleb(in));
    PK_TRY(pk_cursor_check(in, name));
    ext->inflated = pk_saturating_add(ext->inflated, size);
    PK_TRY(pk_check_expansion(pk_stored_size(ext->reading), ext->inflated, offset));
    ext->plain.used = 0;
    PK_TRY(pk_zlib_inflate(packed, size, offset, &ext->plain));
    *in = pk_cursor_over(pk_sink_bytes(&ext->plain), PK_LITTLE_ENDIAN);
    in->nested = true;
    return NULL;
}

static pk_error *too_new(uint64_t offset, const char *what, uint64_t number, const char *where) {
    return pk_error_advise(pk_error_at_offset(PK_ERROR_VERSION, offset,
                                              "%s %" PRIu64 " of %s is not known", what, number,
                                              where),
                           "have the tool that made it write its default layout, or text");
}

/* Compilers skip unknown types. But those from 32 on are meant for samples, so one is refused if
 * the file has no others. */
static pk_error *skip_unknown(const struct ext_reader *ext,
                              const struct pk_sample_section *section) {
    if (section->type > PK_SECTION_FUNCTIONS && !ext->has_functions)
        return too_new(section->offset, "section type", section->type, "extbinary");
    pk_diagnose(&ext->reading->options->listener,
                PK_WARN(PK_FAULT_UNKNOWN_SECTION, .file = ext->reading->path),
                "skipped a section of unknown type %" PRIu64, section->type);
    return NULL;
}

static const struct section_kind *find_kind(uint64_t type) {
    for (size_t i = 0; i < PK_COUNT_OF(kinds); i++)
        if (kinds[i].type == type)
            return &kinds[i];
    return NULL;
}

/* A composite section has the usual offset table under a type of its own, listed just before it. */
static const struct section_kind *kind_of(const struct ext_reader *ext,
                                          const struct pk_sample_section *section) {
    const struct pk_sample_file *file = &ext->samples->file;
    const struct section_kind *kind = find_kind(section->type);
    bool precedes_composite = section + 1 < file->sections + file->section_count &&
                              section[1].type == PK_SECTION_COMPOSITE;
    return !kind && precedes_composite ? find_kind(PK_SECTION_OFFSETS) : kind;
}

static pk_error *read_section(struct ext_reader *ext, const struct pk_sample_section *section) {
    const struct section_kind *kind = kind_of(ext, section);
    if (!kind)
        return skip_unknown(ext, section);
    ext->decoder.composite = section->type == PK_SECTION_COMPOSITE;
    unsigned version = ext->decoder.reader.profile->meta.version;
    if (ext->decoder.composite && version < PK_SAMPLE_COMPOSITE_VERSION)
        return pk_error_at_offset(PK_ERROR_MALFORMED, section->offset,
                                  "section type %d needs version %d, and the file has version %u",
                                  PK_SECTION_COMPOSITE, PK_SAMPLE_COMPOSITE_VERSION, version);
    uint64_t unknown = section->flags & ~(kind->flags | PK_SECTION_COMPRESSED | PK_SECTION_FLAT);
    if (unknown)
        return too_new(section->offset, "flag bit", (uint64_t)__builtin_ctzll(unknown), kind->name);
    struct pk_cursor file = pk_cursor_over(ext->reading->bytes, PK_LITTLE_ENDIAN);
    pk_cursor_seek(&file, section->offset);
    struct pk_cursor in = pk_take_section(&file, section->size);
    if (section->flags & PK_SECTION_COMPRESSED)
        PK_TRY(inflate_section(ext, &in, kind->name));
    ext->name_tables += section->type == PK_SECTION_NAMES;
    pk_error *error = kind->read(ext, &in, section->flags);
    if (error && ext->name_tables > 1 && !ext->joins_name_tables &&
        pk_error_details(error)->fault == PK_FAULT_BAD_NAME_INDEX)
        pk_error_advise(error, "the file has several name tables, and each replaces the one "
                               "before; produce it again");
    PK_TRY(error);
    PK_TRY(pk_cursor_check(&in, kind->name));
    if (pk_cursor_left(&in))
        return pk_error_at_offset(PK_ERROR_MALFORMED, section->offset,
                                  "%s has %zu bytes more than its content", kind->name,
                                  pk_cursor_left(&in));
    return NULL;
}

/* `in` is at the end of the table. */
static pk_error *check_extents(const struct pk_sample_file *file, struct pk_cursor *in) {
    struct pk_keyed *extents = pk_allocate(file->section_count, 2 * sizeof *extents);
    PK_TRY_ALLOC(extents);
    for (size_t i = 0; i < file->section_count; i++)
        extents[i] = (struct pk_keyed){file->sections[i].offset, file->sections[i].size};
    pk_sort_keyed_with(extents, file->section_count, extents + file->section_count);
    uint64_t end = pk_cursor_offset(in);
    pk_error *error = NULL;
    for (size_t i = 0; !error && i < file->section_count; i++) {
        if (extents[i].value && extents[i].key < end)
            error = pk_error_at_offset(PK_ERROR_MALFORMED, extents[i].key,
                                       "a section overlaps the header or another section");
        if (extents[i].value)
            end = pk_saturating_add(extents[i].key, extents[i].value);
    }
    free(extents);
    pk_take_bytes(in, end - pk_cursor_offset(in));
    return error ? error
                 : pk_error_with_fault(pk_cursor_check(in, "the sections"), PK_FAULT_SECTIONS_CUT);
}

static pk_error *read_table(struct ext_reader *ext, struct pk_cursor *in) {
    size_t count = pk_cursor_admit(in, pk_take_u64(in), 32), functions = 0, contexts = 0;
    struct pk_sample_section *sections =
        pk_arena_allocate(&ext->decoder.reader.profile->arena, count, sizeof *sections);
    PK_TRY_ALLOC(sections);
    for (size_t i = 0; i < count; i++) {
        sections[i].type = pk_take_u64(in);
        sections[i].flags = pk_take_u64(in);
        sections[i].offset = pk_take_u64(in);
        sections[i].size = pk_take_u64(in);
        if (sections[i].type == PK_SECTION_FUNCTIONS || sections[i].type == PK_SECTION_COMPOSITE) {
            functions++;
            ext->has_functions |= sections[i].size > 0;
        }
        contexts += sections[i].type == PK_SECTION_CONTEXTS;
    }
    PK_TRY(pk_cursor_check(in, "the section table"));
    ext->samples->file = (struct pk_sample_file){sections, count, .has_context_table = contexts > 0,
                                                 .before_llvm_14 = !contexts && functions == 1};
    return check_extents(&ext->samples->file, in);
}

/* llvm-profdata reads all of these, but clang does not. */
static void audit(const struct ext_reader *ext) {
    const struct pk_listener *auditor = pk_sample_auditor(ext->reading);
    struct pk_diagnostic fault = {
        .fault = PK_FAULT_MISSING_SUMMARY, .severity = PK_ERROR, .file = ext->reading->path};
    if (!ext->decoder.reader.profile->meta.stored_summary)
        pk_diagnose(auditor, fault, "the file has no summary section, which crashes clang");
    fault.fault = PK_FAULT_BAD_OFFSET_TABLE;
    if (ext->bad_offsets)
        pk_diagnose(auditor, fault,
                    "the offset table is missing, is listed after the functions or disagrees with "
                    "them, so clang does not find them");
    fault.fault = PK_FAULT_STRAY_METADATA;
    if (ext->orphaned_metadata)
        pk_diagnose(auditor, fault, "the file has metadata for %zu function(s) without a record",
                    ext->orphaned_metadata);
}

static pk_error *read_header(struct ext_reader *ext) {
    struct pk_cursor in = pk_cursor_over(ext->reading->bytes, PK_LITTLE_ENDIAN);
    PK_TRY(pk_decode_start(&ext->decoder, &in, PK_SAMPLE_EXT_MAGIC));
    return read_table(ext, &in);
}

static pk_error *read_sections(struct ext_reader *ext) {
    const struct pk_sample_file *file = &ext->samples->file;
    for (size_t i = 0; i < file->section_count; i++)
        if (file->sections[i].size)
            PK_TRY(read_section(ext, &file->sections[i]));
    return NULL;
}

static pk_error *finish(struct ext_reader *ext, pk_error *outcome) {
    pk_sink_release(&ext->plain);
    PK_ARRAY_FREE(&ext->listed);
    PK_ARRAY_FREE(&ext->found);
    return pk_decode_finish(&ext->decoder, outcome);
}

/* Whether there are several name tables, and no section uses names before the last of them. */
static bool name_tables_come_together(const struct pk_sample_file *file) {
    size_t tables = 0;
    bool names_were_used = false;
    for (size_t i = 0; i < file->section_count; i++) {
        uint64_t type = file->sections[i].type;
        if (!file->sections[i].size || type == PK_SECTION_SUMMARY || type == PK_SECTION_SYMBOLS)
            continue;
        if (type == PK_SECTION_NAMES && names_were_used)
            return false;
        tables += type == PK_SECTION_NAMES;
        names_were_used |= type != PK_SECTION_NAMES;
    }
    return tables > 1;
}

/* Since LLVM 17 a name table replaces the one before, while earlier releases append it. A file
 * does not say which it means, so a trial finds out whether the last table is enough. */
static pk_error *choose_name_tables(struct ext_reader *ext) {
    if (!name_tables_come_together(&ext->samples->file))
        return NULL;
    pk_profile *scratch;
    PK_TRY(pk_profile_new(0, &scratch));
    struct pk_reading quiet = *ext->reading;
    quiet.options = &(struct pk_read_options){0};
    struct ext_reader trial = {
        {pk_sample_reader_start(&quiet, scratch)}, &quiet, &scratch->samples};
    pk_error *error = read_header(&trial);
    error = finish(&trial, error ? error : read_sections(&trial));
    pk_profile_free(scratch);
    if (!error || pk_error_details(error)->fault != PK_FAULT_BAD_NAME_INDEX)
        return error;
    pk_error_free(error);
    ext->joins_name_tables = ext->samples->file.joined_name_tables = true;
    return NULL;
}

static pk_error *read_file(struct ext_reader *ext) {
    PK_TRY(read_header(ext));
    PK_TRY(choose_name_tables(ext));
    PK_TRY(read_sections(ext));
    const struct pk_listener *listener = &ext->reading->options->listener;
    if (ext->joins_name_tables)
        pk_diagnose(listener, PK_WARN(PK_FAULT_NAME_TABLES_JOINED, .file = ext->reading->path),
                    "the last of its %zu name tables lacks names that its functions need, so the "
                    "tables are read as one list; LLVM 17 and later refuse such a file",
                    ext->name_tables);
    if (ext->decoder.unknown_blocks)
        pk_diagnose(listener, PK_WARN(PK_FAULT_UNKNOWN_SECTION, .file = ext->reading->path),
                    "skipped %zu block(s) of an unknown type in composite functions",
                    ext->decoder.unknown_blocks);
    audit(ext);
    return NULL;
}

pk_error *pk_sample_ext_read(const struct pk_reading *reading, pk_profile *profile) {
    struct ext_reader ext = {
        {pk_sample_reader_start(reading, profile)}, reading, &profile->samples};
    return finish(&ext, read_file(&ext));
}
