#include "object/code.h"

#include "model/names/canonical.h"
#include "object/readers.h"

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
    if (flags & PK_FLAG_DEBUG_INFO)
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

/* For samples, clang cuts its symbols at the first dot. Counters are looked up before the optimizer
 * adds its suffixes, and Rust's older names have dots of their own. */
static struct pk_span name_in_profiles(const char *symbol, unsigned kinds) {
    struct pk_span name = pk_span_of(symbol);
    if (!memchr(name.data, '.', name.size))
        return name;
    struct pk_span plain = pk_canonical_name(name, PK_CUT_KNOWN);
    return (kinds & PK_COUNTERS) || pk_legacy_rust_size(plain)
               ? plain
               : pk_canonical_name(name, PK_CUT_ALL);
}

static pk_error *read_symbols(struct pk_code *code, const struct pk_object *object,
                              unsigned kinds) {
    struct pk_program_records *defined = &code->defined;
    bool may_be_final = !pk_object_find_role(object, PK_SECTION_COUNTERS, NULL) &&
                        !pk_object_find_role(object, PK_SECTION_RECORDS, NULL);
    for (size_t i = 0; i < object->symbol_count; i++) {
        const struct pk_symbol *symbol = &object->symbols[i];
        if (!symbol->section && strcmp(symbol->name, "__gnu_lto_slim") == 0)
            return pk_error_advise(
                pk_error_new(PK_ERROR_VERSION,
                             "it holds only GCC's LTO bytecode, which is not read"),
                "give the linked program, or add -ffat-lto-objects");
        if (symbol->kind != PK_SYMBOL_FUNCTION || !symbol->section)
            continue;
        if (may_be_final && pk_link_time_suffix(pk_span_of(symbol->name)).size)
            PK_TRY_ALLOC(pk_names_add(&code->promoted, pk_span_of(symbol->name)) != PK_NONE);
        PK_TRY(pk_program_records_push(
            defined, pk_names_add(&defined->names, name_in_profiles(symbol->name, kinds)), 0, 0));
    }
    return NULL;
}

/* Adds the entries of `more`, and gives their new ids in `*ids`, which the caller frees. An empty
 * table takes over the other, which is quicker than a copy, and gives no ids. */
static pk_error *take_names(struct pk_names *names, struct pk_names *more, pk_name_id **ids) {
    if (!more->entries.count)
        return NULL;
    if (names->entries.count) {
        PK_TRY_ALLOC((*ids = pk_allocate(more->entries.count, sizeof **ids)) &&
                     pk_names_add_all(names, more->entries.items, more->entries.count,
                                      more->with_guids, *ids));
        return NULL;
    }
    struct pk_names none = *names;
    *names = *more;
    *more = none;
    return NULL;
}

static pk_error *take_set(struct pk_names *names, struct pk_names *more) {
    pk_name_id *ids = NULL;
    pk_error *error = take_names(names, more, &ids);
    free(ids);
    return error;
}

static pk_error *add_own_code(struct pk_code *code, struct pk_object *object, unsigned kinds) {
    size_t hashes = pk_code_hash_count(code);
    struct pk_toolchain toolchain = {.is_linked = object->type != PK_OBJECT_RELOCATABLE};
    code->is_linked |= toolchain.is_linked;
    code->has_coverage_map |= pk_object_find_role(object, PK_SECTION_COVERAGE_MAP, NULL) != NULL;
    code->has_address_map |= pk_object_find_role(object, PK_SECTION_ADDRESS_MAP, NULL) != NULL;
    PK_TRY(pk_program_raw_version(object, &toolchain.raw_version));
    PK_TRY(pk_object_find_compiler(object, &toolchain));
    PK_TRY(read_symbols(code, object, kinds));
    if (kinds & PK_COUNTERS)
        PK_TRY(read_records(&code->instrumented, object, &toolchain));
    if (kinds & PK_SAMPLES)
        PK_TRY(read_probes(&code->probed, object));
    PK_TRY_ALLOC(PK_ARRAY_PUSH(&code->toolchains, toolchain));
    code->is_stripped |= object->is_stripped && pk_code_hash_count(code) == hashes;
    return NULL;
}

static pk_error *add_embedded_bitcode(struct pk_code *code, struct pk_object *object,
                                      const struct pk_section *section, unsigned kinds) {
    struct pk_span bytes;
    PK_TRY(pk_object_section_bytes(object, section, &bytes));
    /* -fembed-bitcode=marker leaves the section empty. */
    if (pk_object_format_of(bytes) != &pk_object_bitcode)
        return NULL;
    struct pk_object embedded;
    pk_error *error = pk_object_open(&embedded, bytes, object->expansion);
    if (!error)
        error = add_own_code(code, &embedded, kinds);
    pk_object_close(&embedded);
    return error;
}

/* The machine code of a fat object has the same records as its bitcode. Without records, the
 * bitcode can add the functions that the machine code has inlined. */
pk_error *pk_code_add_object(struct pk_code *code, struct pk_object *object, unsigned kinds) {
    size_t hashes = pk_code_hash_count(code);
    PK_TRY(add_own_code(code, object, kinds));
    if (object->type != PK_OBJECT_RELOCATABLE || pk_code_hash_count(code) > hashes)
        return NULL;
    PK_EACH_SECTION (section, object, PK_SECTION_BITCODE)
        PK_TRY(add_embedded_bitcode(code, object, section, kinds));
    return NULL;
}

static pk_error *take_records(struct pk_program_records *records, struct pk_program_records *more) {
    PK_TRY_ALLOC(PK_ARRAY_RESERVE(&records->list, more->list.count));
    pk_name_id *ids = NULL;
    pk_error *error = take_names(&records->names, &more->names, &ids);
    for (size_t i = 0; !error && i < more->list.count; i++) {
        struct pk_program_record record = more->list.items[i];
        record.name = ids ? ids[record.name] : record.name;
        records->list.items[records->list.count++] = record;
    }
    free(ids);
    return error;
}

pk_error *pk_code_take(struct pk_code *code, struct pk_code *more) {
    PK_TRY(take_records(&code->instrumented, &more->instrumented));
    PK_TRY(take_records(&code->probed, &more->probed));
    PK_TRY(take_records(&code->defined, &more->defined));
    PK_TRY(take_set(&code->promoted, &more->promoted));
    PK_TRY(take_set(&code->mentioned, &more->mentioned));
    for (size_t i = 0; i < more->toolchains.count; i++)
        PK_TRY_ALLOC(PK_ARRAY_PUSH(&code->toolchains, more->toolchains.items[i]));
    code->is_linked |= more->is_linked;
    code->has_coverage_map |= more->has_coverage_map;
    code->has_address_map |= more->has_address_map;
    code->is_stripped |= more->is_stripped;
    code->has_mangled_descriptions |= more->has_mangled_descriptions;
    code->lacks_debug_info |= more->lacks_debug_info;
    return NULL;
}

bool pk_code_index_guids(struct pk_code *code, unsigned threads) {
    return pk_names_index_guids(&code->instrumented.names, threads) &&
           pk_names_index_guids(&code->probed.names, threads) &&
           (pk_code_hash_count(code) || (pk_names_index_guids(&code->defined.names, threads) &&
                                         pk_names_index_guids(&code->mentioned, threads)));
}

void pk_code_release(struct pk_code *code) {
    pk_program_records_release(&code->instrumented);
    pk_program_records_release(&code->probed);
    pk_program_records_release(&code->defined);
    pk_names_release(&code->promoted);
    pk_names_release(&code->mentioned);
    PK_ARRAY_FREE(&code->toolchains);
    *code = (struct pk_code){0};
}
