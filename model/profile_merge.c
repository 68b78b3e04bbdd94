/* Adding one profile to another. Copying and renaming are merges into an empty profile. */
#include "model/profile.h"

pk_error *pk_profile_check_kinds(const pk_profile *into, unsigned kinds, const char *origin) {
    if (pk_kinds_can_share(into->kinds | kinds))
        return NULL;
    pk_error *error = pk_error_new(
        PK_ERROR_INCOMPATIBLE, "its %s profile cannot be merged with the %s profile in %s",
        pk_kinds_name(kinds), pk_kinds_name(into->kinds), pk_profile_origin(into));
    return pk_error_with_fault(pk_error_in_file(error, origin), PK_FAULT_MIXED_PROFILE_KINDS);
}

pk_error *pk_profile_check_merge(const pk_profile *into, const pk_profile *from,
                                 const struct pk_merge_step *step) {
    PK_TRY(pk_profile_check_kinds(into, from->kinds, from->meta.origin));
    PK_EACH_KIND (kind, into->kinds & from->kinds)
        if (kind->check_merge)
            PK_TRY(pk_error_in_file(kind->check_merge(into, from, step), from->meta.origin));
    return NULL;
}

static pk_error *merge_parts(pk_profile *into, const pk_profile *from,
                             const struct pk_merge_step *step) {
    pk_profile_forget_summaries(into);
    PK_TRY(pk_profile_note_origin(into, &from->meta));
    PK_EACH_KIND (kind, from->kinds) {
        PK_TRY(pk_error_in_file(kind->merge(into, from, step), from->meta.origin));
        into->kinds |= kind->bit;
    }
    return NULL;
}

pk_error *pk_profile_merge(pk_profile *into, const pk_profile *from,
                           const struct pk_merge_step *step) {
    size_t count = from->names.entries.count;
    pk_name_id *names = pk_allocate(count, sizeof *names);
    bool sound = names && pk_names_add_all(&into->names, from->names.entries.items, count,
                                           from->names.with_guids, names);
    struct pk_merge_step mapped = *step;
    mapped.names = names;
    pk_error *error = sound ? merge_parts(into, from, &mapped) : pk_error_no_memory();
    free(names);
    return error;
}

pk_error *pk_profile_settle(pk_profile *profile, const struct pk_merge_step *step) {
    PK_EACH_KIND (kind, profile->kinds)
        if (kind->settle)
            PK_TRY(kind->settle(profile, step));
    return NULL;
}

pk_error *pk_profile_copy(const pk_profile *profile, pk_profile **out) {
    PK_TRY(pk_profile_new(0, out));
    pk_error *error = pk_profile_merge(*out, profile, &(struct pk_merge_step){.weight = 1});
    return pk_profile_drop_on_error(error ? error : pk_profile_index_guids(*out, 1), out);
}

pk_error *pk_profiles_align(const pk_profile *pair[2], pk_profile *copies[2]) {
    const struct pk_kind *kind = pk_kind_next(pair[0]->kinds & pair[1]->kinds, NULL);
    for (size_t i = 0; kind && kind->align && i < 2; i++)
        if (kind->needs_aligning(pair[i], pair[1 - i])) {
            PK_TRY(pk_profile_copy(pair[i], &copies[i]));
            PK_TRY(kind->align(copies[i], pair[1 - i]));
            pair[i] = copies[i];
        }
    return NULL;
}

static pk_error *respell_names(struct pk_names *into, const struct pk_names *from,
                               pk_speller *spell, void *arg, pk_name_id *ids, size_t *changed) {
    PK_TRY_ALLOC(pk_names_reserve(into, from->entries.count));
    for (pk_name_id id = 0; id < from->entries.count; id++) {
        struct pk_name name = pk_name_of(from, id);
        struct pk_span spelling = spell(&name, arg);
        bool same =
            !spelling.data || (name.text && pk_span_equal(spelling, pk_name_text(from, id)));
        *changed += !same;
        ids[id] = same ? pk_names_add_from(into, from, id)
                       : pk_names_add_hashed(into, spelling, pk_md5_low(spelling));
        PK_TRY_ALLOC(ids[id] != PK_NONE);
    }
    PK_TRY_ALLOC(pk_names_index_guids(into, 1));
    return NULL;
}

pk_error *pk_profile_rename(pk_profile *profile, pk_speller *spell, void *arg,
                            const struct pk_merge_step *step, size_t *changed) {
    pk_profile *renamed;
    PK_TRY_ALLOC(pk_names_index_guids(&profile->names, 1));
    PK_TRY(pk_profile_new(0, &renamed));
    size_t count = 0;
    pk_name_id *ids = pk_allocate(profile->names.entries.count, sizeof *ids);
    struct pk_merge_step mapped = {.names = ids,
                                   .renamed = true,
                                   .weight = 1,
                                   .lossy = step->lossy,
                                   .listener = step->listener};
    pk_error *error = ids ? respell_names(&renamed->names, &profile->names, spell, arg, ids, &count)
                          : pk_error_no_memory();
    if (!error && count)
        error = merge_parts(renamed, profile, &mapped);
    if (!error && count)
        error = pk_profile_settle(renamed, &mapped);
    if (!error && count)
        pk_profile_replace(profile, renamed);
    else
        pk_profile_free(renamed);
    free(ids);
    if (changed)
        *changed = count;
    return error;
}
