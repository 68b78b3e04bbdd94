/* From the command that builds an object to one that prints its instrumented IR and writes no
 * file. Whatever can change the IR stays as it is. */
#include "formats/graph/compile_commands.h"

#include "formats/graph/ir_dump.h"
#include "support/io/source.h"
#include "support/text/lines.h"

enum { MAX_RESPONSE_FILES = 100 };

/* A final `*` stands for any ending. */
static const char *const dropped_with_value[] = {"-o",
                                                 "--output",
                                                 "-MF",
                                                 "-MT",
                                                 "-MQ",
                                                 "-MJ",
                                                 "-dependency-file",
                                                 "-dependency-dot",
                                                 "--serialize-diagnostics",
                                                 "-serialize-diagnostics",
                                                 "-index-store-path",
                                                 "-dumpdir",
                                                 "-gen-cdb-fragment-path",
                                                 "-index-unit-output-path",
                                                 NULL};

static const char *const dropped[] = {
    /* These write files. */
    "-c", "-S", "--output=*", "-MD", "-MMD", "-MP", "-MG", "-MV", "-MF*", "-MT*", "-MQ*", "-MJ*",
    "--write-dependencies", "--write-user-dependencies", "-Wp,-MD,*", "-Wp,-MMD,*", "-save-temps*",
    "--save-temps*", "-save-stats*", "--save-stats*", "-ftime-trace*", "-ftime-report*",
    "-fstack-usage", "-fsave-optimization-record*", "-foptimization-record-*", "-gsplit-dwarf*",
    "-fproc-stat-report*", "-fthin-link-bitcode=*", "-fmodule-output*", "-Rpass*",
    /* These choose another kind of PGO or coverage. */
    "-fprofile-generate", "-fprofile-generate=*", "-fprofile-generate-cold-function-coverage*",
    "-fprofile-use*", "-fprofile-instr-*", "-fprofile-instrument*", "-fcs-profile-generate*",
    "-fprofile-sample-*", "-fauto-profile*", "-fprofile-remapping-file=*", "-fprofile-continuous",
    "-fno-profile-generate", "-fno-profile-instr-generate", "-fmemory-profile-use=*",
    "-fpseudo-probe-for-profiling", "-ftemporal-profile", "-fcoverage-mapping", "-fcoverage-mcdc",
    "-fprofile-arcs", "-ftest-coverage", "--coverage", "-coverage", NULL};

/* After -mllvm. They print, or send the dump elsewhere. */
static const char *const dropped_llvm_options[] = {
    "print-*", "ir-dump-directory=*", "filter-print-funcs=*", "pgo-view-*", "stats", NULL};

/* A cache would store the result, and a distributor would run the compiler elsewhere. */
static const char *const launchers[] = {"ccache", "sccache", "distcc", "icecc", "buildcache", NULL};

static const char *const extensions_without_functions[] = {"s", "S",  "sx",  "asm", "nasm", "rc",
                                                           "h", "hh", "hpp", "hxx", NULL};

static const char *const languages_without_functions[] = {
    "assembler*", "c-header", "c++-header", "objective-c-header", "objective-c++-header", NULL};

/* Value names tell the blocks that instrumentation adds from those of the program. The start of
 * the second dump shows that the first is complete, and that the compiler can be ended. */
static const char *const added[] = {"-fprofile-generate",
                                    "-fno-discard-value-names",
                                    "-mllvm",
                                    PK_IR_DUMP_OPTION,
                                    "-mllvm",
                                    "-print-before=instrprof",
                                    "-S",
                                    "-emit-llvm",
                                    "-o",
                                    "-",
                                    "-w",
                                    "-Qunused-arguments",
                                    "-fno-color-diagnostics",
                                    "-fno-crash-diagnostics"};

static bool matches(const char *word, const char *const *patterns) {
    for (; *patterns; patterns++) {
        size_t size = strcspn(*patterns, "*");
        if (strncmp(word, *patterns, size) == 0 && ((*patterns)[size] || !word[size]))
            return true;
    }
    return false;
}

static const char *after_last(const char *text, char separator) {
    const char *found = strrchr(text, separator);
    return found ? found + 1 : text;
}

static pk_error *read_words(const char *path, struct pk_arena *arena, pk_word_list *words) {
    struct pk_source source = {0};
    PK_TRY_ALLOC(path);
    PK_TRY(pk_source_open_text(&source, path));
    return pk_source_finish(&source,
                            pk_split_words(pk_lines_over(source.bytes).rest, arena, words));
}

/* `pending` holds the words that are still to come, the next one last. */
static pk_error *expand(const struct pk_compile_command *command, struct pk_arena *arena,
                        pk_word_list *pending, pk_word_list *words) {
    for (size_t i = command->arguments.count; i-- > 0;)
        PK_TRY_ALLOC(PK_ARRAY_PUSH(pending, command->arguments.items[i]));
    for (unsigned files = 0; pending->count;) {
        const char *word = pending->items[--pending->count];
        if (word[0] != '@' || !words->count) {
            PK_TRY_ALLOC(PK_ARRAY_PUSH(words, word));
            continue;
        }
        if (++files > MAX_RESPONSE_FILES)
            return pk_error_new(PK_ERROR_LIMIT, "its command reads more than %d response files",
                                MAX_RESPONSE_FILES);
        size_t kept = words->count;
        PK_TRY(read_words(pk_path_from(command->directory, word + 1, arena), arena, words));
        for (; words->count > kept; words->count--)
            PK_TRY_ALLOC(PK_ARRAY_PUSH(pending, words->items[words->count - 1]));
    }
    return NULL;
}

static bool compiles_functions(const struct pk_compile_command *command,
                               const pk_word_list *words) {
    bool result = !matches(after_last(command->file, '.'), extensions_without_functions);
    for (size_t i = 1; i < words->count; i++) {
        const char *word = words->items[i];
        if (strcmp(word, "-emit-pch") == 0)
            return false;
        if (strncmp(word, "-x", 2) == 0 && (word[2] || i + 1 < words->count))
            result =
                !matches(word[2] ? word + 2 : words->items[i + 1], languages_without_functions);
    }
    return result;
}

/* How many words from this one on are left out. */
static size_t words_to_drop(const char *const *words, size_t left) {
    const char *next = left > 1 ? words[1] : "";
    if (strcmp(words[0], "-mllvm") == 0)
        return matches(next + strspn(next, "-"), dropped_llvm_options) ? 2 : 0;
    if (strcmp(words[0], "-Xclang") == 0)
        return matches(next, dropped_with_value) ? 4 : matches(next, dropped) ? 2 : 0;
    if (matches(words[0], dropped_with_value))
        return 2;
    bool names_output = strncmp(words[0], "-o", 2) == 0 && strncmp(words[0], "-obj", 4) != 0;
    return names_output || matches(words[0], dropped);
}

/* Types would triple the text, and only lines are kept. */
static const char *with_lines_only(const char *word) {
    static const char *const full[] = {"-g", "-g2", "-g3", "-ggdb*", "-glldb", "-gfull", NULL};
    return matches(word, full) && strcmp(word, "-ggdb0") != 0 ? "-gline-tables-only" : word;
}

/* Their flags have other names, so such a command would write into the build. */
static pk_error *refuse_cl_options(const pk_word_list *words, size_t compiler) {
    static const char *const names[] = {"cl", "cl.exe", "clang-cl*", NULL};
    bool is_cl = matches(after_last(words->items[compiler], '/'), names);
    for (size_t i = compiler; i < words->count; i++)
        is_cl |= strcmp(words->items[i], "--driver-mode=cl") == 0;
    if (!is_cl)
        return NULL;
    return pk_error_advise(
        pk_error_new(PK_ERROR_IMPOSSIBLE, "its command has the options of cl.exe"),
        "make IR dumps in the build itself, and give those");
}

static pk_error *rewrite(const pk_word_list *given, pk_word_list *words) {
    static const char *const passing_on[] = {"-mllvm", "-X*", NULL};
    PK_TRY_ALLOC(PK_ARRAY_RESERVE(words, given->count + PK_COUNT_OF(added) + 1));
    size_t at = 0;
    while (at + 1 < given->count && matches(after_last(given->items[at], '/'), launchers))
        at++;
    PK_TRY(refuse_cl_options(given, at));
    words->items[words->count++] = given->items[at++];
    while (at < given->count && strcmp(given->items[at], "--") != 0) {
        size_t unwanted = words_to_drop(given->items + at, given->count - at);
        if (unwanted) {
            at += unwanted;
            continue;
        }
        const char *word = given->items[at++];
        words->items[words->count++] = with_lines_only(word);
        if (matches(word, passing_on) && at < given->count)
            words->items[words->count++] = given->items[at++];
    }
    for (size_t i = 0; i < PK_COUNT_OF(added); i++)
        words->items[words->count++] = added[i];
    while (at < given->count)
        words->items[words->count++] = given->items[at++];
    words->items[words->count++] = NULL;
    return NULL;
}

pk_error *pk_dump_command_of(const struct pk_compile_command *command, struct pk_arena *arena,
                             pk_word_list *words) {
    pk_word_list pending = {0}, given = {0};
    pk_error *error = expand(command, arena, &pending, &given);
    if (!error && given.count && compiles_functions(command, &given))
        error = rewrite(&given, words);
    PK_ARRAY_FREE(&pending);
    PK_ARRAY_FREE(&given);
    return error;
}
