/* Whether a profile will do its job, and repairing it when that is safe. Whatever is wrong with an
 * input is a finding; an error means that the validation itself could not be done. */
#ifndef PROFKIT_VALIDATE_H
#define PROFKIT_VALIDATE_H

#include <profkit/io.h>

typedef struct pk_validation pk_validation;
typedef struct pk_policy pk_policy;

/* The texts are sentences. A severity of 0 means that the rule is off. */
struct pk_rule_info {
    const char *id;
    const char *topic;
    enum pk_severity severity;          /* for PGO */
    enum pk_severity coverage_severity; /* if it is lower, the most that it has for coverage */
    const char *condition;
    const char *consequence;
    const char *remedy;
    const char *repair;       /* what pk_validation_fix does; NULL if nothing */
    enum pk_remedy remedy_id; /* what the end of `remedy` refers to */
};

/* A number that a policy can set. */
struct pk_threshold_info {
    const char *key;
    const struct pk_rule_info *rule;
    double value; /* the default */
    const char *meaning;
};

/* These give static rows, and NULL past the last. The rules of a topic are adjacent. */
PK_API const struct pk_rule_info *pk_rule_at(size_t index);
PK_API const struct pk_threshold_info *pk_threshold_at(size_t index);
/* "off", "note", "warning" or "error". */
PK_API const char *pk_severity_name(enum pk_severity severity);

/* A policy is YAML; docs/validating.md has the keys. It does not point into its input, and the
 * caller frees it after every validation that uses it. */
PK_API PK_MUST_CHECK pk_error *pk_policy_read_file(const char *path, pk_policy **out);
PK_API PK_MUST_CHECK pk_error *pk_policy_read_memory(const void *data, size_t size,
                                                     pk_policy **out);
PK_API void pk_policy_free(pk_policy *policy);

enum pk_purpose { PK_FOR_WHAT_IT_SUITS, PK_FOR_PGO, PK_FOR_COVERAGE };

struct pk_validate_options {
    size_t size;
    enum pk_purpose purpose;
    unsigned llvm; /* the release that has to read the profile; 0: that of the build */
    bool strict;   /* a warning fails the validation too */
    /* The build to apply it to: objects, programs, archives, profiles, or directories. */
    struct pk_strings against;
    struct pk_strings graphs; /* graph files, or dumps of clang's -pgo-view-raw-counts=text */
    const char *baseline;     /* an earlier profile of the same program */
    const pk_policy *policy;
    const struct pk_read_options *read; /* its `audit` and `listener` are not used */
    struct pk_strings remedy_words;     /* added to messages and remedies; see enum pk_remedy */
    unsigned gcc; /* in place of `llvm`: the GCC release that has to read an AutoFDO profile */
};

/* Names and messages hold bytes from the input: escape them. */
struct pk_finding {
    enum pk_severity severity;
    const char *message;
    const char *file;     /* may be NULL */
    const char *function; /* as the profile spells it; may be NULL */
    uint64_t line;        /* from 1; 0 if none */
    uint64_t counts;      /* at stake; 0 if none are, or that is not known */
    double percent;       /* the same, as a part of all counts */
    bool repairable;
    enum pk_remedy remedy; /* what the end of `message` refers to */
};

/* The findings of one rule: the gravest first, then those with most at stake. */
struct pk_finding_group {
    const struct pk_rule_info *rule;
    enum pk_severity severity; /* of the first */
    double percent;            /* at stake in all of them */
    const struct pk_finding *findings;
    size_t count;
    size_t repairable;
    const char *remedy;      /* that of the rule, with the caller's `remedy_words` */
    const char *consequence; /* that of the rule, or its form for the compiler in question */
};

/* How much of the profile the build will use. */
struct pk_build_fit {
    double percent; /* of the counts; 100 only if all apply */
    uint64_t counts, applying_counts;
    size_t functions, applying_functions;
    size_t mismatched_functions; /* of the build, which the profile has under other hashes only */
    bool by_names_only;          /* no hashes could be compared, so the figure is an estimate */
    bool is_blocked;             /* the figure holds only once the compiler can read the profile */
    bool is_misread;             /* the counts apply, but the compiler puts them on other edges */
    /* The other direction: the build's functions, and those of them that get counts. Both are 0 if
     * the build has only symbols, which do not say what the compiler looks up. */
    size_t build_functions, profiled_functions;
    double
        unknown_percent; /* of the counts: the build cannot tell, and they are not in `percent` */
};

enum pk_build_file_use { PK_BUILD_FILE_READ, PK_BUILD_FILE_PASSED_OVER, PK_BUILD_FILE_UNREAD };

/* A file of `against` that holds code, or a profile that stands for the build. */
struct pk_build_file {
    const char *path;
    const char *format; /* such as "LLVM bitcode"; of an archive's first object; may be NULL */
    const char *reason; /* why it was not used; else NULL */
    enum pk_build_file_use use;
};

struct pk_validation_result {
    bool passed;
    enum pk_severity worst; /* 0 without findings */
    const char *verdict;    /* such as "fit for PGO, with 1 warning" */
    enum pk_purpose purpose;
    bool purpose_guessed;           /* the profile could serve the other purpose too */
    size_t errors, warnings, notes; /* numbers of groups */
    const char *subject;            /* the file, or words such as "the sum of 12 profiles" */
    size_t inputs;
    size_t functions;
    uint64_t counts;
    const struct pk_build_fit *fit;        /* NULL without `against` */
    const struct pk_finding_group *groups; /* ordered like the findings in them */
    size_t group_count;
    struct pk_strings repairs;   /* what pk_validation_fix did to make this file */
    bool repaired_nothing;       /* pk_validation_fix made this file, and had nothing to repair */
    struct pk_strings unchecked; /* what the verdict does not cover, and why */
    const char *compiler;        /* that it was judged for, such as "LLVM 19"; NULL if none */
    const struct pk_build_file *build_files;
    size_t build_file_count;
};

/* Checks each file or directory, and their sum as a merge would make it. What `options` points to
 * must outlive the validation. */
PK_API PK_MUST_CHECK pk_error *pk_validate_files(struct pk_strings paths,
                                                 const struct pk_validate_options *options,
                                                 pk_validation **out);
/* Checks a profile in memory, which must outlive the validation too. What only a reader can see,
 * such as a byte order mark, is not found. */
PK_API PK_MUST_CHECK pk_error *pk_validate(const pk_profile *profile,
                                           const struct pk_validate_options *options,
                                           pk_validation **out);
PK_API const struct pk_validation_result *pk_validation_result(const pk_validation *validation);
/* The sum of the inputs; NULL if none could be read. The validation owns this profile, the baseline
 * and the result, with every text in it, until pk_validation_free. */
PK_API const pk_profile *pk_validation_profile(const pk_validation *validation);
/* The profile that `baseline` names; NULL if none was read. */
PK_API const pk_profile *pk_validation_baseline(const pk_validation *validation);
PK_API void pk_validation_free(pk_validation *validation);

/* Writes the profile to `path` with every safe repair, and validates that file. An input is refused
 * as `path`. With `lossy`, implausible records and unusable inputs are dropped. */
PK_API PK_MUST_CHECK pk_error *pk_validation_fix(const pk_validation *validation, const char *path,
                                                 bool lossy, pk_validation **fixed);

enum pk_findings_format { PK_FINDINGS_TEXT, PK_FINDINGS_JSON, PK_FINDINGS_SARIF };

struct pk_findings_options {
    size_t size;
    enum pk_findings_format format;
    size_t top; /* findings shown of each rule; 0: 5 in text, 100 in SARIF, all in JSON */
    bool color;
    const char *fix_command; /* offered in text for repairable findings; may be NULL */
};

/* `path` is a file, or "-" for standard output. */
PK_API PK_MUST_CHECK pk_error *pk_validation_write(const pk_validation *validation,
                                                   const char *path,
                                                   const struct pk_findings_options *options);
/* The caller releases `*text` with free(). It ends with a NUL, and `size` may be NULL. */
PK_API PK_MUST_CHECK pk_error *pk_validation_write_memory(const pk_validation *validation,
                                                          const struct pk_findings_options *options,
                                                          char **text, size_t *size);

#endif
