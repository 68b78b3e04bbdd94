/* The objects in a file: itself, the members of an archive, or the slices of a universal file. */
#include "object/readers.h"

#include "support/os/file.h"
#include "support/text/lines.h"

/* A thin archive may name a universal file, whose slices are archives. */
enum { MAX_NESTING = 3 };

struct member {
    struct pk_span name;  /* empty for the archive's own tables */
    struct pk_span bytes; /* `data` is NULL if they are in the file `name` */
};

struct walk {
    pk_object_visit *visit;
    void *arg;
    struct pk_expansion expansion;
    struct pk_file_set opened; /* through thin archives */
};

struct container {
    struct pk_cursor in;
    bool is_thin;
    struct pk_span long_names;
    uint64_t slices_left, next_member, last_member;
    uint64_t member_bytes;
};

static pk_error *damaged(const struct container *container) {
    return pk_error_advise(pk_error_at_offset(PK_ERROR_MALFORMED, pk_cursor_offset(&container->in),
                                              "the archive is damaged or cut short"),
                           "build or copy it again");
}

static bool take_decimal(struct pk_cursor *in, size_t width, uint64_t *value) {
    return pk_parse_decimal(pk_trim(pk_take_bytes(in, width)), value);
}

static bool is_ar(struct pk_span bytes) {
    return pk_span_starts_with(bytes, "!<arch>\n") || pk_span_starts_with(bytes, "!<thin>\n");
}

/* GNU ends an entry with "/\n", and Microsoft with a NUL. */
static struct pk_span long_name(struct pk_span table, uint64_t offset) {
    enum { MAX_NAME = 4096 };
    struct pk_span name = {table.data + offset, (size_t)PK_MIN(table.size - offset, MAX_NAME)};
    name = pk_split(&name, '\n');
    return pk_split(&name, '\0');
}

/* A name is in the header; or "/N", at that offset in the member "//"; or, as BSD and Darwin have
 * it, "#1/N", in the first N bytes of the member. */
static pk_error *next_in_ar(struct container *archive, struct member *member) {
    enum { MAGIC_SIZE = 8, NAME_SIZE = 16, DATE_OWNER_MODE_SIZE = 32, SIZE_SIZE = 10 };
    struct pk_cursor *in = &archive->in;
    if (!pk_cursor_offset(in))
        archive->is_thin = pk_span_is(pk_take_bytes(in, MAGIC_SIZE), "!<thin>\n");
    if (!pk_cursor_left(in))
        return NULL;
    struct pk_span name = pk_trim_end(pk_take_bytes(in, NAME_SIZE));
    pk_take_bytes(in, DATE_OWNER_MODE_SIZE);
    uint64_t size, number = 0;
    if (!take_decimal(in, SIZE_SIZE, &size) || !pk_span_is(pk_take_bytes(in, 2), "`\n"))
        return damaged(archive);
    bool is_long = name.size > 1 && name.data[0] == '/' && pk_is_digit(name.data[1]);
    bool is_table = !is_long && pk_span_starts_with(name, "/");
    if (is_table || !archive->is_thin) {
        member->bytes = pk_take_bytes(in, size);
        pk_take_bytes(in, PK_MIN(size % 2, pk_cursor_left(in)));
        PK_TRY(pk_cursor_check(in, "a member of the archive"));
    }
    if (pk_span_is(name, "//")) {
        archive->long_names = member->bytes;
    } else if (is_long) {
        /* In a thin archive, ":N" may follow: the member is part of the archive that is named. */
        name = pk_span_from(name, 1);
        if (!pk_parse_decimal(pk_trim(pk_split(&name, ':')), &number) ||
            number >= archive->long_names.size)
            return damaged(archive);
        name = long_name(archive->long_names, number);
    } else if (!archive->is_thin && pk_span_starts_with(name, "#1/")) {
        if (!pk_parse_decimal(pk_span_from(name, 3), &number) || number > size)
            return damaged(archive);
        name = (struct pk_span){member->bytes.data, strnlen(member->bytes.data, (size_t)number)};
        member->bytes = pk_span_from(member->bytes, (size_t)number);
    }
    name.size -= pk_span_ends_with(name, "/");
    member->name = is_table || pk_span_starts_with(name, "__.SYMDEF") ? pk_span_of("") : name;
    return NULL;
}

static bool is_aix_archive(struct pk_span bytes) {
    return pk_span_starts_with(bytes, "<bigaf>\n");
}

/* The members are a linked list, which the file's header gives the ends of. */
static pk_error *next_in_aix_archive(struct container *archive, struct member *member) {
    enum { FIRST_MEMBER_AT = 68, NUMBER_SIZE = 20, PREVIOUS_DATE_OWNER_MODE_SIZE = 68 };
    struct pk_cursor *in = &archive->in;
    if (!pk_cursor_offset(in)) {
        pk_cursor_seek(in, FIRST_MEMBER_AT);
        if (!take_decimal(in, NUMBER_SIZE, &archive->next_member) ||
            !take_decimal(in, NUMBER_SIZE, &archive->last_member))
            return damaged(archive);
    }
    uint64_t start = archive->next_member, size, name_size;
    if (!start)
        return NULL;
    pk_cursor_seek(in, start);
    bool sound = take_decimal(in, NUMBER_SIZE, &size) &&
                 take_decimal(in, NUMBER_SIZE, &archive->next_member);
    pk_take_bytes(in, PREVIOUS_DATE_OWNER_MODE_SIZE);
    if (!sound || !take_decimal(in, 4, &name_size))
        return damaged(archive);
    member->name = pk_take_bytes(in, name_size);
    pk_take_bytes(in, name_size % 2 + 2);
    member->bytes = pk_take_bytes(in, size);
    if (start == archive->last_member)
        archive->next_member = 0;
    return pk_cursor_check(in, "a member of the archive");
}

/* A Java class has the same magic number, and after it a version of 45 or more. */
static bool is_universal(struct pk_span bytes) {
    enum { MAX_SLICES = 44 };
    struct pk_cursor in = pk_cursor_over(bytes, PK_BIG_ENDIAN);
    return (pk_take_u32(&in) | 1) == 0xcafebabf && pk_take_u32(&in) <= MAX_SLICES;
}

static pk_error *next_slice(struct container *file, struct member *member) {
    struct pk_cursor *in = &file->in;
    unsigned width = in->origin[3] & 1 ? 8 : 4;
    if (!pk_cursor_offset(in))
        file->slices_left = (uint32_t)pk_take_u64(in);
    if (!file->slices_left--)
        return pk_cursor_check(in, "the universal file");
    pk_take_u64(in);
    uint64_t offset = pk_take_word(in, width);
    uint64_t size = pk_take_word(in, width);
    pk_take_bytes(in, width);
    struct pk_cursor slice = *in;
    pk_cursor_seek(&slice, offset);
    *member = (struct member){pk_span_of("slice"), pk_take_bytes(&slice, size)};
    return pk_cursor_check(&slice, "a slice of the universal file");
}

/* `next` leaves the member's name NULL at the end. */
static const struct container_format {
    bool (*recognises)(struct pk_span bytes);
    pk_error *(*next)(struct container *container, struct member *member);
} container_formats[] = {
    {is_ar, next_in_ar},
    {is_aix_archive, next_in_aix_archive},
    {is_universal, next_slice},
};

static const struct container_format *container_format_of(struct pk_span bytes) {
    for (size_t i = 0; i < PK_COUNT_OF(container_formats); i++)
        if (container_formats[i].recognises(bytes))
            return &container_formats[i];
    return NULL;
}

bool pk_holds_objects(struct pk_span bytes) {
    return container_format_of(bytes) || pk_object_format_of(bytes);
}

static pk_error *visit_object(struct walk *walk, struct pk_span bytes) {
    struct pk_object object;
    pk_error *error = pk_object_open(&object, bytes, &walk->expansion);
    if (!error)
        error = walk->visit(&object, walk->arg);
    pk_object_close(&object);
    return error;
}

/* One container that is open, and the member of it that is being read. */
struct level {
    const struct container_format *format;
    struct container container;
    const char *path;
    struct pk_sink member_path; /* "lib.a(k.o)", or the file that a thin archive names */
    struct pk_source member_file;
};

/* A thin archive's paths count from its own directory. */
static pk_error *open_thin_member(struct walk *walk, struct level *level, struct member *member) {
    const char *slash = strrchr(level->path, '/');
    if (slash && member->name.data[0] != '/')
        pk_put_span(&level->member_path,
                    (struct pk_span){level->path, (size_t)(slash + 1 - level->path)});
    else if (member->name.data[0] != '/')
        pk_put_text(&level->member_path, "./");
    pk_put_span(&level->member_path, member->name);
    pk_put_char(&level->member_path, '\0');
    PK_TRY(pk_sink_finish(&level->member_path));
    struct pk_file_status status = pk_path_status(level->member_path.data);
    /* An archive inside a thin one is named once for each of its members. */
    if (pk_file_set_has(&walk->opened, status))
        return NULL;
    /* A device or a pipe might never end. */
    if (status.type == PK_SPECIAL_FILE)
        return damaged(&level->container);
    PK_TRY(pk_file_set_add(&walk->opened, status));
    PK_TRY(pk_source_open(&level->member_file, level->member_path.data));
    member->bytes = level->member_file.bytes;
    walk->expansion.stored_size += level->member_file.stored_size;
    return pk_span_starts_with(member->bytes, "!<thin>\n") ? damaged(&level->container) : NULL;
}

static pk_error *next_member(struct walk *walk, struct level *level, struct member *member) {
    struct container *container = &level->container;
    pk_error *error = pk_source_verdict(&level->member_file, NULL);
    pk_source_close(&level->member_file);
    level->member_path.used = 0;
    PK_TRY(error);
    PK_TRY(level->format->next(container, member));
    /* Members that overlap could make a small file take long. */
    container->member_bytes += member->bytes.size + 1;
    if (container->member_bytes > (uint64_t)(container->in.end - container->in.origin))
        return damaged(container);
    if (member->name.size && !member->bytes.data)
        return open_thin_member(walk, level, member);
    pk_put_format(&level->member_path, "%s(%.*s)", level->path, (int)PK_MIN(member->name.size, 200),
                  member->name.size ? member->name.data : "");
    pk_put_char(&level->member_path, 0);
    return pk_sink_finish(&level->member_path);
}

pk_error *pk_each_object(const struct pk_source *source, pk_object_visit *visit, void *arg) {
    struct walk walk = {visit, arg, {source->stored_size}};
    struct level levels[MAX_NESTING] = {0};
    size_t depth = 0;
    const char *path = source->path ? source->path : "";
    struct member member = {pk_span_of("file"), source->bytes};
    pk_error *error = NULL;
    for (;;) {
        struct pk_span bytes =
            member.name.size && member.bytes.data ? member.bytes : pk_span_of("");
        const struct container_format *format = container_format_of(bytes);
        if (format && depth == MAX_NESTING) {
            error = pk_error_new(PK_ERROR_LIMIT, "archives nest more than %d deep", MAX_NESTING);
        } else if (format) {
            levels[depth].format = format;
            levels[depth].container = (struct container){pk_cursor_over(bytes, PK_BIG_ENDIAN)};
            levels[depth++].path = path;
        } else if (pk_object_format_of(bytes)) {
            error = visit_object(&walk, bytes);
        }
        if (error || !depth)
            break;
        struct level *level = &levels[depth - 1];
        member = (struct member){0};
        path = level->path;
        if ((error = next_member(&walk, level, &member)))
            break;
        path = level->member_path.data;
        depth -= !member.name.data;
    }
    error = pk_error_in_file(error, path);
    pk_file_set_release(&walk.opened);
    for (size_t i = 0; i < MAX_NESTING; i++) {
        pk_source_release(&levels[i].member_file);
        pk_sink_release(&levels[i].member_path);
    }
    return error;
}

pk_error *pk_each_object_at(const char *path, pk_object_visit *visit, void *arg) {
    struct pk_source source = {0};
    PK_TRY(pk_source_open(&source, path));
    return pk_source_finish(&source, pk_each_object(&source, visit, arg));
}
