/* Living beside other processes: programs that write their profiles, and other merges. */
#ifndef PK_SUPPORT_OS_LOCK_H
#define PK_SUPPORT_OS_LOCK_H

#include "support/os/file.h"

/* The runtimes of clang and GCC lock a file while they rewrite it. This waits for such a writer,
 * and keeps the next one waiting until `fd` is closed. */
void pk_wait_for_writer(int fd, const char *path);

/* Reads a whole file that nobody has locked or lately written, and gives its status. That is much
 * cheaper than taking the lock. It is tried only if `*status`, that of the previous input, would
 * have qualified too. After false, the caller takes the lock and reads. */
bool pk_read_if_at_rest(int fd, char *buffer, size_t capacity, struct pk_file_status *status);

enum pk_writers {
    PK_NO_WRITER,
    PK_HAS_WRITER,
    PK_NO_LOCKING_WRITER, /* the system does not say whether one has it open without a lock */
};

/* Takes the same lock without waiting, and looks for a process that has the file open for writing
 * or mapped. `fd` is open for reading only. */
enum pk_writers pk_find_writers(int fd);

/* Gives a writer that has opened a file, but not yet locked it, a second to show itself. */
void pk_wait_for_late_writers(void);

/* A lock that ends with its process. Starts zeroed. */
struct pk_lock {
    bool held;
    int fd;
    const char *lock_file; /* removed on release; may be NULL */
};

/* Waits for the lock on the regular file at `path`, even if the holder replaces that file. Readers
 * do not wait for this lock. */
pk_error *pk_lock_existing(struct pk_lock *lock, const char *path);
/* The same with a file that exists only while the lock is held. `path` is borrowed. */
pk_error *pk_lock_with_file(struct pk_lock *lock, const char *path);
void pk_unlock(struct pk_lock *lock);

#endif
