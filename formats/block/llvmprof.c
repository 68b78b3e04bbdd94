#include "formats/block/llvmprof.h"

#include "formats/block/module.h"
#include "support/io/cursor.h"
#include "support/io/source.h"

enum { ARGUMENTS = 1, PATHS = 5, BLOCK_TRACE = 6, LAST_TYPE = 7 };
/* Loaders add packets up, so a count above 32 bits is spread over several. */
enum { MOST_PACKETS = 1 << 16 };

#define UNCOUNTED UINT32_MAX
#define LARGEST_WORD (UINT32_MAX - 1)

static const uint32_t packet_types[PK_SLOT_KIND_COUNT] = {2, 3, 4, 7};

/* Each packet is in its writer's byte order, and no type has a low byte of 0. */
static enum pk_byte_order order_of(const char *packet) {
    return packet[0] ? PK_LITTLE_ENDIAN : PK_BIG_ENDIAN;
}

enum pk_match pk_llvmprof_probe(struct pk_span bytes) {
    if (bytes.size < 4)
        return pk_match_magic(bytes, (struct pk_span){"\1\0\0\0", 4});
    uint32_t type = pk_load_u32(bytes.data, order_of(bytes.data));
    /* No command line is that long. A .DS_Store starts with the same word, and then has letters. */
    if (type == ARGUMENTS && bytes.size >= 8 &&
        pk_load_u32(bytes.data + 4, order_of(bytes.data)) >> 24)
        return PK_MATCH_NO;
    return type == ARGUMENTS           ? PK_MATCH_PLAUSIBLE
           : type && type <= LAST_TYPE ? PK_MATCH_LAST_RESORT
                                       : PK_MATCH_NO;
}

static pk_error *read_counters(struct pk_cursor *in, uint32_t stated, enum pk_slot_kind kind,
                               pk_profile *profile) {
    size_t count = pk_cursor_admit(in, stated, sizeof(uint32_t));
    PK_TRY(pk_cursor_check(in, "a packet of counters"));
    uint64_t *counts = pk_allocate(count, sizeof *counts);
    PK_TRY_ALLOC(counts);
    for (size_t i = 0; i < count; i++) {
        uint32_t word = pk_take_u32(in);
        counts[i] = word == UNCOUNTED ? PK_UNKNOWN : word;
    }
    pk_error *error = pk_blocks_add_slots(profile, kind, counts, count);
    free(counts);
    return error;
}

/* The kinds of slot that have been read, as pk_blocks_slot_kinds gives them. */
struct kinds_read {
    unsigned earlier_runs, this_run;
};

static pk_error *end_run(struct kinds_read *kinds) {
    PK_TRY(pk_blocks_check_slot_kinds(kinds->earlier_runs, kinds->this_run));
    *kinds = (struct kinds_read){kinds->earlier_runs | kinds->this_run};
    return NULL;
}

static pk_error *read_packet(struct pk_cursor *in, struct kinds_read *kinds, pk_profile *profile) {
    uint64_t offset = pk_cursor_offset(in);
    in->order = order_of(in->at);
    uint32_t type = pk_take_u32(in), size = pk_take_u32(in);
    PK_TRY(pk_cursor_check(in, "a packet's header"));
    if (type == ARGUMENTS) {
        struct pk_span command = pk_take_bytes(in, size);
        pk_take_bytes(in, -size & 3);
        /* The runtime writes the arguments only when it has counters to follow them. */
        pk_cursor_admit(in, 2, sizeof(uint32_t));
        PK_TRY(pk_cursor_check(in, "a run"));
        PK_TRY(end_run(kinds));
        return pk_blocks_add_run(profile, command.data, command.size);
    }
    for (enum pk_slot_kind kind = 0; kind < PK_SLOT_KIND_COUNT; kind++)
        if (type == packet_types[kind]) {
            kinds->this_run |= 1U << kind;
            return read_counters(in, size, kind, profile);
        }
    return pk_error_advise(pk_error_at_offset(PK_ERROR_VERSION, offset, "packet type %u is %s",
                                              type,
                                              type == PATHS         ? "a path profile"
                                              : type == BLOCK_TRACE ? "a block trace"
                                                                    : "not one of LLVM's"),
                           "only function, block, edge and optimal-edge packets are read");
}

pk_error *pk_llvmprof_read(const struct pk_reading *reading, pk_profile *profile) {
    profile->kinds = PK_BLOCKS;
    struct pk_cursor in = pk_cursor_over(reading->bytes, PK_LITTLE_ENDIAN);
    struct kinds_read kinds = {0};
    while (pk_cursor_left(&in))
        PK_TRY(read_packet(&in, &kinds, profile));
    PK_TRY(end_run(&kinds));
    struct pk_block_read_options options;
    pk_options_load(&options, sizeof options, reading->options->blocks);
    if (!options.module)
        return NULL;
    struct pk_source source = {0};
    PK_TRY(pk_source_open_text(&source, options.module));
    return pk_source_finish(&source, pk_module_explain_slots(profile, source.bytes));
}

static uint64_t packets_for(struct pk_slots slots) {
    uint64_t largest = 1;
    for (size_t i = 0; i < slots.count; i++)
        if (slots.counts[i] != PK_UNKNOWN)
            largest = PK_MAX(largest, slots.counts[i]);
    return slots.counts ? (largest - 1) / LARGEST_WORD + 1 : 0;
}

pk_error *pk_llvmprof_negotiate(const pk_profile *profile, struct pk_writing *writing) {
    if (profile->blocks.records.count || !(writing->uses & PK_USES_BLOCK_SLOTS))
        return pk_error_suggest(
            pk_error_new(PK_ERROR_NEEDS_INPUT, "an llvmprof.out lists counts in a module's order"),
            PK_REMEDY_GIVE_MODULE, "give the textual IR of the whole program");
    for (size_t kind = 0; kind < PK_SLOT_KIND_COUNT; kind++)
        if (packets_for(profile->blocks.slots[kind]) > MOST_PACKETS ||
            profile->blocks.slots[kind].count > UINT32_MAX)
            return pk_error_advise(
                pk_error_new(PK_ERROR_LIMIT,
                             "a count does not fit in %d packets of 32-bit counters", MOST_PACKETS),
                "write CSV or YAML");
    return NULL;
}

static void put_packet(struct pk_sink *out, uint32_t type, struct pk_slots slots, uint64_t done) {
    pk_put_u32(out, type);
    pk_put_u32(out, (uint32_t)slots.count);
    for (size_t i = 0; i < slots.count; i++) {
        uint64_t left = slots.counts[i] - PK_MIN(slots.counts[i], done);
        pk_put_u32(out, slots.counts[i] == PK_UNKNOWN ? UNCOUNTED
                                                      : (uint32_t)PK_MIN(left, LARGEST_WORD));
    }
}

pk_error *pk_llvmprof_write(const pk_profile *profile, const struct pk_writing *writing,
                            struct pk_sink *out) {
    (void)writing;
    const struct pk_blocks *blocks = &profile->blocks;
    for (size_t i = 0; i < blocks->runs.count; i++) {
        struct pk_span command = blocks->runs.items[i];
        pk_put_u32(out, ARGUMENTS);
        pk_put_u32(out, (uint32_t)command.size);
        pk_put_span(out, command);
        pk_put_repeated(out, '\0', -command.size & 3);
    }
    for (size_t kind = 0; kind < PK_SLOT_KIND_COUNT; kind++)
        for (uint64_t i = 0, count = packets_for(blocks->slots[kind]); i < count; i++)
            put_packet(out, packet_types[kind], blocks->slots[kind], i * LARGEST_WORD);
    return NULL;
}
