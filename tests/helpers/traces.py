"""Text profiles with temporal traces."""
import random


def random_traces(seed, functions, traces, length):
    """Runs that share a rough order, and differ in which groups of functions they reach."""
    rng = random.Random(seed)
    names = [f"lib{i % 7}.c;local{i}" if i % 9 == 0 else f"f{i}" for i in range(functions)]
    lines = [":ir", ":temporal_prof_traces", str(traces), str(traces)]
    for _ in range(traces):
        delays = [rng.expovariate(1) for _ in range(functions // 20 + 1)]
        ranked = sorted(range(functions),
                        key=lambda i: i / functions + delays[i // 20] + rng.random() / 10)
        lines += ["1", ",".join(names[i] for i in ranked[:rng.randint(length // 2 + 1, length)])]
    return "\n".join(lines) + "\n\n" + "".join(f"{name}\n1\n1\n1\n\n" for name in names)
