"""The figures of the report. Each series is one run's value for some of the cases."""

import statistics
from dataclasses import dataclass
from typing import Any

from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import FuncFormatter, LogLocator, NullLocator
from results import FAMILIES, Case, Run

Series = dict[Case, float]

COLOURS = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#555555", "#d55e00"]
MARKERS = "osD^vP"
BEHIND = "#d55e00"


@dataclass
class Quantity:
    label: str
    series: list[Series]  # One for each run.
    is_ratio: bool  # Otherwise it is a percentage.

    def cases(self) -> set[Case]:
        return {case for series in self.series for case in series}


def share_of_limit(runs: list[Run]) -> Quantity:
    series = [{case: own.percent_of_limit for case, own in run.results.items()} for run in runs]
    return Quantity("% of the machine's limit", series, is_ratio=False)


def speed_over_peers(runs: list[Run]) -> Quantity:
    return Quantity("speed over the best peer", [run.speedups() for run in runs], is_ratio=True)


def time_over_fastest(runs: list[Run]) -> Quantity:
    series: list[Series] = [{} for _ in runs]
    for ratios, run in zip(series, runs):
        for case, own in run.results.items():
            times = [other.results[case].ms for other in runs if case in other.results]
            if len(times) > 1:
                ratios[case] = own.ms / min(times)
    return Quantity("time over the fastest run's", series, is_ratio=True)


def style_of(run_number: int) -> dict[str, Any]:
    colour, marker = COLOURS[run_number % len(COLOURS)], MARKERS[run_number % len(MARKERS)]
    return {"color": colour, "marker": marker, "linestyle": "", "markeredgewidth": 0}


def add_legend(figure: Figure, runs: list[Run]) -> None:
    if len(runs) > 1:
        handles = [Line2D([], [], **style_of(number)) for number in range(len(runs))]
        labels = [f"{run.name} ({run.context['back end']})" for run in runs]
        columns = max(1, 110 // (max(map(len, labels)) + 6))
        figure.legend(handles, labels, loc="outside upper center", ncols=columns, frameon=False)


def legend_inches(runs: list[Run]) -> float:
    return 0.12 * len(runs)


def draw_scale(axes: Any, quantity: Quantity) -> None:
    values = [value for series in quantity.series for value in series.values()]
    if quantity.is_ratio:
        low, high = min(*values, 1), max(*values, 1.25)
        margin = (high / low) ** 0.05
        axes.set(xscale="log", xlim=(low / margin, high * margin))
        steps = (1, 1.1, 1.25, 1.5, 2, 3, 5, 8, 9) if high / low < 3 else (1, 2, 5)
        axes.xaxis.set_major_locator(LogLocator(subs=steps if high / low < 400 else (1,)))
        axes.xaxis.set_minor_locator(NullLocator())
        axes.xaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}×"))
    else:
        axes.set_xlim(-2, max(*values, 100) * 1.04)
    axes.axvline(1 if quantity.is_ratio else 100, color="black", linewidth=0.8)
    axes.set_xlabel(quantity.label)
    axes.grid(axis="x", alpha=0.3)
    axes.tick_params(axis="y", length=0)
    axes.spines[["top", "right", "left"]].set_visible(False)


def draw_families(axes: Any, quantity: Quantity, marks_losses: bool = False) -> None:
    """A row of dots for each family and run, with a bar at their mean."""
    strips = [
        (family, number, values)
        for family in FAMILIES
        for number, series in enumerate(quantity.series)
        if (values := sorted(value for case, value in series.items() if case.family == family))
    ]
    means = []
    for row, (family, number, values) in enumerate(strips):
        for rank, value in enumerate(values):
            style = style_of(number) | ({"color": BEHIND} if marks_losses and value < 1 else {})
            # Neighbours in rank go to different heights, so that equal values stay apart.
            height = row + 0.7 * ((0.5 + 0.382 * rank) % 1 - 0.5)
            axes.plot(value, height, markersize=6, alpha=0.8, **style)
        mean = (statistics.geometric_mean if quantity.is_ratio else statistics.median)(values)
        axes.vlines(mean, row - 0.42, row + 0.42, color="black", linewidth=2, zorder=3)
        means.append(mean)
        if row > 0 and strips[row - 1][0] != family:
            axes.axhline(row - 0.5, color="0.85", linewidth=0.8)
    draw_scale(axes, quantity)
    axes.set_xlabel(
        f"{quantity.label}; a dot is a case, and a bar the"
        f" {'geometric mean' if quantity.is_ratio else 'median'}"
    )
    axes.set_ylim(len(strips) - 0.5, -0.5)
    axes.set_yticks(range(len(strips)), [f"{family} ({len(own)})" for family, _, own in strips])
    pattern = "{:.0f}%" if not quantity.is_ratio else "{:.1f}×" if max(means) > 3 else "{:.2f}×"
    right = axes.secondary_yaxis("right")
    right.set_yticks(
        range(len(strips)), [pattern.format(mean) for mean in means], fontweight="bold"
    )
    right.tick_params(length=0)
    right.spines["right"].set_visible(False)


def by_family(runs: list[Run], quantity: Quantity) -> Figure:
    rows = sum(len({case.family for case in series}) for series in quantity.series)
    figure = Figure((10, 0.8 + 0.36 * rows + legend_inches(runs)), layout="constrained")
    draw_families(figure.subplots(), quantity)
    add_legend(figure, runs)
    return figure


def by_case(runs: list[Run], quantities: list[Quantity], cases: list[Case]) -> Figure:
    """A row for each case, and a panel for each quantity that any of them has."""
    shown = [
        Quantity(own.label, [{c: s[c] for c in cases if c in s} for s in own.series], own.is_ratio)
        for own in quantities
        if own.cases().intersection(cases)
    ]
    figure = Figure((12, 0.9 + 0.2 * len(cases) + legend_inches(runs)), layout="constrained")
    panels = figure.subplots(1, len(shown), sharey=True, squeeze=False)[0]
    for axes, quantity in zip(panels, shown):
        for number, series in enumerate(quantity.series):
            shift = 0.5 * ((number + 0.5) / len(runs) - 0.5)
            rows = [cases.index(case) + shift for case in series]
            axes.plot(list(series.values()), rows, markersize=6, **style_of(number))
        for row in range(0, len(cases), 2):
            axes.axhspan(row - 0.5, row + 0.5, color="0.95", zorder=0)
        draw_scale(axes, quantity)
        axes.tick_params(axis="x", labeltop=True, labelsize=9)
    panels[0].set_yticks(range(len(cases)), [str(case) for case in cases], fontsize=9)
    panels[0].set_ylim(len(cases) - 0.5, -0.5)
    add_legend(figure, runs)
    return figure


def headline(run: Run, device: str) -> Figure:
    quantity = speed_over_peers([run])
    speedups = list(quantity.series[0].values())
    figure = Figure((8, 3.9), layout="constrained")
    axes = figure.subplots()
    draw_families(axes, quantity, marks_losses=True)
    mean = statistics.geometric_mean(speedups)
    axes.set_title(f"{device}: {mean:.1f}× the speed of the best peer", fontweight="bold", pad=22)
    least, losses = min(speedups), sum(speedup < 1 for speedup in speedups)
    worst = f"{losses} slower (orange), down to" if losses else "none slower, the closest at"
    subtitle = f"Geometric mean of {len(speedups)} cases; {worst} {least:.2f}×"
    axes.text(0.5, 1.025, subtitle, transform=axes.transAxes, horizontalalignment="center")
    return figure
