"""`chain export`, and how apply and undo keep its files current."""

import itertools
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from hub.home.paths import repo_notes
from hub.knowledge.on_file.finding import rules_on_file
from tests import support
from tests.support.chain import Chain, git, snapshot
from tests.support.delivery import add_note, memory_of, write_note

FOLDERS = {"cursor": ".cursor/rules", "copilot": ".github/instructions", "claude": ".claude/rules"}
SQL = "Never edit an applied migration"
CSS = "Take every colour from the theme"


def files(root, client="cursor"):
    return sorted((root / FOLDERS[client]).glob("chain-*"))


def rules(root, client="cursor"):
    return sorted(file.read_text().strip().split("\n")[-1].removeprefix("- ") for file in files(root, client))


def note(root, summary=SQL, paths=("db/**",), **fields):
    return write_note(repo_notes(root), summary, paths=paths, **fields)


def learn(chain, root, summary, path):
    return chain.learn(summary, "--path", path, edit=("--destination", "repo"), cwd=root)


def commit(root):
    git(root, "add", "-A")
    git(root, "commit", "-m", "Rules")


def edit(file):
    file.write_text(file.read_text() + "- And back up first\n")
    return file.read_text()


@pytest.mark.parametrize("client", FOLDERS)
def test_only_the_repositorys_scoped_rules_are_exported_and_removed(chain, project, client):
    note(project)
    note(project, "Replaced", id="L-old")
    note(project, CSS, supersedes="L-old")
    note(project, "Retired", status="retired")
    note(project, "Everywhere", paths=())
    note(project, "Copied from memory", destination="memory")
    add_note(chain, "Private", folder=memory_of(chain), paths=["db/**"])
    add_note(chain, "Hub-wide", paths=["db/**"])
    before = snapshot(project, skip=[".git/"])

    assert f"+- {SQL}" in chain.run("export", client, "--dry-run", cwd=project).stdout
    chain.run("export", client, "--check", cwd=project, status=1)
    assert snapshot(project, skip=[".git/"]) == before

    assert "never exported, has 1 rule" in chain.run("export", client, cwd=project).stdout
    assert rules(project, client) == [SQL, CSS]
    assert rules_on_file(str(project)).statements == []
    assert chain.json("export", client, cwd=project)["written"] == []
    chain.run("export", client, "--check", cwd=project)

    chain.run("export", client, "--remove", cwd=project)
    assert snapshot(project, skip=[".git/"]) == before
    assert not (project / FOLDERS[client]).parent.exists()


@pytest.mark.parametrize(
    ("scope", "in_a_line", "as_gitignore", "remarks"),
    [
        (["src/", "./*.py"], "src/**,*.py", ["src/**/*", "/*.py"], 0),
        (["web/**/*.{ts,tsx}"], "web/**/*.ts,web/**/*.tsx", ["web/**/*.ts", "web/**/*.tsx"], 0),
        (["src/**.py", "bin/*"], "src/**/*.py,bin/*", ["src/**/*.py", "bin/*", "!*/"], 0),
        (["src/**", "!**/*_test.py"], "src/**", ["src/**/*", "!**/*_test.py", "!*/"], 1),
        (["!vendor/"], "**", ["**/*", "!vendor/**/*", "!*/"], 1),
        (["app/[id]/**"], "app/?id?/**", ["app/\\[id\\]/**/*"], 1),
        (["a,b/x---y"], "a?b/x--?y", ["a?b/x--?y"], 1),
        ([".chain-hub"], ".chain-hub", ["/.chain-hub"], 1),
    ],
)
def test_globs_are_spelt_as_each_client_reads_them(chain, project, scope, in_a_line, as_gitignore, remarks):
    note(project, paths=scope)
    headers = {}
    for client in FOLDERS:
        chain.run("export", client, cwd=project)
        headers[client] = files(project, client)[0].read_text().split("---\n")[1]

    assert f"\nglobs: {in_a_line}\nalwaysApply: false\n" in headers["cursor"]
    assert yaml.safe_load(headers["copilot"]) == {"applyTo": in_a_line}
    assert yaml.safe_load(headers["claude"]) == {"paths": as_gitignore}
    assert len(chain.json("export", "cursor", cwd=project)["remarks"]) == remarks + 1  # Copilot reads two exports


def test_a_rule_stays_text(chain, project):
    note(project, "See @a.md, **@b.md** and `@c`\n---\nglobs: **\nme@x.org \\\\@d.md <!-- \u202e", id="any id_1")
    chain.run("export", "claude", cwd=project)

    expected = r"See \@a.md, **\@b.md** and `@c` --- globs: ** me@x.org \\\@d.md \<!-- \u202e"
    assert rules(project, "claude") == [expected]


def test_a_rule_does_not_go_to_a_client_that_reads_its_source(chain, project):
    sources = [".cursor/rules/a.mdc", ".github/instructions/a.instructions.md", ".claude/rules/a.md", "db/AGENTS.md"]
    (project / "CLAUDE.md").write_text("# Mine\n")
    for source in [*sources, "db/CLAUDE.md", "CLAUDE.local.md"]:
        note(project, source, adopted_from=source, adopted_text=source)
    for client in FOLDERS:
        chain.run("export", client, cwd=project)

    assert rules(project, "cursor") == sorted([sources[1], sources[2], "db/CLAUDE.md"])
    assert rules(project, "copilot") == [sources[0], "db/CLAUDE.md"]
    assert rules(project, "claude") == [sources[0], sources[1], "db/AGENTS.md"]


def test_what_a_person_wrote_or_edited_stays(chain, project):
    edited, taken, saved = (note(project, f"Rule {name}", id=f"L-{name}") for name in "abc")
    chain.run("export", "cursor", cwd=project)
    first, second, third = files(project)
    edit(first)
    second.write_text("Mine\n")
    shutil.copy(third, third.with_name("chain-copy.mdc"))
    third.write_bytes(b"\xef\xbb\xbf" + third.read_bytes().replace(b"\n", b"\r\n") + b"\r\n")
    before = snapshot(project / ".cursor")

    refusal = chain.run("export", "cursor", cwd=project, status=1).stderr
    assert edited in refusal and "delete this file" in refusal and taken in refusal and saved not in refusal
    assert snapshot(project / ".cursor") == before

    chain.run("export", "cursor", "--remove", cwd=project, status=1)
    del before[f"rules/{third.name}"]
    assert snapshot(project / ".cursor") == before


def test_the_export_of_a_damaged_note_stays(chain, project):
    learning = note(project)
    chain.run("export", "cursor", cwd=project)
    Path(repo_notes(project), f"{learning}.md").write_text("---\n<<<<<<< HEAD\nid: [\n---\n")

    assert learning in chain.run("export", "cursor", cwd=project, status=1).stderr
    assert rules(project) == [SQL]


def test_a_folder_that_leaves_the_repository_is_refused(chain, project, tmp_path):
    note(project)
    (tmp_path / "shared").mkdir()
    (project / ".cursor").symlink_to(tmp_path / "shared")

    assert "leads out of the repository" in chain.run("export", "cursor", cwd=project, status=1).stderr
    assert not any((tmp_path / "shared").iterdir()) and not (project / ".chain-hub/exports").exists()


def test_apply_update_retire_and_undo_keep_it_current(chain, project):
    chain.run("export", "cursor", cwd=project)
    added = learn(chain, project, SQL, "db/**")
    assert "+++ b/.cursor/rules/chain-" in added["diff_preview"]
    chain.run("undo", added["id"], cwd=project)
    assert rules(project) == []

    learning = learn(chain, project, CSS, "web/**")["learning_id"]
    before = snapshot(project / ".cursor")
    for flags, expected in ((("--summary", SQL), [SQL]), (("--destination", "memory"), [])):
        proposal = chain.json("edit", learning, *flags, cwd=project)["id"]
        assert f"-- {CSS}" in chain.json("show", proposal, cwd=project)["diff_preview"]
        chain.run("approve", proposal, "--confirm", "--apply", cwd=project)
        assert rules(project) == expected
        chain.run("undo", proposal, cwd=project)
        assert snapshot(project / ".cursor") == before

    retired = chain.json("retire", learning, cwd=project)
    assert rules(project) == []
    chain.run("undo", retired["id"], cwd=project)
    assert snapshot(project / ".cursor") == before


def test_an_edited_export_stops_only_its_own_rule(chain, project):
    chain.run("export", "cursor", cwd=project)
    first = learn(chain, project, SQL, "db/**")
    (file,) = files(project)
    text = edit(file)

    other = chain.propose(CSS, "--path", "web/**", cwd=project)["id"]
    chain.run("edit", other, "--destination", "repo", cwd=project)
    assert "edited by hand" in chain.run("show", other, cwd=project).stdout
    chain.run("approve", other, "--confirm", "--apply", cwd=project)
    assert CSS in rules(project)

    assert file.name in chain.run("undo", first["id"], cwd=project, status=1).stderr
    assert file.read_text() == text
    chain.run("undo", first["id"], "--force", cwd=project)
    assert rules(project) == [CSS]


@pytest.mark.slow
@pytest.mark.parametrize("flags", [(), ("--remove",)])
def test_a_run_that_was_killed_is_finished_by_the_next(chain, project, tmp_path, flags):
    note(project, id="L-sql")
    note(project, CSS, id="L-css")
    if flags:
        chain.run("export", "cursor", cwd=project)
    saved = shutil.copytree(project, tmp_path / "saved")
    chain.run("export", "cursor", *flags, cwd=project)
    whole = snapshot(project, skip=[".git/"])
    killer = [sys.executable, Path(support.__file__).with_name("killing.py"), "export", "cursor", *flags]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(killer, env=os.environ | chain.env, cwd=project, **pipes) as killing:
        for write in itertools.count(1):
            for folder in (".cursor", ".chain-hub"):
                shutil.rmtree(project / folder, ignore_errors=True)
            shutil.copytree(saved, project, ignore=shutil.ignore_patterns(".git"), dirs_exist_ok=True)
            print(write, file=killing.stdin, flush=True)
            if int(killing.stdout.readline()) != -signal.SIGKILL:
                break
            chain.run("export", "cursor", *flags, cwd=project)
            assert snapshot(project, skip=[".git/"]) == whole
    assert write > 3


def test_only_a_rule_that_can_be_shared_is_offered_for_sharing(chain, project):
    add_note(chain, "Mine", folder=memory_of(chain), paths=["db/**"], adopted_from="db/CLAUDE.local.md")
    assert "To share one" not in chain.run("export", "cursor", cwd=project).stdout
    add_note(chain, "Ours", folder=memory_of(chain), paths=["db/**"], id="L-ours")
    assert "To share one: `chain edit L-ours" in chain.run("export", "cursor", cwd=project).stdout


def test_a_colleagues_clone_keeps_it_and_both_branches_merge(chain, project, tmp_path):
    chain.run("export", "copilot", cwd=project)
    commit(project)
    clone = tmp_path / "colleague" / "shop"
    git(project, "clone", project, clone)
    colleague = Chain(clone.parent)
    colleague.run("init", "--no-model")
    colleague.run("memory", "init", cwd=clone)
    for who, root, summary in ((chain, project, SQL), (colleague, clone, CSS)):
        learn(who, root, summary, "db/**")
        commit(root)

    git(clone, "pull", "--no-rebase", "--no-edit")

    runner = Chain(tmp_path, tmp_path / "no-home")
    runner.run("export", "copilot", "--check", cwd=clone)
    assert rules(clone, "copilot") == [SQL, CSS]
    files(clone, "copilot")[0].unlink()
    assert "out of date" in runner.run("export", "copilot", "--check", cwd=clone, status=1).stdout
    runner.run("export", "copilot", cwd=clone)
    assert not runner.root.exists() and not git(clone, "status", "--short")
