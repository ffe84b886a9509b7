"""Who found a proposal's lesson, whether its quote was seen, and what a model said about it."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.add_column("proposal", sa.Column("found_by", sa.String(), nullable=True))
    op.add_column("proposal", sa.Column("unverified", sa.Boolean(), nullable=False, server_default=sa.false()))
    op.add_column("proposal", sa.Column("extraction", sa.JSON(), nullable=False, server_default="{}"))
    _mark_scanned()


def _mark_scanned() -> None:
    """Take the scanned turns that still wait out of low risk, where one click would approve them all."""
    proposal = sa.table("proposal", *map(sa.column, ("id", "status", "own_words", "found_by", "risk_level")))
    evidence = sa.table("evidence", sa.column("proposal_id"), sa.column("capture", sa.JSON()))
    waiting = sa.select(proposal.c.id, proposal.c.own_words, evidence.c.capture).where(
        proposal.c.id == evidence.c.proposal_id, proposal.c.status == "draft"
    )
    risk = sa.case((proposal.c.risk_level == "low", "medium"), else_=proposal.c.risk_level)
    connection = op.get_bind()
    for proposal_id, own_words, capture in connection.execute(waiting).all():
        is_scanned = capture.get("story") and capture.get("client") and "User: " in capture.get("excerpt", "")
        if is_scanned and capture["summary"].split() == own_words.split():
            connection.execute(
                proposal.update().where(proposal.c.id == proposal_id).values(found_by="scan", risk_level=risk)
            )
