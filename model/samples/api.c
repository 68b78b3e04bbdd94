/* The public accessors and builders, which check what the caller gives. */
#include "model/samples/builder.h"

unsigned pk_samples_flags(const pk_profile *profile) {
    return profile->samples.flags;
}

const struct pk_sample_record *pk_samples_record(const pk_profile *profile, size_t index) {
    return index < profile->samples.records.count ? &profile->samples.records.items[index] : NULL;
}

const struct pk_sample_context *pk_samples_context(const pk_profile *profile, uint32_t id) {
    return id < profile->samples.contexts.count ? &profile->samples.contexts.items[id] : NULL;
}

struct pk_name pk_samples_name(const pk_profile *profile, uint32_t id) {
    return id < profile->names.entries.count ? pk_name_of(&profile->names, id)
                                             : (struct pk_name){0};
}

const char *pk_samples_symbol(const pk_profile *profile, size_t index) {
    const struct pk_names *symbols = &profile->samples.symbols;
    if (index >= symbols->entries.count)
        return NULL;
    return symbols->entries.items[index].text ? symbols->entries.items[index].text : "";
}

uint64_t pk_samples_symbol_guid(const pk_profile *profile, size_t index) {
    const struct pk_names *symbols = &profile->samples.symbols;
    return index < symbols->entries.count ? pk_name_guid(symbols, (pk_name_id)index) : 0;
}

pk_error *pk_samples_set_flags(pk_profile *profile, unsigned flags) {
    struct pk_samples *samples = &profile->samples;
    PK_TRY(pk_profile_start_change(profile, PK_SAMPLES));
    if (flags & PK_SAMPLE_MD5)
        PK_TRY(pk_samples_use_md5(profile));
    for (size_t i = 0; i < samples->records.count; i++)
        if (samples->contexts.items[samples->records.items[i].context].depth)
            flags |= PK_SAMPLE_CONTEXTS;
    samples->flags = flags | (samples->flags & PK_SAMPLE_MD5);
    return NULL;
}

pk_error *pk_samples_add_name(pk_profile *profile, struct pk_name name, uint32_t *id) {
    PK_TRY(pk_profile_start_change(profile, PK_SAMPLES));
    if (!name.text)
        PK_TRY(pk_samples_use_md5(profile));
    return pk_profile_add_name(profile, name, id);
}

static bool is_valid(const pk_profile *profile, uint64_t place, uint32_t name) {
    return PK_SAMPLE_OFFSET(place) <= PK_SAMPLE_MAX_OFFSET && name < profile->names.entries.count;
}

pk_error *pk_samples_add_context(pk_profile *profile, uint32_t caller, uint64_t place,
                                 uint32_t name, uint32_t *id) {
    PK_TRY(pk_profile_start_change(profile, PK_SAMPLES));
    if (!is_valid(profile, place, name) ||
        (caller != PK_NONE && caller >= profile->samples.contexts.count))
        return pk_error_new(PK_ERROR_USAGE, "a context has a bad caller, offset or name");
    return pk_sample_context_add(&profile->samples, caller, place, name, id);
}

static pk_error *draft_node(struct pk_sample_builder *builder, const struct pk_sample_node *node) {
    struct pk_sample_node bare = *node;
    bare.cell_count = 0;
    pk_draft_copy(&builder->draft, node->depth, &bare);
    for (uint32_t i = 0; i < node->cell_count; i++) {
        struct pk_sample_cell cell = node->cells[i];
        cell.name = cell.kind == PK_CELL_BODY ? 0 : cell.name;
        if (cell.kind > PK_CELL_VTABLE || !is_valid(builder->profile, cell.place, cell.name))
            return pk_error_new(PK_ERROR_USAGE, "a cell has a bad kind, offset or name");
        if (cell.kind == PK_CELL_TARGET)
            pk_draft_cell(&builder->draft, cell.place, PK_CELL_BODY, 0, 0);
        pk_draft_cell(&builder->draft, cell.place, cell.kind, cell.name, cell.count);
    }
    return NULL;
}

static pk_error *put_record(pk_profile *profile, uint32_t context, uint64_t head,
                            const struct pk_sample_node *nodes, size_t count, bool replace) {
    PK_TRY(pk_profile_start_change(profile, PK_SAMPLES));
    if (context >= profile->samples.contexts.count || !count || nodes[0].depth)
        return pk_error_new(PK_ERROR_USAGE, "a record needs a context and a node of depth 0");
    for (size_t i = 1; i < count; i++)
        if (!nodes[i].depth || nodes[i].depth > nodes[i - 1].depth + 1 ||
            nodes[i].depth > PK_SAMPLE_MAX_DEPTH ||
            !is_valid(profile, nodes[i].place, nodes[i].name))
            return pk_error_new(PK_ERROR_USAGE, "node %zu has a bad depth, offset or name", i);
    struct pk_sample_builder builder = pk_sample_builder_for(profile, NULL);
    pk_error *error = NULL;
    unsigned flags = profile->samples.contexts.items[context].depth ? PK_SAMPLE_CONTEXTS : 0;
    for (size_t i = 0; !error && i < count; i++) {
        flags |= pk_sample_flags_implied_by(&nodes[i]);
        error = draft_node(&builder, &nodes[i]);
    }
    if (!error)
        error = (replace ? pk_sample_commit_alone : pk_sample_commit)(&builder, context, head);
    PK_TRY(pk_sample_builder_finish(&builder, error));
    profile->samples.flags |= flags;
    return NULL;
}

pk_error *pk_samples_add(pk_profile *profile, uint32_t context, uint64_t head,
                         const struct pk_sample_node *nodes, size_t count) {
    return put_record(profile, context, head, nodes, count, false);
}

pk_error *pk_samples_replace(pk_profile *profile, size_t index, uint64_t head,
                             const struct pk_sample_node *nodes, size_t count) {
    PK_TRY(pk_check_record_index(index, profile->samples.records.count));
    return put_record(profile, profile->samples.records.items[index].context, head, nodes, count,
                      true);
}

pk_error *pk_samples_add_symbol(pk_profile *profile, const char *name) {
    PK_TRY(pk_profile_start_change(profile, PK_SAMPLES));
    return pk_samples_intern_symbol(profile, pk_span_of(name));
}
