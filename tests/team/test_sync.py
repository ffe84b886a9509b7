import json
import os
import shutil
import socket
import time
from pathlib import Path

import httpx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hub.delivery.log import record
from hub.doctor.team import team_diagnoses
from hub.errors import Invalid
from hub.home.projects import find_project
from hub.inbox.outbox import Outbox, queue_vote
from hub.knowledge.events import read_events
from hub.store.database import open_store
from hub.store.team_usage import open_team_usage
from hub.team import sending
from hub.team.client import clean_url
from hub.team.wire import is_shared_name
from tests.support.chain import make_repo, snapshot
from tests.support.server import api_client
from tests.support.team import SHOP_KEY, inbox_line, make_laptop

RULE = "Never edit an applied migration"


def summaries(rows):
    return sorted(row["summary"] for row in rows)


def recalled(laptop, cwd=None):
    return summaries(laptop.json("recall", "--path", "migrations/1.py", cwd=cwd or laptop.repo))


def team_notes(laptop):
    return Path(laptop.home.state, "team", "notes")


@pytest.fixture
def paths_asked(monkeypatch):
    asked, send = [], httpx.Client.send
    monkeypatch.setattr(httpx.Client, "send", lambda s, r, **o: asked.append(r.url.path) or send(s, r, **o))
    return asked


@pytest.fixture
def taught(team):
    """A laptop that holds one team learning, and that learning's id."""
    laptop = team.laptop("one", share=["shop"])
    laptop.capture(RULE, "--path", "migrations/**", cwd=laptop.repo)
    laptop.run("sync")
    (proposal,) = team.review()
    laptop.run("sync")
    return laptop, proposal["learning_id"]


@pytest.mark.both_databases
@pytest.mark.main_loop
def test_one_correction_reaches_another_laptop_and_only_its_project(chain, team):
    one = team.laptop("one", share=["shop"])
    two = team.laptop("two", clone="storefront", remote="https://user@git.example.com/acme/shop")
    namesake = make_repo(two.user_home / "shop", remote="git@git.example.com:other/shop.git")
    two.run("memory", "init", cwd=namesake)
    one.capture(RULE, "--path", f"{one.repo}/migrations/**", cwd=one.repo)

    assert one.json("sync")["sent"] == 1
    assert two.json("sync")["fetched"] == 0
    (proposal,) = team.review()
    assert two.json("sync")["fetched"] == 1

    assert (proposal["project"], proposal["destination"], proposal["evidence"][0]["actor"]) == ("shop", "memory", "one")
    assert (recalled(two), recalled(two, namesake), recalled(two, two.user_home)) == ([RULE], [], [])
    assert "No checkout" not in chain.run("doctor", status=None).stdout
    (row,) = two.json("learnings")
    assert (row["source"], row["project"], os.stat(row["file"]).st_mode & 0o222) == ("team", "storefront", 0)
    assert "never writes" in two.run("retire", row["id"], status=1).stderr


def test_hooks_deliver_the_teams_learnings_with_no_hub(taught):
    laptop, _ = taught
    Path(laptop.home.state, "remote-token").unlink()  # so that nothing could come from the hub
    call = {"hook_event_name": "PreToolUse", "session_id": "s", "cwd": str(laptop.repo), "tool_name": "Edit"}
    call["tool_input"] = {"file_path": str(laptop.repo / "migrations/1.py")}
    assert RULE in laptop.spawn("hook", "claude", stdin=json.dumps(call), cwd=laptop.repo).stdout


def test_memory_lists_the_teams_rules_as_read_only(taught):
    laptop, _ = taught
    with api_client(laptop, laptop.repo) as api:
        memory = api.get("/memory").text
    assert RULE in memory
    assert "read-only" in memory
    assert "Retire this rule" not in memory


@pytest.mark.both_databases
def test_updates_retirements_and_hand_edits_follow(chain, team, taught):
    laptop, learning_id = taught
    note = Path(chain.json("learnings")[0]["file"])
    note.write_text(note.read_text().replace("an applied", "a merged"))
    deadline = time.monotonic() + 30
    while not laptop.json("sync")["fetched"]:
        assert time.monotonic() < deadline
    assert recalled(laptop) == ["Never edit a merged migration"]

    chain.run("edit", learning_id, "--summary", "Add a new migration instead")
    team.review()
    assert laptop.json("sync")["fetched"] == 2
    assert recalled(laptop) == ["Add a new migration instead"]

    chain.run("retire", chain.json("learnings")[0]["id"])
    laptop.run("sync")
    assert recalled(laptop) == []

    note.unlink()
    assert laptop.json("sync")["removed"] == 1
    assert [row["status"] for row in laptop.json("learnings", "--status", "all")] == ["retired"]


def test_only_what_is_shared_leaves_the_machine(chain, team):
    laptop = team.laptop("one")
    private = make_repo(laptop.user_home / "diary")
    namesake = make_repo(laptop.user_home / "old" / "shop")
    laptop.capture("Archived before it was shared", cwd=laptop.repo)
    laptop.run("reflect")
    laptop.capture("Private one", cwd=private)
    laptop.capture("Private namesake", cwd=namesake)
    laptop.capture("Hub-wide one")
    laptop.queue(inbox_line("Private, tagged by name", repo_hint="SHOP"))
    laptop.queue(
        inbox_line("Tagged by id", repo_hint=find_project(laptop.home, "shop").id, excerpt="Private transcript")
    )
    assert laptop.json("sync")["sent"] == 0

    assert laptop.json("remote", "share", "shop")["unsent"] == 2
    laptop.run("sync")
    assert summaries(chain.json("inbox")) == ["Archived before it was shared", "Tagged by id"]
    assert {row["project_key"] for row in chain.json("inbox")} == {SHOP_KEY}

    laptop.run("remote", "share", "--hub-wide")
    assert laptop.json("sync")["sent"] == 1
    assert not any(b"Private" in data for data in snapshot(chain.root).values())


def test_a_name_that_fits_two_projects_shares_and_unshares_neither(team):
    laptop = team.laptop("one")
    namesake = make_repo(laptop.user_home / "old" / "shop")
    laptop.capture("Private namesake", cwd=namesake)
    assert "fits both" in laptop.run("remote", "share", "shop", cwd=namesake, status=1).stderr
    assert laptop.json("remote")["projects"] == []

    laptop.run("remote", "share", "shop", cwd=laptop.repo)
    laptop.run("memory", "init", cwd=namesake)
    assert "several projects" in laptop.run("remote", "unshare", "shop", cwd=namesake, status=1).stderr
    assert laptop.json("sync")["sent"] == 0
    assert laptop.json("remote", "unshare", ".", cwd=laptop.repo)["projects"] == []


def test_save_as_memory_says_that_a_shared_capture_is_the_teams(team):
    laptop = team.laptop("one", share=["shop"])
    shared = laptop.capture("For the team", cwd=laptop.repo)
    with api_client(laptop) as own:
        assert own.post(f"/api/inbox/{shared['id']}/save-as-memory").json()["code"] == "reviewed_by_team"
    assert laptop.json("sync")["sent"] == 1


def test_a_shared_capture_is_proposed_here_only_for_the_repository(chain, team):
    laptop = team.laptop("one", share=["shop"])
    laptop.capture("For the team", cwd=laptop.repo)
    laptop.capture("For me")
    noted = laptop.json("note", "Run the tests before you say that they pass", cwd=laptop.repo)
    assert "Left 1 capture to the team hub" in laptop.run("reflect", "--improve").stdout
    assert summaries(laptop.json("proposals")) == ["For me", noted["summary"]]

    laptop.run("memory", "init", "--destination", "repo", cwd=laptop.repo)
    assert laptop.propose("For both", cwd=laptop.repo)["destination"] == "repo"
    assert laptop.json("sync")["sent"] == 3
    assert {proposal["destination"] for proposal in team.review()} == {"memory"}


@pytest.mark.parametrize("ending", [("unshare", "shop"), ("unset",)])
def test_when_a_share_ends_each_capture_is_reviewed_in_one_place(chain, team, ending):
    laptop = team.laptop("one", share=["shop"])
    laptop.capture("Went to the team", cwd=laptop.repo)
    laptop.run("sync")
    laptop.capture("Never went", cwd=laptop.repo)
    laptop.run("reflect", "--improve")

    laptop.run("remote", *ending)
    laptop.run("sync", status=None)
    laptop.run("reflect", "--improve")

    assert summaries(laptop.json("proposals")) == ["Never went"]
    assert summaries(chain.json("inbox")) == ["Went to the team"]


def test_a_sync_with_nothing_new_is_one_request_and_reads_no_archive(taught, paths_asked, monkeypatch):
    laptop, _ = taught
    laptop.run("reflect")
    laptop.run("sync")
    paths_asked.clear()
    monkeypatch.setattr(sending, "read_archive", None)
    synced = laptop.json("sync")
    assert (synced["sent"], synced["fetched"], paths_asked) == (0, 0, ["/api/team/learnings"])


@pytest.mark.both_databases
def test_what_is_sent_twice_is_evidence_once(chain, team, monkeypatch):
    laptop = team.laptop("one", share=["--hub-wide"])
    nameless = {"event": "note", "skill_slug": "", "summary": RULE}
    laptop.queue(inbox_line(RULE), nameless, nameless, nameless | {"ts": "2026-03-02T09:14:00Z"})

    def interrupt(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patched:
        patched.setattr(Outbox, "mark_sent", interrupt)
        laptop.run("sync", status=130)
    chain.run("reflect", "--improve")
    assert laptop.json("sync")["sent"] == 4
    laptop.run("reflect")
    assert laptop.json("sync")["sent"] == 0
    assert laptop.json("sync", "--again")["sent"] == 4
    assert [len(proposal["evidence"]) for proposal in team.review()] == [4]


def test_the_team_source_mends_itself(taught):
    laptop, learning_id = taught
    before = snapshot(team_notes(laptop))
    note = next(team_notes(laptop).rglob(f"{learning_id}.md"))
    note.unlink()
    note.write_text("torn")
    note.with_name("stray.md").write_text("# Stray")
    laptop.run("sync")
    assert snapshot(team_notes(laptop)) == before
    shutil.rmtree(team_notes(laptop).parent)
    laptop.run("sync")
    assert (snapshot(team_notes(laptop)), recalled(laptop)) == (before, [RULE])


def test_large_captures_go_in_several_requests(chain, team, paths_asked):
    laptop = team.laptop("one", share=["--hub-wide"])
    laptop.queue(*(inbox_line(f"Lesson {number}", details="é" * 30_000) for number in range(30)))
    assert laptop.json("sync")["sent"] == 30
    assert paths_asked.count("/api/team/captures") > 1
    assert len(chain.json("inbox")) == 30


def test_sync_waits_out_a_short_rate_limit_and_stops_at_a_long_one(chain, team):
    laptop = team.laptop("one", share=["--hub-wide"])
    chain.run("config", "set", "team.capturesPerMinute", 600)
    laptop.queue(*(inbox_line(RULE) for _ in range(605)))
    assert laptop.json("sync")["sent"] == 605
    laptop.queue(*(inbox_line(RULE) for _ in range(600)))
    assert "Sync again in" in laptop.run("sync", status=1).stderr
    assert laptop.json("remote")["unsent"] + len(chain.json("inbox")) == 1205


@pytest.mark.both_databases
def test_the_hub_checks_and_redacts_what_laptops_send(chain, team):
    lines = [inbox_line("password=hunter2222 leaked \0", Actor="someone"), {"summary": ""}, inbox_line("x" * 2001)]
    receipt = team.http.post("/api/team/captures", json={"captures": lines}).json()
    assert (receipt["taken"], [refusal["position"] for refusal in receipt["refused"]]) == (3, [1, 2])
    assert b"hunter2222" not in Path(chain.home.inbox).read_bytes()
    assert team.review()[0]["evidence"][0]["actor"] == "admin"
    names = ["hub-wide/../../.gitignore", "hub-wide/../queue/inbox.jsonl", "skills/SKILL.md", "/a.md"]
    assert team.http.post("/api/team/files", json={"names": names}).json() == {"files": dict.fromkeys(names)}


def test_a_project_that_the_hub_knows_by_name_alone_is_not_hub_wide(chain, team):
    laptop = team.laptop("one")
    folder = Path(chain.home.workspaces, "shop-1")
    folder.mkdir()
    (folder / "project.json").write_text('{"name": "Shop"}')
    (folder / "rule.md").write_bytes(f"\ufeff---\r\ntitle: {RULE}\r\napplies_to: {{paths: ['**']}}\r\n---\r\n".encode())
    laptop.run("sync")
    assert (recalled(laptop), recalled(laptop, make_repo(laptop.user_home / "blog"))) == ([RULE], [])


@pytest.mark.both_databases
def test_delivery_counts_go_up_once_and_only_for_the_teams_learnings(chain, team, taught):
    (one, learning_id), two = taught, team.laptop("two")
    shop = find_project(one.home, "shop").id
    record(one.home, "delivered", [learning_id], session="a", project_id=shop, bytes=400)
    record(one.home, "delivered", ["L-private00000"], session="b", project_id="diary-1", bytes=40)
    record(two.home, "blocked", [learning_id], session="c", project_id=find_project(two.home, "shop").id)
    for laptop, kind in ((one, "overridden"), (two, "overridden"), (two, "muted")):
        record(laptop.home, kind, [learning_id])
    one.run("sync")
    record(one.home, "delivered", [learning_id], session="d", project_id=shop, bytes=400)
    for laptop in (one, two, one, two):
        laptop.run("sync", "--again")
    assert one.json("sync")["counts"] == 0

    with open_store(chain.home) as store, open_team_usage(store) as usage:
        assert (list(usage.tallies()), usage.laptops()) == ([learning_id], 2)
        assert (usage.tally(learning_id).delivered, usage.tally(learning_id).blocked) == (2, 1)
        assert (usage.tally(learning_id).overridden, usage.tally(learning_id).muted) == (2, 1)
        (week,) = usage.weeks(find_project(chain.home, "shop").id)
        assert (week.delivered, week.sessions, week.tokens, usage.weeks()) == (2, 2, 200, [week])
        assert len(usage.days_of_use()) == 1


def test_a_vote_goes_up_and_comes_back(chain, taught):
    laptop, learning_id = taught
    for _ in range(2):
        queue_vote(laptop.home, learning_id, "PR-7")
        assert laptop.json("sync")["votes"] == 1
    for machine in (chain, laptop):
        (vote,) = read_events(machine.json("learnings")[0]["file"])
        assert (vote["task"], vote["voter"]) == ("PR-7", "one")


def test_teammates_with_one_user_name_each_have_a_vote(chain, team, taught):
    one, learning_id = taught
    for laptop in (one, team.laptop("two")):
        for command in (["sync"], ["vote", learning_id], ["vote", learning_id], ["sync"]):
            laptop.run(*command)
    assert chain.json("stats", learning_id)["votes"] == 2


def test_cited_files_go_up_without_the_laptops_folder(chain, team):
    laptop = team.laptop("one", share=["shop"])
    laptop.capture(RULE, "--evidence", laptop.repo / "README.md", cwd=laptop.repo)
    laptop.run("sync")
    assert chain.json("inbox")[0]["evidence"] == ["README.md"]


def test_a_repeat_on_a_laptop_does_not_ask_the_hub_for_hooks(chain, taught):
    laptop, learning_id = taught
    record(laptop.home, "delivered", [learning_id], session="s1", client="claude", project_id=None, bytes=80)
    laptop.capture(RULE, cwd=laptop.repo)
    laptop.run("sync")
    chain.run("reflect", "--improve")
    assert "stays on its laptop" in chain.json("audit")[0]["detail"]


def test_a_vote_for_a_learning_that_was_retired_meanwhile_is_dropped(chain, taught):
    laptop, learning_id = taught
    laptop.run("vote", learning_id)
    chain.run("retire", learning_id)
    laptop.run("sync")
    assert chain.json("stats", learning_id)["votes"] == 0


def test_a_hub_that_is_down_costs_a_capture_nothing(tmp_path):
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{not_listening.getsockname()[1]}"
        laptop = make_laptop(tmp_path / "one", url, "chain_" + "aB" * 22, share=["shop"])
        laptop.capture(RULE, cwd=laptop.repo)
        quiet = laptop.run("sync", "--quiet", status=1)
        assert (quiet.stdout, quiet.stderr) == ("", "")
        assert [check.level for check in team_diagnoses(laptop.home)] == ["warning", "warning"]
    member = laptop.json("remote")
    assert (member["unsent"], "cannot be reached" in member["error"]) == (1, True)


def test_the_token_is_checked_kept_private_and_may_be_revoked(chain, team):
    laptop = team.laptop("one", share=["shop"])
    assert os.stat(Path(laptop.home.state, "remote-token")).st_mode & 0o777 == 0o600
    assert "CHAIN_TOKEN" in laptop.run("remote", "set", team.url, status=1).stderr
    assert "does not accept" in laptop.run("remote", "set", team.url, env={"CHAIN_TOKEN": "chain_x"}, status=1).stderr
    laptop.run("sync")
    assert {check.level for check in team_diagnoses(laptop.home)} == {"ok"}
    chain.run("token", "revoke", "one")
    assert "chain remote set" in laptop.run("sync", status=1).stderr
    assert team_diagnoses(laptop.home)[-1].level == "error"


def test_shares_survive_a_new_token_but_not_another_hub(team, tokens, taught):
    laptop, _ = taught
    env = {"CHAIN_TOKEN": tokens["agent"]}
    assert laptop.json("remote", "set", f"{team.url}/settings/team", env=env)["projects"] == ["shop"]
    moved = laptop.json("remote", "set", team.url.replace("127.0.0.1", "localhost"), env=env)
    assert (moved["projects"], moved["learnings"], recalled(laptop)) == ([], 0, [])


def test_one_person_sees_no_trace_of_teams(chain):
    chain.learn("Use pnpm")
    assert (team_diagnoses(chain.home), chain.json("remote")) == ([], None)
    assert "chain remote set" in chain.run("sync", status=1).stderr
    assert not Path(chain.home.state, "team").exists()


@given(st.text("ab./\\\0~é", max_size=8).map(lambda text: text + ".md"))
def test_a_shared_name_stays_in_its_folder(name):
    if is_shared_name(name):
        assert os.path.normpath(os.path.join("/notes", name)) == f"/notes/{name}"


@given(st.builds("{}{}".format, st.sampled_from(["", "http://", "HTTPS://"]), st.text("a1.:/@[]é \n%-", max_size=12)))
def test_any_address_is_cleaned_or_refused(text):
    try:
        url = clean_url(text)
    except Invalid:
        return
    assert clean_url(url) == url and url.count("/") == 2 and "@" not in url
