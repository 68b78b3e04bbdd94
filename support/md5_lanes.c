/* MD5 of many short texts at once, one in each lane of a vector. A single MD5 is one chain of
 * dependent steps, which leaves most of a core idle, and no packaged library hashes several. */
#include "support/io/endian.h"
#include "support/md5.h"

enum { LANES = 32, BLOCK = 64, WORDS = 16, STEPS = 64, LENGTH_FIELD = 8, MOST_BLOCKS = 8 };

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
    size_t members[LANES];
};

static inline __attribute__((always_inline)) void compress(vector state[4],
                                                           const vector words[WORDS]) {
    vector a = state[0], b = state[1], c = state[2], d = state[3];
#pragma GCC unroll 64
    for (unsigned step = 0; step < STEPS; step++) {
        unsigned round = step / WORDS, bits = rotations[round][step % 4];
        vector sum =
            a + sines[step] + words[(first_word[round] + word_stride[round] * step) % WORDS];
        sum += round == 0   ? d ^ (b & (c ^ d))
               : round == 1 ? c ^ (d & (b ^ c))
               : round == 2 ? b ^ c ^ d
                            : c ^ (b | ~d);
        a = d;
        d = c;
        c = b;
        b += sum << bits | sum >> (32 - bits);
    }
    state[0] += a;
    state[1] += b;
    state[2] += c;
    state[3] += d;
}

static void pad(struct pk_span text, size_t blocks, char *padded) {
    memset(padded + (blocks - PK_MIN(blocks, 2)) * BLOCK, 0, (size_t)2 * BLOCK);
    memcpy(padded, text.data, text.size);
    padded[text.size] = (char)0x80;
    pk_store_u64(padded + blocks * BLOCK - LENGTH_FIELD, text.size * 8, PK_LITTLE_ENDIAN);
}

union matrix {
    uint32_t flat[LANES * WORDS];
    vector rows[WORDS];
};

/* Five of these turn a row for each lane into a row for each word. Compilers make them of whole
 * vectors, and would move the words of a plain transposition one by one. */
static inline __attribute__((always_inline)) void riffle(union matrix *to,
                                                         const union matrix *from) {
    enum { HALF = LANES * WORDS / 2 };
    for (size_t i = 0; i < HALF; i++) {
        to->flat[2 * i] = from->flat[i];
        to->flat[2 * i + 1] = from->flat[HALF + i];
    }
}

/* Unused lanes hash one of the texts again. */
static inline __attribute__((always_inline)) void
hash_lanes(struct group *group, size_t blocks, const struct pk_span *texts, uint64_t *digests) {
    char padded[LANES][MOST_BLOCKS * BLOCK];
    for (size_t lane = 0; lane < LANES; lane++)
        pad(texts[group->members[PK_MIN(lane, group->count - 1)]], blocks, padded[lane]);
    vector state[4];
    for (size_t i = 0; i < PK_COUNT_OF(state); i++)
        state[i] = (vector){0} + initial_state[i];
    for (size_t block = 0; block < blocks; block++) {
        union matrix words, spare;
        for (size_t lane = 0; lane < LANES; lane++)
            for (size_t word = 0; word < WORDS; word++)
                words.flat[lane * WORDS + word] =
                    pk_load_u32(padded[lane] + block * BLOCK + word * 4, PK_LITTLE_ENDIAN);
        riffle(&spare, &words);
        riffle(&words, &spare);
        riffle(&spare, &words);
        riffle(&words, &spare);
        riffle(&spare, &words);
        compress(state, spare.rows);
    }
    for (size_t lane = 0; lane < group->count; lane++)
        digests[group->members[lane]] = state[0][lane] | (uint64_t)state[1][lane] << 32;
    group->count = 0;
}

/* With one register for a whole vector and an instruction that rotates, it takes half as long.
 * Sanitized builds go without, so that the tests reach both forms. */
#if defined __x86_64__ && !defined PK_SANITIZED
#define WITH_AVX512
__attribute__((target("avx512f"))) static void hash_wide_lanes(struct group *group, size_t blocks,
                                                               const struct pk_span *texts,
                                                               uint64_t *digests) {
    hash_lanes(group, blocks, texts, digests);
}
#endif

static void hash_group(struct group *group, size_t blocks, const struct pk_span *texts,
                       uint64_t *digests) {
#ifdef WITH_AVX512
    if (__builtin_cpu_supports("avx512f")) {
        hash_wide_lanes(group, blocks, texts, digests);
        return;
    }
#endif
    hash_lanes(group, blocks, texts, digests);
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
        if (group->count == LANES)
            hash_group(group, blocks, texts, digests);
    }
    for (size_t blocks = 1; blocks <= MOST_BLOCKS; blocks++)
        if (groups[blocks].count)
            hash_group(&groups[blocks], blocks, texts, digests);
}
