#ifndef PROFKIT_LLVM_H
#define PROFKIT_LLVM_H

#include <profkit/overlap.h>

#endif
