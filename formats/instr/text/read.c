/* Reading a text profile. Threads parse pieces of the file into batches, which are added in order.
 * A piece guesses that a record starts after a blank line. Where the records before it do not end
 * at that place, or it fails, the piece is parsed again from where they do end. */
#include "formats/instr/text/batch.h"
#include "model/counters/edge_order.h"
#include "model/counters/hash_evidence.h"
#include "support/pipeline.h"

#include <inttypes.h>

enum { PIECE_SIZE = 128 << 10 };

struct piece {
    struct pk_text_batch batch;
    const char *start;   /* the name of its first record; NULL if it has to be parsed again */
    uint64_t first_line; /* of that name. A piece counts lines from its own beginning */
};

struct reader {
    pk_profile *profile;
    struct pk_text_items in;
    PK_ARRAY(uint64_t) guids;
    struct pk_span records; /* the text after the headers */
    size_t piece_count;
    struct piece *pieces; /* one for each slot */
    uint64_t repeat_line;
    enum pk_edge_order order_of_names;
};

enum pk_match pk_text_probe(struct pk_span bytes) {
    enum { SNIFFED = 4096, MOST_TITLE_LINES = 3 };
    if (memchr(bytes.data, '\0', PK_MIN(bytes.size, SNIFFED)))
        return PK_MATCH_NO;
    struct pk_text_items in = {.lines = pk_lines_over(bytes)};
    for (int item = 0; item <= MOST_TITLE_LINES; item++) {
        uint64_t hash;
        pk_text_advance(&in);
        if (pk_text_header_of(in.line) || (item == 1 && pk_parse_prefixed(in.line, &hash)))
            return PK_MATCH_PLAUSIBLE;
    }
    return PK_MATCH_LAST_RESORT;
}

static pk_error *guid_in_trace(struct reader *reader, struct pk_span name, uint64_t *guid) {
    if (pk_text_is_unnamed(name))
        return pk_text_take_guid(&reader->in, guid);
    struct pk_names *names = &reader->profile->names;
    pk_name_id id = pk_names_find(names, name);
    if (id == PK_NONE)
        id = pk_names_add_hashed(names, name, pk_md5_low(name));
    PK_TRY_ALLOC(id != PK_NONE);
    *guid = pk_name_guid(names, id);
    return NULL;
}

static pk_error *read_trace(struct reader *reader) {
    uint64_t weight = 0;
    PK_TRY(pk_text_take_prefixed(&reader->in, "trace weight", &weight));
    if (!reader->in.line.data)
        return pk_text_bad_item(&reader->in, "names of a trace", "");
    reader->guids.count = 0;
    for (struct pk_span rest = reader->in.line; rest.size;) {
        struct pk_span name = pk_trim(pk_split(&rest, ','));
        if (pk_text_is_unnamed(name) && !reader->in.guids.size)
            continue;
        uint64_t guid = 0;
        PK_TRY(guid_in_trace(reader, name, &guid));
        PK_TRY_ALLOC(PK_ARRAY_PUSH(&reader->guids, guid));
    }
    pk_text_advance(&reader->in);
    struct pk_trace trace = {weight, reader->guids.items, reader->guids.count};
    return pk_counters_offer_trace(&reader->profile->counters, &trace, &(struct pk_merge_step){0});
}

static pk_error *read_traces(struct reader *reader) {
    struct pk_counters *counters = &reader->profile->counters;
    uint64_t count = 0, stream_size = 0;
    PK_TRY(pk_text_take_prefixed(&reader->in, "number of traces", &count));
    PK_TRY(pk_text_take_prefixed(&reader->in, "trace stream size", &stream_size));
    for (; count; count--)
        PK_TRY(read_trace(reader));
    if (counters->traces.count)
        counters->trace_stream_size = PK_MAX(counters->trace_stream_size, stream_size);
    return NULL;
}

static pk_error *read_headers(struct reader *reader, bool *states_kind) {
    unsigned *flags = &reader->profile->counters.flags;
    bool front_end = false;
    while (reader->in.line.data && reader->in.line.data[0] == ':') {
        const struct pk_text_header *header = pk_text_header_of(reader->in.line);
        if (!header)
            return pk_error_with_fault(pk_text_bad_item(&reader->in, "header", "is not known"),
                                       PK_FAULT_UNKNOWN_TEXT_HEADER);
        *flags = (*flags | header->sets) & ~header->clears;
        front_end |= !header->sets && !header->clears;
        pk_text_advance(&reader->in);
        if (header->sets & PK_TEMPORAL)
            PK_TRY(read_traces(reader));
    }
    *states_kind = front_end || (*flags & PK_IR_LEVEL);
    return NULL;
}

static pk_error *choose_word(const struct pk_lines *lines, struct pk_span line, const char *label,
                             const char *const *words, size_t *choice) {
    struct pk_span word = pk_trim(pk_span_from(line, strlen(label)));
    for (*choice = 0; words[*choice]; ++*choice)
        if (pk_span_is(word, words[*choice]))
            return NULL;
    return pk_error_at_line(PK_ERROR_MALFORMED, lines->number, "'%.*s' is not known after '%s'",
                            PK_SPAN_ARGS(word), label);
}

/* Looks at the comments among the headers. */
static pk_error *read_producer(struct pk_span bytes, struct pk_producer *producer) {
    struct pk_lines lines = pk_lines_over(bytes);
    for (struct pk_span line; pk_lines_next(&lines, &line);) {
        size_t choice;
        line = pk_trim(line);
        if (pk_span_starts_with(line, PK_TEXT_EDGE_ORDER)) {
            PK_TRY(choose_word(&lines, line, PK_TEXT_EDGE_ORDER, pk_edge_order_words, &choice));
            producer->edge_order = (enum pk_edge_order)choice;
        } else if (pk_span_starts_with(line, PK_TEXT_HASHES)) {
            PK_TRY(choose_word(&lines, line, PK_TEXT_HASHES, pk_hash_generation_words, &choice));
            producer->oldest_hashes = producer->newest_hashes = pk_hash_generations[choice];
        } else if (line.size && line.data[0] != '#' && line.data[0] != ':') {
            break;
        }
    }
    return NULL;
}

/* After the first blank line of the piece's share of the text, if that has one. */
static const char *start_of(const struct reader *reader, size_t piece) {
    if (piece == reader->piece_count)
        return reader->records.data + reader->records.size;
    struct pk_span share = {reader->records.data + piece * PIECE_SIZE, PIECE_SIZE};
    struct pk_lines lines = {share};
    struct pk_span line;
    for (pk_lines_next(&lines, &line); pk_lines_next(&lines, &line);)
        if (!line.size)
            return lines.rest.data;
    return share.data;
}

/* A wrong guess could read on through all the file, so the piece sees only a little past its end.
 */
static void parse_piece(void *arg, size_t number, size_t slot) {
    const struct reader *reader = arg;
    struct piece *piece = &reader->pieces[slot];
    piece->start = NULL;
    if (!number)
        return;
    const char *begin = start_of(reader, number), *end = start_of(reader, number + 1);
    size_t after = (size_t)(reader->records.data + reader->records.size - end);
    size_t unseen = after - PK_MIN(after, PIECE_SIZE);
    struct pk_text_batch batch = piece->batch; /* a copy, since slots share cache lines */
    struct pk_text_items *in = &batch.in;
    *in = (struct pk_text_items){.lines.rest = {begin, (size_t)(end - begin) + after - unseen}};
    pk_text_advance(in);
    const char *start = in->line.data;
    piece->first_line = in->lines.number;
    pk_error *error = pk_text_batch_parse(&batch, end);
    if (!error && (in->lines.rest.size || !unseen))
        piece->start = start;
    in->lines.rest.size += unseen;
    piece->batch = batch;
    pk_error_free(error);
}

/* Growing the tables step by step is slow, so they get room for pieces like the first. */
static bool reserve(const struct reader *reader, size_t records) {
    size_t total = (records + records / 8) * reader->piece_count;
    return pk_names_reserve(&reader->profile->names, total) &&
           pk_counters_reserve(&reader->profile->counters, total);
}

static pk_error *add_piece(struct reader *reader, size_t number, struct piece *piece) {
    struct pk_text_batch *batch = &piece->batch;
    uint64_t lines_before = 0;
    if (piece->start == reader->in.line.data && !reader->in.indented) {
        lines_before = reader->in.lines.number - piece->first_line;
    } else {
        batch->in = reader->in;
        PK_TRY(pk_text_batch_parse(batch, start_of(reader, number + 1)));
    }
    reader->in = batch->in;
    reader->in.lines.number += lines_before;
    if (!reader->repeat_line && batch->repeat_line)
        reader->repeat_line = lines_before + batch->repeat_line;
    reader->order_of_names |= batch->edge_order;
    PK_TRY_ALLOC(number || reserve(reader, batch->records.count));
    return pk_text_batch_add(batch, reader->profile);
}

static pk_error *add_pieces(void *arg, struct pk_pipeline *pipeline) {
    struct reader *reader = arg;
    for (size_t number = 0; number < reader->piece_count && reader->in.line.data; number++)
        PK_TRY(add_piece(reader, number, &reader->pieces[pk_pipeline_take(pipeline)]));
    return NULL;
}

static pk_error *read_records(struct reader *reader, unsigned threads) {
    reader->records = reader->in.lines.rest;
    reader->piece_count = PK_MAX(reader->records.size / PIECE_SIZE, 1);
    size_t slots = PK_MIN(reader->piece_count, PK_PIPELINE_SLOTS);
    PK_TRY_ALLOC(reader->pieces = pk_allocate_zeroed(slots, sizeof *reader->pieces));
    pk_error *error =
        pk_pipeline_run(threads, reader->piece_count, parse_piece, add_pieces, reader);
    for (size_t slot = 0; slot < slots; slot++)
        pk_text_batch_release(&reader->pieces[slot].batch);
    free(reader->pieces);
    return error;
}

static void audit(const struct pk_reading *reading, const pk_profile *profile, bool states_kind) {
    const struct pk_listener *listener = &reading->options->listener;
    if (pk_has_bom(reading->bytes))
        pk_diagnose(listener, PK_WARN(PK_FAULT_TEXT_BOM, .file = reading->path),
                    "it starts with a byte order mark, which llvm-profdata refuses");
    for (pk_name_id id = 0; !states_kind && id < profile->names.entries.count; id++) {
        struct pk_span name = pk_name_text(&profile->names, id);
        if (!memchr(name.data, ';', name.size))
            continue;
        pk_diagnose(
            listener,
            PK_WARN(PK_FAULT_TEXT_KIND_MISSING, .file = reading->path, .function = name.data),
            "only IR-level names contain ';', but without ':ir' the file is front-end");
        return;
    }
}

pk_error *pk_text_read(const struct pk_reading *reading, pk_profile *profile) {
    struct reader reader = {profile, {pk_lines_over(reading->bytes)}};
    profile->kinds = PK_COUNTERS;
    bool states_kind = false;
    pk_text_advance(&reader.in);
    pk_error *error = read_headers(&reader, &states_kind);
    struct pk_producer *producer = &profile->counters.producer;
    if (!error)
        error = read_producer(reading->bytes, producer);
    if (!error)
        error = read_records(&reader, reading->options->threads);
    if (!producer->edge_order)
        producer->edge_order = reader.order_of_names;
    if (!error)
        producer->edge_order = pk_counters_edge_order(profile);
    if (!error && reading->options->audit)
        audit(reading, profile, states_kind);
    else if (!error && reader.repeat_line) /* validation finds these in the profile itself */
        pk_diagnose(&reading->options->listener,
                    PK_WARN(PK_FAULT_FLOW_SITE_REPEATS_VALUE, .file = reading->path),
                    "line %" PRIu64 " repeats a value of its site", reader.repeat_line);
    PK_ARRAY_FREE(&reader.guids);
    return error;
}
