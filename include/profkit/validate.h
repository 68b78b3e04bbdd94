#ifndef PROFKIT_VALIDATE_H
#define PROFKIT_VALIDATE_H

#include <profkit/profile.h>

#endif
