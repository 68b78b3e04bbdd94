#include "formats/sample/afdo.h"

#include "formats/sample/binary.h"
#include "formats/zero_tail.h"

#include <inttypes.h>

enum { LONGEST_PATH = 4096 };

struct afdo_reader {
    struct pk_sample_reader reader;
    struct pk_cursor in;
    unsigned version;
    bool word_strings;
    bool has_provenance; /* source files or timestamps */
    PK_ARRAY(pk_name_id) names;
    PK_ARRAY(struct pk_span) files;
    PK_ARRAY(uint32_t) file_of; /* for each name, in version 3 */
    struct {
        uint32_t node;
        uint32_t inlinees_left;
    } open[PK_SAMPLE_MAX_DEPTH + 1];
};

static struct pk_cursor after_magic(struct pk_span bytes, bool *found) {
    struct pk_cursor in = pk_cursor_over(
        bytes, pk_span_starts_with(bytes, "gcda") ? PK_BIG_ENDIAN : PK_LITTLE_ENDIAN);
    *found = pk_take_u32(&in) == PK_AFDO_MAGIC;
    return in;
}

/* Counter files (.gcda) have the same magic number, but other versions, stamps and tags. */
enum pk_match pk_afdo_probe(struct pk_span bytes) {
    bool found;
    struct pk_cursor in = after_magic(bytes, &found);
    uint32_t version = pk_take_u32(&in), stamp = pk_take_u32(&in), tag = pk_take_u32(&in);
    if (found && (tag == PK_AFDO_NAMES || tag == PK_AFDO_SUMMARY ||
                  (version >= PK_AFDO_FOR_GCC_11 && version <= PK_AFDO_FOR_GCC_16) ||
                  (version == PK_AFDO_WORD_704 && !stamp && pk_cursor_failed(&in))))
        return PK_MATCH_CERTAIN;
    return bytes.size < 8 && pk_match_magic(bytes, pk_span_of("adcg")) ? PK_MATCH_DAMAGED
                                                                       : PK_MATCH_NO;
}

/* A 64-bit number is two words, the low one first. */
static uint64_t take_counter(struct pk_cursor *in) {
    uint64_t low = pk_take_u32(in);
    return (uint64_t)pk_take_u32(in) << 32 | low;
}

static pk_error *take_tag(struct pk_cursor *in, uint32_t tag, const char *what) {
    uint64_t offset = pk_cursor_offset(in);
    uint32_t found = pk_take_u32(in);
    PK_TRY(pk_cursor_check(in, what));
    return found == tag
               ? NULL
               : pk_error_at_offset(PK_ERROR_MALFORMED, offset,
                                    "expected the tag of %s, found 0x%08" PRIx32, what, found);
}

static struct pk_span take_string(struct afdo_reader *afdo) {
    struct pk_span text =
        pk_take_array(&afdo->in, pk_take_u32(&afdo->in), afdo->word_strings ? 4 : 1);
    text.size = strnlen(text.data, text.size);
    return text;
}

static pk_error *read_summary(struct afdo_reader *afdo) {
    struct pk_cursor *in = &afdo->in;
    pk_profile *profile = afdo->reader.profile;
    PK_TRY(take_tag(in, PK_AFDO_SUMMARY, "the summary"));
    struct pk_summary *summary = pk_arena_zeroed(&profile->arena, 1, sizeof *summary);
    PK_TRY_ALLOC(profile->meta.stored_summary = summary);
    uint64_t *fields[] = {&summary->total, &summary->max_count, &summary->max_function_count,
                          &summary->counts, &summary->functions};
    for (size_t i = 0; i < PK_COUNT_OF(fields); i++)
        *fields[i] = take_counter(in);
    for (size_t left = pk_cursor_admit(in, take_counter(in), 20); left; left--) {
        struct pk_cutoff cutoff = {.per_million = pk_take_u32(in)};
        cutoff.min_count = take_counter(in);
        cutoff.count = take_counter(in);
        if (summary->cutoff_count < PK_MAX_CUTOFFS)
            summary->cutoffs[summary->cutoff_count++] = cutoff;
    }
    return pk_cursor_check(in, "the summary");
}

/* autofdo 0.19 pads strings to words even under version 2. The first name is the empty one. */
static void detect_padding(struct afdo_reader *afdo) {
    struct pk_cursor ahead = afdo->in;
    if (afdo->version != PK_AFDO_FOR_GCC_12 || !pk_take_u32(&ahead) || pk_take_u32(&ahead) != 1 ||
        pk_take_u8(&ahead))
        return;
    /* With no other name a tag follows, whose low bytes are zero like the padding. */
    uint32_t next = pk_take_u32(&ahead);
    if (next == PK_AFDO_FUNCTIONS || pk_cursor_failed(&ahead) ||
        (ahead.order == PK_BIG_ENDIAN ? next >> 8 : next << 8))
        return;
    afdo->word_strings = true;
    const struct pk_reading *reading = afdo->reader.reading;
    pk_diagnose(pk_sample_auditor(reading),
                (struct pk_diagnostic){.fault = PK_FAULT_AFDO_PADDED_STRINGS,
                                       .severity = PK_ERROR,
                                       .file = reading->path},
                "the file says version 2 but has the strings of version 1, which crashes GCC; "
                "converting it to gcc-afdo repairs that");
}

static pk_error *prefix_with_file(struct afdo_reader *afdo, size_t index,
                                  struct pk_sink *spelling) {
    pk_profile *profile = afdo->reader.profile;
    uint32_t file = afdo->file_of.items[index];
    if (file >= afdo->files.count || afdo->files.items[file].size > LONGEST_PATH)
        return pk_error_at_offset(PK_ERROR_MALFORMED, pk_cursor_offset(&afdo->in),
                                  "name %zu has a source file that is not listed, or is longer "
                                  "than %d bytes",
                                  index, LONGEST_PATH);
    if (!afdo->files.items[file].size)
        return NULL;
    spelling->used = 0;
    pk_put_span(spelling, afdo->files.items[file]);
    pk_put_char(spelling, ';');
    pk_put_span(spelling, pk_name_text(&profile->names, afdo->names.items[index]));
    PK_TRY(pk_sink_finish(spelling));
    afdo->names.items[index] = pk_names_add(&profile->names, pk_sink_bytes(spelling));
    PK_TRY_ALLOC(afdo->names.items[index] != PK_NONE);
    afdo->file_of.items[index] = PK_AFDO_NO_FILE;
    profile->samples.flags |= PK_SAMPLE_SOURCE_FILES;
    return NULL;
}

/* Static functions of different files can share a name, and their samples must stay apart. */
static pk_error *separate_namesakes(struct afdo_reader *afdo) {
    struct use {
        uint32_t file;
        bool seen, shared;
    } *uses = pk_allocate_zeroed(afdo->reader.profile->names.entries.count, sizeof *uses);
    PK_TRY_ALLOC(uses);
    const uint32_t *file_of = afdo->file_of.items;
    for (size_t i = 0; i < afdo->file_of.count; i++) {
        struct use *use = &uses[afdo->names.items[i]];
        *use =
            (struct use){file_of[i], true, use->shared || (use->seen && use->file != file_of[i])};
    }
    struct pk_sink spelling = {0};
    pk_error *error = NULL;
    for (size_t i = 0; !error && i < afdo->file_of.count; i++) {
        if (uses[afdo->names.items[i]].shared && file_of[i] != PK_AFDO_NO_FILE)
            error = prefix_with_file(afdo, i, &spelling);
        afdo->has_provenance |= file_of[i] != PK_AFDO_NO_FILE;
    }
    pk_sink_release(&spelling);
    free(uses);
    return error;
}

static pk_error *read_names(struct afdo_reader *afdo) {
    struct pk_cursor *in = &afdo->in;
    bool has_files = afdo->version == PK_AFDO_FOR_GCC_16;
    PK_TRY(take_tag(in, PK_AFDO_NAMES, "the name table"));
    pk_take_u32(in); /* producers fill in lengths in different ways, and no reader uses them */
    for (size_t left = has_files ? pk_cursor_admit(in, pk_take_u32(in), 4) : 0; left; left--)
        PK_TRY_ALLOC(PK_ARRAY_PUSH(&afdo->files, take_string(afdo)));
    detect_padding(afdo);
    for (size_t left = pk_cursor_admit(in, pk_take_u32(in), 4); left; left--) {
        pk_name_id name = pk_names_add(&afdo->reader.profile->names, take_string(afdo));
        PK_TRY_ALLOC(name != PK_NONE && PK_ARRAY_PUSH(&afdo->names, name));
        PK_TRY_ALLOC(!has_files || PK_ARRAY_PUSH(&afdo->file_of, pk_take_u32(in)));
    }
    PK_TRY(pk_cursor_check(in, "the name table"));
    return has_files ? separate_namesakes(afdo) : NULL;
}

static pk_error *look_up(const struct afdo_reader *afdo, uint64_t index, pk_name_id *name) {
    if (pk_cursor_failed(&afdo->in) || index >= afdo->names.count)
        return pk_bad_name_index(&afdo->in, index, afdo->names.count);
    *name = afdo->names.items[index];
    return NULL;
}

static uint64_t take_place(struct pk_cursor *in) {
    uint32_t word = pk_take_u32(in);
    return PK_SAMPLE_PLACE(word >> 16, word & UINT16_MAX);
}

static pk_error *read_line(struct afdo_reader *afdo, struct pk_sample_node *node) {
    struct pk_cursor *in = &afdo->in;
    struct pk_sample_draft *draft = &afdo->reader.builder.draft;
    uint64_t place = take_place(in), targets = pk_take_u32(in), count = take_counter(in);
    pk_draft_cell(draft, place, PK_CELL_BODY, 0, count);
    node->total = pk_saturating_add(node->total, count);
    for (size_t left = pk_cursor_admit(in, targets, 20); left; left--) {
        pk_name_id name = PK_NONE;
        PK_TRY(take_tag(in, PK_AFDO_CALL_TARGET, "a call target"));
        PK_TRY(look_up(afdo, take_counter(in), &name));
        pk_draft_cell(draft, place, PK_CELL_TARGET, name, take_counter(in));
    }
    return NULL;
}

/* The file has no totals: each is the sum of the lines in and below its function. */
static pk_error *read_tree(struct afdo_reader *afdo) {
    struct pk_cursor *in = &afdo->in;
    struct pk_sample_draft *draft = &afdo->reader.builder.draft;
    for (uint32_t depth = 0; depth <= PK_SAMPLE_MAX_DEPTH; depth++) {
        uint64_t place = depth ? take_place(in) : 0;
        pk_name_id name = PK_NONE;
        PK_TRY(look_up(afdo, pk_take_u32(in), &name));
        afdo->open[depth].node = (uint32_t)draft->nodes.count;
        struct pk_sample_node *node = pk_draft_open(draft, depth, place, name);
        uint32_t lines = pk_take_u32(in);
        afdo->open[depth].inlinees_left = pk_take_u32(in);
        for (size_t left = pk_cursor_admit(in, lines, 16); left; left--)
            PK_TRY(read_line(afdo, node));
        PK_TRY_ALLOC(!draft->out_of_memory);
        while (!afdo->open[depth].inlinees_left) {
            uint64_t total = draft->nodes.items[afdo->open[depth].node].total;
            if (!depth--)
                return pk_cursor_check(in, "a function");
            node = &draft->nodes.items[afdo->open[depth].node];
            node->total = pk_saturating_add(node->total, total);
        }
        afdo->open[depth].inlinees_left--;
    }
    return pk_sample_too_deep();
}

static pk_error *read_functions(struct afdo_reader *afdo) {
    struct pk_cursor *in = &afdo->in;
    PK_TRY(take_tag(in, PK_AFDO_FUNCTIONS, "the functions"));
    pk_take_u32(in);
    for (size_t left = pk_cursor_admit(in, pk_take_u32(in), 20); left; left--) {
        uint64_t head = take_counter(in);
        afdo->has_provenance |= afdo->version == PK_AFDO_FOR_GCC_16 && take_counter(in);
        PK_TRY(read_tree(afdo));
        uint32_t context = PK_NONE;
        PK_TRY(pk_sample_context_add(&afdo->reader.profile->samples, PK_NONE, 0,
                                     afdo->reader.builder.draft.nodes.items[0].name, &context));
        PK_TRY(pk_sample_reader_commit(&afdo->reader, context, head));
    }
    return pk_cursor_check(in, "the functions");
}

/* Both sections are optional and no compiler uses them, but a truncated one is still an error. */
static pk_error *skip_trailer(struct pk_cursor *in) {
    if (pk_cursor_left(in) && pk_take_u32(in) == PK_AFDO_MODULES) {
        pk_take_u32(in);
        if (!pk_take_u32(in) && pk_cursor_left(in) && pk_take_u32(in) == PK_AFDO_WORKING_SET)
            pk_take_bytes(in, 4 + PK_AFDO_WORKING_SET_BYTES);
    }
    return pk_cursor_check(in, "the closing sections");
}

static pk_error *read_file(struct afdo_reader *afdo) {
    const struct pk_reading *reading = afdo->reader.reading;
    bool found;
    afdo->in = after_magic(reading->bytes, &found);
    uint32_t word = pk_take_u32(&afdo->in);
    pk_take_u32(&afdo->in);
    PK_TRY(pk_cursor_check_header(&afdo->in));
    if (!found)
        return pk_error_at_offset(PK_ERROR_MALFORMED, 0,
                                  "the magic number is not that of gcc-afdo");
    if (word != PK_AFDO_WORD_704 && (word < PK_AFDO_FOR_GCC_11 || word > PK_AFDO_FOR_GCC_16))
        return pk_error_at_offset(
            PK_ERROR_VERSION, 4,
            "gcc-afdo version %" PRIu32 " is not supported, only 1, 2, 3 and *704 are", word);
    afdo->version = afdo->reader.profile->meta.version =
        word == PK_AFDO_WORD_704 ? PK_AFDO_FOR_LLVM : word;
    afdo->reader.profile->samples.afdo_version = afdo->version;
    afdo->reader.profile->samples.for_clang = word == PK_AFDO_WORD_704;
    afdo->word_strings = word == PK_AFDO_WORD_704 || word == PK_AFDO_FOR_GCC_11;
    if (afdo->version == PK_AFDO_FOR_GCC_16)
        PK_TRY(read_summary(afdo));
    PK_TRY(read_names(afdo));
    PK_TRY(read_functions(afdo));
    if (pk_cursor_left(&afdo->in) >= sizeof(uint32_t)) /* a tag starts with zero bytes */
        PK_TRY(pk_check_zero_tail(reading->bytes, pk_cursor_offset(&afdo->in)));
    if (afdo->has_provenance)
        pk_diagnose(&reading->options->listener,
                    PK_INFORM(PK_FAULT_PROVENANCE_DROPPED, .file = reading->path),
                    "timestamps are not kept, nor source files that a name does not need");
    return skip_trailer(&afdo->in);
}

pk_error *pk_afdo_read(const struct pk_reading *reading, pk_profile *profile) {
    struct afdo_reader afdo = {pk_sample_reader_start(reading, profile)};
    pk_error *error = read_file(&afdo);
    PK_ARRAY_FREE(&afdo.names);
    PK_ARRAY_FREE(&afdo.files);
    PK_ARRAY_FREE(&afdo.file_of);
    return pk_sample_reader_finish(&afdo.reader, error);
}
