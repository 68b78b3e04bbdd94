#ifndef PROFKIT_SAMPLES_H
#define PROFKIT_SAMPLES_H

#include <profkit/profile.h>

#endif
