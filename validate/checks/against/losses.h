/* Reporting the functions whose counts a build will not use, each with its cause. */
#ifndef PK_VALIDATE_CHECKS_AGAINST_LOSSES_H
#define PK_VALIDATE_CHECKS_AGAINST_LOSSES_H

#include "validate/build/matching.h"

void pk_report_losses(const struct pk_matching *matching, const struct pk_build_fit *fit);

#endif
