/* Completing a block profile with what the options supply: a binary, a scale or a module. */
#include "convert/routes.h"

#include "formats/block/address_map.h"
#include "formats/block/csv/csv.h"
#include "formats/block/module.h"
#include "formats/gcov/gcov.h"
#include "model/blocks/flow.h"
#include "support/io/source.h"

static bool all_have_scale(const struct pk_blocks *blocks, enum pk_block_scale scale) {
    for (size_t i = 0; i < blocks->records.count; i++)
        if (blocks->records.items[i].data.scale != scale)
            return false;
    return true;
}

/* Only the CSV writer converts. Elsewhere, the scale corrects the guess about the input, unless a
 * binary or module has supplied entry counts, with which the user means a conversion. */
static pk_error *apply_scale(pk_profile *profile, const struct pk_conversion *conversion,
                             bool has_module) {
    struct pk_block_write_options options;
    pk_options_load(&options, sizeof options, conversion->target->blocks);
    if (!options.scale || pk_format_is(conversion->format, PK_FORMAT_ONE_SCALE))
        return NULL;
    if (profile->blocks.scale_guessed &&
        !(pk_profile_uses(profile, PK_BLOCKS) & PK_USES_BLOCK_PLACES) && !has_module)
        return pk_error_in_file(pk_csv_set_scale(profile, options.scale), profile->meta.origin);
    if (all_have_scale(&profile->blocks, options.scale))
        return NULL;
    return pk_error_suggest(
        pk_error_new(PK_ERROR_USAGE, "values are converted to another scale only for a CSV output"),
        PK_REMEDY_CHOOSE_INPUT_SCALE, "write csv, or state the scale of CSV inputs");
}

void pk_warn_of_negative_edges(const pk_profile *profile, const struct pk_listener *listener) {
    size_t affected = 0;
    const char *first = NULL;
    for (size_t i = 0; i < profile->blocks.records.count; i++) {
        const struct pk_block_record *record = &profile->blocks.records.items[i];
        if (pk_flow_first_negative(&record->data) && !affected++)
            first = pk_name_text(&profile->names, record->name).data;
    }
    if (affected)
        pk_diagnose(
            listener,
            PK_WARN(PK_FAULT_FLOW_NEGATIVE_EDGE, .file = profile->meta.origin, .function = first),
            "an edge solves to less than 0 here and in %zu other functions, so their counts "
            "are off; the usual causes are threads without -fprofile-update=atomic, longjmp, "
            "exit, and a graph from another compiler",
            affected - 1);
}

/* A reader applies the module itself, but slots that were saved as YAML still need it. */
static pk_error *apply_module(pk_profile *profile, const char *module,
                              const struct pk_conversion *conversion) {
    bool has_slots = pk_blocks_have_slots(&profile->blocks);
    bool has_functions = profile->blocks.records.count > 0;
    if (has_slots == has_functions ||
        has_functions != pk_format_is(conversion->format, PK_FORMAT_SLOTS))
        return NULL;
    struct pk_source source = {0};
    PK_TRY(pk_source_open_text(&source, module));
    return pk_source_finish(
        &source, has_slots ? pk_module_explain_slots(profile, source.bytes)
                           : pk_module_make_slots(profile, source.bytes, conversion->target));
}

/* The CSV reader joins these itself, but rows that were saved as YAML still need them. */
pk_error *pk_step_join_blocks(pk_profile *profile, const struct pk_conversion *conversion) {
    struct pk_block_convert_options options;
    pk_options_load(&options, sizeof options, conversion->options->blocks);
    struct pk_read_options read = {
        .size = sizeof read, .binary = options.binary, .listener = conversion->options->listener};
    unsigned wanted = conversion->format ? conversion->format->info.kinds : PK_ALL_KINDS;
    if ((profile->kinds & ~wanted & PK_GCOV) && (wanted & (PK_BLOCKS | PK_SAMPLES)))
        PK_TRY(pk_gcov_become_blocks(profile, &read));
    if (profile->kinds & PK_GCOV)
        return NULL;
    if (options.binary && profile->blocks.records.count &&
        !(pk_profile_uses(profile, PK_BLOCKS) & PK_USES_BLOCK_PLACES))
        PK_TRY(pk_error_in_file(pk_address_map_join(profile, &read), profile->meta.origin));
    if (options.module && !pk_format_is(profile->meta.row, PK_FORMAT_ONE_SCALE))
        PK_TRY(pk_module_add_entry_counts(profile, options.module));
    pk_warn_of_negative_edges(profile, &read.listener);
    return NULL;
}

pk_error *pk_step_finish_blocks(pk_profile *profile, const struct pk_conversion *conversion) {
    struct pk_block_convert_options options;
    pk_options_load(&options, sizeof options, conversion->options->blocks);
    PK_TRY(apply_scale(profile, conversion,
                       options.module && !pk_format_is(conversion->format, PK_FORMAT_SLOTS)));
    return options.module ? apply_module(profile, options.module, conversion) : NULL;
}
