#include "object/inventory.h"

#include "model/names/canonical.h"
#include "object/dwarf/dwarf.h"

/* A profile keeps the timestamps of -ftemporal-profile apart from the counters. */
static void discount_timestamps(struct pk_program_records *records, size_t first, unsigned flags) {
    uint32_t stamp = (uint32_t)pk_raw_timestamp_counters(flags);
    for (size_t id = first; stamp && id < records->list.count; id++)
        records->list.items[id].counter_count -=
            PK_MIN(stamp, records->list.items[id].counter_count);
}

static pk_error *read_records(struct pk_program_records *records, struct pk_object *object,
                              struct pk_toolchain *toolchain) {
    size_t before = records->list.count;
    unsigned flags = (unsigned)(toolchain->raw_version >> PK_FLAGS_SHIFT);
    pk_error *error = pk_program_records_add(records, object, (uint32_t)toolchain->raw_version);
    if (error && pk_error_code_of(error) == PK_ERROR_MALFORMED)
        return pk_error_with_fault(error, PK_FAULT_MIXED_RAW_LAYOUT);
    PK_TRY(error);
    if ((flags & PK_FLAG_DEBUG_INFO) && object->type != PK_OBJECT_RELOCATABLE)
        PK_TRY(pk_program_records_add_dwarf(records, object));
    discount_timestamps(records, before, flags);
    toolchain->is_instrumented = records->list.count > before;
    return NULL;
}

/* A descriptor is a GUID, a checksum and a name with its length in front. */
static pk_error *read_probes(struct pk_program_records *probed, struct pk_object *object) {
    PK_EACH_SECTION (section, object, PK_SECTION_PROBES) {
        struct pk_span bytes;
        PK_TRY(pk_object_section_bytes(object, section, &bytes));
        struct pk_cursor in = pk_cursor_over(bytes, object->order);
        while (pk_cursor_left(&in)) {
            pk_take_u64(&in);
            uint64_t checksum = pk_take_u64(&in);
            struct pk_span name = pk_take_array(&in, pk_take_uleb(&in), 1);
            PK_TRY(pk_cursor_check(&in, "a descriptor of pseudo probes"));
            PK_TRY(
                pk_program_records_push(probed, pk_names_add(&probed->names, name), checksum, 0));
        }
    }
    return NULL;
}

static pk_error *read_symbols(struct pk_code *code, const struct pk_object *object) {
    struct pk_program_records *defined = &code->defined;
    for (size_t i = 0; i < object->symbol_count; i++) {
        const struct pk_symbol *symbol = &object->symbols[i];
        if (symbol->kind != PK_SYMBOL_FUNCTION || !symbol->section)
            continue;
        PK_TRY_ALLOC(!strstr(symbol->name, ".llvm.") ||
                     pk_names_add(&code->promoted, pk_span_of(symbol->name)) != PK_NONE);
        struct pk_span name = pk_canonical_name(pk_span_of(symbol->name), PK_CUT_ALL);
        PK_TRY(pk_program_records_push(defined, pk_names_add(&defined->names, name), 0, 0));
    }
    return NULL;
}

pk_error *pk_code_add_object(struct pk_code *code, struct pk_object *object, unsigned kinds) {
    struct pk_toolchain toolchain = {.is_linked = object->type != PK_OBJECT_RELOCATABLE};
    PK_TRY(pk_program_raw_version(object, &toolchain.raw_version));
    PK_TRY(pk_object_find_compiler(object, &toolchain));
    PK_TRY(read_symbols(code, object));
    if (kinds & PK_COUNTERS)
        PK_TRY(read_records(&code->instrumented, object, &toolchain));
    if (kinds & PK_SAMPLES)
        PK_TRY(read_probes(&code->probed, object));
    code->is_linked |= toolchain.is_linked;
    code->has_coverage_map |= pk_object_find_role(object, PK_SECTION_COVERAGE_MAP, NULL) != NULL;
    PK_TRY_ALLOC(PK_ARRAY_PUSH(&code->toolchains, toolchain));
    return pk_code_has_hashes(code) ? NULL
                                    : (object->format->list_described
                                           ? object->format->list_described
                                           : pk_dwarf_list_functions)(object, &code->mentioned);
}

bool pk_code_index_guids(struct pk_code *code, unsigned threads) {
    return pk_names_index_guids(&code->instrumented.names, threads) &&
           pk_names_index_guids(&code->probed.names, threads) &&
           (pk_code_has_hashes(code) || (pk_names_index_guids(&code->defined.names, threads) &&
                                         pk_names_index_guids(&code->mentioned, threads)));
}

void pk_code_release(struct pk_code *code) {
    pk_program_records_release(&code->instrumented);
    pk_program_records_release(&code->probed);
    pk_program_records_release(&code->defined);
    pk_names_release(&code->promoted);
    pk_names_release(&code->mentioned);
    PK_ARRAY_FREE(&code->toolchains);
}
