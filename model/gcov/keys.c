#include "model/gcov/keys.h"

#include "support/text/lines.h"

#define POLYNOMIAL UINT32_C(0x04c11db7)
#define TOP_BIT UINT32_C(0x80000000)

static uint32_t crc_byte(uint32_t crc, uint8_t byte) {
    crc ^= (uint32_t)byte << 24;
    for (int bit = 0; bit < 8; bit++)
        crc = crc << 1 ^ (crc & TOP_BIT ? POLYNOMIAL : 0);
    return crc;
}

uint32_t pk_gcov_crc_word(uint32_t crc, uint32_t word) {
    for (int shift = 24; shift >= 0; shift -= 8)
        crc = crc_byte(crc, (uint8_t)(word >> shift));
    return crc;
}

uint32_t pk_gcov_crc_string(uint32_t crc, struct pk_span text) {
    for (size_t i = 0; i < text.size; i++)
        crc = crc_byte(crc, (uint8_t)text.data[i]);
    return crc_byte(crc, 0);
}

/* The polynomial is odd, so the low bit says whether a step applied it. */
#define UNDO_BIT(crc) ((crc) >> 1 ^ (crc) % 2 * (POLYNOMIAL >> 1 | TOP_BIT))
#define UNDO_NIBBLE(crc) UNDO_BIT(UNDO_BIT(UNDO_BIT(UNDO_BIT(crc))))
#define FOUR_FROM(n)                                                                               \
    UNDO_NIBBLE(n), UNDO_NIBBLE((n) + 1), UNDO_NIBBLE((n) + 2), UNDO_NIBBLE((n) + 3)

uint32_t pk_gcov_crc_undo_byte(uint32_t crc, uint8_t byte) {
    static const uint32_t undone[] = {FOUR_FROM(0U), FOUR_FROM(4U), FOUR_FROM(8U), FOUR_FROM(12U)};
    crc = crc >> 4 ^ undone[crc % 16];
    return crc >> 4 ^ undone[crc % 16] ^ (uint32_t)byte << 24;
}

uint32_t pk_gcov_crc_undo_zeros(uint32_t crc, size_t count) {
    while (count--)
        crc = pk_gcov_crc_undo_byte(crc, 0);
    return crc;
}

uint32_t pk_gcov_crc_undo_string(uint32_t crc, struct pk_span text) {
    crc = pk_gcov_crc_undo_byte(crc, 0);
    for (size_t i = text.size; i-- > 0;)
        crc = pk_gcov_crc_undo_byte(crc, (uint8_t)text.data[i]);
    return crc;
}

uint32_t pk_gcov_public_ident(struct pk_span name) {
    uint32_t ident = pk_gcov_crc_string(0, name) & ~TOP_BIT;
    return ident ? ident : 1;
}

char *pk_gcov_mangle(struct pk_arena *arena, const char *path) {
    char *mangled = pk_arena_string(arena, pk_span_of(path)), *to = mangled;
    if (!mangled)
        return NULL;
    for (const char *at = path; *at; at++) {
        bool is_parent = (at == path || at[-1] == '/') && strncmp(at, "../", 3) == 0;
        *to++ = (char)(is_parent ? '^' : *at == '/' ? '#' : *at);
        at += is_parent;
    }
    *to = '\0';
    return mangled;
}

static char *resolve(struct pk_arena *arena, struct pk_span rest, bool mangled, bool *escapes) {
    char *plain = pk_arena_allocate(arena, rest.size + 1, 1);
    if (!plain)
        return NULL;
    size_t size = 0;
    while (rest.size) {
        struct pk_span part = pk_split(&rest, mangled ? '#' : '/');
        if (pk_span_is(part, mangled ? "^" : "..")) {
            *escapes |= !size;
            while (size && plain[--size] != '/') {
            }
        } else if (part.size && !pk_span_is(part, ".")) {
            if (size)
                plain[size++] = '/';
            memcpy(plain + size, part.data, part.size);
            size += part.size;
        }
    }
    plain[size] = '\0';
    return plain;
}

char *pk_gcov_resolve_path(struct pk_arena *arena, const char *path, bool *escapes) {
    return resolve(arena, pk_span_of(path), false, escapes);
}

char *pk_gcov_plain_path(struct pk_arena *arena, const char *path) {
    bool mangled = pk_gcov_is_mangled(path);
    return resolve(arena, pk_span_of(mangled ? pk_base_name(path) : path), mangled, &(bool){false});
}

size_t pk_gcov_shared_components(const char *a, const char *b) {
    size_t left_a = strlen(a), left_b = strlen(b), shared = 0;
    while (left_a && left_b && a[left_a - 1] == b[left_b - 1]) {
        left_a--;
        left_b--;
        shared += (!left_a || a[left_a - 1] == '/') && (!left_b || b[left_b - 1] == '/');
    }
    return shared;
}

/* A mangled name does not tell a '#' in the name of a directory from a slash. */
static int unmangled(char byte) {
    return byte == '#' ? '/' : byte;
}

bool pk_gcov_is_tail(const char *a, const char *b) {
    size_t left_a = strlen(a), left_b = strlen(b);
    for (; left_a && left_b; left_a--, left_b--)
        if (unmangled(a[left_a - 1]) != unmangled(b[left_b - 1]))
            return false;
    return left_a == left_b || (left_a ? a[left_a - 1] : b[left_b - 1]) == '/';
}

char *pk_gcov_sibling_path(struct pk_arena *arena, const char *path, const char *extension) {
    struct pk_span stem = pk_span_of(path);
    stem.size -= pk_span_ends_with(stem, ".zst") ? strlen(".zst") : 0;
    const char *dot = pk_span_last(stem, '.');
    stem.size = dot && dot >= pk_base_name(path) ? (size_t)(dot - stem.data) : stem.size;
    return pk_arena_format(arena, "%.*s%s", (int)stem.size, stem.data, extension);
}
