/* A unit's structure has no symbol. It is found by its version word, and confirmed by its path and
 * by its functions, which point back to it. With pointers of p bytes:
 *
 *     unit      version, p: null, stamp, checksum (12+), path, a merge function for each kind (null
 *               if the kind is unused), the number of functions, a table of pointers to them
 *     function  unit, ident, two checksums, and for each used kind a count and a pointer
 */
#include "object/elf/gcov_units.h"

#include "model/gcov/sites.h"
#include "object/elf/elf.h"

enum { LONGEST_PATH = 4096 };

struct scan {
    struct pk_object *object;
    struct pk_pointers pointers;
    pk_profile *build;
    struct pk_id_index names; /* the symbols of function structures, by place */
    bool has_names;
    uint64_t bytes_left; /* what a file of this size can describe */
};

static struct pk_place beyond(struct pk_place place, uint64_t offset) {
    return (struct pk_place){place.section, place.offset + offset};
}

static bool holds(struct pk_place place, uint64_t size) {
    return place.section && place.offset <= place.section->stored.size &&
           size <= place.section->stored.size - place.offset;
}

static uint32_t word_at(const struct scan *scan, struct pk_place place, uint64_t offset) {
    return pk_load_u32(place.section->stored.data + place.offset + offset, scan->object->order);
}

static uint64_t aligned(const struct scan *scan, uint64_t offset) {
    return (offset + scan->object->pointer_size - 1) & ~(uint64_t)(scan->object->pointer_size - 1);
}

static pk_error *admit(struct scan *scan, uint64_t bytes) {
    if (bytes > scan->bytes_left)
        return pk_error_new(PK_ERROR_LIMIT, "it describes more counters than its code can have");
    scan->bytes_left -= bytes;
    return NULL;
}

/* The symbol is "__gcov_." and the function's name, with another separator on some targets. */
static struct pk_span function_named_by(const struct pk_symbol *symbol) {
    struct pk_span name = pk_span_of(symbol->name);
    if (!symbol->section || !pk_span_starts_with(name, "__gcov_") || name.size < 9 ||
        !strchr("._$", name.data[7]))
        return (struct pk_span){0};
    const char *suffix = strstr(symbol->name, ".lto_priv.");
    name.size = suffix && suffix > name.data + 8 ? (size_t)(suffix - name.data) : name.size;
    return pk_span_from(name, 8);
}

static pk_error *index_names(struct scan *scan) {
    struct pk_object *object = scan->object;
    PK_TRY(pk_object_load_symbols(object));
    for (size_t i = 0; i < object->symbol_count; i++) {
        const struct pk_symbol *symbol = &object->symbols[i];
        if (strncmp(symbol->name, "__gcov_", strlen("__gcov_")) != 0 ||
            !function_named_by(symbol).data)
            continue;
        PK_TRY(pk_object_admit_name(object, strlen(symbol->name)));
        PK_TRY_ALLOC(pk_index_add(&scan->names, pk_mix(symbol->section, symbol->value), i));
    }
    return NULL;
}

static pk_error *name_function(struct scan *scan, struct pk_place place,
                               struct pk_gcov_record *record) {
    uint64_t section = (uint64_t)(place.section - scan->object->sections);
    uint64_t value = place.section->address + place.offset;
    PK_EACH_CANDIDATE (id, &scan->names, pk_mix(section, value)) {
        const struct pk_symbol *symbol = &scan->object->symbols[id];
        if (record->is_named || symbol->section != section || symbol->value != value)
            continue;
        PK_TRY(admit(scan, function_named_by(symbol).size));
        record->name = pk_names_add(&scan->build->names, function_named_by(symbol));
        PK_TRY_ALLOC(record->name != PK_NONE);
        record->is_named = true;
    }
    return NULL;
}

/* From GCC 11 on, a list has three counters in memory, and two in a file while it is empty. */
static pk_error *add_counters(struct scan *scan, unsigned release, unsigned kind, uint32_t count,
                              struct pk_gcov_counters *counters) {
    bool is_list = pk_gcov_lists_values(kind);
    counters->count = is_list && release >= PK_GCC(11, 0) ? count / 3 * 2 : count;
    PK_TRY(admit(scan, kind == PK_GCOV_PATHS ? count / 4096 : count));
    if (is_list && count)
        PK_TRY_ALLOC(counters->values =
                         pk_arena_zeroed(&scan->build->arena, counters->count, sizeof(int64_t)));
    return pk_gcov_check_counters(release, kind, counters);
}

/* Leaves out a function that belongs to another unit. */
static pk_error *add_function(struct scan *scan, struct pk_place owner, struct pk_place entry,
                              unsigned kinds, struct pk_gcov_unit *unit) {
    uint64_t pointer = scan->object->pointer_size, at = aligned(scan, pointer + 12);
    struct pk_place place, back;
    PK_TRY(pk_follow_pointer(&scan->pointers, entry, &place));
    if (!holds(place, at + 2 * pointer * (unsigned)__builtin_popcount(kinds)))
        return NULL;
    PK_TRY(pk_follow_pointer(&scan->pointers, place, &back));
    if (back.section != owner.section || back.offset != owner.offset)
        return NULL;
    struct pk_gcov_record *record = &unit->records[unit->object.function_count++];
    *record =
        (struct pk_gcov_record){{word_at(scan, place, pointer), word_at(scan, place, pointer + 4),
                                 word_at(scan, place, pointer + 8), (uint16_t)kinds},
                                PK_NONE};
    for (unsigned kind = 0; kinds >> kind; kind++)
        if (kinds >> kind & 1) {
            PK_TRY(add_counters(scan, unit->release, kind, word_at(scan, place, at),
                                &record->data.counters[kind]));
            at += 2 * pointer;
        }
    return name_function(scan, place, record);
}

/* In an object, a merge function is an undefined symbol, of which only the relocation tells. */
static pk_error *find_kinds(struct scan *scan, struct pk_place merges, unsigned count,
                            unsigned *kinds) {
    const struct pk_object *object = scan->object;
    for (unsigned kind = 0; kind < count; kind++) {
        struct pk_place from = beyond(merges, (uint64_t)kind * object->pointer_size), to;
        PK_TRY(pk_follow_pointer(&scan->pointers, from, &to));
        bool is_used =
            to.section ||
            (object->type == PK_OBJECT_RELOCATABLE &&
             pk_relocation_at(&scan->pointers.by_section[from.section - object->sections],
                              from.offset));
        *kinds |= (unsigned)is_used << kind;
    }
    return NULL;
}

static struct pk_span path_at(struct pk_place place) {
    if (!holds(place, 1))
        return (struct pk_span){0};
    struct pk_span rest = pk_span_from(place.section->stored, (size_t)place.offset);
    struct pk_span path = {rest.data, strnlen(rest.data, PK_MIN(rest.size, LONGEST_PATH))};
    return pk_span_ends_with(path, ".gcda") ? path : (struct pk_span){0};
}

static pk_error *try_unit(struct scan *scan, struct pk_place place, struct pk_gcov_unit *unit) {
    uint64_t pointer = scan->object->pointer_size;
    bool has_checksum = unit->release >= PK_GCC(12, 0);
    /* GCC 8 and 9 have a ninth kind, which they use only under a parameter for testing. */
    unsigned slots = pk_gcov_kind_count(unit->release) + (unit->release < PK_GCC(10, 0)), kinds = 0;
    uint64_t path_offset = aligned(scan, 2 * pointer + (has_checksum ? 8 : 4));
    uint64_t count_offset = path_offset + pointer * (1 + slots);
    struct pk_place text, table;
    if (!holds(place, count_offset + 2 * pointer) || word_at(scan, place, pointer))
        return NULL;
    PK_TRY(pk_follow_pointer(&scan->pointers, beyond(place, path_offset), &text));
    PK_TRY(pk_follow_pointer(&scan->pointers, beyond(place, count_offset + pointer), &table));
    struct pk_span path = path_at(text);
    uint32_t count = word_at(scan, place, count_offset);
    if (!path.data || !holds(table, count * pointer))
        return NULL;
    PK_TRY(admit(scan, count * pointer + path.size / 16));
    PK_TRY(find_kinds(scan, beyond(place, path_offset + pointer), slots, &kinds));
    unit->object.stamp = word_at(scan, place, 2 * pointer);
    unit->object.checksum = has_checksum ? word_at(scan, place, 2 * pointer + 4) : 0;
    unit->object.path = pk_arena_string(&scan->build->arena, path);
    unit->records = pk_arena_allocate(&scan->build->arena, count, sizeof *unit->records);
    PK_TRY_ALLOC(unit->object.path && unit->records);
    if (!scan->has_names)
        PK_TRY(index_names(scan));
    scan->has_names = true;
    for (uint32_t i = 0; i < count; i++)
        PK_TRY(add_function(scan, place, beyond(table, i * pointer), kinds, unit));
    return NULL;
}

/* A stripped program may come before the object that has the names, and a program that was not
 * linked again before a newer object. A stamp is the time in milliseconds, and wraps. */
static pk_error *keep_unit(pk_profile *build, const struct pk_gcov_unit *unit) {
    struct pk_gcov_unit *known = pk_gcov_find(&build->gcov, unit->object.path);
    if (!known)
        return pk_gcov_adopt(build, unit);
    uint32_t later_by = unit->object.stamp - known->object.stamp;
    if (later_by ? later_by < INT32_MAX : unit->records[0].is_named)
        *known = *unit;
    return NULL;
}

static pk_error *scan_section(struct scan *scan, const struct pk_section *section,
                              const char *origin, size_t *found) {
    /* A linker may start a section at any address, and align only what is in it. */
    uint64_t start = aligned(scan, section->address) - section->address;
    for (struct pk_place place = {section, start}; holds(place, 4);
         place.offset += scan->object->pointer_size) {
        uint32_t version = word_at(scan, place, 0);
        unsigned release = pk_gcov_release(version);
        if (release < PK_GCC(8, 0) || release >= PK_GCC(30, 0))
            continue;
        struct pk_gcov_unit unit = {
            {NULL, version, .big_endian = scan->object->order == PK_BIG_ENDIAN},
            release,
            .origin = origin,
            .source = PK_GCOV_FROM_OBJECT};
        PK_TRY(try_unit(scan, place, &unit));
        *found += unit.object.function_count > 0;
        if (unit.object.function_count)
            PK_TRY(keep_unit(scan->build, &unit));
    }
    return NULL;
}

pk_error *pk_elf_add_gcov_units(struct pk_object *object, const char *origin, pk_profile *build,
                                size_t *found) {
    struct scan scan = {object, {object}, build, .bytes_left = 4 * (uint64_t)object->bytes.size};
    pk_error *error = NULL;
    for (size_t i = 1; !error && object->format == &pk_object_elf && i < object->section_count;
         i++) {
        const struct pk_section *section = &object->sections[i];
        struct pk_span name = pk_span_of(section->name);
        /* Some code models keep small or large variables apart. */
        if (!section->compressed &&
            (pk_span_starts_with(name, ".data") || pk_span_starts_with(name, ".sdata") ||
             pk_span_starts_with(name, ".ldata")))
            error = scan_section(&scan, section, origin, found);
    }
    pk_pointers_release(&scan.pointers);
    pk_index_release(&scan.names);
    return error;
}
