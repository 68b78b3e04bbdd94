#include "formats/heap/data_access.h"

#include "support/io/name_chunks.h"
#include "support/text/lines.h"

enum { LEAST_RECORD_SIZE = 25, LOCATION_SIZE = 12 };

/* Ids in the heap's `strings`, in file order. */
typedef PK_ARRAY(pk_name_id) string_ids;

/* One list holds the strings that records refer to, and after them the cold symbols. */
static pk_error *split_strings(struct pk_span text, uint64_t referenced, uint64_t cold,
                               uint64_t offset, struct pk_heap *heap, string_ids *strings) {
    uint64_t count = 0, expected = pk_saturating_add(referenced, cold);
    for (; text.size && count < expected; count++) {
        pk_name_id id = pk_names_add(&heap->strings, pk_split(&text, PK_NAME_SEPARATOR));
        PK_TRY_ALLOC(id != PK_NONE);
        if (count < referenced)
            PK_TRY_ALLOC(PK_ARRAY_PUSH(strings, id));
        else
            PK_TRY(pk_heap_add_cold_data(heap, (struct pk_data_key){.symbol = id}));
    }
    if (text.size || count != expected)
        return pk_error_at_offset(PK_ERROR_MALFORMED, offset,
                                  "the data access profile misstates its number of strings");
    return NULL;
}

static pk_error *read_strings(struct pk_cursor *in, struct pk_heap *heap, string_ids *strings) {
    uint64_t offset = pk_cursor_offset(in);
    uint64_t referenced = pk_take_u64(in), cold = pk_take_u64(in), size = pk_take_u64(in);
    struct pk_cursor chunks = pk_take_section(in, size);
    pk_take_bytes(in, pk_padding_to_8(size));
    PK_TRY(pk_cursor_check(in, "the strings of the data access profile"));
    struct pk_sink text = {0};
    pk_error *error = pk_name_chunks_read(&chunks, &text);
    if (!error)
        error = split_strings(pk_sink_bytes(&text), referenced, cold, offset, heap, strings);
    pk_sink_release(&text);
    return error;
}

static pk_error *string_at(const struct pk_cursor *in, const string_ids *strings, uint64_t index,
                           pk_name_id *id) {
    if (index >= strings->count)
        return pk_error_at_offset(PK_ERROR_MALFORMED, pk_cursor_offset(in),
                                  "a data access record refers to a string that is not there");
    *id = strings->items[index];
    return NULL;
}

static pk_error *read_record(struct pk_cursor *in, struct pk_heap *heap,
                             const string_ids *strings) {
    uint64_t id = pk_take_u64(in);
    bool is_hash = pk_take_u8(in);
    uint64_t count = pk_take_u64(in);
    size_t locations = pk_cursor_admit(in, pk_take_u64(in), LOCATION_SIZE);
    PK_TRY(pk_cursor_check(in, "a data access record"));
    struct pk_data_key key = {PK_NONE, is_hash ? id : 0};
    if (!is_hash)
        PK_TRY(string_at(in, strings, id, &key.symbol));
    struct pk_data_access *access;
    PK_TRY(pk_heap_add_access(heap, key, count, &access));
    for (; locations; locations--) {
        struct pk_data_location location = {0};
        PK_TRY(string_at(in, strings, pk_take_u64(in), &location.file));
        location.line = pk_take_u32(in);
        PK_TRY(pk_heap_add_location(heap, access, location));
    }
    return NULL;
}

static pk_error *read_all(struct pk_cursor *in, struct pk_heap *heap, string_ids *strings) {
    PK_TRY(read_strings(in, heap, strings));
    for (size_t left = pk_cursor_admit(in, pk_take_u64(in), sizeof(uint64_t)); left; left--)
        PK_TRY(pk_heap_add_cold_data(heap, (struct pk_data_key){PK_NONE, pk_take_u64(in)}));
    for (size_t left = pk_cursor_admit(in, pk_take_u64(in), LEAST_RECORD_SIZE); left; left--)
        PK_TRY(read_record(in, heap, strings));
    return pk_cursor_check(in, "the data access profile");
}

pk_error *pk_data_access_read(struct pk_cursor *in, struct pk_heap *heap) {
    string_ids strings = {0};
    pk_error *error = read_all(in, heap, &strings);
    PK_ARRAY_FREE(&strings);
    return error;
}

struct string_list {
    const struct pk_heap *heap;
    uint32_t *numbers; /* by string id, from 1; 0 until it is listed */
    uint32_t count;
    struct pk_sink text;
};

static void list_string(struct string_list *list, pk_name_id id) {
    struct pk_span text = pk_name_text(&list->heap->strings, id);
    if (memchr(text.data, PK_NAME_SEPARATOR, text.size))
        pk_sink_fail(&list->text,
                     pk_error_new(PK_ERROR_IMPOSSIBLE,
                                  "an indexed profile cannot hold the byte 0x01 in '%.*s'",
                                  PK_SPAN_ARGS(text)));
    pk_put_span(&list->text, text);
    pk_put_char(&list->text, PK_NAME_SEPARATOR);
    list->count++;
}

static void refer_to(struct string_list *list, pk_name_id id) {
    if (id != PK_NONE && !list->numbers[id]) {
        list_string(list, id);
        list->numbers[id] = list->count;
    }
}

static pk_error *write_strings(struct string_list *list, struct pk_sink *out) {
    const struct pk_heap *heap = list->heap;
    for (size_t i = 0; i < heap->accesses.count; i++) {
        const struct pk_data_access *access = &heap->accesses.items[i];
        refer_to(list, access->key.symbol);
        for (size_t j = 0; j < access->locations.count; j++)
            refer_to(list, access->locations.items[j].file);
    }
    /* A chunk cannot be just the empty string, which is the name of an unknown file. */
    if (list->text.used == 1) {
        pk_put_char(&list->text, PK_NAME_SEPARATOR);
        list->count++;
    }
    uint32_t referenced = list->count;
    for (size_t i = 0; i < heap->cold_data.count; i++)
        if (heap->cold_data.items[i].symbol != PK_NONE)
            list_string(list, heap->cold_data.items[i].symbol);
    PK_TRY(pk_sink_finish(&list->text));
    struct pk_sink chunk = {0};
    pk_sink_fail(&chunk, pk_name_chunk_write(pk_sink_bytes(&list->text), true, &chunk));
    pk_put_u64s(out, (uint64_t[]){referenced, list->count - referenced, chunk.used}, 3);
    pk_put_span(out, pk_sink_bytes(&chunk));
    pk_put_repeated(out, 0, pk_padding_to_8(chunk.used));
    pk_error *error = pk_sink_finish(&chunk);
    pk_sink_release(&chunk);
    return error;
}

static void write_records(const struct pk_heap *heap, const uint32_t *numbers,
                          struct pk_sink *out) {
    uint64_t hashes = 0;
    for (size_t i = 0; i < heap->cold_data.count; i++)
        hashes += heap->cold_data.items[i].symbol == PK_NONE;
    pk_put_u64(out, hashes);
    for (size_t i = 0; i < heap->cold_data.count; i++)
        if (heap->cold_data.items[i].symbol == PK_NONE)
            pk_put_u64(out, heap->cold_data.items[i].hash);
    pk_put_u64(out, heap->accesses.count);
    for (size_t i = 0; i < heap->accesses.count; i++) {
        const struct pk_data_access *access = &heap->accesses.items[i];
        bool is_hash = access->key.symbol == PK_NONE;
        pk_put_u64(out, is_hash ? access->key.hash : numbers[access->key.symbol] - 1);
        pk_put_u8(out, is_hash);
        pk_put_u64(out, access->count);
        pk_put_u64(out, access->locations.count);
        for (size_t j = 0; j < access->locations.count; j++) {
            pk_put_u64(out, numbers[access->locations.items[j].file] - 1);
            pk_put_u32(out, access->locations.items[j].line);
        }
    }
}

pk_error *pk_data_access_write(const struct pk_heap *heap, struct pk_sink *out) {
    struct string_list list = {heap,
                               pk_allocate_zeroed(heap->strings.entries.count, sizeof(uint32_t))};
    PK_TRY_ALLOC(list.numbers);
    pk_error *error = write_strings(&list, out);
    if (!error)
        write_records(heap, list.numbers, out);
    pk_sink_release(&list.text);
    free(list.numbers);
    return error;
}
