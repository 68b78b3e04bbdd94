#include "formats/instr/releases.h"
#include "model/counters/raw_layout.h"

static enum pk_match match_word(struct pk_span bytes, uint64_t word, enum pk_byte_order order) {
    char magic[sizeof word];
    pk_store_u64(magic, word, order);
    return pk_match_magic(bytes, (struct pk_span){magic, sizeof magic});
}

static enum pk_match probe_raw(struct pk_span bytes) {
    enum pk_match best = PK_MATCH_NO;
    for (int variant = 0; variant < 4 && best != PK_MATCH_CERTAIN; variant++) {
        enum pk_match match = match_word(bytes, (variant & 1) ? PK_RAW_MAGIC_32 : PK_RAW_MAGIC_64,
                                         (variant & 2) ? PK_BIG_ENDIAN : PK_LITTLE_ENDIAN);
        best = PK_MAX(best, match);
    }
    return best;
}

static enum pk_match probe_indexed(struct pk_span bytes) {
    return match_word(bytes, PK_INDEXED_MAGIC, PK_LITTLE_ENDIAN);
}

static const struct pk_format raw = {
    .info = {"raw", "what an instrumented program writes", ".profraw", "4-11", "4-11", PK_COUNTERS,
             .binary = true},
    .traits = PK_FORMAT_ONE_RUN | PK_FORMAT_PLANNED,
    .describe_readers = pk_raw_describe_readers,
    .probe = probe_raw,
    .read = pk_raw_read,
    .adapt = pk_instr_adapt,
    .negotiate = pk_raw_negotiate,
    .write = pk_raw_write,
};

static const struct pk_format indexed = {
    .info = {"indexed", "what -fprofile-use and llvm-cov read", ".profdata .prof", "1-14", "4-14",
             PK_COUNTERS | PK_HEAP, .binary = true},
    .default_for = PK_COUNTERS | PK_HEAP,
    .traits = PK_FORMAT_INDEXED,
    .describe_readers = pk_indexed_describe_readers,
    .probe = probe_indexed,
    .read = pk_indexed_read,
    .adapt = pk_instr_adapt,
    .negotiate = pk_indexed_negotiate,
    .write = pk_indexed_write,
};

static const struct pk_format text = {
    .info = {"text", "instrumentation counters, a line for each", ".proftext .txt", "yes", "yes",
             PK_COUNTERS},
    .traits = PK_FORMAT_FOR_TOOLS,
    .readers = PK_NO_COMPILER_READS "convert it to an indexed profile",
    .probe = pk_text_probe,
    .read = pk_text_read,
    .adapt = pk_instr_adapt,
    .negotiate = pk_text_negotiate,
    .write = pk_text_write,
};

const struct pk_format *const pk_instr_formats[] = {&raw, &indexed, &text, NULL};
