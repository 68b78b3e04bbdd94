/* Finding, adding and copying units, and the public accessors. */
#include "model/gcov/keys.h"
#include "model/gcov/sites.h"
#include "model/gcov/summaries.h"
#include "model/profile.h"
#include "support/text/lines.h"

/* "408*" is 4.8; from GCC 5 on a letter gives the tens, so that "B22*" is 12.2. */
unsigned pk_gcov_release(uint32_t version) {
    char first = (char)(version >> 24), second = (char)(version >> 16),
         third = (char)(version >> 8);
    if (!pk_is_digit(second) || !pk_is_digit(third))
        return 0;
    unsigned middle = (unsigned)(second - '0'), last = (unsigned)(third - '0');
    if (pk_is_digit(first))
        return PK_GCC((unsigned)(first - '0'), middle * 10 + last);
    return first >= 'A' && first <= 'Z' ? PK_GCC((unsigned)(first - 'A') * 10 + middle, last) : 0;
}

unsigned pk_gcov_kind_count(unsigned release) {
    if (release < PK_GCC(8, 0) || release >= PK_GCC(15, 0))
        return PK_GCOV_KIND_COUNT;
    return release >= PK_GCC(14, 0) ? PK_GCOV_PATHS : PK_GCOV_CONDITIONS;
}

const char *pk_gcov_kind_name(enum pk_gcov_kind kind) {
    static const char *const names[] = {"arcs",          "interval", "pow2", "topn",
                                        "indirect-call", "average",  "ior",  "time",
                                        "conditions",    "paths"};
    return (unsigned)kind < PK_COUNT_OF(names) ? names[kind] : NULL;
}

static const char *below_root(const char *path) {
    return path + strspn(path, "/");
}

static uint64_t key_of_path(const char *path) {
    return pk_hash_bytes(pk_span_of(below_root(path)));
}

struct pk_gcov_unit *pk_gcov_find(const struct pk_gcov *gcov, const char *path) {
    if (!gcov->units.count)
        return NULL;
    PK_EACH_CANDIDATE (id, &gcov->by_path, key_of_path(path))
        if (strcmp(below_root(gcov->units.items[id].object.path), below_root(path)) == 0)
            return &gcov->units.items[id];
    return NULL;
}

pk_error *pk_gcov_adopt(pk_profile *profile, const struct pk_gcov_unit *unit) {
    struct pk_gcov *gcov = &profile->gcov;
    PK_TRY_ALLOC(PK_ARRAY_RESERVE(&gcov->units, 1) &&
                 pk_index_add(&gcov->by_path, key_of_path(unit->object.path), gcov->units.count));
    gcov->units.items[gcov->units.count++] = *unit;
    return NULL;
}

pk_error *pk_gcov_set_name(pk_profile *profile, struct pk_gcov_record *record,
                           struct pk_span name) {
    record->name = pk_names_add(&profile->names, name);
    record->is_named = record->name != PK_NONE;
    return record->is_named ? NULL : pk_error_no_memory();
}

bool pk_gcov_set_graph(struct pk_arena *arena, struct pk_gcov_record *record,
                       const struct pk_block_function *graph) {
    record->graph = pk_arena_copy(arena, graph, 1, sizeof *graph);
    return record->graph && pk_block_function_copy(arena, record->graph);
}

bool pk_gcov_record_copy(struct pk_arena *arena, struct pk_gcov_record *record) {
    for (unsigned kind = 0; kind < PK_GCOV_KIND_COUNT; kind++) {
        struct pk_gcov_counters *counters = &record->data.counters[kind];
        counters->capacity = 0;
        if (!counters->count)
            counters->values = NULL;
        if (counters->values && !(counters->values = pk_arena_copy(
                                      arena, counters->values, counters->count, sizeof(int64_t))))
            return false;
    }
    return !record->graph || pk_gcov_set_graph(arena, record, record->graph);
}

bool pk_gcov_object_copy(struct pk_arena *arena, struct pk_gcov_object *object) {
    object->path = pk_arena_string(arena, pk_span_of(object->path));
    object->trailer = pk_arena_copy(arena, object->trailer, object->trailer_size, 1);
    object->summaries =
        pk_arena_copy(arena, object->summaries, object->summary_count, sizeof *object->summaries);
    bool sound = object->path && object->trailer && object->summaries;
    for (size_t i = 0; sound && i < object->summary_count; i++) {
        struct pk_gcov_summary *summary = &object->summaries[i];
        summary->bucket_capacity = 0;
        summary->buckets =
            pk_arena_copy(arena, summary->buckets, summary->bucket_count, sizeof *summary->buckets);
        sound = summary->buckets != NULL;
    }
    return sound;
}

static bool same_counts(const struct pk_gcov_function *a, const struct pk_gcov_function *b) {
    if (a->ident != b->ident || a->lineno_checksum != b->lineno_checksum ||
        a->cfg_checksum != b->cfg_checksum || a->kinds != b->kinds ||
        a->is_placeholder != b->is_placeholder)
        return false;
    for (unsigned kind = 0; a->kinds >> kind; kind++) {
        const struct pk_gcov_counters *ours = &a->counters[kind], *theirs = &b->counters[kind];
        if (ours->count != theirs->count)
            return false;
        for (size_t i = 0; (ours->values || theirs->values) && i < ours->count; i++)
            if (pk_gcov_value(ours, i) != pk_gcov_value(theirs, i))
                return false;
    }
    return true;
}

bool pk_gcov_same_records(const struct pk_gcov_unit *a, const struct pk_gcov_unit *b) {
    bool same = a->object.function_count == b->object.function_count;
    for (size_t i = 0; same && i < a->object.function_count; i++)
        same = same_counts(&a->records[i].data, &b->records[i].data);
    return same;
}

bool pk_gcov_has_graphs(const struct pk_gcov_unit *unit) {
    PK_EACH_GCOV_RECORD (record, unit)
        if (!record->graph)
            return false;
    return true;
}

struct pk_weight pk_gcov_weigh_arcs(const struct pk_gcov_counters *arcs) {
    struct pk_weight weight = {0};
    for (size_t i = 0; arcs->values && i < arcs->count; i++) {
        uint64_t count = pk_gcov_arc_weight(arcs, i);
        pk_weight_add(&weight, (struct pk_weight){count, count});
    }
    return weight;
}

const struct pk_gcov_record *pk_gcov_find_ident(const struct pk_gcov *gcov, int64_t ident) {
    PK_EACH_CANDIDATE (id, &gcov->by_ident, (uint64_t)ident)
        if (pk_gcov_record_at(gcov, gcov->functions.items[id])->data.ident == ident)
            return pk_gcov_record_at(gcov, gcov->functions.items[id]);
    return NULL;
}

uint32_t pk_gcov_unit_checksum(const struct pk_gcov_unit *unit) {
    uint32_t crc = 0;
    if (unit->release < PK_GCC(12, 0))
        return 0;
    PK_EACH_GCOV_RECORD (record, unit) {
        crc = pk_gcov_crc_word(crc, record->data.ident);
        crc = pk_gcov_crc_word(crc, record->data.lineno_checksum);
        crc = pk_gcov_crc_word(crc, record->data.cfg_checksum);
    }
    return crc;
}

const struct pk_gcov_object *pk_gcov_object(const pk_profile *profile, size_t index) {
    return index < profile->gcov.units.count ? &profile->gcov.units.items[index].object : NULL;
}

const struct pk_gcov_function *pk_gcov_function(const pk_profile *profile, size_t object,
                                                size_t index, struct pk_name *name) {
    if (object >= profile->gcov.units.count ||
        index >= profile->gcov.units.items[object].object.function_count)
        return NULL;
    const struct pk_gcov_record *record = &profile->gcov.units.items[object].records[index];
    if (name)
        *name = record->is_named ? pk_name_of(&profile->names, record->name) : (struct pk_name){0};
    return &record->data;
}

pk_error *pk_gcov_borrow_names(pk_profile *profile, const pk_profile *lender, size_t *nameless) {
    PK_EACH_GCOV_UNIT (unit, &profile->gcov)
        PK_EACH_GCOV_RECORD (record, unit) {
            const struct pk_gcov_record *known =
                record->is_named ? NULL : pk_gcov_find_ident(&lender->gcov, record->data.ident);
            if (known && known->is_named)
                PK_TRY(
                    pk_gcov_set_name(profile, record, pk_name_text(&lender->names, known->name)));
            *nameless += !record->is_named;
        }
    return NULL;
}

uint64_t pk_gcov_weight(const pk_profile *profile, const struct pk_gcov_record *record) {
    return profile->gcov.is_solved ? pk_block_function_weight(record->graph)
                                   : pk_gcov_weigh_arcs(&record->data.counters[PK_GCOV_ARCS]).total;
}

uint64_t pk_gcov_unit_weight(const pk_profile *profile, const struct pk_gcov_unit *unit) {
    uint64_t total = 0;
    PK_EACH_GCOV_RECORD (record, unit)
        total = pk_saturating_add(total, pk_gcov_weight(profile, record));
    return total;
}
