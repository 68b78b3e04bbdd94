/* Reads the pieces that the binary encodings are made of. */
#include "formats/sample/binary.h"
#include "formats/zero_tail.h"

#include <inttypes.h>

/* Of four bytes, the first number. `last_bytes` has the top bit of each byte that ends one. */
static inline uint32_t first_number(uint32_t word, uint32_t last_bytes) {
    word &= last_bytes ^ (last_bytes - 1);
    return (word & 0x7f) | (word >> 1 & 0x3f80) | (word >> 2 & 0x1fc000) | (word >> 3 & 0xfe00000);
}

/* The size of a count cannot be predicted, so numbers of up to four bytes take no branch on it. */
static inline uint64_t take_number(struct pk_cursor *in) {
    uint32_t word = pk_cursor_left(in) < 4 ? UINT32_MAX : pk_load_u32(in->at, PK_LITTLE_ENDIAN);
    uint32_t last_bytes = ~word & 0x80808080U;
    if (PK_UNLIKELY(!last_bytes))
        return pk_take_uleb(in);
    in->at += __builtin_ctz(last_bytes) / 8 + 1;
    return first_number(word, last_bytes);
}

/* For numbers that are nearly always below 128. */
static inline uint64_t take_small(struct pk_cursor *in) {
    if (PK_UNLIKELY(!pk_cursor_left(in) || (*in->at & 0x80)))
        return pk_take_uleb(in);
    return (uint8_t)*in->at++;
}

static inline size_t take_count(struct pk_cursor *in, size_t least_size) {
    return pk_cursor_admit(in, take_small(in), least_size);
}

static PK_MAKES_ERROR pk_error *out_of_range(const struct pk_cursor *in, const char *what,
                                             uint64_t value, uint64_t end) {
    if (pk_cursor_failed(in))
        return pk_cursor_error(in, "a function");
    return pk_error_at_offset(PK_ERROR_MALFORMED, pk_cursor_offset(in),
                              "%s %" PRIu64 " is out of range: it must be below %" PRIu64, what,
                              value, end);
}

pk_error *pk_bad_name_index(const struct pk_cursor *in, uint64_t index, size_t end) {
    return pk_error_with_fault(out_of_range(in, "name index", index, end),
                               pk_cursor_failed(in) ? PK_FAULT_NONE : PK_FAULT_BAD_NAME_INDEX);
}

static inline pk_error *take_place(struct pk_cursor *in, uint64_t *place) {
    uint64_t offset = take_small(in), discriminator = take_number(in);
    *place = PK_SAMPLE_PLACE(offset, discriminator);
    if (offset > PK_SAMPLE_MAX_OFFSET)
        return out_of_range(in, "line offset", offset, PK_SAMPLE_MAX_OFFSET + 1);
    if (discriminator > UINT32_MAX)
        return out_of_range(in, "discriminator", discriminator, UINT64_C(1) << 32);
    return NULL;
}

static inline pk_error *take_name(const struct pk_sample_decoder *decoder, struct pk_cursor *in,
                                  pk_name_id *name) {
    uint64_t index = take_number(in);
    if (index >= decoder->names.count)
        return pk_bad_name_index(in, index, decoder->names.count);
    *name = decoder->names.items[index];
    return NULL;
}

pk_error *pk_decode_start(struct pk_sample_decoder *decoder, struct pk_cursor *in,
                          const char *magic) {
    struct pk_span found = pk_take_bytes(in, strlen(magic));
    uint64_t version = pk_take_uleb(in);
    PK_TRY(pk_cursor_check_header(in));
    if (!pk_span_is(found, magic))
        return pk_error_at_offset(PK_ERROR_MALFORMED, 0, "the magic number is not that of %s",
                                  decoder->reader.profile->meta.format);
    if (version < PK_SAMPLE_VERSION || version > PK_SAMPLE_NEWEST_VERSION)
        return pk_error_advise(pk_error_at_offset(PK_ERROR_VERSION, found.size,
                                                  "sample profile version %" PRIu64
                                                  " is not supported, only %d to %d are",
                                                  version, PK_SAMPLE_VERSION,
                                                  PK_SAMPLE_NEWEST_VERSION),
                               "have the tool that made it write version 103, or text");
    decoder->reader.profile->meta.version = (unsigned)version;
    decoder->reader.profile->samples.for_clang = true;
    /* Numbers take a byte or two, and places and names differ, so runs of zeros are short. */
    enum { RARE_ZEROS = 16, IMPOSSIBLE_ZEROS = 64 };
    struct pk_span bytes = decoder->reader.reading->bytes;
    PK_TRY(pk_check_zero_pages(bytes, bytes.size - PK_MIN(bytes.size, RARE_ZEROS)));
    return pk_check_zero_tail(bytes, bytes.size - PK_MIN(bytes.size, IMPOSSIBLE_ZEROS));
}

pk_error *pk_decode_summary(struct pk_sample_decoder *decoder, struct pk_cursor *in) {
    pk_profile *profile = decoder->reader.profile;
    struct pk_summary *summary = pk_arena_zeroed(&profile->arena, 1, sizeof *summary);
    PK_TRY_ALLOC(profile->meta.stored_summary = summary);
    summary->total = pk_take_uleb(in);
    summary->max_count = pk_take_uleb(in);
    summary->max_function_count = pk_take_uleb(in);
    summary->counts = pk_take_uleb(in);
    summary->functions = pk_take_uleb(in);
    for (size_t left = take_count(in, 3); left; left--) {
        struct pk_cutoff cutoff = {.per_million = pk_take_uleb(in)};
        cutoff.min_count = pk_take_uleb(in);
        cutoff.count = pk_take_uleb(in);
        if (summary->cutoff_count < PK_MAX_CUTOFFS)
            summary->cutoffs[summary->cutoff_count++] = cutoff;
    }
    return pk_cursor_check(in, "the summary");
}

pk_error *pk_decode_names(struct pk_sample_decoder *decoder, struct pk_cursor *in,
                          enum pk_name_encoding encoding) {
    struct pk_names *names = &decoder->reader.profile->names;
    size_t count = take_count(in, encoding >= PK_NAMES_AS_U64 ? 8 : 1);
    for (int tree = 1; encoding == PK_NAMES_SORTED && tree < 3; tree++)
        count = pk_cursor_admit(in, pk_saturating_add(count, take_number(in)), 8);
    PK_TRY_ALLOC(PK_ARRAY_RESERVE(&decoder->names, count) &&
                 pk_names_reserve(names, PK_MIN(count, pk_cursor_left(in) / 8)));
    if (encoding != PK_NAMES_AS_TEXT)
        PK_TRY(pk_samples_use_md5(decoder->reader.profile));
    for (; count && !pk_cursor_failed(in); count--) {
        pk_name_id id = encoding == PK_NAMES_AS_TEXT   ? pk_names_add(names, pk_take_string(in))
                        : encoding == PK_NAMES_AS_ULEB ? pk_names_add_guid(names, pk_take_uleb(in))
                                                       : pk_names_add_guid(names, pk_take_u64(in));
        PK_TRY_ALLOC(id != PK_NONE);
        decoder->names.items[decoder->names.count++] = id;
    }
    pk_samples_note_name_order(decoder->reader.profile);
    return pk_cursor_check(in, "the name table");
}

pk_error *pk_decode_contexts(struct pk_sample_decoder *decoder, struct pk_cursor *in) {
    decoder->contexts.count = 0;
    for (size_t left = take_count(in, 4); left && !pk_cursor_failed(in); left--) {
        uint32_t id = PK_NONE;
        uint64_t place = 0;
        for (size_t frames = take_count(in, 3); frames; frames--) {
            pk_name_id name = PK_NONE;
            PK_TRY(take_name(decoder, in, &name));
            PK_TRY(pk_sample_context_add(&decoder->reader.profile->samples, id, place, name, &id));
            PK_TRY(take_place(in, &place));
        }
        if (id == PK_NONE && !pk_cursor_failed(in))
            return pk_error_at_offset(PK_ERROR_MALFORMED, pk_cursor_offset(in),
                                      "a context has no frames");
        PK_TRY_ALLOC(PK_ARRAY_PUSH(&decoder->contexts, id));
    }
    return pk_cursor_check(in, "the context table");
}

/* LLVM 13 has "[main:2 @ f]" in the name table. `contexts` remembers each that was parsed. */
static pk_error *parse_spelled_context(struct pk_sample_decoder *decoder, size_t index,
                                       uint32_t *context) {
    pk_profile *profile = decoder->reader.profile;
    while (decoder->contexts.count <= index)
        PK_TRY_ALLOC(PK_ARRAY_PUSH(&decoder->contexts, PK_NONE));
    if (decoder->contexts.items[index] == PK_NONE) {
        struct pk_span text = pk_name_text(&profile->names, decoder->names.items[index]);
        if (!text.data)
            return pk_error_new(PK_ERROR_MALFORMED, "a context is known only by its MD5");
        if (pk_span_starts_with(text, "[") && pk_span_ends_with(text, "]"))
            text = (struct pk_span){text.data + 1, text.size - 2};
        PK_TRY(pk_sample_context_parse(profile, text, &decoder->contexts.items[index]));
    }
    *context = decoder->contexts.items[index];
    return NULL;
}

static pk_error *take_key(struct pk_sample_decoder *decoder, struct pk_cursor *in, uint64_t *index,
                          uint32_t *context) {
    bool listed = decoder->keys == PK_KEYS_ARE_CONTEXTS;
    size_t end = listed ? decoder->contexts.count : decoder->names.count;
    *index = take_number(in);
    if (*index >= end || pk_cursor_failed(in))
        return listed ? out_of_range(in, "context index", *index, end)
                      : pk_bad_name_index(in, *index, end);
    if (decoder->keys == PK_KEYS_ARE_SPELLED_CONTEXTS)
        return parse_spelled_context(decoder, (size_t)*index, context);
    if (!listed)
        return pk_sample_context_add(&decoder->reader.profile->samples, PK_NONE, 0,
                                     decoder->names.items[*index], context);
    *context = decoder->contexts.items[*index];
    return NULL;
}

static inline pk_error *take_named_counts(struct pk_sample_decoder *decoder, struct pk_cursor *in,
                                          uint64_t place, enum pk_sample_cell_kind kind) {
    for (size_t left = take_count(in, 2); left; left--) {
        pk_name_id name = PK_NONE;
        PK_TRY(take_name(decoder, in, &name));
        pk_draft_cell(&decoder->reader.builder.draft, place, kind, name, take_number(in));
    }
    return NULL;
}

/* Most lines have a small offset, no discriminator or a short one, and no call. This takes such
 * lines up to the first other one, and gives their number. It needs no check of each byte. */
static inline size_t take_plain_lines(struct pk_cursor *in, struct pk_sample_cell *cells,
                                      size_t most) {
    const char *at = in->at;
    size_t count = 0;
    for (; count < most && in->end - at >= 8; count++) {
        uint64_t word = pk_load_u64(at, PK_LITTLE_ENDIAN), last_bytes = ~word & 0x8080808080808080;
        uint64_t long_discriminator = word >> 15 & 1, shift = 16 + 8 * long_discriminator;
        uint32_t number = (uint32_t)(word >> shift), number_ends = (uint32_t)(last_bytes >> shift);
        if ((word & 0x80) | (word >> 23 & long_discriminator) | !number_ends)
            break;
        unsigned end = (unsigned)shift + (unsigned)__builtin_ctz(number_ends) + 1;
        if ((uint8_t)(word >> end))
            break;
        uint64_t discriminator = (word >> 8 & 0x7f) | (word >> 9 & 0x3f80 & -long_discriminator);
        cells[count] = (struct pk_sample_cell){PK_SAMPLE_PLACE(word & 0x7f, discriminator),
                                               first_number(number, number_ends)};
        at += end / 8 + 1;
    }
    in->at = at;
    return count;
}

static pk_error *take_body(struct pk_sample_decoder *decoder, struct pk_cursor *in,
                           struct pk_sample_node *node) {
    struct pk_sample_draft *draft = &decoder->reader.builder.draft;
    node->total = take_number(in);
    for (size_t left = take_count(in, 4); left; left--) {
        PK_TRY_ALLOC(PK_ARRAY_RESERVE(&draft->cells, left));
        size_t plain = take_plain_lines(in, draft->cells.items + draft->cells.count, left);
        draft->cells.count += plain;
        node->cell_count += (uint32_t)plain;
        if (!(left -= plain))
            break;
        uint64_t place;
        PK_TRY(take_place(in, &place));
        pk_draft_cell(draft, place, PK_CELL_BODY, 0, take_number(in));
        PK_TRY(take_named_counts(decoder, in, place, PK_CELL_TARGET));
    }
    return NULL;
}

/* Each block has a type and a size. Only the block of line samples is defined so far. It is left
 * out if it would hold nothing, and in an outermost function it starts with the head count. */
static pk_error *take_blocks(struct pk_sample_decoder *decoder, struct pk_cursor *in,
                             struct pk_sample_node *node) {
    enum { LINE_SAMPLES = 0 };
    bool has_lines = false;
    for (size_t left = take_count(in, 2); left; left--) {
        uint64_t type = take_number(in);
        struct pk_cursor block = pk_take_section(in, take_number(in));
        PK_TRY(pk_cursor_check(in, "a function"));
        if (type != LINE_SAMPLES) {
            decoder->unknown_blocks++;
            continue;
        }
        if (has_lines)
            return pk_error_at_offset(PK_ERROR_MALFORMED, pk_cursor_offset(&block),
                                      "a function has two blocks of line samples");
        has_lines = true;
        if (!node->depth)
            decoder->head = take_number(&block);
        PK_TRY(take_body(decoder, &block, node));
        PK_TRY(pk_cursor_check(&block, "a block of line samples"));
        if (pk_cursor_left(&block))
            return pk_error_at_offset(PK_ERROR_MALFORMED, pk_cursor_offset(&block),
                                      "a block of line samples has %zu bytes more than its content",
                                      pk_cursor_left(&block));
    }
    return NULL;
}

/* They follow a function's inlinees, so they go into a repeat of its node. */
static pk_error *take_vtables(struct pk_sample_decoder *decoder, struct pk_cursor *in,
                              struct pk_sample_node owner) {
    size_t left = take_count(in, 3);
    if (left)
        pk_draft_open(&decoder->reader.builder.draft, owner.depth, owner.place, owner.name);
    for (; left; left--) {
        uint64_t place;
        PK_TRY(take_place(in, &place));
        PK_TRY(take_named_counts(decoder, in, place, PK_CELL_VTABLE));
    }
    return NULL;
}

static pk_error *take_checksum_and_attributes(struct pk_sample_decoder *decoder,
                                              struct pk_cursor *in, uint64_t flags,
                                              struct pk_sample_node *node) {
    node->checksum = flags & PK_METADATA_CHECKSUMS ? take_number(in) : 0;
    uint64_t attributes = flags & PK_METADATA_ATTRIBUTES ? take_number(in) : 0;
    if (attributes > UINT32_MAX)
        return out_of_range(in, "attribute word", attributes, UINT64_C(1) << 32);
    node->attributes = (uint32_t)attributes;
    decoder->reader.profile->samples.flags |= pk_sample_flags_implied_by(node);
    return NULL;
}

/* Samples and metadata list inlinees in the same way. `metadata` is NULL for samples. */
static pk_error *take_tree(struct pk_sample_decoder *decoder, struct pk_cursor *in,
                           uint32_t context, const uint64_t *metadata, bool nested) {
    struct pk_sample_draft *draft = &decoder->reader.builder.draft;
    pk_name_id name = decoder->reader.profile->samples.contexts.items[context].name;
    uint64_t place = 0;
    for (uint32_t depth = 0; depth <= PK_SAMPLE_MAX_DEPTH; depth++) {
        decoder->open[depth].node = (uint32_t)draft->nodes.count;
        struct pk_sample_node *node = pk_draft_open(draft, depth, place, name);
        PK_TRY(metadata             ? take_checksum_and_attributes(decoder, in, *metadata, node)
               : decoder->composite ? take_blocks(decoder, in, node)
                                    : take_body(decoder, in, node));
        PK_TRY_ALLOC(!draft->out_of_memory);
        size_t inlinees = nested ? take_count(in, 4) : 0;
        decoder->open[depth].inlinees_left = (uint32_t)PK_MIN(inlinees, UINT32_MAX);
        PK_TRY(pk_cursor_check(in, "a function"));
        while (!decoder->open[depth].inlinees_left) {
            if (decoder->vtables && !metadata)
                PK_TRY(take_vtables(decoder, in, draft->nodes.items[decoder->open[depth].node]));
            if (!depth--)
                return pk_cursor_check(in, "a function");
        }
        decoder->open[depth].inlinees_left--;
        PK_TRY(take_place(in, &place));
        PK_TRY(take_name(decoder, in, &name));
    }
    return pk_sample_too_deep();
}

pk_error *pk_decode_function(struct pk_sample_decoder *decoder, struct pk_cursor *in,
                             uint64_t *key) {
    decoder->head = decoder->composite ? 0 : take_number(in);
    uint32_t context = PK_NONE;
    PK_TRY(take_key(decoder, in, key, &context));
    PK_TRY(take_tree(decoder, in, context, NULL, true));
    return pk_sample_reader_commit(&decoder->reader, context, decoder->head);
}

/* Metadata is a tree without counts. It usually has the shape of its record, and is copied over. */
static bool apply_in_place(const struct pk_sample_draft *metadata, struct pk_sample_node *nodes) {
    if (metadata->nodes.count != 1 && metadata->nodes.count != nodes->size)
        return false;
    for (size_t i = 0; i < metadata->nodes.count; i++) {
        const struct pk_sample_node *given = &metadata->nodes.items[i];
        if (given->depth != nodes[i].depth || given->place != nodes[i].place ||
            given->name != nodes[i].name || nodes[i].checksum || nodes[i].attributes)
            return false;
    }
    for (size_t i = 0; i < metadata->nodes.count; i++) {
        nodes[i].checksum = metadata->nodes.items[i].checksum;
        nodes[i].attributes = metadata->nodes.items[i].attributes;
    }
    return true;
}

pk_error *pk_decode_metadata(struct pk_sample_decoder *decoder, struct pk_cursor *in,
                             uint64_t flags, bool nested, bool *known) {
    struct pk_sample_builder *builder = &decoder->reader.builder;
    const struct pk_samples *samples = &builder->profile->samples;
    uint64_t key;
    uint32_t context = PK_NONE;
    PK_TRY(take_key(decoder, in, &key, &context));
    PK_TRY(take_tree(decoder, in, context, &flags, nested));
    uint32_t record = samples->contexts.items[context].record;
    *known = record != PK_NONE;
    if (*known && !apply_in_place(&builder->draft, samples->records.items[record].nodes))
        return pk_sample_commit(builder, context, 0);
    pk_draft_clear(&builder->draft);
    return NULL;
}

pk_error *pk_decode_finish(struct pk_sample_decoder *decoder, pk_error *outcome) {
    PK_ARRAY_FREE(&decoder->names);
    PK_ARRAY_FREE(&decoder->contexts);
    return pk_sample_reader_finish(&decoder->reader, outcome);
}
