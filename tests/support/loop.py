"""A skill and a repository to write lessons to, and ways to read what was written."""

from pathlib import Path

import pytest

from tests.support.chain import make_repo

SKILL = (
    "---\nname: testing\ndescription: How tests are written and run in every project.\n---\n\n# Testing\n\nRun them.\n"
)


@pytest.fixture
def skill(chain):
    file = chain.root / "skills/testing/SKILL.md"
    file.parent.mkdir()
    file.write_text(SKILL)
    return file


@pytest.fixture
def repo(chain, user_home):
    """A repository whose lessons go to its own AGENTS.md."""
    root = make_repo(user_home / "api", {"AGENTS.md": "# API\n\nBe brief.\n"}, remote="git@example.com:team/api.git")
    chain.run("memory", "init", "--destination", "repo", cwd=root)
    return root


def line(summary, **fields):
    return {"ts": "2026-03-02T09:00:00Z", "event": "correction", "skill_slug": "testing", "summary": summary} | fields


def evidence_ids(chain):
    return [row["id"] for proposal in chain.json("proposals", "--status", "all") for row in proposal["evidence"]]


def bullets(file):
    return [row for row in Path(file).read_text(encoding="utf-8").split("\n") if row.startswith("- ")]
