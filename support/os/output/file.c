#include "support/os/output/file.h"

#include "support/os/guard.h"
#include "support/os/output/signals.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_LINKS = 40, MAX_TEMPORARY_NAMES = 1000, ALLOCATE_FROM = 1 << 20 };
enum { WRITE_OUT_STEP = 4 << 20 };

struct pk_output_file {
    const char *path;
    int fd;
    bool sync;
    bool is_new;      /* it is a temporary file, which will get the name */
    bool replaces;    /* an older file has that name */
    bool has_room;    /* its blocks were allocated in advance */
    uint64_t size;    /* so far */
    uint64_t started; /* the bytes before this are on their way to the disk */
    struct pk_held_signals signals;
};

pk_error *pk_file_write(int fd, struct pk_span bytes, const char *path) {
    while (bytes.size) {
        ssize_t written = write(fd, bytes.data, bytes.size);
        if (written < 0 && errno != EINTR)
            return pk_error_system(errno, "write", path);
        bytes = pk_span_from(bytes, written < 0 ? 0 : (size_t)written);
    }
    return NULL;
}

/* ext4 starts to write out a file that replaces another, so that a crash does not lose both. It
 * does not if the blocks were allocated in advance. Starting it step by step, and not at the end,
 * lets other threads work meanwhile. */
static void start_writing_out(struct pk_output_file *output, uint64_t end) {
    if (!output->replaces || end <= output->started)
        return;
#ifdef SYNC_FILE_RANGE_WRITE
    sync_file_range(output->fd, (off_t)output->started, (off_t)(end - output->started),
                    SYNC_FILE_RANGE_WRITE);
#endif
    output->started = end;
}

pk_error *pk_output_file_write(void *file, struct pk_span bytes) {
    struct pk_output_file *output = file;
    PK_TRY(pk_file_write(output->fd, bytes, output->path));
    output->size += bytes.size;
    start_writing_out(output, output->size - output->size % WRITE_OUT_STEP);
    return pk_signals_check(&output->signals, output->path);
}

/* Allocating the blocks at once saves a third of the time of writing them. It is only a hint, so a
 * failure is left for the writes to find. Not posix_fallocate, which may write the whole file. */
void pk_output_file_expect(void *file, uint64_t size) {
    struct pk_output_file *output = file;
    if (!output->is_new || size < ALLOCATE_FROM)
        return;
#if defined FALLOC_FL_KEEP_SIZE && defined SYNC_FILE_RANGE_WRITE
    output->has_room = fallocate(output->fd, FALLOC_FL_KEEP_SIZE, 0, (off_t)size) == 0;
#endif
}

static pk_error *fill_and_close(struct pk_output_file *output, pk_output_filler *fill, void *arg) {
    pk_error *error = fill(output, arg);
    if (!error && output->has_room)
        start_writing_out(output, output->size);
    if (!error && output->sync && fsync(output->fd) != 0)
        error = pk_error_system(errno, "write", output->path);
    if (close(output->fd) != 0 && !error)
        error = pk_error_system(errno, "write", output->path);
    return error;
}

static int directory_length(const char *path) {
    return (int)(pk_base_name(path) - path);
}

bool pk_follow_links(const char *path, char *destination, size_t size) {
    errno = ENAMETOOLONG;
    if ((size_t)snprintf(destination, size, "%s", path) >= size)
        return false;
    for (int links = 0; links < MAX_LINKS; links++) {
        char target[PATH_MAX];
        ssize_t length = readlink(destination, target, sizeof target);
        if (length <= 0)
            return true;
        size_t kept = target[0] == '/' ? 0 : (size_t)directory_length(destination);
        errno = ENAMETOOLONG;
        if (kept + (size_t)length >= size)
            return false;
        memcpy(destination + kept, target, (size_t)length);
        destination[kept + (size_t)length] = '\0';
    }
    errno = ELOOP;
    return false;
}

/* Not mkstemp, which ignores the umask and default ACLs. */
static int create_beside(const char *destination, mode_t mode, char *name, size_t size) {
    for (int attempt = 0; attempt < MAX_TEMPORARY_NAMES; attempt++) {
        snprintf(name, size, "%.*s" PK_OWN_FILE_PREFIX "tmp-%ld-%d", directory_length(destination),
                 destination, (long)getpid(), attempt);
        int fd = open(name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
        if (fd >= 0 || errno != EEXIST)
            return fd;
    }
    return -1;
}

void pk_copy_permissions(const char *path, int fd) {
    struct stat old;
    if (stat(path, &old) != 0)
        return;
    /* Only root can give a file away; others keep at least its group and mode. */
    if (fchown(fd, old.st_uid, old.st_gid) != 0)
        (void)!fchown(fd, (uid_t)-1, old.st_gid);
    fchmod(fd, old.st_mode & 0777);
}

static pk_error *copy_range(int from, int to, off_t start, off_t end, const char *path) {
    char buffer[1 << 16];
    if (lseek(to, start, SEEK_SET) < 0)
        return pk_error_system(errno, "write", path);
    while (start < end) {
        ssize_t got = pread(from, buffer, (size_t)PK_MIN(end - start, (off_t)sizeof buffer), start);
        if (got <= 0)
            return pk_error_system(got ? errno : EIO, "write", path);
        PK_TRY(pk_file_write(to, (struct pk_span){buffer, (size_t)got}, path));
        start += got;
    }
    return NULL;
}

/* What lies past the old end goes first, so that a full disk leaves the old content whole. */
static pk_error *overwrite(const struct pk_output_file *output, int complete) {
    const char *path = output->path;
    int fd = open(path, O_WRONLY | O_CLOEXEC);
    if (fd < 0)
        return pk_error_system(errno, "write", path);
    off_t old_size = (off_t)pk_file_status(fd).size, size = (off_t)pk_file_status(complete).size;
    pk_error *error = copy_range(complete, fd, old_size, size, path);
    if (error)
        (void)!ftruncate(fd, old_size);
    else
        error = copy_range(complete, fd, 0, PK_MIN(old_size, size), path);
    if (!error && (ftruncate(fd, size) != 0 || (output->sync && fsync(fd) != 0)))
        error = pk_error_system(errno, "write", path);
    if (close(fd) != 0 && !error)
        error = pk_error_system(errno, "write", path);
    return error;
}

static bool forbids_replacing(int cause) {
    return cause == EACCES || cause == EPERM || cause == EROFS || cause == EBUSY || cause == EXDEV;
}

static pk_error *build_elsewhere(struct pk_output_file *output, pk_output_filler *fill, void *arg) {
    const char *directory = getenv("TMPDIR");
    char name[PATH_MAX];
    snprintf(name, sizeof name, "%s/" PK_OWN_FILE_PREFIX "XXXXXX",
             directory && *directory ? directory : "/tmp");
    if ((output->fd = mkstemp(name)) < 0)
        return pk_error_system(errno, "create a temporary file for", output->path);
    unlink(name);
    pk_error *error = fill(output, arg);
    if (!error)
        error = pk_input_guard_check(output->path);
    if (!error)
        error = overwrite(output, output->fd);
    close(output->fd);
    return error;
}

static pk_error *put_in_place(const struct pk_output_file *output, bool exists,
                              const char *temporary, const char *destination) {
    if (rename(temporary, destination) == 0)
        return NULL;
    int complete = exists && forbids_replacing(errno) ? open(temporary, O_RDONLY | O_CLOEXEC) : -1;
    if (complete < 0)
        return pk_error_system(errno, "replace", output->path);
    pk_error *error = overwrite(output, complete);
    close(complete);
    unlink(temporary);
    return error;
}

static pk_error *replace(struct pk_output_file *output, bool exists, pk_output_filler *fill,
                         void *arg) {
    char destination[PATH_MAX], temporary[PATH_MAX + 64];
    if (!pk_follow_links(output->path, destination, sizeof destination) ||
        (exists && access(destination, W_OK) != 0))
        return pk_error_system(errno, "write", output->path);
    output->sync = pk_current_guard && pk_current_guard->sync_outputs;
    output->fd = create_beside(destination, exists ? 0600 : 0666, temporary, sizeof temporary);
    if (output->fd < 0 && exists && forbids_replacing(errno))
        return build_elsewhere(output, fill, arg);
    if (output->fd < 0)
        return pk_error_system(errno, "create", output->path);
    if (exists)
        pk_copy_permissions(destination, output->fd);
    output->is_new = true;
    output->replaces = exists;
    pk_error *error = fill_and_close(output, fill, arg);
    /* A writer may have read further files. */
    if (!error)
        error = pk_input_guard_check(output->path);
    if (!error)
        error = put_in_place(output, exists, temporary, destination);
    if (error)
        unlink(temporary);
    if (!error && output->sync) {
        destination[directory_length(destination)] = '\0';
        error = pk_sync_directory(*destination ? destination : ".");
    }
    return error;
}

static bool is_standard_output(const char *path) {
    return strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0;
}

pk_error *pk_output_file_make(const char *path, pk_output_filler *fill, void *arg) {
    struct pk_output_file output = {.path = path, .fd = STDOUT_FILENO};
    sigemptyset(&output.signals.held);
    if (is_standard_output(path)) {
        output.path = "<stdout>";
        return fill(&output, arg);
    }
    PK_TRY(pk_input_guard_check(path));
    struct stat old;
    bool exists = stat(path, &old) == 0;
    /* A file without links is reached through a descriptor, and has no name to replace. */
    if (exists && (!S_ISREG(old.st_mode) || old.st_nlink == 0)) {
        output.fd = open(path, O_WRONLY | O_TRUNC | O_CLOEXEC);
        if (output.fd < 0)
            return pk_error_system(errno, "write", path);
        return fill_and_close(&output, fill, arg);
    }
    pk_signals_hold(&output.signals);
    pk_error *error = replace(&output, exists, fill, arg);
    pk_signals_release(&output.signals);
    return error;
}
