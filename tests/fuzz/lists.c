/* Input lists, symbol lists and response files. */
#include "tests/fuzz/fuzz.h"

#include "cli/options/options.h"

#include <fcntl.h>
#include <unistd.h>

/* These inputs name other files, which are then opened. Without slashes, and in a folder of the
 * corpus, they cannot name a device or the whole disk. Gives the folder to return to. */
static int enter_corpus(struct pk_span text, const char **path) {
    struct pk_sink confined = {0};
    for (size_t i = 0; i < text.size; i++)
        pk_put_u8(&confined, (uint8_t)(text.data[i] == '/' ? '_' : text.data[i]));
    *path = fuzz_as_file(0, pk_sink_bytes(&confined));
    pk_sink_release(&confined);
    int outer = open(".", O_RDONLY);
    if (outer < 0 || chdir(PK_CORPUS "/lists") != 0)
        fuzz_fail("cannot enter the corpus");
    return outer;
}

static void leave_corpus(int outer) {
    if (fchdir(outer) != 0 || close(outer) != 0)
        fuzz_fail("cannot leave the corpus");
}

void fuzz_input_list(const struct fuzz_input *input) {
    const char *list, *path;
    int outer = enter_corpus(input->first, &list);
    pk_merger *merger;
    fuzz_require(pk_merger_new(NULL, &merger), "starting a merge");
    bool is_sound = fuzz_succeeded(pk_merger_add_list(merger, list));
    uint64_t weight;
    for (size_t i = 0; is_sound && (path = pk_merger_input(merger, i, &weight)); i++)
        if (!weight || !*path)
            fuzz_fail("input %zu has no weight or no path", i);
    pk_merger_free(merger);
    leave_corpus(outer);
}

void fuzz_symbol_list(const struct fuzz_input *input) {
    const struct pk_sample_convert_options samples = {sizeof samples,
                                                      .symbol_file = fuzz_as_file(0, input->first)};
    const struct pk_convert_options options = {sizeof options, .samples = &samples};
    pk_profile *profile;
    fuzz_require(pk_read_file(PK_CORPUS "/sample/nested.proftext", NULL, &profile), "reading");
    if (fuzz_succeeded(pk_convert(profile, &options)))
        fuzz_check_profile(profile, input->choice);
    else
        pk_profile_free(profile);
}

/* False if the file is refused. The words start with the program's name. */
static bool expand_file(struct cli *cli, const char *path, int *count, char ***words) {
    char program[] = "fuzz", file[40];
    snprintf(file, sizeof file, "@%s", path);
    char *given[] = {program, file}, **expanded = given;
    *count = 2;
    bool is_sound = expand_response_files(cli, count, &expanded) == 0;
    *words = expanded;
    return is_sound;
}

/* Words that are quoted and expanded again must stay as they are. */
static void check_quoted(struct cli *cli, int count, char **words) {
    struct pk_sink quoted = {0};
    for (int i = 1; i < count; i++) {
        pk_put_text(&quoted, " ''");
        for (const char *at = words[i]; *at; at++)
            pk_put_bytes(&quoted, (char[]){'\\', *at}, 2);
    }
    int again_count;
    char **again;
    if (!expand_file(cli, fuzz_as_file(1, pk_sink_bytes(&quoted)), &again_count, &again) ||
        again_count != count)
        fuzz_fail("quoting changes the number of words");
    for (int i = 1; i < count; i++)
        if (strcmp(words[i], again[i]) != 0)
            fuzz_fail("quoting changes word %d", i);
    pk_sink_release(&quoted);
}

void fuzz_response_file(const struct fuzz_input *input) {
    const char *path;
    int outer = enter_corpus(input->first, &path), count;
    struct cli cli = {"fuzz", &native_dialect};
    char **words;
    if (expand_file(&cli, path, &count, &words))
        check_quoted(&cli, count, words);
    cli_release(&cli);
    leave_corpus(outer);
}
