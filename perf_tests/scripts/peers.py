"""Time other libraries on the rows of a cases file, as the benchmark times Metrikos.

usage: peers.py {host,gpu} CASES.csv > TIMES.csv

The host's peers are NumPy, SciPy, scikit-learn, Faiss and PyTorch; the GPU's are PyTorch, CuPy and
JAX.
"""

import os
import statistics
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from results import CASE_COLUMNS, InputError, data_of_peers, read_rows

Case = dict[str, str]
Peers = Iterator[tuple[str, Callable[[], Any]]]


def milliseconds(call: Callable[[], Any], wait: Callable[[Any], Any]) -> float:
    def batch(count: int) -> float:
        start = time.perf_counter()
        for _ in range(count):
            result = call()
        wait(result)
        return 1e3 * (time.perf_counter() - start) / count

    batch(1)
    once = batch(1)
    if once > 200:
        return once
    return statistics.median(batch(max(1, min(1000, int(10 / once)))) for _ in range(7))


def exponent_of(variant: str) -> float | None:
    if variant.startswith("minkowski"):
        return float(variant.removeprefix("minkowski"))
    return {"hamming": 0, "manhattan": 1, "euclidean": 2, "chebyshev": float("inf")}.get(variant)


def draw(case: Case, *extents: str) -> Any:
    import numpy as np

    if case["dtype"] == "u8":
        return np.random.default_rng().integers(0, 256, [int(case[e]) for e in extents], np.uint8)
    dtype: Any = {"f32": np.float32, "f64": np.float64}[case["dtype"]]
    values = np.random.default_rng().standard_normal([int(case[e]) for e in extents], dtype)
    return (values > 0).astype(dtype) if case["variant"] in ("hamming", "jaccard") else values


def host_cdist(case: Case) -> Peers:
    import faiss
    import numpy as np
    import torch
    from scipy.spatial import distance
    from sklearn.metrics import pairwise_distances

    p = exponent_of(case["variant"])
    x, y = draw(case, "n", "d"), draw(case, "m", "d")
    out = np.empty((len(x), len(y)))
    if case["variant"] in ("cosine", "correlation", "jaccard"):
        yield "scipy", lambda: distance.cdist(x, y, case["variant"], out=out)
    if case["variant"] == "cosine":
        yield "scikit-learn", lambda: pairwise_distances(x, y, "cosine")
    if p is None:
        return
    name = {0: "hamming", 1: "cityblock", 2: "euclidean", np.inf: "chebyshev"}.get(p)
    options = {} if name else {"p": p}
    yield "scipy", lambda: distance.cdist(x, y, name or "minkowski", out=out, **options)
    yield "torch", lambda: torch.cdist(torch.from_numpy(x), torch.from_numpy(y), p)
    if p == 2:
        yield "scikit-learn", lambda: pairwise_distances(x, y)
    if p > 0 and case["dtype"] == "f32":
        kinds = {1: faiss.METRIC_L1, 2: faiss.METRIC_L2, np.inf: faiss.METRIC_Linf}
        kind = kinds.get(p, faiss.METRIC_Lp)
        yield "faiss-no-root", lambda: faiss.pairwise_distances(x, y, kind, p)


def host_condensed(case: Case) -> Peers:
    import torch
    from scipy.spatial import distance

    x = draw(case, "n", "d")
    if case["op"] == "pdist":
        yield "scipy", lambda: distance.pdist(x, case["variant"])
        if case["variant"] == "euclidean":
            yield "torch", lambda: torch.pdist(torch.from_numpy(x))
    else:
        condensed = distance.pdist(draw(case | {"d": "1"}, "n", "d"))
        yield "scipy", lambda: distance.squareform(condensed)


def host_knn(case: Case) -> Peers:
    import faiss
    from scipy.spatial import KDTree
    from sklearn.neighbors import NearestNeighbors

    x, y, k = draw(case, "n", "d"), draw(case, "m", "d"), int(case["k"])
    if case["variant"] == "bit_hamming":
        yield "faiss", lambda: faiss.knn_hamming(x, y, k)
        return
    p = {"sqeuclidean": 2, "manhattan": 1}[case["variant"]]
    if int(case["d"]) <= 3:
        yield "scipy-kdtree", lambda: KDTree(y).query(x, k, p=p, workers=-1)
        return
    yield "faiss", lambda: faiss.knn(x, y, k, faiss.METRIC_L2 if p == 2 else faiss.METRIC_L1)
    search = NearestNeighbors(n_neighbors=k, algorithm="brute", p=p, n_jobs=-1)
    yield "scikit-learn", lambda: search.fit(y).kneighbors(x)


def host_graph(case: Case) -> Peers:
    """For uniform points. KDTree lists each pair once, in no order and without its distance."""
    import numpy as np
    from scipy.spatial import KDTree

    n, k = int(case["n"]), int(case["k"])
    x = np.random.default_rng().random((n, 3))
    radius = (3 * k / (4 * np.pi * n)) ** (1 / 3)
    if case["op"] == "knn_graph":
        yield "scipy-kdtree", lambda: KDTree(x).query(x, k + 1, workers=-1)
    else:
        yield "scipy-kdtree", lambda: KDTree(x).query_pairs(radius, output_type="ndarray")


AXES = {"reduce_rows": 1, "reduce_cols": 0, "reduce_all": None}


def host_reduce(case: Case) -> Peers:
    import torch
    from scipy import stats

    x, axis = draw(case, "n", "m"), AXES[case["op"]]
    if case["variant"] == "describe":
        yield "scipy", lambda: stats.describe(x, axis)
    elif case["variant"] in ("sum", "var", "argmax"):
        yield "numpy", lambda: getattr(x, case["variant"])(axis)
        yield "torch", lambda: getattr(torch, case["variant"])(torch.from_numpy(x), axis)


def host_elementwise(case: Case) -> Peers:
    import numpy as np
    import torch

    arrays = abs(draw(case, "n", "m")), draw(case, "n", "m"), draw(case, "n", "m")
    if case["op"] == "allclose":
        arrays[1][:] = arrays[0]
    for library, (x, y, out) in ((np, arrays), (torch, map(torch.from_numpy, arrays))):
        if case["op"] == "allclose":
            yield library.__name__, partial(library.allclose, x, y)
        elif case["variant"] in ("add", "floor_divide", "pow"):
            yield library.__name__, partial(getattr(library, case["variant"]), x, y, out=out)


def jitted(function: Callable[..., Any], *tensors: Any) -> Callable[[], Any]:
    import jax

    jax.config.update("jax_enable_x64", True)
    compiled, arrays = jax.jit(function), [jax.numpy.from_dlpack(t) for t in tensors]
    return lambda: compiled(*arrays)


def gpu_cdist(case: Case) -> Peers:
    import torch

    p = exponent_of(case["variant"])
    x, y = (torch.from_numpy(draw(case, rows, "d")).cuda() for rows in "nm")
    if case["variant"] == "cosine":
        unit = torch.nn.functional.normalize
        yield "torch", lambda: 1 - unit(x) @ unit(y).T
    if p is None:
        return
    yield "torch", lambda: torch.cdist(x, y, p)
    if p in (1, 2) and int(case["d"]) <= 16:  # Longer rows take JAX minutes to compile.
        yield "jax", jitted(lambda a, b: (abs(a[:, None] - b) ** int(p)).sum(2) ** (1 / p), x, y)


def gpu_search(case: Case) -> Peers:
    """Products of blocks of queries, as a PyTorch user would write them. Bits become ±1."""
    import torch

    if case["variant"] not in ("sqeuclidean", "bit_hamming"):
        return
    x, y = (torch.from_numpy(draw(case, rows, "d")).cuda() for rows in "nm")
    k, rows = int(case["k"]), max(1, 2**30 // len(y))

    def as_numbers(points: Any) -> Any:
        if case["variant"] != "bit_hamming":
            return points.float() if case["dtype"] == "u8" else points
        bits = points[:, :, None] >> torch.arange(8, device="cuda", dtype=torch.uint8) & 1
        return 2 * bits.flatten(1).half() - 1

    def search(pick: Callable[[Any, Any], Any]) -> list[Any]:
        points = as_numbers(y)
        norms = (points * points).sum(1)
        blocks = as_numbers(x).split(rows)
        return [pick(torch.addmm(norms, block, points.T, alpha=-2), block) for block in blocks]

    if case["op"] == "knn":
        yield "torch", lambda: search(lambda sums, _: sums.topk(k, 1, largest=False))
        return
    radius = (torch.cdist(x[:63], y) ** 2).kthvalue(k, 1).values.median()

    def within(sums: Any, block: Any) -> Any:
        pairs = (sums <= radius - (block * block).sum(1, keepdim=True)).nonzero(as_tuple=True)
        return pairs, sums[pairs]

    yield "torch", lambda: search(within)


def gpu_reduce(case: Case) -> Peers:
    import cupy
    import jax
    import torch

    name, axis = case["variant"], AXES[case["op"]]
    if name not in ("sum", "var", "argmax"):
        return
    dtype = {"f32": torch.float, "f64": torch.double}[case["dtype"]]
    x = torch.randn(int(case["n"]), int(case["m"]), dtype=dtype, device="cuda")
    shared = cupy.from_dlpack(x)
    yield "torch", lambda: getattr(torch, name)(x, axis)
    yield "cupy", lambda: getattr(shared, name)(axis)
    yield "jax", jitted(lambda a: getattr(jax.numpy, name)(a, axis), x)


def wait_for_gpu(result: Any) -> None:
    import jax
    import torch

    jax.block_until_ready(result)
    torch.cuda.synchronize()


def main(machine: str, path: str) -> None:
    cdist, reduce = {"host": (host_cdist, host_reduce), "gpu": (gpu_cdist, gpu_reduce)}[machine]
    operations = {"cdist": cdist} | dict.fromkeys(AXES, reduce)
    if machine == "host":
        operations |= {"pdist": host_condensed, "squareform": host_condensed, "knn": host_knn}
        operations |= {"transform": host_elementwise, "allclose": host_elementwise}
        operations |= {"knn_graph": host_graph, "radius_graph": host_graph}
    else:
        operations |= {"knn": gpu_search, "radius": gpu_search}
    wait = wait_for_gpu if machine == "gpu" else lambda result: None
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")  # The peers share the GPU.
    cases = read_rows(path, CASE_COLUMNS).values()
    print(*CASE_COLUMNS, "peer", "ms", sep=",")
    for case in cases:
        is_typed = case["dtype"] in ("f32", "f64") or case["op"] == "knn"
        has_usual_data = (case.get("data") or "normal") == data_of_peers(case["op"])
        if case["op"] in operations and is_typed and has_usual_data:
            for peer, call in operations[case["op"]](case):
                time_ms = f"{milliseconds(call, wait):.4g}"
                print(*(case[c] for c in CASE_COLUMNS), peer, time_ms, sep=",", flush=True)


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    try:
        main(*sys.argv[1:])
    except InputError as error:
        sys.exit(str(error))
