#include "convert/gcov/neighbors.h"

#include "model/gcov/keys.h"

enum {
    NEIGHBORS = 8,
    FARTHEST_RECORD = 32,
    /* Among so many sizes of the path, one in 1,300 other files seems to be this near by chance. */
    NEAR_LINES = 1 << 13,
    CLOSE_LINES = 1 << 9,
};

struct neighbor {
    uint32_t distance; /* between its line checksum and another, both without their names */
    uint32_t function; /* PK_NONE if it has no partner of the wanted kind, and is only a witness */
};

struct neighbors {
    struct neighbor items[2 * NEIGHBORS];
    size_t count;
};

static uint32_t without_name(const pk_profile *build, const struct pk_gcov_record *record) {
    return pk_gcov_crc_undo_string(record->data.lineno_checksum,
                                   pk_name_text(&build->names, record->name));
}

struct pk_gcov_places pk_gcov_places_of(const struct pk_gcov_match *match,
                                        const struct pk_gcov_unit_match *unit, size_t built) {
    const struct pk_gcov_record *record = &unit->built->records[built];
    uint32_t checksum = unit->trained->records[unit->partners[built].record].data.lineno_checksum;
    if (!record->is_named)
        return (struct pk_gcov_places){checksum, record->data.lineno_checksum};
    return (struct pk_gcov_places){
        pk_gcov_crc_undo_string(checksum, pk_name_text(&match->build->names, record->name)),
        without_name(match->build, record)};
}

/* The nearest records: NEIGHBORS with a partner of the wanted kind, and as many others. */
static struct neighbors list_neighbors(const pk_profile *build,
                                       const struct pk_gcov_unit_match *unit, size_t built,
                                       bool is_guessed) {
    const struct pk_gcov_record *records = unit->built->records;
    struct neighbors list = {0};
    if (!records[built].is_named)
        return list;
    uint32_t own = without_name(build, &records[built]);
    size_t listed[2] = {0};
    for (size_t step = 1; step <= 2 * (size_t)FARTHEST_RECORD; step++) {
        size_t other = step % 2 ? built - step / 2 - 1 : built + step / 2;
        if (other >= unit->built->object.function_count || !records[other].is_named)
            continue;
        bool is_wanted = pk_gcov_is_paired(unit, other, is_guessed);
        if (listed[is_wanted]++ < NEIGHBORS)
            list.items[list.count++] = (struct neighbor){own ^ without_name(build, &records[other]),
                                                         is_wanted ? (uint32_t)other : PK_NONE};
    }
    list.count = listed[true] ? list.count : 0;
    return list;
}

/* The size of a path at which `distance` is less than `lines`, or 0. One byte too few multiplies
 * the distance by 256, so such a multiple is passed over. */
static size_t path_size_within(uint32_t distance, uint32_t lines) {
    for (size_t size = 1; size <= PK_GCOV_LONGEST_SOURCE_PATH; size++) {
        distance = pk_gcov_crc_undo_byte(distance, 0);
        if (distance < lines && (distance % 256 || !distance))
            return size;
    }
    return 0;
}

/* Whether neighbor `index` is within `lines` of a third function at another size than `path_size`.
 * The sizes just above prove nothing, since lines that differ by a multiple of 256 agree there. */
static bool is_in_another_file(const struct neighbors *list, size_t index, size_t path_size,
                               uint32_t lines) {
    for (size_t third = 0; third < list->count; third++) {
        uint32_t distance = list->items[third].distance ^ list->items[index].distance;
        size_t size = distance ? path_size_within(distance, lines) : 0;
        if (size && (size < path_size || size > path_size + 3))
            return true;
    }
    return false;
}

static bool has_witness(const struct neighbors *list, uint32_t distance) {
    for (const struct neighbor *third = list->items; third < list->items + list->count; third++)
        if (third->distance && third->distance < NEAR_LINES && third->distance != distance)
            return true;
    return false;
}

/* A third function decides whether a neighbor is near only by chance. Without one the neighbor
 * counts, since a lost function is better than one with another's counts. */
uint32_t pk_gcov_paired_neighbor(const struct pk_gcov_match *match,
                                 const struct pk_gcov_unit_match *unit, size_t built,
                                 bool is_guessed) {
    const struct neighbors list = list_neighbors(match->build, unit, built, is_guessed);
    struct neighbors unwound = list;
    for (size_t size = 1; list.count && size <= PK_GCOV_LONGEST_SOURCE_PATH; size++) {
        const struct neighbor *found = NULL;
        for (struct neighbor *other = unwound.items; other < unwound.items + list.count; other++) {
            other->distance = pk_gcov_crc_undo_byte(other->distance, 0);
            if (other->distance < NEAR_LINES && other->function != PK_NONE && !found)
                found = other;
        }
        if (found && (has_witness(&unwound, found->distance) ||
                      !is_in_another_file(&list, (size_t)(found - unwound.items), size,
                                          PK_MIN(found->distance, (uint32_t)CLOSE_LINES))))
            return found->function;
    }
    return PK_NONE;
}

bool pk_gcov_in_one_file(const pk_profile *build, const struct pk_gcov_record *first,
                         const struct pk_gcov_record *second, uint32_t lines) {
    return path_size_within(without_name(build, first) ^ without_name(build, second), lines);
}

size_t pk_gcov_shared_path_size(uint32_t first, uint32_t second) {
    return path_size_within(first ^ second, NEAR_LINES);
}
