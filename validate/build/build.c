#include "validate/build/build.h"

#include "convert/merge/queue.h"
#include "formats/block/address_map.h"
#include "formats/instr/instr.h"
#include "formats/instr/raw/raw.h"
#include "model/canonical.h"
#include "support/io/source.h"
#include "support/text/lines.h"

struct reader {
    pk_validation *validation;
    struct pk_build *build;
    unsigned kinds; /* of the profile */
    const char *path;
    struct pk_expansion expansion; /* of that file */
    bool has_bitcode;
};

static pk_error *add(struct pk_program_records *records, pk_name_id name, uint64_t hash,
                     uint32_t counter_count) {
    PK_TRY_ALLOC(name != PK_NONE && PK_ARRAY_PUSH(&records->list, (struct pk_program_record){
                                                                      name, hash, counter_count}));
    return NULL;
}

static bool covers_blocks(unsigned flags) {
    return (flags & (PK_BYTE_COVERAGE | PK_FUNCTION_ENTRY_ONLY)) == PK_BYTE_COVERAGE;
}

static pk_error *compare_layouts(const struct reader *reader, unsigned flags) {
    enum { LAYOUT = PK_LOOP_ENTRIES | PK_BYTE_COVERAGE | PK_FUNCTION_ENTRY_ONLY };
    unsigned trained = reader->validation->profile->counters.flags;
    reader->build->has_other_layout |= ((flags ^ trained) & LAYOUT) != 0;
    if (!(flags & trained & PK_IR_LEVEL) || covers_blocks(flags) == covers_blocks(trained))
        return NULL;
    return pk_error_advise(
        pk_error_new(PK_ERROR_INCOMPATIBLE,
                     "only the %s is made with -pgo-block-coverage, which changes every hash",
                     covers_blocks(flags) ? "build" : "profile"),
        "give a build that has the flags of the training");
}

/* A profile keeps the timestamps of -ftemporal-profile apart from the counters. */
static void discount_timestamps(struct pk_program_records *records, size_t first, unsigned flags) {
    uint32_t stamp = (uint32_t)pk_raw_timestamp_counters(flags);
    for (size_t id = first; stamp && id < records->list.count; id++)
        records->list.items[id].counter_count -=
            PK_MIN(stamp, records->list.items[id].counter_count);
}

static pk_error *read_records(struct reader *reader, struct pk_object *object) {
    struct pk_build *build = reader->build;
    size_t before = build->instrumented.list.count;
    uint64_t word;
    PK_TRY(pk_program_raw_version(object, &word));
    unsigned flags = (unsigned)(word >> PK_FLAGS_SHIFT);
    pk_error *error = pk_program_records_add(&build->instrumented, object, (uint32_t)word);
    if (error && pk_error_code_of(error) == PK_ERROR_MALFORMED)
        return pk_add_fault_finding(&(struct pk_subject){reader->validation, reader->path},
                                    pk_error_with_id(error, "mixed-raw-layout"));
    PK_TRY(error);
    if ((flags & PK_FLAG_DEBUG_INFO) && object->type != PK_OBJECT_RELOCATABLE)
        PK_TRY(pk_program_records_add_dwarf(&build->instrumented, object));
    if (build->instrumented.list.count > before) {
        discount_timestamps(&build->instrumented, before, flags);
        /* A stripped program does not say how it counts, and at IR level there are several ways. */
        if (word)
            PK_TRY(compare_layouts(reader, flags));
        else if (reader->validation->profile->counters.flags & PK_IR_LEVEL)
            build->has_other_layout = true;
        build->is_ir |= (flags & PK_IR_LEVEL) != 0;
        build->is_front_end |=
            !(flags & PK_IR_LEVEL) && (word || object->type == PK_OBJECT_RELOCATABLE);
    }
    build->has_coverage_map |= pk_object_find_section(object, "__llvm_covmap", NULL) != NULL;
    return NULL;
}

/* A descriptor is a GUID, a checksum and a name with its length in front. */
static pk_error *read_probes(struct pk_program_records *probed, struct pk_object *object) {
    for (const struct pk_section *section = NULL;
         (section = pk_object_find_section(object, ".pseudo_probe_desc", section));) {
        struct pk_span bytes;
        PK_TRY(pk_object_section_bytes(object, section, &bytes));
        struct pk_cursor in = pk_cursor_over(bytes, object->order);
        while (pk_cursor_left(&in)) {
            pk_take_u64(&in);
            uint64_t checksum = pk_take_u64(&in);
            struct pk_span name = pk_take_array(&in, pk_take_uleb(&in), 1);
            if (pk_cursor_failed(&in))
                return pk_cursor_error(&in, "the section .pseudo_probe_desc");
            PK_TRY(add(probed, pk_names_add(&probed->names, name), checksum, 0));
        }
    }
    return NULL;
}

static pk_error *read_symbols(struct pk_program_records *defined, struct pk_object *object) {
    PK_TRY(pk_object_load_symbols(object));
    for (size_t i = 0; i < object->symbol_count; i++) {
        const struct pk_symbol *symbol = &object->symbols[i];
        if (symbol->kind != PK_SYMBOL_FUNCTION || !symbol->section)
            continue;
        struct pk_span name = pk_canonical_name(pk_span_of(symbol->name), PK_CUT_ALL);
        PK_TRY(add(defined, pk_names_add(&defined->names, name), 0, 0));
    }
    return NULL;
}

static pk_error *read_debug_strings(struct pk_names *mentioned, struct pk_object *object) {
    const struct pk_section *section = pk_object_find_section(object, ".debug_str", NULL);
    struct pk_span rest = {0};
    if (section)
        PK_TRY(pk_object_section_bytes(object, section, &rest));
    while (rest.size)
        PK_TRY_ALLOC(pk_names_add(mentioned, pk_split(&rest, '\0')) != PK_NONE);
    return NULL;
}

/* Takes over `map`. */
static pk_error *keep_map(struct pk_build *build, pk_profile *map) {
    if (PK_ARRAY_PUSH(&build->maps, map))
        return NULL;
    pk_profile_free(map);
    return pk_error_no_memory();
}

static pk_error *read_map(const struct reader *reader, struct pk_object *object) {
    if (!pk_object_find_section(object, ".llvm_bb_addr_map", NULL))
        return NULL;
    pk_profile *map;
    PK_TRY(pk_profile_new(PK_BLOCKS, &map));
    PK_TRY(keep_map(reader->build, map));
    map->meta.origin = reader->path;
    PK_TRY(pk_address_map_read_object(object, NULL, map));
    PK_TRY_ALLOC(pk_names_seal(&map->names, reader->validation->read.threads));
    return NULL;
}

static pk_error *read_parts(struct reader *reader, struct pk_object *object) {
    struct pk_build *build = reader->build;
    build->has_code = true;
    build->is_linked |= object->type != PK_OBJECT_RELOCATABLE;
    if (reader->kinds & PK_COUNTERS)
        PK_TRY(read_records(reader, object));
    if (reader->kinds & PK_SAMPLES)
        PK_TRY(read_probes(&build->probed, object));
    else
        PK_TRY(read_map(reader, object));
    PK_TRY(read_symbols(&build->defined, object));
    bool has_better_names = build->instrumented.list.count || build->probed.list.count;
    return has_better_names ? NULL : read_debug_strings(&build->mentioned, object);
}

static bool is_bitcode(struct pk_span bytes) {
    return pk_span_starts_with(bytes, "BC\xc0\xde");
}

static pk_error *read_member(const char *name, struct pk_span bytes, void *arg) {
    (void)name;
    struct reader *reader = arg;
    reader->has_bitcode |= is_bitcode(bytes);
    if (!pk_is_elf(bytes))
        return NULL;
    struct pk_object object = {0};
    pk_error *error = pk_object_open_within(&object, bytes, &reader->expansion);
    if (!error)
        error = read_parts(reader, &object);
    pk_object_close(&object);
    return error;
}

/* The first profile gives up its table of names, which is quicker than a copy. */
static pk_error *take_records(const struct reader *reader, pk_profile *profile) {
    struct pk_program_records *into = &reader->build->instrumented;
    const struct pk_counters *counters = &profile->counters;
    bool is_first = !into->names.entries.count;
    if (is_first) {
        struct pk_names none = into->names;
        into->names = profile->names;
        profile->names = none;
    }
    for (size_t id = 0; id < counters->records.count; id++) {
        const struct pk_record *record = &counters->records.items[id];
        pk_name_id name = is_first ? record->name
                                   : pk_names_add_from(&into->names, &profile->names, record->name);
        PK_TRY(add(into, name, record->data.hash, record->data.counter_count));
    }
    if (counters->records.count) {
        *(counters->flags & PK_IR_LEVEL ? &reader->build->is_ir : &reader->build->is_front_end) =
            true;
        PK_TRY(compare_layouts(reader, counters->flags));
    }
    return NULL;
}

static pk_error *take_sampled_functions(struct pk_build *build, const pk_profile *profile) {
    struct pk_program_records *into =
        profile->samples.flags & PK_SAMPLE_PROBES ? &build->probed : &build->defined;
    for (size_t id = 0; id < profile->samples.records.count; id++)
        PK_EACH_SAMPLE_NODE (node, profile->samples.records.items[id].nodes)
            PK_TRY(add(into, pk_names_add_from(&into->names, &profile->names, node->name),
                       node->checksum, 0));
    return NULL;
}

static pk_error *read_profile(const struct reader *reader, const struct pk_source *source) {
    struct pk_read_options defaults = {0};
    struct pk_reading reading = pk_reading_of(source, &defaults);
    pk_profile *profile;
    PK_TRY(pk_read_unsealed(&reading, &profile));
    if (!pk_names_seal(&profile->names, reader->validation->read.threads)) {
        pk_profile_free(profile);
        return pk_error_no_memory();
    }
    profile->meta.origin = reader->path;
    if ((profile->kinds & PK_BLOCKS) && !(reader->kinds & PK_SAMPLES))
        return keep_map(reader->build, profile);
    pk_error *error;
    if (!(profile->kinds & reader->kinds))
        error =
            pk_error_new(PK_ERROR_INCOMPATIBLE, "its %s profile says nothing about a %s profile",
                         pk_kinds_name(profile->kinds), pk_kinds_name(reader->kinds));
    else if (profile->kinds & PK_SAMPLES)
        error = take_sampled_functions(reader->build, profile);
    else
        error = take_records(reader, profile);
    pk_profile_free(profile);
    return error;
}

/* In a directory only code counts: a profile there is more likely the old one than the new. */
static pk_error *read_file(struct reader *reader, const struct pk_queued_input *input) {
    pk_validation *validation = reader->validation;
    struct pk_source source = {0};
    pk_error *error = pk_source_open(&source, input->path);
    if (error && input->found && pk_error_code_of(error) != PK_ERROR_NO_MEMORY) {
        pk_error_free(error);
        return NULL;
    }
    PK_TRY(error);
    bool is_code =
        pk_is_elf(source.bytes) || pk_is_archive(source.bytes) || is_bitcode(source.bytes);
    if (!is_code && input->found)
        return pk_source_finish(&source, NULL);
    reader->path = pk_validation_text(validation, "%s", input->path);
    reader->expansion = (struct pk_expansion){source.stored_size};
    if (!PK_ARRAY_PUSH(&validation->paths, reader->path))
        error = pk_error_no_memory();
    else if (pk_is_archive(source.bytes))
        error = pk_archive_each_member(source.bytes, read_member, reader);
    else if (is_code)
        error = read_member(NULL, source.bytes, reader);
    else
        error =
            pk_error_advise(read_profile(reader, &source),
                            "--against takes ELF files, archives, or a profile of the new build");
    return pk_source_finish(&source, error);
}

static pk_error *refuse(const struct reader *reader, const char *fault, const char *advice) {
    pk_error *error = pk_error_new(PK_ERROR_NEEDS_INPUT, "the build in --against %s", fault);
    return pk_error_advise(pk_error_in_file(error, reader->validation->options.against.items[0]),
                           advice);
}

/* A validation must not pass because nothing could be compared. */
static pk_error *check_usable(const struct reader *reader) {
    const struct pk_build *build = reader->build;
    const pk_validation *validation = reader->validation;
    bool is_blocks = reader->kinds & PK_BLOCKS;
    bool has_entry_counts = is_blocks || validation->options.graphs.count ||
                            pk_first_counter_is_entry(validation->profile->counters.flags);
    if ((build->maps.count && has_entry_counts) || (!is_blocks && pk_build_lists_functions(build)))
        return NULL;
    if (build->maps.count)
        return refuse(reader, "has only entry counts to compare, and the profile has none",
                      "add --graph, or give objects or a program");
    if (reader->has_bitcode)
        return refuse(reader, "holds LLVM bitcode, which is not read",
                      "give the linked program, or build without -flto");
    if (is_blocks)
        return refuse(reader, "has no address map", "build with -fbasic-block-address-map");
    return refuse(reader, "has no functions", "give objects, or a program that is not stripped");
}

pk_error *pk_build_read(pk_validation *validation) {
    const pk_profile *profile = validation->profile;
    if ((profile->kinds & PK_HEAP) && !profile->counters.records.count)
        return pk_error_advise(
            pk_error_in_file(
                pk_error_new(PK_ERROR_IMPOSSIBLE, "heap data is not compared with a build"),
                pk_profile_origin(profile)),
            "leave out --against");
    struct pk_build *build = validation->build = calloc(1, sizeof *build);
    PK_TRY_ALLOC(build);
    struct pk_strings paths = validation->options.against;
    struct reader reader = {validation, build, profile->kinds};
    struct pk_merge_queue queue = {0};
    pk_error *error = NULL;
    for (size_t i = 0; !error && i < paths.count; i++)
        error = pk_queue_add_path(&queue, paths.items[i], 1);
    for (size_t i = 0; !error && i < queue.inputs.count; i++)
        error = read_file(&reader, &queue.inputs.items[i]);
    pk_queue_release(&queue);
    PK_TRY(error);
    unsigned threads = validation->read.threads;
    bool by_symbols = !build->instrumented.list.count && !build->probed.list.count;
    PK_TRY_ALLOC(pk_names_seal(&build->instrumented.names, threads) &&
                 pk_names_seal(&build->probed.names, threads) &&
                 (!by_symbols || (pk_names_seal(&build->defined.names, threads) &&
                                  pk_names_seal(&build->mentioned, threads))));
    return check_usable(&reader);
}

void pk_build_free(struct pk_build *build) {
    if (!build)
        return;
    pk_program_records_release(&build->instrumented);
    pk_program_records_release(&build->probed);
    pk_program_records_release(&build->defined);
    pk_names_release(&build->mentioned);
    for (size_t i = 0; i < build->maps.count; i++)
        pk_profile_free(build->maps.items[i]);
    PK_ARRAY_FREE(&build->maps);
    free(build);
}
