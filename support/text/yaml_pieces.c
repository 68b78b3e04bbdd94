/* A piece is parsed between an opening, which leads into the list, and a closing, which has one
 * more item and then a key in each enclosing map. If the closing gives the expected events, the cut
 * did lie between items of such a list, so the next piece starts in the right state. From the first
 * piece that fails this test, one parser reads all the rest. */
#include "support/text/yaml_pieces.h"

#include "support/array.h"
#include "support/io/sink.h"
#include "support/pipeline.h"

enum { SHARE_SIZE = 64 << 10, MOST_SHARES_OF_PIECE = 64, LEAST_SHARES = 4 };

/* By depth. The opening has a line for each map and one for its item, and so has the closing. */
static const struct frame {
    const char *cut, *opening, *closing;
} frames[PK_YAML_DEEPEST_LIST + 1] = {
    [1] = {"\n  - ", "k:\n  - x\n", "  - x\nk: x\n"},
    [2] = {"\n    - ", "k:\n  k:\n    - x\n", "    - x\n  k: x\nk: x\n"},
};

/* The texts of scalars follow one another in `texts`. */
struct stored_event {
    uint32_t line; /* from 0, at the start of the piece */
    uint32_t length;
    uint8_t type;
    bool is_plain;
};

struct piece {
    const char *start; /* NULL if its share has no cut, and so belongs to an earlier piece */
    bool is_sound;
    uint64_t line_count;
    PK_ARRAY(struct stored_event) events;
    struct pk_sink texts;
};

struct pk_yaml_pieces {
    struct pk_span text;
    unsigned depth;
    size_t count;
    pk_yaml_event_user *use;
    void *arg;
    struct piece slots[PK_PIPELINE_SLOTS];

    /* Only the user's thread touches these. */
    struct pk_pipeline *pipeline;
    const struct stored_event *event, *events_end;
    const char *event_text;
    uint64_t first_line, next_first_line; /* of this piece and of the next */
    struct pk_sink last_text;             /* outlasts its piece */
    bool has_stream;
    bool is_resumed; /* the stream starts with an opening */
    struct pk_yaml_stream stream;
};

static const char *end_of(const struct pk_yaml_pieces *pieces) {
    return pieces->text.data + pieces->text.size;
}

/* The first cut in a share of the text, or NULL. */
static const char *cut_in(const struct pk_yaml_pieces *pieces, size_t share) {
    if (share == 0 || share == pieces->count)
        return share ? end_of(pieces) : pieces->text.data;
    const char *cut = frames[pieces->depth].cut;
    const char *found =
        memmem(pieces->text.data + share * SHARE_SIZE, SHARE_SIZE, cut, strlen(cut));
    return found ? found + 1 : NULL;
}

/* Takes the events of the opening too, so that the next is the first of the text at `start`. */
static pk_error *open_at(const struct pk_yaml_pieces *pieces, const char *start, const char *end,
                         struct pk_yaml_stream *stream) {
    const struct frame *frame = &frames[pieces->depth];
    bool is_first = start == pieces->text.data;
    PK_TRY(pk_yaml_stream_open(stream, pk_span_of(is_first ? "" : frame->opening),
                               (struct pk_span){start, (size_t)(end - start)},
                               pk_span_of(end == end_of(pieces) ? "" : frame->closing)));
    struct pk_yaml_event event;
    for (unsigned left = is_first ? 0 : 4 + 2 * pieces->depth; left; left--)
        PK_TRY(pk_yaml_stream_next(stream, &event));
    return NULL;
}

static pk_error *store_events(struct pk_yaml_stream *stream, uint64_t first_line,
                              struct piece *piece) {
    for (struct pk_yaml_event event = {0}; event.type != YAML_STREAM_END_EVENT;) {
        PK_TRY(pk_yaml_stream_next(stream, &event));
        struct stored_event stored = {(uint32_t)(event.line - first_line),
                                      (uint32_t)event.text.size, (uint8_t)event.type,
                                      event.is_plain};
        PK_TRY_ALLOC(PK_ARRAY_PUSH(&piece->events, stored));
        if (event.type == YAML_SCALAR_EVENT)
            pk_put_bytes(&piece->texts, event.text.data, event.text.size + 1);
    }
    return pk_sink_finish(&piece->texts);
}

/* Removes the events of the closing, and gives false if they are not the expected ones. */
static bool drop_closing(struct piece *piece, unsigned depth) {
    size_t count = 4 + 3 * (size_t)depth;
    if (piece->events.count < count)
        return false;
    piece->events.count -= count;
    const struct stored_event *event = piece->events.items + piece->events.count;
    piece->line_count = event->line;
    bool expected = event->type == YAML_SCALAR_EVENT && event[1].type == YAML_SEQUENCE_END_EVENT &&
                    event[count - 1].line == event->line + depth + 1;
    for (event += 2; depth; depth--, event += 3)
        expected = expected && event->type == YAML_SCALAR_EVENT &&
                   event[1].type == YAML_SCALAR_EVENT && event[2].type == YAML_MAPPING_END_EVENT;
    return expected;
}

static bool parse(const struct pk_yaml_pieces *pieces, size_t share, struct piece *piece) {
    const char *end = NULL;
    for (size_t later = share + 1; !end && later <= share + MOST_SHARES_OF_PIECE; later++)
        end = cut_in(pieces, later);
    if (!end)
        return false;
    piece->events.count = piece->texts.used = 0;
    struct pk_yaml_stream stream = {0};
    pk_error *error = open_at(pieces, piece->start, end, &stream);
    if (!error)
        error = store_events(&stream, share ? pieces->depth + 2 : 1, piece);
    pk_yaml_stream_close(&stream);
    bool is_sound = !error && (end == end_of(pieces) || drop_closing(piece, pieces->depth));
    pk_error_free(error);
    return is_sound;
}

/* It works on a copy, since slots share cache lines. */
static void make_piece(void *arg, size_t share, size_t slot) {
    struct pk_yaml_pieces *pieces = arg;
    struct piece piece = pieces->slots[slot];
    piece.start = cut_in(pieces, share);
    piece.is_sound = piece.start && parse(pieces, share, &piece);
    pieces->slots[slot] = piece;
}

static pk_error *read_on_from(struct pk_yaml_pieces *pieces, const char *start) {
    pieces->has_stream = true;
    pieces->is_resumed = start != pieces->text.data;
    return open_at(pieces, start, end_of(pieces), &pieces->stream);
}

static pk_error *take_piece(struct pk_yaml_pieces *pieces, struct pk_yaml_event *taken) {
    pieces->last_text.used = 0;
    if (taken->type == YAML_SCALAR_EVENT) {
        pk_put_bytes(&pieces->last_text, taken->text.data, taken->text.size + 1);
        PK_TRY(pk_sink_finish(&pieces->last_text));
        taken->text.data = pieces->last_text.data;
    }
    const struct piece *piece;
    do
        piece = &pieces->slots[pk_pipeline_take(pieces->pipeline)];
    while (!piece->start);
    pieces->first_line = pieces->next_first_line;
    if (!piece->is_sound)
        return read_on_from(pieces, piece->start);
    pieces->next_first_line += piece->line_count;
    pieces->event = piece->events.items;
    pieces->events_end = pieces->event + piece->events.count;
    pieces->event_text = piece->texts.data;
    return NULL;
}

/* A message can name any earlier line, so the failure is met again from the start of the text. */
static pk_error *place_failure(struct pk_yaml_pieces *pieces, pk_error *failure) {
    if (pk_error_code_of(failure) == PK_ERROR_NO_MEMORY)
        return failure;
    struct pk_yaml_stream stream = {0};
    struct pk_yaml_event event = {0};
    pk_error *error = open_at(pieces, pieces->text.data, end_of(pieces), &stream);
    while (!error && event.type != YAML_STREAM_END_EVENT)
        error = pk_yaml_stream_next(&stream, &event);
    pk_yaml_stream_close(&stream);
    if (error)
        pk_error_free(failure);
    return error ? error : failure;
}

pk_error *pk_yaml_pieces_advance(struct pk_yaml_pieces *pieces, struct pk_yaml_event *taken,
                                 struct pk_yaml_event *next) {
    *taken = *next;
    pk_error *error = NULL;
    if (PK_UNLIKELY(pieces->event == pieces->events_end) && !pieces->has_stream)
        error = take_piece(pieces, taken);
    if (!error && pieces->has_stream) {
        error = pk_yaml_stream_next(&pieces->stream, next);
        if (pieces->is_resumed)
            next->line += pieces->first_line - (pieces->depth + 2);
    } else if (!error) {
        struct stored_event event = *pieces->event++;
        *next = (struct pk_yaml_event){(yaml_event_type_t)event.type,
                                       event.is_plain,
                                       pieces->first_line + event.line,
                                       {pieces->event_text, event.length}};
        if (event.type == YAML_SCALAR_EVENT)
            pieces->event_text += event.length + 1;
    }
    return error && pieces->is_resumed ? place_failure(pieces, error) : error;
}

static pk_error *use_pieces(void *arg, struct pk_pipeline *pipeline) {
    struct pk_yaml_pieces *pieces = arg;
    pieces->pipeline = pipeline;
    if (!pieces->count)
        PK_TRY(read_on_from(pieces, pieces->text.data));
    return pieces->use(pieces, pieces->arg);
}

pk_error *pk_yaml_pieces_run(struct pk_span text, unsigned depth, unsigned threads,
                             pk_yaml_event_user *use, void *arg) {
    size_t shares = depth ? text.size / SHARE_SIZE : 0;
    struct pk_yaml_pieces pieces = {.text = text.size ? text : pk_span_of(""),
                                    .depth = depth,
                                    .count = shares < LEAST_SHARES ? 0 : shares,
                                    .use = use,
                                    .arg = arg,
                                    .next_first_line = 1};
    pk_error *error = pk_pipeline_run(threads, pieces.count, make_piece, use_pieces, &pieces);
    for (size_t slot = 0; slot < PK_PIPELINE_SLOTS; slot++) {
        PK_ARRAY_FREE(&pieces.slots[slot].events);
        pk_sink_release(&pieces.slots[slot].texts);
    }
    pk_sink_release(&pieces.last_text);
    pk_yaml_stream_close(&pieces.stream);
    return error;
}
