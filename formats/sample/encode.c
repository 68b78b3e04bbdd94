/* Writes the pieces that the binary encodings are made of. */
#include "formats/sample/binary.h"

pk_error *pk_encoder_start(struct pk_sample_encoder *encoder, const pk_profile *profile,
                           unsigned threads, unsigned unlisted) {
    const struct pk_samples *samples = &profile->samples;
    size_t names = profile->names.entries.count;
    *encoder = (struct pk_sample_encoder){.profile = profile};
    PK_TRY(pk_sample_order_make(profile, threads, &encoder->order));
    PK_TRY_ALLOC(encoder->name_index =
                     pk_allocate(names + samples->records.count, sizeof(uint32_t)));
    encoder->key_index = encoder->name_index + names;
    uint8_t *uses;
    PK_TRY(pk_samples_name_uses(profile, &uses));
    for (size_t i = 0; i < names; i++) {
        pk_name_id id = encoder->order.names[i];
        encoder->name_index[id] = (uint32_t)encoder->name_count;
        if (uses[id] & ~unlisted)
            encoder->order.names[encoder->name_count++] = id;
    }
    free(uses);
    for (uint32_t rank = 0; rank < samples->records.count; rank++) {
        uint32_t record = encoder->order.by_key[rank];
        encoder->key_index[record] =
            samples->flags & PK_SAMPLE_CONTEXTS
                ? rank
                : encoder->name_index[samples->records.items[record].nodes->name];
    }
    return NULL;
}

void pk_encoder_release(struct pk_sample_encoder *encoder) {
    pk_sample_order_release(&encoder->order);
    free(encoder->name_index);
    PK_ARRAY_FREE(&encoder->targets);
}

pk_error *pk_encode_summary(const pk_profile *profile, struct pk_sink *out) {
    struct pk_summary summary;
    PK_TRY(pk_samples_summarize_at(profile, NULL, 0, &summary));
    pk_put_uleb(out, summary.total);
    pk_put_uleb(out, summary.max_count);
    pk_put_uleb(out, summary.max_function_count);
    pk_put_uleb(out, summary.counts);
    pk_put_uleb(out, summary.functions);
    pk_put_uleb(out, summary.cutoff_count);
    for (size_t i = 0; i < summary.cutoff_count; i++) {
        pk_put_uleb(out, summary.cutoffs[i].per_million);
        pk_put_uleb(out, summary.cutoffs[i].min_count);
        pk_put_uleb(out, summary.cutoffs[i].count);
    }
    return NULL;
}

pk_error *pk_encode_name(struct pk_span name, struct pk_sink *out) {
    if (strlen(name.data) != name.size)
        return pk_sample_refuse_name(name, "a binary sample profile", "it holds a NUL");
    pk_put_bytes(out, name.data, name.size + 1);
    return NULL;
}

pk_error *pk_encode_names(const struct pk_sample_encoder *encoder, struct pk_sink *out) {
    for (size_t i = 0; i < encoder->name_count; i++)
        PK_TRY(
            pk_encode_name(pk_name_text(&encoder->profile->names, encoder->order.names[i]), out));
    return NULL;
}

/* As pk_put_uleb, into room for ten bytes. The size of a number cannot be predicted, so those of up
 * to four bytes take no branch on it. */
static inline char *store_number(char *to, uint64_t value) {
    for (; PK_UNLIKELY(value >> 28); value >>= 7)
        *to++ = (char)(value | 0x80);
    uint32_t rest = (uint32_t)value;
    unsigned more = (unsigned)(rest >= 1 << 7) + (rest >= 1 << 14) + (rest >= 1 << 21);
    rest += rest & ~0x7fU;
    rest += rest & ~0x7fffU;
    rest += rest & ~0x7fffffU;
    pk_store_u32(to, rest | 0x808080U >> (24 - 8 * more), PK_LITTLE_ENDIAN);
    return to + more + 1;
}

static inline char *store_place(char *to, uint64_t place) {
    return store_number(store_number(to, PK_SAMPLE_OFFSET(place)), PK_SAMPLE_DISCRIMINATOR(place));
}

static void put_node(struct pk_sample_encoder *encoder, const struct pk_sample_node *node,
                     struct pk_sink *out) {
    enum { MOST_FOR_A_CELL = 24, MOST_FOR_THE_REST = 48 };
    size_t room = (size_t)node->cell_count * MOST_FOR_A_CELL + MOST_FOR_THE_REST;
    char *start = pk_sink_claim(out, room), *to = start;
    if (!start || out->error)
        return;
    const uint32_t *name_index = encoder->name_index;
    if (node->depth)
        to = store_number(store_place(to, node->place), name_index[node->name]);
    to = store_number(store_number(to, node->total), pk_sample_line_count(node));
    for (const struct pk_sample_cell *cell = node->cells, *end = cell + node->cell_count;
         cell < end; cell++) {
        if (cell->kind != PK_CELL_BODY)
            continue;
        to = store_number(store_place(to, cell->place), cell->count);
        size_t count = pk_sample_target_count(node, cell);
        to = store_number(to, count);
        if (count > 1 && !pk_sample_targets_by_count(cell + 1, count, &encoder->targets)) {
            pk_sink_fail(out, pk_error_no_memory());
            return;
        }
        for (size_t i = 0; i < count; i++) {
            const struct pk_sample_cell *target =
                cell + 1 + (count > 1 ? encoder->targets.items[i].value : 0);
            to = store_number(store_number(to, name_index[target->name]), target->count);
        }
        cell += count;
    }
    out->used -= room - (size_t)(store_number(to, node->inlinee_count) - start);
}

static bool starts_vtables(const struct pk_sample_node *node, const struct pk_sample_cell *cell) {
    return cell->kind == PK_CELL_VTABLE &&
           (cell == node->cells || cell[-1].kind != cell->kind || cell[-1].place != cell->place);
}

static void put_vtables(const struct pk_sample_encoder *encoder, const struct pk_sample_node *node,
                        struct pk_sink *out) {
    size_t places = 0;
    PK_EACH_SAMPLE_CELL (cell, node)
        places += starts_vtables(node, cell);
    pk_put_uleb(out, places);
    PK_EACH_SAMPLE_CELL (cell, node) {
        if (starts_vtables(node, cell)) {
            pk_encode_place(out, cell->place);
            pk_put_uleb(out, pk_sample_run(node, cell));
        }
        if (cell->kind == PK_CELL_VTABLE) {
            pk_put_uleb(out, encoder->name_index[cell->name]);
            pk_put_uleb(out, cell->count);
        }
    }
}

void pk_encode_function(struct pk_sample_encoder *encoder, uint32_t record, struct pk_sink *out) {
    const struct pk_sample_node *top = encoder->profile->samples.records.items[record].nodes;
    pk_put_uleb(out, encoder->profile->samples.records.items[record].head);
    pk_put_uleb(out, encoder->key_index[record]);
    uint32_t open[PK_SAMPLE_MAX_DEPTH + 1];
    for (uint32_t i = 0; i < top->size; i++) {
        put_node(encoder, &top[i], out);
        open[top[i].depth] = i;
        uint32_t next_depth = i + 1 < top->size ? top[i + 1].depth : 0;
        for (uint32_t depth = top[i].depth + 1; encoder->vtables && depth-- > next_depth;)
            put_vtables(encoder, &top[open[depth]], out);
    }
}

pk_error *pk_sample_choose_version(struct pk_writing *writing) {
    writing->version = PK_SAMPLE_VERSION;
    if (writing->options->version && writing->options->version != PK_SAMPLE_VERSION)
        return pk_error_new(PK_ERROR_USAGE, "binary sample profiles have only version %d, not %u",
                            PK_SAMPLE_VERSION, writing->options->version);
    return NULL;
}
