#include "support/os/process.h"

#include "support/text/lines.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { READ_SIZE = 64 << 10, SMALL_READ = 4 << 10, PAUSE_NS = 2000000, CANNOT_START = 127 };

/* A pipe that another thread's child inherited would stay open for as long as that child runs. */
static pthread_mutex_t starting = PTHREAD_MUTEX_INITIALIZER;

/* execvp may allocate, which the child of a threaded process must not do. */
static pk_error *find_program(const char *name, struct pk_sink *path) {
    const char *variable = getenv("PATH");
    struct pk_span folders = pk_span_of(variable ? variable : "/usr/bin:/bin");
    if (strchr(name, '/')) {
        pk_put_bytes(path, name, strlen(name) + 1);
        return pk_sink_finish(path);
    }
    while (folders.size) {
        path->used = 0;
        pk_put_span(path, pk_split(&folders, ':'));
        pk_put_char(path, '/');
        pk_put_bytes(path, name, strlen(name) + 1);
        PK_TRY(pk_sink_finish(path));
        if (access(path->data, X_OK) == 0)
            return NULL;
    }
    return pk_error_system(ENOENT, "run", name);
}

static bool open_pipe(int ends[2]) {
    return pipe(ends) == 0 && fcntl(ends[0], F_SETFD, FD_CLOEXEC) == 0 &&
           fcntl(ends[1], F_SETFD, FD_CLOEXEC) == 0;
}

static void close_end(int *end) {
    if (*end >= 0)
        close(*end);
    *end = -1;
}

struct start_failure {
    int system_errno;
    bool in_chdir;
};

/* posix_spawn cannot portably change the directory. `failures` closes when exec succeeds. */
static _Noreturn void become(const struct pk_process *process, const char *path, int errors,
                             int failures) {
    struct start_failure failure = {.in_chdir = chdir(process->directory) != 0};
    int null = failure.in_chdir ? -1 : open("/dev/null", O_RDWR);
    if (null >= 0 && dup2(errors, STDERR_FILENO) >= 0 && dup2(null, STDIN_FILENO) >= 0 &&
        dup2(null, STDOUT_FILENO) >= 0)
        execv(path, (char *const *)process->arguments);
    failure.system_errno = errno;
    _exit(write(failures, &failure, sizeof failure) < 0 ? EXIT_FAILURE : CANNOT_START);
}

/* `*child` is positive if there is one to wait for, even after an error. */
static pk_error *start(const struct pk_process *process, const char *path, pid_t *child,
                       int *errors_end) {
    int errors[2] = {-1, -1}, failures[2] = {-1, -1};
    pthread_mutex_lock(&starting);
    *child = open_pipe(errors) && open_pipe(failures) ? fork() : -1;
    if (*child == 0)
        become(process, path, errors[1], failures[1]);
    struct start_failure failure = {*child < 0 ? errno : 0};
    close_end(&errors[1]);
    close_end(&failures[1]);
    pthread_mutex_unlock(&starting);
    while (*child > 0 && read(failures[0], &failure, sizeof failure) < 0 && errno == EINTR)
        continue;
    close_end(&failures[0]);
    *errors_end = errors[0];
    if (!failure.system_errno)
        return NULL;
    return failure.in_chdir ? pk_error_system(failure.system_errno, "enter", process->directory)
                            : pk_error_system(failure.system_errno, "run", process->arguments[0]);
}

static pk_error *listen_to(const struct pk_process *process, int errors, struct pk_sink *said,
                           bool *has_enough) {
    while (!*has_enough) {
        if (!pk_sink_make_room(said, READ_SIZE))
            return pk_sink_finish(said);
        ssize_t got = read(errors, said->data + said->used, READ_SIZE);
        if (got == 0)
            break;
        if (got < 0 && errno != EINTR)
            return pk_error_system(errno, "read the output of", process->arguments[0]);
        said->used += got < 0 ? 0 : (size_t)got;
        *has_enough = process->has_said_enough(pk_sink_bytes(said), process->arg);
        /* Compilers write a few bytes at a time, and waking for each costs more than they do. */
        if (!*has_enough && got < SMALL_READ)
            nanosleep(&(struct timespec){.tv_nsec = PAUSE_NS}, NULL);
    }
    return NULL;
}

pk_error *pk_process_run(const struct pk_process *process, struct pk_sink *said,
                         struct pk_process_end *end) {
    *end = (struct pk_process_end){0};
    struct pk_sink path = {0};
    pid_t child = -1;
    int errors = -1, status = 0;
    pk_error *error = find_program(process->arguments[0], &path);
    if (!error)
        error = start(process, path.data, &child, &errors);
    pk_sink_release(&path);
    if (!error)
        error = listen_to(process, errors, said, &end->was_ended);
    if (child > 0 && (error || end->was_ended))
        kill(child, SIGKILL);
    close_end(&errors);
    while (child > 0 && waitpid(child, &status, 0) < 0 && errno == EINTR)
        continue;
    if (!end->was_ended) {
        end->exit_code = WIFEXITED(status) ? WEXITSTATUS(status) : 0;
        end->signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    }
    return error;
}
