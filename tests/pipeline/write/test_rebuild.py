"""Branches that each change a repository's rules, and `chain rebuild`."""

import subprocess

import pytest

from tests.support.chain import git, snapshot
from tests.support.loop import bullets


def commit(repo):
    git(repo, "add", "-A")
    git(repo, "commit", "-m", "Rules")


def merge(repo, *changes, style="merge"):
    """Make each change on a branch that adds its lines at the end, and merge the two."""
    start = git(repo, "rev-parse", "HEAD").strip()
    for branch, change in zip(("trunk", "develop"), changes, strict=True):
        git(repo, "switch", "-c", branch, start)
        change()
        commit(repo)
    with pytest.raises(subprocess.CalledProcessError):
        git(repo, "-c", f"merge.conflictStyle={style}", "merge", "trunk")


def rules(repo):
    return [line[2:].partition(" <!--")[0] for line in bullets(repo / "AGENTS.md")]


@pytest.mark.parametrize(("style", "start"), [("merge", None), ("diff3", b"\xef\xbb\xbf# API\r\n\r\nBe brief.")])
def test_the_first_rules_of_two_branches_are_merged_by_one_command(chain, repo, style, start):
    file = repo / "AGENTS.md"
    file.write_bytes(start) if start else file.unlink()
    commit(repo)
    one, two = (lambda rule=rule: chain.learn(rule, cwd=repo) for rule in ("Version every route", "Tag each release"))
    merge(repo, one, two, style=style)

    assert "chain rebuild" in chain.propose("Freeze the clock", cwd=repo)["blocked"]
    assert "chain rebuild" in chain.run("doctor", cwd=repo, status=None).stdout
    before = snapshot(repo)
    assert "-=======" in chain.run("rebuild", "--dry-run", cwd=repo).stdout
    assert snapshot(repo) == before
    assert "git add AGENTS.md" in chain.run("rebuild", cwd=repo).stdout

    assert rules(repo) == ["Tag each release", "Version every route"]
    assert (file.read_bytes().startswith(start or b"# Instructions"), file.read_text().count("## Agent")) == (True, 1)
    assert chain.json("rebuild", cwd=repo)["changed"] == []


def test_what_one_branch_undid_stays_gone_and_an_edit_on_the_other_stays(chain, repo):
    file = repo / "AGENTS.md"
    _, undone, retired = (chain.learn(rule, cwd=repo) for rule in ("Version routes", "Tag releases", "Freeze clocks"))
    commit(repo)

    def remove():
        chain.run("undo", undone["id"], cwd=repo)
        chain.run("retire", retired["learning_id"], cwd=repo)

    def edit_and_add():
        file.write_text(file.read_text().replace("Version routes", "Version routes but /health"))
        chain.learn("Drain the queue", cwd=repo)

    merge(repo, remove, edit_and_add)
    assert "edited by hand" in chain.run("rebuild", cwd=repo).stdout
    assert rules(repo) == ["Version routes but /health", "Drain the queue"]


def test_a_conflict_in_what_people_wrote_is_left_to_them(chain, repo):
    file = repo / "AGENTS.md"
    merge(repo, lambda: chain.learn("Tag releases", cwd=repo), lambda: file.write_text(file.read_text() + "- Mine\n"))
    before = file.read_text()
    assert "by hand" in chain.run("rebuild", cwd=repo, status=1).stdout
    assert file.read_text() == before

    git(repo, "checkout", "--ours", "AGENTS.md")
    chain.run("rebuild", cwd=repo)
    assert rules(repo) == ["Mine", "Tag releases"]


def test_lines_follow_their_notes_and_a_note_cannot_name_a_script(chain, repo):
    file = repo / "AGENTS.md"
    learned = [chain.learn(rule, cwd=repo) for rule in ("Version routes", "Tag releases", "Freeze clocks")]
    file.write_text(
        file.read_text() + f"* Version\n  routes <!-- {learned[0]['learning_id']} -->\n- Lost <!-- L-1 -->\n"
    )
    edits = [
        ('insight: "Version', 'insight: "Version all'),
        ("status: active", "status: retired"),
        ("AGENTS.md", "run.sh"),
    ]
    for proposal, edit in zip(learned, edits, strict=True):
        note = repo / f".chain-hub/learnings/{proposal['learning_id']}.md"
        note.write_text(note.read_text().replace(*edit))

    result = chain.json("rebuild", cwd=repo)

    assert sorted(rules(repo)) == ["Freeze clocks", "Lost", "Version all routes"]
    assert (len(result["kept"]), (repo / "run.sh").exists()) == (3, False)


def test_a_renamed_file_is_not_made_again_to_hide_the_new_one(chain, repo):
    chain.learn("Version routes", cwd=repo)
    (repo / "AGENTS.md").rename(repo / "CLAUDE.md")
    assert "AGENTS.md is gone" in chain.run("rebuild", cwd=repo).stdout
    assert not (repo / "AGENTS.md").exists()


def test_branches_add_their_lines_at_different_places_so_git_merges_them(chain, repo):
    file = repo / "AGENTS.md"
    lines = "".join(f"- Rule {number} <!-- L-{number} -->\n" for number in range(12))
    file.write_text(f"# API\n\n## Agent Learnings\n\n{lines}")
    commit(repo)
    for branch, rule in (("fix-login", "Version every route"), ("add-search", "Tag each release")):
        git(repo, "switch", "-c", branch, "main")
        chain.learn(rule, cwd=repo)
        commit(repo)

    git(repo, "merge", "fix-login")

    assert len(rules(repo)) == 14


def test_many_sidecars_are_folded_away_in_a_pull_request(chain, repo):
    before = snapshot(repo)
    learned = [chain.learn(f"Keep {word} short", cwd=repo) for word in ("names", "files", "tests", "logs", "mails")]
    sidecar = f".chain-hub/learnings/{learned[0]['learning_id']}.entities.yaml"
    assert git(repo, "check-attr", "linguist-generated", sidecar).endswith(": set\n")
    for proposal in learned:
        chain.run("undo", proposal["id"], cwd=repo)
    assert snapshot(repo) == before
