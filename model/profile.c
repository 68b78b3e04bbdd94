#include "model/profile.h"

pk_error *pk_profile_new(unsigned kinds, pk_profile **out) {
    *out = NULL;
    if (!pk_kinds_can_share(kinds))
        return pk_error_new(PK_ERROR_USAGE, "one profile cannot hold the kinds 0x%x", kinds);
    PK_TRY_ALLOC(*out = calloc(1, sizeof **out));
    (*out)->kinds = kinds;
    return NULL;
}

void pk_profile_free(pk_profile *profile) {
    if (!profile)
        return;
    PK_EACH_KIND (kind, PK_ALL_KINDS)
        kind->release(profile);
    pk_names_release(&profile->names);
    pk_arena_release(&profile->arena);
    pk_arena_release(&profile->site_arena);
    free(profile);
}

void pk_profile_replace(pk_profile *profile, pk_profile *replacement) {
    pk_profile old = *profile;
    *profile = *replacement;
    *replacement = old;
    pk_profile_free(replacement);
}

pk_error *pk_profile_note_origin(pk_profile *profile, const struct pk_meta *meta) {
    if (profile->meta.format)
        return NULL;
    if (meta->origin)
        PK_TRY_ALLOC(profile->meta.origin =
                         pk_arena_string(&profile->arena, pk_span_of(meta->origin)));
    profile->meta.format = meta->format;
    profile->meta.row = meta->row;
    profile->meta.version = meta->version;
    return NULL;
}

unsigned pk_profile_kinds(const pk_profile *profile) {
    return profile->kinds;
}

const char *pk_profile_format(const pk_profile *profile) {
    return profile->meta.format;
}

unsigned pk_profile_format_version(const pk_profile *profile) {
    return profile->meta.version;
}

uint64_t pk_profile_uses(const pk_profile *profile, unsigned kinds) {
    uint64_t features = 0;
    PK_EACH_KIND (kind, profile->kinds & kinds)
        features |= kind->uses(profile);
    return features;
}

pk_error *pk_profile_retain(pk_profile *profile, pk_name_test *test, void *arg) {
    pk_profile_forget_summaries(profile);
    PK_EACH_KIND (kind, profile->kinds)
        PK_TRY(kind->retain(profile, test, arg));
    return NULL;
}

pk_error *pk_profile_summary(const pk_profile *profile, struct pk_summary *out) {
    *out = (struct pk_summary){0};
    PK_EACH_KIND (kind, profile->kinds)
        if (kind->summarize)
            return kind->summarize(profile, out);
    return NULL;
}

static pk_name_id counterpart(const struct pk_name *name, const struct pk_names *other) {
    pk_name_id id =
        name->text ? pk_names_find(other, (struct pk_span){name->text, name->length}) : PK_NONE;
    if (id != PK_NONE)
        return id;
    id = pk_names_find_guid(other, name->guid);
    return id != PK_NONE && name->text && other->entries.items[id].text ? PK_NONE : id;
}

pk_error *pk_profile_equal(const pk_profile *a, const pk_profile *b, bool *equal) {
    *equal = a->kinds == b->kinds;
    pk_name_id *names = pk_allocate(a->names.entries.count, sizeof *names);
    PK_TRY_ALLOC(names);
    for (size_t i = 0; i < a->names.entries.count; i++)
        names[i] = counterpart(&a->names.entries.items[i], &b->names);
    pk_error *error = NULL;
    PK_EACH_KIND (kind, a->kinds)
        if (!error && *equal)
            error = kind->equal(a, b, names, equal);
    free(names);
    return error;
}
