/* The trie of calling contexts, and how a context is spelled. */
#include "model/samples/builder.h"

#include "support/text/lines.h"

static uint64_t key_of(uint32_t caller, uint64_t place, pk_name_id name) {
    return pk_mix(place, (uint64_t)caller << 32 | name);
}

uint32_t pk_sample_context_find(const struct pk_samples *samples, uint32_t caller, uint64_t place,
                                pk_name_id name) {
    PK_EACH_CANDIDATE (id, &samples->context_index, key_of(caller, place, name)) {
        const struct pk_sample_context *context = &samples->contexts.items[id];
        if (context->caller == caller && context->place == place && context->name == name)
            return id;
    }
    return PK_NONE;
}

pk_error *pk_sample_context_add(struct pk_samples *samples, uint32_t caller, uint64_t place,
                                pk_name_id name, uint32_t *id) {
    if (caller == PK_NONE)
        place = 0;
    *id = pk_sample_context_find(samples, caller, place, name);
    if (*id != PK_NONE)
        return NULL;
    uint32_t depth = caller == PK_NONE ? 0 : samples->contexts.items[caller].depth + 1;
    if (depth > PK_SAMPLE_MAX_DEPTH)
        return pk_sample_too_deep();
    *id = (uint32_t)samples->contexts.count;
    PK_TRY_ALLOC(*id != PK_NONE && PK_ARRAY_RESERVE(&samples->contexts, 1) &&
                 pk_index_add(&samples->context_index, key_of(caller, place, name), *id));
    samples->contexts.items[samples->contexts.count++] =
        (struct pk_sample_context){place, caller, name, depth, PK_NONE};
    return NULL;
}

pk_error *pk_sample_contexts_add_all(struct pk_samples *into, const struct pk_samples *from,
                                     const pk_name_id *names, uint32_t *ids) {
    PK_TRY_ALLOC(pk_index_reserve(&into->context_index, from->contexts.count));
    for (size_t i = 0; i < from->contexts.count; i++) {
        const struct pk_sample_context *context = &from->contexts.items[i];
        PK_TRY(pk_sample_context_add(into,
                                     context->caller == PK_NONE ? PK_NONE : ids[context->caller],
                                     context->place, names[context->name], &ids[i]));
    }
    return NULL;
}

void pk_sample_contexts_find_all(const struct pk_samples *in, const struct pk_samples *from,
                                 const pk_name_id *names, uint32_t *ids) {
    for (size_t i = 0; i < from->contexts.count; i++) {
        const struct pk_sample_context *context = &from->contexts.items[i];
        uint32_t caller = context->depth ? ids[context->caller] : PK_NONE;
        ids[i] = context->depth && caller == PK_NONE
                     ? PK_NONE
                     : pk_sample_context_find(in, caller, context->place, names[context->name]);
    }
}

void pk_sample_context_chain(const struct pk_samples *samples, uint32_t id, uint32_t *chain,
                             size_t count) {
    for (; count; id = samples->contexts.items[id].caller)
        chain[--count] = id;
}

/* Reads "3" or "3.1". */
static bool parse_place(struct pk_span text, uint64_t *place) {
    struct pk_span rest = text, first = pk_split(&rest, '.');
    uint64_t offset, discriminator = 0;
    if (!pk_parse_decimal(first, &offset) ||
        (first.size < text.size && !pk_parse_decimal(rest, &discriminator)))
        return false;
    *place = PK_SAMPLE_PLACE(offset, discriminator);
    return offset <= PK_SAMPLE_MAX_OFFSET && discriminator <= UINT32_MAX;
}

/* Takes what precedes " @ ", or all that is left. */
static struct pk_span take_frame(struct pk_span *rest, bool *last) {
    struct pk_span frame = *rest;
    const char *end = frame.data + frame.size;
    for (const char *at = frame.data; (at = memchr(at, '@', (size_t)(end - at))); at++) {
        if (at > frame.data && at + 1 < end && at[-1] == ' ' && at[1] == ' ') {
            frame.size = (size_t)(at - 1 - frame.data);
            *rest = pk_span_from(*rest, frame.size + 3);
            return frame;
        }
    }
    *last = true;
    return frame;
}

pk_error *pk_sample_context_parse(pk_profile *profile, struct pk_span text, uint32_t *id) {
    uint64_t place = 0;
    *id = PK_NONE;
    for (bool last = false; !last;) {
        struct pk_span frame = take_frame(&text, &last), rest = frame, name = pk_split(&rest, ':');
        uint64_t next_place = 0;
        /* A caller without a place calls from offset 0. */
        bool sound = name.size == frame.size || (!last && parse_place(rest, &next_place));
        if (!name.size || !sound)
            return pk_error_new(PK_ERROR_MALFORMED, "bad frame '%.*s' in a context: expected %s",
                                PK_SPAN_ARGS(frame),
                                last ? "a name without a colon"
                                     : "NAME:OFFSET[.DISCRIMINATOR], the offset at most 65535");
        pk_name_id function = pk_names_add(&profile->names, name);
        PK_TRY_ALLOC(function != PK_NONE);
        PK_TRY(pk_sample_context_add(&profile->samples, *id, place, function, id));
        place = next_place;
    }
    return NULL;
}

void pk_put_name_or_guid(struct pk_sink *out, const struct pk_names *names, pk_name_id name) {
    struct pk_span text = pk_name_text(names, name);
    if (text.data)
        pk_put_span(out, text);
    else
        pk_put_decimal(out, pk_name_guid(names, name));
}

void pk_put_sample_place(struct pk_sink *out, uint64_t place) {
    pk_put_decimal(out, PK_SAMPLE_OFFSET(place));
    if (PK_SAMPLE_DISCRIMINATOR(place)) {
        pk_put_char(out, '.');
        pk_put_decimal(out, PK_SAMPLE_DISCRIMINATOR(place));
    }
}

void pk_put_sample_context(struct pk_sink *out, const pk_profile *profile, uint32_t id) {
    const struct pk_sample_context *contexts = profile->samples.contexts.items;
    uint32_t chain[PK_SAMPLE_MAX_DEPTH + 1];
    size_t count = (size_t)contexts[id].depth + 1;
    pk_sample_context_chain(&profile->samples, id, chain, count);
    for (size_t i = 0; i < count; i++) {
        if (i) {
            pk_put_char(out, ':');
            pk_put_sample_place(out, contexts[chain[i]].place);
            pk_put_text(out, " @ ");
        }
        pk_put_name_or_guid(out, &profile->names, contexts[chain[i]].name);
    }
}
