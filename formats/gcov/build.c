#include "formats/gcov/build.h"

#include "formats/gcov/gcov.h"
#include "formats/gcov/notes.h"
#include "formats/graph/file.h"
#include "formats/graph/ir_dump.h"
#include "model/gcov/keys.h"
#include "object/build_files.h"
#include "object/elf/gcov_units.h"
#include "support/os/tree.h"
#include "support/os/walk.h"
#include "support/text/lines.h"

typedef PK_ARRAY(const char *) path_list;

struct builder {
    pk_profile *build;
    /* NULL if only names are wanted. Symbols then serve too, and graphs are not looked for. */
    pk_file_reader *read_profile;
    struct pk_arena arena;
    struct pk_id_index by_compilation;
    size_t indexed; /* units */
    /* Of the path that is being read: */
    path_list notes, data;
    const char *origin;
    size_t root_length;
    bool has_objects;
};

/* Public functions are known by their symbols alone. They get a unit that no file can have. */
static pk_error *add_symbols(struct builder *builder, struct pk_object *object) {
    pk_profile *build = builder->build;
    PK_TRY(pk_object_load_symbols(object));
    struct pk_gcov_unit unit = {{""}, .source = PK_GCOV_FROM_OBJECT};
    size_t count = 0;
    for (size_t i = 0; i < object->symbol_count; i++)
        count += object->symbols[i].kind == PK_SYMBOL_FUNCTION && object->symbols[i].section;
    PK_TRY_ALLOC(unit.records = pk_arena_zeroed(&build->arena, count, sizeof *unit.records));
    for (size_t i = 0; i < object->symbol_count; i++) {
        if (object->symbols[i].kind != PK_SYMBOL_FUNCTION || !object->symbols[i].section)
            continue;
        struct pk_span rest = pk_span_of(object->symbols[i].name), name = pk_split(&rest, '.');
        struct pk_gcov_record *record = &unit.records[unit.object.function_count++];
        record->data.ident = pk_gcov_public_ident(name);
        PK_TRY(pk_gcov_set_name(build, record, name));
    }
    PK_TRY_ALLOC(PK_ARRAY_PUSH(&build->gcov.units, unit));
    return NULL;
}

static pk_error *add_object(struct pk_object *object, void *arg) {
    struct builder *builder = arg;
    size_t found = 0;
    PK_TRY(pk_elf_add_gcov_units(object, builder->origin, builder->build, &found));
    builder->has_objects |= found > 0;
    return !found && !builder->read_profile ? add_symbols(builder, object) : NULL;
}

/* Objects are read at once. Other files wait, since they only fill in for objects. */
static pk_error *classify_file(struct builder *builder, const char *path, bool found) {
    struct pk_source source = {0};
    PK_TRY_ALLOC(builder->origin = pk_arena_string(&builder->build->arena, pk_span_of(path)));
    if (found && pk_is_gcda_path(path)) {
        PK_TRY_ALLOC(PK_ARRAY_PUSH(&builder->data, builder->origin));
        return NULL;
    }
    PK_TRY(pk_source_open(&source, path));
    pk_error *error = NULL;
    bool is_notes = pk_is_gcno(source.bytes);
    if (pk_holds_objects(source.bytes))
        error = pk_each_object(&source, add_object, builder);
    else if (!found && (pk_is_graph_file(source.bytes) || pk_is_ir_dump(source.bytes)))
        error = pk_error_advise(
            pk_error_new(PK_ERROR_INCOMPATIBLE,
                         "it holds LLVM's graphs, which say nothing of a build by gcc"),
            "give the directory of the objects, built with -fprofile-generate -ftest-coverage");
    else if ((is_notes || !found) &&
             !PK_ARRAY_PUSH(is_notes ? &builder->notes : &builder->data, builder->origin))
        error = pk_error_no_memory();
    return pk_source_finish(&source, error);
}

static pk_error *classify_directory(struct builder *builder, const char *path) {
    struct pk_build_files files = {0};
    pk_error *error = pk_build_files_list(&files, (struct pk_strings){&path, 1});
    for (size_t i = 0; !error && i < files.list.count; i++)
        if (!files.list.items[i].passed_over)
            error = classify_file(builder, files.list.items[i].path, true);
    pk_build_files_release(&files);
    return error;
}

/* gcc joins its working directory and the object's path as it was spelled, which is taken to be the
 * shortest way from one to the other. */
static pk_error *imply_path(struct builder *builder, const struct pk_gcno *gcno, const char *path,
                            const char **implied) {
    struct pk_arena *arena = &builder->arena;
    const char *directory = pk_arena_string(arena, gcno->directory);
    const char *real = NULL, *base = NULL;
    PK_TRY_ALLOC(directory);
    pk_error_free(pk_real_path(arena, path, &real));
    if (pk_path_status(directory).type == PK_DIRECTORY)
        pk_error_free(pk_real_path(arena, directory, &base));
    PK_TRY_ALLOC((real = pk_gcov_sibling_path(arena, real ? real : path, ".gcda")));
    const char *prefix = "";
    size_t shared = 0;
    if (base && real[0] == '/') {
        PK_TRY_ALLOC(base = pk_path_join(arena, base, ""));
        for (size_t i = 0; base[i] && base[i] == real[i]; i++)
            shared = base[i] == '/' ? i + 1 : shared;
        PK_TRY_ALLOC(prefix = pk_arena_format(arena, "%s/", directory));
        for (const char *at = base + shared; (at = strchr(at, '/')); at++)
            PK_TRY_ALLOC(prefix = pk_arena_format(arena, "%s../", prefix));
    }
    PK_TRY_ALLOC(*implied = pk_arena_format(&builder->build->arena, "%s%s", prefix, real + shared));
    return NULL;
}

static uint64_t key_of_compilation(uint32_t stamp, uint64_t ident, uint32_t lineno_checksum) {
    return pk_mix(stamp, ident << 32 | lineno_checksum);
}

/* Gives the .gcno to each unit that it fits. */
static pk_error *attach_notes(struct builder *builder, const struct pk_gcno *gcno, bool *attached) {
    struct pk_gcov *gcov = &builder->build->gcov;
    for (; builder->indexed < gcov->units.count; builder->indexed++) {
        const struct pk_gcov_unit *unit = &gcov->units.items[builder->indexed];
        PK_TRY_ALLOC(!unit->object.function_count ||
                     pk_index_add(&builder->by_compilation,
                                  key_of_compilation(unit->object.stamp, unit->records->data.ident,
                                                     unit->records->data.lineno_checksum),
                                  builder->indexed));
    }
    for (size_t i = 0; i < gcno->functions.count; i++) {
        const struct pk_gcno_function *function = &gcno->functions.items[i];
        PK_EACH_CANDIDATE (
            id, &builder->by_compilation,
            key_of_compilation(gcno->file.stamp, function->ident, function->lineno_checksum)) {
            struct pk_gcov_unit *unit = &gcov->units.items[id];
            pk_error *error =
                unit->records[0].graph ? NULL : pk_gcno_apply(gcno, NULL, builder->build, unit);
            if (error && pk_error_code_of(error) == PK_ERROR_NO_MEMORY)
                return error;
            *attached |= !error;
            pk_error_free(error);
        }
    }
    return NULL;
}

static pk_error *add_unit_of_notes(struct builder *builder, const struct pk_gcno *gcno,
                                   const char *path) {
    pk_profile *build = builder->build;
    size_t count = gcno->functions.count;
    struct pk_gcov_unit unit = {
        {NULL, gcno->file.version, gcno->file.stamp, .function_count = count},
        gcno->file.release,
        pk_arena_zeroed(&build->arena, count, sizeof *unit.records),
        path,
        .source = PK_GCOV_FROM_NOTES};
    PK_TRY_ALLOC(unit.records);
    PK_TRY(imply_path(builder, gcno, path, &unit.object.path));
    if (!count || pk_gcov_find(&build->gcov, unit.object.path))
        return NULL;
    for (size_t i = 0; i < count; i++) {
        const struct pk_gcno_function *function = &gcno->functions.items[i];
        unit.records[i].data = (struct pk_gcov_function){
            (uint32_t)function->ident, function->lineno_checksum, function->cfg_checksum,
            1 << PK_GCOV_ARCS,
            .counters[PK_GCOV_ARCS].count = (uint32_t)pk_gcov_counted_arcs(&function->data)};
    }
    PK_TRY(pk_gcno_apply(gcno, path, build, &unit));
    return pk_gcov_adopt(build, &unit);
}

static pk_error *read_notes(struct builder *builder, const char *path) {
    struct pk_source source = {0};
    struct pk_gcno gcno = {0};
    struct pk_arena scratch = {0};
    bool attached = false;
    PK_TRY(pk_source_open(&source, path));
    pk_error *error = pk_gcno_parse(&gcno, source.bytes, &scratch);
    if (!error)
        error = attach_notes(builder, &gcno, &attached);
    if (!error && !attached)
        error = add_unit_of_notes(builder, &gcno, path);
    PK_MAP_FREE(&gcno.functions);
    pk_arena_release(&scratch);
    return pk_source_finish(&source, error);
}

/* Where there are .gcno files, a .gcda that fits none of them is from an earlier build. */
static pk_error *add_data(struct builder *builder, pk_profile *data) {
    if (data->kinds != PK_GCOV)
        return pk_error_advise(
            pk_error_new(PK_ERROR_INCOMPATIBLE, "its %s profile says nothing of a build by gcc",
                         pk_kinds_name(data->kinds)),
            "give objects or programs built with -fprofile-generate, or .gcno or .gcda files");
    PK_TRY(pk_gcov_find_notes(data, &(struct pk_read_options){0}, false));
    PK_TRY(pk_gcov_settle(data));
    bool is_new = !builder->notes.count || data->gcov.is_solved;
    PK_EACH_GCOV_UNIT (unit, &data->gcov)
        is_new &= !pk_gcov_find(&builder->build->gcov, unit->object.path);
    pk_gcov_unsettle(data);
    return is_new ? pk_profile_merge(builder->build, data, &(struct pk_merge_step){.weight = 1})
                  : NULL;
}

static pk_error *read_data(struct builder *builder, const char *path) {
    if (!builder->read_profile)
        return builder->root_length ? NULL : pk_error_in_file(pk_not_an_object(), path);
    pk_profile *data = NULL;
    pk_error *error =
        builder->read_profile(path, builder->root_length, &(struct pk_read_options){0}, &data);
    if (!error)
        error = pk_error_in_file(add_data(builder, data), path);
    pk_profile_free(data);
    return error;
}

/* The object beside a .gcno knows its path and its value sites exactly. */
static pk_error *read_file(struct builder *builder, const char *path) {
    PK_TRY(classify_file(builder, path, false));
    const char *object = pk_gcov_sibling_path(&builder->arena, path, ".o");
    PK_TRY_ALLOC(object);
    return builder->notes.count && pk_path_status(object).type == PK_REGULAR_FILE
               ? classify_file(builder, object, true)
               : NULL;
}

/* The .gcda files among objects are a profile, and perhaps the very one that is in question. */
static pk_error *read_path(struct builder *builder, const char *path) {
    bool is_directory = pk_path_status(path).type == PK_DIRECTORY;
    builder->notes.count = builder->data.count = 0;
    builder->has_objects = false;
    builder->root_length = is_directory ? pk_root_length(path) : 0;
    PK_TRY(is_directory ? classify_directory(builder, path) : read_file(builder, path));
    for (size_t i = 0; !builder->has_objects && i < builder->data.count; i++)
        PK_TRY(read_data(builder, builder->data.items[i]));
    for (size_t i = 0; i < builder->notes.count; i++)
        PK_TRY(read_notes(builder, builder->notes.items[i]));
    return NULL;
}

pk_error *pk_gcov_read_build(struct pk_strings paths, pk_file_reader *read_profile,
                             pk_profile **out) {
    PK_TRY(pk_profile_new(PK_GCOV, out));
    struct builder builder = {*out, read_profile};
    pk_error *error = NULL;
    for (size_t i = 0; !error && i < paths.count; i++)
        error = read_path(&builder, paths.items[i]);
    if (!error && read_profile)
        error = pk_gcov_find_notes(*out, &(struct pk_read_options){0}, false);
    if (!error)
        error = pk_gcov_settle(*out);
    if (!error)
        error = pk_profile_index_guids(*out, 1);
    PK_ARRAY_FREE(&builder.notes);
    PK_ARRAY_FREE(&builder.data);
    pk_index_release(&builder.by_compilation);
    pk_arena_release(&builder.arena);
    return error;
}

static pk_error *name_from_binary(pk_profile *profile, const struct pk_read_options *options) {
    pk_profile *build = NULL;
    size_t nameless = 0;
    pk_error *error = pk_gcov_read_build((struct pk_strings){&options->binary, 1}, NULL, &build);
    if (!error)
        error = pk_gcov_borrow_names(profile, build, &nameless);
    pk_profile_free(build);
    if (!error && nameless)
        pk_diagnose(&options->listener,
                    PK_WARN(PK_FAULT_FUNCTION_NOT_IN_BINARY, .file = options->binary),
                    "it has no name for %zu functions of the profile; it may be stripped, or from "
                    "another build",
                    nameless);
    return error;
}

pk_error *pk_gcov_finish(pk_profile *profile, const struct pk_read_options *options) {
    PK_TRY(pk_gcov_find_notes(profile, options, false));
    if (options->binary)
        PK_TRY(name_from_binary(profile, options));
    return pk_gcov_settle(profile);
}
