#include "report/show/show.h"

#include "report/show/selection.h"
#include "report/source/rollup.h"
#include "support/io/destination.h"
#include "support/options.h"

struct request {
    const struct pk_show_options *options;
    struct pk_view view;
    struct pk_ranking ranking;
    struct pk_facts facts;
    struct pk_callers callers;
    struct pk_places places;
    struct pk_rollup rollup;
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
                                 request->selected, &request->facts,   &request->callers,
                                 &request->places};
    pk_error *error = NULL;
    if (options->by)
        pk_print_rollup(&printer, &request->rollup, options->top);
    else
        error = details           ? pk_show_details(&showing)
                : options->blocks ? pk_show_blocks(&showing)
                                  : pk_show_functions(&showing);
    pk_printer_finish(&printer);
    return pk_error_in_file(error, pk_profile_origin(request->view.profile));
}

static pk_error *roll_up(struct request *request) {
    const struct pk_show_options *options = request->options;
    PK_TRY(pk_rollup_make(&request->ranking, &request->places, options->by == PK_SHOW_BY_DIRECTORY,
                          &request->rollup));
    if (request->rollup.placed)
        return NULL;
    const char *source = options->binary ? options->binary : request->places.graphs.origin;
    if (source)
        return pk_error_advise(
            pk_error_in_file(pk_error_new(PK_ERROR_INCOMPATIBLE,
                                          "it gives the file of no function of %s",
                                          pk_profile_origin(request->view.profile)),
                             source),
            "it has to come from the build that was profiled, compiled with -g");
    pk_error *error = pk_error_new(PK_ERROR_NEEDS_INPUT, "it does not say where its functions are");
    pk_error_set_file(error, pk_profile_origin(request->view.profile));
    return request->view.part == PK_GCOV
               ? pk_error_suggest(error, PK_REMEDY_GIVE_GCNO, "say where its .gcno files are")
               : pk_error_suggest(error, PK_REMEDY_GIVE_BINARY,
                                  "name the program, built with -g or a coverage mapping");
}

static pk_error *prepare(const pk_profile *profile, struct request *request) {
    const struct pk_show_options *options = request->options;
    bool lists_items = options->functions.count || options->blocks;
    PK_TRY(pk_check_format(options->format));
    if ((unsigned)options->by > PK_SHOW_BY_DIRECTORY || (options->by && lists_items))
        return pk_error_new(PK_ERROR_USAGE, "a listing is by file or directory, or else of blocks "
                                            "or chosen functions");
    PK_TRY(pk_blocks_require_scale(profile));
    PK_TRY(pk_view_open(profile, options->heap, &request->view));
    PK_TRY(pk_select_names(&request->view, options->functions, &request->selected));
    PK_TRY(pk_rank_with_facts(&request->view, &request->ranking, &request->facts));
    if (options->by || lists_items)
        PK_TRY(pk_places_read(&request->view, options->binary, options->graphs, &request->places));
    if (options->by)
        return roll_up(request);
    if (!request->selected || options->blocks)
        return NULL;
    PK_TRY(pk_places_add_calls(&request->places, request->selected, &request->callers));
    return pk_callers_gather(&request->view, request->selected, &request->callers);
}

static pk_error *show(const pk_profile *profile, struct pk_destination to,
                      const struct pk_show_options *options) {
    struct pk_show_options loaded;
    PK_TRY(PK_TAKE_OPTIONS(&loaded, options));
    struct request request = {&loaded};
    pk_error *error = prepare(profile, &request);
    if (!error)
        error = pk_write_to(to, produce, &request);
    free(request.selected);
    pk_rollup_release(&request.rollup);
    pk_callers_release(&request.callers);
    pk_places_release(&request.places);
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
