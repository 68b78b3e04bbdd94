/* The listings of llvm-profdata 22, byte for byte, for the scripts that read them. */
#ifndef PROFKIT_LLVM_H
#define PROFKIT_LLVM_H

#include <profkit/io.h>
#include <profkit/overlap.h>

enum pk_listing_syntax { PK_LISTING_TEXT, PK_LISTING_JSON, PK_LISTING_YAML };

/* An option that does not concern the profile's kind is ignored. */
struct pk_llvm_show_options {
    size_t size;
    /* Its listener also gets the warnings. With `kinds` of PK_HEAP, the heap part is listed. */
    const struct pk_read_options *read;
    bool escape; /* the output is a terminal, which must obey nothing in a name */
    enum pk_listing_syntax syntax;

    bool all_functions;
    const char *function; /* for counters a part of the name; for samples all of it */
    unsigned top;         /* list so many of the hottest functions */
    bool hot_functions;
    struct pk_hot_choice hot;
    bool detailed_summary;

    /* Counters. */
    bool counts;
    bool call_targets;
    bool memop_sizes;
    bool vtables;
    bool context_sensitive; /* list the records of -fcs-profile-generate, and not the others */
    bool as_text;           /* in the text format */
    bool covered;           /* only the names of the functions that ran */
    uint64_t value_cutoff;  /* leave out functions whose counts are all smaller */
    bool below_cutoff;      /* list just those */
    bool binary_ids;
    bool version;
    bool traces;
    size_t cutoff_count;              /* 0: the usual ones */
    uint64_t cutoffs[PK_MAX_CUTOFFS]; /* per million, ascending */

    /* Samples. */
    bool symbols;
    bool sections; /* only the section table of an extbinary file */
};

struct pk_llvm_overlap_options {
    size_t size;
    const struct pk_read_options *read;
    bool escape;
    bool context_sensitive;
    struct pk_hot_choice hot;
    /* A function that meets any of these is listed. */
    const char *function; /* a part of its name */
    bool has_value_cutoff;
    uint64_t value_cutoff;      /* a count that it reaches in the test profile */
    uint64_t similarity_cutoff; /* per million; its samples are less alike than this */
};

struct pk_llvm_order_options {
    size_t size;
    const struct pk_read_options *read;
    bool escape;
    unsigned test_traces; /* so many of the last traces only rate the order */
};

/* The inputs are files, because a listing describes how a file is stored. `output` may be "-".
 * The `_memory` twins work as those of report.h do. */
PK_API PK_MUST_CHECK pk_error *pk_llvm_show(const char *input, const char *output,
                                            const struct pk_llvm_show_options *options);
PK_API PK_MUST_CHECK pk_error *pk_llvm_show_memory(const char *input,
                                                   const struct pk_llvm_show_options *options,
                                                   char **text, size_t *size);
/* Lists the functions that the debug information of a correlated program describes. */
PK_API PK_MUST_CHECK pk_error *pk_llvm_show_program(const char *program, const char *output,
                                                    const struct pk_llvm_show_options *options);
PK_API PK_MUST_CHECK pk_error *
pk_llvm_show_program_memory(const char *program, const struct pk_llvm_show_options *options,
                            char **text, size_t *size);
PK_API PK_MUST_CHECK pk_error *pk_llvm_overlap(const char *base, const char *test,
                                               const char *output,
                                               const struct pk_llvm_overlap_options *options);
PK_API PK_MUST_CHECK pk_error *pk_llvm_overlap_memory(const char *base, const char *test,
                                                      const struct pk_llvm_overlap_options *options,
                                                      char **text, size_t *size);
/* Orders the functions of the temporal traces, so that a starting program touches few pages. */
PK_API PK_MUST_CHECK pk_error *pk_llvm_order(const char *input, const char *output,
                                             const struct pk_llvm_order_options *options);
PK_API PK_MUST_CHECK pk_error *pk_llvm_order_memory(const char *input,
                                                    const struct pk_llvm_order_options *options,
                                                    char **text, size_t *size);

#endif
