"""One HTML page about some runs, with its plots inside it."""

import base64
import io
from collections.abc import Iterable, Iterator
from html import escape

import plots
from matplotlib.figure import Figure
from results import FAMILIES, Case, Run

CASES_PER_PLOT = 50
LEADING_KEYS = ["back end", "gpu", "cpu", "concurrency", "suite", "date", "host_name"]
# Google Benchmark's build type is its own, and says nothing of Metrikos'.
HIDDEN_KEYS = ["caches", "library_build_type", "json_schema_version"]
HEAD = """<!DOCTYPE html>
<html lang="en"><meta charset="utf-8"><title>Metrikos benchmark</title>
<style>
body { font: 15px system-ui, sans-serif; max-width: 1200px; margin: 2em auto; padding: 0 1em }
table { border-collapse: collapse; margin: 1em 0 }
th, td { text-align: left; padding: 2px 14px 2px 0; border-bottom: 1px solid #ddd }
img { display: block; max-width: 100% }
</style>
<h1>Metrikos benchmark</h1>"""


def table(header: list[str], rows: Iterable[Iterable[object]]) -> str:
    def line(tag: str, cells: Iterable[object]) -> str:
        return "<tr>" + "".join(f"<{tag}>{escape(str(cell))}</{tag}>" for cell in cells) + "</tr>"

    return "\n".join(["<table>", line("th", header), *(line("td", r) for r in rows), "</table>"])


def image(figure: Figure, description: str) -> str:
    picture = io.BytesIO()
    figure.savefig(picture, format="png", dpi=100)
    data = base64.b64encode(picture.getvalue()).decode()
    return f'<img alt="{escape(description)}" src="data:image/png;base64,{data}">'


def machine_table(runs: list[Run]) -> str:
    present = [key for run in runs for key in run.context if key not in HIDDEN_KEYS]
    others = sorted(set(present) - set(LEADING_KEYS), key=lambda key: ("limit" in key, key.lower()))
    keys = [key for key in LEADING_KEYS if key in present] + others
    rows = ([key, *(run.context.get(key, "") for run in runs)] for key in keys)
    return table(["", *(run.name for run in runs)], rows)


def time_in(run: Run, case: Case) -> str:
    if case not in run.results:
        return ""
    own = run.results[case]
    return f"{own.ms:.4g}" + ("" if own.noise is None else f" ({own.noise:.1%})")


def sections(runs: list[Run]) -> Iterator[str]:
    yield "<h2>Machines</h2>" + machine_table(runs)
    if failed := [(run.name, *failure) for run in runs for failure in run.failures.items()]:
        yield "<h2>Failed cases</h2>" + table(["Run", "Case", "Error"], failed)
    if shrunk := [(run.name, *sizes) for run in runs for sizes in run.shrunk.items()]:
        yield "<h2>Cases shrunk to fit the memory</h2>" + table(["Run", "Case", "Ran as"], shrunk)

    overviews = [
        ("Share of the limit", plots.share_of_limit(runs), "No case was timed."),
        ("Peers", plots.speed_over_peers(runs), "Give the output of peers.py after a run's file."),
        ("Side by side", plots.time_over_fastest(runs), "No case was timed in two runs."),
    ][: 3 if len(runs) > 1 else 2]
    for title, quantity, excuse in overviews:
        yield f"<h2>{title}</h2>"
        yield image(plots.by_family(runs, quantity), title) if quantity.cases() else excuse

    if len(runs) > 1:
        yield "<p>Each mean is over that run's own cases, whose number is in brackets.</p>"

    quantities = [quantity for _, quantity, _ in overviews]
    for family in FAMILIES:
        cases = sorted({case for run in runs for case in run.results if case.family == family})
        if not cases:
            continue
        yield f"<h2>{family.capitalize()}</h2><p>Cases are named op/variant/dtype/n/m/d/k.</p>"
        for first in range(0, len(cases), CASES_PER_PLOT):
            yield image(plots.by_case(runs, quantities, cases[first:][:CASES_PER_PLOT]), family)
        rows = ([case, *(time_in(run, case) for run in runs)] for case in cases)
        times = table(["Case", *(run.name for run in runs)], rows)
        yield f"<details><summary>Times in ms, with their noise</summary>{times}</details>"


def page_of(runs: list[Run]) -> str:
    return "\n".join([HEAD, *sections(runs), "</html>\n"])
