"""A suggested check is tested against the mistake, the fix and the past before anyone sees it."""

import json

import pytest

from hub.pipeline.intake.extract.question import SCHEMA
from tests.support.chain import git
from tests.support.endpoint import programs  # noqa: F401
from tests.support.transcripts import CLIENTS

RULE = "Use pnpm, not npm."
SAID = "we are on pnpm here"
NPM = [{"kind": "command", "commands": ["npm install|ci"]}]
YARN = [{"kind": "command", "commands": ["yarn"]}]
PRINT = [{"kind": "content", "text": [r"\bprint\("], "paths": ["**/*.py"]}]
MISSES = "It would not have stopped the mistake."
STOPS_FIX = "It would have stopped the fix."


def act(chat, step):
    """Add a shell line, a write as (path, text), or an edit as (path, old, new)."""
    if isinstance(step, str):
        return chat.add(("run", step))
    call, result = chat.records("edit", step[0])
    tool = call["message"]["content"][0]
    if len(step) == 2:
        tool.update(name="Write", input={"file_path": step[0], "content": step[1]})
    else:
        tool["input"].update(old_string=step[1], new_string=step[2])
    return chat.write(call, result)


def corrected(chat, mistake=("npm install zod",), said=SAID, fix=("pnpm add zod",)):
    for turn, steps in (("get on with the task", mistake), (said, fix)):
        chat.add(("user", turn))
        for step in steps:
            act(chat, step)
        chat.add(("agent", "There."))
    return chat


def answer(check, rule=RULE, quote=SAID, broken=True):
    return {"lessons": [{"turn": 2, "quote": quote, "rule": rule, "broken": broken, "check": check}]}


def only_proposal(chain):
    (proposal,) = chain.json("review")
    return proposal


def by_model(chain, reader, *replies):
    reader.endpoint.replies = list(replies)
    chain.run("scan")
    return only_proposal(chain)


def by_agent(chain, project, check, rule=RULE, said=SAID):
    capture = {"event": "correction", "summary": rule, "said": said, "check": check, "repo_hint": project.name}
    chain.queue(json.dumps(capture | {"ts": "2026-03-02T10:00:00Z"}))
    return only_proposal(chain)


def commit(project, monkeypatch, name, text, day):
    for variable in ("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"):
        monkeypatch.setenv(variable, f"{day}T12:00:00Z")
    (project / name).parent.mkdir(parents=True, exist_ok=True)
    (project / name).write_text(text)
    git(project, "add", name)
    git(project, "commit", "-m", "Work")


@pytest.mark.parametrize("client", CLIENTS)
def test_a_models_check_comes_in_the_same_call_with_its_proof(chain, session, reader, client):
    corrected(session(client))
    proposal = by_model(chain, reader, answer([NPM[0] | {"unless": []}]))
    proof = proposal["check_proof"]
    assert (proposal["suggested_check"], proposal["check"]) == (NPM, None)
    assert (proof["by"], proof["mistake"], proof["fix"], proof["fired"]) == ("model", "npm install zod", 1, 0)
    assert len(reader.asked) == 1


def test_failed_checks_go_back_in_one_call_and_are_then_dropped(chain, session, reader):
    corrected(session())
    corrected(session(), ["black app"], "no black, we format with ruff", ["ruff format app"])
    too_wide = [{"kind": "command", "commands": ["* app"]}]
    lessons = answer(YARN)["lessons"] + answer(too_wide, "Do not format with black.", "no black")["lessons"]

    def mend():
        failed = reader.asked[-1]["checks"]
        return {"checks": [{"number": each["number"], "check": NPM} for each in failed]}

    reader.endpoint.replies = [{"lessons": lessons}, mend]
    assert "Dropped 1 check" in chain.run("scan").stderr

    _, again = reader.asked
    failed = {each["rule"]: each for each in again["checks"]}
    assert (failed[RULE]["failure"], failed[RULE]["agent did"]) == (MISSES, ["$ npm install zod"])
    assert failed["Do not format with black."]["failure"] == f"{STOPS_FIX} This runs `ruff format app`"
    found = {row["summary"]: (row["suggested_check"], row["check_proof"]["dropped"]) for row in chain.json("review")}
    assert found == {RULE: (NPM, None), "Do not format with black.": (None, MISSES)}
    assert len(reader.asked) == 2


@pytest.mark.parametrize(
    "check",
    [
        "npm",
        [{"kind": "content", "text": ["(a+)+$"]}],
        [{"kind": "command", "commands": ["npm"], "paths": ["web/**"]}],
        [{"kind": "command", "commands": ["npm", "pnpm"]}],
    ],
)
def test_a_bad_check_and_a_failing_model_cost_no_rule(chain, session, reader, check):
    corrected(session(), fix=[])
    proposal = by_model(chain, reader, answer(check), (500, "{}"))
    assert (proposal["summary"], proposal["suggested_check"]) == (RULE, None)
    assert proposal["check_proof"]["dropped"]


def test_the_bound_on_calls_holds_for_mending_too(chain, session, reader):
    corrected(session())
    reader.endpoint.replies = [answer(YARN)]
    chain.run("scan", "--max-calls", "1")
    assert only_proposal(chain)["check_proof"]["dropped"] == MISSES
    assert len(reader.asked) == 1


@pytest.mark.parametrize("check", [[], None, [{"kind": "command", "commands": [], "unless": []}]])
def test_what_the_model_takes_for_advice_stays_advice(chain, session, reader, check):
    corrected(session())
    proposal = by_model(chain, reader, answer(check))
    assert (proposal["suggested_check"], proposal["check_proof"]) == (None, {})


def test_unrelated_work_before_a_stated_rule_is_no_mistake(chain, session, reader):
    corrected(session(), mistake=["make test"])
    proposal = by_model(chain, reader, answer(NPM, broken=False))
    assert proposal["suggested_check"] == NPM
    assert (proposal["check_proof"]["mistake"], proposal["check_proof"]["untested"]) == (None, None)


def test_the_model_sees_the_lines_that_the_user_speaks_of(chain, session, reader):
    text = "".join(f"value_{number} = compute({number})\n" for number in range(150)) + "print(total)\n"
    corrected(session(), [("app.py", text)], "never print, use the logger", [])
    reader.endpoint.replies = [{"lessons": []}]
    chain.run("scan")
    shown = reader.asked[0]["turns"][1]["agent did"]
    assert "print(total)" in shown
    assert len(shown) < 1000


def test_strict_structured_output_accepts_the_schema():
    waiting = [SCHEMA]
    for schema in waiting:
        waiting += [*schema.get("properties", {}).values(), *schema.get("anyOf", [])]
        waiting += [schema["items"]] if "items" in schema else []
        assert "type" in schema or list(schema) == ["anyOf"]
        if schema.get("type") == "object":
            assert (schema["required"], schema["additionalProperties"]) == (list(schema["properties"]), False)


GENERATED = [{"kind": "file", "paths": ["gen/**"]}]
NO_NEW = [{"kind": "file", "paths": ["gen/**"], "only": "new"}]
NO_EDITS = [{"kind": "file", "paths": ["gen/**"], "only": "existing"}]
GENERATE = [{"kind": "step", "commands": ["make gen"], "paths": ["*.proto"]}]
WRONG_EDIT = ("gen/api.py", "old", "new")
PROTO_EDIT = ("a.proto", "int32", "int64")


@pytest.mark.parametrize(
    ("check", "mistake", "fix", "dropped"),
    [
        (GENERATED, [WRONG_EDIT], [("gen/api.py", "new", "old"), "make gen"], None),
        (GENERATED, [WRONG_EDIT], [("gen/api.py", "new", "newer")], STOPS_FIX),
        (GENERATED, [WRONG_EDIT], ["rm gen/api.py"], STOPS_FIX),
        (GENERATED, [("gen/more.py", "x")], ["rm gen/more.py"], None),
        (GENERATED, [("gen/more.py", "x")], ["mv gen/more.py more.py"], None),
        (NO_NEW, [("gen/more.py", "x")], [WRONG_EDIT], None),
        (NO_NEW, [("gen/api.py", "x")], [], MISSES),
        (NO_EDITS, [("gen/api.py", "x")], [("gen/more.py", "x")], None),
        (NO_EDITS, ["cat gen/untracked.py", ("gen/untracked.py", "x")], [], None),
        (GENERATE, [PROTO_EDIT], ["make gen"], None),
        (GENERATE, [PROTO_EDIT], [], None),
        (GENERATE, [PROTO_EDIT], ["git checkout a.proto"], None),
        (GENERATE, [PROTO_EDIT], ["buf generate"], STOPS_FIX),
        (GENERATE, [PROTO_EDIT, "make gen"], [], MISSES),
        ([{"kind": "command", "commands": ["npm"]}], ["npm i zod"], ["npm uninstall zod", "pnpm add zod"], None),
    ],
)
def test_the_mistake_and_the_fix(chain, session, project, reader, monkeypatch, check, mistake, fix, dropped):
    commit(project, monkeypatch, "gen/api.py", "old\n", "2026-03-01")
    commit(project, monkeypatch, "gen/more.py", "x\n", "2026-03-03")
    corrected(session(), mistake, SAID, fix)
    proposal = by_model(chain, reader, answer(check, "Keep to the way of this project."), {"checks": []})
    assert proposal["check_proof"]["dropped"] == dropped
    expected = [clause | {"diff": False} if clause["kind"] == "file" else clause for clause in check]
    assert proposal["suggested_check"] == (None if dropped else expected)


def test_an_agents_check_is_tested_by_its_quote(chain, session, project):
    corrected(session(), fix=["chain capture --summary x", "pnpm add zod"])
    proof = by_agent(chain, project, NPM)["check_proof"]
    assert (proof["by"], proof["mistake"], proof["fix"]) == ("agent", "npm install zod", 1)


@pytest.mark.parametrize(("before", "suggested"), [("npm install zod", None), ("make test", YARN)])
def test_an_agents_check_must_stop_a_real_mistake_only(chain, session, project, endpoint, before, suggested):
    chain.run("config", "set", "modelOverrides.draftRule.baseUrl", endpoint.url)
    corrected(session(), [before])
    assert by_agent(chain, project, YARN)["suggested_check"] == suggested
    assert endpoint.requests == []


def test_the_model_for_transcripts_mends_an_agents_check(chain, session, project, reader):
    corrected(session())
    reader.endpoint.replies = [{"checks": ["junk", {"number": 9}, {"number": 1, "check": NPM}]}]
    proposal = by_agent(chain, project, YARN)
    assert (proposal["suggested_check"], proposal["check_proof"]["by"]) == (NPM, "model")


def test_the_proof_says_when_the_session_is_gone(chain, project):
    proposal = by_agent(chain, project, NPM)
    assert proposal["suggested_check"] == NPM
    assert "not found" in proposal["check_proof"]["untested"]


def test_past_breaches_are_shown_unless_they_were_corrected(chain, session, project, user_home):
    secret = "ghp_" + "a1B2c3D4e5" * 4
    session("codex").add(("user", "set it up"), ("run", f"npm ci --token {secret}"), ("run", "make"), ("agent", "Ok."))
    corrected(session(), ["npm install left-pad"], "why npm?", [])
    session(cwd=user_home).add(("user", "elsewhere"), ("run", "npm ci"))
    corrected(session())
    proof = by_agent(chain, project, NPM)["check_proof"]
    assert (proof["fired"], proof["samples"]["commands"], proof["withheld"]) == (1, 3, None)
    (example,) = proof["examples"]
    assert example["where"] == "codex session"
    assert example["what"].startswith("npm ci")
    assert secret not in json.dumps(proof)


@pytest.mark.parametrize(("breaches", "others", "is_withheld"), [(15, 0, False), (25, 0, True), (5, 25, False)])
def test_it_is_withheld_only_for_a_large_share_of_many(chain, session, project, breaches, others, is_withheld):
    session().add(("user", "set it up"), *[("run", "npm ci")] * breaches, *[("run", "make")] * others)
    corrected(session())
    proposal = by_agent(chain, project, NPM)
    assert (proposal["suggested_check"] is None) == is_withheld
    assert bool(proposal["check_proof"]["withheld"]) == is_withheld


def test_commits_count_only_before_the_correcting_session(chain, session, project, monkeypatch):
    git(project, "checkout", "--orphan", "fresh")
    commit(project, monkeypatch, "root.py", "print(0)\n", "2026-02-01")
    commit(project, monkeypatch, "old.py", "print(1)\n", "2026-02-02")
    commit(project, monkeypatch, "fine.py", "log(2)\n", "2026-02-03")
    commit(project, monkeypatch, "app.py", "print(3)\n", "2026-03-03")
    corrected(session(), [("app.py", "print(3)\n")], "never print", [("app.py", "print(3)", "log(3)")])
    proof = by_agent(chain, project, PRINT, "Log, and never print.", "never print")["check_proof"]
    assert (proof["mistake"], proof["samples"]["commits"], proof["fired"]) == ("app.py: print(3)", 2, 1)
    assert [(each["where"][:6], each["what"]) for each in proof["examples"]] == [("commit", "old.py: print(1)")]


def test_with_no_model_a_picked_turn_gets_an_inferred_check(chain, session):
    corrected(session(), said="no, don't use npm, we are on pnpm here")
    waiting = [row["id"] for row in chain.json("scan", "--dry-run") if "npm" in row["text"]]
    chain.run("scan", "--pick", waiting[0])
    proof = only_proposal(chain)["check_proof"]
    assert (proof["by"], proof["mistake"], proof["dropped"]) == ("chain", "npm install zod", None)


def test_a_reinforcement_brings_a_check_for_a_rule_without_one(chain, session, project):
    chain.learn(RULE, cwd=project)
    corrected(session())
    proposal = by_agent(chain, project, NPM)
    assert (proposal["action"], proposal["suggested_check"]) == ("reinforce", NPM)


@pytest.mark.parametrize("first", [NPM, [{"kind": "command"}]])
def test_drafting_suggests_a_check_and_a_bad_one_costs_no_wording(chain, project, endpoint, first):
    chain.capture("it used the wrong package manager", cwd=project)
    proposal = only_proposal(chain)
    chain.run("config", "set", "modelOverrides.draftRule.baseUrl", endpoint.url)
    endpoint.replies = [{"proposedText": RULE, "check": first}, {"checks": [{"number": 1, "check": NPM}]}]
    drafted = chain.json("draft", proposal["id"], cwd=project)
    assert (drafted["summary"], drafted["suggested_check"]) == (RULE, NPM)
    assert len(endpoint.requests) == (1 if first == NPM else 2)
