"""`chain graph` over the files that other tools wrote."""

import json
import shutil
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from hub.errors import HubError
from hub.home.projects import locate
from hub.knowledge.graph.graph_cache import GRAPHML, REPORTS, read_graphml, read_reports
from hub.knowledge.graph.sidecars import parse_sidecar
from hub.server.jobs import JOBS
from hub.store.database import open_store
from tests.support.chain import snapshot
from tests.support.graphs import write_note
from tests.support.notes import write_note as write_plain_note

CACHED_GRAPH = """<?xml version='1.0' encoding='utf-8'?>
<graphml xmlns="http://graphml.graphdrawing.org/xmlns">
  <key id="x" for="edge" attr.name="description"/><key id="y" for="edge" attr.name="weight"/>
  <key id="z" for="node" attr.name="entity_type"/>
  <graph edgedefault="undirected">
    <node id="&quot;POOL-SIZE&quot;"/><node id="&quot;REDIS&quot;"/>
    <node id="&quot;SENTINEL&quot;"><data key="z">"SERVICE"</data></node>
    <edge source="&quot;POOL-SIZE&quot;" target="&quot;REDIS&quot;"><data key="y">30.0</data></edge>
    <edge source="&quot;SENTINEL&quot;" target="&quot;REDIS&quot;">
      <data key="x">"[configures] fails over"&lt;SEP&gt;"again"</data><data key="y">4.0</data>
    </edge>
  </graph>
</graphml>"""


def ring(value, number):
    return [node["name"] for node in value["nodes"] if node["ring"] == number]


def edges(value):
    return {(edge["source"], edge["type"], edge["target"], edge["strength"]) for edge in value["edges"]}


def write_cache(root, name, text):
    (root / "nano_graphrag_cache").mkdir(exist_ok=True)
    (root / "nano_graphrag_cache" / name).write_text(text)


def test_a_map_merges_every_notes_edges_in_both_directions(chain, kb):
    before = snapshot(kb)

    one, two = chain.json("graph", "REDIS"), chain.json("graph", "redis", "--hops", "2")

    assert (ring(one, 0), ring(one, 1)) == (["Redis"], ["timeout", "slow sessions", "pool size", "bursts"])
    assert ("timeout", "caused_by", "Redis", 9) in edges(one)
    assert (ring(one, 2), ring(two, 2)) == ([], ["circuit breaker"])
    assert edges(two) - edges(one) == {("circuit breaker", "solves", "timeout", 8)}
    assert snapshot(kb) == before


def test_the_text_shows_each_direction(chain, kb):
    assert chain.run("graph", "redis", "--hops", "2").stdout.splitlines() == [
        "Redis  [tool]  4 neighbours, 2 notes",
        "  <--caused_by-- timeout  (9)",
        "      <--solves-- circuit breaker  (8)",
        "  --solves--> slow sessions  (8)",
        "  --requires--> pool size  (7)",
        "  --relates_to-- bursts  (3)",
    ]


def test_the_first_ring_keeps_fifteen_by_strength_then_name(chain, kb):
    write_note(kb, "shortcut", ("spoke 01", "uses", "spoke 16", 10))

    capped, expanded = chain.json("graph", "hub", "--hops", "2"), chain.json("graph", "hub", "--expand")

    assert ring(capped, 1) == [f"spoke {number:02}" for number in (17, 18, *range(1, 14))]
    assert (capped["more"], ring(capped, 2)) == (3, [])  # a folded neighbour is not two hops away
    assert (len(ring(expanded, 1)), expanded["more"]) == (18, 0)
    assert "[+3 more]" in chain.run("graph", "hub").stdout


def test_one_hub_cannot_fill_the_second_ring(chain, kb):
    write_note(kb, "crowd", *(("timeout", "uses", f"crowd {number}", 10) for number in range(70)))
    write_note(kb, "quiet", ("bursts", "uses", "queue", 1))

    value = chain.json("graph", "redis", "--hops", "2")

    assert len(ring(value, 2)) == 60 and "queue" in ring(value, 2) and value["truncated"]
    assert not chain.json("graph", "redis", "--hops", "2", "--expand")["truncated"]


def test_following_edits_gives_what_a_fresh_reading_gives(chain, kb):
    chain.run("graph")
    write_note(kb, "another", ("REDIS", "requires", "Pool-Size", 10), ("Redis", "uses", "Redis", 5))
    (kb / "documents/learnings/breaker.md").unlink()
    sidecar = kb / "documents/learnings/pool.entities.yaml"
    sidecar.write_text(sidecar.read_text().replace("bursts", "spikes"))

    followed = chain.json("graph", "redis", "--hops", "2"), chain.json("graph")
    shutil.rmtree(chain.home.cache)

    assert ring(followed[0], 1) == ["Pool-Size", "timeout", "spikes"]
    assert (chain.json("graph", "redis", "--hops", "2"), chain.json("graph")) == followed
    chain.run("source", "remove", "kb")
    assert chain.json("graph") == []


@pytest.mark.parametrize("keep", [0, 4096])
def test_a_damaged_graph_database_is_rebuilt(chain, kb, keep):
    before = chain.json("graph", "redis")
    database = Path(chain.home.cache, "graph.db")
    database.write_bytes(database.read_bytes()[:keep].ljust(database.stat().st_size, b"x"))

    assert chain.json("graph", "redis") == before


def test_an_unknown_entity_names_the_near_ones(chain, kb):
    assert "“pool size”" in chain.run("graph", "pool", status=1).stderr
    chain.run("graph", "redis", "--hops", "3", status=2)


def test_spellings_merge_but_languages_do_not(chain, kb):
    write_note(kb, "languages", ("C", "enables", "C++", 5), ("C#", "uses", "café", 5), ("C", "uses", "cafe\u0301", 5))

    assert ring(chain.json("graph", "CAFÉ"), 1) == ["C", "C#"]
    assert ring(chain.json("graph", "c++"), 1) == ["C"]


def test_a_sidecar_is_read_as_people_save_it(chain, kb):
    note = write_note(kb, "odd")
    text = (
        "\ufeffEntities:\n- name: no\n\nrelationships:\n"
        "- {Source: no, target: 1.10, type: Caused-By, strength: 7.6}\n- {source: no, target: plain}\n"
        "- {source: no, target: old, superseded_by: plain}\n"
    )
    Path(f"{note}.entities.yaml").write_bytes(text.replace("\n", "\r\n").encode())

    assert edges(chain.json("graph", "no")) == {("no", "caused_by", "1.10", 8), ("no", "relates_to", "plain", 5)}


def test_front_matter_stands_in_for_a_missing_sidecar(chain, kb):
    write_note(kb, "inline", causal_relations=[{"source": "jitter", "target": "retry storm", "type": "prevents"}])

    assert edges(chain.json("graph", "jitter")) == {("jitter", "prevents", "retry storm", 5)}


def test_broken_files_are_named_and_spoil_nothing_else(chain, kb):
    (kb / "documents/learnings/breaker.entities.yaml").write_text("entities: [unclosed")
    write_cache(kb, GRAPHML, "<graphml")
    write_cache(kb, REPORTS, "{")

    assert ring(chain.json("graph", "redis"), 1) == ["timeout", "pool size", "bursts"]
    assert [each["source"] for each in chain.json("graph", "--communities")] == [None, None]
    report = chain.run("validate", status=None)
    assert all(name in report.stdout + report.stderr for name in ("breaker.entities.yaml", GRAPHML, REPORTS))


def test_a_graph_cache_adds_only_what_the_sidecars_lack(chain, kb):
    before = edges(chain.json("graph", "redis"))
    write_cache(kb, GRAPHML, CACHED_GRAPH)

    after = chain.json("graph", "redis")

    assert edges(after) == before | {("SENTINEL", "configures", "Redis", 4)}
    assert {node["name"]: node["type"] for node in after["nodes"]}["SENTINEL"] == "service"


def test_a_sources_own_reports_replace_computed_communities(chain, kb):
    def report(title, rating, *nodes):
        return {"title": "Cluster", "report_json": {"title": title, "rating": rating}, "nodes": nodes}

    reports = {
        "1": report("Caching", 8.5, '"REDIS"', '"POOL-SIZE"', '"GONE"'),
        "2": report("Placeholder", 5.0, '"HUB"', '"SPOKE-01"'),
        "3": report("Placeholder", 5.0, '"TIMEOUT"'),
    }
    write_cache(kb, REPORTS, json.dumps(reports))
    chain.learn("Use pnpm, not npm")

    found = [(each["title"], each["size"], each["source"]) for each in chain.json("graph", "--communities")]

    assert found[:3] == [("Caching", 3, "kb"), ("hub, spoke 01", 2, "kb"), ("timeout", 1, "kb")]
    assert len(found) > 3 and all(source is None for *_, source in found[3:])


def test_computed_communities_are_the_same_in_every_process(chain, user_home):
    # Equal links in a circle can be cut anywhere, so only the seed decides.
    write_note(user_home / "circle", "circle", *((f"n{n}", "uses", f"n{(n + 1) % 30}", 5) for n in range(30)))
    chain.run("source", "add", user_home / "circle")
    outputs = set()
    for seed in ("1", "2"):
        shutil.rmtree(chain.home.cache)
        outputs.add(chain.spawn("graph", "--communities", "--json", env={"PYTHONHASHSEED": seed}).stdout)

    (output,) = outputs
    sizes = [each["size"] for each in json.loads(output)]
    assert len(sizes) > 2 and sum(sizes) == 30


keys = st.sampled_from(["entities", "relationships", "name", "source", "target", "strength", "nodes", "report_json"])
values = st.recursive(
    st.none() | st.floats() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(keys, inner, max_size=4),
    max_leaves=8,
)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=60)
@given(value=st.dictionaries(keys, values), cut=st.integers(0, len(CACHED_GRAPH)), junk=st.binary(max_size=4))
def test_the_readers_give_clean_values_or_a_cause(tmp_path, value, cut, junk):
    (tmp_path / "reports").write_text(json.dumps(value))
    (tmp_path / "graph").write_bytes(CACHED_GRAPH[:cut].encode() + junk + CACHED_GRAPH[cut:].encode())

    json.dumps([vars(report) for report in read_reports(str(tmp_path / "reports"))], allow_nan=False)
    for read in (lambda: parse_sidecar(json.dumps(value)), lambda: read_graphml(str(tmp_path / "graph"))):
        try:
            assert all(edge.source and edge.target and 1 <= edge.strength <= 10 for edge in read().relationships)
        except HubError as error:
            assert error.cause and error.remedy


def test_notes_that_declare_no_entities_are_mapped_by_their_words_and_tags(chain, kb, user_home):
    write_plain_note(user_home / "plain", "redis", title="Use pnpm, not npm", tags=["redis", "Tooling"])
    write_plain_note(user_home / "plain", "bare", "# Be kind")
    for number, rest in ((1, "superseded_by: L-0002"), (2, "supersedes: L-0001")):
        record = user_home / f"orbit/L-000{number}/learning.yaml"
        record.parent.mkdir(parents=True)
        record.write_text(f"summary: Rule {number}\nscope: {{paths: [src/**], tags: [tooling]}}\n{rest}\n")
    chain.run("source", "add", user_home / "plain")
    chain.run("source", "add", user_home / "orbit")

    assert edges(chain.json("graph", "plain:redis")) == {
        ("plain:redis", "uses", "pnpm", 8),
        ("plain:redis", "prevents", "npm", 8),
        ("pnpm", "supersedes", "npm", 8),
        ("plain:redis", "relates_to", "Redis", 4),  # the sidecar's spelling, and not the note of that name
        ("plain:redis", "relates_to", "tooling", 4),
    }
    assert ring(chain.json("graph", "orbit:L-0002"), 1) == ["orbit:L-0001", "src/**", "tooling"]
    assert ring(chain.json("graph", "orbit:L-0001"), 1) == ["orbit:L-0002"]
    last = {(node["label"], node["type"]) for node in chain.json("graph")[-3:]}
    assert last == {(title, "learning") for title in ("Use pnpm, not npm", "Rule 1", "Rule 2")}
    assert "no entity" in chain.run("graph", "plain:bare", status=1).stderr


def test_the_hubs_poll_keeps_the_graph_ready(chain, kb, monkeypatch):
    (poll,) = (job for job in JOBS if job.name == "notes")
    write_note(kb, "late", ("walrus", "uses", "tusk", 5))
    poll.run(open_store(chain.home), locate(chain.home))
    monkeypatch.setattr("hub.knowledge.graph.store.fragment_of", lambda note: pytest.fail(f"{note.id} was read late"))

    assert ring(chain.json("graph", "walrus"), 1) == ["tusk"]
