/* Every binary file of the corpus, cut at every offset. */
#include "tests/unit/unit.h"

#include "support/io/endian.h"

#include <glob.h>
#include <profkit/profkit.h>
#include <stdio.h>

enum { LARGEST_FILE = 16 << 10 };

/* An llvmprof.out is a run of packets with no total, so it may end after any of them. */
static bool ends_a_packet(const char *bytes, size_t cut) {
    enum { COMMAND_LINE = 1 };
    size_t end = 0;
    while (end < cut) {
        size_t count = pk_load_u32(bytes + end + 4, PK_LITTLE_ENDIAN);
        bool is_text = pk_load_u32(bytes + end, PK_LITTLE_ENDIAN) == COMMAND_LINE;
        end += 8 + 4 * (is_text ? (count + 3) / 4 : count);
    }
    return end == cut;
}

static bool names_both_sizes(pk_error *error, size_t cut) {
    const char *expected = strstr(pk_error_message(error), "expected at least ");
    const char *actual = strstr(pk_error_message(error), "the file has ");
    return pk_error_code_of(error) == PK_ERROR_TRUNCATED && expected && actual &&
           strtoull(expected + strlen("expected at least "), NULL, 10) > cut &&
           strtoull(actual + strlen("the file has "), NULL, 10) == cut;
}

/* Cut just before its values, a raw profile is byte for byte one that continuous mode writes. */
static void count_missing_values(const struct pk_diagnostic *diagnostic, void *count) {
    *(size_t *)count += strcmp(diagnostic->id, "value-data-missing") == 0;
}

static bool cut_is_handled(const char *bytes, size_t cut, const pk_profile *whole,
                           const struct pk_read_options *options) {
    char *copy = malloc(cut);
    require(copy != NULL, "out of memory");
    pk_profile *part;
    const size_t *warnings = options->listener.arg, earlier = *warnings;
    pk_error *error = pk_read_memory(memcpy(copy, bytes, cut), cut, options, &part);
    bool handled = false;
    if (error)
        handled = names_both_sizes(error, cut) ||
                  strstr(pk_error_message(error), "truncated after a function");
    else if (pk_gcov_object(part, 0) && !pk_gcov_object(part, 0)->trailer_size)
        /* Without the summary that clang puts last, the file is one that the kernel writes. */
        handled =
            pk_gcov_object(part, 0)->function_count == pk_gcov_object(whole, 0)->function_count;
    else if (strcmp(pk_profile_format(part), "llvmprof") == 0)
        handled = ends_a_packet(bytes, cut);
    else if (*warnings > earlier)
        handled = !earlier;
    else
        assert_ok(pk_profile_equal(part, whole, &handled));
    if (!handled)
        print_error("cut at %zu: %s\n", cut, error ? pk_error_message(error) : "accepted");
    pk_error_free(error);
    pk_profile_free(part);
    free(copy);
    return handled;
}

/* Gives the number of cuts that were mishandled. */
static size_t cut_everywhere(const char *path, size_t *cuts) {
    static char bytes[LARGEST_FILE];
    FILE *file = fopen(path, "rb");
    require(file != NULL, path);
    size_t size = fread(bytes, 1, sizeof bytes, file), wrong = 0, warnings = 0;
    fclose(file);
    char gcno[4096];
    snprintf(gcno, sizeof gcno, "%.*sno", (int)(strlen(path) - strlen("da")), path);
    const struct pk_block_read_options blocks = {sizeof blocks, .gcno = gcno};
    const struct pk_read_options options = {sizeof options, .threads = 1,
                                            .blocks = strstr(path, ".gcda") ? &blocks : NULL,
                                            .listener = {count_missing_values, &warnings}};
    pk_profile *whole = NULL;
    if (size < sizeof bytes && memchr(bytes, 0, size))
        pk_error_free(pk_read_memory(bytes, size, &options, &whole));
    for (size_t cut = 1; whole && cut < size; cut++, ++*cuts) {
        /* Raw profiles may be joined, and those before a magic number are complete. */
        if (strstr(path, ".profraw") && cut + 8 < size && memcmp(bytes, bytes + cut, 8) == 0)
            warnings = 0;
        else
            wrong += !cut_is_handled(bytes, cut, whole, &options);
    }
    if (wrong)
        print_error("...of %s\n", path);
    pk_profile_free(whole);
    return wrong;
}

UNIT_TEST(a_cut_file_is_truncated_or_complete) {
    glob_t files;
    assert_int_equal(glob(PK_CORPUS "/*/*.*", 0, NULL, &files), 0);
    size_t cuts = 0, wrong = 0;
    for (size_t i = 0; i < files.gl_pathc; i++)
        wrong += cut_everywhere(files.gl_pathv[i], &cuts);
    globfree(&files);
    print_message("%zu cuts\n", cuts);
    assert_true(cuts > 50000);
    assert_int_equal(wrong, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_cut_file_is_truncated_or_complete)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
