/* The functions that a policy requires to be hot. */
#include "support/os/parallel.h"
#include "validate/checks/checks.h"

#include <stdatomic.h>

/* Compilers call an inlined copy hot by its total, and anything else by its largest count. */
static uint64_t heat_of(const struct pk_subject *subject, pk_name_id name) {
    struct pk_weight weight = subject->weights[name];
    return subject->profile->kinds & PK_SAMPLES ? PK_MAX(weight.total, weight.max) : weight.max;
}

struct search {
    const struct pk_subject *subject;
    const struct pk_patterns *patterns;
    uint64_t needed;
    bool among_hot;              /* or among the others */
    _Atomic pk_name_id *hottest; /* for each pattern; PK_NONE if no function matches */
};

struct candidate {
    const struct search *search;
    pk_name_id name;
};

static void keep_hotter(pk_name_id pattern, void *arg) {
    const struct candidate *candidate = arg;
    const struct search *search = candidate->search;
    uint64_t heat = heat_of(search->subject, candidate->name);
    for (pk_name_id best = search->hottest[pattern];
         best == PK_NONE || heat > heat_of(search->subject, best);)
        if (atomic_compare_exchange_weak(&search->hottest[pattern], &best, candidate->name))
            break;
}

static void search_names(void *arg, size_t begin, size_t end) {
    const struct search *search = arg;
    for (pk_name_id id = (pk_name_id)begin; id < end; id++)
        if ((heat_of(search->subject, id) >= search->needed) == search->among_hot)
            pk_patterns_match(search->patterns, pk_subject_name(search->subject, id), keep_hotter,
                              &(struct candidate){search, id});
}

/* Gives whether every pattern has a match. */
static bool run_search(struct search *search, bool among_hot) {
    enum { NAMES_IN_A_TASK = 4096 };
    search->among_hot = among_hot;
    pk_parallel_ranges(search->subject->validation->read.threads,
                       search->subject->profile->names.entries.count, NAMES_IN_A_TASK, search_names,
                       search);
    for (size_t i = 0; i < search->patterns->texts.entries.count; i++)
        if (search->hottest[i] == PK_NONE)
            return false;
    return true;
}

static void report(const struct search *search, pk_name_id pattern) {
    const char *text = pk_name_text(&search->patterns->texts, pattern).data;
    pk_name_id best = search->hottest[pattern];
    struct pk_finding_details details = {PK_RULE_REQUIRED_FUNCTION_COLD};
    if (best == PK_NONE)
        pk_add_finding(search->subject, details, "no function matches '%s'", text);
    else if (heat_of(search->subject, best) < search->needed)
        pk_add_finding(search->subject, details,
                       "'%s' reaches a count of %" PRIu64 ", and needs %" PRIu64, text,
                       heat_of(search->subject, best), search->needed);
}

/* Demangling is slow, so the functions that are not hot are searched only to explain a failure. */
pk_error *pk_check_required(const struct pk_subject *subject) {
    const struct pk_patterns *patterns = &subject->validation->options.policy->required;
    size_t count = patterns->texts.entries.count;
    struct search search = {subject, patterns,
                            subject->purpose == PK_FOR_PGO ? pk_hot_count(subject) : 1};
    if (!count)
        return NULL;
    PK_TRY_ALLOC(search.hottest = pk_scratch(subject, count, sizeof *search.hottest));
    for (size_t i = 0; i < count; i++)
        search.hottest[i] = PK_NONE;
    if (!run_search(&search, true))
        run_search(&search, false);
    for (pk_name_id pattern = 0; pattern < count; pattern++)
        report(&search, pattern);
    return NULL;
}
