import shutil
from pathlib import Path

import pytest

from tests.conftest import SAMPLES
from tests.support.chain import make_repo, snapshot

PROPOSALS = "/api/improve/proposals"
PIPELINE_STATE = (".chain-hub/", "learnings/queue", "learnings/archive", "learnings/drafts")


def post(api, path, body=None, status=200):
    reply = api.post(path, json=body)
    assert reply.status_code == status, reply.text
    return reply.json()


def propose(api, summary, **fields):
    record = post(api, "/api/captures", {"event": "correction", "summary": summary, **fields}, 201)
    post(api, "/api/pipeline/process-inbox")
    rows = api.get(PROPOSALS).json()["proposals"]
    return next(row for row in rows if record["id"] in [item["id"] for item in row["evidence"]])


def status_of(api, proposal):
    return api.get(f"{PROPOSALS}/{proposal['id']}").json()["status"]


@pytest.mark.both_databases
def test_a_week_of_captures_lands_where_it_belongs(chain, api, user_home):
    for name in ("grocery-pal", "billing-api"):
        chain.run("memory", "init", cwd=make_repo(user_home / name))
    shutil.copy(SAMPLES / "week-of-captures.jsonl", chain.home.inbox)
    before = snapshot(chain.root, PIPELINE_STATE)

    run = post(api, "/api/pipeline/process-inbox")

    assert run["distilled"] == 60
    assert run["generated"] == api.get("/api/pipeline/status").json()["pendingProposals"] > 40
    assert snapshot(chain.root, PIPELINE_STATE) == before

    preview = api.get(f"{PROPOSALS}/low-risk").json()
    result = post(api, f"{PROPOSALS}/approve-all-low-risk")

    assert (result["applied"], result["failed"], result["skipped"]) == (preview["total"], 0, preview["skipped"])
    waiting = api.get(PROPOSALS, params={"project": "docs-site"}).json()["proposals"]
    assert {row["status"] for row in waiting} == {"draft"}
    assert all("chain memory init" in row["blocked"] for row in waiting)
    written = {name: data for name, data in snapshot(chain.root, PIPELINE_STATE).items() if b"5173" in data}
    assert written
    assert all(name.startswith("memory/workspaces/grocery-pal") for name in written)


@pytest.mark.both_databases
def test_the_routes_of_chain_hub_go_round_the_loop_and_back(chain, api):
    before = snapshot(chain.root, PIPELINE_STATE)
    post(api, "/api/captures", {"event": "note", "skill_slug": "sql", "summary": "Name every constraint"}, 201)

    preview = post(api, "/api/reflect/preview")
    assert (preview["eventCount"], preview["hasQueuedEvents"]) == (1, True)
    (draft,) = post(api, "/api/reflect/run")["generated"]
    assert "Name every constraint" in Path(chain.home.drafts, draft).read_text()
    (proposal,) = post(api, f"{PROPOSALS}/generate", {"maxProposals": 10, "scopes": ["skills"]})["proposals"]
    assert post(api, "/api/improve/apply", {"proposalIds": [proposal["id"]]})["applied"] == 0
    assert post(api, f"{PROPOSALS}/{proposal['id']}/approve") == {"ok": True}
    assert snapshot(chain.root, PIPELINE_STATE) == before

    run = post(api, "/api/improve/apply", {"proposalIds": [proposal["id"]]})
    assert (run["applied"], run["failed"], run["validation"]) == (1, 0, "ok")
    assert "## Recent Learnings\n\n- Name every constraint" in (chain.root / "skills/sql/SKILL.md").read_text()
    assert api.get(f"/api/improve/runs/{run['runId']}").json()["run"]["applied_count"] == 1
    assert post(api, f"{PROPOSALS}/archive") == {"archived": 1}
    assert api.get(PROPOSALS).json() == {"proposals": [], "total": 0}

    assert post(api, f"/api/improve/runs/{run['runId']}/rollback") == {"ok": True, "restored": 1, "failed": 0}
    assert snapshot(chain.root, PIPELINE_STATE) == before


@pytest.mark.both_databases
def test_a_capture_is_redacted_and_counts_once(chain, api):
    line = {"id": "C-aaaaaaaaaaaa", "event": "note", "summary": "Log in with password=hunter2hunter2", "tags": "auth"}
    first, _ = (post(api, "/api/captures", line, 201) for _ in range(2))
    assert (first["summary"], first["tags"]) == ("Log in with password=[REDACTED]", ["auth"])
    assert post(api, "/api/pipeline/process-inbox")["distilled"] == 1
    assert not any(b"hunter2" in data for data in snapshot(chain.root).values())


@pytest.mark.both_databases
def test_approval_is_bound_to_the_digest(api):
    proposal = propose(api, "Name every constraint")
    edited = api.patch(f"{PROPOSALS}/{proposal['id']}", json={"summary": "Name every index", "priority": 3}).json()

    refusal = post(api, f"{PROPOSALS}/{proposal['id']}/approve", {"digest": proposal["digest"]}, 409)

    assert (refusal["code"], status_of(api, proposal)) == ("outdated_digest", "draft")
    post(api, f"{PROPOSALS}/{proposal['id']}/approve", {"digest": edited["digest"]})
    post(api, f"{PROPOSALS}/{proposal['id']}/approve", status=409)


def test_a_global_file_needs_its_own_confirmation_and_is_never_in_a_bulk(api, user_home):
    proposal = propose(api, "Answer in plain words")
    api.patch(f"{PROPOSALS}/{proposal['id']}", json={"global_file": "~/.codex/AGENTS.md"})
    bulk = post(api, f"{PROPOSALS}/decide", {"decision": "approve", "proposals": [{"id": proposal["id"]}]})
    assert [row["code"] for row in bulk["outcomes"]] == ["global_not_confirmed"]
    post(api, f"{PROPOSALS}/{proposal['id']}/approve", status=409)
    post(api, f"{PROPOSALS}/{proposal['id']}/approve", {"confirmGlobal": True})
    post(api, "/api/improve/apply")
    assert "Answer in plain words" in (user_home / ".codex/AGENTS.md").read_text()


@pytest.mark.both_databases
def test_approve_all_low_risk_applies_only_what_was_shown(api, project):
    lessons = ("Compare money as integer cents", "Freeze the clock in invoice tests", "Squash commits on merge")
    kept, changed, late = (propose(api, lesson, repo_hint="shop") for lesson in lessons)
    api.patch(f"{PROPOSALS}/{changed['id']}", json={"summary": "Freeze the clock in every test"})
    shown = [{"id": row["id"], "digest": row["digest"]} for row in (kept, changed)]

    result = post(api, f"{PROPOSALS}/approve-all-low-risk", {"proposals": shown})

    assert (result["applied"], result["skipped"]) == (1, 1)
    assert [status_of(api, row) for row in (kept, changed, late)] == ["applied", "draft", "draft"]
    assert post(api, f"{PROPOSALS}/approve-all-low-risk", {"proposals": []})["applied"] == 0


@pytest.mark.both_databases
def test_cleanup_is_restored_once_and_not_recommended_again(chain, api):
    for summary in ("Session started", "ok", "Compare money as integer cents, never as floats"):
        post(api, "/api/captures", {"summary": summary}, 201)
    assert api.get("/api/pipeline/status").json()["inbox"] == {"total": 3, "keep": 1, "noise": 2}

    run = post(api, "/api/pipeline/cleanup-and-continue")

    assert (run["deleted"], run["distilled"], run["generated"]) == (2, 1, 1)
    assert api.get("/api/reflect/drafts").json()["total"] == 0
    assert api.get("/api/pipeline/status").json()["canRestore"]
    assert [post(api, "/api/pipeline/restore-last-cleanup")["restored"] for _ in range(2)] == [2, 0]
    assert api.get("/api/pipeline/status").json()["inbox"] == {"total": 2, "keep": 2, "noise": 0}
    post(api, "/api/pipeline/process-inbox")
    risks = {row["summary"]: row["risk_level"] for row in api.get(PROPOSALS).json()["proposals"]}
    assert "low" not in (risks["ok"], risks["Session started"])
    assert {"cleanup", "restore", "run"} <= {
        row["kind"] for row in api.get("/api/pipeline/activity").json()["activity"]
    }


@pytest.mark.both_databases
def test_the_inbox_by_hand(chain, api, project):
    chain.queue(
        {"event": "note", "summary": "Staging listens on port 4100", "repo_hint": "shop"},
        {"event": "note", "summary": "Leave a blank line above a rule", "repo_hint": "docs"},
    )
    (ours,) = api.get("/api/inbox", params={"project": "shop"}).json()["captures"]
    saved = post(api, f"/api/inbox/{ours['id']}/save-as-memory")
    assert (saved["status"], saved["destination"]) == ("applied", "memory")

    (other,) = api.get("/api/inbox").json()["captures"]
    assert api.delete(f"/api/inbox/{other['id']}").json() == {"deleted": 1}
    (backup,) = api.get("/api/backups").json()["backups"]
    assert post(api, f"/api/backups/{backup['name']}/restore") == {"restored": 1}

    post(api, "/api/reflect/run")
    (draft,) = api.get("/api/reflect/drafts").json()["drafts"]
    assert (draft["hub_wide"], draft["in_projects"], draft["projects"]) == (0, 1, ["docs"])
    assert api.get(f"/api/reflect/drafts/{draft['name']}").json()["bullets"][0]["destination"] == "memory"
    assert post(api, "/api/reflect/drafts/archive-processed") == {"archived": 0}
    post(api, f"{PROPOSALS}/generate")
    assert post(api, "/api/reflect/drafts/archive-processed") == {"archived": 1}


@pytest.mark.both_databases
def test_linking_a_project_frees_its_proposals(api):
    proposal = propose(api, "Link to the route, with a trailing slash", repo_hint="docs-site")
    assert proposal["blocked"]
    post(api, "/api/projects", {"name": "docs-site"}, 201)
    assert api.get(f"{PROPOSALS}/{proposal['id']}").json()["blocked"] is None
    assert [row["name"] for row in api.get("/api/projects").json()["projects"]] == ["docs-site"]


@pytest.mark.both_databases
def test_rules_by_hand(chain, api, project):
    def summaries():
        return [rule["summary"] for rule in api.get("/api/memory", params={"project": "shop"}).json()["rules"]]

    added = post(api, "/api/memory/rules", {"summary": "Deploy on Tuesdays", "repo": "shop"}, 201)
    assert summaries() == ["Deploy on Tuesdays"]
    changed = api.patch(f"/api/memory/rules/{added['learning_id']}", json={"summary": "Deploy on Mondays"}).json()
    assert (changed["action"], summaries()) == ("update", ["Deploy on Mondays"])
    retired = post(api, f"/api/memory/rules/{changed['learning_id']}/retire")
    assert summaries() == []
    post(api, f"{PROPOSALS}/{retired['id']}/undo")
    assert summaries() == ["Deploy on Mondays"]


@pytest.mark.parametrize(
    "path", ["/api/pipeline/process-inbox", "/api/pipeline/cleanup-and-continue", f"{PROPOSALS}/approve-all-low-risk"]
)
def test_the_engine_gates_automation_but_not_review(api, path):
    proposal = propose(api, "Name every constraint")
    api.patch("/api/settings", json={"advanced.experimentalEngine": False})
    assert "advanced.experimentalEngine" in post(api, path, status=403)["error"]
    post(api, f"{PROPOSALS}/{proposal['id']}/reject", {"reason": "Too vague"})
    assert post(api, f"{PROPOSALS}/{proposal['id']}/reopen")["status"] == "draft"
    assert post(api, "/api/pipeline/restore-last-cleanup") == {"restored": 0}


def test_a_broken_settings_file_is_named_with_its_line_and_left_alone(chain, api):
    broken = b'{\n  "advanced": {"experimentalEngine": true,}\n}\n'
    Path(chain.home.settings).write_bytes(broken)
    assert "line 2" in api.get("/api/settings").json()["error"]
    assert api.patch("/api/settings", json={"maxExcerptChars": 9}).status_code == 409
    assert api.post("/settings", data={"maxExcerptChars": "9"}).status_code == 409
    assert all("line 2" in api.get(path).text for path in ("/", "/settings"))
    assert Path(chain.home.settings).read_bytes() == broken


@pytest.mark.both_databases
def test_an_unknown_id_is_404(api):
    for path in (f"{PROPOSALS}/P-0/approve", f"{PROPOSALS}/P-0/undo", "/api/improve/runs/R-0/rollback"):
        assert post(api, path, status=404)["code"].startswith("unknown_")
    assert post(api, "/api/backups/none/restore", status=404)["code"] == "unknown_backup"


def test_a_misspelt_selection_is_refused_and_does_not_mean_all(api):
    approved, draft = propose(api, "Name every constraint"), propose(api, "Freeze the clock in tests")
    post(api, f"{PROPOSALS}/{approved['id']}/approve")
    for path, field in (
        ("/api/improve/apply", "proposal_ids"),
        (f"{PROPOSALS}/approve-all-low-risk", "proposalIds"),
        ("/api/pipeline/cleanup-and-continue", "capture_ids"),
    ):
        assert field in post(api, path, {field: []}, 400)["error"]
    assert (status_of(api, approved), status_of(api, draft)) == ("approved", "draft")


@pytest.mark.both_databases
def test_a_second_rollback_leaves_what_a_later_run_applied(api):
    proposal = propose(api, "Name every constraint")
    post(api, f"{PROPOSALS}/{proposal['id']}/approve")
    rollback = f"/api/improve/runs/{post(api, '/api/improve/apply')['runId']}/rollback"
    assert post(api, rollback)["restored"] == 1
    post(api, f"{PROPOSALS}/{proposal['id']}/reopen")
    post(api, f"{PROPOSALS}/{proposal['id']}/approve")
    post(api, "/api/improve/apply")
    assert (post(api, rollback)["restored"], status_of(api, proposal)) == (0, "applied")


def test_a_capture_takes_the_commands_names_and_a_missing_body_is_named(api):
    record = post(api, "/api/captures", {"summary": "Stage on develop", "repo": "shop", "skill": "git"}, 201)
    assert (record["repo_hint"], record["skill_slug"]) == ("shop", "git")
    assert "needs a JSON body" in post(api, "/api/captures", status=400)["error"]


def test_hub_wide_is_a_project_to_filter_by(api):
    post(api, "/api/memory/rules", {"summary": "Name every constraint"}, 201)
    for fields in ({}, {"repo_hint": "shop"}):
        post(api, "/api/captures", {"summary": "Freeze the clock in tests", **fields}, 201)
    paths = ("/api/inbox", "/api/memory", PROPOSALS)
    assert [api.get(path, params={"project": "hub-wide"}).json()["total"] for path in paths] == [1, 1, 1]
    everything = api.get("/api/pipeline/activity").json()
    api.delete(f"/api/inbox/{api.get('/api/inbox?project=shop').json()['captures'][0]['id']}")
    assert api.get("/api/pipeline/activity?project=hub-wide").json() == everything


def test_projects_and_backups_come_in_pages(api):
    for name in ("one", "two"):
        post(api, "/api/projects", {"name": name}, 201)
        api.delete(f"/api/inbox/{post(api, '/api/captures', {'summary': name}, 201)['id']}")
    for name in ("projects", "backups"):
        whole, page = api.get(f"/api/{name}").json(), api.get(f"/api/{name}?limit=1&offset=1").json()
        assert (page["total"], page[name]) == (2, whole[name][1:])
