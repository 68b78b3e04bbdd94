#include "formats/block/gcov_file.h"

#include "support/text/lines.h"

/* "408*" is 4.8; from GCC 5 on a letter gives the tens, so that "B22*" is 12.2. */
unsigned pk_gcov_release(uint32_t version) {
    char first = (char)(version >> 24), second = (char)(version >> 16),
         third = (char)(version >> 8);
    if (!pk_is_digit(second) || !pk_is_digit(third))
        return 0;
    unsigned middle = (unsigned)(second - '0'), last = (unsigned)(third - '0');
    if (pk_is_digit(first))
        return PK_GCC((unsigned)(first - '0'), middle * 10 + last);
    return first >= 'A' && first <= 'Z' ? PK_GCC((unsigned)(first - 'A') * 10 + middle, last) : 0;
}

pk_error *pk_gcov_open(struct pk_gcov_file *file, struct pk_span bytes, uint32_t magic) {
    struct pk_cursor *in = &file->in;
    *in = pk_cursor_over(bytes, pk_span_starts_with(bytes, "g") ? PK_BIG_ENDIAN : PK_LITTLE_ENDIAN);
    if (pk_take_u32(in) != magic && !pk_cursor_failed(in))
        return pk_error_at_offset(PK_ERROR_UNRECOGNIZED, 0, "it is not a %s file",
                                  magic == PK_GCDA_MAGIC ? ".gcda" : ".gcno");
    uint32_t version = pk_take_u32(in);
    file->release = pk_gcov_release(version);
    file->stamp = pk_take_u32(in);
    if (file->release >= PK_GCC(12, 0))
        pk_take_u32(in); /* a checksum of the object */
    PK_TRY(pk_cursor_check_header(in));
    if (file->release < PK_GCC(3, 4))
        return pk_error_at_offset(PK_ERROR_VERSION, 4, "0x%08x is not a version of gcov", version);
    return NULL;
}

pk_error *pk_gcov_next(struct pk_gcov_file *file, struct pk_gcov_record *record) {
    struct pk_cursor *in = &file->in;
    *record = (struct pk_gcov_record){pk_take_u32(in)};
    uint32_t length = record->tag ? pk_take_u32(in) : 0;
    uint64_t unit = file->release >= PK_GCC(12, 0) ? 1 : 4;
    if (length > INT32_MAX && file->release >= PK_GCC(11, 0)) {
        record->zeros = unit * ((UINT64_C(1) << 32) - length);
        length = 0;
    }
    record->body = pk_take_section(in, unit * length);
    return pk_cursor_check(in, "a record");
}

uint64_t pk_gcov_take_checksums(const struct pk_gcov_file *file, struct pk_cursor *body) {
    uint64_t of_lines = pk_take_u32(body);
    uint64_t of_graph = file->release >= PK_GCC(4, 7) ? pk_take_u32(body) : 0;
    return pk_known_count(of_lines << 32 | of_graph);
}
