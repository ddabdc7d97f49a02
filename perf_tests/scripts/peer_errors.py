"""Time PyTorch and JAX on the GPU, and sample their error as the benchmark samples Metrikos'.

usage: peer_errors.py cases/accuracy.csv
"""

import math
import os
import sys
from functools import partial
from typing import Any

from peers import Case, Peers, jitted, milliseconds, wait_for_gpu
from results import CASE_COLUMNS, read_rows

os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")  # The peers share the GPU.

import jax
import torch


def points(case: Case, rows: str) -> Any:
    n, d = int(case[rows]), int(case["d"])
    values = torch.randn(n, d, dtype=torch.double, device="cuda")
    if case["data"] == "offset":
        values += 1000
    if case["data"] == "clustered":
        phases = torch.outer(torch.arange(n) % 10 + 1, torch.arange(d) + 1)
        values = values / 1000 + phases.cuda().double().sin()
    return values.to({"f32": torch.float, "f64": torch.double}[case["dtype"]])


def expanded(precision: str, a: Any, b: Any) -> Any:
    products = jax.numpy.matmul(a, b.T, precision=precision)
    squares = (a * a).sum(1)[:, None] + (b * b).sum(1) - 2 * products
    return jax.numpy.sqrt(jax.numpy.maximum(squares, 0))


def peers_for(x: Any, y: Any) -> Peers:
    yield "torch", lambda: torch.cdist(x, y)
    precision = "TF32_TF32_F32_X3" if x.dtype == torch.float else "highest"
    yield "jax", jitted(partial(expanded, precision), x, y)


def error_over_bound(x: Any, y: Any, out: Any) -> float:
    i, j = torch.randint(len(x), (64,)), torch.randint(len(y), (64,))
    exact = (x[i].double() - y[j].double()).norm(dim=1)
    bound = (8 + math.sqrt(min(x.shape[1], 1024))) * torch.finfo(x.dtype).eps * exact
    return float(((torch.from_dlpack(out)[i, j] - exact).abs() / bound).max())


def main(path: str) -> None:
    print("dtype,n,m,d,data,peer,ms,error/bound")
    for case in read_rows(path, [*CASE_COLUMNS, "data"]).values():
        x, y = points(case, "n"), points(case, "m")
        for peer, call in peers_for(x, y):
            figures = milliseconds(call, wait_for_gpu), error_over_bound(x, y, call())
            shape = (case[column] for column in ("dtype", "n", "m", "d", "data"))
            print(*shape, peer, *(f"{figure:.3g}" for figure in figures), sep=",", flush=True)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(sys.argv[1])
