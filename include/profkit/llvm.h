#ifndef PROFKIT_LLVM_H
#define PROFKIT_LLVM_H

#include <profkit/profile.h>

#endif
