/* Writes a profile as if a program had: functions and vtables get made-up addresses. */
#include "formats/instr/raw/raw.h"
#include "formats/instr/releases.h"
#include "support/io/name_chunks.h"
#include "support/map.h"

enum { FIRST_ADDRESS = 0x1000, ADDRESS_STEP = 8, SECTION_GAP = 0x10000 };

struct writer {
    const pk_profile *profile;
    const struct pk_writing *writing;
    struct pk_raw_layout layout;
    unsigned flags;
    uint64_t header[PK_RAW_HEADER_FIELDS];
    uint64_t *timestamps; /* for each record */
    PK_MAP(uint64_t) vtables;
    struct pk_sink binary_ids, names, vtable_names;
    bool loses_targets, loses_counts, loses_traces;
};

static uint64_t address_of(size_t position) {
    return FIRST_ADDRESS + (uint64_t)position * ADDRESS_STEP;
}

static uint32_t record_of(const struct writer *writer, uint64_t guid) {
    pk_name_id name = pk_names_find_guid(&writer->profile->names, guid);
    return pk_counters_first_of_name(&writer->profile->counters, name);
}

static uint64_t encode_value(unsigned kind, uint64_t value, void *arg) {
    const struct writer *writer = arg;
    enum pk_value_target target = pk_value_kinds[kind].target;
    if (target == PK_TARGET_INTEGER)
        return value;
    uint32_t position = target == PK_TARGET_FUNCTION ? record_of(writer, value)
                                                     : PK_MAP_FIND(&writer->vtables, value);
    return position == PK_NONE ? 0 : address_of(position);
}

static pk_error *survey_targets(struct writer *writer, const struct pk_record_data *data,
                                unsigned kind) {
    enum pk_value_target target = pk_value_kinds[kind].target;
    for (size_t i = 0; i < pk_sites_to_write(data, kind, writer->writing->keeps); i++) {
        const struct pk_site *site = &data->sites[pk_sites_before(data, kind) + i];
        for (size_t j = 0; j < site->count; j++) {
            uint64_t guid = site->values[j].value;
            if (!guid || encode_value(kind, guid, writer))
                continue;
            writer->loses_targets |= target == PK_TARGET_FUNCTION;
            if (target == PK_TARGET_VTABLE)
                PK_TRY_ALLOC(PK_MAP_ADD(&writer->vtables, guid));
        }
    }
    return NULL;
}

static uint32_t bitmap_size_of(const struct writer *writer, const struct pk_record_data *data) {
    return (writer->writing->keeps & PK_USES_BITMAPS) ? data->bitmap_size : 0;
}

static pk_error *impossible(const char *what) {
    return pk_error_advise(pk_error_new(PK_ERROR_IMPOSSIBLE, "a raw profile cannot hold %s", what),
                           "write the indexed format");
}

static pk_error *survey_record(struct writer *writer, const struct pk_record_data *data,
                               struct pk_span name, struct pk_sink *names) {
    if (!name.size || memchr(name.data, PK_NAME_SEPARATOR, name.size))
        return impossible("an empty name, or one with the byte 0x01");
    pk_put_span(names, name);
    pk_put_char(names, PK_NAME_SEPARATOR);
    for (size_t i = 0; i < data->counter_count; i++) {
        if (data->counts[i] > PK_PLAUSIBLE_COUNT)
            return impossible("a pseudo count, or a count above 2^56");
        writer->loses_counts |= (writer->flags & PK_BYTE_COVERAGE) && data->counts[i] > 1;
    }
    for (unsigned kind = 0; kind < PK_VALUE_KIND_COUNT; kind++) {
        if (data->site_counts[kind] > UINT16_MAX)
            return impossible("more than 65,535 value sites in a function");
        PK_TRY(survey_targets(writer, data, kind));
    }
    writer->header[PK_RAW_COUNTER_TOTAL] +=
        pk_raw_timestamp_counters(writer->flags) + data->counter_count;
    writer->header[PK_RAW_BITMAP_TOTAL] += bitmap_size_of(writer, data);
    return NULL;
}

static void survey_trace(struct writer *writer) {
    const struct pk_counters *counters = &writer->profile->counters;
    if (!(writer->flags & PK_TEMPORAL) || !counters->traces.count)
        return;
    const struct pk_trace *trace = &counters->traces.items[0];
    writer->loses_traces =
        counters->traces.count > 1 || counters->trace_stream_size > 1 || trace->weight != 1;
    for (size_t i = 0; i < trace->length; i++) {
        uint32_t record = record_of(writer, trace->guids[i]);
        if (record == PK_NONE || writer->timestamps[record])
            writer->loses_traces = true;
        else
            writer->timestamps[record] = i + 1;
    }
}

static pk_error *survey(struct writer *writer, struct pk_sink *names) {
    const pk_profile *profile = writer->profile;
    const struct pk_record *records = profile->counters.records.items;
    size_t count = profile->counters.records.count;
    PK_TRY_ALLOC(writer->timestamps = pk_allocate_zeroed(count, sizeof *writer->timestamps));
    for (size_t id = 0; id < count; id++) {
        struct pk_span name = pk_name_text(&profile->names, records[id].name);
        PK_TRY(pk_error_in_function(survey_record(writer, &records[id].data, name, names), name));
    }
    survey_trace(writer);
    PK_TRY(pk_sink_finish(names));
    PK_TRY(pk_name_chunk_write(pk_sink_bytes(names), false, &writer->names));
    if (writer->writing->keeps & PK_USES_VTABLE_NAMES)
        PK_TRY(pk_vtable_names_write(profile, &writer->vtable_names));
    if (writer->writing->keeps & PK_USES_BINARY_IDS)
        PK_TRY(pk_binary_ids_write(profile, writer->layout.version >= PK_RAW_RELATIVE_SINCE,
                                   &writer->binary_ids));
    PK_TRY(pk_sink_finish(&writer->names));
    PK_TRY(pk_sink_finish(&writer->vtable_names));
    return pk_sink_finish(&writer->binary_ids);
}

static pk_error *report_loss(const struct writer *writer, bool happens, const char *what) {
    const struct pk_write_options *options = writer->writing->options;
    if (!happens)
        return NULL;
    return pk_accept_loss(pk_error_new(PK_ERROR_LOSSY, "a raw profile cannot hold %s", what),
                          options->lossy, &options->listener);
}

static void put_header(struct writer *writer, struct pk_sink *out) {
    uint64_t *header = writer->header;
    header[PK_RAW_BINARY_IDS_SIZE] = writer->binary_ids.used;
    header[PK_RAW_RECORD_COUNT] = writer->profile->counters.records.count;
    header[PK_RAW_PAD_AFTER_COUNTERS] =
        pk_padding_to_8(header[PK_RAW_COUNTER_TOTAL] * pk_raw_counter_size(writer->flags));
    header[PK_RAW_PAD_AFTER_BITMAP] = pk_padding_to_8(header[PK_RAW_BITMAP_TOTAL]);
    header[PK_RAW_NAMES_SIZE] = writer->names.used;
    header[PK_RAW_COUNTERS_DELTA] = header[PK_RAW_BITMAP_DELTA] =
        SECTION_GAP + header[PK_RAW_RECORD_COUNT] * writer->layout.record_size;
    header[PK_RAW_VTABLE_COUNT] = writer->vtables.count;
    header[PK_RAW_VTABLE_NAMES_SIZE] = writer->vtable_names.used;
    header[PK_RAW_LAST_VALUE_KIND] = writer->layout.value_kinds - 1;
    pk_put_u64(out, writer->layout.pointer_size == 8 ? PK_RAW_MAGIC_64 : PK_RAW_MAGIC_32);
    pk_put_u64(out, writer->layout.version | (uint64_t)writer->flags << PK_FLAGS_SHIFT);
    enum pk_raw_header_field fields[PK_RAW_HEADER_FIELDS];
    for (size_t i = 0, count = pk_raw_header_fields(writer->layout.version, fields); i < count; i++)
        pk_put_u64(out, header[fields[i]]);
}

static void put_records(const struct writer *writer, struct pk_sink *out) {
    const struct pk_raw_layout *layout = &writer->layout;
    uint64_t counters = writer->header[PK_RAW_COUNTERS_DELTA],
             bitmaps = writer->header[PK_RAW_BITMAP_DELTA];
    for (size_t id = 0; id < writer->profile->counters.records.count; id++) {
        const struct pk_record *record = &writer->profile->counters.records.items[id];
        uint64_t base = layout->version >= PK_RAW_RELATIVE_SINCE ? id * layout->record_size : 0;
        uint64_t count = pk_raw_timestamp_counters(writer->flags) + record->data.counter_count;
        char bytes[PK_RAW_MAX_RECORD_SIZE] = {0};
        pk_raw_set(layout, bytes, PK_RAW_NAME_GUID,
                   pk_name_guid(&writer->profile->names, record->name));
        pk_raw_set(layout, bytes, PK_RAW_HASH, record->data.hash);
        pk_raw_set(layout, bytes, PK_RAW_COUNTER_POINTER, counters - base);
        pk_raw_set(layout, bytes, PK_RAW_BITMAP_POINTER, bitmaps - base);
        pk_raw_set(layout, bytes, PK_RAW_FUNCTION_ADDRESS, address_of(id));
        pk_raw_set(layout, bytes, PK_RAW_COUNTER_COUNT, count);
        pk_raw_set(layout, bytes, PK_RAW_BITMAP_SIZE, bitmap_size_of(writer, &record->data));
        for (unsigned kind = 0; kind < PK_VALUE_KIND_COUNT; kind++)
            pk_raw_set(layout, bytes, PK_RAW_SITE_COUNTS + kind,
                       pk_sites_to_write(&record->data, kind, writer->writing->keeps));
        pk_put_bytes(out, bytes, layout->record_size);
        counters += count * pk_raw_counter_size(writer->flags);
        bitmaps += bitmap_size_of(writer, &record->data);
    }
}

static void put_counters_and_bitmaps(const struct writer *writer, struct pk_sink *out) {
    const struct pk_record *records = writer->profile->counters.records.items;
    size_t count = writer->profile->counters.records.count;
    for (size_t id = 0; id < count; id++) {
        const struct pk_record_data *data = &records[id].data;
        if (writer->flags & PK_TEMPORAL)
            pk_put_u64(out, writer->timestamps[id]);
        if (!(writer->flags & PK_BYTE_COVERAGE))
            pk_put_u64s(out, data->counts, data->counter_count);
        for (size_t i = 0; (writer->flags & PK_BYTE_COVERAGE) && i < data->counter_count; i++)
            pk_put_u8(out, data->counts[i] ? 0 : 0xff);
    }
    pk_put_repeated(out, 0, (size_t)writer->header[PK_RAW_PAD_AFTER_COUNTERS]);
    for (size_t id = 0; id < count; id++)
        pk_put_bytes(out, records[id].data.bitmap, bitmap_size_of(writer, &records[id].data));
    pk_put_repeated(out, 0, (size_t)writer->header[PK_RAW_PAD_AFTER_BITMAP]);
}

static void put_padded(struct pk_sink *out, const struct pk_sink *section) {
    pk_put_span(out, pk_sink_bytes(section));
    pk_put_repeated(out, 0, pk_padding_to_8(section->used));
}

static void put_file(struct writer *writer, struct pk_sink *out) {
    put_header(writer, out);
    pk_put_span(out, pk_sink_bytes(&writer->binary_ids));
    put_records(writer, out);
    put_counters_and_bitmaps(writer, out);
    put_padded(out, &writer->names);
    for (size_t i = 0; i < writer->vtables.count; i++) {
        char bytes[PK_RAW_MAX_RECORD_SIZE] = {0};
        pk_raw_set(&writer->layout, bytes, PK_RAW_VTABLE_GUID, writer->vtables.items[i]);
        pk_raw_set(&writer->layout, bytes, PK_RAW_VTABLE_ADDRESS, address_of(i));
        pk_raw_set(&writer->layout, bytes, PK_RAW_VTABLE_SIZE, ADDRESS_STEP);
        pk_put_bytes(out, bytes, writer->layout.vtable_record_size);
    }
    put_padded(out, &writer->vtable_names);
    uint64_t keeps = writer->writing->keeps,
             empty = pk_value_data_size(&(struct pk_record_data){0}, keeps);
    for (size_t id = 0; id < writer->profile->counters.records.count; id++) {
        const struct pk_record_data *data = &writer->profile->counters.records.items[id].data;
        if (pk_value_data_size(data, keeps) > empty)
            pk_value_data_write(data, keeps, encode_value, writer, out);
    }
}

pk_error *pk_raw_write(const pk_profile *profile, const struct pk_writing *writing,
                       struct pk_sink *out) {
    struct pk_counter_write_options options = pk_counter_options_of(writing->options);
    out->order = options.raw_big_endian ? PK_BIG_ENDIAN : PK_LITTLE_ENDIAN;
    struct writer writer = {
        profile, writing,
        pk_raw_layout_of(writing->version, options.raw_32_bit ? 4 : 8, out->order),
        pk_flags_to_write(profile, writing), .binary_ids.order = out->order};
    struct pk_sink names = {0};
    pk_error *error = survey(&writer, &names);
    if (!error)
        error = report_loss(&writer, writer.loses_targets, "call targets that have no record");
    if (!error)
        error = report_loss(&writer, writer.loses_counts, "how many runs covered a block");
    if (!error)
        error = report_loss(&writer, writer.loses_traces, "more than the trace of one run");
    if (!error)
        put_file(&writer, out);
    free(writer.timestamps);
    PK_MAP_FREE(&writer.vtables);
    pk_sink_release(&names);
    pk_sink_release(&writer.names);
    pk_sink_release(&writer.vtable_names);
    pk_sink_release(&writer.binary_ids);
    return error;
}
