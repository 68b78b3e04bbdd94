/* The calls of <profkit/edit.h>, and what the builders of all kinds share. */
#include "model/view.h"
#include <profkit/edit.h>

struct pk_name pk_name_from_text(const char *text) {
    return (struct pk_name){text, strlen(text), pk_md5_low(pk_span_of(text))};
}

pk_error *pk_profile_start_change(pk_profile *profile, unsigned kind) {
    if (!pk_kinds_can_share(profile->kinds | kind))
        return pk_error_new(PK_ERROR_USAGE, "%s data cannot be added to a profile of %s data",
                            pk_kinds_name(kind), pk_kinds_name(profile->kinds));
    profile->kinds |= kind;
    pk_profile_forget_summaries(profile);
    return NULL;
}

pk_error *pk_profile_add_name(pk_profile *profile, struct pk_name name, pk_name_id *id) {
    *id = name.text ? pk_names_add(&profile->names, (struct pk_span){name.text, name.length})
                    : pk_names_add_guid(&profile->names, name.guid);
    PK_TRY_ALLOC(*id != PK_NONE && pk_names_index_guids(&profile->names, 1));
    return NULL;
}

pk_error *pk_check_record_index(size_t index, size_t count) {
    return index < count
               ? NULL
               : pk_error_new(PK_ERROR_USAGE, "there is no record %zu among %zu", index, count);
}

/* NULL unless `kind` is one bit, which the profile has. */
static const struct pk_kind *row_of(const pk_profile *profile, unsigned kind) {
    const struct pk_kind *row = pk_kind_next(profile->kinds & kind, NULL);
    return row && row->bit == kind ? row : NULL;
}

static pk_error *no_such_part(unsigned kind) {
    return pk_error_new(PK_ERROR_USAGE, "the profile has no part of the kind 0x%x", kind);
}

size_t pk_record_count(const pk_profile *profile, enum pk_kind_bit kind) {
    const struct pk_kind *row = row_of(profile, kind);
    return row ? row->view->count(profile) : 0;
}

pk_error *pk_scale_record(pk_profile *profile, enum pk_kind_bit kind, size_t index,
                          uint64_t numerator, uint64_t denominator) {
    const struct pk_kind *row = row_of(profile, kind);
    if (!row)
        return no_such_part(kind);
    if (!denominator)
        return pk_error_new(PK_ERROR_USAGE, "the denominator of a scale is 0");
    if (!row->scale)
        return pk_error_new(PK_ERROR_IMPOSSIBLE, "%s records cannot be scaled", row->name);
    size_t count = row->view->count(profile), first = 0;
    if (index != PK_EVERY_RECORD) {
        PK_TRY(pk_check_record_index(index, count));
        count = (first = index) + 1;
    }
    pk_profile_forget_summaries(profile);
    for (size_t i = first; i < count; i++)
        PK_TRY(row->scale(profile, i, (struct pk_ratio){numerator, denominator}));
    return NULL;
}

static bool stays(const struct pk_name *name, void *next_is_removed) {
    (void)name;
    return !*(*(const bool **)next_is_removed)++;
}

pk_error *pk_remove_records(pk_profile *profile, enum pk_kind_bit kind, const size_t *indexes,
                            size_t count) {
    const struct pk_kind *row = row_of(profile, kind);
    if (!row)
        return no_such_part(kind);
    size_t records = row->view->count(profile);
    for (size_t i = 0; i < count; i++)
        PK_TRY(pk_check_record_index(indexes[i], records));
    bool *removed = pk_allocate_zeroed(records, sizeof *removed);
    PK_TRY_ALLOC(removed);
    for (size_t i = 0; i < count; i++)
        removed[indexes[i]] = true;
    pk_profile_forget_summaries(profile);
    const bool *next = removed;
    pk_error *error = row->retain(profile, stays, (void *)&next);
    free(removed);
    return error;
}

static pk_error *note_renaming(const struct pk_names *names, const struct pk_renaming *renaming,
                               struct pk_span *spellings) {
    struct pk_span old = {renaming->from.text, renaming->from.length};
    struct pk_span spelling = {renaming->to.text, renaming->to.length};
    pk_name_id id = old.data ? pk_names_find(names, old) : PK_NONE;
    if (id == PK_NONE)
        id = pk_names_find_guid(names, old.data ? pk_md5_low(old) : renaming->from.guid);
    const char *cause = id == PK_NONE                      ? "the profile does not have this name"
                        : !spelling.size || !spelling.data ? "its new name has no text"
                        : spellings[id].data               ? "it is renamed twice"
                                                           : NULL;
    if (cause)
        return pk_error_in_function(pk_error_new(PK_ERROR_USAGE, "%s", cause), old);
    spellings[id] = spelling;
    return NULL;
}

static struct pk_span next_spelling(const struct pk_name *name, void *next) {
    (void)name;
    return *(*(const struct pk_span **)next)++;
}

pk_error *pk_rename_functions(pk_profile *profile, const struct pk_renaming *renamings,
                              size_t count) {
    struct pk_span *spellings = pk_allocate_zeroed(profile->names.entries.count, sizeof *spellings);
    PK_TRY_ALLOC(spellings);
    pk_error *error = NULL;
    for (size_t i = 0; !error && i < count; i++)
        error = note_renaming(&profile->names, &renamings[i], spellings);
    const struct pk_span *next = spellings;
    if (!error)
        error = pk_profile_rename(profile, next_spelling, (void *)&next, &(struct pk_merge_step){0},
                                  NULL);
    free(spellings);
    return error;
}
