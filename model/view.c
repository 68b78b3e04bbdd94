#include "model/view.h"

pk_error *pk_view_open(const pk_profile *profile, bool heap, struct pk_view *view) {
    if (heap && !(profile->kinds & PK_HEAP))
        return pk_error_suggest(
            pk_error_in_file(pk_error_new(PK_ERROR_EMPTY, "it holds no heap data"),
                             pk_profile_origin(profile)),
            PK_REMEDY_CHOOSE_HEAP, "do not ask for it");
    /* The first part that has records, or else the last. An empty profile shows no counters. */
    PK_EACH_KIND (kind, heap ? PK_HEAP : profile->kinds ? profile->kinds : PK_COUNTERS) {
        *view = (struct pk_view){.profile = profile,
                                 .part = kind->bit,
                                 .kind = kind->view,
                                 .record_count = kind->view->count(profile)};
        PK_TRY(kind->view->open(view));
        if (view->record_count)
            break;
    }
    return NULL;
}

void pk_view_release(struct pk_view *view) {
    free(view->keys);
    free(view->owners);
    *view = (struct pk_view){0};
}
