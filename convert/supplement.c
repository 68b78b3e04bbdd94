/* Raises the counts of functions that training left cold, if a sample profile shows that they run.
 */
#include "convert/steps.h"
#include "model/names/identity.h"

enum { USUAL_MIN_COUNTERS = 10, SAFETY_FACTOR = 3 };
#define USUAL_ZERO_SHARE 0.7
#define AMBIGUOUS (PK_NONE - 1)

/* What the samples say of one record. */
struct evidence {
    uint64_t entries;
    uint64_t max;
    bool sampled;
};

struct supplement {
    pk_profile *profile;
    struct pk_supplement_options options;
    const struct pk_listener *listener;
    struct pk_names spellings; /* under which samples may name a record */
    PK_ARRAY(uint32_t) owners; /* for each spelling: a record, or AMBIGUOUS */
    struct evidence *evidence; /* for each record */
    uint32_t *path;            /* for each depth of a walk, the record that takes its samples */
};

/* The first `fixed` spellings are full names, which win over the short name of a static function.
 */
static pk_error *add_spelling(struct supplement *supplement, struct pk_span text, uint32_t record,
                              size_t fixed) {
    pk_name_id id = pk_names_add(&supplement->spellings, text);
    PK_TRY_ALLOC(id != PK_NONE);
    if (id == supplement->owners.count)
        PK_TRY_ALLOC(PK_ARRAY_PUSH(&supplement->owners, record));
    else if (id >= fixed)
        supplement->owners.items[id] = AMBIGUOUS;
    return NULL;
}

static bool has_uniq_names(const pk_profile *sampled) {
    bool found = sampled->samples.flags & PK_SAMPLE_UNIQ;
    for (size_t i = 0; !found && i < sampled->samples.contexts.count; i++) {
        struct pk_span name =
            pk_name_text(&sampled->names, sampled->samples.contexts.items[i].name);
        found = name.data && pk_uniq_suffix(name).size;
    }
    return found;
}

/* Samples name a static function without its file, and with or without a unique suffix. */
static pk_error *add_static_spellings(struct supplement *supplement) {
    bool uniq = has_uniq_names(supplement->options.samples);
    struct pk_sink spelling = {0};
    for (pk_name_id id = 0, fixed = (pk_name_id)supplement->owners.count; id < fixed; id++) {
        struct pk_name_parts parts = pk_name_split(pk_name_text(&supplement->spellings, id));
        if (!parts.file.size || !parts.function.size)
            continue;
        spelling.used = 0;
        pk_put_static_symbol(&spelling, parts, uniq);
        pk_sink_fail(&spelling, add_spelling(supplement, pk_sink_bytes(&spelling),
                                             supplement->owners.items[id], fixed));
    }
    pk_error *error = pk_sink_finish(&spelling);
    pk_sink_release(&spelling);
    return error;
}

/* Samples cannot tell apart the records of a name with several hashes, so those stay as they are.
 */
static pk_error *collect_spellings(struct supplement *supplement) {
    const pk_profile *profile = supplement->profile;
    const struct pk_record *records = profile->counters.records.items;
    uint32_t *per_name = pk_allocate_zeroed(profile->names.entries.count, sizeof *per_name);
    PK_TRY_ALLOC(per_name);
    for (size_t id = 0; id < profile->counters.records.count; id++)
        per_name[records[id].name]++;
    pk_error *error = NULL;
    for (uint32_t id = 0; !error && id < profile->counters.records.count; id++)
        if (per_name[records[id].name] == 1)
            error =
                add_spelling(supplement, pk_name_text(&profile->names, records[id].name), id, 0);
    free(per_name);
    PK_TRY(error);
    PK_TRY(add_static_spellings(supplement));
    PK_TRY_ALLOC(pk_names_index_guids(&supplement->spellings, 1));
    return NULL;
}

static uint32_t owner_of(const struct supplement *supplement, const struct pk_sample_node *node) {
    struct pk_name name = pk_name_of(&supplement->options.samples->names, node->name);
    pk_name_id id = pk_names_find_guid(&supplement->spellings, name.guid);
    uint32_t owner = id < supplement->owners.count ? supplement->owners.items[id] : PK_NONE;
    if (owner == AMBIGUOUS && !node->depth)
        pk_diagnose(supplement->listener, PK_WARN(PK_FAULT_AMBIGUOUS_STATIC, .file = NULL),
                    "Static function %s has multiple promoted names, cannot adjust profile.",
                    pk_name_text(&supplement->spellings, id).data);
    return owner == AMBIGUOUS ? PK_NONE : owner;
}

/* An inlinee without a record was inlined before instrumentation, so its caller counts for it. */
static void weigh(struct supplement *supplement, const struct pk_sample_record *record) {
    PK_EACH_SAMPLE_NODE (node, record->nodes) {
        uint32_t own = owner_of(supplement, node);
        uint32_t owner = own == PK_NONE && node->depth ? supplement->path[node->depth - 1] : own;
        supplement->path[node->depth] = owner;
        if (owner == PK_NONE)
            continue;
        struct evidence *evidence = &supplement->evidence[owner];
        uint64_t entries =
            node->depth ? node->estimate
                        : pk_sample_entry_estimate(&supplement->options.samples->samples, record);
        evidence->sampled = true;
        evidence->entries = pk_saturating_add(evidence->entries, own == PK_NONE ? 0 : entries);
        PK_EACH_SAMPLE_CELL (cell, node)
            if (cell->kind == PK_CELL_BODY)
                evidence->max = PK_MAX(evidence->max, cell->count);
    }
}

struct thresholds {
    uint64_t hot, cold;
};

static pk_error *raise_counts(pk_profile *profile, size_t id, bool hot, struct thresholds counted,
                              const struct pk_supplement_options *options) {
    const struct pk_record_data *data = &profile->counters.records.items[id].data;
    uint64_t max = 0;
    size_t zeros = 0;
    for (size_t i = 0; i < data->counter_count; i++) {
        max = PK_MAX(max, data->counts[i]);
        zeros += !data->counts[i];
    }
    if (max > counted.cold || data->counter_count < options->min_counters)
        return NULL;
    /* So many zeros would mislead the compiler, which then does better with no counts. */
    if (!max || (float)zeros / (float)data->counter_count > (float)options->zero_share) {
        pk_counters_mark(profile, id, hot);
        return NULL;
    }
    uint64_t wanted = pk_saturating_multiply(hot ? counted.hot : counted.cold, SAFETY_FACTOR);
    return wanted > max ? pk_counters_scale(profile, id, (struct pk_ratio){wanted, max}) : NULL;
}

static pk_error *find_thresholds(const pk_profile *profile, struct thresholds *out) {
    struct pk_summary computed;
    const struct pk_summary *summary = profile->meta.stored_summary;
    if (!summary) {
        PK_TRY(pk_profile_summary(profile, &computed));
        summary = &computed;
    }
    *out = (struct thresholds){pk_summary_threshold(summary, PK_HOT_CUTOFF),
                               pk_summary_threshold(summary, PK_COLD_CUTOFF)};
    return NULL;
}

static pk_error *apply(struct supplement *supplement) {
    const struct pk_supplement_options *options = &supplement->options;
    const struct pk_counters *counters = &supplement->profile->counters;
    struct thresholds sampled, counted;
    PK_TRY(find_thresholds(options->samples, &sampled));
    PK_TRY(find_thresholds(supplement->profile, &counted));
    if (options->cold_count)
        counted.cold = options->cold_count;
    PK_TRY(collect_spellings(supplement));
    PK_TRY_ALLOC(supplement->path = pk_allocate(PK_SAMPLE_MAX_DEPTH + 1, sizeof(uint32_t)));
    PK_TRY_ALLOC(supplement->evidence =
                     pk_allocate_zeroed(counters->records.count, sizeof(struct evidence)));
    for (size_t i = 0; i < options->samples->samples.records.count; i++)
        weigh(supplement, &options->samples->samples.records.items[i]);
    for (size_t id = 0; id < counters->records.count; id++) {
        struct evidence evidence = supplement->evidence[id];
        uint64_t hotness = PK_MAX(evidence.entries, evidence.max);
        if (evidence.sampled && hotness >= sampled.cold)
            PK_TRY(raise_counts(supplement->profile, id, hotness >= sampled.hot, counted, options));
    }
    return NULL;
}

pk_error *pk_step_supplement(pk_profile *profile, const struct pk_conversion *conversion) {
    struct supplement supplement = {profile, .listener = &conversion->options->listener};
    struct pk_supplement_options *options = &supplement.options;
    pk_options_load(options, sizeof *options, conversion->options->supplement);
    if (!options->samples)
        return NULL;
    if (!(profile->kinds & PK_COUNTERS) || !(options->samples->kinds & PK_SAMPLES))
        return pk_error_new(
            PK_ERROR_IMPOSSIBLE,
            "samples supplement counters, and here %s data is to supplement %s data",
            pk_kinds_name(options->samples->kinds), pk_kinds_name(profile->kinds));
    if (!options->min_counters)
        options->min_counters = USUAL_MIN_COUNTERS;
    if (!options->has_zero_share)
        options->zero_share = USUAL_ZERO_SHARE;
    pk_error *error = apply(&supplement);
    pk_names_release(&supplement.spellings);
    PK_ARRAY_FREE(&supplement.owners);
    free(supplement.path);
    free(supplement.evidence);
    return error;
}
