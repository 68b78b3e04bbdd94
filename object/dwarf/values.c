/* The forms in which DWARF stores a value. */
#include "object/dwarf/values.h"

size_t pk_dwarf_form_size(const struct pk_dwarf *dwarf, uint64_t form) {
    if (form >= FORM_STRING_INDEX_1 && form <= FORM_ADDRESS_INDEX_4)
        return (size_t)(form - FORM_STRING_INDEX_1) % 4 + 1;
    switch (form) {
    case FORM_FLAG_PRESENT:
    case FORM_IMPLICIT_CONSTANT:
        return 0;
    case FORM_DATA_1:
    case FORM_FLAG:
    case FORM_REFERENCE_1:
        return 1;
    case FORM_DATA_2:
    case FORM_REFERENCE_2:
        return 2;
    case FORM_DATA_4:
    case FORM_REFERENCE_4:
    case FORM_SUPPLEMENT_REFERENCE_4:
        return 4;
    case FORM_DATA_8:
    case FORM_REFERENCE_8:
    case FORM_SIGNATURE:
    case FORM_SUPPLEMENT_REFERENCE_8:
        return 8;
    case FORM_DATA_16:
        return 16;
    case FORM_ADDRESS:
        return dwarf->address_size;
    case FORM_FAR_REFERENCE:
        return dwarf->version == 2 ? dwarf->address_size : dwarf->offset_size;
    case FORM_STRING_OFFSET:
    case FORM_SECTION_OFFSET:
    case FORM_SUPPLEMENT_STRING:
    case FORM_LINE_STRING:
    case FORM_GNU_OTHER_REFERENCE:
    case FORM_GNU_OTHER_STRING:
        return dwarf->offset_size;
    default:
        return SIZE_MAX;
    }
}

static uint64_t number_in(struct pk_span bytes, enum pk_byte_order order) {
    uint64_t number = 0;
    for (size_t i = 0; i < bytes.size; i++)
        number = number << 8 | (uint8_t)bytes.data[order == PK_BIG_ENDIAN ? i : bytes.size - 1 - i];
    return number;
}

uint64_t pk_dwarf_take_signed(struct pk_cursor *in) {
    uint64_t value = 0;
    for (unsigned shift = 0;; shift = PK_MIN(shift + 7, 64)) {
        uint8_t byte = pk_take_u8(in);
        value |= shift < 64 ? (uint64_t)(byte & 0x7f) << shift : 0;
        if (byte < 0x80)
            return (byte & 0x40) && shift < 57 ? value | UINT64_MAX << (shift + 7) : value;
    }
}

struct pk_dwarf_value pk_dwarf_take_value(const struct pk_dwarf *dwarf, struct pk_cursor *in,
                                          uint64_t form) {
    form = form == FORM_INDIRECT ? pk_take_uleb(in) : form;
    struct pk_dwarf_value value = {(uint32_t)form, 0, {in->at, 0}};
    size_t size = pk_dwarf_form_size(dwarf, form);
    if (size != SIZE_MAX) {
        value.bytes = pk_take_bytes(in, size);
        value.number = size ? number_in(value.bytes, in->order) : 1;
    } else if (form == FORM_STRING) {
        value.bytes = pk_take_string(in);
    } else if (form == FORM_BLOCK || form == FORM_EXPRESSION) {
        value.bytes = pk_take_bytes(in, pk_take_uleb(in));
    } else if (form == FORM_BLOCK_1 || form == FORM_BLOCK_2 || form == FORM_BLOCK_4) {
        size = form == FORM_BLOCK_1 ? 1 : form == FORM_BLOCK_2 ? 2 : 4;
        value.bytes = pk_take_bytes(in, number_in(pk_take_bytes(in, size), in->order));
    } else if (form == FORM_SIGNED) {
        value.number = pk_dwarf_take_signed(in);
    } else if (form == FORM_UNSIGNED || form == FORM_REFERENCE || form == FORM_STRING_INDEX ||
               form == FORM_ADDRESS_INDEX || form == FORM_LOCATION_INDEX ||
               form == FORM_RANGE_INDEX || form == FORM_GNU_ADDRESS_INDEX ||
               form == FORM_GNU_STRING_INDEX) {
        value.number = pk_take_uleb(in);
    } else {
        pk_cursor_fail(in, PK_CURSOR_BAD_NUMBER, 0);
    }
    return value;
}

uint64_t pk_dwarf_offset(const struct pk_dwarf *dwarf, const struct pk_dwarf_section *section,
                         const struct pk_dwarf_value *value) {
    const struct pk_relocation *relocation =
        value->form ? pk_relocation_at(&section->relocations, (uintptr_t)value->bytes.data -
                                                                  (uintptr_t)section->bytes.data)
                    : NULL;
    if (!relocation)
        return value->number;
    return dwarf->object->symbols[relocation->symbol].value +
           (relocation->has_addend ? (uint64_t)relocation->addend : value->number);
}

/* The unit says where its part of such a table starts. */
static struct pk_dwarf_value table_entry(const struct pk_dwarf *dwarf, struct pk_span table,
                                         enum pk_dwarf_attribute base, uint64_t index,
                                         uint64_t form) {
    struct pk_cursor in = pk_cursor_over(table, dwarf->object->order);
    pk_cursor_seek(&in, pk_dwarf_offset(dwarf, &dwarf->info, &dwarf->top.values[base]));
    pk_take_array(&in, index, pk_dwarf_form_size(dwarf, form));
    struct pk_dwarf_value value = pk_dwarf_take_value(dwarf, &in, form);
    return pk_cursor_failed(&in) ? (struct pk_dwarf_value){.number = UINT64_MAX} : value;
}

pk_error *pk_dwarf_string(struct pk_dwarf *dwarf, const struct pk_dwarf_value *value,
                          struct pk_span *text) {
    uint32_t form = value->form;
    *text = form == FORM_STRING ? value->bytes : pk_span_of("");
    if (form == FORM_STRING_OFFSET || form == FORM_LINE_STRING) {
        *text =
            pk_string_at((form == FORM_LINE_STRING ? dwarf->line_strings : dwarf->strings).bytes,
                         pk_dwarf_offset(dwarf, &dwarf->info, value));
    } else if (form == FORM_STRING_INDEX ||
               (form >= FORM_STRING_INDEX_1 && form <= FORM_STRING_INDEX_4)) {
        struct pk_dwarf_value offset =
            table_entry(dwarf, dwarf->string_offsets.bytes, PK_AT_STRING_OFFSETS, value->number,
                        FORM_SECTION_OFFSET);
        *text = pk_string_at(dwarf->strings.bytes,
                             pk_dwarf_offset(dwarf, &dwarf->string_offsets, &offset));
    }
    return pk_dwarf_spend(dwarf, text->size);
}

bool pk_dwarf_address(const struct pk_dwarf *dwarf, const struct pk_dwarf_value *location,
                      uint64_t *address) {
    enum { ADDRESS = 0x03, ADDRESS_INDEX = 0xa1, GNU_ADDRESS_INDEX = 0xfb };
    if (location->form != FORM_EXPRESSION && location->form != FORM_BLOCK_1)
        return false;
    struct pk_cursor in = pk_cursor_over(location->bytes, dwarf->object->order);
    uint8_t operation = pk_take_u8(&in);
    struct pk_dwarf_value value = {0};
    if (operation == ADDRESS)
        value = pk_dwarf_take_value(dwarf, &in, FORM_ADDRESS);
    else if (operation == ADDRESS_INDEX || operation == GNU_ADDRESS_INDEX)
        value = table_entry(dwarf, dwarf->addresses.bytes, PK_AT_ADDRESSES, pk_take_uleb(&in),
                            FORM_ADDRESS);
    *address = value.number;
    return value.form && !pk_cursor_failed(&in);
}

pk_error *pk_dwarf_malformed(void) {
    return pk_error_advise(pk_error_new(PK_ERROR_MALFORMED, "its debug information cannot be read"),
                           "build it with -g, and leave it unstripped");
}

pk_error *pk_dwarf_spend(struct pk_dwarf *dwarf, uint64_t work) {
    if (work > dwarf->work_left)
        return pk_error_new(PK_ERROR_LIMIT,
                            "its debug information expands to over %d times its size",
                            PK_DWARF_WORK_PER_BYTE);
    dwarf->work_left -= work;
    return NULL;
}

struct pk_cursor pk_dwarf_take_unit(struct pk_cursor *in, unsigned *offset_size) {
    uint64_t size = pk_take_u32(in);
    *offset_size = size == UINT32_MAX ? 8 : 4;
    return pk_take_section(in, size == UINT32_MAX ? pk_take_u64(in) : size);
}

pk_error *pk_dwarf_symbol(struct pk_dwarf *dwarf, const struct pk_dwarf_entry *function,
                          struct pk_span *symbol) {
    const struct pk_dwarf_value *values = function->values;
    PK_TRY(pk_dwarf_string(
        dwarf, &values[values[PK_AT_LINKAGE_NAME].form ? PK_AT_LINKAGE_NAME : PK_AT_NAME], symbol));
    return pk_expansion_add(dwarf->object->expansion, symbol->size, 0);
}
