/* Large sample text is cut between records, and the pieces are read side by side, each into a
 * profile of its own. Their records are then handed to the first piece's reader, in order.
 *
 * A piece with a fault, a warning or a repeated key is thrown away, and that reader goes on from
 * there alone. So every message is the one that a single pass gives. */
#include "formats/sample/sample_formats.h"

#include "support/os/parallel.h"

enum { SMALLEST_PIECE = 256 << 10, RECORDS_PER_TASK = 512 };

struct piece {
    struct pk_lines lines;
    const char *start;
    pk_profile *profile; /* NULL if it has to be read again */
    pk_name_id *names;   /* its names in the whole */
};

struct pieces {
    struct pk_sample_reader *reader;
    struct piece items[PK_MAX_THREADS];
    size_t count;
};

/* The first line from `at` on that can only be a header, or the end. */
static const char *next_record(const char *at, const char *end) {
    while ((at = memchr(at, '\n', (size_t)(end - at))) && ++at < end)
        if (*at > ' ' && *at <= '~' && *at != '#')
            return at;
    return end;
}

static void cut(struct pieces *pieces, struct pk_span text, unsigned threads) {
    size_t wanted = PK_MIN(pk_thread_count(threads), text.size / SMALLEST_PIECE + 1);
    const char *start = text.data, *end = text.data + text.size;
    do {
        size_t share = (size_t)(end - start) / (wanted - pieces->count);
        const char *next = next_record(start + share, end);
        pieces->items[pieces->count++] = (struct piece){{{start, (size_t)(next - start)}}, start};
        start = next;
    } while (start < end);
}

static void note_diagnostic(const struct pk_diagnostic *diagnostic, void *noted) {
    (void)diagnostic;
    *(bool *)noted = true;
}

static pk_error *read_piece(void *arg, size_t index) {
    struct pieces *pieces = arg;
    struct piece *piece = &pieces->items[index];
    if (!index)
        return pk_sample_text_parse(pieces->reader, &piece->lines, false);
    bool needs_rereading = false;
    struct pk_read_options options = {.listener = {note_diagnostic, &needs_rereading}};
    struct pk_reading reading = {.options = &options};
    pk_error *error = pk_profile_new(0, &piece->profile);
    if (!error) {
        struct pk_sample_reader reader = pk_sample_reader_start(&reading, piece->profile);
        reader.builder.fills_arena = true;
        error = pk_sample_builder_finish(&reader.builder,
                                         pk_sample_text_parse(&reader, &piece->lines, true));
        needs_rereading |= reader.repeats > 0;
    }
    if (error || needs_rereading) {
        pk_error_free(error);
        pk_profile_free(piece->profile);
        piece->profile = NULL;
    }
    return NULL;
}

/* The texts stay the same, and so does the order of inlinees and cells. */
static void rename_records(void *arg, size_t begin, size_t end) {
    const struct piece *piece = arg;
    for (size_t i = begin; i < end; i++)
        pk_sample_renumber_names(&piece->profile->samples.records.items[i], piece->names);
}

static pk_error *hand_over(struct pk_sample_reader *reader, struct piece *piece, uint32_t *ids) {
    const struct pk_names *names = &piece->profile->names;
    struct pk_samples *from = &piece->profile->samples, *into = &reader->profile->samples;
    PK_TRY_ALLOC(pk_names_add_all(&reader->profile->names, names->entries.items,
                                  names->entries.count, 0, piece->names));
    PK_TRY(pk_sample_contexts_add_all(into, from, piece->names, ids));
    into->flags |= from->flags;
    pk_arena_adopt(&into->arena, &from->arena);
    pk_parallel_ranges(reader->reading->options->threads, from->records.count, RECORDS_PER_TASK,
                       rename_records, piece);
    for (size_t i = 0; i < from->records.count; i++) {
        struct pk_sample_record *record = &from->records.items[i];
        pk_sample_reader_note_key(reader, ids[record->context]);
        PK_TRY(pk_sample_adopt(&reader->builder, ids[record->context], record));
    }
    return NULL;
}

static pk_error *join(struct pieces *pieces, struct pk_span text) {
    struct pk_sample_reader *reader = pieces->reader;
    uint64_t lines_before = pieces->items[0].lines.number;
    for (struct piece *piece = pieces->items + 1; piece < pieces->items + pieces->count; piece++) {
        const struct pk_samples *whole = &reader->profile->samples;
        const pk_profile *own = piece->profile;
        if (!own || ((own->samples.flags ^ whole->flags) & PK_SAMPLE_CONTEXTS)) {
            struct pk_span rest = pk_span_from(text, (size_t)(piece->start - text.data));
            return pk_sample_text_parse(reader, &(struct pk_lines){rest, lines_before}, false);
        }
        size_t names = own->names.entries.count;
        PK_TRY_ALLOC(piece->names =
                         pk_allocate(names + own->samples.contexts.count, sizeof(uint32_t)));
        PK_TRY(hand_over(reader, piece, piece->names + names));
        lines_before += piece->lines.number;
    }
    return NULL;
}

pk_error *pk_sample_text_read(const struct pk_reading *reading, pk_profile *profile) {
    if (pk_has_bom(reading->bytes))
        pk_diagnose(
            pk_sample_auditor(reading), PK_WARN(PK_FAULT_TEXT_BOM, .file = reading->path),
            "the file starts with a byte order mark, which clang takes for part of the first "
            "function's name");
    struct pk_sample_reader reader = pk_sample_reader_start(reading, profile);
    struct pk_span text = pk_lines_over(reading->bytes).rest;
    struct pieces pieces = {&reader};
    cut(&pieces, text, reading->options->threads);
    reader.builder.fills_arena = pieces.count > 1;
    pk_error *error =
        pk_parallel_tasks(reading->options->threads, pieces.count, read_piece, &pieces);
    if (!error)
        error = join(&pieces, text);
    /* Records with a repeated key stay in their pieces until the reader has added them up. */
    error = pk_sample_reader_finish(&reader, error);
    for (size_t i = 0; i < pieces.count; i++) {
        pk_profile_free(pieces.items[i].profile);
        free(pieces.items[i].names);
    }
    return error;
}
