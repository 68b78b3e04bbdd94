"""Builds with a graph file and a profile, and what it takes to compare profiles."""
import json
import re
from pathlib import Path

from edited_programs import FILES
from findings import validate
from harness import llvm_profdata, profkit, run, tool, write

PRINT_IR = "-print-after=pgo-instr-gen,ctx-instr-gen"


def database(folder, *commands):
    """Each command is a list whose last word is the source file."""
    return write(f"{folder}/compile_commands.json", json.dumps(
        [{"directory": str(Path(folder).resolve()), "file": words[-1], "arguments": words}
         for words in commands]))


class Build:
    """One source file in a folder of its own, described and trained."""

    def __init__(self, folder, text, language="c", release=22, flags=()):
        self.folder, self.file = Path(folder).resolve(), FILES[language]
        self.graph, self.profile = self.folder / "app.graph", self.folder / "app.profdata"
        self.is_rust = language == "rust"
        write(self.folder / self.file, text)
        if self.is_rust:
            self.compiler = [tool("rustc", optional=True), "-O", *flags]
            self.compile("-Cprofile-generate", f"-Cllvm-args={PRINT_IR}",
                         "-Cllvm-args=-ir-dump-directory=dumps", "-o", "app")
            profkit("graph", self.folder / "dumps", "-o", self.graph)
        else:
            self.compiler = [tool(f"clang{'++' if language == 'c++' else ''}-{release}"), "-O2",
                             *flags]
            profkit("graph", "-p", database(folder, [*self.compiler, "-c", self.file]), "-o",
                    self.graph)
            self.compile("-fprofile-generate", "-o", "app")
        run("./app", cwd=self.folder, env={"LLVM_PROFILE_FILE": "app.profraw"})
        profkit("merge", self.folder / "app.profraw", "-o", self.profile)

    def compile(self, *flags):
        return run(*self.compiler, *flags, self.file, cwd=self.folder)

    def warnings_with(self, profile):
        profile = Path(profile).resolve()
        flags = ([f"-Cprofile-use={profile}", "--emit=llvm-ir"] if self.is_rust else
                 [f"-fprofile-use={profile}", "-S", "-emit-llvm"])
        return self.compile(*flags, "-o", "used.ll").err


def rebase(old, new, *options, output="carried.profdata"):
    """Gives the report."""
    return json.loads(profkit("rebase", old.profile, "--from", old.graph, "--onto", new.graph, "-o",
                              output, "--format", "json", *options).out)


def flow_findings(profile, graph):
    return [rule for rule in validate(profile, "--graph", graph).rules("note") if "flow" in rule]


def overlap(first, second):
    """llvm-profdata's, in percent."""
    listing = llvm_profdata("overlap", first, second).out
    return float(re.search(r"Edge profile overlap: ([\d.]+)", listing)[1])


def records(profile):
    """The text of each record, value sites included, by name."""
    text = profkit("convert", profile, "--to", "text").out
    text = re.sub(r"\A([#:].*\n)*", "", text)
    return {record.split("\n")[0]: record for record in text.split("\n\n") if record.strip()}
