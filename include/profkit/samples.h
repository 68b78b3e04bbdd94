/* Sample profiles (AutoFDO and CSSPGO).
 *
 * A profile is a tree of calls. Its upper part is made of contexts: a function alone, or in a
 * context-sensitive profile a chain of callers. A context may have a record, and the record carries
 * the tree on through the calls that were inlined.
 *
 * What the accessors give is borrowed until the profile changes; the builders copy. The ids of
 * names and contexts outlast the builders here, but not a renaming, a merge or a conversion. */
#ifndef PROFKIT_SAMPLES_H
#define PROFKIT_SAMPLES_H

#include <profkit/profile.h>

enum pk_sample_flag {
    PK_SAMPLE_CONTEXTS = 1 << 0,       /* keys are calling contexts */
    PK_SAMPLE_PROBES = 1 << 1,         /* offsets are pseudo-probe ids */
    PK_SAMPLE_PREINLINED = 1 << 2,     /* attributes hold the pre-inliner's decisions */
    PK_SAMPLE_FLOW_SENSITIVE = 1 << 3, /* discriminators have bits for each late pass */
    PK_SAMPLE_PARTIAL = 1 << 4,        /* an absent function is not presumed cold */
    PK_SAMPLE_MD5 = 1 << 5,            /* names are stored, and ordered, as GUIDs */
    PK_SAMPLE_UNIQ = 1 << 6,           /* an input said that its names keep `.__uniq.` */
    PK_SAMPLE_SOURCE_FILES = 1 << 7,   /* namesakes from GCC 16 are told apart as `file;name` */
};

enum pk_sample_attribute {
    PK_WAS_INLINED = 1 << 0,
    PK_SHOULD_BE_INLINED = 1 << 1,
    PK_ALSO_IN_BASE = 1 << 2, /* these samples are in the function's own record too */
};

/* How deep inlinees may nest, and how many callers a context may have. */
enum { PK_SAMPLE_MAX_DEPTH = 4096, PK_SAMPLE_MAX_OFFSET = 0xffff };

/* A place in a function: a line offset or probe id, and a discriminator. Places order as numbers.
 */
#define PK_SAMPLE_PLACE(offset, discriminator)                                                     \
    ((uint64_t)(offset) << 32 | (uint32_t)(discriminator))
#define PK_SAMPLE_OFFSET(place) ((uint32_t)((place) >> 32))
#define PK_SAMPLE_DISCRIMINATOR(place) ((uint32_t)(place))

enum pk_sample_cell_kind { PK_CELL_BODY, PK_CELL_TARGET, PK_CELL_VTABLE };

/* One count. Names are ids, for pk_samples_name. */
struct pk_sample_cell {
    uint64_t place;
    uint64_t count;
    uint32_t name; /* of the call target or vtable; 0 and meaningless in a body cell */
    uint32_t kind;
};

/* A function, or one inlined copy of it. The nodes of a record are one array in preorder: the first
 * inlinee of `node` is `node + 1`, and each next one lies `size` further on.
 *
 * Inlinees ascend by (place, name) and cells by (place, kind, name), without repeats. Target cells
 * follow a body cell of their place. */
struct pk_sample_node {
    uint64_t place; /* of the call, in the parent; 0 in the first node of a record */
    uint64_t total;
    uint64_t checksum; /* 0: none */
    uint64_t estimate; /* how often it was entered, judged by its first line */
    const struct pk_sample_cell *cells;
    uint32_t cell_count;
    uint32_t name;
    uint32_t attributes;
    uint32_t depth; /* 0 in the first node of a record */
    uint32_t size;  /* this node and all below it */
    uint32_t inlinee_count;
};

struct pk_sample_record {
    struct pk_sample_node *nodes;
    uint64_t head;
    uint32_t context;
    uint32_t footprint; /* the library's own */
};

#define PK_SAMPLE_NONE UINT32_MAX

/* A caller's id is below that of its callees. */
struct pk_sample_context {
    uint64_t place;  /* of the call, in the caller */
    uint32_t caller; /* PK_SAMPLE_NONE for an outermost function */
    uint32_t name;
    uint32_t depth;  /* the number of callers */
    uint32_t record; /* PK_SAMPLE_NONE if it has none */
};

enum pk_fs_pass { PK_FS_ALL_PASSES, PK_FS_BASE, PK_FS_PASS_1, PK_FS_PASS_2, PK_FS_PASS_3 };

struct pk_sample_read_options {
    size_t size;
    bool flow_sensitive;     /* the input is, though its format cannot say so */
    enum pk_fs_pass fs_pass; /* in a flow-sensitive input, drop the bits of later passes */
    size_t max_symbols;      /* read only so many names of a symbol list, with `limits_symbols` */
    bool limits_symbols;
    bool summary_by_context; /* a summary does not first merge the contexts of a function */
};

enum pk_sample_layout { PK_LAYOUT_AS_IS, PK_LAYOUT_NESTED, PK_LAYOUT_FLAT };

/* The steps run in the order of these fields. */
struct pk_sample_convert_options {
    size_t size;
    /* Call chains such as "main:3 @ f". Each is detached from its callers and merged, with all
     * below it, into the record of its last function. */
    struct pk_strings promote;

    bool merge_cold;      /* cut cold contexts to their last `cold_frames` frames */
    bool trim_cold;       /* drop contexts that are, or remain, cold */
    unsigned cold_frames; /* 0: 1 */
    unsigned cold_cutoff; /* per million; 0: PK_COLD_CUTOFF */
    bool has_cold_count;
    uint64_t cold_count; /* a smaller total is cold; in place of `cold_cutoff` */

    enum pk_sample_layout layout;
    bool merged_bases; /* nesting also adds each context to its function's own record */

    bool partial; /* sets PK_SAMPLE_PARTIAL */
    bool drop_symbols;
    const char *symbol_file; /* names to add to the symbol list, one a line */

    uint64_t size_limit; /* drop the coldest records until the target fits; runs after filters */
};

struct pk_sample_write_options {
    size_t size;
    /* These four concern sample-ext. */
    bool md5; /* a profile with PK_SAMPLE_MD5 is always written so */
    bool compress;
    bool split;       /* records with and without inlinees in separate sections */
    bool vtable_flag; /* use the layout for vtable counts even if there are none */
    unsigned gcc;     /* the GCC release that has to read gcc-afdo */
};

PK_API unsigned pk_samples_flags(const pk_profile *profile);
PK_API size_t pk_samples_record_count(const pk_profile *profile);
/* These give NULL past the last. Records are in no promised order. */
PK_API const struct pk_sample_record *pk_samples_record(const pk_profile *profile, size_t index);
PK_API const struct pk_sample_context *pk_samples_context(const pk_profile *profile, uint32_t id);
PK_API struct pk_name pk_samples_name(const pk_profile *profile, uint32_t id);
/* The functions of the profiled binary, sampled or not. NULL past the last, and empty for a symbol
 * that is known only by its GUID. */
PK_API const char *pk_samples_symbol(const pk_profile *profile, size_t index);
PK_API uint64_t pk_samples_symbol_guid(const pk_profile *profile, size_t index);

/* PK_SAMPLE_MD5 cannot be cleared, nor PK_SAMPLE_CONTEXTS once a record has a caller. */
PK_API PK_MUST_CHECK pk_error *pk_samples_set_flags(pk_profile *profile, unsigned flags);
/* Gives the id of a name. One without `text` is its `guid`, and sets PK_SAMPLE_MD5. */
PK_API PK_MUST_CHECK pk_error *pk_samples_add_name(pk_profile *profile, struct pk_name name,
                                                   uint32_t *id);
/* Gives the id of `name` as called from `place` in `caller`, which may be PK_SAMPLE_NONE. */
PK_API PK_MUST_CHECK pk_error *pk_samples_add_context(pk_profile *profile, uint32_t caller,
                                                      uint64_t place, uint32_t name, uint32_t *id);
/* Adds `count` nodes in preorder to the record of `context`. Their `depth` gives the shape;
 * `estimate`, `size`, `inlinee_count` and the first node's `name` are not read. Inlinees and cells
 * may repeat and come in any order. */
PK_API PK_MUST_CHECK pk_error *pk_samples_add(pk_profile *profile, uint32_t context, uint64_t head,
                                              const struct pk_sample_node *nodes, size_t count);
/* The same, but in place of what the record at `index` holds. Its context stays. */
PK_API PK_MUST_CHECK pk_error *pk_samples_replace(pk_profile *profile, size_t index, uint64_t head,
                                                  const struct pk_sample_node *nodes, size_t count);
PK_API PK_MUST_CHECK pk_error *pk_samples_add_symbol(pk_profile *profile, const char *name);

#endif
