/* What a compiler prints under -fprofile-generate -mllvm -print-after=pgo-instr-gen: each module,
 * just after it was instrumented. Other text between the modules is passed over. */
#ifndef PK_FORMATS_GRAPH_IR_DUMP_H
#define PK_FORMATS_GRAPH_IR_DUMP_H

#include "model/graph/graphs.h"

/* LLVM 22 knows the pass by the second name. */
#define PK_IR_DUMP_OPTION "-print-after=pgo-instr-gen,ctx-instr-gen"
#define PK_IR_DUMP_HEADING "*** IR Dump "

bool pk_is_ir_dump(struct pk_span text);
/* Adds to `graphs`. A module that was not instrumented is refused. */
pk_error *pk_ir_dump_parse(struct pk_graphs *graphs, struct pk_span text);

#endif
