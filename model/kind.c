#include "model/kinds.h"

#define ROW(name) &pk_kind_##name,
static const struct pk_kind *const rows[] = {PK_KINDS(ROW)};
#define ID(name) #name,
static const char *const ids[] = {PK_KINDS(ID)};
_Static_assert(PK_ALL_KINDS == (1 << PK_COUNT_OF(rows)) - 1, "each kind has a bit and a row");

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

const char *pk_kind_id(unsigned kinds) {
    for (size_t i = 0; i < PK_COUNT_OF(rows); i++)
        if (rows[i]->bit & kinds)
            return ids[i];
    return NULL;
}

bool pk_kinds_can_share(unsigned kinds) {
    PK_EACH_KIND (kind, kinds)
        if (kinds & (kind->bit - 1) & ~kind->accompanies)
            return false;
    return !(kinds & ~(unsigned)PK_ALL_KINDS);
}
