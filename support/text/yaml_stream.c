#include "support/text/yaml_stream.h"

#include "support/text/lines.h"

/* libyaml's time for each token grows with the number of open brackets. */
enum { MAX_BRACKETS = 200 };

pk_error *pk_yaml_advise(pk_error *error, const char *advice) {
    return pk_error_advise(error, advice ? advice : "correct it in an editor");
}

static pk_error *refuse(enum pk_error_code code, uint64_t line, const char *cause,
                        const char *advice) {
    return pk_yaml_advise(pk_error_at_line(code, line, "%s", cause), advice);
}

static pk_error *decoding_error(const struct pk_yaml_stream *stream) {
    uint64_t line = 1;
    for (size_t i = 0; i < PK_MIN(stream->parser.problem_offset, stream->text.size); i++)
        line += stream->text.data[i] == '\n';
    return pk_error_at_line(PK_ERROR_MALFORMED, line, "YAML must be UTF-8 text: %s",
                            stream->parser.problem);
}

static bool is_indented_with_tab(struct pk_span text, uint64_t number) {
    struct pk_lines lines = pk_lines_over(text);
    struct pk_span line = {0};
    while (lines.number < number && pk_lines_next(&lines, &line))
        continue;
    while (line.size && line.data[0] == ' ')
        line = pk_span_from(line, 1);
    return line.size && line.data[0] == '\t';
}

static pk_error *syntax_error(const yaml_parser_t *parser, uint64_t line) {
    if (!parser->context)
        return pk_error_at_line(PK_ERROR_MALFORMED, line, "not valid YAML: %s", parser->problem);
    return pk_error_at_line(PK_ERROR_MALFORMED, line,
                            "not valid YAML: %s, %s that starts on line %zu", parser->problem,
                            parser->context, parser->context_mark.line + 1);
}

static pk_error *parser_error(const struct pk_yaml_stream *stream) {
    const yaml_parser_t *parser = &stream->parser;
    uint64_t line = parser->problem_mark.line + 1;
    if (parser->error == YAML_MEMORY_ERROR || !parser->problem)
        return pk_error_no_memory();
    if (parser->error == YAML_READER_ERROR)
        return pk_yaml_advise(decoding_error(stream), NULL);
    if (is_indented_with_tab(stream->text, line))
        return refuse(PK_ERROR_MALFORMED, line, "the line is indented with a tab",
                      "YAML is indented with spaces");
    return pk_yaml_advise(syntax_error(parser, line), NULL);
}

static bool has_tag(const yaml_event_t *event) {
    return (event->type == YAML_SCALAR_EVENT && event->data.scalar.tag) ||
           (event->type == YAML_SEQUENCE_START_EVENT && event->data.sequence_start.tag) ||
           (event->type == YAML_MAPPING_START_EVENT && event->data.mapping_start.tag);
}

static int feed(void *arg, unsigned char *buffer, size_t room, size_t *size) {
    struct pk_yaml_stream *stream = arg;
    *size = 0;
    for (size_t i = 0; i < PK_COUNT_OF(stream->unread); i++) {
        size_t length = PK_MIN(stream->unread[i].size, room - *size);
        memcpy(buffer + *size, stream->unread[i].data, length);
        stream->unread[i] = pk_span_from(stream->unread[i], length);
        *size += length;
    }
    return 1;
}

pk_error *pk_yaml_stream_open(struct pk_yaml_stream *stream, struct pk_span before,
                              struct pk_span text, struct pk_span after) {
    *stream = (struct pk_yaml_stream){text, {before, text, after}};
    if (!yaml_parser_initialize(&stream->parser)) {
        /* It has freed its parts, and may have left pointers to them. */
        stream->parser = (yaml_parser_t){0};
        return pk_error_no_memory();
    }
    yaml_parser_set_input(&stream->parser, feed, stream);
    return NULL;
}

pk_error *pk_yaml_stream_next(struct pk_yaml_stream *stream, struct pk_yaml_event *event) {
    yaml_event_t *made = &stream->held[stream->newest ^= 1];
    yaml_event_delete(made);
    if (!yaml_parser_parse(&stream->parser, made))
        return parser_error(stream);
    *event = (struct pk_yaml_event){made->type, .line = made->start_mark.line + 1};
    if (made->type == YAML_SCALAR_EVENT) {
        event->is_plain = made->data.scalar.style == YAML_PLAIN_SCALAR_STYLE;
        event->text =
            (struct pk_span){(const char *)made->data.scalar.value, made->data.scalar.length};
    }
    if (made->type == YAML_ALIAS_EVENT)
        return refuse(PK_ERROR_MALFORMED, event->line, "YAML aliases are not accepted",
                      "write the value out, or quote text that starts with *");
    if (stream->parser.flow_level > MAX_BRACKETS)
        return refuse(PK_ERROR_LIMIT, event->line, "brackets nest more than 200 deep",
                      "nest by indenting");
    if (has_tag(made))
        return refuse(PK_ERROR_MALFORMED, event->line, "YAML tags are not accepted",
                      "leave the tag out, or quote text that starts with !");
    return NULL;
}

void pk_yaml_stream_close(struct pk_yaml_stream *stream) {
    yaml_event_delete(&stream->held[0]);
    yaml_event_delete(&stream->held[1]);
    yaml_parser_delete(&stream->parser);
}
