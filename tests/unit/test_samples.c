#include "unit.h"

#include "model/names/canonical.h"
#include "support/array.h"
#include "tests/unit/scratch.h"

#include <errno.h>
#include <profkit/profkit.h>
#include <pthread.h>

static const char nested[] = "main:90:1\n 1: 1\n 2.3: 40 f:30 g:10\n 3: h:49\n  1: 20\n"
                             "  2: f:29\n   0: 29\nf:300:30\n 0: 300\n";
static const char contexts[] = "[m:1 @ f]:9:1\n 1: 5 g:5\n 1: vtables T:5\n 2: h:4\n  1: 4\n"
                               " !CFGChecksum: 7\n[m]:1:1\n !CFGChecksum: 8\n !Attributes: 2\n";

static pk_profile *parse(const char *text) {
    pk_profile *profile;
    assert_ok(pk_read_memory(text, strlen(text), NULL, &profile));
    return profile;
}

static bool equal(const pk_profile *a, const pk_profile *b) {
    bool same;
    assert_ok(pk_profile_equal(a, b, &same));
    return same;
}

UNIT_TEST(policies_cut_their_suffixes) {
    static const struct {
        const char *name, *selected, *all, *gcc, *known;
    } cases[] = {
        {"f.part.0.llvm.1", "f", "f", "f.part.0.llvm.1", "f"},
        {"f.llvm.1.part.0", "f.llvm.1", "f", "f.llvm.1", "f"},
        {"f.isra.0.cold", "f.isra.0.cold", "f", "f", "f"},
        {"f.__uniq.12.llvm.3", "f.__uniq.12", "f.__uniq.12", "f.__uniq.12.llvm.3", "f.__uniq.12"},
        {"_GLOBAL__sub_I_a.cpp", "_GLOBAL__sub_I_a.cpp", "_GLOBAL__sub_I_a", "_GLOBAL__sub_I_a.cpp",
         "_GLOBAL__sub_I_a.cpp"},
        {"a.c;f.cold.2", "a.c;f.cold.2", "a.c;f", "a.c;f", "a.c;f"},
        {"a.c:-[C d:]", "a.c:-[C d:]", "a.c:-[C d:]", "a.c:-[C d:]", "a.c:-[C d:]"},
        {".cold", ".cold", ".cold", ".cold", ".cold"},
    };
    for (size_t i = 0; i < PK_COUNT_OF(cases); i++) {
        const char *kept[] = {cases[i].name, cases[i].selected, cases[i].all, cases[i].gcc,
                              cases[i].known};
        for (enum pk_suffix_policy policy = PK_CUT_NONE; policy <= PK_CUT_KNOWN; policy++)
            require(pk_span_is(pk_canonical_name(pk_span_of(cases[i].name), policy), kept[policy]),
                    cases[i].name);
    }
}

UNIT_TEST(built_records_are_put_in_order) {
    pk_profile *built, *expected = parse("f:9:4\n 1: 0 g:2\n 2: 7\n 3: g:5\n  1: 6\n");
    uint32_t f, g, context;
    assert_ok(pk_profile_new(PK_SAMPLES, &built));
    assert_ok(pk_samples_add_name(built, (struct pk_name){"g", 1}, &g));
    assert_ok(pk_samples_add_name(built, (struct pk_name){"f", 1}, &f));
    assert_ok(pk_samples_add_context(built, PK_SAMPLE_NONE, 0, f, &context));
    struct pk_sample_cell outer[] = {{PK_SAMPLE_PLACE(2, 0), 7},
                                     {PK_SAMPLE_PLACE(1, 0), 2, g, PK_CELL_TARGET}};
    struct pk_sample_cell inner = {PK_SAMPLE_PLACE(1, 0), 3};
    struct pk_sample_node nodes[] = {
        {.total = 9, .cells = outer, .cell_count = 2},
        {PK_SAMPLE_PLACE(3, 0), 2, .cells = &inner, .cell_count = 1, .name = g, .depth = 1},
        {PK_SAMPLE_PLACE(3, 0), 3, .cells = &inner, .cell_count = 1, .name = g, .depth = 1}};
    assert_ok(pk_samples_add(built, context, 4, nodes, 3));
    assert_true(equal(built, expected));
    assert_int_equal(pk_samples_record(built, 0)->nodes[1].estimate, 6);
    nodes[2].depth = 3;
    assert_error(pk_samples_add(built, context, 4, nodes, 3), PK_ERROR_USAGE, "node 2");
    assert_ok(pk_samples_add(built, context, 1, nodes, 1));
    assert_false(equal(built, expected));
    pk_profile_free(built);
    pk_profile_free(expected);
}

static const struct encoding {
    const char *source, *format;
    unsigned llvm;
    struct pk_sample_write_options options;
} encodings[] = {
    {nested, "sample-binary"},
    {nested, "sample-ext", .options = {.md5 = true, .split = true}},
    {nested, "gcc-afdo", .options.gcc = 11},
    {nested, "gcc-afdo", .options.gcc = 16},
    {contexts, "sample-ext"},
    {contexts, "sample-ext", .options.compress = true},
    {"[m:1 @ f]:9:1\n 1: 9 g:5\n !CFGChecksum: 7\n", "sample-ext", .llvm = 13},
    {contexts, "sample-text"},
};

static struct pk_span encode(const pk_profile *profile, const struct encoding *encoding) {
    struct pk_sample_write_options packing = encoding->options;
    packing.size = sizeof packing;
    struct pk_write_options options = {.size = sizeof options,
                                       .format = encoding->format,
                                       .llvm = encoding->llvm,
                                       .samples = &packing};
    void *data;
    size_t size;
    assert_ok(pk_write_memory(profile, &options, &data, &size));
    return (struct pk_span){data, size};
}

UNIT_TEST(a_cut_file_is_truncated_or_whole) {
    for (const struct encoding *encoding = encodings; strcmp(encoding->format, "sample-text") != 0;
         encoding++) {
        pk_profile *profile = parse(encoding->source), *read;
        struct pk_span bytes = encode(profile, encoding);
        for (size_t size = 4; size <= bytes.size; size++) {
            pk_error *error = pk_read_memory(bytes.data, size, NULL, &read);
            if (error && size < bytes.size)
                assert_error(error, PK_ERROR_TRUNCATED, "expected");
            else
                require(!error && equal(profile, read), encoding->format);
            pk_profile_free(read);
        }
        free((void *)bytes.data);
        pk_profile_free(profile);
    }
}

static void assert_survives_extbinary(const pk_profile *profile) {
    pk_profile *again;
    void *data;
    size_t size;
    pk_error *error = pk_write_memory(profile, NULL, &data, &size);
    if (error) {
        bool lossy = pk_error_code_of(error) == PK_ERROR_LOSSY;
        assert_error(error, lossy ? PK_ERROR_LOSSY : PK_ERROR_IMPOSSIBLE,
                     lossy ? "attributes of inlinees" : "NUL");
        return;
    }
    assert_ok(pk_read_memory(data, size, NULL, &again));
    assert_true(equal(profile, again));
    pk_profile_free(again);
    free(data);
}

UNIT_TEST(a_damaged_file_is_refused_or_round_trips) {
    uint64_t seed = 3;
    for (size_t i = 0; i < PK_COUNT_OF(encodings); i++) {
        pk_profile *profile = parse(encodings[i].source), *read;
        struct pk_span bytes = encode(profile, &encodings[i]);
        uint8_t *damaged = pk_allocate(bytes.size, 1);
        require(damaged && bytes.size, "memory");
        for (int round = 0; round < 1500; round++) {
            memcpy(damaged, bytes.data, bytes.size);
            for (int change = 0; change <= round % 3; change++)
                damaged[next_random(&seed) % PK_MIN(bytes.size, 800)] ^=
                    (uint8_t)(1U << next_random(&seed) % 8);
            pk_error_free(pk_read_memory(damaged, bytes.size, NULL, &read));
            if (read && pk_profile_kinds(read) == PK_SAMPLES)
                assert_survives_extbinary(read);
            pk_profile_free(read);
        }
        free(damaged);
        free((void *)bytes.data);
        pk_profile_free(profile);
    }
}

static void count_diagnostic(const struct pk_diagnostic *diagnostic, void *wanted) {
    if (*(const char **)wanted && strcmp(diagnostic->id, *(const char **)wanted) == 0)
        *(const char **)wanted = NULL;
}

static bool audit_reports(struct pk_span bytes, const char *id) {
    struct pk_read_options options = {
        .size = sizeof options, .audit = true, .listener = {count_diagnostic, &id}};
    pk_profile *profile;
    assert_ok(pk_read_memory(bytes.data, bytes.size, &options, &profile));
    pk_profile_free(profile);
    return !id;
}

UNIT_TEST(an_audit_reports_what_only_a_reader_sees) {
    enum { TABLE = 18, ROW = 32, OFFSET_ROW = 3 };
    assert_true(audit_reports(pk_span_of("\xef\xbb\xbfg:1:0\n"), "text-bom"));
    assert_true(audit_reports(pk_span_of("f:1:0\nf:1:0\n"), "duplicate-key"));
    assert_false(audit_reports(pk_span_of(nested), "duplicate-key"));
    pk_profile *profile = parse(contexts);
    struct pk_span bytes = encode(profile, &(struct encoding){.format = "sample-ext"});
    assert_false(audit_reports(bytes, "bad-offset-table"));
    ((char *)bytes.data)[TABLE + ROW * OFFSET_ROW] = 9;
    assert_true(audit_reports(bytes, "bad-offset-table"));
    free((void *)bytes.data);
    pk_profile_free(profile);
}

static pk_profile *with_symbols(unsigned count) {
    pk_profile *profile = parse(nested);
    for (char name[32]; count--;) {
        snprintf(name, sizeof name, "%u_symbol_%u", count % 16, count);
        assert_ok(pk_samples_add_symbol(profile, name));
    }
    return profile;
}

UNIT_TEST(an_older_struct_sets_no_limit_on_symbols) {
    pk_profile *profile = with_symbols(3), *read;
    struct pk_span bytes = encode(profile, &(struct encoding){.format = "sample-ext"});
    struct pk_sample_read_options older = {offsetof(struct pk_sample_read_options, max_symbols),
                                           .limits_symbols = true};
    struct pk_read_options options = {sizeof options, .samples = &older};
    assert_ok(pk_read_memory(bytes.data, bytes.size, &options, &read));
    assert_true(equal(profile, read));
    free((void *)bytes.data);
    pk_profile_free(read);
    pk_profile_free(profile);
}

static unsigned threads_wanted;

/* Takes the place of the C library's. The caller then does the thread's work. */
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
int pthread_create(pthread_t *thread, const pthread_attr_t *how, void *(*start)(void *),
                   void *arg) {
    (void)thread, (void)how, (void)start, (void)arg;
    threads_wanted++;
    return EAGAIN;
}

UNIT_TEST(a_listing_of_symbols_keeps_to_its_threads) {
    pk_profile *profile = with_symbols(20000);
    assert_ok(pk_write_file(profile, "in.afdo", NULL, NULL));
    for (unsigned threads = 1; threads <= 2; threads++) {
        struct pk_read_options read = {sizeof read, .threads = threads};
        struct pk_llvm_show_options options = {sizeof options, &read, .symbols = true};
        threads_wanted = 0;
        assert_ok(pk_llvm_show("in.afdo", "listing", &options));
        assert_int_equal(threads_wanted > 0, threads > 1);
    }
    pk_profile_free(profile);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(policies_cut_their_suffixes),
        cmocka_unit_test(built_records_are_put_in_order),
        cmocka_unit_test(a_cut_file_is_truncated_or_whole),
        cmocka_unit_test(a_damaged_file_is_refused_or_round_trips),
        cmocka_unit_test(an_audit_reports_what_only_a_reader_sees),
        cmocka_unit_test(an_older_struct_sets_no_limit_on_symbols),
        SCRATCH_TEST(a_listing_of_symbols_keeps_to_its_threads),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
