"""`chain adopt`: what it proposes, what it leaves alone, and how it follows a hand edit."""

import json
import re

import pytest

from tests.support.chain import git, make_repo, snapshot
from tests.support.endpoint import endpoint, programs  # noqa: F401
from tests.support.transcripts import Session

PNPM = "Never run `npm install`; use `pnpm install`."
DIST = "Never edit files in `dist/`."
SMALL = "Always keep functions small."
RULES = f"# Rules\n\n- {SMALL}\n- {DIST}\n- {PNPM}\n"


@pytest.fixture
def shop(chain, project):
    write(project, "CLAUDE.md", RULES, commit=True)
    return project


def write(root, name, text, commit=False):
    (root / name).parent.mkdir(parents=True, exist_ok=True)
    (root / name).write_bytes(text.encode())
    if commit:
        git(root, "add", "-A")
        git(root, "commit", "-m", "Change")


def by_rule(proposals):
    return {row["summary"]: row for row in proposals}


def adopted(chain, root, rule=PNPM):
    """Adopt one rule with its check, and reject the others."""
    proposals = by_rule(chain.json("adopt", cwd=root))
    chosen = proposals.pop(rule)
    for other in proposals.values():
        chain.run("reject", other["id"], cwd=root)
    chain.run("approve", chosen["id"], "--with-check", "--confirm", "--apply", cwd=root)
    return chosen


def test_the_most_broken_rule_comes_first_however_often_it_was_broken(chain, shop, user_home, monkeypatch):
    monkeypatch.setenv("CHAIN_NOW", "2026-03-10T00:00:00Z")
    session = Session("claude", user_home, shop).add(("user", "Add the packages"))
    session.add(*[("run", f"npm install p{number}") for number in range(24)], ("run", "pnpm install"))
    session.add(("agent", "Done."), ("user", "No, never run npm install"))
    first, second = chain.json("adopt", cwd=shop)
    assert (first["summary"], second["summary"]) == (PNPM, DIST)
    assert first["suggested_check"][0]["commands"] == ["npm install"]
    assert (first["related"], first["needs_choice"], first["check"]) == ([], False, None)
    listed = chain.run("review", cwd=shop).stdout
    assert listed.index("`CLAUDE.md` line 5 was broken 24 times in 30 days; stop it?") < listed.index("line 4 can have")


def test_old_breaches_are_shown_but_not_counted(chain, shop, user_home, monkeypatch):
    monkeypatch.setenv("CHAIN_NOW", "2026-06-01T00:00:00Z")
    Session("claude", user_home, shop).add(("user", "Go on"), ("run", "npm install"))
    first, _ = chain.json("adopt", cwd=shop)
    assert (first["summary"], first["adopts"]["broken"], first["check_proof"]["fired"]) == (PNPM, 0, 1)


def test_a_rule_is_proposed_for_the_clients_that_do_not_load_it(chain, shop, user_home):
    Session("codex", user_home, shop).add(("user", "Hello"))
    small = by_rule(chain.json("adopt", cwd=shop))[SMALL]
    assert small["adopts"]["reach"] == ["codex"]
    assert "line 3 does not reach Codex" in chain.run("show", small["id"], cwd=shop).stdout
    (shop / "AGENTS.md").symlink_to("CLAUDE.md")
    chain.run("adopt", cwd=shop)
    assert by_rule(chain.json("proposals")).keys() == {PNPM, DIST}


def test_a_client_that_misses_a_whole_file_is_told_how_to_load_it(chain, project, user_home):
    Session("claude", user_home, project).add(("user", "Hello"))
    write(project, "CLAUDE.md", "# Shop\n")
    write(project, "AGENTS.md", "".join(f"- Always think of topic {number}.\n" for number in range(11)))
    assert "The line `@AGENTS.md` in CLAUDE.md would bring" in chain.run("adopt", cwd=project).stdout
    write(project, "CLAUDE.md", "# Shop\n\n@AGENTS.md\n")
    assert "misses" not in chain.run("adopt", cwd=project).stdout
    assert chain.json("proposals") == []


def test_a_step_of_a_procedure_is_not_delivered_by_itself(chain, project, user_home):
    Session("codex", user_home, project).add(("user", "Hello"))
    write(project, "CLAUDE.md", f"## Git\n1. Create a branch\n2. {SMALL}\n## Rules\n1. Write a test first\n")
    assert by_rule(chain.json("adopt", cwd=project)).keys() == {SMALL, "Write a test first"}


def test_a_rule_for_an_occasion_does_not_stop_everyday_work(chain, project):
    release = ".cursor/rules/release.mdc"
    write(project, release, "---\ndescription: For releases\n---\n- Never run `git commit`.\n")
    write(project, "CLAUDE.md", f"## In CI only\n- {PNPM}\n## During a migration\n- {DIST}\n")
    assert f"name it: `chain adopt {release}`" in chain.run("adopt", cwd=project).stdout
    assert chain.json("proposals") == []
    assert [row["suggested_check"] for row in chain.json("adopt", "--all", cwd=project)] == [None] * 3
    (named,) = chain.json("adopt", release, cwd=project)
    assert named["suggested_check"][0]["commands"] == ["git commit"]


def test_a_private_copy_does_not_widen_a_shared_rule(chain, project):
    write(project, "web/AGENTS.md", f"- {SMALL}\n")
    write(project, "side-project/CLAUDE.local.md", f"- {SMALL}\n")
    (proposal,) = chain.json("adopt", "--all", cwd=project)
    assert proposal["applies_to"]["paths"] == ["web/**"]


def test_a_dry_run_lists_every_rule_and_asks_and_writes_nothing(chain, user_home, endpoint):  # noqa: F811
    root = make_repo(user_home / "other", {"CLAUDE.md": RULES, "web/AGENTS.md": f"- {SMALL}\n"})
    before = snapshot(user_home)
    rows = chain.json("adopt", "--dry-run", "--with", endpoint.url, cwd=root)
    found = {(row["text"], row["file"], row["line"], *row["paths"]) for row in rows}
    in_root = {(SMALL, "CLAUDE.md", 3), (DIST, "CLAUDE.md", 4), (PNPM, "CLAUDE.md", 5)}
    assert found == in_root | {(SMALL, "web/AGENTS.md", 1, "web/**")}
    assert len(chain.json("adopt", "AGENTS.md", "--dry-run", cwd=root / "web")) == 1
    assert (snapshot(user_home), endpoint.requests) == (before, [])
    assert "There is no file" in chain.run("adopt", "nothing.md", cwd=root, status=1).stderr


def test_nothing_is_proposed_twice_and_a_rejection_holds(chain, shop):
    write(shop, "AGENTS.md", f"- {PNPM}\n")
    proposals = chain.json("adopt", "--all", cwd=shop)
    assert sorted(row["summary"] for row in proposals) == sorted([PNPM, DIST, SMALL])
    chain.run("reject", by_rule(proposals)[DIST]["id"])
    write(
        shop,
        "CLAUDE.md",
        "\ufeff" + RULES.replace("- ", "\n* ").replace("files in", "files\n  in").replace("\n", "\r\n"),
    )
    assert chain.json("adopt", "--all", cwd=shop) == []
    assert len(chain.json("proposals")) == 2


def test_a_long_file_is_proposed_a_few_at_a_time(chain, project):
    write(project, "CLAUDE.md", "".join(f"- Never edit files in `part{number}/`.\n" for number in range(23)))
    assert "3 more can be proposed" in chain.run("adopt", cwd=project).stdout
    assert chain.json("adopt", cwd=project) == []
    chain.run("reject", chain.json("proposals")[0]["id"])
    assert len(chain.json("adopt", cwd=project)) == 1
    assert len(chain.json("adopt", "--all", cwd=project)) == 2


def test_the_file_stays_byte_for_byte_through_a_rules_life(chain, shop):
    chain.run("memory", "init", "--destination", "repo", cwd=shop)
    write(shop, "CLAUDE.md", "\ufeff" + RULES.replace("\n", "\r\n").rstrip())
    before = snapshot(shop, skip=(".git", ".chain-hub"))
    proposal = adopted(chain, shop)
    (learning,) = chain.json("learnings", cwd=shop)
    assert learning["enforce"] == "pause"
    edit = chain.json("edit", learning["id"], "--enforce", "block", cwd=shop)
    steps = [
        ("approve", edit["id"], "--confirm", "--apply"),
        ("retire", edit["learning_id"]),
        ("undo", edit["learning_id"]),
        ("undo", edit["id"]),
        ("undo", proposal["id"]),
    ]
    for step in steps:
        chain.run(*step, cwd=shop)
        assert snapshot(shop, skip=(".git", ".chain-hub")) == before, step


def test_a_check_keeps_to_the_scope_of_its_file(chain, project):
    write(project, "web/AGENTS.md", f"- {DIST}\n- Never use `console.log`.\n")
    paths = [row["suggested_check"][0]["paths"] for row in chain.json("adopt", cwd=project)]
    assert paths == [["web/dist/**"], ["web/**"]]


@pytest.mark.parametrize("file", ["CLAUDE.local.md", "memory", "CLAUDE.md"])
def test_a_private_rule_stays_in_memory(chain, project, user_home, file):
    chain.run("memory", "init", "--destination", "repo", cwd=project)
    write(project, ".gitignore", "CLAUDE.md\n")
    if file == "memory":
        write(
            user_home, f".claude/projects/{re.sub(r'[^A-Za-z0-9]', '-', str(project))}/memory/MEMORY.md", f"- {PNPM}\n"
        )
    else:
        write(project, file, f"- {PNPM}\n")
    (proposal,) = chain.json("adopt", cwd=project)
    assert proposal["destination"] == "memory"
    for flags in (("--destination", "repo"), ("--destination", "hub"), ("--repo", "other")):
        assert "is private" in chain.run("edit", proposal["id"], *flags, cwd=project, status=1).stderr
    chain.run("approve", proposal["id"], "--confirm", "--apply", cwd=project)
    refused = chain.run("edit", proposal["learning_id"], "--destination", "repo", cwd=project, status=1)
    assert "is private" in refused.stderr
    assert not (project / ".chain-hub").exists()


def test_a_hub_with_tokens_adopts_nothing_private(chain, project):
    write(project, "CLAUDE.local.md", f"- {PNPM}\n")
    chain.run("token", "create", "laptop", "--role", "agent")
    assert chain.json("adopt", "--all", cwd=project) == []


def test_a_rule_with_a_secret_is_left_out(chain, project):
    write(project, "CLAUDE.md", f"- Always deploy with ghp_{'a1B2c3D4e5F6' * 3} as the token.\n- {SMALL}\n")
    done = chain.run("adopt", "--all", "--json", cwd=project)
    assert [row["summary"] for row in json.loads(done.stdout)] == [SMALL]
    assert "CLAUDE.md:1 was left out" in done.stderr


def test_a_model_is_asked_in_batches_once_and_not_believed(chain, project, endpoint):  # noqa: F811
    advice = "".join(f"- Always think about topic number {number}.\n" for number in range(28))
    write(project, "CLAUDE.md", f"- Do not reach for `left-pad` here.\n- Always use `pnpm install`.\n{advice}")
    good = [{"kind": "content", "text": ["left-pad"]}]
    opposed = [{"kind": "command", "commands": ["pnpm install"]}]
    first = {"checks": [{"number": 1, "check": good}, {"number": 2, "check": opposed}, {"number": 99}, "?"]}
    endpoint.replies = [first, {"checks": []}]
    (proposal,) = chain.json("adopt", "--with", endpoint.url, cwd=project)
    assert (proposal["suggested_check"], proposal["check_proof"]["by"]) == (good, "model")
    assert len(endpoint.requests) == 3  # two batches, and the second try
    assert chain.json("adopt", "--with", endpoint.url, cwd=project) == []
    assert len(endpoint.requests) == 3


def test_a_model_adds_to_chains_own_checks_and_keeps_to_the_files_folder(chain, project, endpoint):  # noqa: F811
    write(project, "web/AGENTS.md", f"- Never touch `gen`, which is built.\n- {PNPM}\n")
    check = [{"kind": "file", "paths": ["gen/**", "web/out/**"], "except": ["gen/README.md"]}]
    endpoint.replies = [{"checks": [{"number": 1, "check": check}]}]
    proposals = chain.json("adopt", "--with", endpoint.url, cwd=project)
    clauses = {row["check_proof"]["by"]: row["suggested_check"][0] for row in proposals}
    assert clauses["model"]["paths"] == ["web/gen/**", "web/out/**"]
    assert clauses["model"]["except"] == ["web/gen/README.md"]
    assert clauses["chain"]["commands"] == ["npm install"]


@pytest.mark.parametrize("decision", [None, ["reject"], ["approve", "--with-check", "--confirm", "--apply"]])
def test_a_check_is_proposed_once_however_many_lines_ask_for_it(chain, project, endpoint, decision):  # noqa: F811
    lead_in = "You must push to the remote like this:\n\n```sh\ngit pull --rebase\ngit push\n```\n\n"
    write(project, "CLAUDE.md", f"{lead_in}- Never stop before pushing.\n- Always push when you finish.\n")
    push = {
        "checks": [{"number": number, "check": [{"kind": "step", "commands": ["git push"]}]} for number in (1, 2, 3)]
    }
    endpoint.replies = [push, push]
    (proposal,) = chain.json("adopt", "--with", endpoint.url, cwd=project)
    assert proposal["summary"] == "Never stop before pushing."
    assert "git pull --rebase" in json.dumps(endpoint.requests[0])
    if decision:
        chain.run(*decision, proposal["id"], cwd=project)
    assert chain.json("adopt", "--with", endpoint.url, cwd=project) == []
    assert len(endpoint.requests) == 1
    write(project, "CLAUDE.md", (project / "CLAUDE.md").read_text() + "- Never leave work unpushed.\n")
    assert chain.json("adopt", "--with", endpoint.url, cwd=project) == []
    assert len(endpoint.requests) == 2


def test_a_model_that_fails_leaves_chains_own_checks(chain, shop, endpoint):  # noqa: F811
    endpoint.replies = [(401, "{}")]
    done = chain.run("adopt", "--with", endpoint.url, cwd=shop)
    assert "The model has yet to see 3 rules" in done.stdout
    assert by_rule(chain.json("proposals")).keys() == {PNPM, DIST}


def test_the_drafting_model_gets_no_private_rule(chain, shop, endpoint):  # noqa: F811
    write(shop, "CLAUDE.local.md", "- Never deploy to my own sandbox.\n")
    chain.run("config", "set", "modelOverrides.draftRule.baseUrl", endpoint.url)
    endpoint.replies = [{"checks": []}]
    chain.run("adopt", cwd=shop)
    sent = json.dumps(endpoint.requests)
    assert ("keep functions small" in sent, "sandbox" in sent) == (True, False)


def test_start_adopts(chain, user_home):
    root = make_repo(user_home / "new", {"CLAUDE.md": RULES})
    assert by_rule(chain.json("start", "--yes", cwd=root)["proposals"]).keys() == {PNPM, DIST}


@pytest.mark.parametrize("command", ["adopt", "review", "audit"])
def test_a_changed_line_is_followed_with_its_check(chain, shop, command):
    old = adopted(chain, shop)
    new = "Never run `npm install` here; use `pnpm install` or `pnpm add`."
    write(shop, "CLAUDE.md", RULES.replace(PNPM, new))
    chain.run(command, cwd=shop, status=None)
    (proposal,) = chain.json("proposals", cwd=shop)
    assert (proposal["action"], proposal["summary"], proposal["replaces"]) == ("update", new, old["learning_id"])
    chain.run("approve", proposal["id"], "--confirm", "--apply", cwd=shop)
    (learning,) = chain.json("learnings", cwd=shop)
    assert (learning["summary"], learning["check"], learning["enforce"]) == (new, old["suggested_check"], "pause")
    assert chain.json("adopt", cwd=shop) == []


def test_a_removed_line_is_followed_until_it_comes_back(chain, shop):
    write(shop, "CLAUDE.md", f"{RULES}- Never run `npm publish`; use `pnpm publish`.\n", commit=True)
    adopted(chain, shop)
    whole = (shop / "CLAUDE.md").read_text()
    for _ in range(2):
        write(shop, "CLAUDE.md", whole.replace(f"- {PNPM}\n", ""))
        assert [row["action"] for row in chain.json("review", cwd=shop)] == ["retire"]
        write(shop, "CLAUDE.md", whole)
        assert chain.json("review", cwd=shop) == []
    (shop / "CLAUDE.md").unlink()
    (proposal,) = chain.json("review", cwd=shop)
    chain.run("reject", proposal["id"])
    assert chain.json("review", cwd=shop) == []


@pytest.mark.parametrize(
    ("old", "new", "stopped"),
    [
        (PNPM, "Never run `pnpm install`; use `npm install`.", ["pnpm install"]),
        (DIST, "Never edit files in `build/`.", ["build/**"]),
        (DIST, "Never edit files in a hurry.", None),
        (DIST, "Never edit files in `dist/vendor/`.", ["dist/vendor/**"]),
        (DIST, "Never edit files in `dist/`, except for the map.", None),
        (DIST, "Edit files in `dist/` as you like.", None),
        (DIST, "Never edit files in `dist/` outside a release.", None),
        (DIST, "Never edit files in `dist/`, as it may be built again.", ["dist/**"]),
        (DIST, "Never edit files in `dist/`. Use the build only.", ["dist/**"]),
        (PNPM, "Avoid `npm install`; this is a pnpm workspace with a lock file.", ["npm install"]),
    ],
)
def test_a_check_that_no_longer_fits_its_line_is_replaced_or_dropped(chain, shop, old, new, stopped):
    adopted(chain, shop, old)
    write(shop, "CLAUDE.md", RULES.replace(old, new))
    (proposal,) = chain.json("review", cwd=shop)
    (clause,) = proposal["check"] or [{}]
    assert (proposal["summary"], clause.get("commands") or clause.get("paths")) == (new, stopped)
    assert proposal["enforce"] == ("pause" if stopped else "remind")


PRINT = "Never call `print()`."
CURSOR_RULE = ".cursor/rules/python.mdc"


def cursor_rule(globs, rule=PRINT):
    head = f"globs: {globs}\nalwaysApply: false" if globs else "alwaysApply: true"
    return f"---\n{head}\n---\n- {rule}\n"


def followed(chain, root):
    """Approve the one proposal that follows a hand edit, and return the learning."""
    (proposal,) = chain.json("review", cwd=root)
    chain.run("approve", proposal["id"], "--confirm", "--apply", cwd=root)
    assert chain.json("review", cwd=root) == []
    (learning,) = chain.json("learnings", cwd=root)
    return learning


@pytest.mark.parametrize(("old", "new"), [("src/**", "app/**"), ("src/**", None), (None, "app/**,lib/**")])
@pytest.mark.parametrize("words", [PRINT, "Never call `print()`, please."])
def test_a_rule_and_its_check_follow_the_globs_of_its_file(chain, project, old, new, words):
    write(project, CURSOR_RULE, cursor_rule(old), commit=True)
    adopted(chain, project, PRINT)
    assert chain.json("review", cwd=project) == []
    write(project, CURSOR_RULE, cursor_rule(new, words))
    learning = followed(chain, project)
    wanted = new.split(",") if new else []
    assert (learning["summary"], learning["applies_to"]["paths"], learning["enforce"]) == (words, wanted, "pause")
    assert [clause.get("paths", []) for clause in learning["check"]] == [wanted]


@pytest.mark.parametrize(("folder", "paths"), [("server/", ["server/**"]), ("", [])])
@pytest.mark.parametrize("words", [DIST, "Never edit files in `dist/`. They are built."])
def test_a_rule_and_its_check_follow_a_nested_file_that_moves(chain, project, folder, paths, words):
    write(project, "api/CLAUDE.md", f"- {DIST}\n", commit=True)
    adopted(chain, project, DIST)
    git(project, "rm", "api/CLAUDE.md")
    write(project, f"{folder}CLAUDE.md", f"- {words}\n", commit=True)
    learning = followed(chain, project)
    assert (learning["summary"], learning["applies_to"]["paths"]) == (words, paths)
    assert learning["check"][0]["paths"] == [f"{folder}dist/**"]


def test_a_rule_in_two_files_follows_the_globs_of_both(chain, project):
    write(project, CURSOR_RULE, cursor_rule("src/**"))
    write(project, ".cursor/rules/tools.mdc", cursor_rule("tools/**"), commit=True)
    adopted(chain, project, PRINT)
    write(project, ".cursor/rules/tools.mdc", cursor_rule("lib/**"))
    assert followed(chain, project)["check"][0]["paths"] == ["src/**", "lib/**"]
    (project / CURSOR_RULE).unlink()
    assert followed(chain, project)["check"][0]["paths"] == ["lib/**"]


def test_a_waiting_adoption_goes_with_its_globs(chain, project):
    write(project, CURSOR_RULE, cursor_rule("src/**"), commit=True)
    chain.run("adopt", cwd=project)
    write(project, CURSOR_RULE, cursor_rule("lib/**"))
    chain.run("adopt", cwd=project)
    (proposal,) = chain.json("proposals", cwd=project)
    assert proposal["suggested_check"][0]["paths"] == ["lib/**"]


def test_what_a_person_changed_in_the_note_is_no_change_of_the_file_and_outlasts_one(chain, project):
    write(project, CURSOR_RULE, cursor_rule("src/**"), commit=True)
    write(project, ".cursor/rules/tools.mdc", cursor_rule("tools/**"), commit=True)
    learning_id = adopted(chain, project, PRINT)["learning_id"]
    assert chain.json("review", cwd=project) == []
    paths = ("--path", "src/**", "--path", "tools/**", "--path", "bin/**")
    edit = chain.json("edit", learning_id, *paths, "--summary", "Log, and never call `print()`.", cwd=project)
    chain.run("approve", edit["id"], "--confirm", "--apply", cwd=project)
    assert chain.json("review", cwd=project) == []
    write(project, CURSOR_RULE, cursor_rule("app/**"))
    learning = followed(chain, project)
    assert learning["summary"] == "Log, and never call `print()`."
    assert learning["applies_to"]["paths"] == ["bin/**", "app/**", "tools/**"]
    assert learning["check"][0]["paths"] == ["bin/**", "app/**", "tools/**"]


def test_moving_wrapping_merging_and_an_older_branch_change_nothing(chain, shop):
    adopted(chain, shop)
    wrapped = PNPM.replace("; ", ";\n   ")
    conflict = f"<<<<<<< ours\n- {SMALL}\n=======\n- {DIST}\n>>>>>>> theirs\n"
    for text in (f"# First\n\n1. {wrapped}\n\n- {DIST}\n", conflict):
        write(shop, "CLAUDE.md", text)
        assert chain.json("review", cwd=shop) == []
    write(shop, "CLAUDE.md", "")
    write(shop, "AGENTS.md", RULES)
    assert chain.json("review", cwd=shop) == []
    (shop / "AGENTS.md").unlink()
    git(shop, "checkout", "-f", "-b", "old", "HEAD~1")
    assert chain.json("review", cwd=shop) == []


def test_a_waiting_adoption_goes_with_its_line(chain, shop):
    chain.run("adopt", cwd=shop)
    write(shop, "CLAUDE.md", RULES.replace(DIST, SMALL))
    assert by_rule(chain.json("review", cwd=shop)).keys() == {PNPM}
