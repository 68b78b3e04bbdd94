#include "support/os/parallel.h"

#include "support/os/guard.h"

#include <pthread.h>
#include <sched.h>
#include <unistd.h>

static _Thread_local bool inside_task;
static _Atomic unsigned thread_limit = PK_MAX_THREADS;

void pk_limit_threads(unsigned threads) {
    thread_limit = threads ? PK_MIN(threads, PK_MAX_THREADS) : PK_MAX_THREADS;
}

static unsigned usable_cores(void) {
#ifdef CPU_COUNT
    cpu_set_t cores;
    if (sched_getaffinity(0, sizeof cores, &cores) == 0)
        return (unsigned)CPU_COUNT(&cores);
#endif
    long online = sysconf(_SC_NPROCESSORS_ONLN);
    return online > 0 ? (unsigned)online : 1;
}

unsigned pk_thread_count(unsigned threads) {
    if (inside_task)
        return 1;
    unsigned wanted = threads ? threads : usable_cores();
    unsigned limit = thread_limit;
    return PK_MIN(wanted, limit);
}

struct task_pool {
    pthread_mutex_t lock;
    size_t next;
    size_t end; /* lowered to the index of a failed task */
    pk_error *error;
    pk_task *task;
    void *arg;
    pk_input_guard *guard;
#ifdef __GLIBC__
    cpu_set_t cores; /* the caller's */
#endif
};

static void *work(void *arg) {
    struct task_pool *pool = arg;
    pthread_mutex_lock(&pool->lock);
    while (pool->next < pool->end) {
        size_t index = pool->next++;
        pthread_mutex_unlock(&pool->lock);
        pk_error *error = pool->task(pool->arg, index);
        pthread_mutex_lock(&pool->lock);
        if (error && index < pool->end) {
            pk_error_free(pool->error);
            pool->error = error;
            pool->end = index;
        } else {
            pk_error_free(error);
        }
    }
    pthread_mutex_unlock(&pool->lock);
    return NULL;
}

static void *work_as_member(void *pool) {
    inside_task = true;
    pk_current_guard = ((const struct task_pool *)pool)->guard;
    work(pool);
    inside_task = false;
    return NULL;
}

#ifdef __GLIBC__

/* It takes back every core first, since a program that a task runs inherits the thread's cores. */
static void *work_on_any_core(void *pool) {
    sched_setaffinity(0, sizeof(cpu_set_t), &((const struct task_pool *)pool)->cores);
    return work_as_member(pool);
}

/* Linux often queues a new thread behind its creator while another core idles, for longer than
 * most jobs here last. So a thread starts on one of the other cores, and is then free to move. */
static bool start_elsewhere(pthread_t *thread, struct task_pool *pool, bool is_first) {
    int here = sched_getcpu();
    pthread_attr_t attributes;
    if (here < 0 || (is_first && sched_getaffinity(0, sizeof pool->cores, &pool->cores) != 0) ||
        pthread_attr_init(&attributes) != 0)
        return false;
    cpu_set_t others = pool->cores;
    CPU_CLR((size_t)here, &others);
    bool started = CPU_COUNT(&others) &&
                   pthread_attr_setaffinity_np(&attributes, sizeof others, &others) == 0 &&
                   pthread_create(thread, &attributes, work_on_any_core, pool) == 0;
    pthread_attr_destroy(&attributes);
    return started;
}

#else

/* Other C libraries cannot give a thread its cores before it starts. */
static bool start_elsewhere(pthread_t *thread, struct task_pool *pool, bool is_first) {
    (void)thread;
    (void)pool;
    (void)is_first;
    return false;
}

#endif

pk_error *pk_parallel_tasks(unsigned threads, size_t count, pk_task *task, void *arg) {
    struct task_pool pool = {PTHREAD_MUTEX_INITIALIZER, .end = count, .task = task, .arg = arg,
                             .guard = pk_current_guard};
    size_t members = count < 2 ? 1 : pk_thread_count(threads);
    members = PK_MIN(members, count);
    pthread_t others[PK_MAX_THREADS];
    size_t started = 0;
    /* If a thread cannot be started, the other threads do its work. */
    while (started + 1 < members &&
           (start_elsewhere(&others[started], &pool, !started) ||
            pthread_create(&others[started], NULL, work_as_member, &pool) == 0))
        started++;
    if (started)
        work_as_member(&pool);
    else
        work(&pool);
    while (started)
        pthread_join(others[--started], NULL);
    pthread_mutex_destroy(&pool.lock);
    return pool.error;
}

struct ranges {
    size_t count;
    size_t grain;
    pk_range_task *task;
    void *arg;
};

static pk_error *run_range(void *arg, size_t index) {
    const struct ranges *ranges = arg;
    size_t begin = index * ranges->grain;
    ranges->task(ranges->arg, begin, PK_MIN(begin + ranges->grain, ranges->count));
    return NULL;
}

void pk_parallel_ranges(unsigned threads, size_t count, size_t grain, pk_range_task *task,
                        void *arg) {
    struct ranges ranges = {count, grain, task, arg};
    pk_parallel_tasks(threads, (count + grain - 1) / grain, run_range, &ranges);
}
