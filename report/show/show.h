/* The three things that `show` can list below its overview. */
#ifndef PK_REPORT_SHOW_SHOW_H
#define PK_REPORT_SHOW_SHOW_H

#include "report/facts.h"

enum { PK_SCREENFUL = 10 };

struct pk_showing {
    struct pk_printer *printer;
    struct pk_ranking *ranking;
    uint64_t top;
    const bool *selected; /* by name id; NULL selects all */
};

pk_error *pk_show_functions(const struct pk_showing *showing);
pk_error *pk_show_blocks(const struct pk_showing *showing);
pk_error *pk_show_details(const struct pk_showing *showing);

/* Whether the item is a frame that the user asked for. */
bool pk_item_is_selected(const struct pk_showing *showing, const struct pk_item *item);

/* The cells that describe an item wherever it is listed. */
#define PK_ITEM_COLUMNS                                                                            \
    {"count", "count"}, {"allocations", "allocations"}, {"address", "address"}, {"size", "size"},  \
        {"item"}, {"place"}, {"file"}, {"line"}, {                                                 \
        "note"                                                                                     \
    }
enum { PK_ITEM_COLUMN_COUNT = 9 };

/* Room for what the cells of one item point to. Starts zeroed. */
struct pk_item_text {
    char place[48];
    struct pk_sink words;
};

void pk_item_cells(const struct pk_item *item, struct pk_item_text *text, struct pk_cell *cells);
/* Appends words such as "line 3.1" or "target f(int) (note)" to `text->words`. */
void pk_item_describe(const struct pk_printer *printer, const struct pk_item *item,
                      struct pk_item_text *text);
/* Gives the failure of `text->words`, if there was one. */
pk_error *pk_item_text_release(struct pk_item_text *text);

#endif
