#!/usr/bin/env python3
"""Draws the chart of docs/performance.md from that page's own tables.

Usage: benchmarks/chart.py docs/performance.md docs/performance.svg
"""

import sys
from pathlib import Path
from typing import Any, NamedTuple

from matplotlib import pyplot


class Panel(NamedTuple):
    title: str
    heading: str  # The first table below this heading has the figures.
    column: str


CUDA = "CUDA on R-MAT, modelled and not timed"
PYTHON = "Python on uniform graphs, timed on one CPU thread"
PANELS = [
    Panel(CUDA, "### Building a graph", "R-MAT"),
    Panel(CUDA, "### Using a graph", "Ratio"),
    Panel(CUDA, "### Aggregation on CUDA", "R-MAT"),
    Panel(PYTHON, "## Python", "2^23"),
    Panel(PYTHON, "## Aggregation and sampling", "Uniform"),
]


def table_below(page: str, heading: str) -> list[dict[str, str]]:
    paragraphs = page[page.index(f"\n{heading}\n") :].split("\n\n")
    table = next(paragraph for paragraph in paragraphs if paragraph.startswith("|"))
    plain = table.replace("`", "").replace("**", "")
    names, _, *rows = ([cell.strip() for cell in line.split("|")] for line in plain.splitlines())
    return [dict(zip(names, row, strict=True)) for row in rows]


def speed_up(cell: str) -> float:
    """A figure with an x is a speed-up already, and one without is our time over the peer's."""
    return float(cell[:-1]) if cell.endswith("x") else 1 / float(cell)


def bars_of(page: str, title: str) -> dict[str, float]:
    """A plain copy is a yardstick that does not do the job, so it gets no bar."""
    return {
        f"{row['Call']}  /  {row['Peer']}": speed_up(row[panel.column])
        for panel in PANELS
        if panel.title == title
        for row in table_below(page, panel.heading)
        if row[panel.column] and not row["Peer"].startswith("A copy")
    }


def draw(axes: Any, title: str, bars: dict[str, float]) -> None:
    drawn = axes.barh(
        list(bars),
        [speed - 1 for speed in bars.values()],
        left=1,
        color=["#1f6feb" if speed >= 1 else "#d1242f" for speed in bars.values()],
    )
    labels = [f"{speed:.2g}x" if speed < 10 else f"{speed:.0f}x" for speed in bars.values()]
    axes.bar_label(drawn, labels, padding=3)
    axes.axvline(1, color="black", linewidth=0.8)
    axes.set(xscale="log", xlim=(0.1, 400), ylim=(len(bars) - 0.4, -0.6))
    axes.set_title(title, loc="left", fontweight="bold")
    axes.tick_params(which="both", left=False, bottom=False, labelbottom=False)
    axes.spines[:].set_visible(False)


def main(source: str, out: str) -> None:
    page = Path(source).read_text()
    charts = {panel.title: bars_of(page, panel.title) for panel in PANELS}
    heights = [len(bars) + 2 for bars in charts.values()]
    pyplot.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "zipstride", "font.size": 9})
    figure, column = pyplot.subplots(
        len(charts), figsize=(9, 0.19 * sum(heights)), height_ratios=heights, layout="constrained"
    )
    figure.suptitle("Each call's speed over its peer's, on a logarithmic scale; red is a loss")
    for axes, (title, bars) in zip(column, charts.items(), strict=True):
        draw(axes, title, bars)
    figure.savefig(out, metadata={"Date": None})


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(*sys.argv[1:])
