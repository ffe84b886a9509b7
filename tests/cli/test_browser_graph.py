"""`chain browse`: the neighbourhood, the communities and the map."""

from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rich.cells import cell_len

from hub.cli.browse.map_grid import MapGrid
from hub.knowledge.graph.ego import Edge, Ego, Node
from tests.support.browsing import browsing, piloted
from tests.support.graphs import write_note, write_web_stack

slow = pytest.mark.slow


@pytest.fixture
def kb(chain, user_home):
    chain.run("source", "add", write_web_stack(user_home / "kb"))


@slow
@piloted
async def test_an_entitys_edges_are_listed_and_followed(chain, kb):
    async with browsing(chain) as reader:
        await reader.press("g", until="--uses--> spoke 17")
        await reader.press("j")
        for edge in ("<--caused_by-- timeout", "--solves--> slow sessions", "--relates_to-- bursts"):
            assert edge in reader.text

        assert "<--solves-- circuit breaker" in await reader.press("right", "enter")
        assert "timeout" in reader.selected

        await reader.press("f", *"burst", "enter", until="1 of 1")
        assert "bursts" in reader.selected
        assert "of 25" in await reader.press("backspace")
        assert "bursts" in reader.selected

        assert "relates_to" not in await reader.press("f", *"zzz", "enter", until="No entity has that")


@piloted
async def test_the_map_is_walked_recentred_and_left(chain, kb):
    async with browsing(chain) as reader:
        await reader.press("g", until="spoke 17")
        await reader.press("j", "v")
        for drawn in ("◄", "caused_by──[timeout]", "solves─►[slow sessions]", "[bursts]──relates_to─"):
            assert drawn in reader.text
        assert reader.selected == "Redis"

        walk = [("down", "[timeout]"), ("left", "[bursts]"), ("right", "[timeout]"), ("h", "[timeout]")]
        for key, selected in [*walk, ("down", "[circuit bre"), ("up", "[timeout]"), ("enter", "timeout")]:
            await reader.press(key)
            assert reader.selected.startswith(selected)

        await reader.click("[Redis]")
        assert reader.selected == "Redis"
        assert "The notes behind Redis" in await reader.press("o")
        await reader.press("backspace", "down", "backspace")
        assert reader.selected.startswith("› timeout")


@slow
@piloted
async def test_an_edge_within_a_ring_is_listed_and_its_other_end_marked(chain, user_home):
    spokes = [("hub", "uses", name, strength) for name, strength in (("ant", 9), ("bee", 8), ("cat", 7))]
    chain.run("source", "add", write_note(user_home / "kb", "x", *spokes, ("ant", "solves", "cat", 5)).parents[2])
    async with browsing(chain) as reader:
        await reader.press("g", "v", until="[bee]")
        assert "<--uses-- hub  --solves--> cat" in await reader.press("down")
        assert [each.text for strip in reader.strips for each in strip if each.style.underline] == ["[cat]"]


@slow
@piloted
async def test_a_full_ring_fits_80_by_24_and_expands(chain, kb):
    async with browsing(chain) as reader:
        await reader.press("g", "v", until="15 nodes (+3)")
        assert reader.text.count("[spoke") == 15

        await reader.press("left")
        assert reader.selected == "[+3 more]"
        assert "18 nodes" in await reader.press("enter")
        assert reader.selected == "[spoke 14]"

        for size, shown in (((160, 50), 18), ((40, 10), 1), ((80, 30), 18)):
            await reader.pilot.resize_terminal(*size)
            await reader.press()
            assert reader.selected == "[spoke 14]"
            assert reader.text.count("[spoke") >= shown

        assert "Tests hang on CI" in await reader.press("o")
        assert "[+3 more]" in await reader.press("backspace", "e")


@slow
@piloted
async def test_a_community_leads_to_its_members_and_notes(chain, kb):
    async with browsing(chain) as reader:
        await reader.press("g", "c", until="19 members")
        assert "Tests hang on CI" in await reader.press("o")
        await reader.press("backspace", "j", "enter", "enter", until="[timeout]")
        assert reader.selected == "Redis"
        await reader.press("c", until="19 members")
        assert "Neighbourhood" in await reader.press("c")
        assert reader.selected.startswith("› Redis")
        await reader.press("home", "c", until="1 of ")
        assert "19 members" in reader.selected


LABELS = st.text("ab 漢🙂\u0301\x1b\t[❤\ufe0f", min_size=1, max_size=60)


@settings(max_examples=25, deadline=None, derandomize=True)
@given(
    LABELS, st.lists(st.lists(LABELS, min_size=1, max_size=5), max_size=20), st.integers(20, 220), st.integers(3, 60)
)
def test_nothing_on_a_map_overlaps_or_leaves_it(name, families, width, height):
    def node(key, label):
        return Node(key, key, label, "tool", "", 1, 1)

    centre = node("centre", name)
    first = [node(str(number), family[0]) for number, family in enumerate(families)]
    second = [
        (node(f"{parent.key}.{number}", label), parent)
        for parent, family in zip(first, families, strict=True)
        for number, label in enumerate(family[1:])
    ]
    pairs = [(centre, each) for each in first] + second
    edges = [Edge(source, target, target.label, 5, "") for source, target in pairs]

    grid = MapGrid(Ego(centre, first, second, edges, more=width % 2, second_is_cut=False), width, height)

    drawn = [piece.spot.key for row in grid.rows.values() for piece in row if piece.spot and piece.spot.node]
    assert sorted(drawn) == sorted({each.key for pair in pairs for each in pair} | {"centre"})
    for row in grid.rows.values():
        spans = sorted((piece.x, piece.x + cell_len(piece.text)) for piece in row)
        assert all(before[1] <= after[0] for before, after in pairwise(spans))
        assert -grid.half_width <= spans[0][0]
        assert spans[-1][1] <= grid.half_width + 1
        assert not any("\x1b" in piece.text or "\t" in piece.text for piece in row)
