/* The functions that a policy requires to be hot. */
#include "support/os/parallel.h"
#include "validate/checks/checks.h"

/* Compilers call an inlined copy hot by its total, and anything else by its largest count. */
static uint64_t heat_of(const struct pk_subject *subject, pk_name_id name) {
    struct pk_weight weight = subject->weights[name];
    return subject->profile->kinds & PK_SAMPLES ? PK_MAX(weight.total, weight.max) : weight.max;
}

enum { NAMES_IN_A_TASK = 4096, MOST_TASKS = 16 };

struct search {
    const struct pk_subject *subject;
    const struct pk_patterns *patterns;
    uint64_t needed;
    bool among_hot; /* or among the others */
    size_t task_count;
    pk_name_id *hottest; /* for each task and pattern; PK_NONE if no function matches */
};

struct candidate {
    const struct pk_subject *subject;
    pk_name_id *hottest; /* for each pattern */
    pk_name_id name;
};

static void keep_hotter(pk_name_id pattern, void *arg) {
    const struct candidate *candidate = arg;
    pk_name_id *best = &candidate->hottest[pattern];
    if (*best == PK_NONE ||
        heat_of(candidate->subject, candidate->name) > heat_of(candidate->subject, *best))
        *best = candidate->name;
}

static pk_error *search_part(void *arg, size_t task) {
    const struct search *search = arg;
    const struct pk_subject *subject = search->subject;
    size_t count = subject->profile->names.entries.count, part = count / search->task_count + 1;
    pk_name_id *hottest = search->hottest + task * search->patterns->texts.entries.count;
    for (pk_name_id id = (pk_name_id)(task * part); id < PK_MIN((task + 1) * part, count); id++)
        if ((heat_of(subject, id) >= search->needed) == search->among_hot)
            pk_patterns_match(search->patterns, pk_subject_name(subject, id), keep_hotter,
                              &(struct candidate){subject, hottest, id});
    return NULL;
}

/* Leaves the result in the first task's part of `hottest`. */
static pk_error *run_search(struct search *search, bool among_hot, bool *all_match) {
    size_t count = search->patterns->texts.entries.count;
    search->among_hot = among_hot;
    PK_TRY(pk_parallel_tasks(search->subject->validation->read.threads, search->task_count,
                             search_part, search));
    for (size_t i = count; i < search->task_count * count; i++)
        if (search->hottest[i] != PK_NONE)
            keep_hotter((pk_name_id)(i % count),
                        &(struct candidate){search->subject, search->hottest, search->hottest[i]});
    *all_match = true;
    for (size_t i = 0; i < count; i++)
        *all_match &= search->hottest[i] != PK_NONE;
    return NULL;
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
    if (!count)
        return NULL;
    uint64_t hot = pk_hot_count(subject);
    struct search search = {
        subject, patterns, subject->purpose == PK_FOR_PGO ? hot : 1,
        .task_count =
            PK_MIN(subject->profile->names.entries.count / NAMES_IN_A_TASK + 1, MOST_TASKS)};
    PK_TRY_ALLOC(search.hottest =
                     pk_scratch(subject, search.task_count * count, sizeof *search.hottest));
    memset(search.hottest, 0xff, search.task_count * count * sizeof *search.hottest);
    bool all_match = false;
    PK_TRY(run_search(&search, true, &all_match));
    if (!all_match)
        PK_TRY(run_search(&search, false, &all_match));
    for (pk_name_id pattern = 0; pattern < count; pattern++)
        report(&search, pattern);
    return NULL;
}
