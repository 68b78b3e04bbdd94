/* From the addresses of a raw heap profile to the functions and frames of the model. */
#include "formats/debug_files.h"
#include "formats/heap/raw.h"
#include "model/names/canonical.h"
#include "object/elf/frames.h"
#include "support/io/cursor.h"
#include "support/map.h"
#include "support/os/file.h"
#include "support/sort.h"
#include "support/text/lines.h"

/* Where a process had the program's code, and how far that was from the addresses in the file. */
struct placement {
    uint64_t start, end, shift;
};

/* An address in the program. Its frames are a run of `frames`, the innermost first. */
struct site {
    uint32_t first, count;
    bool is_dropped;
    uint32_t listed_from; /* its frames from here on are call sites of their functions */
};

/* The first site has no frames, and stands for every address outside the binaries. */
enum { OUTSIDE };

struct job {
    struct pk_raw_heap *raw;
    pk_profile *profile;
    PK_ARRAY(struct site) sites;
    PK_ARRAY(uint32_t) steps; /* the sites of all contexts; PK_NONE ends each */
    PK_ARRAY(uint32_t) frames;
    struct pk_arena arena;

    /* The program or library that is being read: */
    const char *program;
    bool has_object;
    struct placement *placements; /* for each dump */
    PK_MAP(uint64_t) addresses;   /* each once, as first met */
    struct pk_keyed *sorted;
    uint32_t first_site; /* that of its first address */
};

/* Old versions have no build ids, so the mapping is known by its size and place. */
static bool maps_code(const struct pk_raw_segment *segment, struct pk_code_segment code) {
    enum { PAGE = 4096 };
    uint64_t in_page = code.address % PAGE;
    return segment->offset == code.offset - in_page &&
           segment->end - segment->start == (in_page + code.size + PAGE - 1) / PAGE * PAGE &&
           (code.moves || segment->start == code.address - in_page);
}

static pk_error *place(const struct job *job, const struct pk_object *object,
                       const struct pk_raw_dump *dump, struct placement *out) {
    struct pk_code_segment code = pk_object_code_segment(object);
    bool has_ids = dump->version >= PK_RAW_HEAP_BUILD_IDS_SINCE;
    *out = (struct placement){UINT64_MAX};
    for (size_t i = 0; i < dump->segment_count; i++) {
        const struct pk_raw_segment *segment = &dump->segments[i];
        if (!has_ids && !out->end && maps_code(segment, code))
            *out =
                (struct placement){segment->start, segment->end,
                                   segment->start - segment->offset + code.offset - code.address};
        else if (object->build_id.size && pk_span_equal(segment->build_id, object->build_id))
            *out = (struct placement){PK_MIN(out->start, segment->start),
                                      PK_MAX(out->end, segment->end), segment->offset};
    }
    if (out->end)
        return NULL;
    pk_error *error =
        pk_error_new(PK_ERROR_INCOMPATIBLE, "%s did not write this profile: %s", job->program,
                     !has_ids                ? "its code has another size"
                     : object->build_id.size ? "the build id differs"
                                             : "it has no build id");
    pk_error_advise(error, "name the very program that was run, linked with -Wl,--build-id");
    return pk_error_with_fault(error, PK_FAULT_HEAP_PROGRAM_MISMATCH);
}

static pk_error *start_steps(struct job *job) {
    PK_TRY_ALLOC(PK_ARRAY_PUSH(&job->sites, (struct site){0}));
    for (size_t i = 0; i < job->raw->contexts.count; i++) {
        size_t depth = job->raw->contexts.items[i].addresses.size / sizeof(uint64_t);
        while (depth--)
            PK_TRY_ALLOC(PK_ARRAY_PUSH(&job->steps, OUTSIDE));
        PK_TRY_ALLOC(PK_ARRAY_PUSH(&job->steps, PK_NONE));
    }
    return NULL;
}

static pk_error *list_addresses(struct job *job) {
    uint32_t *step = job->steps.items;
    job->first_site = (uint32_t)job->sites.count;
    for (size_t i = 0; i < job->raw->contexts.count; i++, step++) {
        const struct pk_raw_context *context = &job->raw->contexts.items[i];
        struct placement code = job->placements[context->dump];
        struct pk_cursor in = pk_cursor_over(context->addresses, PK_LITTLE_ENDIAN);
        for (; *step != PK_NONE; step++) {
            uint64_t address = pk_take_u64(&in);
            if (address < code.start || address > code.end)
                continue;
            address -= code.shift;
            PK_TRY_ALLOC(PK_MAP_INTERN(&job->addresses, address, step, address));
            *step += job->first_site;
        }
    }
    return NULL;
}

/* The runtime's malloc and operator new are no part of the program's stacks. */
static bool is_runtime(const char *path) {
    return pk_is_among(pk_span_of(pk_base_name(path)),
                       "memprof_malloc_linux.cpp memprof_new_delete.cpp memprof_interceptors.cpp");
}

static pk_error *add_frame(size_t index, const struct pk_source_frame *source, void *arg) {
    struct job *job = arg;
    struct site *site = &job->sites.items[job->first_site + job->sorted[index].value];
    if (!site->count) {
        site->first = (uint32_t)job->frames.count;
        site->is_dropped |= !*source->symbol || is_runtime(source->file);
    }
    if (site->is_dropped)
        return NULL;
    struct pk_heap_frame frame = {
        pk_names_add(&job->profile->names,
                     pk_canonical_name(pk_span_of(source->symbol), PK_CUT_KNOWN)),
        source->line - source->function_line, source->column, source->inlined};
    uint32_t id;
    PK_TRY_ALLOC(frame.function != PK_NONE);
    PK_TRY(pk_heap_add_frame(&job->profile->heap, frame, &id));
    PK_TRY_ALLOC(PK_ARRAY_PUSH(&job->frames, id));
    site->listed_from = ++site->count;
    return NULL;
}

static pk_error *symbolize(struct pk_object *object, void *arg) {
    struct job *job = arg;
    if (job->has_object || object->type != PK_OBJECT_LINKED)
        return pk_error_new(PK_ERROR_INCOMPATIBLE, "it is not a linked program");
    job->has_object = true;
    for (size_t i = 0; i < job->raw->dumps.count; i++)
        PK_TRY(place(job, object, &job->raw->dumps.items[i], &job->placements[i]));
    PK_TRY(list_addresses(job));
    size_t count = job->addresses.count;
    uint64_t *ascending = pk_arena_allocate(&job->arena, count, sizeof *ascending);
    job->sorted = pk_arena_allocate(&job->arena, count, 2 * sizeof *job->sorted);
    PK_TRY_ALLOC(ascending && job->sorted);
    for (size_t i = 0; i < count; i++)
        PK_TRY_ALLOC(PK_ARRAY_PUSH(&job->sites, (struct site){0}));
    for (size_t i = 0; i < count; i++)
        job->sorted[i] = (struct pk_keyed){job->addresses.items[i], i};
    pk_sort_keyed_with(job->sorted, count, job->sorted + count);
    for (size_t i = 0; i < count; i++)
        ascending[i] = job->sorted[i].key;
    return pk_symbolize(object, ascending, count, add_frame, job);
}

static pk_name_id function_at(const struct job *job, const struct site *site, uint32_t depth) {
    return job->profile->heap.frames.items[job->frames.items[site->first + depth]].function;
}

/* The compiler may meet the allocating call in any function that it was inlined through. */
static pk_error *add_allocation(struct job *job, size_t index, const uint32_t *steps,
                                size_t count) {
    struct pk_heap *heap = &job->profile->heap;
    const struct site *innermost = NULL;
    uint32_t stack = PK_NONE;
    while (count--) {
        const struct site *site = &job->sites.items[steps[count]];
        innermost = site->count ? site : innermost;
        for (uint32_t i = site->count; i--;)
            PK_TRY(pk_heap_push_frame(heap, job->frames.items[site->first + i], &stack));
    }
    if (!innermost)
        return NULL;
    job->raw->symbolized++;
    struct pk_heap_info info = job->raw->contexts.items[index].info;
    if (job->raw->links_histograms)
        info.values[PK_HEAP_HISTOGRAM] = index;
    for (uint32_t i = 0; i < innermost->count; i++) {
        struct pk_heap_function *function;
        PK_TRY(pk_heap_add_function(heap, function_at(job, innermost, i), &function));
        PK_TRY(pk_heap_add_allocation(job->profile, function, stack, &info));
    }
    return NULL;
}

/* Lists the site once in each function that has a frame of it, from `from` outwards. */
static pk_error *add_calls(struct job *job, struct site *site, uint32_t from) {
    struct pk_heap *heap = &job->profile->heap;
    uint32_t stack;
    if (from >= site->listed_from)
        return NULL;
    PK_TRY(pk_heap_add_stack(heap, job->frames.items + site->first, site->count, &stack));
    for (uint32_t i = from; i < site->listed_from; i++) {
        pk_name_id name = function_at(job, site, i);
        bool is_listed = false;
        for (uint32_t other = from; other < site->count; other++)
            is_listed |=
                (other < i || other >= site->listed_from) && function_at(job, site, other) == name;
        struct pk_heap_function *function;
        size_t call;
        PK_TRY(pk_heap_add_function(heap, name, &function));
        if (!is_listed)
            PK_TRY(pk_heap_add_call(heap, function, stack, 0, &call));
    }
    site->listed_from = from;
    return NULL;
}

static pk_error *build(struct job *job) {
    const uint32_t *steps = job->steps.items;
    for (size_t start = 0, end = 0, index = 0; end < job->steps.count; end++) {
        if (steps[end] == PK_NONE) {
            PK_TRY(add_allocation(job, index++, steps + start, end - start));
            start = end + 1;
        }
    }
    /* The innermost frame of a stack is the allocation itself, and no call that leads to one. */
    uint32_t from = 1;
    for (size_t i = 0; i < job->steps.count; i++) {
        if (steps[i] == PK_NONE) {
            from = 1;
        } else if (job->sites.items[steps[i]].count) {
            PK_TRY(add_calls(job, &job->sites.items[steps[i]], from));
            from = 0;
        }
    }
    if (job->raw->symbolized)
        return NULL;
    return pk_error_advise(
        pk_error_new(PK_ERROR_INCOMPATIBLE,
                     "no allocation has a frame in the debug information of %s", job->program),
        "build it with -gmlt -fdebug-info-for-profiling, and leave it unstripped");
}

/* The first segment is the program's own. */
static pk_error *find_program(struct job *job, const struct pk_read_options *options) {
    const struct pk_raw_dump *dump = job->raw->dumps.items;
    struct pk_span id = dump->segment_count ? dump->segments->build_id : pk_span_of("");
    job->program = options->profiled_binary ? options->profiled_binary : options->binary;
    if (job->program)
        return NULL;
    if (pk_looks_for_debug_files(options))
        return pk_find_debug_file(options, id, &job->arena, &job->program);
    pk_error *error =
        pk_error_new(PK_ERROR_NEEDS_INPUT, "it holds only addresses, of the program%s%s",
                     id.size ? " with BuildId: " : " that wrote it", pk_build_id_text(id).digits);
    pk_error_suggest(error, PK_REMEDY_GIVE_PROFILED_BINARY, "name the program");
    return pk_error_with_fault(error, PK_FAULT_RAW_MEMPROF);
}

static pk_error *read_binary(struct job *job, const char *path) {
    job->program = path;
    job->has_object = false;
    pk_error *error = pk_each_object_at(path, symbolize, job);
    PK_MAP_FREE(&job->addresses);
    return error || job->has_object ? error : pk_error_in_file(pk_not_an_object(), path);
}

/* A merge can have the runs of several programs, so it is enough that one binary fits this run. */
static pk_error *read_binaries(struct job *job, struct pk_strings more) {
    const char *program = job->program, *fitting = NULL;
    pk_error *mismatch = NULL, *error = NULL;
    for (size_t i = 0; !error && i <= more.count; i++) {
        error = read_binary(job, i ? more.items[i - 1] : program);
        if (!error && !fitting)
            fitting = job->program;
        if (error && pk_error_details(error)->fault == PK_FAULT_HEAP_PROGRAM_MISMATCH) {
            pk_error_free(mismatch);
            mismatch = error;
            error = NULL;
        }
    }
    job->program = fitting;
    if (!error && !fitting)
        return mismatch;
    pk_error_free(mismatch);
    return error;
}

static pk_error *run(struct job *job, const struct pk_read_options *options) {
    PK_TRY(find_program(job, options));
    PK_TRY_ALLOC(job->placements = pk_arena_allocate(&job->arena, job->raw->dumps.count,
                                                     sizeof *job->placements));
    PK_TRY(start_steps(job));
    PK_TRY(read_binaries(job, options->profiled_binary ? (struct pk_strings){0}
                                                       : options->more_binaries));
    return build(job);
}

pk_error *pk_raw_heap_symbolize(struct pk_raw_heap *raw, const struct pk_read_options *options,
                                pk_profile *profile) {
    struct job job = {raw, profile};
    profile->kinds = PK_HEAP;
    profile->meta.version = raw->dumps.items->version;
    /* The compilers that wrote these, up to LLVM 18, read only the first form of the section. */
    profile->heap.has_version = profile->meta.version < PK_RAW_HEAP_HISTOGRAMS_SINCE;
    pk_error *error = run(&job, options);
    PK_ARRAY_FREE(&job.sites);
    PK_ARRAY_FREE(&job.steps);
    PK_ARRAY_FREE(&job.frames);
    pk_arena_release(&job.arena);
    return error;
}
