/* A function that was not found is gone only if the build could have shown it. */
#include "validate/build/matching.h"

#include "model/names/demangle.h"

struct evidence {
    const struct pk_matching *matching;
    const struct pk_build *build;
    struct pk_names recorded; /* the symbols and the files that the build's records name */
    bool is_partial;          /* some function of the profile has a symbol and no record */
};

static bool is_mentioned(const struct pk_matching *matching, const struct pk_name *name) {
    return pk_names_find_guid(&matching->subject->validation->build->code.mentioned, name->guid) !=
           PK_NONE;
}

static bool is_unrelated(const struct pk_matching *matching) {
    bool lacks_external = false;
    for (size_t id = 0; id < matching->lookups.count; id++) {
        const struct pk_lookup *lookup = &matching->lookups.items[id];
        const struct pk_name *own = pk_subject_name(matching->subject, lookup->name);
        struct pk_span spelling = pk_lookup_spelling(matching, lookup);
        if (lookup->outcome == PK_ABSENT && !is_mentioned(matching, own))
            lacks_external |= spelling.size == own->length;
        else if (!spelling.data || !pk_span_is(spelling, "main"))
            return false;
    }
    return lacks_external;
}

static bool has_only_symbol(const struct evidence *evidence, struct pk_span name) {
    struct pk_span symbol = name.data ? pk_name_split(name).function : name;
    return symbol.data && pk_names_find(&evidence->build->code.defined.names, symbol) != PK_NONE &&
           pk_names_find(&evidence->recorded, symbol) == PK_NONE;
}

static pk_error *gather(struct evidence *evidence) {
    const struct pk_matching *matching = evidence->matching;
    const struct pk_names *names = &matching->build->names;
    bool any_absent = false;
    for (size_t id = 0; id < matching->lookups.count; id++)
        any_absent |= matching->lookups.items[id].outcome == PK_ABSENT;
    if (!any_absent || !matching->has_hashes)
        return NULL;
    for (size_t id = 0; id < matching->build->list.count; id++) {
        struct pk_span name = pk_name_text(names, matching->build->list.items[id].name);
        struct pk_name_parts parts = name.data ? pk_name_split(name) : (struct pk_name_parts){0};
        PK_TRY_ALLOC(!name.data || pk_names_add(&evidence->recorded, parts.function) != PK_NONE);
        PK_TRY_ALLOC(!parts.file.size || pk_names_add(&evidence->recorded, parts.file) != PK_NONE);
    }
    for (size_t id = 0; id < matching->lookups.count; id++) {
        const struct pk_lookup *lookup = &matching->lookups.items[id];
        evidence->is_partial |= lookup->outcome == PK_ABSENT &&
                                has_only_symbol(evidence, pk_lookup_spelling(matching, lookup));
    }
    return NULL;
}

static const char *doubt_with_hashes(const struct evidence *evidence, struct pk_span name) {
    if (has_only_symbol(evidence, name))
        return "the build has it without counters or probes";
    struct pk_span file =
        evidence->is_partial && name.data ? pk_name_split(name).file : pk_span_of("");
    return file.size && pk_names_find(&evidence->recorded, file) == PK_NONE
               ? "part of the build has no counters, and may have inlined it"
               : NULL;
}

/* NULL if the function is gone. */
static const char *doubt_about(const struct evidence *evidence, struct pk_span name) {
    const struct pk_build *build = evidence->build;
    const struct pk_code *code = &build->code;
    if (build->unread)
        return build->unread;
    if (pk_code_hash_count(code))
        return doubt_with_hashes(evidence, name);
    if (build->stripped)
        return build->stripped;
    bool is_mangled = name.data && pk_is_mangled(name);
    bool is_described = !code->lacks_debug_info && (code->has_mangled_descriptions || !is_mangled);
    /* A profile that stands for the build lists its inlined functions too. */
    bool is_gone = is_described || evidence->matching->is_unrelated || !code->toolchains.count;
    return is_gone ? NULL : "it has no symbol but may have been inlined";
}

/* A function without a symbol may have been inlined everywhere, as static ones often are. */
pk_error *pk_reconsider_absent(struct pk_matching *matching) {
    struct evidence evidence = {matching, matching->subject->validation->build};
    matching->is_unrelated = is_unrelated(matching);
    pk_error *error = gather(&evidence);
    for (size_t id = 0; !error && id < matching->lookups.count; id++) {
        struct pk_lookup *lookup = &matching->lookups.items[id];
        if (lookup->outcome != PK_ABSENT)
            continue;
        const struct pk_name *own = pk_subject_name(matching->subject, lookup->name);
        bool is_static = pk_lookup_spelling(matching, lookup).size < own->length;
        if (!matching->has_hashes &&
            ((is_static && !matching->is_unrelated) || is_mentioned(matching, own)))
            lookup->outcome = PK_APPLIES;
        else if ((lookup->doubt = doubt_about(&evidence, (struct pk_span){own->text, own->length})))
            lookup->outcome = PK_CANNOT_TELL;
    }
    pk_names_release(&evidence.recorded);
    return error;
}
