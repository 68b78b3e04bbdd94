/* What the files of this folder share. */
#ifndef PK_OBJECT_DWARF_VALUES_H
#define PK_OBJECT_DWARF_VALUES_H

#include "object/dwarf/dwarf.h"

enum { PK_DWARF_WORK_PER_BYTE = 1024 };

enum {
    FORM_ADDRESS = 0x01,
    FORM_BLOCK_2 = 0x03,
    FORM_BLOCK_4 = 0x04,
    FORM_DATA_2 = 0x05,
    FORM_DATA_4 = 0x06,
    FORM_DATA_8 = 0x07,
    FORM_STRING = 0x08,
    FORM_BLOCK = 0x09,
    FORM_BLOCK_1 = 0x0a,
    FORM_DATA_1 = 0x0b,
    FORM_FLAG = 0x0c,
    FORM_SIGNED = 0x0d,
    FORM_STRING_OFFSET = 0x0e,
    FORM_UNSIGNED = 0x0f,
    FORM_FAR_REFERENCE = 0x10,
    FORM_REFERENCE_1 = 0x11,
    FORM_REFERENCE_2 = 0x12,
    FORM_REFERENCE_4 = 0x13,
    FORM_REFERENCE_8 = 0x14,
    FORM_REFERENCE = 0x15,
    FORM_INDIRECT = 0x16,
    FORM_SECTION_OFFSET = 0x17,
    FORM_EXPRESSION = 0x18,
    FORM_FLAG_PRESENT = 0x19,
    FORM_STRING_INDEX = 0x1a,
    FORM_ADDRESS_INDEX = 0x1b,
    FORM_SUPPLEMENT_REFERENCE_4 = 0x1c,
    FORM_SUPPLEMENT_STRING = 0x1d,
    FORM_DATA_16 = 0x1e,
    FORM_LINE_STRING = 0x1f,
    FORM_SIGNATURE = 0x20,
    FORM_IMPLICIT_CONSTANT = 0x21,
    FORM_LOCATION_INDEX = 0x22,
    FORM_RANGE_INDEX = 0x23,
    FORM_SUPPLEMENT_REFERENCE_8 = 0x24,
    FORM_STRING_INDEX_1 = 0x25,
    FORM_STRING_INDEX_4 = 0x28,
    FORM_ADDRESS_INDEX_4 = 0x2c,
    FORM_GNU_ADDRESS_INDEX = 0x1f01,
    FORM_GNU_STRING_INDEX = 0x1f02,
    FORM_GNU_OTHER_REFERENCE = 0x1f20,
    FORM_GNU_OTHER_STRING = 0x1f21,
};

PK_MAKES_ERROR pk_error *pk_dwarf_malformed(void);
pk_error *pk_dwarf_spend(struct pk_dwarf *dwarf, uint64_t work);
/* A cursor over the unit whose length comes next; sets `*offset_size`. */
struct pk_cursor pk_dwarf_take_unit(struct pk_cursor *in, unsigned *offset_size);
struct pk_dwarf_value pk_dwarf_take_value(const struct pk_dwarf *dwarf, struct pk_cursor *in,
                                          uint64_t form);
uint64_t pk_dwarf_take_signed(struct pk_cursor *in);
/* SIZE_MAX if it varies. */
size_t pk_dwarf_form_size(const struct pk_dwarf *dwarf, uint64_t form);
/* The offset that a value in `section` holds, once it is relocated. */
uint64_t pk_dwarf_offset(const struct pk_dwarf *dwarf, const struct pk_dwarf_section *section,
                         const struct pk_dwarf_value *value);

#endif
