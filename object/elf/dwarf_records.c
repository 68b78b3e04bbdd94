/* Clang describes the counters of a function as a variable directly inside that function's entry,
 * and gives the record's fields as annotations of the variable. */
#include "object/records.h"

#if PK_HAVE_ELF

#include "object/elf/libelf.h"

#include <dwarf.h>
#include <elfutils/libdw.h>

enum { TAG_LLVM_ANNOTATION = 0x6000, MAX_NESTING = 256 };

static pk_error *libdw_error(void) {
    return pk_error_advise(pk_error_new(PK_ERROR_MALFORMED,
                                        "its debug information cannot be read: %s",
                                        dwarf_errmsg(-1)),
                           "build it with -g, and leave it unstripped");
}

static const char *string_of(Dwarf_Die *entry, unsigned attribute) {
    Dwarf_Attribute value;
    const char *text = dwarf_formstring(dwarf_attr(entry, attribute, &value));
    return text ? text : "";
}

static bool find_address(Dwarf_Die *variable, Dwarf_Addr *address) {
    Dwarf_Attribute location, indexed;
    Dwarf_Op *operations;
    size_t count;
    if (!dwarf_attr(variable, DW_AT_location, &location) ||
        dwarf_getlocation(&location, &operations, &count) != 0 || !count)
        return false;
    *address = operations->number;
    if (operations->atom != DW_OP_addrx && operations->atom != DW_OP_GNU_addr_index)
        return operations->atom == DW_OP_addr;
    return dwarf_getlocation_attr(&location, operations, &indexed) == 0 &&
           dwarf_formaddr(&indexed, address) == 0;
}

/* dwarf_decl_file refuses the number 0, which in DWARF 5 is the main source file. */
static const char *file_of(Dwarf_Die *function) {
    Dwarf_Attribute value;
    Dwarf_Word number;
    Dwarf_Die unit;
    Dwarf_Files *files;
    size_t count;
    if (dwarf_formudata(dwarf_attr_integrate(function, DW_AT_decl_file, &value), &number) != 0 ||
        dwarf_getsrcfiles(dwarf_diecu(function, &unit, NULL, NULL), &files, &count) != 0)
        return NULL;
    return dwarf_filesrc(files, number, NULL, NULL);
}

static pk_error *describe(Dwarf_Die *function, struct pk_arena *arena, struct pk_declaration *out) {
    Dwarf_Attribute value;
    Dwarf_Die unit;
    const char *symbol =
        dwarf_formstring(dwarf_attr_integrate(function, DW_AT_linkage_name, &value));
    symbol = symbol ? symbol : dwarf_diename(function);
    const char *file = file_of(function);
    const char *directory = string_of(dwarf_diecu(function, &unit, NULL, NULL), DW_AT_comp_dir);
    size_t length = strlen(directory);
    if (file && length && strncmp(file, directory, length) == 0 && file[length] == '/')
        file += length + 1;
    dwarf_decl_line(function, &out->line);
    PK_TRY_ALLOC(!symbol || (out->symbol = pk_arena_string(arena, pk_span_of(symbol))));
    PK_TRY_ALLOC(!file || (out->file = pk_arena_string(arena, pk_span_of(file))));
    return NULL;
}

static pk_error *add_variable(struct pk_program_records *records, Dwarf_Die *variable,
                              Dwarf_Die *function) {
    Dwarf_Addr address;
    if (strncmp(string_of(variable, DW_AT_name), "__profc_", strlen("__profc_")) != 0 ||
        !find_address(variable, &address))
        return NULL;
    const char *name = "";
    Dwarf_Word hash = 0, count = 0;
    bool has_hash = false;
    Dwarf_Die child;
    for (int end = dwarf_child(variable, &child); !end; end = dwarf_siblingof(&child, &child)) {
        const char *key =
            dwarf_tag(&child) == TAG_LLVM_ANNOTATION ? string_of(&child, DW_AT_name) : "";
        Dwarf_Attribute value;
        if (strcmp(key, "Function Name") == 0)
            name = string_of(&child, DW_AT_const_value);
        else if (strcmp(key, "CFG Hash") == 0)
            has_hash = dwarf_formudata(dwarf_attr(&child, DW_AT_const_value, &value), &hash) == 0;
        else if (strcmp(key, "Num Counters") == 0)
            dwarf_formudata(dwarf_attr(&child, DW_AT_const_value, &value), &count);
    }
    if (!*name || !has_hash || !count || count > UINT32_MAX)
        return pk_error_new(PK_ERROR_MALFORMED, "the debug information of %.200s is incomplete",
                            string_of(variable, DW_AT_name));
    pk_name_id id = pk_names_add(&records->names, pk_span_of(name));
    struct pk_program_record record = {.name = id,
                                       .hash = hash,
                                       .counter_count = (uint32_t)count,
                                       .correlated = true,
                                       .counter_pointer = address};
    if (records->wants_declarations)
        PK_TRY(describe(function, &records->names.arena, &record.declaration));
    PK_TRY_ALLOC(id != PK_NONE && PK_ARRAY_PUSH(&records->list, record));
    return NULL;
}

static bool may_hold_functions(int tag) {
    return tag == DW_TAG_subprogram || tag == DW_TAG_namespace || tag == DW_TAG_module ||
           tag == DW_TAG_lexical_block || tag == DW_TAG_structure_type ||
           tag == DW_TAG_class_type || tag == DW_TAG_union_type || tag == DW_TAG_enumeration_type;
}

static pk_error *search_unit(struct pk_program_records *records, Dwarf_Die unit) {
    Dwarf_Die path[MAX_NESTING];
    size_t depth = 0;
    int ended = dwarf_child(&unit, &path[0]);
    while (ended >= 0 && (!ended || depth)) {
        depth -= (size_t)ended;
        Dwarf_Die *entry = &path[depth];
        int tag = ended ? 0 : dwarf_tag(entry);
        bool has_children = !ended && dwarf_haschildren(entry) > 0;
        if (has_children && tag == DW_TAG_variable) {
            PK_TRY(add_variable(records, entry, depth ? entry - 1 : entry));
        } else if (has_children && may_hold_functions(tag)) {
            if (++depth == MAX_NESTING)
                return pk_error_new(PK_ERROR_LIMIT, "its debug information nests more than %d deep",
                                    MAX_NESTING);
            ended = dwarf_child(entry, &path[depth]);
            continue;
        }
        ended = dwarf_siblingof(entry, entry);
    }
    return ended < 0 ? libdw_error() : NULL;
}

pk_error *pk_program_records_add_dwarf(struct pk_program_records *records,
                                       struct pk_object *object) {
    Elf *elf;
    PK_TRY(pk_object_for_dwarf(object, &elf));
    Dwarf *dwarf = dwarf_begin_elf(elf, DWARF_C_READ, NULL);
    if (!dwarf)
        return libdw_error();
    pk_error *error = NULL;
    Dwarf_CU *unit = NULL;
    Dwarf_Die top;
    uint8_t type;
    for (int ended;
         !error && (ended = dwarf_get_units(dwarf, unit, &unit, NULL, &type, &top, NULL)) <= 0;)
        if (ended)
            error = libdw_error();
        else if (type == DW_UT_compile || type == DW_UT_partial)
            error = search_unit(records, top);
    dwarf_end(dwarf);
    PK_TRY(error);
    PK_TRY_ALLOC(pk_names_seal(&records->names, 0));
    return NULL;
}

#endif
