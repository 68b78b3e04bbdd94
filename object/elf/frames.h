/* The source frames behind addresses in a linked ELF file, inlined ones included. */
#ifndef PK_OBJECT_ELF_FRAMES_H
#define PK_OBJECT_ELF_FRAMES_H

#include "object/object.h"

struct pk_source_frame {
    const char *symbol; /* empty if the function has no name */
    const char *file;   /* of the innermost frame only; may be empty */
    uint32_t function_line, line, column;
    bool inlined;
};

/* Gets the frames of one address in turn, the innermost first. Its texts last for the call. */
typedef pk_error *pk_frame_visit(size_t address_index, const struct pk_source_frame *frame,
                                 void *arg);
/* `addresses` ascend. One that no debug information covers gets no visit. */
pk_error *pk_symbolize(struct pk_object *object, const uint64_t *addresses, size_t count,
                       pk_frame_visit *visit, void *arg);

struct pk_code_segment {
    uint64_t address, offset, size;
    bool moves; /* the file is position-independent */
};

/* The first executable segment; all zero if there is none. */
struct pk_code_segment pk_object_code_segment(const struct pk_object *object);

#endif
