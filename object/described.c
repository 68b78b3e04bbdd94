/* Looks for functions that have no symbol in the debug information, which knows the inlined ones.
 * Walking DWARF is slow, so its table of strings is searched first. A mangled string there names a
 * function. A plain one could be a field or a variable, and only then are the entries read. */
#include "object/code.h"

#include "model/names/demangle.h"
#include "object/dwarf/dwarf.h"
#include "support/text/lines.h"

static bool is_wanted(const struct pk_wanted *wanted, struct pk_span name) {
    return pk_names_find(&wanted->names, name) != PK_NONE ||
           (wanted->names.textless &&
            pk_names_find_guid(&wanted->names, pk_md5_low(name)) != PK_NONE);
}

static pk_error *add_from_entries(struct pk_code *code, struct pk_object *object,
                                  const struct pk_wanted *wanted, size_t *count) {
    struct pk_names all = {0};
    pk_error *error = (object->format->list_described ? object->format->list_described
                                                      : pk_dwarf_list_functions)(object, &all);
    for (pk_name_id id = 0; !error && id < all.entries.count; id++) {
        struct pk_span name = pk_name_text(&all, id);
        code->has_mangled_descriptions |= pk_is_mangled(name);
        if (is_wanted(wanted, name) && pk_names_add(&code->mentioned, name) == PK_NONE)
            error = pk_error_no_memory();
    }
    *count = all.entries.count;
    pk_names_release(&all);
    return error;
}

static pk_error *search(struct pk_code *code, struct pk_object *object,
                        const struct pk_wanted *wanted, size_t *count) {
    struct pk_toolchain toolchain = {0};
    if (wanted->has_short_name)
        PK_TRY(pk_object_find_compiler(object, &toolchain));
    if (object->format->load_debug_strings)
        PK_TRY(object->format->load_debug_strings(object));
    bool needs_entries = toolchain.compiler == PK_GCC;
    bool is_split = false;
    PK_EACH_SECTION (section, object, PK_SECTION_DEBUG_STRINGS) {
        struct pk_span rest;
        PK_TRY(pk_object_section_bytes(object, section, &rest));
        for (; rest.size; ++*count) {
            struct pk_span text = pk_split(&rest, '\0');
            bool is_mangled = pk_is_mangled(text);
            code->has_mangled_descriptions |= is_mangled;
            is_split |= pk_span_ends_with(text, ".dwo");
            if (!is_wanted(wanted, text))
                continue;
            needs_entries |= !is_mangled;
            PK_TRY_ALLOC(!is_mangled || pk_names_add(&code->mentioned, text) != PK_NONE);
        }
    }
    code->lacks_debug_info |= is_split;
    return needs_entries ? add_from_entries(code, object, wanted, count) : NULL;
}

/* Debug information is of use if it can cover most functions, apart from a program's start-up code.
 * If it is broken, it counts as absent. */
pk_error *pk_code_add_described(struct pk_code *code, struct pk_object *object,
                                const struct pk_wanted *wanted) {
    enum { START_UP_FUNCTIONS = 16 };
    size_t count = 0, functions = 0;
    pk_error *error = search(code, object, wanted, &count);
    if (error && (pk_error_code_of(error) == PK_ERROR_LIMIT ||
                  pk_error_code_of(error) == PK_ERROR_NO_MEMORY))
        return error;
    code->lacks_debug_info |= error != NULL;
    pk_error_free(error);
    if (count && object->type == PK_OBJECT_RELOCATABLE)
        return NULL;
    PK_TRY(pk_object_load_symbols(object));
    for (size_t i = 0; i < object->symbol_count; i++)
        functions += object->symbols[i].kind == PK_SYMBOL_FUNCTION && object->symbols[i].section;
    bool has_code = functions || pk_object_find_role(object, PK_SECTION_BITCODE, NULL);
    code->lacks_debug_info |= has_code && (!count || 2 * count + START_UP_FUNCTIONS < functions);
    return NULL;
}

pk_error *pk_wanted_add(struct pk_wanted *wanted, const struct pk_names *names, pk_name_id id) {
    /* GCC keeps a name in its entry if it is no longer than an offset, with its NUL. */
    enum { LONGEST_IN_ENTRY = 3 };
    struct pk_span text = pk_name_text(names, id);
    wanted->has_short_name |= text.data && text.size <= LONGEST_IN_ENTRY;
    PK_TRY_ALLOC(pk_names_add_from(&wanted->names, names, id) != PK_NONE);
    return NULL;
}
