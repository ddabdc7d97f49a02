"""Time a cases file at several thread counts, beside NumPy's matrix products.

usage: thread_scaling.py BENCHMARK CASES.csv THREADS... [--benchmark_filter=REGEX]

It prints a Markdown table of the times in ms, with the gain over the first count in brackets.
"""

import os
import subprocess
import sys

from results import parse_run

GEMM = """
import timeit, numpy as np
for name, dtype in (("sgemm", np.float32), ("dgemm", np.float64)):
    x, y, out = np.ones((3, 4096, 4096), dtype)
    print(name, 1e3 * min(timeit.repeat(lambda: np.matmul(x, y, out=out), number=1, repeat=3)))
"""


def output_of(command: list[str], **variables: str) -> str:
    run = subprocess.run(command, env=os.environ | variables, stdout=subprocess.PIPE, check=False)
    if run.returncode != 0:
        sys.exit(f"{command[0]} failed with {variables}")
    return run.stdout.decode()


def times_at(threads: str, benchmark: list[str]) -> dict[str, float]:
    products = output_of([sys.executable, "-c", GEMM], OMP_NUM_THREADS=threads).split()
    times = {f"{name}, 4096³": float(ms) for name, ms in zip(products[::2], products[1::2])}
    report = output_of(
        [*benchmark, "--benchmark_format=json"],
        OMP_NUM_THREADS=threads,
        OMP_PROC_BIND="spread",
        OMP_PLACES="cores",
    )
    results = parse_run(report, benchmark[0]).results
    return times | {str(case): own.ms for case, own in results.items()}


def main(arguments: list[str]) -> None:
    counts = [argument for argument in arguments[2:] if argument.isdigit()]
    if not counts:
        sys.exit(__doc__)
    benchmark = arguments[:2] + [argument for argument in arguments[2:] if argument not in counts]
    columns = [times_at(count, benchmark) for count in counts]
    print("| Case |", " | ".join(counts), "|\n|---|" + "---|" * len(counts))
    for case, first in columns[0].items():
        cells = (f"{times[case]:.4g} ({first / times[case]:.2f})" for times in columns)
        print(f"| {case} |", " | ".join(cells), "|")


if __name__ == "__main__":
    main(sys.argv[1:])
