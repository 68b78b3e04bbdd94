/* Joining the rows of a block dump with the address map of the same build. */
#include "formats/block/address_map.h"

#include "model/block_pairs.h"

static const char same_build[] = "the dump is of another build; make both in one run of llc, or "
                                 "make the dump from the binary with 'profkit convert --to csv'";

static pk_error *join_function(pk_profile *dump, struct pk_block_function *rows,
                               const struct pk_block_function *map,
                               struct pk_block_finder *finder) {
    struct pk_block_function copy = *map;
    PK_TRY_ALLOC(pk_block_function_copy(&dump->arena, &copy));
    PK_TRY_ALLOC(pk_block_finder_fill(finder, rows));
    /* The map's order is that of the code, even if the rows were sorted. */
    for (size_t i = 0; i < map->block_count; i++) {
        uint32_t row = pk_block_finder_find(finder, map->ids[i]);
        if (rows->counts && !copy.counts)
            PK_TRY_ALLOC(copy.counts =
                             pk_arena_allocate(&dump->arena, map->block_count, sizeof(uint64_t)));
        if (rows->frequencies && !copy.frequencies)
            PK_TRY_ALLOC(copy.frequencies =
                             pk_arena_allocate(&dump->arena, map->block_count, sizeof(double)));
        if (rows->counts)
            copy.counts[i] = rows->counts[row];
        else if (rows->frequencies)
            copy.frequencies[i] = rows->frequencies[row];
    }
    if (!rows->counts)
        copy.counts = NULL;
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
        if (partners[i].same_ids) {
            error = join_function(dump, &record->data, mapped, &finder);
            continue;
        }
        error = pk_error_new(PK_ERROR_INCOMPATIBLE,
                             "the ids of its %u rows are not those of its %u blocks in %s",
                             record->data.block_count, mapped->block_count, pk_profile_origin(map));
        pk_error_in_function(pk_error_advise(error, same_build),
                             pk_name_text(&dump->names, record->name));
    }
    pk_block_finder_release(&finder);
    return error;
}

pk_error *pk_address_map_join(pk_profile *dump, const struct pk_read_options *options) {
    struct pk_read_options for_map = {
        .format = "bb-addr-map", .threads = 1, .listener = options->listener};
    pk_profile *map;
    PK_TRY(pk_read_file(options->binary, &for_map, &map));
    struct pk_block_partner *partners;
    size_t absent = 0, count = dump->blocks.records.count;
    pk_error *error = pk_blocks_pair(dump, map, NULL, &partners);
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
        pk_report(&options->listener, PK_WARN("function-not-in-binary", .file = options->binary),
                  "%zu of the dump's %zu functions are not in it and get no addresses; the linker "
                  "may have dropped or folded them",
                  absent, count);
    return NULL;
}
