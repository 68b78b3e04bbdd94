#ifndef PK_MODEL_SAMPLES_H
#define PK_MODEL_SAMPLES_H

#include "model/kind.h"

struct pk_samples {
    unsigned flags;
};

#endif
