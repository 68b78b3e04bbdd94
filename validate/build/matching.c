#include "validate/build/matching.h"

#include "model/names/pairing.h"

enum { IS_REPEAT = 1, IS_MATCHED = 2 };

static uint32_t find_function(const struct pk_matching *matching, pk_name_id name, uint64_t hash) {
    uint32_t first = matching->first_function[name];
    if (first == PK_NONE || matching->build->list.items[first].hash == hash)
        return first;
    PK_EACH_CANDIDATE (id, &matching->functions, pk_mix(name, hash)) {
        const struct pk_program_record *function = &matching->build->list.items[id];
        if (function->name == name && function->hash == hash)
            return id;
    }
    return PK_NONE;
}

static pk_error *index_build(struct pk_matching *matching) {
    const struct pk_program_records *build = matching->build;
    size_t names = build->names.entries.count;
    matching->first_function = pk_allocate(names, sizeof *matching->first_function);
    matching->name_is_claimed = pk_allocate_zeroed(names, sizeof(bool));
    matching->states = pk_allocate_zeroed(build->list.count, 1);
    PK_TRY_ALLOC(matching->first_function && matching->name_is_claimed && matching->states);
    memset(matching->first_function, 0xff, names * sizeof *matching->first_function);
    for (uint32_t id = 0; id < build->list.count; id++) {
        const struct pk_program_record *function = &build->list.items[id];
        if (find_function(matching, function->name, function->hash) != PK_NONE)
            matching->states[id] = IS_REPEAT;
        else if (matching->first_function[function->name] == PK_NONE)
            matching->first_function[function->name] = id;
        else
            PK_TRY_ALLOC(
                pk_index_add(&matching->functions, pk_mix(function->name, function->hash), id));
    }
    return NULL;
}

/* The two passes of context-sensitive PGO are two builds, each with its own records. */
static pk_error *claim_records(struct pk_matching *matching) {
    const struct pk_counters *counters = &matching->subject->profile->counters;
    bool build_has[2] = {!matching->has_hashes, false};
    for (size_t id = 0; id < matching->build->list.count; id++)
        build_has[(matching->build->list.items[id].hash & PK_CS_HASH_BIT) != 0] = true;
    if (!build_has[0] && matching->subject->validation->build->is_ir &&
        (counters->flags & (PK_IR_LEVEL | PK_CONTEXT_SENSITIVE)) == PK_IR_LEVEL)
        return pk_error_advise(pk_error_new(PK_ERROR_INCOMPATIBLE,
                                            "the build has only the records of "
                                            "-fcs-profile-generate, and the profile has none"),
                               "give a build that is made with -fprofile-generate");
    PK_TRY_ALLOC(PK_ARRAY_RESERVE(&matching->claims, counters->records.count));
    for (size_t id = 0; id < counters->records.count; id++) {
        const struct pk_record *record = &counters->records.items[id];
        if (!(counters->flags & PK_CONTEXT_SENSITIVE) ||
            build_has[pk_record_is_cs(counters->flags, &record->data)])
            matching->claims.items[matching->claims.count++] =
                (struct pk_claim){record->name, record->data.counter_count, record->data.hash,
                                  pk_record_weight(&record->data)};
    }
    return NULL;
}

static pk_error *claim_node(struct pk_matching *matching, struct pk_id_index *index,
                            const struct pk_sample_node *owner, uint64_t weight) {
    uint64_t hash = matching->has_hashes ? owner->checksum : 0, key = pk_mix(owner->name, hash);
    PK_EACH_CANDIDATE (id, index, key) {
        struct pk_claim *claim = &matching->claims.items[id];
        if (claim->name == owner->name && claim->hash == hash) {
            claim->weight = pk_saturating_add(claim->weight, weight);
            return NULL;
        }
    }
    PK_TRY_ALLOC(
        PK_ARRAY_PUSH(&matching->claims, (struct pk_claim){owner->name, 0, hash, weight}) &&
        pk_index_add(index, key, matching->claims.count - 1));
    return NULL;
}

/* An inlinee stands or falls with its record, unless its own checksum can be compared. */
static pk_error *claim_samples(struct pk_matching *matching) {
    const pk_profile *profile = matching->subject->profile;
    struct pk_id_index index = {0};
    pk_error *error = NULL;
    for (size_t id = 0; !error && id < profile->samples.records.count; id++) {
        const struct pk_sample_node *top = profile->samples.records.items[id].nodes;
        bool is_there = pk_names_find_guid(&matching->build->names,
                                           pk_name_guid(&profile->names, top->name)) != PK_NONE;
        PK_EACH_COUNTED_NODE (node, top)
            if (!error)
                error = claim_node(matching, &index,
                                   matching->has_hashes && is_there && node->checksum ? node : top,
                                   pk_line_weight(node).total);
    }
    pk_index_release(&index);
    return error;
}

/* As far as the build can tell it: symbols have no file. */
static struct pk_span spelling_of(const struct pk_matching *matching,
                                  const struct pk_claim *claim) {
    const pk_profile *profile = matching->subject->profile;
    struct pk_span text = pk_name_text(&profile->names, claim->name);
    bool by_symbol = !matching->has_hashes && (profile->kinds & PK_COUNTERS);
    return by_symbol && text.data ? pk_name_split(text).function : text;
}

static pk_name_id with_function(const struct pk_matching *matching, pk_name_id name) {
    return name != PK_NONE && matching->first_function[name] != PK_NONE ? name : PK_NONE;
}

static pk_name_id find_name(const struct pk_matching *matching, struct pk_span text) {
    return text.data ? with_function(matching, pk_names_find(&matching->build->names, text))
                     : PK_NONE;
}

static void judge(struct pk_matching *matching, struct pk_claim *claim, pk_name_id name) {
    const pk_profile *profile = matching->subject->profile;
    matching->name_is_claimed[name] = true;
    uint32_t found = find_function(matching, name, matching->has_hashes ? claim->hash : 0);
    enum pk_fate fate = PK_APPLIES;
    /* Clang 22 instruments with masked hashes, yet looks up whole ones in an older version. */
    if (found == PK_NONE && (profile->kinds & PK_COUNTERS) &&
        !(profile->counters.flags & PK_IR_LEVEL) && matching->subject->purpose == PK_FOR_PGO) {
        found = find_function(matching, name, claim->hash & ~PK_TOP_HASH_BITS);
        if (pk_format_is(profile->meta.row, PK_FORMAT_INDEXED) &&
            profile->meta.version >= PK_HASHES_LLVM_22)
            fate = PK_TOO_WIDE;
    }
    claim->partner = found == PK_NONE ? matching->first_function[name] : found;
    bool fits = found != PK_NONE &&
                (!matching->has_hashes || matching->subject->validation->build->has_other_layout ||
                 matching->build->list.items[found].counter_count == claim->counter_count);
    claim->fate = fits ? fate : PK_STALE;
    if (claim->fate == PK_APPLIES)
        matching->states[found] |= IS_MATCHED;
}

static void note_respelling(struct pk_matching *matching, struct pk_claim *claim, pk_name_id name) {
    uint32_t found = find_function(matching, name, matching->has_hashes ? claim->hash : 0);
    claim->fate = found == PK_NONE ? PK_STALE : PK_RENAMED;
    claim->partner = found == PK_NONE ? matching->first_function[name] : found;
    claim->is_certain = true;
}

static void look_up(struct pk_matching *matching, struct pk_claim *claim) {
    const pk_profile *profile = matching->subject->profile;
    struct pk_span text = spelling_of(matching, claim);
    const struct pk_name *own = pk_subject_name(matching->subject, claim->name);
    uint64_t guid = text.size == own->length ? own->guid : pk_md5_low(text);
    pk_name_id name = with_function(matching, pk_names_find_guid(&matching->build->names, guid));
    claim->partner = PK_NONE;
    if (name != PK_NONE) {
        judge(matching, claim, name);
    } else if (!text.data) {
        return;
    } else if (profile->kinds & PK_SAMPLES) {
        if ((name = find_name(matching, pk_canonical_name(text, PK_CUT_KNOWN))) != PK_NONE)
            note_respelling(matching, claim, name);
    } else if (profile->counters.flags & PK_IR_LEVEL) {
        struct pk_span other = pk_other_delimiter(text, &matching->spelling);
        if ((name = find_name(matching, other)) == PK_NONE)
            return;
        /* LLVM 18 and later try the old spelling, if the profile lacks the new one. */
        if (pk_name_split(text).separator == ':' &&
            pk_names_find(&profile->names, other) == PK_NONE)
            judge(matching, claim, name);
        else
            note_respelling(matching, claim, name);
    }
}

static uint64_t key_of(struct pk_span name) {
    return pk_function_key((struct pk_name){name.data, name.size}, PK_SAME_ACROSS_BUILDS);
}

static pk_error *list_unmatched(const struct pk_matching *matching, bool by_hash,
                                pk_unmatched_list *ours, pk_unmatched_list *theirs) {
    const struct pk_program_records *build = matching->build;
    for (uint32_t id = 0; id < matching->claims.count; id++) {
        const struct pk_claim *claim = &matching->claims.items[id];
        struct pk_span name = spelling_of(matching, claim);
        if (claim->fate != PK_GONE || !name.data)
            continue;
        uint64_t key = pk_mix(key_of(name), by_hash ? claim->hash : 0);
        PK_TRY_ALLOC(PK_ARRAY_PUSH(ours, (struct pk_unmatched){name, key, id, PK_NONE}));
    }
    for (uint32_t id = 0; ours->count && id < build->list.count; id++) {
        const struct pk_program_record *function = &build->list.items[id];
        struct pk_span name = pk_name_text(&build->names, function->name);
        if (matching->states[id] || matching->name_is_claimed[function->name] || !name.data)
            continue;
        uint64_t key = pk_mix(key_of(name), by_hash ? function->hash : 0);
        PK_TRY_ALLOC(PK_ARRAY_PUSH(theirs, (struct pk_unmatched){name, key, id, PK_NONE}));
    }
    return NULL;
}

static pk_error *recognise(struct pk_matching *matching, bool by_hash, enum pk_fate fate) {
    pk_unmatched_list ours = {0}, theirs = {0};
    pk_error *error = list_unmatched(matching, by_hash, &ours, &theirs);
    if (!error)
        error = pk_pair_unmatched(&ours, &theirs);
    for (size_t i = 0; !error && i < ours.count; i++) {
        const struct pk_unmatched *function = &ours.items[i];
        struct pk_claim *claim = &matching->claims.items[function->id];
        if (function->partner == PK_NONE)
            continue;
        claim->fate = fate;
        claim->partner = function->partner;
        claim->is_certain = function->is_certain;
        matching->states[function->partner] |= IS_MATCHED;
    }
    PK_ARRAY_FREE(&ours);
    PK_ARRAY_FREE(&theirs);
    return error;
}

/* Without the flag, clang cuts `.__uniq.N` from its own names before it looks them up. */
static bool ignores_uniq(const pk_profile *profile) {
    return profile->samples.file.sections && !(profile->samples.flags & PK_SAMPLE_UNIQ);
}

static bool is_mentioned(const struct pk_matching *matching, const struct pk_name *name) {
    return pk_names_find_guid(&matching->subject->validation->build->code.mentioned, name->guid) !=
           PK_NONE;
}

static bool survives_by_name(const struct pk_matching *matching, const struct pk_claim *claim) {
    const pk_profile *profile = matching->subject->profile;
    struct pk_span text = spelling_of(matching, claim);
    const struct pk_name *own = pk_subject_name(matching->subject, claim->name);
    if (claim->fate == PK_RENAMED && ignores_uniq(profile)) {
        pk_name_id name = matching->build->list.items[claim->partner].name;
        struct pk_span symbol = pk_name_text(&matching->build->names, name);
        symbol.size -= pk_uniq_suffix(symbol).size;
        return pk_span_equal(symbol, text);
    }
    /* A function without a symbol may have been inlined everywhere, as static ones often are. */
    return claim->fate == PK_GONE && !matching->has_hashes &&
           ((text.size < own->length && !matching->is_unrelated) || is_mentioned(matching, own));
}

static bool is_unrelated(const struct pk_matching *matching) {
    bool lacks_external = false;
    for (size_t id = 0; id < matching->claims.count; id++) {
        const struct pk_claim *claim = &matching->claims.items[id];
        const struct pk_name *own = pk_subject_name(matching->subject, claim->name);
        struct pk_span spelling = spelling_of(matching, claim);
        if (claim->fate == PK_GONE && !is_mentioned(matching, own))
            lacks_external |= spelling.size == own->length;
        else if (!spelling.data || !pk_span_is(spelling, "main"))
            return false;
    }
    return lacks_external;
}

pk_error *pk_match_build(struct pk_matching *matching) {
    const struct pk_build *build = matching->subject->validation->build;
    bool sampled = matching->subject->profile->kinds & PK_SAMPLES;
    const struct pk_program_records *hashed =
        sampled ? &build->code.probed : &build->code.instrumented;
    matching->has_hashes = hashed->list.count > 0;
    matching->build = matching->has_hashes ? hashed : &build->code.defined;
    PK_TRY(index_build(matching));
    PK_TRY(sampled ? claim_samples(matching) : claim_records(matching));
    for (size_t id = 0; id < matching->claims.count; id++)
        look_up(matching, &matching->claims.items[id]);
    for (size_t id = 0; id < matching->build->list.count; id++)
        matching->mismatched += !matching->states[id] &&
                                matching->name_is_claimed[matching->build->list.items[id].name];
    PK_TRY(recognise(matching, matching->has_hashes, PK_RENAMED));
    if (matching->has_hashes)
        PK_TRY(recognise(matching, false, PK_STALE));
    matching->is_unrelated = is_unrelated(matching);
    for (size_t id = 0; id < matching->claims.count; id++)
        if (survives_by_name(matching, &matching->claims.items[id]))
            matching->claims.items[id].fate = PK_APPLIES;
    return pk_sink_finish(&matching->spelling);
}

void pk_matching_release(struct pk_matching *matching) {
    PK_ARRAY_FREE(&matching->claims);
    free(matching->first_function);
    free(matching->name_is_claimed);
    free(matching->states);
    pk_index_release(&matching->functions);
    pk_sink_release(&matching->spelling);
}
