/* A mapping says how to compute the count of each region from the counters. So it is decoded with
 * a mark in place of each counter, and a region that comes out as a mark is that counter's. */

#include "formats/coverage/regions.h"
#include "report/source/places.h"

enum { INDEX_BITS = 24, CHECK_BITS = 28 };

struct mapper {
    struct pk_places *places;
    struct pk_region_decoder decoder;
    PK_ARRAY(uint64_t) marks;
};

/* The counter's number, under bits that no sum or difference of other marks is likely to have. */
static uint64_t mark_of(uint64_t counter) {
    uint64_t check = (counter + 1) * 0x9e3779b97f4a7c15;
    check = (check ^ check >> 29) * 0xd6e8feb86659fd93;
    return (check >> (64 - CHECK_BITS) | 1) << INDEX_BITS | counter;
}

static void note_line(uint32_t *lines, uint32_t count, uint64_t value, pk_position place) {
    uint64_t counter = value & ((1U << INDEX_BITS) - 1);
    if (counter < count && value == mark_of(counter) && !lines[counter])
        lines[counter] = pk_line_of(place);
}

/* Code from a macro is placed where the function uses the macro; 0 if it does not. */
static pk_position use_of(const struct pk_function_regions *regions, uint32_t view) {
    enum { MAX_EXPANSIONS = 256 };
    for (unsigned depth = 0; regions->views[view].is_reached && depth < MAX_EXPANSIONS; depth++) {
        if (regions->views[view].parent == regions->main_view)
            return regions->views[view].use;
        view = regions->views[view].parent;
    }
    return 0;
}

static void note_view(uint32_t *lines, uint32_t count, const struct pk_source_view *view,
                      pk_position use) {
    for (size_t i = 0; i < view->region_count; i++)
        if (view->regions[i].kind == PK_REGION_CODE)
            note_line(lines, count, view->regions[i].count, use ? use : view->regions[i].start);
    for (size_t i = 0; i < view->branch_count; i++)
        for (size_t outcome = 0; outcome < 2; outcome++)
            note_line(lines, count, view->branches[i].counts[outcome],
                      use ? use : view->branches[i].start);
}

static pk_error *place_counters(struct pk_places *places, const struct pk_function_regions *regions,
                                uint32_t record, uint32_t count) {
    uint32_t *lines = places->mapped[record].counter_lines =
        pk_arena_zeroed(&places->covmap.arena, count, sizeof *lines);
    PK_TRY_ALLOC(lines);
    note_view(lines, count, &regions->views[regions->main_view], 0);
    for (uint32_t view = 0; view < regions->view_count; view++) {
        pk_position use = view == regions->main_view ? 0 : use_of(regions, view);
        if (use)
            note_view(lines, count, &regions->views[view], use);
    }
    return NULL;
}

static pk_error *place_function(struct mapper *mapper, const struct pk_function_mapping *mapping,
                                struct pk_arena *arena) {
    struct pk_places *places = mapper->places;
    const pk_profile *profile = places->view->profile;
    const struct pk_translation_unit *unit = &places->covmap.units.items[mapping->unit];
    struct pk_name mapped = places->covmap.names.items[mapping->name];
    pk_name_id name = pk_names_find_guid(&profile->names, mapped.guid), path = PK_NONE;
    bool has_record =
        name != PK_NONE && pk_counters_first_of_name(&profile->counters, name) != PK_NONE;
    uint32_t record =
        has_record ? pk_counters_find(&profile->counters, name, mapping->hash) : PK_NONE;
    uint32_t count =
        record == PK_NONE ? 0 : profile->counters.records.items[record].data.counter_count;
    while (mapper->marks.count < PK_MIN(count, 1U << INDEX_BITS))
        PK_TRY_ALLOC(PK_ARRAY_PUSH(&mapper->marks, mark_of(mapper->marks.count)));
    struct pk_counter_values marks = {count ? mapper->marks.items : NULL,
                                      PK_MIN(count, 1U << INDEX_BITS)};
    struct pk_function_regions regions = {0};
    PK_TRY(pk_regions_decode(&mapper->decoder, mapping->encoded, unit->file_count, marks, arena,
                             &regions));
    if (!regions.entry)
        return NULL;
    PK_TRY(pk_declarations_add_path(&places->declarations, pk_span_of(""),
                                    unit->files[regions.views[regions.main_view].file], &path));
    struct pk_place place = {pk_declarations_path(&places->declarations, path),
                             pk_line_of(regions.entry->start)};
    if (!has_record) {
        PK_TRY_ALLOC(PK_ARRAY_PUSH(&places->absent, (struct pk_absent_function){mapped, place}));
        return NULL;
    }
    if (record == PK_NONE || regions.lacks_counters)
        return NULL;
    places->of_name[name] = places->mapped[record].place = place;
    return place_counters(places, &regions, record, count);
}

pk_error *pk_place_by_mapping(struct pk_places *places) {
    const struct pk_covmap *covmap = &places->covmap;
    PK_TRY_ALLOC(places->mapped =
                     pk_allocate_zeroed(places->view->record_count, sizeof *places->mapped));
    /* A unit's files start with its directory and the file that was compiled. */
    for (size_t i = 0; i < covmap->units.count; i++)
        if (covmap->units.items[i].file_count > 1)
            PK_TRY(pk_declarations_add_unit(&places->declarations, covmap->units.items[i].files[0],
                                            covmap->units.items[i].files[1], &(pk_name_id){0}));
    struct mapper mapper = {places};
    pk_error *error = NULL;
    for (size_t i = 0; !error && i < covmap->functions.count; i++) {
        struct pk_arena arena = {0};
        error = place_function(&mapper, &covmap->functions.items[i], &arena);
        pk_arena_release(&arena);
    }
    pk_region_decoder_release(&mapper.decoder);
    PK_ARRAY_FREE(&mapper.marks);
    return error;
}
