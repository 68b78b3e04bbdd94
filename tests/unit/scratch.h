/* A directory of its own for a test that writes files. */
#ifndef TESTS_UNIT_SCRATCH_H
#define TESTS_UNIT_SCRATCH_H

#include "tests/unit/unit.h"

#include <dirent.h>
#include <stdio.h>
#include <unistd.h>

/* Counts the files of the working directory, and can remove them. */
static inline size_t sweep_files(bool remove) {
    DIR *directory = opendir(".");
    require(directory != NULL, "cannot list the directory");
    size_t count = 0;
    for (struct dirent *entry; (entry = readdir(directory));)
        if (entry->d_type != DT_DIR && (!remove || unlink(entry->d_name) == 0))
            count++;
    closedir(directory);
    return count;
}

static inline int enter_scratch(void **state) {
    static char path[64];
    snprintf(path, sizeof path, "/tmp/profkit-test-XXXXXX");
    *state = path;
    return mkdtemp(path) ? chdir(path) : -1;
}

static inline int leave_scratch(void **state) {
    sweep_files(true);
    return chdir("/") || rmdir(*state);
}

#define SCRATCH_TEST(name) cmocka_unit_test_setup_teardown(name, enter_scratch, leave_scratch)

static inline void save_text(const char *path, const char *text) {
    FILE *file = fopen(path, "w");
    require(file && fputs(text, file) >= 0 && fclose(file) == 0, path);
}

/* Valid until the next call. */
static inline struct pk_span load_small_file(const char *path) {
    static char bytes[1 << 18];
    FILE *file = fopen(path, "rb");
    require(file != NULL, path);
    size_t size = fread(bytes, 1, sizeof bytes, file);
    fclose(file);
    return (struct pk_span){bytes, size};
}

#endif
