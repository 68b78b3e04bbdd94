/* Every profile of the corpus can be taken apart and built again through the public API alone. */
#include "tests/unit/unit.h"

#include <glob.h>
#include <profkit/profkit.h>

static void rebuild_counters(const pk_profile *from, pk_profile *into) {
    pk_counters_set_flags(into, pk_counters_flags(from));
    assert_ok(pk_counters_set_producer(into, pk_counters_producer(from)));
    const struct pk_record_data *data;
    struct pk_name name;
    for (size_t i = 0; (data = pk_counters_record(from, i, &name)); i++) {
        assert_ok(name.text ? pk_counters_add(into, name.text, name.length, data)
                            : pk_counters_add_by_guid(into, name.guid, data));
        for (size_t site = 0; site < data->site_counts[PK_INDIRECT_CALL]; site++)
            for (size_t j = 0; j < data->sites[site].count; j++)
                if ((name = pk_counters_target(from, data->sites[site].values[j].value)).text)
                    assert_ok(pk_counters_add_target_name(into, name.text, name.length));
    }
    const struct pk_trace *trace;
    for (size_t i = 0; (trace = pk_counters_trace(from, i)); i++) {
        assert_ok(pk_counters_add_trace(into, trace));
        for (size_t j = 0; j < trace->length; j++)
            if ((name = pk_counters_target(from, trace->guids[j])).text)
                assert_ok(pk_counters_add_target_name(into, name.text, name.length));
    }
    assert_ok(pk_counters_set_trace_stream_size(into, pk_counters_trace_stream_size(from)));
    const uint8_t *id;
    for (size_t i = 0, size; (id = pk_counters_binary_id(from, i, &size)); i++)
        assert_ok(pk_counters_add_binary_id(into, id, size));
    const struct pk_name *vtable;
    for (size_t i = 0; (vtable = pk_counters_vtable_name(from, i)); i++)
        assert_ok(pk_counters_add_vtable_name(into, vtable->text, vtable->length));
}

/* Names and contexts are added in their order, so they keep their ids. */
static void rebuild_samples(const pk_profile *from, pk_profile *into) {
    struct pk_name name;
    uint32_t id;
    for (uint32_t i = 0; (name = pk_samples_name(from, i)).text || name.guid; i++)
        assert_ok(pk_samples_add_name(into, name, &id));
    const struct pk_sample_context *context;
    for (uint32_t i = 0; (context = pk_samples_context(from, i)); i++)
        assert_ok(
            pk_samples_add_context(into, context->caller, context->place, context->name, &id));
    const struct pk_sample_record *record;
    for (size_t i = 0; (record = pk_samples_record(from, i)); i++)
        assert_ok(pk_samples_add(into, record->context, record->head, record->nodes,
                                 record->nodes->size));
    for (size_t i = 0; pk_samples_symbol(from, i); i++)
        assert_ok(pk_samples_add_symbol(into, pk_samples_symbol(from, i)));
    assert_ok(pk_samples_set_flags(into, pk_samples_flags(from)));
}

static void rebuild_blocks(const pk_profile *from, pk_profile *into) {
    const struct pk_block_function *function;
    struct pk_name name;
    for (size_t i = 0; (function = pk_blocks_function(from, i, &name)); i++) {
        assert_ok(pk_blocks_add(into, name.text, name.length, function));
        assert_ok(pk_blocks_set_weight(into, i, pk_blocks_weight(from, i)));
    }
    for (enum pk_slot_kind kind = 0; kind < PK_SLOT_KIND_COUNT; kind++) {
        size_t count;
        const uint64_t *slots = pk_blocks_slots(from, kind, &count);
        if (slots)
            assert_ok(pk_blocks_add_slots(into, kind, slots, count));
    }
    const char *run;
    for (size_t i = 0, length; (run = pk_blocks_run(from, i, &length)); i++)
        assert_ok(pk_blocks_add_run(into, run, length));
}

static void add_context(const struct pk_heap_context *context, void *into) {
    assert_ok(pk_heap_add_context(into, context));
}

static void add_call_site(const struct pk_heap_call_site *site, void *into) {
    assert_ok(pk_heap_add_call_site(into, site));
}

static void add_data(const struct pk_heap_data *data, void *into) {
    assert_ok(pk_heap_add_data(into, data));
}

static void rebuild_heap(const pk_profile *from, pk_profile *into) {
    for (size_t i = 0; i < pk_heap_function_count(from); i++)
        assert_ok(pk_heap_add_function_name(into, *pk_heap_function_name(from, i)));
    assert_ok(pk_heap_each_context(from, add_context, into));
    assert_ok(pk_heap_each_call_site(from, add_call_site, into));
    assert_ok(pk_heap_each_data(from, add_data, into));
}

/* Without the lines that say only which file a profile was read from. */
static char *as_yaml(const pk_profile *profile) {
    static const char *const provenance[] = {
        "  gcc-afdo-version:", "  memprof-version:", "  scale-guessed:", "      raw-version:"};
    void *data;
    size_t size;
    struct pk_write_options options = {.size = sizeof options, .format = "yaml"};
    assert_ok(pk_write_memory(profile, &options, &data, &size));
    char *text = strndup(data, size);
    require(text, "memory");
    free(data);
    /* The graphs of a GCC profile come from its .gcno files, and no builder adds them. */
    char *graphs = pk_profile_kinds(profile) & PK_GCOV ? strstr(text, "\n  blocks:") : NULL;
    if (graphs) {
        const char *end = strstr(graphs, "\n...");
        end = end ? end : "\n";
        memmove(graphs, end, strlen(end) + 1);
    }
    for (size_t i = 0; i < PK_COUNT_OF(provenance); i++)
        for (char *line; (line = strstr(text, provenance[i]));) {
            const char *next = line + strcspn(line, "\n") + 1;
            memmove(line, next, strlen(next) + 1);
        }
    return text;
}

static void rebuild_gcov(const pk_profile *from, pk_profile *into) {
    const struct pk_gcov_object *object;
    for (size_t id = 0; (object = pk_gcov_object(from, id)); id++) {
        struct pk_gcov_function *functions = calloc(object->function_count + 1, sizeof *functions);
        const char **names = calloc(object->function_count + 1, sizeof *names);
        require(functions && names, "memory");
        for (size_t i = 0; i < object->function_count; i++) {
            struct pk_name name;
            functions[i] = *pk_gcov_function(from, id, i, &name);
            names[i] = name.text;
        }
        assert_ok(pk_gcov_add(into, object, functions, names));
        free(functions);
        free(names);
    }
}

static const struct {
    unsigned kind;
    void (*rebuild)(const pk_profile *from, pk_profile *into);
} parts[] = {{PK_COUNTERS, rebuild_counters},
             {PK_SAMPLES, rebuild_samples},
             {PK_BLOCKS, rebuild_blocks},
             {PK_HEAP, rebuild_heap},
             {PK_GCOV, rebuild_gcov}};

static void check_rebuilding(pk_profile *read, const char *path, size_t *seen) {
    pk_profile *built;
    assert_ok(pk_profile_new(0, &built));
    for (size_t i = 0; i < PK_COUNT_OF(parts); i++)
        if (pk_profile_kinds(read) & parts[i].kind) {
            parts[i].rebuild(read, built);
            seen[i]++;
        }
    char *expected = as_yaml(read);
    /* The copy must not point into its source. */
    pk_profile_free(read);
    char *actual = as_yaml(built);
    if (pk_profile_kinds(built) && strcmp(expected, actual) != 0)
        fail_msg("%s:\n%s\nbecame\n%s", path, expected, actual);
    free(expected);
    free(actual);
    pk_profile_free(built);
}

UNIT_TEST(the_corpus_is_rebuilt_whole) {
    glob_t files;
    size_t seen[PK_COUNT_OF(parts)] = {0};
    assert_int_equal(glob(PK_CORPUS "/*/*.*", 0, NULL, &files), 0);
    for (size_t i = 0; i < files.gl_pathc; i++) {
        pk_profile *read;
        pk_error *error = pk_read_file(files.gl_pathv[i], NULL, &read);
        if (!error)
            check_rebuilding(read, files.gl_pathv[i], seen);
        pk_error_free(error);
    }
    globfree(&files);
    for (size_t i = 0; i < PK_COUNT_OF(parts); i++)
        assert_true(seen[i] >= 5);
}

UNIT_TEST(builders_refuse_another_kind) {
    pk_profile *profile;
    assert_error(pk_profile_new(PK_SAMPLES | PK_HEAP, &profile), PK_ERROR_USAGE, "cannot hold");
    assert_ok(pk_profile_new(PK_SAMPLES, &profile));
    assert_error(pk_blocks_add_run(profile, "a", 1), PK_ERROR_USAGE, "block data cannot be added");
    assert_error(pk_counters_add_vtable_name(profile, "a", 1), PK_ERROR_USAGE, "sample data");
    assert_error(pk_heap_add_function_name(profile, pk_name_from_text("f")), PK_ERROR_USAGE,
                 "heap");
    assert_int_equal(pk_profile_kinds(profile), PK_SAMPLES);
    pk_profile_free(profile);
}

UNIT_TEST(builders_refuse_what_no_file_could_hold) {
    pk_profile *profile;
    assert_ok(pk_profile_new(0, &profile));
    uint64_t one = 1;
    struct pk_record_data data = {.counts = &one, .counter_count = 1, .bitmap_size = 1};
    assert_error(pk_counters_add(profile, "f", 1, &data), PK_ERROR_USAGE, "array");
    assert_error(pk_counters_add_binary_id(profile, NULL, 0), PK_ERROR_USAGE, "empty");
    assert_error(pk_counters_add_trace(profile, &(struct pk_trace){1}), PK_ERROR_USAGE, "trace");
    assert_error(pk_counters_set_producer(profile, &(struct pk_producer){.raw_version = 99}),
                 PK_ERROR_USAGE, "compiler");
    struct pk_heap_context context = {pk_name_from_text("f")};
    context.fields[PK_HEAP_ALLOCATIONS] = UINT64_C(1) << 32;
    assert_error(pk_heap_add_context(profile, &context), PK_ERROR_USAGE, "32 bits");
    assert_error(
        pk_heap_add_data(profile, &(struct pk_heap_data){"v", .cold = true, .accesses = 1}),
        PK_ERROR_USAGE, "not both");
    assert_int_equal(pk_profile_kinds(profile), 0);
    assert_ok(pk_counters_add_trace(profile, &(struct pk_trace){1, &one, 1}));
    assert_error(pk_counters_set_trace_stream_size(profile, 0), PK_ERROR_USAGE, "smaller");
    pk_counters_set_flags(profile, PK_IR_LEVEL);
    assert_int_equal(pk_counters_flags(profile), PK_IR_LEVEL | PK_TEMPORAL);
    pk_profile_free(profile);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_corpus_is_rebuilt_whole),
        cmocka_unit_test(builders_refuse_another_kind),
        cmocka_unit_test(builders_refuse_what_no_file_could_hold),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
