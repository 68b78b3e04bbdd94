#include "support/text/yaml_reader.h"

#include "support/io/sink.h"
#include "support/text/lines.h"
#include "support/text/yaml_pieces.h"
#include <profkit/text.h>

#include <inttypes.h>
#include <locale.h>
#include <math.h>
#include <stdarg.h>

struct pk_yaml {
    struct pk_span text;
    void (*read)(struct pk_yaml *in, void *arg);
    void *arg;
    struct pk_yaml_pieces *events;
    struct pk_yaml_event taken, next;
    locale_t numbers; /* the caller's locale may have a decimal comma */
    pk_error *error;
};

bool pk_yaml_failed(const struct pk_yaml *in) {
    return in->error;
}

uint64_t pk_yaml_line(const struct pk_yaml *in) {
    return in->taken.line;
}

size_t pk_yaml_size(const struct pk_yaml *in) {
    return in->text.size;
}

static uint64_t next_line(const struct pk_yaml *in) {
    return in->next.line;
}

static void fail_with(struct pk_yaml *in, enum pk_error_code code, uint64_t line, const char *cause,
                      const char *advice) {
    if (!in->error)
        in->error = pk_yaml_advise(pk_error_at_line(code, line, "%s", cause), advice);
}

void pk_yaml_fail(struct pk_yaml *in, uint64_t line, const char *cause, ...) {
    char text[1024];
    va_list arguments;
    va_start(arguments, cause);
    vsnprintf(text, sizeof text, cause, arguments);
    va_end(arguments);
    fail_with(in, PK_ERROR_MALFORMED, line, text, NULL);
}

bool pk_yaml_check(struct pk_yaml *in, pk_error *error) {
    if (!error)
        return !in->error;
    const struct pk_error_details *details = pk_error_details(error);
    if (!in->error && (details->code == PK_ERROR_NO_MEMORY || details->line)) {
        in->error = error;
        return false;
    }
    fail_with(in, details->code, pk_yaml_line(in), details->cause, NULL);
    pk_error_free(error);
    return false;
}

bool pk_yaml_allocated(struct pk_yaml *in, bool succeeded) {
    return pk_yaml_check(in, succeeded ? NULL : pk_error_no_memory());
}

static void advance(struct pk_yaml *in) {
    if (!in->error)
        in->error = pk_yaml_pieces_advance(in->events, &in->taken, &in->next);
}

static bool take(struct pk_yaml *in, yaml_event_type_t type) {
    if (in->error || in->next.type != type)
        return false;
    advance(in);
    return true;
}

enum pk_yaml_shape pk_yaml_peek(const struct pk_yaml *in) {
    if (in->error)
        return PK_YAML_NOTHING;
    if (in->next.type != YAML_SCALAR_EVENT)
        return in->next.type == YAML_SEQUENCE_START_EVENT  ? PK_YAML_LIST
               : in->next.type == YAML_MAPPING_START_EVENT ? PK_YAML_MAP
                                                           : PK_YAML_NOTHING;
    struct pk_span text = in->next.text;
    bool is_null = !text.size || pk_span_is(text, "~") || pk_span_is(text, "null");
    return is_null && in->next.is_plain ? PK_YAML_NOTHING : PK_YAML_SCALAR;
}

static void fail_to_find(struct pk_yaml *in, const char *expected) {
    static const char *const shapes[] = {"nothing", "text", "a list", "keys and values"};
    enum pk_yaml_shape shape = pk_yaml_peek(in);
    if (shape == PK_YAML_SCALAR)
        pk_yaml_fail(in, next_line(in), "expected %s, found '%.*s'", expected,
                     PK_SPAN_ARGS(in->next.text));
    else
        pk_yaml_fail(in, next_line(in), "expected %s, found %s", expected, shapes[shape]);
}

static bool open_collection(struct pk_yaml *in, yaml_event_type_t start, const char *expected) {
    if (take(in, start))
        return true;
    if (pk_yaml_peek(in) != PK_YAML_NOTHING)
        fail_to_find(in, expected);
    take(in, YAML_SCALAR_EVENT);
    return false;
}

bool pk_yaml_list(struct pk_yaml *in) {
    return open_collection(in, YAML_SEQUENCE_START_EVENT, "a list");
}

bool pk_yaml_item(struct pk_yaml *in, bool list) {
    return list && !in->error && !take(in, YAML_SEQUENCE_END_EVENT);
}

struct pk_yaml_map pk_yaml_map(struct pk_yaml *in, const char *const *keys, uint64_t required) {
    struct pk_yaml_map map = {.keys = keys, .required = required, .line = next_line(in)};
    map.open = open_collection(in, YAML_MAPPING_START_EVENT, "keys and values");
    return map;
}

static struct pk_span take_scalar(struct pk_yaml *in, const char *expected) {
    if (pk_yaml_peek(in) != PK_YAML_SCALAR)
        fail_to_find(in, expected);
    return take(in, YAML_SCALAR_EVENT) ? in->taken.text : pk_span_of("");
}

struct pk_span pk_yaml_text(struct pk_yaml *in) {
    return take_scalar(in, "text");
}

bool pk_yaml_any_key(struct pk_yaml *in, struct pk_yaml_map *map, struct pk_span *key) {
    map->open = map->open && !in->error && !take(in, YAML_MAPPING_END_EVENT);
    if (map->open)
        *key = take_scalar(in, "a key");
    return map->open && !in->error;
}

static const char *word_at(const void *words, size_t index) {
    return ((const char *const *)words)[index];
}

static unsigned find_word(struct pk_yaml *in, struct pk_span given, const char *const *words,
                          const char *what) {
    for (unsigned i = 0; words[i]; i++)
        if (words[i][0] && words[i][0] == given.data[0] && pk_span_is(given, words[i]))
            return i;
    const char *nearest = pk_nearest_word(given.data, word_at, words);
    struct pk_sink advice = {0};
    if (nearest)
        pk_put_format(&advice, "did you mean '%s'?", nearest);
    for (size_t i = 0; !nearest && words[i]; i++)
        if (words[i][0])
            pk_put_format(&advice, "%s%s", advice.used ? ", " : "expected one of ", words[i]);
    pk_put_char(&advice, '\0');
    char cause[256];
    snprintf(cause, sizeof cause, "unknown %s '%.*s'", what, PK_SPAN_ARGS(given));
    fail_with(in, PK_ERROR_MALFORMED, pk_yaml_line(in), cause, advice.error ? NULL : advice.data);
    pk_sink_release(&advice);
    return 0;
}

bool pk_yaml_key(struct pk_yaml *in, struct pk_yaml_map *map) {
    struct pk_span key;
    if (!pk_yaml_any_key(in, map, &key)) {
        uint64_t missing = map->required & ~map->seen;
        if (missing)
            pk_yaml_fail(in, map->line, "the key '%s' is missing",
                         map->keys[__builtin_ctzll(missing)]);
        return false;
    }
    map->key = find_word(in, key, map->keys, "key");
    if (pk_yaml_saw(map, map->key))
        pk_yaml_fail(in, pk_yaml_line(in), "the key '%s' is repeated", key.data);
    map->seen |= UINT64_C(1) << map->key;
    return !in->error;
}

unsigned pk_yaml_choice(struct pk_yaml *in, const char *const *words) {
    return find_word(in, take_scalar(in, "a word"), words, "value");
}

uint64_t pk_yaml_unsigned(struct pk_yaml *in, uint64_t max) {
    struct pk_span text = take_scalar(in, "a number");
    uint64_t value = 0;
    if (text.size > 1 && text.data[0] == '0' && pk_is_digit(text.data[1]))
        pk_yaml_fail(in, pk_yaml_line(in),
                     "'%.*s' could be octal or decimal, with its leading zero", PK_SPAN_ARGS(text));
    else if (!(pk_parse_decimal(text, &value) || pk_parse_prefixed(text, &value)) || value > max)
        pk_yaml_fail(in, pk_yaml_line(in),
                     "expected a whole number from 0 to %" PRIu64 ", found '%.*s'", max,
                     PK_SPAN_ARGS(text));
    return in->error ? 0 : value;
}

double pk_yaml_double(struct pk_yaml *in) {
    struct pk_span text = take_scalar(in, "a number");
    if (!in->numbers && !pk_yaml_allocated(in, (in->numbers = newlocale(LC_ALL_MASK, "C", NULL))))
        return 0;
    char *end;
    locale_t callers = uselocale(in->numbers);
    double value = strtod(text.data, &end);
    uselocale(callers);
    if (!text.size || end != text.data + text.size || !isfinite(value))
        pk_yaml_fail(in, pk_yaml_line(in), "expected a number, found '%.*s'", PK_SPAN_ARGS(text));
    return in->error ? 0 : value;
}

uint32_t pk_yaml_flags(struct pk_yaml *in, const char *const *words, bool numbers_too) {
    uint32_t flags = 0;
    for (bool list = pk_yaml_list(in); pk_yaml_item(in, list);) {
        bool is_number =
            numbers_too && pk_yaml_peek(in) == PK_YAML_SCALAR && pk_is_digit(in->next.text.data[0]);
        flags |= is_number ? pk_yaml_u32(in) : UINT32_C(1) << pk_yaml_choice(in, words);
    }
    return flags;
}

bool pk_yaml_skip_nothing(struct pk_yaml *in) {
    return pk_yaml_peek(in) == PK_YAML_NOTHING && take(in, YAML_SCALAR_EVENT);
}

bool pk_yaml_bool(struct pk_yaml *in) {
    struct pk_span text = take_scalar(in, "true or false");
    bool value = strcasecmp(text.data, "true") == 0;
    if (!value && strcasecmp(text.data, "false") != 0)
        pk_yaml_fail(in, pk_yaml_line(in), "expected true or false, found '%.*s'",
                     PK_SPAN_ARGS(text));
    return value;
}

/* Goes on to the content of the next document that has any; false at the end. */
static bool next_document(struct pk_yaml *in) {
    while (take(in, YAML_DOCUMENT_START_EVENT)) {
        if (pk_yaml_peek(in) != PK_YAML_NOTHING)
            return true;
        take(in, YAML_SCALAR_EVENT);
        take(in, YAML_DOCUMENT_END_EVENT);
    }
    return false;
}

static pk_error *read_document(struct pk_yaml_pieces *events, void *arg) {
    struct pk_yaml *in = arg;
    in->events = events;
    advance(in);
    take(in, YAML_STREAM_START_EVENT);
    next_document(in);
    in->read(in, in->arg);
    if (take(in, YAML_DOCUMENT_END_EVENT) && next_document(in))
        fail_with(in, PK_ERROR_MALFORMED, next_line(in), "a second YAML document starts here",
                  "keep each in a file of its own");
    if (in->numbers)
        freelocale(in->numbers);
    return in->error;
}

pk_error *pk_yaml_read_long(struct pk_span text, unsigned list_depth, unsigned threads,
                            void (*read)(struct pk_yaml *in, void *arg), void *arg) {
    return pk_yaml_pieces_run(text, list_depth, threads, read_document,
                              &(struct pk_yaml){text, read, arg});
}

pk_error *pk_yaml_read(struct pk_span text, void (*read)(struct pk_yaml *in, void *arg),
                       void *arg) {
    return pk_yaml_read_long(text, 0, 1, read, arg);
}

struct pk_span pk_yaml_first_line(struct pk_span text) {
    enum { LOOKED_AT = 1 << 16 };
    struct pk_lines lines =
        pk_lines_over((struct pk_span){text.data, PK_MIN(text.size, LOOKED_AT)});
    for (struct pk_span line; pk_lines_next(&lines, &line);) {
        line = pk_trim(pk_span_starts_with(line, "---") ? pk_span_from(line, 3) : line);
        if (line.size && line.data[0] != '#' && line.data[0] != '%')
            return line;
    }
    return pk_span_of("");
}

bool pk_yaml_starts_with_key(struct pk_span text, const char *const *keys) {
    struct pk_span line = pk_yaml_first_line(text);
    struct pk_span rest = pk_trim(pk_span_from(line, pk_span_starts_with(line, "{")));
    struct pk_span key = pk_split(&rest, ':');
    /* The header of a sample record has a number right after its colon. */
    if (key.data + key.size == rest.data || (rest.size && !pk_is_blank(rest.data[0])))
        return false;
    key = pk_trim_end(key);
    if (key.size > 2 && (key.data[0] == '"' || key.data[0] == '\''))
        key = (struct pk_span){key.data + 1, key.size - 2};
    while (*keys && !pk_span_is(key, *keys))
        keys++;
    return *keys;
}
