#include "model/contains.h"

#include "model/view.h"
#include "support/io/sink.h"
#include "support/map.h"

/* The counts at one place: of the part, and of the whole. */
struct place {
    uint64_t key;
    struct pk_amount counts[2];
};

struct tally {
    bool of_whole, failed;
    PK_MAP(struct place) places;
    PK_ARRAY(uint64_t) keys; /* of the record, then of the latest item at each depth */
};

static void count_at(struct tally *tally, uint64_t key, struct pk_amount count) {
    uint32_t id = PK_MAP_FIND(&tally->places, key);
    if (id != PK_NONE)
        pk_amount_add(&tally->places.items[id].counts[tally->of_whole], count);
    else if (!tally->of_whole && count.value > 0)
        tally->failed |= !PK_MAP_ADD(&tally->places, (struct place){key, {count}});
}

static void visit(const struct pk_item *item, void *arg) {
    struct tally *tally = arg;
    tally->keys.count = PK_MIN(tally->keys.count, item->depth + 1);
    uint64_t key =
        pk_mix(tally->keys.items[tally->keys.count - 1], pk_hash_bytes(pk_span_of(item->what)));
    key = pk_mix(pk_mix(key, item->place.first), item->place.second);
    key = pk_mix(key, item->has_name ? item->name.guid : 0);
    tally->failed |= !PK_ARRAY_PUSH(&tally->keys, key);
    if (item->counted)
        count_at(tally, key, item->count);
}

static pk_error *count_view(struct tally *tally, const pk_profile *profile, bool heap) {
    struct pk_view view;
    PK_TRY(pk_view_open(profile, heap, &view));
    struct pk_sink context = {0};
    for (size_t i = 0; !tally->failed && i < view.record_count; i++) {
        struct pk_view_record record = view.kind->record(&view, i);
        context.used = 0;
        if (view.kind->put_context)
            view.kind->put_context(&view, i, &context);
        uint64_t key =
            pk_mix(pk_mix(view.part, pk_view_name(&view, record.name).guid), record.hash);
        key = pk_mix(key, context.used ? pk_hash_bytes(pk_sink_bytes(&context)) : 0);
        count_at(tally, key, record.total);
        tally->keys.count = 0;
        tally->failed |= !PK_ARRAY_PUSH(&tally->keys, key);
        if (!tally->failed)
            view.kind->each_item(&view, i, &(struct pk_item_walk){visit, tally});
    }
    pk_error *error = pk_sink_finish(&context);
    pk_sink_release(&context);
    pk_view_release(&view);
    return error || !tally->failed ? error : pk_error_no_memory();
}

static pk_error *count_profile(struct tally *tally, const pk_profile *profile) {
    if (profile->kinds & ~(unsigned)PK_HEAP)
        PK_TRY(count_view(tally, profile, false));
    return profile->kinds & PK_HEAP ? count_view(tally, profile, true) : NULL;
}

static bool is_at_least(struct pk_amount whole, struct pk_amount part) {
    bool exact = whole.form == PK_AMOUNT_WHOLE && part.form == PK_AMOUNT_WHOLE;
    return exact ? whole.whole >= part.whole : whole.value >= part.value * (1 - 1e-9);
}

pk_error *pk_profile_contains(const pk_profile *whole, const pk_profile *part, bool *contains) {
    struct tally tally = {0};
    pk_error *error = count_profile(&tally, part);
    tally.of_whole = true;
    if (!error)
        error = count_profile(&tally, whole);
    *contains = !error;
    for (size_t i = 0; *contains && i < tally.places.count; i++)
        *contains = is_at_least(tally.places.items[i].counts[1], tally.places.items[i].counts[0]);
    PK_MAP_FREE(&tally.places);
    PK_ARRAY_FREE(&tally.keys);
    return error;
}
