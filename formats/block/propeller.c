#include "formats/block/propeller.h"

enum { FIRST_LLVM_WITH_VERSION_1 = 18 };

pk_error *pk_propeller_negotiate(const pk_profile *profile, struct pk_writing *writing) {
    const struct pk_write_options *options = writing->options;
    bool any_values = false;
    for (size_t i = 0; i < profile->blocks.records.count; i++) {
        const struct pk_block_function *function = &profile->blocks.records.items[i].data;
        if (function->id_space != PK_IDS_MACHINE)
            return pk_error_advise(
                pk_error_new(PK_ERROR_IMPOSSIBLE,
                             "a layout needs machine blocks, and these are %s blocks",
                             pk_block_ids_name(function->id_space)),
                "convert a binary with an address map, or llc's CSV");
        any_values |= function->scale != PK_SCALE_NONE;
    }
    if (!any_values)
        return pk_error_advise(pk_error_new(PK_ERROR_IMPOSSIBLE, "%s has no block frequencies",
                                            pk_profile_origin(profile)),
                               "build with -mllvm -pgo-analysis-map=func-entry-count,bb-freq");
    writing->version = !options->llvm || options->llvm >= FIRST_LLVM_WITH_VERSION_1;
    return NULL;
}

/* The compiler gives a block that is never taken a tiny frequency, not zero. */
static bool ran(const struct pk_block_function *function, size_t position) {
    double value;
    if (function->entry_count && pk_block_value(function, position, PK_SCALE_ABSOLUTE, &value))
        return value >= 0.5;
    return pk_block_value(function, position, PK_SCALE_RELATIVE, &value) &&
           value > PK_FREQUENCY_TOLERANCE;
}

/* Blanks and slashes separate aliases. */
static bool can_be_listed(struct pk_span name) {
    return name.size && strcspn(name.data, " \t\r\n/") == name.size;
}

static void put_function(struct pk_sink *out, struct pk_span name,
                         const struct pk_block_function *function, unsigned version) {
    pk_put_text(out, version ? "f " : "!");
    pk_put_span(out, name);
    pk_put_text(out, version ? "\nc " : "\n!!");
    pk_put_decimal(out, function->ids[0]);
    for (size_t i = 1; i < function->block_count; i++)
        if (ran(function, i)) {
            pk_put_char(out, ' ');
            pk_put_decimal(out, function->ids[i]);
        }
    pk_put_char(out, '\n');
}

pk_error *pk_propeller_write(const pk_profile *profile, const struct pk_writing *writing,
                             struct pk_sink *out) {
    const struct pk_blocks *blocks = &profile->blocks;
    uint32_t *uses = pk_allocate_zeroed(profile->names.entries.count, sizeof *uses);
    PK_TRY_ALLOC(uses);
    /* Without a profile every entry count is 0, and says nothing. */
    bool profiled = false;
    for (size_t i = 0; i < blocks->records.count; i++) {
        uint64_t entries = blocks->records.items[i].data.entry_count;
        profiled |= entries && entries != PK_UNKNOWN;
        uses[blocks->records.items[i].name]++;
    }
    size_t unlisted = 0;
    pk_put_text(out, writing->version ? "v1\n" : "");
    for (size_t i = 0; i < blocks->records.count; i++) {
        const struct pk_block_record *record = &blocks->records.items[i];
        struct pk_span name = pk_name_text(&profile->names, record->name);
        if ((profiled && !record->data.entry_count) || !ran(&record->data, 0))
            continue;
        if (uses[record->name] == 1 && can_be_listed(name))
            put_function(out, name, &record->data, writing->version);
        else
            unlisted++;
    }
    free(uses);
    if (unlisted)
        pk_diagnose(
            &writing->options->listener, PK_WARN(PK_FAULT_FUNCTION_NOT_LISTED, .file = NULL),
            "%zu functions share a name or have one that a list cannot spell, and keep their "
            "layout",
            unlisted);
    return NULL;
}
