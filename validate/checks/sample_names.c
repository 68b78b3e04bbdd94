/* The names in a sample profile that the compiler does not look up. */
#include "model/names/identity.h"
#include "support/text/lines.h"
#include "validate/checks/checks.h"

static const char *place_of(uint8_t uses) {
    return uses & PK_NAMES_KEY       ? "a record"
           : uses & PK_NAMES_FRAME   ? "a context frame"
           : uses & PK_NAMES_INLINEE ? "an inlinee"
                                     : "a call target";
}

/* What follows the part that clang looks up, if it is not the suffix of a known clone. It
 * keeps such suffixes after ".__uniq.N". */
static struct pk_span other_suffix(const pk_profile *profile, struct pk_span name) {
    if (!name.data || pk_format_is(profile->meta.row, PK_FORMAT_FOR_GCC) ||
        pk_legacy_rust_size(name) || pk_uniq_suffix(name).size)
        return (struct pk_span){0};
    struct pk_span known = pk_canonical_name(name, PK_CUT_KNOWN);
    return pk_span_from(known, pk_canonical_name(known, PK_CUT_ALL).size);
}

/* After other suffixes, such as OpenMP's, comes different code with line offsets of its own. */
static bool marks_a_copy(struct pk_span suffix) {
    uint64_t number;
    for (pk_split(&suffix, '.'); suffix.size;) {
        struct pk_span piece = pk_split(&suffix, '.');
        if (!pk_parse_decimal(piece, &number) && !pk_span_is(piece, "cfi") &&
            !pk_span_is(piece, "argprom") && !pk_span_is(piece, "argelim"))
            return false;
    }
    return true;
}

/* clang cuts its own symbols at the first dot. Healthy profiles have a few such records. */
static void check_other_suffixes(const struct pk_subject *subject, const uint8_t *uses) {
    enum { WARNING_PERCENT = 1 };
    const pk_profile *profile = subject->profile;
    uint64_t lost = 0;
    for (pk_name_id id = 0; id < profile->names.entries.count; id++)
        if ((uses[id] & PK_NAMES_KEY) &&
            other_suffix(profile, pk_name_text(&profile->names, id)).size)
            lost =
                pk_saturating_add(lost, subject->weights[id].total - subject->weights[id].inlined);
    for (pk_name_id id = 0; lost && id < profile->names.entries.count; id++) {
        struct pk_span text = pk_name_text(&profile->names, id),
                       suffix = other_suffix(profile, text);
        if (!(uses[id] & PK_NAMES_KEY) || !suffix.size)
            continue;
        struct pk_finding_details details = pk_renaming(subject, PK_RULE_NAME_NOT_CANONICAL, id,
                                                        pk_canonical_name(text, PK_CUT_ALL));
        details.repair = marks_a_copy(suffix) ? PK_RENAME : PK_NO_REPAIR;
        details.severity =
            pk_percent(lost, subject->total) < (double)WARNING_PERCENT ? PK_NOTE : PK_WARNING;
        pk_add_finding(subject, details, "a record has the suffix '%.*s'", PK_SPAN_ARGS(suffix));
    }
}

/* `keys` holds the canonical forms of the clones seen so far. */
static pk_error *check_suffix(const struct pk_subject *subject, pk_name_id id, const uint8_t *uses,
                              struct pk_names *keys) {
    const pk_profile *profile = subject->profile;
    struct pk_span text = pk_name_text(&profile->names, id), suffix = pk_clone_suffix(text);
    struct pk_span canonical = {text.data, text.size - suffix.size};
    if (!suffix.size)
        return NULL;
    /* GCC cuts the names in a profile itself. */
    if (!pk_format_is(profile->meta.row, PK_FORMAT_FOR_GCC))
        pk_add_finding(subject, pk_renaming(subject, PK_RULE_NAME_NOT_CANONICAL, id, canonical),
                       "%s has the suffix '%.*s'", place_of(uses[id]), PK_SPAN_ARGS(suffix));
    if (!(uses[id] & PK_NAMES_KEY))
        return NULL;
    pk_name_id plain = pk_names_find(&profile->names, canonical);
    bool meets = (plain != PK_NONE && (uses[plain] & PK_NAMES_KEY)) ||
                 pk_names_find(keys, canonical) != PK_NONE;
    if (meets)
        pk_add_finding(subject, pk_renaming(subject, PK_RULE_NAME_COLLISION, id, canonical),
                       "another record is also '%.*s' once suffixes are cut",
                       PK_SPAN_ARGS(canonical));
    PK_TRY_ALLOC(pk_names_add(keys, canonical) != PK_NONE);
    return NULL;
}

pk_error *pk_check_sample_names(const struct pk_subject *subject) {
    const pk_profile *profile = subject->profile;
    uint8_t *uses;
    PK_TRY(pk_samples_name_uses(profile, &uses));
    struct pk_names keys = {0};
    pk_error *error = NULL;
    for (pk_name_id id = 0; !error && id < profile->names.entries.count; id++) {
        struct pk_span text = pk_name_text(&profile->names, id);
        uint64_t number;
        if (!text.data || !(uses[id] & ~PK_NAMES_VTABLE))
            continue;
        if (!text.size && (uses[id] & PK_NAMES_KEY))
            pk_add_finding(subject, pk_name_finding(subject, PK_RULE_NAME_EMPTY, id),
                           "a record has an empty name");
        if (!(profile->samples.flags & PK_SAMPLE_MD5) && pk_parse_decimal(text, &number))
            pk_add_finding(subject, pk_name_finding(subject, PK_RULE_NAME_DECIMAL, id),
                           "the name of %s is a number", place_of(uses[id]));
        if ((uses[id] & PK_NAMES_KEY) && !pk_format_is(profile->meta.row, PK_FORMAT_FOR_GCC) &&
            pk_is_cut_by_sample_loader(text))
            pk_add_finding(subject, pk_name_finding(subject, PK_RULE_NAME_CUT_AT_DOT, id),
                           "the compiler looks for '%.*s'", PK_SPAN_ARGS(pk_name_stem(text)));
        error = check_suffix(subject, id, uses, &keys);
    }
    check_other_suffixes(subject, uses);
    pk_names_release(&keys);
    free(uses);
    return error;
}

pk_error *pk_check_uniq_flag(const struct pk_subject *subject) {
    const pk_profile *profile = subject->profile;
    if (!profile->samples.file.sections || profile->samples.file.uniq_flag)
        return NULL;
    for (pk_name_id id = 0; id < profile->names.entries.count; id++)
        if (pk_uniq_suffix(pk_name_text(&profile->names, id)).size)
            pk_add_finding(subject,
                           PK_FINDING(NAME_UNIQ_FLAG_MISSING, .name = pk_subject_name(subject, id),
                                      .counts = subject->weights[id].total, .repair = PK_REWRITE),
                           "the file does not say that its names keep '.__uniq.'");
    return NULL;
}
