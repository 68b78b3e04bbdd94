#ifndef PK_MODEL_HEAP_H
#define PK_MODEL_HEAP_H

#include "model/kind.h"

struct pk_heap {
    unsigned flags;
};

#endif
