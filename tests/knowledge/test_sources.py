import os
import shutil
from pathlib import Path

import pytest

from hub.errors import Invalid, NotFound
from hub.knowledge.detail import detail
from hub.knowledge.index import open_index
from hub.knowledge.learning import Citation
from hub.knowledge.problems import find_problems
from hub.matching.scope import Scope
from tests.support.notes import found, listed, write_note


def write_orbit(folder, number, extra=""):
    file = folder / f"L-{number:04}" / "learning.yaml"
    file.parent.mkdir(parents=True)
    file.write_text(
        f"id: L-{number:04}\nsummary: Freeze clock {number}\nbody: Invoices flake.\n"
        "scope:\n  paths: [src/**]\n  tags: [' Time ']\nevidence:\n- {kind: task, reference: ORB-1}\n"
        f"created_at: 2026-05-17T07:09:40.771239123Z\nupdated_at: 2026-05-18T00:00:00Z\npriority: 100\n{extra}"
    )


def test_orbit_learnings_keep_their_scope_status_and_history(chain, user_home):
    folder = user_home / "rocket" / ".orbit" / "learnings"
    write_orbit(folder, 1, "status: superseded\nsuperseded_by: L-0002\n")
    write_orbit(folder, 2, "created_by: codex\n")
    write_orbit(folder, 3, "status: superseded\n")

    source = chain.json("source", "add", "rocket")

    assert (source["name"], source["kind"], source["notes"]) == ("rocket", "orbit", 3)
    assert found(chain, "invoices") == listed(chain) == ["L-0002"]
    assert listed(chain, "--status", "superseded") == ["L-0001", "L-0003"]
    with open_index(chain.home) as index:
        new, old = detail(index, "rocket:L-0002"), detail(index, "l-0001")
    assert (new.learning.applies_to, new.learning.tags) == (Scope(paths=("src/**",)), ("time",))
    assert new.learning.evidence == (Citation(event="task", refs=("ORB-1",)),)
    assert new.provenance == {"source_tool": "orbit", "created_by": "codex"}
    assert (new.supersedes, old.superseded_by) == ([old.learning], [new.learning])


def test_a_reflect_kb_is_read_where_either_of_its_readers_looks(chain, user_home):
    kb = user_home / "kb"
    for folder, stem in [
        ("documents", "flat"),
        ("documents", "in-both"),
        ("documents/learnings", "in-both"),
        ("documents/episodes", "raw-session"),
        ("archived", "put-away"),
        ("shards/billing/documents", "sharded"),
        ("shards/billing/branches/fix/documents", "branched"),
    ]:
        write_note(kb / folder, stem, title=stem)

    assert chain.json("source", "add", kb)["kind"] == "reflect"
    assert listed(chain) == ["branched", "flat", "in-both", "sharded"]
    assert listed(chain, "--project", "billing") == ["branched", "sharded"]
    assert listed(chain, "--status", "retired") == ["put-away"]


def test_a_markdown_folder_is_read_at_any_depth_but_for_hidden_and_installed_files(chain, user_home):
    folder = user_home / "shop" / "docs" / "solutions"
    for place in ("", "deep/er", "documents", ".git", "node_modules/x"):
        write_note(folder / place, place.replace("/", "-").strip(".") or "top", "# Note")
    (folder / "loop").symlink_to(folder)
    (folder / "NOTES.txt").write_text("not a note")

    source = chain.json("source", "add", folder)

    assert (source["name"], source["kind"]) == ("shop", "markdown")
    assert listed(chain) == ["deep-er", "documents", "top"]


@pytest.mark.parametrize("root", [".learnings", ".claude/global-learnings"])
def test_reflects_own_root_needs_no_adding_and_can_be_removed(chain, user_home, root):
    write_note(user_home / root / "documents" / "learnings", "tokio", title="Nested runtimes panic")

    assert found(chain, "panic") == ["tokio"]
    chain.run("source", "remove", "reflect")
    assert (chain.json("source", "list"), listed(chain)) == ([], [])
    chain.run("source", "add", user_home / root, "--name", "mine", "--push")
    assert [(row["name"], row["push"], row["notes"]) for row in chain.json("source", "list")] == [("mine", True, 1)]


def test_reading_changes_nothing_in_a_source(chain, user_home):
    folder = write_note(user_home / "kb", "sound", "Walrus", title="Sound").parent
    write_note(folder, "broken", "---\ntitle: [\n---\nWalrus")

    def state():
        return {
            path: (path.stat().st_mtime_ns, path.is_file() and path.read_bytes())
            for path in (folder, *folder.iterdir())
        }

    before = state()
    for command in (("source", "add", folder), ("search", "walrus"), ("learnings",), ("reindex",), ("validate",)):
        chain.run(*command)
    chain.run("source", "remove", "kb")

    assert state() == before
    assert listed(chain) == []


def test_notes_with_one_id_all_stay_reachable(chain, user_home):
    files = [write_note(user_home / folder, "setup", f"# In {folder}") for folder in ("a", "b/x", "b/y")]
    for name in "ab":
        chain.run("source", "add", name)

    rows = chain.json("learnings")

    assert [row["id"] for row in rows] == ["setup"] * 3
    with open_index(chain.home) as index:
        assert sorted(index.get(row["ref"]).file for row in rows) == list(map(str, files))
        assert index.get("a:setup").title == index.get("a:se").title == "In a"
        with pytest.raises(Invalid) as error:
            index.get("setup")
        assert all(row["ref"] in error.value.cause for row in rows)
        assert sorted(check.subject for check in find_problems(index)) == list(map(str, files[1:]))
        for unknown in ("", "a:", "c:setup", "b:setup~0", "\0\ud800"):
            with pytest.raises(NotFound):
                index.get(unknown)


def test_a_whole_id_wins_over_those_that_it_starts(chain):
    for stem in ("git", "git-hooks", "rust-async"):
        write_note(chain.home.notes, stem, "# Note")

    with open_index(chain.home) as index:
        assert [index.get(typed).id for typed in ("git", "git-", "ru")] == ["git", "git-hooks", "rust-async"]


def test_a_source_for_an_unlinked_project_joins_it_once_linked(chain, user_home):
    write_note(user_home / "kb", "rule", title="Rule", project="what the note says")
    (user_home / "GroceryPal").mkdir()

    added = chain.run("source", "add", "kb", "--project", "grocery-pal", "--push")
    with open_index(chain.home) as index:
        assert index.get("rule").project_id == "unlinked:grocery-pal"
    project = chain.json("memory", "init", cwd=user_home / "GroceryPal")

    assert "not linked" in added.stderr
    with open_index(chain.home, refresh=False) as index:
        assert [(each.project, each.project_id) for each in index.learnings()] == [("GroceryPal", project["id"])]


def test_team_notes_belong_to_the_project_that_has_their_key(chain, project):
    (shop,) = chain.json("memory", "list")
    folder = Path(chain.home.state, "team", "notes")
    write_note(folder, "ours", project_keys=["elsewhere", *shop["keys"]])
    write_note(folder, "theirs", project_keys=["git.example/other"], project="shop")
    write_note(folder, "everyones", title="Hub-wide")

    with open_index(chain.home) as index:
        owners = {each.id: each.project_id for each in index.learnings(source="team")}

    assert owners == {"ours": shop["id"], "theirs": "unlinked:git.example/other", "everyones": None}


def test_adding_twice_keeps_one_source_and_names_never_collide(chain, user_home):
    for folder in ("a/notes", "b/notes", "chain"):
        write_note(user_home / folder, "note", "# Note")
    for folder in ("a/notes", "b/notes", "chain", "a/notes/"):
        chain.run("source", "add", folder)

    assert sorted(row["name"] for row in chain.json("source", "list")) == ["chain-2", "notes", "notes-2"]
    assert "taken" in chain.run("source", "add", "chain", "--name", "Notes", status=1).stderr


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("add", "missing"), "no folder"),
        (("add", ""), "not a usable path"),
        (("add", "kb/note.md"), "is a file"),
        (("add", "~"), "far more than notes"),
        (("add", "chain-hub/learnings/notes"), "own notes"),
        (("add", "chain-hub"), "own notes"),
        (("add", "chain-hub/learnings"), "own notes"),
        (("add", "kb", "--name", "!!"), "cannot name"),
        (("remove", "nothing"), "No source"),
    ],
)
def test_a_wrong_source_is_refused_with_its_cause(chain, user_home, arguments, cause):
    write_note(user_home / "kb", "note", "# Note")
    os.makedirs(chain.home.notes, exist_ok=True)

    assert cause in chain.run("source", *arguments, status=1).stderr
    assert chain.json("source", "list") == []


def test_a_source_whose_folder_is_gone_is_named_and_the_rest_work(chain, user_home):
    write_note(user_home / "kb", "away", "Walrus")
    write_note(chain.home.notes, "here", "Walrus")
    chain.run("source", "add", "kb")
    shutil.rmtree(user_home / "kb")

    assert found(chain, "walrus") == ["here"]
    assert "folder is missing" in chain.run("learnings").stderr


def test_an_orbit_record_is_found_by_its_old_id(chain, user_home):
    (user_home / "orbit/L-0001").mkdir(parents=True)
    (user_home / "orbit/L-0001/learning.yaml").write_text("summary: Freeze the clock\nlegacy_ids: [L20260517-8]\n")
    chain.run("source", "add", user_home / "orbit")

    assert found(chain, "L20260517-8") == ["L-0001"]
