"""Sample profiles: merging, converting, and each transform."""
import sys
from pathlib import Path

from compare import LLVM, PROFDATA, PROFKIT, SEED, Case, execute, same_bytes

sys.path.insert(0, str(Path(__file__).parents[1] / "helpers"))
from sample_maker import Maker, names  # noqa: E402

FUNCTIONS = 25000
RUNS = 8


def make(path, produce):
    if not path.exists():
        partial = path.with_suffix(".part")
        produce(partial)
        partial.rename(path)


class Workloads:
    def __init__(self, work):
        self.runs = [work / f"samples-run-{run}.afdo" for run in range(RUNS)]
        self.text = work / "samples-nested.txt"
        self.context_text = work / "samples-contexts.txt"
        self.contexts = work / "samples-contexts.afdo"
        self.remapping = work / "samples-remapping.txt"
        self.clones = work / "samples-clones.afdo"
        self.clone_remapping = work / "samples-clone-remapping.txt"
        self.pool = names(2 * FUNCTIONS)
        self.promoted = f"{self.pool[0]}:99 @ {self.pool[1]}"

    def make_run(self, run):
        """Runs of one program: the same functions, with other counts and other lines missed."""
        def produce(path):
            path.write_text(Maker(self.pool, SEED, run, gaps=0.1).nested(FUNCTIONS, 12, 4))
            execute([PROFKIT, "convert", path, "--to", "sample-ext", "-o", path])
        make(self.runs[run], produce)

    def make_runs(self):
        for run in range(RUNS):
            self.make_run(run)

    def make_text(self):
        make(self.text, lambda path: path.write_text(
            Maker(self.pool, SEED).nested(23000, 8, 4)))

    def make_contexts(self):
        def produce(path):
            """One subtree goes below a known context, for promoting."""
            text = Maker(self.pool[:8000], SEED).contexts(84000, 24)
            root = text[text.rindex("["):].split(":")[0]
            path.write_text(text.replace(f"{root}:", f"[{self.promoted}:"))
        make(self.context_text, produce)
        make(self.contexts, lambda path: execute(
            [PROFKIT, "convert", self.context_text, "--to", "sample-ext", "-o", path]))

    def make_first_run(self):
        self.make_run(0)
        make(self.remapping, lambda path: path.write_text(
            "".join(f"{old} {new}\n" for old, new in zip(self.pool[::4], self.pool[1::4]))))

    def make_clones(self):
        """A quarter of the functions become clones of others."""
        self.make_run(0)
        pairs = list(zip(self.pool[::4], self.pool[1::4]))

        def produce(path):
            remapping = path.with_suffix(".remap")
            remapping.write_text("".join(f"{old} {new}.llvm.7\n" for old, new in pairs))
            execute([PROFKIT, "convert", self.runs[0], "--remap", remapping, "-o", path])
        make(self.clones, produce)
        make(self.clone_remapping, lambda path: path.write_text(
            "".join(f"{new}.llvm.7 {new}\n" for _, new in pairs)))


def cases(work):
    files = Workloads(work)
    ours, theirs = work / "samples-ours.afdo", work / "samples-theirs.afdo"

    def same_content():
        """llvm-profdata lists function metadata in hash order, and compresses with zlib."""
        for path in (ours, theirs):
            execute([LLVM, "merge", "--sample", "--text", path, "-o", path.with_suffix(".txt")])
        same_bytes(ours.with_suffix(".txt"), theirs.with_suffix(".txt"))

    def case(name, target, prepare, *arguments, check=lambda: same_bytes(ours, theirs)):
        command = ["merge", "--sample", "--extbinary", *arguments, "-o"]
        return Case(name, [PROFDATA, *command, ours], [[LLVM, *command, theirs]], target, prepare,
                    check)

    def on_inlinees(name, *options, **check):
        return case(name, 4, files.make_first_run, files.runs[0], *options, **check)

    def on_contexts(name, *options, **check):
        return case(name, 4, files.make_contexts, files.contexts, *options, **check)

    yield case("samples: merge 8 extbinary files, 25,000 functions each", 20, files.make_runs,
               *files.runs)
    yield case("samples: 40 MB of text to extbinary", 14, files.make_text, files.text)
    yield case("samples: 80,000 contexts, text to extbinary", 25, files.make_contexts,
               files.context_text, check=same_content)
    yield on_inlinees("samples: flatten inlinees", "--convert-sample-profile-layout=flat")
    yield on_contexts("samples: flatten contexts", "--convert-sample-profile-layout=flat")
    yield on_contexts("samples: nest contexts", "--convert-sample-profile-layout=nest")
    cold = "--profile-summary-cold-count=300000"
    yield on_contexts("samples: merge cold contexts", "--sample-merge-cold-context", cold,
                      check=same_content)
    yield on_contexts("samples: trim cold contexts", "--sample-trim-cold-context", cold,
                      check=same_content)
    yield on_inlinees("samples: filter functions", "--function=Class[0-9]*[0-4]14")
    yield on_inlinees("samples: remap names", f"--remapping-file={files.remapping}")
    yield Case("samples: canonicalize names, against remapping each",
               [PROFKIT, "convert", files.clones, "--canonicalize", "-o", ours],
               [[LLVM, "merge", "--sample", "--extbinary", files.clones,
                 f"--remapping-file={files.clone_remapping}", "-o", theirs]],
               4, files.make_clones, lambda: same_bytes(ours, theirs))
    # llvm-profdata cannot promote, so this row has no peer.
    yield Case("samples: promote a context",
               [PROFKIT, "convert", files.contexts, "--promote", files.promoted, "-o", ours],
               prepare=files.make_contexts)
    yield on_inlinees("samples: meet a size limit", "--output-size-limit=8000000")
    yield on_inlinees("samples: MD5 names", "--use-md5")
    yield on_inlinees("samples: compress", "--compress-all-sections", check=same_content)
