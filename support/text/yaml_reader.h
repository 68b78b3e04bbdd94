/* YAML is read as a stream, by code that knows what comes next, so input cannot choose how deep it
 * recurses. Aliases, tags, unknown keys and repeated keys are refused. The first failure sticks,
 * with its line: loops then end and values read as zero, so a parser checks once, at the end.
 *
 *     static const char *const keys[] = {"name", "counts", NULL};
 *     struct pk_yaml_map map = pk_yaml_map(in, keys, 1 << NAME);
 *     while (pk_yaml_key(in, &map))
 *         if (map.key == NAME)
 *             ... pk_yaml_text(in) ...
 *         else
 *             for (bool list = pk_yaml_list(in); pk_yaml_item(in, list);)
 *                 ... pk_yaml_unsigned(in, UINT64_MAX) ...
 */
#ifndef PK_SUPPORT_TEXT_YAML_READER_H
#define PK_SUPPORT_TEXT_YAML_READER_H

#include "support/error.h"

struct pk_yaml;

/* Reads the one document in `text`; empty documents do not count. Without any, `read` sees an empty
 * value. Gives the first failure. */
pk_error *pk_yaml_read(struct pk_span text, void (*read)(struct pk_yaml *in, void *arg), void *arg);
/* The same for a text that may be mostly one long list, within one or two maps. Other threads then
 * parse ahead, and `read` may run on any of them. */
pk_error *pk_yaml_read_long(struct pk_span text, unsigned list_depth, unsigned threads,
                            void (*read)(struct pk_yaml *in, void *arg), void *arg);

/* For probes: the first line that is not blank, a comment, a directive or a bare `---`. */
struct pk_span pk_yaml_first_line(struct pk_span text);
/* That line starts a map, in either style, with one of `keys`, which ends with NULL. */
bool pk_yaml_starts_with_key(struct pk_span text, const char *const *keys);

bool pk_yaml_failed(const struct pk_yaml *in);
/* The line of the key or value last taken. */
uint64_t pk_yaml_line(const struct pk_yaml *in);
/* Of the whole document, in bytes. */
size_t pk_yaml_size(const struct pk_yaml *in);
/* Fails with PK_ERROR_MALFORMED. */
PK_PRINTF(3, 4) void pk_yaml_fail(struct pk_yaml *in, uint64_t line, const char *cause, ...);
/* Takes over `error`, which may be NULL, and places it at pk_yaml_line. True if all is well. */
bool pk_yaml_check(struct pk_yaml *in, pk_error *error);
/* Fails with "out of memory" unless the allocation succeeded. True if all is well. */
bool pk_yaml_allocated(struct pk_yaml *in, bool succeeded);

/* What the next value is. It is PK_YAML_NOTHING if it is empty, `~` or `null`. */
enum pk_yaml_shape { PK_YAML_NOTHING, PK_YAML_SCALAR, PK_YAML_LIST, PK_YAML_MAP };
enum pk_yaml_shape pk_yaml_peek(const struct pk_yaml *in);
/* Takes the next value if it is PK_YAML_NOTHING. */
bool pk_yaml_skip_nothing(struct pk_yaml *in);

/* An empty value passes for an empty list or map. */
bool pk_yaml_list(struct pk_yaml *in);
bool pk_yaml_item(struct pk_yaml *in, bool list);

struct pk_yaml_map {
    const char *const *keys; /* at most 64, then NULL */
    uint64_t required;       /* a bit for each key */
    uint64_t seen;
    uint64_t line;
    unsigned key; /* the one whose value is next */
    bool open;
};

struct pk_yaml_map pk_yaml_map(struct pk_yaml *in, const char *const *keys, uint64_t required);
bool pk_yaml_key(struct pk_yaml *in, struct pk_yaml_map *map);
/* For a map that was opened with NULL `keys`; repeats are the caller's to find. */
bool pk_yaml_any_key(struct pk_yaml *in, struct pk_yaml_map *map, struct pk_span *key);

static inline bool pk_yaml_saw(const struct pk_yaml_map *map, unsigned key) {
    return map->seen >> key & 1;
}

/* NUL-terminated, and valid until the next call that takes something. */
struct pk_span pk_yaml_text(struct pk_yaml *in);
/* Decimal, or hexadecimal after 0x. */
uint64_t pk_yaml_unsigned(struct pk_yaml *in, uint64_t max);
double pk_yaml_double(struct pk_yaml *in);
bool pk_yaml_bool(struct pk_yaml *in);
/* The position of the value in `words`, which ends with NULL. */
unsigned pk_yaml_choice(struct pk_yaml *in, const char *const *words);
/* A list of such words, as bits. An empty word stands for a bit without a name. */
uint32_t pk_yaml_flags(struct pk_yaml *in, const char *const *words, bool numbers_too);

static inline uint32_t pk_yaml_u32(struct pk_yaml *in) {
    return (uint32_t)pk_yaml_unsigned(in, UINT32_MAX);
}

static inline uint64_t pk_yaml_u64(struct pk_yaml *in) {
    return pk_yaml_unsigned(in, UINT64_MAX);
}

#endif
