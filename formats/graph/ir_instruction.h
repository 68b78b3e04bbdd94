/* What one instruction of textual LLVM IR does, in terms that outlast edits and compiler releases.
 * Value names, flags, alignments, attributes and casts play no part. The hashes are stored in graph
 * files, so a change to any of them needs a new version of that format. */
#ifndef PK_FORMATS_GRAPH_IR_INSTRUCTION_H
#define PK_FORMATS_GRAPH_IR_INSTRUCTION_H

#include "support/io/sink.h"

enum pk_ir_lexeme_kind {
    PK_IR_END,
    PK_IR_WORD,
    PK_IR_NUMBER,
    PK_IR_LOCAL,  /* %name */
    PK_IR_GLOBAL, /* @name */
    PK_IR_STRING,
};

struct pk_ir_lexeme {
    enum pk_ir_lexeme_kind kind;
    struct pk_span text; /* without its sigil and quotes; escapes stay */
};

/* Takes the next lexeme that has a bearing on what an instruction does. Metadata ends the list. */
struct pk_ir_lexeme pk_ir_next(struct pk_span *rest);
/* Takes everything through the next global, and gives its name. */
struct pk_span pk_ir_next_global(struct pk_span *rest);
/* Takes the digits at the front. False if they are no number that fits. */
bool pk_ir_take_number(struct pk_span *rest, uint64_t *number);
/* What follows the first `key` in `text`; NULL data if there is none. */
struct pk_span pk_ir_after(struct pk_span text, const char *key);
/* Decodes a name or string into `scratch`, a memory sink that the caller checks. */
struct pk_span pk_ir_unescape(struct pk_span text, struct pk_sink *scratch);

enum { PK_IR_DEPTH = 4, PK_IR_MAX_TOKENS = 12 };

/* Item i hashes the instructions up to i steps behind a value. */
struct pk_ir_value {
    uint32_t hashes[PK_IR_DEPTH];
    bool is_negated;
};

/* What the names in an instruction stand for. */
struct pk_ir_scope {
    const struct pk_ir_value *(*local)(void *arg, struct pk_span name); /* NULL if unknown */
    uint32_t (*global)(void *arg, struct pk_span name);
    void *arg;
};

struct pk_ir_instruction {
    struct pk_span result; /* empty if it has none */
    struct pk_span opcode;
    struct pk_span operands; /* the text after the opcode */
    struct pk_span callee;   /* of a direct call; else empty */
    struct pk_ir_value value;
    struct pk_ir_value first_operand, last_operand; /* among those that are local values */
    uint16_t tokens[PK_IR_MAX_TOKENS];
    size_t token_count;
};

void pk_ir_instruction_parse(struct pk_span text, const struct pk_ir_scope *scope,
                             struct pk_ir_instruction *out);

uint32_t pk_ir_hash_text(struct pk_span text);
/* Leaves out the parts of a symbol that change from build to build. */
uint32_t pk_ir_hash_symbol(struct pk_span symbol);

#endif
