"""Where each node of an ego map goes. No physics and no chance: the same graph gives the same map.

A node is a point on its ring, and its box grows outwards from that point. Each box has a row of its own on its side of
the centre, which is why boxes cannot overlap, however long their labels are.
"""

import math
from dataclasses import dataclass

from hub.knowledge.graph.ego import Ego, Node
from hub.knowledge.graph.labels import cells_of, told_apart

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
    """Place the centre, then each ring clockwise from the top."""
    nodes = [ego.centre, *ego.first, *(node for node, _ in ego.second)]
    texts = told_apart([node.label for node in nodes], _MOST_CELLS)
    centre = _place(ego.centre, texts[ego.centre.label], 0, 0, 0)
    first = _first_ring(ego, texts)
    right = _second_half_ring(ego.second, first, texts, side=1)
    left = _second_half_ring(ego.second, first, texts, side=-1)
    return [centre, *first, *right, *reversed(left)]


def _place(node: Node | None, text: str, ring: int, x: float, y: float) -> Placed:
    width = cells_of(text) * CELL_WIDTH + 2 * PADDING
    x, y = round(x, 1) + 0.0, round(y, 1) + 0.0  # adding 0.0 turns -0.0 into 0.0
    if ring == 0:
        left = -width / 2
    elif x > 0:
        left = x
    else:
        left = x - width
    return Placed(node, text, ring, x, y, Box(left, y - BOX_HEIGHT / 2, width, BOX_HEIGHT))


def _first_ring(ego: Ego, texts: dict[str, str]) -> list[Placed]:
    nodes: list[Node | None] = list(ego.first)
    if ego.more:
        nodes.append(None)
    rows = math.ceil(len(nodes) / 2)
    half_height = max(_RADIUS, rows * _ROW / 2 + BOX_HEIGHT)
    half_width = min(half_height, _WIDEST_RADIUS)
    placed = []
    for side, half in ((1, nodes[:rows]), (-1, nodes[rows:])):
        for node, y in zip(half, _heights(len(half), half_height), strict=True):
            x = half_width * math.sqrt(1 - (y / half_height) ** 2)
            text = texts[node.label] if node else f"[+{ego.more:,} more]"
            placed.append(_place(node, text, 1, side * x, side * y))
    return placed


def _heights(count: int, radius: float) -> list[float]:
    """Space a half ring from top to bottom: at equal angles while that leaves each a row, else in equal rows."""
    heights = [-radius * math.cos(math.pi * (position + 0.5) / count) for position in range(count)]
    if count < 2 or heights[1] - heights[0] >= _ROW:
        return heights
    step = 2 * (radius - BOX_HEIGHT) / count
    return [(position - (count - 1) / 2) * step for position in range(count)]


def _second_half_ring(
    children: list[tuple[Node, Node]], first: list[Placed], texts: dict[str, str], side: int
) -> list[Placed]:
    """Place the children of one side's nodes from top to bottom, each as level with its parent as the others allow."""
    parents = {at.node: at for at in first if at.x * side > 0}
    wishes = [(parents[parent].y * 1.2, child) for child, parent in children if parent in parents]
    if not wishes:
        return []
    wishes.sort(key=lambda wish: wish[0])
    heights = _spread([wish for wish, _ in wishes])
    half_width = max(map(_reach, parents.values())) + _RING_GAP
    half_height = max(half_width, 1.5 * max(map(abs, heights)))
    placed = []
    for (_, child), y in zip(wishes, heights, strict=True):
        on_ring = half_width * math.sqrt(1 - (y / half_height) ** 2)
        beside = [_reach(at) for at in parents.values() if abs(at.y - y) < 2 * _ROW]
        x = max(on_ring, max(beside, default=0) + _RING_GAP / 2)
        placed.append(_place(child, texts[child.label], 2, side * x, y))
    return placed


def _reach(placed: Placed) -> float:
    """Return how far a box's outer edge is from the middle."""
    return abs(placed.x) + placed.box.width


def _spread(wishes: list[float]) -> list[float]:
    """Return the heights nearest to these ascending ones that are a row apart. Runs that collide merge."""
    runs: list[tuple[float, int]] = []  # middle and length
    for middle in wishes:
        length = 1
        while runs and middle - runs[-1][0] < (length + runs[-1][1]) * _ROW / 2:
            above, its_length = runs.pop()
            middle = (middle * length + above * its_length) / (length + its_length)
            length += its_length
        runs.append((middle, length))
    heights = []
    for middle, length in runs:
        heights += [middle + (row - (length - 1) / 2) * _ROW for row in range(length)]
    return heights
