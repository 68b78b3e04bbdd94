"""Carried profiles, against fresh ones and against what the compilers say to them."""
import os
import re
from pathlib import Path

import pytest

import block_programs
from block_tools import rows, to_csv
from edited_programs import edited, program, source
from findings import contrast, validate
from graph_builds import Build, flow_findings, overlap, rebase, records
from harness import BUILD, llvm_profdata, profkit, run, tool, write
from instr_files import counts
from manual import code_blocks

LANGUAGES = ["c", "c++", "rust"]
NOTE = "volatile int sink; __attribute__((noinline)) void note(int k) { sink = k; }\n"


@pytest.mark.parametrize("language", LANGUAGES)
def test_seeded_edits(language):
    functions = program(1, 40)
    old = Build("old", source(functions, language), language)
    new = Build("new", source(edited(functions, 2, 0.6), language), language)

    assert rebase(old, old)["exact"]["share"] == 1
    assert records("carried.profdata") == records(old.profile)

    report = rebase(old, new)
    assert "mismatch" in new.warnings_with(old.profile)
    assert new.warnings_with("carried.profdata") == ""
    assert overlap(old.profile, new.profile) < 80 and overlap("carried.profdata", new.profile) > 97
    assert flow_findings("carried.profdata", new.graph) == []
    assert 0.85 < report["matched_share"] < 1 and report["exact"]["functions"] >= 16
    rebase(old, new, output="again.profdata")
    assert Path("again.profdata").read_bytes() == Path("carried.profdata").read_bytes()


@pytest.mark.parametrize("release, level", [(14, "-O1"), (19, "-O0"), (22, "-O2")])
def test_another_spanning_tree_is_carried_exactly(release, level):
    text = block_programs.program(release, 60, cxx=True)
    plain = Build("plain", text, "c++", release, [level])
    first = Build("first", text, "c++", release, [level, "-mllvm", "-pgo-instrument-entry"])
    assert records(plain.profile) != records(first.profile)
    for old, new in (plain, first), (first, plain):
        assert rebase(old, new)["exact"]["share"] == 1
        assert records("carried.profdata") == records(new.profile)


def test_timestamps_loop_entries_and_vtable_sites():
    flags = [word for name in ("pgo-temporal-instrumentation", "enable-vtable-value-profiling")
             for word in ("-mllvm", f"-{name}")]
    text = source(program(7, 12), "c++")
    old = Build("old", text, "c++", flags=flags)
    new = Build("new", text, "c++", flags=[*flags, "-mllvm", "-pgo-instrument-loop-entries"])
    assert rebase(old, new)["exact"]["share"] == 1
    assert "IPVK_VTableTarget" in "".join(records("carried.profdata").values())
    assert records("carried.profdata") == records(new.profile)


@pytest.mark.parametrize("before, after", [(16, 22), (22, 14), (17, 18), (16, 23), (23, 14)])
def test_another_compiler(before, after):
    text = source(program(before, 30), "c")
    old, new = Build("old", text, release=before), Build("new", text, release=after)
    assert rebase(old, new)["matched_share"] > 0.99
    assert new.warnings_with("carried.profdata") == ""
    assert overlap("carried.profdata", new.profile) >= 99.5
    assert "app.c;usual" in counts("carried.profdata") or after < 18
    profkit("merge", "carried.profdata", new.profile, "-o", "sum.profdata")
    refusal = profkit("rebase", old.profile, "--from", new.graph, "--onto", new.graph, "-o", "x",
                      status=1)
    assert "LLVM 17 or older" in refusal.err and not Path("x").exists()


@pytest.mark.parametrize("release", [14, 22, 23])
def test_a_graph_file_solves_as_clangs_own_dump_does(release):
    build = Build(".", block_programs.program(3, 60, cxx=True), "c++", release, ["-g"])
    profkit("convert", build.profile, "--probe", "--llvm", release, "-o", "probe.profdata")
    write("dump.txt", build.compile("-fprofile-use=probe.profdata", "-mllvm",
                                    "-pgo-view-raw-counts=text", "-S", "-emit-llvm").stderr)
    solved = rows(to_csv(build.profile, "--graph", build.graph))
    assert len(solved) > 60 and solved == rows(to_csv(build.profile, "--graph", "dump.txt"))


def pair_of(text, *replacements, flags=()):
    changed = text
    for before, after in replacements:
        assert before in changed
        changed = changed.replace(before, after)
    return Build("old", text, flags=flags), Build("new", changed, flags=flags)


def test_a_branch_and_a_select_that_were_turned_round_under_one_hash():
    old, new = pair_of(NOTE + """
        __attribute__((noinline)) int pick(int x, int y) {
            if (x > 9) note(1); else sink = y * 3;
            return y < 30 ? x : 4;
        }
        int main(void) { for (int i = 0; i < 100; i++) sink = pick(i, i); }""",
                       ("(x > 9) note(1); else sink = y * 3;",
                        "(x < 10) sink = y * 3; else note(1);"),
                       ("y < 30 ? x : 4", "y > 29 ? 4 : x"))
    assert new.warnings_with(old.profile) == ""
    assert counts(old.profile)["pick"] != counts(new.profile)["pick"]
    trained = [old.profile, "--graph", old.graph, "--against"]
    report = contrast("counters-moved", "error", [*trained, new.graph], [*trained, old.graph])
    assert report.functions("counters-moved") == ["pick"]
    assert rebase(old, new)["exact"]["share"] == 1
    assert records("carried.profdata") == records(new.profile)


def test_a_graph_file_stands_for_the_objects_of_a_build():
    functions = program(8, 12)
    old = Build("old", source(functions, "c"))
    new = Build("new", source(edited(functions, 9, 0.5), "c"))
    new.compile("-fprofile-generate", "-c")
    by_graph, by_object = (validate(old.profile, "--against", build)
                           for build in (new.graph, new.folder / "app.o"))
    assert 0 < by_graph.applying == by_object.applying < 100
    assert by_graph.findings("stale-functions") == by_object.findings("stale-functions") != []
    same = validate(old.profile, "--against", old.graph)
    assert same.applying == 100 and "counters-moved" not in same.rules("note")


def test_counters_that_moved_show_without_the_old_graphs():
    """Clang 16's counters, in a file that claims to be from a newer release."""
    text = block_programs.program(10, 80).replace("static ", "")
    old, new = Build("old", text, release=16), Build("new", text)
    assert "edge-order-mismatch" in validate(old.profile, "--against", new.graph).rules()
    refusal = profkit("validate", old.profile, "--against", new.graph, status=1)
    assert "profkit rebase" in refusal.out
    write("relabelled", ":ir\n" + "\n\n".join(records(old.profile).values()) + "\n")
    moved = validate("relabelled", "--against", new.graph).functions("counters-moved")
    assert moved and all(counts(old.profile)[name] != counts(new.profile)[name] for name in moved)


def test_call_targets_and_sizes_follow_renames_and_edits():
    old, new = pair_of(NOTE + """
        static int usual(int x) { for (int i = 0; i < x % 3; i++) note(i * 77); return x * 31; }
        static int rare(int x) { return x - 1; }
        int (*hooks[])(int) = {usual, rare};
        char to[9], from[9];
        int main(void) {
            for (int i = 0; i < 1000; i++) {
                sink = hooks[i % 10 == 0](i);
                __builtin_memcpy(to, from, i % 4 + 1);
            }
        }""", ("usual", "common"),
                       ("sink = hooks", "if (sink < -5) __builtin_abort(); sink = hooks"))
    rebase(old, new)
    assert "app.c;common:900" in records("carried.profdata")["main"]
    assert records("carried.profdata") == records(new.profile)


def test_new_functions_get_the_counts_of_their_calls_and_are_listed():
    old, new = pair_of(NOTE + """__attribute__((noinline)) void unused(void) { sink = 4; }
        __attribute__((noinline)) void gone(void) { sink--; }
        int main(void) { for (int i = 0; i < 500; i++) note(i); gone(); }""",
                       ("int main", "__attribute__((noinline)) void inner(void) { sink *= 3; }\n"
                        "__attribute__((noinline)) void outer(void) { inner(); inner(); }\n"
                        "void uncalled(void) { sink = 9; }\nint main"),
                       ("note(i); gone();", "{ note(i); outer(); unused(); }"),
                       ("__attribute__((noinline)) void gone(void) { sink--; }", ""), flags=["-g"])
    report = rebase(old, new)
    carried = counts("carried.profdata")
    assert [carried.get(name) for name in ("outer", "inner", "unused", "uncalled", "gone")] == [
        [500], [1000], [500], None, None]
    assert report["retrain"][0] | {"share": 0} == {
        "name": "inner", "old_name": None, "outcome": "guessed", "file": "app.c", "line": 4,
        "share": 0, "matched": 0, "guessed": 1000, "dropped": 0}
    assert (report["retrain"][-1]["name"], report["dropped"]["weight"]) == ("gone", 1)


def test_endless_loops_computed_gotos_and_longjmp_survive():
    text = NOTE + """#include <setjmp.h>
        jmp_buf back;
        __attribute__((noinline)) void serve(int n) {
            void leave(int);
            for (;;) { if (n-- % 3) note(5); if (n < 0) note(6); sink = n; leave(n); }
        }
        __attribute__((noinline)) void leave(int n) { if (!n) longjmp(back, 1); }
        __attribute__((noinline)) void interpret(const char *code) {
            static void *ops[] = {&&end, &&one, &&two};
            goto *ops[*code++];
            one: note(11); goto *ops[*code++];
            two: note(22); if (sink & 2) goto one; goto *ops[*code++];
            end: note(33);
        }
        int main(void) {
            for (volatile int i = 0; i < 50; i++) {
                if (!setjmp(back)) serve(30);
                interpret("\\1\\2\\1");
            }
        }"""
    old, new = pair_of(text, ("note(5);", "{ note(5); if (sink > 99) __builtin_abort(); }"),
                       ("note(11);", "note(11); if (sink > 99) __builtin_abort();"),
                       flags=["-mllvm", "-do-counter-promotion=false"])
    rebase(old, old)
    assert records("carried.profdata") == records(old.profile)
    rebase(old, new)
    assert new.warnings_with("carried.profdata") == ""
    assert overlap("carried.profdata", new.profile) > 98


def test_coroutines():
    text = NOTE + """#include <coroutine>
        struct Task { struct promise_type {
            using Handle = std::coroutine_handle<promise_type>;
            Task get_return_object() { return {Handle::from_promise(*this)}; }
            std::suspend_always initial_suspend() { return {}; }
            std::suspend_always final_suspend() noexcept { return {}; }
            void return_void() {} void unhandled_exception() {}
        }; std::coroutine_handle<promise_type> handle; };
        __attribute__((noinline)) Task count(int n) {
            for (int i = 0; i < n; i++) { if (i % 4) note(7); co_await std::suspend_always{}; }
        }
        int main() {
            for (int i = 0; i < 20; i++) {
                Task task = count(i);
                while (!task.handle.done()) task.handle.resume();
                task.handle.destroy();
            }
        }"""
    old = Build("old", text, "c++", flags=["-std=c++20"])
    new = Build("new", text, "c++", flags=["-std=c++20", "-mllvm", "-pgo-instrument-entry"])
    rebase(old, new)
    assert records("carried.profdata") == records(new.profile)


def test_context_sensitive_records_stay_only_if_nothing_changed():
    old, new = pair_of(source(program(4, 8), "c"), ("sink = k;", "if (k) sink = k;"))
    old.compile(f"-fprofile-use={old.profile}", "-fcs-profile-generate", "-o", "cs")
    run(old.folder / "cs", env={"LLVM_PROFILE_FILE": "cs.profraw"})
    llvm_profdata("merge", old.profile, "cs.profraw", "-o", "both.profdata")
    old.profile = "both.profdata"
    assert rebase(old, old, output="same.proftext")["context_sensitive_dropped"] == 0
    assert Path("same.proftext").read_text() == profkit("convert", old.profile, "--to", "text").out
    result = profkit("rebase", old.profile, "--from", old.graph, "--onto", new.graph, "-o",
                     "new.proftext")
    assert re.search(r"warning: .* \d+ context-sensitive records were dropped", result.err)
    assert ":csir" not in Path("new.proftext").read_text()


def test_the_cargo_recipe_across_a_version_bump():
    tool("cargo", optional=True)
    recipe = next(block for block in code_blocks("rebase.md", "sh") if "cargo" in block)
    env = {"PATH": f"{BUILD}:{os.environ['PATH']}", "CARGO_NET_OFFLINE": "true"}
    functions = program(5, 20)
    for name, version, text in ("old", 1, functions), ("new", 2, edited(functions, 6, 0.3)):
        write(f"{name}/Cargo.toml",
              f'[package]\nname = "app"\nversion = "0.{version}.0"\nedition = "2021"\n')
        write(f"{name}/src/main.rs", source(text, "rust"))
        run("bash", "-e", "-c", recipe, cwd=name, env=env)
        run(next(Path(name).glob("target/*/*/release/app")),
            env={"LLVM_PROFILE_FILE": f"{name}.profraw"})
        profkit("merge", f"{name}.profraw", "-o", f"{name}.profdata")
    profkit("rebase", "old.profdata", "--from", "old/app.graph", "--onto", "new/app.graph", "-o",
            "carried.profdata", "--min-matched", "90")
    assert overlap("old.profdata", "new.profdata") < 10
    assert overlap("carried.profdata", "new.profdata") > 97
    host = next(Path("new").glob("target/*/*/release/app")).parts[-3]
    used = run("cargo", "build", "--release", "--target", host, cwd="new", env={
        **env, "RUSTFLAGS": f"-Cprofile-use={Path('carried.profdata').resolve()} "
                            "-Cllvm-args=-pgo-warn-missing-function"})
    assert "warning" not in used.err


def test_a_call_that_became_virtual_keeps_its_target():
    text = NOTE + """struct Out { __attribute__((noinline)) void put(int k) { note(k + 1); } } out;
        Out *volatile pointer = &out;
        int main() { for (int i = 0; i < 300; i++) pointer->put(i); }"""
    old = Build("old", text, "c++")
    new = Build("new", text.replace("void put", "virtual void put"), "c++")
    rebase(old, new)
    assert "_ZN3Out3putEi:300" in records("carried.profdata")["main"]


def test_a_large_function_that_was_rewritten_gets_no_record():
    def text(body):
        return NOTE + f"""__attribute__((noinline)) static void f(int x) {{ {body} }}
            int main(void) {{ for (int i = 0; i < 200; i++) f(i * 77777); }}"""

    old = Build("old", text("for (int i = 0; i < x % 90; i++) if (sink > 4) note(i);"))
    new = Build("new", text("".join(f"if (x & {1 << n}) sink ^= {n};" for n in range(30))))
    report = rebase(old, new)
    assert "app.c;f" not in counts("carried.profdata")
    assert (report["retrain"][0]["name"], report["retrain"][0]["outcome"]) == ("app.c;f", "dropped")
