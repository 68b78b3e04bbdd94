#include "report/show/show.h"

#include "report/show/selection.h"
#include "support/io/destination.h"
#include "support/options.h"

struct request {
    const struct pk_show_options *options;
    struct pk_view view;
    struct pk_ranking ranking;
    struct pk_facts facts;
    struct pk_callers callers;
    bool *selected;
};

static pk_error *produce(struct pk_sink *out, void *arg) {
    struct request *request = arg;
    const struct pk_show_options *options = request->options;
    struct pk_printer printer = {out, (enum pk_style)options->format, options->width,
                                 options->mangled, options->remedy_words};
    bool details = request->selected && !options->blocks;
    pk_printer_start(&printer);
    if (printer.style == PK_STYLE_TEXT && details) {
        pk_put_title(out, &request->view);
    } else if (printer.style != PK_STYLE_CSV) {
        pk_print_facts(&printer, "profile", &request->facts);
        pk_put_text(out, printer.style == PK_STYLE_TEXT && request->view.record_count ? "\n" : "");
    }
    struct pk_showing showing = {&printer,          &request->ranking, options->top,
                                 request->selected, &request->facts,   &request->callers};
    pk_error *error = details           ? pk_show_details(&showing)
                      : options->blocks ? pk_show_blocks(&showing)
                                        : pk_show_functions(&showing);
    pk_printer_finish(&printer);
    return pk_error_in_file(error, pk_profile_origin(request->view.profile));
}

static pk_error *show(const pk_profile *profile, struct pk_destination to,
                      const struct pk_show_options *options) {
    struct pk_show_options loaded;
    PK_TRY(PK_TAKE_OPTIONS(&loaded, options));
    PK_TRY(pk_check_format(loaded.format));
    struct request request = {&loaded};
    PK_TRY(pk_blocks_require_scale(profile));
    PK_TRY(pk_view_open(profile, loaded.heap, &request.view));
    pk_error *error = pk_select_names(&request.view, loaded.functions, &request.selected);
    if (!error)
        error = pk_ranking_make(&request.view, &request.ranking);
    if (!error)
        error = pk_facts_gather(&request.ranking, &request.facts);
    if (!error && request.selected && !loaded.blocks)
        error = pk_callers_gather(&request.view, request.selected, &request.callers);
    if (!error)
        error = pk_write_to(to, produce, &request);
    free(request.selected);
    pk_callers_release(&request.callers);
    pk_ranking_release(&request.ranking);
    pk_view_release(&request.view);
    return error;
}

pk_error *pk_show(const pk_profile *profile, const char *path,
                  const struct pk_show_options *options) {
    return show(profile, pk_to_file(path), options);
}

pk_error *pk_show_memory(const pk_profile *profile, const struct pk_show_options *options,
                         char **text, size_t *size) {
    return show(profile, pk_to_memory(text, size), options);
}
