/* Clang describes the counters of a function as a variable directly inside that function's entry,
 * and gives the record's fields as annotations of the variable. */
#include "object/records.h"

#include "object/dwarf/dwarf.h"

enum { MAX_NESTING = 256 };

struct reader {
    struct pk_program_records *records;
    struct pk_dwarf_entry *functions; /* the last at each depth, if declarations are wanted */
    struct pk_span variable;          /* whose annotations are being read; else empty */
    size_t depth;                     /* of that variable */
    struct pk_span name;
    bool has_hash;
    struct pk_program_record record;
};

static pk_error *describe(struct pk_dwarf *dwarf, struct pk_dwarf_entry function,
                          struct pk_arena *arena, struct pk_declaration *out) {
    pk_dwarf_complete(dwarf, &function);
    const struct pk_dwarf_value *values = function.values;
    struct pk_span symbol;
    PK_TRY(pk_dwarf_symbol(dwarf, &function, &symbol));
    PK_TRY_ALLOC(!symbol.size || (out->symbol = pk_arena_string(arena, symbol)));
    out->line = (int)values[PK_AT_LINE].number;
    return values[PK_AT_FILE].form
               ? pk_dwarf_file_name(dwarf, values[PK_AT_FILE].number, arena, &out->file)
               : NULL;
}

static pk_error *end_variable(struct reader *reader) {
    struct pk_span variable = reader->variable;
    reader->variable.size = 0;
    if (!variable.size)
        return NULL;
    if (!reader->name.size || !reader->has_hash || !reader->record.counter_count)
        return pk_error_new(PK_ERROR_MALFORMED, "the debug information of %.*s is incomplete",
                            PK_SPAN_ARGS(variable));
    reader->record.name = pk_names_add(&reader->records->names, reader->name);
    PK_TRY_ALLOC(reader->record.name != PK_NONE &&
                 PK_ARRAY_PUSH(&reader->records->list, reader->record));
    return NULL;
}

static pk_error *begin_variable(struct reader *reader, struct pk_dwarf *dwarf,
                                const struct pk_dwarf_entry *entry, struct pk_span name) {
    uint64_t address;
    if (!pk_span_starts_with(name, "__profc_") ||
        !pk_dwarf_address(dwarf, &entry->values[PK_AT_LOCATION], &address))
        return NULL;
    *reader = (struct reader){reader->records, reader->functions, name, entry->depth,
                              .record = {.correlated = true, .counter_pointer = address}};
    const struct pk_dwarf_entry *function =
        reader->functions ? &reader->functions[entry->depth - 1] : NULL;
    return function && function->tag ? describe(dwarf, *function, &reader->records->names.arena,
                                                &reader->record.declaration)
                                     : NULL;
}

static pk_error *annotate(struct reader *reader, struct pk_dwarf *dwarf, struct pk_span key,
                          const struct pk_dwarf_value *value) {
    if (pk_span_is(key, "Function Name")) {
        PK_TRY(pk_dwarf_string(dwarf, value, &reader->name));
        return pk_expansion_add(dwarf->object->expansion, reader->name.size, 0);
    }
    if (pk_span_is(key, "CFG Hash")) {
        reader->has_hash = value->form;
        reader->record.hash = value->number;
    } else if (pk_span_is(key, "Num Counters") && value->number <= UINT32_MAX) {
        reader->record.counter_count = (uint32_t)value->number;
    }
    return NULL;
}

static pk_error *visit(struct pk_dwarf *dwarf, const struct pk_dwarf_entry *entry, void *arg) {
    struct reader *reader = arg;
    if (entry->depth >= MAX_NESTING)
        return pk_error_new(PK_ERROR_LIMIT, "its debug information nests more than %d deep",
                            MAX_NESTING);
    if (entry->tag != PK_TAG_ANNOTATION || entry->depth != reader->depth + 1)
        PK_TRY(end_variable(reader));
    if (entry->tag == PK_TAG_SUBPROGRAM) {
        if (reader->functions)
            reader->functions[entry->depth] = *entry;
        return NULL;
    }
    struct pk_span name;
    PK_TRY(pk_dwarf_string(dwarf, &entry->values[PK_AT_NAME], &name));
    if (entry->tag == PK_TAG_VARIABLE)
        return begin_variable(reader, dwarf, entry, name);
    return reader->variable.size ? annotate(reader, dwarf, name, &entry->values[PK_AT_CONSTANT])
                                 : NULL;
}

pk_error *pk_program_records_add_dwarf(struct pk_program_records *records,
                                       struct pk_object *object) {
    struct reader reader = {records};
    if (!pk_object_find_role(object, PK_SECTION_DEBUG_INFO, NULL))
        return NULL;
    PK_TRY_ALLOC(!records->wants_declarations ||
                 (reader.functions =
                      pk_arena_zeroed(&object->arena, MAX_NESTING, sizeof *reader.functions)));
    PK_TRY(pk_dwarf_each_entry(object, visit, &reader));
    PK_TRY(end_variable(&reader));
    PK_TRY_ALLOC(pk_names_index_guids(&records->names, 1));
    return NULL;
}
