#include "formats/block/address_map.h"
#include "formats/block/csv.h"

static const struct pk_format csv = {
    .info = {.name = "csv",
             .summary = "block dump: function,block,frequency (-mbb-profile-dump)",
             .extensions = ".csv",
             .reads = "relative, absolute, unscaled",
             .writes = "relative, absolute, unscaled",
             .kinds = PK_BLOCKS},
    .default_for = PK_BLOCKS,
    .probe = pk_csv_probe,
    .read = pk_csv_read,
    .negotiate = pk_csv_negotiate,
    .write = pk_csv_write,
};

static const struct pk_format address_map = {
    .info = {.name = "bb-addr-map",
             .summary = "the .llvm_bb_addr_map sections of an ELF file",
             .reads = "0-5",
             .kinds = PK_BLOCKS},
    .probe = pk_address_map_probe,
    .read = pk_address_map_read,
};

const struct pk_format *const pk_block_formats[] = {&csv, &address_map, NULL};
