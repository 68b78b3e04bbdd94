/* Text from an input, on its way to a terminal. */
#include "cli/cli.h"

#include <stdlib.h>
#include <string.h>

void cli_put_escaped(FILE *stream, const char *text) {
    size_t length = strlen(text);
    char *escaped = malloc(PK_ESCAPED_SIZE(length));
    if (escaped)
        fwrite(escaped, 1, pk_escape(text, length, escaped), stream);
    free(escaped);
}

void cli_put_part(const char *text) {
    if (text && *text) {
        cli_put_escaped(stderr, text);
        fputs(": ", stderr);
    }
}
