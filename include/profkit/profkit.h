/* profkit: reading, merging, converting and validating compiler profiles. Start at base.h. */
#ifndef PROFKIT_PROFKIT_H
#define PROFKIT_PROFKIT_H

#include <profkit/blocks.h>
#include <profkit/convert.h>
#include <profkit/counters.h>
#include <profkit/coverage.h>
#include <profkit/edit.h>
#include <profkit/gcov.h>
#include <profkit/heap.h>
#include <profkit/llvm.h>
#include <profkit/merge.h>
#include <profkit/rebase.h>
#include <profkit/rename.h>
#include <profkit/report.h>
#include <profkit/runs.h>
#include <profkit/samples.h>
#include <profkit/text.h>
#include <profkit/validate.h>

#endif
