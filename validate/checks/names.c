/* Spellings that no compiler looks up, and names that meet. */
#include "formats/instr/releases.h"
#include "model/names/identity.h"
#include "validate/checks/checks.h"

struct pk_finding_details pk_name_finding(const struct pk_subject *subject, enum pk_rule_id rule,
                                          pk_name_id name) {
    return (struct pk_finding_details){rule, pk_subject_name(subject, name),
                                       subject->weights[name].total};
}

struct pk_finding_details pk_renaming(const struct pk_subject *subject, enum pk_rule_id rule,
                                      pk_name_id name, struct pk_span new_name) {
    return (struct pk_finding_details){rule, pk_subject_name(subject, name),
                                       subject->weights[name].total, .repair = PK_RENAME,
                                       .new_name = new_name};
}

struct pk_finding_details pk_record_finding(const struct pk_subject *subject, enum pk_rule_id rule,
                                            const struct pk_record *record) {
    return (struct pk_finding_details){rule, pk_subject_name(subject, record->name),
                                       pk_record_weight(&record->data)};
}

static void check_bytes(const struct pk_subject *subject, pk_name_id id) {
    const struct pk_names *names = &subject->profile->names;
    struct pk_span text = pk_name_text(names, id);
    pk_name_id first = pk_names_find_guid(names, pk_name_guid(names, id));
    if (first != id && pk_name_text(names, first).data)
        pk_add_finding(subject, pk_name_finding(subject, PK_RULE_NAME_COLLISION, id),
                       "its MD5 is also that of '%.*s'", PK_SPAN_ARGS(pk_name_text(names, first)));
    /* Block dumps spell names as the IR does. */
    if (text.size > 1 && text.data[0] == '\1' && !(subject->profile->kinds & PK_BLOCKS))
        pk_add_finding(subject,
                       pk_renaming(subject, PK_RULE_NAME_STRAY_PREFIX, id, pk_span_from(text, 1)),
                       "its name starts with the byte 0x01");
}

static void check_delimiter(const struct pk_subject *subject, pk_name_id id, struct pk_sink *room) {
    const struct pk_names *names = &subject->profile->names;
    unsigned llvm = subject->validation->target.llvm;
    struct pk_span text = pk_name_text(names, id);
    bool is_old = llvm && llvm < PK_SEMICOLON_RELEASE;
    if (!memchr(text.data, is_old ? ';' : ':', text.size) ||
        pk_name_split(text).separator != (is_old ? ';' : ':'))
        return;
    struct pk_span other = pk_other_delimiter(text, room);
    struct pk_finding_details details =
        pk_renaming(subject, PK_RULE_STATIC_NAME_DELIMITER, id, other);
    if (other.data && is_old)
        pk_add_finding(subject, details, "%s looks for ':' in place of ';'",
                       subject->validation->target.name);
    else if (other.data && pk_names_find(names, other) != PK_NONE)
        pk_add_finding(subject, details, "it has a second record, spelled with ';'");
}

static void check_records_are_named(const struct pk_subject *subject) {
    const pk_profile *profile = subject->profile;
    for (size_t id = 0; id < profile->counters.records.count; id++) {
        const struct pk_record *record = &profile->counters.records.items[id];
        const struct pk_name *name = pk_subject_name(subject, record->name);
        if (!name->length)
            pk_add_finding(subject, pk_record_finding(subject, PK_RULE_NAME_EMPTY, record), "%s",
                           name->text ? "a record has an empty name" : "only its MD5 is known");
    }
}

pk_error *pk_check_names(const struct pk_subject *subject) {
    enum { LOOK_AHEAD = 16 };
    const pk_profile *profile = subject->profile;
    struct pk_sink room = {0};
    for (pk_name_id id = 0; id < profile->names.entries.count; id++) {
        if (id + LOOK_AHEAD < profile->names.entries.count)
            pk_index_prefetch(&profile->names.by_guid,
                              pk_subject_name(subject, id + LOOK_AHEAD)->guid);
        if (!pk_name_text(&profile->names, id).data)
            continue;
        check_bytes(subject, id);
        if (profile->counters.flags & PK_IR_LEVEL)
            check_delimiter(subject, id, &room);
    }
    check_records_are_named(subject);
    pk_error *error = pk_sink_finish(&room);
    pk_sink_release(&room);
    return error;
}
