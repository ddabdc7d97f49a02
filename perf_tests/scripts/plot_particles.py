"""Draw the pictures of docs/particles.md and of its figures.

usage: plot_particles.py scaling RESULTS.json OUT.png   from the benchmark's particles.csv
       plot_particles.py rdf RDF.csv OUT.png            from the lennard_jones example
"""

import csv
import sys
from typing import Any

import matplotlib.pyplot as plt
from results import Case, InputError, read_run


def draw_scaling(axes: Any, path: str) -> None:
    results = read_run(path).results
    for op, k in (("knn_graph", 16), ("radius_graph", 50)):
        wanted = Case(op, "euclidean", "f32", 0, 0, 3, k, ("uniform",))
        times = {case.n: own.ms for case, own in results.items() if case._replace(n=0) == wanted}
        axes.loglog(list(times), list(times.values()), "o-", label=f"{op}, {k} neighbours")
    axes.set(xlabel="uniform points in three dimensions", ylabel="ms, with building the tree")
    axes.legend()


def draw_rdf(axes: Any, path: str) -> None:
    with open(path, encoding="utf-8") as file:
        rows = list(csv.reader(file))
    axes.plot([float(row[0]) for row in rows], [float(row[1]) for row in rows])
    axes.set(xlabel="r / σ", ylabel="g(r)")


def main(kind: str, path: str, picture: str) -> None:
    figure, axes = plt.subplots(figsize=(6, 3.6), layout="constrained")
    {"scaling": draw_scaling, "rdf": draw_rdf}[kind](axes, path)
    axes.grid(alpha=0.3)
    figure.savefig(picture, dpi=100)


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    try:
        main(*sys.argv[1:])
    except InputError as error:
        sys.exit(str(error))
