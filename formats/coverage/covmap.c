#include "formats/coverage/covmap.h"

#include "formats/coverage/paths.h"
#include "formats/coverage/regions.h"
#include "model/names/canonical.h"
#include "support/map.h"

#include <inttypes.h>

/* Versions are stored one lower than LLVM names them. LLVM 11 brought version 4. */
enum { OLDEST_VERSION = 4, FIRST_WITH_DIRECTORY = 6, NEWEST_VERSION = 7, ALIGNMENT = 8 };

/* It knows the units and names of this object only. */
struct reader {
    struct pk_covmap *covmap;
    struct pk_object *object;
    const char *compilation_directory;
    struct pk_id_index units;
    size_t first_name;
    uint32_t *function_of_name; /* from `first_name` on; 0 if it has none, else one more */
    struct pk_sink inflated;
};

static void skip_padding(struct pk_cursor *in) {
    pk_take_bytes(in, PK_MIN(pk_padding_to_8(pk_cursor_offset(in)), pk_cursor_left(in)));
}

/* Linkers may put zeros between the contributions of objects. Neither a header nor a function
 * starts with eight. False at the end. */
static bool has_next(struct pk_cursor *in) {
    static const char zeros[ALIGNMENT];
    while (pk_cursor_left(in) && memcmp(in->at, zeros, PK_MIN(ALIGNMENT, pk_cursor_left(in))) == 0)
        pk_take_bytes(in, PK_MIN(ALIGNMENT, pk_cursor_left(in)));
    return pk_cursor_left(in);
}

static uint32_t find_unit(const struct reader *reader, uint64_t digest) {
    const struct pk_translation_unit *units = reader->covmap->units.items;
    return pk_map_find(&reader->units, units, sizeof *units, digest);
}

static pk_error *take_file_names(struct reader *reader, struct pk_cursor *in, uint64_t count,
                                 bool has_directory, struct pk_translation_unit *unit) {
    struct pk_arena *arena = &reader->covmap->arena;
    unit->file_count = (uint32_t)pk_cursor_admit(in, count, 1);
    PK_TRY(pk_expansion_add(reader->object->expansion, unit->file_count * sizeof *unit->files, 0));
    struct pk_span *files = pk_arena_allocate(arena, unit->file_count, sizeof *files);
    PK_TRY_ALLOC(unit->files = files);
    struct pk_span directory = {0};
    for (uint32_t i = 0; i < unit->file_count; i++) {
        struct pk_span name = pk_take_bytes(in, pk_take_uleb(in));
        PK_TRY(pk_expansion_add(reader->object->expansion, directory.size, 0));
        files[i] = has_directory && i ? pk_resolve_source_path(arena, directory, name)
                                      : (struct pk_span){pk_arena_string(arena, name), name.size};
        PK_TRY_ALLOC(files[i].data);
        if (has_directory && !i)
            directory =
                reader->compilation_directory ? pk_span_of(reader->compilation_directory) : name;
    }
    return pk_cursor_check(in, "the names of the source files");
}

static pk_error *take_file_list(struct reader *reader, struct pk_cursor in, unsigned version) {
    struct pk_covmap *covmap = reader->covmap;
    struct pk_translation_unit unit = {pk_md5_low(pk_cursor_rest(&in))};
    if (find_unit(reader, unit.digest) != PK_NONE)
        return NULL;
    uint64_t count = pk_take_uleb(&in), plain_size = pk_take_uleb(&in);
    struct pk_span packed = pk_take_bytes(&in, pk_take_uleb(&in));
    PK_TRY(pk_cursor_check(&in, "a list of source files"));
    if (packed.size) {
        uint64_t offset = pk_cursor_offset(&in) - packed.size;
        reader->inflated.used = 0;
        PK_TRY(pk_expansion_add(reader->object->expansion, plain_size, offset));
        PK_TRY(pk_zlib_inflate(packed, plain_size, offset, &reader->inflated));
        in = pk_section_cursor(reader->object, pk_sink_bytes(&reader->inflated));
    }
    PK_TRY(take_file_names(reader, &in, count, version >= FIRST_WITH_DIRECTORY, &unit));
    PK_TRY_ALLOC(PK_ARRAY_PUSH(&covmap->units, unit) &&
                 pk_index_add(&reader->units, unit.digest, covmap->units.count - 1));
    return NULL;
}

static pk_error *read_units(struct reader *reader, struct pk_span bytes) {
    for (struct pk_cursor in = pk_section_cursor(reader->object, bytes); has_next(&in);
         skip_padding(&in)) {
        pk_take_u32(&in);
        uint32_t list_size = pk_take_u32(&in);
        pk_take_u32(&in);
        uint64_t version = (uint64_t)pk_take_u32(&in) + 1;
        PK_TRY(pk_cursor_check(&in, "the header of a coverage mapping"));
        if (version < OLDEST_VERSION || version > NEWEST_VERSION)
            return pk_error_new(PK_ERROR_VERSION,
                                "its coverage mapping has version %" PRIu64
                                "; versions %d to %d are read, as LLVM 11 and later write them",
                                version, OLDEST_VERSION, NEWEST_VERSION);
        struct pk_cursor list = pk_take_section(&in, list_size);
        PK_TRY(pk_cursor_check(&in, "a list of source files"));
        PK_TRY(take_file_list(reader, list, (unsigned)version));
    }
    return NULL;
}

static pk_error *read_names(struct reader *reader, struct pk_span bytes, unsigned threads) {
    struct pk_covmap *covmap = reader->covmap;
    struct pk_cursor in = pk_section_cursor(reader->object, bytes);
    PK_TRY(pk_object_admit_name_chunks(reader->object, in));
    PK_TRY_ALLOC(covmap->used_buffers < covmap->name_buffers.count ||
                 PK_ARRAY_PUSH(&covmap->name_buffers, (struct pk_sink){0}));
    struct pk_sink *buffer = &covmap->name_buffers.items[covmap->used_buffers++];
    buffer->used = 0;
    PK_TRY(pk_name_list_read(&covmap->names, in, 0, threads, buffer));
    PK_TRY_ALLOC(pk_name_list_index(&covmap->names));
    return NULL;
}

static bool is_unused_copy(const struct pk_function_mapping *function) {
    return !function->hash && pk_regions_are_stub(function->encoded);
}

/* Every translation unit that sees an inline function may describe it. A compiled copy is worth
 * more than an unused one. */
static pk_error *add_function(struct reader *reader, struct pk_function_mapping function) {
    struct pk_covmap *covmap = reader->covmap;
    uint32_t *slot = &reader->function_of_name[function.name - reader->first_name];
    if (!*slot) {
        PK_TRY_ALLOC(PK_ARRAY_PUSH(&covmap->functions, function));
        *slot = (uint32_t)covmap->functions.count;
    }
    struct pk_function_mapping *known = &covmap->functions.items[*slot - 1];
    function.has_unused_copy = known->has_unused_copy || is_unused_copy(&function);
    if (is_unused_copy(known) && !is_unused_copy(&function))
        *known = function;
    known->has_unused_copy = function.has_unused_copy;
    return NULL;
}

/* A linker keeps one mapping for each name, but all the names. An unused copy leaves a name too. */
static void mark_repeated_statics(const struct reader *reader) {
    struct pk_covmap *covmap = reader->covmap;
    for (size_t id = reader->first_name; reader->function_of_name && id < covmap->names.count;
         id++) {
        const struct pk_name *name = &covmap->names.items[id];
        struct pk_span text = {name->text, name->length};
        if (pk_span_starts_with(text, "_Z") || !pk_name_split(text).separator)
            continue;
        uint32_t first = pk_name_list_find(&covmap->names, name->guid);
        uint32_t slot = first == id ? 0 : reader->function_of_name[first - reader->first_name];
        if (slot && !covmap->functions.items[slot - 1].has_unused_copy)
            covmap->functions.items[slot - 1].is_compiled_again = true;
    }
}

static pk_error *read_functions(struct reader *reader, struct pk_span bytes) {
    PK_TRY_ALLOC(bytes.data = pk_arena_copy(&reader->covmap->arena, bytes.data, bytes.size, 1));
    if (!reader->function_of_name)
        PK_TRY_ALLOC(reader->function_of_name = pk_allocate_zeroed(
                         reader->covmap->names.count - reader->first_name, sizeof(uint32_t)));
    for (struct pk_cursor in = pk_section_cursor(reader->object, bytes); has_next(&in);
         skip_padding(&in)) {
        uint32_t name = pk_name_list_find(&reader->covmap->names, pk_take_u64(&in));
        uint32_t size = pk_take_u32(&in);
        struct pk_function_mapping function = {name, .hash = pk_take_u64(&in)};
        function.unit = find_unit(reader, pk_take_u64(&in));
        function.encoded = pk_take_bytes(&in, size);
        PK_TRY(pk_cursor_check(&in, "the coverage mapping of a function"));
        if (name == PK_NONE || function.unit == PK_NONE)
            return pk_error_new(PK_ERROR_MALFORMED,
                                "the coverage mapping has a function whose %s is missing",
                                name == PK_NONE ? "name" : "list of source files");
        PK_TRY(add_function(reader, function));
    }
    return NULL;
}

static pk_error *read_sections(struct reader *reader, unsigned threads) {
    static const enum pk_section_role roles[] = {PK_SECTION_COVERAGE_MAP, PK_SECTION_NAMES,
                                                 PK_SECTION_CORRELATED_NAMES,
                                                 PK_SECTION_COVERAGE_FUNCTIONS};
    for (size_t i = 0; i < PK_COUNT_OF(roles); i++)
        PK_EACH_SECTION (section, reader->object, roles[i]) {
            struct pk_span bytes;
            PK_TRY(pk_object_section_bytes(reader->object, section, &bytes));
            if (roles[i] == PK_SECTION_COVERAGE_MAP)
                PK_TRY(read_units(reader, bytes));
            else if (roles[i] == PK_SECTION_COVERAGE_FUNCTIONS)
                PK_TRY(read_functions(reader, bytes));
            else
                PK_TRY(read_names(reader, bytes, threads));
        }
    return NULL;
}

pk_error *pk_covmap_add_object(struct pk_covmap *covmap, struct pk_object *object,
                               const char *compilation_directory, unsigned threads) {
    if (!pk_object_find_role(object, PK_SECTION_COVERAGE_MAP, NULL))
        return NULL;
    if (object->type == PK_OBJECT_LINKED) {
        covmap->is_linked = true;
        covmap->build_id = (struct pk_span){pk_arena_string(&covmap->arena, object->build_id),
                                            object->build_id.size};
        PK_TRY_ALLOC(covmap->build_id.data);
    }
    struct reader reader = {covmap, object, compilation_directory,
                            .first_name = covmap->names.count};
    pk_error *error = read_sections(&reader, threads);
    if (!error && object->type == PK_OBJECT_LINKED)
        mark_repeated_statics(&reader);
    pk_index_release(&reader.units);
    pk_name_list_forget(&covmap->names);
    free(reader.function_of_name);
    pk_sink_release(&reader.inflated);
    return error;
}

void pk_covmap_clear(struct pk_covmap *covmap) {
    covmap->units.count = covmap->functions.count = covmap->names.count = covmap->used_buffers = 0;
    pk_name_list_forget(&covmap->names);
    covmap->build_id = (struct pk_span){0};
    covmap->is_linked = false;
    pk_arena_release(&covmap->arena);
}

void pk_covmap_release(struct pk_covmap *covmap) {
    for (size_t i = 0; i < covmap->name_buffers.count; i++)
        pk_sink_release(&covmap->name_buffers.items[i]);
    free(covmap->name_buffers.items);
    free(covmap->units.items);
    free(covmap->functions.items);
    pk_name_list_release(&covmap->names);
    pk_arena_release(&covmap->arena);
}
