#include "formats/graph/compile_commands.h"

#include "support/os/file.h"
#include "support/text/lines.h"
#include "support/text/yaml_reader.h"

static bool is_space(char byte) {
    return pk_is_blank(byte) || byte == '\n';
}

/* Takes one word off `*text`, and writes it at `*to`. False if a quote is left open. */
static bool take_word(struct pk_span *text, char **to) {
    char quote = 0;
    size_t at = 0;
    for (; at < text->size && (quote || !is_space(text->data[at])); at++) {
        char byte = text->data[at];
        if (quote ? byte == quote : byte == '"' || byte == '\'') {
            quote = (char)(quote ? 0 : byte);
            continue;
        }
        if (byte == '\\' && quote != '\'' && at + 1 < text->size &&
            (!quote || strchr("\"\\$`", text->data[at + 1])))
            byte = text->data[++at];
        *(*to)++ = byte;
    }
    *(*to)++ = '\0';
    *text = pk_span_from(*text, at);
    return !quote;
}

pk_error *pk_split_words(struct pk_span text, struct pk_arena *arena, pk_word_list *words) {
    char *to = pk_arena_allocate(arena, text.size + 1, 1);
    PK_TRY_ALLOC(to);
    while (text.size) {
        if (is_space(text.data[0])) {
            text = pk_span_from(text, 1);
            continue;
        }
        PK_TRY_ALLOC(PK_ARRAY_PUSH(words, to));
        if (!take_word(&text, &to))
            return pk_error_new(PK_ERROR_MALFORMED, "a quote in the command is not closed");
    }
    return NULL;
}

const char *pk_path_from(const char *folder, const char *path, struct pk_arena *arena) {
    return path[0] == '/' ? path : pk_path_join(arena, folder, path);
}

struct reader {
    struct pk_compile_commands *commands;
    const char *folder;
    pk_word_list listed, split; /* the words of "arguments" and of "command" */
};

static const char *take_text(struct pk_yaml *in, struct reader *reader) {
    const char *text = pk_arena_string(&reader->commands->arena, pk_yaml_text(in));
    return pk_yaml_allocated(in, text) ? text : "";
}

static void read_command(struct pk_yaml *in, struct reader *reader) {
    enum { DIRECTORY, SOURCE, ARGUMENTS, COMMAND };
    static const char *const keys[] = {"directory", "file", "arguments", "command", "output", NULL};
    struct pk_arena *arena = &reader->commands->arena;
    struct pk_compile_command command = {"", ""};
    reader->listed.count = reader->split.count = 0;
    struct pk_yaml_map map = pk_yaml_map(in, keys, 1 << DIRECTORY | 1 << SOURCE);
    while (pk_yaml_key(in, &map)) {
        if (map.key == ARGUMENTS) {
            for (bool list = pk_yaml_list(in); pk_yaml_item(in, list);) {
                const char *word = take_text(in, reader);
                pk_yaml_allocated(in, PK_ARRAY_PUSH(&reader->listed, word));
            }
        } else if (map.key == COMMAND) {
            pk_yaml_check(in, pk_split_words(pk_yaml_text(in), arena, &reader->split));
        } else if (map.key == DIRECTORY) {
            command.directory = pk_path_from(reader->folder, take_text(in, reader), arena);
        } else if (map.key == SOURCE) {
            command.file = take_text(in, reader);
        } else {
            pk_yaml_text(in);
        }
    }
    const pk_word_list *words = reader->listed.count ? &reader->listed : &reader->split;
    if (!words->count)
        pk_yaml_fail(in, map.line, "the entry has neither 'arguments' nor 'command'");
    command.arguments = (struct pk_strings){
        pk_arena_copy(arena, words->items, words->count, sizeof *words->items), words->count};
    pk_yaml_allocated(in, command.directory && command.arguments.items &&
                              PK_ARRAY_PUSH(&reader->commands->list, command));
}

static void read_commands(struct pk_yaml *in, void *reader) {
    for (bool list = pk_yaml_list(in); pk_yaml_item(in, list);)
        read_command(in, reader);
}

/* JSON is a subset of YAML. */
pk_error *pk_compile_commands_parse(struct pk_compile_commands *commands, struct pk_span text,
                                    const char *folder) {
    struct reader reader = {commands, folder};
    pk_error *error = pk_yaml_read(text, read_commands, &reader);
    PK_ARRAY_FREE(&reader.listed);
    PK_ARRAY_FREE(&reader.split);
    return error;
}

void pk_compile_commands_release(struct pk_compile_commands *commands) {
    PK_ARRAY_FREE(&commands->list);
    pk_arena_release(&commands->arena);
}
