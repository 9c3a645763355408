"""Draws a chart as an SVG file, with nothing but the standard library."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

Points = list[tuple[float, float]]

WIDTH, HEIGHT = 560, 320
LEFT, RIGHT, TOP, BOTTOM = 66, 540, 34, 274
BLUE, RED, BLACK = "#0072b2", "#d55e00", "#222222"


@dataclass
class Axis:
    label: str
    low: float
    high: float
    tick: float

    def ticks(self) -> list[float]:
        first, last = math.ceil(self.low / self.tick - 1e-9), math.floor(self.high / self.tick + 1e-9)
        return [i * self.tick for i in range(first, last + 1)]

    def place(self, value: float, start: float, end: float) -> float:
        return start + (value - self.low) / (self.high - self.low) * (end - start)


class Chart:
    def __init__(self, x: Axis, y: Axis) -> None:
        self.x, self.y = x, y
        self.marks: list[str] = []
        self.legend: list[str] = []

    def lines(self, label: str, lines: Iterable[Points], colour: str = BLUE, width: float = 1.8) -> None:
        data = "".join("M" + "L".join(map(self._place, line)) for line in lines)
        self._add(label, "―", data, colour, width)

    def dots(self, label: str, points: Points, colour: str = BLUE) -> None:
        self._add(label, "●", "".join(f"M{self._place(point)}h.1" for point in points), colour, 6)

    def theory(self, label: str, *functions: Callable[[float], float]) -> None:
        xs = [self.x.low + (self.x.high - self.x.low) * i / 200 for i in range(201)]
        self.lines(label, ([(x, function(x)) for x in xs] for function in functions), BLACK, 1)

    def save(self, path: Path) -> None:
        parts = [f'<rect width="{WIDTH}" height="{HEIGHT}" fill="white"/>']
        for value in self.x.ticks():
            x = self.x.place(value, LEFT, RIGHT)
            parts.append(f'<path d="M{x:.1f} {TOP}V{BOTTOM}" stroke="#e4e4e4"/>')
            parts.append(f'<text x="{x:.1f}" y="{BOTTOM + 17}">{value:g}</text>')
        for value in self.y.ticks():
            y = self.y.place(value, BOTTOM, TOP)
            parts.append(f'<path d="M{LEFT} {y:.1f}H{RIGHT}" stroke="#e4e4e4"/>')
            parts.append(f'<text x="{LEFT - 6}" y="{y + 4:.1f}" text-anchor="end">{value:g}</text>')
        frame = f'<rect x="{LEFT}" y="{TOP}" width="{RIGHT - LEFT}" height="{BOTTOM - TOP}"'
        parts += [
            f'{frame} fill="none" stroke="#777"/><clipPath id="frame">{frame}/></clipPath>',
            '<g clip-path="url(#frame)" fill="none" stroke-linecap="round" stroke-linejoin="round">',
            *self.marks,
            "</g>",
            f'<text x="{(LEFT + RIGHT) / 2}" y="{HEIGHT - 8}">{self.x.label}</text>',
            f'<text transform="translate(16 {(TOP + BOTTOM) / 2}) rotate(-90)">{self.y.label}</text>',
            f'<text x="{LEFT}" y="22" text-anchor="start">{"&#8195;".join(self.legend)}</text>',
        ]
        opening = (
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{HEIGHT}" '
            'font-family="sans-serif" font-size="13" text-anchor="middle">'
        )
        path.write_text("\n".join([opening, *parts, "</svg>\n"]), encoding="utf-8")

    def _place(self, point: tuple[float, float]) -> str:
        return f"{self.x.place(point[0], LEFT, RIGHT):.1f} {self.y.place(point[1], BOTTOM, TOP):.1f}"

    def _add(self, label: str, symbol: str, data: str, colour: str, width: float) -> None:
        self.marks.append(f'<path d="{data}" stroke="{colour}" stroke-width="{width}"/>')
        self.legend.append(f'<tspan fill="{colour}">{symbol} {label}</tspan>')
