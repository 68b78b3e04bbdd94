#include "formats/block/csv/fields.h"

#include "support/io/foreign.h"
#include "support/text/lines.h"

static bool is_quoted(struct pk_span text) {
    return text.size >= 2 && text.data[0] == '"' && text.data[text.size - 1] == '"';
}

static struct pk_span between_quotes(struct pk_span text) {
    return (struct pk_span){text.data + 1, text.size - 2};
}

struct pk_span pk_csv_trim_row(struct pk_span line, char separator) {
    while (line.size) {
        char last = line.data[line.size - 1];
        if (last == separator || pk_is_blank(last))
            line.size--;
        else if (last == '"' && pk_span_ends_with(line, "\"\"") &&
                 (line.size == 2 || line.data[line.size - 3] == separator))
            line.size -= 2;
        else
            break;
    }
    return line;
}

/* Takes the last field, without blanks and quotes, and the separator before it. */
static inline bool take_last(struct pk_span *line, char separator, struct pk_span *field) {
    size_t end = line->size;
    while (end && line->data[end - 1] == ' ')
        end--;
    size_t start = end;
    if (PK_UNLIKELY(start > 1 && line->data[start - 1] == '"'))
        for (start--; start && line->data[start - 1] != '"';)
            start--;
    while (start && line->data[start - 1] != separator)
        start--;
    if (!start)
        return false;
    *field = pk_trim((struct pk_span){line->data + start, end - start});
    if (PK_UNLIKELY(is_quoted(*field)))
        *field = pk_trim(between_quotes(*field));
    line->size = start - 1;
    return true;
}

bool pk_csv_split(struct pk_span line, char separator, struct pk_csv_row *row) {
    if (!take_last(&line, separator, &row->value) || !take_last(&line, separator, &row->id))
        return false;
    row->name = line;
    return true;
}

bool pk_csv_name_hides_field(struct pk_span spelled, char separator) {
    struct pk_span field;
    struct pk_csv_number number;
    return take_last(&spelled, separator, &field) && pk_csv_parse_number(field, &number);
}

static bool is_among(char byte, const char *set) {
    return byte && strchr(set, byte);
}

/* A spreadsheet runs a cell with this start as a formula, unless an apostrophe precedes it. */
static bool is_formula_after(struct pk_span text, const char *skipped) {
    while (text.size && is_among(text.data[0], skipped))
        text = pk_span_from(text, 1);
    return text.size && is_among(text.data[0], "=+-@");
}

/* Joined files have a byte order mark in the middle. */
static struct pk_span trim_name(struct pk_span spelled) {
    return pk_trim(pk_has_bom(spelled) ? pk_span_from(spelled, 3) : spelled);
}

struct pk_span pk_csv_decode_name(struct pk_span spelled, struct pk_sink *scratch) {
    struct pk_span name = trim_name(spelled);
    if (is_quoted(name)) {
        name = between_quotes(name);
        scratch->used = 0;
        for (size_t i = 0; i < name.size; i++) {
            pk_put_char(scratch, name.data[i]);
            i += name.data[i] == '"' && i + 1 < name.size && name.data[i + 1] == '"';
        }
        name = pk_sink_bytes(scratch);
    }
    return pk_span_starts_with(name, "'") && is_formula_after(name, "' \t\r")
               ? pk_span_from(name, 1)
               : name;
}

static bool needs_quotes(struct pk_span name) {
    if (trim_name(name).size != name.size || is_quoted(name) || pk_starts_like_foreign_file(name))
        return true;
    bool has_comma = false;
    for (size_t i = 0; i < name.size; i++) {
        char byte = name.data[i];
        has_comma |= byte == ',';
        if ((byte == ',' || byte == ';' || byte == '\t' || byte == '\r' || byte == '"') &&
            is_formula_after(pk_span_from(name, i + 1), " "))
            return true;
    }
    return has_comma && pk_csv_name_hides_field(name, ',');
}

void pk_csv_put_name(struct pk_sink *out, struct pk_span name) {
    bool quoted = needs_quotes(name);
    if (quoted)
        pk_put_char(out, '"');
    if (is_formula_after(name, "' \t\r"))
        pk_put_char(out, '\'');
    if (!quoted) {
        pk_put_span(out, name);
        return;
    }
    for (size_t i = 0; i < name.size; i++)
        pk_put_repeated(out, name.data[i], name.data[i] == '"' ? 2 : 1);
    pk_put_char(out, '"');
}
