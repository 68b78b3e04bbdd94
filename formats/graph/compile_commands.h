/* A compile_commands.json, and how each of its commands is changed to print IR and nothing else. */
#ifndef PK_FORMATS_GRAPH_COMPILE_COMMANDS_H
#define PK_FORMATS_GRAPH_COMPILE_COMMANDS_H

#include "support/arena.h"
#include "support/array.h"
#include "support/error.h"

typedef PK_ARRAY(const char *) pk_word_list;

struct pk_compile_command {
    const char *directory, *file;
    struct pk_strings arguments; /* at least one */
};

/* Starts zeroed. */
struct pk_compile_commands {
    PK_ARRAY(struct pk_compile_command) list;
    struct pk_arena arena;
};

/* Relative directories are taken from `folder`, the one that holds the file. */
pk_error *pk_compile_commands_parse(struct pk_compile_commands *commands, struct pk_span text,
                                    const char *folder);
void pk_compile_commands_release(struct pk_compile_commands *commands);

/* Appends the words of a command line. Quotes and backslashes count as in a shell; nothing is
 * expanded. */
pk_error *pk_split_words(struct pk_span text, struct pk_arena *arena, pk_word_list *words);
/* `path` as seen from `folder`. NULL without memory. */
const char *pk_path_from(const char *folder, const char *path, struct pk_arena *arena);

/* Fills `words` with the command that dumps the IR, and a NULL. It stays empty for a command that
 * compiles no functions, as for assembly or a precompiled header. Reads response files. */
pk_error *pk_dump_command_of(const struct pk_compile_command *command, struct pk_arena *arena,
                             pk_word_list *words);

#endif
