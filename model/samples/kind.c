#include "model/profile.h"

static bool all_frames_have_text(const pk_profile *profile, uint32_t id) {
    for (; id != PK_NONE; id = profile->samples.contexts.items[id].caller)
        if (!pk_name_text(&profile->names, profile->samples.contexts.items[id].name).data)
            return false;
    return true;
}

/* A context is tested as its text, or if that is not known as its last function. */
static pk_error *retain(pk_profile *profile, pk_name_test *test, void *arg) {
    struct pk_samples *samples = &profile->samples;
    struct pk_sink text = {0};
    for (size_t i = 0; i < samples->records.count; i++) {
        uint32_t id = samples->records.items[i].context;
        struct pk_name key = pk_name_of(&profile->names, samples->contexts.items[id].name);
        if (samples->contexts.items[id].depth && all_frames_have_text(profile, id)) {
            text.used = 0;
            pk_put_sample_context(&text, profile, id);
            pk_put_char(&text, '\0');
            key = (struct pk_name){text.data, text.used - 1};
        }
        if (!text.error && !test(&key, arg))
            pk_sample_record_release(&samples->records.items[i]);
    }
    pk_samples_remove_released(samples);
    pk_error *error = pk_sink_finish(&text);
    pk_sink_release(&text);
    return error;
}

static pk_error *summarize(const pk_profile *profile, struct pk_summary *out) {
    return pk_samples_summarize_at(profile, NULL, 0, out);
}

static uint64_t node_uses(const pk_profile *profile, const struct pk_sample_node *node) {
    const struct pk_name *names = profile->names.entries.items;
    bool check_names = profile->names.textless, guids = check_names && !names[node->name].text;
    uint64_t sum = 0, places = node->place, uses = 0;
    PK_EACH_SAMPLE_CELL (cell, node) {
        places |= cell->place;
        sum = pk_saturating_add(sum, cell->kind == PK_CELL_BODY ? cell->count : 0);
        uses |= cell->kind == PK_CELL_VTABLE ? PK_USES_SAMPLE_VTABLES : 0;
        guids |= check_names && cell->kind != PK_CELL_BODY && !names[cell->name].text;
    }
    PK_EACH_INLINEE (inlinee, node)
        sum = pk_saturating_add(sum, inlinee->total);
    return uses | (guids ? PK_USES_SAMPLE_GUIDS : 0) |
           (sum != node->total ? PK_USES_STATED_TOTALS : 0) |
           (PK_SAMPLE_DISCRIMINATOR(places) > UINT16_MAX ? PK_USES_WIDE_DISCRIMINATORS : 0) |
           (node->checksum ? PK_USES_PROBES : 0) | (node->attributes ? PK_USES_ATTRIBUTES : 0) |
           (node->depth && (node->checksum || node->attributes) ? PK_USES_INLINEE_METADATA : 0);
}

static uint64_t symbol_uses(const struct pk_names *symbols) {
    bool has_names = symbols->entries.count > symbols->textless;
    if (symbols->textless)
        return PK_USES_SYMBOL_GUIDS | (has_names ? PK_USES_MIXED_SYMBOLS : 0);
    return has_names ? PK_USES_SYMBOL_LIST : 0;
}

static uint64_t uses(const pk_profile *profile) {
    const struct pk_samples *samples = &profile->samples;
    uint64_t features = (samples->flags & PK_SAMPLE_CONTEXTS ? PK_USES_CONTEXTS : 0) |
                        (samples->flags & PK_SAMPLE_PROBES ? PK_USES_PROBES : 0) |
                        (samples->flags & PK_SAMPLE_FLOW_SENSITIVE ? PK_USES_FLOW_SENSITIVE : 0) |
                        (samples->flags & PK_SAMPLE_PARTIAL ? PK_USES_PARTIAL : 0) |
                        symbol_uses(&samples->symbols);
    for (size_t i = 0; i < samples->records.count; i++) {
        const struct pk_sample_record *record = pk_sample_record_at(samples, i);
        if (profile->names.textless && !all_frames_have_text(profile, record->context))
            features |= PK_USES_SAMPLE_GUIDS;
        PK_EACH_SAMPLE_NODE (node, record->nodes)
            features |= node_uses(profile, node);
    }
    return features;
}

static void release(pk_profile *profile) {
    pk_samples_release(&profile->samples);
}

static const struct pk_feature features[] = {
    {PK_USES_CONTEXTS, "calling contexts (nesting or flattening removes them)", PK_ESSENTIAL},
    {PK_USES_PROBES, "pseudo-probe profiles", PK_ESSENTIAL},
    {PK_USES_SAMPLE_GUIDS, "names that are known only by their MD5", PK_DATA},
    {PK_USES_ATTRIBUTES, "inlining attributes", PK_DATA},
    {PK_USES_INLINEE_METADATA, "checksums and attributes of inlinees", PK_DATA},
    {PK_USES_SAMPLE_VTABLES, "vtable counts", PK_DATA},
    {PK_USES_FLOW_SENSITIVE, "the flag for flow-sensitive discriminators", PK_DATA},
    {PK_USES_PARTIAL, "the flag for a partial profile", PK_DATA},
    {PK_USES_SYMBOL_LIST, "the symbol list", PK_DATA, PK_FAULT_SYMBOL_LIST_DROPPED},
    {PK_USES_SYMBOL_GUIDS, "the symbol list, which has MD5s", PK_DATA,
     PK_FAULT_SYMBOL_LIST_DROPPED},
    {PK_USES_MIXED_SYMBOLS, "the spelling of names in a symbol list that has MD5s", PK_PROVENANCE},
    {PK_USES_WIDE_DISCRIMINATORS, "discriminators above 65535", PK_DATA},
    {PK_USES_STATED_TOTALS, "totals other than the sum of the lines", PK_PROVENANCE},
};

const struct pk_kind pk_kind_samples = {
    .bit = PK_SAMPLES,
    .name = "sample",
    .view = &pk_view_samples,
    .check_merge = pk_samples_check_merge,
    .merge = pk_samples_merge,
    .settle = pk_samples_settle,
    .retain = retain,
    .summarize = summarize,
    .scale = pk_samples_scale,
    .equal = pk_samples_equal,
    .features = features,
    .feature_count = PK_COUNT_OF(features),
    .uses = uses,
    .release = release,
};
