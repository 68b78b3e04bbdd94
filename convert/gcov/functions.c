/* Pairing the functions of one object. A public function keeps its ident. That of a static one
 * hashes the paths of its source and its object, and a .gcda has no names, so when either has
 * moved, its record is recognized by the first of these that serves:
 *
 * - its name, if the old .gcno or program has supplied it;
 * - its line checksum, if that has stayed;
 * - the name inside its line checksum, which pair_by_checksums explains;
 * - its control flow, together with its place or with the absence of any other candidate. Such
 *   a guess is tested later, by pk_gcov_test_guesses. */
#include "convert/gcov/neighbors.h"
#include "model/gcov/keys.h"
#include "support/sort.h"

enum {
    SEQUENCE_IDENTS = 1 << 20,
    SHORTEST_SOURCE_PATH = sizeof "a.c",
    SAMPLED_PAIRS = 24,
    SAMPLED_FUNCTIONS = 8,
    SOURCE_FILES = 256, /* that are tried for one object; a unity build has many */
    SEARCH_WIDTH = 32,
};

enum side { TRAINED, BUILT };

struct pairing {
    const struct pk_gcov_match *match;
    struct pk_gcov_unit_match *unit;
    const struct pk_gcov_record *records[2];
    size_t counts[2];
    bool *is_taken;           /* by trained record */
    struct pk_keyed *keys[2]; /* each with as much room again, for sorting */
    uint32_t *free[2];        /* the records without a partner, in order */
    size_t free_counts[2];
};

static bool is_free(const struct pairing *pairing, enum side side, size_t index) {
    return !pairing->records[side][index].data.is_placeholder &&
           (side == TRAINED ? !pairing->is_taken[index]
                            : pairing->unit->partners[index].record == PK_NONE);
}

static void pair(struct pairing *pairing, size_t trained, size_t built) {
    pairing->unit->partners[built].record = (uint32_t)trained;
    pairing->is_taken[trained] = true;
}

static struct pk_span name_of(const struct pairing *pairing, enum side side, size_t index) {
    const pk_profile *profile = side == TRAINED ? pairing->match->tree : pairing->match->build;
    const struct pk_gcov_record *record = &pairing->records[side][index];
    return record->is_named ? pk_name_text(&profile->names, record->name) : (struct pk_span){0};
}

enum key { BY_IDENT, BY_NAME, BY_LINES, BY_FLOW };

static size_t list_keys(struct pairing *pairing, enum side side, enum key key) {
    size_t count = 0;
    for (size_t i = 0; i < pairing->counts[side]; i++) {
        const struct pk_gcov_record *record = &pairing->records[side][i];
        /* A control flow alone says too little, unless the name has been tested. */
        bool needs_name = key == BY_NAME || (key == BY_FLOW && side == BUILT);
        if (is_free(pairing, side, i) && (record->is_named || !needs_name))
            pairing->keys[side][count++] =
                (struct pk_keyed){key == BY_IDENT  ? record->data.ident
                                  : key == BY_NAME ? pk_hash_bytes(name_of(pairing, side, i))
                                  : key == BY_FLOW ? record->data.cfg_checksum
                                                   : record->data.lineno_checksum,
                                  i};
    }
    pk_sort_keyed_with(pairing->keys[side], count, pairing->keys[side] + count);
    return count;
}

static bool is_unique(const struct pk_keyed *keys, size_t count, size_t at) {
    return (!at || keys[at - 1].key != keys[at].key) &&
           (at + 1 == count || keys[at + 1].key != keys[at].key);
}

/* Visits the free records that are alone with their key on both sides. Idents are noted instead. */
static void join(struct pairing *pairing, enum key key,
                 void (*visit)(struct pairing *pairing, size_t trained, size_t built)) {
    size_t old_count = list_keys(pairing, TRAINED, key), new_count = list_keys(pairing, BUILT, key);
    const struct pk_keyed *old = pairing->keys[TRAINED], *new = pairing->keys[BUILT];
    for (size_t i = 0, j = 0; i < old_count && j < new_count;) {
        if (old[i].key < new[j].key) {
            i++;
            continue;
        }
        if (old[i].key == new[j].key && key == BY_IDENT)
            pairing->unit->partners[new[j].value].by_ident = (uint32_t)old[i].value;
        else if (old[i].key == new[j].key && is_unique(old, old_count, i) &&
                 is_unique(new, new_count, j))
            visit(pairing, (size_t)old[i].value, (size_t) new[j].value);
        j++;
    }
}

/* Gives whether the static functions have kept their idents. Under the parameter
 * profile-func-internal-id, idents are sequence numbers and prove nothing. */
static bool pair_by_idents(struct pairing *pairing) {
    uint32_t all = 0;
    size_t statics = 0, staying = 0;
    for (size_t i = 0; i < pairing->counts[BUILT]; i++)
        all |= pairing->records[BUILT][i].data.ident;
    for (size_t i = 0;
         (all >= SEQUENCE_IDENTS || pairing->counts[BUILT] == 1) && i < pairing->counts[BUILT];
         i++) {
        uint32_t trained = pairing->unit->partners[i].by_ident;
        struct pk_span name = name_of(pairing, BUILT, i);
        bool stays = trained != PK_NONE && !pairing->is_taken[trained];
        if (stays)
            pair(pairing, trained, i);
        /* gcc blanks a part of such a name before it hashes it. */
        bool is_static = name.data && !pk_span_starts_with(name, "_GLOBAL__") &&
                         pk_gcov_public_ident(name) != pairing->records[BUILT][i].data.ident;
        statics += is_static;
        staying += is_static && stays;
    }
    /* Those of a system header stay when the source moves. */
    return 2 * staying > statics;
}

static bool list_free(struct pairing *pairing) {
    for (enum side side = TRAINED; side <= BUILT; side++) {
        pairing->free_counts[side] = 0;
        for (uint32_t i = 0; i < pairing->counts[side]; i++)
            if (is_free(pairing, side, i))
                pairing->free[side][pairing->free_counts[side]++] = i;
    }
    return pairing->free_counts[TRAINED] && pairing->free_counts[BUILT];
}

static bool same_flow(const struct pairing *pairing, size_t trained, size_t built) {
    return pairing->records[TRAINED][trained].data.cfg_checksum ==
           pairing->records[BUILT][built].data.cfg_checksum;
}

/* A record that has a name is paired by that, or not at all. */
static bool can_test(const struct pairing *pairing, size_t trained, size_t built) {
    return !pairing->records[TRAINED][trained].is_named && pairing->records[BUILT][built].is_named;
}

/* The old line checksum with the new name taken out of it, and `path_size` bytes more. */
static uint32_t unwind(const struct pairing *pairing, size_t trained, size_t built,
                       size_t path_size) {
    uint32_t crc = pk_gcov_crc_undo_string(pairing->records[TRAINED][trained].data.lineno_checksum,
                                           name_of(pairing, BUILT, built));
    return pk_gcov_crc_undo_zeros(crc, path_size);
}

/* Most tries are for functions of different files, whose old checksums may agree by chance. So the
 * new ones have to agree as well. */
static bool in_one_file(const struct pairing *pairing, size_t first, size_t second,
                        unsigned line_bits) {
    return pk_gcov_in_one_file(pairing->match->build, &pairing->records[BUILT][first],
                               &pairing->records[BUILT][second], 1U << line_bits);
}

struct sample {
    uint32_t crc, trained, built;
    uint32_t neighbor_crc; /* of a paired neighbor, with which a right pair agrees; else `crc` */
};

struct source_file {
    size_t path_size;
    struct sample sample; /* one of its functions */
    unsigned line_bits, votes;
    bool is_ambiguous; /* another partner for that function had as many votes */
};

/* First come the pairs that are in question, and then those that are known. */
static size_t take_samples(const struct pairing *pairing, size_t skip, bool any_flow,
                           struct sample *samples, size_t *open) {
    size_t count = 0;
    for (size_t j = skip; j < PK_MIN(pairing->free_counts[BUILT], skip + SAMPLED_FUNCTIONS); j++) {
        uint32_t built = pairing->free[BUILT][j];
        uint32_t neighbor = pk_gcov_paired_neighbor(pairing->match, pairing->unit, built, false);
        for (size_t i = skip; i < PK_MIN(pairing->free_counts[TRAINED], skip + SAMPLED_FUNCTIONS);
             i++) {
            uint32_t trained = pairing->free[TRAINED][i];
            if (!can_test(pairing, trained, built) ||
                !(any_flow || same_flow(pairing, trained, built)))
                continue;
            uint32_t crc = unwind(pairing, trained, built, 0);
            samples[count++] = (struct sample){
                crc, trained, built,
                neighbor == PK_NONE
                    ? crc
                    : pk_gcov_places_of(pairing->match, pairing->unit, neighbor).trained};
        }
    }
    *open = count;
    size_t near = pairing->free[BUILT][skip];
    for (size_t j = near - PK_MIN(near, SAMPLED_PAIRS / 2), seen = 0;
         seen < pairing->counts[BUILT] && count < *open + SAMPLED_PAIRS;
         j = (j + 1) % pairing->counts[BUILT], seen++) {
        uint32_t trained = pairing->unit->partners[j].record;
        if (trained != PK_NONE && pairing->records[BUILT][j].is_named)
            samples[count++] =
                (struct sample){unwind(pairing, trained, j, 0), trained, (uint32_t)j};
    }
    return count;
}

/* How many samples agree with `own`; 0 if, among so many tries, they might do so by chance. Near
 * lines are better evidence, and the functions of one line agree at any size of the path. */
static unsigned votes_for(const struct pairing *pairing, const struct sample *samples, size_t count,
                          size_t open, const struct sample *own, unsigned line_bits) {
    static const double most_chance = 0.003;
    if ((own->crc ^ own->neighbor_crc) >> line_bits)
        return 0;
    unsigned votes = 0, contradicted = 0;
    uint32_t nearest = UINT32_MAX, farthest = 0;
    for (const struct sample *other = samples; other < samples + count; other++) {
        uint32_t distance = other->crc ^ own->crc;
        if (distance >> line_bits || other->trained == own->trained || other->built == own->built ||
            !in_one_file(pairing, own->built, other->built, line_bits))
            continue;
        votes++;
        contradicted += other < samples + open && (other->crc ^ other->neighbor_crc) >> line_bits;
        nearest = PK_MIN(nearest, distance);
        farthest = PK_MAX(farthest, distance);
    }
    double chance = (double)(open * PK_GCOV_LONGEST_SOURCE_PATH * count) * nearest / 0x1p32;
    if (farthest > nearest)
        chance *= (double)count * farthest / 0x1p32;
    /* Functions that were all renamed alike agree with each other, but not with their neighbors.
     * One neighbor can be mistaken. */
    return chance < most_chance && contradicted < 2 ? votes : 0;
}

/* Two names of one length agree just as well if each is given the record of the other. */
static struct source_file find_source_file(const struct pairing *pairing, size_t skip,
                                           bool any_flow) {
    struct sample samples[SAMPLED_FUNCTIONS * SAMPLED_FUNCTIONS + SAMPLED_PAIRS];
    size_t open, count = take_samples(pairing, skip, any_flow, samples, &open);
    struct source_file best = {.line_bits = 16};
    for (size_t size = 1; open && size <= PK_GCOV_LONGEST_SOURCE_PATH; size++) {
        for (size_t i = 0; i < count; i++) {
            samples[i].crc = pk_gcov_crc_undo_byte(samples[i].crc, 0);
            samples[i].neighbor_crc = pk_gcov_crc_undo_byte(samples[i].neighbor_crc, 0);
        }
        for (const struct sample *own = samples;
             size >= SHORTEST_SOURCE_PATH && own < samples + open; own++) {
            unsigned votes = votes_for(pairing, samples, count, open, own, best.line_bits);
            bool conflicts =
                (own->trained == best.sample.trained) != (own->built == best.sample.built);
            if (votes && votes >= best.votes)
                best =
                    (struct source_file){size, *own, best.line_bits, votes,
                                         votes == best.votes && (conflicts || best.is_ambiguous)};
        }
    }
    /* An amalgamated source has more lines. */
    best.line_bits += pairing->counts[BUILT] > 1000 ? 3 : 0;
    return best;
}

/* Tries the records around the one that follows the last hit. Gives whether there was any. */
static bool pair_in_file(struct pairing *pairing, struct source_file file) {
    size_t next = 0, hits = 0;
    for (size_t j = 0; j < pairing->free_counts[BUILT]; j++, next++) {
        uint32_t built = pairing->free[BUILT][j];
        if (!pairing->records[BUILT][built].is_named ||
            !in_one_file(pairing, built, file.sample.built, file.line_bits))
            continue;
        for (size_t step = 0; step < 2 * (size_t)SEARCH_WIDTH; step++) {
            size_t i = step % 2 ? next - step / 2 - 1 : next + step / 2;
            uint32_t trained =
                i < pairing->free_counts[TRAINED] ? pairing->free[TRAINED][i] : PK_NONE;
            if (trained == PK_NONE || pairing->is_taken[trained] ||
                !can_test(pairing, trained, built) ||
                (unwind(pairing, trained, built, file.path_size) ^ file.sample.crc) >>
                    file.line_bits)
                continue;
            pair(pairing, trained, built);
            pairing->unit->partners[built].is_guessed = file.is_ambiguous;
            next = i;
            hits++;
            break;
        }
    }
    return hits;
}

/* A line checksum is a CRC that starts from the line number and takes in the source's path and the
 * function's name. A CRC can be run backwards. Taking out the right name, and then as many bytes as
 * the old path had, leaves the line number combined with a constant of that path. So the right
 * pairs of one source file agree in their high bits, and a wrong pair does so once in 65,536 tries.
 */
static void pair_by_checksums(struct pairing *pairing) {
    size_t skip = 0;
    for (int round = 0; round < SOURCE_FILES && list_free(pairing); round++) {
        if (skip >= pairing->free_counts[BUILT])
            return;
        /* Pairs with the same control flow are fewer, so chance misleads less among them. */
        struct source_file file = find_source_file(pairing, skip, false);
        if (!file.votes)
            file = find_source_file(pairing, skip, true);
        if (!file.votes || !pair_in_file(pairing, file))
            skip += SAMPLED_FUNCTIONS;
    }
}

/* A function with a paired neighbor would have been recognized, if the tree had it. */
static void guess(struct pairing *pairing, size_t trained, size_t built) {
    struct pk_span name = name_of(pairing, BUILT, built);
    if (!is_free(pairing, TRAINED, trained) || !is_free(pairing, BUILT, built))
        return;
    if (name.data &&
        (pairing->records[TRAINED][trained].is_named ||
         pk_gcov_public_ident(name) == pairing->records[BUILT][built].data.ident ||
         pk_gcov_paired_neighbor(pairing->match, pairing->unit, built, false) != PK_NONE))
        return;
    pair(pairing, trained, built);
    pairing->unit->partners[built].is_guessed = true;
}

/* Without a sign that something has moved, a function that has no partner is a new one. */
static bool has_moved(const struct pairing *pairing) {
    bool moved = pairing->unit->location == PK_GCOV_MISPLACED ||
                 pairing->free_counts[BUILT] == pairing->counts[BUILT];
    for (size_t i = 0; i < pairing->counts[BUILT]; i++) {
        uint32_t trained = pairing->unit->partners[i].record;
        moved |= trained != PK_NONE && pairing->records[TRAINED][trained].data.lineno_checksum !=
                                           pairing->records[BUILT][i].data.lineno_checksum;
    }
    return moved;
}

static bool has_same_order(const struct pairing *pairing) {
    bool same = pairing->counts[TRAINED] == pairing->counts[BUILT];
    for (size_t i = 0; same && i < pairing->counts[BUILT]; i++) {
        uint32_t trained = pairing->unit->partners[i].record;
        same = trained == PK_NONE ? same_flow(pairing, i, i) : trained == i;
    }
    return same;
}

/* What is left are functions of a build without names, and those that are alone in their header. */
static void pair_by_guessing(struct pairing *pairing) {
    if (!list_free(pairing) || !has_moved(pairing))
        return;
    if (has_same_order(pairing))
        for (size_t i = 0; i < pairing->counts[BUILT]; i++)
            guess(pairing, i, i);
    else
        join(pairing, BY_FLOW, guess);
}

static pk_error *pair_all(struct pairing *pairing, struct pk_arena *scratch) {
    for (enum side side = TRAINED; side <= BUILT; side++) {
        pairing->keys[side] =
            pk_arena_allocate(scratch, pairing->counts[side], 2 * sizeof(struct pk_keyed));
        pairing->free[side] = pk_arena_allocate(scratch, pairing->counts[side], sizeof(uint32_t));
        PK_TRY_ALLOC(pairing->keys[side] && pairing->free[side]);
    }
    PK_TRY_ALLOC(pairing->is_taken =
                     pk_arena_zeroed(scratch, pairing->counts[TRAINED], sizeof(bool)));
    join(pairing, BY_IDENT, pair);
    bool statics_stay = pair_by_idents(pairing);
    join(pairing, BY_NAME, pair);
    join(pairing, BY_LINES, pair);
    pair_by_checksums(pairing);
    if (!statics_stay)
        pair_by_guessing(pairing);
    return NULL;
}

pk_error *pk_gcov_pair_functions(struct pk_gcov_match *match, struct pk_gcov_unit_match *unit) {
    struct pairing pairing = {
        match,
        unit,
        {unit->trained->records, unit->built->records},
        {unit->trained->object.function_count, unit->built->object.function_count}};
    PK_TRY_ALLOC(unit->partners = pk_arena_allocate(&match->arena, pairing.counts[BUILT],
                                                    sizeof *unit->partners));
    for (size_t i = 0; i < pairing.counts[BUILT]; i++)
        unit->partners[i] = (struct pk_gcov_partner){PK_NONE, PK_NONE};
    struct pk_arena scratch = {0};
    pk_error *error = pair_all(&pairing, &scratch);
    pk_arena_release(&scratch);
    return error;
}
