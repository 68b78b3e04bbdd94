#include "formats/instr/correlate.h"

#include "object/build_files.h"

#include <inttypes.h>

static pk_error *wrong_program(const char *cause, const char *advice) {
    return pk_error_advise(pk_error_new(PK_ERROR_INCOMPATIBLE, "%s", cause), advice);
}

static pk_error *add_functions(const struct pk_program_records *records,
                               const struct pk_section *counters, const struct pk_section *bitmaps,
                               struct pk_correlation *out) {
    for (size_t i = 0; i < records->list.count; i++) {
        const struct pk_program_record *record = &records->list.items[i];
        struct pk_correlated_function function = {
            .name = pk_name_text(&records->names, record->name),
            .hash = record->hash,
            .counter_offset = record->counter_pointer - counters->address,
            .bitmap_offset =
                record->bitmap_size && bitmaps ? record->bitmap_pointer - bitmaps->address : 0,
            .counter_count = record->counter_count,
            .bitmap_size = record->bitmap_size,
            .declaration = record->declaration,
        };
        /* The linker gives what it discards an address outside the section. Each object that
         * defines an inline or weak function describes the one copy that was linked. */
        if (!record->correlated || function.counter_offset >= counters->size ||
            PK_MAP_FIND(&out->functions, function.counter_offset) != PK_NONE)
            continue;
        if (!function.name.data)
            return pk_error_new(PK_ERROR_MALFORMED,
                                "it lacks the name of the function 0x%016" PRIx64,
                                pk_name_guid(&records->names, record->name));
        PK_TRY_ALLOC(PK_MAP_ADD(&out->functions, function));
    }
    return NULL;
}

static pk_error *correlate(struct pk_object *object, bool from_debug_info, unsigned raw_version,
                           struct pk_correlation *out) {
    const struct pk_section *counters = pk_object_find_role(object, PK_SECTION_COUNTERS, NULL);
    if (!counters || object->type == PK_OBJECT_RELOCATABLE)
        return pk_error_with_fault(
            wrong_program(counters ? "it is an object file, not a linked program"
                                   : "it is not instrumented",
                          "name the program or library that wrote the profile"),
            counters ? PK_FAULT_NONE : PK_FAULT_NOT_INSTRUMENTED);
    out->counter_section_size = counters->size;
    out->build_id = object->build_id;
    PK_TRY_ALLOC(out->build_id.data = pk_arena_string(&out->arena, out->build_id));
    if (out->wants_only_identity)
        return NULL;

    struct pk_program_records records = {.wants_declarations = out->wants_declarations};
    pk_error *error = from_debug_info ? pk_program_records_add_dwarf(&records, object)
                                      : pk_program_records_add(&records, object, raw_version);
    if (!error)
        error = add_functions(&records, counters,
                              pk_object_find_role(object, PK_SECTION_BITMAPS, NULL), out);
    pk_arena_adopt(&out->arena, &records.names.arena);
    pk_program_records_release(&records);
    if (error || out->functions.count)
        return error;
    if (from_debug_info)
        return pk_error_with_fault(
            wrong_program("its debug information describes no counters",
                          "name the unstripped program that wrote the profile, built with -g "
                          "and without -gsplit-dwarf"),
            PK_FAULT_NO_COUNTERS_IN_DEBUG_INFO);
    return pk_error_with_fault(wrong_program("it has no correlation records (__llvm_covdata)",
                                             "name the unstripped program that wrote the profile"),
                               PK_FAULT_NO_CORRELATION_RECORDS);
}

struct choice {
    struct pk_correlation *out;
    bool from_debug_info;
    unsigned raw_version;
    bool has_any, has_fitting;
};

static bool same_functions(const struct pk_correlation *a, const struct pk_correlation *b) {
    for (size_t i = 0; i < PK_MIN(a->functions.count, b->functions.count); i++) {
        const struct pk_correlated_function *left = &a->functions.items[i],
                                            *right = &b->functions.items[i];
        if (!pk_span_equal(left->name, right->name) || left->hash != right->hash ||
            left->counter_offset != right->counter_offset ||
            left->counter_count != right->counter_count)
            return false;
    }
    return a->functions.count == b->functions.count;
}

/* If no slice fits, the last is kept, and the caller says what is wrong with it. */
static pk_error *consider_slice(struct pk_object *object, void *arg) {
    struct choice *choice = arg;
    struct pk_correlation *out = choice->out;
    struct pk_correlation slice = {out->wants_declarations, out->wrote_profile, out->arg,
                                   out->wants_only_identity};
    pk_error *error = correlate(object, choice->from_debug_info, choice->raw_version, &slice);
    bool fits = !error && (!out->wrote_profile || out->wrote_profile(&slice, out->arg));
    if (fits && choice->has_fitting && !same_functions(&slice, out))
        error = wrong_program("more than one of its slices could have written the profile",
                              "take the one that ran out of it, with lipo -thin");
    if (!error && !choice->has_fitting) {
        struct pk_correlation previous = *out;
        *out = slice;
        slice = previous;
    }
    choice->has_any = true;
    choice->has_fitting |= fits;
    pk_correlation_release(&slice);
    return error;
}

static pk_error *read_program(const char *path, struct choice *choice) {
    struct pk_source source = {0};
    PK_TRY(pk_source_open(&source, path));
    pk_error *error = pk_each_object(&source, consider_slice, choice);
    if (!error && !choice->has_any)
        error =
            pk_error_advise(pk_error_new(PK_ERROR_UNRECOGNIZED, "not an object file or a program"),
                            "name the linked program or library");
    return pk_source_finish(&source, error);
}

pk_error *pk_correlation_read(const char *program, bool from_debug_info, unsigned raw_version,
                              struct pk_correlation *out) {
    struct choice choice = {out, from_debug_info, raw_version};
    struct pk_build_files bundle = {0};
    /* A dSYM bundle is a directory, which keeps its one file here. */
    const char *inside = pk_path_join(&bundle.arena, program, "Contents/Resources/DWARF");
    pk_error *error = inside ? NULL : pk_error_no_memory();
    if (pk_path_status(inside).type == PK_DIRECTORY)
        error = pk_build_files_list(&bundle, (struct pk_strings){&inside, 1});
    if (!error)
        error = read_program(bundle.list.count == 1 ? bundle.list.items[0].path : program, &choice);
    pk_build_files_release(&bundle);
    return error;
}

void pk_correlation_release(struct pk_correlation *correlation) {
    PK_MAP_FREE(&correlation->functions);
    pk_arena_release(&correlation->arena);
}
