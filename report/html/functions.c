/* The list of all functions. Names are most of a large page, and of the time to write it. So beyond
 * a budget they are brief, and a part of the GUID stands for the stored name. */
#include "model/names/canonical.h"
#include "model/names/demangle.h"
#include "report/html/page.h"

enum {
    WHOLE_NAME_BYTES = 1 << 20,
    BRIEF_HEAD = 50, /* bytes that are kept of each end of a long name */
    BRIEF_TAIL = 110,
    KEY_SHIFT = 24, /* as in page/functions.js */
    PREFETCH_AHEAD = 8,
};

#define ELLIPSIS "\xe2\x80\xa6"

size_t pk_page_count_whole_names(const struct pk_ranking *ranking) {
    size_t rank = 0;
    for (size_t bytes = 0; rank < ranking->functions.count && bytes < WHOLE_NAME_BYTES; rank++)
        bytes += pk_view_name(ranking->view, pk_ranking_at(ranking, rank)->name).length;
    return rank;
}

struct name_room {
    struct pk_demangled demangled;
    char cut[BRIEF_HEAD + sizeof ELLIPSIS + BRIEF_TAIL];
};

static bool continues_character(char byte) {
    return (byte & 0xc0) == 0x80;
}

/* The middle goes, since that is where a long name has its template arguments. */
static struct pk_span cut_middle(struct name_room *room, struct pk_span name) {
    if (name.size < sizeof room->cut)
        return name;
    size_t head = BRIEF_HEAD, tail = name.size - BRIEF_TAIL;
    while (head && continues_character(name.data[head]))
        head--;
    while (tail < name.size && continues_character(name.data[tail]))
        tail++;
    memcpy(room->cut, name.data, head);
    memcpy(room->cut + head, ELLIPSIS, sizeof ELLIPSIS);
    head += strlen(ELLIPSIS);
    memcpy(room->cut + head, name.data + tail, name.size - tail);
    return (struct pk_span){room->cut, head + name.size - tail};
}

/* A .__uniq suffix is some 40 random digits, which do not compress. */
static struct pk_span brief_name(struct name_room *room, struct pk_span stored) {
    struct pk_span uniq =
        memchr(stored.data, '.', stored.size) ? pk_uniq_suffix(stored) : (struct pk_span){0};
    if (uniq.size && uniq.data > stored.data)
        stored.size = (size_t)(uniq.data - stored.data);
    return cut_middle(room, pk_demangle_briefly(stored, &room->demangled));
}

/* The name to show, and unless that is the stored one, what identifies the function. */
static void fill_names(struct name_room *room, struct pk_name name, bool whole,
                       struct pk_cell *cells) {
    struct pk_span stored = {name.text, name.length};
    cells[0] = pk_cell_name(name);
    if (!name.text)
        return;
    struct pk_span shown = whole ? pk_demangle(stored, &room->demangled) : brief_name(room, stored);
    if (shown.data == stored.data && shown.size == stored.size)
        return;
    cells[1] = whole ? cells[0] : pk_cell_whole(name.guid >> KEY_SHIFT);
    cells[0] = pk_cell_span(shown);
}

/* Rank order is random in memory, and each of these loads needs the one before it. */
static void prefetch(const struct pk_ranking *ranking, size_t rank) {
    const struct pk_name *names = ranking->view->profile->names.entries.items;
    const size_t step = PREFETCH_AHEAD;
    if (rank + 3 * step >= ranking->functions.count)
        return;
    const struct pk_ranked *farthest = pk_ranking_at(ranking, rank + 3 * step);
    pk_prefetch(farthest);
    pk_prefetch(&farthest->total);
    pk_prefetch(&farthest->max);
    pk_prefetch(&names[pk_ranking_at(ranking, rank + 2 * step)->name]);
    struct pk_name next = names[pk_ranking_at(ranking, rank + step)->name];
    if (next.text) {
        pk_prefetch(next.text);
        pk_prefetch(next.text + next.length);
    }
}

/* The first letter of its hotness. */
static struct pk_cell heat_of(const struct pk_page *page, const struct pk_ranked *function) {
    const char *hotness = pk_hotness(&page->facts, function);
    return hotness ? pk_cell_span((struct pk_span){hotness, 1}) : pk_cell_none();
}

void pk_page_print_functions(const struct pk_page *page, size_t first, struct pk_printer *printer) {
    const struct pk_ranking *ranking = &page->ranking;
    struct name_room room;
    size_t end = PK_MIN(first + PK_FUNCTIONS_OF_BLOCK, ranking->functions.count);
    pk_doc_list(&printer->doc, "functions", PK_DOC_LINES);
    for (size_t rank = first; rank < end; rank++) {
        const struct pk_ranked *function = pk_ranking_at(ranking, rank);
        struct pk_cell cells[] = {[2] = pk_cell_amount(function->own),
                                  pk_cell_amount(function->max),
                                  heat_of(page, function),
                                  pk_cell_amount(function->entry),
                                  pk_cell_amount(function->total),
                                  pk_cell_whole(function->inlined)};
        prefetch(ranking, rank);
        fill_names(&room, pk_view_name(&page->view, function->name), rank < page->whole_names,
                   cells);
        size_t count = PK_COUNT_OF(cells) - (ranking->has_inlinees ? 0 : 2);
        while (!cells[count - 1].type && count > 1)
            count--;
        pk_print_list(printer, cells, count);
    }
    pk_doc_end_list(&printer->doc);
}
