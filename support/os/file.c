#include "support/os/file.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#ifdef __APPLE__
#define st_mtim st_mtimespec
#endif

static struct pk_file_status status_of(const struct stat *status) {
    enum pk_file_type type = S_ISREG(status->st_mode)   ? PK_REGULAR_FILE
                             : S_ISDIR(status->st_mode) ? PK_DIRECTORY
                                                        : PK_SPECIAL_FILE;
    struct pk_file_status file = {type, (uint64_t)status->st_dev, status->st_ino};
    if (type == PK_REGULAR_FILE) {
        file.size = (uint64_t)status->st_size;
        file.modified_ns =
            (uint64_t)status->st_mtim.tv_sec * 1000000000 + (uint64_t)status->st_mtim.tv_nsec;
    }
    return file;
}

struct pk_file_status pk_path_status(const char *path) {
    struct stat status;
    return path && stat(path, &status) == 0 ? status_of(&status) : (struct pk_file_status){0};
}

struct pk_file_status pk_file_status(int fd) {
    struct stat status;
    return fstat(fd, &status) == 0 ? status_of(&status) : (struct pk_file_status){0};
}

uint32_t pk_file_set_find(const struct pk_file_set *set, struct pk_file_status file) {
    PK_EACH_CANDIDATE (id, &set->index, pk_mix(file.device, file.inode))
        if (pk_same_file(set->files.items[id], file))
            return id;
    return PK_NONE;
}

pk_error *pk_file_set_add(struct pk_file_set *set, struct pk_file_status file) {
    PK_TRY_ALLOC(
        !file.type || pk_file_set_has(set, file) ||
        (PK_ARRAY_PUSH(&set->files, file) &&
         pk_index_add(&set->index, pk_mix(file.device, file.inode), set->files.count - 1)));
    return NULL;
}

void pk_file_set_release(struct pk_file_set *set) {
    PK_ARRAY_FREE(&set->files);
    pk_index_release(&set->index);
}

char *pk_path_join(struct pk_arena *arena, const char *directory, const char *name) {
    char *path = pk_arena_allocate(arena, strlen(directory) + strlen(name) + 2, 1);
    char *end = path ? stpcpy(path, directory) : NULL;
    if (end)
        stpcpy(stpcpy(end, end > path && end[-1] == '/' ? "" : "/"), name);
    return path;
}

pk_error *pk_file_open(const char *path, int *fd) {
    *fd = strcmp(path, "-") == 0 ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                 : open(path, O_RDONLY | O_CLOEXEC);
    return *fd < 0 ? pk_error_system(errno, "open", NULL) : NULL;
}

pk_error *pk_file_read(int fd, char *buffer, size_t size, size_t *got) {
    ssize_t count;
    while ((count = read(fd, buffer, size)) < 0)
        if (errno != EINTR)
            return pk_error_system(errno, "read", NULL);
    *got = (size_t)count;
    return NULL;
}

void pk_file_close(int fd) {
    close(fd);
}

pk_error *pk_sync_directory(const char *path) {
    int fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    int fault = fd >= 0 && fsync(fd) == 0 ? 0 : errno;
    if (fd >= 0)
        close(fd);
    /* Some file systems cannot sync a directory, and a drop box cannot be opened. */
    return !fault || fault == EINVAL || fault == EACCES || fault == ENOENT
               ? NULL
               : pk_error_system(fault, "sync", path);
}
