"""Where each node of an ego map goes. No physics and no chance: the same graph gives the same map.

A node is a point on its ring, and its box grows outwards from that point. Each box has a row of its own on its side of
the centre, which is why boxes cannot overlap, however long their labels are.
"""

import math
from dataclasses import dataclass

from wcwidth import wcwidth

from hub.home.text import printable
from hub.knowledge.graph.ego import Ego, Node

BOX_HEIGHT = 26
CELL_WIDTH = 7.5  # of a monospaced character; the drawing fits each label to its width, whatever the font
PADDING = 10
_ROW = BOX_HEIGHT + 6
_MOST_CELLS = 26
_RADIUS, _WIDEST_RADIUS = 230.0, 380.0
_RING_GAP = 110


@dataclass(frozen=True)
class Box:
    left: float
    top: float
    width: float
    height: float

    @property
    def right(self) -> float:
        return self.left + self.width

    @property
    def bottom(self) -> float:
        return self.top + self.height

    def touches(self, other: "Box", margin: float = 2) -> bool:
        return (
            self.left < other.right + margin
            and other.left < self.right + margin
            and self.top < other.bottom + margin
            and other.top < self.bottom + margin
        )


@dataclass(frozen=True)
class Placed:
    node: Node | None  # None is the [+N more] box
    text: str
    ring: int
    x: float
    y: float
    box: Box


def lay_out(ego: Ego) -> list[Placed]:
    """The centre, then each ring clockwise from the top."""
    first = _first_ring([*ego.first, None] if ego.more else [*ego.first], ego.more)
    return [_place(ego.centre, ego.centre.label, 0, 0, 0), *first, *_second_ring(ego.second, first)]


def fitted(label: str, most_cells: int = _MOST_CELLS) -> tuple[str, int]:
    """The label, cut to fit, and how many character cells it takes."""
    text, cells = "", 0
    for character in printable(label):
        width = max(0, wcwidth(character))
        if cells + width > most_cells or len(text) >= 3 * most_cells:
            return f"{text}…", cells + 1
        text, cells = text + character, cells + width
    return text, max(1, cells)


def _place(node: Node | None, label: str, ring: int, x: float, y: float) -> Placed:
    text, cells = fitted(label)
    width = cells * CELL_WIDTH + 2 * PADDING
    x, y = round(x, 1) + 0.0, round(y, 1) + 0.0  # adding 0.0 turns -0.0 into 0.0
    left = -width / 2 if ring == 0 else x if x > 0 else x - width
    return Placed(node, text, ring, x, y, Box(left, y - BOX_HEIGHT / 2, width, BOX_HEIGHT))


def _first_ring(nodes: list[Node | None], more: int) -> list[Placed]:
    rows = math.ceil(len(nodes) / 2)
    half_height = max(_RADIUS, rows * _ROW / 2 + BOX_HEIGHT)
    half_width = min(half_height, _WIDEST_RADIUS)
    placed = []
    for side, half in ((1, nodes[:rows]), (-1, nodes[rows:])):
        for node, y in zip(half, _heights(len(half), half_height), strict=True):
            x = half_width * math.sqrt(1 - (y / half_height) ** 2)
            placed.append(_place(node, node.label if node else f"[+{more:,} more]", 1, side * x, side * y))
    return placed


def _heights(count: int, radius: float) -> list[float]:
    """From the top of a half ring to its bottom: at equal angles while that leaves each a row, else in equal rows."""
    heights = [-radius * math.cos(math.pi * (position + 0.5) / count) for position in range(count)]
    if count < 2 or heights[1] - heights[0] >= _ROW:
        return heights
    step = 2 * (radius - BOX_HEIGHT) / count
    return [(position - (count - 1) / 2) * step for position in range(count)]


def _second_ring(children: list[tuple[Node, Node]], first: list[Placed]) -> list[Placed]:
    """Each child stays on its parent's side, as level with it as the others allow."""
    parents = {at.node: at for at in first}
    placed = []
    for side in (1, -1):
        wishes = [(parents[parent].y * 1.2, child) for child, parent in children if parents[parent].x * side > 0]
        if not wishes:
            continue
        wishes.sort(key=lambda wish: wish[0])
        heights = _spread([wish for wish, _ in wishes])
        inner = [at for at in first if at.x * side > 0]
        half_width = max(abs(at.x) + at.box.width for at in inner) + _RING_GAP
        half_height = max(half_width, 1.5 * max(map(abs, heights)))
        half = []
        for (_, child), y in zip(wishes, heights, strict=True):
            beside = max((abs(at.x) + at.box.width for at in inner if abs(at.y - y) < 2 * _ROW), default=0)
            x = max(half_width * math.sqrt(1 - (y / half_height) ** 2), beside + _RING_GAP / 2)
            half.append(_place(child, child.label, 2, side * x, y))
        placed += half[::side]
    return placed


def _spread(wishes: list[float]) -> list[float]:
    """The heights nearest to these ascending ones that are a row apart: runs that collide merge around their mean."""
    runs: list[tuple[float, int]] = []  # middle and length
    for wish in wishes:
        middle, length = wish, 1
        while runs and middle - runs[-1][0] < (length + runs[-1][1]) * _ROW / 2:
            above, its_length = runs.pop()
            middle, length = (middle * length + above * its_length) / (length + its_length), length + its_length
        runs.append((middle, length))
    return [middle + (row - (length - 1) / 2) * _ROW for middle, length in runs for row in range(length)]
