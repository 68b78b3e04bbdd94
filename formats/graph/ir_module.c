#include "formats/graph/ir_module.h"

#include "support/sort.h"

enum { MAX_INLINE_DEPTH = 64, MAX_NODE_SIZE = 16 << 10 };

static bool number_after(struct pk_span text, const char *key, uint64_t *number) {
    struct pk_span rest = pk_ir_after(text, key);
    return rest.data && pk_ir_take_number(&rest, number);
}

static struct pk_span string_after(struct pk_span text, const char *key) {
    struct pk_span rest = pk_ir_after(text, key);
    return rest.data ? pk_split(&rest, '"') : rest;
}

/* The metadata whose number follows `key`; empty if there is none. */
static struct pk_span node_after(const struct pk_ir_module *module, struct pk_span text,
                                 const char *key) {
    uint64_t number = 0;
    size_t count = number_after(text, key, &number) ? module->nodes.count : 0;
    size_t at = PK_COUNT_BELOW(module->nodes.items, count, number);
    return at < count && module->nodes.items[at].number == number ? module->nodes.items[at].text
                                                                  : (struct pk_span){0};
}

/* Gives the global's number, or PK_NONE without memory. */
static uint32_t define_global(struct pk_ir_module *module, struct pk_span symbol,
                              struct pk_span string) {
    struct pk_ir_global global = {string.data ? pk_ir_hash_text(string) : pk_ir_hash_symbol(symbol),
                                  string, PK_NONE};
    pk_name_id id = pk_names_add(&module->symbols, symbol);
    return id != module->globals.count || PK_ARRAY_PUSH(&module->globals, global) ? id : PK_NONE;
}

static pk_error *scan_variable(struct pk_ir_module *module, struct pk_span line) {
    struct pk_span symbol = pk_ir_next(&line).text;
    if (pk_span_is(symbol, "__llvm_profile_raw_version")) {
        /* The highest flag makes it negative. */
        if (number_after(line, "constant i64 -", &module->version_word))
            module->version_word = -module->version_word;
        else
            number_after(line, "constant i64 ", &module->version_word);
    }
    module->has_profile_names |= pk_span_starts_with(symbol, "__profn_");
    struct pk_span string = string_after(line, " x i8] c\"");
    PK_TRY_ALLOC(!string.data || define_global(module, symbol, string) != PK_NONE);
    return NULL;
}

pk_error *pk_ir_module_scan(struct pk_ir_module *module, struct pk_span text) {
    struct pk_lines lines = {text};
    struct pk_span identification = {0};
    uint32_t unnamed_function = PK_NONE;
    uint64_t number;
    for (struct pk_span line; pk_lines_next(&lines, &line);) {
        if (pk_span_starts_with(line, " ")) {
            struct pk_span call = unnamed_function == PK_NONE
                                      ? (struct pk_span){0}
                                      : pk_ir_after(line, "@llvm.instrprof.increment");
            if (!call.data)
                continue;
            call = pk_ir_after(call, "(");
            module->globals.items[unnamed_function].profile_name =
                pk_names_find(&module->symbols, pk_ir_next_global(&call));
            unnamed_function = PK_NONE;
        } else if (pk_span_starts_with(line, "@")) {
            PK_TRY(scan_variable(module, line));
        } else if (pk_span_starts_with(line, "define ")) {
            unnamed_function = define_global(module, pk_ir_next_global(&line), (struct pk_span){0});
            PK_TRY_ALLOC(unnamed_function != PK_NONE);
        } else if (pk_span_starts_with(line, "declare void @llvm.instrprof.increment(")) {
            module->declares_counters = true;
        } else if (pk_span_starts_with(line, "!llvm.ident = ")) {
            identification = line;
        } else if (pk_span_starts_with(line, "!") && number_after(line, "!", &number)) {
            line.size = PK_MIN(line.size, MAX_NODE_SIZE);
            PK_TRY_ALLOC(PK_ARRAY_PUSH(&module->nodes, (struct pk_ir_node){number, line}));
        }
    }
    module->compiler = string_after(node_after(module, identification, "!{!"), "!\"");
    return NULL;
}

void pk_ir_module_release(struct pk_ir_module *module) {
    pk_names_release(&module->symbols);
    PK_ARRAY_FREE(&module->globals);
    PK_ARRAY_FREE(&module->nodes);
    pk_sink_release(&module->unescaped);
}

uint32_t pk_ir_module_hash_global(const struct pk_ir_module *module, struct pk_span symbol) {
    pk_name_id id = pk_names_find(&module->symbols, symbol);
    return id == PK_NONE ? pk_ir_hash_symbol(symbol) : module->globals.items[id].hash;
}

static pk_name_id intern_unescaped(struct pk_ir_module *module, struct pk_span text,
                                   struct pk_names *names) {
    text = pk_ir_unescape(text, &module->unescaped);
    return module->unescaped.error ? PK_NONE : pk_names_add(names, text);
}

pk_name_id pk_ir_module_profile_name(struct pk_ir_module *module, struct pk_span symbol,
                                     struct pk_names *names) {
    pk_name_id id = pk_names_find(&module->symbols, symbol);
    uint32_t holder = id == PK_NONE ? PK_NONE : module->globals.items[id].profile_name;
    return intern_unescaped(
        module, holder == PK_NONE ? symbol : module->globals.items[holder].string, names);
}

uint32_t pk_ir_module_line(const struct pk_ir_module *module, struct pk_span text) {
    struct pk_span place = node_after(module, text, "!dbg !");
    for (unsigned depth = 0; depth < MAX_INLINE_DEPTH; depth++) {
        struct pk_span caller = node_after(module, place, "inlinedAt: !");
        uint64_t line;
        if (!caller.size)
            return number_after(place, "line: ", &line) && line <= UINT32_MAX ? (uint32_t)line : 0;
        place = caller;
    }
    return 0;
}

pk_error *pk_ir_module_file(struct pk_ir_module *module, struct pk_span definition,
                            struct pk_names *names, pk_name_id *file) {
    struct pk_span subprogram = node_after(module, definition, "!dbg !");
    struct pk_span name = string_after(node_after(module, subprogram, " file: !"), "filename: \"");
    *file = PK_NONE;
    PK_TRY_ALLOC(!name.size || (*file = intern_unescaped(module, name, names)) != PK_NONE);
    return NULL;
}

uint8_t pk_ir_module_expected_edge(const struct pk_ir_module *module, struct pk_span branch) {
    struct pk_span weights = node_after(module, branch, "!prof !");
    uint64_t first, second;
    if (!number_after(weights, "i32 ", &first) ||
        !number_after(pk_ir_after(weights, "i32 "), "i32 ", &second) || first == second)
        return 0;
    return first > second ? 1 : 2;
}
