#include "cli/options/heap_options.h"

#include <stdlib.h>
#include <time.h>

#define AT(field) .offset = offsetof(struct heap_request, field)

static OPTION_SETTER(set_schema) {
    bool full;
    int status = set_bool(cli, row, name, value, &full);
    *(enum pk_heap_schema *)field = full ? PK_HEAP_SCHEMA_FULL : PK_HEAP_SCHEMA_HOT_COLD;
    return status;
}

static const struct option_row rows[] = {
    {"memprof-version", "memprof-version", "N", .set = set_choice, AT(write.version),
     .choices = "||2|3|4",
     .help = "write memprof version 2, 3 or 4; the default suits the data and the compiler"},
    {"memprof-full-schema", "memprof-full-schema", .set = set_schema, AT(write.schema),
     .help = "write every field of a heap context, or with =false only the four that compilers "
             "read; the default is the fields of the input"},
    {"memprof-random-hotness", "memprof-random-hotness", .set = set_bool, AT(random_hotness),
     .help = "for testing compilers: make each heap context cold or not, at random"},
    {"memprof-random-hotness-seed", "memprof-random-hotness-seed", "N", .set = set_unsigned,
     AT(seed), .help = "seed those random choices; the default, 0, picks a new seed"},
};

const struct option_group heap_options = {"Heap profiles", rows, COUNT_OF(rows), PK_HEAP};

/* The C library's generator, so that a seed gives what it gives in llvm-profdata. */
static bool toss_coin(void *arg) {
    (void)arg;
    return rand() % 2;
}

void heap_request_attach(struct heap_request *request, struct pk_convert_options *convert,
                         struct pk_write_options *write) {
    if (request->random_hotness) {
        unsigned seed = request->seed ? request->seed : (unsigned)time(NULL);
        fprintf(stderr, "random hotness seed = %u\n", seed);
        srand(seed);
        request->convert.make_cold = toss_coin;
    }
    convert->heap = SIZED(&request->convert);
    write->heap = SIZED(&request->write);
}
