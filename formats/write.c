/* Compares what a profile uses with what a format keeps, so that no writer has to. */
#include "formats/format.h"

#include "support/io/output.h"
#include "support/options.h"
#include "support/os/file.h"

#include <stdio.h>

static pk_error *report_loss(const struct pk_feature *feature, const char *target,
                             const struct pk_write_options *options) {
    if (feature->worth == PK_PROVENANCE) {
        pk_diagnose(&options->listener, PK_INFORM(PK_FAULT_PROVENANCE_DROPPED, .file = NULL),
                    "%s cannot hold %s; left out", target, feature->what);
        return NULL;
    }
    if (feature->worth == PK_ESSENTIAL)
        return pk_error_advise(
            pk_error_new(PK_ERROR_IMPOSSIBLE, "%s cannot hold %s", target, feature->what),
            "the rest would be misread without that, so choose another format or a newer release");
    pk_error *loss = pk_error_new(PK_ERROR_LOSSY, "%s cannot hold %s", target, feature->what);
    pk_error_advise(loss, "choose another format or a newer release, or drop them");
    return pk_accept_loss(pk_error_with_fault(loss, feature->fault), options->lossy,
                          &options->listener);
}

static pk_error *report_losses(const pk_profile *profile, const struct pk_writing *writing) {
    const struct pk_format *format = writing->format;
    char target[64];
    snprintf(target, sizeof target, "the %s format", format->info.name);
    if (writing->version)
        snprintf(target, sizeof target, "%s version %u", format->info.name, writing->version);
    /* Report the gravest losses first, so that no note precedes a refusal. */
    for (int worth = PK_ESSENTIAL; worth >= PK_PROVENANCE; worth--)
        PK_EACH_KIND (kind, profile->kinds)
            for (size_t i = 0; i < kind->feature_count; i++) {
                const struct pk_feature *feature = &kind->features[i];
                if ((int)feature->worth == worth &&
                    (feature->bit & writing->uses & ~writing->keeps))
                    PK_TRY(report_loss(feature, target, writing->options));
            }
    return NULL;
}

static pk_error *negotiate(const pk_profile *profile, struct pk_writing *writing) {
    const struct pk_format *format = writing->format;
    if (!(profile->kinds & format->info.kinds))
        return pk_error_suggest(pk_error_new(PK_ERROR_IMPOSSIBLE,
                                             "the %s format cannot hold %s profiles",
                                             format->info.name, pk_kinds_name(profile->kinds)),
                                PK_REMEDY_LIST_FORMATS, "see the formats of each kind");
    writing->uses = pk_profile_uses(profile, PK_ALL_KINDS);
    writing->keeps = format->keeps;
    if (format->negotiate)
        PK_TRY(format->negotiate(profile, writing));
    return report_losses(profile, writing);
}

struct job {
    const pk_profile *profile;
    struct pk_writing writing;
    struct pk_written *written;
};

static pk_error *produce(struct pk_sink *out, void *arg) {
    const struct job *job = arg;
    PK_TRY(job->writing.format->write(job->profile, &job->writing, out));
    if (job->written)
        *job->written = (struct pk_written){job->writing.format->info.name, job->writing.version,
                                            pk_sink_offset(out)};
    return NULL;
}

pk_error *pk_write_to_sink(const pk_profile *profile, const struct pk_format *format,
                           const struct pk_write_options *options, struct pk_sink *out,
                           struct pk_written *written) {
    struct job job = {profile, {.options = options, .format = format}, written};
    PK_TRY(negotiate(profile, &job.writing));
    PK_TRY(produce(out, &job));
    return pk_sink_finish(out);
}

static pk_error *write_to_path(struct job *job, const char *path) {
    const struct pk_format *format = job->writing.format;
    enum pk_file_type type = format->write_tree ? pk_path_status(path).type : PK_NO_FILE;
    bool is_stream =
        strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0 || type == PK_SPECIAL_FILE;
    if (!format->write_tree || is_stream ||
        (type != PK_DIRECTORY && pk_has_extension(format, path)))
        return pk_output_write(path, produce, job);
    struct pk_written written = {format->info.name, job->writing.version};
    PK_TRY(format->write_tree(job->profile, &job->writing, path, &written.bytes));
    if (job->written)
        *job->written = written;
    return NULL;
}

pk_error *pk_write_file(const pk_profile *profile, const char *path,
                        const struct pk_write_options *options, struct pk_written *written) {
    struct pk_write_options loaded;
    PK_TRY(pk_take_write_options(&loaded, options));
    struct job job = {profile, {.options = &loaded}, written};
    PK_TRY(pk_format_for_output(profile, path, &loaded, &job.writing.format));
    pk_error *error = negotiate(profile, &job.writing);
    if (error && job.writing.format->refusal && pk_error_code_of(error) == PK_ERROR_IMPOSSIBLE)
        pk_error_set_fault(error, job.writing.format->refusal, 0);
    if (!error)
        error = write_to_path(&job, path);
    return pk_error_in_file(error, strcmp(path, "-") == 0 ? "<stdout>" : path);
}

pk_error *pk_write_memory(const pk_profile *profile, const struct pk_write_options *options,
                          void **data, size_t *size) {
    *data = NULL;
    *size = 0;
    struct pk_write_options loaded;
    PK_TRY(pk_take_write_options(&loaded, options));
    const struct pk_format *format;
    PK_TRY(pk_format_for_output(profile, NULL, &loaded, &format));
    struct pk_sink out = {0};
    pk_error *error = pk_write_to_sink(profile, format, &loaded, &out, NULL);
    if (error)
        pk_sink_release(&out);
    *data = out.data;
    *size = out.used;
    return error;
}
