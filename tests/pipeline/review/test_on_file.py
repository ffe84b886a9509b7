"""A lesson that a file already has: what the reviewer sees, and what each choice writes."""

import pytest
from playwright.sync_api import expect

from tests.support.chain import snapshot
from tests.support.checks import NPM, in_force, suggest
from tests.support.server import api_client, assert_accessible, browser, open_page, serving  # noqa: F401
from tests.support.terminal import answer, finish, terminal  # noqa: F401

WRITTEN = "Use pnpm, never npm."
LESSON = "Always use pnpm, never npm"
FILE = f"# Rules\n\n- Always keep functions small.\n- {WRITTEN}\n"


@pytest.fixture
def lesson(chain, project):
    chain.run("memory", "init", "--destination", "repo", cwd=project)
    (project / "AGENTS.md").write_text("# Agents\n")
    (project / "CLAUDE.md").write_text(FILE)
    return suggest(chain, chain.propose(LESSON, cwd=project)["id"])


def adoption(lesson):
    return next(each for each in lesson["options"] if each["id"] == "adopt+check:CLAUDE.md:4")


def instructions(project):
    return snapshot(project, skip=(".git", ".chain-hub"))


def test_the_card_names_the_line_and_the_choice_writes_what_it_showed(chain, project, lesson):
    before = instructions(project)
    shown = chain.run("show", lesson["id"], cwd=project).stdout
    assert "Your file already says this: CLAUDE.md line 4" in shown
    assert f"chain approve {lesson['id']} --adopt CLAUDE.md:4 --with-check" in shown
    assert "--adopt" in chain.run("approve", lesson["id"], "--confirm", cwd=project, status=1).stderr
    offer = adoption(lesson)
    flags = ("--adopt", "--with-check", "--digest", offer["digest"], "--confirm", "--apply")
    (done,) = chain.json("approve", lesson["id"], *flags, cwd=project)
    assert (done["diff_preview"], done["evidence"]) == (offer["diff"], lesson["evidence"])
    assert (in_force(chain), instructions(project)) == ({WRITTEN: ("pause", NPM)}, before)
    assert chain.json("adopt", cwd=project) == []


def test_taking_the_choice_back_restores_the_lesson(chain, project, lesson):
    chain.run("approve", lesson["id"], "--adopt", "CLAUDE.md:4", "--confirm", "--apply", cwd=project)
    chain.run("undo", lesson["id"], cwd=project)
    again = chain.json("reopen", lesson["id"], cwd=project)
    assert (again["digest"], again["adopts"], again["needs_choice"]) == (lesson["digest"], None, True)


def test_a_rule_is_adopted_once(chain, project, lesson):
    chain.run("adopt", cwd=project)
    chain.run("approve", lesson["id"], "--adopt", "--confirm", "--apply", cwd=project)
    assert chain.json("proposals", cwd=project) == []
    other = chain.propose("Install with the usual tool", cwd=project)
    for named, error in (("CLAUDE.md:4", "adopted already"), ("CLAUDE.md:1", "No rule is written"), ("x", "No rule")):
        assert error in chain.run("approve", other["id"], "--adopt", named, "--confirm", cwd=project, status=1).stderr


def test_a_rule_that_was_adopted_without_a_check_gains_it(chain, project, lesson):
    before = instructions(project)
    plain = next(row for row in chain.json("adopt", cwd=project) if row["summary"] == WRITTEN)
    chain.run("approve", plain["id"], "--confirm", "--apply", cwd=project)
    assert "Your file already says this" in chain.run("show", lesson["id"], cwd=project).stdout
    chain.run("approve", lesson["id"], "--adopt", "--with-check", "--confirm", "--apply", cwd=project)
    assert (in_force(chain), instructions(project)) == ({WRITTEN: ("pause", NPM)}, before)
    chain.run("undo", lesson["id"], cwd=project)
    assert chain.json("reopen", lesson["id"], cwd=project)["action"] == "add"
    assert in_force(chain) == {WRITTEN: ("remind", None)}


def test_adopting_a_private_rule_moves_the_lesson_to_memory(chain, project, lesson):
    (project / "CLAUDE.md").rename(project / "CLAUDE.local.md")
    with api_client(chain, project) as api:
        url = f"/api/improve/proposals/{lesson['id']}"
        assert api.post(f"{url}/approve", json={"adopt": True, "append": True}).status_code == 400
        assert api.post(f"{url}/approve", json={"adopt": "CLAUDE.local.md:4"}).status_code == 200
        assert api.get(url).json()["destination"] == "memory"


def test_a_choice_is_refused_if_its_line_has_changed(chain, project, lesson):
    (project / "CLAUDE.md").write_text(FILE.replace(WRITTEN, "Use pnpm, never yarn."))
    flags = ("--adopt", "CLAUDE.md:4", "--with-check", "--digest", adoption(lesson)["digest"], "--confirm")
    assert "has changed" in chain.run("approve", lesson["id"], *flags, cwd=project, status=1).stderr


def test_replacing_a_rule_of_another_file_is_shown_first_and_can_be_undone(chain, project, lesson):
    before = instructions(project)
    assert f"-- {WRITTEN}" in chain.run("approve", lesson["id"], "--update", cwd=project, status=1).stdout
    chain.run("approve", lesson["id"], "--update", "--confirm", "--apply", cwd=project)
    assert WRITTEN not in (project / "CLAUDE.md").read_text()
    assert LESSON in (project / "AGENTS.md").read_text()
    chain.run("undo", lesson["id"], cwd=project)
    assert instructions(project) == before
    assert chain.json("reopen", lesson["id"], cwd=project)["digest"] == lesson["digest"]


def test_the_api_lists_and_adopts(chain, project, lesson):
    with api_client(chain, project) as api:
        assert [row["line"] for row in api.get("/api/adopt").json()["rules"]] == [3, 4]
        assert len(api.post("/api/adopt", json={"all": True}).json()["proposal_ids"]) == 2
        assert api.post("/api/adopt", json={"withModel": True}).json()["code"] == "no_model"
        assert api.post("/api/adopt", json={"project": "nowhere"}).status_code == 404


def test_a_line_edited_by_hand_goes_only_when_the_user_says_so(chain, project, lesson):
    learning = chain.learn("Tag every release", cwd=project)["learning_id"]
    agents = project / "AGENTS.md"
    agents.write_text(agents.read_text().replace("release", "release, but ask Ops first"))
    assert "ask Ops first" in chain.run("retire", learning, cwd=project, status=1).stderr
    with api_client(chain, project) as api:
        form = {"learning": learning, "retire": "1"}
        assert "Remove it anyway" in api.post("/memory", data=form).text
        assert "Ops" in agents.read_text()
        api.post("/memory", data=form | {"force": "1"})
    assert "Ops" not in agents.read_text()


def test_the_terminal_offers_the_check_for_the_written_rule(chain, project, lesson, terminal):  # noqa: F811
    child = terminal("review", cwd=project)
    answer(child, ("adopted_from", ""), ("add the check to that rule", "F"), ("Nothing more", "q"))
    assert (finish(child), in_force(chain)) == (0, {WRITTEN: ("pause", NPM)})


@pytest.mark.browser
def test_on_the_page_the_keyboard_lands_on_the_check_and_a_button_adopts(chain, project, lesson, browser):  # noqa: F811
    (project / "GEMINI.md").write_text("- Never edit files in `dist/`.\n")
    before = instructions(project)
    with serving(chain, project) as url, open_page(browser, url) as page:
        page.goto("/")
        expect(page.locator(".versus").first).to_contain_text("Your file already says this")
        expect(page.get_by_role("button", name="Replace it", exact=True)).to_have_count(0)
        assert_accessible(page)
        expect(page.get_by_role("button", name="Add the check to that rule")).to_be_visible()
        page.keyboard.press("F")
        expect(page.locator(".card")).to_have_attribute("data-status", "applied")
        page.get_by_role("link", name="Your files").click()
        assert_accessible(page)
        page.get_by_role("button", name="Adopt rules").click()
        expect(page.locator(".card")).to_contain_text("GEMINI.md line 1 can have a check")
    assert (in_force(chain), instructions(project)) == ({WRITTEN: ("pause", NPM)}, before)
