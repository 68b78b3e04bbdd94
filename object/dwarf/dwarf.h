/* DWARF 2 to 5, as far as profiles need it: the entries of functions and variables, a few of their
 * attributes, and the names of source files. It is read here, since libdw takes only linked ELF
 * files and does not exist on macOS. */
#ifndef PK_OBJECT_DWARF_DWARF_H
#define PK_OBJECT_DWARF_DWARF_H

#include "object/elf/elf.h"
#include "object/readers.h"

enum { PK_TAG_SUBPROGRAM = 0x2e, PK_TAG_VARIABLE = 0x34, PK_TAG_ANNOTATION = 0x6000 };

/* The attributes that are kept. */
enum pk_dwarf_attribute {
    PK_AT_OTHER,
    PK_AT_NAME,
    PK_AT_LINKAGE_NAME,
    PK_AT_IS_DECLARATION,
    PK_AT_ORIGIN, /* the declaration or abstract entry that has the rest */
    PK_AT_FILE,
    PK_AT_LINE,
    PK_AT_LOCATION,
    PK_AT_CONSTANT,
    PK_AT_DIRECTORY,
    PK_AT_LINE_TABLE,
    PK_AT_STRING_OFFSETS,
    PK_AT_ADDRESSES,
    PK_AT_COUNT
};

struct pk_dwarf_value {
    uint32_t form; /* 0 if the entry lacks the attribute */
    uint64_t number;
    struct pk_span bytes; /* as stored, or the content of a block or an inline string */
};

struct pk_dwarf_entry {
    uint64_t tag;
    size_t depth; /* 0 for the unit's own */
    bool has_children;
    struct pk_dwarf_value values[PK_AT_COUNT];
};

struct pk_dwarf_section {
    struct pk_span bytes;
    struct pk_relocations relocations; /* of an ELF object, whose offsets may be in them */
};

/* The attributes of an abbreviation are a run of the reader's `fields`. */
struct pk_dwarf_abbreviation {
    uint64_t code, tag;
    size_t first, count;
    size_t size; /* of an entry, or SIZE_MAX if it varies */
    bool has_children;
};

struct pk_dwarf_file {
    struct pk_span name;
    uint64_t directory;
};
typedef PK_ARRAY(struct pk_dwarf_file) pk_dwarf_files;

struct pk_dwarf {
    struct pk_object *object;
    struct pk_dwarf_section info, abbreviations, strings, string_offsets, line_strings, addresses;
    uint64_t work_left; /* units can share tables and entries strings, so their work is limited */

    /* The unit that is being read. */
    struct pk_span unit;
    struct pk_dwarf_entry top;
    unsigned version, offset_size, address_size;
    uint64_t table_key; /* of the abbreviations that are loaded */
    PK_ARRAY(struct pk_dwarf_abbreviation) table;
    PK_ARRAY(struct pk_dwarf_field) fields;

    struct pk_span lines; /* read when a file's name is first asked for */
    const char *files_of; /* the unit that `files` belong to */
    pk_dwarf_files directories, files;
};

/* Visits each function, each variable that has children, and each annotation, in file order. */
typedef pk_error *pk_dwarf_visit(struct pk_dwarf *dwarf, const struct pk_dwarf_entry *entry,
                                 void *arg);
pk_error *pk_dwarf_each_entry(struct pk_object *object, pk_dwarf_visit *visit, void *arg);

/* Adds the symbols of the functions that are described, inlined ones too. */
pk_error *pk_dwarf_list_functions(struct pk_object *object, struct pk_names *names);

/* These apply to the unit that is being read. A string is empty if the value is none. */
pk_error *pk_dwarf_string(struct pk_dwarf *dwarf, const struct pk_dwarf_value *value,
                          struct pk_span *text);
/* The linkage name of a function, or else its name. It counts as decompressed data. */
pk_error *pk_dwarf_symbol(struct pk_dwarf *dwarf, const struct pk_dwarf_entry *function,
                          struct pk_span *symbol);
/* False unless the location is a fixed address. */
bool pk_dwarf_address(const struct pk_dwarf *dwarf, const struct pk_dwarf_value *location,
                      uint64_t *address);
/* Fills in the attributes that the entry leaves to its origin. */
void pk_dwarf_complete(const struct pk_dwarf *dwarf, struct pk_dwarf_entry *entry);
/* The path of a source file, in `arena`, from the unit's directory if it lies there; or NULL. */
pk_error *pk_dwarf_file_name(struct pk_dwarf *dwarf, uint64_t number, struct pk_arena *arena,
                             const char **path);

#endif
