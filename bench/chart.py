#!/usr/bin/env python3
"""Draws ferry-bench's CSV as an SVG chart: how much faster or slower Ferry is than each rival."""

import argparse
import csv
import math
import sys
from dataclasses import dataclass
from itertools import groupby
from typing import Iterator, Optional
from xml.sax.saxutils import escape

LINE, LEFT, PLOT, RIGHT, TOP = 16, 370, 440, 70, 64
COLOURS = {"met": "#2b7bba", "MISSED": "#d1495b", "peer": "#9aa5b1"}
LEGEND = {"met": "target met", "MISSED": "target missed", "peer": "peer, no target"}


@dataclass
class Bar:
    device: str
    label: str
    speed: float  # Ferry's, where the rival's is 1
    target: Optional[float]
    verdict: str


def read_bars(path: str) -> list[Bar]:
    """The lines that have a judged ratio. Differences and quick runs have none."""
    bars = []
    with open(path, newline="", encoding="utf-8-sig") as file:
        for line in csv.DictReader(file, restval=""):
            if line["verdict"] not in COLOURS or not line["ratio"]:
                continue
            power = 1 if line["better"] == "higher" else -1
            name = f"{line['row']} {line['case']}".strip()
            bars.append(
                Bar(
                    f"{line['device']}, {line['model']}",
                    f"{name} against {line['against']}",
                    float(line["ratio"]) ** power,
                    float(line["target"]) ** power if line["target"] else None,
                    line["verdict"],
                )
            )
    return bars


def text(x: float, y: float, words: str, style: str = "") -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" {style}>{escape(words)}</text>'


def box(x: float, y: float, width: float, height: float, colour: str) -> str:
    size = f'width="{width:.1f}" height="{height:.1f}"'
    return f'<rect x="{x:.1f}" y="{y:.1f}" {size} fill="{colour}"/>'


def draw(bars: list[Bar]) -> Iterator[str]:
    low = math.floor(math.log2(min(0.5, *(bar.speed for bar in bars))))
    high = math.ceil(math.log2(max(2.0, *(bar.speed for bar in bars))))

    def place(speed: float) -> float:
        return LEFT + PLOT * (math.log2(speed) - low) / (high - low)

    devices = [(name, list(group)) for name, group in groupby(bars, lambda bar: bar.device)]
    width, height = LEFT + PLOT + RIGHT, TOP + LINE * (len(bars) + 2 * len(devices))
    yield (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}" font-family="sans-serif" font-size="11">'
    )
    yield box(0, 0, width, height, "white")
    title = "Ferry's speed, where the other side's is 1. Further right is faster."
    yield text(8, 18, title, 'font-size="14" font-weight="bold"')
    for index, (verdict, words) in enumerate(LEGEND.items()):
        yield box(8 + 120 * index, 28, 10, 10, COLOURS[verdict])
        yield text(22 + 120 * index, 37, words)
    yield box(372, 27, 2, 12, "black")
    yield text(380, 37, "target")
    for power in range(low, high + 1):
        yield box(place(2**power), TOP - 4, 1, height - TOP, "#e3e6ea" if power else "#555")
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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, epilog="The SVG goes to stdout.")
    parser.add_argument("csv", help="a file from ferry-bench --csv")
    path = parser.parse_args().csv
    try:
        bars = read_bars(path)
    except OSError as error:
        sys.exit(f"cannot read {path}: {error.strerror}")
    except (KeyError, ValueError, ZeroDivisionError, csv.Error) as error:
        sys.exit(f"{path} is not as ferry-bench --csv writes it: {error!r}")
    if not bars:
        sys.exit(f"{path} has no ratio to draw: run ferry-bench without --quick")
    print("\n".join(draw(bars)))


if __name__ == "__main__":
    main()
