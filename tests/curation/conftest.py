from datetime import UTC, datetime, timedelta

import pytest

from tests.support.chain import git
from tests.support.server import api, browser, page, server  # noqa: F401

START = datetime(2026, 3, 2, 9, tzinfo=UTC)  # a Monday
CODE = {
    "billing/charge.py": "def charge_card(card):\n    return card\n",
    "billing/refund.py": "def refund(order):\n    return order.total\n",
    "web/app.js": "export const app = 1;\n",
    "docs/guide.md": "# Guide\n",
}


@pytest.fixture
def clock(monkeypatch):
    """`clock(days)` sets the time to so many days after START."""

    def set_to(days):
        monkeypatch.setenv("CHAIN_NOW", (START + timedelta(days)).isoformat())

    set_to(0)
    return set_to


@pytest.fixture
def shop(project):
    """The linked project, with some code."""
    commit(project, CODE)
    return project


def commit(root, files):
    """Write these files, delete those that are None, and commit."""
    for name, text in files.items():
        if text is None:
            git(root, "rm", "-rq", name)
        else:
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_text(text)
    git(root, "add", "-A")
    git(root, "commit", "--allow-empty", "-m", "Change")


def statuses(chain, cwd=None):
    return {row["id"]: row["status"] for row in chain.json("learnings", "--status", "all", cwd=cwd)}


def findings(chain, *flags, **options):
    return sorted((row["finding"], row["id"]) for row in chain.json("audit", *flags, **options))


def audit_proposals(chain):
    """Those that wait, by the learning that they would change."""
    rows = [row for row in chain.json("proposals") if row["origin"].startswith("audit:")]
    return {row["replaces"] or row["learning_id"]: row for row in rows}


def repeat(chain, cwd, summary, session, *flags, **options):
    """Capture a mistake in a session, and process it."""
    chain.capture(summary, *flags, cwd=cwd, env={"CLAUDE_CODE_SESSION_ID": session or ""}, **options)
    chain.run("reflect", "--improve", cwd=cwd)
