"""A proposal's check, the check that is suggested for it, and how that was tested; what laptops count of checks."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.add_column("proposal", sa.Column("check", sa.JSON(), nullable=True))
    op.add_column("proposal", sa.Column("suggested_check", sa.JSON(), nullable=True))
    op.add_column("proposal", sa.Column("check_proof", sa.JSON(), nullable=False, server_default="{}"))
    for count in ("overridden", "reminded", "muted"):
        op.add_column("laptoptally", sa.Column(count, sa.Integer(), nullable=False, server_default="0"))
