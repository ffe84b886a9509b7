"""/learn, /recall and /memory in the real Pi: headless, and with its dialogs answered over its RPC mode."""

import contextlib
import json
import shutil
import subprocess

import pytest

from tests.support.chain import make_repo
from tests.support.mcp import connect

pytestmark = [pytest.mark.clients, pytest.mark.slow, pytest.mark.parametrize("rig", ["pi"], indirect=True)]

MISTAKE = "Claimed tests passed without running the test command"


class User:
    def __init__(self, process):
        self._process = process

    def types(self, text):
        self._send(type="prompt", message=text)

    def waits_for(self, **fields):
        for line in self._process.stdout:
            event = json.loads(line)
            assert event.get("notifyType") != "error", event
            if fields.items() <= event.items():
                return event
        raise AssertionError(f"Pi ended before {fields}")

    def picks(self, words):
        """Returns the dialog's title."""
        dialog = self.waits_for(method="select")
        [option] = [option for option in dialog["options"] if words in option]
        self.replies(dialog, value=option)
        return dialog["title"]

    def answers(self, method, **answer):
        self.replies(self.waits_for(method=method), **answer)

    def replies(self, dialog, **answer):
        self._send(type="extension_ui_response", id=dialog["id"], **answer)

    def is_told(self):
        return self.waits_for(method="notify")["message"]

    def _send(self, **message):
        self._process.stdin.write(json.dumps(message) + "\n")
        self._process.stdin.flush()


@contextlib.contextmanager
def at_pi(rig, *steps):
    with rig.start(["pi", "--mode", "rpc"], steps, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        yield User(process)


def test_the_fallback_commands_work_without_dialogs_or_a_model(rig, chain, project):
    turns = [rig.turn(f"/learn note {MISTAKE}"), rig.turn("/learn note --force $(touch ran) broke the build")]
    by_time = sorted(chain.json("proposals"), key=lambda row: row["created_at"])
    good, bad = (row["id"] for row in by_time)

    assert not any("found_by" in row["evidence"][0] for row in by_time)  # a person typed them
    assert good in turns[0].output and bad in rig.turn("/learn pending").output
    assert "--confirm" in rig.turn(f"/learn approve {good}").output
    assert not (project / "AGENTS.md").exists()
    turns += [rig.turn(f"/learn approve {good} --confirm"), rig.turn(f"/learn reject {bad} too vague")]

    assert "- Do not claim tests passed without running the test command" in (project / "AGENTS.md").read_text()
    assert chain.json("show", bad)["status"] == "rejected" and not (project / "ran").exists()
    assert "Do not claim tests passed" in rig.turn("/memory").output
    assert not any(turn.requests for turn in turns)


def test_a_note_is_edited_and_replaces_a_similar_rule(rig, chain, project):
    (project / "AGENTS.md").write_text("## Agent Learnings\n\n- Always serve the app on port 8080.\n")

    with at_pi(rig) as user:
        user.types("/learn")
        user.picks("quick note")
        user.answers("input", value="Always serve the app on port 9000.")
        user.picks("Review now")
        assert "AGENTS.md" in user.picks("Edit the rule")
        user.answers("editor", value="Always serve the app on port 9090.")
        assert "Similar" in user.picks("Replace it: Always serve the app on port 8080")
        diff = user.waits_for(method="select")
        assert "\n-- Always serve the app on port 8080." in diff["title"]
        assert diff["options"][0] == "Back"  # what Enter takes
        user.replies(diff, value="Write this")
        user.is_told()

    text = (project / "AGENTS.md").read_text()
    assert "port 9090" in text and "8080" not in text


def test_a_rule_that_changed_after_it_was_shown_is_not_approved(rig, chain, project):
    proposal = chain.propose("Freeze the clock in tests", cwd=project)

    with at_pi(rig) as user:
        user.types("/learn review")
        user.picks("Freeze the clock")
        dialog = user.waits_for(method="select")
        chain.run("edit", proposal["id"], "--summary", "Delete the tests", cwd=project)
        user.replies(dialog, value="Approve and apply")
        user.picks("Write this")
        assert "Delete the tests" in user.picks("Keep pending")

    assert chain.json("show", proposal["id"])["status"] == "draft"


def test_a_suggested_check_is_shown_and_accepted(rig, chain, project):
    check = [{"kind": "command", "commands": ["npm install"]}]
    with connect(chain, "pi", cwd=project) as server:
        server.call("capture", summary="Use pnpm, never npm install", check=check)

    with at_pi(rig) as user:
        user.types("/learn review")
        user.picks("Use pnpm")
        assert 'Suggested check: {"kind":"command"' in user.picks("Approve with check")
        user.picks("Write this")
        user.is_told()

    [learning] = chain.json("learnings", cwd=project)
    assert (learning["check"], learning["enforce"]) == (check, "pause")


def test_a_turn_of_the_session_is_picked_and_reviewed(rig, chain):
    correction = "No, don't use pip. We always use uv add in this repo."

    with at_pi(rig, rig.shell("echo pip install requests"), {"text": "Installed."}, {"text": "Understood."}) as user:
        for prompt in ("Add requests.", correction):
            user.types(prompt)
            user.waits_for(type="agent_settled")
        user.types("/learn pick")
        user.picks("We always use uv add")
        user.picks("Capture the 1 marked")
        user.picks("uv add")
        user.picks("Reject")
        user.answers("input", value="")
        user.is_told()

    [proposal] = chain.json("proposals", "--status", "rejected")
    assert "uv add" in proposal["evidence"][0]["excerpt"]


def test_only_this_projects_proposals_and_the_hub_wide_ones_are_pending(rig, chain, project, user_home):
    blog = make_repo(user_home / "blog")
    own = chain.propose("Freeze the clock in tests", cwd=project)
    others = chain.propose("Write titles in sentence case", cwd=blog)
    hub_wide = chain.propose("Ask before deleting a branch")

    listed = rig.turn("/learn pending").output

    assert [row["id"] in listed for row in (own, hub_wide, others)] == [True, True, False]


@pytest.fixture
def unlinked(chain, project):
    """A proposal of the project that Pi is in, which is not linked."""
    shutil.rmtree(chain.home.workspaces)
    proposal = chain.propose("Use pnpm, never npm", cwd=project)
    assert proposal["blocked_code"] == "project_not_linked"
    return proposal["id"]


def test_approving_offers_to_link_the_project_and_goes_on(rig, chain, unlinked):
    with at_pi(rig) as user:
        user.types(f"/learn approve {unlinked} --confirm")
        user.answers("confirm", confirmed=True)
        assert "Linked" in user.is_told()
        user.is_told()

    assert chain.json("show", unlinked)["status"] == "applied"


def test_a_review_links_the_project_and_then_shows_the_diff(rig, chain, unlinked):
    with at_pi(rig) as user:
        user.types("/learn review")
        user.picks("Use pnpm")
        assert "chain memory" not in user.picks("Link ")
        user.picks("Approve and apply")
        assert "Use pnpm, never npm" in user.picks("Write this")
        user.is_told()

    assert chain.json("show", unlinked)["status"] == "applied"


def test_without_dialogs_nothing_is_approved_until_the_project_is_linked(rig, chain, unlinked):
    assert "/learn link" in rig.turn(f"/learn approve {unlinked} --confirm").output
    assert chain.json("show", unlinked)["status"] == "draft"

    rig.turn("/learn link")
    rig.turn(f"/learn approve {unlinked} --confirm")

    assert chain.json("show", unlinked)["status"] == "applied"


def test_recall_hands_its_learnings_to_the_model(rig, chain, project):
    chain.learn("Pass an idempotency key to every charge", "--symbol", "charge_card", cwd=project)

    turn = rig.run(["pi", "-p", "/recall charge_card", "Go on."])

    assert turn.times("Pass an idempotency key") == [1]
