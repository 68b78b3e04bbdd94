/* print_blocks FILE [--binary|--module|--graph FILE]
 *
 * Prints the functions of a block profile as the public API gives them, one JSON object a line, for
 * tests to compare with other tools. Names must need no escaping. */
#include <inttypes.h>
#include <profkit/profkit.h>
#include <stdio.h>
#include <string.h>

static void print_number(const char *key, uint64_t value) {
    if (value == PK_UNKNOWN)
        printf(",\"%s\":null", key);
    else
        printf(",\"%s\":%" PRIu64, key, value);
}

static void print_place(const struct pk_block_place *place) {
    print_number("address", place->address);
    print_number("size", place->size);
    print_number("flags", place->flags);
    print_number("hash", place->hash);
    print_number("post_link_count", place->post_link_count);
    printf(",\"calls\":[");
    for (size_t i = 0; i < place->call_count; i++)
        printf("%s%u", i ? "," : "", place->calls[i]);
    printf("]");
}

static void print_edge(const struct pk_block_function *function, const struct pk_edge *edge) {
    printf("{\"flags\":%u", edge->flags);
    print_number("from", edge->from == PK_OUTSIDE ? PK_UNKNOWN : function->ids[edge->from]);
    print_number("to", edge->to == PK_OUTSIDE ? PK_UNKNOWN : function->ids[edge->to]);
    print_number("probability", edge->probability);
    print_number("count", edge->count);
    print_number("deficit", edge->deficit);
    printf("}");
}

static void print_function(const char *name, const struct pk_block_function *function) {
    printf("{\"name\":\"%s\",\"scale\":\"%s\"", name, pk_block_scale_name(function->scale));
    print_number("entry_count", function->entry_count);
    print_number("first_line", function->first_line);
    printf(",\"blocks\":[");
    for (size_t i = 0; i < function->block_count; i++) {
        printf("%s{\"id\":%u", i ? "," : "", function->ids[i]);
        if (function->counts)
            print_number("value", function->counts[i]);
        if (function->frequencies)
            printf(",\"value\":%.17g", function->frequencies[i]);
        if (function->places)
            print_place(&function->places[i]);
        printf("}");
    }
    printf("],\"edges\":[");
    for (size_t i = 0; i < function->edge_count; i++) {
        printf("%s", i ? "," : "");
        print_edge(function, &function->edges[i]);
    }
    printf("]}\n");
}

static const char *option(int argc, char **argv, const char *name) {
    return argc == 4 && strcmp(argv[2], name) == 0 ? argv[3] : NULL;
}

int main(int argc, char **argv) {
    if (argc != 2 && argc != 4)
        return 2;
    const char *graph = option(argc, argv, "--graph");
    struct pk_block_read_options reading = {sizeof reading,
                                            .module = option(argc, argv, "--module")};
    struct pk_read_options read = {sizeof read, .binary = option(argc, argv, "--binary"),
                                   .blocks = &reading};
    struct pk_block_convert_options solving = {sizeof solving, .graphs = {&graph, graph != NULL}};
    struct pk_convert_options convert = {sizeof convert, .blocks = &solving};
    pk_profile *profile;
    pk_error *error = pk_read_file(argv[1], &read, &profile);
    if (!error)
        error = pk_convert(profile, &convert);
    for (size_t i = 0; !error && i < pk_blocks_function_count(profile); i++) {
        struct pk_name name;
        const struct pk_block_function *function = pk_blocks_function(profile, i, &name);
        print_function(name.text, function);
    }
    int status = error != NULL;
    if (error)
        fprintf(stderr, "%s\n", pk_error_message(error));
    pk_error_free(error);
    pk_profile_free(profile);
    return status;
}
