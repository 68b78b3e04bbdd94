/* The table of targets: each reader in the format table, then the inputs that have no row there. */
#include "tests/fuzz/fuzz.h"

#include "formats/block/gcov.h"
#include "formats/instr/program_records.h"

#include <profkit/profkit.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* A path for inputs that are taken only from files. The file has no name, so a crash leaves none.
 */
static const char *as_file(unsigned slot, struct pk_span bytes) {
    static FILE *files[2];
    static char paths[2][32];
    if (!files[slot] && !(files[slot] = tmpfile()))
        fuzz_fail("cannot create a temporary file");
    int fd = fileno(files[slot]);
    if (pwrite(fd, bytes.data, bytes.size, 0) != (ssize_t)bytes.size ||
        ftruncate(fd, (off_t)bytes.size) != 0)
        fuzz_fail("cannot write a temporary file");
    snprintf(paths[slot], sizeof paths[slot], "/dev/fd/%d", fd);
    return paths[slot];
}

static void receive(const struct pk_diagnostic *diagnostic, void *arg) {
    (void)arg;
    if (!*diagnostic->id || !*diagnostic->message)
        fuzz_fail("a diagnostic is empty");
}

/* NULL if the bytes are refused. */
static pk_profile *try_reading(struct pk_span bytes, struct pk_read_options options) {
    options.size = sizeof options;
    options.threads = 1;
    options.listener.receive = receive;
    pk_profile *profile;
    return fuzz_succeeded(pk_read_memory(bytes.data, bytes.size, &options, &profile)) ? profile
                                                                                      : NULL;
}

static void read_and_check(const struct fuzz_input *input, struct pk_read_options options) {
    pk_profile *profile = try_reading(input->first, options);
    if (profile)
        fuzz_check_profile(profile, input->choice);
}

static void convert_and_check(const struct fuzz_input *input, struct pk_convert_options options) {
    pk_profile *profile = try_reading(input->first, (struct pk_read_options){0});
    options.size = sizeof options;
    if (profile && fuzz_succeeded(pk_convert(profile, &options)))
        fuzz_check_profile(profile, input->choice);
    else
        pk_profile_free(profile);
}

static void run_reader(const struct fuzz_input *input) {
    read_and_check(input,
                   (struct pk_read_options){.format = input->format, .audit = input->choice & 1});
}

static void run_gcov_pair(const struct fuzz_input *input) {
    const struct pk_block_read_options blocks = {sizeof blocks, .gcno = as_file(0, input->second)};
    read_and_check(input, (struct pk_read_options){.format = "gcda", .blocks = &blocks});
}

static void run_module(const struct fuzz_input *input) {
    const struct pk_block_read_options blocks = {sizeof blocks,
                                                 .module = as_file(0, input->second)};
    const struct pk_block_convert_options back = {sizeof back, .module = blocks.module};
    const struct pk_write_options target = {sizeof target, .format = "llvmprof", .lossy = true};
    const struct pk_convert_options to_slots = {sizeof to_slots, .blocks = &back,
                                                .target = &target};
    pk_profile *profile = try_reading(input->first, (struct pk_read_options){.blocks = &blocks});
    pk_profile *slots;
    if (!profile)
        return;
    fuzz_require(pk_profile_copy(profile, &slots), "copying");
    fuzz_succeeded(pk_convert(slots, &to_slots));
    pk_profile_free(slots);
    fuzz_check_profile(profile, input->choice);
}

static void run_with_binary(const struct fuzz_input *input) {
    read_and_check(input, (struct pk_read_options){.binary = as_file(0, input->second)});
}

static void run_graph_dump(const struct fuzz_input *input) {
    const char *dump = as_file(0, input->second);
    const struct pk_block_convert_options blocks = {sizeof blocks, .graphs = {&dump, 1}};
    convert_and_check(input, (struct pk_convert_options){.blocks = &blocks});
}

static void run_remapping(const struct fuzz_input *input) {
    const struct pk_rename_options rename = {sizeof rename,
                                             .remap_file = as_file(0, input->second)};
    convert_and_check(input, (struct pk_convert_options){.rename = &rename});
}

static void validate_file(const struct fuzz_input *input, struct pk_validate_options options) {
    const char *path = as_file(1, input->first);
    const struct pk_findings_options findings = {sizeof findings,
                                                 (enum pk_findings_format)(input->choice % 3)};
    options.size = sizeof options;
    pk_validation *validation;
    if (!fuzz_succeeded(pk_validate_files((struct pk_strings){&path, 1}, &options, &validation)))
        return;
    fuzz_require(pk_validation_write(validation, "/dev/null", &findings), "writing findings");
    pk_validation_free(validation);
}

static void run_objects(const struct fuzz_input *input) {
    const char *build = as_file(0, input->second);
    validate_file(input, (struct pk_validate_options){.against = {&build, 1}});
}

static void run_policy(const struct fuzz_input *input) {
    pk_policy *policy;
    if (!fuzz_succeeded(pk_policy_read_memory(input->second.data, input->second.size, &policy)))
        return;
    validate_file(input, (struct pk_validate_options){.policy = policy});
    pk_policy_free(policy);
}

/* Each path comes twice, so that the second finds the plan of the first. NULL if refused. */
static pk_profile *merge(const char *const paths[2], uint64_t weight, bool plain) {
    const struct pk_merge_options options = {sizeof options, .threads = 1, .no_plan_cache = plain};
    pk_merger *merger;
    pk_profile *sum;
    fuzz_require(pk_merger_new(&options, &merger), "starting a merge");
    for (size_t i = 0; i < 4; i++)
        fuzz_require(pk_merger_add_file(merger, paths[i % 2], i == 3 ? weight : 1), "queueing");
    bool merged = fuzz_succeeded(pk_merger_finish(merger, &sum));
    pk_merger_free(merger);
    return merged ? sum : NULL;
}

static void run_merge(const struct fuzz_input *input) {
    const char *const paths[] = {as_file(0, input->first), as_file(1, input->second)};
    uint64_t weight = input->choice % 3 ? 1 : 1000003;
    pk_profile *fast = merge(paths, weight, false), *plain = merge(paths, weight, true);
    if (!fast != !plain)
        fuzz_fail("only the %s merge is refused", fast ? "plain" : "fast");
    if (!fast)
        return;
    fuzz_require_equal(fast, plain, "the fast merge");
    pk_profile_free(plain);
    fuzz_check_profile(fast, input->choice);
}

static const struct fuzz_target other_targets[] = {
    {"detect", run_reader, "companions/*.zst sample/*.* doc/*.yaml block/*.csv instr/*22-ir.*",
     .expands = true},
    {"merge-raw", run_merge, "instr/*.profraw+ instr/clang22-ir*+instr/clang22-ir-long.profraw",
     true},
    {"merge", run_merge,
     "sample/*.proftext+ doc/*.yaml+ instr/*.proftext+ heap/*yaml+ block/*.csv+ block/*.llvmprof+ "
     "block/map22-v5-full.o+",
     true},
    {"gcno", run_gcov_pair,
     "block/gcc12.gcda+block/gcc12.gcno block/clang14.gcda+block/clang14.gcno "
     "block/clang22.gcda+block/clang22.gcno",
     true},
    {"module", run_module, "block/*.llvmprof+block/loop.ll", true},
    {"graph-dump", run_graph_dump,
     "block/demo22.proftext+block/demo22.cfg.txt block/odd22.proftext+block/odd22.cfg.txt", true},
    {"remapping", run_remapping,
     "sample/*.proftext+companions/remapping.txt sample/*md5*+companions/remapping.txt "
     "instr/*.proftext+companions/remapping.txt heap/*v4*+companions/remapping.txt",
     true},
    {"policy", run_policy, "instr/clang22-ir.proftext+companions/policy.yaml", true},
#if PK_HAVE_ELF
    {"binary", run_with_binary,
     "block/demo17.csv+block/map17-v2.o companions/dwarf.profraw+companions/dwarf.so "
     "companions/sections.profraw+companions/sections.so",
     true, true},
    {"objects", run_objects,
     "companions/plain.profraw+companions/plain.o companions/plain.profraw+companions/plain.a "
     "companions/plain.profraw+companions/dwarf.so companions/plain.profraw+companions/sections.so "
     "sample/nested.proftext+elf/x86_64.so block/demo17.csv+block/map17-v2.o",
     true, true},
#endif
};

bool fuzz_target_at(size_t index, struct fuzz_target *target) {
    const struct pk_format *format;
    for (size_t i = 0; (format = pk_format_row(i)); i++) {
        if (format->info.reads && index-- == 0) {
            *target = (struct fuzz_target){format->info.name, run_reader};
            return true;
        }
    }
    if (index < PK_COUNT_OF(other_targets))
        *target = other_targets[index];
    return index < PK_COUNT_OF(other_targets);
}

/* With no slack behind it, so that a sanitizer sees a read past the end. */
static char *exact_copy(const char *bytes, size_t size) {
    char *copy = malloc(size ? size : 1);
    if (!copy)
        fuzz_fail("out of memory");
    return memcpy(copy, bytes, size);
}

void fuzz_run(const struct fuzz_target *target, struct pk_span bytes, size_t choice) {
    size_t gap = strlen(FUZZ_SEPARATOR);
    const char *cut = target->takes_pair ? memmem(bytes.data, bytes.size, FUZZ_SEPARATOR, gap) : 0;
    size_t size = cut ? (size_t)(cut - bytes.data) : bytes.size;
    struct pk_span rest = pk_span_from(bytes, cut ? size + gap : size);
    char *first = exact_copy(bytes.data, size), *second = exact_copy(rest.data, rest.size);
    target->run(&(struct fuzz_input){
        {first, size}, {second, rest.size}, target->seeds ? NULL : target->name, choice});
    free(first);
    free(second);
}
