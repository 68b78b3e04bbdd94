#include "formats/debug_files.h"

#include "support/os/file.h"
#include "support/os/library.h"

#include <errno.h>
#include <stdio.h>

struct pk_build_id_text pk_build_id_text(struct pk_span id) {
    struct pk_build_id_text text = {""};
    for (size_t i = 0; i < PK_MIN(id.size, PK_MAX_BUILD_ID); i++)
        snprintf(text.digits + 2 * i, 3, "%02x", (unsigned char)id.data[i]);
    return text;
}

static pk_error *not_found(const char *digits, const char *cause, const char *advice) {
    pk_error *error = pk_error_new(PK_ERROR_NEEDS_INPUT, "Missing build ID: %s: %s", digits, cause);
    return pk_error_with_fault(pk_error_advise(error, advice), PK_FAULT_DEBUG_FILE_MISSING);
}

/* libdebuginfod takes its servers and its cache from the environment. */
static pk_error *download(const char *digits, struct pk_arena *arena, const char **path) {
    struct debuginfod_client *(*begin)(void) = NULL;
    int (*find)(struct debuginfod_client *, const unsigned char *, int, char **) = NULL;
    void (*end)(struct debuginfod_client *) = NULL;
    const struct pk_import imports[] = {{"debuginfod_begin", (void *)&begin},
                                        {"debuginfod_find_debuginfo", (void *)&find},
                                        {"debuginfod_end", (void *)&end}};
    PK_TRY(pk_library_load("libdebuginfod.so.1", imports, PK_COUNT_OF(imports)));
    struct debuginfod_client *client = begin();
    PK_TRY_ALLOC(client);
    char *cached = NULL;
    int fd = find(client, (const unsigned char *)digits, 0, &cached);
    end(client);
    if (fd < 0)
        return not_found(digits,
                         fd == -ENOSYS   ? "no debuginfod server is set"
                         : fd == -ENOENT ? "no debuginfod server has it"
                                         : strerror(-fd),
                         "check the servers in DEBUGINFOD_URLS");
    pk_file_close(fd);
    *path = pk_arena_string(arena, pk_span_of(cached));
    free(cached);
    PK_TRY_ALLOC(*path);
    return NULL;
}

pk_error *pk_find_debug_file(const struct pk_read_options *options, struct pk_span build_id,
                             struct pk_arena *arena, const char **path) {
    static const char *const system_directory = "/usr/lib/debug";
    if (!build_id.size)
        return pk_error_advise(
            pk_error_new(PK_ERROR_NEEDS_INPUT, "it has no build id to find its program by"),
            "name the program, or link it with -Wl,--build-id");
    struct pk_build_id_text id = pk_build_id_text(build_id);
    char name[sizeof id.digits + sizeof ".build-id//.debug"];
    snprintf(name, sizeof name, ".build-id/%.2s/%s.debug", id.digits, id.digits + 2);
    struct pk_strings directories = options->debug_directories.count
                                        ? options->debug_directories
                                        : (struct pk_strings){&system_directory, 1};
    for (size_t i = 0; i < directories.count; i++) {
        PK_TRY_ALLOC(*path = pk_path_join(arena, directories.items[i], name));
        if (pk_path_status(*path).type != PK_NO_FILE)
            return NULL;
    }
    if (options->debuginfod)
        return download(id.digits, arena, path);
    return not_found(id.digits, "no directory of debug files has it",
                     "keep the program there as .build-id/XX/REST.debug, where XX starts its id");
}
