/* Every format keeps the compiler's --version line somewhere, amid other bytes. */
#include "object/toolchain.h"

#include "support/text/lines.h"

const char *pk_compiler_name(enum pk_compiler compiler) {
    static const char *const names[] = {NULL, "GCC", "Apple clang", "clang", "rustc"};
    return names[compiler];
}

/* Moves `*rest` past the next `mark`; false if there is none. */
static bool skip_past(struct pk_span *rest, const char *mark) {
    const char *found = rest->size ? memmem(rest->data, rest->size, mark, strlen(mark)) : NULL;
    if (found)
        *rest = pk_span_from(*rest, (size_t)(found - rest->data) + strlen(mark));
    return found;
}

/* 0 unless the text starts with a small number and a dot. */
static unsigned major_of(struct pk_span text) {
    uint64_t number = 0;
    text.size = PK_MIN(text.size, 4);
    struct pk_span digits = pk_split(&(struct pk_span){text.data, text.size}, '.');
    return digits.size < text.size && pk_parse_decimal(digits, &number) ? (unsigned)number : 0;
}

/* The LLVM that the Rust project ships with each rustc. */
static unsigned llvm_of_rustc(unsigned release) {
    static const unsigned first_with[] = {56, 60, 65, 70, 73, 78, 82, 87, 91, 95};
    enum { FIRST_LLVM = 13, NEWEST_KNOWN_RUSTC = 96 };
    unsigned llvm = 0;
    for (unsigned i = 0; i < PK_COUNT_OF(first_with) && first_with[i] <= release; i++)
        llvm = FIRST_LLVM + i;
    return release <= NEWEST_KNOWN_RUSTC ? llvm : 0;
}

static void note(struct pk_toolchain *toolchain, enum pk_compiler compiler, unsigned release) {
    if (!release || compiler < toolchain->compiler ||
        (compiler == toolchain->compiler && release <= toolchain->release))
        return;
    toolchain->compiler = compiler;
    toolchain->release = release;
    toolchain->llvm = compiler == PK_CLANG   ? release
                      : compiler == PK_RUSTC ? llvm_of_rustc(release)
                                             : 0;
}

void pk_find_compiler(struct pk_span text, struct pk_toolchain *toolchain) {
    for (struct pk_span rest = text; skip_past(&rest, "clang version ");) {
        struct pk_span before = {text.data, (size_t)(rest.data - text.data)};
        bool is_apple = pk_span_ends_with(before, "Apple clang version ");
        note(toolchain, is_apple ? PK_APPLE_CLANG : PK_CLANG, major_of(rest));
    }
    for (struct pk_span rest = text; skip_past(&rest, "rustc version 1.");)
        note(toolchain, PK_RUSTC, major_of(rest));
    for (struct pk_span rest = text; skip_past(&rest, "GCC: (") && skip_past(&rest, ") ");)
        note(toolchain, PK_GCC, major_of(rest));
}

pk_error *pk_object_find_compiler(struct pk_object *object, struct pk_toolchain *toolchain) {
    enum { FIRST_DEBUG_STRINGS = 512 };
    PK_EACH_SECTION (section, object, PK_SECTION_PRODUCER) {
        struct pk_span text;
        PK_TRY(pk_object_section_bytes(object, section, &text));
        pk_find_compiler(text, toolchain);
    }
    /* Mach-O names the compiler only in debug information, as the first string. */
    const struct pk_section *strings = pk_object_find_role(object, PK_SECTION_DEBUG_STRINGS, NULL);
    if (!toolchain->compiler && strings && !strings->compressed)
        pk_find_compiler((struct pk_span){strings->stored.data,
                                          PK_MIN(strings->stored.size, FIRST_DEBUG_STRINGS)},
                         toolchain);
    if (object->llvm_release)
        toolchain->llvm = object->llvm_release;
    return NULL;
}
