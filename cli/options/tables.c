/* Walking the option tables, and the lists of words in them. */
#include "cli/options/options.h"

#include <string.h>

bool next_word(const char **list, const char *separator, struct word *word) {
    if (!*list)
        return false;
    *list += strspn(*list, separator);
    *word = (struct word){*list, (int)strcspn(*list, separator)};
    *list += word->length;
    return word->length > 0;
}

bool has_word(const char *list, const char *separator, struct word wanted) {
    for (struct word word; next_word(&list, separator, &word);)
        if (word.length == wanted.length &&
            memcmp(word.text, wanted.text, (size_t)word.length) == 0)
            return true;
    return false;
}

bool next_option(const struct command *command, struct option_walk *walk) {
    const struct option_use *uses = command ? command->options : NULL;
    for (; uses && (walk->group = uses[walk->use].group); walk->use++, walk->next = 0)
        if (walk->next < walk->group->count) {
            walk->row = &walk->group->rows[walk->next++];
            return true;
        }
    return false;
}

bool next_listed_option(const struct cli *cli, struct option_walk *walk) {
    while (next_option(cli->command, walk))
        if (option_names(cli, walk->row) && walk->row->help)
            return true;
    return false;
}

const struct option_row *find_option(const struct command *command, const char *name) {
    for (struct option_walk walk = {0}; next_option(command, &walk);)
        if (has_word(walk.row->native, "|", first_name(name)))
            return walk.row;
    return NULL;
}
