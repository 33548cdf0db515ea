"""A system as boxes on a grid, with wires that run in the gaps between them and so cross no box."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from heapq import heappop, heappush
from itertools import accumulate
from typing import NamedTuple

from tierod.master.network import Network
from tierod.ssp.geometry import corners

WIDTH, HEIGHT, COLUMNS = 138, 56, 7
MARGIN, TRACK, WIDEST_GAP = 14, 7, 120

Pair = tuple[str, str]


class Box(NamedTuple):
    name: str
    model: str
    meaning: str
    x: float
    y: float


class Wire(NamedTuple):
    source: str
    target: str
    signals: Sequence[str]
    points: str
    returns: bool  # To a box that is listed earlier.


@dataclass(frozen=True)
class Diagram:
    boxes: Sequence[Box]
    wires: Sequence[Wire]
    width: float
    height: float
    box_size: tuple[int, int] = WIDTH, HEIGHT


def diagram(network: Network) -> Diagram:
    """One wire stands for all the connections from one component to another."""
    signals: dict[Pair, list[str]] = defaultdict(list)
    for link in network.links:
        if link.source.element and link.target.element:
            signals[link.source.element, link.target.element].append(f"{link.source} → {link.target}")
    cells = _cells(list(network.members), list(signals))
    leaving, arriving = _pins(list(signals), cells, 0), _pins(list(signals), cells, 1)

    # Gap n is left of column n, and gutter n is above row n. A wire that needs no gutter has one leg.
    across, along = _Channels(WIDTH), _Channels(HEIGHT)
    order = {name: n for n, name in enumerate(cells)}
    returns = {pair: order[pair[1]] <= order[pair[0]] for pair in signals}
    for pair in signals:
        (column, row), (to_column, to_row) = cells[pair[0]], cells[pair[1]]
        start, end = row + leaving[pair], to_row + arriving[pair]
        if to_column == column + 1:
            across.add(to_column, (pair, 0), start, end)
        else:
            gutter = max(row, to_row) + (returns[pair] and to_row <= row)
            across.add(column + 1, (pair, 0), start, gutter)
            along.add(gutter, (pair, 0), column + 1, to_column)
            across.add(to_column, (pair, 1), gutter, end)
    left, x = across.laid_out(max((column for column, _ in cells.values()), default=0) + 1)
    top, y = along.laid_out(max((row for _, row in cells.values()), default=0) + 1)

    wires = []
    for pair, names in signals.items():
        (column, row), (to_column, to_row) = cells[pair[0]], cells[pair[1]]
        start, end = top[row] + leaving[pair] * HEIGHT, top[to_row] + arriving[pair] * HEIGHT
        path = [(left[column] + WIDTH, start), (x[pair, 0], start)]
        if (pair, 1) in x:
            path += [(x[pair, 0], y[pair, 0]), (x[pair, 1], y[pair, 0])]
        path += [(path[-1][0], end), (left[to_column], end)]
        wires.append(Wire(*pair, names, " ".join(f"{a:.1f},{b:.1f}" for a, b in path), returns[pair]))
    boxes = [
        Box(name, network.described(name).name, network.described(name).summary, left[column], top[row])
        for name, (column, row) in cells.items()
    ]
    return Diagram(boxes, wires, left[-1], top[-1])


def _cells(names: Sequence[str], pairs: Sequence[Pair]) -> dict[str, tuple[int, int]]:
    """The column and row of each box. A long chain wraps as text does."""
    places = corners(names, pairs)
    columns, rows = (
        {at: n for n, at in enumerate(sorted({each[axis] for each in places.values()}))} for axis in (0, 1)
    )
    depths: Counter[int] = Counter()
    for x, y in places.values():
        depths[columns[x] // COLUMNS] = max(depths[columns[x] // COLUMNS], rows[y] + 1)
    tops = [0, *accumulate(depths[band] for band in range(len(depths)))]
    return {name: (columns[x] % COLUMNS, tops[columns[x] // COLUMNS] + rows[y]) for name, (x, y) in places.items()}


def _pins(pairs: Sequence[Pair], cells: Mapping[str, tuple[int, int]], end: int) -> dict[Pair, float]:
    """How far down its box's side each wire meets it, as a fraction."""
    sides = defaultdict(list)
    for pair in pairs:
        sides[pair[end]].append(pair)

    def height(pair: Pair) -> tuple[int, int]:
        step = cells[pair[1]][0] - cells[pair[0]][0]
        return cells[pair[1 - end]][1], 0 if step == 1 else -step

    return {
        pair: (n + 1) / (len(side) + 1) for side in sides.values() for n, pair in enumerate(sorted(side, key=height))
    }


class _Channels:
    """The gaps between columns, or between rows. Legs share a track unless they overlap."""

    def __init__(self, box: int) -> None:
        self.box = box
        self.legs: dict[int, list[tuple[float, float, tuple[Pair, int]]]] = defaultdict(list)

    def add(self, gap: int, leg: tuple[Pair, int], start: float, end: float) -> None:
        self.legs[gap].append((min(start, end), max(start, end), leg))

    def laid_out(self, count: int) -> tuple[list[float], dict[tuple[Pair, int], float]]:
        """Where each box starts, followed by the whole size; and where each leg runs."""
        starts, places, edge = [], dict[tuple[Pair, int], float](), 0.0
        for gap in range(count + 1):
            busy: list[tuple[float, int]] = []
            tracks = {}
            for start, end, leg in sorted(self.legs[gap]):
                tracks[leg] = heappop(busy)[1] if busy and busy[0][0] < start else len(busy)
                heappush(busy, (end, tracks[leg]))
            spread = min(TRACK * max(len(busy) - 1, 0), WIDEST_GAP)
            places |= {leg: edge + MARGIN + spread * track / max(len(busy) - 1, 1) for leg, track in tracks.items()}
            starts.append(edge + spread + 2 * MARGIN if busy or 0 < gap < count else edge + 1)
            edge = starts[-1] + self.box
        return starts, places
