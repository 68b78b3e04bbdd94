/* Spellings that no compiler looks up, and names that meet. */
#include "formats/instr/releases.h"
#include "model/names/identity.h"
#include "support/text/lines.h"
#include "validate/checks/checks.h"

static struct pk_finding_details details_for(const struct pk_subject *subject, enum pk_rule_id rule,
                                             pk_name_id name) {
    return (struct pk_finding_details){rule, pk_subject_name(subject, name),
                                       subject->weights[name].total};
}

static struct pk_finding_details renaming(const struct pk_subject *subject, enum pk_rule_id rule,
                                          pk_name_id name, struct pk_span new_name) {
    return (struct pk_finding_details){rule, pk_subject_name(subject, name),
                                       subject->weights[name].total, .repair = PK_RENAME,
                                       .new_name = new_name};
}

static void check_bytes(const struct pk_subject *subject, pk_name_id id) {
    const struct pk_names *names = &subject->profile->names;
    struct pk_span text = pk_name_text(names, id);
    pk_name_id first = pk_names_find_guid(names, pk_name_guid(names, id));
    if (first != id && pk_name_text(names, first).data)
        pk_add_finding(subject, details_for(subject, PK_RULE_NAME_COLLISION, id),
                       "its MD5 is also that of '%.*s'", PK_SPAN_ARGS(pk_name_text(names, first)));
    /* Block dumps spell names as the IR does. */
    if (text.size > 1 && text.data[0] == '\1' && !(subject->profile->kinds & PK_BLOCKS))
        pk_add_finding(subject,
                       renaming(subject, PK_RULE_NAME_STRAY_PREFIX, id, pk_span_from(text, 1)),
                       "its name starts with the byte 0x01");
}

static void check_delimiter(const struct pk_subject *subject, pk_name_id id, struct pk_sink *room) {
    const struct pk_names *names = &subject->profile->names;
    unsigned llvm = subject->validation->options.llvm;
    struct pk_span text = pk_name_text(names, id);
    bool is_old = llvm && llvm < PK_SEMICOLON_RELEASE;
    if (!memchr(text.data, is_old ? ';' : ':', text.size) ||
        pk_name_split(text).separator != (is_old ? ';' : ':'))
        return;
    struct pk_span other = pk_other_delimiter(text, room);
    struct pk_finding_details details = renaming(subject, PK_RULE_STATIC_NAME_DELIMITER, id, other);
    if (other.data && is_old)
        pk_add_finding(subject, details, "LLVM %u looks for ':' in place of ';'", llvm);
    else if (other.data && pk_names_find(names, other) != PK_NONE)
        pk_add_finding(subject, details, "it has a second record, spelled with ';'");
}

static void check_records_are_named(const struct pk_subject *subject) {
    const pk_profile *profile = subject->profile;
    for (size_t id = 0; id < profile->counters.records.count; id++) {
        const struct pk_record *record = &profile->counters.records.items[id];
        const struct pk_name *name = pk_subject_name(subject, record->name);
        if (!name->length)
            pk_add_finding(
                subject,
                PK_FINDING(NAME_EMPTY, .name = name, .counts = pk_record_weight(&record->data)),
                "%s", name->text ? "a record has an empty name" : "only its MD5 is known");
    }
}

static const char *place_of(uint8_t uses) {
    return uses & PK_NAMES_KEY       ? "a record"
           : uses & PK_NAMES_FRAME   ? "a context frame"
           : uses & PK_NAMES_INLINEE ? "an inlinee"
                                     : "a call target";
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
    if (!pk_came_as(profile, "gcc-afdo"))
        pk_add_finding(subject, renaming(subject, PK_RULE_NAME_NOT_CANONICAL, id, canonical),
                       "%s has the suffix '%.*s'", place_of(uses[id]), PK_SPAN_ARGS(suffix));
    if (!(uses[id] & PK_NAMES_KEY))
        return NULL;
    pk_name_id plain = pk_names_find(&profile->names, canonical);
    bool meets = (plain != PK_NONE && (uses[plain] & PK_NAMES_KEY)) ||
                 pk_names_find(keys, canonical) != PK_NONE;
    if (meets)
        pk_add_finding(subject, renaming(subject, PK_RULE_NAME_COLLISION, id, canonical),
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
            pk_add_finding(subject, details_for(subject, PK_RULE_NAME_EMPTY, id),
                           "a record has an empty name");
        if (!(profile->samples.flags & PK_SAMPLE_MD5) && pk_parse_decimal(text, &number))
            pk_add_finding(subject, details_for(subject, PK_RULE_NAME_DECIMAL, id),
                           "the name of %s is a number", place_of(uses[id]));
        error = check_suffix(subject, id, uses, &keys);
    }
    pk_names_release(&keys);
    free(uses);
    return error;
}

pk_error *pk_check_names(const struct pk_subject *subject) {
    const pk_profile *profile = subject->profile;
    struct pk_sink room = {0};
    for (pk_name_id id = 0; id < profile->names.entries.count; id++) {
        if (!pk_name_text(&profile->names, id).data)
            continue;
        check_bytes(subject, id);
        if (profile->counters.flags & PK_IR_LEVEL)
            check_delimiter(subject, id, &room);
    }
    pk_error *error = pk_sink_finish(&room);
    pk_sink_release(&room);
    PK_TRY(error);
    check_records_are_named(subject);
    return NULL;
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
