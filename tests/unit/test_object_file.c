#include "tests/unit/unit.h"

#include "object/elf/elf.h"
#include "support/io/source.h"

#include <sys/mman.h>

/* In read-only pages, as a large input is. */
static struct pk_span read_only_copy(struct pk_span bytes) {
    char *copy = mmap(NULL, bytes.size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    require(copy != MAP_FAILED, "mmap");
    memcpy(copy, bytes.data, bytes.size);
    assert_int_equal(mprotect(copy, bytes.size, PROT_READ), 0);
    return (struct pk_span){copy, bytes.size};
}

static struct pk_span load(const char *path) {
    if (!PK_HAVE_ELF)
        skip();
    struct pk_source source = {0};
    assert_ok(pk_source_open(&source, path));
    struct pk_span bytes = read_only_copy(source.bytes);
    pk_source_release(&source);
    return bytes;
}

static pk_error *open_object(struct pk_object *object, struct pk_span bytes) {
    static struct pk_expansion expansion;
    expansion = (struct pk_expansion){bytes.size};
    return pk_object_open(object, bytes, &expansion);
}

static void check_relocations(struct pk_span bytes, unsigned width, enum pk_byte_order order) {
    struct pk_object object;
    assert_ok(open_object(&object, bytes));
    assert_true(object.type == PK_OBJECT_RELOCATABLE);
    assert_true(object.pointer_size == width && object.order == order);
    const struct pk_section *table = object.sections;
    while (strcmp(table->name, "pointers") != 0)
        require(++table < object.sections + object.section_count, "the section");
    struct pk_relocations relocations = {0};
    assert_ok(pk_object_relocations(&object, table, &relocations));
    const struct pk_relocation *step = pk_relocation_at(&relocations, width);
    const struct pk_relocation *total = pk_relocation_at(&relocations, UINT64_C(2) * width);
    require(step && total && !pk_relocation_at(&relocations, 1), "a relocation for each pointer");
    assert_string_equal(object.symbols[step->symbol].name, "step");
    assert_true(object.symbols[step->symbol].kind == PK_SYMBOL_FUNCTION);
    assert_true(total->has_addend == (width == 8));
    assert_int_equal(total->has_addend ? total->addend
                                       : pk_load_u32(table->stored.data + total->offset, order),
                     4);
    PK_ARRAY_FREE(&relocations.list);
    pk_object_close(&object);
}

UNIT_TEST(relocations_of_each_class_and_byte_order) {
    check_relocations(load(PK_CORPUS "/elf/x86_64.o"), 8, PK_LITTLE_ENDIAN);
    check_relocations(load(PK_CORPUS "/elf/i386.o"), 4, PK_LITTLE_ENDIAN);
    check_relocations(load(PK_CORPUS "/elf/powerpc64-big-endian.o"), 8, PK_BIG_ENDIAN);
}

UNIT_TEST(compressed_sections_and_build_id) {
    const char *paths[] = {PK_CORPUS "/elf/x86_64.o", PK_CORPUS "/elf/x86_64.so"};
    for (size_t linked = 0; linked < 2; linked++) {
        struct pk_object object;
        assert_ok(open_object(&object, load(paths[linked])));
        const struct pk_section *section =
            pk_object_find_role(&object, PK_SECTION_DEBUG_STRINGS, NULL);
        require(section && section->compressed, "a compressed section");
        struct pk_span plain;
        assert_ok(pk_object_section_bytes(&object, section, &plain));
        assert_non_null(memmem(plain.data, plain.size, "repeats_repeats_repeats", 23));
        assert_true(pk_span_is(object.build_id, linked ? "\x01\x23\x45\x67\x89\xab\xcd\xef" : ""));
        pk_object_close(&object);
    }
}

static pk_error *list_member(struct pk_object *object, void *list) {
    pk_put_format(list, "%s:%u ", object->format->name, object->pointer_size);
    return NULL;
}

UNIT_TEST(archive_members) {
    struct pk_span bytes = load(PK_CORPUS "/elf/objects.a");
    struct pk_sink list = {0};
    assert_ok(pk_each_object(&(struct pk_source){bytes, bytes.size, "a"}, list_member, &list));
    assert_true(pk_span_is(pk_sink_bytes(&list), "ELF:4 ELF:8 "));
    pk_sink_release(&list);
}

static pk_error *read_everything(struct pk_object *object, void *arg) {
    (void)arg;
    struct pk_relocations relocations = {0};
    pk_error *error = NULL;
    for (size_t i = 0; !error && i < object->section_count; i++) {
        struct pk_span content;
        error = pk_object_section_bytes(object, &object->sections[i], &content);
        if (!error)
            error = pk_object_relocations(object, &object->sections[i], &relocations);
    }
    assert_true(object->build_id.size <= object->bytes.size);
    PK_ARRAY_FREE(&relocations.list);
    return error;
}

static bool is_refused(struct pk_span bytes) {
    struct pk_span copy = read_only_copy(bytes);
    pk_error *error =
        pk_each_object(&(struct pk_source){copy, copy.size, "a"}, read_everything, NULL);
    munmap((void *)copy.data, copy.size);
    bool refused = error;
    pk_error_free(error);
    return refused;
}

UNIT_TEST(damaged_files_are_survived_and_cut_ones_refused) {
    const char *paths[] = {PK_CORPUS "/elf/x86_64.o", PK_CORPUS "/elf/x86_64.so",
                           PK_CORPUS "/elf/objects.a"};
    uint64_t seed = 1;
    for (size_t i = 0; i < PK_COUNT_OF(paths); i++) {
        struct pk_span bytes = load(paths[i]);
        assert_false(is_refused(bytes));
        for (size_t size = bytes.size - 400; size < bytes.size; size++)
            assert_true(is_refused((struct pk_span){bytes.data, size}));
        char *changed = malloc(bytes.size);
        require(changed, "memory");
        for (int round = 0; round < 2000; round++) {
            memcpy(changed, bytes.data, bytes.size);
            for (int change = 0; change < 4; change++)
                changed[next_random(&seed) % bytes.size] = (char)next_random(&seed);
            is_refused((struct pk_span){changed, bytes.size});
        }
        free(changed);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(relocations_of_each_class_and_byte_order),
        cmocka_unit_test(compressed_sections_and_build_id),
        cmocka_unit_test(archive_members),
        cmocka_unit_test(damaged_files_are_survived_and_cut_ones_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
