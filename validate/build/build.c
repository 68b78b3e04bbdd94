#include "validate/build/build.h"

#include "formats/block/address_map.h"
#include "formats/graph/file.h"
#include "model/names/canonical.h"

struct reader {
    pk_validation *validation;
    struct pk_build *build;
    unsigned kinds; /* of the profile */
    const char *path;
};

/* The option that makes counters single bytes, which also leaves selects out of the hash. */
static const char *coverage_option(unsigned flags) {
    return flags & PK_FUNCTION_ENTRY_ONLY ? "-pgo-function-entry-coverage" : "-pgo-block-coverage";
}

static pk_error *compare_layouts(const struct reader *reader, unsigned flags) {
    enum { COVERAGE = PK_BYTE_COVERAGE | PK_FUNCTION_ENTRY_ONLY };
    unsigned trained = reader->validation->profile->counters.flags;
    reader->build->has_other_layout |= ((flags ^ trained) & (PK_LOOP_ENTRIES | COVERAGE)) != 0;
    if (!(flags & trained & PK_IR_LEVEL) || !((flags ^ trained) & COVERAGE))
        return NULL;
    return pk_error_advise(pk_error_new(PK_ERROR_INCOMPATIBLE,
                                        "only the %s is made with %s, which changes the hashes",
                                        flags & COVERAGE ? "build" : "profile",
                                        coverage_option(flags & COVERAGE ? flags : trained)),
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

static pk_error *read_map(struct pk_object *object, void *arg) {
    const struct reader *reader = arg;
    if (!pk_object_find_role(object, PK_SECTION_ADDRESS_MAP, NULL))
        return NULL;
    pk_profile *map;
    PK_TRY(pk_profile_new(PK_BLOCKS, &map));
    PK_TRY(keep_map(reader->build, map));
    map->meta.origin = reader->path;
    PK_TRY(pk_address_map_read_object(object, NULL, map));
    PK_TRY_ALLOC(pk_names_index_guids(&map->names, reader->validation->read.threads));
    return NULL;
}

static pk_error *add_record(struct pk_program_records *into, pk_name_id name, uint64_t hash,
                            uint32_t counter_count, const uint32_t *site_counts) {
    PK_TRY(pk_program_records_push(into, name, hash, counter_count));
    for (unsigned kind = 0; kind < PK_VALUE_KIND_COUNT; kind++)
        into->list.items[into->list.count - 1].site_counts[kind] = (uint16_t)site_counts[kind];
    return NULL;
}

/* The first profile gives up its table of names, which is quicker than a copy. */
static pk_error *take_records(const struct reader *reader, pk_profile *profile) {
    struct pk_build *build = reader->build;
    const struct pk_counters *counters = &profile->counters;
    build->edge_order |= pk_counters_edge_order(profile);
    if (!counters->records.count)
        return NULL;
    *(counters->flags & PK_IR_LEVEL ? &build->is_ir : &build->is_front_end) = true;
    const struct pk_toolchain toolchain = {.raw_version = counters->producer.raw_version,
                                           .is_instrumented = true};
    PK_TRY_ALLOC(!toolchain.raw_version || PK_ARRAY_PUSH(&build->code.toolchains, toolchain));
    PK_TRY(compare_layouts(reader, counters->flags));
    struct pk_program_records *into = &build->code.instrumented;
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
        PK_TRY(add_record(into, name, record->data.hash, record->data.counter_count,
                          record->data.site_counts));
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

/* A graph file stands for the instrumented objects of a build. */
static pk_error *read_graphs(const struct reader *reader, struct pk_span bytes) {
    struct pk_build *build = reader->build;
    if (!(reader->kinds & PK_COUNTERS))
        return pk_error_new(PK_ERROR_INCOMPATIBLE, "a graph file says nothing about a %s profile",
                            pk_kinds_name(reader->kinds));
    PK_TRY_ALLOC(build->graphs || (build->graphs = pk_allocate_zeroed(1, sizeof *build->graphs)));
    struct pk_graphs *graphs = build->graphs;
    size_t known = graphs->list.count;
    PK_TRY(pk_graph_file_parse(graphs, bytes));
    struct pk_program_records *into = &build->code.instrumented;
    for (size_t i = known; i < graphs->list.count; i++) {
        const struct pk_graph *graph = &graphs->list.items[i];
        PK_TRY(add_record(into, pk_names_add_from(&into->names, &graphs->names, graph->name),
                          graph->hash, graph->counter_count + graph->select_count,
                          graph->site_counts));
    }
    struct pk_toolchain toolchain = {.raw_version = (uint64_t)graphs->flags << PK_FLAGS_SHIFT |
                                                    graphs->raw_version,
                                     .is_instrumented = true};
    pk_find_compiler(pk_span_of(graphs->compiler ? graphs->compiler : ""), &toolchain);
    PK_TRY_ALLOC(PK_ARRAY_PUSH(&build->code.toolchains, toolchain));
    return note_instrumentation(reader, &toolchain);
}

static const char *reason_for(const pk_validation *validation,
                              const struct pk_inventory_file *file) {
    if (file->state != PK_CODE_UNREAD)
        return file->listed->passed_over;
    const struct pk_error_details *fault = pk_error_details(file->fault);
    bool is_member = fault->file && strcmp(fault->file, file->listed->path) != 0;
    return pk_validation_text(validation, "%s%s%s%s%s", is_member ? fault->file : "",
                              is_member ? ": " : "", fault->cause, fault->advice ? "; " : "",
                              fault->advice ? fault->advice : "");
}

/* In a directory only code counts: a profile there is more likely the old one than the new. */
static pk_error *take_file(struct reader *reader, struct pk_inventory_file *file) {
    pk_validation *validation = reader->validation;
    struct pk_build *build = reader->build;
    if (!file->state && !file->listed->is_named)
        return NULL;
    reader->path = file->listed->path;
    bool is_graph_file = !file->state && pk_is_graph_file(file->source.bytes);
    struct pk_build_file entry = {reader->path,
                                  file->state     ? file->format
                                  : is_graph_file ? "graph file"
                                                  : "profile",
                                  reason_for(validation, file)};
    entry.use = file->state == PK_CODE_UNREAD ? PK_BUILD_FILE_UNREAD
                : entry.reason                ? PK_BUILD_FILE_PASSED_OVER
                                              : PK_BUILD_FILE_READ;
    PK_TRY_ALLOC(PK_ARRAY_PUSH(&validation->paths, reader->path) &&
                 PK_ARRAY_PUSH(&build->listing, entry));
    if (file->fault && !build->unread && !file->listed->passed_over)
        build->unread = pk_validation_text(validation, "%s was not read", reader->path);
    if (file->is_stripped && !build->stripped)
        build->stripped = pk_validation_text(validation, "%s is stripped", reader->path);
    if (file->state == PK_CODE_READ && file->fault) {
        pk_error *fault = file->fault;
        file->fault = NULL;
        PK_TRY(pk_add_fault_finding(&(struct pk_subject){validation, reader->path}, fault));
    }
    pk_error *error = NULL;
    if (is_graph_file)
        error = read_graphs(reader, file->source.bytes);
    else if (!file->state)
        error = pk_error_suggest(
            read_profile(reader, &file->source), PK_REMEDY_CHOOSE_BUILD,
            "give objects, archives, a program, a graph file, or a profile of the new build");
    else if (file->source.bytes.size && !(reader->kinds & PK_SAMPLES))
        error = pk_each_object(&file->source, read_map, reader);
    /* The check of coverage mappings reads the code again. */
    return file->state ? pk_source_verdict(&file->source, error)
                       : pk_source_finish(&file->source, error);
}

static pk_error *list_without_symbol(const pk_profile *profile, const struct pk_code *code,
                                     struct pk_wanted *wanted) {
    size_t counted = profile->counters.records.count;
    for (size_t id = 0; id < counted + profile->samples.records.count; id++) {
        pk_name_id name = id < counted ? profile->counters.records.items[id].name
                                       : profile->samples.records.items[id - counted].nodes->name;
        /* Debug information does not spell a static function as counters do. */
        if (pk_names_find_guid(&code->defined.names, pk_name_guid(&profile->names, name)) ==
                PK_NONE &&
            (id >= counted || !pk_name_split(pk_name_text(&profile->names, name)).separator))
            PK_TRY(pk_wanted_add(wanted, &profile->names, name));
    }
    PK_TRY_ALLOC(pk_names_index_guids(&wanted->names, 1));
    return NULL;
}

static pk_error *look_for_inlined(const struct reader *reader) {
    struct pk_build *build = reader->build;
    unsigned threads = reader->validation->read.threads;
    if (pk_code_hash_count(&build->code))
        return NULL;
    PK_TRY_ALLOC(pk_names_index_guids(&build->code.defined.names, threads));
    struct pk_wanted wanted = {0};
    pk_error *error = list_without_symbol(reader->validation->profile, &build->code, &wanted);
    if (!error && wanted.names.entries.count)
        error = pk_inventory_find_described(&build->inventory, &wanted, threads, &build->code);
    pk_names_release(&wanted.names);
    return error;
}

static pk_error *read_code(const struct reader *reader) {
    struct pk_build *build = reader->build;
    unsigned threads = reader->validation->read.threads;
    /* Old copies show only once all is read. Reading again leaves no trace of them. */
    for (int pass = 0; pass < 2; pass++) {
        pk_inventory_release(&build->inventory);
        pk_code_release(&build->code);
        PK_TRY(pk_inventory_read(&build->inventory, &build->files, reader->kinds, threads,
                                 &build->code));
        PK_TRY_ALLOC(pk_names_index_guids(&build->code.instrumented.names, threads));
        if (!pass)
            PK_TRY(pk_find_old_copies(&build->files, &build->inventory, &build->code,
                                      reader->validation->profile, &build->old_copies));
        if (!build->old_copies.found)
            break;
    }
    for (size_t i = 0; i < build->code.toolchains.count; i++)
        PK_TRY(pk_error_in_file(note_instrumentation(reader, &build->code.toolchains.items[i]),
                                reader->validation->options.against.items[0]));
    return NULL;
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
    for (size_t i = 0; i < build->inventory.files.count; i++) {
        struct pk_inventory_file *file = &build->inventory.files.items[i];
        pk_error *fault = file->fault;
        if (file->state == PK_CODE_UNREAD) {
            file->fault = NULL;
            return fault;
        }
    }
    if (build->maps.count)
        return refuse(reader, "has only entry counts to compare, and the profile has none",
                      PK_REMEDY_GIVE_GRAPH, "give objects or a program, or add the graphs");
    if (is_blocks)
        return refuse(reader, "has no address map", PK_REMEDY_NONE,
                      "build with -fbasic-block-address-map");
    if (build->stripped)
        return refuse(reader, "is stripped, so it cannot tell which functions it has",
                      PK_REMEDY_CHOOSE_BUILD,
                      "give its objects, or the program from before it was stripped");
    return refuse(reader,
                  build->listing.count ? "has no functions, or only those of compiler probes"
                                       : "has no functions",
                  PK_REMEDY_CHOOSE_BUILD, "build it first, and give its objects or its program");
}

pk_error *pk_build_explain_unreadable(const pk_validation *validation) {
    struct pk_build *build = calloc(1, sizeof *build);
    PK_TRY_ALLOC(build);
    pk_error *error = pk_build_files_list(&build->files, validation->options.against);
    if (!error)
        error = pk_inventory_read(&build->inventory, &build->files, PK_COUNTERS,
                                  validation->read.threads, &build->code);
    /* The verdict on the profile matters more than a build that cannot be read either. */
    if (error && pk_error_code_of(error) != PK_ERROR_NO_MEMORY) {
        pk_error_free(error);
        error = NULL;
    }
    for (size_t i = 0; !error && i < build->inventory.files.count; i++) {
        struct pk_inventory_file *file = &build->inventory.files.items[i];
        if (!file->fault || pk_error_details(file->fault)->fault != PK_FAULT_MIXED_RAW_LAYOUT)
            continue;
        error = pk_add_fault_finding(
            &(struct pk_subject){validation,
                                 pk_validation_text(validation, "%s", file->listed->path)},
            file->fault);
        file->fault = NULL;
    }
    pk_build_free(build);
    return error;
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
    struct reader reader = {validation, build, profile->kinds};
    PK_TRY(pk_build_files_list(&build->files, validation->options.against));
    PK_TRY(read_code(&reader));
    PK_TRY(look_for_inlined(&reader));
    for (size_t i = 0; i < build->inventory.files.count; i++)
        PK_TRY(take_file(&reader, &build->inventory.files.items[i]));
    validation->result.build_files = build->listing.items;
    validation->result.build_file_count = build->listing.count;
    PK_TRY_ALLOC(pk_code_index_guids(&build->code, validation->read.threads));
    return check_usable(&reader);
}

void pk_build_free(struct pk_build *build) {
    if (!build)
        return;
    pk_code_release(&build->code);
    pk_graphs_free(build->graphs);
    pk_inventory_release(&build->inventory);
    pk_build_files_release(&build->files);
    PK_ARRAY_FREE(&build->listing);
    PK_ARRAY_FREE(&build->old_copies.outdated);
    for (size_t i = 0; i < build->maps.count; i++)
        pk_profile_free(build->maps.items[i]);
    PK_ARRAY_FREE(&build->maps);
    free(build);
}
