"""Seeded programs in C, C++ and Rust, and seeded edits of them.

A program maps the name of each function to its statements, which are lists like ["if", test,
then, else]. Only "step", "call" and "indirect" change x, and no edit adds or removes those, so
the code that an edit leaves alone runs exactly as often as before.
"""
import copy
import random

FILES = {"c": "app.c", "c++": "app.cpp", "rust": "app.rs"}


def _test(rng):
    return f"(x >> {rng.randrange(3, 20)}) % {rng.randrange(2, 30)} == 1"


def _note(rng):
    return ["note", rng.randrange(1 << 20)]


def _statements(rng, callees, depth):
    def inner():
        return _statements(rng, callees, depth - 1)

    if not depth:
        last = [["step", rng.randrange(3, 1 << 16, 2)], ["indirect"], ["copy"], ["risky"],
                ["select", _test(rng)], *[["call", name] for name in callees[:1]]]
        return [_note(rng), rng.choice(last)]
    shapes = [lambda: ["if", _test(rng), inner(), inner()], lambda: ["if", _test(rng), inner(), []],
              lambda: ["loop", rng.randrange(2, 8), inner()],
              lambda: ["switch", [inner() for _ in range(3)]]]
    return [_note(rng), rng.choice(shapes)(), ["if", _test(rng), [_note(rng)], []]]


def program(seed, count, depth=2):
    rng = random.Random(seed)
    leaves = [f"f{number}" for number in range(count // 4)]
    return {f"f{number}": _statements(rng, rng.sample(leaves, 1) if number >= len(leaves) else [],
                                      depth) for number in range(count)}


def _lists(statements):
    yield statements
    for kind, *parts in statements:
        for inner in {"if": parts[1:], "loop": parts[1:], "switch": parts[0] if parts else []}.get(
                kind, []):
            yield from _lists(inner)


def _edit(rng, functions, name):
    body = functions[name]
    place = rng.choice([statements for statements in _lists(body) if statements])
    kind = rng.choice(["guard", "guard", "turn", "remove", "rename", "extract", "rewrite"])
    if kind == "guard":
        place.insert(rng.randrange(len(place) + 1), ["if", _test(rng), [_note(rng)], []])
    elif kind == "turn":
        body[-1][1:] = [f"!({body[-1][1]})", [_note(rng)], body[-1][2]]
    elif kind == "remove":
        body.pop()
    elif kind == "rewrite":
        place[0] = _note(rng)
    elif kind == "extract":
        functions[f"part_of_{name}"] = [body[1]]
        body[1] = ["call", f"part_of_{name}"]
    return f"renamed_{name}" if kind == "rename" else name


def edited(functions, seed, share):
    """A copy in which that share of the functions has one edit each."""
    rng, functions = random.Random(seed), copy.deepcopy(functions)
    chosen = rng.sample(list(functions), round(share * len(functions)))
    names = {name: _edit(rng, functions, name) for name in chosen}
    for body in functions.values():
        for statement in (statement for statements in _lists(body) for statement in statements):
            if statement[0] == "call":
                statement[1] = names.get(statement[1], statement[1])
    return {names.get(name, name): body for name, body in functions.items()}


C_WORDS = {
    "note": "note({0});", "step": "x = x * {0}u + 1;", "call": "x = {0}(x);", "risky": "",
    "indirect": "x = hooks[(x >> 9) % 8 == 0](x);", "select": "sink = {0} ? x : 5;",
    "copy": "__builtin_memcpy(to, from, (x >> 7) % 4 + 1);",
    "if": "if ({0}) {{ {1} }} else {{ {2} }}",
    "loop": "for (unsigned i = (x >> 5) % {0}; i; i--) {{ {1} }}",
    "switch": "switch ((x >> 11) % 5) {{ case 0: {0} break; case 1: case 3: {1} break; "
              "case 2: {2} }}",
    "declare": "static unsigned {0}(unsigned x);",
    "define": "__attribute__((noinline)) static unsigned {0}(unsigned x) {{\n{1}\nreturn x; }}",
    "start": """volatile unsigned sink; char to[8], from[8];
__attribute__((noinline)) void note(unsigned k) { sink = k; }
static unsigned usual(unsigned x) { return x * 5 + 3; }
static unsigned rare(unsigned x) { return x * 9 + 7; }
unsigned (*hooks[])(unsigned) = {usual, rare};""",
    "main": "unsigned (*table[])(unsigned) = {{{0}}};\nint main(void) {{\n"
            "for (unsigned i = 0; i < {1} * 200; i++) sink = table[i % {1}](i * 2654435761u); }}",
}
WORDS = {"c": C_WORDS, "c++": {
    **C_WORDS, "indirect": "x = hooks[(x >> 9) % 8 == 0]->apply(x);",
    "risky": "try {{ Guard guard; risky(x); }} catch (int) {{ note(1); }}",
    "start": """volatile unsigned sink; char to[8], from[8];
__attribute__((noinline)) void note(unsigned k) { sink = k; }
struct Guard { ~Guard() { note(2); } };
__attribute__((noinline)) void risky(unsigned x) { if ((x >> 6) % 32 == 0) throw 1; }
struct Hook { virtual unsigned apply(unsigned x) = 0; };
template <unsigned N> struct Times : Hook { unsigned apply(unsigned x) { return x * N + 3; } };
Times<5> usual; Times<9> rare; Hook *hooks[] = {&usual, &rare};""",
}, "rust": {
    "note": "note({0});", "step": "x = x.wrapping_mul({0}) | 1;", "call": "x = {0}(x);",
    "indirect": "x = black_box(HOOKS)[((x >> 9) % 8 == 0) as usize](x);",
    "select": "black_box(if {0} {{ x }} else {{ 5 }});",
    "copy": "black_box([0u8; 8][..(x as usize >> 7) % 4 + 1].to_vec());",
    "risky": "{{ let _guard = Guard; note(3); }}", "if": "if {0} {{ {1} }} else {{ {2} }}",
    "loop": "for _ in 0..(x >> 5) % {0} {{ {1} }}",
    "switch": "match (x >> 11) % 5 {{ 0 => {{ {0} }} 1 | 3 => {{ {1} }} 2 => {{ {2} }} _ => () }}",
    "declare": "", "define": "#[inline(never)] fn {0}(mut x: u32) -> u32 {{\n{1}\nx }}",
    "start": """#![allow(unused)]
use std::hint::black_box;
#[inline(never)] fn note(k: u32) { black_box(k); }
struct Guard;
impl Drop for Guard { fn drop(&mut self) { note(2); } }
fn times<const N: u32>(x: u32) -> u32 { x.wrapping_mul(N) | 1 }
const HOOKS: [fn(u32) -> u32; 2] = [times::<5>, times::<9>];""",
    "main": "fn main() {{ let table: &[fn(u32) -> u32] = black_box(&[{0}]);\n"
            "for i in 0..{1}u32 * 200 {{ "
            "table[i as usize % {1}](i.wrapping_mul(2654435761)); }} }}",
}}


def _render(statements, words):
    def text(kind, *parts):
        parts = parts[0] if kind == "switch" else parts
        return words[kind].format(
            *[_render(part, words) if isinstance(part, list) else part for part in parts])
    return "\n".join(text(*statement) for statement in statements)


def source(functions, language):
    words = WORDS[language]
    called = [name for name in functions if not name.startswith("part_of_")]
    return "\n".join([
        words["start"], *[words["declare"].format(name) for name in functions],
        *[words["define"].format(name, _render(body, words)) for name, body in functions.items()],
        words["main"].format(", ".join(called), len(called)), ""])
