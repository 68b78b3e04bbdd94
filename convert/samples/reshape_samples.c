/* Runs the transforms that the sample options ask for. */
#include "convert/steps.h"
#include "model/samples/reshape/reshape.h"
#include "support/io/source.h"
#include "support/text/lines.h"

static pk_error *add_symbols(pk_profile *profile, struct pk_span text) {
    struct pk_lines lines = pk_lines_over(text);
    for (struct pk_span line; pk_lines_next_significant(&lines, &line);) {
        if (memchr(line.data, '\0', line.size))
            return pk_error_at_line(PK_ERROR_MALFORMED, lines.number, "a symbol holds a NUL");
        PK_TRY(pk_samples_intern_symbol(profile, pk_trim(line)));
    }
    return NULL;
}

pk_error *pk_step_reshape_samples(pk_profile *profile, const struct pk_conversion *conversion) {
    if (!(profile->kinds & PK_SAMPLES))
        return NULL;
    struct pk_sample_convert_options options;
    pk_options_load(&options, sizeof options, conversion->options->samples);
    struct pk_merge_step step = pk_conversion_merge_step(conversion);
    for (size_t i = 0; i < options.promote.count; i++)
        PK_TRY(pk_samples_promote(profile, options.promote.items[i], &step));
    if (options.merge_cold || options.trim_cold)
        PK_TRY(pk_samples_cut_cold(profile, &options, &step));
    if (options.layout == PK_LAYOUT_NESTED)
        PK_TRY(pk_samples_nest(profile, options.merged_bases, &step));
    if (options.layout == PK_LAYOUT_FLAT)
        PK_TRY(pk_samples_flatten(profile, &step));
    if (options.partial)
        PK_TRY(pk_samples_set_flags(profile, profile->samples.flags | PK_SAMPLE_PARTIAL));
    if (options.drop_symbols)
        pk_samples_drop_symbols(profile);
    if (!options.symbol_file)
        return NULL;
    struct pk_source source = {0};
    PK_TRY(pk_source_open_text(&source, options.symbol_file));
    return pk_source_finish(&source, add_symbols(profile, source.bytes));
}
