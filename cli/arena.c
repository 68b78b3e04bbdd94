/* Memory for what the command line parses, released when the program ends. */
#include "cli/cli.h"

#include <stdlib.h>
#include <string.h>

struct arena_block {
    struct arena_block *next;
    max_align_t bytes[];
};

void *cli_allocate(struct cli *cli, size_t size) {
    struct arena_block *block = calloc(1, sizeof *block + size);
    if (!block)
        exit(cli_input_error(cli, "out of memory"));
    block->next = cli->arena;
    cli->arena = block;
    return block->bytes;
}

void cli_append(struct cli *cli, struct pk_strings *list, const char *item) {
    const char **items = (const char **)list->items;
    /* The capacity is the next power of two, so it need not be stored. */
    if ((list->count & (list->count - 1)) == 0) {
        items = cli_allocate(cli, (list->count ? 2 * list->count : 1) * sizeof *items);
        if (list->count)
            memcpy(items, list->items, list->count * sizeof *items);
    }
    items[list->count++] = item;
    list->items = items;
}

void cli_release(struct cli *cli) {
    while (cli->arena) {
        struct arena_block *block = cli->arena;
        cli->arena = block->next;
        free(block);
    }
}
