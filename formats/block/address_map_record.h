/* One function's record in a .llvm_bb_addr_map section, versions 0 to 5. */
#ifndef PK_FORMATS_BLOCK_ADDRESS_MAP_RECORD_H
#define PK_FORMATS_BLOCK_ADDRESS_MAP_RECORD_H

#include "model/blocks/pairs.h"
#include "object/elf/elf.h"
#include "support/io/cursor.h"

struct pk_code_address {
    uint64_t value;
    uint32_t section; /* 0 in a linked file */
};

struct pk_map_parser {
    const struct pk_object *object;
    struct pk_arena *arena; /* receives the arrays of each function */
    struct pk_cursor in;
    struct pk_relocations relocations; /* of the section that `in` is over */
    bool unversioned;                  /* the section type of LLVM 13 and 14 */

    unsigned version, features;
    struct pk_code_address start; /* of the function last parsed */
    PK_ARRAY(uint32_t) ids;
    PK_ARRAY(struct pk_block_place) places;
    PK_ARRAY(struct pk_edge) edges;
    struct pk_block_finder finder;
};

pk_error *pk_map_parse_record(struct pk_map_parser *parser, struct pk_block_function *function);
void pk_map_parser_release(struct pk_map_parser *parser);

#endif
