/* Renames functions by a remapping file, by path prefixes, and by cutting suffixes. */
#include "convert/steps.h"
#include "model/names/canonical.h"
#include "support/io/source.h"
#include "support/text/lines.h"

struct speller {
    struct pk_rename_options options;
    struct pk_names old_names, new_names;
    PK_ARRAY(pk_name_id) replacements; /* for each old name, the new one */
    struct pk_sink spelling;
    bool has_counters;
    bool prefix_replaced; /* in any name */
};

/* A name may hold spaces if a tab separates the two. */
static bool split_pair(struct pk_span line, struct pk_span *old_name, struct pk_span *new_name) {
    char separator = memchr(line.data, '\t', line.size) ? '\t' : ' ';
    *old_name = pk_trim(pk_split(&line, separator));
    *new_name = pk_trim(line);
    return new_name->size && !memchr(new_name->data, separator, new_name->size);
}

static pk_error *parse_remapping(struct speller *speller, struct pk_span text) {
    struct pk_lines lines = pk_lines_over(text);
    for (struct pk_span line, old_name, new_name; pk_lines_next(&lines, &line);) {
        line = pk_trim(line);
        if (!line.size || line.data[0] == '#')
            continue;
        if (!split_pair(line, &old_name, &new_name))
            return pk_error_with_fault(pk_error_at_line(PK_ERROR_MALFORMED, lines.number,
                                                        "expected 'OLD NEW', found '%.*s'",
                                                        PK_SPAN_ARGS(line)),
                                       PK_FAULT_BAD_REMAP_LINE);
        pk_name_id from = pk_names_add(&speller->old_names, old_name);
        pk_name_id to = pk_names_add(&speller->new_names, new_name);
        PK_TRY_ALLOC(from != PK_NONE && to != PK_NONE);
        if (from == speller->replacements.count)
            PK_TRY_ALLOC(PK_ARRAY_PUSH(&speller->replacements, to));
        else if (speller->replacements.items[from] != to)
            return pk_error_at_line(PK_ERROR_MALFORMED, lines.number,
                                    "'%.*s' already has another new name", PK_SPAN_ARGS(old_name));
    }
    return NULL;
}

static pk_error *prepare(struct speller *speller, const pk_profile *profile) {
    for (size_t i = 0; i < speller->options.path_prefixes.count; i++)
        if (!strchr(speller->options.path_prefixes.items[i], '='))
            return pk_error_new(PK_ERROR_USAGE, "the path prefix '%s' is not OLD=NEW",
                                speller->options.path_prefixes.items[i]);
    if (!speller->options.remap_file)
        return NULL;
    struct pk_source source = {0};
    PK_TRY(pk_source_open_text(&source, speller->options.remap_file));
    PK_TRY(pk_source_finish(&source, parse_remapping(speller, source.bytes)));
    PK_TRY_ALLOC(!profile->names.textless || pk_names_index_guids(&speller->old_names, 1));
    return NULL;
}

static struct pk_span remap(const struct speller *speller, const struct pk_name *name) {
    struct pk_span text = {name->text, name->length};
    if (!speller->replacements.count)
        return text;
    pk_name_id id = text.data ? pk_names_find(&speller->old_names, text)
                              : pk_names_find_guid(&speller->old_names, name->guid);
    return id == PK_NONE ? text
                         : pk_name_text(&speller->new_names, speller->replacements.items[id]);
}

static struct pk_span replace_prefix(struct speller *speller, struct pk_span name) {
    for (size_t i = 0; i < speller->options.path_prefixes.count; i++) {
        struct pk_span file = pk_name_split(name).file;
        struct pk_span new_prefix = pk_span_of(speller->options.path_prefixes.items[i]);
        struct pk_span old_prefix = pk_split(&new_prefix, '=');
        if (!file.size || file.size < old_prefix.size ||
            memcmp(file.data, old_prefix.data, old_prefix.size) != 0)
            continue;
        speller->prefix_replaced = true;
        speller->spelling.used = 0;
        pk_put_span(&speller->spelling, new_prefix);
        pk_put_span(&speller->spelling, pk_span_from(name, old_prefix.size));
        return pk_sink_bytes(&speller->spelling);
    }
    return name;
}

static struct pk_span spell(const struct pk_name *name, void *arg) {
    struct speller *speller = arg;
    struct pk_span text = remap(speller, name);
    if (!text.data)
        return text;
    text = replace_prefix(speller, text);
    return speller->has_counters ? pk_canonical_counter_name(text, speller->options.suffixes)
                                 : pk_canonical_name(text, speller->options.suffixes);
}

pk_error *pk_step_rename(pk_profile *profile, const struct pk_conversion *conversion) {
    struct speller speller = {.has_counters = profile->kinds & PK_COUNTERS};
    pk_options_load(&speller.options, sizeof speller.options, conversion->options->rename);
    if (!speller.options.remap_file && !speller.options.path_prefixes.count &&
        !speller.options.suffixes)
        return NULL;
    struct pk_merge_step step = pk_conversion_merge_step(conversion);
    if (speller.options.suffixes && (profile->samples.flags & PK_SAMPLE_MD5) &&
        profile->names.textless)
        pk_diagnose(step.listener, PK_WARN(PK_FAULT_MD5_NAMES, .file = profile->meta.origin),
                    "%zu names are known only by their MD5, so their suffixes cannot be cut",
                    profile->names.textless);
    pk_error *error = prepare(&speller, profile);
    if (!error)
        error = pk_profile_rename(profile, spell, &speller, &step, NULL);
    if (!error)
        error = pk_sink_finish(&speller.spelling);
    if (!error && speller.options.path_prefixes.count && !speller.prefix_replaced)
        pk_diagnose(
            step.listener, PK_WARN(PK_FAULT_PREFIX_UNUSED, .file = NULL),
            "no static function has a path that starts with a given prefix, so none changes");
    pk_names_release(&speller.old_names);
    pk_names_release(&speller.new_names);
    PK_ARRAY_FREE(&speller.replacements);
    pk_sink_release(&speller.spelling);
    return error;
}
