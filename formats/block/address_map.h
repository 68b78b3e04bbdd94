/* The .llvm_bb_addr_map sections of an ELF executable, shared library or object. */
#ifndef PK_FORMATS_BLOCK_ADDRESS_MAP_H
#define PK_FORMATS_BLOCK_ADDRESS_MAP_H

#include "formats/format.h"
#include "object/elf/elf.h"

enum pk_match pk_address_map_probe(struct pk_span bytes);
pk_error *pk_address_map_read(const struct pk_reading *reading, pk_profile *profile);
/* The same, for a file that is open already. `listener` may be NULL. */
pk_error *pk_address_map_read_object(struct pk_object *object, const struct pk_listener *listener,
                                     pk_profile *profile);

/* Gives the rows of `dump` the places, edges and entry counts that the map of `options->binary` has
 * for them. Refuses a dump of another build. */
pk_error *pk_address_map_join(pk_profile *dump, const struct pk_read_options *options);

#endif
