/* Recognizing a block dump, and finding where its table starts. */
#include "formats/block/csv/csv.h"

#include "formats/block/csv/fields.h"
#include "support/text/lines.h"

#include <strings.h>

enum { LONGEST_PREAMBLE = 8, ROWS_BELOW_TITLE = 24 };

static const char separators[] = ",;\t|";
static const char the_columns[] = "the columns are function, block id and frequency";

/* This accepts doubtful rows too, so that the reader can say what is wrong with them. */
static bool looks_like_row(struct pk_span line, char separator) {
    struct pk_csv_row row;
    struct pk_csv_number number;
    if (!pk_csv_split(pk_csv_trim_row(line, separator), separator, &row) ||
        memchr(line.data, '\0', line.size))
        return false;
    if (pk_span_starts_with(row.value, "-"))
        row.value = pk_span_from(row.value, 1);
    return (pk_span_is(row.id, "None") ||
            (pk_csv_parse_number(row.id, &number) && number.mark != ',')) &&
           (pk_csv_parse_number(row.value, &number) || pk_span_is(row.value, "nan") ||
            pk_span_is(row.value, "inf"));
}

/* The next line that has more than blanks, quotes and separators. */
static bool next_filled(struct pk_lines *lines, struct pk_span *line) {
    while (pk_lines_next(lines, line))
        for (size_t i = 0; i < line->size; i++)
            if (!line->data[i] || !strchr(",;\t|\" ", line->data[i]))
                return true;
    return false;
}

struct pk_lines pk_csv_lines(struct pk_span bytes) {
    struct pk_lines all = pk_lines_over(bytes), rest = all;
    struct pk_span first;
    bool has_hint = pk_lines_next(&rest, &first) && first.size <= strlen("sep=;") &&
                    pk_span_starts_with(first, "sep=");
    return has_hint ? rest : all;
}

struct table {
    char separator;        /* 0 if no row was found */
    size_t preamble_lines; /* the filled lines before the first row */
    struct pk_span first_line;
    uint64_t first_number, row_number;
    struct pk_lines rest;
};

static struct table find_first_row(struct pk_span bytes) {
    struct table table = {.rest = pk_csv_lines(bytes)};
    for (struct pk_span line;
         table.preamble_lines <= LONGEST_PREAMBLE && next_filled(&table.rest, &line);
         table.preamble_lines++) {
        if (!table.preamble_lines) {
            table.first_line = line;
            table.first_number = table.rest.number;
        }
        table.row_number = table.rest.number;
        for (const char *separator = separators; *separator; separator++)
            if (looks_like_row(line, *separator)) {
                table.separator = *separator;
                return table;
            }
    }
    return table;
}

static bool is_label(struct pk_span field) {
    size_t start = 0;
    while (start < field.size && !pk_is_digit(field.data[start]) &&
           ((field.data[start] | 0x20) < 'a' || (field.data[start] | 0x20) > 'z') &&
           (signed char)field.data[start] > 0)
        start++;
    return start < field.size && !pk_is_digit(field.data[start]);
}

static bool mentions(struct pk_span label, const char *word) {
    size_t size = strlen(word);
    for (size_t i = 0; i + size <= label.size; i++)
        if (strncasecmp(label.data + i, word, size) == 0)
            return true;
    return false;
}

static bool labels_values(struct pk_span label) {
    return mentions(label, "freq") || mentions(label, "count");
}

/* A table that is empty, or has its columns moved or added to, shows only by its header. */
static bool has_header_without_rows(const struct table *table) {
    enum { LONGEST_HEADER = 200 };
    struct pk_span line = table->first_line;
    size_t fields = 1;
    for (size_t i = 0; i < line.size && line.size < LONGEST_HEADER; i++)
        fields += line.data[i] && strchr(separators, line.data[i]);
    return !table->separator && (fields == 3 || fields == 4) && line.data[0] != '#' &&
           mentions(line, "func") && mentions(line, "block") && labels_values(line);
}

/* Lines between a clear header and the first sound row are damaged rows, which the reader names. */
static bool has_header(const struct table *table, struct pk_csv_row *header) {
    return table->preamble_lines &&
           pk_csv_split(pk_csv_trim_row(table->first_line, table->separator), table->separator,
                        header) &&
           is_label(header->id) && is_label(header->value) &&
           (table->preamble_lines == 1 || labels_values(header->value));
}

static bool starts_with_damaged_row(const struct table *table) {
    struct pk_csv_row row;
    struct pk_csv_number number;
    return memchr(table->first_line.data, '\0', table->first_line.size) ||
           (pk_csv_split(pk_csv_trim_row(table->first_line, table->separator), table->separator,
                         &row) &&
            (pk_csv_parse_number(row.id, &number) || pk_csv_parse_number(row.value, &number)));
}

enum pk_match pk_csv_probe(struct pk_span bytes) {
    struct table table = find_first_row(bytes);
    struct pk_csv_row header;
    if (!table.separator)
        return has_header_without_rows(&table) ? PK_MATCH_PLAUSIBLE : PK_MATCH_NO;
    /* Prose can quote a few rows, and a name in another format can look like one. */
    size_t rows = 0, others = 0;
    for (struct pk_span line; rows + others < ROWS_BELOW_TITLE && next_filled(&table.rest, &line);)
        ++*(looks_like_row(line, table.separator) ? &rows : &others);
    if (!table.preamble_lines || has_header(&table, &header))
        return others <= rows + 1 ? PK_MATCH_PLAUSIBLE : PK_MATCH_LAST_RESORT;
    return others ? PK_MATCH_NO : rows ? PK_MATCH_PLAUSIBLE : PK_MATCH_LAST_RESORT;
}

static enum pk_block_scale scale_named_by(struct pk_span label) {
    enum pk_block_scale named = PK_SCALE_NONE;
    for (enum pk_block_scale scale = PK_SCALE_NONE + 1; pk_block_scale_name(scale); scale++) {
        if (!mentions(label, pk_block_scale_name(scale)))
            continue;
        if (named)
            return PK_SCALE_NONE;
        named = scale;
    }
    return named;
}

bool pk_csv_labels_total(struct pk_span name) {
    return mentions(name, "total") || mentions(name, "sum") || mentions(name, "gesamt");
}

pk_error *pk_csv_find_table(struct pk_span bytes, char *separator, struct pk_span *header,
                            enum pk_block_scale *scale) {
    struct table table = find_first_row(bytes);
    struct pk_csv_row labels;
    *separator = (char)(table.separator ? table.separator : ',');
    *header = (struct pk_span){"", 0};
    *scale = PK_SCALE_NONE;
    if (has_header_without_rows(&table) && table.preamble_lines == 1)
        return pk_error_new(PK_ERROR_EMPTY, "the table has a header, but no rows");
    if (has_header_without_rows(&table))
        return pk_error_advise(pk_error_at_line(PK_ERROR_MALFORMED, table.first_number,
                                                "the table below '%.*s' has other columns, or has "
                                                "them in another order",
                                                PK_SPAN_ARGS(table.first_line)),
                               the_columns);
    if (!table.separator || !table.preamble_lines || starts_with_damaged_row(&table))
        return NULL;
    if (!has_header(&table, &labels))
        return pk_error_advise(
            pk_error_at_line(PK_ERROR_MALFORMED, table.first_number,
                             "'%.*s' is a title or other text above the table, whose rows start "
                             "on line %llu",
                             PK_SPAN_ARGS(table.first_line), (unsigned long long)table.row_number),
            "delete what is above the rows; one header row may stay");
    *header = pk_csv_trim_row(table.first_line, table.separator);
    *scale = scale_named_by(labels.value);
    bool extra = memchr(labels.name.data, table.separator, labels.name.size) != NULL;
    if (extra || labels_values(labels.name) ||
        (labels_values(labels.id) && !labels_values(labels.value)))
        return pk_error_advise(
            pk_error_at_line(PK_ERROR_MALFORMED, table.first_number, "the header '%.*s' has %s",
                             PK_SPAN_ARGS(*header),
                             extra ? "more than three columns" : "the columns in another order"),
            the_columns);
    return NULL;
}
