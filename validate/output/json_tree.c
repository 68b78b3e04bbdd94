#include "validate/output/json_tree.h"

#include "support/os/memory.h"
#include <profkit/text.h>

#include <errno.h>
#include <stdio.h>

struct pk_json_tree pk_json_tree_new(void) {
    json_object *root = json_object_new_object();
    return (struct pk_json_tree){root, !root};
}

pk_error *pk_json_tree_finish(struct pk_json_tree *tree, struct pk_sink *out) {
    int flags = JSON_C_TO_STRING_PRETTY | JSON_C_TO_STRING_SPACED | JSON_C_TO_STRING_NOSLASHESCAPE;
    /* json-c leaves out what it has no memory for, and goes on. */
    errno = 0;
    const char *text = tree->failed ? NULL : json_object_to_json_string_ext(tree->root, flags);
    text = errno == ENOMEM ? NULL : text;
    if (text) {
        pk_put_text(out, text);
        pk_put_char(out, '\n');
    }
    json_object_put(tree->root);
    return text ? NULL : pk_error_no_memory();
}

json_object *pk_json_tree_add(struct pk_json_tree *tree, json_object *parent, const char *key,
                              json_object *value) {
    unsigned flags = JSON_C_OBJECT_ADD_KEY_IS_NEW | JSON_C_OBJECT_KEY_IS_CONSTANT;
    if (parent && value &&
        (key ? json_object_object_add_ex(parent, key, value, flags)
             : json_object_array_add(parent, value)) == 0)
        return value;
    json_object_put(value);
    tree->failed = true;
    return NULL;
}

void pk_json_tree_text(struct pk_json_tree *tree, json_object *parent, const char *key,
                       const char *text) {
    if (!text)
        return;
    size_t length = strlen(text);
    char *escaped = pk_allocate(PK_ESCAPED_SIZE(length), 1);
    if (escaped)
        pk_escape(text, length, escaped);
    pk_json_tree_add(tree, parent, key, escaped ? json_object_new_string(escaped) : NULL);
    free(escaped);
}

void pk_json_tree_percent(struct pk_json_tree *tree, json_object *parent, const char *key,
                          double percent) {
    unsigned thousandths = (unsigned)(percent * 1000 + 0.5);
    char text[16];
    snprintf(text, sizeof text, "%u.%03u", thousandths / 1000, thousandths % 1000);
    pk_json_tree_add(tree, parent, key, json_object_new_double_s(percent, text));
}
