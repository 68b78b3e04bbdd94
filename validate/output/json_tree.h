/* Building a JSON document with json-c. The first failed allocation sticks, and a NULL parent is
 * accepted after it, so a writer checks once, at the end. */
#ifndef PK_VALIDATE_OUTPUT_JSON_TREE_H
#define PK_VALIDATE_OUTPUT_JSON_TREE_H

#include "support/io/sink.h"

#include <json-c/json.h>

struct pk_json_tree {
    json_object *root;
    bool failed;
};

struct pk_json_tree pk_json_tree_new(void);
/* Writes and frees the document. */
pk_error *pk_json_tree_finish(struct pk_json_tree *tree, struct pk_sink *out);

/* Takes over `value` and gives it back. `key` is a string literal, or NULL in an array. */
json_object *pk_json_tree_add(struct pk_json_tree *tree, json_object *parent, const char *key,
                              json_object *value);
/* Adds nothing for NULL. Control characters and bytes that are not UTF-8 become \xNN. */
void pk_json_tree_text(struct pk_json_tree *tree, json_object *parent, const char *key,
                       const char *text);
/* With three decimals. */
void pk_json_tree_percent(struct pk_json_tree *tree, json_object *parent, const char *key,
                          double percent);

static inline json_object *pk_json_tree_object(struct pk_json_tree *tree, json_object *parent,
                                               const char *key) {
    return pk_json_tree_add(tree, parent, key, json_object_new_object());
}

static inline json_object *pk_json_tree_array(struct pk_json_tree *tree, json_object *parent,
                                              const char *key) {
    return pk_json_tree_add(tree, parent, key, json_object_new_array());
}

static inline void pk_json_tree_number(struct pk_json_tree *tree, json_object *parent,
                                       const char *key, uint64_t number) {
    pk_json_tree_add(tree, parent, key, json_object_new_uint64(number));
}

static inline void pk_json_tree_bool(struct pk_json_tree *tree, json_object *parent,
                                     const char *key, bool value) {
    pk_json_tree_add(tree, parent, key, json_object_new_boolean(value));
}

#endif
