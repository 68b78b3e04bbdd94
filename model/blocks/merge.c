/* Adding block profiles. Absolute values add up. Others are averaged, by entry count where both
 * sides have one and otherwise by the inputs' weights. */
#include "model/blocks/pairs.h"

static bool same_graph(const struct pk_block_function *a, const struct pk_block_function *b) {
    if (a->edge_count != b->edge_count)
        return false;
    for (size_t i = 0; i < a->edge_count; i++) {
        uint32_t ends[2][2] = {{a->edges[i].from, b->edges[i].from},
                               {a->edges[i].to, b->edges[i].to}};
        for (size_t k = 0; k < 2; k++)
            if (ends[k][0] == PK_OUTSIDE || ends[k][1] == PK_OUTSIDE
                    ? ends[k][0] != ends[k][1]
                    : a->ids[ends[k][0]] != b->ids[ends[k][1]])
                return false;
    }
    return true;
}

static bool can_be_relative(const struct pk_block_function *function) {
    double value;
    for (size_t i = 0; i < function->block_count; i++)
        if (!pk_block_value(function, i, PK_SCALE_RELATIVE, &value))
            return false;
    return true;
}

static bool has_unknown_count(const struct pk_block_function *function) {
    for (size_t i = 0; function->counts && i < function->block_count; i++)
        if (function->counts[i] == PK_UNKNOWN)
            return true;
    return false;
}

static const char *reason_not_to_merge(const struct pk_block_function *a,
                                       const struct pk_block_function *b, bool same_ids) {
    if (a->id_space != b->id_space)
        return "blocks of another kind";
    if (!same_ids)
        return "other block ids";
    if (a->edge_count && b->edge_count && !same_graph(a, b))
        return "other edges";
    if ((a->scale == PK_SCALE_ABSOLUTE) != (b->scale == PK_SCALE_ABSOLUTE) ||
        (a->scale == PK_SCALE_NONE) != (b->scale == PK_SCALE_NONE))
        return "values on another scale";
    if (a->scale == PK_SCALE_NONE || (a->scale == PK_SCALE_ABSOLUTE && a->counts && b->counts))
        return NULL;
    if (a->scale == PK_SCALE_ABSOLUTE ? has_unknown_count(a) || has_unknown_count(b)
                                      : !can_be_relative(a) || !can_be_relative(b))
        return "values that cannot be brought to one scale";
    return NULL;
}

static pk_error *check_partners(const pk_profile *into, const pk_profile *from,
                                const struct pk_block_partner *partners) {
    bool ambiguous = pk_blocks_may_be_counts(&from->blocks);
    for (size_t i = 0; i < from->blocks.records.count; i++) {
        if (partners[i].record == PK_NONE)
            continue;
        if (ambiguous)
            return pk_blocks_ask_for_scale(from);
        const struct pk_block_record *record = &from->blocks.records.items[i];
        const struct pk_block_function *other =
            &into->blocks.records.items[partners[i].record].data;
        const char *what = reason_not_to_merge(other, &record->data, partners[i].same_ids);
        if (!what)
            continue;
        pk_error *error = pk_error_new(PK_ERROR_INCOMPATIBLE, "it has %s than in %s", what,
                                       pk_profile_origin(into));
        if (other->scale != record->data.scale && partners[i].same_ids)
            pk_error_suggest(error, PK_REMEDY_CHOOSE_INPUT_SCALE,
                             "bring both to one scale, or state it");
        else
            pk_error_advise(error, "block ids belong to one build, so merge only its profiles");
        return pk_error_in_function(error, pk_name_text(&from->names, record->name));
    }
    return NULL;
}

/* Ambiguous values can be listed side by side, but not weighted or put beside known ones. */
static pk_error *check_scales(const pk_profile *into, const pk_profile *from, uint64_t weight) {
    const struct pk_blocks *sum = &into->blocks, *added = &from->blocks;
    if (!pk_blocks_may_be_counts(added))
        return added->records.count && pk_blocks_may_be_counts(sum) ? pk_blocks_ask_for_scale(into)
                                                                    : NULL;
    bool alike =
        !sum->records.count || (sum->scale_guessed && sum->bare_integers == added->bare_integers &&
                                sum->records.items->data.scale == added->records.items->data.scale);
    return alike && weight == 1 ? NULL : pk_blocks_ask_for_scale(from);
}

static pk_error *check_slots(const struct pk_blocks *into, const struct pk_blocks *from) {
    for (enum pk_slot_kind kind = 0; kind < PK_SLOT_KIND_COUNT; kind++)
        if (from->slots[kind].counts)
            PK_TRY(pk_blocks_check_slots(into, kind, from->slots[kind].count));
    return pk_blocks_check_slot_kinds(pk_blocks_slot_kinds(into), pk_blocks_slot_kinds(from));
}

pk_error *pk_blocks_check_merge(const pk_profile *into, const pk_profile *from,
                                const struct pk_merge_step *step) {
    PK_TRY(check_slots(&into->blocks, &from->blocks));
    PK_TRY(check_scales(into, from, step->weight));
    struct pk_block_partner *partners;
    PK_TRY(pk_blocks_pair(from, into, NULL, &partners));
    pk_error *error = check_partners(into, from, partners);
    free(partners);
    return error;
}

/* A sum with an unknown part is unknown. */
static uint64_t add_counts(uint64_t into, uint64_t from, uint64_t weight) {
    if (into == PK_UNKNOWN || from == PK_UNKNOWN)
        return PK_UNKNOWN;
    return pk_known_count(pk_saturating_add(into, pk_saturating_multiply(from, weight)));
}

static void add_edges(struct pk_block_function *into, const struct pk_block_function *from,
                      uint64_t weight) {
    for (size_t i = 0; i < into->edge_count; i++) {
        struct pk_edge *edge = &into->edges[i];
        struct pk_edge other = from->edge_count ? from->edges[i] : pk_edge_between(0, 0);
        uint64_t count = add_counts(edge->count, other.count, weight);
        uint64_t deficit =
            count == PK_UNKNOWN ? 0 : add_counts(edge->deficit, other.deficit, weight);
        uint64_t cancelled = PK_MIN(count, deficit);
        edge->count = count - cancelled;
        edge->deficit = deficit - cancelled;
        if (edge->probability != other.probability)
            edge->probability = PK_UNKNOWN_PROBABILITY;
    }
}

/* The part of the average that `from` makes up. */
static double share_of(const struct pk_block_record *into, const struct pk_block_record *from,
                       uint64_t weight) {
    uint64_t own = into->data.entry_count, other = from->data.entry_count;
    if (own == PK_UNKNOWN || other == PK_UNKNOWN || (!own && !other)) {
        own = into->weight;
        other = from->weight;
    }
    double added = (double)other * (double)weight;
    return added / ((double)own + added);
}

struct merging {
    pk_profile *into;
    uint64_t weight;
    size_t added, averaged;
    struct pk_block_finder finder; /* over the function that is being added */
};

static pk_error *add_frequencies(struct merging *merging, struct pk_block_record *record,
                                 const struct pk_block_record *from) {
    struct pk_block_function *into = &record->data;
    bool absolute = into->scale == PK_SCALE_ABSOLUTE;
    enum pk_block_scale scale = absolute ? PK_SCALE_ABSOLUTE : PK_SCALE_RELATIVE;
    double factor, share = share_of(record, from, merging->weight);
    pk_block_factor(into, scale, &factor);
    PK_TRY_ALLOC(pk_block_function_to_fractions(&merging->into->arena, into));
    into->scale = scale;
    merging->averaged += !absolute;
    for (size_t i = 0; i < into->block_count; i++) {
        double own = PK_MIN(into->frequencies[i] * factor, PK_FREQUENCY_CAP), other = 0;
        pk_block_value(&from->data, pk_block_finder_find(&merging->finder, into->ids[i]), scale,
                       &other);
        double sum = absolute ? own + other * (double)merging->weight : own + (other - own) * share;
        into->frequencies[i] = PK_MIN(sum, PK_FREQUENCY_CAP);
    }
    return NULL;
}

static pk_error *add_record(struct merging *merging, struct pk_block_record *record,
                            const struct pk_block_record *added) {
    struct pk_block_function *into = &record->data;
    const struct pk_block_function *from = &added->data;
    uint64_t weight = merging->weight;
    PK_TRY_ALLOC(pk_block_finder_fill(&merging->finder, from));
    bool whole = into->scale == PK_SCALE_ABSOLUTE && into->counts && from->counts;
    if (!whole && into->scale != PK_SCALE_NONE)
        PK_TRY(add_frequencies(merging, record, added));
    for (size_t i = 0; (whole || into->places) && i < into->block_count; i++) {
        uint32_t other = pk_block_finder_find(&merging->finder, into->ids[i]);
        if (whole)
            into->counts[i] = add_counts(into->counts[i], from->counts[other], weight);
        if (into->places)
            into->places[i].post_link_count =
                add_counts(into->places[i].post_link_count,
                           from->places ? from->places[other].post_link_count : PK_UNKNOWN, weight);
    }
    add_edges(into, from, weight);
    into->entry_count = add_counts(into->entry_count, from->entry_count, weight);
    record->weight = add_counts(record->weight, added->weight, weight);
    return NULL;
}

static pk_error *merge_records(struct merging *merging, const struct pk_blocks *from,
                               const pk_name_id *names, const struct pk_block_partner *partners) {
    struct pk_blocks *into = &merging->into->blocks;
    for (size_t i = 0; i < from->records.count; i++) {
        struct pk_block_record record = from->records.items[i];
        if (partners[i].record != PK_NONE) {
            merging->added++;
            PK_TRY(add_record(merging, &into->records.items[partners[i].record], &record));
            continue;
        }
        PK_TRY_ALLOC(pk_block_function_copy(&merging->into->arena, &record.data));
        if (merging->weight != 1)
            pk_block_function_scale(&record.data, (struct pk_ratio){merging->weight, 1});
        record.name = names[record.name];
        record.weight = add_counts(0, record.weight, merging->weight);
        PK_TRY_ALLOC(PK_ARRAY_PUSH(&into->records, record));
    }
    return NULL;
}

/* Not an error: within one build, an inline function can have another graph in each file. */
static void warn_of_rebuilt(const pk_profile *from, const struct pk_block_partner *partners,
                            const struct pk_listener *listener) {
    size_t count = 0;
    const char *first = NULL;
    for (size_t i = 0; i < from->blocks.records.count; i++)
        if (partners[i].rebuilt && !count++)
            first = pk_name_text(&from->names, from->blocks.records.items[i].name).data;
    if (count)
        pk_diagnose(listener,
                    PK_WARN(PK_FAULT_GRAPH_DIFFERS, .file = from->meta.origin, .function = first),
                    "this and %zu other functions have another graph than in an earlier input, as "
                    "after a rebuild; they are listed again, not added up",
                    count - 1);
}

pk_error *pk_blocks_merge(pk_profile *into, const pk_profile *from,
                          const struct pk_merge_step *step) {
    PK_TRY(check_slots(&into->blocks, &from->blocks));
    PK_TRY(check_scales(into, from, step->weight));
    if (step->will_settle)
        PK_TRY(pk_blocks_extend_index(&into->blocks));
    struct merging merging = {into, step->weight};
    struct pk_block_partner *partners;
    PK_TRY(pk_blocks_pair(from, into, step->names, &partners));
    pk_error *error = check_partners(into, from, partners);
    if (!error)
        error = merge_records(&merging, &from->blocks, step->names, partners);
    if (!error)
        warn_of_rebuilt(from, partners, step->listener);
    free(partners);
    pk_block_finder_release(&merging.finder);
    PK_TRY(error);
    if (merging.averaged)
        pk_diagnose(
            step->listener, PK_INFORM(PK_FAULT_FREQUENCIES_AVERAGED, .file = from->meta.origin),
            "the frequencies of %zu functions are not counts, so they are averaged: by entry "
            "count where that is known, else by the inputs' weights",
            merging.averaged);
    into->blocks.bare_integers = from->blocks.bare_integers;
    /* A guessed scale can still be corrected, unless values have been combined under it. */
    into->blocks.scale_guessed = from->blocks.scale_guessed && step->weight == 1 &&
                                 !merging.added &&
                                 (into->blocks.scale_guessed || !(into->kinds & PK_BLOCKS));
    for (enum pk_slot_kind kind = 0; kind < PK_SLOT_KIND_COUNT; kind++)
        if (from->blocks.slots[kind].counts)
            PK_TRY(
                pk_blocks_add_weighted_slots(into, kind, from->blocks.slots[kind], step->weight));
    for (size_t i = 0; i < from->blocks.runs.count; i++)
        PK_TRY(pk_blocks_append_run(into, from->blocks.runs.items[i]));
    return NULL;
}
