"""The lines, edge labels and frame of a laid-out map: all that the SVG template needs."""

import math
from collections import Counter
from dataclasses import dataclass

from hub.knowledge.graph.ego import Edge, Ego
from hub.knowledge.graph.entities import RELATES_TO
from hub.knowledge.graph.labels import cells_of, fitted
from hub.knowledge.graph.layout import BOX_HEIGHT, Box, Placed, lay_out

Point = tuple[float, float]

_LABEL_CELL, _LABEL_HEIGHT = 6.5, 16
_LABEL_SPOTS = (0.6, 0.7, 0.5, 0.8, 0.4, 0.3)  # how far along its edge a label may sit, best first
_MOST_LABELS = 200
_MARGIN = 24


@dataclass(frozen=True)
class Line:
    edge: Edge
    path: str
    directed: bool
    within_ring: bool
    text: str
    label: Box | None  # None where it would crowd the map; the edge's tooltip and the table still have it


@dataclass(frozen=True)
class Drawing:
    nodes: list[Placed]
    lines: list[Line]
    folded_path: str | None  # the line to [+N more]
    frame: Box


def draw(ego: Ego) -> Drawing:
    nodes = lay_out(ego)
    places = {at.node: at for at in nodes}
    taken = [at.box for at in nodes]
    drawn: Counter[frozenset[str]] = Counter()
    lines: list[Line] = []
    # The centre's own edges choose their labels' places first.
    for edge in sorted(ego.edges, key=lambda edge: ego.centre not in (edge.source, edge.target)):
        source = places[edge.source]
        target = places[edge.target]
        inner, outer = sorted((source, target), key=lambda at: (at.ring, at.x, at.y))
        pair = frozenset((edge.source.key, edge.target.key))
        curve = _curve(inner, outer, drawn[pair])
        drawn[pair] += 1
        text = fitted(edge.type, 16)
        # Away from the centre, a plain line says `relates_to` well enough, and dozens of labels would bury the rest.
        is_named = len(lines) < _MOST_LABELS and (edge.type != RELATES_TO or inner.ring == 0)
        label = _free_spot(curve, cells_of(text) * _LABEL_CELL + 6, taken) if is_named else None
        if label:
            taken.append(label)
        path = _path(*curve) if inner is source else _path(*reversed(curve))
        lines.append(Line(edge, path, edge.type != RELATES_TO, source.ring == target.ring, text, label))
    folded_path = _path(*_curve(nodes[0], places[None], 0)) if None in places else None
    return Drawing(nodes, lines, folded_path, _frame(taken))


def _frame(boxes: list[Box]) -> Box:
    """Return a box around all the others, with the centre in its middle."""
    widest = max(max(-box.left, box.right) for box in boxes)
    highest = max(max(-box.top, box.bottom) for box in boxes)
    half_width = math.ceil(widest) + _MARGIN
    half_height = max(150, math.ceil(highest) + _MARGIN)
    return Box(-half_width, -half_height, 2 * half_width, 2 * half_height)


def _path(*points: Point) -> str:
    return "M{}Q{} {}".format(*(f"{x:.1f} {y:.1f}" for x, y in points))


def _curve(inner: Placed, outer: Placed, earlier: int) -> tuple[Point, Point, Point]:
    """Return a quadratic curve between two boxes. Each further edge of one pair bows out more, to alternate sides."""
    start, end = _ends(inner, outer)
    x = (start[0] + end[0]) / 2
    y = (start[1] + end[1]) / 2
    if inner.ring == outer.ring and inner.x * outer.x > 0:
        x -= math.copysign(min(70, abs(x) / 2), x)
    elif inner.ring and inner.x * outer.x < 0 and abs(y) < 60:
        y += math.copysign(120, y)  # around the centre, not through it
    bow = 40 * math.ceil(earlier / 2) * (-1) ** earlier
    length = math.dist(start, end)
    x -= bow * (end[1] - start[1]) / length
    y += bow * (end[0] - start[0]) / length
    return start, (x, y), end


def _ends(inner: Placed, outer: Placed) -> tuple[Point, Point]:
    """Return where a line leaves the inner box, and where it meets the outer one."""
    x, y = outer.x, outer.y
    if inner.ring == 0:
        if abs(y) > 3 * abs(x):  # so steep that the box would hide half of the arrowhead
            x += math.copysign(12, x)
            y -= math.copysign(BOX_HEIGHT / 2, y)
        reach = 1 / max(abs(x) / (inner.box.width / 2 + 3), abs(y) / (BOX_HEIGHT / 2 + 3))
        return (x * reach, y * reach), (x, y)
    if inner.ring < outer.ring and inner.x * outer.x > 0:
        return (inner.x + math.copysign(inner.box.width, inner.x), inner.y), (x, y)
    return (inner.x, inner.y), (x, y)


def _free_spot(curve: tuple[Point, Point, Point], width: float, taken: list[Box]) -> Box | None:
    for along in _LABEL_SPOTS:
        weights = ((1 - along) ** 2, 2 * along * (1 - along), along**2)
        x = sum(weight * point[0] for weight, point in zip(weights, curve, strict=True))
        y = sum(weight * point[1] for weight, point in zip(weights, curve, strict=True))
        box = Box(round(x - width / 2, 1), round(y - _LABEL_HEIGHT / 2, 1), width, _LABEL_HEIGHT)
        if not any(map(box.touches, taken)):
            return box
    return None
