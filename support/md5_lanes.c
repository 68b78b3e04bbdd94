/* MD5 of many short texts at once, one in each lane of a vector. A single MD5 is one chain of
 * dependent steps, which leaves most of a core idle, and no packaged library hashes several. */
#include "support/io/endian.h"
#include "support/md5.h"

enum { LANES = 16, BLOCK = 64, WORDS = 16, STEPS = 64, LENGTH_FIELD = 8, MOST_BLOCKS = 8 };
enum { MOST_VECTORS = 2, GROUP_SIZE = MOST_VECTORS * LANES };

typedef uint32_t vector __attribute__((vector_size(LANES * sizeof(uint32_t))));

/* The constants of RFC 1321. */
static const uint32_t initial_state[4] = {0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476};
static const uint32_t sines[STEPS] = {
    0xd76aa478, 0xe8c7b756, 0x242070db, 0xc1bdceee, 0xf57c0faf, 0x4787c62a, 0xa8304613, 0xfd469501,
    0x698098d8, 0x8b44f7af, 0xffff5bb1, 0x895cd7be, 0x6b901122, 0xfd987193, 0xa679438e, 0x49b40821,
    0xf61e2562, 0xc040b340, 0x265e5a51, 0xe9b6c7aa, 0xd62f105d, 0x02441453, 0xd8a1e681, 0xe7d3fbc8,
    0x21e1cde6, 0xc33707d6, 0xf4d50d87, 0x455a14ed, 0xa9e3e905, 0xfcefa3f8, 0x676f02d9, 0x8d2a4c8a,
    0xfffa3942, 0x8771f681, 0x6d9d6122, 0xfde5380c, 0xa4beea44, 0x4bdecfa9, 0xf6bb4b60, 0xbebfbc70,
    0x289b7ec6, 0xeaa127fa, 0xd4ef3085, 0x04881d05, 0xd9d4d039, 0xe6db99e5, 0x1fa27cf8, 0xc4ac5665,
    0xf4292244, 0x432aff97, 0xab9423a7, 0xfc93a039, 0x655b59c3, 0x8f0ccc92, 0xffeff47d, 0x85845dd1,
    0x6fa87e4f, 0xfe2ce6e0, 0xa3014314, 0x4e0811a1, 0xf7537e82, 0xbd3af235, 0x2ad7d2bb, 0xeb86d391};
static const uint8_t rotations[4][4] = {
    {7, 12, 17, 22}, {5, 9, 14, 20}, {4, 11, 16, 23}, {6, 10, 15, 21}};
static const uint8_t first_word[4] = {0, 1, 5, 0}, word_stride[4] = {1, 5, 3, 7};

/* Texts with the same number of MD5 blocks, which can be hashed in parallel lanes. */
struct group {
    size_t count;
    size_t members[GROUP_SIZE];
};

#define INLINED static inline __attribute__((always_inline))

/* One block of each lane. */
union square {
    uint32_t flat[LANES * WORDS];
    vector rows[WORDS];
};

INLINED void riffle(union square *to, const union square *from) {
    enum { HALF = LANES * WORDS / 2 };
    for (size_t i = 0; i < HALF; i++) {
        to->flat[2 * i] = from->flat[i];
        to->flat[2 * i + 1] = from->flat[HALF + i];
    }
}

/* Gives a row for each word. Four riffles transpose the square, which beats placing each word only
 * where a row fits one register. */
INLINED void load_block(union square *words, const char *padded, bool by_riffles) {
    for (size_t row = 0; row < WORDS; row++)
        for (size_t column = 0; column < LANES; column++) {
            size_t lane = by_riffles ? row : column, word = by_riffles ? column : row;
            words->flat[row * LANES + column] =
                pk_load_u32(padded + lane * MOST_BLOCKS * BLOCK + word * 4, PK_LITTLE_ENDIAN);
        }
    union square spare;
    for (int twice = 0; by_riffles && twice < 2; twice++) {
        riffle(&spare, words);
        riffle(words, &spare);
    }
}

struct state {
    vector a, b, c, d;
};

INLINED void take_step(struct state *s, const union square *words, unsigned step) {
    unsigned round = step / WORDS, bits = rotations[round][step % 4];
    vector b = s->b, c = s->c, d = s->d;
    vector sum =
        s->a + sines[step] + words->rows[(first_word[round] + word_stride[round] * step) % WORDS];
    sum += round == 0   ? d ^ (b & (c ^ d))
           : round == 1 ? c ^ (d & (b ^ c))
           : round == 2 ? b ^ c ^ d
                        : c ^ (b | ~d);
    *s = (struct state){d, b + (sum << bits | sum >> (32 - bits)), b, c};
}

INLINED void compress(struct state *states, const union square *words, size_t vectors) {
    struct state first = states[0], last = states[vectors - 1];
#pragma GCC unroll 64
    for (unsigned step = 0; step < STEPS; step++) {
        take_step(&first, &words[0], step);
        if (vectors > 1)
            take_step(&last, &words[1], step);
    }
    for (size_t i = 0; i < vectors; i++) {
        struct state *sum = &states[i], added = i ? last : first;
        *sum =
            (struct state){sum->a + added.a, sum->b + added.b, sum->c + added.c, sum->d + added.d};
    }
}

static void pad(struct pk_span text, size_t blocks, char *padded) {
    memset(padded + (blocks - PK_MIN(blocks, 2)) * BLOCK, 0, (size_t)2 * BLOCK);
    memcpy(padded, text.data, text.size);
    padded[text.size] = (char)0x80;
    pk_store_u64(padded + blocks * BLOCK - LENGTH_FIELD, text.size * 8, PK_LITTLE_ENDIAN);
}

/* Hashes the members from `first` on that fit `vectors`. Unused lanes hash the last one again. */
INLINED void hash_lanes(const struct group *group, size_t first, size_t vectors, size_t blocks,
                        const struct pk_span *texts, uint64_t *digests) {
    enum { ROOM = MOST_BLOCKS * BLOCK };
    const size_t *members = group->members + first;
    size_t count = PK_MIN(group->count - first, vectors * LANES);
    char padded[GROUP_SIZE * ROOM];
    for (size_t lane = 0; lane < vectors * LANES; lane++)
        pad(texts[members[PK_MIN(lane, count - 1)]], blocks, padded + lane * ROOM);
    const vector zero = {0};
    struct state states[MOST_VECTORS];
    for (size_t i = 0; i < vectors; i++)
        states[i] = (struct state){zero + initial_state[0], zero + initial_state[1],
                                   zero + initial_state[2], zero + initial_state[3]};
    for (size_t block = 0; block < blocks; block++) {
        union square words[MOST_VECTORS];
        for (size_t i = 0; i < vectors; i++)
            load_block(&words[i], padded + i * LANES * ROOM + block * BLOCK, vectors > 1);
        compress(states, words, vectors);
    }
    for (size_t lane = 0; lane < count; lane++) {
        const struct state *state = &states[lane / LANES];
        digests[members[lane]] = state->a[lane % LANES] | (uint64_t)state->b[lane % LANES] << 32;
    }
}

/* With one register for a whole vector, two fit, and each fills the other's waits. Sanitized builds
 * go without, so that the tests reach both forms. */
#if defined __x86_64__ && !defined PK_SANITIZED
#define WITH_AVX512
__attribute__((target("avx512f"))) static void hash_wide_lanes(const struct group *group,
                                                               size_t blocks,
                                                               const struct pk_span *texts,
                                                               uint64_t *digests) {
    hash_lanes(group, 0, MOST_VECTORS, blocks, texts, digests);
}
#endif

static void hash_group(const struct group *group, size_t blocks, const struct pk_span *texts,
                       uint64_t *digests) {
#ifdef WITH_AVX512
    if (__builtin_cpu_supports("avx512f")) {
        hash_wide_lanes(group, blocks, texts, digests);
        return;
    }
#endif
    for (size_t first = 0; first < group->count; first += LANES)
        hash_lanes(group, first, 1, blocks, texts, digests);
}

void pk_md5_low_of_each(const struct pk_span *texts, size_t count, uint64_t *digests) {
    struct group groups[MOST_BLOCKS + 1] = {0};
    for (size_t i = 0; i < count; i++) {
        size_t blocks = (texts[i].size + LENGTH_FIELD) / BLOCK + 1;
        if (blocks > MOST_BLOCKS || !texts[i].size) {
            digests[i] = pk_md5_low(texts[i]);
            continue;
        }
        struct group *group = &groups[blocks];
        pk_prefetch_span(texts[i]);
        group->members[group->count++] = i;
        if (group->count == GROUP_SIZE) {
            hash_group(group, blocks, texts, digests);
            group->count = 0;
        }
    }
    for (size_t blocks = 1; blocks <= MOST_BLOCKS; blocks++)
        if (groups[blocks].count)
            hash_group(&groups[blocks], blocks, texts, digests);
}
