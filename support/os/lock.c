#include "support/os/lock.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <time.h>
#include <unistd.h>

/* The older kind of lock belongs to the process, and ends when it closes any descriptor of the
 * file. The locks of POSIX 2024 belong to the open file. */
#ifdef F_OFD_SETLKW
enum { TEST_LOCK = F_OFD_GETLK, TRY_LOCK = F_OFD_SETLK, AWAIT_LOCK = F_OFD_SETLKW };
#else
enum { TEST_LOCK = F_GETLK, TRY_LOCK = F_SETLK, AWAIT_LOCK = F_SETLKW };
#endif

/* A runtime locks the whole file. Readers and merges lock one byte each, so that both meet the
 * runtime's lock and never each other's. */
enum { READERS_BYTE, MERGES_BYTE };

static bool lock_byte(int fd, int command, short type, off_t byte) {
    struct flock range = {.l_type = type, .l_whence = SEEK_SET, .l_start = byte, .l_len = 1};
    while (fcntl(fd, command, &range) != 0)
        if (errno != EINTR)
            return false;
    return true;
}

/* Where the file system has no locks, no writer has one. */
static bool is_locked_by_writer(int fd) {
    return !lock_byte(fd, TRY_LOCK, F_RDLCK, READERS_BYTE) && (errno == EAGAIN || errno == EACCES);
}

/* A scanned directory may also hold the lock file of a server, which is never unlocked. So this
 * waits only if the file's name or its magic number, in either byte order, is a runtime's. */
void pk_wait_for_writer(int fd, const char *path) {
    static const char *const marks[] = {"prof", "forp", "gcda", "adcg"};
    char magic[9] = {0};
    if (!is_locked_by_writer(fd) || pread(fd, magic, sizeof magic - 1, 0) < 0)
        return;
    for (size_t i = 0; i < PK_COUNT_OF(marks); i++)
        if (strstr(magic, marks[i]) || strstr(pk_base_name(path), marks[i]))
            lock_byte(fd, AWAIT_LOCK, F_RDLCK, READERS_BYTE);
}

/* Some file systems round the time of a change down by as much as two seconds. */
static bool changed_long_before(struct pk_file_status file, time_t moment) {
    return file.type == PK_REGULAR_FILE && (time_t)(file.modified_ns / 1000000000) < moment - 2;
}

/* No writer had the lock before the read, and the time of the last change shows that none has
 * written since. So the bytes are whole. */
bool pk_read_if_at_rest(int fd, char *buffer, size_t capacity, struct pk_file_status *status) {
    time_t start = time(NULL);
    struct flock range = {.l_type = F_RDLCK, .l_start = READERS_BYTE, .l_len = 1};
    if (!changed_long_before(*status, start) || status->size > capacity ||
        fcntl(fd, TEST_LOCK, &range) != 0 || range.l_type != F_UNLCK)
        return false;
    ssize_t got = pread(fd, buffer, capacity, 0);
    *status = pk_file_status(fd);
    return got > 0 && (uint64_t)got == status->size && changed_long_before(*status, start);
}

enum pk_writers pk_find_writers(int fd) {
    if (is_locked_by_writer(fd))
        return PK_HAS_WRITER;
#if defined(F_SETLEASE) && defined(F_SETSIG)
    /* Linux grants a read lease only on a file that nobody can write through. A writer that arrives
     * meanwhile raises a signal, so one is chosen that is ignored by default. */
    if (fcntl(fd, F_SETSIG, SIGURG) == 0 && fcntl(fd, F_SETLEASE, F_RDLCK) == 0) {
        fcntl(fd, F_SETLEASE, F_UNLCK);
        return PK_NO_WRITER;
    }
    if (errno == EAGAIN)
        return PK_HAS_WRITER;
#endif
    return PK_NO_LOCKING_WRITER;
}

void pk_wait_for_late_writers(void) {
    for (struct timespec left = {.tv_sec = 1}; nanosleep(&left, &left) != 0 && errno == EINTR;)
        continue;
}

static pk_error *acquire(struct pk_lock *lock, const char *path, int flags) {
    for (;;) {
        int fd = open(path, O_WRONLY | O_CLOEXEC | flags, 0666);
        bool locked = fd >= 0 && lock_byte(fd, AWAIT_LOCK, F_WRLCK, MERGES_BYTE);
        /* The last holder may have replaced or removed the file. */
        if (locked && pk_same_file(pk_file_status(fd), pk_path_status(path))) {
            *lock = (struct pk_lock){true, fd, flags & O_CREAT ? path : NULL};
            return NULL;
        }
        pk_error *error = locked ? NULL : pk_error_system(errno, "lock", path);
        if (fd >= 0)
            close(fd);
        PK_TRY(error);
    }
}

pk_error *pk_lock_existing(struct pk_lock *lock, const char *path) {
    return acquire(lock, path, 0);
}

pk_error *pk_lock_with_file(struct pk_lock *lock, const char *path) {
    return acquire(lock, path, O_CREAT | O_NOFOLLOW);
}

void pk_unlock(struct pk_lock *lock) {
    if (lock->lock_file)
        unlink(lock->lock_file);
    if (lock->held)
        close(lock->fd);
    *lock = (struct pk_lock){0};
}
