#ifndef PK_MODEL_BLOCKS_H
#define PK_MODEL_BLOCKS_H

#include "model/kind.h"

struct pk_blocks {
    unsigned flags;
};

#endif
