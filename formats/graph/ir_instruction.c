#include "formats/graph/ir_instruction.h"

#include "support/text/lines.h"

static bool is_name_byte(char byte) {
    return ((byte | 0x20) >= 'a' && (byte | 0x20) <= 'z') || pk_is_digit(byte) || byte == '_' ||
           byte == '.' || byte == '$' || byte == '-';
}

static bool starts_with_byte(struct pk_span text, char byte) {
    return text.size && text.data[0] == byte;
}

static struct pk_span take_name(struct pk_span *rest) {
    if (starts_with_byte(*rest, '"')) {
        *rest = pk_span_from(*rest, 1);
        return pk_split(rest, '"');
    }
    struct pk_span name = {rest->data, 0};
    while (name.size < rest->size && is_name_byte(rest->data[name.size]))
        name.size++;
    *rest = pk_span_from(*rest, name.size);
    return name;
}

static void skip_parentheses(struct pk_span *rest) {
    size_t at = 0, depth = 0;
    do {
        depth += rest->data[at] == '(';
        depth -= rest->data[at] == ')';
    } while (++at < rest->size && depth);
    *rest = pk_span_from(*rest, at);
}

/* PK_IR_END for one that says nothing: an attribute, an alignment or the length of an array. */
static struct pk_ir_lexeme take_word(struct pk_span *rest) {
    struct pk_span word = take_name(rest);
    if (starts_with_byte(*rest, '(')) {
        skip_parentheses(rest);
        return (struct pk_ir_lexeme){PK_IR_END};
    }
    if (pk_span_is(word, "align") && rest->size) {
        *rest = pk_span_from(*rest, 1);
        take_name(rest);
        return (struct pk_ir_lexeme){PK_IR_END};
    }
    if (!pk_is_digit(word.data[0]) && word.data[0] != '-')
        return (struct pk_ir_lexeme){PK_IR_WORD, word};
    return (struct pk_ir_lexeme){pk_span_starts_with(*rest, " x ") ? PK_IR_END : PK_IR_NUMBER,
                                 word};
}

struct pk_ir_lexeme pk_ir_next(struct pk_span *rest) {
    while (rest->size && rest->data[0] != '!') {
        char first = rest->data[0];
        struct pk_ir_lexeme lexeme = {PK_IR_END};
        if (is_name_byte(first)) {
            lexeme = take_word(rest);
        } else if (first == '"') {
            lexeme = (struct pk_ir_lexeme){PK_IR_STRING, take_name(rest)};
        } else {
            *rest = pk_span_from(*rest, 1);
            if (first == '%' || first == '@')
                lexeme = (struct pk_ir_lexeme){first == '%' ? PK_IR_LOCAL : PK_IR_GLOBAL,
                                               take_name(rest)};
            else if (first == '#')
                take_name(rest);
            else if (first == ';')
                pk_split(rest, '\n');
        }
        /* Before LLVM 15, a pointer type names what it points to. */
        if (lexeme.kind && starts_with_byte(*rest, '*'))
            return (struct pk_ir_lexeme){PK_IR_WORD, pk_span_of("ptr")};
        if (lexeme.kind)
            return lexeme;
    }
    return (struct pk_ir_lexeme){PK_IR_END, {rest->data, 0}};
}

struct pk_span pk_ir_next_global(struct pk_span *rest) {
    struct pk_ir_lexeme next;
    do
        next = pk_ir_next(rest);
    while (next.kind && next.kind != PK_IR_GLOBAL);
    return next.text;
}

bool pk_ir_take_number(struct pk_span *rest, uint64_t *number) {
    struct pk_span digits = {rest->data, 0};
    while (digits.size < rest->size && pk_is_digit(rest->data[digits.size]))
        digits.size++;
    *rest = pk_span_from(*rest, digits.size);
    return pk_parse_decimal(digits, number);
}

struct pk_span pk_ir_after(struct pk_span text, const char *key) {
    const char *found = text.size ? memmem(text.data, text.size, key, strlen(key)) : NULL;
    return found ? pk_span_from(text, (size_t)(found - text.data) + strlen(key))
                 : (struct pk_span){0};
}

/* IR writes a backslash as two, and other special bytes as a backslash and two hex digits. */
struct pk_span pk_ir_unescape(struct pk_span text, struct pk_sink *scratch) {
    scratch->used = 0;
    while (text.size) {
        pk_put_span(scratch, pk_split(&text, '\\'));
        uint64_t byte = '\\';
        bool is_hex =
            text.size >= 2 &&
            pk_parse_prefixed((struct pk_span){(char[]){'0', 'x', text.data[0], text.data[1]}, 4},
                              &byte);
        if (text.size)
            pk_put_u8(scratch, (uint8_t)byte);
        text = pk_span_from(text, is_hex ? 2 : starts_with_byte(text, '\\'));
    }
    return pk_sink_bytes(scratch);
}

static uint32_t combine(uint32_t a, uint32_t b) {
    uint64_t mixed = ((uint64_t)a << 32 | b) * 0x9e3779b97f4a7c15 + 1;
    mixed = (mixed ^ mixed >> 32) * 0xd6e8feb86659fd93;
    return (uint32_t)(mixed >> 32);
}

uint32_t pk_ir_hash_text(struct pk_span text) {
    uint32_t hash = 2166136261;
    for (size_t i = 0; i < text.size; i++)
        hash = (hash ^ (uint8_t)text.data[i]) * 16777619;
    return hash;
}

/* Crate hashes (`Cs..._`) and back references (`B..._`) change with a crate's version. */
static uint32_t hash_v0_rust_symbol(struct pk_span rest) {
    uint32_t hash = 0;
    while (rest.size) {
        if (pk_span_starts_with(rest, "Cs") || rest.data[0] == 'B') {
            pk_split(&rest, '_');
            continue;
        }
        hash = combine(hash, (uint8_t)rest.data[0]);
        rest = pk_span_from(rest, 1);
    }
    return hash;
}

/* The model's rules for names can improve, and stored hashes cannot, so these rules are apart. */
uint32_t pk_ir_hash_symbol(struct pk_span symbol) {
    if (pk_span_starts_with(symbol, "llvm.")) {
        symbol = pk_span_from(symbol, sizeof "llvm");
        return pk_ir_hash_text(pk_split(&symbol, '.'));
    }
    size_t rust_size = symbol.size - PK_MIN(symbol.size, strlen("17h0123456789abcdefE"));
    if (pk_span_starts_with(symbol, "_ZN") &&
        pk_span_starts_with(pk_span_from(symbol, rust_size), "17h"))
        return pk_ir_hash_text((struct pk_span){symbol.data, rust_size});
    struct pk_span stem = pk_split(&symbol, '.');
    return pk_span_starts_with(stem, "_R") ? hash_v0_rust_symbol(stem) : pk_ir_hash_text(stem);
}

static bool is_one_of(struct pk_span word, const char *const *words) {
    for (; *words; words++)
        if (starts_with_byte(word, **words) && pk_span_is(word, *words))
            return true;
    return false;
}

static bool is_type(struct pk_span word) {
    static const char *const types[] = {"ptr", "void", "double", "float", NULL};
    return (word.size > 1 && word.data[0] == 'i' && pk_is_digit(word.data[1])) ||
           is_one_of(word, types);
}

enum { MAX_OPERANDS = 8, MAX_CONSTANTS = PK_IR_MAX_TOKENS - 2 };

struct operands {
    uint32_t type;
    struct pk_span predicate;
    struct pk_ir_value locals[MAX_OPERANDS];
    uint32_t constants[MAX_CONSTANTS];
    size_t local_count, constant_count;
    bool ends_in_integer, ends_in_true; /* an integer is then the last of the constants */
};

/* An integer stands for itself, so that a comparison can move it by one. */
static uint32_t number_value(struct pk_span text, bool *is_integer) {
    bool is_negative = text.data[0] == '-';
    uint64_t value = 0;
    *is_integer = pk_parse_decimal(pk_span_from(text, is_negative), &value);
    uint32_t folded = (uint32_t)value + (uint32_t)(value >> 32) * 0x9e3779b9;
    return !*is_integer ? pk_ir_hash_text(text) : is_negative ? -folded : folded;
}

static void add_constant(struct operands *operands, uint32_t value) {
    if (operands->constant_count < MAX_CONSTANTS)
        operands->constants[operands->constant_count++] = value;
}

static void add_word(struct operands *operands, struct pk_span word) {
    static const char *const constants[] = {"null", "true", "false", NULL};
    if (is_one_of(word, constants)) {
        add_constant(operands, word.data[0] == 't');
        operands->ends_in_true = word.data[0] == 't';
    } else if (!operands->type && is_type(word)) {
        operands->type = pk_ir_hash_text(word);
    } else if (!operands->type) {
        operands->predicate = word;
    }
}

static void read_operands(struct pk_ir_instruction *out, const struct pk_ir_scope *scope,
                          struct operands *operands) {
    bool is_call = pk_span_is(out->opcode, "call");
    bool is_address = pk_span_is(out->opcode, "getelementptr");
    struct pk_span rest = out->operands;
    for (struct pk_ir_lexeme next; (next = pk_ir_next(&rest)).kind;) {
        operands->ends_in_integer = false;
        if (next.kind == PK_IR_LOCAL) {
            const struct pk_ir_value *value = scope->local(scope->arg, next.text);
            if (value && operands->local_count < MAX_OPERANDS)
                operands->locals[operands->local_count++] = *value;
        } else if (next.kind == PK_IR_GLOBAL) {
            if (is_call && !out->callee.size && starts_with_byte(rest, '('))
                out->callee = next.text;
            add_constant(operands, scope->global(scope->arg, next.text));
        } else if (next.kind == PK_IR_NUMBER) {
            /* Releases differ in whether they spell out the zero indices of an address. */
            if (!is_address || !pk_span_is(next.text, "0"))
                add_constant(operands, number_value(next.text, &operands->ends_in_integer));
        } else if (next.kind == PK_IR_STRING) {
            add_constant(operands, pk_ir_hash_text(next.text));
        } else if (pk_span_is(next.text, "label")) {
            break;
        } else {
            add_word(operands, next.text);
        }
    }
}

/* Rewrites a comparison as `==` or `<`, perhaps negated. Gives a hash of that relation. */
static uint32_t normalize_comparison(struct operands *operands, bool *is_negated) {
    struct pk_span predicate = operands->predicate;
    if (pk_span_ends_with(predicate, "eq") || pk_span_ends_with(predicate, "ne")) {
        *is_negated = pk_span_ends_with(predicate, "ne");
        return 1;
    }
    bool greater = pk_span_ends_with(predicate, "gt"), at_most = pk_span_ends_with(predicate, "le");
    *is_negated = pk_span_ends_with(predicate, "ge");
    if (!greater && !at_most)
        return 2;
    if (operands->ends_in_integer && operands->constant_count) {
        operands->constants[operands->constant_count - 1]++;
        *is_negated = greater;
        return 2;
    }
    struct pk_ir_value first = operands->locals[0];
    operands->locals[0] = operands->locals[1];
    operands->locals[1] = first;
    *is_negated = at_most;
    return 2;
}

static void add_token(struct pk_ir_instruction *out, uint32_t hash) {
    out->tokens[out->token_count++] = (uint16_t)(hash >> 16);
}

static void compute(struct pk_ir_instruction *out, struct operands *operands) {
    bool compares = pk_span_is(out->opcode, "icmp") || pk_span_is(out->opcode, "fcmp");
    bool has_type = !pk_span_is(out->opcode, "getelementptr") && !out->callee.size;
    uint32_t relation = compares ? normalize_comparison(operands, &out->value.is_negated) : 0;
    uint32_t opcode = pk_ir_hash_text(out->opcode) + relation;
    uint32_t own = combine(opcode, has_type ? operands->type : 0);
    add_token(out, own);
    for (size_t i = 0; i < operands->constant_count; i++) {
        add_token(out, combine(opcode + 3, operands->constants[i]));
        own = combine(own, operands->constants[i]);
    }
    out->value.hashes[0] = own;
    for (size_t depth = 1; depth < PK_IR_DEPTH; depth++) {
        uint32_t sum = 0;
        /* Compilers swap operands freely, except those of `<`. */
        for (uint32_t i = 0; i < operands->local_count; i++)
            sum += combine(operands->locals[i].hashes[depth - 1], relation == 2 ? i : 0);
        out->value.hashes[depth] = combine(own, sum);
    }
    add_token(out, out->value.hashes[1]);
}

/* The calls that only inform the compiler, which comes and goes with its release and flags. */
static bool is_annotation(struct pk_span callee) {
    static const char *const prefixes[] = {"llvm.instrprof.", "llvm.dbg.",   "llvm.lifetime.",
                                           "llvm.assume",     "llvm.pseudo", "llvm.experimental."};
    for (size_t i = 0; starts_with_byte(callee, 'l') && i < PK_COUNT_OF(prefixes); i++)
        if (pk_span_starts_with(callee, prefixes[i]))
            return true;
    return false;
}

void pk_ir_instruction_parse(struct pk_span text, const struct pk_ir_scope *scope,
                             struct pk_ir_instruction *out) {
    static const char *const call_prefixes[] = {"tail", "musttail", "notail", NULL};
    static const char *const casts[] = {"zext",    "sext",          "trunc",
                                        "bitcast", "ptrtoint",      "inttoptr",
                                        "freeze",  "addrspacecast", NULL};
    static const char *const silent[] = {"phi", "alloca", "br", NULL};
    *out = (struct pk_ir_instruction){0};
    struct pk_ir_lexeme next = pk_ir_next(&text);
    if (next.kind == PK_IR_LOCAL) {
        out->result = next.text;
        next = pk_ir_next(&text);
    }
    if (is_one_of(next.text, call_prefixes))
        next = pk_ir_next(&text);
    /* A call becomes an invoke when some object near it gets a destructor. */
    out->opcode = pk_span_is(next.text, "invoke") ? pk_span_of("call") : next.text;
    out->operands = text;
    struct operands operands = {0};
    if (!pk_span_is(out->opcode, "phi"))
        read_operands(out, scope, &operands);
    out->first_operand = operands.locals[0];
    out->last_operand = operands.locals[operands.local_count ? operands.local_count - 1 : 0];
    bool negates = operands.ends_in_true && pk_span_is(out->opcode, "xor");
    if (negates || is_one_of(out->opcode, casts)) {
        out->value = out->first_operand;
        out->value.is_negated ^= negates;
    } else if (!is_one_of(out->opcode, silent) && !is_annotation(out->callee)) {
        compute(out, &operands);
    }
    out->opcode = next.text;
}
