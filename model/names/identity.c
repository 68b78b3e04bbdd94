#include "model/names/identity.h"

#include "model/names/demangle.h"
#include "support/text/lines.h"

/* The byte 0x01 tells LLVM to use the rest of an IR name as it is. */
struct pk_span pk_symbol_of(struct pk_span name) {
    struct pk_span symbol = pk_name_split(name).function;
    return pk_span_starts_with(symbol, "\1") ? pk_span_from(symbol, 1) : symbol;
}

struct pk_span pk_plain_symbol_of(struct pk_span name) {
    struct pk_span symbol = pk_canonical_name(pk_symbol_of(name), PK_CUT_KNOWN);
    struct pk_span uniq = pk_uniq_suffix(symbol);
    symbol.size = uniq.size ? (size_t)(uniq.data - symbol.data) : symbol.size;
    return symbol;
}

static bool is_rust_v0(struct pk_span symbol) {
    return symbol.size > 2 && pk_span_starts_with(symbol, "_R") && symbol.data[2] &&
           strchr("NICMXY", symbol.data[2]);
}

bool pk_is_rust_name(struct pk_span name) {
    struct pk_span symbol = pk_symbol_of(name);
    return is_rust_v0(symbol) || pk_legacy_rust_size(symbol);
}

bool pk_is_cut_by_sample_loader(struct pk_span symbol) {
    return pk_name_stem(symbol).size < pk_legacy_rust_size(symbol);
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
    return fits ? (struct pk_span){digits.data + digits.size, (size_t)size} : symbol;
}

static uint64_t key_across_builds(struct pk_span name) {
    struct pk_span symbol = pk_plain_symbol_of(name), file = pk_name_split(name).file;
    struct pk_demangled buffer;
    size_t legacy = pk_legacy_rust_size(symbol);
    if (legacy)
        return pk_hash_bytes((struct pk_span){symbol.data, legacy - PK_RUST_HASH_SIZE});
    if (is_rust_v0(symbol))
        return pk_hash_bytes(pk_demangle(symbol, &buffer));
    return pk_mix(pk_hash_bytes(identifier_of(symbol)), pk_hash_bytes(pk_source_base_name(file)));
}

uint64_t pk_function_key(struct pk_name name, enum pk_identity level) {
    struct pk_span whole = {name.text, name.length}, rest;
    if (!name.text)
        return name.guid;
    if (level == PK_SAME_ACROSS_BUILDS)
        return key_across_builds(whole);
    if (level == PK_SAME_FUNCTION) {
        struct pk_name_parts parts = pk_name_split(pk_canonical_name(whole, PK_CUT_KNOWN));
        if (parts.file.size)
            return pk_mix(pk_hash_bytes(parts.file), pk_hash_bytes(parts.function));
        rest = parts.function;
    } else {
        rest = level == PK_SAME_SYMBOL ? pk_symbol_of(whole) : pk_plain_symbol_of(whole);
    }
    return rest.size == whole.size ? name.guid : pk_md5_low(rest);
}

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

/* As -funique-internal-linkage-names makes it: the MD5 of the path, as one decimal number. */
static void put_uniq_suffix(struct pk_sink *out, struct pk_span file) {
    uint8_t digest[16];
    pk_md5(file, digest);
    char digits[40], *first = digits + sizeof digits;
    for (bool more = true; more;) {
        unsigned rest = 0;
        more = false;
        for (size_t i = 0; i < sizeof digest; i++) {
            rest = rest % 10 * 256 + digest[i];
            more |= (digest[i] = (uint8_t)(rest / 10)) != 0;
        }
        *--first = (char)('0' + rest % 10);
    }
    pk_put_text(out, ".__uniq.");
    pk_put_bytes(out, first, (size_t)(digits + sizeof digits - first));
}

void pk_put_static_symbol(struct pk_sink *out, struct pk_name_parts parts, bool unique) {
    struct pk_span suffix = pk_uniq_suffix(parts.function);
    if (suffix.size && !unique)
        parts.function.size = (size_t)(suffix.data - parts.function.data);
    pk_put_span(out, parts.function);
    if (unique && !suffix.size)
        put_uniq_suffix(out, parts.file);
}
