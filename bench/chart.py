#!/usr/bin/env python3
"""Draws ferry-bench's CSV as an SVG chart: how much faster or slower Ferry is than each rival, or
the rate of OpenMP regions against the number of host threads."""

import argparse
import csv
import math
import re
import sys
from dataclasses import dataclass
from itertools import groupby
from typing import Iterator, Optional
from xml.sax.saxutils import escape

LINE, LEFT, PLOT, RIGHT, TOP = 16, 370, 440, 70, 64
MOST_LABELS = 10  # that fit along the axis
COLOURS = {"met": "#2b7bba", "MISSED": "#d1495b", "peer": "#9aa5b1"}
LEGEND = {"met": "target met", "MISSED": "target missed", "peer": "peer, no target"}
PANEL_WIDTH, PANEL_HEIGHT, PANEL_GAP, PANEL_TOP = 210, 200, 76, 84
FERRY_COLOUR, OTHER_COLOUR = "#2b7bba", "#c9701c"
TITLES = {
    "omp-tiny": "a tiny region on present data",
    "omp-copy": "a region with 64 KiB in and out",
    "omp-walk": "walkers in one shared table",
}


@dataclass
class Bar:
    device: str
    label: str
    speed: float  # Ferry's, where the rival's is 1
    target: Optional[float]
    verdict: str


@dataclass
class Point:
    threads: int
    ferry: float  # thousands of regions a second
    other: float


@dataclass
class Panel:
    device: str
    row: str
    against: str
    points: list[Point]


def read_ratios(path: str) -> list[dict[str, str]]:
    """The lines that have a judged ratio of speeds. Differences and quick runs have none, and
    the growth rows compare unequal work."""
    with open(path, newline="", encoding="utf-8-sig") as file:
        lines = csv.DictReader(file, restval="")
        return [
            line
            for line in lines
            if line["verdict"] in COLOURS and line["ratio"] and line["row"] != "growth"
        ]


def bar_of(line: dict[str, str]) -> Bar:
    power = 1 if line["better"] == "higher" else -1
    case = line["case"].removeprefix("'")  # which keeps a spreadsheet from reading a formula
    name = f"{line['row']} {case}".strip()
    return Bar(
        f"{line['device']}, {line['model']}",
        f"{name} against {line['against']}",
        float(line["ratio"]) ** power,
        float(line["target"]) ** power if line["target"] else None,
        line["verdict"],
    )


def panels_of(lines: list[dict[str, str]]) -> list[Panel]:
    """One for each OpenMP row that was run with several numbers of threads."""
    points: dict[tuple[str, str, str], list[Point]] = {}
    for line in lines:
        threads = re.fullmatch(r"([1-9][0-9]*) threads?", line["case"])
        if threads and line["row"].startswith("omp-"):
            key = (f"{line['device']}, {line['model']}", line["row"], line["against"])
            point = Point(int(threads[1]), float(line["ferry"]), float(line["other"]))
            points.setdefault(key, []).append(point)
    return [
        Panel(*key, sorted(found, key=lambda point: point.threads))
        for key, found in points.items()
        if len({point.threads for point in found}) > 1
    ]


def text(x: float, y: float, words: str, style: str = "") -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" {style}>{escape(words)}</text>'


def box(x: float, y: float, width: float, height: float, colour: str) -> str:
    size = f'width="{width:.1f}" height="{height:.1f}"'
    return f'<rect x="{x:.1f}" y="{y:.1f}" {size} fill="{colour}"/>'


def begin_chart(width: int, height: int, title: str) -> Iterator[str]:
    yield (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}" font-family="sans-serif" font-size="11">'
    )
    yield box(0, 0, width, height, "white")
    yield text(8, 18, title, 'font-size="14" font-weight="bold"')


def draw_bars(bars: list[Bar]) -> Iterator[str]:
    low = math.floor(math.log2(min(0.5, *(bar.speed for bar in bars))))
    high = math.ceil(math.log2(max(2.0, *(bar.speed for bar in bars))))

    def place(speed: float) -> float:
        return LEFT + PLOT * (math.log2(speed) - low) / (high - low)

    devices = [(name, list(group)) for name, group in groupby(bars, lambda bar: bar.device)]
    width, height = LEFT + PLOT + RIGHT, TOP + LINE * (len(bars) + 2 * len(devices))
    title = "Ferry's speed, where the other side's is 1. Further right is faster."
    yield from begin_chart(width, height, title)
    for index, (verdict, words) in enumerate(LEGEND.items()):
        yield box(8 + 120 * index, 28, 10, 10, COLOURS[verdict])
        yield text(22 + 120 * index, 37, words)
    yield box(372, 27, 2, 12, "black")
    yield text(380, 37, "target")
    for power in range(low, high + 1):
        yield box(place(2**power), TOP - 4, 1, height - TOP, "#e3e6ea" if power else "#555")
        if power % math.ceil((high - low) / MOST_LABELS) == 0:
            yield text(place(2**power), TOP - 8, f"{2**power:g}", 'text-anchor="middle"')

    y = TOP
    for name, group in devices:
        yield text(8, y + 12, name, 'font-weight="bold"')
        for bar in group:
            y += LINE
            begin, end = sorted((place(1), place(bar.speed)))
            yield text(LEFT - 8, y + 12, bar.label, 'text-anchor="end"')
            yield box(begin, y + 3, max(end - begin, 2), LINE - 5, COLOURS[bar.verdict])
            if bar.target is not None:
                yield box(place(bar.target) - 1, y + 1, 2, LINE - 1, "black")
            yield text(width - 8, y + 12, f"{bar.speed:.2f}", 'text-anchor="end"')
        y += 2 * LINE
    yield "</svg>"


def round_step(highest: float) -> float:
    """1, 2 or 5 times a power of ten, of which five or fewer reach `highest`."""
    power = 10.0 ** math.floor(math.log10(highest / 5))
    return next(power * digit for digit in (1, 2, 5, 10) if 5 * power * digit >= highest)


def draw_panel(panel: Panel, left: int) -> Iterator[str]:
    """Threads double from left to right. Rates start at 0."""
    highest = max(max(point.ferry, point.other) for point in panel.points)
    step = round_step(highest)
    steps = math.ceil(highest / step)
    fewest, most = panel.points[0].threads, panel.points[-1].threads
    bottom = PANEL_TOP + PANEL_HEIGHT

    def across(threads: int) -> float:
        return left + PANEL_WIDTH * math.log(threads / fewest) / math.log(most / fewest)

    def up(rate: float) -> float:
        return bottom - PANEL_HEIGHT * rate / (steps * step)

    yield text(left - 30, PANEL_TOP - 28, panel.row, 'font-weight="bold"')
    yield text(left - 30, PANEL_TOP - 14, TITLES.get(panel.row, ""))
    for index in range(steps + 1):
        yield box(left, up(index * step), PANEL_WIDTH, 1, "#e3e6ea" if index else "#555")
        yield text(left - 8, up(index * step) + 4, f"{index * step:g}", 'text-anchor="end"')
    for point in panel.points:
        yield text(across(point.threads), bottom + 16, str(point.threads), 'text-anchor="middle"')
    for index, words in enumerate(("host threads", panel.device)):
        yield text(left + PANEL_WIDTH / 2, bottom + 32 + 16 * index, words, 'text-anchor="middle"')
    for colour, rates in (
        (OTHER_COLOUR, [point.other for point in panel.points]),
        (FERRY_COLOUR, [point.ferry for point in panel.points]),
    ):
        places = [(across(point.threads), up(rate)) for point, rate in zip(panel.points, rates)]
        line = " ".join(f"{x:.1f},{y:.1f}" for x, y in places)
        yield f'<polyline points="{line}" fill="none" stroke="{colour}" stroke-width="2"/>'
        for x, y in places:
            yield f'<circle cx="{x:.1f}" cy="{y:.1f}" r="3" fill="{colour}"/>'
        figure = f"{rates[-1]:.{0 if rates[-1] >= 100 else 1}f}"
        yield text(places[-1][0] + 7, places[-1][1] + 4, figure, f'fill="{colour}"')


def draw_threads(panels: list[Panel]) -> Iterator[str]:
    width = max(len(panels), 2) * (PANEL_WIDTH + PANEL_GAP)
    title = "Thousands of OpenMP regions a second, from one binary. Higher is faster."
    yield from begin_chart(width, PANEL_TOP + PANEL_HEIGHT + 58, title)
    for left, colour, name in ((8, FERRY_COLOUR, "Ferry"), (78, OTHER_COLOUR, panels[0].against)):
        yield box(left, 28, 10, 10, colour)
        yield text(left + 14, 37, name)
    for index, panel in enumerate(panels):
        yield from draw_panel(panel, PANEL_GAP // 2 + index * (PANEL_WIDTH + PANEL_GAP))
    yield "</svg>"


def draw(path: str, against_threads: bool) -> Iterator[str]:
    lines = read_ratios(path)
    if not lines:
        sys.exit(f"{path} has no ratio to draw: run ferry-bench without --quick")
    if not against_threads:
        return draw_bars([bar_of(line) for line in lines])
    panels = panels_of(lines)
    if not panels:
        sys.exit(f"{path} has no OpenMP row with several threads: run ferry-bench omp-tiny on CUDA")
    return draw_threads(panels)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, epilog="The SVG goes to stdout.")
    parser.add_argument("csv", help="a file from ferry-bench --csv")
    parser.add_argument("--threads", action="store_true", help="draw rates against host threads")
    arguments = parser.parse_args()
    path = arguments.csv
    try:
        chart = "\n".join(draw(path, arguments.threads))
    except OSError as error:
        sys.exit(f"cannot read {path}: {error.strerror}")
    except (KeyError, ValueError, ArithmeticError, csv.Error) as error:
        sys.exit(f"{path} is not as ferry-bench --csv writes it: {error!r}")
    print(chart)


if __name__ == "__main__":
    main()
