"""Code and calls that moved between functions, against fresh profiles."""
import pytest

from graph_builds import Build, flow_findings, overlap, rebase, records
from instr_files import counts

START = """#define APART __attribute__((noinline))
    volatile int sink; char to[9], from[9];
    APART void note(int k) { sink = k; }
    APART void other(int k) { sink = -k; }
    void (*hooks[])(int) = {note, other};
"""
# Its conditions depend on arguments, so they hash otherwise in a function of its own.
WORK = """
    if (x % 16 == 0) note(901);
    for (int k = 0; k < y; k++) { if (sink > x) note(902); else sink += 3; }
    hooks[y == 0](x < 100 ? y : 77);
    __builtin_memcpy(to, from, y);
"""
JOINED = START + """int main(void) {
    for (int i = 0; i < 1000; i++) { int x = i * i % 997, y = i * 7 % 9; WORK }
}""".replace("WORK", WORK)
SPLIT = START + """APART void work(int x, int y) { WORK }
int main(void) { for (int i = 0; i < 1000; i++) work(i * i % 997, i * 7 % 9); }""".replace(
    "WORK", WORK)


def carry(before, after):
    old, new = Build("old", before), Build("new", after)
    report = rebase(old, new)
    assert new.warnings_with("carried.profdata") == ""
    assert flow_findings("carried.profdata", new.graph) == []
    return new, report


@pytest.mark.parametrize("before, after", [(JOINED, SPLIT), (SPLIT, JOINED)],
                         ids=["outlined", "inlined"])
def test_code_that_moved_keeps_its_counts_selects_and_values(before, after):
    new, report = carry(before, after)
    assert records("carried.profdata") == records(new.profile)
    assert report["matched_share"] > 0.9


def test_a_new_function_sums_the_copies_that_it_replaces():
    def program(first, second):
        return START + f"""APART void work(int x, int y) {{ {WORK} }}
            APART void first(int i) {{ int x = i * i % 997, y = i * 7 % 9; {first} }}
            APART void second(int i) {{ int x = i * i % 991, y = i * 5 % 7; {second} }}
            int main(void) {{ for (int i = 0; i < 900; i++) {{ first(i); second(i); }} }}"""

    old = program(WORK, WORK).replace(f"APART void work(int x, int y) {{ {WORK} }}", "")
    new, _ = carry(old, program("work(x, y);", "work(x, y);"))
    carried, fresh = counts("carried.profdata")["work"], counts(new.profile)["work"]
    assert carried == pytest.approx(fresh, rel=0.05)


def lookups(check, loop):
    return START + f"""APART void find(int x) {{ if (x % 4) note(5); else other(6); {check} }}
        int main(void) {{
            for (int i = 0; i < 1000; i++) find(i);
            for (int i = 0; i < 3000; i++) {{ sink *= 5; {loop} }}
        }}"""


@pytest.mark.parametrize("before, after", [("find(i);", ""), ("", "find(i);")],
                         ids=["fewer", "more"])
def test_a_changed_function_follows_its_calls(before, after):
    new, _ = carry(lookups("", before), lookups("if (x < 0) __builtin_abort();", after))
    assert counts("carried.profdata")["find"] == counts(new.profile)["find"]


def test_a_function_with_the_same_graph_keeps_its_counts_when_its_calls_change():
    carry(lookups("", "find(i);"), lookups("", ""))
    assert records("carried.profdata")["find"] == records("old/app.profdata")["find"]


def test_a_long_loop_does_not_follow_its_calls():
    """The same work in fewer calls, as when an interpreter stops calling itself."""
    def program(check, calls):
        return START + f"""APART void run(int n) {{ while (n--) note(n); {check} }}
            int main(void) {{ {calls} }}"""

    new, _ = carry(program("", "run(1000); run(1000); run(1000); run(1000);"),
                   program("if (sink < 0) __builtin_abort();", "run(4000);"))
    assert overlap("carried.profdata", new.profile) > 99


def test_a_small_renamed_function_that_is_only_called_through_a_pointer():
    def program(name, before, after):
        return START + before + f"""void {name}(int x) {{ if (x) note(x); }}
            void (*volatile hook)(int) = {name};""" + after

    main = "int main(void) { for (int i = 0; i < 100; i++) hook(i % 5); }"
    spacers = [f"void spacer{n}(void) {{ sink = {n}; }}\n" for n in range(2)]
    new, _ = carry(program("pick", *spacers[::-1]) + main,
                   program("choose", *spacers) + main)
    assert records("carried.profdata")["choose"] == records(new.profile)["choose"]


def test_a_doubtful_match_gives_its_odds_and_not_its_count():
    """The rewritten code is now behind a test that the old program made elsewhere."""
    def program(body):
        return START + f"""APART int is_known(int i) {{ return i % 8; }}
            APART void census(int i) {{ if (is_known(i)) note(40); }}
            APART void work(int i) {{
                for (int k = 0; k < 20; k++) note(k * 33);
                if (i % 5 == 0) other(i);
                {body}
            }}
            int main(void) {{ for (int i = 0; i < 800; i++) {{ census(i); work(i); }} }}"""

    new, _ = carry(program("if (i & 64) { sink = sink * 7 + 1; note(i / 9); }"),
                   program("if (i & 64) { if (!is_known(i)) { sink ^= 99; other(i / 9); } }"))
    assert counts("carried.profdata")["work"] == pytest.approx(counts(new.profile)["work"], abs=9)


def test_a_borrowed_share_of_zero_gives_way_to_matched_counts():
    def program(check, step):
        return START + f"""APART int is_small(int i) {{ return i < 5000; }}
            APART void never(int i) {{ if (is_small(i + 5000)) note(40); }}
            APART void work(int i) {{
                if (i % 3) {check} {{ {step} note(i / 9); return; }}
                from[i & 3] = 55;
            }}
            int main(void) {{ for (int i = 0; i < 90000; i++) {{ never(i); work(i % 900); }} }}"""

    new, _ = carry(program("", "sink = sink * 7 + 1;"),
                   program("if (is_small(i))", "to[i & 7] = from[3] ^ 99;"))
    assert counts("carried.profdata")["work"] == counts(new.profile)["work"]


def test_a_new_loop_that_borrows_the_odds_of_a_test_that_never_held():
    def program(added, call):
        return START + f"""APART void check(int i) {{ if (to[i & 7] == 77) note(40); }}
            {added}
            int main(void) {{ for (int i = 0; i < 200; i++) {{ check(i); {call} }} }}"""

    scan = "APART void scan(char *at) { while (*at != 77) sink = *at++; }"
    carry(program("", ""), program(scan, "from[2] = 77; scan(from);"))
    assert 200 <= max(counts("carried.profdata")["scan"]) <= 16 * 200


def test_a_large_function_that_lost_its_hottest_loop_keeps_its_record():
    def program(loop):
        tests = "".join(f"if (x & {1 << n}) note({n});" for n in range(24))
        return START + f"""APART void work(int x) {{ {loop} {tests} }}
            int main(void) {{ for (int i = 0; i < 200; i++) work(i * 77777); }}"""

    new, _ = carry(program("for (int i = 0; i < 500; i++) other(i);"), program(""))
    assert records("carried.profdata")["work"] == records(new.profile)["work"]
