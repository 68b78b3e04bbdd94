#include "model/view.h"

#include "model/canonical.h"

pk_error *pk_view_open(const pk_profile *profile, bool heap, struct pk_view *view) {
    if (heap && !(profile->kinds & PK_HEAP))
        return pk_error_advise(
            pk_error_in_file(pk_error_new(PK_ERROR_EMPTY, "it holds no heap data"),
                             pk_profile_origin(profile)),
            "leave out --heap");
    /* The first part that has records, or else the last. An empty profile shows no counters. */
    PK_EACH_KIND (kind, heap ? PK_HEAP : profile->kinds ? profile->kinds : PK_COUNTERS) {
        *view = (struct pk_view){.profile = profile, .part = kind->bit, .kind = kind->view};
        PK_TRY(kind->view->open(view));
        if (view->record_count)
            break;
    }
    return NULL;
}

/* A GUID, so that it meets a name that is known only by its MD5. */
static uint64_t key_of(struct pk_name name, bool keep_files) {
    if (!name.text)
        return name.guid;
    struct pk_span whole = {name.text, name.length};
    struct pk_name_parts parts = pk_name_split(pk_canonical_name(whole, PK_CUT_KNOWN));
    struct pk_span uniq = pk_uniq_suffix(parts.function);
    if (uniq.size && !keep_files)
        parts.function.size = (size_t)(uniq.data - parts.function.data);
    if (parts.file.size && keep_files)
        return pk_mix(pk_hash_bytes(parts.file), pk_hash_bytes(parts.function));
    return parts.function.size == whole.size ? name.guid : pk_md5_low(parts.function);
}

pk_error *pk_view_make_keys(struct pk_view *view, bool keep_files) {
    size_t count = view->profile->names.entries.count;
    PK_TRY_ALLOC(view->keys = pk_allocate(count, sizeof *view->keys));
    for (pk_name_id id = 0; id < count; id++)
        view->keys[id] = key_of(pk_view_name(view, id), keep_files);
    return NULL;
}

void pk_view_release(struct pk_view *view) {
    free(view->keys);
    free(view->owners);
    *view = (struct pk_view){0};
}
