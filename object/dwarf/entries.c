/* The units of .debug_info, their abbreviations and their entries. */
#include "object/dwarf/values.h"

struct pk_dwarf_field {
    enum pk_dwarf_attribute attribute;
    uint64_t form;
    uint64_t constant; /* of FORM_IMPLICIT_CONSTANT */
};

static enum pk_dwarf_attribute attribute_of(uint64_t code) {
    static const uint16_t codes[PK_AT_COUNT][2] = {
        [PK_AT_NAME] = {0x03},           [PK_AT_LINKAGE_NAME] = {0x6e, 0x2007},
        [PK_AT_IS_DECLARATION] = {0x3c}, [PK_AT_ORIGIN] = {0x31, 0x47},
        [PK_AT_FILE] = {0x3a},           [PK_AT_LINE] = {0x3b},
        [PK_AT_LOCATION] = {0x02},       [PK_AT_CONSTANT] = {0x1c},
        [PK_AT_DIRECTORY] = {0x1b},      [PK_AT_LINE_TABLE] = {0x10},
        [PK_AT_STRING_OFFSETS] = {0x72}, [PK_AT_ADDRESSES] = {0x73, 0x2133},
    };
    for (enum pk_dwarf_attribute attribute = 0; attribute < PK_AT_COUNT; attribute++)
        if (codes[attribute][0] == code || codes[attribute][1] == code)
            return attribute;
    return PK_AT_OTHER;
}

static pk_error *read_abbreviation(struct pk_dwarf *dwarf, struct pk_cursor *in, uint64_t code) {
    /* Some forms take no bytes, so without a limit an entry could cost far more than its size. */
    enum { MAX_FIELDS = 128 };
    struct pk_dwarf_abbreviation abbreviation = {code, pk_take_uleb(in), dwarf->fields.count};
    abbreviation.has_children = pk_take_u8(in);
    for (;;) {
        uint64_t attribute = pk_take_uleb(in), form = pk_take_uleb(in);
        if (!attribute && !form)
            break;
        struct pk_dwarf_field field = {attribute_of(attribute), form,
                                       form == FORM_IMPLICIT_CONSTANT ? pk_dwarf_take_signed(in)
                                                                      : 0};
        size_t size = pk_dwarf_form_size(dwarf, form);
        abbreviation.size =
            PK_MAX(size, abbreviation.size) == SIZE_MAX ? SIZE_MAX : abbreviation.size + size;
        if (++abbreviation.count > MAX_FIELDS)
            return pk_dwarf_malformed();
        PK_TRY_ALLOC(PK_ARRAY_PUSH(&dwarf->fields, field));
    }
    PK_TRY_ALLOC(PK_ARRAY_PUSH(&dwarf->table, abbreviation));
    return NULL;
}

static int compare_codes(const void *a, const void *b) {
    const struct pk_dwarf_abbreviation *left = a, *right = b;
    return PK_COMPARE(left->code, right->code);
}

/* After LTO or dsymutil, all units share one table. */
static pk_error *load_abbreviations(struct pk_dwarf *dwarf, uint64_t offset) {
    uint64_t key =
        offset << 16 | dwarf->version << 8 | dwarf->offset_size << 4 | dwarf->address_size;
    if (offset > dwarf->abbreviations.bytes.size)
        return pk_dwarf_malformed();
    if (key == dwarf->table_key)
        return NULL;
    dwarf->table_key = key;
    dwarf->table.count = dwarf->fields.count = 0;
    struct pk_cursor in = pk_cursor_over(pk_span_from(dwarf->abbreviations.bytes, (size_t)offset),
                                         dwarf->object->order);
    for (uint64_t code; (code = pk_take_uleb(&in));)
        PK_TRY(read_abbreviation(dwarf, &in, code));
    if (dwarf->table.count)
        qsort(dwarf->table.items, dwarf->table.count, sizeof *dwarf->table.items, compare_codes);
    return pk_dwarf_spend(dwarf, 16 * pk_cursor_offset(&in));
}

/* Compilers number them from 1, without gaps. */
static const struct pk_dwarf_abbreviation *find_abbreviation(const struct pk_dwarf *dwarf,
                                                             uint64_t code) {
    if (code - 1 < dwarf->table.count && dwarf->table.items[code - 1].code == code)
        return &dwarf->table.items[code - 1];
    if (!dwarf->table.count)
        return NULL;
    return bsearch(&(struct pk_dwarf_abbreviation){code}, dwarf->table.items, dwarf->table.count,
                   sizeof *dwarf->table.items, compare_codes);
}

/* Leaves alone the attributes that the entry has already. */
static void take_values(const struct pk_dwarf *dwarf, struct pk_cursor *in,
                        const struct pk_dwarf_abbreviation *abbreviation,
                        struct pk_dwarf_entry *entry) {
    for (size_t i = 0; i < abbreviation->count; i++) {
        const struct pk_dwarf_field *field = &dwarf->fields.items[abbreviation->first + i];
        struct pk_dwarf_value value = pk_dwarf_take_value(dwarf, in, field->form);
        if (field->form == FORM_IMPLICIT_CONSTANT)
            value.number = field->constant;
        if (entry && !entry->values[field->attribute].form)
            entry->values[field->attribute] = value;
    }
}

void pk_dwarf_complete(const struct pk_dwarf *dwarf, struct pk_dwarf_entry *entry) {
    enum { MAX_STEPS = 4 };
    for (int step = 0; step < MAX_STEPS; step++) {
        struct pk_dwarf_value origin = entry->values[PK_AT_ORIGIN];
        if (origin.form < FORM_REFERENCE_1 || origin.form > FORM_REFERENCE)
            return;
        entry->values[PK_AT_ORIGIN].form = 0;
        struct pk_cursor in = pk_cursor_over(dwarf->unit, dwarf->object->order);
        pk_cursor_seek(&in, origin.number);
        const struct pk_dwarf_abbreviation *abbreviation =
            find_abbreviation(dwarf, pk_take_uleb(&in));
        /* Inline strings could make each of many references to one entry slow. */
        in.end = in.at + PK_MIN(pk_cursor_left(&in), 1 << 16);
        if (abbreviation)
            take_values(dwarf, &in, abbreviation, entry);
    }
}

static pk_error *read_entries(struct pk_dwarf *dwarf, struct pk_cursor *in, pk_dwarf_visit *visit,
                              void *arg) {
    for (size_t depth = 0; pk_cursor_left(in);) {
        uint64_t code = pk_take_uleb(in);
        if (!code) {
            depth -= depth > 0;
            continue;
        }
        const struct pk_dwarf_abbreviation *abbreviation = find_abbreviation(dwarf, code);
        if (!abbreviation)
            return pk_dwarf_malformed();
        uint64_t tag = abbreviation->tag;
        if (!depth || tag == PK_TAG_SUBPROGRAM || tag == PK_TAG_ANNOTATION ||
            (tag == PK_TAG_VARIABLE && abbreviation->has_children)) {
            struct pk_dwarf_entry entry = {tag, depth, abbreviation->has_children};
            take_values(dwarf, in, abbreviation, &entry);
            if (!depth)
                dwarf->top = entry;
            else if (!pk_cursor_failed(in))
                PK_TRY(visit(dwarf, &entry, arg));
        } else if (abbreviation->size != SIZE_MAX) {
            pk_take_bytes(in, abbreviation->size);
        } else {
            take_values(dwarf, in, abbreviation, NULL);
        }
        depth += abbreviation->has_children;
    }
    return pk_cursor_failed(in) ? pk_dwarf_malformed() : NULL;
}

static pk_error *read_units(struct pk_dwarf *dwarf, pk_dwarf_visit *visit, void *arg) {
    enum { OLDEST = 2, NEWEST = 5, UNIT_COMPILE = 1, UNIT_PARTIAL = 3 };
    struct pk_cursor all = pk_cursor_over(dwarf->info.bytes, dwarf->object->order);
    while (pk_cursor_left(&all)) {
        const char *start = all.at;
        struct pk_cursor in = pk_dwarf_take_unit(&all, &dwarf->offset_size);
        dwarf->unit = (struct pk_span){start, (size_t)(in.end - start)};
        dwarf->version = pk_take_u16(&in);
        uint8_t type = dwarf->version == NEWEST ? pk_take_u8(&in) : UNIT_COMPILE;
        dwarf->address_size = dwarf->version == NEWEST ? pk_take_u8(&in) : 0;
        struct pk_dwarf_value table = pk_dwarf_take_value(dwarf, &in, FORM_SECTION_OFFSET);
        dwarf->address_size = dwarf->version == NEWEST ? dwarf->address_size : pk_take_u8(&in);
        if (pk_cursor_failed(&in) || dwarf->version < OLDEST || dwarf->version > NEWEST ||
            dwarf->address_size > sizeof(uint64_t))
            return pk_dwarf_malformed();
        if (type != UNIT_COMPILE && type != UNIT_PARTIAL)
            continue;
        PK_TRY(load_abbreviations(dwarf, pk_dwarf_offset(dwarf, &dwarf->info, &table)));
        PK_TRY(read_entries(dwarf, &in, visit, arg));
    }
    return NULL;
}

static pk_error *load(struct pk_dwarf *dwarf, const struct pk_section *section,
                      struct pk_dwarf_section *out) {
    out->bytes = pk_span_of("");
    if (!section)
        return NULL;
    PK_TRY(pk_object_section_bytes(dwarf->object, section, &out->bytes));
    dwarf->work_left += (uint64_t)out->bytes.size * PK_DWARF_WORK_PER_BYTE;
    bool holds_offsets = out == &dwarf->info || out == &dwarf->string_offsets;
    out->relocations.list.count = 0;
    return holds_offsets && section->relocated_by
               ? pk_object_relocations(dwarf->object, section, &out->relocations)
               : NULL;
}

static pk_error *read_sections(struct pk_dwarf *dwarf, pk_dwarf_visit *visit, void *arg) {
    const struct {
        enum pk_section_role role;
        struct pk_dwarf_section *section;
    } tables[] = {{PK_SECTION_DEBUG_ABBREVIATIONS, &dwarf->abbreviations},
                  {PK_SECTION_DEBUG_STRINGS, &dwarf->strings},
                  {PK_SECTION_DEBUG_STRING_OFFSETS, &dwarf->string_offsets},
                  {PK_SECTION_DEBUG_LINE_STRINGS, &dwarf->line_strings},
                  {PK_SECTION_DEBUG_ADDRESSES, &dwarf->addresses}};
    for (size_t i = 0; i < PK_COUNT_OF(tables); i++)
        PK_TRY(load(dwarf, pk_object_find_role(dwarf->object, tables[i].role, NULL),
                    tables[i].section));
    PK_EACH_SECTION (section, dwarf->object, PK_SECTION_DEBUG_INFO) {
        PK_TRY(load(dwarf, section, &dwarf->info));
        PK_TRY(read_units(dwarf, visit, arg));
    }
    return NULL;
}

pk_error *pk_dwarf_each_entry(struct pk_object *object, pk_dwarf_visit *visit, void *arg) {
    if (!pk_object_find_role(object, PK_SECTION_DEBUG_INFO, NULL))
        return NULL;
    struct pk_dwarf dwarf = {object};
    pk_error *error = read_sections(&dwarf, visit, arg);
    PK_ARRAY_FREE(&dwarf.info.relocations.list);
    PK_ARRAY_FREE(&dwarf.string_offsets.relocations.list);
    PK_ARRAY_FREE(&dwarf.table);
    PK_ARRAY_FREE(&dwarf.fields);
    PK_ARRAY_FREE(&dwarf.directories);
    PK_ARRAY_FREE(&dwarf.files);
    return error;
}

/* A method's symbol is on its declaration. Other declarations are of functions that are called. */
static pk_error *add_function(struct pk_dwarf *dwarf, const struct pk_dwarf_entry *entry,
                              void *names) {
    if (entry->tag != PK_TAG_SUBPROGRAM ||
        (entry->values[PK_AT_IS_DECLARATION].form && !entry->values[PK_AT_LINKAGE_NAME].form))
        return NULL;
    struct pk_span name;
    PK_TRY(pk_dwarf_symbol(dwarf, entry, &name));
    PK_TRY_ALLOC(!name.size || pk_names_add(names, name) != PK_NONE);
    return NULL;
}

pk_error *pk_dwarf_list_functions(struct pk_object *object, struct pk_names *names) {
    return pk_dwarf_each_entry(object, add_function, names);
}
