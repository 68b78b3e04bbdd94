/* Sorting the views of all functions into their source files. */
#include "formats/coverage/lcov.h"

#include "model/names/name_filter.h"
#include "support/io/ordered_output.h"

struct tracefile {
    const struct pk_coverage *coverage;
    struct pk_source_file *files; /* by id */
    PK_ARRAY(pk_name_id) order;   /* of the files that are written */
    PK_ARRAY(size_t) group_ends;  /* in `order` */
    struct pk_arena arena;
};

/* The first pass counts the views of each file, and the second stores them. */
static void distribute_views(struct tracefile *tracefile) {
    const struct pk_coverage *coverage = tracefile->coverage;
    for (size_t id = 0; id < coverage->functions.count; id++) {
        const struct pk_covered_function *function = &coverage->functions.items[id];
        uint32_t count = pk_function_is_counted(function) ? function->regions.view_count : 0;
        for (uint32_t view = 0; view < count; view++) {
            struct pk_source_file *file = &tracefile->files[function->regions.views[view].file];
            if (file->views)
                file->views[file->view_count] = (struct pk_view_in_file){function, view};
            file->view_count++;
        }
    }
}

static pk_error *choose_files(struct tracefile *tracefile, struct pk_filter *filter) {
    const struct pk_names *paths = &tracefile->coverage->files;
    tracefile->files =
        pk_arena_zeroed(&tracefile->arena, paths->entries.count, sizeof *tracefile->files);
    PK_TRY_ALLOC(tracefile->files);
    distribute_views(tracefile);
    for (pk_name_id id = 0; id < paths->entries.count; id++) {
        struct pk_source_file *file = &tracefile->files[id];
        if (!file->view_count || !pk_filter_passes(&paths->entries.items[id], filter))
            continue;
        *file = (struct pk_source_file){
            pk_name_text(paths, id),
            pk_arena_allocate(&tracefile->arena, file->view_count, sizeof *file->views)};
        PK_TRY_ALLOC(file->views && PK_ARRAY_PUSH(&tracefile->order, id));
    }
    distribute_views(tracefile);
    PK_TRY_ALLOC(pk_names_sort(paths, tracefile->order.items, tracefile->order.count, 1));
    return pk_filter_check(filter);
}

/* Headers of templates have far more views than other files. With a task for each file, the threads
 * would run out of room for the small ones that follow, and wait. */
static pk_error *group_files(struct tracefile *tracefile) {
    enum { VIEWS_PER_GROUP = 1024 };
    for (size_t i = 0, views = 0; i < tracefile->order.count; i++) {
        views += tracefile->files[tracefile->order.items[i]].view_count;
        if (views >= VIEWS_PER_GROUP || i + 1 == tracefile->order.count) {
            PK_TRY_ALLOC(PK_ARRAY_PUSH(&tracefile->group_ends, i + 1));
            views = 0;
        }
    }
    return NULL;
}

static void put_groups(struct pk_sink *out, size_t begin, size_t end, void *arg) {
    const struct tracefile *tracefile = arg;
    const size_t *ends = tracefile->group_ends.items;
    for (size_t i = begin ? ends[begin - 1] : 0; end && i < ends[end - 1] && !out->error; i++)
        pk_lcov_put_file(out, &tracefile->files[tracefile->order.items[i]],
                         &tracefile->coverage->options);
}

pk_error *pk_lcov_put(struct pk_sink *out, const struct pk_coverage *coverage,
                      const struct pk_listener *listener) {
    struct pk_filter *filter;
    PK_TRY(pk_filter_new(coverage->options.include, coverage->options.exclude, &filter));
    struct tracefile tracefile = {coverage};
    pk_error *error = choose_files(&tracefile, filter);
    if (!error && !tracefile.order.count)
        pk_diagnose(listener, PK_WARN(PK_FAULT_NO_FUNCTIONS, .file = NULL),
                    "no source file is left, so the output is empty");
    if (!error && !(error = group_files(&tracefile)))
        pk_put_in_parallel(out, coverage->threads, tracefile.group_ends.count, 1, put_groups,
                           &tracefile);
    pk_filter_free(filter);
    PK_ARRAY_FREE(&tracefile.order);
    PK_ARRAY_FREE(&tracefile.group_ends);
    pk_arena_release(&tracefile.arena);
    return error;
}
