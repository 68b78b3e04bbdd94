/* The rows of a block dump, gathered into functions. */
#include "formats/block/csv/csv.h"

#include "formats/block/address_map.h"
#include "formats/block/csv/fields.h"
#include "formats/block/module.h"
#include "support/text/lines.h"

enum { SMALL_IDS = 1 << 16 };

/* The function whose rows are being read. */
struct open_function {
    struct pk_span spelled_name;
    pk_name_id name;
    PK_ARRAY(uint32_t) ids;
    PK_ARRAY(uint64_t) counts;
    PK_ARRAY(double) frequencies;
    uint64_t first_line;
    uint32_t stamp;   /* differs from function to function */
    uint32_t *stamps; /* by small id: the stamp of the last function that had it */
    PK_MAP(uint64_t) large_ids;
};

/* What the rows so far reveal about the file's notation for numbers. */
struct notation {
    char mark; /* 0 until a number has settled it */
    struct ambiguity {
        struct pk_span text; /* the first like 1,234 or 1.234 */
        uint64_t line;
    } ambiguous[2];
    bool has_fraction;   /* so values are frequencies, not counts */
    bool has_decoration; /* some number is more than digits */
    size_t rows, printf_rows, signed_rows;
};

struct reader {
    pk_profile *profile;
    struct pk_lines lines;
    char separator;
    struct pk_span header;
    struct open_function open;
    struct notation notation;
    struct pk_sink scratch;
    PK_ARRAY(struct pk_keyed) without_entry; /* name and line of each function without a block 0 */
};

#define REFUSE(reader, advice, ...)                                                                \
    pk_error_advise(pk_error_at_line(PK_ERROR_MALFORMED, (reader)->lines.number, __VA_ARGS__),     \
                    advice)

static const char three_columns[] = "a row is function,block id,frequency";

static pk_error *close_function(struct reader *reader) {
    struct open_function *open = &reader->open;
    if (!open->ids.count)
        return NULL;
    if (open->stamps[0] != open->stamp)
        PK_TRY_ALLOC(
            PK_ARRAY_PUSH(&reader->without_entry, (struct pk_keyed){open->name, open->first_line}));
    struct pk_block_function function = pk_block_function_in(PK_IDS_MACHINE);
    function.block_count = (uint32_t)open->ids.count;
    function.ids = open->ids.items;
    if (reader->notation.has_fraction)
        function.frequencies = open->frequencies.items;
    else
        function.counts = open->counts.items;
    PK_TRY_ALLOC(pk_block_function_copy(&reader->profile->arena, &function));
    open->ids.count = open->counts.count = open->frequencies.count = 0;
    PK_MAP_FREE(&open->large_ids);
    open->stamp++;
    return pk_blocks_adopt(reader->profile, open->name, &function);
}

static pk_error *change_name(struct reader *reader, struct pk_span spelled) {
    if (memchr(spelled.data, '\0', spelled.size))
        return REFUSE(reader, "its writer stopped early, so produce it again",
                      "the row holds zero bytes");
    if (memchr(spelled.data, reader->separator, spelled.size) &&
        pk_csv_name_hides_field(spelled, reader->separator))
        return REFUSE(reader,
                      "delete the extra column, or put quotes around a number with a decimal comma",
                      "the row has more than three fields");
    struct pk_span text = pk_csv_decode_name(spelled, &reader->scratch);
    PK_TRY(pk_sink_finish(&reader->scratch));
    pk_name_id name = pk_names_add(&reader->profile->names, text);
    PK_TRY_ALLOC(name != PK_NONE);
    if (name != reader->open.name)
        PK_TRY(close_function(reader));
    reader->open.name = name;
    reader->open.spelled_name = spelled;
    return NULL;
}

/* Static functions share names, so an id that recurs starts another function. */
static pk_error *add_id(struct reader *reader, uint32_t id) {
    struct open_function *open = &reader->open;
    if (id < SMALL_IDS ? open->stamps[id] == open->stamp
                       : PK_MAP_FIND(&open->large_ids, id) != PK_NONE)
        PK_TRY(close_function(reader));
    if (!open->ids.count)
        open->first_line = reader->lines.number;
    if (id < SMALL_IDS)
        open->stamps[id] = open->stamp;
    else
        PK_TRY_ALLOC(PK_MAP_ADD(&open->large_ids, id));
    PK_TRY_ALLOC(PK_ARRAY_PUSH(&open->ids, id));
    return NULL;
}

static pk_error *add_value(struct reader *reader, const struct pk_csv_number *number,
                           struct pk_span text) {
    struct open_function *open = &reader->open;
    if (!reader->notation.has_fraction) {
        uint64_t count;
        if (pk_csv_number_is_whole(number, &count)) {
            PK_TRY_ALLOC(PK_ARRAY_PUSH(&open->counts, count));
            return NULL;
        }
        reader->notation.has_fraction = true;
        for (size_t i = 0; i < open->counts.count; i++)
            PK_TRY_ALLOC(
                PK_ARRAY_PUSH(&open->frequencies, pk_csv_frequency_of(open->counts.items[i])));
    }
    double value = pk_csv_number_value(number);
    if (value > PK_FREQUENCY_CAP)
        return REFUSE(reader, "the limit is 1e300", "the frequency '%.*s' is too large",
                      PK_SPAN_ARGS(text));
    PK_TRY_ALLOC(PK_ARRAY_PUSH(&open->frequencies, value));
    return NULL;
}

static pk_error *note_notation(struct reader *reader, const struct pk_csv_number *number,
                               struct pk_span text) {
    struct notation *notation = &reader->notation;
    notation->has_decoration |= !number->bare;
    notation->rows++;
    notation->printf_rows += text.size == PK_CSV_PRINTED_SIZE && text.data[8] == 'e';
    notation->signed_rows += text.data[0] == '+';
    if (PK_UNLIKELY(number->maybe_thousands)) {
        struct ambiguity *ambiguity = &notation->ambiguous[number->mark == ','];
        if (!ambiguity->line)
            *ambiguity = (struct ambiguity){text, reader->lines.number};
    } else if (number->mark && number->mark != notation->mark) {
        if (notation->mark)
            return REFUSE(reader, "use one of them throughout",
                          "'%.*s' mixes decimal points and decimal commas with the rows above",
                          PK_SPAN_ARGS(text));
        notation->mark = number->mark;
    }
    return NULL;
}

static pk_error *parse_id(const struct reader *reader, struct pk_span text, uint32_t *id) {
    uint64_t value;
    if (PK_UNLIKELY(!pk_parse_decimal(text, &value))) {
        if (pk_span_is(text, "None"))
            return REFUSE(reader, "run llc again with -basic-block-sections=labels",
                          "the block id is 'None', so llc had no ids to write");
        struct pk_csv_number number;
        if (!pk_csv_parse_number(text, &number) || number.maybe_thousands ||
            !pk_csv_number_is_whole(&number, &value))
            value = UINT64_MAX;
    }
    *id = (uint32_t)value;
    return value > UINT32_MAX
               ? REFUSE(reader, three_columns, "'%.*s' is not a block id", PK_SPAN_ARGS(text))
               : NULL;
}

/* The final newline may be missing. LLVM writes every number in the same notation, so a truncated
 * row can still be recognized. */
static bool is_cut(const struct reader *reader, struct pk_span value) {
    const struct notation *notation = &reader->notation;
    return value.data + value.size == reader->lines.rest.data && !reader->lines.rest.size &&
           notation->rows && notation->printf_rows == notation->rows &&
           value.size < PK_CSV_PRINTED_SIZE && (value.size == 1 || value.data[1] == '.');
}

static pk_error *read_row(struct reader *reader, struct pk_span line) {
    struct pk_csv_row row;
    struct pk_csv_number number;
    uint32_t id;
    if (!pk_csv_split(line, reader->separator, &row))
        return REFUSE(reader, three_columns, "'%.*s' has fewer than three fields",
                      PK_SPAN_ARGS(line));
    PK_TRY(parse_id(reader, row.id, &id));
    if (PK_UNLIKELY(is_cut(reader, row.value)))
        return pk_error_advise(pk_error_at_line(PK_ERROR_TRUNCATED, reader->lines.number,
                                                "truncated in the frequency '%.*s'",
                                                PK_SPAN_ARGS(row.value)),
                               "if that is all of it, end the line");
    if (!pk_csv_parse_number(row.value, &number))
        return REFUSE(reader, "write a number such as 0.25 or 2.5e-01, without a sign or a unit",
                      "'%.*s' is not a frequency", PK_SPAN_ARGS(row.value));
    PK_TRY(note_notation(reader, &number, row.value));
    if (reader->open.name == PK_NONE || !pk_span_equal(row.name, reader->open.spelled_name))
        PK_TRY(change_name(reader, row.name));
    PK_TRY(add_id(reader, id));
    return add_value(reader, &number, row.value);
}

static pk_error *check_notation(const struct reader *reader) {
    const struct notation *notation = &reader->notation;
    /* Semicolons come from the locales in which a point groups thousands. */
    int mark = notation->mark ? notation->mark : reader->separator == ';' ? 0 : '.';
    for (int comma = 0; comma <= 1; comma++) {
        const struct ambiguity *ambiguity = &notation->ambiguous[comma];
        if (ambiguity->line && mark != (comma ? ',' : '.'))
            return pk_error_advise(
                pk_error_at_line(PK_ERROR_MALFORMED, ambiguity->line,
                                 "'%.*s' could have a decimal mark or a thousands separator",
                                 PK_SPAN_ARGS(ambiguity->text)),
                "save the numbers without thousands separators, or in exponent notation");
    }
    return NULL;
}

/* Sorting a table scatters a function into pieces, of which only one has block 0. */
static pk_error *check_order(const struct reader *reader) {
    const pk_profile *profile = reader->profile;
    if (!reader->without_entry.count)
        return NULL;
    uint32_t *uses = pk_allocate_zeroed(profile->names.entries.count, sizeof *uses);
    PK_TRY_ALLOC(uses);
    for (size_t i = 0; i < profile->blocks.records.count; i++)
        uses[profile->blocks.records.items[i].name]++;
    const struct pk_keyed *piece = reader->without_entry.items,
                          *end = piece + reader->without_entry.count;
    while (piece < end && uses[piece->key] == 1)
        piece++;
    free(uses);
    if (piece == end)
        return NULL;
    pk_error *error = pk_error_at_line(PK_ERROR_MALFORMED, piece->value,
                                       "its rows are not together, or one is there twice");
    pk_error_advise(error, "if the table was sorted, sort it by function and then by block");
    return pk_error_in_function(error, pk_name_text(&profile->names, (pk_name_id)piece->key));
}

/* A spreadsheet's row of sums would pass for a function, but for its lack of a block 0. */
static pk_error *check_no_total(const struct reader *reader) {
    const struct pk_blocks *blocks = &reader->profile->blocks;
    const struct pk_block_record *last = &blocks->records.items[blocks->records.count - 1];
    if (last->data.block_count != 1 || !last->data.ids[0] ||
        !pk_csv_labels_total(pk_name_text(&reader->profile->names, last->name)))
        return NULL;
    double sum = 0, total = pk_block_own_value(&last->data, 0);
    for (const struct pk_block_record *record = blocks->records.items; record < last; record++)
        for (size_t block = 0; block < record->data.block_count; block++)
            sum += pk_block_own_value(&record->data, block);
    /* The sum may be shown with only three digits. */
    if (sum <= total * 0.995 || sum >= total * 1.005)
        return NULL;
    return pk_error_advise(pk_error_at_line(PK_ERROR_MALFORMED, reader->open.first_line,
                                            "the last row is the total of the rows above it"),
                           "delete that row");
}

static pk_error *read_rows(struct reader *reader) {
    PK_TRY_ALLOC(reader->open.stamps = pk_allocate_zeroed(SMALL_IDS, sizeof(uint32_t)));
    for (struct pk_span line; pk_lines_next(&reader->lines, &line);) {
        if (PK_UNLIKELY(!line.size || !pk_is_digit(line.data[line.size - 1]) ||
                        line.size == reader->header.size)) {
            line = pk_csv_trim_row(pk_lines_over(line).rest, reader->separator);
            if (!line.size || pk_span_equal(line, reader->header))
                continue;
        }
        PK_TRY(read_row(reader, line));
    }
    PK_TRY(close_function(reader));
    if (!reader->notation.rows)
        return pk_error_new(PK_ERROR_EMPTY, "the table has no rows");
    PK_TRY(check_notation(reader));
    PK_TRY(check_no_total(reader));
    return check_order(reader);
}

static enum pk_csv_values values_of(const struct notation *notation) {
    if (notation->rows && notation->signed_rows == notation->rows)
        return PK_CSV_MARKED_ABSOLUTE;
    if (notation->has_fraction || notation->printf_rows == notation->rows)
        return PK_CSV_FREQUENCIES;
    return notation->has_decoration ? PK_CSV_WHOLE_NUMBERS : PK_CSV_BARE_INTEGERS;
}

pk_error *pk_csv_read(const struct pk_reading *reading, pk_profile *profile) {
    struct reader reader = {.profile = profile,
                            .lines = pk_csv_lines(reading->bytes),
                            .open = {.name = PK_NONE, .stamp = 1}};
    profile->kinds = PK_BLOCKS;
    enum pk_block_scale of_header;
    PK_TRY(pk_csv_find_table(reading->bytes, &reader.separator, &reader.header, &of_header));
    pk_error *error = read_rows(&reader);
    PK_ARRAY_FREE(&reader.open.ids);
    PK_ARRAY_FREE(&reader.open.counts);
    PK_ARRAY_FREE(&reader.open.frequencies);
    PK_ARRAY_FREE(&reader.without_entry);
    free(reader.open.stamps);
    PK_MAP_FREE(&reader.open.large_ids);
    pk_sink_release(&reader.scratch);
    PK_TRY(error);
    PK_TRY(pk_csv_settle_scale(profile, values_of(&reader.notation), of_header, reading));
    if (reading->options->binary)
        PK_TRY(pk_address_map_join(profile, reading->options));
    struct pk_block_read_options options;
    pk_options_load(&options, sizeof options, reading->options->blocks);
    return options.module ? pk_module_add_entry_counts(profile, options.module) : NULL;
}
