/* Every report has the same bytes in memory as in a file. */
#include "support/io/source.h"
#include "tests/unit/scratch.h"

#include <profkit/profkit.h>

#define AT(path) PK_CORPUS "/" path

static char *text;
static size_t size;

static void assert_same(pk_error *to_file, pk_error *to_memory) {
    assert_ok(to_file);
    assert_ok(to_memory);
    struct pk_source file = {0};
    assert_ok(pk_source_open(&file, "report"));
    assert_true(size > 10);
    assert_int_equal(size, file.bytes.size);
    assert_memory_equal(text, file.bytes.data, size);
    assert_int_equal(text[size], 0);
    pk_source_release(&file);
    free(text);
}

UNIT_TEST(reports_of_profiles) {
    pk_profile *a, *b;
    pk_validation *validation;
    assert_ok(pk_read_file(AT("instr/clang22-ir.profraw"), NULL, &a));
    assert_ok(pk_read_file(AT("instr/clang22-ir-long.profraw"), NULL, &b));
    assert_ok(pk_validate(a, NULL, &validation));
    for (unsigned format = 0; format < 3; format++) {
        struct pk_show_options show = {sizeof show, (enum pk_show_format)format};
        struct pk_diff_options diff = {sizeof diff, (enum pk_show_format)format};
        struct pk_findings_options findings = {sizeof findings, (enum pk_findings_format)format};
        assert_same(pk_show(a, "report", &show), pk_show_memory(a, &show, &text, &size));
        assert_same(pk_diff(a, b, "report", &diff, NULL),
                    pk_diff_memory(a, b, &diff, NULL, &text, &size));
        assert_same(pk_validation_write(validation, "report", &findings),
                    pk_validation_write_memory(validation, &findings, &text, &size));
    }
    assert_same(pk_write_html(validation, "report", NULL),
                pk_write_html_memory(validation, NULL, &text, &size));
    pk_validation_free(validation);
    pk_profile_free(a);
    pk_profile_free(b);
}

UNIT_TEST(listings_of_files) {
    const char *a = AT("instr/clang22-ir.profraw"), *b = AT("instr/clang22-ir-long.profraw");
    assert_same(pk_llvm_show(a, "report", NULL), pk_llvm_show_memory(a, NULL, &text, &size));
    assert_same(pk_llvm_overlap(a, b, "report", NULL),
                pk_llvm_overlap_memory(a, b, NULL, &text, &size));
}

UNIT_TEST(a_failure_leaves_no_text) {
    static char stale;
    text = &stale;
    assert_error(pk_llvm_show_program_memory("missing", NULL, &text, NULL), PK_ERROR_SYSTEM,
                 "missing");
    assert_null(text);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reports_of_profiles),
        cmocka_unit_test(listings_of_files),
        cmocka_unit_test(a_failure_leaves_no_text),
    };
    return cmocka_run_group_tests(tests, enter_scratch, leave_scratch);
}
