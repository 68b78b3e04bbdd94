/* The words with which llvm-profdata opens its message for each of our faults. */
#ifndef CLI_LLVM_WORDINGS_H
#define CLI_LLVM_WORDINGS_H

#include <profkit/error.h>

struct wording {
    enum pk_fault fault;
    enum pk_error_code code;
    uint64_t number;
    const char *counters;
    const char *samples; /* NULL: the same */
    bool line_after_file;
    bool number_first; /* the words are followed by the fault's number */
    bool nameless;     /* the file comes after the words */
    enum {
        HINT_NONE,
        HINT_KIND,
        HINT_SAME_BINARY,
        HINT_UPDATE
    } hint; /* a further line that follows */
};

/* Never NULL. The words are empty for a fault that llvm-profdata does not know. */
const struct wording *wording_for(const struct pk_error_details *fault);

#endif
