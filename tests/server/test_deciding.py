"""The deciding pages' forms, sent as a browser without scripts would."""

from pathlib import Path

import pytest
from bs4 import BeautifulSoup

from hub.server.remedies import speaks_of_terminal
from tests.support.chain import make_repo
from tests.support.checks import in_force, propose_with_check, suggest
from tests.support.loop import bullets
from tests.support.server import form_in, submit

PNPM, YARN = "Use pnpm, never npm", "Use yarn, never npm"
TABS, NO_TABS = "Always use tabs for indentation", "Never use tabs for indentation"


def parsed(reply):
    return BeautifulSoup(reply.text, "html.parser")


def words(reply, selector):
    return " ".join(parsed(reply).select_one(selector).text.split())


def press(api, shown, label):
    """Press the first button with this label on a page that was shown earlier."""
    page = parsed(shown)
    button = next(each for each in page.select("button") if next(each.stripped_strings, "") == label)
    form = page.find(id=button["form"]) if button.has_attr("form") else button.find_parent("form")
    return submit(api, form, {button["name"]: button["value"]} if button.has_attr("name") else {})


@pytest.mark.parametrize(("label", "flags"), [("Apply", []), ("Take back", []), ("Undo", ["--apply"])])
def test_an_old_page_decides_nothing_about_new_words(chain, api, label, flags):
    proposal_id = chain.propose(PNPM)["id"]
    chain.run("approve", proposal_id, "--confirm", *flags)
    shown = api.get(f"/proposals/{proposal_id}")
    if flags:
        chain.run("undo", proposal_id)
        chain.run("reopen", proposal_id)
    chain.run("edit", proposal_id, "--summary", YARN)
    chain.run("approve", proposal_id, "--confirm", *flags)
    status = chain.json("show", proposal_id)["status"]

    reply = press(api, shown, label)
    assert "nothing was decided" in words(reply, "[role=alert]")
    assert words(reply, ".card h3") == YARN
    assert chain.json("show", proposal_id)["status"] == status


def test_a_refused_editor_comes_back_open_and_filled_in(chain, api):
    proposal_id = chain.propose(PNPM)["id"]
    editor = form_in(api.get("/"), ".editor")
    chain.run("edit", proposal_id, "--tag", "tools")
    assert words(submit(api, editor, {"paths": "src/**"}), ".editor.open [name=paths]") == "src/**"


@pytest.mark.parametrize(("path", "label"), [("/memory", "Retire this rule"), ("/memory/check", "Save")])
def test_an_old_page_does_not_change_a_rule_whose_note_was_edited(chain, project, api, path, label):
    proposal = suggest(chain, chain.propose(PNPM, cwd=project)["id"])
    chain.run("approve", proposal["id"], "--confirm", "--apply", "--with-check", cwd=project)
    learning_id = proposal["learning_id"]
    shown = api.get(path, params={"learning": learning_id})
    note = Path(chain.json("learnings")[0]["file"])
    note.write_text(note.read_text().replace(PNPM, YARN))

    reply = press(api, shown, label)
    assert "changed after the page showed it" in words(reply, "[role=alert]")
    assert YARN in words(reply, "main")
    assert [row["id"] for row in chain.json("learnings")] == [learning_id]


def test_retiring_shows_the_line_that_goes_and_removes_no_other(chain, repo, api):
    chain.learn(PNPM, cwd=repo)
    agents = repo / "AGENTS.md"
    shown = api.get("/memory")
    removed = [each.text for each in parsed(shown).select(".drawer del")]
    assert removed == bullets(agents) * 2  # under Edit, and under Retire

    agents.write_text(agents.read_text().replace(PNPM, f"{PNPM}, but to publish"))
    shown = press(api, shown, "Retire this rule")
    assert "changed after the page showed it" in words(shown, "[role=alert]")
    assert "but to publish" in words(shown, ".drawer.open del")

    question = press(api, shown, "Retire this rule")
    agents.write_text(agents.read_text().replace("to publish", "to publish or audit"))
    shown = press(api, question, "Remove it anyway")
    assert "or audit" in agents.read_text()
    press(api, press(api, shown, "Retire this rule"), "Remove it anyway")
    assert bullets(agents) == []


def test_a_rule_that_its_file_has_already_is_not_said_to_be_added_there(repo, api):
    (repo / "AGENTS.md").write_text(f"- {PNPM}\n")
    reply = submit(api, form_in(api.get("/memory"), ".composer"), {"summary": PNPM})
    assert words(reply, "#toast").startswith("AGENTS.md has these words already")


@pytest.mark.parametrize("edit", [("--summary", YARN), ("--command", "npm", "--enforce", "block")])
def test_saving_a_capture_writes_nothing_that_its_row_did_not_show(chain, project, api, edit):
    proposal_id = chain.propose(PNPM, cwd=project)["id"]
    chain.run("edit", proposal_id, *edit)
    chain.capture(PNPM, cwd=project)
    reply = press(api, api.get("/pipeline/advanced"), "Save as memory")
    assert reply.url.path == f"/proposals/{proposal_id}"
    assert chain.json("show", proposal_id)["evidence_count"] == 2
    assert in_force(chain) == {}


def test_saving_a_capture_that_conflicts_leads_to_the_choice(chain, project, api):
    chain.learn(TABS, cwd=project)
    chain.capture(NO_TABS, cwd=project)
    choice = press(api, api.get("/pipeline/advanced"), "Save as memory")
    assert words(choice, "#toast").startswith("Nothing is written yet")
    assert list(in_force(chain)) == [TABS]

    reply = press(api, choice, "Replace it")
    (rule,) = chain.json("learnings")
    assert rule["summary"] == NO_TABS
    assert f"{rule['id']}.md, in place of the earlier rule" in words(reply, "#toast")
    assert "the earlier rule is in force again" in words(press(api, reply, "Undo"), "#toast")
    assert list(in_force(chain)) == [TABS]


def test_retiring_shows_the_exports_that_go(chain, project, api):
    for summary in ("Never edit an applied migration", "Name each index after its table"):
        rule = chain.learn(summary, "--path", "db/**", edit=("--destination", "repo"), cwd=project)["learning_id"]
    for client in ("cursor", "claude"):
        chain.run("export", client, cwd=project)
    exports = set(project.glob(".c*/rules/chain-*"))

    drawer = parsed(api.get(f"/knowledge/learnings/{rule}")).find(id=f"{rule}-t")
    submit(api, drawer)

    shown = {file for file in exports if str(file.relative_to(project)) in drawer.text}
    assert len(shown) == 2
    assert shown == {file for file in exports if not file.exists()}


def test_a_rule_that_comes_back_beside_its_opposite_says_so(chain, api):
    learning_id = chain.learn(TABS)["learning_id"]
    retirement = chain.json("retire", learning_id)
    chain.learn(NO_TABS)
    warning = f"It conflicts with “{NO_TABS}”"
    assert warning in words(press(api, api.get(f"/proposals/{retirement['id']}"), "Undo"), "#toast")
    assert warning in chain.run("undo", chain.json("retire", learning_id)["id"]).stderr
    chain.run("retire", learning_id)
    assert warning in words(press(api, api.get(f"/knowledge/learnings/{learning_id}"), "Bring it back"), "#toast")


@pytest.mark.parametrize("in_bulk", [False, True])
def test_apply_stops_at_a_conflict_that_came_after_the_approval(chain, repo, api, in_bulk):
    chain.run("approve", chain.propose(TABS, cwd=repo)["id"], "--confirm", cwd=repo)
    shown = api.get("/")
    (repo / "AGENTS.md").write_text(f"- {NO_TABS}\n")
    selection = {"do": "approve-apply", "selected": parsed(shown).select_one("[name=selected]")["value"]}
    reply = submit(api, form_in(shown, "#bulk"), selection) if in_bulk else press(api, shown, "Apply")
    assert NO_TABS in words(reply, ".related")
    assert bullets(repo / "AGENTS.md") == [f"- {NO_TABS}"]

    chain.run("approve", chain.json("proposals")[0]["id"], "--confirm", "--append", cwd=repo)
    press(api, api.get("/"), "Apply")
    assert len(bullets(repo / "AGENTS.md")) == 2


def test_a_selection_takes_no_check_and_makes_no_choice(chain, api):
    chain.learn(TABS)
    chain.propose(NO_TABS)
    propose_with_check(chain, PNPM)
    shown = api.get("/")
    selected = [box["value"] for box in parsed(shown).select("[name=selected]")]
    reply = submit(api, form_in(shown, "#bulk"), {"do": "approve-apply", "selected": selected})
    notice = "Applied 1 proposal, 1 without the suggested check. 1 could not be decided with the rest."
    assert words(reply, "#toast") == notice
    assert in_force(chain) == {TABS: ("remind", None), PNPM: ("remind", None)}


def test_linking_asks_for_a_folder_that_chain_has_not_seen(chain, project, api, user_home):
    blog = make_repo(user_home / "weblog")
    chain.propose(PNPM, "--repo", "blog", "--command", "npm install")
    form = form_in(api.get("/"), ".linking [name=folder]")
    assert "linked as shop" in words(submit(api, form, {"folder": str(project)}), "[role=alert]")

    press(api, submit(api, form, {"folder": "~/weblog"}), "Approve and apply")
    assert PNPM in chain.run("recall", "--command", "npm install", cwd=blog).stdout


def test_a_project_linked_by_name_says_that_nothing_is_delivered_until_it_has_a_folder(chain, api, user_home):
    blog = make_repo(user_home / "blog")
    chain.propose(PNPM, "--repo", "blog", "--command", "npm install")
    linked = press(api, api.get("/"), "Link blog")
    assert "No agent gets its rules" in words(linked, "#toast")
    press(api, linked, "Approve and apply")

    memory = submit(api, form_in(api.get("/memory"), ".linking"), {"folder": str(blog)})
    assert not parsed(memory).select(".linking")
    assert PNPM in chain.run("recall", "--command", "npm install", cwd=blog).stdout


def test_changing_a_destination_names_it(project, api):
    reply = submit(api, form_in(api.get("/settings"), "#projects [name=destination]"), {"destination": "repo"})
    assert words(reply, "#toast") == "New lessons of shop go to the repository."


def test_no_card_gives_a_terminal_command(chain, project, api, user_home):
    (project / "AGENTS.md").write_text("<!-- This file is generated. Do not edit. -->\n")
    chain.run("memory", "init", "--destination", "repo", cwd=project)
    chain.propose(TABS, cwd=project)
    chain.propose(YARN, "--repo", "blog")
    learning_id = chain.learn(PNPM)["learning_id"]
    chain.propose(PNPM)
    chain.run("retire", learning_id)

    page = parsed(api.get("/?status=all"))
    assert "is generated" in page.text
    for code in page.select("main code"):
        code.replace_with(f"`{code.text}`")
    advice = [each.text for each in page.select("main :is(.callout, .aside, .reason, .meta)")]
    assert list(filter(speaks_of_terminal, advice)) == []
