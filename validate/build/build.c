#include "validate/build/build.h"

#include "convert/merge/queue.h"
#include "formats/block/address_map.h"

struct reader {
    pk_validation *validation;
    struct pk_build *build;
    unsigned kinds; /* of the profile */
    const char *path;
};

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

static pk_error *note_instrumentation(const struct reader *reader,
                                      const struct pk_toolchain *toolchain) {
    struct pk_build *build = reader->build;
    unsigned flags = (unsigned)(toolchain->raw_version >> PK_FLAGS_SHIFT);
    if (!toolchain->is_instrumented)
        return NULL;
    /* A stripped program does not say how it counts, and at IR level there are several ways. */
    if (toolchain->raw_version)
        PK_TRY(compare_layouts(reader, flags));
    else if (reader->validation->profile->counters.flags & PK_IR_LEVEL)
        build->has_other_layout = true;
    build->is_ir |= (flags & PK_IR_LEVEL) != 0;
    build->is_front_end |=
        !(flags & PK_IR_LEVEL) && (toolchain->raw_version || !toolchain->is_linked);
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
    if ((reader->kinds & PK_SAMPLES) || !pk_object_find_role(object, PK_SECTION_ADDRESS_MAP, NULL))
        return NULL;
    pk_profile *map;
    PK_TRY(pk_profile_new(PK_BLOCKS, &map));
    PK_TRY(keep_map(reader->build, map));
    map->meta.origin = reader->path;
    PK_TRY(pk_address_map_read_object(object, NULL, map));
    PK_TRY_ALLOC(pk_names_index_guids(&map->names, reader->validation->read.threads));
    return NULL;
}

static pk_error *read_object(struct pk_object *object, void *arg) {
    const struct reader *reader = arg;
    struct pk_code *code = &reader->build->code;
    pk_error *error = pk_code_add_object(code, object, reader->kinds);
    if (error && pk_error_details(error)->id)
        return pk_add_fault_finding(&(struct pk_subject){reader->validation, reader->path}, error);
    PK_TRY(error);
    PK_TRY(note_instrumentation(reader, &code->toolchains.items[code->toolchains.count - 1]));
    return read_map(reader, object);
}

/* The first profile gives up its table of names, which is quicker than a copy. */
static pk_error *take_records(const struct reader *reader, pk_profile *profile) {
    struct pk_program_records *into = &reader->build->code.instrumented;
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
        PK_TRY(pk_program_records_push(into, name, record->data.hash, record->data.counter_count));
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
        profile->samples.flags & PK_SAMPLE_PROBES ? &build->code.probed : &build->code.defined;
    for (size_t id = 0; id < profile->samples.records.count; id++)
        PK_EACH_SAMPLE_NODE (node, profile->samples.records.items[id].nodes)
            PK_TRY(pk_program_records_push(
                into, pk_names_add_from(&into->names, &profile->names, node->name), node->checksum,
                0));
    return NULL;
}

static pk_error *read_profile(const struct reader *reader, const struct pk_source *source) {
    struct pk_read_options defaults = {0};
    struct pk_reading reading = pk_reading_of(source, &defaults);
    pk_profile *profile;
    PK_TRY(pk_read_without_guids(&reading, &profile));
    if (!pk_names_index_guids(&profile->names, reader->validation->read.threads)) {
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
    bool is_code = pk_holds_objects(source.bytes);
    if (!is_code && input->found)
        return pk_source_finish(&source, NULL);
    reader->path = pk_validation_text(validation, "%s", input->path);
    if (!PK_ARRAY_PUSH(&validation->paths, reader->path))
        error = pk_error_no_memory();
    else if (is_code)
        error = pk_each_object(&source, read_object, reader);
    else
        error =
            pk_error_suggest(read_profile(reader, &source), PK_REMEDY_CHOOSE_BUILD,
                             "give objects, archives, a program, or a profile of the new build");
    return pk_source_finish(&source, error);
}

static pk_error *refuse(const struct reader *reader, const char *fault, enum pk_remedy remedy,
                        const char *advice) {
    pk_error *error = pk_error_new(PK_ERROR_NEEDS_INPUT, "the build %s", fault);
    return pk_error_suggest(pk_error_in_file(error, reader->validation->options.against.items[0]),
                            remedy, advice);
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
                      PK_REMEDY_GIVE_GRAPH, "give objects or a program, or add the graphs");
    if (is_blocks)
        return refuse(reader, "has no address map", PK_REMEDY_NONE,
                      "build with -fbasic-block-address-map");
    return refuse(reader, "has no functions", PK_REMEDY_CHOOSE_BUILD,
                  "give objects, or a program that is not stripped");
}

pk_error *pk_build_read(pk_validation *validation) {
    const pk_profile *profile = validation->profile;
    if ((profile->kinds & PK_HEAP) && !profile->counters.records.count)
        return pk_error_suggest(
            pk_error_in_file(
                pk_error_new(PK_ERROR_IMPOSSIBLE, "heap data is not compared with a build"),
                pk_profile_origin(profile)),
            PK_REMEDY_CHOOSE_BUILD, "leave out the build");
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
    PK_TRY_ALLOC(pk_code_index_guids(&build->code, validation->read.threads));
    return check_usable(&reader);
}

void pk_build_free(struct pk_build *build) {
    if (!build)
        return;
    pk_code_release(&build->code);
    for (size_t i = 0; i < build->maps.count; i++)
        pk_profile_free(build->maps.items[i]);
    PK_ARRAY_FREE(&build->maps);
    free(build);
}
