/* Fork and join. Threads exist only during a call, and a call made from inside another runs on the
 * calling thread. Everywhere, 0 threads means one for each usable core. */
#ifndef PK_SUPPORT_OS_PARALLEL_H
#define PK_SUPPORT_OS_PARALLEL_H

#include "support/error.h"

enum { PK_MAX_THREADS = 64 };

unsigned pk_thread_count(unsigned threads);

typedef pk_error *pk_task(void *arg, size_t index);
/* Runs tasks 0 to count-1, started in that order, and gives the error of the first that failed. */
pk_error *pk_parallel_tasks(unsigned threads, size_t count, pk_task *task, void *arg);

typedef void pk_range_task(void *arg, size_t begin, size_t end);
/* Covers [0, count) with ranges of `grain` items; fewer than two ranges start no thread. */
void pk_parallel_ranges(unsigned threads, size_t count, size_t grain, pk_range_task *task,
                        void *arg);

#endif
