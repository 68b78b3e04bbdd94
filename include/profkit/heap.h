#ifndef PROFKIT_HEAP_H
#define PROFKIT_HEAP_H

#include <profkit/profile.h>

#endif
