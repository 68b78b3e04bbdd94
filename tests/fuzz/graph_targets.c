/* The targets for graph files, IR dumps and compile commands. None of them runs a command. */
#include "tests/fuzz/fuzz.h"

#include "convert/rebase/function/function.h"
#include "formats/graph/compile_commands.h"
#include "formats/graph/file.h"

#include <libdeflate.h>
#include <profkit/profkit.h>

/* A wrong checksum would keep nearly every mutation from the parser. NULL if it is refused. */
static pk_graphs *read_graphs(struct pk_span bytes) {
    struct pk_sink mended = {0};
    if (pk_is_graph_file(bytes)) {
        pk_put_bytes(&mended, bytes.data, bytes.size - PK_GRAPH_FILE_CHECKSUM_SIZE);
        pk_put_u32(&mended, libdeflate_crc32(0, mended.data, mended.used));
        bytes = pk_sink_bytes(&mended);
    }
    pk_graphs *graphs;
    bool is_read = fuzz_succeeded(pk_graphs_read_memory(bytes.data, bytes.size, &graphs));
    pk_sink_release(&mended);
    return is_read ? graphs : NULL;
}

static void check_round_trip(const pk_graphs *graphs) {
    void *first, *second;
    size_t first_size, second_size;
    pk_graphs *again;
    fuzz_require(pk_graphs_write_memory(graphs, &first, &first_size), "writing graphs");
    fuzz_require(pk_graphs_read_memory(first, first_size, &again), "reading written graphs");
    fuzz_require(pk_graphs_write_memory(again, &second, &second_size), "writing them again");
    if (!pk_span_equal((struct pk_span){first, first_size}, (struct pk_span){second, second_size}))
        fuzz_fail("graphs change when they are written and read");
    free(first);
    free(second);
    pk_graphs_free(again);
}

/* A profile that belongs to the graphs, with counts of many sizes that need not make a flow. */
static pk_profile *profile_for(const pk_graphs *graphs, uint64_t seed) {
    pk_profile *profile;
    fuzz_require(pk_profile_new(PK_COUNTERS, &profile), "making a profile");
    pk_counters_set_flags(profile, graphs->flags);
    unsigned shift = (unsigned)(seed % 63) + 1;
    struct pk_arena arena = {0};
    for (size_t i = 0; i < graphs->list.count; i++) {
        struct pk_record_data record;
        struct pk_span name = pk_name_text(&graphs->names, graphs->list.items[i].name);
        fuzz_require(pk_empty_record(&graphs->list.items[i], &arena, &record), "making a record");
        for (size_t k = 0; k < record.counter_count; k++)
            record.counts[k] = (seed = seed * 6364136223846793005 + 1) >> shift;
        fuzz_require(pk_counters_add(profile, name.data, name.size, &record), "adding a record");
    }
    pk_arena_release(&arena);
    return profile;
}

static void check_fit(const pk_profile *profile, const pk_graphs *onto) {
    for (size_t i = 0; i < profile->counters.records.count; i++) {
        const struct pk_record *record = &profile->counters.records.items[i];
        const struct pk_graph *graph =
            pk_graphs_find(onto, pk_name_text(&profile->names, record->name), record->data.hash);
        if (!graph || record->data.counter_count != graph->counter_count + graph->select_count ||
            memcmp(record->data.site_counts, graph->site_counts, sizeof graph->site_counts) != 0)
            fuzz_fail("a carried record does not fit its graph");
    }
}

void fuzz_graphs(const struct fuzz_input *input) {
    pk_graphs *from = read_graphs(input->first), *onto = read_graphs(input->second);
    if (from)
        check_round_trip(from);
    if (from && onto) {
        check_round_trip(onto);
        const struct pk_rebase_options options = {sizeof options, .from_graphs = from,
                                                  .onto_graphs = onto};
        pk_profile *profile = profile_for(from, input->choice);
        pk_rebased *rebased;
        if (fuzz_succeeded(pk_rebase(profile, &options, &rebased))) {
            check_fit(pk_rebased_profile(rebased), onto);
            fuzz_require(pk_rebased_write_report(rebased, "/dev/null", NULL), "reporting");
            pk_rebased_free(rebased);
        }
        pk_profile_free(profile);
    }
    pk_graphs_free(from);
    pk_graphs_free(onto);
}

void fuzz_compile_commands(const struct fuzz_input *input) {
    struct pk_compile_commands commands = {0};
    bool is_read = fuzz_succeeded(pk_compile_commands_parse(&commands, input->first, "."));
    for (size_t i = 0; is_read && i < commands.list.count; i++) {
        const struct pk_compile_command *command = &commands.list.items[i];
        bool names_a_file = false;
        for (size_t k = 0; k < command->arguments.count; k++)
            names_a_file |= command->arguments.items[k][0] == '@';
        pk_word_list words = {0};
        if (!names_a_file)
            fuzz_succeeded(pk_dump_command_of(command, &commands.arena, &words));
        if (words.count && words.items[words.count - 1])
            fuzz_fail("a command has no end");
        PK_ARRAY_FREE(&words);
    }
    pk_compile_commands_release(&commands);
}
