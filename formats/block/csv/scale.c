/* What the values of a block dump mean, which the file does not say. */
#include "formats/block/csv/csv.h"

#include "formats/block/csv/number.h"

#include <math.h>

static bool every_entry_is_1(const struct pk_blocks *blocks) {
    for (size_t i = 0; i < blocks->records.count; i++)
        if (fabs(pk_block_own_value(&blocks->records.items[i].data, 0) - 1) >
            PK_FREQUENCY_TOLERANCE)
            return false;
    return true;
}

struct guess {
    enum pk_block_scale scale;
    const char *reason;
};

static struct guess guess_scale(const struct pk_blocks *blocks, enum pk_csv_values values) {
    if (values == PK_CSV_MARKED_ABSOLUTE)
        return (struct guess){PK_SCALE_ABSOLUTE, "all have a plus sign"};
    if (every_entry_is_1(blocks))
        return (struct guess){PK_SCALE_RELATIVE, "every entry block has 1"};
    if (values == PK_CSV_BARE_INTEGERS)
        return (struct guess){PK_SCALE_UNSCALED, "all are bare integers"};
    return (struct guess){PK_SCALE_ABSOLUTE, "not every entry block has 1"};
}

static pk_error *make_fractions(pk_profile *profile, struct pk_block_function *function) {
    const uint64_t *counts = function->counts;
    PK_TRY_ALLOC(pk_block_function_to_fractions(&profile->arena, function));
    for (size_t i = 0; counts && i < function->block_count; i++)
        function->frequencies[i] = pk_csv_frequency_of(counts[i]);
    return NULL;
}

static pk_error *make_whole(pk_profile *profile, struct pk_block_function *function) {
    if (!function->frequencies)
        return NULL;
    uint64_t *counts = pk_arena_allocate(&profile->arena, function->block_count, sizeof *counts);
    PK_TRY_ALLOC(counts);
    for (size_t i = 0; i < function->block_count; i++) {
        counts[i] = pk_nearest_count(function->frequencies[i]);
        if ((double)counts[i] != function->frequencies[i])
            return pk_error_advise(pk_error_new(PK_ERROR_INCOMPATIBLE,
                                                "unscaled values are whole, and block %u has %g",
                                                function->ids[i], function->frequencies[i]),
                                   "the scale is relative or absolute");
    }
    function->counts = counts;
    function->frequencies = NULL;
    return NULL;
}

pk_error *pk_csv_set_scale(pk_profile *profile, enum pk_block_scale scale) {
    struct pk_blocks *blocks = &profile->blocks;
    bool fractions = scale == PK_SCALE_RELATIVE;
    for (size_t i = 0; !fractions && i < blocks->records.count; i++)
        fractions = blocks->records.items[i].data.frequencies != NULL;
    for (size_t i = 0; i < blocks->records.count; i++) {
        struct pk_block_record *record = &blocks->records.items[i];
        struct pk_block_function *function = &record->data;
        if (scale == PK_SCALE_UNSCALED)
            PK_TRY(pk_error_in_function(make_whole(profile, function),
                                        pk_name_text(&profile->names, record->name)));
        else if (fractions)
            PK_TRY(make_fractions(profile, function));
        if (scale == PK_SCALE_ABSOLUTE)
            function->entry_count = function->frequencies
                                        ? pk_nearest_count(function->frequencies[0])
                                        : function->counts[0];
        else if (function->scale == PK_SCALE_ABSOLUTE)
            function->entry_count = PK_UNKNOWN;
        function->scale = scale;
    }
    blocks->scale_guessed = false;
    return NULL;
}

/* A compiler rarely puts a block before block 0. Unless the values show that it did, assume that
 * the table was sorted. */
static pk_error *check_entry_rows(const pk_profile *profile) {
    for (size_t i = 0; i < profile->blocks.records.count; i++) {
        const struct pk_block_record *record = &profile->blocks.records.items[i];
        for (size_t row = 1; record->data.ids[0] && row < record->data.block_count; row++)
            if (record->data.ids[row] == 0)
                return pk_error_in_function(
                    pk_error_suggest(
                        pk_error_new(PK_ERROR_MALFORMED,
                                     "block 0 is not its first row, so the entry block "
                                     "and the scale are in doubt"),
                        PK_REMEDY_CHOOSE_INPUT_SCALE,
                        "if the table was sorted, sort it by function and then by block; if not, "
                        "state the scale"),
                    pk_name_text(&profile->names, record->name));
    }
    return NULL;
}

/* Nothing converts to unscaled values, and only a companion's entry counts to absolute ones.
 * Relative rows with fractions, or in LLVM's notation, are not counts that happen to start with 1.
 */
static bool has_wanted_scale(enum pk_block_scale wanted, enum pk_block_scale guessed,
                             enum pk_csv_values values, bool has_companion) {
    if (wanted != PK_SCALE_ABSOLUTE)
        return wanted == PK_SCALE_UNSCALED;
    return guessed != PK_SCALE_RELATIVE || (!has_companion && values != PK_CSV_FREQUENCIES);
}

pk_error *pk_csv_settle_scale(pk_profile *profile, enum pk_csv_values values,
                              enum pk_block_scale of_header, const struct pk_reading *reading) {
    struct pk_block_read_options options;
    pk_options_load(&options, sizeof options, reading->options->blocks);
    if (!pk_block_scale_name(options.scale))
        return pk_error_new(PK_ERROR_USAGE, "%u is not a scale", (unsigned)options.scale);
    if (options.scale)
        return pk_csv_set_scale(profile, options.scale);
    struct guess guess = guess_scale(&profile->blocks, values);
    if (guess.scale != PK_SCALE_RELATIVE)
        PK_TRY(check_entry_rows(profile));
    if (of_header)
        return pk_csv_set_scale(profile, of_header);
    bool has_companion = reading->options->binary || options.module;
    if (has_wanted_scale(options.wanted_scale, guess.scale, values, has_companion))
        return pk_csv_set_scale(profile, options.wanted_scale);
    PK_TRY(pk_csv_set_scale(profile, guess.scale));
    profile->blocks.scale_guessed = true;
    profile->blocks.bare_integers = values == PK_CSV_BARE_INTEGERS;
    pk_diagnose(
        &reading->options->listener, PK_INFORM(PK_FAULT_SCALE_GUESSED, .file = reading->path),
        "the frequencies look %s, since %s", pk_block_scale_name(guess.scale), guess.reason);
    return NULL;
}
