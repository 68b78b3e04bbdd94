/* The hottest counters, lines, blocks or allocations of the whole program. */
#include "report/show/show.h"
#include "support/os/parallel.h"

enum { RECORDS_PER_PART = 16384 };

/* Items are large, so only their positions are ranked, and the hottest are fetched afterwards. */
struct selection {
    const struct pk_showing *showing;
    PK_ARRAY(struct pk_keyed) entries; /* `value` is the record, then the position in it */
    size_t limit;
    uint64_t worst_key; /* that can still win */
    uint64_t next;
    size_t seen;
    double total;
    bool out_of_memory;
};

struct hot_item {
    struct pk_item item;
    uint32_t record;
    double cumulative;
};

struct listing {
    const struct pk_showing *showing;
    struct hot_item *hottest;
    double total;
    struct pk_item_text text;
    struct pk_sink context;
};

static void keep_hottest(struct selection *selection) {
    selection->out_of_memory |= !pk_sort_keyed(selection->entries.items, selection->entries.count);
    if (selection->entries.count > selection->limit) {
        selection->entries.count = selection->limit;
        selection->worst_key = selection->entries.items[selection->limit - 1].key - 1;
    }
}

static void add_candidate(const struct pk_item *item, void *arg) {
    struct selection *selection = arg;
    const bool *selected = selection->showing->selected;
    struct pk_keyed entry = {pk_descending(item->count.value), selection->next++};
    selection->total += item->count.value;
    if (item->count.value <= 0 || (selected && !selected[item->frame]))
        return;
    selection->seen++;
    if (entry.key > selection->worst_key)
        return;
    selection->out_of_memory |= !PK_ARRAY_PUSH(&selection->entries, entry);
    if (selection->entries.count / 2 > selection->limit + 1024)
        keep_hottest(selection);
}

/* Copies those items of one record that are among the hottest. */
struct fetching {
    const struct pk_keyed *wanted, *end; /* `key` is the place of an item, and `value` its rank */
    struct hot_item *hottest;
    const struct pk_places *places;
    uint64_t next;
};

static void fetch(const struct pk_item *item, void *arg) {
    struct fetching *fetching = arg;
    if (fetching->wanted < fetching->end && fetching->wanted->key == fetching->next) {
        struct hot_item *hot = &fetching->hottest[fetching->wanted++->value];
        *hot = (struct hot_item){*item, (uint32_t)(fetching->next >> 32)};
        pk_place_item(fetching->places, hot->record, item->frame, &hot->item);
    }
    fetching->next++;
}

static pk_error *fetch_hottest(struct selection *selection, struct hot_item *hottest) {
    const struct pk_view *view = selection->showing->ranking->view;
    struct pk_keyed *entries = selection->entries.items;
    size_t count = selection->entries.count;
    if (!count)
        return NULL;
    for (size_t rank = 0; rank < count; rank++)
        entries[rank] = (struct pk_keyed){entries[rank].value, rank};
    PK_TRY_ALLOC(pk_sort_keyed(entries, count));
    struct fetching fetching = {entries, entries + count, hottest, selection->showing->places};
    while (fetching.wanted < fetching.end) {
        fetching.next = fetching.wanted->key >> 32 << 32;
        view->kind->each_item(view, (size_t)(fetching.next >> 32),
                              &(struct pk_item_walk){fetch, &fetching, true});
    }
    for (size_t rank = 0; rank < count; rank++)
        hottest[rank].cumulative =
            (rank ? hottest[rank - 1].cumulative : 0) + hottest[rank].item.count.value;
    return NULL;
}

enum { FIRST_ITEM_COLUMN = 6, WORDS_COLUMN = FIRST_ITEM_COLUMN + PK_ITEM_COLUMN_COUNT };

static const struct pk_column columns[] = {
    {"name"},        {"demangled"},        {"inlined_into"},
    {"context"},     {"share", "share"},   {"cumulative", "cumulative"},
    PK_ITEM_COLUMNS, {NULL, "what", true}, {NULL, "function"},
};

/* Describes the item and then its function, in one buffer. */
static void fill_words(struct listing *listing, const struct hot_item *hot_item, pk_name_id host,
                       struct pk_cell *cells) {
    const struct pk_printer *printer = listing->showing->printer;
    const struct pk_view *view = listing->showing->ranking->view;
    struct pk_sink *words = &listing->text.words;
    words->used = 0;
    pk_item_describe(printer, &hot_item->item, &listing->text);
    if (hot_item->item.file && !hot_item->item.line)
        pk_put_format(words, " in %s", hot_item->item.file);
    size_t split = words->used;
    pk_put_cell(words, pk_printer_name(printer, pk_view_name(view, hot_item->item.frame)),
                PK_STYLE_TEXT);
    if (host != hot_item->item.frame) {
        pk_put_text(words, ", inlined into ");
        pk_put_cell(words, pk_printer_name(printer, pk_view_name(view, host)), PK_STYLE_TEXT);
    }
    if (listing->context.used) {
        pk_put_text(words, ", in context ");
        pk_put_span(words, pk_sink_bytes(&listing->context));
    }
    struct pk_span both = pk_sink_bytes(words);
    split = PK_MIN(split, both.size);
    cells[WORDS_COLUMN] = pk_cell_span((struct pk_span){both.data, split});
    cells[WORDS_COLUMN + 1] = pk_cell_span(pk_span_from(both, split));
}

static void fill(void *arg, size_t rank, struct pk_cell *cells) {
    struct listing *listing = arg;
    const struct pk_view *view = listing->showing->ranking->view;
    const struct hot_item *hot_item = &listing->hottest[rank];
    pk_name_id own = hot_item->item.frame, host = view->kind->name(view, hot_item->record);
    listing->context.used = 0;
    if (view->kind->put_context)
        view->kind->put_context(view, hot_item->record, &listing->context);
    cells[0] = pk_cell_name(pk_view_name(view, own));
    cells[1] = pk_cell_readable(pk_view_name(view, own));
    cells[2] = host == own ? pk_cell_none() : pk_cell_name(pk_view_name(view, host));
    cells[3] = pk_cell_span(pk_sink_bytes(&listing->context));
    cells[4] = pk_cell_share(hot_item->item.count.value, listing->total);
    cells[5] = pk_cell_share(hot_item->cumulative, listing->total);
    pk_item_cells(&hot_item->item, &listing->text, cells + FIRST_ITEM_COLUMN);
    if (listing->showing->printer->style == PK_STYLE_TEXT)
        fill_words(listing, hot_item, host, cells);
}

static pk_error *print_hottest(struct selection *selection) {
    struct pk_printer *printer = selection->showing->printer;
    size_t rows = selection->entries.count;
    struct listing listing = {selection->showing, pk_allocate_zeroed(rows, sizeof(struct hot_item)),
                              selection->total};
    pk_error *error =
        listing.hottest ? fetch_hottest(selection, listing.hottest) : pk_error_no_memory();
    if (!error) {
        pk_print_table(printer, "blocks",
                       &(struct pk_table){columns, PK_COUNT_OF(columns), rows, fill, &listing});
        pk_print_rest(printer, selection->seen - rows);
    }
    if (!rows && printer->style == PK_STYLE_TEXT)
        pk_put_format(printer->out, "  no %s with a count\n",
                      selection->showing->ranking->view->kind->items);
    pk_sink_fail(printer->out, pk_item_text_release(&listing.text));
    pk_sink_fail(printer->out, pk_sink_finish(&listing.context));
    pk_sink_release(&listing.context);
    free(listing.hottest);
    return error;
}

static void select_part(void *arg, size_t begin, size_t end) {
    struct selection *parts = arg;
    struct selection part =
        parts[begin / RECORDS_PER_PART]; /* a copy, as parts share cache lines */
    const struct pk_view *view = part.showing->ranking->view;
    for (uint64_t record = begin; record < end; record++) {
        part.next = record << 32;
        view->kind->each_item(view, (size_t)record,
                              &(struct pk_item_walk){add_candidate, &part, true});
    }
    keep_hottest(&part);
    parts[begin / RECORDS_PER_PART] = part;
}

static void join_part(struct selection *all, struct selection *part) {
    all->seen += part->seen;
    all->total += part->total;
    all->out_of_memory |= part->out_of_memory;
    for (size_t i = 0; i < part->entries.count; i++)
        all->out_of_memory |= !PK_ARRAY_PUSH(&all->entries, part->entries.items[i]);
    PK_ARRAY_FREE(&part->entries);
}

pk_error *pk_show_blocks(const struct pk_showing *showing) {
    size_t records = showing->ranking->view->record_count, count = records / RECORDS_PER_PART + 1;
    struct selection all = {
        showing, .limit = pk_rows_shown(showing->printer, showing->top, PK_SCREENFUL, SIZE_MAX / 2),
        .worst_key = UINT64_MAX};
    struct selection *parts = pk_allocate(count, sizeof *parts);
    PK_TRY_ALLOC(parts);
    for (size_t i = 0; i < count; i++)
        parts[i] = all;
    pk_parallel_ranges(0, records, RECORDS_PER_PART, select_part, parts);
    for (size_t i = 0; i < count; i++)
        join_part(&all, &parts[i]);
    free(parts);
    keep_hottest(&all);
    pk_error *error = all.out_of_memory ? pk_error_no_memory() : print_hottest(&all);
    PK_ARRAY_FREE(&all.entries);
    return error;
}
