#include "tests/unit/unit.h"

#include "model/names/demangle.h"
#include "support/io/sink.h"

static void assert_shown(const char *name, const char *expected) {
    struct pk_demangled buffer;
    struct pk_span shown = pk_demangle(pk_span_of(name), &buffer);
    if (!pk_span_is(shown, PK_HAVE_DEMANGLE ? expected : name))
        fail_msg("%s is shown as %.*s", name, PK_SPAN_ARGS(shown));
}

UNIT_TEST(cpp_and_rust_names_become_readable) {
    assert_shown("_ZN4tree4walkEPKci", "tree::walk(char const*, int)");
    assert_shown("_ZN4core3fmt5write17h0123456789abcdefE", "core::fmt::write");
    assert_shown("_ZN21_$LT$a..B$u20$as$GT$x3fmt17h0123456789abcdefE.llvm.7",
                 "<a::B as>x::fmt [.llvm.7]");
    assert_shown("_RNvCs1234_7mycrate4main", "mycrate::main");
}

UNIT_TEST(a_name_that_stands_for_nothing_stays_as_it_is) {
    assert_shown("_RC0", "_RC0");
    assert_shown("a.rs;_RC0.llvm.7", "a.rs;_RC0.llvm.7");
}

UNIT_TEST(brief_names_lack_their_parameters) {
    static const char *const pairs[][2] = {
        {"_ZNK4tree4walkEPKci", "tree::walk"},
        {"a.cpp;_ZN2ns3BoxC2Ei.llvm.7", "a.cpp;ns::Box::Box [.llvm.7]"},
        {"_ZN3BoxD1Ev", "Box::~Box"},
        {"_ZN3BoxIiE3getEv", "Box<int>::get"},
        {"_ZN12_GLOBAL__N_13runEv", "(anonymous namespace)::run"},
        {"_ZN4core3fmt5write17h0123456789abcdefE", "core::fmt::write"},
        {"_ZN4tree99999999999999999999999walkEv", "_ZN4tree99999999999999999999999walkEv"},
    };
    for (size_t i = 0; i < PK_COUNT_OF(pairs); i++) {
        struct pk_demangled buffer;
        struct pk_span shown = pk_demangle_briefly(pk_span_of(pairs[i][0]), &buffer);
        if (!pk_span_is(shown, pairs[i][PK_HAVE_DEMANGLE ? 1 : 0]))
            fail_msg("%s is shown as %.*s", pairs[i][0], PK_SPAN_ARGS(shown));
    }
}

UNIT_TEST(msvc_names_become_readable_without_libiberty) {
    static const char *const pairs[][2] = {
        {"?parse@Parser@@QEAAHXZ", "Parser::parse()"},
        {"??1?$Box@H@ns@@UEAA@XZ", "ns::Box<int>::~Box()"},
        {"??BA@?A0x1F@@QEBA_NXZ", "(anonymous namespace)::A::operator bool() const"},
        {"??UA@@QEHAAHH@Z", "A::operator|(int) &&"},
        {"?f@@YAHAEAY02HP6AHD@Z_J@Z", "f(int (&) [3], int (*)(char), long long)"},
        {"??$max@PEBD@std@@YAXPEBD0ZZ", "std::max<char const*>(char const*, char const*, ...)"},
        {"??R<lambda_0>@?0??g@@YAXXZ@QEBA?A?<auto>@@H@Z", "g()::<lambda_0>::operator()(int) const"},
        {"??__Etable@ns@@YAXXZ", "`initializer of ns::table'()"},
        {"a.cpp;?walk@@YAXH@Z.llvm.7", "a.cpp;walk(int) [.llvm.7]"},
        {"?odd@Parser@@QEAAX_z@Z", "Parser::odd"},
        {"?cut@Parser", "?cut@Parser"},
        {"??@0123456789abcdef@", "??@0123456789abcdef@"},
    };
    for (size_t i = 0; i < PK_COUNT_OF(pairs); i++) {
        struct pk_demangled buffer;
        struct pk_span shown = pk_demangle(pk_span_of(pairs[i][0]), &buffer);
        if (!pk_span_is(shown, pairs[i][1]))
            fail_msg("%s is shown as %.*s", pairs[i][0], PK_SPAN_ARGS(shown));
    }
}

UNIT_TEST(msvc_names_that_nest_too_deep_are_left_alone) {
    struct pk_sink name = {0};
    pk_put_text(&name, "?");
    for (int level = 0; level < 300; level++)
        pk_put_text(&name, "?$a@V");
    pk_put_char(&name, '\0');
    assert_shown(name.data, name.data);
    pk_sink_release(&name);
}

UNIT_TEST(prefix_and_suffix_stay) {
    assert_shown("src/a.cpp;_ZL4walki.__uniq.12.llvm.42",
                 "src/a.cpp;walk(int) [.__uniq.12.llvm.42]");
    assert_shown("C:\\a.cpp:_ZL4walki", "C:\\a.cpp:walk(int)");
}

UNIT_TEST(other_names_are_left_alone) {
    const char *names[] = {"", "main", "a.c;i", "-[View draw:]", "_Z", "_Zxyz", "_Rust.cold"};
    for (size_t i = 0; i < PK_COUNT_OF(names); i++)
        assert_shown(names[i], names[i]);
}

/* Each level is a template of the level below, twice. */
static void assert_doubling_name_is_left(const char *start) {
    enum { LEVELS = 60 };
    static const char digits[] = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ";
    struct pk_sink name = {0};
    pk_put_format(&name, "%s1aI", start);
    for (unsigned level = 1; level < LEVELS; level++)
        pk_put_text(&name, "S_I");
    pk_put_text(&name, "1b");
    for (unsigned level = 0; level < LEVELS; level++)
        pk_put_format(&name, "S%c%c_E", digits[level / 36], digits[level % 36]);
    pk_put_char(&name, '\0');
    assert_shown(name.data, name.data);
    pk_sink_release(&name);
}

UNIT_TEST(names_that_expand_without_bound_are_left_alone) {
    assert_doubling_name_is_left("_Z1f");
    assert_doubling_name_is_left("_Z1fDp");
    assert_shown("_RINvC1a1fFGzzzzzzzzz_EuE", "_RINvC1a1fFGzzzzzzzzz_EuE");
    assert_shown("_RNvC1a1fIC1bFGzzzzzzzzz_EuE", "_RNvC1a1fIC1bFGzzzzzzzzz_EuE");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cpp_and_rust_names_become_readable),
        cmocka_unit_test(a_name_that_stands_for_nothing_stays_as_it_is),
        cmocka_unit_test(brief_names_lack_their_parameters),
        cmocka_unit_test(msvc_names_become_readable_without_libiberty),
        cmocka_unit_test(msvc_names_that_nest_too_deep_are_left_alone),
        cmocka_unit_test(prefix_and_suffix_stay),
        cmocka_unit_test(other_names_are_left_alone),
        cmocka_unit_test(names_that_expand_without_bound_are_left_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
