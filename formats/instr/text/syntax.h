/* The words of the text format. */
#ifndef PK_FORMATS_INSTR_TEXT_SYNTAX_H
#define PK_FORMATS_INSTR_TEXT_SYNTAX_H

#include "formats/instr/value_data.h"
#include "support/text/lines.h"

#define PK_TEXT_UNKNOWN_TARGET "** External Symbol **"
#define PK_TEXT_TRACES ":temporal_prof_traces"

/* Text names a target, so it has no way to say "the function with this GUID". A comment before the
 * line gives the GUIDs of its nameless targets, in order; other tools skip it. */
#define PK_TEXT_GUIDS "# GUIDs:"

/* Comments before the first record keep what the other formats say through their version. Each is
 * written only if the names or the hashes would suggest something else. */
#define PK_TEXT_EDGE_ORDER "# Edge order:"
#define PK_TEXT_HASHES "# Front-end hashes:"

struct pk_text_header {
    const char *word;
    const char *comment; /* NULL if it is never written */
    unsigned sets, clears;
};

/* The headers, in the order in which they are written. */
static const struct pk_text_header pk_text_headers[] = {
    {":csir", "# CSIR level Instrumentation Flag", PK_IR_LEVEL | PK_CONTEXT_SENSITIVE},
    {":ir", "# IR level Instrumentation Flag", PK_IR_LEVEL},
    {":entry_first", "# Always instrument the function entry block", PK_ENTRY_FIRST},
    {":instrument_loop_entries", "# Always instrument the loop entry blocks", PK_LOOP_ENTRIES},
    {":single_byte_coverage", "# Instrument block coverage", PK_BYTE_COVERAGE},
    {":not_entry_first", NULL, 0, PK_ENTRY_FIRST},
    {":fe"},
    {PK_TEXT_TRACES, NULL, PK_TEMPORAL},
};

/* Swift names start with '$' too, but never go on with a number. */
static inline bool pk_text_is_bitmap_size(struct pk_span line, uint64_t *size) {
    return line.size && line.data[0] == '$' &&
           pk_parse_prefixed(pk_trim(pk_span_from(line, 1)), size);
}

#endif
