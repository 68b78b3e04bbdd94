/* The symbol list of an extbinary file. It holds sorted names, or a search tree of their MD5s. */
#include "formats/sample/binary.h"

pk_error *pk_decode_symbols(const struct pk_reading *reading, struct pk_cursor *in, bool md5,
                            struct pk_names *symbols) {
    struct pk_sample_read_options options;
    pk_options_load(&options, sizeof options, reading->options->samples);
    size_t wanted = options.limits_symbols ? options.max_symbols : SIZE_MAX;
    for (size_t i = 0; pk_cursor_left(in); i++) {
        uint64_t guid = md5 ? pk_take_u64(in) : 0;
        struct pk_span name = md5 ? (struct pk_span){0} : pk_take_string(in);
        if (i < wanted)
            PK_TRY_ALLOC((md5 ? pk_names_add_guid(symbols, guid) : pk_names_add(symbols, name)) !=
                         PK_NONE);
    }
    return NULL;
}

static pk_error *put_names(const struct pk_names *symbols, struct pk_sink *out) {
    pk_name_id *ids = pk_allocate(symbols->entries.count, sizeof *ids);
    for (pk_name_id id = 0; ids && id < symbols->entries.count; id++)
        ids[id] = id;
    bool sound = ids && pk_names_sort(symbols, ids, symbols->entries.count, 1);
    for (size_t i = 0; sound && i < symbols->entries.count; i++)
        pk_sink_fail(out, pk_encode_name(pk_name_text(symbols, ids[i]), out));
    free(ids);
    return sound ? NULL : pk_error_no_memory();
}

/* Numbered from 1, the children of node n are 2n and 2n + 1. */
static size_t leftmost_below(size_t node, size_t count) {
    while (2 * node <= count)
        node *= 2;
    return node;
}

static size_t next_in_order(size_t node, size_t count) {
    if (2 * node + 1 <= count)
        return leftmost_below(2 * node + 1, count);
    while (node % 2)
        node /= 2;
    return node / 2;
}

/* A complete binary search tree, level by level. */
static pk_error *put_search_tree(const struct pk_names *symbols, struct pk_sink *out) {
    size_t count = symbols->entries.count;
    struct pk_keyed *sorted = pk_allocate(count, 2 * sizeof *sorted);
    PK_TRY_ALLOC(sorted);
    for (pk_name_id id = 0; id < count; id++)
        sorted[id] = (struct pk_keyed){pk_name_guid(symbols, id)};
    pk_sort_keyed_with(sorted, count, sorted + count);
    for (size_t i = 0, node = leftmost_below(1, count); node; node = next_in_order(node, count))
        sorted[node - 1].value = sorted[i++].key;
    for (size_t i = 0; i < count; i++)
        pk_put_u64(out, sorted[i].value);
    free(sorted);
    return NULL;
}

pk_error *pk_encode_symbols(const struct pk_names *symbols, struct pk_sink *out) {
    return symbols->textless ? put_search_tree(symbols, out) : put_names(symbols, out);
}
