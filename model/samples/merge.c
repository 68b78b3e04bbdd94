/* Adding one sample profile to another, and comparing two. */
#include "model/names/canonical.h"
#include "model/samples/builder.h"

static const struct {
    unsigned flag;
    const char *adjective;
    bool fatal;
} traits[] = {
    {PK_SAMPLE_CONTEXTS, "context-sensitive", true},
    {PK_SAMPLE_PROBES, "probe-based", true},
    {PK_SAMPLE_FLOW_SENSITIVE, "flow-sensitive", false},
    {PK_SAMPLE_PREINLINED, "pre-inlined", false},
    {PK_SAMPLE_PARTIAL, "partial", false},
};

static unsigned differing_flags(const struct pk_samples *a, const struct pk_samples *b) {
    return a->records.count && b->records.count ? a->flags ^ b->flags : 0;
}

/* Each compiler numbers discriminators and inlines in its own way. Text can be meant for either. */
static pk_error *check_compilers(const pk_profile *into, const pk_profile *from,
                                 const struct pk_merge_step *step) {
    bool ours = pk_samples_are_for_gcc(&into->samples);
    if (ours == pk_samples_are_for_gcc(&from->samples) || !into->samples.records.count ||
        !from->samples.records.count)
        return NULL;
    const pk_profile *gcc = ours ? into : from, *other = ours ? from : into;
    pk_error *loss = pk_error_new(PK_ERROR_LOSSY,
                                  "the samples in %s are for GCC and those in %s %s for clang, and "
                                  "each compiler has its own discriminators and inlining",
                                  pk_profile_origin(gcc), pk_profile_origin(other),
                                  other->samples.for_clang ? "are" : "may be");
    pk_error_advise(loss, "keep a profile for each compiler, or accept a sum in GCC's format");
    return pk_accept_loss(pk_error_with_fault(loss, PK_FAULT_MIXED_SAMPLE_COMPILERS),
                          step->lossy || !other->samples.for_clang, step->listener);
}

pk_error *pk_samples_check_merge(const pk_profile *into, const pk_profile *from,
                                 const struct pk_merge_step *step) {
    for (size_t i = 0; i < PK_COUNT_OF(traits); i++) {
        if (!traits[i].fatal || !(differing_flags(&into->samples, &from->samples) & traits[i].flag))
            continue;
        bool has = from->samples.flags & traits[i].flag;
        pk_error *error =
            pk_error_new(PK_ERROR_INCOMPATIBLE, "it is %s%s and %s is%s", has ? "" : "not ",
                         traits[i].adjective, pk_profile_origin(into), has ? " not" : "");
        if (traits[i].flag == PK_SAMPLE_CONTEXTS)
            pk_error_set_remedy(
                error, PK_REMEDY_NEST,
                "first turn the contexts of the context-sensitive one into inlinees");
        return pk_error_with_fault(error, traits[i].flag == PK_SAMPLE_CONTEXTS
                                              ? PK_FAULT_MIXED_CONTEXTS
                                              : PK_FAULT_MIXED_PROBES);
    }
    return check_compilers(into, from, step);
}

static pk_error *merge_flags(pk_profile *into, const pk_profile *from,
                             const struct pk_merge_step *step) {
    unsigned *flags = &into->samples.flags, added = from->samples.flags;
    for (size_t i = 0; i < PK_COUNT_OF(traits); i++) {
        if (differing_flags(&into->samples, &from->samples) & traits[i].flag)
            pk_diagnose(step->listener,
                        PK_WARN(PK_FAULT_SAMPLE_FLAGS_DIFFER, .file = from->meta.origin),
                        "only some inputs are %s; the result is", traits[i].adjective);
        /* The flags of a profile without records do not change what another's records mean. */
        if (traits[i].fatal && from->samples.records.count)
            *flags &= ~traits[i].flag;
        else if (traits[i].fatal && into->samples.records.count)
            added &= ~traits[i].flag;
    }
    if (added & PK_SAMPLE_MD5)
        PK_TRY(pk_samples_use_md5(into));
    *flags |= added;
    into->samples.summary_by_context |= from->samples.summary_by_context;
    if (*flags & PK_SAMPLE_MD5)
        PK_TRY_ALLOC(pk_names_index_guids(&into->names, 1));
    return NULL;
}

/* Finding a record takes three steps through memory, so each is started one record earlier. */
static void prefetch_sums(const struct pk_samples *into, const struct pk_samples *from,
                          const uint32_t *ids, size_t index) {
    if (index + 3 >= from->records.count)
        return;
    const struct pk_sample_record *added = &from->records.items[index];
    const struct pk_sample_context *contexts = into->contexts.items;
    uint32_t next = contexts[ids[added[1].context]].record;
    uint32_t after_next = contexts[ids[added[2].context]].record;
    pk_prefetch(&contexts[ids[added[3].context]]);
    if (after_next != PK_NONE)
        pk_prefetch(&into->records.items[after_next]);
    if (next != PK_NONE)
        pk_sample_prefetch(&into->records.items[next]);
}

static pk_error *include_records(struct pk_sample_builder *builder, const struct pk_samples *from,
                                 const pk_name_id *names, uint32_t *ids) {
    struct pk_samples *into = &builder->profile->samples;
    PK_TRY(pk_sample_contexts_add_all(into, from, names, ids));
    for (size_t i = 0; i < from->records.count; i++) {
        const struct pk_sample_record *record = &from->records.items[i];
        prefetch_sums(into, from, ids, i);
        PK_TRY(pk_sample_include_or_defer(builder, ids[record->context], record));
    }
    return NULL;
}

pk_error *pk_samples_merge(pk_profile *into, const pk_profile *from,
                           const struct pk_merge_step *step) {
    into->samples.file = (struct pk_sample_file){0};
    if (!pk_samples_are_for_gcc(&into->samples) && from->samples.afdo_version)
        into->samples.afdo_version = from->samples.afdo_version;
    into->samples.for_clang |= from->samples.for_clang;
    PK_TRY(merge_flags(into, from, step));
    const struct pk_names *symbols = &from->samples.symbols;
    for (pk_name_id id = 0; id < symbols->entries.count; id++)
        PK_TRY_ALLOC(pk_names_add_from(&into->samples.symbols, symbols, id) != PK_NONE);
    uint32_t *ids = pk_allocate(from->samples.contexts.count, sizeof *ids);
    PK_TRY_ALLOC(ids);
    struct pk_sample_builder builder = pk_sample_builder_for(into, step);
    builder.combiner.origin = from->meta.origin;
    pk_error *error = include_records(&builder, &from->samples, step->names, ids);
    free(ids);
    PK_TRY(pk_sample_builder_finish(&builder, error));
    /* Waiting this long spreads the cost of a rebuild over as many added bytes, and bounds memory.
     */
    const struct pk_sample_backlog *backlog = &into->samples.backlog;
    return backlog->size > backlog->records_size ? pk_samples_settle(into, step) : NULL;
}

static bool same_tree(const struct pk_sample_node *a, const struct pk_sample_node *b) {
    if (a->size != b->size)
        return false;
    for (const struct pk_sample_node *end = a + a->size; a < end; a++, b++)
        if (a->place != b->place || a->name != b->name || a->size != b->size ||
            a->total != b->total || a->checksum != b->checksum || a->attributes != b->attributes ||
            a->cell_count != b->cell_count ||
            memcmp(a->cells, b->cells, a->cell_count * sizeof *a->cells) != 0)
            return false;
    return true;
}

/* Each record of `a` is first put into the names and order of `b`. */
static pk_error *compare_records(const struct pk_samples *a, struct pk_sample_combiner *to_b,
                                 uint32_t *ids, bool *equal) {
    const struct pk_samples *b = &to_b->profile->samples;
    pk_sample_contexts_find_all(b, a, to_b->step.names, ids);
    for (size_t i = 0; *equal && i < a->records.count; i++) {
        const struct pk_sample_record *record = &a->records.items[i];
        uint32_t id = ids[record->context];
        *equal = id != PK_NONE && b->contexts.items[id].record != PK_NONE;
        if (!*equal)
            break;
        const struct pk_sample_record *other = &b->records.items[b->contexts.items[id].record];
        PK_TRY(pk_sample_combine(to_b, other->nodes->name,
                                 &(struct pk_sample_part){record->nodes, 0, true}, 1));
        *equal = record->head == other->head && same_tree(to_b->result.nodes.items, other->nodes);
    }
    return NULL;
}

static bool same_symbols(const struct pk_names *a, const struct pk_names *b) {
    bool same = a->entries.count == b->entries.count && a->textless == b->textless;
    for (pk_name_id id = 0; same && id < a->entries.count; id++)
        same = (pk_name_text(a, id).data ? pk_names_find(b, pk_name_text(a, id))
                                         : pk_names_find_guid(b, pk_name_guid(a, id))) != PK_NONE;
    return same;
}

/* The flag speaks for names that are only hashes. A name that shows the suffix implies it. */
static bool uniq_flag_matters(const pk_profile *a, const pk_profile *b, const pk_name_id *names,
                              const uint8_t *uses) {
    bool has_hashes = false;
    for (pk_name_id id = 0; id < a->names.entries.count; id++) {
        if (!uses[id])
            continue;
        struct pk_span name = pk_name_text(&a->names, id);
        name = name.data ? name : pk_name_text(&b->names, names[id]);
        if (name.data && pk_uniq_suffix(name).size)
            return false;
        has_hashes |= !name.data;
    }
    return has_hashes;
}

pk_error *pk_samples_equal(const pk_profile *a, const pk_profile *b, const pk_name_id *names,
                           bool *equal) {
    /* The other flags follow from checksums, attributes and names. */
    unsigned stated = PK_SAMPLE_FLOW_SENSITIVE | PK_SAMPLE_PARTIAL |
                      (a->samples.records.count ? PK_SAMPLE_CONTEXTS : 0);
    *equal = !((a->samples.flags ^ b->samples.flags) & stated) &&
             a->samples.records.count == b->samples.records.count &&
             same_symbols(&a->samples.symbols, &b->samples.symbols);
    uint8_t *uses;
    PK_TRY(pk_samples_name_uses(a, &uses));
    for (size_t id = 0; id < a->names.entries.count; id++)
        *equal = *equal && (!uses[id] || names[id] != PK_NONE);
    if (*equal && ((a->samples.flags ^ b->samples.flags) & PK_SAMPLE_UNIQ))
        *equal = !uniq_flag_matters(a, b, names, uses);
    free(uses);
    uint32_t *ids = pk_allocate(a->samples.contexts.count, sizeof *ids);
    PK_TRY_ALLOC(ids);
    struct pk_sample_combiner to_b = {.profile = b,
                                      .step = {.names = names, .weight = 1, .lossy = true}};
    pk_error *error = compare_records(&a->samples, &to_b, ids, equal);
    pk_sample_combiner_release(&to_b);
    free(ids);
    return error;
}
