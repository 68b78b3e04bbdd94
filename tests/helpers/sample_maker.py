"""Seeded sample profiles as text, for tests and benchmarks."""
import random
import zlib


def names(count):
    """Mangled names, which share long prefixes as real ones do."""
    return [f"_ZN7product9subsystem{i % 97}5Class{i}14operation{i * 7919 % 1000}EPKcm"
            for i in range(count)]


class Maker:
    """`shape` seeds which functions, lines and calls exist; `run` the counts and the gaps."""

    def __init__(self, pool, shape, run=0, probes=False, vtables=False, gaps=0.0):
        self.pool = pool
        self.shape = random.Random(shape)
        self.run = random.Random(f"{shape} {run}")
        self.probes = probes
        self.vtables = vtables
        self.gaps = gaps

    def count(self):
        return int(10 ** (self.run.random() * 5.5)) - 1

    def place(self, offset):
        return f"{offset}.{self.shape.randint(1, 300)}" if self.shape.random() < 0.25 else offset

    def lines(self, indent, most):
        lines, total, offset = [], 0, 0
        for _ in range(self.shape.randint(1, most)):
            offset += self.shape.randint(1, 3)
            place, count = self.place(offset), self.count()
            called = self.shape.sample(self.pool, self.shape.choice((1, 1, 1, 3))) \
                if self.shape.random() < 0.12 else ()
            if self.run.random() < self.gaps:
                continue
            total += count
            targets = "".join(f" {name}:{self.count()}" for name in called)
            lines.append(f"{indent}{place}: {count}{targets}\n")
            if self.vtables and len(called) > 1:
                lines.append(f"{indent}{place}: vtables _ZTV{offset}:{count} _ZTV1A:7\n")
        return lines, total

    def metadata(self, indent, name):
        return [f"{indent}!CFGChecksum: {zlib.crc32(name.encode()) + 1}\n"] if self.probes else []

    def function(self, name, depth, most_lines, inlinees):
        indent = " " * depth
        lines, total = self.lines(indent, most_lines)
        for _ in range(self.shape.randint(0, inlinees)):
            callee = self.shape.choice(self.pool)
            place = self.place(self.shape.randint(1, 30))
            inner, inner_total = self.function(callee, depth + 1, most_lines, inlinees - 1)
            lines += [f"{indent}{place}: {callee}:{inner_total}\n", *inner]
            total += inner_total
        return lines + self.metadata(indent, name), total

    def nested(self, functions, most_lines=8, inlinees=3):
        records = []
        for name in self.pool[:functions]:
            lines, total = self.function(name, 1, most_lines, inlinees)
            records.append(f"{name}:{total}:{self.count()}\n" + "".join(lines))
        return "".join(records)

    def contexts(self, count, most_lines=8, most_frames=16):
        """A tree of calls in which most callers have a record and list their callees."""
        chains = [(name, name, 1) for name in self.pool[:max(1, count // 200)]]
        calls = {key: [] for key, _, _ in chains}
        while len(chains) < count:
            caller, _, frames = self.shape.choice(chains[-len(chains) // 3:])
            if frames >= most_frames:
                caller, _, frames = self.shape.choice(chains)
            callee, offset = self.shape.choice(self.pool), self.shape.randint(1, 12)
            key = f"{caller}:{offset} @ {callee}"
            if key not in calls and frames < most_frames:
                calls[caller].append((offset, callee))
                calls[key] = []
                chains.append((key, callee, frames + 1))
        records = []
        for key, name, _ in chains:
            lines, total = self.lines(" ", most_lines)
            for offset, callee in calls[key]:
                entered = self.count()
                lines.append(f" {offset}: {entered} {callee}:{entered // 2}\n")
                total += entered
            if self.shape.random() < 0.95:
                records.append(f"[{key}]:{total}:{self.count()}\n"
                               + "".join(lines + self.metadata(" ", name)))
        return "".join(records)
