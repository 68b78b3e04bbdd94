#include "formats/block/address_map.h"
#include "formats/block/csv/csv.h"
#include "formats/block/llvmprof.h"
#include "formats/block/propeller.h"

static const struct pk_format csv = {
    .info = {.name = "csv",
             .summary = "the rows of -mbb-profile-dump: function,block,frequency",
             .extensions = ".csv",
             .reads = "yes",
             .writes = "yes",
             .kinds = PK_BLOCKS},
    .default_for = PK_BLOCKS,
    .traits = PK_FORMAT_ONE_SCALE,
    .probe = pk_csv_probe,
    .read = pk_csv_read,
    .negotiate = pk_csv_negotiate,
    .write = pk_csv_write,
};

static const struct pk_format address_map = {
    .info = {.name = "bb-addr-map",
             .summary = "the .llvm_bb_addr_map sections of an ELF file",
             .reads = "0-5",
             .kinds = PK_BLOCKS,
             .binary = true},
    .probe = pk_address_map_probe,
    .read = pk_address_map_read,
};

static const struct pk_format llvmprof = {
    .info = {.name = "llvmprof",
             .summary = "the llvmprof.out of LLVM 2.x to 3.3",
             .extensions = "llvmprof.out",
             .reads = "yes",
             .writes = "yes",
             .kinds = PK_BLOCKS,
             .binary = true},
    .keeps = PK_USES_BLOCK_SLOTS | PK_USES_BLOCK_RUNS,
    .traits = PK_FORMAT_SLOTS,
    .readers = "LLVM 2.x to 3.3",
    .probe = pk_llvmprof_probe,
    .read = pk_llvmprof_read,
    .negotiate = pk_llvmprof_negotiate,
    .write = pk_llvmprof_write,
};

static const struct pk_format propeller = {
    .info = {.name = "propeller",
             .summary = "the blocks that ran, for -fbasic-block-sections=list=FILE",
             .writes = "0-1",
             .kinds = PK_BLOCKS},
    /* The output is a layout derived from the profile, and not a copy, so no loss is reported. */
    .keeps = ~PK_USES_BLOCK_SLOTS,
    .negotiate = pk_propeller_negotiate,
    .write = pk_propeller_write,
};

const struct pk_format *const pk_block_formats[] = {&csv, &address_map, &llvmprof, &propeller,
                                                    NULL};
