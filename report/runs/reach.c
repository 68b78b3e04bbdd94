/* The functions and blocks that only one run reaches. */
#include "report/runs/runs.h"
#include "support/map.h"

#define SEVERAL (PK_NONE - 1)

struct function {
    uint64_t key;
    uint32_t owner; /* the one run that reaches it, or SEVERAL */
    struct pk_name name;
};

struct reach {
    struct pk_runs *runs;
    uint8_t *once, *twice; /* by chunk: the blocks that at least so many runs reach */
    uint32_t *owners;      /* by block; set for those that one run reaches */
    PK_MAP(struct function) functions;
    PK_ARRAY(struct pk_keyed) sole; /* for each such block, the run's rank and the function */
};

static void find_owners(struct reach *reach) {
    const struct pk_runs *runs = reach->runs;
    for (uint32_t rank = 0; rank < runs->training.run_count; rank++)
        PK_EACH_CHUNK (chunk, &runs->training.runs[runs->order[rank].value]) {
            unsigned fresh = chunk->reached & ~(unsigned)reach->once[chunk->id];
            reach->twice[chunk->id] |= (uint8_t)(chunk->reached & ~fresh);
            reach->once[chunk->id] |= (uint8_t)fresh;
            for (; fresh; fresh &= fresh - 1)
                reach->owners[chunk->id * PK_LANES + (unsigned)__builtin_ctz(fresh)] = rank;
        }
}

static pk_error *add_block(struct reach *reach, uint64_t key, uint32_t owner) {
    uint32_t id;
    PK_TRY_ALLOC(
        PK_MAP_INTERN(&reach->functions, key, &id, (struct function){key, owner, {.guid = key}}));
    if (reach->functions.items[id].owner != owner)
        reach->functions.items[id].owner = SEVERAL;
    reach->runs->reached_blocks++;
    PK_TRY_ALLOC(owner == SEVERAL ||
                 PK_ARRAY_PUSH(&reach->sole, (struct pk_keyed){(uint64_t)owner << 32 | id}));
    return NULL;
}

static void name_gcov_functions(struct reach *reach, const pk_profile *sum) {
    PK_EACH_GCOV_UNIT (unit, &sum->gcov)
        PK_EACH_GCOV_RECORD (record, unit) {
            uint32_t id = PK_MAP_FIND(&reach->functions, pk_gcov_function_key(unit, record));
            if (id != PK_NONE && record->name != PK_NONE)
                reach->functions.items[id].name = pk_name_of(&sum->names, record->name);
        }
}

/* Lists the functions of a run's blocks that are wholly its own, or else the others. */
static pk_error *list_sole(struct reach *reach, size_t first, size_t end, bool whole) {
    struct pk_runs *runs = reach->runs;
    const struct pk_names *names = &runs->view.profile->names;
    const struct pk_keyed *sole = reach->sole.items;
    for (size_t stop = first; first < end; first = stop) {
        while (stop < end && sole[stop].key == sole[first].key)
            stop++;
        const struct function *function = &reach->functions.items[(uint32_t)sole[first].key];
        if ((function->owner != SEVERAL) != whole)
            continue;
        uint32_t run = (uint32_t)runs->order[sole[first].key >> 32].value;
        pk_name_id id = pk_names_find_guid(names, function->key);
        struct pk_name name = id == PK_NONE ? function->name : pk_name_of(names, id);
        PK_TRY_ALLOC(
            PK_ARRAY_PUSH(&runs->sole, (struct pk_sole_reach){run, name, stop - first, whole}));
        runs->rows[run].only_blocks += stop - first;
        runs->rows[run].only_functions += whole;
    }
    return NULL;
}

static pk_error *find(struct reach *reach) {
    const struct pk_training *training = &reach->runs->training;
    PK_TRY_ALLOC((reach->once = pk_allocate_zeroed(training->chunk_count, 1)) &&
                 (reach->twice = pk_allocate_zeroed(training->chunk_count, 1)) &&
                 (reach->owners = pk_allocate(training->chunk_count, PK_LANES * sizeof(uint32_t))));
    find_owners(reach);
    for (size_t block = 0; block < training->functions.count; block++) {
        unsigned bit = 1U << block % PK_LANES;
        if (reach->once[block / PK_LANES] & bit)
            PK_TRY(
                add_block(reach, training->functions.items[block],
                          reach->twice[block / PK_LANES] & bit ? SEVERAL : reach->owners[block]));
    }
    reach->runs->reached_functions = reach->functions.count;
    name_gcov_functions(reach, reach->runs->view.profile);
    PK_TRY_ALLOC(pk_sort_keyed(reach->sole.items, reach->sole.count));
    for (size_t first = 0, end = 0; first < reach->sole.count; first = end) {
        while (end < reach->sole.count &&
               reach->sole.items[end].key >> 32 == reach->sole.items[first].key >> 32)
            end++;
        PK_TRY(list_sole(reach, first, end, true));
        PK_TRY(list_sole(reach, first, end, false));
    }
    return NULL;
}

pk_error *pk_find_sole_reach(struct pk_runs *runs) {
    struct reach reach = {runs};
    pk_error *error = find(&reach);
    free(reach.once);
    free(reach.twice);
    free(reach.owners);
    PK_MAP_FREE(&reach.functions);
    PK_ARRAY_FREE(&reach.sole);
    return error;
}
