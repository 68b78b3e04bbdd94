/* The events of a YAML text, most of which is one long list. The text is cut before items of that
 * list, and threads run libyaml on the pieces. The events are those of the whole text, whatever its
 * shape is; only the speed depends on that. */
#ifndef PK_SUPPORT_TEXT_YAML_PIECES_H
#define PK_SUPPORT_TEXT_YAML_PIECES_H

#include "support/text/yaml_stream.h"

enum { PK_YAML_DEEPEST_LIST = 2 };

struct pk_yaml_pieces;

typedef pk_error *pk_yaml_event_user(struct pk_yaml_pieces *pieces, void *arg);
/* The list lies within `depth` maps, each indented by two more spaces. With 0 there is no list.
 * Gives what `use` gives. */
pk_error *pk_yaml_pieces_run(struct pk_span text, unsigned depth, unsigned threads,
                             pk_yaml_event_user *use, void *arg);
/* Moves `*next` to `*taken`, and gives the event after it. Both start zeroed. */
pk_error *pk_yaml_pieces_advance(struct pk_yaml_pieces *pieces, struct pk_yaml_event *taken,
                                 struct pk_yaml_event *next);

#endif
