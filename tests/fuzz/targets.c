/* The table of targets: each reader in the format table, then the inputs that have no row there. */
#include "tests/fuzz/fuzz.h"

#include "convert/gcov/rekey.h"
#include "formats/format.h"
#include "formats/gcov/build.h"
#include "formats/gcov/gcov.h"
#include "model/profile.h"

#include <profkit/profkit.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* The file has no name, so a crash leaves none. */
const char *fuzz_as_file(unsigned slot, struct pk_span bytes) {
    static FILE *files[3];
    static char paths[3][32];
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
    const struct pk_block_read_options blocks = {sizeof blocks,
                                                 .gcno = fuzz_as_file(0, input->second)};
    read_and_check(input, (struct pk_read_options){.format = "gcda", .blocks = &blocks});
}

static void run_entry_counts(const struct fuzz_input *input) {
    const struct pk_block_read_options blocks = {sizeof blocks,
                                                 .module = fuzz_as_file(0, input->second)};
    read_and_check(input, (struct pk_read_options){.format = "csv", .blocks = &blocks});
}

static void run_module(const struct fuzz_input *input) {
    const struct pk_block_read_options blocks = {sizeof blocks,
                                                 .module = fuzz_as_file(0, input->second)};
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

#if PK_HAVE_ELF
static void run_with_binary(const struct fuzz_input *input) {
    read_and_check(input, (struct pk_read_options){.binary = fuzz_as_file(0, input->second)});
}
#endif

static void run_graph_dump(const struct fuzz_input *input) {
    const char *dump = fuzz_as_file(0, input->second);
    const struct pk_block_convert_options blocks = {sizeof blocks, .graphs = {&dump, 1}};
    convert_and_check(input, (struct pk_convert_options){.blocks = &blocks});
}

static void run_remapping(const struct fuzz_input *input) {
    const struct pk_rename_options rename = {sizeof rename,
                                             .remap_file = fuzz_as_file(0, input->second)};
    convert_and_check(input, (struct pk_convert_options){.rename = &rename});
}

static void validate_file(const struct fuzz_input *input, struct pk_validate_options options) {
    const char *path = fuzz_as_file(1, input->first);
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
    const char *build = fuzz_as_file(0, input->second);
    validate_file(input, (struct pk_validate_options){.against = {&build, 1}});
}

/* Whatever is carried to a build must be written, and read back the same. */
static void run_gcc_build(const struct fuzz_input *input) {
    const char *path = fuzz_as_file(0, input->second);
    pk_profile *tree = try_reading(input->first, (struct pk_read_options){.kinds = PK_GCOV});
    pk_profile *build = NULL, *rekeyed = NULL;
    if (tree && fuzz_succeeded(
                    pk_gcov_read_build((struct pk_strings){&path, 1}, pk_read_one_file, &build))) {
        struct pk_gcov_match match;
        struct pk_gcov_rekeying done;
        fuzz_require(pk_gcov_match(tree, build, &match), "matching");
        if (fuzz_succeeded(pk_gcov_rekey(&match, &done, &rekeyed)))
            fuzz_check_profile(rekeyed, input->choice);
        free(done.is_carried);
        pk_gcov_match_release(&match);
        run_objects(input);
    }
    pk_profile_free(build);
    pk_profile_free(tree);
}

static void run_policy(const struct fuzz_input *input) {
    pk_policy *policy;
    if (!fuzz_succeeded(pk_policy_read_memory(input->second.data, input->second.size, &policy)))
        return;
    validate_file(input, (struct pk_validate_options){.policy = policy});
    pk_policy_free(policy);
}

enum { MERGED_INPUTS = 4 };

/* Each path comes twice, so that the second finds the plan of the first. NULL if refused. */
static pk_profile *merge(const char *const paths[2], uint64_t last_weight, bool no_cache,
                         bool *implausible) {
    const struct pk_merge_options options = {sizeof options, .threads = 1,
                                             .no_plan_cache = no_cache};
    pk_merger *merger;
    pk_profile *sum;
    fuzz_require(pk_merger_new(&options, &merger), "starting a merge");
    for (size_t i = 1; i <= MERGED_INPUTS; i++)
        fuzz_require(
            pk_merger_add_file(merger, paths[1 - i % 2], i < MERGED_INPUTS ? 1 : last_weight),
            "queueing");
    pk_error *error = pk_merger_finish(merger, &sum);
    const char *id = error ? pk_error_details(error)->id : NULL;
    *implausible = id && strcmp(id, "counter-implausible") == 0;
    bool merged = fuzz_succeeded(error);
    pk_merger_free(merger);
    return merged ? sum : NULL;
}

/* The same sum with no merger: each input is read whole, and added by the model. */
static pk_profile *add_up(const struct fuzz_input *input, uint64_t last_weight) {
    pk_profile *parts[] = {try_reading(input->first, (struct pk_read_options){0}),
                           try_reading(input->second, (struct pk_read_options){0})};
    struct pk_merge_step step = {
        .max_traces = 100, .trace_length = 10000, .listener = &(struct pk_listener){receive}};
    pk_profile *sum;
    fuzz_require(pk_profile_new(0, &sum), "making a profile");
    bool sound = parts[0] && parts[1];
    for (size_t i = 1; sound && i <= MERGED_INPUTS; i++) {
        step.weight = i < MERGED_INPUTS ? 1 : last_weight;
        sound = fuzz_succeeded(pk_profile_check_merge(sum, parts[1 - i % 2], &step)) &&
                fuzz_succeeded(pk_profile_merge(sum, parts[1 - i % 2], &step));
    }
    step.weight = 1;
    sound = sound && fuzz_succeeded(pk_profile_settle(sum, &step)) &&
            pk_names_index_guids(&sum->names, 1);
    pk_profile_free(parts[0]);
    pk_profile_free(parts[1]);
    if (!sound)
        pk_profile_free(sum);
    return sound ? sum : NULL;
}

/* A merger adds the runs of one raw file one by one, and the model adds their sum. Repeats of a
 * value, as unknown targets are, then pair off differently, so only their total is compared. False
 * if a site is full, since what it lost depends on the grouping too. */
static bool fold_repeated_values(pk_profile *profile) {
    for (size_t id = 0; id < profile->counters.records.count; id++) {
        const struct pk_record_data *data = &profile->counters.records.items[id].data;
        for (size_t i = 0; i < pk_site_total(data); i++) {
            if (data->sites[i].count >= PK_MAX_SITE_VALUES)
                return false;
            pk_site_fold(&data->sites[i], true);
        }
    }
    return true;
}

static void run_merge(const struct fuzz_input *input) {
    const char *const paths[] = {fuzz_as_file(0, input->first), fuzz_as_file(1, input->second)};
    uint64_t weight = input->choice % 3 ? 1 : 1000003;
    bool implausible;
    pk_profile *fast = merge(paths, weight, false, &implausible);
    /* Unlike the model, a merger skips an empty file, refuses an implausible count, and gives the
     * weight of a raw file to its trace. */
    bool by_model = input->choice % 2 && input->first.size && input->second.size && !implausible &&
                    (weight == 1 || !fast || !(pk_counters_flags(fast) & PK_TEMPORAL));
    /* A .gcda is known by its path, which one that is read from memory lacks. */
    by_model = by_model && !pk_gcda_probe(input->first) && !pk_gcda_probe(input->second);
    pk_profile *plain = by_model ? add_up(input, weight) : merge(paths, weight, true, &implausible);
    if (!fast != !plain)
        fuzz_fail("only the %s merge is refused", fast ? "plain" : "fast");
    if (!fast)
        return;
    if (!by_model || (fold_repeated_values(fast) && fold_repeated_values(plain)))
        fuzz_require_equal(fast, plain,
                           by_model ? "merging by the model" : "merging without a cache");
    pk_profile_free(plain);
    fuzz_check_profile(fast, input->choice);
}

static void list_and_overlap(const char *first, const char *second, bool brief) {
    const struct pk_llvm_show_options show = {sizeof show,
                                              .all_functions = !brief,
                                              .top = 3,
                                              .hot_functions = brief,
                                              .counts = true,
                                              .call_targets = true,
                                              .memop_sizes = true,
                                              .vtables = true,
                                              .traces = true,
                                              .binary_ids = true,
                                              .detailed_summary = true};
    const struct pk_llvm_overlap_options overlap = {sizeof overlap, .function = brief ? NULL : "a"};
    fuzz_succeeded(pk_llvm_show(first, "/dev/null", &show));
    fuzz_succeeded(pk_llvm_order(first, "/dev/null", NULL));
    fuzz_succeeded(pk_llvm_overlap(first, second, "/dev/null", &overlap));
}

static void report_and_repair(const char *path, const char *baseline) {
    const struct pk_validate_options options = {sizeof options, .baseline = baseline};
    pk_validation *validation, *fixed;
    if (!fuzz_succeeded(pk_validate_files((struct pk_strings){&path, 1}, &options, &validation)))
        return;
    fuzz_succeeded(pk_write_html(validation, "/dev/null", NULL));
    if (fuzz_succeeded(
            pk_validation_fix(validation, fuzz_as_file(2, pk_span_of("")), true, &fixed)))
        pk_validation_free(fixed);
    pk_validation_free(validation);
}

/* The commands that take two profiles and do not merge them. */
static void run_comparison(const struct fuzz_input *input) {
    pk_profile *first = try_reading(input->first, (struct pk_read_options){0});
    pk_profile *second = first ? try_reading(input->second, (struct pk_read_options){0}) : NULL;
    if (second) {
        const char *const paths[] = {fuzz_as_file(0, input->first), fuzz_as_file(1, input->second)};
        const struct pk_supplement_options raise = {sizeof raise, second, .min_counters = 1};
        const struct pk_convert_options supplement = {sizeof supplement, .supplement = &raise};
        double similarity = 0;
        list_and_overlap(paths[0], paths[1], input->choice & 1);
        report_and_repair(paths[0], paths[1]);
        fuzz_succeeded(pk_diff(first, second, "/dev/null", NULL, &similarity));
        fuzz_succeeded(pk_convert(first, &supplement));
    }
    pk_profile_free(first);
    pk_profile_free(second);
}

static const struct fuzz_target other_targets[] = {
    {"detect", run_reader, "companions/*.zst sample/*.* doc/*.yaml block/*.csv instr/*22-ir.*",
     .expands = true},
    {"merge-raw", run_merge,
     "instr/*.profraw+ instr/clang22-ir*+instr/clang22-ir-long.profraw companions/made-*+ "
     "companions/made-*+companions/made-moved.profraw",
     true},
    {"merge", run_merge,
     "sample/*.proftext+ doc/*.yaml+ instr/*.proftext+ heap/*yaml+ block/*.csv+ block/*.llvmprof+ "
     "block/map22-v5-full.o+ companions/*.proftext+ gcov/gcc?.gcda+ gcov/gcc1[026].gcda+",
     true},
    {"compare", run_comparison,
     "sample/*.proftext+ doc/*.yaml+ instr/*.proftext+ heap/*yaml+ block/*.csv+ "
     "instr/clang22-ir.proftext+sample/nested.proftext companions/*.proftext+",
     true},
    {"gcno", run_gcov_pair,
     "block/gcc12.gcda+block/gcc12.gcno block/clang14.gcda+block/clang14.gcno "
     "block/clang22.gcda+block/clang22.gcno gcov/gcc8.gcda+gcov/gcc8.gcno "
     "gcov/gcc16.gcda+gcov/gcc16.gcno",
     true},
    {"gcc-build", run_gcc_build,
     "gcov/gcc12.gcda+gcov/*.o gcov/gcc12.gcda+gcov/gcc12.gcno "
     "gcov/gcc10.gcda+gcov/gcc10-first.gcda",
     true, true},
    {"module", run_module, "block/*.llvmprof+block/loop.ll", true},
    {"entry-counts", run_entry_counts, "block/demo17.csv+block/entry-counts.ll", true},
    {"journal", fuzz_journal, "companions/consume.journal"},
    {"graph-dump", run_graph_dump,
     "block/demo22.proftext+block/demo22.cfg.txt block/odd22.proftext+block/odd22.cfg.txt", true},
    {"graph-file", fuzz_graphs, "graph/*.graph+graph/v1-new-plain.graph", true, true},
    {"ir-dump", fuzz_graphs, "graph/*.ll+graph/new.ll graph/old.ll+graph/v1-new-plain.graph", true},
    {"compile-commands", fuzz_compile_commands, "graph/compile_commands.json"},
    {"remapping", run_remapping,
     "sample/*.proftext+companions/remapping.txt sample/*md5*+companions/remapping.txt "
     "instr/*.proftext+companions/remapping.txt heap/*v4*+companions/remapping.txt",
     true},
    {"policy", run_policy, "instr/clang22-ir.proftext+companions/policy.yaml", true},
    {"bitcode", fuzz_build_file, "objects/*.bc", .expands = true},
    {"mach-o", fuzz_build_file, "objects/*.macho", .expands = true},
    {"coff", fuzz_build_file, "objects/*.obj objects/*.dll", .expands = true},
    {"wasm", fuzz_build_file, "objects/*.wasm", .expands = true},
    {"archive", fuzz_build_file, "objects/*.a", .expands = true},
    {"dwarf", fuzz_build_file, "objects/dwarf* companions/dwarf.so", .expands = true},
    {"input-list", fuzz_input_list, "lists/inputs.list"},
    {"symbol-list", fuzz_symbol_list, "lists/symbols.list"},
    {"response-file", fuzz_response_file, "lists/*.rsp"},
    {"msvc-name", fuzz_symbols, "objects/msvc-names.txt"},
#if PK_HAVE_ELF
    {"coverage", fuzz_run_coverage,
     "coverage/clang14.profraw+coverage/clang14.o coverage/clang22.profraw+coverage/clang22.o",
     true, true},
    {"binary", run_with_binary,
     "block/demo17.csv+block/map17-v2.o companions/dwarf.profraw+companions/dwarf.so "
     "companions/sections.profraw+companions/sections.so",
     true, true},
    {"heap-program", run_with_binary, "heap/small.memprofraw+heap/small.debug", true, true},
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
