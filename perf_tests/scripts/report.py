#!/usr/bin/env python3
"""Plot the benchmark's results, or compare two runs. Only the plots need matplotlib."""

import argparse
import sys
from collections import Counter
from pathlib import Path

from comparison import compare
from results import InputError, Run, read_peers, read_run


def read_runs(paths: list[str]) -> list[Run]:
    """Peers' times belong to one machine, so a CSV file applies only to the run before it."""
    runs: dict[str, Run] = {}
    for path in paths:
        if not path.lower().endswith(".csv"):
            runs[path] = latest = read_run(path)
        elif not runs:
            raise InputError(f"{path}: give peers' times after the JSON file of their machine")
        elif latest.take_peers(read_peers(path)) == 0:
            raise InputError(f"{path}: none of its cases was timed in {latest.name}")
    names = Counter(run.name for run in runs.values())
    for path, run in runs.items():
        run.name = path if names[run.name] > 1 else run.name
    return list(runs.values())


def write_page(arguments: argparse.Namespace) -> int:
    runs = read_runs(arguments.files)
    from page import page_of

    Path(arguments.output).write_text(page_of(runs), encoding="utf-8")
    print("Wrote", arguments.output)
    return 0


def write_headline(arguments: argparse.Namespace) -> int:
    run = read_runs([arguments.run, *filter(None, [arguments.peers])])[0]
    if not run.speedups():
        raise InputError(f"{arguments.run}: no peers' times; give the output of peers.py after it")
    from plots import headline

    device = arguments.device or run.context.get("gpu") or run.context.get("cpu") or run.name
    headline(run, device).savefig(arguments.output, dpi=120)
    print("Wrote", arguments.output)
    return 0


def print_comparison(arguments: argparse.Namespace) -> int:
    old, new = read_run(arguments.old), read_run(arguments.new)
    findings, passed = compare(old, new, arguments.tolerance / 100)
    print(findings)
    return 0 if passed else 1


def percentage(text: str) -> float:
    if not float(text) >= 0:
        raise ValueError(text)
    return float(text)


def main(command_line: list[str]) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(required=True, dest="command")

    page = commands.add_parser("page", help="write one HTML page about some runs")
    page.add_argument("files", nargs="+", help="each run's JSON, then any CSV of its peers' times")
    page.add_argument("-o", "--output", default="report.html", help="default: %(default)s")
    page.set_defaults(act=write_page)

    headline = commands.add_parser("headline", help="plot one run's speed over its peers")
    headline.add_argument("run", help="a JSON file")
    headline.add_argument("peers", nargs="?", help="a CSV file from peers.py")
    headline.add_argument("--device", help="its name in the title")
    headline.add_argument("-o", "--output", default="speed.png", help="default: %(default)s")
    headline.set_defaults(act=write_headline)

    comparison = commands.add_parser("compare", help="exit with 1 if a case is slower or failed")
    comparison.add_argument("old")
    comparison.add_argument("new")
    comparison.add_argument(
        "--tolerance", type=percentage, default=5, help="percent on top of the noise (default: 5)"
    )
    comparison.set_defaults(act=print_comparison)

    arguments = parser.parse_args(command_line)
    try:
        return int(arguments.act(arguments))
    except (InputError, OSError) as error:
        print(f"report.py: {error}", file=sys.stderr)
    except ModuleNotFoundError as error:
        print(f"report.py: {error}; plots need `pip install matplotlib`", file=sys.stderr)
    return 2


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
