#include "validate/build/promotion.h"

#include "model/names/identity.h"
#include "support/map.h"
#include "support/sort.h"
#include "support/text/lines.h"

/* A name that many modules have says little, and would make the number of votes quadratic. */
enum { MOST_NAMESAKES = 16, MOST_ROUNDS = 4 };

struct module {
    uint64_t key; /* the hash of its suffix */
    struct pk_span suffix;
    uint32_t counterpart; /* PK_NONE until it is known */
    size_t best_votes, ties;
};

typedef PK_ARRAY(struct pk_keyed) keyed_list;
/* The key of a vote is two modules, and its value the number of names that they share. */
typedef PK_MAP(struct pk_keyed) vote_map;

struct side {
    PK_MAP(struct module) modules;
    keyed_list functions; /* hash of the name without its suffix -> module */
};

static struct pk_span thin_suffix(struct pk_span name) {
    struct pk_span suffix = pk_link_time_suffix(name);
    return pk_span_starts_with(suffix, ".llvm.") ? suffix : pk_span_of("");
}

static pk_error *list_functions(struct side *side, const struct pk_names *names) {
    for (pk_name_id id = 0; id < names->entries.count; id++) {
        struct pk_span name = pk_name_text(names, id), suffix = thin_suffix(name);
        if (!suffix.size)
            continue;
        struct module module = {pk_hash_bytes(suffix), suffix, PK_NONE};
        uint64_t key = pk_hash_bytes((struct pk_span){name.data, name.size - suffix.size});
        uint32_t at;
        PK_TRY_ALLOC(PK_MAP_INTERN(&side->modules, module.key, &at, module) &&
                     PK_ARRAY_PUSH(&side->functions, (struct pk_keyed){key, at}));
    }
    PK_TRY_ALLOC(pk_sort_keyed(side->functions.items, side->functions.count));
    return NULL;
}

/* Finds the items with this key among sorted ones, and gives their number. */
static size_t find_run(const struct pk_keyed *items, size_t count, uint64_t key, size_t *start) {
    size_t end = *start = PK_COUNT_BELOW(items, count, key);
    while (end < count && items[end].key == key)
        end++;
    return end - *start;
}

static pk_error *collect_votes(const struct side *old, const struct side *final, vote_map *votes) {
    size_t at = 0, namesakes = 0;
    for (size_t i = 0; i < old->functions.count; i++) {
        struct pk_keyed function = old->functions.items[i];
        if (!i || function.key != old->functions.items[i - 1].key)
            namesakes = find_run(final->functions.items, final->functions.count, function.key, &at);
        for (size_t j = 0; namesakes <= MOST_NAMESAKES && j < namesakes; j++) {
            uint64_t pair = function.value << 32 | final->functions.items[at + j].value;
            uint32_t vote;
            PK_TRY_ALLOC(PK_MAP_INTERN(votes, pair, &vote, (struct pk_keyed){pair}));
            votes->items[vote].value++;
        }
    }
    return NULL;
}

static void count_votes(struct module *module, size_t votes) {
    module->ties = votes > module->best_votes ? 0 : module->ties + (votes == module->best_votes);
    module->best_votes = PK_MAX(module->best_votes, votes);
}

/* A module of the profile and one of the final program are the same if no other has as many
 * functions in common with either. A pair that is settled may break other ties in the next round.
 */
static void pair_best(struct side *old, struct side *final, const vote_map *votes) {
    enum { RESET, COUNT, PAIR };
    for (int pass = RESET; pass <= PAIR; pass++)
        for (size_t i = 0; i < votes->count; i++) {
            struct pk_keyed vote = votes->items[i];
            struct module *a = &old->modules.items[vote.key >> 32],
                          *b = &final->modules.items[(uint32_t)vote.key];
            if (a->counterpart != PK_NONE || b->counterpart != PK_NONE)
                continue;
            if (pass == RESET) {
                a->best_votes = b->best_votes = 0;
            } else if (pass == COUNT) {
                count_votes(a, (size_t)vote.value);
                count_votes(b, (size_t)vote.value);
            } else if (a->best_votes == vote.value && b->best_votes == vote.value && !a->ties &&
                       !b->ties) {
                a->counterpart = (uint32_t)vote.key;
                b->counterpart = (uint32_t)(vote.key >> 32);
            }
        }
}

static pk_error *pair_modules(struct side *old, struct side *final) {
    for (uint32_t id = 0; id < old->modules.count; id++) {
        struct module *module = &old->modules.items[id];
        if ((module->counterpart = PK_MAP_FIND(&final->modules, module->key)) != PK_NONE)
            final->modules.items[module->counterpart].counterpart = id;
    }
    vote_map votes = {0};
    pk_error *error = collect_votes(old, final, &votes);
    for (int round = 0; !error && round < MOST_ROUNDS; round++)
        pair_best(old, final, &votes);
    PK_MAP_FREE(&votes);
    return error;
}

static void release(struct side *side) {
    PK_MAP_FREE(&side->modules);
    PK_ARRAY_FREE(&side->functions);
}

static pk_error *follow_modules(const struct pk_names *names, const struct pk_names *symbols,
                                struct pk_span *out) {
    struct side old = {0}, final = {0};
    pk_error *error = list_functions(&old, names);
    if (!error)
        error = list_functions(&final, symbols);
    if (!error)
        error = pair_modules(&old, &final);
    for (pk_name_id id = 0; !error && old.modules.count && id < names->entries.count; id++) {
        uint32_t at =
            PK_MAP_FIND(&old.modules, pk_hash_bytes(thin_suffix(pk_name_text(names, id))));
        uint32_t counterpart = at == PK_NONE ? PK_NONE : old.modules.items[at].counterpart;
        if (counterpart != PK_NONE)
            out[id] = final.modules.items[counterpart].suffix;
    }
    release(&old);
    release(&final);
    return error;
}

/* Lists the names that end in ".N", by the hash of their symbol without it and then by N. */
static pk_error *list_numbered(const struct pk_names *names, keyed_list *list) {
    for (pk_name_id id = 0; id < names->entries.count; id++) {
        struct pk_span suffix = pk_link_time_suffix(pk_name_text(names, id));
        uint64_t number;
        if (suffix.size && pk_parse_decimal(pk_span_from(suffix, 1), &number))
            PK_TRY_ALLOC(PK_ARRAY_PUSH(list, (struct pk_keyed){number, id}));
    }
    PK_TRY_ALLOC(pk_sort_keyed(list->items, list->count));
    for (struct pk_keyed *item = list->items; list->count && item < list->items + list->count;
         item++) {
        struct pk_span symbol = pk_symbol_of(pk_name_text(names, (pk_name_id)item->value));
        symbol.size -= pk_link_time_suffix(symbol).size;
        item->key = pk_hash_bytes(symbol);
    }
    PK_TRY_ALLOC(pk_sort_keyed(list->items, list->count));
    return NULL;
}

/* The numbers grow in the order of the link, so namesakes pair up if both sides have as many. */
static pk_error *follow_numbers(const struct pk_names *names, const struct pk_names *symbols,
                                struct pk_span *out) {
    keyed_list old = {0}, final = {0};
    pk_error *error = list_numbered(names, &old);
    if (!error)
        error = list_numbered(symbols, &final);
    for (size_t i = 0, at, count; !error && i < old.count; i += count) {
        count = find_run(old.items, old.count, old.items[i].key, &i);
        bool as_many = find_run(final.items, final.count, old.items[i].key, &at) == count;
        for (size_t j = 0; as_many && j < count; j++)
            out[old.items[i + j].value] =
                pk_link_time_suffix(pk_name_text(symbols, (pk_name_id) final.items[at + j].value));
    }
    PK_ARRAY_FREE(&old);
    PK_ARRAY_FREE(&final);
    return error;
}

pk_error *pk_find_final_suffixes(const struct pk_subject *subject, struct pk_span **out) {
    const struct pk_names *names = &subject->profile->names;
    const struct pk_build *build = subject->validation->build;
    PK_TRY_ALLOC(*out = pk_scratch_by_name(subject, sizeof **out));
    if (!build || !build->code.promoted.entries.count)
        return NULL;
    PK_TRY(follow_modules(names, &build->code.promoted, *out));
    return follow_numbers(names, &build->code.promoted, *out);
}
