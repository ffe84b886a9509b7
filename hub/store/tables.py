"""The tables. They hold reviews and history; knowledge itself is in files.

A path in them is relative to the home if it lies there. JSON columns are replaced, never changed in place.
"""

from datetime import datetime
from typing import Any

from sqlalchemy import JSON, Column, Index
from sqlmodel import Field, SQLModel

from hub.checks.levels import REMIND
from hub.home.clock import now_utc

# Batch migrations on SQLite need every constraint to have a name.
SQLModel.metadata.naming_convention = {
    "ix": "ix_%(table_name)s_%(column_0_N_name)s",
    "uq": "uq_%(table_name)s_%(column_0_N_name)s",
    "fk": "fk_%(table_name)s_%(column_0_name)s",
    "pk": "pk_%(table_name)s",
}

MAX_PRIORITY = 1000


def _json(default: type) -> Any:
    return Field(default_factory=default, sa_type=JSON)


def _json_or_null() -> Any:
    return Field(default=None, sa_column=Column(JSON(none_as_null=True)))


class Proposal(SQLModel, table=True):
    __table_args__ = (
        Index(None, "status", "rank", "number"),
        Index("ix_proposal_project", "status", "project_id", "project_name", "project_key"),
    )

    id: str = Field(primary_key=True)
    number: int = Field(default=0, index=True)  # the order in which they were made
    created_at: datetime = Field(default_factory=now_utc)
    status: str = "draft"  # pending; only pipeline/proposals/lifecycle.py changes it
    action: str = "add"
    origin: str = Field(default="capture", index=True)  # or `manual`, `pi:<id>`, `audit:<finding>:<learning>`
    lesson_key: str = Field(default="", index=True)
    wording_key: str = Field(default="", index=True)  # the key that its present summary would have

    summary: str
    own_words: str = ""  # the summary as it was captured
    details: str = ""
    rationale: str = ""
    category: str = "general"

    project_id: str | None = None  # set once a linked project is known; until then the tag below decides
    project_name: str | None = None
    project_key: str | None = None
    destination: str | None = None  # None, or `default:` and the one first shown, until a choice or approval
    asset: str = "rule/general"
    global_file: str | None = None
    checkout: str | None = None

    paths: list[str] = _json(list)
    commands: list[str] = _json(list)
    symbols: list[str] = _json(list)
    tags: list[str] = _json(list)
    enforce: str = REMIND.name
    priority: int = 0
    check: list[dict[str, Any]] | None = _json_or_null()  # canonical clauses; never an empty list
    suggested_check: list[dict[str, Any]] | None = _json_or_null()  # outside the digest until it is accepted
    check_proof: dict[str, Any] = _json(dict)  # how a check was tested; it quotes sessions, so no note has it

    learning_id: str = Field(index=True)
    subject_id: str | None = Field(default=None, index=True)  # the learning that it reinforces, replaces or retires
    subject_file: str | None = None
    replaced_text: str | None = None  # the line that it replaces, if a person wrote or edited that by hand
    replaced_file: str | None = None  # where that line is, as users see the name; None is the file of its own line
    adopts: dict[str, Any] = _json(dict)  # the `file`, `line` and `text` of a hand-written rule that stays where it is
    merged_into: str | None = None
    before_merge: dict[str, Any] = _json(dict)  # what reopening restores: `captures`, `fields` or a `check`

    related: list[dict[str, Any]] = _json(list)
    noise: str | None = None
    dangers: list[str] = _json(list)
    needs_rewording: bool = False
    reworded_by: str | None = None  # the model, if one wrote the summary
    archived: bool = False  # left out of the Chain Hub listing, and still remembered
    drafting: dict[str, Any] = _json(dict)  # what a model suggested, or why it was not used
    found_by: str | None = None  # `agent`, `scan` or `model`; None if a person captured it
    unverified: bool = False  # an agent captured it, and no human turn has been seen to hold its quote
    extraction: dict[str, Any] = _json(dict)  # what the model that found it said: its reach, and how it relates
    risk_level: str = "low"  # as last assessed, for filters; a view assesses it afresh
    evidence_count: int = 0
    rank: int = 0

    approved_digest: str | None = None
    decided_by: str | None = None
    decided_at: datetime | None = None
    reason: str | None = None  # for its rejection, or its failure
    applied_at: datetime | None = None
    note_file: str | None = None
    applied_diff: str = ""
    undo_steps: list[dict[str, Any]] = _json(list)


class Evidence(SQLModel, table=True):
    __table_args__ = (Index(None, "proposal_id", "at"), Index(None, "draft", "proposal_id"))

    capture_id: str = Field(primary_key=True)
    proposal_id: str = Field(foreign_key="proposal.id")
    draft: str  # the name of its reflection
    at: datetime = Field(index=True)
    event: str
    session_id: str | None = None
    capture: dict[str, Any] = _json(dict)


class Reflection(SQLModel, table=True):
    """A reflection that generate has been through."""

    __tablename__ = "draft"

    name: str = Field(primary_key=True)
    processed_at: datetime = Field(default_factory=now_utc)


class Journal(SQLModel, table=True):
    """An apply or undo that has begun. Whoever next takes the lock finishes it."""

    proposal_id: str = Field(primary_key=True)
    outcome: str  # the status that the proposal ends in
    actor: str
    steps: list[dict[str, Any]] = _json(list)


class Lead(SQLModel, table=True):
    """The heading and blank lines that Chain added to a file for its first rule. Undoing the last removes them."""

    file: str = Field(primary_key=True)
    text: str
    opening: str | None = None  # if Chain made the file: what it started with


class Run(SQLModel, table=True):
    run_id: str = Field(primary_key=True)
    kind: str
    mode: str = "manual"
    started_at: datetime = Field(default_factory=now_utc)
    ended_at: datetime = Field(default_factory=now_utc)
    proposal_count: int = 0
    approved_count: int = 0
    applied_count: int = 0
    failed_count: int = 0
    validation_status: str = "ok"
    notes: str = ""
    applied_proposals: list[dict[str, Any]] = _json(list)


class Activity(SQLModel, table=True):
    id: int | None = Field(default=None, primary_key=True)
    at: datetime = Field(default_factory=now_utc, index=True)
    kind: str
    actor: str
    summary: str
    project: str | None = None
    project_id: str | None = None
    proposal_id: str | None = None
    run_id: str | None = None
