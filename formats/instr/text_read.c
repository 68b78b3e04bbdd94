#include "formats/instr/text_syntax.h"
#include "model/counters/edge_order.h"
#include "model/counters/hash_evidence.h"

#include <ctype.h>
#include <inttypes.h>
#include <strings.h>

struct reader {
    pk_profile *profile;
    struct pk_lines lines;
    struct pk_span line;  /* the current item; its data is NULL at the end */
    struct pk_span guids; /* of the PK_TEXT_GUIDS comment before it */
    bool indented;
    uint64_t repeat_line; /* the first that repeats a size of its site; 0 if none */
    PK_ARRAY(uint64_t) numbers;
    PK_ARRAY(uint8_t) bitmap;
    struct pk_value_buffer values[PK_VALUE_KIND_COUNT], all_values;
};

static inline void advance(struct reader *reader) {
    reader->guids.size = 0;
    for (struct pk_span line; pk_lines_next(&reader->lines, &line);) {
        reader->indented = line.size && pk_is_blank(line.data[0]);
        if (PK_UNLIKELY(reader->indented))
            line = pk_trim(line);
        if (line.size && line.data[0] != '#') {
            reader->line = line;
            return;
        }
        if (pk_span_starts_with(line, PK_TEXT_GUIDS))
            reader->guids = pk_trim(pk_span_from(line, strlen(PK_TEXT_GUIDS)));
    }
    reader->line = (struct pk_span){0};
}

static const struct pk_text_header *header_of(struct pk_span line) {
    for (size_t i = 0; i < PK_COUNT_OF(pk_text_headers); i++)
        if (line.size == strlen(pk_text_headers[i].word) &&
            strncasecmp(line.data, pk_text_headers[i].word, line.size) == 0)
            return &pk_text_headers[i];
    return NULL;
}

enum pk_match pk_text_probe(struct pk_span bytes) {
    enum { SNIFFED = 4096, MOST_TITLE_LINES = 3 };
    if (memchr(bytes.data, '\0', PK_MIN(bytes.size, SNIFFED)))
        return PK_MATCH_NO;
    struct reader reader = {.lines = pk_lines_over(bytes)};
    for (int item = 0; item <= MOST_TITLE_LINES; item++) {
        uint64_t hash;
        advance(&reader);
        if (header_of(reader.line) || (item == 1 && pk_parse_prefixed(reader.line, &hash)))
            return PK_MATCH_PLAUSIBLE;
    }
    return PK_MATCH_LAST_RESORT;
}

static pk_error *bad_item(const struct reader *reader, const char *what, const char *fault) {
    if (!reader->line.data)
        return pk_error_at_line(PK_ERROR_TRUNCATED, reader->lines.number,
                                "the file is truncated before the %s", what);
    pk_error *error = pk_error_at_line(PK_ERROR_MALFORMED, reader->lines.number, "%s %s: '%.*s'",
                                       what, fault, PK_SPAN_ARGS(reader->line));
    if (header_of(reader->line))
        pk_error_advise(error, "headers come first, so remove the title above them or make it a "
                               "'#' comment");
    return error;
}

static inline pk_error *take_decimal(struct reader *reader, const char *what, uint64_t *value) {
    if (PK_UNLIKELY(!pk_parse_decimal(reader->line, value)))
        return bad_item(reader, what, "is not a valid integer");
    advance(reader);
    return NULL;
}

static pk_error *take_prefixed(struct reader *reader, const char *what, uint64_t *value) {
    if (!pk_parse_prefixed(reader->line, value))
        return bad_item(reader, what, "is not a valid integer");
    advance(reader);
    return NULL;
}

/* The GUID of a call target or a trace entry. An unnamed one takes the next from the comment. */
static pk_error *target_guid(struct reader *reader, struct pk_span name, bool is_vtable,
                             uint64_t *guid) {
    *guid = 0;
    if (!name.size || pk_span_is(name, PK_TEXT_UNKNOWN_TARGET)) {
        if (reader->guids.size && !pk_parse_prefixed(pk_split(&reader->guids, ' '), guid))
            return bad_item(reader, "the comment before this line", "has a bad GUID");
        return NULL;
    }
    struct pk_names *names = &reader->profile->names;
    pk_name_id id = pk_names_add(names, name);
    PK_TRY_ALLOC(id != PK_NONE);
    *guid = pk_name_guid(names, id);
    return is_vtable ? pk_counters_intern_vtable_name(&reader->profile->counters, id) : NULL;
}

static pk_error *read_trace(struct reader *reader) {
    uint64_t weight = 0;
    PK_TRY(take_prefixed(reader, "trace weight", &weight));
    if (!reader->line.data)
        return bad_item(reader, "names of a trace", "");
    reader->numbers.count = 0;
    for (struct pk_span rest = reader->line; rest.size;) {
        struct pk_span name = pk_trim(pk_split(&rest, ','));
        uint64_t guid;
        PK_TRY(target_guid(reader, name, false, &guid));
        PK_TRY_ALLOC(!guid || PK_ARRAY_PUSH(&reader->numbers, guid));
    }
    advance(reader);
    struct pk_trace trace = {weight, reader->numbers.items, reader->numbers.count};
    return pk_counters_offer_trace(&reader->profile->counters, &trace, &(struct pk_merge_step){0});
}

static pk_error *read_traces(struct reader *reader) {
    struct pk_counters *counters = &reader->profile->counters;
    uint64_t count = 0, stream_size = 0;
    PK_TRY(take_prefixed(reader, "number of traces", &count));
    PK_TRY(take_prefixed(reader, "trace stream size", &stream_size));
    for (; count; count--)
        PK_TRY(read_trace(reader));
    if (counters->traces.count)
        counters->trace_stream_size = PK_MAX(counters->trace_stream_size, stream_size);
    return NULL;
}

static pk_error *read_headers(struct reader *reader, bool *states_kind) {
    unsigned *flags = &reader->profile->counters.flags;
    bool front_end = false;
    while (reader->line.data && reader->line.data[0] == ':') {
        const struct pk_text_header *header = header_of(reader->line);
        if (!header)
            return pk_error_with_fault(bad_item(reader, "header", "is not known"),
                                       PK_FAULT_UNKNOWN_TEXT_HEADER);
        *flags = (*flags | header->sets) & ~header->clears;
        front_end |= !header->sets && !header->clears;
        advance(reader);
        if (header->sets & PK_TEMPORAL)
            PK_TRY(read_traces(reader));
    }
    *states_kind = front_end || (*flags & PK_IR_LEVEL);
    return NULL;
}

static pk_error *choose_word(const struct pk_lines *lines, struct pk_span line, const char *label,
                             const char *const *words, size_t *choice) {
    struct pk_span word = pk_trim(pk_span_from(line, strlen(label)));
    for (*choice = 0; words[*choice]; ++*choice)
        if (pk_span_is(word, words[*choice]))
            return NULL;
    return pk_error_at_line(PK_ERROR_MALFORMED, lines->number, "'%.*s' is not known after '%s'",
                            PK_SPAN_ARGS(word), label);
}

/* Looks at the comments among the headers. */
static pk_error *read_producer(struct pk_span bytes, struct pk_producer *producer) {
    struct pk_lines lines = pk_lines_over(bytes);
    for (struct pk_span line; pk_lines_next(&lines, &line);) {
        size_t choice;
        line = pk_trim(line);
        if (pk_span_starts_with(line, PK_TEXT_EDGE_ORDER)) {
            PK_TRY(choose_word(&lines, line, PK_TEXT_EDGE_ORDER, pk_edge_order_words, &choice));
            producer->edge_order = (enum pk_edge_order)choice;
        } else if (pk_span_starts_with(line, PK_TEXT_HASHES)) {
            PK_TRY(choose_word(&lines, line, PK_TEXT_HASHES, pk_hash_generation_words, &choice));
            producer->oldest_hashes = producer->newest_hashes = pk_hash_generations[choice];
        } else if (line.size && line.data[0] != '#' && line.data[0] != ':') {
            break;
        }
    }
    return NULL;
}

static pk_error *read_counters(struct reader *reader, struct pk_record_data *data) {
    uint64_t count = 0, value = 0;
    if (pk_parse_decimal(reader->line, &count) && (!count || count > UINT32_MAX))
        return bad_item(reader, "number of counters", count ? "is too large" : "is zero");
    PK_TRY(take_decimal(reader, "number of counters", &count));
    for (reader->numbers.count = 0; count; count--) {
        PK_TRY(take_decimal(reader, "count", &value));
        PK_TRY_ALLOC(PK_ARRAY_PUSH(&reader->numbers, value));
    }
    data->counts = reader->numbers.items;
    data->counter_count = (uint32_t)reader->numbers.count;
    return NULL;
}

static pk_error *read_bitmap(struct reader *reader, struct pk_record_data *data) {
    uint64_t size, byte;
    if (!pk_text_is_bitmap_size(reader->line, &size))
        return NULL;
    advance(reader);
    for (reader->bitmap.count = 0; size; size--, advance(reader)) {
        if (!pk_parse_prefixed(reader->line, &byte) || byte > UINT8_MAX)
            return bad_item(reader, "bitmap byte", "is not a valid integer");
        PK_TRY_ALLOC(PK_ARRAY_PUSH(&reader->bitmap, (uint8_t)byte));
    }
    data->bitmap = reader->bitmap.items;
    data->bitmap_size = (uint32_t)reader->bitmap.count;
    return NULL;
}

static pk_error *read_value(struct reader *reader, unsigned kind, struct pk_value *value) {
    struct pk_span line = reader->line;
    const char *colon = pk_span_last(line, ':');
    struct pk_span target = {line.data, colon ? (size_t)(colon - line.data) : 0};
    if (!colon || !pk_parse_decimal(pk_trim(pk_span_from(line, target.size + 1)), &value->count))
        return bad_item(reader, "value", "is not TARGET:COUNT");
    if (!target.size)
        return bad_item(reader, "symbol name", "is empty");
    if (pk_value_kinds[kind].target != PK_TARGET_INTEGER)
        PK_TRY(target_guid(reader, target, pk_value_kinds[kind].target == PK_TARGET_VTABLE,
                           &value->value));
    else if (!pk_parse_decimal(target, &value->value))
        return bad_item(reader, "value", "is not a valid integer");
    advance(reader);
    return NULL;
}

/* Looks no further back than the length of the longest site that a file can store. */
static bool site_has(const struct pk_value_buffer *buffer, uint64_t earlier, uint64_t value) {
    for (size_t back = (size_t)PK_MIN(earlier, UINT8_MAX); back; back--)
        if (buffer->values.items[buffer->values.count - back].value == value)
            return true;
    return false;
}

static pk_error *read_kind(struct reader *reader) {
    uint64_t kind, sites = 0, length = 0;
    if (!pk_parse_decimal(reader->line, &kind) || kind >= PK_VALUE_KIND_COUNT ||
        reader->values[kind].lengths.count)
        return bad_item(reader, "value kind", "is invalid");
    advance(reader);
    struct pk_value_buffer *buffer = &reader->values[kind];
    PK_TRY(take_decimal(reader, "number of value sites", &sites));
    for (; sites; sites--) {
        PK_TRY(take_decimal(reader, "number of values", &length));
        PK_TRY_ALLOC(PK_ARRAY_PUSH(&buffer->lengths, (uint32_t)length));
        for (uint64_t i = 0; i < length; i++) {
            struct pk_value value = {0};
            uint64_t line = reader->lines.number;
            PK_TRY(read_value(reader, (unsigned)kind, &value));
            if (pk_value_kinds[kind].target == PK_TARGET_INTEGER && !reader->repeat_line &&
                site_has(buffer, i, value.value))
                reader->repeat_line = line;
            PK_TRY_ALLOC(PK_ARRAY_PUSH(&buffer->values, value));
        }
    }
    return NULL;
}

/* Kinds may come in any order, so each is collected on its own. */
static pk_error *read_values(struct reader *reader, struct pk_record_data *data) {
    uint64_t kinds;
    if (!pk_parse_decimal(reader->line, &kinds))
        return NULL;
    if (!kinds || kinds > PK_VALUE_KIND_COUNT)
        return bad_item(reader, "number of value kinds", "is invalid");
    for (advance(reader); kinds; kinds--)
        PK_TRY(read_kind(reader));
    struct pk_value_buffer *all = &reader->all_values;
    pk_value_buffer_clear(all);
    for (unsigned kind = 0; kind < PK_VALUE_KIND_COUNT; kind++) {
        struct pk_value_buffer *buffer = &reader->values[kind];
        for (size_t i = 0; i < buffer->lengths.count; i++)
            PK_TRY_ALLOC(PK_ARRAY_PUSH(&all->lengths, buffer->lengths.items[i]));
        for (size_t i = 0; i < buffer->values.count; i++)
            PK_TRY_ALLOC(PK_ARRAY_PUSH(&all->values, buffer->values.items[i]));
        data->site_counts[kind] = (uint32_t)buffer->lengths.count;
        pk_value_buffer_clear(buffer);
    }
    PK_TRY_ALLOC(data->sites = pk_value_buffer_sites(all));
    return NULL;
}

static pk_error *read_record(struct reader *reader) {
    if (reader->indented)
        return pk_error_advise(bad_item(reader, "function name", "is indented"),
                               "remove the tabs or spaces before it");
    struct pk_record record = {.origin = reader->profile->meta.origin};
    struct pk_span name = reader->line;
    pk_names_prefetch(&reader->profile->names, name);
    advance(reader);
    enum pk_fault fault = reader->line.data ? PK_FAULT_NONE : PK_FAULT_TEXT_WITHOUT_HASH;
    PK_TRY(pk_error_with_fault(take_prefixed(reader, "function hash", &record.data.hash), fault));
    PK_TRY(read_counters(reader, &record.data));
    PK_TRY(read_bitmap(reader, &record.data));
    PK_TRY(read_values(reader, &record.data));
    record.name = pk_names_add(&reader->profile->names, name);
    PK_TRY_ALLOC(record.name != PK_NONE);
    return pk_counters_add_record(reader->profile, &record, 1);
}

/* A name may start with '$', so a bad bitmap size shows only when its "record" cannot be read. */
static pk_error *read_record_or_blame_bitmap(struct reader *reader) {
    struct pk_span name = reader->line;
    uint64_t line = reader->lines.number, size;
    pk_error *error = read_record(reader);
    if (!error || pk_error_code_of(error) == PK_ERROR_NO_MEMORY || name.size < 2 ||
        name.data[0] != '$' || isalpha((unsigned char)name.data[1]) ||
        pk_text_is_bitmap_size(name, &size))
        return pk_error_in_function(error, name);
    pk_error_free(error);
    return pk_error_at_line(PK_ERROR_MALFORMED, line,
                            "number of bitmap bytes is not a valid integer: '%.*s'",
                            PK_SPAN_ARGS(name));
}

static void audit(const struct pk_reading *reading, const pk_profile *profile, bool states_kind) {
    const struct pk_listener *listener = &reading->options->listener;
    if (pk_has_bom(reading->bytes))
        pk_diagnose(listener, PK_WARN(PK_FAULT_TEXT_BOM, .file = reading->path),
                    "it starts with a byte order mark, which llvm-profdata refuses");
    for (pk_name_id id = 0; !states_kind && id < profile->names.entries.count; id++) {
        struct pk_span name = pk_name_text(&profile->names, id);
        if (!memchr(name.data, ';', name.size))
            continue;
        pk_diagnose(
            listener,
            PK_WARN(PK_FAULT_TEXT_KIND_MISSING, .file = reading->path, .function = name.data),
            "only IR-level names contain ';', but without ':ir' the file is front-end");
        return;
    }
}

pk_error *pk_text_read(const struct pk_reading *reading, pk_profile *profile) {
    struct reader reader = {profile, pk_lines_over(reading->bytes)};
    profile->kinds = PK_COUNTERS;
    bool states_kind = false;
    advance(&reader);
    pk_error *error = read_headers(&reader, &states_kind);
    struct pk_producer *producer = &profile->counters.producer;
    if (!error)
        error = read_producer(reading->bytes, producer);
    while (!error && reader.line.data)
        error = read_record_or_blame_bitmap(&reader);
    if (!error)
        producer->edge_order = pk_counters_edge_order(profile);
    if (!error && reading->options->audit)
        audit(reading, profile, states_kind);
    else if (!error && reader.repeat_line) /* validation finds these in the profile itself */
        pk_diagnose(&reading->options->listener,
                    PK_WARN(PK_FAULT_FLOW_SITE_REPEATS_VALUE, .file = reading->path),
                    "line %" PRIu64 " repeats a value of its site", reader.repeat_line);
    PK_ARRAY_FREE(&reader.numbers);
    PK_ARRAY_FREE(&reader.bitmap);
    pk_value_buffer_release(&reader.all_values);
    for (unsigned kind = 0; kind < PK_VALUE_KIND_COUNT; kind++)
        pk_value_buffer_release(&reader.values[kind]);
    return error;
}
