/* The targets that take one file of a build, or one symbol. */
#include "report/source/declarations.h"
#include "tests/fuzz/fuzz.h"

#include "model/names/demangle.h"
#include "object/code.h"
#include "object/dwarf/dwarf.h"
#include "support/text/lines.h"

static void check_sections(const struct pk_object *object) {
    volatile char last = 0;
    for (size_t i = 0; i < object->section_count; i++) {
        struct pk_span bytes = object->sections[i].stored;
        if (bytes.size)
            last = bytes.data[bytes.size - 1];
    }
    (void)last;
    for (size_t i = 0; i < object->symbol_count; i++)
        if (object->symbols[i].section >= object->section_count)
            fuzz_fail("a symbol's section does not exist");
}

static pk_error *read_object(struct pk_object *object, void *arg) {
    (void)arg;
    struct pk_code code = {0};
    if (fuzz_succeeded(pk_code_add_object(&code, object, PK_COUNTERS | PK_SAMPLES)))
        check_sections(object);
    fuzz_succeeded(
        pk_code_add_described(&code, object, &(struct pk_wanted){.has_short_name = true}));
    if (object->format->list_described)
        fuzz_succeeded(object->format->list_described(object, &code.mentioned));
    fuzz_succeeded(pk_dwarf_list_functions(object, &code.mentioned));
    struct pk_declarations declarations = {0};
    fuzz_succeeded(pk_declarations_add_dwarf(&declarations, object));
    pk_declarations_release(&declarations);
    pk_code_release(&code);
    struct pk_program_records records = {.wants_declarations = true};
    fuzz_succeeded(pk_program_records_add_dwarf(&records, object));
    pk_program_records_release(&records);
    return NULL;
}

void fuzz_build_file(const struct fuzz_input *input) {
    const struct pk_source source = {input->first, input->first.size, "/dev/null/input"};
    pk_error *error = pk_each_object(&source, read_object, NULL);
    /* A thin archive names files that are not there. */
    if (error && pk_error_details(error)->system_errno)
        pk_error_free(error);
    else
        fuzz_succeeded(error);
}

void fuzz_symbols(const struct fuzz_input *input) {
    for (struct pk_span rest = input->first; rest.size;) {
        struct pk_demangled buffer;
        struct pk_span name = pk_split(&rest, '\n');
        if (name.size && !pk_demangle(name, &buffer).size)
            fuzz_fail("a name is shown as nothing");
    }
}
