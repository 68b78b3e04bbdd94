/* The words with which llvm-profdata opens its message for each of our faults. */
#ifndef CLI_LLVM_WORDINGS_H
#define CLI_LLVM_WORDINGS_H

#include <profkit/error.h>

#define COUNTER_MISMATCH " change detected (counter mismatch)"
#define UNRECOGNIZED "unrecognized instrumentation profile encoding format"

struct wording {
    const char *id;
    enum pk_error_code code;
    const char *phrase; /* in our cause, where id and code do not tell faults apart */
    const char *counters;
    const char *samples; /* NULL: the same */
    bool line_after_file;
    bool number_first; /* the words are followed by the first number in our cause */
    bool nameless;     /* the file comes after the words */
};

/* Never NULL. The words are empty for a fault that llvm-profdata does not know. */
const struct wording *wording_for(const struct pk_error_details *fault);

#endif
