/* A module of LLVM bitcode, as far as the inventory needs it. Bitcode has no sections, but its
 * global variables name the sections that they are bound for. Their initial values are laid out
 * here as the code generator will do it, with zeros for addresses, so the layers above see the same
 * bytes as in any other object. */
#ifndef PK_OBJECT_BITCODE_MODULE_H
#define PK_OBJECT_BITCODE_MODULE_H

#include "model/names/names.h"
#include "object/bitcode/bitstream.h"
#include "object/readers.h"

struct pk_bitcode_type {
    uint64_t size;         /* 0 for the types that profile data never has */
    uint32_t element_size; /* of an array */
    uint8_t alignment;
    bool is_packed, is_function;
};

/* Globals and constants share one numbering. */
struct pk_bitcode_value {
    enum { PK_VALUE_ZEROS, PK_VALUE_INTEGER, PK_VALUE_AGGREGATE, PK_VALUE_ARRAY } kind;
    uint32_t type;   /* PK_NONE for a global, which is a pointer */
    uint64_t number; /* of an integer; else where its record starts, in bits */
};

struct pk_bitcode_module {
    struct pk_object *object;
    struct pk_bitstream *stream;
    PK_ARRAY(struct pk_bitcode_type) types;
    PK_ARRAY(struct pk_bitcode_value) values;
    struct pk_bit_block constants; /* kept, so that a record can be read again */
    uint64_t *work_left;           /* in bytes and operands, for all modules of the file */
    uint64_t metadata_count;       /* at the level of the module */
    PK_ARRAY(struct pk_span) metadata_strings;
};

/* These read one block, which the stream has entered. */
pk_error *pk_bitcode_read_types(struct pk_bitcode_module *module, struct pk_bit_block *block);
pk_error *pk_bitcode_read_constants(struct pk_bitcode_module *module);
/* Adds a section with the compiler's name, and if asked, one with the descriptors of probes. */
pk_error *pk_bitcode_read_metadata(struct pk_bitcode_module *module, struct pk_bit_block *block,
                                   bool wants_probes);
/* Adds the names of the functions that the block, of the module or a function, describes. */
pk_error *pk_bitcode_read_subprograms(struct pk_bitcode_module *module, struct pk_bit_block *block,
                                      bool is_module_level, struct pk_names *names);
/* Appends the block's strings, each with a NUL. */
pk_error *pk_bitcode_put_strings(struct pk_bitcode_module *module, struct pk_bit_block *block,
                                 struct pk_sink *out);

/* The bytes of a constant, in the object's arena. */
pk_error *pk_bitcode_lay_out(struct pk_bitcode_module *module, uint64_t value, struct pk_span *out);
/* Records can refer to one constant or string many times, so the work that they cause is limited.
 */
pk_error *pk_bitcode_spend(const struct pk_bitcode_module *module, uint64_t work);

enum { PK_BITCODE_WORK_PER_BYTE = 64 };

#endif
