#include "validate/build/likeness.h"

#include "model/canonical.h"
#include "support/id_index.h"
#include "support/sort.h"
#include "support/text/demangle.h"
#include "support/text/lines.h"

enum { LARGEST_GROUP = 256 };

struct pk_span pk_other_delimiter(struct pk_span name, struct pk_sink *room) {
    struct pk_name_parts parts = pk_name_split(name);
    if (!parts.separator)
        return (struct pk_span){0};
    room->used = 0;
    pk_put_span(room, parts.file);
    pk_put_char(room, parts.separator == ';' ? ':' : ';');
    pk_put_span(room, parts.function);
    return room->error ? (struct pk_span){0} : pk_sink_bytes(room);
}

/* Legacy Rust symbols hold dots, so only what follows them is a suffix. */
static struct pk_span symbol_of(struct pk_span name) {
    struct pk_span symbol = pk_canonical_name(pk_name_split(name).function, PK_CUT_KNOWN);
    struct pk_span uniq = pk_uniq_suffix(symbol);
    symbol.size = uniq.size ? (size_t)(uniq.data - symbol.data) : symbol.size;
    return pk_span_starts_with(symbol, "\1") ? pk_span_from(symbol, 1) : symbol;
}

bool pk_is_rust_name(struct pk_span name) {
    struct pk_span symbol = symbol_of(name);
    return pk_is_legacy_rust_symbol(symbol) || pk_is_v0_rust_symbol(symbol);
}

/* -funique-internal-linkage-names mangles a static C function, as _ZL4workv. */
static struct pk_span identifier_of(struct pk_span symbol) {
    if (!pk_span_starts_with(symbol, "_ZL"))
        return symbol;
    struct pk_span digits = {symbol.data + 3, 0};
    while (3 + digits.size < symbol.size && pk_is_digit(digits.data[digits.size]))
        digits.size++;
    uint64_t size;
    bool fits = pk_parse_decimal(digits, &size) && size <= symbol.size - 3 - digits.size;
    return fits ? (struct pk_span){digits.data + digits.size, size} : symbol;
}

static bool is_slash(char byte) {
    return byte == '/' || byte == '\\';
}

uint64_t pk_likeness_key(struct pk_span name) {
    struct pk_span symbol = symbol_of(name), file = pk_name_split(name).file;
    struct pk_demangled buffer;
    if (pk_is_legacy_rust_symbol(symbol))
        return pk_hash_bytes((struct pk_span){symbol.data, symbol.size - PK_RUST_HASH_SIZE});
    if (pk_is_v0_rust_symbol(symbol))
        return pk_hash_bytes(pk_demangle(symbol, &buffer));
    size_t base = file.size;
    while (base && !is_slash(file.data[base - 1]))
        base--;
    return pk_mix(pk_hash_bytes(identifier_of(symbol)), pk_hash_bytes(pk_span_from(file, base)));
}

/* How many directories, from the last one back, two paths share. */
static size_t shared_directories(struct pk_span a, struct pk_span b) {
    size_t shared = 0;
    for (; a.size && b.size && a.data[a.size - 1] == b.data[b.size - 1]; a.size--, b.size--)
        shared += is_slash(a.data[a.size - 1]);
    bool both_at_a_start =
        (!a.size || is_slash(a.data[a.size - 1])) && (!b.size || is_slash(b.data[b.size - 1]));
    return shared + both_at_a_start;
}

static uint64_t likeness(struct pk_span a, struct pk_span b) {
    struct pk_name_parts first = pk_name_split(a), second = pk_name_split(b);
    return (uint64_t)pk_span_equal(first.function, second.function) << 62 |
           (uint64_t)pk_span_equal(symbol_of(a), symbol_of(b)) << 61 |
           (pk_is_rust_name(a) ? 0 : shared_directories(first.file, second.file));
}

struct group {
    const struct pk_unmatched *functions;
    const struct pk_keyed *members;
    size_t count;
};

static const struct pk_unmatched *best_in(struct group group, struct pk_span name, bool *is_alone) {
    const struct pk_unmatched *best = &group.functions[group.members[0].value];
    *is_alone = group.count <= LARGEST_GROUP;
    if (group.count == 1 || group.count > LARGEST_GROUP)
        return best;
    uint64_t best_score = likeness(name, best->name);
    for (size_t i = 1; i < group.count; i++) {
        const struct pk_unmatched *function = &group.functions[group.members[i].value];
        uint64_t score = likeness(name, function->name);
        *is_alone = score > best_score || (*is_alone && score < best_score);
        if (score > best_score) {
            best = function;
            best_score = score;
        }
    }
    return best;
}

static void pair_group(struct pk_unmatched *functions, struct group ours, struct group theirs) {
    for (size_t i = 0; theirs.count && i < ours.count; i++) {
        struct pk_unmatched *function = &functions[ours.members[i].value];
        bool forth, back = false;
        const struct pk_unmatched *partner = best_in(theirs, function->name, &forth);
        function->partner = partner->id;
        function->is_certain = forth && best_in(ours, partner->name, &back) == function && back;
    }
}

static struct pk_keyed *by_key(const pk_unmatched_list *functions) {
    struct pk_keyed *items = pk_allocate(functions->count, 2 * sizeof *items);
    for (size_t i = 0; items && i < functions->count; i++)
        items[i] = (struct pk_keyed){functions->items[i].key, i};
    if (items)
        pk_sort_keyed_with(items, functions->count, items + functions->count);
    return items;
}

static struct group group_at(const pk_unmatched_list *functions, const struct pk_keyed *sorted,
                             size_t *at, uint64_t key) {
    while (*at < functions->count && sorted[*at].key < key)
        ++*at;
    struct group group = {functions->items, sorted + *at};
    for (; *at < functions->count && sorted[*at].key == key; ++*at)
        group.count++;
    return group;
}

pk_error *pk_pair_unmatched(pk_unmatched_list *ours, const pk_unmatched_list *theirs) {
    struct pk_keyed *left = by_key(ours), *right = by_key(theirs);
    bool sound = left && right;
    for (size_t at = 0, other = 0; sound && at < ours->count;) {
        uint64_t key = left[at].key;
        pair_group(ours->items, group_at(ours, left, &at, key),
                   group_at(theirs, right, &other, key));
    }
    free(left);
    free(right);
    PK_TRY_ALLOC(sound);
    return NULL;
}
