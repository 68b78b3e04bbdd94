#include "cli/options/repeat.h"

#include <string.h>

static void put_quoted(FILE *stream, const char *word) {
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+./,:=@%";
    const char *quote = *word && !word[strspn(word, plain)] ? "" : "'";
    fputs(quote, stream);
    for (; *word; word++)
        if (*word == '\'')
            fputs("'\\''", stream);
        else
            fputc(*word, stream);
    fputs(quote, stream);
}

static bool decides_result(const struct option_row *row) {
    return strcmp(row->native, "output|o") != 0 && strcmp(row->native, "jobs|j") != 0;
}

static void put_option(FILE *stream, const struct given_option *option) {
    const char *name = option->row->native;
    fprintf(stream, " --%.*s", (int)strcspn(name, "|"), name);
    if (!option->value)
        return;
    bool is_optional = !option->row->argument || option->row->implied;
    fputc(is_optional ? '=' : ' ', stream);
    put_quoted(stream, option->value);
}

char *repeat_as(const struct cli *cli, const struct command *command, struct pk_strings operands,
                const char *ending) {
    char *text = NULL;
    size_t size;
    FILE *stream = open_memstream(&text, &size);
    if (!stream)
        return NULL;
    fprintf(stream, "%s %s", cli->program, command->name);
    /* Options follow, so "--" cannot protect a file whose name starts with a dash. */
    for (size_t i = 0; i < operands.count; i++) {
        fputs(operands.items[i][0] == '-' && operands.items[i][1] ? " ./" : " ", stream);
        put_quoted(stream, operands.items[i]);
    }
    for (const struct given_option *option = cli->given; option; option = option->next)
        if (decides_result(option->row) && find_option(command, option->name))
            put_option(stream, option);
    fputs(ending, stream);
    fclose(stream);
    return text;
}

const char *validate_fix_words(const pk_profile *profile) {
    bool sampled = profile && (pk_profile_kinds(profile) & PK_SAMPLES);
    if (profile && (pk_profile_kinds(profile) & PK_GCOV))
        return " --fix -o fixed";
    return sampled ? " --fix -o fixed.prof" : " --fix -o fixed.profdata";
}
