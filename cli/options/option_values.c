/* The setters that option rows choose from. */
#include "cli/options/options.h"

#include <errno.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

OPTION_SETTER(set_bool) {
    (void)row;
    bool on = !value || !*value || strcasecmp(value, "true") == 0 || strcmp(value, "1") == 0;
    *(bool *)field = on;
    if (!on && strcasecmp(value, "false") != 0 && strcmp(value, "0") != 0)
        return cli_value_error(cli, name, "true or false", value);
    return 0;
}

OPTION_SETTER(set_u64) {
    (void)row;
    char *end;
    errno = 0;
    *(uint64_t *)field = strtoull(value, &end, strncasecmp(value, "0x", 2) == 0 ? 16 : 10);
    if (value[0] < '0' || value[0] > '9' || *end || errno)
        return cli_value_error(cli, name, "a whole number", value);
    return 0;
}

OPTION_SETTER(set_unsigned) {
    uint64_t number;
    int status = set_u64(cli, row, name, value, &number);
    *(unsigned *)field = (unsigned)number;
    return !status && number > UINT_MAX ? cli_value_error(cli, name, "a smaller number", value)
                                        : status;
}

OPTION_SETTER(set_double) {
    (void)row;
    char *end;
    double number = strtod(value, &end);
    *(double *)field = number;
    return end == value || *end || !isfinite(number) ? cli_value_error(cli, name, "a number", value)
                                                     : 0;
}

OPTION_SETTER(set_string) {
    (void)cli, (void)row, (void)name;
    *(const char **)field = value;
    return 0;
}

static const char *format_name_at(const void *arg, size_t index) {
    (void)arg;
    const struct pk_format_info *format = pk_format_at(index);
    return format ? format->name : NULL;
}

const struct pk_format_info *format_named(const char *name) {
    for (size_t i = 0; name && pk_format_at(i); i++)
        if (strcmp(pk_format_at(i)->name, name) == 0)
            return pk_format_at(i);
    return NULL;
}

OPTION_SETTER(set_format) {
    return format_named(value) ? set_string(cli, row, name, value, field)
                               : cli_unknown(cli, "format", value, format_name_at, NULL);
}

OPTION_SETTER(set_choice) {
    const char *word = row->choices;
    for (int position = 0; *word; position++) {
        size_t length = strcspn(word, "|");
        if (length && length == strlen(value) && strncmp(word, value, length) == 0) {
            memcpy(field, &position, sizeof position);
            return 0;
        }
        word += length + (word[length] == '|');
    }
    return cli_value_error(cli, name, row->choices + strspn(row->choices, "|"), value);
}

OPTION_SETTER(add_string) {
    (void)row, (void)name;
    cli_append(cli, field, value);
    return 0;
}

OPTION_SETTER(set_input) {
    pk_error_free(pk_input_guard_add(value));
    return set_string(cli, row, name, value, field);
}

OPTION_SETTER(add_input) {
    pk_error_free(pk_input_guard_add(value));
    return add_string(cli, row, name, value, field);
}

OPTION_SETTER(set_nothing) {
    (void)cli, (void)row, (void)name, (void)value, (void)field;
    return 0;
}
