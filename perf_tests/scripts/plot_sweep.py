"""Plot the bandwidth of reductions against row length, for Metrikos and its peers.

usage: plot_sweep.py BENCHMARK.json PEERS.csv PLOT.png

The inputs are the benchmark's --benchmark_out file and the output of peers.py, for
cases/reduce_sweep.csv.
"""

import sys
from collections.abc import Iterator

import matplotlib.pyplot as plt
from results import InputError, read_peers, read_run

OPS = {"reduce_rows": "along each row", "reduce_cols": "down each column"}
VARIANTS = ["sum", "var", "argmax"]
LIBRARIES = {"metrikos": "Metrikos", "torch": "PyTorch", "cupy": "CuPy", "jax": "JAX"}

Time = tuple[str, str, str, int, int, float]  # Library, op, variant, n, m, milliseconds.


def read_times(benchmark_path: str, peers_path: str) -> Iterator[Time]:
    for case, own in read_run(benchmark_path).results.items():
        yield "metrikos", case.op, case.variant, case.n, case.m, own.ms
    for case, times in read_peers(peers_path).items():
        for peer, ms in times.items():
            yield peer, case.op, case.variant, case.n, case.m, ms


def terabytes_per_second(time: Time) -> float:
    _, op, variant, n, m, milliseconds = time
    output_bytes = (n if op == "reduce_rows" else m) * (8 if variant == "argmax" else 4)
    return (4 * n * m + output_bytes) / milliseconds / 1e9


def main(benchmark_path: str, peers_path: str, plot_path: str) -> None:
    times = sorted(read_times(benchmark_path, peers_path))
    figure, panels = plt.subplots(2, 3, figsize=(12, 6), sharex=True, sharey=True)
    for row, op in zip(panels, OPS):
        row[0].set_ylabel("TB/s, counting the output")
        for panel, variant in zip(row, VARIANTS):
            for library, label in LIBRARIES.items():
                own = [time for time in times if time[:3] == (library, op, variant)]
                own.sort(key=lambda time: time[4])
                speeds = [terabytes_per_second(time) for time in own]
                width = 2.5 if library == "metrikos" else 1
                panel.plot([time[4] for time in own], speeds, ".-", label=label, linewidth=width)
            panel.set_xscale("log", base=2)
            panel.set_title(f"{variant}, {OPS[op]}")
    for panel in panels[-1]:
        panel.set_xlabel("row length")
    figure.legend(*panels[0][0].get_legend_handles_labels(), loc="upper center", ncols=4)
    figure.tight_layout(rect=(0, 0, 1, 0.95))
    figure.savefig(plot_path, dpi=90)


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    try:
        main(*sys.argv[1:])
    except InputError as error:
        sys.exit(str(error))
