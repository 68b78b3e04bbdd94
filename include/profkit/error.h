/* Errors stop an operation and are returned. Diagnostics are survivable and go to a listener. */
#ifndef PROFKIT_ERROR_H
#define PROFKIT_ERROR_H

#include <profkit/base.h>
#include <profkit/faults.h>

enum pk_error_code {
    PK_ERROR_SYSTEM = 1,   /* the operating system refused; see `system_errno` */
    PK_ERROR_NO_MEMORY,    /* an allocation failed */
    PK_ERROR_USAGE,        /* the options are wrong, whatever the input */
    PK_ERROR_EMPTY,        /* a file of no bytes, or nothing to work on */
    PK_ERROR_UNRECOGNIZED, /* not a profile */
    PK_ERROR_TRUNCATED,    /* a profile that ends early */
    PK_ERROR_MALFORMED,    /* a profile that breaks its format's rules */
    PK_ERROR_VERSION,      /* a format version or flag that is not known */
    PK_ERROR_LIMIT,        /* past a documented limit */
    PK_ERROR_NEEDS_INPUT,  /* needs a companion file, such as a binary or a graph */
    PK_ERROR_INCOMPATIBLE, /* inputs that do not belong together */
    PK_ERROR_LOSSY,        /* would drop data, and `lossy` is not set */
    PK_ERROR_IMPOSSIBLE,   /* cannot be done honestly */
};

#define PK_NO_OFFSET UINT64_MAX

struct pk_error_details {
    enum pk_error_code code;
    const char *cause;
    const char *advice;   /* what to do; may be NULL */
    const char *file;     /* may be NULL */
    const char *function; /* may be NULL */
    const char *id;       /* the stable id of `fault`; NULL if it has none */
    uint64_t offset;      /* PK_NO_OFFSET if none */
    uint64_t line;        /* from 1; 0 if none */
    int system_errno;
    enum pk_fault fault;   /* PK_FAULT_NONE if the code says all that there is to test */
    enum pk_remedy remedy; /* what the end of `advice` refers to */
    /* The count of PK_FAULT_COUNTER_IMPLAUSIBLE, or regcomp's code for PK_FAULT_BAD_PATTERN. */
    uint64_t number;
};

/* The details, and their texts, are valid until the error is freed. */
PK_API const struct pk_error_details *pk_error_details(const pk_error *error);
/* One line with file, place, cause and advice. Names in it are bytes from the input. It is valid
 * until the next call with this error, or until the error is freed. */
PK_API const char *pk_error_message(pk_error *error);
PK_API void pk_error_free(pk_error *error);

enum pk_severity { PK_NOTE = 1, PK_WARNING, PK_ERROR };

/* A diagnostic, and all that it points to, is valid only during the call to the listener. */
struct pk_diagnostic {
    const char *id; /* stable, such as "counter-saturated" */
    enum pk_severity severity;
    const char *message;
    const char *file;      /* may be NULL */
    const char *function;  /* may be NULL */
    const pk_error *cause; /* why an input was skipped; else NULL */
    enum pk_fault fault;
    enum pk_remedy remedy; /* what the end of `message` refers to */
};

/* Called from one thread at a time, in an order that does not depend on the thread count. */
struct pk_listener {
    void (*receive)(const struct pk_diagnostic *diagnostic, void *arg);
    void *arg;
};

#endif
