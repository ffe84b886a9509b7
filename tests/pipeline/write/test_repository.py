"""The `repo` and `global` destinations."""

import json
import shutil

import pytest

from tests.support.chain import Chain, git, snapshot
from tests.support.loop import bullets


def commit(root):
    git(root, "add", "-A")
    git(root, "commit", "-m", "Learn")


def test_a_lesson_is_a_line_and_a_note_made_for_git(chain, repo, user_home):
    before = snapshot(repo)
    flags = ("--details", f"Pasted from {user_home}", "--evidence", f"{repo}/AGENTS.md", "--evidence", "/etc/motd")
    learned = chain.learn("Version every route", *flags, cwd=repo)

    notes = snapshot(repo / ".chain-hub/learnings")
    assert (
        (repo / "AGENTS.md")
        .read_text()
        .endswith(f"## Agent Learnings\n\n- Version every route <!-- {learned['learning_id']} -->\n")
    )
    assert sorted(notes) == [f"{learned['learning_id']}.entities.yaml", f"{learned['learning_id']}.md"]
    assert not any(str(user_home).encode() in data or b"/etc/motd" in data for data in notes.values())
    assert len(chain.json("status")["uncommitted"]) == 3
    chain.run("undo", learned["id"])
    assert (snapshot(repo), (repo / ".chain-hub").exists()) == (before, False)


def test_a_scoped_lesson_stays_out_of_the_instruction_file_and_shows_its_reach(chain, repo):
    proposal = chain.propose("Keep this file short", "--path", f"{repo}/*.md", cwd=repo)
    assert (proposal["applies_to"]["paths"], proposal["reach"]) == (["*.md"], {"matched": 1, "total": 1})
    chain.run("approve", proposal["id"], "--confirm", "--apply")
    assert bullets(repo / "AGENTS.md") == []


def test_a_second_clone_has_the_lessons_and_can_change_them(chain, repo, tmp_path):
    first, second = (chain.learn(rule, cwd=repo) for rule in ("Version every route", "Serve the API on port 8080"))
    commit(repo)
    (tmp_path / "colleague").mkdir()
    other = Chain(tmp_path / "colleague")
    clone = other.user_home / "renamed"
    git(tmp_path, "clone", repo, clone)
    git(clone, "remote", "set-url", "origin", "https://example.com/team/api")
    other.run("memory", "init", cwd=clone)

    repeat = other.learn("Version every route", cwd=clone)
    change = other.propose("Serve the API on port 9090", cwd=clone)
    other.run("approve", change["id"], "--confirm", "--apply", "--update", second["learning_id"], cwd=clone)
    other.run("retire", first["learning_id"], cwd=clone)

    assert (repeat["action"], change["destination"]) == ("reinforce", "repo")
    assert bullets(clone / "AGENTS.md") == [f"- Serve the API on port 9090 <!-- {change['learning_id']} -->"]
    assert len(bullets(repo / "AGENTS.md")) == 2


def test_reinforcements_on_two_branches_merge(chain, repo):
    learned = chain.learn("Version every route", cwd=repo)
    commit(repo)
    for branch in ("one", "two"):
        git(repo, "switch", "-c", branch, "main")
        chain.learn("Version every route", cwd=repo)
        commit(repo)

    git(repo, "merge", "one")

    assert (repo / f".chain-hub/learnings/{learned['learning_id']}.events.jsonl").read_text().count("reinforce") == 2


def test_the_checkout_is_fixed_at_approval(chain, repo, user_home):
    worktree = user_home / "feature"
    git(repo, "worktree", "add", worktree)
    first, second = (chain.propose(rule, cwd=worktree) for rule in ("Version every route", "Page long lists"))
    chain.run("approve", first["id"], second["id"], "--confirm", cwd=worktree)

    chain.run("apply", first["id"], cwd=repo)
    assert (len(bullets(worktree / "AGENTS.md")), bullets(repo / "AGENTS.md")) == (1, [])

    git(repo, "worktree", "remove", "--force", worktree)
    assert "is gone" in chain.run("apply", second["id"], cwd=repo, status=1).stderr
    assert "is gone" in chain.run("undo", first["id"], cwd=repo, status=1).stderr
    assert chain.json("status")["vanished"] == [first["id"]]
    chain.run("apply", first["id"], cwd=repo)
    assert (len(bullets(repo / "AGENTS.md")), chain.json("status")["vanished"]) == (1, [])


@pytest.mark.parametrize(("link", "real"), [("CLAUDE.md", "AGENTS.md"), ("AGENTS.md", "CLAUDE.md")])
def test_a_link_between_instruction_files_stays_a_link(chain, repo, link, real):
    (repo / "AGENTS.md").rename(repo / real)
    (repo / link).symlink_to(real)
    assert chain.propose("Version every route", cwd=repo)["warnings"] == []
    chain.learn("Version every route", cwd=repo)
    assert ((repo / link).is_symlink(), len(bullets(repo / real))) == (True, 1)


@pytest.mark.parametrize("name", ["AGENTS.md", ".chain-hub"])
def test_a_link_out_of_the_repository_is_refused(chain, repo, user_home, name):
    outside = user_home / "outside"
    outside.mkdir()
    (repo / name).unlink(missing_ok=True)
    (repo / name).symlink_to(outside / name if name.endswith(".md") else outside)
    proposal = chain.propose("Version every route", cwd=repo)

    assert "out of the repository" in chain.run("approve", proposal["id"], "--confirm", "--apply", status=1).stderr
    assert list(outside.iterdir()) == []


def test_a_note_cannot_point_retire_at_a_file_outside(chain, repo, user_home):
    learned = chain.learn("Version every route", cwd=repo)
    outside = shutil.copy(repo / "AGENTS.md", user_home / "outside.md")
    note = repo / f".chain-hub/learnings/{learned['learning_id']}.md"
    note.write_text(note.read_text().replace("line_in: AGENTS.md", "line_in: ../outside.md"))
    chain.run("retire", learned["learning_id"], cwd=repo, status=1)
    assert len(bullets(outside)) == 1


@pytest.mark.parametrize(
    ("named", "used"), [("docs/RULES.md", "docs/RULES.md"), ("../x.md", "AGENTS.md"), (".git/config", "AGENTS.md")]
)
def test_pi_settings_may_name_another_file_in_the_repository_only(chain, repo, named, used):
    (repo / ".pi").mkdir()
    (repo / ".pi/learnings.json").write_text(json.dumps({"repoAgentsPath": named}))
    chain.learn("Version every route", cwd=repo)
    assert len(bullets(repo / used)) == 1
    chain.run("memory", "init", "--agents-file", "../x.md", cwd=repo, status=1)


@pytest.mark.parametrize(
    ("content", "mode", "cause"),
    [
        (b"<<<<<<< HEAD\na\n=======\nb\n>>>>>>> other\n", 0o644, "merge"),
        (b"# API\n", 0o444, "read-only"),
        ("# Café\n".encode("latin-1"), 0o644, "not UTF-8"),
    ],
)
def test_a_file_that_cannot_be_written_is_refused_by_name_until_it_can(chain, repo, content, mode, cause):
    file = repo / "AGENTS.md"
    file.write_bytes(content)
    file.chmod(mode)
    proposal = chain.propose("Version every route", cwd=repo)

    said = chain.run("approve", proposal["id"], "--confirm", "--apply", status=1).stderr

    shown = chain.json("show", proposal["id"])
    assert all(str(file) in text and cause in text for text in (said, shown["blocked"]))
    assert (shown["status"], file.read_bytes(), (repo / ".chain-hub").exists()) == ("approved", content, False)
    file.chmod(0o644)
    file.write_text("# API\n")
    assert chain.json("apply")["applied"] == 1


def test_another_tools_managed_block_is_left_alone(chain, repo):
    block = "<!-- BEGIN TOOL -->\n## Agent Learnings\n\n- Theirs\n<!-- END TOOL -->\n"
    (repo / "AGENTS.md").write_text(block)
    chain.learn("Version every route", cwd=repo)
    assert (repo / "AGENTS.md").read_text().startswith(f"{block}\n## Agent Learnings\n\n- Version")


def test_update_replaces_a_hand_written_rule_and_undo_brings_it_back(chain, repo):
    (repo / "AGENTS.md").write_text(original := "# API\n\n* Always serve the API\n  on port 8080\n* Be brief\n")
    proposal = chain.propose("Always serve the API on port 9090", cwd=repo)
    assert [(rule["id"], rule["relation"]) for rule in proposal["related"]] == [("AGENTS.md:3", "conflict")]

    chain.run("approve", proposal["id"], "--confirm", "--apply", "--update")

    new = f"- {proposal['summary']} <!-- {proposal['learning_id']} -->"
    assert (repo / "AGENTS.md").read_text() == f"# API\n\n{new}\n* Be brief\n"
    chain.run("undo", proposal["id"])
    assert (repo / "AGENTS.md").read_text() == original


def test_the_proposal_and_doctor_say_when_a_rule_would_not_be_read(chain, repo):
    (repo / "CLAUDE.md").write_text("Mentions `@AGENTS.md` only.\n")
    (repo / "GEMINI.md").write_text("@./AGENTS.md\n")
    (repo / "AGENTS.md").write_text("Long.\n" * 6000)

    claude, codex = chain.propose("Version every route", cwd=repo)["warnings"]

    assert "Add the line `@AGENTS.md`" in claude
    assert "32,768" in codex
    assert claude in chain.run("doctor").stdout


def test_global_needs_an_allowed_file_and_its_own_confirmation(chain, repo, user_home):
    (repo / ".chain-hub").mkdir()
    (repo / ".chain-hub/hub-settings.json").write_text('{"globalFiles": ["~/.bashrc"]}')
    proposal, other = (chain.propose(rule, cwd=repo) for rule in ("Answer in English", "Page long lists"))
    assert "globalFiles" in chain.run("edit", proposal["id"], "--global-file", "~/.bashrc", cwd=repo, status=1).stderr

    moved = chain.json("edit", proposal["id"], "--destination", "global", "--global-file", "~/.codex/AGENTS.md")
    chain.run("approve", proposal["id"], "--confirm", "--apply", status=1)
    chain.run("approve", proposal["id"], other["id"], "--confirm-global", "--apply", status=1)
    assert (moved["risk_level"], (user_home / ".codex").exists()) == ("high", False)

    chain.run("approve", proposal["id"], "--confirm-global", "--apply")
    assert len(bullets(user_home / ".codex/AGENTS.md")) == 1
    assert chain.json("show", proposal["learning_id"])["line_in"] == "~/.codex/AGENTS.md"
    chain.run("retire", proposal["learning_id"], status=1)
    chain.run("retire", proposal["learning_id"], "--confirm-global")
    assert bullets(user_home / ".codex/AGENTS.md") == []


def test_a_note_is_worded_from_the_users_specifics(chain, project):
    chain.capture("Something else that waits")

    proposal = chain.json("note", "Claimed the refund tests passed", "without running them", cwd=project)
    vague = chain.json("note", "ugh, the thing again", cwd=project)

    assert proposal["summary"].startswith("Do not claim the refund tests passed without running them")
    assert (proposal["destination"], proposal["category"]) == ("repo", "verification_overclaim")
    assert (vague["needs_rewording"], vague["risk_level"]) == (True, "medium")
    assert len(chain.json("inbox")) == 1
    assert not (project / "AGENTS.md").exists()
