"""Knowledge in a real browser: keys, staged search, the map, and all of it without scripts."""

import re
from itertools import combinations

import pytest
from playwright.sync_api import expect

from tests.support.graphs import write_note
from tests.support.server import assert_accessible, open_page

pytestmark = pytest.mark.browser

HYBRID = re.compile("mode=hybrid")


def keys(page, *names):
    for name in names:
        page.keyboard.press(name)


def rows(page):
    return page.locator("[data-row]")


def node(page, name):
    return page.locator(f'.node[data-name="{name}"]')


def choose(page, chip, value):
    page.click(f"#chip-{chip} summary")
    page.locator(f"#chip-{chip}").get_by_role("link", name=value).click()


def hold_hybrid(page):
    """The hybrid requests, kept waiting until the test answers them."""
    held = []
    page.route(HYBRID, lambda route: held.append(route))
    return held


def wait_for(page, held, count):
    while len(held) < count:
        page.wait_for_timeout(10)


def hybrid_reply(route, title):
    hit = f'<section id="hits" data-mode="hybrid"><a data-row href="/x">{title}</a></section>'
    route.fulfill(body=hit, content_type="text/html")


def test_everything_works_without_scripts(kb, browser, server, user_home):
    with open_page(browser, server, java_script_enabled=False) as page:
        page.goto("/knowledge")
        for chip, value in [("scope", "project 2"), ("category", "infrastructure 1"), ("confidence", "high 1")]:
            choose(page, chip, value)
        choose(page, "source", "kb 1")
        choose(page, "project", "shop 1")
        assert page.url.endswith("?scope=project&category=infrastructure&confidence=high&source=kb&project=shop")
        rows(page).click()
        expect(page.locator("#relationships tbody tr").first).to_contain_text(
            re.compile(r"timeout\s+caused_by\s+Redis")
        )
        page.locator("#entities").get_by_role("link", name="Redis").click()
        node(page, "timeout").click()
        expect(page.locator(".ring-0")).to_have_attribute("data-name", "timeout")

        page.goto("/knowledge/search")
        page.fill("[name=q]", "pool")
        keys(page, "Enter")
        expect(page.locator("mark").first).to_have_text("pool")
        page.get_by_text("Refine by meaning").click()
        expect(page.locator("#hits")).to_contain_text("chain model pull")

        page.goto("/knowledge/sources")
        page.get_by_label("Remove kb").click()
        expect(page.locator("#sources li")).to_have_count(1)
        page.get_by_label("Folder").fill("~/kb")
        page.get_by_role("button", name="Add source").click()
        expect(page.locator("#sources")).to_contain_text("3 notes")


def test_browse_keys(kb, page):
    page.goto("/knowledge")
    for address in ("?scope=project", "?scope=universal", ""):
        keys(page, "f")
        page.wait_for_url(f"**/knowledge{address}")
    second = rows(page).nth(1).inner_text()
    keys(page, "j", "j", "ArrowDown", "k", "Enter")
    page.wait_for_url("**/learnings/*")
    expect(page.locator("h1")).to_have_text(second)
    keys(page, "Backspace")
    page.wait_for_url("**/knowledge")
    keys(page, "g", "s")
    page.wait_for_url("**/settings")
    page.goto("/knowledge")
    keys(page, "g")
    page.wait_for_url("**/knowledge/graph")
    keys(page, "/")
    page.wait_for_url("**/knowledge/search")
    expect(page.locator("[name=q]")).to_be_focused()
    keys(page, "j", "g", "k", "/")
    expect(page.locator("[name=q]")).to_have_value("jgk/")


def test_words_paint_first_and_only_the_newest_query_refines(kb, page):
    held = hold_hybrid(page)
    page.goto("/knowledge/search")
    page.fill("[name=q]", "pool")
    expect(rows(page)).to_have_text(["Size the Redis pool for bursts"])
    expect(page.locator("#search-status")).to_contain_text("Refining")
    page.fill("[name=q]", "gateway")
    expect(rows(page)).to_have_text(["Put a circuit breaker before the gateway"])
    wait_for(page, held, 2)

    hybrid_reply(held[1], "Newer")
    expect(rows(page)).to_have_text(["Newer"])
    hybrid_reply(held[0], "Older")

    keys(page, "ArrowDown")
    expect(page.locator(":focus")).to_have_text("Newer")
    expect(page.locator("#search-status")).to_be_empty()
    assert page.url.endswith("?q=gateway")


def test_the_word_hits_stay_when_refining_fails_or_takes_eight_seconds(kb, page):
    held = hold_hybrid(page)
    page.clock.install()
    page.goto("/knowledge/search?q=pool")
    wait_for(page, held, 1)
    page.clock.fast_forward(8000)
    expect(page.locator("#search-status")).to_contain_text("timed out")
    expect(rows(page)).to_have_text(["Size the Redis pool for bursts"])

    page.locator("[name=q]").press("Enter")
    wait_for(page, held, 2)
    held[1].fulfill(body="Bad gateway")
    expect(page.locator("#search-status")).to_contain_text("Refining failed")
    expect(rows(page)).to_have_text(["Size the Redis pool for bursts"])


def test_graph_keys(kb, page):
    page.goto("/knowledge/graph")
    keys(page, "g", "j", "v")
    expect(node(page, "Redis")).to_be_focused()
    for key, name in [("ArrowDown", "timeout"), ("ArrowLeft", "bursts"), ("ArrowRight", "timeout"), ("k", "Redis")]:
        keys(page, key)
        expect(node(page, name)).to_be_focused()
    keys(page, "h")
    expect(node(page, "circuit breaker")).to_be_attached()
    page.evaluate("addEventListener('focusin', () => queueMicrotask(() => moved = document.getAnimations().length))")
    keys(page, "ArrowDown", "ArrowDown", "Enter")
    expect(page.locator(".ring-0")).to_have_attribute("data-name", "circuit breaker")
    assert page.evaluate("moved") > 0
    page.go_back()
    expect(page.locator(".ring-0")).to_have_attribute("data-name", "Redis")
    keys(page, "Tab")
    expect(node(page, "timeout")).to_be_focused()

    keys(page, "o")
    page.wait_for_url("**/notes?entity=timeout")
    expect(rows(page)).to_have_count(2)
    keys(page, "Backspace")
    page.wait_for_url("**/graph?*")
    keys(page, "Backspace")
    expect(page.locator("#neighbourhood h2")).to_have_text("Redis")
    keys(page, "c")
    expect(page.locator("#communities > li").first).to_contain_text("19 members")
    keys(page, "k", "k", "Enter")
    expect(page.locator("#community .members a")).to_have_count(19)
    page.get_by_role("link", name="Map of hub").click()
    expect(page.locator(".node.more")).to_have_text("[+3 more]")
    page.wait_for_load_state()
    keys(page, "e")
    expect(page.locator(".ring-1")).to_have_count(18)
    keys(page, "o")
    expect(page.locator("h1")).to_have_text("Tests hang on CI")


def test_the_map_has_the_references_colours_and_arrowheads(kb, page):
    page.goto("/knowledge/graph?view=map&entity=redis")

    def look(kind):
        edge = page.locator(f".edge[data-type={kind}]")
        red, green, blue = map(int, re.findall(r"\d+", edge.evaluate("edge => getComputedStyle(edge).stroke")))
        strongest = max((red, "red"), (green, "green"), (blue, "blue"))
        return strongest[1] if strongest[0] - min(red, green, blue) > 50 else "grey", edge.get_attribute("marker-end")

    assert look("solves") == ("green", "url(#arrow-green)")
    assert look("caused_by") == ("red", "url(#arrow-red)")
    assert look("requires") == ("blue", "url(#arrow-blue)")
    assert look("relates_to") == ("grey", None)


def test_rendered_labels_never_overlap(chain, kb, page):
    stems = ("W" * 60, "提交前运行测试" * 3, "i", "🙂🙂", "שלום")
    names = [f"{stem} {number}" for number in range(9) for stem in stems]
    pairs = [("centre", name) for name in names[:25]] + list(zip(names, names[25:], strict=False))
    write_note(kb, "crowd", *((source, "relates_to", target, 5) for source, target in pairs))
    chain.run("reindex")

    for options in ("", "&hops=2", "&hops=2&expand=true"):
        page.goto(f"/knowledge/graph?view=map&entity=centre{options}")
        boxes = page.locator("#map text").evaluate_all("all => all.map(text => text.getBoundingClientRect().toJSON())")
        assert len(boxes) > 25
        for a, b in combinations(boxes, 2):
            assert (
                a["right"] <= b["left"] or b["right"] <= a["left"] or a["bottom"] <= b["top"] or b["bottom"] <= a["top"]
            )


def test_markup_in_a_note_stays_text(chain, kb, page, server):
    markup = '"><img src=x onerror=document.title=1>'
    body = f"{markup}\n\n<script>document.title=1</script>\n\n[go](javascript:1) ![chart]({server}/chart.png)"
    body += "\n\n| a |\n|--:|\n| 1 |"
    write_note(kb, "markup", (markup, markup, "b", 5), title=markup, category=markup, tags=[markup], body=body)
    chain.run("learnings")

    for address in ("", "/search?q=onerror", "/graph?entity=b", "/graph?entity=b&view=map", "/learnings/markup"):
        page.goto(f"/knowledge{address}")
        expect(page.locator("main")).to_contain_text(markup)
        expect(page.locator("main :is(img, script, [href^=javascript], [onerror])")).to_have_count(0)
    expect(page.locator(".markdown")).to_contain_text("[image: chart]")


def test_every_page_is_accessible(chain, kb, page):
    write_note(kb, "old", superseded_by="pool", body="```\ncode\n```\n\n[web](https://example.com)")
    own = chain.learn("Use pnpm, not npm")["learning_id"]

    for address in (
        "?status=all",
        f"/learnings/{own}",
        "/learnings/old",
        "/search?q=pool",
        "/graph?entity=redis",
        "/graph?entity=pnpm&view=map&hops=2",
        "/graph?view=communities",
        "/graph/community?id=redis",
        "/sources",
    ):
        page.goto(f"/knowledge{address}")
        assert_accessible(page)


@pytest.fixture
def services(chain, kb):
    for number in range(30):
        tags = ["memcached", f"connection-pool-of-service-{number}"]
        write_note(kb, f"service{number}", title=f"Memcached connection timeouts in service {number}", tags=tags)
    chain.run("learnings")


def test_a_look_at_the_communities_returns_to_the_same_entity(services, page):
    page.goto("/knowledge/graph?entity=Redis")
    keys(page, "c")
    expect(page.locator("#communities [aria-current]")).to_be_focused()
    keys(page, "c")

    expect(page.locator(".entity-list")).to_be_visible()
    assert page.url.endswith("?entity=Redis")


def test_a_wide_map_keeps_labels_that_can_be_read_and_told_apart(services, page):
    page.goto("/knowledge/graph?entity=memcached&view=map&hops=2")
    drawn = int(float(page.get_attribute("#map", "width")))
    labels = page.locator(".node text").all_text_contents()

    assert len(labels) == len(set(labels)) > 30
    assert page.locator("#map").bounding_box()["width"] >= drawn > page.locator(".map-frame").bounding_box()["width"]
    expect(page.locator(".ring-0")).to_be_in_viewport()
    keys(page, "z")
    expect(page.locator("#fit")).to_contain_text("Full size")
    assert page.locator("#map").bounding_box()["width"] <= page.locator(".map-frame").bounding_box()["width"]


def test_more_hits_are_added_in_place(services, page):
    page.goto("/knowledge/search")
    page.fill("[name=q]", "memcached")
    expect(rows(page)).to_have_count(20)

    page.get_by_role("link", name="Show more").click()

    expect(rows(page)).to_have_count(30)
    expect(rows(page).nth(20)).to_be_focused()
    page.reload()
    expect(rows(page)).to_have_count(30)
