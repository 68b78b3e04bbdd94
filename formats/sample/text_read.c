/* Reads sample text. A line in the first column starts a record, and a line indented by n spaces
 * belongs to the n-th open function. */
#include "formats/sample/sample_formats.h"

struct parser {
    struct pk_sample_reader *reader;
    struct pk_lines lines;
    uint32_t context;
    uint64_t head;
    /* Until its record ends, the draft has indexes into this list in place of name ids. */
    PK_ARRAY(struct pk_name) names;
    PK_ARRAY(pk_name_id) ids;
    uint32_t depth;                          /* how many functions are open */
    uint32_t open[PK_SAMPLE_MAX_DEPTH + 1];  /* their nodes in the draft */
    size_t indents[PK_SAMPLE_MAX_DEPTH + 1]; /* of the lines that opened them */
};

/* Takes ":NUMBER" off the end. */
static bool take_last_number(struct pk_span *text, uint64_t *number) {
    size_t start = text->size;
    while (start && pk_is_digit(text->data[start - 1]))
        start--;
    if (!start || text->data[start - 1] != ':' ||
        !pk_parse_decimal(pk_span_from(*text, start), number))
        return false;
    text->size = start - 1;
    return true;
}

static bool split_header(struct pk_span *line, uint64_t *total, uint64_t *head) {
    return take_last_number(line, head) && take_last_number(line, total) && line->size;
}

static bool next_line(struct pk_lines *lines, struct pk_span *line) {
    while (pk_lines_next(lines, line))
        if (line->size && pk_trim(*line).data[0] != '#')
            return true;
    return false;
}

static bool is_header(struct pk_span line) {
    uint64_t total, head;
    return split_header(&line, &total, &head);
}

enum pk_match pk_sample_text_probe(struct pk_span bytes) {
    struct pk_lines lines = pk_lines_over(bytes);
    struct pk_span line;
    if (pk_span_starts_with(lines.rest, PK_SAMPLE_TEXT_EMPTY))
        return PK_MATCH_PLAUSIBLE;
    if (!next_line(&lines, &line))
        return PK_MATCH_NO;
    /* With a title above it, the parser gives the best message. */
    if (!is_header(line))
        return next_line(&lines, &line) && is_header(line) && next_line(&lines, &line) &&
                       line.data[0] == ' ' && memchr(line.data, ':', line.size)
                   ? PK_MATCH_PLAUSIBLE
                   : PK_MATCH_NO;
    if (!next_line(&lines, &line) || pk_is_blank(line.data[0]) || is_header(line))
        return PK_MATCH_PLAUSIBLE;
    return PK_MATCH_LAST_RESORT;
}

static pk_error *expected(const struct parser *parser, const char *what, struct pk_span found) {
    return pk_error_at_line(PK_ERROR_MALFORMED, parser->lines.number, "expected %s, found '%.*s'",
                            what, PK_SPAN_ARGS(found));
}

static pk_error *at_this_line(const struct parser *parser, pk_error *error) {
    if (!error || pk_error_code_of(error) == PK_ERROR_NO_MEMORY)
        return error;
    pk_error *placed = pk_error_at_line(pk_error_code_of(error), parser->lines.number, "%s",
                                        pk_error_details(error)->cause);
    pk_error_free(error);
    return placed;
}

/* Gives false, with nothing taken, unless digits follow and fit. */
static inline bool take_number(struct pk_span *text, uint64_t *number) {
    enum { DIGITS_THAT_ALWAYS_FIT = 19 };
    size_t size = 0;
    uint64_t value = 0;
    for (; size < text->size && pk_is_digit(text->data[size]); size++)
        value = value * 10 + (uint64_t)(text->data[size] - '0');
    if (!size || (size > DIGITS_THAT_ALWAYS_FIT &&
                  !pk_parse_decimal((struct pk_span){text->data, size}, &value)))
        return false;
    *number = value;
    *text = pk_span_from(*text, size);
    return true;
}

static inline bool take_char(struct pk_span *text, char byte) {
    bool found = text->size && text->data[0] == byte;
    *text = pk_span_from(*text, found);
    return found;
}

static inline void skip_blanks(struct pk_span *text) {
    while (text->size && pk_is_blank(text->data[0]))
        *text = pk_span_from(*text, 1);
}

/* Names are looked up a record at a time, so that their cache misses overlap. */
static pk_name_id note_name(struct parser *parser, struct pk_span name) {
    if (parser->names.count >= PK_NONE ||
        !PK_ARRAY_PUSH(&parser->names, (struct pk_name){name.data, name.size}))
        return PK_NONE;
    return (pk_name_id)parser->names.count - 1;
}

static pk_error *end_record(struct parser *parser) {
    struct pk_sample_draft *draft = &parser->reader->builder.draft;
    if (!parser->depth)
        return NULL;
    PK_TRY_ALLOC(PK_ARRAY_RESERVE(&parser->ids, parser->names.count + 1) && parser->ids.items &&
                 pk_names_add_all(&parser->reader->profile->names, parser->names.items,
                                  parser->names.count, 0, parser->ids.items));
    parser->names.count = 0;
    for (size_t i = 0; i < draft->nodes.count; i++)
        if (draft->nodes.items[i].depth)
            draft->nodes.items[i].name = parser->ids.items[draft->nodes.items[i].name];
    for (size_t i = 0; i < draft->cells.count; i++)
        if (draft->cells.items[i].kind != PK_CELL_BODY)
            draft->cells.items[i].name = parser->ids.items[draft->cells.items[i].name];
    return pk_sample_reader_commit(parser->reader, parser->context, parser->head);
}

static pk_error *open_function(struct parser *parser, uint64_t place, pk_name_id name,
                               uint64_t total) {
    struct pk_sample_draft *draft = &parser->reader->builder.draft;
    if (parser->depth > PK_SAMPLE_MAX_DEPTH)
        return at_this_line(parser, pk_sample_too_deep());
    parser->open[parser->depth] = (uint32_t)draft->nodes.count;
    pk_draft_open(draft, parser->depth++, place, name)->total = total;
    PK_TRY_ALLOC(name != PK_NONE && !draft->out_of_memory);
    return NULL;
}

static pk_error *read_key(struct parser *parser, struct pk_span key) {
    pk_profile *profile = parser->reader->profile;
    bool bracketed = key.data[0] == '[';
    if (profile->samples.contexts.count &&
        bracketed != !!(profile->samples.flags & PK_SAMPLE_CONTEXTS))
        return pk_error_new(PK_ERROR_MALFORMED, "contexts in brackets are mixed with plain names");
    if (!bracketed) {
        pk_name_id name = pk_names_add(&profile->names, key);
        PK_TRY_ALLOC(name != PK_NONE);
        return pk_sample_context_add(&profile->samples, PK_NONE, 0, name, &parser->context);
    }
    if (!pk_span_ends_with(key, "]"))
        return pk_error_new(PK_ERROR_MALFORMED, "a context lacks its closing ']'");
    profile->samples.flags |= PK_SAMPLE_CONTEXTS;
    return pk_sample_context_parse(profile, (struct pk_span){key.data + 1, key.size - 2},
                                   &parser->context);
}

static pk_error *read_header(struct parser *parser, struct pk_span line) {
    PK_TRY(end_record(parser));
    struct pk_span key = line;
    uint64_t total;
    if (!split_header(&key, &total, &parser->head))
        return pk_error_with_fault(expected(parser, "NAME:TOTAL:HEAD or an indented line", line),
                                   PK_FAULT_BAD_SAMPLE_HEADER);
    PK_TRY(at_this_line(parser, read_key(parser, key)));
    parser->depth = 0;
    return open_function(
        parser, 0, parser->reader->profile->samples.contexts.items[parser->context].name, total);
}

static pk_error *read_metadata(struct parser *parser, struct pk_span line) {
    struct pk_sample_node *node =
        &parser->reader->builder.draft.nodes.items[parser->open[parser->depth - 1]];
    struct pk_span rest = line, word = pk_split(&rest, ':');
    uint64_t value;
    bool numeric = pk_parse_decimal(pk_trim(rest), &value);
    if (numeric && pk_span_is(word, "!CFGChecksum"))
        node->checksum = value;
    else if (numeric && pk_span_is(word, "!Attributes") && value <= UINT32_MAX)
        node->attributes = (uint32_t)value;
    else if (!pk_span_is(line, "!Flat"))
        return expected(parser, "'!CFGChecksum: N', '!Attributes: N' or '!Flat'", line);
    parser->reader->profile->samples.flags |= pk_sample_flags_implied_by(node);
    return NULL;
}

/* A name may hold spaces and colons: it ends at the first colon that a whole number follows. */
static pk_error *read_named_counts(struct parser *parser, uint64_t place,
                                   enum pk_sample_cell_kind kind, struct pk_span rest) {
    for (skip_blanks(&rest); rest.size; skip_blanks(&rest)) {
        struct pk_span start = rest, name = {rest.data, 0};
        uint64_t count = 0;
        for (bool found = false; !found;) {
            if (!rest.size)
                return expected(parser, "NAME:COUNT", start);
            struct pk_span piece = pk_split(&rest, ':');
            name.size = (size_t)(piece.data + piece.size - name.data);
            found = name.size && take_number(&rest, &count) &&
                    (!rest.size || pk_is_blank(rest.data[0]));
        }
        pk_name_id id = note_name(parser, name);
        PK_TRY_ALLOC(id != PK_NONE);
        pk_draft_cell(&parser->reader->builder.draft, place, kind, id, count);
    }
    return NULL;
}

/* Cells go to the last node of the draft, so a function that resumes after an inlinee repeats. */
static pk_error *resume_function(struct parser *parser) {
    struct pk_sample_draft *draft = &parser->reader->builder.draft;
    if (parser->open[parser->depth - 1] + 1 == draft->nodes.count)
        return NULL;
    struct pk_sample_node node = draft->nodes.items[parser->open[--parser->depth]];
    return open_function(parser, node.place, node.name, 0);
}

static pk_error *read_counts(struct parser *parser, struct pk_span line) {
    struct pk_span rest = line;
    uint64_t offset, discriminator = 0, count;
    if (!take_number(&rest, &offset) ||
        (take_char(&rest, '.') && !take_number(&rest, &discriminator)) || !take_char(&rest, ':'))
        return pk_error_with_fault(expected(parser, "'OFFSET[.DISCRIMINATOR]: ...'", line),
                                   PK_FAULT_BAD_SAMPLE_LINE);
    if (offset > PK_SAMPLE_MAX_OFFSET || discriminator > UINT32_MAX)
        return expected(parser, "an offset up to 65535 and a discriminator of 32 bits", line);
    uint64_t place = PK_SAMPLE_PLACE(offset, discriminator);
    skip_blanks(&rest);
    struct pk_span name = rest;
    bool numeric = take_number(&rest, &count);
    if (numeric && (!rest.size || pk_is_blank(rest.data[0]))) {
        PK_TRY(resume_function(parser));
        pk_draft_cell(&parser->reader->builder.draft, place, PK_CELL_BODY, 0, count);
        return rest.size ? read_named_counts(parser, place, PK_CELL_TARGET, rest) : NULL;
    }
    if (pk_span_starts_with(name, "vtables ")) {
        PK_TRY(resume_function(parser));
        return read_named_counts(parser, place, PK_CELL_VTABLE,
                                 pk_span_from(name, strlen("vtables ")));
    }
    /* An inlinee that starts with a digit is a GUID, from the dump of an MD5 profile. */
    if (!take_last_number(&name, &count) || !name.size ||
        (pk_is_digit(name.data[0]) && name.data + name.size != rest.data))
        return expected(parser, "a count below 2^64 or NAME:TOTAL after the offset", line);
    return open_function(parser, place, note_name(parser, name), count);
}

static pk_error *badly_indented(const struct parser *parser, const char *cause) {
    return pk_error_advise(pk_error_at_line(PK_ERROR_MALFORMED, parser->lines.number, "%s", cause),
                           "indent with one space for each level of inlining");
}

/* Compilers take the number of spaces as the depth, while people indent by eye. Extra spaces are
 * accepted if both readings give the same tree. */
static pk_error *read_body_line(struct parser *parser, size_t indent, struct pk_span text) {
    uint32_t depth = parser->depth = (uint32_t)PK_MIN(indent, parser->depth);
    if (indent <= parser->indents[depth - 1])
        return badly_indented(parser, "a compiler would give this line to the inlinee above it, "
                                      "though it is indented no deeper");
    PK_TRY(text.data[0] == '!' ? read_metadata(parser, text) : read_counts(parser, text));
    if (parser->depth > depth)
        parser->indents[depth] = indent;
    return NULL;
}

static pk_error *read_lines(struct parser *parser, bool until_repeat) {
    for (struct pk_span line; pk_lines_next(&parser->lines, &line);) {
        /* Files that were joined end to end have a byte order mark each. */
        while (pk_has_bom(line))
            line = pk_span_from(line, 3);
        size_t indent = 0;
        while (indent < line.size && line.data[indent] == ' ')
            indent++;
        struct pk_span rest = pk_span_from(line, indent);
        skip_blanks(&rest);
        if (!rest.size || rest.data[0] == '#')
            continue;
        if (rest.size + indent != line.size)
            return badly_indented(parser, "the line is indented with a tab");
        if (indent && !parser->depth)
            return pk_error_with_fault(
                expected(parser, "NAME:TOTAL:HEAD in the first column", line),
                PK_FAULT_BAD_SAMPLE_HEADER);
        if (!indent && until_repeat && parser->reader->repeats)
            break;
        PK_TRY(indent ? read_body_line(parser, indent, rest) : read_header(parser, line));
    }
    return end_record(parser);
}

pk_error *pk_sample_text_parse(struct pk_sample_reader *reader, struct pk_lines *lines,
                               bool until_repeat) {
    struct parser parser = {reader, *lines};
    pk_error *error = read_lines(&parser, until_repeat);
    *lines = parser.lines;
    PK_ARRAY_FREE(&parser.names);
    PK_ARRAY_FREE(&parser.ids);
    return error;
}
