"""The Knowledge routes and the pages' HTML, in process."""

import html
import re

import pytest

from tests.support.chain import snapshot
from tests.support.graphs import write_note


def ids(reply):
    return sorted(row["id"] for row in reply.json()["learnings"])


def links(reply, after=""):
    return [html.unescape(address) for address in re.findall(f'href="([^"]+)"{after}', reply.text)]


def test_filters_combine_and_count(kb, api):
    assert ids(api.get("/api/learnings?scope=project")) == ["pool", "spokes"]
    assert ids(api.get("/api/learnings?confidence=medium&source=kb")) == ["breaker"]
    reply = api.get("/api/learnings?scope=project&category=infrastructure")
    assert ids(reply) == ids(api.get("/api/learnings?project=shop")) == ["pool"]
    assert reply.json()["counts"]["category"] == {"infrastructure": 1, "testing": 1}
    paged = api.get("/api/learnings?limit=2&offset=2").json()
    assert (len(paged["learnings"]), paged["total"]) == (1, 3)


def test_one_learning_comes_with_its_graph_and_provenance(kb, api):
    row = api.get("/api/learnings/kb:pool").json()

    assert (row["summary"], row["provenance"]["source_tool"]) == ("The default pool of ten runs dry.", "claude")
    assert "Requests hang" in row["body"] and len(row["entities"]) == 4
    assert row["relationships"][0]["type"] == "caused_by"


def test_search_says_which_mode_really_ran(kb, api):
    reply = api.get("/api/search", params={"q": "why do the tests hang on CI?", "k": 1, "mode": "hybrid"}).json()

    assert ([row["id"] for row in reply["results"]], reply["mode"]) == (["spokes"], "bm25")
    assert "chain model pull" in reply["notice"]


def test_the_map_is_the_value_that_the_command_prints(chain, kb, api):
    assert api.get("/api/graph/map?entity=redis&hops=2").json() == chain.json("graph", "redis", "--hops", "2")
    assert api.get("/api/graph/map?entity=hub&expand=1").json() == chain.json("graph", "hub", "--expand")
    assert api.get("/api/graph/communities").json()["communities"] == chain.json("graph", "--communities")
    assert api.get("/api/graph/entities?q=spoke&limit=2").json()["total"] == 18


def test_bad_requests_get_a_cause(kb, api):
    expected = {
        "/api/learnings/nothing": 404,
        "/api/learnings?status=odd": 400,
        "/api/learnings?limit=-1": 400,
        f"/api/graph/entities?offset={10**30}": 400,
        "/api/search?q=x&mode=odd": 400,
        "/api/search?q=x&k=0": 400,
        "/api/graph/map": 400,
        "/api/graph/map?entity=nothing": 404,
        "/api/graph/map?entity=redis&hops=3": 400,
    }
    replies = {address: api.get(address) for address in expected}

    assert {address: reply.status_code for address, reply in replies.items()} == expected
    assert all(reply.json()["error"] and reply.json()["code"] for reply in replies.values())


def test_sources_are_added_and_removed_and_never_written(api, user_home):
    root = user_home / "more"
    write_note(root, "one", ("a", "uses", "b", 5))
    before = snapshot(root)

    assert api.post("/api/sources", json={"path": "more"}).status_code == 400
    assert api.post("/api/sources", json={"path": "~/more"}).status_code == 201
    assert [(row["name"], row["notes"]) for row in api.get("/api/sources").json()["sources"]] == [("more", 1)]
    assert api.get("/api/graph/map?entity=a").status_code == api.delete("/api/sources/more").status_code == 200
    assert api.get("/api/graph/map?entity=a").status_code == api.delete("/api/sources/more").status_code == 404
    assert snapshot(root) == before


def test_every_listed_note_opens_whatever_its_id(chain, kb, api):
    for number, odd in enumerate(["twin", "twin", "a/b", "..", "50%25 off?", "#1 <b>", "提交", "pool-2", "a+b c"]):
        write_note(kb, f"odd{number}", id=odd, title=f"Odd number {number}")
    chain.run("learnings")

    pages = [api.get(address) for address in links(api.get("/knowledge"), " data-row")]

    titles = {re.search("<title>(.*) ·", page.text)[1] for page in pages if page.status_code == 200}
    assert len(titles) == 12


def test_supersession_shows_on_both_notes_though_one_states_it(chain, kb, api):
    write_note(kb, "old", superseded_by="pool", title="Open a connection for each request")
    write_note(kb, "orphan", superseded_by="lost")
    chain.run("learnings")

    assert re.search('Superseded</strong> by <a href="[^"]*/pool">Size', api.get("/knowledge/learnings/old").text)
    assert re.search('Supersedes</strong> <a href="[^"]*/old">Open', api.get("/knowledge/learnings/pool").text)
    assert "not in the knowledge base" in api.get("/knowledge/learnings/orphan").text
    assert api.get("/api/learnings/pool").json()["supersedes"] == "old"
    assert ids(api.get("/api/learnings?status=superseded")) == ["old", "orphan"]


def test_a_body_links_only_to_the_web_and_to_other_notes(chain, kb, api):
    targets = ["https://example.com/a", "pool.md#top", "../../x.md", "/api/settings", "//example.com", "tel:1", "%00"]
    write_note(kb, "linking", body="# About linking\n\n#### Deep\n\n" + " ".join(f"[to]({each})" for each in targets))
    chain.run("learnings")

    reply = api.get("/knowledge/learnings/linking")

    assert links(reply, ' rel="noreferrer') == ["https://example.com/a", "/knowledge/learnings/pool"]
    assert "<h2>Deep</h2>" in reply.text and reply.text.count("<h1") == 1


@pytest.mark.parametrize(
    ("address", "advice"),
    [("", "Nothing has been learned"), ("/graph?view=map", "graph is empty"), ("/search?q=x", "Nothing matches")],
)
def test_an_empty_hub_says_what_to_do(api, address, advice):
    assert advice in api.get(f"/knowledge{address}").text


def test_a_hit_shows_code_as_code_and_markup_as_text(chain, kb, api):
    write_note(kb, "ticks", title="Run `make <b>walrus</b>` first")
    chain.run("reindex")

    page = api.get("/knowledge/search/hits?q=walrus").text

    assert ">Run <code>make &lt;b&gt;<mark>walrus</mark>&lt;/b&gt;</code> first</a>" in page


def test_a_note_without_a_sidecar_shows_what_it_names(chain, kb, api):
    write_note(kb, "plain", title="Use pnpm, not npm", tags=["tooling"])
    chain.run("reindex")

    page = api.get("/knowledge/learnings/plain").text
    entities = page.partition('id="entities"')[2].partition("</section>")[0]

    assert re.findall(r"data-soft>(.*?)</a>", entities) == ["pnpm", "npm", "tooling"]
    assert "This learning" in page


def test_two_notes_with_one_id_are_two_nodes(chain, kb, api):
    write_note(kb, "api", id="setup", title="Use `poetry install` for the API")
    assert chain.json("graph", "kb:setup")["edges"]
    twin = write_note(kb, "web", id="setup", title="Use `pnpm install` for the site")

    rows = [row for row in chain.json("learnings") if row["id"] == "setup"]

    assert len(rows) == 2
    for row in rows:
        commands = {node["name"] for node in chain.json("graph", row["ref"])["nodes"] if "install" in node["name"][:15]}
        assert commands == {row["title"].split("`")[1]}
        assert "This learning" in api.get(f"/knowledge/learnings/{row['ref']}").text
    assert all(row["ref"] in chain.run("graph", "kb:setup", status=1).stderr for row in rows)
    twin.unlink()
    assert chain.json("graph", "kb:setup")["edges"]


def test_a_community_opens_with_all_its_members_and_their_notes(chain, kb, api):
    for number in range(45):
        write_note(kb, f"cache{number}", title=f"Cache trouble {number}", tags=["memcached"])
    assert len(chain.json("graph", "--community", "kb:cache44")["members"]) == 46

    reply = api.get(links(api.get("/knowledge/graph?view=communities"), " data-row")[0])

    assert len(links(reply, " title=")) == 46
    assert len(links(reply, " data-row")) == 45
    assert api.get("/api/graph/community?id=nothing").status_code == 404


def test_search_leads_to_the_hits_that_it_leaves_out(chain, kb, api):
    for number in range(30):
        write_note(kb, f"cache{number}", title=f"Memcached trouble {number}")
    chain.run("learnings")

    first = api.get("/knowledge/search?q=memcached")
    whole = api.get(html.unescape(re.search('rel="next" href="([^"]+)"', first.text)[1]))

    assert "The best 20 hits" in first.text
    assert links(whole, " data-row")[:20] == links(first, " data-row")
    assert len(links(whole, " data-row")) == 30 and 'rel="next"' not in whole.text
    assert [api.get(f"/api/search?q=memcached&mode=bm25&k={k}").json()["more"] for k in (29, 30)] == [True, False]


def test_adding_a_source_again_changes_only_what_is_given(chain, kb, project, api):
    def options():
        (row,) = chain.json("source", "list")
        return row["project"], row["push"]

    chain.run("source", "add", kb, "--project", "shop")
    assert "Changed kb: it is now pushed" in chain.run("source", "add", kb, "--push").stdout
    assert "nothing changed" in chain.run("source", "add", kb).stdout
    assert "nothing changed" in api.post("/knowledge/sources", data={"path": str(kb), "project": ""}).text
    api.post("/api/sources", json={"path": str(kb)})
    assert options() == ("shop", True)

    assert "in every project" in chain.run("source", "add", kb, "--no-project").stdout
    assert options() == (None, True)
    chain.run("source", "add", kb, "--no-push", "--project", "shop")
    assert options() == ("shop", False)
    api.post("/knowledge/sources", data={"path": str(kb), "change": "1", "project": "", "push": "on"})
    assert options() == (None, True)
