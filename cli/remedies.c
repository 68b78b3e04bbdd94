/* How the user of each command line follows the library's advice. */
#include "cli/options/options.h"

#include <string.h>

/* `option` is the first native name of an option. A command that has that option names it as its
 * dialect does; any other command points to `command`, which has it. */
static const struct remedy {
    const char *command, *option, *value;
} remedies[PK_REMEDY_COUNT] = {
    [PK_REMEDY_ACCEPT_LOSS] = {"merge", "lossy"},
    [PK_REMEDY_CANONICALIZE] = {"convert", "canonicalize"},
    [PK_REMEDY_CHOOSE_BUILD] = {"validate", "against"},
    [PK_REMEDY_CHOOSE_GCC] = {"convert", "gcc", "16"},
    [PK_REMEDY_CHOOSE_HEAP] = {"show", "heap"},
    [PK_REMEDY_CHOOSE_HEAP_VERSION] = {"convert", "memprof-version"},
    [PK_REMEDY_CHOOSE_INPUT_FORMAT] = {"convert", "from"},
    [PK_REMEDY_CHOOSE_INPUT_SCALE] = {"convert", "input-scale"},
    [PK_REMEDY_CHOOSE_LLVM] = {"convert", "llvm"},
    [PK_REMEDY_CHOOSE_LLVM_22] = {"convert", "llvm", "22"},
    [PK_REMEDY_CHOOSE_OUTPUT_FORMAT] = {"convert", "to"},
    [PK_REMEDY_CHOOSE_PGO] = {"validate", "for", "pgo"},
    [PK_REMEDY_CHOOSE_SCALE] = {"convert", "scale"},
    [PK_REMEDY_COMPARE] = {"diff"},
    [PK_REMEDY_CONVERT] = {"convert"},
    [PK_REMEDY_EXCLUDE_FUNCTION] = {"convert", "no-function"},
    [PK_REMEDY_FIX_WITH_LOSS] = {"validate", "fix", "--lossy"},
    [PK_REMEDY_GIVE_BINARY] = {"convert", "binary"},
    [PK_REMEDY_GIVE_GCNO] = {"convert", "gcno"},
    [PK_REMEDY_GIVE_GRAPH] = {"convert", "graph", "FILE"},
    [PK_REMEDY_GIVE_MODULE] = {"convert", "module", "FILE.ll"},
    [PK_REMEDY_GIVE_PROFILED_BINARY] = {"convert", "binary"},
    [PK_REMEDY_KEEP_HASHES] = {"convert", "keep-hashes"},
    [PK_REMEDY_KEEP_ZERO_RECORDS] = {"merge", "sparse=false"},
    [PK_REMEDY_LIST_ALL_ROWS] = {"show", "top", "N, --all"},
    [PK_REMEDY_LIST_FORMATS] = {"formats"},
    [PK_REMEDY_LIST_FUNCTIONS] = {"show --all"},
    [PK_REMEDY_LIST_RULES] = {"explain"},
    [PK_REMEDY_MERGE] = {"merge"},
    [PK_REMEDY_NEST] = {"convert --nest"},
    [PK_REMEDY_REBASE] = {"rebase"},
    [PK_REMEDY_RENAME] = {"convert", "remap"},
    [PK_REMEDY_SEE_POLICY_EXAMPLE] = {"validate --help"},
    [PK_REMEDY_SHOW] = {"show"},
    [PK_REMEDY_SKIP_BAD_INPUTS] = {"merge", "skip-bad"},
};

const char *cli_remedy_words(const struct cli *cli, enum pk_remedy id,
                             char words[REMEDY_WORDS_SIZE]) {
    const struct remedy *remedy = &remedies[id];
    const char *special = cli->dialect->remedy_words ? cli->dialect->remedy_words[id] : NULL;
    if (special || !remedy->command)
        return special;
    const struct option_row *row =
        remedy->option ? find_option(cli->command, remedy->option) : NULL;
    const char *names = row ? option_names(cli, row) : NULL;
    const char *name = names && cli->dialect->id != DIALECT_NATIVE ? names : remedy->option;
    snprintf(words, REMEDY_WORDS_SIZE, "%s%s%s%.*s%s%s", names ? "" : "profkit ",
             names ? "" : remedy->command,
             !name   ? ""
             : names ? "--"
                     : " --",
             name ? (int)strcspn(name, "|") : 0, name ? name : "", remedy->value ? " " : "",
             remedy->value ? remedy->value : "");
    return words;
}

void cli_put_remedy(const struct cli *cli, enum pk_remedy remedy, enum pk_error_code code) {
    char first[REMEDY_WORDS_SIZE], second[REMEDY_WORDS_SIZE];
    const char *words = cli_remedy_words(cli, remedy, first);
    if (words && code == PK_ERROR_LOSSY && remedy != PK_REMEDY_ACCEPT_LOSS)
        fprintf(stderr, " (%s or %s)", words, cli_remedy_words(cli, PK_REMEDY_ACCEPT_LOSS, second));
    else if (words)
        fprintf(stderr, " (%s)", words);
}

struct pk_strings cli_all_remedy_words(struct cli *cli) {
    const char **items = cli_allocate(cli, PK_REMEDY_COUNT * sizeof *items);
    for (enum pk_remedy remedy = 0; remedy < PK_REMEDY_COUNT; remedy++)
        items[remedy] = cli_remedy_words(cli, remedy, cli_allocate(cli, REMEDY_WORDS_SIZE));
    return (struct pk_strings){items, PK_REMEDY_COUNT};
}
