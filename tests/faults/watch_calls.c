/* For LD_PRELOAD. It sees each call that changes what is on disk or starts a thread. With
 * PROFKIT_KILL_AT=N it kills the process just before the Nth, and with PROFKIT_CALL_LOG=FILE it
 * writes their names there. */
#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static void watch(const char *call, const char *path) {
    static atomic_long calls;
    const char *last = getenv("PROFKIT_KILL_AT"), *log_path = getenv("PROFKIT_CALL_LOG");
    if (last && ++calls == strtol(last, NULL, 10))
        kill(getpid(), SIGKILL);
    FILE *log = log_path ? fopen(log_path, "a") : NULL;
    if (log) {
        const char *slash = strrchr(path, '/');
        fprintf(log, "%s %s\n", call, slash ? slash + 1 : path);
        fclose(log);
    }
}

static const char *type_of(int fd) {
    struct stat status;
    return fstat(fd, &status) == 0 && S_ISDIR(status.st_mode) ? "directory" : "file";
}

#define WATCH(name, parameters, arguments, subject)                                                \
    __attribute__((visibility("default"))) int name parameters {                                   \
        __typeof__(name) *real;                                                                    \
        *(void **)&real = dlsym(RTLD_NEXT, #name);                                                 \
        watch(#name, subject);                                                                     \
        return real arguments;                                                                     \
    }

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's names are reserved
WATCH(fsync, (int fd), (fd), type_of(fd))
WATCH(mkdir, (const char *path, mode_t mode), (path, mode), path)
WATCH(remove, (const char *path), (path), path)
WATCH(unlink, (const char *path), (path), path)
WATCH(rename, (const char *from, const char *to), (from, to), to)
WATCH(renameat2, (int at, const char *from, int to_at, const char *to, unsigned flags),
      (at, from, to_at, to, flags), to)
WATCH(pthread_create,
      (pthread_t * thread, const pthread_attr_t *how, void *(*start)(void *), void *arg),
      (thread, how, start, arg), "")
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
