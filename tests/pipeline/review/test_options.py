"""A decision is about what was seen, and about the rules as they stand when it is made."""

import pytest

from tests.support.checks import NPM, in_force, propose_with_check, suggest
from tests.support.server import api_client
from tests.support.terminal import answer, finish, terminal  # noqa: F401

ALWAYS = "Always squash commits before merging"
NEVER = "Never squash commits before merging"
PROPOSALS = "/api/improve/proposals"


@pytest.fixture
def agents(chain, project):
    chain.run("memory", "init", "--destination", "repo", cwd=project)
    file = project / "AGENTS.md"
    file.write_text("# Agents\n")
    return file


@pytest.fixture
def api(chain, project):
    with api_client(chain, project) as client:
        yield client


def option(proposal, kind):
    return next(each for each in proposal["options"] if each["kind"] == kind)


def take(api, proposal, kind):
    chosen = option(proposal, kind)
    return api.post(f"{PROPOSALS}/{proposal['id']}/take", json={"option": chosen["id"], "digest": chosen["digest"]})


def test_replacing_a_learning_shows_its_line_going_and_is_no_default(chain, project, agents):
    old = chain.learn(ALWAYS, cwd=project)["learning_id"]
    proposal = chain.propose(NEVER, cwd=project)

    offered = [(each["id"], each["key"], each["removes"], each["is_default"]) for each in proposal["options"]]
    assert offered == [("keep-both", "b", False, False), (f"replace:{old}", "t", True, False)]
    assert f"\n-- {ALWAYS}" not in option(proposal, "keep-both")["diff"]
    assert f"\n-- {ALWAYS}" in chain.run("show", proposal["id"], cwd=project).stdout


def test_no_default_takes_away_what_a_person_added_to_a_rules_line(chain, project, agents):
    learning_id = chain.learn(ALWAYS, cwd=project)["learning_id"]
    agents.write_text(agents.read_text().replace(ALWAYS, f"{ALWAYS}, but not releases"))
    repeat = suggest(chain, chain.propose(ALWAYS, cwd=project)["id"])
    retagged = chain.json("edit", learning_id, "--tag", "git", cwd=project)

    assert [(each["key"], each["is_default"]) for each in repeat["options"]] == [("a", True), ("T", False)]
    assert [(each["key"], each["is_default"]) for each in retagged["options"]] == [("t", False)]
    assert "but not releases" in repeat["warnings"][0]
    refused = chain.run("approve", repeat["id"], "--confirm", "--apply", "--with-check", cwd=project, status=1)
    assert "edited by hand" in refused.stderr
    assert "but not releases" in agents.read_text()


@pytest.mark.parametrize(("change", "key"), [("--tag=git", "a"), ("--path=src/**", "t"), ("--destination=memory", "t")])
def test_an_edit_that_takes_a_line_out_of_its_file_is_no_default(chain, project, agents, change, key):
    learning_id = chain.learn(ALWAYS, cwd=project)["learning_id"]
    (only,) = chain.json("edit", learning_id, change, cwd=project)["options"]
    assert (only["key"], only["is_default"]) == (key, key == "a")


@pytest.mark.parametrize("flags", [("--append",), ("--update",), ("--adopt",)])
def test_taking_back_an_approval_makes_its_check_a_suggestion_again(chain, project, agents, flags):
    agents.write_text(f"- {ALWAYS}.\n")
    shown = suggest(chain, chain.propose("Squash commits before merging, always", cwd=project)["id"])
    chain.run("approve", shown["id"], "--confirm", "--apply", "--with-check", *flags, cwd=project)
    chain.run("undo", shown["id"], cwd=project)

    again = chain.json("reopen", shown["id"], cwd=project)
    assert (again["check"], again["enforce"], again["suggested_check"]) == (None, "remind", NPM)
    assert [each["id"] for each in again["options"]] == [each["id"] for each in shown["options"]]


def test_the_card_of_an_edit_shows_the_words_that_it_replaces(chain):
    learning_id = chain.learn(ALWAYS)["learning_id"]
    assert f"Until now     {ALWAYS}" in chain.run("edit", learning_id, "--summary", NEVER).stdout


def test_approving_one_card_leaves_its_neighbour_good(chain, project, agents, api):
    shown = [chain.propose(rule, cwd=project) for rule in (ALWAYS, "Freeze the clock in tests")]
    assert [take(api, proposal, "approve").json()["status"] for proposal in shown] == ["applied", "applied"]


def test_a_conflict_written_after_the_proposal_stops_it_and_stays_on_its_card(chain, project, agents, api):
    proposal = chain.propose(NEVER, cwd=project)
    agents.write_text(f"# Agents\n\n- {ALWAYS}.\n")

    assert take(api, proposal, "approve").status_code == 409
    again = chain.json("show", proposal["id"], cwd=project)
    assert (again["risk_level"], [each["kind"] for each in again["options"]]) == ("high", ["keep-both", "replace"])

    agents.write_text(f"# Agents\n\n- {ALWAYS}.\n- Always squash your commits before merging.\n")
    assert take(api, again, "keep-both").json()["code"] == "outdated_digest"
    assert NEVER not in agents.read_text()


def test_of_two_that_conflict_a_batch_approves_only_one(chain, project, api):
    first = chain.learn(ALWAYS, cwd=project)
    chain.run("undo", first["id"])
    second = chain.propose(NEVER, cwd=project)
    chain.run("reopen", first["id"])

    assert [row["risk_level"] for row in chain.json("proposals")] == ["high", "high"]
    refused = chain.run("approve", first["id"], second["id"], "--confirm", "--apply", status=1).stderr
    assert "conflicts with" in refused
    assert list(in_force(chain)) == [ALWAYS]


def test_approving_all_of_low_risk_leaves_one_that_a_file_now_contradicts(chain, project, agents, api):
    chain.propose(NEVER, cwd=project)
    agents.write_text(f"# Agents\n\n- {ALWAYS}.\n")

    done = api.post(f"{PROPOSALS}/approve-all-low-risk").json()

    assert (done["applied"], done["skipped"], in_force(chain)) == (0, 1, {})


def test_an_old_digest_decides_nothing(chain):
    seen = chain.propose("Use pnpm, never npm")
    name = seen["id"]
    chain.run("edit", name, "--summary", "Use yarn, never npm")
    for before, command in (
        (("approve", name, "--confirm"), "apply"),
        (("apply",), "undo"),
        (("undo", name), "reopen"),
    ):
        chain.run(*before)
        status = chain.json("show", name)["status"]
        assert "has changed since" in chain.run(command, name, "--digest", seen["digest"], status=1).stderr
        assert chain.json("show", name)["status"] == status
    chain.run("reopen", name, "--digest", chain.json("show", name)["digest"])
    assert "has changed since" in chain.run("reject", name, "--digest", seen["digest"], status=1).stderr


def test_a_waiting_proposal_keeps_its_destination_until_the_project_is_given_one(chain, project):
    waiting = chain.propose("Ask before touching the staging database", cwd=project)
    chain.learn("Use pnpm, never npm", edit=("--destination", "repo"), cwd=project)

    assert chain.json("show", waiting["id"])["destination"] == "memory"
    assert chain.propose("Freeze the clock in tests", cwd=project)["destination"] == "repo"
    chain.run("memory", "init", "--destination", "repo", cwd=project)
    assert chain.json("show", waiting["id"])["destination"] == "repo"


def test_a_review_goes_by_project_with_the_most_repeated_first(chain, project):
    chain.capture("Tag every release", cwd=project)
    chain.capture("Answer in English", event="note")
    chain.capture("Link to routes", "--repo", "blog")
    for _ in range(2):
        chain.capture("Freeze the clock in tests", event="note", cwd=project)

    order = [row["summary"] for row in chain.json("review")]

    assert order == ["Answer in English", "Link to routes", "Freeze the clock in tests", "Tag every release"]


@pytest.mark.slow
def test_enter_takes_a_rule_with_its_check_and_keys_typed_ahead_take_no_other(chain, terminal):  # noqa: F811
    first = propose_with_check(chain)
    chain.propose("Freeze the clock in tests")
    child = terminal("review")

    answer(child, ("+check:", ""), ("quit", "\r\r\r"), ("Freeze the clock", ""), ("quit", "q"))

    assert (finish(child), in_force(chain)) == (0, {first["summary"]: ("pause", NPM)})


@pytest.mark.slow
def test_only_its_own_key_and_a_yes_remove_a_written_rule(chain, project, agents, terminal):  # noqa: F811
    written = f"# Agents\n\n- {ALWAYS}.\n"
    agents.write_text(written)
    chain.propose(NEVER, cwd=project)
    child = terminal("review", cwd=project)

    answer(child, (f"-- {ALWAYS}", ""), ("quit", "a\rt"), ("write this", "tar\r"), ("quit", "r"), ("Rejected", ""))
    assert agents.read_text() == written
    answer(child, ("quit", "u"), ("quit", "t"), ("write this", "Y"), ("Applied", ""))
    assert (ALWAYS in agents.read_text(), NEVER in agents.read_text()) == (False, True)
    answer(child, ("quit", "u"), ("quit", "q"))

    assert (finish(child), agents.read_text()) == (0, written)
