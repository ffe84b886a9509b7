import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from hub.pipeline.intake.unattended import scan_linked
from tests.conftest import SAMPLES
from tests.support.chain import make_repo, snapshot
from tests.support.transcripts import CLIENTS

UV = ("correction", "We always use uv add in this repo.")
PIP = ("candidate", "No, use uv add instead of pip.")
PNPM = "we use pnpm in this repo, never npm"
MAIN = "never commit to main, always open a PR"
OPENING = [("user", "Add a fetch script."), ("agent", "I added it.")]
KEY = "ghp_" + "a1B2c3D4e5" * 4
every_client = pytest.mark.parametrize("client", CLIENTS)


def texts(chain, *args, **options):
    return [row["text"] for row in chain.json("scan", "--dry-run", *args, **options)]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("claude/headless", [UV]),
        ("claude/interactive", [("correction", "Also never commit to main."), PIP]),
        ("codex/headless", [UV]),
        ("gemini/headless", [UV]),
        ("gemini/interactive", [PIP]),
        ("pi/headless", [UV]),
    ],
)
def test_real_transcripts_give_what_was_typed_and_nothing_that_a_hook_injected(chain, tmp_path, name, expected):
    original = SAMPLES / "transcripts" / f"{name}.jsonl"
    rows = chain.json("scan", original, "--dry-run")
    assert [(row["kind"], row["text"], row["client"]) for row in rows] == [
        (*row, name.split("/")[0]) for row in expected
    ]
    assert all(row["session_id"] and row["reason"] and "[chain]" not in row["excerpt"] for row in rows)

    resaved = tmp_path / "resaved.txt"
    resaved.write_bytes(b"\xef\xbb\xbf" + original.read_bytes().replace(b"\n", b"\r\n\r\n").rstrip())
    result = chain.run("scan", resaved, "--dry-run", "--json")
    assert json.loads(result.stdout) == rows
    assert "skipped" not in result.stderr


@every_client
def test_a_standing_rule_becomes_one_capture_and_a_proposal_in_its_project(chain, session, client):
    rule = "No, always use pnpm instead of npm."
    chat = session(client).add(*OPENING, ("run", "npm install left-pad"), ("user", rule), ("run", "pnpm add left-pad"))

    (row,) = chain.json("scan")

    (capture,) = chain.json("inbox")
    assert capture["id"] == row["capture_id"]
    assert (capture["event"], capture["summary"]) == ("correction", rule)
    assert (capture["repo_hint"], capture["session_id"], capture["client"]) == ("shop", chat.id, client)
    assert capture["ts"].startswith("2026-03-02T09:")
    assert f"$ npm install left-pad\nAgent: I added it.\nUser: {rule}\nThen: $ pnpm add" in capture["excerpt"]
    chain.run("reflect", "--improve")
    (proposal,) = chain.json("proposals")
    assert (proposal["summary"], proposal["project"], proposal["risk_level"]) == (rule, "shop", "medium")


@pytest.mark.parametrize(
    "text",
    ["I added a Makefile, so always use make test", "You never put secrets in the repo, that's the rule here"],
)
def test_a_scanned_turn_is_never_reworded(chain, session, text):
    session().add(*OPENING, ("user", text))
    chain.run("scan")
    (proposal,) = chain.json("review")
    assert proposal["summary"] == chain.json("draft", proposal["id"])["summary"] == text


def test_a_one_off_is_no_proposal_and_each_bullet_is_one(chain, session):
    rules = ["Always run the linter before a commit", "Never log customer emails", "Always store prices as cents"]
    one_offs = ["rename lib/money.ts to lib/currency.ts", "hm, the sidebar could be a touch darker"]
    session().add(*OPENING, *(("user", text) for text in [*one_offs, "\n".join(f"- {rule}" for rule in rules)]))
    chain.run("scan")
    assert sorted(row["summary"] for row in chain.json("review")) == sorted(rules)


def test_a_candidate_waits_and_is_picked_with_a_wording_of_ones_own(chain, session):
    session().add(*OPENING, ("user", "No, use pnpm instead of npm."))
    (row,) = chain.json("scan")
    assert (row["kind"], row["capture_id"], chain.json("inbox")) == ("candidate", None, [])
    assert "one id" in chain.run("scan", "--as", "Use pnpm", status=1).stderr

    chain.run("scan", "--pick", row["id"], "--as", "Use pnpm, never npm")

    (proposal,) = chain.json("review")
    assert (proposal["summary"], proposal["own_words"]) == ("Use pnpm, never npm", "No, use pnpm instead of npm.")
    assert (proposal["risk_level"], proposal["unverified"]) == ("medium", False)


def test_of_many_turns_only_the_best_candidates_wait_best_first(chain, session):
    chatter = [f"don't make button {number} so wide" for number in range(59)]
    session().add(*OPENING, ("user", "No, use pnpm instead of npm."), *(("user", text) for text in chatter))
    waiting = texts(chain)
    assert waiting[0] == "No, use pnpm instead of npm."
    assert len(waiting) == 18


def test_plain_corrections_wait_however_many_they_are(chain, session):
    corrections = [f"No, that's wrong. I told you to use pnpm instead of npm in package {n}." for n in range(60)]
    session().add(*OPENING, *(("user", text) for text in corrections))
    assert len(texts(chain)) == 60


def test_the_evidence_shows_the_edit_and_its_fix_with_their_folder(chain, session, project):
    chat = session(cwd=project / "web").add(*OPENING)
    for old, new, then in (("let n", "var total = 0", "never use var, always const"), ("var", "const total", "thanks")):
        call, result = chat.records("edit", "src/cart.ts")
        call["message"]["content"][0]["input"] |= {"old_string": f"// cart\n{old}", "new_string": f"// cart\n{new}"}
        chat.write(call, result)
        chat.add(("user", then))
    (row,) = chain.json("scan")
    assert "Agent did: edit web/src/cart.ts: removed «let n» added «var total = 0»" in row["excerpt"]
    assert "Then: edit web/src/cart.ts: removed «var» added «const total»" in row["excerpt"]


def test_what_a_model_would_add_is_said_once(chain, session):
    chat = session().add(*OPENING, ("user", PNPM))
    assert "chain scan --with" in chain.run("scan").stdout
    chat.add(("user", MAIN))
    assert "--with" not in chain.run("scan").stdout


def test_a_file_in_no_known_format_is_named(chain, session):
    session().path.with_name("other.jsonl").write_text('{"speaker": "me"}\n')
    assert "other.jsonl: not read" in chain.run("scan").stderr


def test_since_leaves_older_turns_for_later(chain, session):
    session().add(*OPENING, ("user", PNPM))
    assert chain.json("scan", "--since", "2026-03-03") == []
    assert "is not an age" in chain.run("scan", "--since", "soon", status=2).stderr
    assert len(chain.json("scan", "--since", "2 weeks", env={"CHAIN_NOW": "2026-03-10T00:00:00Z"})) == 1


def test_what_the_first_release_left_waiting_has_to_be_picked(chain, session):
    chat = session().add(*OPENING, ("user", "make the button blue"))
    old = dict.fromkeys(("text", "summary", "reason", "excerpt"), "make the button blue") | {"id": "T-aaaaaaaaaaaa"}
    old |= {"kind": "correction", "client": "claude", "session_id": chat.id, "at": None, "cwd": None, "project": None}
    cursor = {"stamp": "1 1", "offset": 9, "landmark": "", "watch": {"did": "ls"}}
    chain.run("scan")
    with closing(sqlite3.connect(Path(chain.home.state, "scan.db"))) as ledger, ledger:
        ledger.execute("INSERT INTO findings VALUES (?, ?)", [old["id"], json.dumps(old)])
        ledger.execute("INSERT INTO sightings VALUES (?, ?)", [bytes(chat.path), old["id"]])
        ledger.execute("UPDATE cursors SET cursor = ?", [json.dumps(cursor)])
    assert chain.json("scan") == chain.json("inbox") == []
    assert [(row["id"], row["kind"]) for row in chain.json("scan", "--dry-run")] == [(old["id"], "candidate")]


@every_client
def test_it_resumes_where_it_stopped_even_inside_a_line(chain, session, client):
    chat = session(client).add(*OPENING, ("user", PNPM))
    line = json.dumps(chat.records("user", MAIN)[0]) + "\n"
    with chat.path.open("a") as file:
        file.write(line[:40])
    first = chain.run("scan", "--json")
    assert [row["text"] for row in json.loads(first.stdout)] == [PNPM]
    assert "skipped" not in first.stderr
    assert chain.json("scan") == []

    with chat.path.open("a") as file:
        file.write(line[40:])

    assert [row["text"] for row in chain.json("scan")] == [MAIN]
    assert [row["summary"] for row in chain.json("inbox")] == [PNPM, MAIN]


def test_what_was_read_is_not_read_again(chain, session):
    chat = session().add(*OPENING)
    with chat.path.open("a") as file:
        file.write('{"torn\n')
    assert "skipped 1 line" in chain.run("scan").stderr
    chat.add(("user", PNPM))
    assert "skipped" not in chain.run("scan").stderr
    assert len(chain.json("inbox")) == 1


def test_a_rewritten_file_is_read_from_its_start(chain, session):
    chat = session().add(*OPENING, ("user", PNPM))
    chain.run("scan")
    chat.path.write_text("".join(json.dumps(row) + "\n" for row in chat.records("user", MAIN)) + chat.path.read_text())
    assert [row["text"] for row in chain.json("scan")] == [MAIN]


@every_client
def test_a_turn_is_captured_once_from_a_copy_and_after_the_state_is_lost(chain, session, tmp_path, client):
    chat = session(client).add(*OPENING, ("user", PNPM))
    chain.run("scan")
    assert chain.json("scan", shutil.copy(chat.path, tmp_path / "copy.jsonl")) == []
    chain.run("reflect")
    Path(chain.home.state, "scan.db").unlink()
    assert chain.json("scan") == []
    assert chain.json("inbox") == []


def test_scans_at_once_capture_each_turn_once(chain, session):
    for client in CLIENTS:
        session(client).add(*OPENING, ("user", PNPM))
    running = [chain.start("scan") for _ in range(3)]
    assert [process.communicate() and process.returncode for process in running] == [0, 0, 0]
    assert len(Path(chain.home.inbox).read_text().splitlines()) == 4
    chain.run("reflect", "--improve")
    assert [row["evidence_count"] for row in chain.json("proposals")] == [4]


def test_a_dry_run_writes_nothing_and_its_ids_can_be_picked_or_dismissed(chain, session):
    session().add(*OPENING, ("user", PNPM), ("agent", "Noted."), ("user", MAIN), ("agent", "All tests pass."))
    before = snapshot(chain.root)
    claim, main, pnpm = chain.json("scan", "--dry-run")
    assert snapshot(chain.root) == before

    chain.run("scan", "--pick", claim["id"], pnpm["id"][:9])
    chain.run("scan", "--pick", pnpm["id"])
    assert texts(chain) == [MAIN]
    chain.run("scan", "--dismiss", main["id"])

    assert chain.json("scan") == []
    assert [(row["event"], row["summary"]) for row in chain.json("inbox")] == [
        ("correction", PNPM),
        ("failure", "Do not say that tests pass without running them"),
    ]
    assert "--dry-run" in chain.run("scan", "--pick", "T-nothing", status=1).stderr


def test_without_a_terminal_suspicious_turns_wait_to_be_picked(chain, session):
    session().add(*OPENING, ("agent", "All tests pass."))
    assert [row["capture_id"] for row in chain.json("scan")] == [None]
    assert "1 turn left waiting" in chain.run("scan").stdout
    assert chain.json("inbox") == []
    assert texts(chain) == ["All tests pass."]


@every_client
@pytest.mark.parametrize(
    "text",
    [
        "no problem",
        "Great, now add paging",
        "/review never use npm, always use pnpm",
        f"<command-name>/rules</command-name><command-args>{PNPM}</command-args>",
        f"<system-reminder>\n{PNPM}\n</system-reminder>\nthanks",
        f"<hook_context>{PNPM}</hook_context>",
        f"<state_snapshot>{PNPM}</state_snapshot>",
        f'<skill name="x" location="y">{PNPM}</skill>',
        f"[chain] Learnings:\n- [L-7k2m9q4xw1ab] {PNPM}",
        f"what does this print?\n```\n{PNPM}\n```",
    ],
)
def test_what_is_not_the_users_correction_is_not_found(chain, session, client, text):
    session(client).add(*OPENING, ("run", "cat AGENTS.md", 0, PNPM), ("agent", PNPM), ("user", text))
    assert texts(chain) == []


@pytest.mark.parametrize("mark", [{}, {"isMeta": True}, {"isCompactSummary": True}, {"isSidechain": True}])
def test_claudes_other_user_lines_are_skipped(chain, session, mark):
    chat = session().add(*OPENING)
    (line,) = chat.records("user", PNPM)
    del line["promptSource"], line["origin"]
    chat.write(line | mark, line | mark | {"version": "2.0.1"})
    assert texts(chain) == ([] if mark else [PNPM])  # an older client marked no prompt


def test_gemini_counts_the_last_copy_of_a_message_and_not_what_compaction_repeats(chain, session):
    chat = session("gemini").add(*OPENING)
    (line,) = chat.records("user", MAIN)
    chat.write(line, line | {"content": [{"text": PNPM}]})
    chat.add(("user", PNPM))
    assert texts(chain) == [PNPM]


@every_client
def test_a_subagents_prompt_is_no_correction_but_its_claim_is_suspicious(chain, session, client):
    session(client, subagent=True).add(*OPENING, ("user", PNPM), ("agent", "All tests pass."))
    (row,) = chain.json("scan", "--dry-run")
    assert row["kind"] == "suspicious"
    assert "subagent" in row["reason"]


@every_client
def test_the_sessions_that_chain_starts_for_drafting_are_skipped(chain, session, tmp_path, client):
    chat = session(client, tmp_path / "chain-drafting-x1y2").add(*OPENING, ("user", PNPM))
    assert texts(chain) == texts(chain, chat.path) == []


def test_a_first_prompt_counts_only_for_a_lasting_preference(chain, session):
    session().add(("user", "Fix the failing test and don't change the API."))
    session().add(("user", PNPM))
    chain.run("scan")
    assert [row["summary"] for row in chain.json("inbox")] == [PNPM]


def test_a_long_turn_gives_its_correcting_sentence(chain, session):
    story = "I tried the new export this morning with the finance data and it finished in about a minute. " * 3
    session().add(*OPENING, ("user", f"{story}Never log customer emails, we always mask them. Now add a progress bar."))
    assert texts(chain) == ["Never log customer emails, we always mask them."]


def test_secrets_are_masked_before_anything_is_written_and_the_excerpt_is_bounded(chain, session):
    chain.run("config", "set", "maxExcerptChars", "300")
    steps = [("run", f"TOKEN={KEY} pytest", 1, f"{KEY} " * 900), ("agent", f"Using {KEY}, all tests pass.")]
    session().add(*OPENING, *steps, ("user", f"never hardcode {KEY}, we always use the vault"), *steps)
    ids = [row["id"] for row in chain.json("scan", "--dry-run")]
    chain.run("scan", "--pick", *ids)
    captures = chain.json("inbox")
    assert len(captures) == 3
    assert all(len(row["excerpt"]) <= 300 and "[REDACTED]" in row["excerpt"] for row in captures)
    assert not [name for name, data in snapshot(chain.root).items() if b"a1B2c3D4e5" in data]


def test_the_schedule_scans_only_when_turned_on_and_only_linked_projects(chain, session, user_home):
    other = make_repo(user_home / "other")
    session().add(*OPENING, ("user", PNPM), ("agent", "All tests pass."))
    session("pi", other).add(*OPENING, ("user", MAIN))
    assert scan_linked(chain.home) == 0

    chain.run("config", "set", "brainPipeline.scanTranscripts", "true")
    assert scan_linked(chain.home) == 1
    chain.run("memory", "init", cwd=other)
    assert scan_linked(chain.home) == 1
    assert [(row["summary"], row["repo_hint"]) for row in chain.json("inbox")] == [(PNPM, "shop"), (MAIN, "other")]


def test_a_session_whose_folder_is_gone_keeps_its_projects_name(chain, session):
    session(cwd="/somewhere/else/shop").add(*OPENING, ("user", PNPM))
    chain.run("scan")
    chain.run("reflect", "--improve")
    (proposal,) = chain.json("proposals")
    assert (proposal["project"], proposal["blocked"]) == ("shop", None)


def test_a_line_past_the_limit_is_reported_and_the_rest_is_read(chain, session):
    session().add(*OPENING, ("run", "cat big", 0, "x" * 17 * 2**20), ("user", PNPM))
    assert "over 16 MiB" in chain.run("scan").stderr
    assert len(chain.json("inbox")) == 1


def test_a_wrong_file_is_refused_by_name(chain, user_home):
    (user_home / "notes.txt").write_text("Use pnpm.\n")
    (user_home / "empty.jsonl").touch()
    assert "notes.txt is not a transcript" in chain.run("scan", "notes.txt", status=1).stderr
    assert "no file gone.jsonl" in chain.run("scan", "gone.jsonl", status=1).stderr
    assert chain.json("scan", "empty.jsonl") == []
    assert "Found no transcript" in chain.run("scan").stdout


def test_a_session_with_no_message_yet_does_not_stop_the_others(chain, session):
    rule = "never hardcode the <file> argument, we always take it from the caller"
    assert texts(chain, session().path, session().add(*OPENING, ("user", rule)).path) == [rule]


def test_a_damaged_ledger_says_what_to_do(chain):
    Path(chain.home.state).mkdir(exist_ok=True)
    Path(chain.home.state, "scan.db").write_text("not a database" * 100)
    assert "delete it" in chain.run("scan", status=1).stderr


@pytest.mark.model
def test_with_the_embedding_model_corrections_without_trigger_words_are_found(chain, session, with_model):
    plain = ["translations belong in the locale files", "you replaced the real client with a stub"]
    other = ["add a locale switcher", "how does the client authenticate?"]
    session().add(*OPENING, *(("user", text) for text in plain + other))
    result = chain.run("scan", "--json")
    assert sorted(row["text"] for row in json.loads(result.stdout)) == plain
    assert "words alone" not in result.stderr
