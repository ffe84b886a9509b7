"""The tables that only a hub with tokens fills. Secrets are stored as digests."""

from datetime import datetime

from sqlalchemy import BigInteger
from sqlmodel import Field, SQLModel

import hub.store.tables  # noqa: F401  # it sets the naming convention
from hub.home.clock import now_utc


class Token(SQLModel, table=True):
    """A revoked one stays, so that revoking the last one does not open the hub."""

    id: str = Field(primary_key=True)
    name: str
    role: str
    digest: str = Field(unique=True)
    created_at: datetime = Field(default_factory=now_utc)
    used_at: datetime | None = None
    revoked_at: datetime | None = None
    spent: float = 0  # captures that counted against its rate limit at `spent_at`, in seconds since 1970
    spent_at: float = 0


class SignIn(SQLModel, table=True):
    """A browser's session."""

    digest: str = Field(primary_key=True)
    token_id: str = Field(foreign_key="token.id")
    expires_at: datetime


class LaptopTally(SQLModel, table=True):
    """One laptop's running totals for one learning. Totals, unlike increments, can be sent twice."""

    learning_id: str = Field(primary_key=True)
    laptop: str = Field(primary_key=True)
    delivered: int
    blocked: int
    opened: int
    first_matched: str | None = None
    last_matched: str | None = None
    overridden: int = 0
    reminded: int = 0
    muted: int = 0


class LaptopDay(SQLModel, table=True):
    project_id: str = Field(primary_key=True)  # empty outside any project
    day: int = Field(primary_key=True)  # counted from 1970
    laptop: str = Field(primary_key=True)
    delivered: int
    blocked: int
    opened: int
    sessions: int
    bytes: int = Field(sa_type=BigInteger)
