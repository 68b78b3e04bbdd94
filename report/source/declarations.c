#include "report/source/declarations.h"

#include "formats/coverage/paths.h"
#include "model/names/identity.h"
#include "object/dwarf/dwarf.h"
#include "support/md5.h"

/* Further functions of one name are left out, which keeps a look-up quick. */
enum { MAX_NAMESAKES = 1024 };

pk_error *pk_declarations_add_path(struct pk_declarations *declarations, struct pk_span directory,
                                   struct pk_span path, pk_name_id *id) {
    struct pk_arena arena = {0};
    /* An absolute path can have ".." in it too. */
    bool is_absolute = pk_span_starts_with(path, "/");
    struct pk_span whole = pk_resolve_source_path(&arena, is_absolute ? path : directory,
                                                  is_absolute ? pk_span_of("") : path);
    *id = whole.data ? pk_names_add(&declarations->paths, whole.size ? whole : pk_span_of("."))
                     : PK_NONE;
    pk_arena_release(&arena);
    return *id == PK_NONE ? pk_error_no_memory() : NULL;
}

/* Shortens the root until it holds this path. */
static void widen_root(struct pk_declarations *declarations, pk_name_id path) {
    struct pk_span text = pk_name_text(&declarations->paths, path);
    struct pk_span root = declarations->has_root ? declarations->root : text;
    size_t size = 0;
    for (size_t i = 0; i < PK_MIN(root.size, text.size) && root.data[i] == text.data[i]; i++)
        size = text.data[i] == '/' ? i + 1 : size;
    declarations->root = (struct pk_span){root.data, size};
    declarations->has_root = true;
}

pk_error *pk_declarations_add_unit(struct pk_declarations *declarations, struct pk_span directory,
                                   struct pk_span path, pk_name_id *id) {
    PK_TRY(pk_declarations_add_path(declarations, directory, pk_span_of("any file"), id));
    widen_root(declarations, *id);
    PK_TRY(pk_declarations_add_path(declarations, directory, path, id));
    widen_root(declarations, *id);
    return NULL;
}

const char *pk_declarations_path(const struct pk_declarations *declarations, pk_name_id path) {
    const char *text = pk_name_text(&declarations->paths, path).data;
    struct pk_span root = declarations->root;
    return root.size > 1 && strncmp(text, root.data, root.size) == 0 ? text + root.size : text;
}

struct reader {
    struct pk_declarations *declarations;
    const char *unit; /* the bytes of the one that the rest is about */
    struct pk_span directory;
    pk_name_id unit_path;
    PK_ARRAY(pk_name_id) files; /* by their numbers in the unit; PK_NONE until one is needed */
};

static pk_error *enter_unit(struct reader *reader, struct pk_dwarf *dwarf) {
    struct pk_span name;
    reader->unit = dwarf->unit.data;
    reader->files.count = 0;
    PK_TRY(pk_dwarf_string(dwarf, &dwarf->top.values[PK_AT_DIRECTORY], &reader->directory));
    PK_TRY(pk_dwarf_string(dwarf, &dwarf->top.values[PK_AT_NAME], &name));
    PK_TRY(pk_expansion_add(dwarf->object->expansion, 2 * reader->directory.size + name.size, 0));
    return pk_declarations_add_unit(reader->declarations, reader->directory, name,
                                    &reader->unit_path);
}

static pk_error *find_file(struct reader *reader, struct pk_dwarf *dwarf, uint64_t number,
                           pk_name_id *file) {
    *file = number < reader->files.count ? reader->files.items[number] : PK_NONE;
    if (*file != PK_NONE)
        return NULL;
    const char *path;
    PK_TRY(pk_dwarf_file_name(dwarf, number, &dwarf->object->arena, &path));
    if (!path)
        return NULL;
    PK_TRY(pk_expansion_add(dwarf->object->expansion, reader->directory.size, 0));
    PK_TRY(
        pk_declarations_add_path(reader->declarations, reader->directory, pk_span_of(path), file));
    while (reader->files.count <= number)
        PK_TRY_ALLOC(PK_ARRAY_PUSH(&reader->files, PK_NONE));
    reader->files.items[number] = *file;
    return NULL;
}

static pk_error *add(struct pk_declarations *declarations, struct pk_span symbol,
                     struct pk_declared added) {
    PK_TRY_ALLOC((added.symbol = pk_names_add(&declarations->symbols, symbol)) != PK_NONE);
    struct pk_name name = {symbol.data, symbol.size, pk_md5_low(symbol)};
    added.plain_key = pk_function_key(name, PK_SAME_ACROSS_KINDS);
    size_t namesakes = 0, position = declarations->list.count;
    PK_EACH_CANDIDATE (id, &declarations->index, added.plain_key) {
        const struct pk_declared *known = &declarations->list.items[id];
        namesakes += known->plain_key == added.plain_key;
        if (namesakes == MAX_NAMESAKES || (known->symbol == added.symbol &&
                                           known->file == added.file && known->line == added.line))
            return NULL;
    }
    PK_TRY_ALLOC(
        PK_ARRAY_PUSH(&declarations->list, added) &&
        pk_index_add(&declarations->index, added.plain_key, position) &&
        (name.guid == added.plain_key || pk_index_add(&declarations->index, name.guid, position)));
    return NULL;
}

static pk_error *visit(struct pk_dwarf *dwarf, const struct pk_dwarf_entry *entry, void *arg) {
    struct reader *reader = arg;
    if (entry->tag != PK_TAG_SUBPROGRAM || entry->values[PK_AT_IS_DECLARATION].form)
        return NULL;
    if (reader->unit != dwarf->unit.data)
        PK_TRY(enter_unit(reader, dwarf));
    struct pk_dwarf_entry function = *entry;
    pk_dwarf_complete(dwarf, &function);
    const struct pk_dwarf_value *values = function.values;
    struct pk_span symbol;
    PK_TRY(pk_dwarf_symbol(dwarf, &function, &symbol));
    struct pk_declared added = {
        .file = PK_NONE, .unit = reader->unit_path, .line = (uint32_t)values[PK_AT_LINE].number};
    if (symbol.size && values[PK_AT_FILE].form)
        PK_TRY(find_file(reader, dwarf, values[PK_AT_FILE].number, &added.file));
    return added.file == PK_NONE ? NULL : add(reader->declarations, symbol, added);
}

pk_error *pk_declarations_add_dwarf(struct pk_declarations *declarations,
                                    struct pk_object *object) {
    struct reader reader = {declarations};
    pk_error *error = pk_dwarf_each_entry(object, visit, &reader);
    PK_ARRAY_FREE(&reader.files);
    return error;
}

/* How many whole parts the two paths have in common at their ends. */
static unsigned common_parts(struct pk_span a, struct pk_span b) {
    unsigned parts = 0;
    for (; a.size && b.size && a.data[a.size - 1] == b.data[b.size - 1]; a.size--, b.size--)
        parts += (a.size == 1 || a.data[a.size - 2] == '/') &&
                 (b.size == 1 || b.data[b.size - 2] == '/');
    return parts;
}

/* The file in the name of a static function is its unit. */
static unsigned likeness(const struct pk_declarations *declarations,
                         const struct pk_declared *candidate, struct pk_name name) {
    struct pk_span symbol = pk_name_text(&declarations->symbols, candidate->symbol);
    if (!name.text)
        return pk_md5_low(symbol) == name.guid ? 2 : candidate->plain_key == name.guid;
    struct pk_name_parts parts = pk_name_split((struct pk_span){name.text, name.length});
    if (!pk_span_equal(pk_plain_symbol_of(symbol), pk_plain_symbol_of(parts.function)))
        return 0;
    return 1U + pk_span_equal(pk_uniq_suffix(symbol), pk_uniq_suffix(parts.function)) +
           2 * common_parts(parts.file, pk_name_text(&declarations->paths, candidate->unit));
}

const struct pk_declared *pk_declarations_find(const struct pk_declarations *declarations,
                                               struct pk_name name, bool *met) {
    const struct pk_declared *best = NULL;
    uint64_t key = pk_function_key(name, PK_SAME_ACROSS_KINDS);
    unsigned most = 0;
    bool is_certain = false;
    PK_EACH_CANDIDATE (id, &declarations->index, key) {
        const struct pk_declared *candidate = &declarations->list.items[id];
        unsigned score = likeness(declarations, candidate, name);
        if (score > most) {
            best = candidate;
            most = score;
            is_certain = true;
        } else if (best && score == most && candidate->file != best->file) {
            is_certain = false;
        }
    }
    PK_EACH_CANDIDATE (id, &declarations->index, key)
        met[id] |= best && likeness(declarations, &declarations->list.items[id], name) == most;
    return is_certain ? best : NULL;
}

void pk_declarations_release(struct pk_declarations *declarations) {
    PK_ARRAY_FREE(&declarations->list);
    pk_names_release(&declarations->symbols);
    pk_names_release(&declarations->paths);
    pk_index_release(&declarations->index);
}
