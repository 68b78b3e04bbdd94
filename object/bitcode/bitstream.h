/* LLVM's bitstream: nested blocks of records, each a code and a list of numbers. A block may define
 * abbreviations, which say how many bits each number of a record takes. As with a cursor, the first
 * failure sticks, and ends every block. */
#ifndef PK_OBJECT_BITCODE_BITSTREAM_H
#define PK_OBJECT_BITCODE_BITSTREAM_H

#include "support/array.h"
#include "support/base.h"

enum { PK_MAX_BLOCK_ID = 31 };

/* A run of the stream's `fields`. */
struct pk_abbreviation {
    uint32_t first, count;
};

typedef PK_ARRAY(struct pk_abbreviation) pk_abbreviations;

/* Starts zeroed, but for `bytes`. */
struct pk_bitstream {
    struct pk_span bytes;
    uint64_t at; /* in bits */
    bool failed, out_of_memory;
    PK_ARRAY(struct pk_abbreviation_field) fields;
    pk_abbreviations shared[PK_MAX_BLOCK_ID + 1]; /* by block id, from the BLOCKINFO block */

    /* The last record. */
    uint64_t code;
    PK_ARRAY(uint64_t) operands;
    struct pk_span blob;
};

struct pk_bit_block {
    uint64_t id;
    uint64_t start, end; /* in bits */
    unsigned id_width;
    pk_abbreviations own;
};

enum pk_bit_entry { PK_BITS_END, PK_BITS_BLOCK, PK_BITS_RECORD };

uint64_t pk_bits_take_vbr(struct pk_bitstream *stream, unsigned width);

/* Reads the next entry of `block`. A record is left in the stream. An inner block is skipped, and
 * described in `*inner`. The BLOCKINFO block is taken in, and not reported. */
enum pk_bit_entry pk_bits_next(struct pk_bitstream *stream, struct pk_bit_block *block,
                               struct pk_bit_block *inner);
/* The next record of `block`, past any inner blocks; false at its end. */
bool pk_bits_next_record(struct pk_bitstream *stream, struct pk_bit_block *block);

/* Moves into a block that pk_bits_next has skipped, and to its end again. */
void pk_bits_enter(struct pk_bitstream *stream, const struct pk_bit_block *block);
void pk_bits_leave(struct pk_bitstream *stream, struct pk_bit_block *block);

/* Each module has a BLOCKINFO block of its own. */
void pk_bits_forget_abbreviations(struct pk_bitstream *stream);
void pk_bits_release(struct pk_bitstream *stream);

/* 0 if the last record is shorter. */
static inline uint64_t pk_bits_operand(const struct pk_bitstream *stream, size_t index) {
    return index < stream->operands.count ? stream->operands.items[index] : 0;
}

#endif
