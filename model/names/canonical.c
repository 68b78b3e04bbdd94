#include "model/names/canonical.h"

#include "support/io/endian.h"
#include "support/text/lines.h"

enum number { NUMBERED = 1, BARE = 2 };

/* Context-sensitive instrumentation runs late, and counts LLVM's pieces under their own names. */
enum maker { GCC_CLONE = 1, LLVM_PROMOTION = 2, LLVM_PIECE = 4, ANY_MAKER = 7 };

static const struct clone {
    const char *marker;
    unsigned forms;
    enum maker maker;
} clones[] = {
    {".part", NUMBERED, GCC_CLONE},        {".isra", NUMBERED, GCC_CLONE},
    {".constprop", NUMBERED, GCC_CLONE},   {".lto_priv", NUMBERED, GCC_CLONE},
    {".cold", NUMBERED | BARE, GCC_CLONE}, {".llvm", NUMBERED, LLVM_PROMOTION},
    {".__part", NUMBERED, LLVM_PIECE},     {".specialized", NUMBERED, LLVM_PIECE},
    {".memprof", NUMBERED, LLVM_PIECE},    {".resume", BARE, LLVM_PIECE},
    {".destroy", BARE, LLVM_PIECE},        {".cleanup", BARE, LLVM_PIECE},
};

static size_t last_index(struct pk_span text, char byte) {
    const char *last = pk_span_last(text, byte);
    return last ? (size_t)(last - text.data) : SIZE_MAX;
}

/* Colons also occur in Objective-C selectors, C++ scopes and drive letters. */
static size_t old_separator(struct pk_span name) {
    const char *method = memchr(name.data, '[', name.size);
    struct pk_span head = name;
    if (method && pk_span_ends_with(name, "]"))
        head.size = last_index(name, '[');
    size_t colon = last_index(head, ':');
    return colon == SIZE_MAX || !colon || name.data[colon - 1] == ':' ? SIZE_MAX : colon;
}

struct pk_name_parts pk_name_split(struct pk_span name) {
    size_t at = SIZE_MAX;
    if (name.size && memchr(name.data, ';', name.size))
        at = last_index(name, ';');
    else if (name.size && memchr(name.data, ':', name.size))
        at = old_separator(name);
    if (at == SIZE_MAX)
        return (struct pk_name_parts){{name.data, 0}, name};
    return (struct pk_name_parts){{name.data, at}, pk_span_from(name, at + 1), name.data[at]};
}

struct pk_span pk_uniq_suffix(struct pk_span name) {
    static const char marker[] = ".__uniq.";
    const char *start = name.size ? memmem(name.data, name.size, marker, strlen(marker)) : NULL;
    if (!start)
        return (struct pk_span){name.data, 0};
    struct pk_span rest = pk_span_from(name, (size_t)(start - name.data) + strlen(marker));
    return (struct pk_span){start, strlen(marker) + pk_split(&rest, '.').size};
}

/* A name that starts with a dot, as OpenMP's outlined functions do, is left whole. */
struct pk_span pk_name_stem(struct pk_span name) {
    struct pk_span rest = name, stem = pk_split(&rest, '.');
    return stem.size ? stem : name;
}

static bool cut(struct pk_span *name, const char *suffix) {
    bool found = name->size > strlen(suffix) && pk_span_ends_with(*name, suffix);
    name->size -= found ? strlen(suffix) : 0;
    return found;
}

/* Cuts `marker` and one more piece after it. */
static bool cut_with_piece(struct pk_span *name, const char *marker, bool digits_only) {
    struct pk_span head = {name->data, last_index(*name, '.')};
    if (head.size == SIZE_MAX)
        return false;
    for (size_t i = head.size + 1; digits_only && i < name->size; i++)
        if (!pk_is_digit(name->data[i]))
            return false;
    if (!cut(&head, marker))
        return false;
    *name = head;
    return true;
}

static bool cut_clone(struct pk_span *name, unsigned makers) {
    for (const struct clone *clone = clones; clone < clones + PK_COUNT_OF(clones); clone++)
        if ((clone->maker & makers) &&
            (((clone->forms & NUMBERED) && cut_with_piece(name, clone->marker, true)) ||
             ((clone->forms & BARE) && cut(name, clone->marker))))
            return true;
    return false;
}

static struct pk_span canonical_function(struct pk_span name, enum pk_suffix_policy policy,
                                         unsigned known) {
    if (policy == PK_CUT_SELECTED) {
        cut_with_piece(&name, ".llvm", false);
        cut_with_piece(&name, ".part", false);
    } else if (policy == PK_CUT_ALL) {
        struct pk_span uniq = pk_uniq_suffix(name);
        name.size =
            uniq.size ? (size_t)(uniq.data - name.data) + uniq.size : pk_name_stem(name).size;
    } else {
        while (cut_clone(&name, policy == PK_CUT_GCC_CLONES ? GCC_CLONE : known))
            continue;
    }
    return name;
}

static struct pk_span canonical(struct pk_span name, enum pk_suffix_policy policy, unsigned known) {
    if (policy == PK_CUT_NONE || !name.size || !memchr(name.data, '.', name.size))
        return name;
    struct pk_span function = pk_name_split(name).function;
    name.size -= function.size - canonical_function(function, policy, known).size;
    return name;
}

struct pk_span pk_canonical_name(struct pk_span name, enum pk_suffix_policy policy) {
    return canonical(name, policy, ANY_MAKER);
}

struct pk_span pk_canonical_counter_name(struct pk_span name, enum pk_suffix_policy policy) {
    return canonical(name, policy, GCC_CLONE | LLVM_PROMOTION);
}

struct pk_span pk_link_time_suffix(struct pk_span name) {
    struct pk_span head = name;
    if (!name.size || !pk_is_digit(name.data[name.size - 1]))
        return (struct pk_span){0};
    if (cut_with_piece(&head, ".llvm", true) ||
        (!pk_clone_suffix(name).size &&
         !cut_with_piece(&(struct pk_span){name.data, name.size}, ".__uniq", true) &&
         cut_with_piece(&head, "", true)))
        return pk_span_from(name, head.size);
    return (struct pk_span){0};
}

size_t pk_canonical_length(const char *name, size_t length, enum pk_suffix_policy policy) {
    return pk_canonical_name((struct pk_span){name, length}, policy).size;
}

/* Every name of a large profile is asked, so this looks at sixteen places at once, with no branch.
 * The last "17h" that could start a hash is so far from the end that no block reaches past it. */
static bool may_have_rust_hash(struct pk_span symbol) {
    enum { LANES = 16 };
    uint8_t found[LANES] = {0};
    for (size_t at = 0; at + PK_RUST_HASH_SIZE <= symbol.size; at += LANES)
        for (size_t lane = 0; lane < LANES; lane++)
            found[lane] |=
                (symbol.data[at + lane + 1] == '7') & (symbol.data[at + lane + 2] == 'h');
    return pk_load_u64(found, PK_HOST_ORDER) | pk_load_u64(found + LANES / 2, PK_HOST_ORDER);
}

size_t pk_legacy_rust_size(struct pk_span symbol) {
    if (!pk_span_starts_with(symbol, "_ZN") || !may_have_rust_hash(symbol))
        return 0;
    for (size_t at = 3; at + PK_RUST_HASH_SIZE <= symbol.size; at++) {
        const char *hash = symbol.data + at;
        if (memcmp(hash, "17h", 3) == 0 && hash[PK_RUST_HASH_SIZE - 1] == 'E' &&
            strspn(hash + 3, "0123456789abcdef") == 16)
            return at + PK_RUST_HASH_SIZE;
    }
    return 0;
}
