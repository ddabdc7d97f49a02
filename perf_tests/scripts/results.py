"""Read the benchmark's JSON files, its cases files, and the times that peers.py writes."""

import csv
import io
import json
import math
import statistics
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

CASE_COLUMNS = ["op", "variant", "dtype", "n", "m", "d", "k"]
FAMILIES = {
    "distances": ["cdist", "pdist", "paired", "squareform", "condense"],
    "neighbours": ["knn", "index_knn", "radius", "knn_graph", "radius_graph"],
    "particles": ["reduce_pairs", "pair_histogram"],
    "cubic cells": ["cells"],
    "384-node rule": ["cells_384"],
    "reductions": [
        *("reduce_rows", "reduce_cols", "reduce_all"),
        *("reduce_segments", "reduce_groups", "covariance"),
    ],
    "element-wise": ["transform", "allclose", "dot"],
    "other": [],
}
MILLISECONDS = {"ns": 1e-6, "us": 1e-3, "ms": 1, "s": 1e3}


class InputError(Exception):
    """Its message names the file and what is wrong with it."""


class Case(NamedTuple):
    op: str
    variant: str
    dtype: str
    n: int
    m: int
    d: int
    k: int
    options: tuple[str, ...] = ()  # Layout, data, instance and offset, where not the usual ones.

    @staticmethod
    def from_fields(fields: list[str]) -> "Case":
        op, variant, dtype, n, m, d, k, *options = fields
        if not all(size.isdecimal() for size in (n, m, d, k)):
            raise ValueError(f"the sizes are {n} {m} {d} {k}, not plain whole numbers")
        return Case(op, variant, dtype, int(n), int(m), int(d), int(k), tuple(options))

    @property
    def family(self) -> str:
        return next((family for family, ops in FAMILIES.items() if self.op in ops), "other")

    def __str__(self) -> str:
        return "/".join(map(str, (*self[:-1], *self.options)))


@dataclass
class Result:
    ms: float
    fastest_ms: float
    noise: float | None  # As a share of the time.
    percent_of_limit: float
    peer_ms: float | None


@dataclass
class Run:
    name: str
    context: dict[str, Any]
    results: dict[Case, Result] = field(default_factory=dict)
    failures: dict[Case, str] = field(default_factory=dict)
    shrunk: dict[str, Case] = field(default_factory=dict)  # By the name at full size.

    def speedups(self) -> dict[Case, float]:
        """Over the best peer, for the cases that have one."""
        return {case: own.peer_ms / own.ms for case, own in self.results.items() if own.peer_ms}

    def take_peers(self, peers: dict[Case, dict[str, float]]) -> int:
        """Replace the peers' times of the cases in `peers`, and return how many they are."""
        shared = peers.keys() & self.results.keys()
        for case in shared:
            self.results[case].peer_ms = min(peers[case].values())
        return len(shared)


def read_text(path: str) -> str:
    try:
        return Path(path).read_text(encoding="utf-8-sig")
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except UnicodeError:
        raise InputError(f"{path}: not UTF-8 text") from None


def positive(value: Any, name: str) -> float:
    try:
        if math.isfinite(number := float(value)) and number > 0:
            return number
    except (TypeError, ValueError):
        pass
    raise ValueError(f"{name} is {value!r}, not a number above 0")


def result_of(repetitions: list[dict[str, Any]]) -> Result:
    def milliseconds(entry: dict[str, Any]) -> float:
        if entry["time_unit"] not in MILLISECONDS:
            raise ValueError(f"time_unit is {entry['time_unit']!r}")
        return positive(entry["real_time"], "real_time") * MILLISECONDS[entry["time_unit"]]

    entries = sorted(repetitions, key=milliseconds)
    middle = statistics.median_low(range(len(entries)))
    entry, times = entries[middle], [milliseconds(entry) for entry in entries]
    ms, noise = times[middle], None
    if "%noise" in entry:
        noise = max(float(entry["%noise"]) / 100, (times[-1] - times[0]) / ms)
        if not 0 <= noise < math.inf:
            raise ValueError(f"%noise is {entry['%noise']!r}")
    return Result(
        ms,
        times[0] * positive(entries[0].get("fastest/time", 1), "fastest/time"),
        noise,
        positive(entry["%limit"], "%limit"),
        ms * positive(entry["peer/time"], "peer/time") if "peer/time" in entry else None,
    )


def parse_run(text: str, path: str) -> Run:
    if not text.strip():
        raise InputError(f"{path}: empty; the run may have been stopped before its first result")
    try:
        report = json.loads(text)
    except json.JSONDecodeError as error:
        if not text.lstrip().startswith("{"):
            cause = "not JSON; give the file that --benchmark_out or a suite wrote"
        elif text.count("{") > text.count("}"):
            cause = "cut short; the run was stopped, or is still going"
        else:
            cause = f"damaged JSON at line {error.lineno}: {error.msg}"
        raise InputError(f"{path}: {cause}") from None
    match report:
        case {"context": {"back end": str()} as context, "benchmarks": list(entries)}:
            run = Run(Path(path).stem, context)
        case {"context": dict(), "benchmarks": list()}:
            raise InputError(f"{path}: Google Benchmark JSON, but not from metrikos_benchmark")
        case _:
            raise InputError(f'{path}: not Google Benchmark JSON, with "context" and "benchmarks"')

    repetitions = defaultdict(list)
    for number, entry in enumerate(entries, 1):
        try:
            if entry.get("run_type") == "aggregate":
                continue
            case = Case.from_fields(entry["name"].split("/iterations:")[0].split("/"))
            if entry.get("label", "").startswith("shrunk from "):
                run.shrunk[entry["label"].removeprefix("shrunk from ")] = case
            if entry.get("error_occurred"):
                run.failures[case] = entry["error_message"].strip().partition("\n")[0]
            else:
                repetitions[case].append(entry)
        except (AttributeError, KeyError, ValueError):
            raise InputError(f"{path}: entry {number} is not a case of the benchmark") from None
    for case, own in repetitions.items():
        try:
            if case not in run.failures:
                run.results[case] = result_of(own)
        except KeyError as error:
            raise InputError(f"{path}: {case} has no {error}") from None
        except (TypeError, ValueError) as error:
            raise InputError(f"{path}: {case}: {error}") from None
    if not run.results and not run.failures:
        raise InputError(f"{path}: no cases; aggregates of repetitions are not enough")
    return run


def read_run(path: str) -> Run:
    return parse_run(read_text(path), path)


def read_rows(path: str, columns: list[str]) -> dict[int, dict[str, str]]:
    """By line number, and read as the benchmark reads a cases file. `columns` must be filled."""
    reader = csv.reader(io.StringIO(read_text(path)), skipinitialspace=True)
    lines = (line for line in reader if any(line) and not line[0].startswith("#"))
    header = [name.strip().lower().replace(" ", "_") for name in next(lines, [])]
    if not set(columns) <= set(header):
        raise InputError(f"{path}: the file must begin with {','.join(columns)}, with commas")
    rows = {}
    for line in lines:
        row = dict(zip(header, map(str.strip, line)))
        if any(line[len(header) :]):
            raise InputError(f"{path}, line {reader.line_num}: more fields than the header")
        if empty := [column for column in columns if not row.get(column)]:
            raise InputError(f"{path}, line {reader.line_num}: no value for {empty[0]}")
        rows[reader.line_num] = row
    if not rows:
        raise InputError(f"{path}: no rows below the header")
    return rows


def data_of_peers(op: str) -> str:
    """The one kind of data on which peers.py times an operation."""
    return "uniform" if op.endswith("graph") else "normal"


def read_peers(path: str) -> dict[Case, dict[str, float]]:
    """Each case's milliseconds, by peer."""
    peers: dict[Case, dict[str, float]] = defaultdict(dict)
    for number, row in read_rows(path, [*CASE_COLUMNS, "peer", "ms"]).items():
        data = data_of_peers(row["op"])
        fields = [row[column] for column in CASE_COLUMNS] + ([] if data == "normal" else [data])
        try:
            if (case := Case.from_fields(fields)).family == "other":
                raise ValueError(f"op is {case.op!r}, which the benchmark does not have")
            peers[case][row["peer"]] = positive(row["ms"], "ms")
        except ValueError as error:
            raise InputError(f"{path}, line {number}: {error}") from None
    return dict(peers)
