/* Finding the address maps of an ELF file, and naming their records through its symbols. */
#include "formats/block/address_map.h"

#include "formats/block/address_map_record.h"

#include <stdio.h>

enum { SECTION_UNVERSIONED = 0x6fff4c08, SECTION_VERSIONED = 0x6fff4c0a };

struct reader {
    pk_profile *profile;
    struct pk_object *object;
    struct pk_map_parser parser;
    struct pk_id_index by_address; /* function symbols, one for each address */
    size_t unnamed;
};

static bool is_map(const struct pk_section *section) {
    return section->type == SECTION_UNVERSIONED || section->type == SECTION_VERSIONED;
}

/* A program without a map is no profile, and a directory search should pass over it. */
enum pk_match pk_address_map_probe(struct pk_span bytes) {
    if (!pk_is_elf(bytes))
        return pk_match_magic(bytes, pk_span_of("\177ELF"));
    struct pk_object object;
    pk_error *error = pk_object_open(&object, bytes, &(struct pk_expansion){0});
    bool claimed = error != NULL;
    for (size_t i = 0; !claimed && i < object.section_count; i++)
        claimed = is_map(&object.sections[i]);
    pk_object_close(&object);
    pk_error_free(error);
    return claimed ? PK_MATCH_CERTAIN : PK_MATCH_LAST_RESORT;
}

static struct pk_code_address address_of(const struct pk_object *object,
                                         const struct pk_symbol *symbol) {
    return (struct pk_code_address){symbol->value,
                                    object->type == PK_OBJECT_RELOCATABLE ? symbol->section : 0};
}

static const struct pk_symbol *symbol_at(const struct reader *reader, struct pk_code_address at) {
    PK_EACH_CANDIDATE (i, &reader->by_address, pk_mix(at.value, at.section)) {
        struct pk_code_address own = address_of(reader->object, &reader->object->symbols[i]);
        if (own.value == at.value && own.section == at.section)
            return &reader->object->symbols[i];
    }
    return NULL;
}

/* Of aliases, the first that is not local names the function, else the first. */
static pk_error *index_symbols(struct reader *reader) {
    const struct pk_object *object = reader->object;
    PK_TRY_ALLOC(pk_index_reserve(&reader->by_address, object->symbol_count));
    for (int local = 0; local <= 1; local++)
        for (size_t i = 0; i < object->symbol_count; i++) {
            const struct pk_symbol *symbol = &object->symbols[i];
            struct pk_code_address at = address_of(object, symbol);
            if (symbol->kind == PK_SYMBOL_FUNCTION && symbol->section &&
                symbol->is_local == local && !symbol_at(reader, at))
                PK_TRY_ALLOC(pk_index_add(&reader->by_address, pk_mix(at.value, at.section), i));
        }
    return NULL;
}

static pk_error *add_function(struct reader *reader, const struct pk_block_function *function) {
    const struct pk_symbol *symbol = symbol_at(reader, reader->parser.start);
    char address[24];
    if (!symbol) {
        snprintf(address, sizeof address, "0x%llx", (unsigned long long)reader->parser.start.value);
        reader->unnamed++;
    }
    struct pk_span name = pk_span_of(symbol ? symbol->name : address);
    PK_TRY(pk_object_admit_name(reader->object, name.size));
    return pk_blocks_adopt(reader->profile, pk_names_add(&reader->profile->names, name), function);
}

static pk_error *read_section(struct reader *reader, const struct pk_section *section) {
    struct pk_map_parser *parser = &reader->parser;
    struct pk_span bytes;
    PK_TRY(pk_object_section_bytes(reader->object, section, &bytes));
    PK_TRY(pk_object_relocations(reader->object, section, &parser->relocations));
    parser->in = pk_cursor_over(bytes, reader->object->order);
    parser->in.nested = true;
    parser->unversioned = section->type == SECTION_UNVERSIONED;
    while (pk_cursor_left(&parser->in)) {
        struct pk_block_function function;
        PK_TRY(pk_map_parse_record(parser, &function));
        PK_TRY(add_function(reader, &function));
        reader->profile->meta.version = PK_MAX(reader->profile->meta.version, parser->version);
    }
    return NULL;
}

static pk_error *read_sections(struct reader *reader) {
    PK_TRY(pk_object_load_symbols(reader->object));
    PK_TRY(index_symbols(reader));
    bool found = false;
    for (size_t i = 0; i < reader->object->section_count; i++)
        if (is_map(&reader->object->sections[i])) {
            found = true;
            PK_TRY(read_section(reader, &reader->object->sections[i]));
        }
    if (!found)
        return pk_error_advise(
            pk_error_new(PK_ERROR_UNRECOGNIZED, "an ELF file that was built without "
                                                "-fbasic-block-address-map has no blocks"),
            "build it with that (-fbasic-block-sections=labels before clang 19), and add -mllvm "
            "-pgo-analysis-map=func-entry-count,bb-freq,br-prob for frequencies");
    return NULL;
}

pk_error *pk_address_map_read_object(struct pk_object *object, const struct pk_listener *listener,
                                     pk_profile *profile) {
    struct reader reader = {profile, object, {.object = object, .arena = &profile->arena}};
    profile->kinds = PK_BLOCKS;
    pk_error *error = read_sections(&reader);
    pk_map_parser_release(&reader.parser);
    pk_index_release(&reader.by_address);
    if (!error && reader.unnamed)
        pk_diagnose(listener, PK_WARN(PK_FAULT_SYMBOLS_MISSING, .file = profile->meta.origin),
                    "%zu of %zu functions have no symbol and are named by address; use the file "
                    "from before it was stripped",
                    reader.unnamed, profile->blocks.records.count);
    return error;
}

pk_error *pk_address_map_read(const struct pk_reading *reading, pk_profile *profile) {
    struct pk_object object;
    struct pk_expansion expansion = {pk_stored_size(reading)};
    pk_error *error = pk_object_open(&object, reading->bytes, &expansion);
    if (!error)
        error = pk_address_map_read_object(&object, &reading->options->listener, profile);
    pk_object_close(&object);
    return error;
}
