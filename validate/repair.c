/* Carrying out the repairs that the findings ask for, on a copy of the profile. */
#include "formats/format.h"
#include "model/counters/hash_evidence.h"
#include "support/os/file.h"
#include "validate/gcov/checks.h"
#include "validate/output/output.h"
#include <profkit/convert.h>

struct repair {
    const pk_validation *validation;
    pk_profile *profile;
    bool lossy, repaired_nothing;
    const struct pk_recorded_finding **renames; /* by name of the findings */
    bool *dropped;                              /* by record: a copy keeps their order */
    size_t renamed[PK_RULE_COUNT];
    struct pk_sink log; /* what was done: NUL-terminated sentences */
    struct pk_listener listener;
};

static void log_diagnostic(const struct pk_diagnostic *diagnostic, void *arg) {
    struct repair *repair = arg;
    PK_LOG(&repair->log, "%.200s%s%s", diagnostic->function ? diagnostic->function : "",
           diagnostic->function ? ": " : "", diagnostic->message);
}

static pk_error *check_output(const pk_validation *validation, const char *path) {
    const struct pk_validate_options *options = &validation->options;
    struct pk_file_status output = pk_path_status(path);
    bool exists = output.type != PK_NO_FILE;
    bool is_tree = output.type == PK_DIRECTORY && validation->profile &&
                   (validation->profile->kinds & PK_GCOV);
    if (is_tree)
        return pk_check_gcda_output(validation, path);
    if (strcmp(path, "-") == 0 || (exists && output.type != PK_REGULAR_FILE))
        return pk_error_new(PK_ERROR_USAGE, "the repaired profile has to go to a regular file");
    struct pk_block_read_options blocks;
    pk_options_load(&blocks, sizeof blocks, validation->read.blocks);
    const char *const companions[] = {options->baseline, options->policy->path,
                                      validation->read.binary, blocks.module, blocks.gcno};
    bool is_input = false;
    for (size_t i = 0; exists && i < PK_COUNT_OF(companions); i++)
        is_input |= pk_same_file(output, pk_path_status(companions[i]));
    for (size_t i = 0; exists && i < validation->paths.count; i++)
        is_input |= pk_same_file(output, pk_path_status(validation->paths.items[i]));
    for (size_t i = 0; exists && i < options->graphs.count; i++)
        is_input |= pk_same_file(output, pk_path_status(options->graphs.items[i]));
    if (is_input)
        return pk_error_new(PK_ERROR_USAGE, "'%s' is an input, and a repair never replaces one",
                            path);
    return NULL;
}

static bool stays(const struct pk_record *record, void *arg) {
    struct repair *repair = arg;
    if (!repair->dropped[record - repair->profile->counters.records.items])
        return true;
    const char *name = pk_name_text(&repair->profile->names, record->name).data;
    PK_LOG(&repair->log, "dropped the record of %.200s", name ? name : "a function");
    return false;
}

static struct pk_span respell(const struct pk_name *name, void *arg) {
    struct repair *repair = arg;
    const struct pk_names *names = &repair->validation->findings->names;
    pk_name_id id =
        name->text ? pk_names_find(names, (struct pk_span){name->text, name->length}) : PK_NONE;
    if (id == PK_NONE || !repair->renames[id])
        return (struct pk_span){0};
    repair->renamed[repair->renames[id]->rule]++;
    return pk_name_text(names, repair->renames[id]->new_name);
}

static pk_error *change_profile(struct repair *repair) {
    const struct pk_findings *findings = repair->validation->findings;
    pk_profile *profile = repair->profile;
    struct pk_merge_step step = {.lossy = repair->lossy, .listener = &repair->listener};
    unsigned asked = 0;
    PK_TRY_ALLOC(repair->dropped =
                     pk_allocate_zeroed(profile->counters.records.count, sizeof(bool)));
    PK_TRY_ALLOC(repair->renames =
                     pk_allocate_zeroed(findings->names.entries.count, sizeof(void *)));
    for (size_t i = 0; i < findings->list.count; i++) {
        const struct pk_recorded_finding *found = &findings->list.items[i];
        asked |= 1U << found->repair;
        if (found->repair == PK_DROP_RECORD && repair->lossy)
            repair->dropped[found->record] = true;
        if (found->repair == PK_RENAME &&
            (!repair->renames[found->name] ||
             repair->renames[found->name]->sequence < found->sequence))
            repair->renames[found->name] = found;
    }
    if (asked & 1U << PK_DROP_RECORD)
        PK_TRY(pk_counters_retain(profile, stays, repair));
    if (asked & 1U << PK_MARK_IR)
        pk_counters_set_flags(profile, profile->counters.flags | PK_IR_LEVEL);
    if (asked & 1U << PK_MASK_HASHES)
        PK_TRY(pk_counters_mask_hashes(profile, &step));
    PK_TRY(pk_profile_rename(profile, respell, repair, &step, NULL));
    for (size_t rule = 0; rule < PK_RULE_COUNT; rule++)
        if (repair->renamed[rule])
            PK_LOG(&repair->log, "%s: respelled %zu name%s", pk_rules[rule].id,
                   repair->renamed[rule], pk_plural(repair->renamed[rule]));
    return NULL;
}

/* The repairs that writing the profile anew makes by itself. */
static void log_rewrites(struct repair *repair) {
    const struct pk_validation_result *result = &repair->validation->result;
    for (size_t i = 0; i < result->group_count; i++) {
        const struct pk_rule_info *rule = result->groups[i].rule;
        if (result->groups[i].repairable && rule->repair && !repair->renamed[rule - pk_rules])
            PK_LOG(&repair->log, "%s: %c%.*s", rule->id, rule->repair[0] | 0x20,
                   (int)strlen(rule->repair) - 2, rule->repair + 1);
    }
}

/* Counters go to the form that compilers read, unless the extension names another. Sample and block
 * formats each serve a tool of their own, so they stay unless the target is another tool. */
static pk_error *choose_format(const pk_profile *profile, const char *path,
                               struct pk_write_options *options) {
    const struct pk_format *format = NULL;
    if (options->samples->gcc ||
        (options->llvm && pk_format_is(profile->meta.row, PK_FORMAT_FOR_GCC))) {
        options->format = options->llvm ? "sample-ext" : "gcc-afdo";
        return NULL;
    }
    if (profile->kinds & (PK_SAMPLES | PK_BLOCKS))
        format = profile->meta.row;
    if (format && !format->write && (profile->kinds & PK_BLOCKS))
        return pk_error_new(PK_ERROR_IMPOSSIBLE, "the format %s is not written, so not repaired",
                            format->info.name);
    if (!format || !format->write ||
        (pk_format_is(profile->meta.row, PK_FORMAT_DOCUMENT) && (profile->kinds & PK_SAMPLES)))
        return pk_output_format(profile, path, options, &options->format);
    options->format = format->info.name;
    return NULL;
}

/* The oldest version that holds the profile suits most compilers. So the compiler of the build
 * becomes the target only if a finding calls for that. */
static struct pk_target target_of_repair(const pk_validation *validation) {
    bool is_needed = validation->target.is_stated ||
                     pk_has_finding(validation, PK_RULE_VERSION_TOO_NEW) ||
                     pk_has_finding(validation, PK_RULE_COMPILER_CANNOT_READ) ||
                     pk_has_finding(validation, PK_RULE_COMPILER_LACKS_FEATURE) ||
                     pk_has_finding(validation, PK_RULE_GCC_MISREADS);
    return is_needed ? validation->target : (struct pk_target){0};
}

static pk_error *write_profile(struct repair *repair, const char *path) {
    const pk_validation *validation = repair->validation;
    struct pk_counter_write_options counters = {.size = sizeof counters,
                                                .keep_vtable_names = true,
                                                .keep_hashes =
                                                    validation->result.purpose != PK_FOR_PGO};
    struct pk_target compiler = target_of_repair(validation);
    struct pk_sample_write_options samples = {sizeof samples, .gcc = compiler.gcc};
    struct pk_write_options target = {.size = sizeof target,
                                      .llvm = compiler.llvm,
                                      .samples = &samples,
                                      .threads = validation->read.threads,
                                      .lossy = repair->lossy,
                                      .counters = &counters,
                                      .listener = repair->listener};
    struct pk_written written;
    PK_TRY(choose_format(repair->profile, path, &target));
    PK_TRY(pk_convert(repair->profile,
                      &(struct pk_convert_options){.size = sizeof(struct pk_convert_options),
                                                   .target = &target,
                                                   .listener = repair->listener}));
    PK_TRY(pk_write_file(repair->profile, path, &target, &written));
    const struct pk_format *format;
    PK_TRY(pk_format_named(written.format, &format));
    bool same_format = format == validation->profile->meta.row;
    repair->repaired_nothing = !repair->log.used && same_format;
    if (!same_format || written.version != validation->profile->meta.version)
        PK_LOG(&repair->log, "wrote the format %s%s%.0u", written.format,
               written.version ? ", version " : "", written.version);
    return NULL;
}

static pk_error *validate_output(struct repair *repair, const char *path, pk_validation **fixed) {
    const pk_validation *before = repair->validation;
    struct pk_validate_options options = before->options;
    struct pk_read_options read = before->read;
    read.format = NULL;
    options.read = &read;
    PK_TRY(pk_validate_files((struct pk_strings){&path, 1}, &options, fixed));
    pk_validation *after = *fixed;
    if (before->result.fit && after->result.fit &&
        before->result.fit->percent != after->result.fit->percent) {
        pk_put_text(&repair->log, "before the repair, ");
        pk_put_percent(&repair->log, before->result.fit->percent);
        PK_LOG(&repair->log, " of the counts applied");
    }
    PK_TRY(pk_sink_finish(&repair->log));
    for (size_t at = 0; at < repair->log.used; at += strlen(repair->log.data + at) + 1)
        PK_TRY_ALLOC(
            PK_ARRAY_PUSH(&after->repairs, pk_validation_text(after, "%s", repair->log.data + at)));
    after->result.repaired_nothing = repair->repaired_nothing;
    after->result.repairs = (struct pk_strings){after->repairs.items, after->repairs.count};
    PK_TRY_ALLOC(!after->findings->out_of_memory);
    return NULL;
}

static pk_error *repair_into(struct repair *repair, const char *path, pk_validation **fixed) {
    const pk_validation *validation = repair->validation;
    PK_TRY(check_output(validation, path));
    if (!validation->profile)
        return pk_error_new(PK_ERROR_IMPOSSIBLE, "no input can be read, so none can be repaired");
    if (validation->findings->is_beyond_repair)
        return pk_error_advise(pk_error_new(PK_ERROR_IMPOSSIBLE,
                                            "nothing was repaired, since no repair moves IR "
                                            "counters between LLVM 17 and 18"),
                               "train with the compiler that uses the profile");
    if (validation->findings->lost_data && !repair->lossy)
        return pk_error_new(PK_ERROR_LOSSY, "the repaired profile would lack the inputs or records "
                                            "that cannot be merged");
    if (validation->findings->lost_data)
        PK_LOG(&repair->log, "left out the inputs and records that cannot be merged");
    PK_TRY(pk_profile_copy(validation->profile, &repair->profile));
    PK_TRY(change_profile(repair));
    log_rewrites(repair);
    if (repair->profile->kinds & PK_GCOV)
        PK_TRY(pk_repair_gcda(validation, &repair->profile, &repair->log));
    PK_TRY(write_profile(repair, path));
    return validate_output(repair, path, fixed);
}

pk_error *pk_validation_fix(const pk_validation *validation, const char *path, bool lossy,
                            pk_validation **fixed) {
    struct repair repair = {validation, .lossy = lossy, .listener = {log_diagnostic, &repair}};
    *fixed = NULL;
    pk_error *error = repair_into(&repair, path, fixed);
    pk_profile_free(repair.profile);
    free(repair.renames);
    free(repair.dropped);
    pk_sink_release(&repair.log);
    if (error) {
        pk_validation_free(*fixed);
        *fixed = NULL;
    }
    return error;
}
