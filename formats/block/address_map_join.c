/* Joining the rows of a block dump with the address map of the same build. */
#include "formats/block/address_map.h"

#include "model/blocks/pairs.h"

#include <stdio.h>

static const char same_build[] = "the dump is of another build; make both in one run of llc, or "
                                 "convert the binary to csv to make the dump";

static bool ascend_as_text(uint32_t before, uint32_t after) {
    char texts[2][sizeof "4294967295"];
    snprintf(texts[0], sizeof texts[0], "%u", before);
    snprintf(texts[1], sizeof texts[1], "%u", after);
    return strcmp(texts[0], texts[1]) < 0;
}

/* Builds often share their ids and differ in layout. A dump lists blocks in the order of the code,
 * unless somebody sorted it. */
static bool has_other_layout(const struct pk_block_function *rows,
                             const struct pk_block_function *map) {
    if (memcmp(rows->ids, map->ids, rows->block_count * sizeof *rows->ids) == 0)
        return false;
    bool by_number = true, by_text = true;
    for (size_t i = 1; i < rows->block_count; i++) {
        by_number = by_number && rows->ids[i - 1] < rows->ids[i];
        by_text = by_text && ascend_as_text(rows->ids[i - 1], rows->ids[i]);
    }
    return !by_number && !by_text;
}

static pk_error *check_build(const struct pk_block_function *rows,
                             const struct pk_block_function *map, bool same_ids,
                             const char *binary) {
    if (!same_ids)
        return pk_error_new(PK_ERROR_INCOMPATIBLE,
                            "the ids of its %u rows are not those of its %u blocks in %s",
                            rows->block_count, map->block_count, binary);
    if (has_other_layout(rows, map))
        return pk_error_new(
            PK_ERROR_INCOMPATIBLE,
            "its rows are neither sorted by id nor in the order of its blocks in %s", binary);
    return NULL;
}

static pk_error *join_function(pk_profile *dump, struct pk_block_function *rows,
                               const struct pk_block_function *map,
                               struct pk_block_finder *finder) {
    struct pk_block_function copy = *map;
    PK_TRY_ALLOC(pk_block_function_copy(&dump->arena, &copy));
    PK_TRY_ALLOC(pk_block_finder_fill(finder, rows));
    size_t count = map->block_count;
    copy.counts = rows->counts ? pk_arena_allocate(&dump->arena, count, sizeof(uint64_t)) : NULL;
    copy.frequencies =
        rows->frequencies ? pk_arena_allocate(&dump->arena, count, sizeof(double)) : NULL;
    PK_TRY_ALLOC(!copy.counts == !rows->counts && !copy.frequencies == !rows->frequencies);
    /* The map's order is that of the code, even if the rows were sorted. */
    for (size_t i = 0; i < count; i++) {
        uint32_t row = pk_block_finder_find(finder, map->ids[i]);
        if (copy.counts)
            copy.counts[i] = rows->counts[row];
        else if (copy.frequencies)
            copy.frequencies[i] = rows->frequencies[row];
    }
    copy.scale = rows->scale;
    if (rows->entry_count != PK_UNKNOWN)
        copy.entry_count = rows->entry_count;
    *rows = copy;
    return NULL;
}

static pk_error *join_functions(pk_profile *dump, const pk_profile *map,
                                const struct pk_block_partner *partners, size_t *absent) {
    struct pk_block_finder finder = {0};
    pk_error *error = NULL;
    for (size_t i = 0; !error && i < dump->blocks.records.count; i++) {
        struct pk_block_record *record = &dump->blocks.records.items[i];
        if (partners[i].record == PK_NONE) {
            ++*absent;
            continue;
        }
        const struct pk_block_function *mapped =
            &map->blocks.records.items[partners[i].record].data;
        error = check_build(&record->data, mapped, partners[i].same_ids, pk_profile_origin(map));
        if (error)
            pk_error_in_function(pk_error_advise(error, same_build),
                                 pk_name_text(&dump->names, record->name));
        else
            error = join_function(dump, &record->data, mapped, &finder);
    }
    pk_block_finder_release(&finder);
    return error;
}

static pk_error *read_map(const struct pk_read_options *options, pk_profile *map) {
    struct pk_source source = {0};
    PK_TRY(pk_profile_note_origin(map, &(struct pk_meta){.origin = options->binary}));
    PK_TRY(pk_source_open(&source, options->binary));
    struct pk_reading reading = pk_reading_of(&source, options);
    PK_TRY(pk_source_finish(&source, pk_address_map_read(&reading, map)));
    return pk_profile_index_guids(map, 1);
}

pk_error *pk_address_map_join(pk_profile *dump, const struct pk_read_options *options) {
    for (size_t i = 0; i < dump->blocks.records.count; i++) {
        enum pk_block_ids ids = dump->blocks.records.items[i].data.id_space;
        if (ids != PK_IDS_MACHINE)
            return pk_error_suggest(
                pk_error_new(PK_ERROR_IMPOSSIBLE,
                             "only machine blocks have addresses, and these are %s blocks",
                             pk_block_ids_name(ids)),
                PK_REMEDY_GIVE_BINARY, "leave out the binary");
    }
    pk_profile *map;
    PK_TRY(pk_profile_new(0, &map));
    struct pk_block_partner *partners = NULL;
    size_t absent = 0, count = dump->blocks.records.count;
    pk_error *error = read_map(options, map);
    if (!error)
        error = pk_blocks_pair(dump, map, NULL, &partners);
    if (!error)
        error = join_functions(dump, map, partners, &absent);
    free(partners);
    pk_profile_free(map);
    PK_TRY(error);
    if (absent == count)
        return pk_error_advise(
            pk_error_new(PK_ERROR_INCOMPATIBLE, "none of its functions is in %s", options->binary),
            same_build);
    if (absent)
        pk_diagnose(
            &options->listener, PK_WARN(PK_FAULT_FUNCTION_NOT_IN_BINARY, .file = options->binary),
            "%zu of the dump's %zu functions are not in it and get no addresses; the linker "
            "may have dropped or folded them",
            absent, count);
    return NULL;
}
