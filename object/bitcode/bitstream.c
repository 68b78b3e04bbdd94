#include "object/bitcode/bitstream.h"

#include "support/io/endian.h"

enum { END_BLOCK, ENTER_BLOCK, DEFINE_ABBREVIATION, PLAIN_RECORD, FIRST_ABBREVIATION };
enum { BLOCK_INFO = 0, SET_BLOCK_ID = 1 };
/* A literal field takes no bits, so without a limit a record could cost far more than its size. */
enum { MAX_WIDTH = 32, MAX_FIELDS = 64 };

struct pk_abbreviation_field {
    enum { LITERAL, FIXED, VBR, ARRAY, CHAR6, BLOB } encoding;
    uint64_t value; /* of a literal; else the width */
};

static uint64_t bits_left(const struct pk_bitstream *stream) {
    return (uint64_t)stream->bytes.size * 8 - stream->at;
}

static uint64_t fail(struct pk_bitstream *stream) {
    stream->failed = true;
    stream->at = (uint64_t)stream->bytes.size * 8;
    return 0;
}

static void fail_unless_allocated(struct pk_bitstream *stream, bool allocated) {
    if (!allocated) {
        stream->out_of_memory = true;
        fail(stream);
    }
}

static inline uint64_t take_fixed(struct pk_bitstream *stream, unsigned width) {
    size_t byte = (size_t)(stream->at / 8);
    uint64_t word;
    if (PK_UNLIKELY(stream->bytes.size - byte < 8)) {
        if (width > bits_left(stream))
            return fail(stream);
        char tail[8] = {0};
        memcpy(tail, stream->bytes.data + byte, stream->bytes.size - byte);
        word = pk_load_u64(tail, PK_LITTLE_ENDIAN);
    } else {
        word = pk_load_u64(stream->bytes.data + byte, PK_LITTLE_ENDIAN);
    }
    word >>= stream->at % 8;
    stream->at += width;
    return word & ((UINT64_C(1) << width) - 1);
}

/* The top bit of each piece says that another follows. */
static inline uint64_t take_vbr(struct pk_bitstream *stream, unsigned width) {
    uint64_t more = UINT64_C(1) << (width - 1), value = 0;
    for (unsigned shift = 0; shift < 64; shift += width - 1) {
        uint64_t piece = take_fixed(stream, width);
        value |= (piece & (more - 1)) << shift;
        if (!(piece & more))
            return value;
    }
    return fail(stream);
}

uint64_t pk_bits_take_vbr(struct pk_bitstream *stream, unsigned width) {
    return take_vbr(stream, width);
}

static void align_to_word(struct pk_bitstream *stream) {
    take_fixed(stream, (unsigned)(-stream->at % 32));
}

static inline uint64_t take_scalar(struct pk_bitstream *stream,
                                   struct pk_abbreviation_field field) {
    static const char char6[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._";
    if (field.encoding == VBR)
        return take_vbr(stream, (unsigned)field.value);
    if (field.encoding == FIXED)
        return take_fixed(stream, (unsigned)field.value);
    return field.encoding == CHAR6 ? (uint64_t)char6[take_fixed(stream, 6)] : field.value;
}

static void take_array(struct pk_bitstream *stream, struct pk_abbreviation_field element) {
    uint64_t count = take_vbr(stream, 6);
    if (count > bits_left(stream) / element.value)
        fail(stream);
    else
        fail_unless_allocated(stream, PK_ARRAY_RESERVE(&stream->operands, pk_clamp_size(count)));
    if (stream->failed)
        return;
    uint64_t *operands = stream->operands.items;
    size_t first = stream->operands.count;
    for (size_t i = 0; i < count; i++)
        operands[first + i] = take_scalar(stream, element);
    stream->operands.count += (size_t)count;
}

static void take_blob(struct pk_bitstream *stream) {
    uint64_t size = take_vbr(stream, 6);
    align_to_word(stream);
    if (size > bits_left(stream) / 8) {
        fail(stream);
        return;
    }
    stream->blob = (struct pk_span){stream->bytes.data + stream->at / 8, (size_t)size};
    stream->at += size * 8;
    align_to_word(stream);
}

static void take_abbreviated(struct pk_bitstream *stream, struct pk_abbreviation abbreviation) {
    const struct pk_abbreviation_field *fields = stream->fields.items + abbreviation.first;
    fail_unless_allocated(stream, PK_ARRAY_RESERVE(&stream->operands, abbreviation.count));
    stream->code = take_scalar(stream, fields[0]);
    for (uint32_t i = 1; i < abbreviation.count && !stream->failed; i++)
        if (fields[i].encoding == ARRAY)
            take_array(stream, fields[++i]);
        else if (fields[i].encoding == BLOB)
            take_blob(stream);
        else
            stream->operands.items[stream->operands.count++] = take_scalar(stream, fields[i]);
}

static struct pk_abbreviation_field take_field(struct pk_bitstream *stream) {
    if (take_fixed(stream, 1))
        return (struct pk_abbreviation_field){LITERAL, take_vbr(stream, 8)};
    unsigned encoding = (unsigned)take_fixed(stream, 3);
    uint64_t width = encoding == FIXED || encoding == VBR ? take_vbr(stream, 5) : 6;
    if (encoding < FIXED || encoding > BLOB || width > MAX_WIDTH || (encoding == VBR && width == 1))
        width = fail(stream);
    /* A field of no bits always reads as zero. */
    return (struct pk_abbreviation_field){width ? encoding : LITERAL, width};
}

/* An array comes last but for the field of its elements, which must take some bits. */
static void define_abbreviation(struct pk_bitstream *stream, pk_abbreviations *into) {
    uint64_t count = take_vbr(stream, 5);
    if (!count || count > MAX_FIELDS || stream->fields.count > UINT32_MAX)
        count = fail(stream);
    struct pk_abbreviation abbreviation = {(uint32_t)stream->fields.count, (uint32_t)count};
    bool is_element = false;
    for (uint64_t i = 0; i < count; i++) {
        struct pk_abbreviation_field field = take_field(stream);
        bool is_scalar = field.encoding != ARRAY && field.encoding != BLOB;
        if ((!i && !is_scalar) || (field.encoding == ARRAY && i + 2 != count) ||
            (is_element && (!is_scalar || field.encoding == LITERAL)))
            fail(stream);
        is_element = field.encoding == ARRAY;
        fail_unless_allocated(stream, PK_ARRAY_PUSH(&stream->fields, field));
    }
    if (!stream->failed)
        fail_unless_allocated(stream, PK_ARRAY_PUSH(into, abbreviation));
}

static void skip_block(struct pk_bitstream *stream, const struct pk_bit_block *outer,
                       struct pk_bit_block *block) {
    *block = (struct pk_bit_block){.id = take_vbr(stream, 8)};
    uint64_t width = take_vbr(stream, 4);
    align_to_word(stream);
    uint64_t size = take_fixed(stream, 32) * 32;
    block->id_width = (unsigned)width;
    block->start = stream->at;
    block->end = stream->at + size;
    if (width < 2 || width > MAX_WIDTH || block->end > outer->end)
        fail(stream);
    else
        stream->at = block->end;
}

static void take_record(struct pk_bitstream *stream, const struct pk_bit_block *block,
                        uint64_t id) {
    static const pk_abbreviations none;
    const pk_abbreviations *shared =
        block->id <= PK_MAX_BLOCK_ID ? &stream->shared[block->id] : &none;
    uint64_t index = id - FIRST_ABBREVIATION;
    stream->operands.count = 0;
    stream->blob = pk_span_of("");
    if (id == PLAIN_RECORD) {
        stream->code = take_vbr(stream, 6);
        take_array(stream, (struct pk_abbreviation_field){VBR, 6});
    } else if (index < shared->count) {
        take_abbreviated(stream, shared->items[index]);
    } else if (index - shared->count < block->own.count) {
        take_abbreviated(stream, block->own.items[index - shared->count]);
    } else {
        fail(stream);
    }
}

static uint64_t take_entry_id(struct pk_bitstream *stream, const struct pk_bit_block *block) {
    return stream->failed || stream->at >= block->end ? fail(stream)
                                                      : take_fixed(stream, block->id_width);
}

static void read_block_info(struct pk_bitstream *stream, struct pk_bit_block *block) {
    pk_abbreviations *target = &block->own;
    pk_bits_enter(stream, block);
    for (uint64_t id; (id = take_entry_id(stream, block)) != END_BLOCK;) {
        if (id == DEFINE_ABBREVIATION) {
            define_abbreviation(stream, target);
            continue;
        }
        take_record(stream, block, id);
        uint64_t block_id = pk_bits_operand(stream, 0);
        if (stream->code == SET_BLOCK_ID)
            target = block_id <= PK_MAX_BLOCK_ID ? &stream->shared[block_id] : &block->own;
    }
    pk_bits_leave(stream, block);
}

enum pk_bit_entry pk_bits_next(struct pk_bitstream *stream, struct pk_bit_block *block,
                               struct pk_bit_block *inner) {
    for (uint64_t id; (id = take_entry_id(stream, block)) != END_BLOCK;) {
        if (id == DEFINE_ABBREVIATION) {
            define_abbreviation(stream, &block->own);
        } else if (id != ENTER_BLOCK) {
            take_record(stream, block, id);
            if (stream->at > block->end)
                fail(stream);
            return stream->failed ? PK_BITS_END : PK_BITS_RECORD;
        } else {
            skip_block(stream, block, inner);
            if (inner->id != BLOCK_INFO)
                return stream->failed ? PK_BITS_END : PK_BITS_BLOCK;
            read_block_info(stream, inner);
        }
    }
    return PK_BITS_END;
}

bool pk_bits_next_record(struct pk_bitstream *stream, struct pk_bit_block *block) {
    struct pk_bit_block inner;
    enum pk_bit_entry entry;
    while ((entry = pk_bits_next(stream, block, &inner)) == PK_BITS_BLOCK)
        continue;
    return entry == PK_BITS_RECORD;
}

void pk_bits_enter(struct pk_bitstream *stream, const struct pk_bit_block *block) {
    if (!stream->failed)
        stream->at = block->start;
}

void pk_bits_leave(struct pk_bitstream *stream, struct pk_bit_block *block) {
    if (!stream->failed)
        stream->at = block->end;
    PK_ARRAY_FREE(&block->own);
}

void pk_bits_forget_abbreviations(struct pk_bitstream *stream) {
    stream->fields.count = 0;
    for (size_t id = 0; id <= PK_MAX_BLOCK_ID; id++)
        stream->shared[id].count = 0;
}

void pk_bits_release(struct pk_bitstream *stream) {
    for (size_t id = 0; id <= PK_MAX_BLOCK_ID; id++)
        PK_ARRAY_FREE(&stream->shared[id]);
    PK_ARRAY_FREE(&stream->fields);
    PK_ARRAY_FREE(&stream->operands);
}
