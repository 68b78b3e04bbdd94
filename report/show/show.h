/* The three things that `show` can list below its overview. */
#ifndef PK_REPORT_SHOW_SHOW_H
#define PK_REPORT_SHOW_SHOW_H

#include "report/facts.h"
#include "report/source/places.h"

enum { PK_SCREENFUL = 10 };

struct pk_showing {
    struct pk_printer *printer;
    struct pk_ranking *ranking;
    uint64_t top;
    const bool *selected; /* by name id; NULL selects all */
    /* For details only: */
    const struct pk_facts *facts;
    const struct pk_callers *callers;
    const struct pk_places *places; /* also for blocks; may be NULL */
};

pk_error *pk_show_functions(const struct pk_showing *showing);
pk_error *pk_show_blocks(const struct pk_showing *showing);
pk_error *pk_show_details(const struct pk_showing *showing);
/* Members of the JSON object that is open: those of pk_show_standing, and `records`. It takes time
 * only for the `top` records that it prints, and ignores `selected`. */
pk_error *pk_show_one_function(const struct pk_showing *showing, pk_name_id name);
/* The function's weight, hotness and callers, as lines of text or as members of a JSON object. */
void pk_show_standing(const struct pk_showing *showing, pk_name_id name);

/* The cells that describe an item wherever it is listed. */
#define PK_ITEM_COLUMNS                                                                            \
    {"count", "count"}, {"allocations", "allocations"}, {"address", "address"}, {"size", "size"},  \
        {"item"}, {"place"}, {"file"}, {"line"}, {                                                 \
        "note"                                                                                     \
    }
enum { PK_ITEM_COLUMN_COUNT = 9 };

/* Room for what the cells of one item point to. Starts zeroed. */
struct pk_item_text {
    struct pk_sink place, words;
};

void pk_item_cells(const struct pk_item *item, struct pk_item_text *text, struct pk_cell *cells);
/* Appends words such as "line 3.1" or "target f(int) (note)" to `text->words`. */
void pk_item_describe(const struct pk_printer *printer, const struct pk_item *item,
                      struct pk_item_text *text);
/* Gives the failure of its sinks, if there was one. */
pk_error *pk_item_text_release(struct pk_item_text *text);

#endif
