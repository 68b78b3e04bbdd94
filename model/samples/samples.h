/* Sample profiles. <profkit/samples.h> describes contexts, records, nodes and cells, and their
 * order; model/samples/builder.h makes records. Names compare bytewise, or by GUID under
 * PK_SAMPLE_MD5, so arrays are already in the order in which files list them.
 *
 * No walk needs recursion or a stack: a record is `nodes[0].size` nodes, each with its depth. */
#ifndef PK_MODEL_SAMPLES_SAMPLES_H
#define PK_MODEL_SAMPLES_SAMPLES_H

#include "model/weight.h"
#include "support/io/sink.h"
#include "support/map.h"
#include "support/sort.h"
#include <profkit/samples.h>

/* A row of an extbinary file's section table. */
struct pk_sample_section {
    uint64_t type, flags, offset, size;
};

/* What only the file that was read can tell. A merge clears it. */
struct pk_sample_file {
    const struct pk_sample_section *sections; /* in table order; NULL unless it was extbinary */
    size_t section_count;
    bool has_context_table;
    bool before_llvm_14; /* contexts are spelled out, and metadata has no inlinees */
    bool uniq_flag;
    bool joined_name_tables; /* its names were read from several tables as one list */
};

struct pk_sample_addition {
    const struct pk_sample_node *top; /* with the profile's names, and weighted */
    uint64_t head;
    uint32_t context;
    const char *origin;
};

/* Small additions to large records wait here during a merge. Rebuilding a record for each would
 * take quadratic time. */
struct pk_sample_backlog {
    PK_ARRAY(struct pk_sample_addition) additions;
    PK_MAP(uint64_t) contexts; /* that have additions */
    struct pk_arena arena;
    size_t size, records_size; /* in bytes: of the additions, and of the records they are for */
};

struct pk_samples {
    unsigned flags;          /* enum pk_sample_flag */
    bool summary_by_context; /* as the read option asked; no file says so */
    /* The trie. Without PK_SAMPLE_CONTEXTS only outermost contexts have records. A context need not
     * lead to any record. */
    PK_ARRAY(struct pk_sample_context) contexts;
    struct pk_id_index context_index;
    PK_ARRAY(struct pk_sample_record) records; /* each owns one block: its nodes, then its cells */
    struct pk_arena arena;                     /* of the blocks that do not come from malloc */
    size_t names_in_order;   /* the name ids below this ascend as their names do */
    struct pk_names symbols; /* never renamed */
    struct pk_sample_file file;
    unsigned afdo_version; /* of the first gcc-afdo input, those for GCC first; 0 if none was */
    bool for_clang;        /* some input was in a binary format that only LLVM reads */
    struct pk_sample_backlog backlog;
};

/* The version "*704" of GCC's format, which of today's compilers only clang reads. */
enum { PK_AFDO_FOR_LLVM = 704 };

static inline bool pk_samples_are_for_gcc(const struct pk_samples *samples) {
    return samples->afdo_version && samples->afdo_version != PK_AFDO_FOR_LLVM;
}

/* Feature bits. */
#define PK_USES_CONTEXTS (UINT64_C(1) << 0)
#define PK_USES_PROBES (UINT64_C(1) << 1)
#define PK_USES_ATTRIBUTES (UINT64_C(1) << 2)
#define PK_USES_INLINEE_METADATA (UINT64_C(1) << 3)
#define PK_USES_SAMPLE_VTABLES (UINT64_C(1) << 4)
#define PK_USES_FLOW_SENSITIVE (UINT64_C(1) << 5)
#define PK_USES_PARTIAL (UINT64_C(1) << 6)
#define PK_USES_SYMBOL_LIST (UINT64_C(1) << 7)
#define PK_USES_SAMPLE_GUIDS (UINT64_C(1) << 8)
#define PK_USES_WIDE_DISCRIMINATORS (UINT64_C(1) << 9)
#define PK_USES_STATED_TOTALS (UINT64_C(1) << 10)
#define PK_USES_SYMBOL_GUIDS (UINT64_C(1) << 11)
#define PK_USES_MIXED_SYMBOLS (UINT64_C(1) << 12)

/* A node and everything below it, in preorder. */
#define PK_EACH_SAMPLE_NODE(node, top)                                                             \
    for (const struct pk_sample_node *(node) = (top); (node) < (top) + (top)->size; (node)++)

#define PK_EACH_INLINEE(inlinee, node)                                                             \
    for (const struct pk_sample_node *(inlinee) = (node) + 1; (inlinee) < (node) + (node)->size;   \
         (inlinee) += (inlinee)->size)

#define PK_EACH_SAMPLE_CELL(cell, node)                                                            \
    for (const struct pk_sample_cell *(cell) = (node)->cells;                                      \
         (cell) < (node)->cells + (node)->cell_count; (cell)++)

/* `parent` is NULL for the first node of a record. */
typedef void pk_sample_node_visit(void *arg, const struct pk_sample_node *node,
                                  const struct pk_sample_node *parent);

/* Enters each node before its inlinees, and leaves it after them. */
static inline void pk_sample_walk(const struct pk_sample_node *top, pk_sample_node_visit *enter,
                                  pk_sample_node_visit *leave, void *arg) {
    uint32_t open[PK_SAMPLE_MAX_DEPTH + 1];
    for (uint32_t i = 0; i < top->size; i++) {
        uint32_t depth = top[i].depth, next_depth = i + 1 < top->size ? top[i + 1].depth : 0;
        open[depth] = i;
        enter(arg, &top[i], depth ? &top[open[depth - 1]] : NULL);
        for (depth++; depth-- > next_depth;)
            leave(arg, &top[open[depth]], depth ? &top[open[depth - 1]] : NULL);
    }
}

/* A record's `footprint` is its size up to PK_SAMPLE_FOOTPRINT, and a flag in the lowest bit. */
enum { PK_SAMPLE_FOOTPRINT = 4096, PK_SAMPLE_IN_ARENA = 1, PK_CACHE_LINE = 64 };

/* The cells of a node and of all below it lie in a row, from its own `cells` up to here. */
static inline const struct pk_sample_cell *pk_sample_cells_end(const struct pk_sample_node *node) {
    return node[node->size - 1].cells + node[node->size - 1].cell_count;
}

static inline size_t pk_sample_record_size(const struct pk_sample_record *record) {
    return (size_t)((const char *)pk_sample_cells_end(record->nodes) - (const char *)record->nodes);
}

static inline void pk_sample_record_release(struct pk_sample_record *record) {
    if (!(record->footprint & PK_SAMPLE_IN_ARENA))
        free(record->nodes);
    record->nodes = NULL;
}

/* Whether this inlinee's samples are in its function's own record too. */
static inline bool pk_sample_repeats(const struct pk_sample_node *node) {
    return node->depth && (node->attributes & PK_ALSO_IN_BASE);
}

static inline const struct pk_sample_node *pk_next_counted_node(const struct pk_sample_node *node,
                                                                const struct pk_sample_node *top) {
    for (node++; node < top + top->size && pk_sample_repeats(node);)
        node += node->size;
    return node;
}

/* As PK_EACH_SAMPLE_NODE, but without the inlinees that repeat, and theirs. */
#define PK_EACH_COUNTED_NODE(node, top)                                                            \
    for (const struct pk_sample_node *(node) = (top); (node) < (top) + (top)->size;                \
         (node) = pk_next_counted_node(node, top))

/* Of a node's own lines. */
static inline struct pk_weight pk_line_weight(const struct pk_sample_node *node) {
    struct pk_weight weight = {0};
    PK_EACH_SAMPLE_CELL (cell, node)
        if (cell->kind == PK_CELL_BODY)
            pk_weight_add(&weight, (struct pk_weight){cell->count, cell->count});
    weight.inlined = node->depth ? weight.total : 0;
    return weight;
}

static inline uint32_t pk_sample_line_count(const struct pk_sample_node *node) {
    uint32_t lines = 0;
    PK_EACH_SAMPLE_CELL (cell, node)
        lines += cell->kind == PK_CELL_BODY;
    return lines;
}

/* How many cells from `cell` on share its place and kind. */
static inline size_t pk_sample_run(const struct pk_sample_node *node,
                                   const struct pk_sample_cell *cell) {
    const struct pk_sample_cell *end = node->cells + node->cell_count, *next = cell + 1;
    while (next < end && next->place == cell->place && next->kind == cell->kind)
        next++;
    return (size_t)(next - cell);
}

/* How many target cells follow a body cell. */
static inline size_t pk_sample_target_count(const struct pk_sample_node *node,
                                            const struct pk_sample_cell *body) {
    bool any = body + 1 < node->cells + node->cell_count && body[1].kind == PK_CELL_TARGET;
    return any ? pk_sample_run(node, body + 1) : 0;
}

/* The first cell at `place`, or NULL. */
const struct pk_sample_cell *pk_sample_cells_at(const struct pk_sample_node *node, uint64_t place);

/* Records lie scattered, so a loop over them fetches the start of the next one meanwhile. */
static inline void pk_sample_prefetch(const struct pk_sample_record *record) {
    for (uint32_t offset = 0; offset < record->footprint; offset += PK_CACHE_LINE)
        pk_prefetch((const char *)record->nodes + offset);
}

/* The record at `index`, for a loop that goes through them all. */
static inline const struct pk_sample_record *pk_sample_record_at(const struct pk_samples *samples,
                                                                 size_t index) {
    if (index + 1 < samples->records.count)
        pk_sample_prefetch(&samples->records.items[index + 1]);
    return &samples->records.items[index];
}

/* The record at `position` of `order`, for a loop that goes through them all. */
static inline const struct pk_sample_record *
pk_sample_record_in(const struct pk_samples *samples, const uint32_t *order, size_t position) {
    if (position + 4 < samples->records.count)
        pk_prefetch(&samples->records.items[order[position + 4]]);
    if (position + 1 < samples->records.count)
        pk_sample_prefetch(&samples->records.items[order[position + 1]]);
    return &samples->records.items[order[position]];
}

/* How often the compiler takes a record to have been entered. */
static inline uint64_t pk_sample_entry_estimate(const struct pk_samples *samples,
                                                const struct pk_sample_record *record) {
    return (samples->flags & PK_SAMPLE_CONTEXTS) && record->head ? record->head
                                                                 : record->nodes->estimate;
}

static inline unsigned pk_sample_flags_implied_by(const struct pk_sample_node *node) {
    return (node->checksum ? PK_SAMPLE_PROBES : 0U) |
           (node->attributes & PK_SHOULD_BE_INLINED ? PK_SAMPLE_PREINLINED : 0U);
}

/* Contexts. An outermost one has the caller PK_NONE and the place 0. */

/* PK_NONE if there is none. */
uint32_t pk_sample_context_find(const struct pk_samples *samples, uint32_t caller, uint64_t place,
                                pk_name_id name);
pk_error *pk_sample_context_add(struct pk_samples *samples, uint32_t caller, uint64_t place,
                                pk_name_id name, uint32_t *id);
/* Adds every context of `from`, whose names `names` translates, and gives their `ids`. */
pk_error *pk_sample_contexts_add_all(struct pk_samples *into, const struct pk_samples *from,
                                     const pk_name_id *names, uint32_t *ids);
/* The same without adding; a context that `in` lacks gets PK_NONE. */
void pk_sample_contexts_find_all(const struct pk_samples *in, const struct pk_samples *from,
                                 const pk_name_id *names, uint32_t *ids);
/* Fills `chain` with the last `count` frames of a context, outermost first. */
void pk_sample_context_chain(const struct pk_samples *samples, uint32_t id, uint32_t *chain,
                             size_t count);
/* Adds the context that "main:3.1 @ f" stands for. A syntax error has no place yet. */
pk_error *pk_sample_context_parse(pk_profile *profile, struct pk_span text, uint32_t *id);

/* A name without a text is put as its GUID, in decimal. */
void pk_put_name_or_guid(struct pk_sink *out, const struct pk_names *names, pk_name_id name);
void pk_put_sample_place(struct pk_sink *out, uint64_t place);
/* "main:3.1 @ f", without brackets. */
void pk_put_sample_context(struct pk_sink *out, const pk_profile *profile, uint32_t id);

/* Orders. */

struct pk_sample_order {
    pk_name_id *names;  /* every name of the profile, as pk_names_sort has them */
    uint32_t *by_key;   /* record indexes: frame by frame, a caller before its callees */
    uint32_t *standard; /* record indexes: by total, descending, then by key */
};

/* A failure leaves nothing to release. */
pk_error *pk_sample_order_make(const pk_profile *profile, unsigned threads,
                               struct pk_sample_order *order);
void pk_sample_order_release(struct pk_sample_order *order);

/* Room that pk_sample_targets_by_count reuses. Starts zeroed; release it with PK_ARRAY_FREE. */
typedef PK_ARRAY(struct pk_keyed) pk_sample_target_order;
/* Lists target cells as files do: by count, descending, then by name. Each `value` is an index into
 * `targets`. False without memory. */
bool pk_sample_targets_by_count(const struct pk_sample_cell *targets, size_t count,
                                pk_sample_target_order *order);

/* The whole profile. */

/* The cutoffs ascend; NULL means the usual ones. Contexts are first merged by function. */
pk_error *pk_samples_summarize_at(const pk_profile *profile, const uint64_t *per_million,
                                  size_t cutoff_count, struct pk_summary *out);

enum pk_sample_name_use {
    PK_NAMES_KEY = 1 << 0,   /* the function of a record */
    PK_NAMES_FRAME = 1 << 1, /* a caller in the context of a record */
    PK_NAMES_INLINEE = 1 << 2,
    PK_NAMES_TARGET = 1 << 3,
    PK_NAMES_VTABLE = 1 << 4,
};
/* Gives, for each name id, how it is used. The caller frees `*uses`. */
pk_error *pk_samples_name_uses(const pk_profile *profile, uint8_t **uses);

/* Call it after adding a table of names, which is usually sorted, to spare comparing their texts.
 */
void pk_samples_note_name_order(pk_profile *profile);
/* Gives a record the ids that its names have in another table. */
void pk_sample_renumber_names(struct pk_sample_record *record, const pk_name_id *names);

pk_error *pk_samples_intern_symbol(pk_profile *profile, struct pk_span name);
void pk_samples_drop_symbols(pk_profile *profile);
/* Closes the gaps that pk_sample_record_release has left among the records. */
void pk_samples_remove_released(struct pk_samples *samples);
pk_error *pk_samples_keep_hottest(pk_profile *profile, size_t count);
/* Clears discriminator bits outside `mask` in every record, and adds up places that meet. */
pk_error *pk_samples_mask_discriminators(pk_profile *profile, uint32_t mask,
                                         const struct pk_merge_step *step);
/* Sets PK_SAMPLE_MD5, and reorders what is already there. */
pk_error *pk_samples_use_md5(pk_profile *profile);
void pk_sample_backlog_release(struct pk_sample_backlog *backlog);
void pk_samples_release(struct pk_samples *samples);

/* Operations of pk_kind_samples. */
pk_error *pk_samples_check_merge(const pk_profile *into, const pk_profile *from,
                                 const struct pk_merge_step *step);
pk_error *pk_samples_merge(pk_profile *into, const pk_profile *from,
                           const struct pk_merge_step *step);
pk_error *pk_samples_scale(pk_profile *profile, size_t index, struct pk_ratio ratio);
pk_error *pk_samples_settle(pk_profile *profile, const struct pk_merge_step *step);
pk_error *pk_samples_equal(const pk_profile *a, const pk_profile *b, const pk_name_id *names,
                           bool *equal);

#endif
