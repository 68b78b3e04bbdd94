/* The places that a coverage mapping gives to functions and their counters. */
#ifndef PK_REPORT_SOURCE_MAPPING_H
#define PK_REPORT_SOURCE_MAPPING_H

#include "report/source/places.h"

/* Fills in `of_name`, `absent` and `mapped` from `covmap`. */
pk_error *pk_place_by_mapping(struct pk_places *places);

#endif
