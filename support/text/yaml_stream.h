/* libyaml's events for one text, with its failures as our errors. Aliases and tags are refused. */
#ifndef PK_SUPPORT_TEXT_YAML_STREAM_H
#define PK_SUPPORT_TEXT_YAML_STREAM_H

#include "support/error.h"

#include <yaml.h>

struct pk_yaml_event {
    yaml_event_type_t type;
    bool is_plain;       /* a scalar without quotes */
    uint64_t line;       /* from 1 */
    struct pk_span text; /* of a scalar, NUL-terminated */
};

/* It points into itself, so it must not be moved. Starts zeroed. */
struct pk_yaml_stream {
    struct pk_span text;
    struct pk_span unread[3];
    yaml_parser_t parser;
    yaml_event_t held[2];
    unsigned newest; /* of `held` */
};

/* The parser gets `before`, `text` and `after` as one text. An error has its right place only if
 * `before` is empty. Close the stream even after a failure. */
pk_error *pk_yaml_stream_open(struct pk_yaml_stream *stream, struct pk_span before,
                              struct pk_span text, struct pk_span after);
/* The text of an event lasts until the second call after this one. */
pk_error *pk_yaml_stream_next(struct pk_yaml_stream *stream, struct pk_yaml_event *event);
void pk_yaml_stream_close(struct pk_yaml_stream *stream);

/* Gives an error the advice for YAML, or `advice` if that is not NULL. */
pk_error *pk_yaml_advise(pk_error *error, const char *advice);

#endif
