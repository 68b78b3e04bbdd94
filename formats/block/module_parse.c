#include "formats/block/module.h"

#include "formats/graph/ir_instruction.h"
#include "support/io/source.h"
#include "support/map.h"
#include "support/sort.h"
#include "support/text/lines.h"

struct branch {
    uint32_t from;
    struct pk_span target;
    uint64_t line;
};

struct parser {
    pk_profile *profile;
    struct pk_lines lines;
    struct pk_sink name;

    /* Of the definition that is being read. */
    PK_ARRAY(struct pk_span) labels; /* by block; empty for one without */
    struct pk_id_index by_label;
    PK_ARRAY(struct branch) branches;
    bool terminated; /* the last block has had its terminator */
    bool in_list;    /* of a switch, which spans lines */
};

static bool is_word_byte(char byte) {
    return pk_is_digit(byte) || ((byte | 0x20) >= 'a' && (byte | 0x20) <= 'z') ||
           (byte && strchr("$._-", byte));
}

/* A word, a quoted string or one other byte; empty at a comment or the end of the line. */
static struct pk_span take_token(struct pk_span *line) {
    *line = pk_trim(*line);
    if (!line->size || line->data[0] == ';')
        return (struct pk_span){line->data, 0};
    size_t size = 1;
    if (line->data[0] == '"')
        while (size < line->size && line->data[size++] != '"')
            continue;
    else if (is_word_byte(line->data[0]))
        while (size < line->size && is_word_byte(line->data[size]))
            size++;
    struct pk_span token = {line->data, size};
    *line = pk_span_from(*line, size);
    return token;
}

/* Consumes the tokens up to and with `word`; false if there is none. */
static bool skip_past(struct pk_span *line, const char *word) {
    for (struct pk_span token; (token = take_token(line)).size;)
        if (pk_span_is(token, word))
            return true;
    return false;
}

static bool is_terminator(struct pk_span opcode) {
    return pk_is_among(opcode, "br ret switch unreachable invoke indirectbr resume unwind callbr "
                               "cleanupret catchret catchswitch");
}

static uint32_t find_block(const struct parser *parser, struct pk_span label) {
    PK_EACH_CANDIDATE (block, &parser->by_label, pk_hash_bytes(label))
        if (pk_span_equal(parser->labels.items[block], label))
            return block;
    return PK_NONE;
}

static pk_error *start_block(struct parser *parser, struct pk_span label) {
    if (!parser->terminated)
        return pk_error_at_line(PK_ERROR_MALFORMED, parser->lines.number,
                                "the block before this one has no terminator");
    if (label.size && find_block(parser, label) != PK_NONE)
        return pk_error_at_line(PK_ERROR_MALFORMED, parser->lines.number,
                                "the label '%.*s' is there twice", PK_SPAN_ARGS(label));
    if (label.size)
        PK_TRY_ALLOC(pk_index_add(&parser->by_label, pk_hash_bytes(label), parser->labels.count));
    PK_TRY_ALLOC(PK_ARRAY_PUSH(&parser->labels, label));
    parser->terminated = false;
    return NULL;
}

static pk_error *note_targets(struct parser *parser, struct pk_span line) {
    for (struct pk_span token; (token = take_token(&line)).size;) {
        if (pk_span_is(token, "[") || pk_span_is(token, "]"))
            parser->in_list = token.data[0] == '[';
        if (pk_span_is(token, "%") || pk_span_is(token, "@"))
            take_token(&line);
        else if (pk_span_is(token, "label") && pk_span_is(take_token(&line), "%"))
            PK_TRY_ALLOC(PK_ARRAY_PUSH(&parser->branches,
                                       (struct branch){(uint32_t)parser->labels.count - 1,
                                                       take_token(&line), parser->lines.number}));
    }
    return NULL;
}

static pk_error *parse_body_line(struct parser *parser, struct pk_span line) {
    static const char old_label[] = "; <label>:";
    if (pk_span_starts_with(line, old_label)) {
        line = pk_span_from(line, strlen(old_label));
        return start_block(parser, take_token(&line));
    }
    struct pk_span rest = line, first = take_token(&rest);
    if (!first.size || pk_span_is(first, "{") || pk_span_is(first, "uselistorder"))
        return NULL;
    if (parser->labels.count && parser->terminated && (parser->in_list || pk_span_is(first, "to")))
        return note_targets(parser, line);
    if (pk_span_starts_with(rest, ":"))
        return start_block(parser, first);
    if (parser->terminated)
        PK_TRY(start_block(parser, (struct pk_span){line.data, 0}));
    if (pk_span_is(first, "%")) {
        take_token(&rest);
        take_token(&rest);
        first = take_token(&rest);
    }
    parser->terminated = is_terminator(first);
    return parser->terminated ? note_targets(parser, rest) : NULL;
}

static pk_error *finish_function(struct parser *parser, pk_name_id name) {
    struct pk_arena *arena = &parser->profile->arena;
    size_t blocks = parser->labels.count, branches = parser->branches.count;
    if (!blocks || !parser->terminated)
        return pk_error_at_line(PK_ERROR_MALFORMED, parser->lines.number,
                                "the definition does not end in a terminator");
    struct pk_block_function function = pk_block_function_in(PK_IDS_MODULE);
    function.edges = pk_arena_allocate(arena, 1 + blocks + branches, sizeof *function.edges);
    PK_TRY_ALLOC(function.edges && 1 + blocks + branches < PK_NONE &&
                 pk_block_function_number(arena, &function, (uint32_t)blocks));
    function.edges[function.edge_count++] = pk_edge_between(PK_OUTSIDE, 0);
    size_t next = 0;
    for (uint32_t block = 0; block < blocks; block++) {
        if (next == branches || parser->branches.items[next].from != block)
            function.edges[function.edge_count++] = pk_edge_between(block, PK_OUTSIDE);
        for (; next < branches && parser->branches.items[next].from == block; next++) {
            const struct branch *branch = &parser->branches.items[next];
            uint32_t to = find_block(parser, branch->target);
            if (to == PK_NONE)
                return pk_error_at_line(PK_ERROR_MALFORMED, branch->line,
                                        "no block has the label '%.*s'",
                                        PK_SPAN_ARGS(branch->target));
            function.edges[function.edge_count++] = pk_edge_between(block, to);
        }
    }
    return pk_blocks_adopt(parser->profile, name, &function);
}

static struct pk_span unquote(struct pk_span name, struct pk_sink *scratch) {
    bool is_quoted = name.size >= 2 && name.data[0] == '"';
    return is_quoted ? pk_ir_unescape((struct pk_span){name.data + 1, name.size - 2}, scratch)
                     : name;
}

static pk_error *parse_definition(struct parser *parser, struct pk_span header) {
    if (!skip_past(&header, "@"))
        return pk_error_at_line(PK_ERROR_MALFORMED, parser->lines.number,
                                "the definition has no name");
    struct pk_span text = unquote(take_token(&header), &parser->name);
    PK_TRY(pk_sink_finish(&parser->name));
    pk_name_id name = pk_names_add(&parser->profile->names, text);
    parser->labels.count = parser->branches.count = 0;
    parser->terminated = true;
    parser->in_list = false;
    pk_index_release(&parser->by_label);
    for (struct pk_span line; pk_lines_next(&parser->lines, &line);) {
        line = pk_trim(line);
        if (pk_span_starts_with(line, "}"))
            return finish_function(parser, name);
        PK_TRY(parse_body_line(parser, line));
    }
    return pk_error_at_line(PK_ERROR_TRUNCATED, parser->lines.number, "truncated in a definition");
}

static pk_error *refuse_bitcode(struct pk_span text) {
    if (!pk_span_starts_with(text, "BC\xc0\xde"))
        return NULL;
    return pk_error_advise(pk_error_new(PK_ERROR_UNRECOGNIZED, "the module is bitcode"),
                           "turn it into text with llvm-dis");
}

pk_error *pk_module_parse(struct pk_span text, pk_profile *profile) {
    PK_TRY(refuse_bitcode(text));
    struct parser parser = {profile, pk_lines_over(text)};
    size_t before = profile->blocks.records.count;
    pk_error *error = NULL;
    profile->kinds |= PK_BLOCKS;
    for (struct pk_span line; !error && pk_lines_next(&parser.lines, &line);)
        if (pk_span_is(take_token(&line), "define"))
            error = parse_definition(&parser, line);
    pk_sink_release(&parser.name);
    PK_ARRAY_FREE(&parser.labels);
    PK_ARRAY_FREE(&parser.branches);
    pk_index_release(&parser.by_label);
    if (!error && profile->blocks.records.count == before)
        return pk_error_suggest(pk_error_new(PK_ERROR_UNRECOGNIZED, "it defines no function"),
                                PK_REMEDY_GIVE_MODULE, "give LLVM IR as text");
    return error;
}

/* A definition ends in `!prof !7 {`, and a later line is `!7 = !{!"function_entry_count", i64 9}`.
 */
struct entry_counts {
    struct definition {
        uint64_t node;
        bool has_node;
        size_t functions; /* of the dump */
    } * by_name;
    PK_MAP(struct pk_keyed) nodes; /* the number and the count of each */
    struct pk_sink name;
    bool knows_a_function;
};

static pk_error *note_definition(struct entry_counts *found, const struct pk_names *names,
                                 struct pk_span line) {
    if (!skip_past(&line, "@"))
        return NULL;
    struct pk_span text = unquote(take_token(&line), &found->name);
    PK_TRY(pk_sink_finish(&found->name));
    pk_name_id name = pk_names_find(names, text);
    found->knows_a_function |= name != PK_NONE;
    for (uint64_t node; name != PK_NONE && skip_past(&line, "!");)
        if (pk_span_is(take_token(&line), "prof") && skip_past(&line, "!") &&
            pk_parse_decimal(take_token(&line), &node))
            found->by_name[name] = (struct definition){node, true};
    return NULL;
}

/* A count of -1 means that it is not known, and is no decimal. */
static pk_error *note_node(struct entry_counts *found, struct pk_span line) {
    uint64_t node, count;
    uint32_t id;
    if (pk_parse_decimal(take_token(&line), &node) &&
        skip_past(&line, "\"function_entry_count\"") && skip_past(&line, "i64") &&
        pk_parse_decimal(take_token(&line), &count))
        PK_TRY_ALLOC(PK_MAP_INTERN(&found->nodes, node, &id, (struct pk_keyed){node, count}));
    return NULL;
}

static void apply_entry_counts(const struct entry_counts *found, struct pk_blocks *blocks) {
    for (size_t i = 0; i < blocks->records.count; i++)
        found->by_name[blocks->records.items[i].name].functions++;
    /* Static functions of one name come from several modules, and nothing tells which is whose. */
    for (size_t i = 0; i < blocks->records.count; i++) {
        struct pk_block_record *record = &blocks->records.items[i];
        struct definition own = found->by_name[record->name];
        uint32_t id = own.has_node ? PK_MAP_FIND(&found->nodes, own.node) : PK_NONE;
        if (id != PK_NONE && own.functions == 1 && record->data.entry_count == PK_UNKNOWN)
            record->data.entry_count = pk_known_count(found->nodes.items[id].value);
    }
}

static pk_error *read_entry_counts(struct entry_counts *found, pk_profile *profile,
                                   struct pk_span text) {
    const struct pk_names *names = &profile->names;
    PK_TRY(refuse_bitcode(text));
    PK_TRY_ALLOC(found->by_name = pk_allocate_zeroed(names->entries.count, sizeof *found->by_name));
    struct pk_lines lines = pk_lines_over(text);
    for (struct pk_span line; pk_lines_next(&lines, &line);) {
        struct pk_span first = take_token(&line);
        if (pk_span_is(first, "define"))
            PK_TRY(note_definition(found, names, line));
        else if (pk_span_is(first, "!"))
            PK_TRY(note_node(found, line));
    }
    if (!found->knows_a_function)
        return pk_error_advise(
            pk_error_new(PK_ERROR_INCOMPATIBLE, "it defines none of the dump's functions"),
            "give the IR that llc compiled, as text");
    apply_entry_counts(found, &profile->blocks);
    return NULL;
}

pk_error *pk_module_add_entry_counts(pk_profile *profile, const char *path) {
    bool needed = false;
    for (size_t i = 0; i < profile->blocks.records.count; i++) {
        const struct pk_block_function *function = &profile->blocks.records.items[i].data;
        needed |= function->id_space == PK_IDS_MACHINE && function->entry_count == PK_UNKNOWN;
    }
    if (!needed)
        return NULL;
    struct pk_source source = {0};
    PK_TRY(pk_source_open_text(&source, path));
    struct entry_counts found = {0};
    pk_error *error = pk_source_finish(&source, read_entry_counts(&found, profile, source.bytes));
    free(found.by_name);
    PK_MAP_FREE(&found.nodes);
    pk_sink_release(&found.name);
    return error;
}
