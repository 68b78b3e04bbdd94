"""Seeded projects in C, C++ and Rust, and the edits that people make to them after a training."""
import copy
import random
from dataclasses import dataclass

from block_programs import CXX_PRELUDE, statement
from harness import write

MODULES = ("one", "two")
FUNCTIONS = 14


@dataclass
class Function:
    name: str
    module: str
    body: str
    weight: int
    is_static: bool = False
    may_inline: bool = False
    fuel_type: str = "int"


def rust_statement(rng, depth=2):
    test = f"(x >> {rng.randrange(6)}) % {rng.randrange(2, 7)} == {rng.randrange(2)}"
    if not depth:
        return f"x = b(x).wrapping_mul({rng.randrange(3, 99, 2)});"
    first, second = rust_statement(rng, depth - 1), rust_statement(rng, depth - 1)
    return rng.choice([f"if {test} {{ {first} }} else {{ {second} }}",
                       f"for _ in 0..x % 4 {{ {first} if {test} {{ break; }} }}",
                       f"match x % 5 {{ 0 => {{ {first} }} 3 => {{ {second} }} _ => {{}} }}",
                       f"x = twice(x as u{rng.choice([8, 16])}) as u32; {first}"])


class Project:
    def __init__(self, language, seed):
        self.language, self.rng = language, random.Random(seed)
        self.directory = "src"
        self.functions = [self.new_function(f"f{number}") for number in range(FUNCTIONS)]

    def new_body(self):
        if self.language == "rust":
            return rust_statement(self.rng)
        return statement(self.rng, ["leaf"], 2, self.language == "c++")

    def new_function(self, name):
        rng = self.rng
        return Function(name, rng.choice(MODULES), self.new_body(), rng.choice([0, 1, 3, 9, 40]),
                        is_static=rng.random() < 0.4, may_inline=rng.random() < 0.2)

    def edited(self, seed, edits):
        """A copy with these edits, each in a function that the seed chooses."""
        other = copy.deepcopy(self)
        other.rng = random.Random(seed)
        for edit in edits:
            function = other.rng.choice([f for f in other.functions if f.weight])
            if edit == "body":
                function.body = other.new_body()
            elif edit == "rename":
                function.name += "_renamed"
            elif edit == "remove":
                other.functions.remove(function)
            elif edit == "add":
                other.functions.append(other.new_function(f"added{len(other.functions)}_{seed}"))
            elif edit == "linkage":
                function.is_static = not function.is_static
            elif edit == "signature":
                function.fuel_type = "short"
            elif edit == "move":
                function.module = MODULES[function.module == MODULES[0]]
            else:
                assert edit == "directory"
                other.directory = other.rng.choice(["./src", "lib/src", "src/../src"])
        return other

    def write(self):
        """Writes the sources, and gives the paths that the compiler is told."""
        if self.language == "rust":
            return [str(write("app.rs", self.rust_source()))]
        extension = "c" if self.language == "c" else "cpp"
        paths = [f"{self.directory}/{module}.{extension}" for module in MODULES]
        for module, path in zip(MODULES, paths):
            write(path, self.c_source(module))
        return paths

    def c_source(self, module):
        """Each file has a static `leaf`, and a small entry that ThinLTO imports into `main`."""
        cxx, is_first = self.language == "c++", module == MODULES[0]
        own = [function for function in self.functions if function.module == module]
        lines = [f"{'' if is_first else 'extern '}volatile unsigned sink;",
                 "template <class T> __attribute__((noinline)) T shared(T x) {"
                 " return x % 3 ? x + sink : x; }" if cxx else "",
                 f"namespace {module} {{ {CXX_PRELUDE} }} using namespace {module};" if cxx else "",
                 "__attribute__((noinline)) static unsigned leaf(unsigned x, int fuel) {",
                 "if (x & 4) sink++;" if is_first else "for (; x % 5 > 2; x /= 2) sink++;",
                 f"return {'shared' if cxx else ''}(x) + fuel; }}",
                 "static unsigned (*volatile pointer)(unsigned, int) = leaf;"]
        for f in own:
            lines.append(f"{'' if f.may_inline else '__attribute__((noinline)) '}"
                         f"{'static ' * f.is_static}unsigned {f.name}(unsigned x, {f.fuel_type} "
                         f"fuel) {{\n{f.body}\nreturn x; }}")
        lines += [f"__attribute__((noinline)) static void run_{module}(unsigned x) {{",
                  *(f"if (x % 41 < {f.weight} || !pointer) sink += {f.name}(x, 1);" for f in own),
                  "sink += pointer(x, 0); }",
                  f"void enter_{module}(unsigned x) {{ run_{module}(x); }}"]
        if is_first:
            lines += ["void enter_two(unsigned);",
                      "int main(void) { for (unsigned i = 0; i < 4000; i++) {",
                      "enter_one(i * 2654435761u); enter_two(i * 40503u); } return 0; }"]
        return "\n".join(lines) + "\n"

    def rust_source(self):
        lines = ["#![allow(unused)]", "use std::hint::black_box as b;",
                 "#[inline(never)] fn twice<T: std::ops::BitXor<Output = T> + Ord + Copy>(x: T)"
                 " -> T { if b(x) < x { x ^ b(x) } else { x } }"]
        for module in MODULES:
            lines += [f"mod {module} {{ use super::*;",
                      *(f"{'' if f.may_inline else '#[inline(never)] '}pub fn {f.name}(mut x: u32)"
                        f" -> u32 {{ {f.body} x }}" for f in self.functions if f.module == module),
                      "}"]
        lines += ["pub fn main() { for i in 0..b(4000u32) { let x = i.wrapping_mul(40503);",
                  *(f"if x % 41 < b({f.weight}) {{ b({f.module}::{f.name}(x)); }}"
                    for f in self.functions), "} }"]
        return "\n".join(lines) + "\n"
