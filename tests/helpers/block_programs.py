"""Seeded C and C++ programs with many functions and varied control flow. They need no headers, and
each run does the same, with or without optimization."""
import random


def statement(rng, callees, depth, cxx):
    def inner():
        return statement(rng, callees, depth - 1, cxx)

    def test():
        return f"(x >> {rng.randrange(6)}) % {rng.randrange(2, 7)} == {rng.randrange(2)}"

    if depth == 0:
        if callees and rng.random() < 0.5:
            return f"if (fuel) x += {rng.choice(callees)}(x, fuel - 1);"
        return rng.choice([f"x = x * {rng.randrange(3, 99, 2)} + sink++;",
                           f"x += {test()} ? 3 : 8;", f"if ({test()}) return x + sink;"])
    shapes = [
        lambda: f"if ({test()}) {{ {inner()} }} else {{ {inner()} }}",
        lambda: f"if ({test()} && {test()}) {{ {inner()} }}",
        lambda: f"for (unsigned i = x % 4; i; i--) {{ {inner()} if ({test()}) break; }}",
        lambda: (f"{{ unsigned n = x % 3; "
                 f"do {{ if ({test()}) continue; {inner()} }} while (n--); }}"),
        lambda: (f"switch (x % 7) {{ case 0: case 1: {{ {inner()} }} case 3: sink++; break; "
                 f"case 4: case 5: break; default: {{ {inner()} }} }}"),
    ]
    if cxx:
        shapes += [
            lambda: f"try {{ Guard guard; risky(x); {inner()} }} catch (int) {{ sink += 2; }}",
            lambda: f"{{ x = Mixer<{rng.randrange(40)}>().mix(x); {inner()} }}",
            lambda: f"{{ x += shapes[x % 2]->area(x); {inner()} }}",
        ]
    return rng.choice(shapes)()


CXX_PRELUDE = """
struct Guard { ~Guard() { sink++; } };
__attribute__((noinline)) void risky(unsigned x) { if (x % 16 == 0) throw 1; }
template <unsigned N> struct Mixer {
    __attribute__((noinline)) unsigned mix(unsigned x) {
        for (unsigned i = 0; i < N % 5; i++) if (x & (1 << i)) x += sink++;
        return x;
    }
};
struct Shape { virtual unsigned area(unsigned x) { return x & 1 ? sink++ : 2; } };
struct Square : Shape { unsigned area(unsigned x) override { return x & 2 ? sink-- : x; } };
Shape shape;
Square square;
Shape *shapes[] = {&shape, &square};
"""


def program(seed, count, cxx=False):
    """Every tenth function is never called, and every fourth is static."""
    rng = random.Random(seed)
    lines = ["volatile unsigned sink;", CXX_PRELUDE if cxx else ""]
    called = []
    for number in range(count):
        body = statement(rng, called[-20:], 2, cxx)
        lines.append(f"__attribute__((noinline)) {'static ' if number % 4 == 1 else ''}unsigned "
                     f"f{number}(unsigned x, int fuel) {{\n{body}\nreturn x;\n}}")
        if number % 10:
            called.append(f"f{number}")
    lines.append(f"unsigned (*const table[])(unsigned, int) = {{{', '.join(called)}}};")
    lines.append(f"int main(void) {{\nfor (unsigned i = 0; i < {len(called) * 20}; i++)\n"
                 f"sink += table[i % {len(called)}](i * 2654435761u, 2);\nreturn 0;\n}}")
    return "\n".join(lines) + "\n"
