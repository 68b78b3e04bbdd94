#ifndef PROFKIT_REPORT_H
#define PROFKIT_REPORT_H

#include <profkit/profile.h>

#endif
