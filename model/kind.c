#include "model/kind.h"

static const struct pk_kind *const rows[] = {&pk_kind_counters, &pk_kind_samples, &pk_kind_blocks,
                                             &pk_kind_heap};

const struct pk_kind *pk_kind_next(unsigned kinds, const struct pk_kind *previous) {
    for (size_t i = 0; i < PK_COUNT_OF(rows); i++)
        if ((rows[i]->bit & kinds) && (!previous || rows[i]->bit > previous->bit))
            return rows[i];
    return NULL;
}

const char *pk_kinds_name(unsigned kinds) {
    const struct pk_kind *kind = pk_kind_next(kinds, NULL);
    return kind ? kind->name : "empty";
}
