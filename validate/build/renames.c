/* Recognising, among the functions of a build, those that a profile has under another name. */
#include "validate/build/matching.h"

#include "model/names/demangle.h"
#include "model/names/pairing.h"

/* The readable declaration, without what only says that the function is local to its file. */
static struct pk_span declaration_of(struct pk_span name, struct pk_demangled *buffer) {
    static const char anonymous[] = "(anonymous namespace)::";
    struct pk_span text = pk_demangle(pk_plain_symbol_of(name), buffer);
    if (text.data != buffer->text)
        return text;
    size_t kept = 0;
    for (size_t at = 0; at < text.size;)
        if (pk_span_starts_with(pk_span_from(text, at), anonymous))
            at += strlen(anonymous);
        else
            buffer->text[kept++] = text.data[at++];
    return (struct pk_span){buffer->text, kept};
}

bool pk_differ_in_linkage_only(struct pk_span a, struct pk_span b) {
    struct pk_demangled first, second;
    return pk_span_equal(declaration_of(a, &first), declaration_of(b, &second));
}

/* What two names have to share. The search goes from the surest match to the loosest. */
enum likeness { SAME_ACROSS_BUILDS, SAME_DECLARATION, SAME_BUT_PARAMETERS };
static const struct pass {
    enum likeness likeness;
    enum pk_outcome outcome; /* the hashes agree, unless it is PK_STALE */
} passes[] = {{SAME_ACROSS_BUILDS, PK_RENAMED},
              {SAME_DECLARATION, PK_REDECLARED},
              {SAME_BUT_PARAMETERS, PK_REDECLARED},
              {SAME_ACROSS_BUILDS, PK_STALE},
              {SAME_DECLARATION, PK_STALE}};

static uint64_t key_of(struct pk_span name, enum likeness likeness) {
    struct pk_demangled buffer;
    if (likeness == SAME_ACROSS_BUILDS || pk_is_rust_name(name))
        return pk_function_key((struct pk_name){name.data, name.size}, PK_SAME_ACROSS_BUILDS);
    struct pk_span declaration = declaration_of(name, &buffer);
    return pk_hash_bytes(likeness == SAME_DECLARATION ? declaration
                                                      : pk_without_parameters(declaration));
}

static pk_error *list_unmatched(const struct pk_matching *matching, struct pass pass,
                                pk_unmatched_list *ours, pk_unmatched_list *theirs) {
    const struct pk_program_records *build = matching->build;
    bool by_hash = matching->has_hashes && pass.outcome != PK_STALE;
    for (uint32_t id = 0; id < matching->lookups.count; id++) {
        const struct pk_lookup *lookup = &matching->lookups.items[id];
        struct pk_span name = pk_lookup_spelling(matching, lookup);
        if (lookup->outcome != PK_ABSENT || !name.data)
            continue;
        uint64_t key = pk_mix(key_of(name, pass.likeness), by_hash ? lookup->hash : 0);
        PK_TRY_ALLOC(PK_ARRAY_PUSH(ours, (struct pk_unmatched){name, key, id, PK_NONE}));
    }
    for (uint32_t id = 0; ours->count && id < build->list.count; id++) {
        const struct pk_program_record *function = &build->list.items[id];
        struct pk_span name = pk_name_text(&build->names, function->name);
        if (matching->states[id] != PK_NO_PROFILE || !name.data)
            continue;
        uint64_t key = pk_mix(key_of(name, pass.likeness), by_hash ? function->hash : 0);
        PK_TRY_ALLOC(PK_ARRAY_PUSH(theirs, (struct pk_unmatched){name, key, id, PK_NONE}));
    }
    return NULL;
}

/* Unrelated files often have small static functions with one name and hash, such as `init`. */
static bool is_redeclaration(const struct pk_matching *matching,
                             const struct pk_unmatched *function) {
    const struct pk_program_records *build = matching->build;
    struct pk_span old = pk_name_split(function->name).file;
    struct pk_span now =
        pk_name_split(pk_name_text(&build->names, build->list.items[function->partner].name)).file;
    return function->is_certain && (!old.size || !now.size || pk_span_equal(old, now));
}

static pk_error *recognise(struct pk_matching *matching, struct pass pass) {
    pk_unmatched_list ours = {0}, theirs = {0};
    pk_error *error = list_unmatched(matching, pass, &ours, &theirs);
    if (!error)
        error = pk_pair_unmatched(&ours, &theirs);
    for (size_t i = 0; !error && i < ours.count; i++) {
        const struct pk_unmatched *function = &ours.items[i];
        struct pk_lookup *lookup = &matching->lookups.items[function->id];
        if (function->partner == PK_NONE ||
            (pass.likeness != SAME_ACROSS_BUILDS && !is_redeclaration(matching, function)))
            continue;
        lookup->outcome = pass.outcome;
        lookup->counterpart = function->partner;
        lookup->is_certain = function->is_certain;
        matching->states[function->partner] = PK_HAD_OTHER_NAME;
    }
    PK_ARRAY_FREE(&ours);
    PK_ARRAY_FREE(&theirs);
    return error;
}

pk_error *pk_find_renames(struct pk_matching *matching) {
    for (size_t i = 0; i < (matching->has_hashes ? PK_COUNT_OF(passes) : 1); i++)
        PK_TRY(recognise(matching, passes[i]));
    return NULL;
}
