"""Checks, through `chain hook`: levels, steps, projects, notices and what happens when things go wrong."""

import json
import shutil
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import pytest

from hub.delivery.lookup import spare_file
from hub.delivery.usage import open_usage
from hub.home.paths import repo_notes
from tests.support.chain import make_repo
from tests.support.delivery import (
    Agent,
    add_note,
    context_of,
    ids_in,
    memory_of,
    notice_of,
    stop_of,
    write_note,
)

NO_NPM = {"kind": "command", "commands": ["npm install|i"]}
NO_PRINT = {"kind": "content", "text": [r"(?<![\w.])print\("], "paths": ["**/*.py"], "except": ["scripts/**"]}
APPLIED = {"kind": "file", "paths": ["migrations/**"], "only": "existing"}
GENERATE = {"kind": "step", "commands": ["make gen"], "paths": ["**/*.proto"], "before": ["git commit", "finish"]}
RELEASED_SPARE = Path(__file__).parents[1] / "releases/0.1.0/chain-hub/.chain-hub/state/guards.db.sql"


def rule(chain, clause, level="block", **fields):
    return add_note(chain, "Keep to the house rule", check=(clause,), enforce=level, **fields)


def write(agent, path, text="x\n", **changes):
    """Have the agent write a file, unless that is refused. Returns the refusal."""
    file = Path(agent.cwd, path)
    arguments = {"tool_name": "Write", "tool_input": {"file_path": str(file), "content": text}}
    if stop := stop_of(agent.send("before", **arguments, **changes)):
        return stop[1]
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text)
    agent.send("after", **arguments, **changes)
    return None


def tally(chain, learning_id):
    with open_usage(chain.home) as usage:
        return usage.tally(learning_id)


def git(repo, *args):
    identity = ["-c", "user.name=a", "-c", "user.email=a@example.com", "-c", "protocol.file.allow=always"]
    subprocess.run(["git", *identity, *map(str, args)], cwd=repo, check=True, capture_output=True)


# Levels


def test_remind_lets_a_breach_through_and_shows_the_rule_once(chain, agent):
    learning = rule(chain, NO_NPM, "remind")
    shown = agent.shell("npm i")
    assert ids_in(shown) == [learning] and "This runs `npm i`" in shown
    assert agent.shell("npm i") == ""
    assert (tally(chain, learning).reminded, tally(chain, learning).blocked) == (1, 0)


def test_pause_refuses_a_breach_until_it_is_repeated_knowingly(chain, any_agent):
    learning = rule(chain, NO_NPM, "pause")
    _, reason = any_agent.attempt("npm i a")
    for part in (f"[{learning}] Keep to the house rule", "`npm i a`", f"chain mute {learning}", "only if the user"):
        assert part in reason
    assert "`npm i a`" not in any_agent.attempt("npm i a; npm i b")[1]
    assert any_agent.attempt("npm i a") is None
    assert Agent(chain, any_agent.cwd).attempt("npm i a")
    assert (tally(chain, learning).blocked, tally(chain, learning).overridden) == (3, 1)


def test_each_subagent_is_paused_for_itself(chain, agent):
    rule(chain, NO_NPM, "pause")
    assert agent.attempt("npm i")
    assert [bool(agent.attempt("npm i", agent_id=name)) for name in "abab"] == [True, True, False, False]


def test_a_hook_that_fires_twice_counts_once(chain, agent):
    learning = rule(chain, NO_NPM, "pause")
    assert [bool(agent.attempt("npm i", tool_use_id=call)) for call in "aabb"] == [True, True, False, False]
    assert (tally(chain, learning).blocked, tally(chain, learning).overridden) == (1, 1)


def test_parallel_calls_are_no_repeats(chain, agent):
    rule(chain, NO_NPM, "pause")

    def payload():
        return agent.payload("before", tool_input={"command": "npm i"})

    hooks = [chain.start("hook", "claude", env=agent.env) for _ in range(3)]
    assert all(stop_of(json.loads(hook.communicate(payload())[0] or "{}")) for hook in hooks)
    assert chain.spawn("hook", "claude", stdin=payload(), env=agent.env).stdout == ""


def test_block_always_refuses_until_a_person_mutes_it(chain, agent):
    learning = rule(chain, NO_PRINT)
    for _ in range(2):
        reason = write(agent, "app.py", "import os\nprint(1)\n")
        assert "This adds `print(1)` to `app.py`, line 2" in reason and "Repeat" not in reason
    assert write(agent, "scripts/a.py", "print(1)\n") is None
    chain.run("mute", learning)
    assert write(agent, "app.py", "print(1)\n") is None


def test_a_file_that_the_session_made_is_not_an_existing_one(chain, project, agent):
    rule(chain, APPLIED)
    assert write(agent, "migrations/2.sql") is None
    assert write(agent, "migrations/2.sql", "y\n") is None
    assert Agent(chain, project).attempt("sed -i s/y/z/ migrations/2.sql")


def test_recall_reports_what_would_be_refused(chain, project):
    paused = rule(chain, NO_NPM, "pause")
    rule(chain, NO_NPM, "remind")
    rows = chain.json("recall", "--command", "npm i", cwd=project)
    assert [(row["id"], row["guard"]) for row in rows] == [(paused, True)]


def test_a_pushed_source_refuses_only_as_a_guard(chain, agent, tmp_path):
    write_note(tmp_path / "kb", "Do not install", check=(NO_NPM,), enforce="block")
    write_note(tmp_path / "kb", "Do not build", commands=["make"], enforce="pause")
    write_note(tmp_path / "kb", "Do not deploy", commands=["deploy"], enforce="block")
    chain.run("source", "add", tmp_path / "kb", "--push")
    assert [line for line in ("npm i", "make", "deploy") if agent.attempt(line)] == ["deploy"]


# Steps


def test_a_step_is_due_across_subagents_and_compaction_until_it_passes(chain, project, agent):
    rule(chain, GENERATE)
    assert agent.attempt("git commit") is None
    write(agent, "api/a.proto", agent_id="helper")
    agent.send("compacted")
    assert "`api/a.proto` has changed, so `make gen` must pass" in agent.attempt("git commit")[1]
    assert Agent(chain, project).attempt("git commit") is None

    for moment in ("before", "failed"):
        agent.send(moment, tool_input={"command": "make gen"})
    assert agent.attempt("git commit")
    assert agent.attempt("make gen && git commit") is None
    agent.shell("make gen")
    assert agent.attempt("git commit") is None
    assert agent.finish() is None


def test_a_finish_is_refused_once_for_each_rule_and_turn(chain, agent):
    learning = rule(chain, GENERATE, "pause")
    tested = rule(chain, {"kind": "step", "commands": ["pytest"], "paths": ["*.py"]})
    write(agent, "a.proto")
    assert ids_in(agent.finish()) == [learning]
    write(agent, "a.py")
    assert ids_in(agent.finish(stop_hook_active=True)) == [tested]
    assert agent.finish(stop_hook_active=True) is None
    assert agent.finish() is None
    assert tally(chain, learning).overridden == 1

    chain.run("mute", tested)
    agent.prompt("Go on")
    assert ids_in(agent.finish()) == [learning]


def test_a_step_whose_end_is_never_reported_counts_as_run(chain, agent):
    rule(chain, GENERATE)
    write(agent, "a.proto")
    assert agent.attempt("make gen") is None
    assert agent.attempt("git commit") is None
    assert agent.finish() is None


def test_removing_a_folder_changes_its_files(chain, project, agent):
    rule(chain, GENERATE)
    write(Agent(chain, project), "api/a.proto")
    agent.attempt("rm -r api")
    shutil.rmtree(project / "api")
    agent.send("after", tool_input={"command": "rm -r api"})
    assert "`api/a.proto` has changed" in agent.finish()


# Shell lines, paths and projects

STOPPED = [
    "rm -fr x",
    "rm -r -f x",
    "git push origin main --force",
    "npx prisma migrate reset",
    "python -m pip install rich",
    "bash <<'END'\ngit reset --hard\nEND",
    "echo 'git reset --hard' | sh",
    "yarn add x",
    "./deploy-prod.sh",
    "pytest",
]
LET_THROUGH = ["rm -r x", "git stash push -m wip", "git log --grep push", "cat <<END\ngit reset --hard\nEND"]


@pytest.mark.parametrize("level", ["block", "remind"])
def test_a_scopes_commands_are_patterns(chain, project, level):
    patterns = ["rm -rf", "git push --force origin main", "git push", "prisma migrate reset", "pip install"]
    patterns += ["git reset --hard", "npm|yarn add", "deploy-*", "pytest"]
    add_note(chain, "Use `uv run pytest`", commands=patterns, enforce=level)

    def is_caught(line):
        reply = Agent(chain, project).send("before", tool_input={"command": line})
        return stop_of(reply) if level == "block" else context_of(reply)

    assert [line for line in STOPPED + LET_THROUGH if is_caught(line)] == STOPPED
    assert Agent(chain, project).attempt("uv run pytest") is None


def test_a_scopes_paths_have_braces_and_exclusions(chain, project):
    add_note(chain, "Mind the types", paths=["src/**/*.{ts,py}", "!**/*_test.py"])
    names = ["src/app.ts", "src/a/cart.py", "src/cart_test.py", "src/app.js"]
    assert [name for name in names if Agent(chain, project).shell(f"touch {name}")] == names[:2]


@pytest.mark.parametrize("is_linked", [True, False])
def test_a_call_is_judged_by_the_project_that_it_acts_on(chain, project, user_home, is_linked):
    blog = make_repo(user_home / "blog")
    if is_linked:
        chain.run("memory", "init", cwd=blog)
    rule(chain, NO_PRINT, folder=memory_of(chain))
    add_note(chain, "Never push", folder=memory_of(chain), commands=["git push"], enforce="block")
    reminder = add_note(chain, "Sign tags", folder=memory_of(chain), commands=["git tag"])
    in_shop = Agent(chain, project)
    in_blog = Agent(chain, blog)

    assert in_blog.attempt("git status; git -C ../shop push")
    assert not in_shop.attempt("git status; git -C ../blog push")
    assert write(in_blog, "../shop/a.py", "print(1)")
    assert not write(in_shop, "../blog/a.py", "print(1)")
    assert ids_in(in_blog.shell("git -C ../shop tag v1")) == [reminder]
    assert in_shop.shell("git -C ../blog tag v1") == ""


@pytest.mark.parametrize("folder", [".worktrees/fix", "../fix"])
def test_a_worktrees_files_are_matched_from_its_root(chain, project, agent, folder):
    git(project, "commit", "--allow-empty", "-m", "Start")
    git(project, "worktree", "add", folder)
    rule(chain, {"kind": "file", "paths": ["migrations/**"]}, folder=memory_of(chain))
    rule(chain, NO_PRINT, folder=memory_of(chain))
    rule(chain, GENERATE, folder=memory_of(chain))
    reminder = add_note(chain, "Number them", folder=memory_of(chain), paths=["migrations/**"])

    assert "`migrations/001.sql`" in write(agent, f"{folder}/migrations/001.sql")
    assert ids_in(agent.shell(f"cat {folder}/migrations/001.sql")) == [reminder]
    assert agent.attempt(f"touch a; echo 'print(1)' > {folder}/scripts/a.py") is None
    write(agent, f"{folder}/a.proto")
    assert agent.attempt("git commit") is None
    assert agent.attempt(f"git -C {folder} commit")
    assert agent.finish()


def test_the_outer_projects_rules_hold_in_a_submodule_that_is_not_linked(chain, project, user_home):
    library = make_repo(user_home / "library", {"a.txt": "a"})
    git(library, "commit", "--allow-empty", "-m", "Start")
    git(project, "submodule", "add", library, "vendor/library")
    add_note(chain, "Never force", folder=memory_of(chain), commands=["git push --force"], enforce="block")
    inside = Agent(chain, project / "vendor/library")
    assert inside.attempt("git push --force")
    chain.run("memory", "init", cwd=inside.cwd)
    assert not inside.attempt("git push --force")


# Faults


def test_checks_hold_while_the_cache_is_missing(chain, agent):
    rule(chain, NO_PRINT)
    rule(chain, GENERATE)
    shutil.rmtree(chain.home.cache)
    assert write(agent, "a.py", "print(1)")
    write(agent, "a.proto")
    assert agent.finish()


def test_a_released_guard_holds_before_the_table_is_rebuilt(chain, agent):
    learning = add_note(chain, "Use pnpm, never npm", commands=["npm install"], enforce="block")
    shutil.rmtree(chain.home.cache)
    Path(spare_file(chain.home)).unlink()
    with closing(sqlite3.connect(spare_file(chain.home))) as db, db:
        db.executescript(RELEASED_SPARE.read_text() + "PRAGMA user_version = 2;")
        db.execute("UPDATE rules SET audience = '', file = ?", (f"{chain.home.notes}/{learning}.md",))
        db.execute("UPDATE triggers SET audience = ''")
    assert "Use pnpm, never npm" in agent.attempt("npm install")[1]
    assert not agent.attempt("pnpm install")


def test_checks_hold_where_the_session_cannot_be_remembered(chain, agent):
    rule(chain, NO_NPM)
    Path(chain.home.state, "sessions").write_text("")
    assert agent.attempt("npm i")


def test_a_slow_expression_lets_the_call_through_and_doctor_says_so(chain, agent):
    learning = rule(chain, {"kind": "content", "text": ["a.*a.*a.*a.*b$"]})
    assert write(agent, "a.txt", "a" * 3000 + "bc") is None
    assert f"In {learning}, the expression `a.*a.*a.*a.*b$` ran out" in doctor(chain)


def test_a_refusal_of_a_huge_call_stays_short(chain, agent):
    rule(chain, NO_NPM, "pause")
    line = "\n".join(f'cd d{n}; curl -s "$BASE/items/{n}"; npm i package{n}; cd ..' for n in range(800))
    _, reason = agent.attempt(line)
    assert "And 797 more" in reason and len(reason) < 1000
    assert agent.attempt(line) is None


def test_a_tool_hook_loads_only_what_it_needs(chain, agent):
    def imported():
        payload = agent.payload("before", tool_input={"command": 'cd web && npm i "left-pad"'})
        env = agent.env | {"PYTHONPROFILEIMPORTTIME": "1"}
        lines = chain.spawn("hook", "claude", stdin=payload, env=env).stderr.partition(" hub\n")[2].splitlines()
        return {line.rpartition("|")[2].strip() for line in lines}

    add_note(chain, "Use pnpm", commands=["npm i"])
    assert not imported() & {"json", "re", "hub.checks"}
    rule(chain, NO_NPM)
    assert imported() & {"json", "re", "hub.checks"} == {"hub.checks"}


def doctor(chain):
    return " ".join(chain.run("doctor", status=None).stdout.split())


def test_doctor_lists_the_guards_whose_reach_has_grown(chain):
    grown = add_note(chain, "Keep the data", commands=["prisma migrate reset"], enforce="block")
    same = add_note(chain, "Never push", commands=["git push"], enforce="block")
    report = doctor(chain)
    assert f"{grown} guards `prisma migrate reset`. It now also stops `npx prisma migrate reset`" in report
    assert same not in report


# Notices


def told(chain, project):
    return notice_of(Agent(chain, project).send("start"))


def test_a_check_that_arrives_or_changes_is_announced_once(chain, project):
    learning = write_note(repo_notes(project), "Use pnpm", check=(NO_NPM,), enforce="pause")
    assert f"{learning} (pause) “Use pnpm”" in told(chain, project)
    chain.run("reindex", cwd=project)
    assert told(chain, project) == ""

    write_note(repo_notes(project), "Use pnpm", id=learning, check=(NO_NPM,), enforce="block")
    chain.run("reindex", cwd=project)
    assert told(chain, chain.user_home) == ""
    assert f"{learning} (block)" in told(chain, project)


def test_a_check_that_was_approved_here_is_not_announced(chain, project, agent):
    chain.learn("Use pnpm, never npm", edit=["--check", json.dumps([NO_NPM])], cwd=project)
    assert agent.attempt("npm i")
    assert told(chain, project) == ""


def test_an_invalid_clause_is_announced_once_and_the_others_hold(chain, project, agent):
    learning = write_note(chain.home.notes, "Use pnpm", check=(NO_NPM, {"kind": "file", "pats": "a"}), enforce="block")
    notice = told(chain, project)
    assert "invalid clause" in notice and learning in notice and "pats" in notice
    chain.run("reindex")
    assert told(chain, project) == ""
    assert agent.attempt("npm i")
