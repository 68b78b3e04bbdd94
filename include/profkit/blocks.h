#ifndef PROFKIT_BLOCKS_H
#define PROFKIT_BLOCKS_H

#include <profkit/profile.h>

#endif
