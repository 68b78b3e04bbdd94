"""Random heap profiles, as LLVM's memprof YAML."""
import random


def frame(rng, functions):
    return (f"{{ Function: {rng.choice(functions)}, LineOffset: {rng.randrange(40)}, "
            f"Column: {rng.randrange(4)}, IsInlineFrame: {rng.choice(['true', 'false'])} }}")


def random_heap(seed, count, callees=False, prefix="f"):
    """Stacks grow from earlier ones, so that they share their outer frames as real ones do."""
    rng = random.Random(seed)
    functions = [f"{prefix}{i}" for i in range(count)]
    stacks = [[frame(rng, functions)]]

    def stack():
        outer = rng.choice(stacks)
        outer = outer[rng.choice([0, 0, rng.randrange(len(outer))]):]
        inner = [frame(rng, functions) for _ in range(rng.randrange(4))]
        stacks.append(inner + outer)
        return ", ".join(stacks[-1])

    lines = ["---", "HeapProfileRecords:"]
    for name in functions:
        lines += [f"  - GUID: {name}", "    AllocSites:"]
        for _ in range(rng.randint(1, 4)):
            text = stack()
            # One context has one set of measurements, in whichever function it is listed.
            measure = random.Random(text).randrange
            lines += [f"      - Callstack: [{text}]",
                      f"        MemInfoBlock: {{ AllocCount: {measure(1, 4)}, "
                      f"TotalSize: {measure(2**40)}, TotalLifetime: {measure(10**6)}, "
                      f"TotalLifetimeAccessDensity: {measure(20)} }}"]
        lines += ["    CallSites:"]
        for _ in range(rng.randint(1, 3)):
            lines += [f"      - Frames: [{stack()}]"]
            if callees:
                chosen = rng.sample(functions, min(count, rng.randrange(9)))
                lines += [f"        CalleeGuids: [{', '.join(chosen)}]"]
    return "\n".join(lines + ["...", ""])
