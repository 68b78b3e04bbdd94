#include "formats/graph/ir_dump.h"

#include "formats/graph/ir_function.h"
#include "formats/graph/ir_instruction.h"
#include "formats/graph/ir_module.h"

/* The version word has the counter flags from this bit on. */
enum { FIRST_FLAG_BIT = 55, MAX_RAW_VERSION = 255, MAX_FUNCTION_LINES = 1 << 28 };

static const char module_start[] = "; ModuleID = ";

/* Values and blocks share one set of names. */
struct local {
    struct pk_span name;
    struct pk_ir_value value;
    uint32_t block; /* that it names, or PK_NONE */
};

struct parser {
    struct pk_graphs *graphs;
    struct pk_ir_module module;
    struct pk_lines lines;
    uint32_t first_counter; /* 1 if counter 0 is a timestamp, which profiles leave out */

    struct pk_ir_function function;
    PK_ARRAY(struct local) locals;
    struct pk_id_index local_index;
    PK_ARRAY(struct pk_span) targets; /* the name of the block that each edge leads to */
    bool block_has_ended;
};

static pk_error *damaged(const struct parser *parser, const char *cause) {
    return pk_error_advise(
        pk_error_at_line(PK_ERROR_MALFORMED, parser->lines.number, "%s", cause),
        "compilers that run at once mix their output, so give each its own file");
}

static const struct local *find_local(const struct parser *parser, struct pk_span name) {
    PK_EACH_CANDIDATE (i, &parser->local_index, pk_hash_bytes(name))
        if (pk_span_equal(parser->locals.items[i].name, name))
            return &parser->locals.items[i];
    return NULL;
}

static pk_error *define_local(struct parser *parser, struct local local) {
    if (find_local(parser, local.name))
        return damaged(parser, "a name is defined twice");
    PK_TRY_ALLOC(
        pk_index_add(&parser->local_index, pk_hash_bytes(local.name), parser->locals.count) &&
        PK_ARRAY_PUSH(&parser->locals, local));
    return NULL;
}

static const struct pk_ir_value *local_value(void *parser, struct pk_span name) {
    const struct local *local = find_local(parser, name);
    return local ? &local->value : NULL;
}

static uint32_t global_hash(void *parser, struct pk_span name) {
    return pk_ir_module_hash_global(&((struct parser *)parser)->module, name);
}

static struct pk_expression expression_of(const struct pk_ir_value *value) {
    return (struct pk_expression){value->hashes[PK_IR_DEPTH - 1] << 1 | value->is_negated,
                                  value->hashes[1] << 1 | value->is_negated};
}

static uint32_t current_block(const struct parser *parser) {
    return (uint32_t)parser->function.blocks.count - 1;
}

static pk_error *start_block(struct parser *parser, struct pk_span name) {
    struct pk_ir_function *function = &parser->function;
    if (!parser->block_has_ended)
        return damaged(parser, "a block starts before the last one has ended");
    parser->block_has_ended = false;
    struct pk_ir_block block = {
        .kept = {(uint32_t)function->edges.count, (uint32_t)function->tokens.count},
        .may_be_split_edge =
            name.size && (pk_is_digit(name.data[0]) || pk_ir_after(name, "_crit_edge").data)};
    PK_TRY_ALLOC(PK_ARRAY_PUSH(&function->blocks, block));
    return define_local(parser, (struct local){name, .block = current_block(parser)});
}

/* The last integers of a call, of which the very last goes to numbers[0]. Gives how many. */
static size_t last_numbers(struct pk_span operands, uint64_t numbers[4]) {
    size_t count = 0;
    for (struct pk_ir_lexeme next; (next = pk_ir_next(&operands)).kind;) {
        if (next.kind != PK_IR_NUMBER)
            continue;
        memmove(numbers + 1, numbers, 3 * sizeof *numbers);
        count = pk_parse_decimal(next.text, numbers) ? count + 1 : 0;
    }
    return count;
}

/* Their arguments are (name, hash, total, index), that with a step, and (name, hash, value, kind,
 * index). */
static pk_error *parse_instrumentation(struct parser *parser, const struct pk_ir_instruction *call,
                                       struct pk_ir_block *block) {
    struct pk_ir_function *function = &parser->function;
    bool is_value = pk_span_ends_with(call->callee, ".value.profile");
    bool is_select = pk_span_ends_with(call->callee, ".increment.step");
    if (!is_value && !is_select && !pk_span_ends_with(call->callee, ".increment"))
        return NULL;
    struct pk_span operands = call->operands;
    for (struct pk_span rest = operands; is_select && (rest = pk_ir_after(rest, ", i64 ")).data;)
        operands.size = (size_t)(rest.data - operands.data);
    uint64_t numbers[4] = {0};
    if (last_numbers(operands, numbers) < (is_value ? 2 : 3) || numbers[0] >= PK_GRAPH_NEVER ||
        (is_value ? numbers[1] >= PK_VALUE_KIND_COUNT : numbers[0] < parser->first_counter))
        return damaged(parser, "a call of the instrumentation cannot be read");
    struct pk_ir_site site = {{current_block(parser), expression_of(&call->last_operand)},
                              is_value ? (uint32_t)numbers[1] + 1 : 0,
                              (uint32_t)numbers[0] - (is_value ? 0 : parser->first_counter)};
    if (is_value || is_select) {
        block->may_be_split_edge = false;
        PK_TRY_ALLOC(PK_ARRAY_PUSH(&function->sites, site));
        return NULL;
    }
    function->graph.hash = numbers[2];
    function->counter_total = numbers[1] - parser->first_counter;
    /* Further ones are noticed later, as counters that are missing. */
    if (block->counter_count < PK_COUNT_OF(block->counters))
        block->counters[block->counter_count++] = site.index;
    return NULL;
}

static pk_error *parse_edges(struct parser *parser, struct pk_span rest,
                             struct pk_ir_block *block) {
    bool is_switch = block->kept.terminator == PK_ENDS_IN_SWITCH;
    uint32_t label = 0;
    for (struct pk_ir_lexeme next; (next = pk_ir_next(&rest)).kind;) {
        if (is_switch && block->edge_count && next.kind == PK_IR_NUMBER)
            label = pk_ir_hash_text(next.text) | 1;
        if (next.kind != PK_IR_WORD || !pk_span_is(next.text, "label"))
            continue;
        struct pk_graph_edge edge = {current_block(parser), PK_NONE, PK_GRAPH_ON_TREE, label};
        PK_TRY_ALLOC(PK_ARRAY_PUSH(&parser->function.edges, edge) &&
                     PK_ARRAY_PUSH(&parser->targets, pk_ir_next(&rest).text));
        block->edge_count++;
    }
    return NULL;
}

/* PK_TERMINATOR_COUNT if the opcode does not end a block. */
static enum pk_terminator terminator_of(struct pk_span opcode) {
    static const struct {
        const char *opcode;
        enum pk_terminator terminator;
    } rows[] = {
        {"br", PK_ENDS_IN_BRANCH},
        {"ret", PK_ENDS_IN_RETURN},
        {"switch", PK_ENDS_IN_SWITCH},
        {"invoke", PK_ENDS_IN_INVOKE},
        {"unreachable", PK_ENDS_ABNORMALLY},
        {"resume", PK_ENDS_ABNORMALLY},
        {"indirectbr", PK_ENDS_IN_OTHER_CHOICE},
        {"callbr", PK_ENDS_IN_OTHER_CHOICE},
        {"catchswitch", PK_ENDS_IN_OTHER_CHOICE},
        {"catchret", PK_ENDS_IN_OTHER_CHOICE},
        {"cleanupret", PK_ENDS_IN_OTHER_CHOICE},
    };
    for (size_t i = 0; opcode.size && i < PK_COUNT_OF(rows); i++)
        if (opcode.data[0] == rows[i].opcode[0] && pk_span_is(opcode, rows[i].opcode))
            return rows[i].terminator;
    return PK_TERMINATOR_COUNT;
}

static pk_error *end_block(struct parser *parser, const struct pk_ir_instruction *instruction,
                           struct pk_ir_block *block) {
    struct pk_graph_block *kept = &block->kept;
    parser->block_has_ended = true;
    PK_TRY(parse_edges(parser, instruction->operands, block));
    if (kept->terminator == PK_ENDS_IN_BRANCH && block->edge_count == 1)
        kept->terminator = PK_ENDS_IN_JUMP;
    if (kept->terminator == PK_ENDS_IN_OTHER_CHOICE && !block->edge_count)
        kept->terminator = PK_ENDS_ABNORMALLY;
    if (!pk_terminator_allows(kept->terminator, block->edge_count))
        return damaged(parser, "a block has the wrong number of successors");
    if (kept->terminator == PK_ENDS_IN_BRANCH || kept->terminator == PK_ENDS_IN_SWITCH)
        kept->condition = expression_of(&instruction->first_operand);
    if (kept->terminator == PK_ENDS_IN_BRANCH)
        kept->expected = pk_ir_module_expected_edge(&parser->module, instruction->operands);
    return NULL;
}

static pk_error *parse_instruction(struct parser *parser, struct pk_span text) {
    struct pk_ir_function *function = &parser->function;
    if (!function->blocks.count)
        PK_TRY(start_block(parser, pk_span_of("")));
    if (parser->block_has_ended)
        return damaged(parser, "an instruction follows the end of its block");
    struct pk_ir_block *block = &function->blocks.items[current_block(parser)];
    struct pk_ir_instruction read;
    pk_ir_instruction_parse(text, &(struct pk_ir_scope){local_value, global_hash, parser}, &read);
    if (pk_span_starts_with(read.callee, "llvm.instrprof."))
        return parse_instrumentation(parser, &read, block);
    if (read.result.size)
        PK_TRY(define_local(parser, (struct local){read.result, read.value, PK_NONE}));
    for (size_t i = 0; i < read.token_count; i++, block->token_count++)
        PK_TRY_ALLOC(PK_ARRAY_PUSH(&function->tokens, read.tokens[i]));
    if (read.callee.size && !pk_span_starts_with(read.callee, "llvm.")) {
        struct pk_graph_call call = {
            current_block(parser),
            pk_ir_module_profile_name(&parser->module, read.callee, &parser->graphs->names)};
        PK_TRY_ALLOC(call.callee != PK_NONE && PK_ARRAY_PUSH(&function->calls, call));
    }
    enum pk_terminator terminator = terminator_of(read.opcode);
    if (!block->kept.line && function->graph.file != PK_NONE &&
        (read.token_count || terminator != PK_TERMINATOR_COUNT))
        block->kept.line = pk_ir_module_line(&parser->module, read.operands);
    block->may_be_split_edge &= pk_span_is(read.opcode, "br");
    block->is_pad |= pk_span_ends_with(read.opcode, "pad");
    block->suspends |= pk_span_is(read.callee, "llvm.coro.suspend");
    if (terminator == PK_TERMINATOR_COUNT)
        return NULL;
    block->kept.terminator = (uint8_t)terminator;
    return end_block(parser, &read, block);
}

static pk_error *start_function(struct parser *parser, struct pk_span definition) {
    struct pk_ir_function *function = &parser->function;
    function->blocks.count = function->edges.count = function->tokens.count = 0;
    function->sites.count = function->calls.count = 0;
    function->counter_total = 0;
    parser->locals.count = parser->targets.count = 0;
    pk_index_release(&parser->local_index);
    parser->block_has_ended = true;
    struct pk_span rest = definition, symbol = pk_ir_next_global(&rest);
    struct pk_names *names = &parser->graphs->names;
    function->graph = (struct pk_graph){pk_ir_module_profile_name(&parser->module, symbol, names),
                                        .line = pk_ir_module_line(&parser->module, rest)};
    PK_TRY_ALLOC(function->graph.name != PK_NONE);
    PK_TRY(pk_ir_module_file(&parser->module, rest, names, &function->graph.file));
    /* A parameter is the last name before a comma or the closing parenthesis. */
    for (struct pk_ir_lexeme next; (next = pk_ir_next(&rest)).kind;)
        if (next.kind == PK_IR_LOCAL &&
            (pk_span_starts_with(rest, ")") || pk_span_starts_with(rest, ",")) &&
            !find_local(parser, next.text))
            PK_TRY(define_local(parser, (struct local){next.text, .block = PK_NONE}));
    return NULL;
}

static pk_error *finish_function(struct parser *parser) {
    struct pk_ir_function *function = &parser->function;
    if (!parser->block_has_ended || !function->blocks.count)
        return damaged(parser, "the function ends within a block");
    /* Context-sensitive counters are placed after inlining, which the profile itself decides. */
    if (!function->counter_total || (function->graph.hash & PK_CS_HASH_BIT) ||
        pk_graphs_find_id(parser->graphs, function->graph.name, function->graph.hash))
        return NULL;
    for (size_t i = 0; i < function->edges.count; i++) {
        const struct local *target = find_local(parser, parser->targets.items[i]);
        if (!target || target->block == PK_NONE || target->block == 0)
            return damaged(parser, "an edge leads to no block");
        function->edges.items[i].to = target->block;
    }
    return pk_ir_function_to_graph(function, parser->graphs);
}

/* Switches, invokes and landing pads go on in lines that are indented further. */
static struct pk_span with_continuation(struct pk_lines *lines, struct pk_span first) {
    struct pk_span line;
    while ((pk_span_starts_with(lines->rest, "   ") || pk_span_starts_with(lines->rest, "  ]")) &&
           !pk_span_starts_with(lines->rest, "    #dbg_") && pk_lines_next(lines, &line))
        first.size = (size_t)(line.data + line.size - first.data);
    return first;
}

static pk_error *parse_body(struct parser *parser) {
    uint64_t first_line = parser->lines.number;
    for (struct pk_span line; pk_lines_next(&parser->lines, &line);) {
        struct pk_span text = pk_trim(line);
        if (!text.size || text.data[0] == ';' || text.data[0] == '#')
            continue;
        if (parser->lines.number - first_line > MAX_FUNCTION_LINES)
            return pk_error_at_line(PK_ERROR_LIMIT, parser->lines.number,
                                    "it has more than %d lines", MAX_FUNCTION_LINES);
        if (pk_span_is(line, "}"))
            return finish_function(parser);
        if (line.data[0] == ' ') {
            PK_TRY(parse_instruction(parser, with_continuation(&parser->lines, text)));
            continue;
        }
        struct pk_span name = line.data[0] == '"' ? pk_ir_next(&text).text : pk_split(&text, ':');
        if (name.size == line.size)
            return damaged(parser, "the line is neither a label nor an instruction");
        PK_TRY(start_block(parser, name));
    }
    return pk_error_at_line(PK_ERROR_TRUNCATED, parser->lines.number, "truncated in the function");
}

static pk_error *check_instrumentation(struct parser *parser) {
    const struct pk_ir_module *module = &parser->module;
    unsigned flags = (unsigned)(module->version_word >> FIRST_FLAG_BIT);
    unsigned raw_version = (uint32_t)module->version_word;
    if (!(flags & PK_IR_LEVEL) || !raw_version || raw_version > MAX_RAW_VERSION)
        return pk_error_advise(pk_error_at_line(PK_ERROR_UNRECOGNIZED, parser->lines.number,
                                                "the module has no IR-level instrumentation"),
                               "compile with -fprofile-generate -mllvm " PK_IR_DUMP_OPTION
                               ", and keep standard error");
    if (flags & (PK_BYTE_COVERAGE | PK_FUNCTION_ENTRY_ONLY))
        return pk_error_at_line(PK_ERROR_IMPOSSIBLE, parser->lines.number,
                                "the module is instrumented for coverage, which counts no edges");
    parser->first_counter = (flags & PK_TEMPORAL) != 0;
    return pk_graphs_note_compiler(parser->graphs, module->compiler, raw_version,
                                   flags & PK_GRAPH_FLAGS);
}

static pk_error *parse_module(struct parser *parser) {
    PK_TRY(pk_ir_module_scan(&parser->module, parser->lines.rest));
    PK_TRY(check_instrumentation(parser));
    for (struct pk_span line; pk_lines_next(&parser->lines, &line);) {
        if (!pk_span_starts_with(line, "define "))
            continue;
        PK_TRY(start_function(parser, line));
        pk_error *error = parse_body(parser);
        PK_TRY(pk_error_in_function(
            error, pk_name_text(&parser->graphs->names, parser->function.graph.name)));
    }
    if (parser->module.has_profile_names && !parser->module.declares_counters)
        return pk_error_at_line(PK_ERROR_TRUNCATED, parser->lines.number,
                                "truncated before the end of the module");
    return NULL;
}

/* `module` holds the lines of one module. */
static pk_error *read_module(struct pk_graphs *graphs, struct pk_lines module) {
    struct parser parser = {graphs, .lines = module};
    pk_error *error = parse_module(&parser);
    pk_ir_module_release(&parser.module);
    PK_ARRAY_FREE(&parser.function.blocks);
    PK_ARRAY_FREE(&parser.function.edges);
    PK_ARRAY_FREE(&parser.function.tokens);
    PK_ARRAY_FREE(&parser.function.sites);
    PK_ARRAY_FREE(&parser.function.calls);
    PK_ARRAY_FREE(&parser.locals);
    PK_ARRAY_FREE(&parser.targets);
    pk_index_release(&parser.local_index);
    return error;
}

bool pk_is_ir_dump(struct pk_span text) {
    struct pk_lines lines = pk_lines_over(text);
    for (struct pk_span line; pk_lines_next(&lines, &line);)
        if (pk_span_starts_with(line, module_start))
            return true;
    return false;
}

pk_error *pk_ir_dump_parse(struct pk_graphs *graphs, struct pk_span text) {
    struct pk_lines lines = pk_lines_over(text), module = {0};
    bool is_wanted = true;
    for (struct pk_span line; pk_lines_next(&lines, &line);) {
        if (pk_span_starts_with(line, "; " PK_IR_DUMP_HEADING) ||
            pk_span_starts_with(line, PK_IR_DUMP_HEADING))
            is_wanted = pk_ir_after(line, "After PGOInstrumentationGen").data;
        if (!pk_span_starts_with(line, module_start))
            continue;
        if (module.rest.data) {
            module.rest.size = (size_t)(line.data - module.rest.data);
            PK_TRY(read_module(graphs, module));
        }
        module = is_wanted ? lines : (struct pk_lines){0};
    }
    return module.rest.data ? read_module(graphs, module) : NULL;
}
