/* Where a target's first inputs come from. */
#include "tests/fuzz/fuzz.h"

#include "support/text/lines.h"

#include <glob.h>
#include <profkit/profkit.h>
#include <stdio.h>
#include <stdlib.h>

struct sowing {
    const struct fuzz_target *target;
    fuzz_seed_visit *visit;
    void *arg;
};

static glob_t find(struct pk_span pattern) {
    char path[4096];
    snprintf(path, sizeof path, PK_CORPUS "/%.*s", PK_SPAN_ARGS(pattern));
    glob_t found = {0};
    glob(path, 0, NULL, &found);
    return found;
}

void fuzz_append_file(struct pk_sink *out, const char *path) {
    FILE *file = fopen(path, "rb");
    if (!file)
        fuzz_fail("cannot open %s", path);
    char chunk[4096];
    for (size_t size; (size = fread(chunk, 1, sizeof chunk, file));)
        pk_put_bytes(out, chunk, size);
    fclose(file);
}

static void sow_pattern(const struct sowing *sowing, struct pk_span pattern, bool required) {
    bool is_pair = memchr(pattern.data, '+', pattern.size);
    struct pk_span first = pk_split(&pattern, '+');
    glob_t firsts = find(first), seconds = find(pattern);
    if (required && (!firsts.gl_pathc || !seconds.gl_pathc))
        fuzz_fail("no file of the corpus matches %.*s", PK_SPAN_ARGS(first));
    for (size_t i = 0; i < firsts.gl_pathc; i++) {
        struct pk_sink seed = {0};
        fuzz_append_file(&seed, firsts.gl_pathv[i]);
        if (is_pair) {
            pk_put_text(&seed, FUZZ_SEPARATOR);
            fuzz_append_file(&seed, pattern.size ? seconds.gl_pathv[0] : firsts.gl_pathv[i]);
        }
        sowing->visit(pk_sink_bytes(&seed), firsts.gl_pathv[i], sowing->arg);
        pk_sink_release(&seed);
    }
    globfree(&firsts);
    globfree(&seconds);
}

static void sow_written(const struct sowing *sowing, const pk_profile *profile, const char *origin,
                        struct pk_write_options options) {
    options.size = sizeof options;
    options.format = sowing->target->name;
    options.lossy = true;
    void *bytes = NULL;
    size_t size = 0;
    if (fuzz_succeeded(pk_write_memory(profile, &options, &bytes, &size)) && size)
        sowing->visit((struct pk_span){bytes, size}, origin, sowing->arg);
    free(bytes);
}

/* The layouts that no compiler at hand writes. */
static void sow_versions(const struct sowing *sowing, const pk_profile *profile,
                         const char *origin) {
    enum { NEWEST = 14 };
    for (unsigned version = 1; version <= NEWEST; version++) {
        const struct pk_counter_write_options layout = {sizeof layout, .raw_32_bit = version & 1,
                                                        .raw_big_endian = version & 2};
        bool is_raw = strcmp(sowing->target->name, "raw") == 0;
        sow_written(
            sowing, profile, origin,
            (struct pk_write_options){.version = version, .counters = is_raw ? &layout : 0});
    }
}

static void sow_as_format(struct pk_span bytes, const char *origin, void *arg) {
    const struct sowing *sowing = arg;
    const struct pk_read_options options = {sizeof options};
    const struct pk_format *format = NULL;
    enum pk_match match;
    if (!fuzz_succeeded(
            pk_format_detect(&(struct pk_reading){bytes, NULL, &options}, &format, &match)))
        return;
    bool is_native = strcmp(format->info.name, sowing->target->name) == 0;
    if (is_native && match != PK_MATCH_LAST_RESORT)
        sowing->visit(bytes, origin, sowing->arg);
    pk_profile *profile;
    if (!fuzz_succeeded(pk_read_file(origin, NULL, &profile)))
        return;
    sow_written(sowing, profile, origin, (struct pk_write_options){0});
    if (strstr(origin, "mcdc.proftext") || strstr(origin, "ir.proftext"))
        sow_versions(sowing, profile, origin);
    pk_profile_free(profile);
}

void fuzz_each_seed(const struct fuzz_target *target, fuzz_seed_visit *visit, void *arg) {
    struct sowing sowing = {target, visit, arg};
    if (!target->seeds)
        sow_pattern(&(struct sowing){target, sow_as_format, &sowing}, pk_span_of("*/*.*"), true);
    for (struct pk_span rest = pk_span_of(target->seeds ? target->seeds : ""); rest.size;)
        sow_pattern(&sowing, pk_split(&rest, ' '), true);
    char pattern[100];
    snprintf(pattern, sizeof pattern, "regressions/%s/*", target->name);
    sow_pattern(&sowing, pk_span_of(pattern), false);
}
