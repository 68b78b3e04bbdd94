/* Where the functions and items of a view are in the source. That comes from the profile itself, as
 * from .gcno files, or from a program or the graphs of its build. */
#ifndef PK_REPORT_SOURCE_PLACES_H
#define PK_REPORT_SOURCE_PLACES_H

#include "formats/coverage/covmap.h"
#include "model/graph/graphs.h"
#include "report/callers.h"
#include "report/source/declarations.h"

struct pk_place {
    const char *file; /* NULL if it is not known */
    uint32_t line;    /* or 0 */
};

/* A function of the build that never ran, since the profile would have it otherwise. */
struct pk_absent_function {
    struct pk_name name;
    struct pk_place place;
};

/* Starts zeroed. It owns the strings of its places. */
struct pk_places {
    const struct pk_view *view;
    struct pk_place *of_name; /* by name id; NULL if there is neither a program nor a graph */
    PK_ARRAY(struct pk_absent_function) absent;
    struct pk_declarations declarations;
    struct pk_graphs graphs;
    uint32_t **edge_lines; /* by graph, then by counter */
    struct pk_covmap covmap;
    /* By record, if there is a mapping. Static functions in files of one name share their name, so
     * only a mapping with the record's hash counts. */
    struct pk_mapped_record {
        struct pk_place place;
        uint32_t *counter_lines; /* may be NULL */
    } * mapped;
};

/* `binary` may be NULL. Release `places` even after a failure. */
pk_error *pk_places_read(const struct pk_view *view, const char *binary, struct pk_strings graphs,
                         struct pk_places *places);
void pk_places_release(struct pk_places *places);
/* The step of pk_places_read that fills in `of_name`, `absent` and `mapped` from `covmap`. */
pk_error *pk_place_by_mapping(struct pk_places *places);

/* For all of these, `places` may be NULL. */
struct pk_place pk_place_of_name(const struct pk_places *places, pk_name_id name);
struct pk_place pk_place_of_record(const struct pk_places *places, size_t index);
/* Gives an item of a record its file and line. `code` is the function that the item lies in. */
void pk_place_item(const struct pk_places *places, size_t index, pk_name_id code,
                   struct pk_item *item);

/* Adds the direct calls that the graphs have, for the `selected` callees or with NULL for all. */
pk_error *pk_places_add_calls(const struct pk_places *places, const bool *selected,
                              struct pk_callers *callers);

#endif
