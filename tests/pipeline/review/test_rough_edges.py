"""The loop in untidy surroundings: projects that change, files that others write, decisions taken out of order."""

import json

import pytest

from tests.support.chain import Chain, git, make_repo, snapshot
from tests.support.loop import bullets, line


def test_a_capture_from_before_the_first_remote_belongs_to_the_project(chain, user_home):
    root = make_repo(user_home / "young")
    proposal = chain.propose("Version every route", cwd=root)
    git(root, "remote", "add", "origin", "git@example.com:team/young.git")

    project = chain.json("memory", "init", cwd=root)

    assert chain.json("show", proposal["id"])["blocked"] is None
    assert project["keys"][-1] == "example.com/team/young"


def test_a_line_with_a_project_key_and_no_name_is_not_hub_wide(chain):
    chain.queue(line("Version every route", project_key="example.com/team/api"))
    chain.run("reflect", "--improve")
    [proposal] = chain.json("proposals")
    assert (proposal["project"], proposal["destination"]) == ("api", "memory")


@pytest.mark.parametrize("broken", ['{"name": "shop",', '{"name": "shop", "agents_file": 3}'])
def test_a_broken_project_file_is_named_and_gets_no_twin(chain, project, broken):
    [file] = chain.root.glob("memory/workspaces/*/project.json")
    file.write_text(broken)
    assert str(file) in chain.run("memory", "init", cwd=project, status=1).stderr
    assert list(chain.root.glob("memory/workspaces/*/project.json")) == [file]


def test_a_summary_that_masking_lengthens_past_the_limit_is_not_lost(chain):
    summary = "password=abc ".ljust(2000, "x")
    chain.queue(line(summary))
    chain.capture(summary)
    chain.run("reflect", "--improve")
    assert chain.json("note", summary)["evidence_count"] == 3


def test_an_unreadable_line_of_an_old_archive_is_set_aside(chain):
    (archive := chain.root / "learnings/archive").mkdir()
    rows = (line("Version every route"), line("long " * 500))
    (archive / "inbox-2026-03-02T0905Z.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))

    assert chain.json("reflect", "--improve")["generated"] == 1
    assert len(chain.json("status")["quarantined"]) == 1


def test_a_secret_in_a_line_of_another_encoding_is_masked(chain):
    secret = "ghp_" + "aB3dE5fG7hJ9kL1mN2pQ4rS6"
    (chain.root / "learnings/queue/inbox.jsonl").write_text(json.dumps(line(f"Use {secret}")), encoding="utf-16")
    [row] = chain.json("reflect")["set_aside"]
    assert secret not in row["text"].replace("\0", "")


def test_absolute_paths_become_the_repositorys_own(chain, repo, user_home):
    git(repo, "worktree", "add", worktree := user_home / "api-fix")
    proposal = chain.propose("Never edit the client", "--path", f"{worktree}/gen/**", cwd=worktree)
    assert proposal["applies_to"]["paths"] == ["gen/**"]

    edited = chain.json("edit", proposal["id"], "--path", f"{repo}/out/**", "--path", "./lib/*", cwd=repo)
    assert edited["applies_to"]["paths"] == ["out/**", "lib/*"]
    assert edited["warnings"] == []

    edited = chain.json("edit", proposal["id"], "--summary", f"Never edit {repo}/out/client.py", cwd=repo)
    assert "this machine" in edited["warnings"][0]


@pytest.mark.parametrize("start", ["## Agent Learnings\n", "## Agent Learnings\n\n- Be brief"])
def test_undoing_a_second_line_leaves_the_first_as_it_was(chain, repo, start):
    (repo / "AGENTS.md").write_text(start)
    first = chain.learn("Version every route", cwd=repo)
    between = snapshot(repo)

    chain.run("undo", chain.learn("Freeze the clock in tests", cwd=repo)["id"], cwd=repo)
    assert snapshot(repo) == between
    chain.run("undo", first["id"], cwd=repo)
    assert (repo / "AGENTS.md").read_text() == start


@pytest.mark.parametrize(
    "block",
    [
        "<claude-mem-context>\n# Recent Activity\n\n- Version every route\n</claude-mem-context>\n",
        '<skills_system priority="1">\n\n## Agent Learnings\n\n</skills_system>\n',
        "<!-- BEGIN a -->\n<!-- BEGIN b -->\n<!-- END b -->\n- Version every route\n<!-- END a -->\n",
    ],
)
def test_a_line_stays_out_of_tagged_and_nested_blocks(chain, repo, block):
    (repo / "AGENTS.md").write_text(f"## Agent Learnings\n\n- Be brief\n\n{block}")
    learned = chain.learn("Version every route", cwd=repo)
    ours = f"- Version every route <!-- {learned['learning_id']} -->"
    assert (repo / "AGENTS.md").read_text() == f"## Agent Learnings\n\n- Be brief\n{ours}\n\n{block}"


def test_a_comment_that_only_says_start_hides_nothing(chain, repo):
    text = "<!-- Start here -->\n## Agent Learnings\n\n- Be brief\n\n<!-- x:start -->\n- Theirs\n<!-- x:end -->\n"
    (repo / "AGENTS.md").write_text(text)
    chain.learn("Version every route", cwd=repo)
    assert [row[:9] for row in bullets(repo / "AGENTS.md")] == ["- Be brie", "- Version", "- Theirs"]


def test_a_conflict_in_a_managed_block_is_still_a_merge(chain, repo):
    (repo / "AGENTS.md").write_text("<!-- BEGIN x -->\n<<<<<<< HEAD\na\n=======\nb\n>>>>>>> other\n<!-- END x -->\n")
    assert chain.propose("Version every route", cwd=repo)["blocked_code"] == "mid_merge"


def test_a_link_to_itself_blocks_its_proposal_and_not_the_listing(chain, repo):
    (repo / "AGENTS.md").unlink()
    (repo / "AGENTS.md").symlink_to("AGENTS.md")
    assert "AGENTS.md cannot be read" in chain.propose("Version every route", cwd=repo)["blocked"]


def test_undo_on_a_branch_without_the_note_is_refused(chain, repo):
    git(repo, "switch", "-c", "lesson")
    learned = chain.learn("Version every route", cwd=repo)
    git(repo, "add", "-A")
    git(repo, "commit", "-m", "Learn")
    git(repo, "switch", "main")

    assert "another branch" in chain.run("undo", learned["id"], cwd=repo, status=1).stderr
    git(repo, "switch", "lesson")
    chain.run("undo", learned["id"], cwd=repo)
    assert bullets(repo / "AGENTS.md") == []


def test_undo_asks_before_removing_a_sidecar_that_was_edited(chain):
    learned = chain.learn("Version every route")
    [sidecar] = chain.root.glob("learnings/notes/*.entities.yaml")
    sidecar.write_text(sidecar.read_text() + "# Checked against the wiki.\n")
    assert "edited by hand" in chain.run("undo", learned["id"], status=1).stderr


def test_a_line_edited_after_its_replacement_was_approved_survives(chain, repo):
    file, learned = repo / "AGENTS.md", chain.learn("Version every route", cwd=repo)
    update = chain.json("edit", learned["learning_id"], "--summary", "Version every public route", cwd=repo)
    chain.run("approve", update["id"], "--confirm", cwd=repo)
    file.write_text(edited := file.read_text().replace("every route", "every route but /health"))

    assert "edited by hand" in chain.run("apply", cwd=repo, status=1).stderr
    assert file.read_text() == edited
    chain.run("reopen", update["id"], cwd=repo)
    chain.run("approve", update["id"], "--confirm", "--apply", cwd=repo)
    assert "every public route" in bullets(file)[0]


def test_update_says_why_a_rule_that_is_not_written_yet_cannot_be_replaced(chain):
    first = chain.propose("Always use port 8080 for the dev server")
    second = chain.propose("Always use port 9090 for the dev server")
    chain.run("approve", first["id"], "--confirm")
    assert f"chain apply {first['id']}" in chain.run("approve", second["id"], "--confirm", "--update", status=1).stderr


@pytest.mark.parametrize("flags", [("--enforce", "block"), ()])
def test_a_refused_edit_of_a_learning_leaves_no_proposal(chain, flags):
    learned = chain.learn("Version every route")
    chain.run("edit", learned["learning_id"], *flags, env={"VISUAL": "false"}, status=1)
    assert chain.json("proposals") == []


def test_a_broken_settings_file_does_not_widen_the_global_files(chain):
    proposal = chain.propose("Version every route")
    (chain.root / ".chain-hub/hub-settings.json").write_text('{"globalFiles": [],}')
    refused = chain.run("edit", proposal["id"], "--global-file", "~/.codex/AGENTS.md", status=1)
    assert "hub-settings.json is not valid JSON" in refused.stderr


def test_a_note_of_an_undone_lesson_does_not_claim_to_be_pending(chain):
    learned = chain.learn("Version every route")
    chain.run("undo", learned["id"])
    said = chain.run("note", "Version every route").stdout
    assert f"chain reopen {learned['id']}" in said
    assert "pending" not in said


def test_a_home_called_dot_chain_hub_is_not_taken_for_a_repository(user_home):
    chain = Chain(user_home, user_home / ".chain-hub")
    chain.run("init", "--no-model")
    chain.learn("Version every route")
    assert "missing" not in chain.run("validate").stdout


def test_an_update_that_went_with_its_worktree_can_be_applied_again(chain, repo, user_home):
    learned = chain.learn("Version every route", cwd=repo)
    git(repo, "add", "-A")
    git(repo, "commit", "-m", "Learn")
    git(repo, "worktree", "add", worktree := user_home / "api-fix")
    update = chain.json("edit", learned["learning_id"], "--summary", "Version public routes", cwd=worktree)
    chain.run("approve", update["id"], "--confirm", "--apply", cwd=worktree)
    git(repo, "worktree", "remove", "--force", worktree)

    assert chain.json("status")["vanished"] == [update["id"]]
    chain.run("apply", update["id"], cwd=repo)
    assert bullets(repo / "AGENTS.md") == [f"- Version public routes <!-- {update['learning_id']} -->"]


def test_two_rules_that_pi_drew_from_one_issue_are_both_imported(chain, repo):
    (pending := repo / ".pi/learnings/pending").mkdir(parents=True)
    rules = {"Freeze the clock in tests", "Run the suite twice"}
    for number, rule in enumerate(rules):
        record = {"issue": {"description": "The tests were flaky"}, "draft": {"proposedText": f"- {rule}"}}
        (pending / f"learn_{number}_a1b2c3.json").write_text(json.dumps(record))

    assert [chain.json("import", "pi", cwd=repo)["pending"] for _ in range(2)] == [2, 0]
    assert {row["summary"] for row in chain.json("proposals")} == rules


def test_gits_own_files_are_no_instruction_file(chain, repo):
    assert "docs/AGENTS.md" in chain.run("memory", "init", "--agents-file", ".git/config", cwd=repo, status=1).stderr
