#include "validate/build/matching.h"

#include "model/names/identity.h"
#include "validate/build/promotion.h"

enum { BATCH = 32 };

struct pk_name_state {
    uint32_t first_function; /* PK_NONE if it has none */
    uint8_t stages;          /* in which the build has it */
    uint8_t sought_stages;   /* in which the profile has it too */
};

static bool is_ir(const struct pk_matching *matching) {
    return matching->has_hashes && (matching->subject->profile->counters.flags & PK_IR_LEVEL);
}

static uint8_t stage_of(const struct pk_matching *matching, uint64_t hash) {
    return is_ir(matching) && (hash & PK_CS_HASH_BIT) ? PK_SECOND_STAGE : PK_FIRST_STAGE;
}

static uint32_t find_function(const struct pk_matching *matching, pk_name_id name, uint64_t hash) {
    uint32_t first = matching->names[name].first_function;
    if (first == PK_NONE || !matching->has_hashes ||
        matching->build->list.items[first].hash == hash)
        return first;
    PK_EACH_CANDIDATE (id, &matching->functions, pk_mix(name, hash)) {
        const struct pk_program_record *function = &matching->build->list.items[id];
        if (function->name == name && function->hash == hash)
            return id;
    }
    return PK_NONE;
}

/* Gives the stages of the build. */
static pk_error *index_build(struct pk_matching *matching, unsigned *stages) {
    const struct pk_program_records *build = matching->build;
    matching->names =
        pk_scratch(matching->subject, build->names.entries.count, sizeof *matching->names);
    matching->states = pk_scratch(matching->subject, build->list.count, 1);
    PK_TRY_ALLOC(matching->names && matching->states);
    for (size_t id = 0; id < build->names.entries.count; id++)
        matching->names[id] = (struct pk_name_state){PK_NONE};
    for (uint32_t id = 0; id < build->list.count; id++) {
        const struct pk_program_record *function = &build->list.items[id];
        struct pk_name_state *name = &matching->names[function->name];
        name->stages |= stage_of(matching, function->hash);
        *stages |= name->stages;
        if (find_function(matching, function->name, function->hash) != PK_NONE)
            matching->states[id] = PK_NOT_COMPARED;
        else if (name->first_function == PK_NONE)
            name->first_function = id;
        else
            PK_TRY_ALLOC(
                pk_index_add(&matching->functions, pk_mix(function->name, function->hash), id));
    }
    return NULL;
}

static pk_error *list_records(struct pk_matching *matching, unsigned build_stages) {
    const struct pk_counters *counters = &matching->subject->profile->counters;
    if (build_stages == PK_SECOND_STAGE && matching->subject->validation->build->is_ir &&
        !(counters->flags & PK_CONTEXT_SENSITIVE))
        return pk_error_advise(pk_error_new(PK_ERROR_INCOMPATIBLE,
                                            "the build has only the records of "
                                            "-fcs-profile-generate, and the profile has none"),
                               "give a build that is made with -fprofile-generate");
    PK_TRY_ALLOC(PK_ARRAY_RESERVE(&matching->lookups, counters->records.count));
    for (size_t id = 0; id < counters->records.count; id++) {
        const struct pk_record *record = &counters->records.items[id];
        unsigned stage =
            pk_record_is_cs(counters->flags, &record->data) ? PK_SECOND_STAGE : PK_FIRST_STAGE;
        if ((counters->flags & PK_CONTEXT_SENSITIVE) && !(build_stages & stage))
            matching->skipped_stages |= stage;
        else
            matching->lookups.items[matching->lookups.count++] = (struct pk_lookup){
                record->name, &record->data, record->data.hash, pk_record_weight(&record->data)};
    }
    return NULL;
}

static pk_error *list_node(struct pk_matching *matching, struct pk_id_index *index,
                           const struct pk_sample_node *owner, uint64_t weight) {
    uint64_t hash = matching->has_hashes ? owner->checksum : 0, key = pk_mix(owner->name, hash);
    PK_EACH_CANDIDATE (id, index, key) {
        struct pk_lookup *lookup = &matching->lookups.items[id];
        if (lookup->name == owner->name && lookup->hash == hash) {
            lookup->weight = pk_saturating_add(lookup->weight, weight);
            return NULL;
        }
    }
    PK_TRY_ALLOC(
        PK_ARRAY_PUSH(&matching->lookups, (struct pk_lookup){owner->name, NULL, hash, weight}) &&
        pk_index_add(index, key, matching->lookups.count - 1));
    return NULL;
}

/* An inlinee's samples apply if those of its record do, unless its own checksum can be compared. */
static pk_error *list_samples(struct pk_matching *matching) {
    const pk_profile *profile = matching->subject->profile;
    struct pk_id_index index = {0};
    pk_error *error = NULL;
    for (size_t id = 0; !error && id < profile->samples.records.count; id++) {
        const struct pk_sample_node *top = profile->samples.records.items[id].nodes;
        bool is_there = pk_names_find_guid(&matching->build->names,
                                           pk_name_guid(&profile->names, top->name)) != PK_NONE;
        PK_EACH_COUNTED_NODE (node, top)
            if (!error)
                error = list_node(matching, &index,
                                  matching->has_hashes && is_there && node->checksum ? node : top,
                                  pk_line_weight(node).total);
    }
    pk_index_release(&index);
    return error;
}

/* Without the flag, clang cuts `.__uniq.N` from its own names before it looks them up. */
static bool cuts_uniq(const pk_profile *profile) {
    return profile->samples.file.sections && !(profile->samples.flags & PK_SAMPLE_UNIQ);
}

static pk_error *index_without_uniq(struct pk_matching *matching, const struct pk_names *names) {
    for (pk_name_id id = 0; id < names->entries.count; id++) {
        struct pk_span name = pk_name_text(names, id), suffix = pk_uniq_suffix(name);
        if (!suffix.size)
            continue;
        name.size = (size_t)(suffix.data - name.data);
        struct pk_keyed cut = {pk_md5_low(name), names == &matching->build->names ? id : PK_NONE};
        PK_TRY_ALLOC(PK_MAP_FIND(&matching->without_uniq, cut.key) != PK_NONE ||
                     PK_MAP_ADD(&matching->without_uniq, cut));
    }
    return NULL;
}

/* PK_NONE unless the build has a function of that name, in the stage of the lookup. */
static pk_name_id in_stage(const struct pk_matching *matching, const struct pk_lookup *lookup,
                           pk_name_id name) {
    return name != PK_NONE && (matching->names[name].stages & stage_of(matching, lookup->hash))
               ? name
               : PK_NONE;
}

static pk_name_id find_name(const struct pk_matching *matching, const struct pk_lookup *lookup,
                            struct pk_span text) {
    return text.data ? in_stage(matching, lookup, pk_names_find(&matching->build->names, text))
                     : PK_NONE;
}

static void compare(struct pk_matching *matching, struct pk_lookup *lookup, pk_name_id name) {
    const struct pk_subject *subject = matching->subject;
    const pk_profile *profile = subject->profile;
    matching->names[name].sought_stages |= stage_of(matching, lookup->hash);
    uint32_t found = find_function(matching, name, lookup->hash);
    enum pk_outcome outcome = PK_APPLIES;
    /* Clang 22 instruments with masked hashes, yet looks up whole ones in an older version. */
    if (found == PK_NONE && lookup->data && !is_ir(matching) && subject->purpose == PK_FOR_PGO) {
        found = find_function(matching, name, lookup->hash & ~PK_TOP_HASH_BITS);
        if (pk_format_is(profile->meta.row, PK_FORMAT_INDEXED) &&
            profile->meta.version >= PK_HASHES_LLVM_22)
            outcome = PK_LOST_OTHERWISE;
    }
    lookup->counterpart = found == PK_NONE ? matching->names[name].first_function : found;
    bool fits =
        found != PK_NONE &&
        (!matching->has_hashes || !lookup->data || subject->validation->build->has_other_layout ||
         matching->build->list.items[found].counter_count == lookup->data->counter_count);
    lookup->outcome = fits ? outcome : PK_STALE;
    if (lookup->outcome == PK_APPLIES)
        matching->states[found] = PK_GETS_COUNTS;
}

static void note_respelling(struct pk_matching *matching, struct pk_lookup *lookup,
                            pk_name_id name) {
    uint32_t found = find_function(matching, name, lookup->hash);
    lookup->outcome = found == PK_NONE ? PK_STALE : PK_RENAMED;
    lookup->counterpart = found == PK_NONE ? matching->names[name].first_function : found;
    lookup->is_certain = true;
    if (matching->states[lookup->counterpart] == PK_NO_PROFILE)
        matching->states[lookup->counterpart] = PK_HAD_OTHER_NAME;
}

static void look_up_counters(struct pk_matching *matching, struct pk_lookup *lookup) {
    const pk_profile *profile = matching->subject->profile;
    struct pk_span text = pk_lookup_spelling(matching, lookup);
    const struct pk_name *own = pk_subject_name(matching->subject, lookup->name);
    uint64_t guid = text.size == own->length ? own->guid : pk_md5_low(text);
    pk_name_id name = in_stage(matching, lookup, pk_names_find_guid(&matching->build->names, guid));
    if (name != PK_NONE) {
        compare(matching, lookup, name);
    } else if (text.data && (profile->counters.flags & PK_IR_LEVEL)) {
        struct pk_span other = pk_other_delimiter(text, &matching->spelling);
        if ((name = find_name(matching, lookup, other)) == PK_NONE)
            return;
        /* LLVM 18 and later try the old spelling, if the profile lacks the new one. */
        if (pk_name_split(text).separator == ':' &&
            pk_names_find(&profile->names, other) == PK_NONE)
            compare(matching, lookup, name);
        else
            note_respelling(matching, lookup, name);
    }
}

static void look_up_samples(struct pk_matching *matching, struct pk_lookup *lookup) {
    const pk_profile *profile = matching->subject->profile;
    const struct pk_name *own = pk_subject_name(matching->subject, lookup->name);
    struct pk_span text = {own->text, own->length};
    bool for_gcc = matching->subject->validation->target.gcc;
    pk_name_id name =
        in_stage(matching, lookup, pk_names_find_guid(&matching->build->names, own->guid));
    if ((text.data && !for_gcc && pk_is_cut_by_sample_loader(text)) ||
        (name != PK_NONE && cuts_uniq(profile) &&
         pk_uniq_suffix(pk_name_text(&matching->build->names, name)).size)) {
        lookup->outcome = PK_NEVER_SOUGHT;
        return;
    }
    uint32_t cut = PK_MAP_FIND(&matching->without_uniq, own->guid);
    if (name == PK_NONE && cut != PK_NONE)
        name = (pk_name_id)matching->without_uniq.items[cut].value;
    /* GCC cuts the names of the profile too. */
    if (name == PK_NONE && for_gcc && text.data)
        name = find_name(matching, lookup, pk_name_stem(pk_symbol_of(text)));
    if (name != PK_NONE)
        compare(matching, lookup, name);
    else if (cut != PK_NONE)
        lookup->outcome = PK_APPLIES;
    else if ((name = find_name(matching, lookup, pk_canonical_name(text, PK_CUT_KNOWN))) != PK_NONE)
        note_respelling(matching, lookup, name);
    else if (find_name(matching, lookup, pk_canonical_name(text, PK_CUT_ALL)) != PK_NONE)
        lookup->outcome = pk_uniq_suffix(text).size ? PK_APPLIES : PK_NEVER_SOUGHT;
}

static uint64_t key_without_suffix(struct pk_span name, uint64_t hash) {
    name.size -= pk_link_time_suffix(name).size;
    return pk_mix(pk_hash_bytes(name), hash);
}

static void follow_promotion(struct pk_matching *matching, struct pk_lookup *lookup,
                             const struct pk_id_index *index, struct pk_span final) {
    const struct pk_program_records *build = matching->build;
    struct pk_span name = pk_name_text(&matching->subject->profile->names, lookup->name);
    uint64_t key = key_without_suffix(name, lookup->hash);
    bool has_instrumented_name = lookup->outcome == PK_APPLIES;
    uint32_t found = has_instrumented_name ? lookup->counterpart : PK_NONE;
    PK_EACH_CANDIDATE (id, index, key)
        if (found == PK_NONE && matching->states[id] != PK_GETS_COUNTS &&
            key_without_suffix(pk_name_text(&build->names, build->list.items[id].name),
                               build->list.items[id].hash) == key)
            found = id;
    if (found == PK_NONE)
        return;
    /* Without the final program, a record that was renamed is taken to have been repaired. */
    bool applies =
        final.size ? pk_span_equal(pk_link_time_suffix(name), final) : !has_instrumented_name;
    lookup->counterpart = found;
    lookup->outcome = applies ? PK_APPLIES : PK_LOST_OTHERWISE;
    matching->states[found] = applies ? PK_GETS_COUNTS : PK_HAD_OTHER_NAME;
}

/* What counts is the suffix in the final program, and not the one in the instrumented build. */
static pk_error *follow_promotions(struct pk_matching *matching) {
    const struct pk_program_records *build = matching->build;
    struct pk_span *finals = NULL;
    struct pk_id_index index = {0};
    pk_error *error = pk_find_final_suffixes(matching->subject, &finals);
    for (size_t id = 0; !error && id < build->list.count; id++) {
        struct pk_span name = pk_name_text(&build->names, build->list.items[id].name);
        if (pk_link_time_suffix(name).size &&
            !pk_index_add(&index, key_without_suffix(name, build->list.items[id].hash), id))
            error = pk_error_no_memory();
    }
    for (size_t id = 0; !error && id < matching->lookups.count; id++) {
        struct pk_lookup *lookup = &matching->lookups.items[id];
        if (stage_of(matching, lookup->hash) == PK_SECOND_STAGE &&
            pk_link_time_suffix(pk_name_text(&matching->subject->profile->names, lookup->name))
                .size)
            follow_promotion(matching, lookup, &index, finals[lookup->name]);
    }
    pk_index_release(&index);
    return error;
}

static void note_mismatches(struct pk_matching *matching) {
    bool has_second_stage = matching->subject->profile->counters.flags & PK_CONTEXT_SENSITIVE;
    for (size_t id = 0; id < matching->build->list.count; id++) {
        const struct pk_program_record *function = &matching->build->list.items[id];
        uint8_t stage = stage_of(matching, function->hash), *state = &matching->states[id];
        if (*state == PK_GETS_COUNTS || *state == PK_NOT_COMPARED || *state == PK_HAD_OTHER_NAME)
            continue;
        if (matching->names[function->name].sought_stages & stage)
            *state = PK_MISMATCHED;
        else if (stage == PK_SECOND_STAGE && !has_second_stage)
            *state = PK_NOT_COMPARED;
    }
}

/* A lookup is a chain of three cache misses. This finds the names of a batch first, and starts
 * fetching what follows from them, so that the misses overlap. */
static void prefetch_batch(const struct pk_matching *matching, size_t begin, size_t end) {
    pk_name_id names[BATCH];
    for (size_t id = begin; id < end; id++)
        pk_index_prefetch(
            &matching->build->names.by_guid,
            pk_subject_name(matching->subject, matching->lookups.items[id].name)->guid);
    for (size_t id = begin; id < end; id++) {
        names[id - begin] = pk_names_find_guid(
            &matching->build->names,
            pk_subject_name(matching->subject, matching->lookups.items[id].name)->guid);
        if (names[id - begin] != PK_NONE)
            pk_prefetch(&matching->names[names[id - begin]]);
    }
    for (size_t i = 0; i < end - begin; i++)
        if (names[i] != PK_NONE && matching->names[names[i]].first_function != PK_NONE)
            pk_prefetch(&matching->build->list.items[matching->names[names[i]].first_function]);
}

pk_error *pk_look_up_all(struct pk_matching *matching) {
    const struct pk_code *code = &matching->subject->validation->build->code;
    const pk_profile *profile = matching->subject->profile;
    bool sampled = profile->kinds & PK_SAMPLES;
    const struct pk_program_records *hashed = sampled ? &code->probed : &code->instrumented;
    matching->has_hashes = hashed->list.count > 0;
    matching->build = matching->has_hashes ? hashed : &code->defined;
    unsigned stages = 0;
    PK_TRY(index_build(matching, &stages));
    PK_TRY(sampled ? list_samples(matching) : list_records(matching, stages));
    if (cuts_uniq(profile)) {
        PK_TRY(index_without_uniq(matching, &matching->build->names));
        PK_TRY(index_without_uniq(matching, &code->mentioned));
    }
    for (size_t id = 0; id < matching->lookups.count; id++) {
        if (id % BATCH == 0)
            prefetch_batch(matching, id, PK_MIN(id + BATCH, matching->lookups.count));
        matching->lookups.items[id].counterpart = PK_NONE;
        (sampled ? look_up_samples : look_up_counters)(matching, &matching->lookups.items[id]);
    }
    if (profile->counters.flags & PK_CONTEXT_SENSITIVE)
        PK_TRY(follow_promotions(matching));
    note_mismatches(matching);
    return pk_sink_finish(&matching->spelling);
}

void pk_matching_release(struct pk_matching *matching) {
    PK_ARRAY_FREE(&matching->lookups);
    pk_index_release(&matching->functions);
    PK_MAP_FREE(&matching->without_uniq);
    pk_sink_release(&matching->spelling);
}
