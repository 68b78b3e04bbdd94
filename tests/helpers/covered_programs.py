"""Seeded C++ programs for coverage, and building and running them."""
import random
from pathlib import Path

HEADER = """
#define ODD(x) ((x) & 1)
#define BETWEEN(x, a, b) ((x) >= (a) && (x) < (b))
#define SMALL(x) BETWEEN(x, 0, 9)
#define ALIAS SMALL
#define NOTHING
#define BUMP(x) do { if (ODD(x)) s++; \\
    else s--; } while (0)
#define LEAVE_IF(c) if (c) return s
#define EACH(i, n) for (int i = 0; i < (n); i++)
"""


class Author:
    """Writes statements with random nesting and layout, since regions follow both."""

    def __init__(self, seed):
        self.random = random.Random(seed)

    def gap(self):
        return self.random.choice([" ", " ", "\n", "\n", "\n", "\n\n", " // a\n", " /* a\nb */ "])

    def condition(self, depth=2):
        n = self.random.randrange(1, 12)
        if depth and self.random.random() < 0.3:
            operator = self.random.choice(["&&", "||"])
            return f"{self.condition(depth - 1)}{self.gap()}{operator} {self.condition(depth - 1)}"
        return self.random.choice([f"x > {n}", f"x % {n}", "ODD(x)", "SMALL(s)", "ALIAS(x)",
                                   "0", "1", f"BETWEEN(x, 2, {n})", "LOCAL(x)", "x > 1000"])

    def block(self, depth):
        count = self.random.randrange(4)
        return "{" + "".join(self.gap() + self.statement(depth - 1) for _ in range(count)) + \
            self.gap() + "}"

    def statement(self, depth):
        c, gap = self.condition(), self.gap
        simple = ["s += x;", "BUMP(x);", f"LEAVE_IF({c});", f"s += {c} ?{gap()}1 :{gap()}2;",
                  "NOTHING;", f"if ({c}){gap()}return s;", "\n#if 0\ns = 0;\n#endif\n"]
        if depth <= 0 or self.random.random() < 0.4:
            return self.random.choice(simple)
        form = self.random.choice([
            "if ({c}){g}{a}", "if ({c}) {a}{g}else {b}", "EACH(i, x % 3){g}{a}", "do {a} while(0);",
            "for (int i = 0; i < 3; i++) {{{g}if ({c}) continue;{g}{a} if (ODD(s)) break;}}",
            "switch (x % 4) {{{g}case 0: {a}{g}case 1:{g}case 2: {b} break;{g}default:{g}s++;}}",
            "[&]() -> int {{{a} return 0; }}();", "if constexpr (sizeof(x) > 4) {a} else {b}"])
        return form.format(c=c, g=gap(), a=self.block(depth), b=self.block(depth))

    def function(self, head, depth):
        return f"{head} {{ int s = 0;{self.gap()}{self.block(depth)}{self.gap()}return s; }}\n"


def write_suite(directory, seed, programs, functions, depth=3):
    """Programs that share a header of templates and inline functions, and each use a part of it.

    Each has about `functions` functions of its own. Gives the paths of their sources.
    """
    author = Author(seed)
    shared = max(functions // 4, 2)
    directory = Path(directory)
    directory.mkdir(parents=True, exist_ok=True)
    (directory / "suite.h").write_text(HEADER + "#define LOCAL(x) (x == 3)\n" + "".join(
        author.function(f"template <typename T> int generic{i}(T x)", depth) +
        author.function(f"inline int common{i}(int x)", depth) for i in range(shared)))
    sources = [directory / f"program{index}.cpp" for index in range(programs)]
    for index, source in enumerate(sources):
        own = [f"test{index}_{i}" for i in range(functions)]
        calls = [*own, *(f"{name}{i}{types}" for i in range(shared) for name, types in
                         [("common", ""), ("generic", "<int>"), ("generic", "<long>")]
                         if author.random.random() < 0.5)]
        source.write_text(
            '#include "suite.h"\n#undef LOCAL\n#define LOCAL(x) (x == 4 || x == 5)\n' +
            "".join(author.function(f"static int {name}(int x)", depth) for name in own) +
            "volatile int sink;\nint main() {\n" + "if (sink) return 1;\n" * index +
            "".join(f"EACH(i, {author.random.choice([0, 1, 20])}) sink = {call}(i);\n"
                    for call in calls) + "}\n")
    return sources
