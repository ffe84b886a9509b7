"""Whatever the names and numbers, no label of a map covers another."""

import random
from itertools import combinations

from hypothesis import given, settings
from hypothesis import strategies as st

from hub.knowledge.graph.drawing import draw
from hub.knowledge.graph.ego import Edge, Ego, Node

LABELS = ("x", "CI", "redis pool", "W" * 200, "提交前运行测试" * 5, "e\u0301" * 30, "\u200d", "🙂" * 9)


@settings(max_examples=60)
@given(seed=st.integers(), inner=st.integers(0, 17) | st.integers(0, 90), outer=st.integers(0, 70))
def test_labels_never_overlap_and_stay_in_the_frame(seed, inner, outer):
    chance = random.Random(seed)
    centre, *nodes = (Node(str(n), str(n), chance.choice(LABELS), "tool", "", 1, 1) for n in range(1 + inner + outer))
    first = nodes[:inner]
    second = [(node, chance.choice(first[: 1 + seed % 20])) for node in nodes[inner:]] if first else []
    shown = first + [node for node, _ in second]
    pairs = [*((centre, node) for node in first + first[:2]), *second]
    pairs += [chance.sample(shown, 2) for _ in shown[1:20]]
    edges = [Edge(*pair, chance.choice(("uses", "relates_to", "x" * 50)), 5, "") for pair in pairs]

    drawing = draw(Ego(centre, first, second, edges, chance.choice((0, 12345)), False))

    boxes = [at.box for at in drawing.nodes] + [line.label for line in drawing.lines if line.label]
    assert not any(one.touches(other, margin=0) for one, other in combinations(boxes, 2))
    frame = drawing.frame
    assert all(frame.left < box.left < box.right < frame.right and frame.top < box.top < frame.bottom for box in boxes)
    assert len(drawing.lines) == len(edges)
