#include "convert/rebase/builds.h"

#include "convert/rebase/function/cfg.h"

pk_error *pk_link_builds(struct pk_linked_builds *builds, struct pk_arena *arena) {
    const struct pk_graphs *from = builds->from, *onto = builds->onto;
    PK_TRY(pk_pair_functions(builds, arena));
    builds->old_names = pk_arena_nones(arena, onto->names.entries.count);
    builds->new_names = pk_arena_nones(arena, from->names.entries.count);
    builds->old_with_counts = pk_arena_nones(arena, from->names.entries.count);
    builds->has_run = pk_arena_zeroed(arena, onto->names.entries.count, sizeof(bool));
    PK_TRY_ALLOC(builds->old_names && builds->new_names && builds->old_with_counts &&
                 builds->has_run);
    for (uint32_t i = 0; i < from->list.count; i++)
        if (pk_record_has_counts(builds->records[i]))
            builds->old_with_counts[from->list.items[i].name] = i;
    for (size_t i = 0; i < onto->list.count; i++) {
        const struct pk_graph *old = pk_old_graph(builds, i);
        const struct pk_record_data *record = pk_old_record(builds, i);
        pk_name_id name = onto->list.items[i].name;
        if (old) {
            builds->old_names[name] = old->name;
            builds->new_names[old->name] = name;
        }
        builds->has_run[name] |= record && !pk_record_never_ran(record);
    }
    return NULL;
}
