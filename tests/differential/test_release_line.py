"""Real compilers on both sides of LLVM 18, and real llvm-cov on coverage output."""
import re

import pytest

from harness import llvm_profdata, profdata, profkit, run, tool, write
from programs import FRONT_END, IR, clang, compile_with, train

# It has no static function, so no name tells the release.
COLLATZ = """
__attribute__((noinline)) int collatz(int n) {
    int count = 0;
    while (n > 1 && count < 500) {
        if (n % 2 == 0) n /= 2; else if (n < 100000) n = 3 * n + 1; else break;
        count++;
    }
    return count > 100 ? 100 : count;
}
int main(void) { int s = 0; for (int i = 1; i < 1000; i++) s += collatz(i); return !s; }
"""


def profile_of(release):
    name = f"r{release}"
    profkit("merge", *train(release, write("w.c", COLLATZ), IR, name, runs=[1]), "-o", f"{name}.pd")
    return f"{name}.pd"


def weights(release, profile):
    return re.findall(r'"branch_weights".*', compile_with(release, "w.c", profile).out)


@pytest.mark.parametrize("trainer, user", [(16, 22), (22, 16), (17, 18), (18, 17), (16, 23),
                                           (23, 16)])
def test_what_is_refused_would_have_been_misread(trainer, user):
    theirs, own = profile_of(trainer), profile_of(user)
    profkit("merge", theirs, own, "-o", "out", status=1)
    profkit("convert", theirs, "--llvm", user, "-o", "out", status=1)
    profkit("convert", theirs, "--llvm", user, "--lossy", "-o", "out")
    assert weights(user, "out") not in ([], weights(user, own))
    profkit("merge", "out", own, "-o", "sum", status=1)


@pytest.mark.parametrize("trainer, user", [(16, 17), (18, 19), (19, 22), (22, 19), (22, 23),
                                           (23, 22)])
def test_what_is_allowed_gives_the_same_weights(trainer, user):
    theirs, own = profile_of(trainer), profile_of(user)
    profkit("merge", theirs, own, "-o", "sum")
    profkit("convert", theirs, "--llvm", user, "-o", "out")
    assert weights(user, "out") == weights(user, own) != []


@pytest.mark.parametrize("release", [19, 22, 23])
def test_llvm_cov_reads_a_run_whose_only_long_hash_starts_with_four_zero_bits(release):
    write("g.c", "int f(int c){int s=0;" + "".join(f"if(c=={i})s+={i};" for i in range(54))
          + "return s>99;}\nint main(){return f(1);}\n")
    clang(release, *FRONT_END, "g.c", "-o", "g")
    run("./g", env={"LLVM_PROFILE_FILE": "g.profraw"})

    def report(merger, **options):
        merger("merge", "--sparse", "g.profraw", "-o", "out", **options)
        return run(tool(f"llvm-cov-{release}"), "report", "g", "-instr-profile=out").out

    assert report(profkit) == report(profdata) == report(llvm_profdata, release=release)
