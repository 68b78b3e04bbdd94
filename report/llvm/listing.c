#include "report/llvm/listing.h"

#include "formats/format.h"
#include "support/io/source.h"
#include "support/text/escape.h"

#include <stdio.h>

pk_error *pk_listing_read(const char *path, const struct pk_read_options *options,
                          pk_profile **out) {
    struct pk_source source = {0};
    *out = NULL;
    PK_TRY(pk_source_open(&source, path));
    return pk_listing_read_source(&source, options, out);
}

pk_error *pk_listing_read_source(struct pk_source *source, const struct pk_read_options *options,
                                 pk_profile **out) {
    struct pk_reading reading = pk_reading_of(source, options);
    pk_error *error = pk_read_without_guids(&reading, out);
    if (!error && !((*out)->kinds & (PK_COUNTERS | PK_SAMPLES | PK_HEAP)))
        error = pk_error_suggest(pk_error_new(PK_ERROR_UNRECOGNIZED,
                                              "llvm-profdata has no listing of %s profiles",
                                              pk_kinds_name((*out)->kinds)),
                                 PK_REMEDY_SHOW, "use profkit's own listing");
    if ((error = pk_source_finish(source, error))) {
        pk_profile_free(*out);
        *out = NULL;
    }
    return error;
}

struct escaping {
    pk_output_writer *produce;
    void *arg;
};

/* The listing's own line breaks and tabs stay. */
static void put_escaped(struct pk_sink *out, struct pk_span text) {
    while (text.size) {
        size_t length = 0;
        while (length < text.size && text.data[length] != '\n' && text.data[length] != '\t')
            length++;
        pk_put_escaped(out, (struct pk_span){text.data, length}, PK_STYLE_TEXT);
        if (length < text.size)
            pk_put_char(out, text.data[length++]);
        text = pk_span_from(text, length);
    }
}

static pk_error *produce_escaped(struct pk_sink *out, void *arg) {
    const struct escaping *escaping = arg;
    struct pk_sink plain = {0};
    pk_sink_fail(&plain, escaping->produce(&plain, escaping->arg));
    pk_error *error = pk_sink_finish(&plain);
    if (!error)
        put_escaped(out, pk_sink_bytes(&plain));
    pk_sink_release(&plain);
    return error;
}

pk_error *pk_listing_write(struct pk_destination to, bool escape, pk_output_writer *produce,
                           void *arg) {
    return escape ? pk_write_to(to, produce_escaped, &(struct escaping){produce, arg})
                  : pk_write_to(to, produce, arg);
}

void pk_put_percentage(struct pk_sink *out, double percent, int decimals) {
    char text[64];
    snprintf(text, sizeof text, "%.*f%%", decimals, percent);
    pk_put_text(out, text);
}

void pk_put_tab(struct pk_sink *out, uint64_t line_start, unsigned column) {
    uint64_t at = pk_sink_offset(out) - line_start;
    pk_put_repeated(out, ' ', at < column ? column - (size_t)at : 1);
}

void pk_put_summary(struct pk_sink *out, const struct pk_summary *summary) {
    pk_put_figure(out, "Total functions: ", summary->functions, "\n");
    pk_put_figure(out, "Maximum function count: ", summary->max_function_count, "\n");
    pk_put_figure(out, "Maximum internal block count: ", summary->max_internal_count, "\n");
    pk_put_figure(out, "Total number of blocks: ", summary->counts, "\n");
    pk_put_figure(out, "Total count: ", summary->total, "\n");
}

/* In single precision, which shows in the last digit. */
void pk_put_cutoffs(struct pk_sink *out, const struct pk_summary *summary) {
    pk_put_text(out, "Detailed summary:\n");
    for (size_t i = 0; i < summary->cutoff_count; i++) {
        const struct pk_cutoff *cutoff = &summary->cutoffs[i];
        pk_put_figure(out, "", cutoff->count, " blocks (");
        pk_put_percentage(
            out, summary->counts ? 100.F * (float)cutoff->count / (float)summary->counts : 0, 2);
        pk_put_figure(out, ") with count >= ", cutoff->min_count, " account for ");
        pk_put_format(out, "%g%% of the total counts.\n",
                      100.F * (float)cutoff->per_million / 1e6F);
    }
}
