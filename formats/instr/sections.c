/* The parts that raw and indexed files encode alike. */
#include "formats/instr/instr.h"
#include "support/io/name_chunks.h"
#include "support/text/lines.h"

#include <inttypes.h>

pk_error *pk_take_version_word(struct pk_cursor *in, const char *format, unsigned oldest,
                               unsigned newest, unsigned *version, unsigned *flags) {
    uint64_t offset = pk_cursor_offset(in), word = pk_take_u64(in);
    PK_TRY(pk_cursor_check_header(in));
    *version = (uint32_t)word;
    *flags = (unsigned)(word >> PK_FLAGS_SHIFT);
    if (*version < oldest || *version > newest)
        return pk_error_advise(pk_error_at_offset(PK_ERROR_VERSION, offset,
                                                  "%s version %u is not read, only %u to %u",
                                                  format, *version, oldest, newest),
                               "use the llvm-profdata of the compiler that made it");
    uint64_t unknown = word & ((UINT64_C(1) << PK_FLAGS_SHIFT) - 1) & ~(uint64_t)UINT32_MAX;
    if (unknown)
        return pk_error_advise(pk_error_at_offset(PK_ERROR_VERSION, offset,
                                                  "the header has the unknown flags 0x%" PRIx64,
                                                  unknown),
                               "it is damaged, or comes from a newer compiler");
    return NULL;
}

unsigned pk_flags_to_write(const pk_profile *profile, const struct pk_writing *writing) {
    unsigned flags = profile->counters.flags;
    if (profile->counters.traces.count)
        flags |= PK_TEMPORAL;
    return (writing->keeps & PK_USES_TRACES) ? flags : flags & ~(unsigned)PK_TEMPORAL;
}

struct pk_span pk_take_binary_id(struct pk_cursor *section, bool padded) {
    struct pk_span id = pk_take_bytes(section, pk_take_u64(section));
    uint64_t padding = pk_padding_to_8(id.size);
    /* Development builds after LLVM 13 padded before they changed the version. */
    if (padded || pk_cursor_left(section) == padding)
        pk_take_bytes(section, padding);
    return id;
}

pk_error *pk_binary_ids_read(struct pk_cursor section, bool padded, pk_profile *profile) {
    while (pk_cursor_left(&section)) {
        uint64_t offset = pk_cursor_offset(&section);
        struct pk_span id = pk_take_binary_id(&section, padded);
        PK_TRY(
            pk_error_with_fault(pk_cursor_check(&section, "a binary id"), PK_FAULT_BINARY_ID_CUT));
        if (!id.size)
            return pk_error_at_offset(PK_ERROR_MALFORMED, offset, "binary id length is 0");
        if (profile)
            PK_TRY(pk_counters_intern_binary_id(profile, id));
    }
    return NULL;
}

static int compare_spans(const void *a, const void *b) {
    return pk_span_compare(*(const struct pk_span *)a, *(const struct pk_span *)b);
}

pk_error *pk_binary_ids_write(const pk_profile *profile, bool padded, struct pk_sink *out) {
    size_t count = profile->counters.binary_ids.count;
    struct pk_span *ids = pk_allocate(count, sizeof *ids);
    PK_TRY_ALLOC(ids);
    for (size_t i = 0; i < count; i++)
        ids[i] = profile->counters.binary_ids.items[i];
    qsort(ids, count, sizeof *ids, compare_spans);
    for (size_t i = 0; i < count; i++) {
        pk_put_u64(out, ids[i].size);
        pk_put_span(out, ids[i]);
        pk_put_repeated(out, 0, padded ? pk_padding_to_8(ids[i].size) : 0);
    }
    free(ids);
    return NULL;
}

pk_error *pk_vtable_names_add(pk_profile *profile, struct pk_span names) {
    while (names.size) {
        struct pk_span name = pk_split(&names, PK_NAME_SEPARATOR);
        if (name.size)
            PK_TRY(pk_counters_intern_vtable_name(&profile->counters,
                                                  pk_names_add(&profile->names, name)));
    }
    return NULL;
}

pk_error *pk_vtable_names_write(const pk_profile *profile, struct pk_sink *out) {
    size_t count = profile->counters.vtable_names.count;
    pk_name_id *ids = pk_allocate(count, sizeof *ids);
    PK_TRY_ALLOC(ids);
    for (size_t i = 0; i < count; i++)
        ids[i] = profile->counters.vtable_names.items[i];
    struct pk_sink names = {0};
    if (!pk_names_sort(&profile->names, ids, count, 1))
        pk_sink_fail(&names, pk_error_no_memory());
    for (size_t i = 0; i < count; i++) {
        pk_put_span(&names, pk_name_text(&profile->names, ids[i]));
        pk_put_char(&names, PK_NAME_SEPARATOR);
    }
    pk_error *error = pk_sink_finish(&names);
    if (!error)
        error = pk_name_chunk_write(pk_sink_bytes(&names), false, out);
    pk_sink_release(&names);
    free(ids);
    return error;
}
