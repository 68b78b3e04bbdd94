/* Writes a program's counters to standard output, as one without a file system would. */
#include <gcov.h>
#include <stdio.h>
#include <stdlib.h>

extern const struct gcov_info *const __start_gcov_units[], *const __stop_gcov_units[];

static void put(const void *bytes, unsigned size, void *arg) { fwrite(bytes, 1, size, arg); }
static void put_path(const char *path, void *arg) { __gcov_filename_to_gcfn(path, put, arg); }
static void *allocate(unsigned size, void *arg) { return arg ? malloc(size) : NULL; }

__attribute__((destructor)) static void dump(void) {
    for (const struct gcov_info *const *unit = __start_gcov_units; unit < __stop_gcov_units; unit++)
        __gcov_info_to_gcda(*unit, put_path, put, allocate, stdout);
}
