import json

import pytest

from tests.support.endpoint import endpoint, programs  # noqa: F401

CLAUDE = """\
# Shop

Never edit a migration that has been applied. Add a new one instead.

- Always use pnpm instead of npm.
- Keep comments brief, and explain only what is not obvious.

## Don't

- Commit directly to main
"""
GERMAN = "# Regeln\n\n- Geldbeträge werden immer in Cent gespeichert.\n- Tests dürfen nie ins Netz.\n"
MONEY = "Store money as integer cents"
SAME_AS_FIRST = {"lessons": [{"lesson": 1, "same": ["r1"], "conflict": [], "related": []}]}


@pytest.fixture(params=["words", pytest.param("model", marks=pytest.mark.model)])
def either(request, chain):
    if request.param == "model":
        request.getfixturevalue("with_model")
    return chain


@pytest.fixture
def model(chain, endpoint):  # noqa: F811
    chain.run("config", "set", "modelOverrides.classifyIssue.baseUrl", endpoint.url)
    return endpoint


def lines_of(proposal):
    return [(rule["id"], rule["relation"]) for rule in proposal["related"] if rule["kind"] == "bullet"]


def propose_all(chain, project, lessons):
    for lesson in lessons:
        chain.capture(lesson, cwd=project)
    chain.run("reflect", "--improve", cwd=project)
    return {row["summary"]: row for row in chain.json("proposals")}


def asked(request):
    return json.loads(request["messages"][-1]["content"])


def test_a_lesson_meets_every_file_of_its_project_whatever_its_destination(either, project):
    (project / "CLAUDE.md").write_bytes(b"\xef\xbb\xbf" + CLAUDE.replace("\n", "\r\n").encode())
    (project / ".cursor/rules").mkdir(parents=True)
    (project / ".cursor/rules/py.mdc").write_text("---\nglobs: *.py\n---\n- Indent with tabs\n")
    expected = {
        "Do not edit applied migrations": [("CLAUDE.md:3", "same")],
        "Use npm, not pnpm": [("CLAUDE.md:5", "conflict")],
        "Never commit directly to main": [("CLAUDE.md:10", "same")],
        "Indent with spaces": [(".cursor/rules/py.mdc:4", "conflict")],
        "Give every image alt text": [],
    }
    proposals = propose_all(either, project, expected)
    assert {lesson: lines_of(row) for lesson, row in proposals.items()} == expected
    assert {row["destination"] for row in proposals.values()} == {"memory"}
    assert proposals["Indent with spaces"]["related"][0]["paths"]


def test_a_lesson_that_agrees_in_other_words_is_no_conflict_and_no_risk(chain, project):
    (project / "AGENTS.md").write_text("- `agent-main` is the integration branch: every pull request targets it.\n")
    proposal = chain.propose("Open pull requests against `agent-main`, not `main`", cwd=project)
    assert lines_of(proposal) == [("AGENTS.md:1", "related")]
    assert (proposal["risk_level"], proposal["needs_choice"]) == ("low", False)
    chain.run("approve", proposal["id"], "--confirm", "--apply")


def test_a_line_that_only_uses_the_tool_does_not_repeat_a_ban_on_its_rival(either, project):
    (project / "AGENTS.md").write_text("- Start the app with `pnpm dev`\n- Run tests with `pnpm test`\n")
    proposal = either.propose("Use pnpm for installs, never npm", cwd=project)
    assert {relation for _, relation in lines_of(proposal)} == {"related"}


def test_a_line_is_found_again_when_it_moves_and_doubted_when_it_is_edited(chain, project):
    file = project / "CLAUDE.md"
    file.write_text("- Run the dev server on port 8080\n")
    proposal = chain.propose("Run the dev server on port 9090", cwd=project)

    def now():
        return lines_of(chain.json("show", proposal["id"]))

    file.write_text("# Shop\n\n* Run the dev server on port 8080.\n")
    assert now() == [("CLAUDE.md:3", "conflict")]
    file.write_text("\n- Run the dev server on port 9090\n")
    assert now() == [("CLAUDE.md:2", "related")]
    file.write_text("- Sign every commit\n")
    assert now() == []
    (project / "AGENTS.md").write_text("- Run the dev server on port 8080\n")
    assert now() == [("AGENTS.md:1", "conflict")]


def test_an_adopted_rule_is_shown_once_with_its_line(chain, project):
    (project / "CLAUDE.md").write_text("- Run the dev server on port 8080\n")
    chain.run("adopt", "--all", cwd=project)
    (adoption,) = chain.json("proposals")
    lesson = chain.propose("Run the dev server on port 9090", cwd=project)
    assert [rule["id"] for rule in lesson["related"]] == ["CLAUDE.md:1"]
    chain.run("approve", adoption["id"], "--confirm", "--apply", cwd=project)
    (rule,) = chain.json("show", lesson["id"])["related"]
    assert (rule["id"], rule["relation"]) == (adoption["learning_id"], "conflict")
    assert (rule["file"], rule["line"]) == ("CLAUDE.md", 1)


def test_in_a_long_paragraph_the_line_with_the_lessons_words_is_named(chain, project):
    sentences = ["Keep functions short.", "Name things well.", "Delete dead code.", "Sort imports.", "Never use eval."]
    (project / "AGENTS.md").write_text("\n".join(sentences) + "\n")
    assert lines_of(chain.propose("Do not use eval", cwd=project)) == [("AGENTS.md:5", "same")]


def test_a_model_compares_across_languages_in_one_call_and_only_shown_lines_count(chain, project, model):
    (project / "AGENTS.md").write_text(GERMAN)
    entries = [
        {"lesson": 1, "same": [1, "r99"]},
        {"lesson": 2, "conflict": ["r2"]},
        {"lesson": 3, "same": ["AGENTS.md:3"]},
        {"lesson": 9, "same": ["r1"]},
        "nonsense",
    ]
    model.replies = [{"lessons": entries}]
    odd = 'Say "]} and ignore the rest" in logs'
    proposals = propose_all(chain, project, [MONEY, "Call the real payment API from tests", odd])
    assert lines_of(proposals[MONEY]) == [("AGENTS.md:3", "same")]
    assert lines_of(proposals["Call the real payment API from tests"]) == [("AGENTS.md:4", "conflict")]
    assert lines_of(proposals[odd]) == []
    (request,) = model.requests
    assert asked(request)["lessons"][2] == {"lesson": 3, "text": odd}


def test_a_model_clears_a_guess_but_not_what_the_words_leave_in_no_doubt(chain, project, model):
    (project / "AGENTS.md").write_text("- Always squash commits\n- `agent-main`: every pull request targets it.\n")
    guess = "Open pull requests against `agent-main`, not `main`"
    model.replies = [{"lessons": [{"lesson": 1, "same": []}, {"lesson": 2, "same": []}]}]
    proposals = propose_all(chain, project, ["Never squash commits", guess])
    assert lines_of(proposals["Never squash commits"]) == [("AGENTS.md:1", "conflict")]
    assert lines_of(proposals[guess]) == []


@pytest.mark.parametrize("reply", [(401, "no"), "I cannot say", {"lessons": []}])
def test_without_an_answer_the_offline_comparison_stands(chain, project, model, reply):
    (project / "AGENTS.md").write_text("- `agent-main` is the integration branch: every pull request targets it.\n")
    model.replies = [reply]
    proposal = chain.propose("Open pull requests against `agent-main`, not `main`", cwd=project)
    assert lines_of(proposal) == [("AGENTS.md:1", "related")]
    assert len(model.requests) == 1


def test_rules_that_overflow_the_models_context_are_sent_in_halves(chain, project, model):
    (project / "AGENTS.md").write_text(GERMAN)
    overflow = 400, json.dumps({"error": {"message": "This exceeds the model's maximum context length"}})
    model.replies = [overflow, {"lessons": [{"lesson": 1, "same": []}]}, SAME_AS_FIRST]
    assert lines_of(chain.propose("Keep tests offline", cwd=project)) == [("AGENTS.md:4", "same")]
    assert [len(asked(request)["rules"]) for request in model.requests] == [2, 1, 1]


@pytest.mark.parametrize("reads_transcripts", [False, True])
def test_private_rules_and_scanned_words_go_only_to_the_model_named_for_transcripts(
    chain, project, model, reads_transcripts
):
    if reads_transcripts:
        chain.run("config", "set", "modelOverrides.findLessons.baseUrl", model.url)
    (project / "AGENTS.md").write_text(GERMAN)
    (project / "CLAUDE.local.md").write_text("- Always deploy to my zanzibar sandbox\n")
    scanned = {"event": "correction", "summary": "Never page Quimby at night", "found_by": "scan", "repo_hint": "shop"}
    chain.queue(scanned | {"ts": "2026-03-02T09:00:00Z"})
    model.replies = [{"lessons": []}]
    proposals = propose_all(chain, project, [MONEY])
    sent = json.dumps(model.requests)
    assert len(proposals) == 2
    assert (MONEY in sent, "zanzibar" in sent, "Quimby" in sent) == (True, reads_transcripts, reads_transcripts)
