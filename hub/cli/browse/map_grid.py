"""An ego map on the character grid. The same graph at the same size always gives the same map.

The first ring is an ellipse, clockwise from the top. Each node has a row of its own on its side of the centre, and its
edge runs along that row to a trunk. So no label or edge can cross another, however many there are.
"""

import math
from collections import defaultdict
from dataclasses import dataclass, field

from rich.cells import cell_len, set_cell_size

from hub.cli.browse.cells import edge_style
from hub.home.text import one_line, printable
from hub.knowledge.graph.ego import Edge, Ego, Node
from hub.knowledge.graph.entities import RELATES_TO
from hub.knowledge.graph.labels import told_apart

RIGHT, LEFT = 1, -1
_TRUNK = 2  # how far each is from the middle
_NAMED_EDGE, _BARE_EDGE = 14, 3  # in cells
_LEAST_HALF_WIDTH = 36  # a narrower window scrolls
_ROOM_TO_NAME_TWO_HOPS = 68
_MOST_LABEL = 42
_LEAST_BULGE = 3
_LINE = "dim"
# By whether the line goes up, down, left and right.
_JOINTS = {
    (True, True, False, False): "│",
    (False, False, True, True): "─",
    (False, True, False, True): "╭",
    (False, True, True, False): "╮",
    (True, False, False, True): "╰",
    (True, False, True, False): "╯",
    (True, True, False, True): "├",
    (True, True, True, False): "┤",
    (False, True, True, True): "┬",
    (True, False, True, True): "┴",
    (True, True, True, True): "┼",
}


@dataclass(eq=False)
class Spot:
    """A node's place, counted in cells from the middle."""

    node: Node | None  # None is `[+N more]`
    ring: int
    parent: "Spot | None" = None
    children: list["Spot"] = field(default_factory=list)
    x: int = 0  # of its first cell
    y: int = 0
    width: int = 0

    @property
    def key(self) -> str | None:
        return self.node.key if self.node else None


@dataclass(frozen=True)
class Piece:
    x: int
    text: str
    style: str
    spot: Spot | None = None


class MapGrid:
    def __init__(self, ego: Ego, width: int, height: int) -> None:
        self.ego = ego
        self.rows: dict[int, list[Piece]] = defaultdict(list)  # by y
        self.half_width = max(_LEAST_HALF_WIDTH, (width - 1) // 2)
        self._half_height = max(2, (height - 1) // 2)
        are_edges_named = not ego.second or self.half_width >= _ROOM_TO_NAME_TWO_HOPS
        self._edge_length = _NAMED_EDGE if are_edges_named else _BARE_EDGE
        self._labels: dict[int, dict[str, str]] = {}  # by the room that they have
        self._strongest: dict[frozenset[str], Edge] = {}
        for edge in ego.edges:
            self._strongest.setdefault(frozenset((edge.source.key, edge.target.key)), edge)
        self.centre = _tree(ego)
        first = self.centre.children
        self.rings = [[self.centre], first, [child for parent in first for child in parent.children]]
        on_right = math.ceil(len(first) / 2)
        sides = {RIGHT: first[:on_right], LEFT: first[on_right:]}
        for side, spots in sides.items():
            self._give_rows(spots, side)
        self._rim = self._draw_centre(sides)
        for side, spots in sides.items():
            self._draw_side(spots, side)

    @property
    def spots(self) -> list[Spot]:
        return [spot for ring in self.rings for spot in ring]

    def _give_rows(self, spots: list[Spot], side: int) -> None:
        """Spread half a ring above and below the centre, with a row for each node's children beside it."""
        half = len(spots) // 2
        before, after = spots[:half], spots[len(spots) - half :]
        rows_needed = max(sum(map(_rows_of, before)), sum(map(_rows_of, after)))
        gap = max(0, min(2, (self._half_height - 1 - rows_needed) // max(1, half - 1 + len(spots) % 2)))
        start = 2
        if len(spots) % 2:
            middle = spots[half]
            _stack(middle, -side * ((_rows_of(middle) - 1) // 2), side)
            start = max(start, _rows_of(middle) // 2 + 1 + gap)
        elif half == 1:
            start += gap
        at = start
        for spot in after:
            _stack(spot, side * at, side)
            at += _rows_of(spot) + gap
        at = start
        for spot in reversed(before):
            _stack(spot, -side * (at + _rows_of(spot) - 1), side)
            at += _rows_of(spot) + gap

    def _draw_centre(self, sides: dict[int, list[Spot]]) -> int:
        """Draw the centre in its box, and return how far the box's sides are from the middle."""
        shares_its_row = any(len(spots) % 2 for spots in sides.values())
        room = self.half_width * 3 // 7 if shares_its_row else self.half_width
        label = _cut(self.ego.centre.label, min(room, _MOST_LABEL))
        rim = max(_TRUNK + 1, cell_len(label) // 2 + 2)
        padding = (2 * rim - 1 - cell_len(label)) // 2
        self._put_spot(self.centre, 1 - rim, set_cell_size(" " * padding + label, 2 * rim - 1))
        top = list("╭" + "─" * (2 * rim - 1) + "╮")
        bottom = list("╰" + "─" * (2 * rim - 1) + "╯")
        for side, spots in sides.items():
            if len(spots) > 1:
                top[rim + side * _TRUNK] = "┴"
                bottom[rim + side * _TRUNK] = "┬"
            wall = _joint(True, True, inward=False, outward=len(spots) % 2 == 1, side=side)
            self._put(0, rim, wall, "", side)
        self._put(-1, -rim, "".join(top), "", RIGHT)
        self._put(1, -rim, "".join(bottom), "", RIGHT)
        return rim

    def _draw_side(self, spots: list[Spot], side: int) -> None:
        ys = {spot.y for spot in spots}
        top, bottom = min(ys, default=0), max(ys, default=0)
        for y in range(top, bottom + 1):
            if abs(y) > 1:
                self._put(y, _TRUNK, _joint(y > top, y < bottom, inward=False, outward=y in ys, side=side), _LINE, side)
        radius = max(-top, bottom) + 1
        bulge = self._bulge()
        for spot in spots:
            start = (_TRUNK if spot.y else self._rim) + 1
            on_ring = _TRUNK + 1 + round(bulge * math.sqrt(1 - (spot.y / radius) ** 2))
            reach = max(start, on_ring) + self._edge_length
            self._draw_edge(spot, start, reach - start, side)
            room = self.half_width + 1 - reach
            if spot.children:
                room = (room - self._edge_length - 1) // 2
            self._draw_node(spot, reach, room, side)
            if spot.children:
                self._draw_children(spot, reach + spot.width, reach + min(room, _MOST_LABEL), side)

    def _bulge(self) -> int:
        """Return how much wider the ring is at its middle. Whole names count for more than a round ring."""
        if self.ego.second:
            return _LEAST_BULGE
        longest = max((cell_len(node.label) for node in self.ego.first), default=0) + 2
        spare = self.half_width - _TRUNK - self._edge_length - min(longest, _MOST_LABEL)
        return max(_LEAST_BULGE, min(spare, self.half_width // 3))

    def _draw_children(self, parent: Spot, start: int, trunk: int, side: int) -> None:
        self._put(parent.y, start, "─" * (trunk - start), _LINE, side)
        ys = [child.y for child in parent.children]
        reach = trunk + 1 + self._edge_length
        for child in parent.children:
            joint = _joint(child.y > min(ys), child.y < max(ys), inward=child.y == parent.y, outward=True, side=side)
            self._put(child.y, trunk, joint, _LINE, side)
            self._draw_edge(child, trunk + 1, self._edge_length, side)
            self._draw_node(child, reach, self.half_width + 1 - reach, side)

    def _draw_edge(self, spot: Spot, start: int, length: int, side: int) -> None:
        """Draw the strongest edge between a node and its parent."""
        parent = spot.parent.node if spot.parent else None
        if spot.node is None or parent is None:
            self._put(spot.y, start, "╌" * length, _LINE, side)
            return
        edge = self._strongest[frozenset((spot.node.key, parent.key))]
        name = _cut(edge.type, length - 3) if length >= _NAMED_EDGE else ""
        fill = "─" * (length - 3 - cell_len(name))
        shaft = f"{fill}{name}─" if side == RIGHT else f"─{name}{fill}"
        points_right = (edge.source.key == parent.key) == (side == RIGHT)
        if edge.type == RELATES_TO:
            text = f"─{shaft}─"
        elif points_right:
            text = f"─{shaft}►"
        else:
            text = f"◄{shaft}─"
        self._put(spot.y, start, text, edge_style(edge), side)

    def _draw_node(self, spot: Spot, reach: int, room: int, side: int) -> None:
        room = min(room, _MOST_LABEL) - 2  # less its brackets
        label = self._label(spot.node, room) if spot.node else f"+{self.ego.more:,} more"
        text = f"[{_cut(label, room)}]"
        self._put_spot(spot, _first_cell(reach, text, side), text)

    def _label(self, node: Node, room: int) -> str:
        if cell_len(node.label) <= room:
            return node.label
        if room not in self._labels:
            names = [spot.node.label for spot in self.spots if spot.node]
            self._labels[room] = told_apart(names, room - 1)
        return self._labels[room][node.label].replace("……", "…")

    def _put_spot(self, spot: Spot, x: int, text: str) -> None:
        spot.x = x
        spot.width = cell_len(text)
        self.rows[spot.y].append(Piece(x, text, "" if spot.ring else "bold", spot))

    def _put(self, y: int, reach: int, text: str, style: str, side: int) -> None:
        """Put text on one side, starting `reach` cells from the middle and going outwards."""
        self.rows[y].append(Piece(_first_cell(reach, text, side), text, style))


def _tree(ego: Ego) -> Spot:
    centre = Spot(ego.centre, 0)
    first = {node.key: Spot(node, 1, centre) for node in ego.first}
    centre.children = list(first.values())
    if ego.more:
        centre.children.append(Spot(None, 1, centre))
    for node, through in ego.second:
        parent = first[through.key]
        parent.children.append(Spot(node, 2, parent))
    return centre


def _rows_of(spot: Spot) -> int:
    return max(1, len(spot.children))


def _stack(spot: Spot, first_y: int, step: int) -> None:
    """Give the node's children a row each, and the node the middle one of those."""
    for position, child in enumerate(spot.children):
        child.y = first_y + step * position
    spot.y = first_y + step * ((_rows_of(spot) - 1) // 2)


def _cut(label: str, most_cells: int) -> str:
    """Cut it as rich measures it, which for some emoji is wider than `told_apart` does."""
    text = one_line(printable(label))
    return text if cell_len(text) <= most_cells else set_cell_size(text, most_cells - 1) + "…"


def _first_cell(reach: int, text: str, side: int) -> int:
    return reach if side == RIGHT else 1 - reach - cell_len(text)


def _joint(up: bool, down: bool, *, inward: bool, outward: bool, side: int) -> str:
    left, right = (inward, outward) if side == RIGHT else (outward, inward)
    return _JOINTS[up, down, left, right]
