#ifndef PROFKIT_RENAME_H
#define PROFKIT_RENAME_H

#include <profkit/profile.h>

#endif
