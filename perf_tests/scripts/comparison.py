"""Tell which cases changed between two runs by more than the runs' noise."""

import statistics

from results import InputError, Result, Run

MACHINE_KEYS = ["back end", "gpu", "cpu", "concurrency", "OMP_PROC_BIND", "OMP_PLACES"]
VERSION_KEYS = ["metrikos", "kokkos", "compiler", "cuda runtime", "cuda driver"]


def allowance(one: Result, other: Result, tolerance: float) -> float:
    return tolerance + (one.noise or 0) + (other.noise or 0)


def is_slower(one: Result, other: Result, tolerance: float) -> bool:
    """Other jobs can slow most batches but make none faster, so the fastest must be slower too."""
    return one.fastest_ms > other.ms * (1 + tolerance) and one.ms > other.ms * (
        1 + allowance(one, other, tolerance)
    )


def differences(old: Run, new: Run, keys: list[str]) -> list[str]:
    values = ((key, old.context.get(key, "none"), new.context.get(key, "none")) for key in keys)
    return [f"{key}: {before} -> {after}" for key, before, after in values if before != after]


def missing_cases(old: Run, new: Run) -> list[str]:
    full_names = {case: name for name, case in old.shrunk.items()}
    lines = []
    for case in old.results:
        if case in new.results or case in new.failures:
            continue
        resized = case in full_names or str(case) in new.shrunk
        lines.append(f"{case}" + (" (a run shrank it to fit the memory)" if resized else ""))
    return lines


def compare(old: Run, new: Run, tolerance: float) -> tuple[str, bool]:
    """Return the findings, and whether no case of `new` is slower or has failed."""
    pairs = {
        case: (own, new.results[case]) for case, own in old.results.items() if case in new.results
    }
    if not pairs and not new.failures:
        raise InputError(f"{old.name} and {new.name} have no timed case in common")

    slower, faster, unclear = [], [], []
    for case, (before, after) in sorted(
        pairs.items(), key=lambda pair: pair[1][0].ms / pair[1][1].ms
    ):
        line = (
            f"{case}: {before.ms:.4g} -> {after.ms:.4g} ms, {after.ms / before.ms - 1:+.0%}"
            f" (allowed {allowance(before, after, tolerance):.0%})"
        )
        if is_slower(after, before, tolerance):
            slower.append(line)
        elif is_slower(before, after, tolerance):
            faster.append(line)
        elif allowance(before, after, 0) > 0.25:
            unclear.append(line)

    sections = {
        "Different machines or settings": differences(old, new, MACHINE_KEYS),
        "Different versions": differences(old, new, VERSION_KEYS),
        "No noise recorded, so only the tolerance applies": [
            run.name for run in (old, new) if any(own.noise is None for own in run.results.values())
        ],
        "Faster": faster,
        "Too noisy to show a change of a quarter": unclear,
        "Only in the new run": [str(case) for case in new.results if case not in old.results],
        "Missing from the new run": missing_cases(old, new),
        "FAILED in the new run": [f"{case}: {why}" for case, why in new.failures.items()],
        "SLOWER": slower,
    }
    text = [f"{title}:\n  " + "\n  ".join(lines) for title, lines in sections.items() if lines]
    text.append(
        f"{len(pairs)} cases compared: {len(slower)} slower, {len(faster)} faster;"
        f" {len(new.failures)} failed, {len(sections['Missing from the new run'])} missing."
    )
    if pairs:
        mean = statistics.geometric_mean(after.ms / before.ms for before, after in pairs.values())
        text.append(f"The geometric mean of the times changed by {mean - 1:+.1%}.")
    return "\n".join(text), not slower and not new.failures
