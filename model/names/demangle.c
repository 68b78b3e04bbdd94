#include "model/names/demangle.h"

#include "model/names/canonical.h"
#include "model/names/demangle_msvc.h"
#include "support/text/lines.h"

#include <setjmp.h>

enum { MAX_SYMBOL = 2048, MAX_PACK_SUBSTITUTIONS = 20, MAX_BINDER_DIGITS = 1 };

#define BASE_36 "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"

struct output {
    struct pk_demangled *buffer;
    size_t used;
    bool full;
    bool brief; /* without parameters */
    jmp_buf give_up;
};

static void append(struct output *out, const char *piece, size_t size) {
    out->full |= size > sizeof out->buffer->text - out->used;
    if (!out->full && size) {
        memcpy(out->buffer->text + out->used, piece, size);
        out->used += size;
    }
}

#if PK_HAVE_DEMANGLE

/* Or libiberty declares it again, in its own way. */
#define HAVE_DECL_BASENAME 1
#include <libiberty/demangle.h>

/* Back references let a short name expand without bound, and a jump is the only way to stop. */
static void receive_cpp(const char *piece, size_t size, void *arg) {
    struct output *out = arg;
    append(out, piece, size);
    if (out->full)
        longjmp(out->give_up, 1);
}

/* The Rust demangler holds memory while it prints an identifier, so jump only at punctuation. */
static void receive_rust(const char *piece, size_t size, void *arg) {
    struct output *out = arg;
    append(out, piece, size);
    if (out->full && size && strchr(":,;<([", piece[0]))
        longjmp(out->give_up, 1);
}

/* The search for a parameter pack prints nothing, and each substitution can double its time. */
static bool cpp_may_stall(const char *symbol) {
    if (!strstr(symbol, "Dp") && !strstr(symbol, "sp") && !strstr(symbol, "sZ"))
        return false;
    unsigned substitutions = 0;
    for (const char *at = symbol; (at = strchr(at, 'S')); at++)
        substitutions += at[1 + strspn(at + 1, BASE_36)] == '_';
    return substitutions > MAX_PACK_SUBSTITUTIONS;
}

/* A binder states its number of lifetimes, which are counted through even where none is printed. */
static bool rust_may_stall(const char *symbol) {
    for (const char *at = symbol + 1; (at = strchr(at, 'G')); at++) {
        size_t digits = strspn(at + 1, BASE_36 "abcdefghijklmnopqrstuvwxyz");
        if ((at[-1] == 'F' || at[-1] == 'D') && digits > MAX_BINDER_DIGITS && at[1 + digits] == '_')
            return true;
    }
    return false;
}

/* Takes the length and the identifier that start `*at`. Empty if there are none. */
static struct pk_span take_identifier(const char **at) {
    size_t size = 0;
    const char *start = *at;
    for (; pk_is_digit(*start) && size < MAX_SYMBOL; start++)
        size = size * 10 + (size_t)(*start - '0');
    if (!size || strnlen(start, size) < size || !strncmp(start, "_GLOBAL_", strlen("_GLOBAL_")))
        return (struct pk_span){0};
    *at = start + size;
    return (struct pk_span){start, size};
}

/* Most names are only scopes and an identifier, which need no parser once the parameters go. */
static bool demangle_plain_scopes(const char *symbol, struct output *out) {
    if (strncmp(symbol, "_ZN", 3) != 0)
        return false;
    const char *at = symbol + 3 + (symbol[3] == 'K');
    struct pk_span last = {0};
    for (struct pk_span next; (next = take_identifier(&at)).size; last = next) {
        append(out, "::", last.size ? 2 : 0);
        append(out, next.data, next.size);
    }
    if (last.size && (at[0] == 'C' || at[0] == 'D') && (at[1] == '1' || at[1] == '2')) {
        append(out, "::~", at[0] == 'D' ? 3 : 2);
        append(out, last.data, last.size);
        at += 2;
    }
    /* Without parameters it may be a name of Rust. */
    return last.size && at[0] == 'E' && at[1];
}

static bool demangle_with_libiberty(const char *symbol, struct output *out) {
    const size_t start = out->used;
    if (out->brief && demangle_plain_scopes(symbol, out))
        return true;
    out->used = start;
    if (setjmp(out->give_up))
        return false;
    /* Rust first: its older names are valid C++ names too. */
    if (symbol[1] == 'R' && rust_may_stall(symbol))
        return false;
    bool may_be_rust = symbol[1] == 'R' || pk_legacy_rust_size(pk_span_of(symbol));
    if (may_be_rust && rust_demangle_callback(symbol, 0, receive_rust, out))
        return true;
    out->used = start;
    return !cpp_may_stall(symbol) &&
           cplus_demangle_v3_callback(symbol, (out->brief ? 0 : DMGL_PARAMS) | DMGL_ANSI,
                                      receive_cpp, out);
}

#endif

static bool demangle(const char *symbol, struct output *out) {
    if (symbol[0] == '?') {
        struct pk_msvc_scratch scratch;
        struct pk_span text = pk_demangle_msvc(pk_span_of(symbol), &scratch);
        append(out, text.data, text.size);
        return text.size;
    }
#if PK_HAVE_DEMANGLE
    return demangle_with_libiberty(symbol, out);
#else
    return false;
#endif
}

static struct pk_span demangle_name(struct pk_span name, struct pk_demangled *buffer, bool brief) {
    size_t start = name.size - pk_name_split(name).function.size;
    if (name.size - start < 3 || name.size - start >= MAX_SYMBOL)
        return name;
    struct pk_span rest = pk_span_from(name, start);
    if (!pk_is_mangled(rest) || memchr(rest.data, 0, rest.size))
        return name;
    char symbol[MAX_SYMBOL];
    memcpy(symbol, rest.data, rest.size);
    symbol[rest.size] = '\0';
    /* The dots inside a legacy Rust name start no suffix. */
    size_t rust = memchr(symbol, '.', rest.size) ? pk_legacy_rust_size(rest) : rest.size;
    struct pk_span suffix = pk_span_from(rest, rust + strcspn(symbol + rust, "."));
    symbol[rest.size - suffix.size] = '\0';

    struct output out = {.buffer = buffer, .brief = brief};
    append(&out, name.data, start);
    /* Rust's mangling allows an empty identifier, which would leave nothing to show. */
    if (!demangle(symbol, &out) || out.used == start)
        return name;
    if (suffix.size) {
        append(&out, " [", 2);
        append(&out, suffix.data, suffix.size);
        append(&out, "]", 1);
    }
    return out.full ? name : (struct pk_span){buffer->text, out.used};
}

struct pk_span pk_demangle(struct pk_span name, struct pk_demangled *buffer) {
    return demangle_name(name, buffer, false);
}

struct pk_span pk_demangle_briefly(struct pk_span name, struct pk_demangled *buffer) {
    return demangle_name(name, buffer, true);
}

struct pk_span pk_without_parameters(struct pk_span name) {
    size_t depth = 0;
    for (size_t size = name.size; size > 1; size--) {
        depth += name.data[size - 1] == ')';
        if (name.data[size - 1] == '(' && depth && !--depth)
            return (struct pk_span){name.data, size - 1};
    }
    return name;
}
