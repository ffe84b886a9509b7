import os
import shutil

import pytest

from hub.curation.banned import banned_commands
from hub.delivery.log import record
from hub.knowledge.learning import Citation, Learning
from hub.matching.scope import Scope
from hub.server.jobs import JOBS
from tests.curation.conftest import CODE, audit_proposals, commit, findings, repeat, statuses
from tests.support.chain import Chain, make_repo, snapshot
from tests.support.delivery import Agent, add_note, memory_of, write_note
from tests.support.server import serving, wait_until

ORBIT_NOTE = """id: L-0001
scope: {paths: [legacy/**]}
summary: Freeze the clock in invoice tests
created_at: 2026-01-01T00:00:00Z
updated_at: 2026-01-01T00:00:00Z
"""


def session_with(chain, *learning_ids):
    """A session that a hook saw, and that was given these."""
    session = os.urandom(4).hex()
    record(chain.home, "delivered", learning_ids, session=session)
    return session


def test_repeats_are_split_by_delivery(chain, shop, clock):
    rule = "Round amounts to whole cents."
    chain.capture(rule, cwd=shop)
    learning = chain.learn(rule, "--path", "billing/**", cwd=shop)["learning_id"]
    clock(1)
    chain.capture(rule, cwd=shop, env={"CLAUDE_CODE_SESSION_ID": "too-late"})
    clock(1.1)
    record(chain.home, "delivered", [learning], session="too-late")
    for session in (session_with(chain, learning), session_with(chain), "no-hook", None):
        chain.capture(rule, cwd=shop, env={"CLAUDE_CODE_SESSION_ID": session or ""})
    chain.capture(rule, cwd=shop, event="success")
    chain.capture(rule, "--repo", "another")
    clock(-5)
    repeat(chain, shop, rule, None)  # from before the approval, however late it is processed
    clock(2)
    repeat(chain, shop, "Round amounts to whole cents", session_with(chain, learning))  # only judged the same
    counts = chain.json("stats", learning)["repeated"]
    assert [counts[key] for key in ("total", "delivered", "not_delivered", "unknown")] == [6, 2, 2, 2]
    assert [row["id"] for row in chain.json("stats")["failing"]] == [learning]


def test_the_fix_fits_the_failure(chain, shop, clock):
    patterns = ("git commit --no-verify|-n", "git push --no-verify")
    no_verify = [{"kind": "command", "commands": [pattern]} for pattern in patterns]
    cases = [
        ("Use pnpm here.", ["--command", "npm install"], True, {"enforce": "block", "commands": ["npm install"]}),
        ("Run the tests before git push.", ["--command", "git push"], True, {"needs_rewording": True}),
        ("Never skip cargo clippy.", [], True, {"needs_rewording": True}),
        ("Don't forget to run make lint.", [], True, {"needs_rewording": True}),
        ("Never pass --amend.", ["--command", "git commit"], True, {"needs_rewording": True}),
        ("Never pass --no-verify.", ["--command", "git commit"], True, {"suggested_check": no_verify}),
        ("Log each charge.", ["--path", "billing/charge.py"], False, {"paths": ["billing/**"]}),
        ("Keep headings short.", ["--path", "docs/**"], False, {"paths": []}),
        ("Answer in British English.", [], False, {"priority": 10}),
        ("Escape user names.", ["--path", "web/**"], False, {"paths": ["web/**", "docs/guide.md"]}),
    ]
    for rule, flags, *_ in cases:
        chain.capture(rule, *flags, cwd=shop)
    chain.run("reflect", "--improve")
    made = {row["summary"]: row for row in chain.json("proposals")}
    chain.run("approve", *(row["id"] for row in made.values()), "--confirm", "--apply", "--append")
    clock(1)
    for rule, _, delivered, _ in cases:
        session = session_with(chain, *[made[rule]["learning_id"]] * delivered)
        where = ["--path", "docs/guide.md"] * rule.startswith("Escape")
        chain.capture(rule, *where, cwd=shop, env={"CLAUDE_CODE_SESSION_ID": session})
    chain.run("reflect", "--improve")
    chain.run("audit")
    proposals = audit_proposals(chain)
    for rule, _, _, expected in cases:
        proposal = proposals[made[rule]["learning_id"]]
        expected = {"enforce": "remind"} | expected
        assert {key: (proposal | proposal["applies_to"])[key] for key in expected} == expected, rule


def test_unused_counts_days_of_use_and_not_of_the_calendar(chain, shop, clock):
    unused, used, voted = (
        add_note(chain, rule, folder=memory_of(chain), paths=[path])
        for rule, path in (("Keep it short.", "docs/**"), ("Escape names.", "web/**"), ("Log it.", "billing/**"))
    )
    add_note(chain, "A client reads this line by itself.", line_in="skills/debug/SKILL.md")
    chain.run("vote", voted)
    Agent(chain, shop).shell("cat web/app.js")
    for day in range(1, 90):
        clock(3 * day)
        record(chain.home, "started", [], session=f"s{day}", project_id=memory_of(chain).name)
        record(chain.home, "started", [], session=f"elsewhere{day}", project_id="another")
    clock(900)
    assert findings(chain) == []
    Agent(chain, shop).start()
    assert findings(chain) == [("unused", unused)] and statuses(chain)[used] == "active"
    assert audit_proposals(chain)[unused]["action"] == "retire"


def test_a_scope_that_matches_most_of_the_tree_is_narrowed(chain, shop):
    commit(shop, {f"src/m{n}.py": "" for n in range(20)})
    named = write_note(memory_of(chain), "Round amounts in `billing/` to cents.", paths=["**"])
    mixed = write_note(memory_of(chain), "Escape names.", paths=["src/**", "web/**"])
    write_note(memory_of(chain), "Keep it short.", paths=["**/*.md", "billing/**"])
    assert findings(chain) == sorted([("too-broad", named), ("too-broad", mixed)])
    scopes = {id: row["applies_to"]["paths"] for id, row in audit_proposals(chain).items()}
    assert scopes == {named: ["billing/**"], mixed: ["web/**"]}


def test_a_conflict_is_proposed_once_and_a_rejection_stands(chain, shop):
    old = write_note(memory_of(chain), "Run the dev server on port 8080.", created="2026-01-01")
    new = write_note(memory_of(chain), "Run the dev server on port 9090.", created="2026-02-01")
    write_note(memory_of(chain), "Always use tabs for indentation.", paths=["web/**"])
    write_note(memory_of(chain), "Never use tabs for indentation.", paths=["billing/**"])
    (row,) = chain.json("audit")
    assert (row["finding"], row["id"]) == ("conflict", old) and new in row["detail"]
    (proposal,) = chain.json("proposals")
    assert (proposal["action"], proposal["learning_id"]) == ("retire", old)
    chain.run("reject", proposal["id"])
    assert chain.json("audit")[0]["proposals"] == [{"id": proposal["id"], "status": "rejected", "is_new": False}]
    chain.run("retire", new)
    assert findings(chain) == [] and chain.json("proposals") == []


def test_scoped_rules_move_out_of_a_file_that_is_over_its_budget(chain, shop):
    scoped, general = (
        chain.learn(rule, cwd=shop, edit=["--destination", "repo"])["learning_id"]
        for rule in ("Round amounts in `billing/` to cents.", "Answer in British English.")
    )
    (shop / "CLAUDE.md").symlink_to("AGENTS.md")
    assert findings(chain) == []
    chain.run("config", "set", "audit.instructionFileBytes", (shop / "AGENTS.md").stat().st_size - 1)
    assert findings(chain) == [("over-budget", "AGENTS.md")]
    (proposal,) = audit_proposals(chain).values()
    chain.run("approve", proposal["id"], "--confirm", "--apply")
    text = (shop / "AGENTS.md").read_text()
    assert general in text and scoped not in text and "cents" not in text and findings(chain) == []
    assert "cents" in chain.run("recall", "--path", "billing/charge.py", cwd=shop).stdout


def test_a_source_is_only_reported(chain, shop, user_home):
    kb = user_home / "kb/learnings"
    (kb / "L-0001").mkdir(parents=True)
    (kb / "L-0001/learning.yaml").write_text(ORBIT_NOTE)
    chain.run("source", "add", kb, "--project", "shop")
    before = snapshot(kb)
    assert findings(chain) == [("stale", "L-0001")] and statuses(chain) == {"L-0001": "stale"}
    assert "read-only" in chain.run("audit").stdout
    assert chain.json("proposals") == [] and snapshot(kb) == before


def test_check_needs_no_home_and_leaves_nothing(user_home, tmp_path):
    chain, repo = Chain(user_home), make_repo(user_home / "ci", CODE)
    learning = write_note(repo / ".chain-hub/learnings", "Round amounts to cents.", paths=["billing/**"])
    (tmp_path / "scratch").mkdir()
    env = {"CHAIN_CACHE_DIR": str(user_home / "cache"), "TMPDIR": str(tmp_path / "scratch")}
    assert "No findings" in chain.run("audit", "--check", cwd=repo / "web").stdout
    commit(repo, {"billing": None, ".orbit/learnings/L-0001/learning.yaml": ORBIT_NOTE, "AGENTS.md": "x" * 40_000})
    before = snapshot(user_home)
    assert learning in chain.spawn("audit", "--check", cwd=repo, env=env, status=1).stdout
    expected = [("over-budget", "AGENTS.md"), *sorted([("stale", learning), ("stale", "L-0001")])]
    assert findings(chain, "--check", cwd=repo, status=1) == expected
    assert findings(chain, "--check", "--skip", "stale", "--budget", "50000", cwd=repo) == []
    assert snapshot(user_home) == before and not chain.root.exists() and not os.listdir(tmp_path / "scratch")


def test_check_never_passes_on_what_it_could_not_read(user_home):
    chain, repo = Chain(user_home), make_repo(user_home / "ci")
    assert "nothing to audit" in chain.run("audit", "--check", status=1).stderr
    shutil.rmtree(repo / ".git/objects")
    assert "Git cannot read" in chain.run("audit", "--check", cwd=repo, status=1).stderr


def test_a_note_that_cannot_be_read_is_named(chain, user_home):
    repo = make_repo(user_home / "ci", {".chain-hub/learnings/broken.md": "---\ntitle: [\n---\n"})
    assert "broken.md" in chain.run("audit", "--check", cwd=repo).stderr
    chain.run("memory", "init", cwd=repo)
    assert "broken.md" in chain.run("audit", cwd=repo).stderr


def test_check_with_a_home_proposes_nothing_and_keeps_to_its_project(chain, shop, user_home):
    learning = write_note(memory_of(chain), "Round amounts to cents.", paths=["gone/**"])
    chain.run("memory", "init", cwd=(other := make_repo(user_home / "blog")))
    assert findings(chain, "--check", cwd=shop, status=1) == [("stale", learning)]
    assert findings(chain, "--check", cwd=other) == [] and chain.json("proposals") == []


@pytest.mark.parametrize("engine", ["true", "false"])
@pytest.mark.slow
def test_the_schedule_flags_and_with_the_engine_on_proposes(chain, shop, engine):
    learning = write_note(memory_of(chain), "Round amounts to cents.", paths=["gone/**"])
    chain.run("config", "set", "brainPipeline.reflectEveryMinutes", "0.005")
    chain.run("config", "set", "advanced.experimentalEngine", engine)
    with serving(chain, jobs=JOBS):
        wait_until(lambda: os.path.exists(os.path.join(chain.home.state, "stale.json")))
    assert [row["status"] for row in audit_proposals(chain).values()] == ["draft"] * (engine == "true")
    assert statuses(chain) == {learning: "stale"}


@pytest.mark.parametrize(
    ("rule", "is_banned"),
    [
        ("Never skip npm test", False),
        ("Don't bypass npm test", False),
        ("Never break `npm test`", False),
        ("Do not commit with a failing npm test", False),
        ("Never merge if npm test fails", False),
        ("Never skip the tests, use pytest too", False),
        ("Don't leave npm test red", False),
        ("Never pipe npm test into tail", False),
        ("Never run npm test in watch mode", False),
        ("Never npm test --watch", False),
        ("Use npm test, never jest", False),
        ("Never run npm test", True),
        ("Don’t ever run `npm test` again.", True),
        ("Never use yarn or npm in this repo", True),
        ("Use pnpm, never npm", True),
        ("Use pnpm instead of npm for tests", True),
        ("Prefer pnpm test over npm test", True),
    ],
)
def test_a_guard_is_advised_only_against_a_command_that_the_rule_bans_outright(rule, is_banned):
    learning = Learning("L-1", rule, rule, applies_to=Scope(commands=("npm test",)))
    assert banned_commands(learning) == ["npm test"] * is_banned


@pytest.mark.parametrize("rule", ["Never skip npm test", "Don't bypass npm test", "Never break `npm test`"])
@pytest.mark.slow
def test_no_fix_stops_a_command_that_the_rule_demands(chain, shop, rule):
    learning = chain.learn(rule, "--command", "npm test", cwd=shop)["learning_id"]
    repeat(chain, shop, rule, session_with(chain, learning), "--command", "npm test")
    chain.run("audit")
    for proposal in chain.json("proposals"):
        assert proposal["enforce"] == "remind"
        assert all(clause["kind"] != "command" for clause in proposal["suggested_check"] or ())


def test_a_rule_about_a_language_may_cover_all_of_its_files(chain, shop):
    commit(shop, {f"src/m{n}/a.ts": "" for n in range(20)})
    cited = (Citation("C-1", refs=("src/m1/a.ts",)),)
    for glob in ("**/*.ts", "src/**/*.{ts,tsx}"):
        write_note(memory_of(chain), "Prefer named exports.", paths=[glob], evidence=cited)
    named = write_note(memory_of(chain), "Round amounts in `src/m2/` to cents.", paths=["**/*.ts"])
    assert findings(chain) == [("too-broad", named)]
    assert audit_proposals(chain)[named]["applies_to"]["paths"] == ["src/m2/**"]


def test_a_fix_that_is_left_to_the_reviewer_is_not_approved_unchanged(chain, shop):
    rule = "Keep functions short and focused"
    learning = chain.learn(rule, cwd=shop)["learning_id"]
    repeat(chain, shop, rule, session_with(chain, learning))
    chain.run("audit")
    proposal = audit_proposals(chain)[learning]
    assert proposal["options"] == [] and "changes nothing yet" in proposal["warnings"][0]
    assert "Edit it first" in chain.run("approve", proposal["id"], "--confirm", "--apply", status=1).stderr
    assert findings(chain) == [("repeated", learning)]
    chain.run("edit", proposal["id"], "--summary", "Split any function of over 30 lines")
    chain.run("approve", proposal["id"], "--confirm", "--apply")
    assert findings(chain) == []
    record = chain.json("stats", proposal["learning_id"])
    assert (record["delivered"], record["repeated"]["delivered"], record["repeated"]["before_edit"]) == (1, 1, 1)
    assert [row["id"] for row in chain.json("stats")["learnings"]] == [proposal["learning_id"]]
