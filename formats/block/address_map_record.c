#include "formats/block/address_map_record.h"

enum {
    HAS_ENTRY_COUNT = 0x01,
    HAS_FREQUENCIES = 0x02,
    HAS_PROBABILITIES = 0x04,
    HAS_RANGES = 0x08,
    OMITS_BLOCKS = 0x10,
    HAS_CALLS = 0x20,
    HAS_HASHES = 0x40,
    HAS_POST_LINK_COUNTS = 0x80,
};

/* The features that each version may have, indexed by version. */
static const unsigned known_features[] = {0, 0, 0x1f, 0x3f, 0x7f, 0xff};

static const char record_name[] = "a record of the address map";

static pk_error *malformed(const struct pk_map_parser *parser, const char *cause) {
    PK_TRY(pk_cursor_check(&parser->in, record_name));
    return pk_error_at_offset(PK_ERROR_MALFORMED, pk_cursor_offset(&parser->in),
                              "in the address map, %s", cause);
}

static uint32_t take_uleb_32(struct pk_cursor *in) {
    uint64_t value = pk_take_uleb(in);
    if (PK_UNLIKELY(value > UINT32_MAX))
        pk_cursor_fail(in, PK_CURSOR_BAD_NUMBER, 0);
    return (uint32_t)value;
}

static pk_error *parse_header(struct pk_map_parser *parser) {
    struct pk_cursor *in = &parser->in;
    uint64_t offset = pk_cursor_offset(in);
    parser->version = parser->features = 0;
    if (parser->unversioned)
        return NULL;
    parser->version = pk_take_u8(in);
    parser->features = parser->version >= 5 ? pk_take_u16(in) : pk_take_u8(in);
    PK_TRY(pk_cursor_check(in, record_name));
    if (parser->version >= PK_COUNT_OF(known_features) ||
        (parser->features & ~known_features[parser->version]))
        return pk_error_at_offset(PK_ERROR_VERSION, offset,
                                  "address map version %u with features 0x%x is not known; "
                                  "versions 0 to 5 are",
                                  parser->version, parser->features);
    if ((parser->features & OMITS_BLOCKS) &&
        (parser->features & (HAS_FREQUENCIES | HAS_PROBABILITIES)))
        return malformed(parser, "a record has frequencies for blocks that it leaves out");
    return NULL;
}

static pk_error *parse_base(struct pk_map_parser *parser, struct pk_code_address *base) {
    const struct pk_object *object = parser->object;
    uint64_t offset = pk_cursor_offset(&parser->in);
    *base = (struct pk_code_address){object->pointer_size == 8 ? pk_take_u64(&parser->in)
                                                               : pk_take_u32(&parser->in)};
    if (object->type != PK_OBJECT_RELOCATABLE)
        return NULL;
    const struct pk_relocation *relocation = pk_relocation_at(&parser->relocations, offset);
    if (!relocation)
        return malformed(parser, "a function's address has no relocation");
    const struct pk_symbol *symbol = &object->symbols[relocation->symbol];
    base->section = symbol->section;
    base->value =
        symbol->value + (relocation->has_addend ? (uint64_t)relocation->addend : base->value);
    return NULL;
}

/* `end` is where the block before it ends. */
static pk_error *parse_block(struct pk_map_parser *parser, uint64_t base, uint64_t *end) {
    struct pk_cursor *in = &parser->in;
    uint32_t position = (uint32_t)parser->ids.count++;
    parser->ids.items[position] = parser->version >= 2 ? take_uleb_32(in) : position;
    struct pk_block_place *place = &parser->places.items[parser->places.count++];
    *place = (struct pk_block_place){(parser->version ? *end : base) + take_uleb_32(in), PK_UNKNOWN,
                                     PK_UNKNOWN};
    uint64_t size = 0;
    if (parser->features & HAS_CALLS)
        place->call_count = (uint32_t)pk_cursor_admit(in, take_uleb_32(in), 1);
    if (place->call_count)
        PK_TRY_ALLOC(place->calls =
                         pk_arena_allocate(parser->arena, place->call_count, sizeof(uint32_t)));
    for (size_t i = 0; i < place->call_count; i++)
        place->calls[i] = (uint32_t)(size += take_uleb_32(in));
    size += take_uleb_32(in);
    place->size = (uint32_t)size;
    place->flags = take_uleb_32(in);
    if (parser->features & HAS_HASHES)
        place->hash = pk_take_u64(in);
    *end = place->address + size;
    if (size > UINT32_MAX || place->flags >= PK_BLOCK_STARTS_PART)
        return malformed(parser, "a block has an impossible size or unknown flags");
    return NULL;
}

static pk_error *parse_range(struct pk_map_parser *parser, bool is_first) {
    enum { SMALLEST_BLOCK = 3 };
    struct pk_code_address base;
    PK_TRY(parse_base(parser, &base));
    if (is_first)
        parser->start = base;
    size_t count = take_uleb_32(&parser->in), first = parser->places.count;
    count =
        parser->features & OMITS_BLOCKS ? 0 : pk_cursor_admit(&parser->in, count, SMALLEST_BLOCK);
    PK_TRY_ALLOC(first + count < PK_NONE && PK_ARRAY_RESERVE(&parser->ids, count) &&
                 PK_ARRAY_RESERVE(&parser->places, count));
    uint64_t end = base.value;
    for (size_t i = 0; i < count; i++)
        PK_TRY(parse_block(parser, base.value, &end));
    if (count && !is_first)
        parser->places.items[first].flags |= PK_BLOCK_STARTS_PART;
    return pk_cursor_check(&parser->in, record_name);
}

static pk_error *parse_successors(struct pk_map_parser *parser, uint32_t from) {
    struct pk_cursor *in = &parser->in;
    size_t count = pk_cursor_admit(in, pk_take_uleb(in), 2);
    PK_TRY_ALLOC(parser->edges.count + count < PK_NONE && PK_ARRAY_RESERVE(&parser->edges, count));
    for (size_t i = 0; i < count; i++) {
        struct pk_edge edge =
            pk_edge_between(from, pk_block_finder_find(&parser->finder, take_uleb_32(in)));
        if (edge.to == PK_NONE)
            return malformed(parser, "a successor is not a block of its function");
        edge.probability = take_uleb_32(in);
        if (parser->features & HAS_POST_LINK_COUNTS)
            edge.count = pk_known_count(pk_take_uleb(in));
        parser->edges.items[parser->edges.count++] = edge;
    }
    return NULL;
}

static pk_error *parse_analysis(struct pk_map_parser *parser, struct pk_block_function *function) {
    unsigned features = parser->features;
    if (features & HAS_ENTRY_COUNT)
        function->entry_count = pk_known_count(pk_take_uleb(&parser->in));
    if (!(features & (HAS_FREQUENCIES | HAS_PROBABILITIES)) || !function->block_count)
        return NULL;
    if (features & HAS_FREQUENCIES) {
        function->scale = PK_SCALE_UNSCALED;
        PK_TRY_ALLOC(function->counts =
                         pk_arena_allocate(parser->arena, function->block_count, sizeof(uint64_t)));
    }
    for (uint32_t i = 0; i < function->block_count; i++) {
        if (features & HAS_FREQUENCIES)
            function->counts[i] = pk_known_count(pk_take_uleb(&parser->in));
        if (features & HAS_POST_LINK_COUNTS)
            function->places[i].post_link_count = pk_known_count(pk_take_uleb(&parser->in));
        if (features & HAS_PROBABILITIES)
            PK_TRY(parse_successors(parser, i));
    }
    function->edge_count = (uint32_t)parser->edges.count;
    if (function->edge_count)
        PK_TRY_ALLOC(function->edges = pk_arena_copy(parser->arena, parser->edges.items,
                                                     function->edge_count, sizeof(struct pk_edge)));
    return NULL;
}

pk_error *pk_map_parse_record(struct pk_map_parser *parser, struct pk_block_function *function) {
    *function = pk_block_function_in(PK_IDS_MACHINE);
    parser->ids.count = parser->places.count = parser->edges.count = 0;
    PK_TRY(parse_header(parser));
    uint64_t ranges = parser->features & HAS_RANGES ? pk_take_uleb(&parser->in) : 1;
    if (!ranges)
        return malformed(parser, "a function has no address range");
    for (uint64_t i = 0; i < ranges; i++)
        PK_TRY(parse_range(parser, i == 0));
    size_t count = function->block_count = (uint32_t)parser->ids.count;
    if (count) {
        function->ids = pk_arena_copy(parser->arena, parser->ids.items, count, sizeof(uint32_t));
        function->places =
            pk_arena_copy(parser->arena, parser->places.items, count, sizeof *function->places);
        PK_TRY_ALLOC(function->ids && function->places);
    }
    PK_TRY_ALLOC(pk_block_finder_fill(&parser->finder, function));
    PK_TRY(pk_block_finder_check(&parser->finder));
    PK_TRY(parse_analysis(parser, function));
    return pk_cursor_check(&parser->in, record_name);
}

void pk_map_parser_release(struct pk_map_parser *parser) {
    PK_ARRAY_FREE(&parser->relocations.list);
    PK_ARRAY_FREE(&parser->ids);
    PK_ARRAY_FREE(&parser->places);
    PK_ARRAY_FREE(&parser->edges);
    pk_block_finder_release(&parser->finder);
}
