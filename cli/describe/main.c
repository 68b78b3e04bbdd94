#include "cli/describe/describe.h"

#include <string.h>

static const struct {
    const char *name;
    void (*print)(struct cli *cli);
} forms[] = {
    {"man", print_man_page}, {"bash", print_bash_completion}, {"zsh", print_zsh_completion}};

int main(int argc, char **argv) {
    for (size_t i = 0; argc == 4 && i < COUNT_OF(forms); i++) {
        if (strcmp(argv[1], forms[i].name) != 0)
            continue;
        struct cli cli = {argv[2],
                          strcmp(argv[2], "profkit") == 0 ? &native_dialect : &llvm_dialect};
        bool opened = freopen(argv[3], "w", stdout);
        if (opened)
            forms[i].print(&cli);
        if (opened && fflush(stdout) == 0 && !ferror(stdout))
            return 0;
        perror(argv[3]);
        return 1;
    }
    fputs("usage: profkit_describe man|bash|zsh profkit|profkit-profdata OUTPUT\n", stderr);
    return EXIT_USAGE;
}
