/* GCC's AutoFDO format, in a gcov container. Each GCC release reads exactly one version. */
#ifndef PK_FORMATS_SAMPLE_AFDO_H
#define PK_FORMATS_SAMPLE_AFDO_H

#include "formats/sample/sample_formats.h"
#include "model/names/canonical.h"

#define PK_AFDO_MAGIC 0x67636461U
#define PK_AFDO_WORD_704 0x3430372aU /* the bytes "*704" */
#define PK_AFDO_SUMMARY 0xa8000000U
#define PK_AFDO_NAMES 0xaa000000U
#define PK_AFDO_FUNCTIONS 0xac000000U
#define PK_AFDO_MODULES 0xae000000U
#define PK_AFDO_WORKING_SET 0xaf000000U
#define PK_AFDO_NO_FILE UINT32_MAX

enum {
    PK_AFDO_FOR_GCC_11 = 1, /* strings are padded to words, as under PK_AFDO_FOR_LLVM */
    PK_AFDO_FOR_GCC_12 = 2,
    PK_AFDO_FOR_GCC_16 = 3,  /* adds a summary, source files and timestamps */
    PK_AFDO_CALL_TARGET = 7, /* GCC's kind of histogram */
    PK_AFDO_WORKING_SET_BYTES = 128 * 12,
};

/* GCC 11.4 crashes on any call target. Before 13, each discriminator of a line replaces the last.
 */
enum { PK_GCC_CRASHES_ON_TARGETS = 11, PK_GCC_READS_DISCRIMINATORS = 13 };

static inline unsigned pk_afdo_version_of_gcc(unsigned gcc) {
    return gcc < 12 ? PK_AFDO_FOR_GCC_11 : gcc < 16 ? PK_AFDO_FOR_GCC_12 : PK_AFDO_FOR_GCC_16;
}

enum pk_match pk_afdo_probe(struct pk_span bytes);
pk_error *pk_afdo_read(const struct pk_reading *reading, pk_profile *profile);
pk_error *pk_afdo_negotiate(const pk_profile *profile, struct pk_writing *writing);
pk_error *pk_afdo_write(const pk_profile *profile, const struct pk_writing *writing,
                        struct pk_sink *out);

/* Takes off the source file that the reader put before a name; see PK_SAMPLE_SOURCE_FILES. */
struct pk_name_parts pk_afdo_split_name(const pk_profile *profile, struct pk_span name);

/* GCC up to 15 cuts names at the first dot, and of two records that then meet keeps only one. Adds
 * each stem that several names share to `shared`; none for other versions. */
pk_error *pk_afdo_shared_stems(const pk_profile *profile, unsigned version,
                               struct pk_names *shared);

#endif
