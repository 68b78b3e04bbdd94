#include "validate/output/output.h"

#include "support/io/destination.h"
#include "support/options.h"

static pk_findings_writer *const writers[] = {pk_findings_put_text, pk_findings_put_json,
                                              pk_findings_put_sarif};

struct job {
    const pk_validation *validation;
    struct pk_findings_options options;
};

static pk_error *produce(struct pk_sink *out, void *arg) {
    const struct job *job = arg;
    return writers[job->options.format](out, job->validation, &job->options);
}

static pk_error *write_findings(const pk_validation *validation, struct pk_destination to,
                                const struct pk_findings_options *options) {
    struct job job = {validation};
    PK_TRY(PK_TAKE_OPTIONS(&job.options, options));
    if ((size_t)job.options.format >= PK_COUNT_OF(writers))
        return pk_error_new(PK_ERROR_USAGE, "%u is not a format", (unsigned)job.options.format);
    return pk_write_to(to, produce, &job);
}

pk_error *pk_validation_write(const pk_validation *validation, const char *path,
                              const struct pk_findings_options *options) {
    return write_findings(validation, pk_to_file(path), options);
}

pk_error *pk_validation_write_memory(const pk_validation *validation,
                                     const struct pk_findings_options *options, char **text,
                                     size_t *size) {
    return write_findings(validation, pk_to_memory(text, size), options);
}
