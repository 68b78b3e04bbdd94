#include "formats/coverage/paths.h"

#include "model/names/canonical.h"
#include "support/text/lines.h"

/* Windows paths count too, since a program may have been built there. */
static bool is_absolute(struct pk_span path) {
    return (path.size && pk_is_slash(path.data[0])) ||
           (path.size > 2 && path.data[1] == ':' && pk_is_slash(path.data[2]));
}

struct builder {
    char *text;
    size_t size;
    size_t root;  /* the size of the leading slash */
    size_t depth; /* how many components a `..` can still remove */
};

static void append_components(struct builder *path, struct pk_span rest) {
    while (rest.size) {
        struct pk_span component = pk_split(&rest, '/');
        bool is_up = pk_span_is(component, "..");
        if (!component.size || pk_span_is(component, ".") || (is_up && !path->depth && path->root))
            continue;
        if (is_up && path->depth) {
            while (path->size > path->root && path->text[--path->size] != '/')
                continue;
            path->depth--;
            continue;
        }
        if (path->size > path->root)
            path->text[path->size++] = '/';
        memcpy(path->text + path->size, component.data, component.size);
        path->size += component.size;
        path->depth += !is_up;
    }
}

struct pk_span pk_resolve_source_path(struct pk_arena *arena, struct pk_span directory,
                                      struct pk_span path) {
    if (is_absolute(path))
        return (struct pk_span){pk_arena_string(arena, path), path.size};
    struct builder joined = {pk_arena_allocate(arena, directory.size + path.size + 2, 1)};
    if (!joined.text)
        return (struct pk_span){0};
    joined.text[0] = '/';
    joined.size = joined.root = pk_span_starts_with(directory, "/");
    append_components(&joined, directory);
    append_components(&joined, path);
    return (struct pk_span){joined.text, joined.size};
}

struct pk_span pk_remap_source_path(struct pk_arena *arena, struct pk_strings remappings,
                                    struct pk_span path) {
    for (size_t i = 0; i < remappings.count; i++) {
        struct pk_span to = pk_span_of(remappings.items[i]), from = pk_split(&to, ',');
        /* Every relative path is below the current directory. */
        if (pk_span_is(from, ".") && !is_absolute(path))
            return pk_resolve_source_path(arena, to, path);
        from.size -= from.size && pk_is_slash(from.data[from.size - 1]);
        if (path.size > from.size && pk_is_slash(path.data[from.size]) &&
            memcmp(path.data, from.data, from.size) == 0)
            return pk_resolve_source_path(arena, to, pk_span_from(path, from.size + 1));
    }
    return path;
}
