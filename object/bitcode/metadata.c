/* The metadata of a module. Its strings are numbered first, and then each node in turn. A node
 * refers to others by their numbers plus one, so that 0 is none. */
#include "object/bitcode/module.h"

enum {
    METADATA_VALUE = 2,
    METADATA_NODE = 3,
    METADATA_NAME = 4,
    METADATA_KIND = 6,
    METADATA_NAMED_NODE = 10,
    METADATA_SUBPROGRAM = 21,
    METADATA_STRINGS = 35,
    METADATA_GLOBAL_ATTACHMENT = 36,
    METADATA_INDEX_OFFSET = 38,
    METADATA_INDEX = 39,
};

static bool is_numbered(uint64_t code) {
    return code != METADATA_NAME && code != METADATA_KIND && code != METADATA_NAMED_NODE &&
           code != METADATA_STRINGS && code != METADATA_GLOBAL_ATTACHMENT &&
           code != METADATA_INDEX_OFFSET && code != METADATA_INDEX;
}

static pk_error *bad_metadata(const struct pk_bitcode_module *module) {
    return pk_object_damaged(module->object, "its metadata is malformed");
}

/* The record's blob holds the lengths, and from the offset in its second operand, the texts. */
static struct pk_span string_texts(const struct pk_bitstream *stream) {
    return pk_span_from(stream->blob,
                        (size_t)PK_MIN(pk_bits_operand(stream, 1), stream->blob.size));
}

static pk_error *add_strings(struct pk_bitcode_module *module) {
    struct pk_span blob = module->stream->blob, texts = string_texts(module->stream);
    struct pk_bitstream lengths = {{blob.data, blob.size - texts.size}};
    for (uint64_t left = pk_bits_operand(module->stream, 0); left; left--) {
        uint64_t size = pk_bits_take_vbr(&lengths, 6);
        if (lengths.failed || size > texts.size)
            return bad_metadata(module);
        PK_TRY_ALLOC(
            PK_ARRAY_PUSH(&module->metadata_strings, (struct pk_span){texts.data, (size_t)size}));
        texts = pk_span_from(texts, (size_t)size);
    }
    return NULL;
}

/* Of a value, the first is its number among the constants; of a node, these are its operands. */
struct node {
    uint64_t operands[3];
};

struct probe_reader {
    struct pk_bitcode_module *module;
    PK_ARRAY(struct node) nodes;
};

/* NULL unless the number is that of a node. */
static const struct node *node_at(const struct probe_reader *reader, uint64_t number) {
    uint64_t index = number - reader->module->metadata_strings.count;
    return index < reader->nodes.count ? &reader->nodes.items[index] : NULL;
}

/* A descriptor is a node of a GUID, a checksum and a name. It is written as a section has it. */
static pk_error *put_descriptor(const struct probe_reader *reader, const struct node *descriptor,
                                struct pk_sink *out) {
    const struct pk_bitcode_module *module = reader->module;
    if (!descriptor || descriptor->operands[2] - 1 >= module->metadata_strings.count)
        return bad_metadata(module);
    for (size_t i = 0; i < 2; i++) {
        const struct node *node = node_at(reader, descriptor->operands[i] - 1);
        if (!node || node->operands[0] >= module->values.count)
            return bad_metadata(module);
        struct pk_bitcode_value value = module->values.items[node->operands[0]];
        pk_put_u64(out, value.kind == PK_VALUE_INTEGER ? value.number : 0);
    }
    struct pk_span name = module->metadata_strings.items[descriptor->operands[2] - 1];
    PK_TRY(pk_bitcode_spend(module, name.size));
    pk_put_uleb(out, name.size);
    pk_put_span(out, name);
    return NULL;
}

static pk_error *add_probe_section(const struct probe_reader *reader) {
    struct pk_object *object = reader->module->object;
    const struct pk_bitstream *stream = reader->module->stream;
    PK_TRY_ALLOC(PK_ARRAY_PUSH(&object->buffers, (struct pk_sink){.order = object->order}));
    struct pk_sink *out = &object->buffers.items[object->buffers.count - 1];
    for (size_t i = 0; i < stream->operands.count; i++)
        PK_TRY(put_descriptor(reader, node_at(reader, stream->operands.items[i]), out));
    PK_TRY(pk_sink_finish(out));
    return pk_object_add_section(
        object, pk_span_of("probes"),
        (struct pk_section){.role = PK_SECTION_PROBES, .stored = pk_sink_bytes(out)});
}

static bool operands_spell(const struct pk_bitstream *stream, const char *text) {
    size_t i = 0;
    while (text[i] && pk_bits_operand(stream, i) == (uint64_t)text[i])
        i++;
    return !text[i] && i == stream->operands.count;
}

static pk_error *read_probes(struct probe_reader *reader, struct pk_bit_block *block) {
    struct pk_bitstream *stream = reader->module->stream;
    while (pk_bits_next_record(stream, block)) {
        if (stream->code == METADATA_NAME && operands_spell(stream, "llvm.pseudo_probe_desc"))
            return pk_bits_next_record(stream, block) ? add_probe_section(reader) : NULL;
        struct node node = {{pk_bits_operand(stream, stream->code == METADATA_VALUE),
                             pk_bits_operand(stream, 1), pk_bits_operand(stream, 2)}};
        PK_TRY_ALLOC(!is_numbered(stream->code) || PK_ARRAY_PUSH(&reader->nodes, node));
    }
    return NULL;
}

pk_error *pk_bitcode_read_metadata(struct pk_bitcode_module *module, struct pk_bit_block *block,
                                   bool wants_probes) {
    if (!pk_bits_next_record(module->stream, block) || module->stream->code != METADATA_STRINGS)
        return NULL;
    PK_TRY(pk_object_add_section(
        module->object, pk_span_of("metadata"),
        (struct pk_section){.role = PK_SECTION_PRODUCER, .stored = string_texts(module->stream)}));
    if (!wants_probes)
        return NULL;
    PK_TRY(add_strings(module));
    struct probe_reader reader = {module};
    pk_error *error = read_probes(&reader, block);
    PK_ARRAY_FREE(&reader.nodes);
    return error;
}

pk_error *pk_bitcode_put_strings(struct pk_bitcode_module *module, struct pk_bit_block *block,
                                 struct pk_sink *out) {
    if (!pk_bits_next_record(module->stream, block) || module->stream->code != METADATA_STRINGS)
        return NULL;
    module->metadata_strings.count = 0;
    PK_TRY(add_strings(module));
    for (size_t i = 0; i < module->metadata_strings.count; i++) {
        pk_put_span(out, module->metadata_strings.items[i]);
        pk_put_char(out, '\0');
    }
    return pk_sink_finish(out);
}

/* The strings of a function's block are numbered after all that the module's block has. */
static pk_error *add_name(const struct pk_bitcode_module *module, size_t module_strings,
                          uint64_t reference, struct pk_names *names) {
    uint64_t index = reference - 1;
    if (index >= module_strings)
        index = index < module->metadata_count ? UINT64_MAX
                                               : index - module->metadata_count + module_strings;
    if (!reference || index >= module->metadata_strings.count)
        return NULL;
    PK_TRY(pk_bitcode_spend(module, module->metadata_strings.items[index].size));
    PK_TRY_ALLOC(pk_names_add(names, module->metadata_strings.items[index]) != PK_NONE);
    return NULL;
}

pk_error *pk_bitcode_read_subprograms(struct pk_bitcode_module *module, struct pk_bit_block *block,
                                      bool is_module_level, struct pk_names *names) {
    enum { FLAGS = 0, NAME = 2, LINKAGE_NAME = 3, IS_DISTINCT = 1 };
    struct pk_bitstream *stream = module->stream;
    size_t module_strings = module->metadata_strings.count;
    uint64_t nodes = 0;
    while (pk_bits_next_record(stream, block)) {
        nodes += is_numbered(stream->code);
        if (stream->code == METADATA_STRINGS)
            PK_TRY(add_strings(module));
        if (is_module_level)
            module_strings = module->metadata_strings.count;
        /* Only a definition is distinct. */
        if (stream->code != METADATA_SUBPROGRAM || !(pk_bits_operand(stream, FLAGS) & IS_DISTINCT))
            continue;
        uint64_t symbol = pk_bits_operand(stream, LINKAGE_NAME);
        PK_TRY(add_name(module, module_strings, symbol ? symbol : pk_bits_operand(stream, NAME),
                        names));
    }
    if (is_module_level)
        module->metadata_count = module_strings + nodes;
    module->metadata_strings.count = module_strings;
    return NULL;
}
