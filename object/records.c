#include "object/records.h"

#include "support/io/name_chunks.h"
#include "support/text/lines.h"

pk_error *pk_program_raw_version(struct pk_object *object, uint64_t *word) {
    *word = 0;
    PK_TRY(pk_object_load_symbols(object));
    for (size_t i = 0; i < object->symbol_count; i++) {
        const struct pk_symbol *symbol = &object->symbols[i];
        if (!symbol->section || strcmp(symbol->name, "__llvm_profile_raw_version") != 0)
            continue;
        struct pk_cursor in = pk_cursor_over(pk_symbol_bytes(object, symbol), object->order);
        *word = pk_take_u64(&in);
        break;
    }
    return NULL;
}

static pk_error *read_name_chunks(struct pk_object *object, enum pk_section_role role,
                                  struct pk_sink *text) {
    PK_EACH_SECTION (section, object, role) {
        struct pk_span bytes;
        PK_TRY(pk_object_section_bytes(object, section, &bytes));
        struct pk_cursor in = pk_section_cursor(object, bytes);
        PK_TRY(pk_object_admit_name_chunks(object, in));
        PK_TRY(pk_name_chunks_read(&in, text));
    }
    return NULL;
}

static pk_error *add_names(struct pk_names *names, struct pk_object *object,
                           enum pk_section_role role) {
    struct pk_sink text = {0};
    pk_error *error = read_name_chunks(object, role, &text);
    for (struct pk_span rest = pk_sink_bytes(&text); !error && rest.size;)
        if (pk_names_add(names, pk_split(&rest, PK_NAME_SEPARATOR)) == PK_NONE)
            error = pk_error_no_memory();
    pk_sink_release(&text);
    PK_TRY(error);
    PK_TRY_ALLOC(pk_names_index_guids(names, 1));
    return NULL;
}

/* Takes the next record off `*rest`, or gives NULL. On Windows, zeros mark the ends of the section
 * and may pad its parts. No name has the GUID 0. */
static const char *next_record(const struct pk_raw_layout *layout, struct pk_span *rest) {
    while (rest->size >= sizeof(uint64_t) && !pk_load_u64(rest->data, layout->order))
        *rest = pk_span_from(*rest, sizeof(uint64_t));
    if (rest->size < layout->record_size)
        return NULL;
    *rest = pk_span_from(*rest, layout->record_size);
    return rest->data - layout->record_size;
}

/* With the wrong layout, a record has no counters or its name is unknown. */
static bool fits(const struct pk_raw_layout *layout, struct pk_span bytes,
                 const struct pk_names *names, bool check_names) {
    for (const char *record; (record = next_record(layout, &bytes));)
        if (!pk_raw_get(layout, record, PK_RAW_COUNTER_COUNT) ||
            (check_names &&
             pk_names_find_guid(names, pk_raw_get(layout, record, PK_RAW_NAME_GUID)) == PK_NONE))
            return false;
    return !bytes.size;
}

/* Records of version 9 pass for 10; they differ only in where the size of a bitmap lies. */
static unsigned version_that_fits(const struct pk_object *object, struct pk_span bytes,
                                  const struct pk_names *names) {
    for (unsigned version = PK_RAW_NEWEST; version >= 8; version--) {
        struct pk_raw_layout layout =
            pk_raw_layout_of(version, object->pointer_size, object->order);
        if (fits(&layout, bytes, names, true))
            return version;
    }
    return 0;
}

static pk_error *add_records(struct pk_program_records *records, const struct pk_object *object,
                             struct pk_span bytes, unsigned version, bool correlated) {
    version = version ? version : version_that_fits(object, bytes, &records->names);
    struct pk_raw_layout layout =
        pk_raw_layout_of(version ? version : PK_RAW_NEWEST, object->pointer_size, object->order);
    if (!version || !fits(&layout, bytes, &records->names, false))
        return pk_error_advise(
            pk_error_new(PK_ERROR_MALFORMED, "its profile records do not have the expected layout"),
            "check that one release of the compiler built all of it, and the profile too");
    for (const char *stored; (stored = next_record(&layout, &bytes));) {
        struct pk_program_record record = {
            .name =
                pk_names_add_guid(&records->names, pk_raw_get(&layout, stored, PK_RAW_NAME_GUID)),
            .hash = pk_raw_get(&layout, stored, PK_RAW_HASH),
            .counter_count = (uint32_t)pk_raw_get(&layout, stored, PK_RAW_COUNTER_COUNT),
            .bitmap_size = (uint32_t)pk_raw_get(&layout, stored, PK_RAW_BITMAP_SIZE),
            .correlated = correlated,
            .counter_pointer = pk_raw_get(&layout, stored, PK_RAW_COUNTER_POINTER),
            .bitmap_pointer = pk_raw_get(&layout, stored, PK_RAW_BITMAP_POINTER),
        };
        for (unsigned kind = 0; kind < PK_VALUE_KIND_COUNT; kind++)
            record.site_counts[kind] =
                (uint16_t)pk_raw_get(&layout, stored, PK_RAW_SITE_COUNTS + kind);
        PK_TRY_ALLOC(record.name != PK_NONE && PK_ARRAY_PUSH(&records->list, record));
    }
    return NULL;
}

pk_error *pk_program_records_add(struct pk_program_records *records, struct pk_object *object,
                                 unsigned raw_version) {
    static const struct {
        enum pk_section_role records, names;
        bool correlated;
    } places[] = {{PK_SECTION_RECORDS, PK_SECTION_NAMES, false},
                  {PK_SECTION_CORRELATED_RECORDS, PK_SECTION_CORRELATED_NAMES, true}};
    if (raw_version && (raw_version < PK_RAW_OLDEST || raw_version > PK_RAW_NEWEST))
        return pk_error_new(PK_ERROR_VERSION,
                            "it is instrumented for raw version %u, which is not known",
                            raw_version);
    for (size_t i = 0; i < PK_COUNT_OF(places); i++) {
        PK_TRY(add_names(&records->names, object, places[i].names));
        PK_EACH_SECTION (section, object, places[i].records) {
            struct pk_span bytes;
            PK_TRY(pk_object_section_bytes(object, section, &bytes));
            PK_TRY(add_records(records, object, bytes, raw_version, places[i].correlated));
        }
    }
    return NULL;
}

void pk_program_records_release(struct pk_program_records *records) {
    PK_ARRAY_FREE(&records->list);
    pk_names_release(&records->names);
}
