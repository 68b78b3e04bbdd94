/* The types and constants of a module, and their bytes. */
#include "object/bitcode/module.h"

enum {
    TYPE_COUNT = 1,
    TYPE_INTEGER = 7,
    TYPE_POINTER = 8,
    TYPE_ARRAY = 11,
    TYPE_STRUCT = 18,
    TYPE_STRUCT_NAME = 19,
    TYPE_NAMED_STRUCT = 20,
    TYPE_FUNCTION = 21,
    TYPE_OPAQUE_POINTER = 25,
};

enum {
    CONSTANT_SET_TYPE = 1,
    CONSTANT_INTEGER = 4,
    CONSTANT_AGGREGATE = 7,
    CONSTANT_STRING = 8,
    CONSTANT_C_STRING = 9,
    CONSTANT_DATA = 22,
};

static struct pk_bitcode_type scalar(unsigned size) {
    return (struct pk_bitcode_type){.size = size, .alignment = (uint8_t)PK_MAX(size, 1)};
}

static struct pk_bitcode_type type_at(const struct pk_bitcode_module *module, uint64_t id) {
    return id < module->types.count ? module->types.items[id] : scalar(0);
}

static struct pk_bitcode_type type_of(const struct pk_bitcode_module *module, uint64_t value) {
    uint32_t id = module->values.items[value].type;
    return id == PK_NONE ? scalar(module->object->pointer_size) : type_at(module, id);
}

static uint64_t aligned(uint64_t offset, unsigned alignment) {
    return pk_saturating_add(offset, -offset & (alignment - 1));
}

static struct pk_bitcode_type struct_type(const struct pk_bitcode_module *module) {
    const struct pk_bitstream *stream = module->stream;
    struct pk_bitcode_type type = {.alignment = 1, .is_packed = pk_bits_operand(stream, 0)};
    for (size_t i = 1; i < stream->operands.count; i++) {
        struct pk_bitcode_type field = type_at(module, stream->operands.items[i]);
        uint8_t alignment = type.is_packed ? 1 : field.alignment;
        type.size = pk_saturating_add(aligned(type.size, alignment), field.size);
        type.alignment = PK_MAX(type.alignment, alignment);
    }
    type.size = aligned(type.size, type.alignment);
    return type;
}

static struct pk_bitcode_type defined_type(const struct pk_bitcode_module *module) {
    const struct pk_bitstream *stream = module->stream;
    uint64_t first = pk_bits_operand(stream, 0);
    struct pk_bitcode_type element = type_at(module, pk_bits_operand(stream, 1));
    switch (stream->code) {
    case TYPE_INTEGER:
        return scalar(first == 8 || first == 16 || first == 32 || first == 64 ? (unsigned)first / 8
                                                                              : 0);
    case TYPE_POINTER:
    case TYPE_OPAQUE_POINTER:
        return scalar(module->object->pointer_size);
    case TYPE_ARRAY:
        return (struct pk_bitcode_type){pk_saturating_multiply(first, element.size),
                                        (uint32_t)element.size, element.alignment};
    case TYPE_STRUCT:
    case TYPE_NAMED_STRUCT:
        return struct_type(module);
    default:
        return (struct pk_bitcode_type){.alignment = 1,
                                        .is_function = stream->code == TYPE_FUNCTION};
    }
}

pk_error *pk_bitcode_read_types(struct pk_bitcode_module *module, struct pk_bit_block *block) {
    while (pk_bits_next_record(module->stream, block)) {
        if (module->stream->code == TYPE_COUNT || module->stream->code == TYPE_STRUCT_NAME)
            continue;
        struct pk_bitcode_type type = defined_type(module);
        PK_TRY_ALLOC(PK_ARRAY_PUSH(&module->types, type));
    }
    return NULL;
}

/* The sign is in the lowest bit, and "minus zero" is the smallest number. */
static uint64_t signed_operand(uint64_t stored) {
    return !(stored & 1) ? stored >> 1 : stored == 1 ? UINT64_C(1) << 63 : -(stored >> 1);
}

pk_error *pk_bitcode_read_constants(struct pk_bitcode_module *module) {
    struct pk_bitstream *stream = module->stream;
    uint32_t type = 0;
    for (uint64_t start = stream->at; pk_bits_next_record(stream, &module->constants);
         start = stream->at) {
        uint64_t code = stream->code, first = pk_bits_operand(stream, 0);
        struct pk_bitcode_value value = {PK_VALUE_ZEROS, type, start};
        if (code == CONSTANT_SET_TYPE) {
            type = (uint32_t)first;
            continue;
        }
        if (code == CONSTANT_INTEGER)
            value = (struct pk_bitcode_value){PK_VALUE_INTEGER, type, signed_operand(first)};
        else if (code == CONSTANT_AGGREGATE)
            value.kind = PK_VALUE_AGGREGATE;
        else if (code == CONSTANT_STRING || code == CONSTANT_C_STRING || code == CONSTANT_DATA)
            value.kind = PK_VALUE_ARRAY;
        PK_TRY_ALLOC(PK_ARRAY_PUSH(&module->values, value));
    }
    return NULL;
}

pk_error *pk_bitcode_spend(const struct pk_bitcode_module *module, uint64_t work) {
    if (work > *module->work_left)
        return pk_error_new(PK_ERROR_LIMIT, "its constants expand to over %d times its size",
                            PK_BITCODE_WORK_PER_BYTE);
    *module->work_left -= work;
    return NULL;
}

struct piece {
    uint64_t value, offset;
};

struct layout {
    struct pk_bitcode_module *module;
    char *bytes;
    uint64_t size;
    PK_ARRAY(struct piece) pending;
};

static pk_error *bad_constant(const struct pk_bitcode_module *module) {
    return pk_object_damaged(module->object, "a constant does not fit its type");
}

static pk_error *store(const struct layout *layout, uint64_t offset, uint64_t size,
                       uint64_t number) {
    if (size > sizeof number || pk_saturating_add(offset, size) > layout->size)
        return bad_constant(layout->module);
    bool is_big = layout->module->object->order == PK_BIG_ENDIAN;
    for (uint64_t i = 0; i < size; i++)
        layout->bytes[offset + (is_big ? size - 1 - i : i)] = (char)(number >> 8 * i);
    return NULL;
}

static pk_error *lay_out_piece(struct layout *layout, struct piece piece) {
    struct pk_bitcode_module *module = layout->module;
    struct pk_bitstream *stream = module->stream;
    struct pk_bitcode_value value = module->values.items[piece.value];
    struct pk_bitcode_type type = type_of(module, piece.value);
    if (value.kind == PK_VALUE_ZEROS)
        return NULL;
    if (value.kind == PK_VALUE_INTEGER)
        return store(layout, piece.offset, type.size, value.number);
    stream->at = value.number;
    if (!pk_bits_next_record(stream, &module->constants))
        return bad_constant(module);
    PK_TRY(pk_bitcode_spend(module, stream->operands.count + (stream->at - value.number) / 8));
    uint64_t offset = 0;
    for (size_t i = 0; i < stream->operands.count; i++) {
        uint64_t operand = stream->operands.items[i];
        if (value.kind == PK_VALUE_ARRAY) {
            PK_TRY(store(layout, piece.offset + i * type.element_size, type.element_size, operand));
            continue;
        }
        if (operand >= module->values.count)
            return bad_constant(module);
        struct pk_bitcode_type field = type_of(module, operand);
        offset = aligned(offset, type.is_packed ? 1 : field.alignment);
        PK_TRY_ALLOC(
            PK_ARRAY_PUSH(&layout->pending, (struct piece){operand, piece.offset + offset}));
        offset += field.size;
    }
    return NULL;
}

pk_error *pk_bitcode_lay_out(struct pk_bitcode_module *module, uint64_t value,
                             struct pk_span *out) {
    if (value >= module->values.count)
        return bad_constant(module);
    struct layout layout = {module, .size = type_of(module, value).size};
    PK_TRY(pk_bitcode_spend(module, layout.size));
    PK_TRY_ALLOC(layout.bytes =
                     pk_arena_zeroed(&module->object->arena, pk_clamp_size(layout.size), 1));
    pk_error *error = lay_out_piece(&layout, (struct piece){value, 0});
    while (!error && layout.pending.count)
        error = lay_out_piece(&layout, layout.pending.items[--layout.pending.count]);
    PK_ARRAY_FREE(&layout.pending);
    *out = (struct pk_span){layout.bytes, (size_t)layout.size};
    return error;
}
