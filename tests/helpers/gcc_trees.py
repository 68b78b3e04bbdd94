"""Small programs trained with a real gcc, and .gcda files taken apart without profkit."""
import re
import struct
from pathlib import Path

from harness import CORPUS, run, tool, write

GCOV = CORPUS / "gcov"
RELEASES = range(8, 17)
DEBIAN_RELEASES = (11, 12)
ARCS, INTERVAL, POW2, TOPN, CALLS, AVERAGE, IOR, TIME = (
    0x01a10000 + (kind << 17) for kind in range(8))
FUNCTION, SUMMARY = 0x01000000, 0xa1000000

# Static functions of one shape, in two files and a header, that are called through pointers.
SOURCES = {
    "shared.h": """extern volatile unsigned sink;
static __attribute__((noinline, unused)) unsigned clamp(unsigned x) {
    if (x > 900) { sink++; return 900; }
    return x;
}
""",
    "main.c": """#include "shared.h"
volatile unsigned sink;
unsigned work(unsigned, unsigned);
void copy(unsigned);
int main(int argc, char **argv) {
    for (unsigned i = 0; i < 5000U * argc; i++) {
        sink += work(clamp(i), 7 * argc);
        copy(i % 8 ? 16 : i % 61 + argc);
    }
    return !argv;
}
""",
    "work.c": """#include "shared.h"
static unsigned often(unsigned x) { if (x & 8) sink += 3; return x + 1; }
static unsigned seldom(unsigned x) { if (x & 1) sink += 5; return x + 2; }
unsigned (*steps[])(unsigned) = {often, seldom};
unsigned work(unsigned x, unsigned every) {
    if (x % every == 3)
        sink ^= clamp(x + 1);
    return steps[x % 97 == 0](x);
}
""",
    "lib/copy.c": """static char from[128], to[128];
void copy(unsigned size) { __builtin_memcpy(to, from, size); from[1] = to[0]; }
void never(unsigned size) { if (size) from[size]++; }
"""}


def swap_steps(name, text):
    """An edit of SOURCES in which `often` and `seldom` change places."""
    lines = text.splitlines(keepends=True)
    return "".join([lines[0], lines[2], lines[1], *lines[3:]]) if name == "work.c" else text


def gcc(release, name="gcc"):
    return tool(f"{name}-{release}", optional=release not in DEBIAN_RELEASES)


def train_in(folder, *arguments, program="app"):
    """Builds a program in `folder` with one command, and runs it. It leaves `folder`/tree."""
    root = Path(folder).resolve()
    run(gcc(12), f"-fprofile-generate={root}/tree", *arguments, "-o", program, cwd=root,
        env={"PWD": str(root)})
    run(root / program)


class Build:
    """The program under `root`, with sources and objects spelled as given."""

    def __init__(self, release, root, sources="src", objects="obj", flags=(), edit=None):
        self.gcc, self.root, self.flags = gcc(release), Path(root).resolve(), list(flags)
        self.sources, self.objects = Path(sources), Path(objects)
        self.units = [name[:-2] for name in SOURCES if name.endswith(".c")]
        self.program = self.root / "app"
        for name, text in SOURCES.items():
            write(self.root / sources / name, edit(name, text) if edit else text)
        (self.root / objects / "lib").mkdir(parents=True, exist_ok=True)

    def run(self, *command, **options):
        env = {"PWD": str(self.root), "LC_ALL": "C", **options.pop("env", {})}
        return run(*command, cwd=self.root, env=env, **options)

    def compile(self, unit, *flags, suffix=".o", **options):
        return self.run(self.gcc, "-O2", "-fno-pie", *self.flags, *flags,
                        self.sources / f"{unit}.c", "-o", f"{self.objects / unit}{suffix}",
                        **options)

    def instrument(self, *flags, generate="-fprofile-generate"):
        for unit in self.units:
            self.compile(unit, "-c", generate, *flags)
        self.run(self.gcc, "-O2", "-no-pie", "-fprofile-generate", *self.flags,
                 *(f"{self.objects / unit}.o" for unit in self.units), "-o", "app")
        return self

    def train(self, *arguments, into=None):
        """With `into`, the tree goes there and starts at the object directory."""
        env = into and {"GCOV_PREFIX": str(Path(into).resolve()),
                        "GCOV_PREFIX_STRIP": str(len((self.root / self.objects).parts) - 1)}
        self.run(self.program, *arguments, env=env or {})
        return self

    def use(self, tree=None):
        """What gcc says, and the assembly that it makes."""
        flag = f"-fprofile-use={Path(tree).resolve()}" if tree else "-fprofile-use"
        said = "".join(self.compile(unit, "-S", "-Wall", flag, suffix=".s", status=None).err
                       for unit in self.units)
        paths = [self.root / f"{self.objects / unit}.s" for unit in self.units]
        return said, [path.read_text() if path.exists() else None for path in paths]


def functions_in(diagnostics, pattern):
    return set(re.findall(pattern.replace("NAME", r"'(\w+)'"), diagnostics))


def files_of(tree):
    return {str(path.relative_to(tree)): path.read_bytes()
            for path in sorted(Path(tree).rglob("*")) if path.is_file()}


class Gcda:
    """A little-endian file of GCC 12 or later, as a header and a list of [tag, counters]."""

    def __init__(self, path):
        data = Path(path).read_bytes()
        self.header, self.records, at = data[:16], [], 16
        while data[at:at + 4] != bytes(4):
            tag, size = struct.unpack_from("<Ii", data, at)
            form = "I" if tag in (FUNCTION, SUMMARY) else "q"
            count = abs(size) // struct.calcsize(form)
            self.records.append([tag, [0] * count if size < 0 else list(
                struct.unpack_from(f"<{count}{form}", data, at + 8))])
            at += 8 + max(size, 0)

    def first(self, tag):
        """The first record of this kind that has a number other than zero."""
        return next(values for own, values in self.records if own == tag and any(values))

    def without(self, *tags):
        self.records = [record for record in self.records if record[0] not in tags]
        return self

    def save(self, path, end=bytes(4), order="<"):
        words = list(struct.unpack("<4I", self.header))
        for tag, values in self.records:
            if tag not in (FUNCTION, SUMMARY):
                values = [half & 0xffffffff for value in values for half in (value, value >> 32)]
            words += [tag, 4 * len(values), *values]
        return write(path, struct.pack(f"{order}{len(words)}I", *words) + end)


def arcs_of(tree):
    """The arc counts of each function, by the name of its file and its ident."""
    arcs = {}
    for path in Path(tree).rglob("*.gcda"):
        records = Gcda(path).records
        arcs.update({(path.name, keys[0]): counts
                     for (tag, keys), (kind, counts) in zip(records, records[1:])
                     if (tag, kind) == (FUNCTION, ARCS)})
    return arcs
