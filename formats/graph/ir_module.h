/* The parts of a module of textual IR that lie outside its functions: globals and metadata. */
#ifndef PK_FORMATS_GRAPH_IR_MODULE_H
#define PK_FORMATS_GRAPH_IR_MODULE_H

#include "formats/graph/ir_instruction.h"
#include "model/graph/graphs.h"
#include "support/text/lines.h"

struct pk_ir_global {
    uint32_t hash;         /* of the text of a string constant, else of the symbol */
    struct pk_span string; /* of a string constant, with its escapes */
    uint32_t profile_name; /* of an instrumented function: the global that holds it; or PK_NONE */
};

struct pk_ir_node {
    uint64_t number;
    struct pk_span text;
};

/* Starts zeroed, and borrows the text. */
struct pk_ir_module {
    struct pk_names symbols;
    PK_ARRAY(struct pk_ir_global) globals; /* by symbol */
    PK_ARRAY(struct pk_ir_node) nodes;     /* of metadata, by rising number */
    struct pk_span compiler;
    uint64_t version_word;  /* the value of __llvm_profile_raw_version, or 0 */
    bool has_profile_names; /* which come before the functions */
    bool declares_counters; /* which comes after them */
    struct pk_sink unescaped;
};

pk_error *pk_ir_module_scan(struct pk_ir_module *module, struct pk_span text);
void pk_ir_module_release(struct pk_ir_module *module);

uint32_t pk_ir_module_hash_global(const struct pk_ir_module *module, struct pk_span symbol);
/* Interns the name that a profile has for a function. PK_NONE without memory. */
pk_name_id pk_ir_module_profile_name(struct pk_ir_module *module, struct pk_span symbol,
                                     struct pk_names *names);

/* These take the text of a definition or an instruction, and follow its metadata. */
/* The line in the function itself, not in one that was inlined into it; 0 if it is not known. */
uint32_t pk_ir_module_line(const struct pk_ir_module *module, struct pk_span text);
/* `*file` is PK_NONE if it is not known. */
pk_error *pk_ir_module_file(struct pk_ir_module *module, struct pk_span definition,
                            struct pk_names *names, pk_name_id *file);
/* As `expected` in struct pk_graph_block. */
uint8_t pk_ir_module_expected_edge(const struct pk_ir_module *module, struct pk_span branch);

#endif
