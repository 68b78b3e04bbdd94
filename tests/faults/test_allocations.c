/* Each allocation of a merge, conversion and write fails in turn. The job then gives the right
 * output, or says that memory ran out and leaves the old one. Sanitized builds find the leaks. */
#include "tests/unit/scratch.h"

#include <errno.h>
#include <profkit/profkit.h>

static long countdown = -1; /* allocations to grant before refusing one; below 0, grant all */

static bool refuses(void) {
    if (countdown < 0 || countdown-- > 0)
        return false;
    errno = ENOMEM;
    return true;
}

#define WRAP(type, name, failure, parameters, ...)                                                 \
    type __real_##name parameters;                                                                 \
    type __wrap_##name parameters;                                                                 \
    type __wrap_##name parameters {                                                                \
        return refuses() ? (failure) : __real_##name(__VA_ARGS__);                                 \
    }

WRAP(void *, malloc, NULL, (size_t size), size)
WRAP(void *, calloc, NULL, (size_t count, size_t size), count, size)
WRAP(void *, realloc, NULL, (void *block, size_t size), block, size)
WRAP(char *, strdup, NULL, (const char *text), text)
WRAP(int, vasprintf, -1, (char **text, const char *format, va_list list), text, format, list)

#define AT(path) PK_CORPUS "/" path

struct job {
    const char *input; /* merged with itself */
    const char *output, *format;
    unsigned llvm;
    const char *binary, *module, *graph;
    const char *onto; /* `graph` is then what it is rebased from */
    struct pk_rename_options rename;
    struct pk_sample_convert_options samples;
    struct pk_sample_write_options packing;
};

static const struct job jobs[] = {
    {AT("instr/clang22-ir.profraw"), "out.profdata", .llvm = 16},
    {AT("instr/clang22-vtables.profraw"), "out.profraw.zst"},
    {AT("instr/clang22-temporal.profdata"), "out.proftext"},
    {AT("instr/clang22-temporal.proftext"), "out.profdata", .rename.suffixes = PK_CUT_ALL},
    {AT("instr/clang22-mcdc.profraw"), "out.json"},
    {AT("companions/plain.profraw.zst"), "out.yaml"},
    {AT("doc/v1-counters.yaml"), "out.profdata"},
    {AT("doc/v1-samples.yaml"), "out.afdo", .packing = {.compress = true}},
    {AT("doc/v1-blocks.yaml"), "out.yaml"},
    {AT("sample/contexts.proftext"), "out.afdo", .samples.layout = PK_LAYOUT_NESTED,
     .packing.md5 = true},
    {AT("sample/contexts-ext.afdo"), "out.txt", .samples = {.merge_cold = true, .size_limit = 200}},
    {AT("sample/nested-zlib-flags.afdo"), "out.gcov", .samples.layout = PK_LAYOUT_FLAT},
    {AT("sample/nested-gcc16.afdo"), "out", "sample-binary",
     .rename.remap_file = AT("companions/remapping.txt")},
    {AT("heap/llvm19-v1.profdata"), "out.memprofyaml"},
    {AT("heap/everything.memprofyaml"), "out.profdata"},
    {AT("block/gcc12.gcda"), "out.csv"},
    {AT("block/loop-optimal.llvmprof"), "llvmprof.out", .module = AT("block/loop.ll")},
    {AT("block/demo22.proftext"), "out.csv", .graph = AT("block/demo22.cfg.txt")},
    {AT("graph/old.proftext"), "out.profdata", .graph = AT("graph/v1-old.graph"),
     .onto = AT("graph/new.ll")},
#if PK_HAVE_ELF
    {AT("block/demo17.csv"), "out.yaml", .binary = AT("block/map17-v2.o")},
    {AT("block/map22-v5-full.o"), "out", "propeller"},
    {AT("companions/dwarf.profraw"), "out.profdata", .binary = AT("companions/dwarf.so")},
    {AT("companions/sections.profraw"), "out.profdata", .binary = AT("companions/sections.so")},
#endif
};

static pk_error *merge(const struct job *job, pk_profile **sum) {
    const struct pk_block_read_options blocks = {sizeof blocks, .module = job->module};
    const struct pk_read_options read = {sizeof read, .binary = job->binary, .blocks = &blocks};
    /* Running out of memory must not pass for a damaged input that can be skipped. */
    const struct pk_merge_options options = {sizeof options, &read, PK_SKIP_DAMAGED, .threads = 1};
    pk_merger *merger = NULL;
    pk_error *error = pk_merger_new(&options, &merger);
    for (uint64_t i = 0; !error && i < 3; i++)
        error = pk_merger_add_file(merger, job->input, 1 + i / 2);
    if (!error)
        error = pk_merger_finish(merger, sum);
    pk_merger_free(merger);
    return error;
}

static pk_error *rebase(const struct job *job, pk_profile **profile) {
    const struct pk_rebase_options options = {sizeof options, job->graph, job->onto};
    pk_rebased *rebased;
    pk_error *error = pk_rebase(*profile, &options, &rebased);
    pk_profile_free(*profile);
    *profile = NULL;
    if (!error)
        error = pk_profile_copy(pk_rebased_profile(rebased), profile);
    pk_rebased_free(rebased);
    return error;
}

static pk_error *perform(const struct job *job) {
    struct job sized = *job;
    sized.rename.size = sizeof sized.rename;
    sized.samples.size = sizeof sized.samples;
    sized.packing.size = sizeof sized.packing;
    struct pk_write_options target = {sizeof target, job->format,   job->llvm,
                                      .threads = 1,  .lossy = true, .samples = &sized.packing};
    const struct pk_block_convert_options blocks = {
        sizeof blocks, {&job->graph, job->graph && !job->onto}, job->module};
    const struct pk_convert_options options = {sizeof options, &sized.rename, &sized.samples,
                                               .blocks = &blocks, .target = &target};
    pk_profile *sum = NULL;
    pk_error *error = merge(job, &sum);
    if (!error && job->onto)
        error = rebase(job, &sum);
    if (!error)
        error = pk_output_format(sum, job->output, &target, &target.format);
    if (!error)
        error = pk_convert(sum, &options);
    if (!error)
        error = pk_write_file(sum, job->output, &target, NULL);
    pk_profile_free(sum);
    return error;
}

static uint64_t digest_of(const char *path) {
    struct pk_span bytes = load_small_file(path);
    return pk_guid(bytes.data, bytes.size);
}

/* Gives the number of failures that were mishandled. */
static size_t fail_each_allocation(const struct job *job) {
    assert_ok(perform(job));
    uint64_t right = digest_of(job->output);
    size_t wrong = 0;
    for (long number = 0;; number++) {
        save_text(job->output, "old");
        countdown = number;
        pk_error *error = perform(job);
        bool refused = countdown < 0;
        countdown = -1;
        if (error ? pk_error_code_of(error) != PK_ERROR_NO_MEMORY ||
                        !pk_span_is(load_small_file(job->output), "old")
                  : digest_of(job->output) != right) {
            print_error("%s, allocation %ld: %s\n", job->input, number,
                        error ? pk_error_message(error) : "wrong output");
            wrong++;
        }
        pk_error_free(error);
        assert_int_equal(sweep_files(true), 1);
        if (!refused) {
            assert_true(number > 10);
            return wrong;
        }
    }
}

UNIT_TEST(every_allocation_may_fail) {
    size_t wrong = 0;
    for (size_t i = 0; i < PK_COUNT_OF(jobs); i++)
        wrong += fail_each_allocation(&jobs[i]);
    assert_int_equal(wrong, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {SCRATCH_TEST(every_allocation_may_fail)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
