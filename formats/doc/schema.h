/* The schema that docs/formats/yaml.md describes. Each kind of profile has one file, with its
 * writer and its reader. A reader takes the keys of a map in any order. */
#ifndef PK_FORMATS_DOC_SCHEMA_H
#define PK_FORMATS_DOC_SCHEMA_H

#include "formats/doc/emitter.h"
#include "formats/heap_tree.h"

/* These fill the kind's map, which is open. */
typedef pk_error *pk_doc_writer(struct pk_doc *doc, const pk_profile *profile);
typedef void pk_doc_reader(struct pk_yaml *in, pk_profile *profile);
#define PK_DECLARE_DOC_PART(name)                                                                  \
    pk_doc_writer pk_doc_write_##name;                                                             \
    pk_doc_reader pk_doc_read_##name;
PK_KINDS(PK_DECLARE_DOC_PART)

/* The counterparts of the emitter's functions. Bytes and texts are valid until the next value is
 * taken or `scratch`, a memory sink, is used again. */
struct pk_span pk_doc_read_bytes(struct pk_yaml *in, struct pk_sink *scratch);
struct pk_span pk_doc_read_text(struct pk_yaml *in, struct pk_sink *scratch);
/* The first function accepts only a name with text. The second accepts a bare GUID too. */
pk_yaml_name_reader pk_doc_read_spelled_name, pk_doc_read_name;
/* A bare GUID is not added to `names`. */
uint64_t pk_doc_read_guid(struct pk_yaml *in, struct pk_names *names);

#define PK_EACH_YAML_ITEM(in) for (bool list = pk_yaml_list(in); pk_yaml_item(in, list);)

/* Appends to a PK_ARRAY, or fails the reader. */
#define PK_DOC_PUSH(in, array, ...)                                                                \
    do {                                                                                           \
        __typeof__(*(array)->items) pushed = (__VA_ARGS__);                                        \
        pk_yaml_allocated(in, (array)->count < UINT32_MAX && PK_ARRAY_PUSH(array, pushed));        \
    } while (0)

#endif
