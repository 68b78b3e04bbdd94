#include "model/counters/counters.h"

const struct pk_value_kind pk_value_kinds[PK_VALUE_KIND_COUNT] = {
    [PK_INDIRECT_CALL] = {"indirect-call", "IPVK_IndirectCallTarget", PK_TARGET_FUNCTION},
    [PK_MEMOP_SIZE] = {"memop-size", "IPVK_MemOPSize", PK_TARGET_INTEGER},
    [PK_VTABLE] = {"vtable", "IPVK_VTableTarget", PK_TARGET_VTABLE, PK_USES_VTABLE_SITES, 10},
};
